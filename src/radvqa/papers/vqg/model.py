"""A trained `paper-vqg` folder."""

from pathlib import Path

import torch

from radvqa.errors import ModelError
from radvqa.images import ImageSource
from radvqa.manifest import Manifest
from radvqa.papers.folder import load_weights, open_folder
from radvqa.papers.vocabulary import Vocabulary
from radvqa.papers.vqg.categories import Categoriser
from radvqa.papers.vqg.network import QuestionNetwork, Sizes
from radvqa.protocols import Ability, VqaModel, check_generate_options
from radvqa.results import Pair

_SAMPLED_LATENTS = 7
_BEAM_WIDTH = 16


class PaperAsker(VqaModel):
    """It writes questions and no answers, and does not check what a question takes for granted."""

    abilities = frozenset({Ability.GENERATE})

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.manifest = manifest
        self.encoder, words = open_folder(folder, manifest, threads)
        self.network = QuestionNetwork(Vocabulary(words["words"]), Sizes(**words["sizes"]))
        load_weights(self.network, folder)
        self._categorise = Categoriser(words["counts"])

    def generate(
        self,
        image: ImageSource,
        n: int = 5,
        category: str | None = None,
        seed: int = 0,
        level: str | None = None,
    ) -> list[Pair]:
        """Up to `n` distinct questions: the paper's greedy one, then beams from the mean and sampled latents.

        The model takes no category, so `category` only filters what it writes.
        """
        check_generate_options(n, category, seed, level)
        if level is not None:
            raise ModelError("this kind of model has no levels of question")
        features = self.encoder.encode(self.encoder.pixels(image))[None]
        questions = self.network.likeliest(features)
        if n > 1 or category not in (None, self._categorise(questions[0])):
            mean, deviation = self.network.posterior(features)
            generator = torch.Generator().manual_seed(seed % 2**63)
            noise = torch.randn(_SAMPLED_LATENTS, mean.shape[1], generator=generator)
            beams = self.network.write(torch.cat([mean, mean + noise * deviation]), _BEAM_WIDTH)
            questions += [beam[rank] for rank in range(_BEAM_WIDTH) for beam in beams if rank < len(beam)]
        pairs = (Pair(question, self._categorise(question)) for question in dict.fromkeys(questions))
        return [pair for pair in pairs if category in (None, pair.category)][:n]

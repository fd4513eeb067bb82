"""A trained `paper-vqa` folder."""

from pathlib import Path

from radvqa.errors import QuestionError
from radvqa.images import ImageSource
from radvqa.manifest import Manifest
from radvqa.metrics.captions import tokenize
from radvqa.papers.folder import load_weights, open_folder
from radvqa.papers.vocabulary import Vocabulary
from radvqa.papers.vqa.network import AnswerNetwork, Sizes
from radvqa.protocols import Ability, VqaModel, check_question
from radvqa.results import Answer


class PaperAnswerer(VqaModel):
    """As in the paper, it never declines, and its confidence is the answer's uncalibrated probability.

    `beam_width` is 1 for greedy search. The rest of a wider beam are the answer's alternatives.
    """

    abilities = frozenset({Ability.ASK, Ability.BEAM_SEARCH})

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.manifest = manifest
        self.encoder, words = open_folder(folder, manifest, threads)
        questions, answers = Vocabulary(words["questions"]), Vocabulary(words["answers"])
        self.network = AnswerNetwork(questions, answers, Sizes(**words["sizes"]))
        load_weights(self.network, folder)

    def ask(
        self,
        image: ImageSource,
        question: str,
        *,
        style: str | None = None,
        at: tuple[float, float] | None = None,
    ) -> Answer:
        """`style` changes nothing: the model knows only the wording that it was trained on."""
        if at is not None:
            self.require(Ability.POINT)
        check_question(question)
        if not tokenize(question):
            raise QuestionError("the question has no words")
        features = self.encoder.encode(self.encoder.pixels(image))
        best, *others = self.network.answer(features[None], [question], self.beam_width)[0]
        return Answer(best.text, best.text, best.confidence, tuple(others))

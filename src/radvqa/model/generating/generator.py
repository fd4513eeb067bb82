"""Questions about an image, with the model's answers."""

import json
import threading
import zlib
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

from radvqa.errors import ModelError, QuestionError
from radvqa.images import Header, Scan
from radvqa.model.beliefs import Beliefs
from radvqa.model.declining import weigh_header
from radvqa.model.generating.choosing import DEMANDS, Chooser, Demand
from radvqa.model.generating.decoder import LATENT_WIDTH, REQUESTS, Decoder
from radvqa.model.generating.sentences import Sentence, WordTree, condition_meaning
from radvqa.model.seeing import Sight
from radvqa.protocols import check_generate_options
from radvqa.results import DATASET_CATEGORIES, Pair

if TYPE_CHECKING:
    from radvqa.model.default import Model

SENTENCES, WEIGHTS = "generator.json", "generator.safetensors"
MAX_QUESTIONS = 50
LEAST_PREMISE = 0.7
_DRAWS_A_PAIR, _LEAST_DRAWS = 24, 40
_BLAS_LOCK = threading.Lock()  # the limit is the whole process's


class Generator:
    def __init__(self, model: "Model") -> None:
        if not (model.folder / SENTENCES).is_file():
            raise ModelError(f"{model.folder}: this model has no question generator")
        self._model, self._pools = model, ThreadpoolController()
        stored = json.loads((model.folder / SENTENCES).read_bytes())
        self._sentences = sentences = [Sentence.from_dict(fields) for fields in stored["sentences"]]
        self._tree = WordTree(sentences, stored["words"])
        self._decoder = Decoder(load_file(model.folder / WEIGHTS), self._tree)
        conditions, self._condition_of = np.unique([s.when for s in sentences], return_inverse=True)
        self._conditions = [condition_meaning(when) for when in conditions]
        self._categories = np.array([sentence.category for sentence in sentences], str)

    def generate(self, scan: Scan, n: int, category: str | None, seed: int) -> list[Pair]:
        check_generate_options(n, category, seed)
        if n > MAX_QUESTIONS:
            raise QuestionError(f"n must be {MAX_QUESTIONS} at most; got {n}")
        sight = self._model.images.see(scan)
        if not self._model.is_radiology(sight, scan.header):
            return []
        # The decoder is too small to gain by BLAS threads; on a busy machine they slow it tenfold.
        with _BLAS_LOCK, self._pools.limit(limits=1, user_api="blas"):
            return self.pairs_for(sight, scan.header, n, category, seed)

    def pairs_for(self, sight: Sight, header: Header, n: int, category: str | None, seed: int) -> list[Pair]:
        """One question with seed 0 is the most typical one. Any other request is sampled."""
        if category not in (None, *DATASET_CATEGORIES):
            return []
        # The pixels join the seed, or one seed would put the same questions to a whole folder.
        rng = np.random.default_rng([int(seed) % 2**64, zlib.crc32(sight.pixels.tobytes())])
        beliefs, conflicts = weigh_header(self._model.beliefs(sight), header)
        holds = [
            beliefs.probability(meaning) >= LEAST_PREMISE and not conflicts.keys() & meaning
            for meaning in self._conditions
        ]
        fitting = np.array(holds, bool)[self._condition_of]
        chooser = Chooser(self._model, sight, header, beliefs, n, rng)
        if n == 1 and seed == 0:
            chooser.take_turns([self._typical(sight, beliefs, fitting, category)], Demand())
        if not chooser.is_full:
            categories = [category] if category else _turns(n, rng)
            draws = max(_DRAWS_A_PAIR * n, _LEAST_DRAWS) // len(categories)
            queues = self._sample(sight, beliefs, fitting, categories, draws, rng)
            if category is None and n >= len(DATASET_CATEGORIES):
                queues[0].sort(key=lambda sentence: not sentence.is_regional)
            for demand in DEMANDS[rng.integers(2) :]:
                chooser.take_turns(queues, demand)
        return sorted(chooser.pairs, key=lambda pair: DATASET_CATEGORIES.index(pair.category))

    def _typical(
        self, sight: Sight, beliefs: Beliefs, fitting: NDArray[np.bool_], category: str | None
    ) -> list[Sentence]:
        request = REQUESTS.index(f"typical {category or 'question'}")
        context = self._decoder.context(
            sight.embedding, beliefs.vector, [request], np.zeros((1, LATENT_WIDTH))
        )
        allowed = fitting & (self._categories == category) if category else fitting
        return self._ending_at(
            self._decoder.write(context, self._tree.open_nodes(allowed)[None], None), allowed
        )

    def _sample(
        self,
        sight: Sight,
        beliefs: Beliefs,
        fitting: NDArray[np.bool_],
        categories: list[str],
        draws: int,
        rng: np.random.Generator,
    ) -> list[list[Sentence]]:
        """The different sentences among `draws` samples, for each category."""
        requests = [REQUESTS.index(category) for category in categories for _ in range(draws)]
        latents = rng.standard_normal((len(requests), LATENT_WIDTH))
        context = self._decoder.context(sight.embedding, beliefs.vector, requests, latents)
        open_nodes = [self._tree.open_nodes(fitting & (self._categories == each)) for each in categories]
        written = self._ending_at(
            self._decoder.write(context, np.repeat(open_nodes, draws, axis=0), rng), fitting
        )
        return [[sentence for sentence in written if sentence.category == each] for each in categories]

    def _ending_at(self, nodes: list[int], allowed: NDArray[np.bool_]) -> list[Sentence]:
        """One wording can stand under several conditions; this takes the first that holds."""
        at = self._tree.sentences_at
        return [next(self._sentences[i] for i in at[node] if allowed[i]) for node in dict.fromkeys(nodes)]


def _turns(n: int, rng: np.random.Generator) -> list[str]:
    """Categories that may need a person come first, so that the rest can make up for them."""
    if n < len(DATASET_CATEGORIES):
        return [DATASET_CATEGORIES[index] for index in rng.permutation(len(DATASET_CATEGORIES))]
    return [*map(str, rng.permutation(["abnormality", "other"])), "modality", "plane", "organ"]

"""The most typical question: the one of ours that shares most with what people ask of such images."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from radvqa.datasets import Dataset, Example, vqa_rad
from radvqa.datasets.question_split import question_split
from radvqa.metrics.captions import tokenize
from radvqa.model.generating.sentences import Sentence
from radvqa.model.runtime import Floats
from radvqa.training.default.rows import Row

Gram = tuple[str, ...]
_ORDERS = (1, 2, 3, 4)
_SAME_SCENE = 2.0  # how much more a question counts if it was put to the same sort of image
_EXTRA_WORDS = 1  # both were chosen by cross-validation, without the test images
_UNSEEN = 0.002
_MOST_EXAMPLES = 2000


def peoples_questions(rows: Sequence[Row]) -> list[Example]:
    """VQA-RAD's, of the types that the question-generation paper uses; failing those, any."""
    clinicians = [row.example for row in rows if row.dataset == vqa_rad.NAME]
    splits = question_split(Dataset(vqa_rad.NAME, {"train": clinicians})).splits.values()
    return [example for split in splits for example in split] or [
        row.example for row in rows[:: 1 + len(rows) // _MOST_EXAMPLES]
    ]


class Typicality:
    """Scores as BLEU does, by shared n-grams, and as CIDEr does, by shared rare ones."""

    def __init__(
        self, sentences: Sequence[Sentence], examples: Sequence[Example], scenes: Mapping[str, str]
    ) -> None:
        self._asked = [(e.category, scenes[e.image_id], _grams(e.question)) for e in examples]
        holding = Counter(gram for _, _, grams in self._asked for order in grams for gram in order)
        self._rarity = defaultdict(
            lambda: math.log(len(examples) + 1),
            {gram: math.log((len(examples) + 1) / count) for gram, count in holding.items()},
        )
        self._column = {gram: column for column, gram in enumerate(holding)}
        self._mean_length = float(np.mean([len(tokenize(example.question)) for example in examples]))
        self._lengths = np.array([len(tokenize(sentence.text)) for sentence in sentences])
        self._ours = self._entries([_grams(sentence.text) for sentence in sentences])
        self._theirs = self._entries([grams for _, _, grams in self._asked])

    def scores(self, category: str | None, scene: str) -> Floats:
        """Of every sentence, against the questions of `category`."""
        weights = np.array(
            [(category in (None, kind)) * (1 + _SAME_SCENE * (scene == of)) for kind, of, _ in self._asked]
        )
        weights = weights / max(weights.sum(), 1)
        shared, rare = (self._overlap(weights, kind) for kind in ("plain", "rare"))
        precisions = shared / np.maximum(self._lengths[:, None] - np.arange(len(_ORDERS)), 1)
        brevity = np.minimum(0, 1 - (self._mean_length + _EXTRA_WORDS) / self._lengths)
        scores: Floats = brevity + np.log(precisions + _UNSEEN).mean(1) + np.log(rare.mean(1) + _UNSEEN)
        return scores

    def _overlap(self, weights: Floats, kind: str) -> Floats:
        """By sentence and order of n-gram, the weighted mean of the products with people's questions."""
        ours, theirs = self._ours, self._theirs
        mean = np.bincount(theirs["column"], weights[theirs["row"]] * theirs[kind], len(self._column))
        overlap = np.zeros((len(self._lengths), len(_ORDERS)))
        np.add.at(overlap, (ours["row"], ours["order"]), mean[ours["column"]] * ours[kind])
        return overlap

    def _entries(self, texts: Sequence[list[list[Gram]]]) -> np.ndarray:
        """A sparse matrix of texts by n-grams."""
        entries = []
        for row, orders in enumerate(texts):
            for order, grams in enumerate(orders):
                norm = math.hypot(*(self._rarity[gram] for gram in grams))
                entries += [
                    (row, self._column[gram], order, 1, self._rarity[gram] / norm)
                    for gram in grams
                    if gram in self._column
                ]
        return np.array(
            entries, [("row", int), ("column", int), ("order", int), ("plain", float), ("rare", float)]
        )


def _grams(text: str) -> list[list[Gram]]:
    words = tokenize(text)
    return [sorted({tuple(words[at : at + n]) for at in range(len(words) - n + 1)}) for n in _ORDERS]

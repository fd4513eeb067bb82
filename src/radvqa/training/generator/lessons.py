"""What the decoder learns from: our sentences where an image's facts allow them, and people's questions."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from radvqa.datasets import vqa_rad
from radvqa.facts.vocabulary import AXES
from radvqa.model.beliefs import Beliefs
from radvqa.model.generating.decoder import REQUESTS
from radvqa.model.generating.generator import LEAST_PREMISE
from radvqa.model.generating.sentences import condition_meaning, split_words
from radvqa.results import DATASET_CATEGORIES
from radvqa.training.default.rows import Row, image_facts
from radvqa.training.generator.grammar import Entry
from radvqa.training.generator.typical import Typicality, peoples_questions

# Lessons an epoch, by source. A small dataset gets fewer.
_OWN, _TYPICAL, _CLINICIANS, _OTHER_PEOPLE = 11_000, 2_500, 800, 400
_MOST_AN_IMAGE = 30
_LONGEST = 14


class Lessons:
    """A lesson is three indices: an image of `beliefs`, a request, and a row of `texts`."""

    def __init__(self, entries: Sequence[Entry], rows: Sequence[Row], beliefs: Mapping[str, Beliefs]) -> None:
        self._entries = entries
        self._categories = np.array([DATASET_CATEGORIES.index(entry.sentence.category) for entry in entries])
        texts = [split_words(entry.sentence.text) for entry in entries]
        self.words = ["", *sorted({word for text in texts for word in text})]
        self._index_of = {word: index for index, word in enumerate(self.words)}
        self._images = {image: index for index, image in enumerate(beliefs)}

        facts = image_facts(rows)
        informed = {image: believed.given(facts[image]) for image, believed in beliefs.items()}
        fitting = _chances([entry.sentence.when for entry in entries], informed) >= LEAST_PREMISE
        clinicians = [row for row in rows if row.dataset == vqa_rad.NAME]
        others = [row for row in rows if row.dataset != vqa_rad.NAME]
        self._chances = torch.tensor(self._own_chances(fitting, informed)).cumsum(1)
        self._pools = [
            (self._typical(fitting, rows, informed), _TYPICAL),
            (self._peoples(clinicians, texts), _CLINICIANS),
            (self._peoples(others, texts), _OTHER_PEOPLE),
        ]
        length = max(map(len, texts))
        self.texts = torch.tensor([[*map(self._index_of.get, t), *[0] * (length - len(t))] for t in texts])

    def draw(self) -> Tensor:
        """An epoch's lessons, shuffled."""
        each = min(_MOST_AN_IMAGE, -(-_OWN // len(self._images)))
        points = torch.rand(len(self._images), each) * self._chances[:, -1:]
        texts = torch.searchsorted(self._chances, points).flatten()
        images = torch.arange(len(self._images)).repeat_interleave(each)
        own = torch.stack([images, torch.tensor(self._categories)[texts], texts], 1)
        parts = [
            own,
            *(pool[torch.randperm(len(pool))[: size * len(own) // _OWN]] for pool, size in self._pools),
        ]
        lessons = torch.cat(parts)
        return lessons[torch.randperm(len(lessons))]

    def _own_chances(self, fitting: NDArray[np.bool_], beliefs: Mapping[str, Beliefs]) -> NDArray[np.float32]:
        """Categories are equally likely. A family's weight goes to each of: open, choice, yes, and no."""
        sentences = [entry.sentence for entry in self._entries]
        closed = np.array([sentence.about_fact and sentence.form == "yes/no" for sentence in sentences])
        claims = [
            " ".join(s.values) if is_closed else "" for s, is_closed in zip(sentences, closed, strict=True)
        ]
        true = _chances(claims, beliefs) > 0.5
        kinds = [
            f"{entry.family} {entry.sentence.about_fact and entry.sentence.form}" for entry in self._entries
        ]
        kind_of = np.unique(kinds, return_inverse=True)[1]
        weights = np.array([entry.weight for entry in self._entries])
        chances = np.zeros(fitting.shape, np.float32)
        for image, fits in enumerate(fitting):
            groups, categories = (2 * kind_of + true[image])[fits], self._categories[fits]
            shares = weights[fits] / np.bincount(groups)[groups]
            chances[image, fits] = shares / np.bincount(categories, shares)[categories]
        return chances

    def _typical(
        self, fitting: NDArray[np.bool_], rows: Sequence[Row], beliefs: Mapping[str, Beliefs]
    ) -> Tensor:
        scenes = {
            image: f"{believed.likeliest('modality').name} {believed.likeliest('region').name}"
            for image, believed in beliefs.items()
        }
        sentences = [entry.sentence for entry in self._entries]
        scores = cache(Typicality(sentences, peoples_questions(rows), scenes).scores)
        lessons = []
        for image, scene in enumerate(scenes.values()):
            for number, category in enumerate((*DATASET_CATEGORIES, None)):
                allowed = np.flatnonzero(fitting[image] & ((self._categories == number) | (category is None)))
                if len(allowed):
                    best = allowed[scores(category, scene)[allowed].argmax()]
                    lessons.append((image, REQUESTS.index(f"typical {category or 'question'}"), int(best)))
        return torch.tensor(lessons, dtype=torch.long).reshape(-1, 3)

    def _peoples(self, rows: Sequence[Row], texts: list[list[str]]) -> Tensor:
        """Those in our words, which leaves out misspelt ones. They are added to `texts`."""
        lessons = []
        for example in (row.example for row in rows):
            for words in map(split_words, (example.question, *example.rewrites)):
                if len(words) <= _LONGEST and all(word in self._index_of for word in words):
                    lessons.append(
                        (self._images[example.image_id], REQUESTS.index(example.category), len(texts))
                    )
                    texts.append(words)
        return torch.tensor(lessons, dtype=torch.long).reshape(-1, 3)


def _chances(conditions: Sequence[str], beliefs: Mapping[str, Beliefs]) -> NDArray[np.float32]:
    """The probability of each condition, a row an image."""
    distinct, column_of = np.unique(conditions, return_inverse=True)
    chances = np.ones((len(beliefs), len(distinct)), np.float32)
    axes = {axis: np.array([believed.axes[axis] for believed in beliefs.values()]) for axis in AXES}
    for column, when in enumerate(distinct):
        for axis, leaves in condition_meaning(when).items():
            chances[:, column] *= axes[axis] @ np.isin(AXES[axis], list(leaves))
    return chances[:, column_of]

"""Fit and calibrate the head of one question.

The validation split of a small table is a handful of images. So each training image is also scored by a head
fitted without it and its patient, and those scores join the validation split's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from radvqa.datasets import Example, cluster_numbers
from radvqa.model.adapted import Lesson, head_scores, likeness
from radvqa.model.questions import clean_question
from radvqa.model.runtime import Floats
from radvqa.training.adapt.calibration import LEAST_CLUSTERS, PRECISION, Trials
from radvqa.training.adapt.familiarity import familiar_values, prototypes_of
from radvqa.training.adapt.grouping import answer_key
from radvqa.training.adapt.looking import Look
from radvqa.training.adapt.ridge import fit_ridge

_FOLDS = 5
_STRENGTHS = (0.03, 0.3, 3.0)
_DECLINED_AS_STRANGE = 0.03

TOO_FEW = (
    f"the table has too few images or patients with this question to calibrate on (under {LEAST_CLUSTERS})"
)
ONE_ANSWER = "the table has only one answer to this question, so it does no better than without the image"
NO_BETTER = "on this question it does no better than without the image"
UNRELIABLE = f"on this question even its surest answers are not {PRECISION:.0%} right"

Rows = NDArray[np.bool_]


def fit_lesson(
    train: Sequence[Example], validation: Sequence[Example], looks: Mapping[Path, Look], embedding_width: int
) -> tuple[Lesson, dict[str, Floats]]:
    """The lesson, and its arrays by name."""
    wordings = sorted({clean_question(example.question) for example in train})
    kept = _distinct(train, looks, set())
    examples = kept + _distinct(validation, looks, {looks[example.image].digest for example in kept})
    lesson = Lesson(wordings, *_answers(kept))
    clusters = cluster_numbers(examples)
    too_few = clusters.max() + 1 < LEAST_CLUSTERS or len({example.cluster for example in kept}) < _FOLDS
    if len(lesson.answers) == 1:
        return replace(lesson, refusal=TOO_FEW if too_few else ONE_ANSWER), {}

    features = np.array([looks[example.image].features for example in examples])
    accepted = _accepted(examples, lesson.answers)
    targets = (accepted / np.maximum(accepted.sum(1, keepdims=True), 1)).astype(np.float32)
    is_train = np.arange(len(examples)) < len(kept)
    if too_few:
        # Still the best guess that can be had, but with no claim to be sure.
        (weights,) = fit_ridge(features[is_train, :embedding_width], targets[is_train], _STRENGTHS[1:2])
        return replace(lesson, refusal=TOO_FEW), {"weights": weights}

    folds = list(_folds(clusters, is_train))
    candidates = []
    for width in (embedding_width, features.shape[1]):
        scores = np.zeros((len(_STRENGTHS), *targets.shape), np.float32)
        for fitted, held_out in folds:
            heads = fit_ridge(features[fitted, :width], targets[fitted], _STRENGTHS)
            scores[:, held_out] = [head_scores(features[held_out], weights) for weights in heads]
        # The last fold's heads were fitted on the whole training split.
        for weights, its_scores in zip(heads, scores, strict=True):
            trials = Trials(its_scores, accepted, clusters, ~is_train)
            candidates.append((*trials.fit_temperature(), weights, trials))
    temperature, _, weights, trials = min(candidates, key=lambda candidate: candidate[1])
    lesson = replace(lesson, temperature=round(temperature, 4))
    if not trials.beats_commonest_answer():
        return replace(lesson, refusal=NO_BETTER), {"weights": weights}
    if (threshold := trials.fit_threshold(temperature)) is None:
        return replace(lesson, refusal=UNRELIABLE), {"weights": weights}

    alike = np.zeros(len(examples))
    for fitted, held_out in folds:
        prototypes = prototypes_of(features[fitted, :embedding_width])
        alike[held_out] = likeness(features[held_out], prototypes)
    lesson = replace(
        lesson,
        threshold=threshold,
        familiar=familiar_values([looks[example.image].beliefs for example in kept]),
        least_likeness=round(float(np.quantile(alike, _DECLINED_AS_STRANGE)), 4),
    )
    return lesson, {"weights": weights, "prototypes": prototypes}


def _distinct(examples: Sequence[Example], looks: Mapping[Path, Look], taken: set[bytes]) -> list[Example]:
    """One row a picture, in an order that the table's does not sway. A copy would be its own witness."""
    copies: dict[bytes, list[Example]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: (example.cluster, example.answers)):
        copies[looks[example.image].digest].append(example)
    return [
        replace(rows[0], answers=mode(row.answers for row in rows))
        for digest, rows in copies.items()
        if digest not in taken
    ]


def _answers(examples: Sequence[Example]) -> tuple[list[str], list[int]]:
    """Each answer in its commonest spelling, and its count of images."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for key, answer in {answer_key(answer): answer for answer in example.answers}.items():
            spellings[key][answer] += 1
    # An answer that is only ever a second choice would split its image's probability with the first.
    first = dict.fromkeys(answer_key(example.answers[0]) for example in examples)
    ranked = sorted((spellings[key] for key in first), key=Counter.total, reverse=True)
    return [counts.most_common(1)[0][0] for counts in ranked], [counts.total() for counts in ranked]


def _accepted(examples: Sequence[Example], answers: Sequence[str]) -> NDArray[np.bool_]:
    column = {answer_key(answer): index for index, answer in enumerate(answers)}
    accepted = np.zeros((len(examples), len(answers)), bool)
    for row, example in zip(accepted, examples, strict=True):
        row[[column[key] for key in map(answer_key, example.answers) if key in column]] = True
    return accepted


def _folds(clusters: NDArray[np.intp], is_train: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Rows to fit on and rows to score: folds of the training split, then all of it and validation."""
    order = np.random.default_rng(0).permutation(np.unique(clusters[is_train]))
    for fold in np.array_split(order, _FOLDS):
        held_out = is_train & np.isin(clusters, fold)
        yield is_train & ~held_out, held_out
    yield is_train, ~is_train

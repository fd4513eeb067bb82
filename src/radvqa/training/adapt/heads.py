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
from radvqa.model.adapted import head_scores, likeness
from radvqa.model.denials import is_denial
from radvqa.model.table_questions import TableQuestion
from radvqa.ontology.words import clean_question
from radvqa.training.adapt.encoding import EncodedImage
from radvqa.training.adapt.familiarity import familiar_concepts, prototypes_of
from radvqa.training.adapt.grouping import answer_key
from radvqa.training.adapt.ridge import fit_ridge
from radvqa.training.adapt.thresholds import PRECISION, HeldOut

_LEAST_CLUSTERS = 22  # images or patients: fewer cannot show the precision, though all be right
_FOLDS = 5
_STRENGTHS = (0.03, 0.3, 3.0)
_DECLINED_AS_STRANGE = 0.03

TOO_FEW = (
    f"the table has too few images or patients with this question to calibrate on (under {_LEAST_CLUSTERS})"
)
ONE_ANSWER = "the table has only one answer to this question, so it does no better than without the image"
NO_BETTER = "on this question it does no better than without the image"
UNRELIABLE = f"on this question the table does not show even its surest answers to be {PRECISION:.0%} right"

Rows = NDArray[np.bool_]


def fit_head(
    train: Sequence[Example],
    validation: Sequence[Example],
    images: Mapping[Path, EncodedImage],
    embedding_width: int,
) -> TableQuestion:
    wordings = sorted({clean_question(example.question) for example in train})
    kept = _distinct(train, images, set())
    examples = kept + _distinct(validation, images, {images[example.image].digest for example in kept})
    question = TableQuestion(wordings, *_answers(kept))
    clusters = cluster_numbers(examples)
    too_few = clusters.max() + 1 < _LEAST_CLUSTERS or len({example.cluster for example in kept}) < _FOLDS
    if len(question.answers) == 1:
        return replace(question, refusal=TOO_FEW if too_few else ONE_ANSWER)

    inputs = np.array([images[example.image].inputs for example in examples])
    accepted = _accepted(examples, question.answers)
    targets = (accepted / np.maximum(accepted.sum(1, keepdims=True), 1)).astype(np.float32)
    is_train = np.arange(len(examples)) < len(kept)
    if too_few:
        # Still the best guess that can be had, but with no claim to be sure.
        (weights,) = fit_ridge(inputs[is_train, :embedding_width], targets[is_train], _STRENGTHS[1:2])
        return replace(question, refusal=TOO_FEW, weights=weights)

    folds = list(_folds(clusters, is_train))
    candidates = []
    for width in (embedding_width, inputs.shape[1]):
        scores = np.zeros((len(_STRENGTHS), *targets.shape), np.float32)
        for fitted, scored in folds:
            heads = fit_ridge(inputs[fitted, :width], targets[fitted], _STRENGTHS)
            scores[:, scored] = [head_scores(inputs[scored], weights) for weights in heads]
        # The last fold's heads were fitted on the whole training split.
        for weights, its_scores in zip(heads, scores, strict=True):
            candidates.append((HeldOut(its_scores, accepted, clusters, ~is_train), weights))
    held_out, weights = min(candidates, key=lambda candidate: candidate[0].loss)
    question = replace(question, temperature=held_out.temperature, weights=weights)
    if not held_out.beats_commonest_answer():
        return replace(question, refusal=NO_BETTER)
    if not (thresholds := held_out.thresholds([is_denial(wordings, each) for each in question.answers])):
        return replace(question, refusal=UNRELIABLE)

    alike = np.zeros(len(examples))
    for fitted, scored in folds:
        prototypes = prototypes_of(inputs[fitted, :embedding_width])
        alike[scored] = likeness(inputs[scored], prototypes)
    return replace(
        question,
        thresholds={question.answers[column]: threshold for column, threshold in thresholds.items()},
        familiar=familiar_concepts([images[example.image].beliefs for example in kept]),
        least_likeness=round(float(np.quantile(alike, _DECLINED_AS_STRANGE)), 4),
        prototypes=prototypes,
    )


def _distinct(
    examples: Sequence[Example], images: Mapping[Path, EncodedImage], taken: set[bytes]
) -> list[Example]:
    """One row a picture, in an order that the table's does not sway. A copy would be its own witness."""
    copies: dict[bytes, list[Example]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: (example.cluster, example.answers)):
        copies[images[example.image].digest].append(example)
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

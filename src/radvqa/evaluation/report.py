"""Score a split's answers: overall, by category and by answer type."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radvqa.datasets import NAMES, Dataset, Example, cluster_numbers
from radvqa.evaluation.baseline import BlindBaseline
from radvqa.evaluation.marks import mark
from radvqa.evaluation.published import PUBLISHED, Published
from radvqa.metrics.free_text import final_answer
from radvqa.metrics.intervals import Estimate, mean_difference, mean_score, paired_p_value
from radvqa.results import DATASET_CATEGORIES


@dataclass(frozen=True)
class Scores:
    """The scores of a set of questions, as fractions. What does not apply is None.

    The baseline needs a training split. `coverage` is the share of questions that a model did not decline,
    and `accuracy_answered` its accuracy on those. The differences are this run's scores less the other's.
    """

    questions: int
    correct: int
    accuracy: Estimate
    bleu: Estimate
    closed_accuracy: Estimate | None = None
    open_recall: Estimate | None = None
    open_f1: Estimate | None = None
    baseline_accuracy: Estimate | None = None
    baseline_bleu: Estimate | None = None
    coverage: Estimate | None = None
    accuracy_answered: Estimate | None = None
    other_accuracy: Estimate | None = None
    accuracy_difference: Estimate | None = None
    bleu_difference: Estimate | None = None
    only_this_right: int | None = None
    only_other_right: int | None = None
    p_value: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Each estimate becomes a number under its name, and a pair under its name plus "_interval"."""
        flat: dict[str, Any] = {}
        for name, value in vars(self).items():
            if isinstance(value, Estimate):
                flat |= value.to_dict(name)
            elif value is not None:
                flat[name] = value
        return flat


@dataclass(frozen=True)
class Report:
    """`notes` are what a reader must know before quoting the scores.

    `columns` gives, for each table that was read, the heading taken for each role.
    """

    dataset: str
    split: str
    overall: Scores
    by_category: dict[str, Scores]
    by_answer_type: dict[str, Scores]
    notes: tuple[str, ...] = ()
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    published: tuple[Published, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset,
            "split": self.split,
            **self.overall.to_dict(),
            "by_category": {name: scores.to_dict() for name, scores in self.by_category.items()},
            "by_answer_type": {name: scores.to_dict() for name, scores in self.by_answer_type.items()},
            "notes": list(self.notes),
            "columns": self.columns,
            "published": [
                {"system": row.system, **row.scores, "protocol": row.protocol} for row in self.published
            ],
        }


class _Marks(NamedTuple):
    """The fields of `Marks` for each question, with NaN for None."""

    right: NDArray[np.float64]
    bleu: NDArray[np.float64]
    closed_right: NDArray[np.float64]
    open_recall: NDArray[np.float64]
    open_f1: NDArray[np.float64]


def score_answers(
    dataset: Dataset,
    split: str,
    answers: Sequence[str],
    *,
    against: Sequence[str] | None = None,
    answered: Sequence[bool] | None = None,
) -> Report:
    """Score one answer for each of `dataset.examples(split)`.

    `against` is another run's answers, to compare in pairs. `answered` is False where a model declined.
    """
    examples = dataset.examples(split)
    clusters = cluster_numbers(examples)
    run = _mark(answers, examples)
    other = None if against is None else _mark(against, examples)
    kept = None if answered is None else np.asarray(answered, dtype=bool)
    blind = None
    # On its own training rows the baseline would recite, not guess.
    if split in ("validation", "test") and dataset.splits.get("train"):
        baseline = BlindBaseline(dataset.splits["train"])
        blind = _mark([baseline.answer(example.question) for example in examples], examples)

    def scores_of(rows: NDArray[np.intp]) -> Scores:
        def mean(values: NDArray[Any], among: NDArray[np.intp] = rows) -> Estimate | None:
            among = among[~np.isnan(values[among])]
            return mean_score(values[among], clusters[among]) if len(among) else None

        right, groups = run.right[rows], clusters[rows]
        scores = Scores(
            len(rows),
            int(right.sum()),
            mean_score(right, groups),
            mean_score(run.bleu[rows], groups),
            mean(run.closed_right),
            mean(run.open_recall),
            mean(run.open_f1),
        )
        if blind is not None:
            scores = replace(scores, baseline_accuracy=mean(blind.right), baseline_bleu=mean(blind.bleu))
        if kept is not None:
            scores = replace(scores, coverage=mean(kept), accuracy_answered=mean(run.right, rows[kept[rows]]))
        if other is not None:
            lead = right - other.right[rows]
            scores = replace(
                scores,
                other_accuracy=mean(other.right),
                accuracy_difference=mean_difference(lead, groups),
                bleu_difference=mean_difference(run.bleu[rows] - other.bleu[rows], groups),
                only_this_right=int((lead > 0).sum()),
                only_other_right=int((lead < 0).sum()),
                p_value=paired_p_value(lead, groups),
            )
        return scores

    categories = _places([_category(dataset, example) for example in examples], DATASET_CATEGORIES)
    answer_types = _places(
        ["closed" if example.closed else "open" for example in examples], ("open", "closed")
    )
    return Report(
        dataset.name,
        split,
        scores_of(np.arange(len(examples))),
        {name: scores_of(rows) for name, rows in categories.items()},
        {name: scores_of(rows) for name, rows in answer_types.items()},
        (*_overlap_notes(dataset, split, examples), *_sentence_notes(answers, examples)),
        {"dataset": dataset.columns} if dataset.columns else {},
        PUBLISHED.get(dataset.name, ()) if split == "test" else (),
    )


def _mark(answers: Sequence[str], examples: Sequence[Example]) -> _Marks:
    return _Marks(*np.array([mark(*pair) for pair in zip(answers, examples, strict=True)], dtype=float).T)


def _category(dataset: Dataset, example: Example) -> str:
    """A user's own categories mean more to them than our five."""
    return example.category if dataset.name in NAMES else example.published_category.lower() or "other"


def _places(labels: Sequence[str], first: Sequence[str]) -> dict[str, NDArray[np.intp]]:
    places: dict[str, list[int]] = {label: [] for label in first}
    for place, label in enumerate(labels):
        places.setdefault(label, []).append(place)
    return {label: np.array(rows) for label, rows in places.items() if rows}


def _overlap_notes(dataset: Dataset, split: str, examples: Sequence[Example]) -> list[str]:
    if split != "test":
        return []
    fitted = [example for name in ("train", "validation") for example in dataset.splits.get(name, ())]
    images = {example.image_id: example.cluster for example in examples}
    shared = images.keys() & {example.image_id for example in fitted}
    clusters = {example.cluster for example in fitted}
    related = {image for image, cluster in images.items() if cluster in clusters} - shared
    return [
        f"{len(found)} of the {len(images)} test images {fact}."
        for found, fact in (
            (shared, "also have training or validation questions"),
            (
                related,
                "share a patient or study with a training or validation image, or nearly duplicate one",
            ),
        )
        if found
    ]


def _sentence_notes(answers: Sequence[str], examples: Sequence[Example]) -> list[str]:
    def is_wordy(answer: str, example: Example) -> bool:
        longest = max(len(accepted.split()) for accepted in example.answers)
        return final_answer(answer) != answer.strip() or len(answer.split()) > 2 * longest + 1

    share = fmean(map(is_wordy, answers, examples))
    if share < 0.25:
        return []
    return [
        f"{share:.0%} of the answers look like sentences or hold tags. Strict accuracy and BLEU want the "
        "bare answer, so go by closed accuracy, open recall and open F1."
    ]

"""From validation outcomes to the folder's table of rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from radvqa.model.answerers.findings import ANY
from radvqa.model.answerers.sightings import chance_of
from radvqa.model.context import Context
from radvqa.model.scope import Rule
from radvqa.model.styles import STYLED
from radvqa.ontology.concepts import of_kind
from radvqa.sources import Record
from radvqa.training.calibration import Trial, fit_threshold, lower_bound
from radvqa.training.default.trials import Outcome


class Bar(NamedTuple):
    """The precision that a kind's lower bound must reach, and the least threshold that it may get."""

    precision: float
    least: float


_FACT, _STYLED, _FREE_FORM = Bar(0.9, 0.75), Bar(0.83, 0.55), Bar(0.8, 0.6)
_BARS = {
    "part": Bar(0.93, 0.7),
    "structure": Bar(0.965, 0.75),
    "no structure": Bar(0.98, 0.8),
    "structure place": Bar(0.9, 0.6),
    "point": Bar(0.965, 0.7),
    "finding": Bar(0.9, 0.75),
    "finding place": Bar(0.8, 0.5),
}
# A single concept or sort of image has too few trials for its kind's bar, so it is held to these.
_ALONE, _OBSERVED_ALONE, _ENOUGH_TRIALS, _FOUND = 0.6, 0.85, 10, 0.5
_SORT_ALONE, _SORT_MARGIN = 0.7, 0.03  # what is observed must pass its kind's bar by the margin
_OBSERVED_FINDING, _FALSE_ALARMS, _ENOUGH_NORMALS = 0.9, 0.03, 50
# Sorts of image that are few in the sources and unlike the rest. Each must pass by itself.
_SORTS = {("modality:ultrasound",): ("plane",), ("modality:mri", "!region:head"): ("weighting", "contrast")}
# Validation data share the training data's gaps, so they cannot show what goes wrong here: the sources have
# ultrasound and scintigrams of only a few parts, and any other is confidently taken for one of those.
_UNSHOWN = dict.fromkeys(
    ("modality:ultrasound", "modality:nuclear"),
    ("region", "part", "organ", "structure", "no structure", "structure place", "point", "finding"),
)


def fit_rules(outcomes: Iterable[Outcome], contexts: Mapping[Record, Context]) -> list[Rule]:
    by_kind: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        kind, beliefs = outcome.claim.kind, contexts[outcome.record].beliefs
        if not any(rule.fits(beliefs) for rule in _unshown_rules(kind)):
            by_kind[kind].append(outcome)
    rules: list[Rule] = []
    for kind, own in sorted(by_kind.items()):
        bar = _BARS.get(kind, _STYLED if kind.endswith(STYLED) else _FREE_FORM if ", " in kind else _FACT)
        sorts = [Rule(kind, None, when) for when in _SORTS if kind.removesuffix(STYLED) in _SORTS[when]]
        for sort in sorts:
            its = _trials(o for o in own if sort.fits(contexts[o.record].beliefs))
            threshold = fit_threshold(its, _SORT_ALONE, bar.least, observed=bar.precision + _SORT_MARGIN)
            rules.append(replace(sort, threshold=threshold))
            own = [o for o in own if not sort.fits(contexts[o.record].beliefs)]
        # That a teaching picture is abnormal, or that a source's every image has its one finding, is too easy
        # to vouch for the rest.
        telling = [o for o in own if kind != "finding" or (o.claim.about != ANY and o.record.is_described)]
        pooled = fit_threshold(_trials(telling), *bar)
        rules += _unshown_rules(kind)
        if pooled is None:
            rules.append(Rule(kind, None))
        elif kind == "finding":
            rules += [Rule(kind, pooled), *_finding_rules(own, pooled, contexts)]
        else:
            rules += [Rule(kind, pooled), *_concept_rules(kind, own, pooled)]
    return rules


def _trials(outcomes: Iterable[Outcome]) -> list[Trial]:
    return [
        Trial(o.claim.support, o.right, f"{o.record.source}/{o.record.patient or o.record.id}")
        for o in outcomes
    ]


def _concept_rules(kind: str, outcomes: Sequence[Outcome], pooled: float) -> Iterator[Rule]:
    """Each "no" to a structure must prove itself. Other concepts need only not fail."""
    about: dict[str | None, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        about[outcome.claim.about].append(outcome)
    must_prove = [concept.id for concept in of_kind("structure") if kind == "no structure"]
    for concept in sorted({*must_prove, *filter(None, about)}):
        trials = _trials(about[concept])
        if concept not in must_prove and sum(trial.confidence >= pooled for trial in trials) < _ENOUGH_TRIALS:
            continue
        threshold = fit_threshold(trials, _ALONE, pooled, observed=_OBSERVED_ALONE)
        if kind == "no structure" and threshold is not None:
            # Always saying "no" to a rare structure is nearly always right, and worth nothing.
            present = [Trial(1, t.confidence < threshold, t.cluster) for t in trials if not t.right]
            threshold = threshold if lower_bound(present) >= _FOUND else None
        if threshold != pooled:
            yield Rule(kind, threshold, about=concept)


def _unshown_rules(kind: str) -> list[Rule]:
    return [Rule(kind, None, (sort,)) for sort in _UNSHOWN if kind.removesuffix(STYLED) in _UNSHOWN[sort]]


def _finding_rules(
    outcomes: Sequence[Outcome], pooled: float, contexts: Mapping[Record, Context]
) -> Iterator[Rule]:
    """Each must prove itself, above the pooled threshold: one of its own would rest on too few answers."""
    head = next(iter(contexts.values())).beliefs.schema.head_for("finding")
    assert head is not None
    truths = {record: dict(zip(head.classes, head.truths(record.labels), strict=True)) for record in contexts}
    enough = sum(own[ANY] == 0 for own in truths.values()) >= _ENOUGH_NORMALS
    for concept in head.classes:
        trials = _trials(outcome for outcome in outcomes if outcome.claim.about == concept)
        least = max(pooled, _alarm_level(concept, truths, contexts) + 1e-6)
        threshold = fit_threshold(trials, _ALONE, least, observed=_OBSERVED_FINDING)
        yield Rule("finding", threshold if enough else None, about=concept)


def _alarm_level(
    concept: str, truths: Mapping[Record, Mapping[str, int]], contexts: Mapping[Record, Context]
) -> float:
    """Teaching images are nearly all abnormal, so precision on them flatters.

    It must also stay silent on every normal image, and on nearly all those where only it is ruled out.
    """
    levels, without = [0.0], defaultdict[str, list[float]](list)
    for record, own in truths.items():
        if own[concept] == 0 and own[ANY] != 1:
            chance = chance_of(concept, contexts[record])
            (levels if own[ANY] == 0 else without[record.source]).append(chance)
    return max(*levels, *(float(np.quantile(some, 1 - _FALSE_ALARMS)) for some in without.values()), 0.0)

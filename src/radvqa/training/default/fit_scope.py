"""From validation outcomes to the folder's table of rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from radvqa.model.answerers.findings import ANY
from radvqa.model.answerers.sightings import chance_of
from radvqa.model.context import Context
from radvqa.model.scope import Rule
from radvqa.model.styles import STYLED
from radvqa.ontology.concepts import descendants, of_kind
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
    "finding": Bar(0.88, 0.7),
    "finding place": Bar(0.8, 0.5),
}
# A single concept or sort of image has too few trials for its kind's bar, so it is held to these.
_ALONE, _OBSERVED_ALONE, _ENOUGH_TRIALS, _FOUND = 0.6, 0.85, 12, 0.5
_SORT_ALONE, _SORT_MARGIN = 0.7, 0.03  # what is observed must pass its kind's bar by the margin
_FALSE_ALARMS, _ENOUGH_NORMALS = 0.025, 50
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
        # That a teaching picture is abnormal is too easy to vouch for the rest.
        pooled = fit_threshold(_trials(o for o in own if o.claim.about != ANY), *bar)
        rules += [Rule(kind, pooled), *_unshown_rules(kind)]
        if pooled is not None:
            rules += _concept_rules(kind, own, pooled)
    return [*rules, *_false_alarm_rules(rules, contexts)] if "finding" in by_kind else rules


def _trials(outcomes: Iterable[Outcome]) -> list[Trial]:
    return [
        Trial(o.claim.support, o.right, f"{o.record.source}/{o.record.patient or o.record.id}")
        for o in outcomes
    ]


def _concept_rules(kind: str, outcomes: Sequence[Outcome], pooled: float) -> Iterator[Rule]:
    """Each finding, and each "no" to a structure, must prove itself. Others need only not fail."""
    about: dict[str | None, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        about[outcome.claim.about].append(outcome)
    must_prove = [c.id for c in of_kind({"finding": "finding", "no structure": "structure"}.get(kind, ""))]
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


def _false_alarm_rules(rules: Sequence[Rule], contexts: Mapping[Record, Context]) -> Iterator[Rule]:
    """Teaching images are nearly all abnormal, so precision on them flatters. Count the normal ones too.

    The allowance must hold in all, among the fully described images, and in each other source that has
    enough, since some sources are easy.
    """
    normal: dict[str | None, list[Context]] = defaultdict(list)
    for record, context in contexts.items():
        head = context.beliefs.schema.head_for("finding")
        if head and not head.truths(record.labels)[head.places[ANY]]:
            normal[None].append(context)
            normal["" if record.is_described else record.source].append(context)
    barred = {rule.about for rule in rules if rule.kind == "finding" and rule.threshold is None}
    for concepts, allowance in ((set(descendants(ANY)) - barred, _FALSE_ALARMS), ({ANY} - barred, 0)):
        quantiles = [
            np.quantile([max(chance_of(c, context) for c in concepts) for context in some], 1 - allowance)
            for some in normal.values()
            if concepts and len(some) >= _ENOUGH_NORMALS
        ]
        least = ceil(1000 * max(quantiles)) / 1000 if quantiles else None
        yield from (Rule("finding", least, about=concept) for concept in sorted(concepts))

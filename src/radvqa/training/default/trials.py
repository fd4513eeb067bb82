"""What the model would answer on validation images, and whether it would be right, by kind of answer."""

import random
from collections.abc import Iterator, Mapping, Sequence
from math import dist
from typing import NamedTuple

from radvqa.metrics.challenge import is_correct
from radvqa.model.answerers import facts
from radvqa.model.answerers.sightings import Sighting, absence, chance_of, is_usual, sighting
from radvqa.model.answerers.structures import name_at
from radvqa.model.beliefs import terms
from radvqa.model.context import Context
from radvqa.model.draft import Claim, Draft
from radvqa.model.pipeline import Pipeline
from radvqa.model.policy import premise_objection
from radvqa.model.questions import parse
from radvqa.model.styles import STYLED
from radvqa.ontology.concepts import CONCEPTS, kind_of, lineage, primary
from radvqa.ontology.intent import FACTS, OUT_OF_SCOPE, Term
from radvqa.sources import Record
from radvqa.training.default.free_rows import rewrites
from radvqa.training.default.rows import QuestionRow

_NEAR = {"structure": 0.08, "finding": 0.1}
# Elsewhere a fact has no value, or one that is too easy to count.
_ASKED_OF = {
    "weighting": ("modality:mri",),
    "fat": ("modality:mri",),
    "window": ("modality:ct",),
    "contrast": ("modality:ct", "modality:mri"),
    facts.ROUTE: ("contrast:any",),
}


class Outcome(NamedTuple):
    claim: Claim
    right: bool
    record: Record


def fact_outcomes(record: Record, context: Context) -> Iterator[Outcome]:
    beliefs, schema = context.beliefs, context.beliefs.schema
    allowed = {head.name: head.allowed(record.labels) for head in schema.one_of}

    def may_hold(statement: Sequence[Term]) -> bool:
        return all((allowed[head] & mask).any() for head, mask in schema.meaning(statement).items())

    def marked(draft: Draft) -> Iterator[Outcome]:
        """Only where the labels settle it."""
        meaning = schema.meaning(draft.statement).items()
        right = all(mask[allowed[head]].all() for head, mask in meaning)
        if right or not may_hold(draft.statement):
            yield Outcome(draft.claims[0], right, record)

    for topic in (*FACTS, facts.ROUTE):
        known = topic == facts.ROUTE or sum(may_hold(terms(c.id)) for c in primary(topic)) == 1
        if known and any(may_hold(terms(c)) and beliefs.of(c) > 0.5 for c in _ASKED_OF.get(topic, ())) == (
            topic in _ASKED_OF
        ):
            yield from marked(facts.label(topic, beliefs))
    for head in schema.one_of:
        for name in head.masks:
            finer = kind_of(name) in FACTS and CONCEPTS[name] not in primary(kind_of(name))
            if finer and not CONCEPTS[name].group and (chance := beliefs.of(name)) > 0.5:
                yield from marked(Draft("", chance, (Claim(kind_of(name), chance, name),), {}, terms(name)))


def content_outcomes(record: Record, context: Context) -> Iterator[Outcome]:
    for kind in context.maps:
        head = context.beliefs.schema.head_for(kind)
        assert head is not None
        for name, truth in zip(head.classes, head.truths(record.labels), strict=True):
            if truth < 0:
                continue
            if (chance := chance_of(name, context)) > 0.5:
                yield Outcome(Claim(kind, chance, name), bool(truth), record)
                if record.points_on(name):
                    found = sighting(name, context)
                    yield Outcome(found.located, _lies_on(found, record), record)
            if kind == "structure" and (truth or is_usual(name, context)):
                yield Outcome(absence(name, context)._replace(about=name), not truth, record)
    for name, points in record.points.items():
        for point in points if kind_of(name) == "structure" else ():
            [claim] = name_at(point, context).claims
            yield Outcome(claim, claim.about == name, record)


def _lies_on(found: Sighting, record: Record) -> bool:
    """Near one of its points or, as a large structure has few, nearer to one than to any other's."""
    point, concept = found.points[0], found.concept
    if min(dist(point, label) for label in record.points_on(concept.id)) <= _NEAR[concept.kind]:
        return True
    labelled = [(dist(point, p), name) for name in record.points for p in record.points[name]]
    distance, nearest = min(each for each in labelled if kind_of(each[1]) == concept.kind)
    return (
        concept.kind == "structure" and concept.id in lineage(nearest) and distance <= 2 * _NEAR["structure"]
    )


def question_outcomes(
    pipeline: Pipeline, rows: Sequence[QuestionRow], contexts: Mapping[Record, Context]
) -> list[Outcome]:
    """Answers in a dataset's own words, marked as it marks them. Those no better than blind are left out."""
    rng, outcomes, lead = random.Random(0), [], dict[str, int]()
    for row in rows:
        context, reworded = contexts[row.record], rewrites(row)
        for question in (row.question, *map(parse, rng.sample(reworded, min(1, len(reworded))))):
            intent = question.intent
            draft = pipeline.draft(question, context, row.record.source)
            own_words = any(claim.kind.endswith((STYLED, ", open", ", yes/no")) for claim in draft.claims)
            barred = draft.objection or intent.unclear or premise_objection(intent, context.beliefs)
            if own_words and not barred and intent.topic != OUT_OF_SCOPE:
                [claim], blind = draft.claims, pipeline.draft(question, pipeline.blind, row.record.source)
                right, blindly = (is_correct(each.guess, row.example.answers) for each in (draft, blind))
                lead[claim.kind] = lead.get(claim.kind, 0) + right - blindly
                outcomes.append(Outcome(claim, right, row.record))
    return [outcome for outcome in outcomes if lead[outcome.claim.kind] > 0]

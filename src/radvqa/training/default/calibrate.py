"""Temperatures and thresholds, fitted on validation images with the int8 model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from radvqa.facts.intent import FACT_TOPICS, OUT_OF_SCOPE
from radvqa.facts.vocabulary import AXES, VALUES
from radvqa.metrics.challenge import is_correct
from radvqa.model.beliefs import AXIS_ENDS, Beliefs
from radvqa.model.declining import scene_of, words_of
from radvqa.model.default import Model
from radvqa.model.fact_answers import draft_label
from radvqa.model.free_form import is_disease_kind
from radvqa.model.questions import clean_question
from radvqa.model.runtime import Floats, softmax
from radvqa.model.seeing import Sight
from radvqa.training.default.corpus import Vocabularies, allowed_leaves
from radvqa.training.default.free_rows import names_diagnosis
from radvqa.training.default.rows import Row, image_facts

_TEMPERATURES = np.geomspace(0.3, 3, 40)
_PRECISION = 0.9
_LEAST_THRESHOLD, _UNTESTED_FACT_THRESHOLD = 0.7, 0.95
_ENOUGH_ANSWERS = 10
_TAUGHT_IMAGES, _SCENE_IMAGES = 3, 10
_DECLINED_RADIOLOGY = 0.01

# Words that frame a question and name nothing.
PLAIN_WORDS = """
about an and any appear appears are be being can contain contains could displayed do does exist film for from
have here how image in include included includes is it many me of on one or patient picture please present scan
section see seen show showing shown shows slice study tell that the there this to view visible visualized was we
what where which you
""".split()


class _Trial(NamedTuple):
    dataset: str
    confidence: float
    right: bool
    right_blind: bool


def fit_temperatures(
    model: Model, rows: Sequence[Row], sights: Mapping[str, Sight], vocabularies: Vocabularies
) -> dict[str, float]:
    facts = image_facts(rows)
    logits = np.split(np.array([sights[image].leaves for image in facts]), AXIS_ENDS, axis=1)
    allowed = np.split(np.array([allowed_leaves(known) for known in facts.values()]), AXIS_ENDS, axis=1)
    cases = {axis: list(zip(logits[i], allowed[i], strict=True)) for i, axis in enumerate(AXES)}
    cases |= {"free": [], "diagnosis": []}
    wordings, diagnoses = (
        np.array([wording for wording, _ in vocabularies.answers]),
        np.array(vocabularies.diagnoses),
    )
    for row in rows:
        if row.intent.topic not in FACT_TOPICS:
            sight = sights[row.example.image_id]
            answers, named = model.free.logits(model.questions.read(row.example.question), sight)
            if names_diagnosis(row):
                cases["diagnosis"].append((named, diagnoses == row.answer))
            else:
                cases["free"].append((answers, wordings == row.answer))
    return {name: _temperature(pairs) for name, pairs in cases.items()}


def _temperature(cases: Sequence[tuple[Floats, Floats]]) -> float:
    """By Brier score, which, unlike likelihood, bears wrong labels and answers that the model does not have."""
    if not cases:
        return 1.0
    logits, allowed = map(np.array, zip(*cases, strict=True))

    def brier(temperature: float) -> float:
        chances = softmax(logits / temperature)
        return float(((1 - (chances * allowed).sum(1)) ** 2 + ((chances * ~allowed) ** 2).sum(1)).mean())

    return round(float(min(_TEMPERATURES, key=brier)), 3)


def least_radiology(sights: Mapping[str, Sight]) -> float:
    """As strict as can be while nearly all real images pass, since other pictures are of endless kinds."""
    return round(float(np.quantile([sight.radiology for sight in sights.values()], _DECLINED_RADIOLOGY)), 3)


def taught_words(rows: Sequence[Row], beliefs: Mapping[str, Beliefs]) -> dict[str, list[str]]:
    images: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        if row.intent.topic not in (*FACT_TOPICS, OUT_OF_SCOPE) and not names_diagnosis(row):
            scene = " ".join(scene_of(beliefs[row.example.image_id]))
            for word in ("", *words_of(clean_question(row.example.question))):
                images[scene, word].add(row.example.image_id)
    taught = defaultdict(list)
    for (scene, word), seen in sorted(images.items()):
        if word and len(seen) >= _TAUGHT_IMAGES and len(images[scene, ""]) >= _SCENE_IMAGES:
            taught[scene].append(word)
    return dict(taught)


def fit_thresholds(model: Model, rows: Sequence[Row], sights: Mapping[str, Sight]) -> dict[str, float]:
    trials: dict[str, list[_Trial]] = defaultdict(list)
    blind = model.blind_sight
    for row in rows:
        question, sight = model.questions.read(row.example.question), sights[row.example.image_id]
        beliefs = model.beliefs(sight)
        if row.distrusted or question.intent.topic == OUT_OF_SCOPE:
            continue
        if question.intent.topic in FACT_TOPICS or not model.limits.untaught_objection(question, beliefs):
            style = row.dataset if row.dataset in model.styles else None
            draft = model.draft(sight, beliefs, question, style)
            unseen = model.draft(blind, model.beliefs(blind), question, style)
            rights = (is_correct(each.guess, row.example.answers) for each in (draft, unseen))
            trials[draft.kind].append(_Trial(row.dataset, draft.confidence, *rights))
    # No dataset asks for the region of a knee or a spine, so the region labels stand in.
    for image, known in image_facts(rows).items():
        if "region" in known:
            beliefs = model.beliefs(sights[image])
            right = bool(VALUES[beliefs.likeliest("region").name].leaves & known["region"])
            trials["region"].append(_Trial("labels", draft_label("region", beliefs).confidence, right, False))
    fitted = {kind: threshold for kind in sorted(trials) if (threshold := _threshold(kind, trials[kind]))}
    return dict.fromkeys(FACT_TOPICS, _UNTESTED_FACT_THRESHOLD) | fitted


def _threshold(kind: str, trials: Sequence[_Trial]) -> float | None:
    """The lowest at which the answers are right often enough in every dataset that has enough of them."""
    if kind not in FACT_TOPICS and sum(t.right - t.right_blind for t in trials) <= 0:
        return None
    # One dataset's mix of cases can give a disease away: SLAKE's brain MRIs nearly all have a tumour.
    witnesses = 2 if is_disease_kind(kind) else 1
    for threshold in np.arange(_LEAST_THRESHOLD, 0.995, 0.01):
        answered = Counter(trial.dataset for trial in trials if trial.confidence >= threshold)
        right = Counter(trial.dataset for trial in trials if trial.confidence >= threshold and trial.right)
        precisions = [right[name] / count for name, count in answered.items() if count >= _ENOUGH_ANSWERS]
        if len(precisions) >= witnesses and min(precisions) >= _PRECISION:
            return round(float(threshold), 2)
    return None

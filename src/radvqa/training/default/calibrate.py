"""Temperatures and thresholds, fitted on validation images with the int8 model."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from radvqa.datasets import vqa_rad
from radvqa.facts.intent import FACT_TOPICS, OUT_OF_SCOPE
from radvqa.facts.vocabulary import AXES, FACTS, primary_values
from radvqa.metrics.challenge import is_correct
from radvqa.model.beliefs import AXIS_ENDS, Beliefs
from radvqa.model.declining import lesson_of, scope_objection, words_of
from radvqa.model.default import Model
from radvqa.model.fact_answers import NO_GROUND, THIN_GROUND, UNPROVEN, draft_label
from radvqa.model.free_form import is_disease_kind
from radvqa.model.runtime import Floats, softmax
from radvqa.model.seeing import Sight
from radvqa.model.styles import STYLED
from radvqa.training.default.corpus import Vocabularies, allowed_leaves
from radvqa.training.default.free_rows import names_diagnosis, rewrites
from radvqa.training.default.rows import Row, image_facts

_TEMPERATURES = np.geomspace(0.3, 3, 40)
_PLAIN_PRECISION, _STYLED_PRECISION, _KIND_PRECISION = 0.92, 0.9, 0.85
_LEAST_PLAIN, _LEAST_FREE = 0.75, 0.6
_ENOUGH_ANSWERS = 15
_TAUGHT_IMAGES = 3
_DECLINED_RADIOLOGY = 0.005

# Words that frame a question and name nothing.
PLAIN_WORDS = words_of("""
about an and any appear appears are be being biggest can contain contains could count displayed do does
exist film for from have here how image in include included includes is it locate located location many
me name number of on one or patient picture please present scan section see seen show showing shown
shows slice study tell that the there this to view visible visualized was we what where which you
""")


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
    """By Brier score, which, unlike likelihood, bears wrong labels and answers that the model lacks."""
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


def taught_words(model: Model, rows: Sequence[Row], beliefs: Mapping[str, Beliefs]) -> dict[str, list[str]]:
    """For each lesson, the words that it was taught on several images."""
    lessons: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.intent.topic not in (*FACT_TOPICS, OUT_OF_SCOPE) and not names_diagnosis(row):
            question = model.questions.read(row.example.question)
            lesson = lessons[lesson_of(question.intent, beliefs[row.example.image_id])]
            for word in words_of(" ".join([question.text, *rewrites(row)])):
                lesson[word].append(row)
    taught = {
        name: sorted(w for w in words if _is_taught(words[w])) for name, words in sorted(lessons.items())
    }
    return {name: words for name, words in taught.items() if words}


def _is_taught(rows: Sequence[Row]) -> bool:
    # A few rows that all say "yes" teach the answer, not what to look for.
    always_yes = all(row.answer == "yes" for row in rows)
    return len({row.example.image_id for row in rows}) >= _TAUGHT_IMAGES * (4 if always_yes else 1)


def fit_thresholds(model: Model, rows: Sequence[Row], sights: Mapping[str, Sight]) -> dict[str, float]:
    """Plain answers on facts are marked by their meaning, all other answers as the datasets mark them."""
    labels, asked = _label_trials(model, rows, sights), _question_trials(model, rows, sights)
    thresholds = {
        fact: _threshold(labels[fact], _PLAIN_PRECISION, _LEAST_PLAIN) or UNPROVEN for fact in FACT_TOPICS
    }
    # Most styled answers are facts, so together they must meet a higher bar than any one kind.
    styled = [fact + STYLED for fact in FACT_TOPICS]
    # A yes or no has no style, and is given or not whatever this bar.
    given = [
        t._replace(confidence=1)
        for fact in FACT_TOPICS
        for t in asked[fact]
        if t.confidence >= thresholds[fact]
    ]
    floor = (
        _threshold([*given, *(t for kind in styled for t in asked[kind])], _STYLED_PRECISION, 0.5) or UNPROVEN
    )
    thresholds |= {kind: _threshold(asked[kind], _KIND_PRECISION, floor) or UNPROVEN for kind in styled}
    for kind, trials in sorted(asked.items()):
        if (
            kind not in (*thresholds, THIN_GROUND, NO_GROUND)
            and sum(t.right - t.right_blind for t in trials) > 0
        ):
            # One dataset's mix of cases can give a disease away: SLAKE's brain MRIs nearly all have a tumour.
            witnesses = 2 if is_disease_kind(kind) else 1
            if threshold := _threshold(trials, _KIND_PRECISION, _LEAST_FREE, witnesses):
                thresholds[kind] = threshold
    return {**thresholds, THIN_GROUND: UNPROVEN}


def _label_trials(model: Model, rows: Sequence[Row], sights: Mapping[str, Sight]) -> dict[str, list[_Trial]]:
    trials = defaultdict(list)
    dataset_of = {row.example.image_id: row.dataset for row in rows}
    for image, known in image_facts(rows).items():
        beliefs = model.beliefs(sights[image])
        for fact in FACTS:
            values = primary_values(fact)
            true = [value.text for value in values if value.leaves & known.get(value.axis, value.leaves)]
            # An X-ray has no weighting, and its lack of contrast is too easy to count.
            if 0 < len(true) < min(3, len(values)) and (
                fact != "contrast" or beliefs.of("ct") + beliefs.of("mri") > 0.5
            ):
                draft = draft_label(fact, beliefs)
                trials[fact].append(_Trial(dataset_of[image], draft.confidence, draft.guess in true, False))
    return trials


def _question_trials(
    model: Model, rows: Sequence[Row], sights: Mapping[str, Sight]
) -> dict[str, list[_Trial]]:
    trials = defaultdict(list)
    rng = random.Random(0)
    blind = model.blind_sight, model.beliefs(model.blind_sight)
    for row in rows:
        # VQA-RAD has a dozen spellings of "X-ray", so its marks say little of whether a fact is right.
        if row.distrusted or (row.dataset == vqa_rad.NAME and row.intent.topic in FACT_TOPICS):
            continue
        sight = sights[row.example.image_id]
        beliefs, reworded = model.beliefs(sight), rewrites(row)
        for text in (row.example.question, *rng.sample(reworded, min(1, len(reworded)))):
            question = model.questions.read(text)
            draft = model.draft(sight, beliefs, question, row.dataset)
            if not (scope_objection(question) or model.limits.standing_objection(question, beliefs, draft)):
                guesses = (draft.guess, model.draft(*blind, question, row.dataset).guess)
                rights = (is_correct(guess, row.example.answers) for guess in guesses)
                trials[draft.kind].append(_Trial(row.dataset, draft.confidence, *rights))
    return trials


def _threshold(trials: Sequence[_Trial], precision: float, least: float, witnesses: int = 1) -> float | None:
    """The lowest at which the answers are right often enough in every dataset that has enough of them."""
    for threshold in np.arange(least, 0.995, 0.01):
        answered = Counter(trial.dataset for trial in trials if trial.confidence >= threshold)
        right = Counter(trial.dataset for trial in trials if trial.confidence >= threshold and trial.right)
        shares = [right[name] / count for name, count in answered.items() if count >= _ENOUGH_ANSWERS]
        if len(shares) >= witnesses and min(shares) >= precision:
            return round(float(threshold), 2)
    return None

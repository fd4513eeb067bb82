import re
from collections import Counter
from random import Random

import pytest

from radvqa.facts.intent import FACT_TOPICS, FREE_TOPICS, TOPICS
from radvqa.facts.vocabulary import VALUES
from radvqa.training.wordings import sample_questions
from radvqa.training.wordings.meaning import compatible
from radvqa.training.wordings.phrases import find_values, synonyms
from radvqa.training.wordings.sampling import families, write_question
from radvqa.training.wordings.slips import mistype
from radvqa.training.wordings.templates import expand


@pytest.fixture(scope="module")
def questions():
    return sample_questions(20_000, 0)


def templates(held_out):
    return {template for family in families(held_out=held_out) for template in family.templates}


def test_a_seed_fixes_the_sample():
    assert sample_questions(200, 1) == sample_questions(200, 1) != sample_questions(200, 2)


def test_shares_and_variety(questions):
    topics = Counter(intent.topic for _, intent in questions)
    assert set(topics) == set(TOPICS)
    assert sum(topics[topic] for topic in FACT_TOPICS) / len(questions) == pytest.approx(0.55, abs=0.02)
    assert sum(topics[topic] for topic in FREE_TOPICS) / len(questions) == pytest.approx(0.22, abs=0.02)
    assert len({text.lower() for text, _ in questions}) > 0.9 * len(questions)


def test_every_value_is_asked_about(questions):
    assert {name for _, intent in questions for name in intent.asked} == set(VALUES) - {"other-sequence"}


def test_a_tenth_of_the_templates_is_held_out():
    trained, held_out = templates(False), templates(True)
    assert not trained & held_out
    assert len(held_out) / len(trained | held_out) == pytest.approx(0.1, abs=0.03)
    assert {intent.topic for _, intent in sample_questions(3000, 0, held_out=True)} >= {"plane", "finding"}


@pytest.mark.parametrize("held_out", [False, True])
def test_every_template_gives_clean_text_and_a_well_formed_intent(held_out):
    random = Random(0)
    for family in families(held_out=held_out):
        for template in family.templates * 15:
            text, intent = write_question(family, template, random)
            assert text and not re.search(r"[][<>{}|]", text), template
            assert intent.asked | intent.premises <= set(VALUES), text
            assert not intent.asked & intent.premises, text
            if intent.topic not in FACT_TOPICS or intent.form == "open":
                assert not intent.asked and not intent.negated, text
            elif intent.form == "choice":
                assert 2 <= len(intent.asked) <= 4, text
                assert len({VALUES[name].fact for name in intent.asked}) == 1, text
            else:
                assert intent.asked and compatible(intent.asked), text


def test_each_synonym_is_found_as_its_own_value():
    for key, parts in synonyms().items():
        for phrase in (phrase for part in parts.keys() - {"loose"} for phrase in parts[part]):
            assert find_values(phrase) == key.split("+"), phrase


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a CT angiogram, not a CT", ["cta", "ct"]),
        ("Non-contrast T2* of the head", ["noncontrast", "t2star", "head"]),
        ("T2-FLAIR", ["flair"]),
        ("PA CXR", ["pa", "chest", "xray"]),
        ("tell us about the coronary artery", []),
    ],
)
def test_the_longest_phrase_wins(text, values):
    assert find_values(text) == values


def test_a_slip_never_turns_one_value_into_another():
    random = Random(0)
    for word in ("CTA", "MRA", "AP", "noncontrast", "unenhanced", "sagittal", "mammography", "cranial"):
        for _ in range(300):
            assert find_values(mistype(word, random)) in ([], find_values(word))


def test_notation():
    random = Random(0)
    said = {expand("[a|b[| c]] <list> {slot}", {"list": "d | e"}, str.upper, random) for _ in range(200)}
    assert said == {f"{start} {item} SLOT" for start in ("a", "b", "b c") for item in "de"}
    with pytest.raises(ValueError, match="unbalanced"):
        expand("[a|b", {}, str, random)

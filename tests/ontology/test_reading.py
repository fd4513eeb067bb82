"""The grammar reads what it should, and declines the rest."""

import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radvqa.ontology.concepts import CONCEPTS, Concept, of_kind
from radvqa.ontology.grammar import lexicon
from radvqa.ontology.grammar.spelling import stem
from radvqa.ontology.grammar.templates import expand
from radvqa.ontology.intent import CONTENT_TOPICS, FACT_TOPICS, FREE_TOPICS, OUT_OF_SCOPE, Term
from radvqa.ontology.reading import read_question
from radvqa.ontology.words import clean_question, words_of

READINGS = tomllib.loads(Path(__file__).with_name("readings.toml").read_text(encoding="utf-8"))
WORDS = tomllib.loads(Path(lexicon.__file__).with_name("words.toml").read_text(encoding="utf-8"))


def cases(table):
    return [(question, key) for key, questions in READINGS[table].items() for question in expand(questions)]


def notation(intent):
    def written(term):
        names = "/".join(sorted(CONCEPTS[concept].name for concept in term.concepts))
        return "!" * term.negated + names + (f"@{term.side}" if term.side else "")

    asked = ("|" if intent.either else " ").join(map(written, intent.asked))
    premises = intent.premises and f"[{' '.join(map(written, intent.premises))}]"
    tissue = intent.tissue and f"<{intent.tissue}>"
    parts = (intent.topic, intent.form, "NOT" * intent.negated, asked, premises, tissue, intent.unclear)
    return " ".join(filter(None, parts))


def answerable(intent):
    return not intent.unclear and intent.topic in (*FACT_TOPICS, *CONTENT_TOPICS)


@pytest.mark.parametrize(("question", "reading"), cases("understood"))
def test_a_question_is_understood(question, reading):
    assert notation(read_question(question)) == reading


@pytest.mark.parametrize(("question", "reading"), cases("pointed"))
def test_with_a_point_this_is_what_lies_there(question, reading):
    assert notation(read_question(question, pointed=True)) == reading


@pytest.mark.parametrize("question", ["Is this normal?", "What is this lesion?", "Is there a fracture here?"])
def test_a_finding_at_a_point_is_not_taken_for_one_in_the_whole_picture(question):
    assert "only names the structure" in read_question(question, pointed=True).unclear


@pytest.mark.parametrize(("question", "reason"), cases("unclear"))
def test_the_reason_names_the_trouble(question, reason):
    assert reason in read_question(question).unclear


@pytest.mark.parametrize(("question", "topic"), cases("sorted"))
def test_what_no_head_answers_is_only_sorted(question, topic):
    intent = read_question(question)
    assert (intent.topic, intent.unclear) == (topic, None)


def test_an_unclear_question_keeps_its_best_reading():
    assert notation(read_question("Is this a pediatric chest X-ray?")).startswith(
        "modality yes/no chest xray "
    )


def test_no_unknown_word_is_dropped_wherever_it_stands():
    for question, _ in cases("understood"):
        words = question.split()
        if "student" in words or "45-year-old" in words:
            continue  # a remark about the asker or the history may hold any word
        for at in range(len(words) + 1):
            changed = " ".join([*words[:at], "zorkish", *words[at:]])
            assert not answerable(read_question(changed)), changed


@pytest.mark.parametrize(
    ("kinds", "template"),
    [
        (["modality", "weighting", "window", "plane", "region", "part"], "Is this a {}?"),
        (["structure"], "Where is the {}?"),
        (["finding"], "Is there any {}?"),
    ],
)
def test_every_name_of_a_concept_is_read_as_it(kinds, template):
    for concept in (concept for kind in kinds for concept in of_kind(kind)):
        for name in (concept.text, *concept.synonyms):
            intent = read_question(template.format(name))
            assert answerable(intent), name
            assert concept.name in [CONCEPTS[c].name for c in intent.asked[0].concepts], name


def test_a_new_concept_needs_only_its_entry(monkeypatch):
    thymus = Concept("structure:thymus", "thymus", synonyms=("thymic",), tissue="organ")
    mass = Concept("finding:thymic-mass", "thymoma", synonyms=("mass",), sites=(thymus.id,))
    for concept in (thymus, mass):
        monkeypatch.setitem(CONCEPTS, concept.id, concept)
    monkeypatch.setattr(lexicon, "_lexicon", cache(lexicon._lexicon.__wrapped__))
    read = read_question.__wrapped__
    assert read("Can you see the thymus?").asked == (Term(frozenset({thymus.id})),)
    assert read("Any thymic masses?").asked == (Term(frozenset({mass.id})),)


def test_no_phrase_has_two_roles():
    roles = Counter(
        phrase
        for templates in WORDS["roles"].values()
        for phrase in {" ".join(map(stem, wording.split())) for wording in expand(templates)}
    )
    assert [phrase for phrase, count in roles.items() if count > 1] == []


_VOCABULARY = sorted(
    {word for table in READINGS for question, _ in cases(table) for word in question.split()}
    | {",", "or", "not"}
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=60) | st.lists(st.sampled_from(_VOCABULARY), max_size=9).map(" ".join), st.booleans())
def test_any_text_gives_a_well_formed_intent(text, pointed):
    intent = read_question(text, pointed=pointed)
    assert intent.topic in (*FACT_TOPICS, *CONTENT_TOPICS, *FREE_TOPICS, OUT_OF_SCOPE)
    assert all(
        term.concepts and term.concepts <= CONCEPTS.keys() for term in (*intent.asked, *intent.premises)
    )
    if intent.topic in (*FACT_TOPICS, *CONTENT_TOPICS) and (intent.form != "open" or intent.topic == "where"):
        assert intent.asked


def test_the_templates_of_vqa_med_are_all_understood(data):
    tables = sorted(data.glob("vqa-med-2019/*Training/QAPairsByCategory/*.txt"))
    assert len(tables) == 4
    for table in tables:
        questions = {line.split("|")[1] for line in table.read_text(encoding="utf-8").splitlines()}
        assert [question for question in questions if not answerable(read_question(question))] == []


def test_words():
    assert words_of("An X-ray's T2_star") == ["an", "x", "ray", "s", "t2", "star"]
    assert clean_question("  Which  PLANE ?! ") == "which plane?"

"""Every question that can be written reads back as it was meant."""

from itertools import permutations

import pytest

from radvqa.ontology.concepts import CONCEPTS, of_kind, primary
from radvqa.ontology.intent import Term
from radvqa.ontology.options import are_both_defensible, wrong_values
from radvqa.ontology.reading import read_question
from radvqa.ontology.writing import listed, templates, with_article

STRUCTURES = [concept.id for concept in of_kind("structure") if not concept.group]


def fillings(template):
    family = template.name.rpartition("-")[0]
    if "{" not in template.wordings:
        return [()]
    if "{options}" in template.wordings:
        return [STRUCTURES[at : at + 4] for at in range(len(STRUCTURES) - 3)]
    if family == "finding":
        return [(concept.id,) for concept in of_kind("finding")]
    if template.topic:
        return [(structure,) for structure in STRUCTURES]
    kinds = ("part", "region") if family == "place" else (family,)
    values = [[value.id for value in primary(kind) if value.name != "other"] for kind in kinds]
    return [chosen for each in values for chosen in permutations(each, 1 + (template.form == "choice"))]


def names(term):
    """The chest is a part and a region alike."""
    return {CONCEPTS[concept].text for concept in term.concepts}


@pytest.mark.parametrize("template", templates().values(), ids=templates())
def test_a_written_question_reads_back(template):
    for concepts in fillings(template):
        for question in template.questions(concepts):
            intent = read_question(question, pointed=template.name == "spotter")
            assert (intent.form, intent.negated, intent.unclear) == (template.form, False, None), question
            assert intent.topic == (template.topic or intent.topic), question
            assert template.topic or intent.topic in (CONCEPTS[concepts[0]].kind, "part", "region"), question
            if concepts and template.topic != "appearance":
                meant = [names(Term(frozenset([concept]))) for concept in concepts]
                assert [names(term) for term in intent.asked] == meant, question
                assert {term.negated for term in intent.asked} == {template.negated}, question


def test_wrong_values_are_alike_but_never_defensible():
    assert wrong_values("plane:frontal")[0].text == "lateral"
    assert {value.text for value in wrong_values("part:knee")[:3]} == {"hip", "ankle", "foot"}
    assert "plane:coronal" not in [value.id for value in wrong_values("plane:frontal")]
    assert are_both_defensible("plane:pa", "plane:coronal")
    assert not are_both_defensible("weighting:t1", "weighting:t2")


def test_names_in_sentences():
    assert [*map(with_article, ["finding:aneurysm", "finding:ascites"])] == ["an aneurysm", "ascites"]
    assert [listed(["a"]), listed(["a", "b", "c"], "or")] == ["a", "a, b or c"]

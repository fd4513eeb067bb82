import pytest

from radvqa.model.questions import parse
from radvqa.model.rewordings import QuestionIndex
from radvqa.model.table_questions import TableQuestion
from radvqa.ontology.words import clean_question

SAME = {
    "Which limb?": [
        "what limb is shown",
        "Which extremity is this?",
        "Can you tell me which limb this is?",
        "Limb?",
    ],
    "Is the liver visible?": [
        "Can you see the liver?",
        "Does the image contain a liver?",
        "Can the liver be seen on this CT?",
        "liver visible?",
    ],
    "Is there a fracture?": ["Any fractures?", "Does the patient have a fracture?", "Fracture?"],
    "What is the Fazekas grade?": ["What's the Fazekas grade of this patient?", "Give the Fazekas grade."],
    "How many kidneys are there?": ["Count the kidneys", "Number of kidneys?"],
    "Where is the tumour?": ["What is the location of the tumor?", "Where is the tumour located?"],
    "Is the left kidney enlarged?": ["Is there an enlarged left kidney?"],
    "Welche Extremität?": ["WELCHE  EXTREMITÄT"],
}
OTHER = {
    "Which limb?": [
        "Which lobe?",
        "Which limb is broken?",
        "Is this a limb?",
        "What is a limb?",
        "Which organ?",
    ],
    "Is the liver visible?": [
        "Is the spleen visible?",
        "Isn't the liver visible?",
        "Is the liver enlarged?",
        "Where is the liver?",
        "Should the liver be visible?",
        "Is the liver visible, and how do I treat it?",
        "Is the liver or the spleen visible?",
    ],
    "Is the left kidney enlarged?": ["Is the right kidney enlarged?", "Can the left kidney be enlarged?"],
    "Is the liver larger than the spleen?": ["Is the spleen larger than the liver?"],
    "Is the heart left of the spine?": ["Is the spine left of the heart?"],
    "Is the nodule > 5 mm?": ["Is the nodule < 5 mm?", "Is the nodule > 0.5 mm?", "Is the nodule > 5 cm?"],
    "Is this a type A dissection?": ["Is this a dissection?", "Is this a type I dissection?"],
    "Is this T2*?": ["Is this T2?", "Is this T1?"],
    "Is the tumour ER+?": ["Is the tumour ER-?", "Is the tumour ER?"],
    "Is the patient rotated?": ["Is the image rotated?"],
    "Which side of the image is the mass on?": ["Which side is the mass on?"],
    "What is this?": ["What was this taken with?"],
    "Which lung is the nodule located in?": ["Where is the pulmonary nodule?"],
}


def index_of(*questions, answered=True):
    def answers(question):
        return ["yes", "no"] if question.startswith("Is") else ["one", "other"]

    return QuestionIndex(
        [
            TableQuestion(
                [clean_question(q)], answers(q), [9, 9], thresholds={"one": 0.7} if answered else {}
            )
            for q in questions
        ]
    )


def cases(table):
    return [(question, wording) for question, wordings in table.items() for wording in wordings]


@pytest.mark.parametrize(("question", "wording"), cases(SAME))
def test_a_rewording_finds_its_question_among_others(question, wording):
    assert index_of(*SAME).find(parse(wording)) == list(SAME).index(question)


@pytest.mark.parametrize(("question", "wording"), cases(OTHER))
def test_a_near_wording_with_another_meaning_does_not(question, wording):
    index = index_of(question)
    assert index.find(parse(question)) == 0
    assert index.find(parse(wording)) is None


def test_a_wording_that_fits_two_questions_finds_neither():
    assert index_of("Is there a fracture?", "Which fracture?").find(parse("Fracture?")) is None


def test_the_grammar_lends_its_wordings_of_a_plain_fact():
    asked = parse("In what plane is this image oriented?")
    assert index_of("Which plane?").find(asked) == 0
    assert index_of("Which plane?", answered=False).find(asked) is None
    assert index_of("Which plane is the fracture in?").find(asked) is None

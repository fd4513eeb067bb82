from pathlib import Path

import pytest

from radvqa.datasets.example import Example
from radvqa.facts.intent import Intent
from radvqa.training.question_labels import label_question


def label(question, answer="", category=""):
    return label_question(Example("a", Path("a.jpg"), question, (answer,), published_category=category))


@pytest.mark.parametrize(
    ("question", "topic", "form", "asked", "premises"),
    [
        ("Was this an unenhanced CT?", "contrast", "yes/no", "noncontrast ct", ""),
        ("Is the MR image taken with contrast?", "contrast", "yes/no", "contrast", "mri"),
        ("Is this CT enhanced with oral contrast?", "contrast", "yes/no", "oral-contrast", "ct"),
        ("Is it a FLAIR or T2 weighted MRI?", "weighting", "choice", "flair t2", "mri"),
        ("Was this CT taken with or without contrast?", "contrast", "choice", "contrast noncontrast", "ct"),
        ("Was IV or oral contrast given?", "contrast-route", "choice", "iv-contrast oral-contrast", ""),
        ("What plane is this chest CT?", "plane", "open", "", "chest ct"),
        ("What kind of MRI was used?", "weighting", "open", "", "mri"),
        ("Is it a transverse slice?", "plane", "yes/no", "axial", ""),
        ("Is this a brain MRI?", "modality", "yes/no", "head mri", ""),
        ("Is this a scan of the brain?", "organ", "yes/no", "brain", ""),
        ("Is this a lateral CXR?", "plane", "yes/no", "lateral chest xray", ""),
        ("Which part of the body is in this sonogram?", "region", "open", "", "ultrasound"),
        ("What is the main organ in this gastrointestinal image?", "organ", "open", "", "fluoroscopy"),
        ("What is wrong in this head CT?", "diagnosis", "open", "", "head ct"),
    ],
)
def test_meaning(question, topic, form, asked, premises):
    assert label(question) == Intent(topic, form, frozenset(asked.split()), frozenset(premises.split()))


@pytest.mark.parametrize(
    ("question", "category", "topic"),
    [
        ("Is the lateral ventricle dilated?", "SIZE", "size"),
        ("Is there contrast in the stomach?", "PRES", "finding"),
        ("Is there a heart in the scan?", "Organ", "anatomy"),
        ("Is this a knee MRI?", "ORGAN", "anatomy"),
        ("Are the lungs healthy?", "Abnormality", "normality"),
        ("Can ultrasound show a fracture?", "OTHER", "finding"),
        ("Is this a portal venous phase?", "MODALITY", "appearance"),
        ("How would you treat it?", "KG", "out-of-scope"),
    ],
)
def test_free_questions_say_nothing_of_the_facts(question, category, topic):
    intent = label(question, category=category)
    assert (intent.topic, intent.asked, intent.premises) == (topic, frozenset(), frozenset())


def test_the_published_category_settles_an_ambiguous_question():
    assert label("How was the scan taken?", category="PLANE").topic == "plane"
    assert label("How was the scan taken?", category="MODALITY").topic == "modality"


def test_premises_that_contradict_each_other_are_dropped():
    assert label("Is there a mass on this MRI radiograph?").premises == frozenset()

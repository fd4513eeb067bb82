"""The rows that teach the free-form head, and the answers that it can give."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from radvqa.datasets import slake, vqa_med
from radvqa.facts.intent import FACT_TOPICS
from radvqa.facts.wordings import patient_sides
from radvqa.model.free_form import NAMED_DIAGNOSIS, asks_if_normal
from radvqa.model.questions import clean_question
from radvqa.results import Form
from radvqa.training.default.rows import Row


@dataclass(frozen=True)
class FreeRow:
    """`wording` is the answer as published; `text`, as we say it."""

    image_id: str
    question: str
    form: Form
    wording: str
    text: str

    @property
    def answer(self) -> tuple[str, str]:
        return self.wording, self.text


def free_rows(rows: Sequence[Row], seed: int) -> list[FreeRow]:
    result = []
    for row in rows:
        if not row.answer or (row.dataset == vqa_med.NAME and row.intent.topic in FACT_TOPICS):
            continue
        example = row.example
        wording = NAMED_DIAGNOSIS if names_diagnosis(row) else row.answer.rstrip(".")
        text = patient_sides(example.question, wording) if row.dataset == slake.NAME else wording
        if text != wording and re.search("left|right", example.question):
            continue  # The options are the picture's sides.
        for question in (example.question, *example.rewrites):
            result.append(FreeRow(example.image_id, clean_question(question), row.intent.form, wording, text))
    return result + _abnormal_counterparts(rows, seed)


def names_diagnosis(row: Row) -> bool:
    """VQA-Med's 1,500 diagnoses have a head of their own; to the free-form head they are one answer."""
    return row.dataset == vqa_med.NAME and row.intent.topic not in FACT_TOPICS and row.intent.form == "open"


def _abnormal_counterparts(rows: Sequence[Row], seed: int) -> list[FreeRow]:
    """VQA-Med asks "is this normal?" almost only of normal images. Ask it as often of diagnosed ones."""
    diagnosed = [row.example.image_id for row in rows if names_diagnosis(row)]
    rng = random.Random(seed)
    result = []
    for row in rows:
        if diagnosed and row.dataset == vqa_med.NAME and row.intent.topic == "normality":
            question = clean_question(row.example.question)
            abnormal = "no" if asks_if_normal(question) else "yes"
            if row.answer != abnormal:
                result.append(FreeRow(rng.choice(diagnosed), question, "yes/no", abnormal, abnormal))
    return result

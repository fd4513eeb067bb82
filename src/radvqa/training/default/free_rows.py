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
from radvqa.training.default.rows import Row

_ENDING = r"(?: in (?:the|this) (?:image|picture))?\?"
# The datasets have few wordings of these, and people have many.
_REWRITES = {
    r"(?:does the picture contain|(?:are/)?is there(?: an?)?|does the(?=.* (?:appear|exist)))"
    r" ([\w ]+?)(?: appear| exist)?": (
        "is the {} visible", "can you see the {}", "is the {} in this image", "does this scan show the {}",
        "are the {} shown here", "is there a {} in this slice", "do you see the {}", "is the {} present",
        "does the picture contain {}", "is the {} in view", "can the {} be seen on this image",
        "does this image include the {}", "does the {} appear in the image",
    ),
    r"how many (?:existing )?(\w+)(?: are shown| are there| have existed)?": (
        "how many {} are visible", "how many {} can you see", "how many {} are there", "count the {}",
        "what is the number of {} in this scan", "how many {} does this image show",
        "how many {} in this image",
    ),
    r"where is(?:/are)? the ([\w -]+?)(?: located| existing)?": (
        "where is the {}", "where is the {} located", "where can the {} be seen", "locate the {}",
        "what is the location of the {}", "where is the {} in this scan",
    ),
    r"what is the largest (organ)": (
        "which {} is the largest", "what is the biggest {} here", "which is the largest {} in this scan",
        "name the largest {} shown",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class FreeRow:
    """`questions` all ask the same. `wording` is the answer as published; `text`, as we say it."""

    image_id: str
    questions: tuple[str, ...]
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
        published = [clean_question(question) for question in (example.question, *example.rewrites)]
        ours = rewrites(row)
        # The published wording stays at least half of those drawn.
        result.append(FreeRow(example.image_id, (*published * max(1, len(ours)), *ours), wording, text))
    return result + _abnormal_counterparts(rows, seed)


def rewrites(row: Row) -> list[str]:
    """Our own wordings of a row's question, if it is of a common sort."""
    if row.intent.topic not in ("anatomy", "count", "position", "size"):
        return []
    for pattern, templates in _REWRITES.items():
        if match := re.fullmatch(pattern + _ENDING, clean_question(row.example.question)):
            return [template.format(match[1].replace("brian", "brain")) + "?" for template in templates]
    return []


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
                result.append(FreeRow(rng.choice(diagnosed), (question,), abnormal, abnormal))
    return result

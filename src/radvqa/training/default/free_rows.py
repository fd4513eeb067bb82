"""The rows that teach the free-form head, and the answers that it can give."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from radvqa.model.free_form import NAMED_DIAGNOSIS
from radvqa.ontology.words import clean_question
from radvqa.sources import Record
from radvqa.sources.sides import patient_sides
from radvqa.training.default.rows import QuestionRow

_ENDING = r"(?: in (?:the|this) (?:image|picture))?\?"
# The datasets have few wordings of these, and people have many.
_REWRITES = {
    r"how many (?:existing )?(\w+)(?: are shown| are there| have existed)?": (
        "how many {} are visible", "how many {} can you see", "how many {} are there", "count the {}",
        "what is the number of {} in this scan", "how many {} does this image show",
        "how many {} in this image",
    ),
    r"what is the largest (organ)": (
        "which {} is the largest", "what is the biggest {} here", "which is the largest {} in this scan",
        "name the largest {} shown",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class FreeRow:
    """`questions` all ask the same. `wording` is the answer as published; `text`, as we say it."""

    record: Record
    questions: tuple[str, ...]
    wording: str
    text: str

    @property
    def answer(self) -> tuple[str, str]:
        return self.wording, self.text


def free_rows(rows: Sequence[QuestionRow], seed: int) -> list[FreeRow]:
    result = []
    for row in rows:
        if row.is_fact:
            continue  # A style gives these.
        example = row.example
        wording = NAMED_DIAGNOSIS if row.names_diagnosis else row.answer.rstrip(".")
        text = patient_sides(example.question, wording) if row.declaration.sides_are_the_pictures else wording
        if text != wording and re.search("left|right", example.question):
            continue  # The options are the picture's sides.
        published = [clean_question(question) for question in (example.question, *example.rewrites)]
        ours = rewrites(row)
        # The published wording stays at least half of those drawn.
        result.append(FreeRow(row.record, (*published * max(1, len(ours)), *ours), wording, text))
    return result + _abnormal_counterparts(rows, seed)


def rewrites(row: QuestionRow) -> list[str]:
    """Our own wordings of a row's question, if it is of a common sort."""
    for pattern, templates in _REWRITES.items():
        if match := re.fullmatch(pattern + _ENDING, row.question.text):
            return [template.format(match[1]) + "?" for template in templates]
    return []


def _abnormal_counterparts(rows: Sequence[QuestionRow], seed: int) -> list[FreeRow]:
    """A source of diagnoses asks "is this normal?" almost only where it has none. Ask it elsewhere too."""
    diagnosed = [row.record for row in rows if row.names_diagnosis]
    rng, result = random.Random(seed), []
    for row in rows:
        intent = row.question.intent
        if (
            diagnosed
            and row.declaration.names_diagnoses
            and (intent.topic, intent.form) == ("finding", "yes/no")
        ):
            abnormal = "no" if any(term.negated for term in intent.asked) != intent.negated else "yes"
            if row.answer != abnormal:
                result.append(FreeRow(rng.choice(diagnosed), (row.question.text,), abnormal, abnormal))
    return result

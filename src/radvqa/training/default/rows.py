"""The sources' questions, read by the grammar."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from radvqa.datasets import Example
from radvqa.model.questions import Question, parse
from radvqa.ontology.intent import FACT_TOPICS
from radvqa.results import MAX_QUESTION_CHARACTERS
from radvqa.sources import Record
from radvqa.sources.declaration import Declaration


@dataclass(frozen=True, eq=False)
class QuestionRow:
    record: Record
    declaration: Declaration
    example: Example
    question: Question

    @property
    def answer(self) -> str:
        return self.example.answers[0].lower()

    @property
    def is_fact(self) -> bool:
        return self.question.intent.topic in FACT_TOPICS and not self.question.intent.unclear

    @property
    def names_diagnosis(self) -> bool:
        """Diagnoses by the thousand have a head of their own; to the free-form head they are one answer."""
        open_ended = self.example.category == "abnormality" and not self.example.closed
        return self.declaration.names_diagnoses and open_ended


def rows_of(
    records: Iterable[Record], declarations: Mapping[str, Declaration], split: str
) -> list[QuestionRow]:
    """Those with an answer that is trusted, about the whole picture."""
    return [
        QuestionRow(
            record, declarations[record.source], example, parse(example.question[:MAX_QUESTION_CHARACTERS])
        )
        for record in records
        for example in record.questions.get(split, ())
        if any(example.answers[:1])
        and example.mark is None
        and example.question.lower() not in declarations[record.source].distrusted
    ]

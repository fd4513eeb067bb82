"""Every score of one answer, and the table of them that `--per-question` writes."""

import csv
import io
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from radvqa.datasets import Example
from radvqa.evaluation.outputs import Output
from radvqa.evaluation.runs import run_answer
from radvqa.metrics.challenge import bleu, is_correct
from radvqa.metrics.free_text import is_closed_correct, recall_and_f1
from radvqa.tables import spreadsheet_safe


class Marks(NamedTuple):
    """A closed question has no recall or F1, and an open one no `closed_correct`."""

    correct: bool
    bleu: float
    closed_correct: bool | None
    open_recall: float | None
    open_f1: float | None


def mark(answer: str, example: Example) -> Marks:
    return _mark(answer, example.answers, example.closed)


@lru_cache(maxsize=2**16)
def _mark(answer: str, accepted: tuple[str, ...], closed: bool) -> Marks:
    answer = run_answer(answer)
    correct = is_correct(answer, accepted)
    if closed:
        return Marks(
            correct, bleu(answer, accepted), correct or is_closed_correct(answer, accepted), None, None
        )
    return Marks(correct, bleu(answer, accepted), None, *recall_and_f1(answer, accepted))


def write_per_question(
    output: Output,
    examples: Sequence[Example],
    answers: Sequence[str],
    answered: Sequence[bool] | None = None,
) -> None:
    """A row a question, as CSV or JSON Lines. Either can be scored again as a run."""
    rows: list[dict[str, Any]] = [
        {
            "question_id": example.question_id,
            "image": example.image_id,
            "question": example.question,
            "category": example.published_category or example.category,
            "answer_type": "closed" if example.closed else "open",
            "answers": list(example.answers),
            "prediction": answer,
            **({} if answered is None else {"declined": not answered[place]}),
            **mark(answer, example)._asdict(),
        }
        for place, (example, answer) in enumerate(zip(examples, answers, strict=True))
    ]
    text = io.StringIO()
    if output.path.suffix.lower() == ".csv":
        csv.writer(text).writerows([rows[0], *(map(_cell, row.values()) for row in rows)])
    else:
        text.writelines(json.dumps(row) + "\n" for row in rows)
    output.write(text.getvalue())


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = value[0] if len(value) == 1 else json.dumps(value, ensure_ascii=False)
    return spreadsheet_safe(value) if isinstance(value, str) else value

"""Gather a table's rows by the question that they ask."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from radvqa.datasets import Dataset, Example
from radvqa.errors import DataError
from radvqa.model.rewordings import gist_of
from radvqa.ontology.words import clean_question
from radvqa.results import MAX_QUESTION_CHARACTERS

_SHORTEST_IDENTIFIER = 5


def answer_key(answer: str) -> str:
    """Stricter than the challenge's rule, under which "ER+" is "ER-" and "<5 mm" is ">5 mm"."""
    return answer.casefold().rstrip(". ")


def check_rows(dataset: Dataset) -> None:
    """Refuse what could not be learned, scored or stored."""
    for split in ("train", "test"):
        if not dataset.splits.get(split):
            raise DataError(
                f"{dataset.name}: adapting needs {split} rows; mend the split column, or remove it and give "
                "at least five images"
            )
    for example in dataset.examples("all"):
        where = f"{dataset.name}: a row about {example.image.name}"
        if len(example.question) > MAX_QUESTION_CHARACTERS:
            raise DataError(f"{where} has a question of over {MAX_QUESTION_CHARACTERS} characters")
        if _names_its_source(example):
            raise DataError(
                f"{where} has its file name or patient in the question or answer, which the model would "
                "store; take it out"
            )


def _names_its_source(example: Example) -> bool:
    text = " ".join((example.question, *example.answers)).lower()
    # A short name, or one with no digit, may well be an ordinary answer.
    patient = len(example.group) >= _SHORTEST_IDENTIFIER and re.search(r"\d", example.group)
    names = [example.image.name.lower(), *([example.group] if patient else [])]
    return any(name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def group_by_question(examples: Sequence[Example]) -> list[list[Example]]:
    """Rewordings go together, unless the table answers them differently. The largest group comes first."""
    by_wording: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_wording[clean_question(example.question)].append(example)
    by_gist: dict[object, list[list[Example]]] = defaultdict(list)
    for wording in sorted(by_wording):
        gist = gist_of(wording)
        by_gist[gist if gist.terms else wording].append(by_wording[wording])
    groups = []
    for wordings in by_gist.values():
        groups += wordings if _disagree(wordings) else [[row for rows in wordings for row in rows]]
    return sorted(groups, key=len, reverse=True)


def _disagree(wordings: list[list[Example]]) -> bool:
    """Whether some two wordings, where both are asked of one image, mostly get different answers."""
    said: dict[Path, dict[int, str]] = defaultdict(dict)
    for number, rows in enumerate(wordings):
        for row in rows:
            said[row.image][number] = answer_key(row.answers[0])
    balance: dict[tuple[int, int], int] = defaultdict(int)
    for answers in said.values():
        for first, second in combinations(answers, 2):
            balance[first, second] += 1 if answers[first] != answers[second] else -1
    return any(lead > 0 for lead in balance.values())

"""Runs with named columns: a user's table, or what LLaVA-Med, lmms-eval or VLMEvalKit wrote."""

from collections.abc import Sequence
from pathlib import Path

from radvqa import tables
from radvqa.datasets import Example
from radvqa.datasets.columns import COLUMNS, KEY_NAMES
from radvqa.datasets.own_table import listed
from radvqa.errors import DataError
from radvqa.evaluation.matching import Entry, ImageNames, copies_the_key, match
from radvqa.tables import Table

# The first of these is taken whatever else there is.
_CERTAIN = ("prediction", "filtered_resps")
_PREDICTIONS = (
    *("predictions", "predicted", "predicted_answer", "pred", "pred_answer", "guess", "response", "reply"),
    *("model_output", "model_answer", "model_response", "model_prediction", "output", "generated"),
    *("generated_answer", "generated_text", "generation", "completion", "hypothesis", "resps", "text"),
)
_CLUES = {
    "image": COLUMNS["image"],
    "question": ("questions", "question_text", "prompt", "query", "q", "input", "problem"),
    "question_id": ("qid", "id", "index"),
    "doc_id": (),
}
_REFERENCES = (*KEY_NAMES, "target", "answer", "answers")
# Columns that hold no model's words.
_BYSTANDERS = (
    *KEY_NAMES,
    *(name for role, names in COLUMNS.items() if role != "answer" for name in (role, *names)),
    *("confidence", "probability", "score", "correct", "model_id", "metadata", "notes", "target"),
)
# VLMEvalKit writes this where its request failed.
_FAILED = "Failed to obtain answer"


def is_header(cells: Sequence[str], column: str | None) -> bool:
    """Whether these cells name two columns of a run, or else its predictions beyond doubt."""
    aliases = _aliases(column)
    names = set(tables.named_columns(cells, aliases))
    return len(names.intersection(aliases)) > 1 or tables.column_name(column or "prediction") in names


def read_results(
    path: Path, examples: Sequence[Example], column: str | None
) -> tuple[list[str], dict[str, str], str]:
    """The answer to each example, the heading that was read for each role, and what rows were matched by."""
    table = _read(path, column)
    prediction = tables.column_name(column) if column else _prediction_key(path, table, examples)
    keys = {role: role for role in _CLUES if role in table.headings} | {"prediction": prediction}
    if references := [key for key in table.among(_REFERENCES) if key != prediction]:
        keys["reference"] = references[0]
    if _id_names_images(path, table, examples):
        keys["image"] = keys.pop("question_id")
    entries = [_entry(row, keys) for row in table]
    matched, way = match(path, entries, examples)
    answers = [entry.answer for entry in matched]
    if prediction == "answer" and not column and copies_the_key(answers, examples):
        others = [key for key in table.among(table.headings) if key not in keys.values()]
        if unknown := [table.headings[key] for key in others if key not in table.among(_BYSTANDERS)]:
            raise DataError(
                f"{path}: column {table.headings['answer']} holds the dataset's own answers, so the model's "
                f"may be in {' or '.join(unknown)[:200]}; name their column with --prediction-column"
            )
    return answers, {role: table.headings[key] for role, key in keys.items()}, way


def _aliases(column: str | None) -> dict[str, tuple[str, ...]]:
    named = column and tables.column_name(column)
    clues = {role: tuple(name for name in names if name != named) for role, names in _CLUES.items()}
    return dict.fromkeys((*_CERTAIN, *_PREDICTIONS, "answer"), ()) | clues


def _read(path: Path, column: str | None) -> Table:
    required, aliases = [tables.column_name(column)] if column else [], _aliases(column)
    if path.suffix.lower() not in tables.JSON_SUFFIXES:
        return tables.read_table(path, required, aliases)
    items = ((line, _flat(item)) for line, item in tables.json_items(path, within="logs"))
    return tables.table_of(path, items, required, aliases)


def _flat(item: object) -> object:
    """lmms-eval keeps the dataset's row under "doc", and each reply in a list or two."""
    if not isinstance(item, dict) or "doc_id" not in item:
        return item
    row = (item["doc"] if isinstance(item.get("doc"), dict) else {}) | item
    for key in {"filtered_resps", "resps"}.intersection(row):
        while isinstance(row[key], list) and len(row[key]) == 1:
            row[key] = row[key][0]
    return row


def _prediction_key(path: Path, table: Table, examples: Sequence[Example]) -> str:
    questions = {example.question for example in examples}
    # In LLaVA's question files, "text" is the question.
    candidates = [
        key
        for key in table.among(_PREDICTIONS)
        if not all(tables.tidy(row.get(key, "")) in questions for row in table)
    ]
    certain = [key for key in _CERTAIN if key in table.headings]
    if not certain and candidates and (rivals := table.differing(candidates[0], candidates)):
        raise DataError(
            f"{path}: the model's answers could be in column {table.headings[candidates[0]]} or "
            f"{' or '.join(rivals)}; name theirs with --prediction-column"
        )
    # A column of predictions that is blank throughout is still no reason to score the key.
    blank = [key for key in _PREDICTIONS if key in table.headings and not table.among([key])]
    found = certain or candidates or blank or table.among(["answer"])
    if not found:
        raise DataError(
            f"{path}: no column is named prediction; name the model's answers with --prediction-column, "
            f"as one of: {', '.join(table.headings.values())[:200]}"
        )
    return found[0]


def _id_names_images(path: Path, table: Table, examples: Sequence[Example]) -> bool:
    if "image" in table.headings or tables.column_name(table.headings.get("question_id", "")) != "id":
        return False
    names = ImageNames(examples)
    images = {row.get("question_id", ""): names.id_of(row.get("question_id", "")) for row in table}
    of_question = {example.question_id: example.image_id for example in examples}
    if of_question.keys() == images.keys() and all(images.values()) and images != of_question:
        raise DataError(f"{path}: column id could name images or questions; call it image or question_id")
    return None not in images.values()


def _entry(row: tables.Row, keys: dict[str, str]) -> Entry:
    cells = {role: row.get(key, "") for role, key in keys.items()}
    answer, images = cells["prediction"], listed(cells.get("image", ""))
    return Entry(
        row.line,
        "" if answer.startswith(_FAILED) else answer,
        images[0] if len(images) == 1 else "",
        cells.get("question", ""),
        cells.get("question_id", ""),
        cells.get("doc_id", ""),
        cells.get("reference", ""),
    )

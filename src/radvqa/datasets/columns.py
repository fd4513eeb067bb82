"""Which column of a user's table holds what."""

from collections.abc import Mapping
from pathlib import Path

from radvqa.errors import DataError
from radvqa.tables import Table, column_name

# Names that can only mean the right answer.
KEY_NAMES = (
    *("ground_truth", "gt", "gt_answer", "gt_ans", "truth", "true_answer", "correct_answer", "gold"),
    *("gold_answer", "reference_answer", "expected_answer"),
)
COLUMNS = {
    "image": (
        *("image_path", "image_file", "image_name", "image_filename", "img", "img_path", "img_name"),
        *("file", "file_name", "file_path", "path", "images", "image_id"),
    ),
    "question": ("questions", "question_text", "prompt", "query", "q", "problem", "text"),
    "answer": ("answers", "answer_text", *KEY_NAMES, "label", "response", "a", "target", "solution"),
    "question_id": ("qid", "id", "index"),
    "split": ("subset", "partition", "set"),
    "category": ("question_type", "content_type"),
    "answer_type": (),
    "patient": ("patient_id", "subject", "subject_id", "mrn"),
}


def keys_and_aliases(named: Mapping[str, str]) -> tuple[dict[str, str], dict[str, tuple[str, ...]]]:
    """Each role's key in a `Row`, and the aliases to read with, where the user `named` some columns."""
    chosen = {role: column_name(heading) for role, heading in named.items()}
    aliases = {
        role: tuple(name for name in names if name not in chosen.values())
        for role, names in COLUMNS.items()
        if role not in chosen and role not in chosen.values()
    }
    unused = dict.fromkeys(set(COLUMNS) & set(chosen.values()), "")
    return {role: role for role in COLUMNS} | unused | chosen, aliases


def check_answer_column(path: Path, table: Table) -> None:
    """Refuse where the right answers could as well be in another column, which says something else."""
    if "answer" not in table.headings:
        return
    is_plain = column_name(table.headings["answer"]) in ("answer", "answers")
    if rivals := table.differing("answer", KEY_NAMES if is_plain else COLUMNS["answer"]):
        raise DataError(
            f"{path}: the right answers could be in column {table.headings['answer']} or "
            f"{' or '.join(rivals)}; name it with --answer-column, or remove the other"
        )

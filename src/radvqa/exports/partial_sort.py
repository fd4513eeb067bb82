"""Telling edits of a review sheet from a sort of only some columns, which puts answers on other pictures."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from radvqa.errors import DataError

CORRECTED = "corrected"
_READ_ONLY = ("picture", "file")
_MOST_EXCHANGED = 4  # that many can be honest corrections, of two rows in either direction


class Cell(NamedTuple):
    """A cell as it was exported and as it is `now`. Cells of one `kind` hold the same few values."""

    line: int
    column: str
    then: str
    now: str
    kind: str | None


def require_whole_rows(path: str | os.PathLike[str], cells: Iterable[Cell]) -> None:
    columns = defaultdict(list)
    for cell in cells:
        columns[cell.column].append(cell)
    for column, column_cells in columns.items():
        if moved := _misplaced(column_cells) if column in _READ_ONLY else _moved(column_cells):
            lines = ", ".join(str(cell.line) for cell in moved[:5]) + (" and more" if moved[5:] else "")
            raise DataError(
                f"{path}, line {lines}: the {column} cell is another row's, as after sorting only some "
                "columns. Undo that and sort whole rows; or if you moved it yourself, "
                f"write {CORRECTED} under accept there"
            )


def _misplaced(cells: list[Cell]) -> list[Cell]:
    exported = {cell.then for cell in cells}
    return [cell for cell in cells if cell.now and cell.now != cell.then and cell.now in exported]


def _moved(cells: list[Cell]) -> list[Cell]:
    """An edit brings new text, or a copy of text that stays put. A sort takes it from another row."""
    changed = [cell for cell in cells if cell.now != cell.then]
    moved = _misplaced(changed)
    if len(moved) == 1 and not any(cell.then == moved[0].now and not cell.now for cell in changed):
        return []  # two edits that happen to meet
    kinds = {(cell.then, cell.kind) for cell in changed}
    if strangers := [cell for cell in moved if cell.kind is None or (cell.now, cell.kind) not in kinds]:
        return strangers
    # A sort would have mixed the kinds, unless there is only one.
    exchanged = sorted(cell.then for cell in changed) == sorted(cell.now for cell in changed)
    return moved if exchanged and len(moved) > _MOST_EXCHANGED and len({c.kind for c in cells}) == 1 else []

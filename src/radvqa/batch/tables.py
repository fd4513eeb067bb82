"""Write rows as CSV, JSON Lines or Parquet, a few at a time."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from radvqa.batch.job import Cells
from radvqa.errors import DataError
from radvqa.tables import spreadsheet_safe

Columns: TypeAlias = Mapping[str, type]
Writer: TypeAlias = Callable[[Path, Columns, Iterable[Cells]], None]


def writer_for(out: Path) -> Writer:
    """A writer takes a path, the columns and the rows. A cell that a row lacks is empty."""
    writers = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet}
    if out.suffix.lower() not in writers:
        raise DataError(f"{out}: the name must end in .csv, .jsonl or .parquet")
    return writers[out.suffix.lower()]


def _write_csv(path: Path, columns: Columns, rows: Iterable[Cells]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for row in rows:
            cells = map(row.get, columns)
            writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)


def _write_jsonl(path: Path, columns: Columns, rows: Iterable[Cells]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps({name: row.get(name) for name in columns}) + "\n" for row in rows)


def _write_parquet(path: Path, columns: Columns, rows: Iterable[Cells]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    source = iter(rows)
    # Given a name and not a file, Arrow would take one with a colon for a remote address.
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        while some := list(islice(source, 10_000)):
            writer.write_table(pa.Table.from_pylist(some, schema))

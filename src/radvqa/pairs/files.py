"""Reading and writing a pairs file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from radvqa.errors import DataError
from radvqa.files import written_whole
from radvqa.pairs.record import PairRecord
from radvqa.pairs.rules import require

MAX_PAIRS = 1_000_000
MAX_LINE_BYTES = 262_144


def read_pairs(path: str | os.PathLike[str]) -> list[PairRecord]:
    """Every pair of a pairs file. A bad line raises DataError with its number and cause."""
    folder = Path(path).parent
    records: list[PairRecord] = []
    last_image = None
    try:
        with Path(path).open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
                try:
                    require(number <= MAX_PAIRS, "a pairs file holds 1,000,000 lines at most; split it")
                    require(len(line) <= MAX_LINE_BYTES, "too long for a line of a pairs file")
                    if line.isspace():
                        continue
                    fields = json.loads(line.decode("utf-8-sig"))
                    image = fields.get("image") if isinstance(fields, dict) else None
                    shared = records[-1].image if records and image == last_image else None
                    records.append(PairRecord.from_dict(fields, folder, shared))
                    last_image = image
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", getattr(error, "reason", "nested too deeply or too large"))
                    raise DataError(f"{path}, line {number}: not JSON in UTF-8 ({cause})") from None
                except DataError as error:
                    raise DataError(f"{path}, line {number}: {error}") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    return records


def pair_lines(records: Iterable[PairRecord], folder: Path | None = None) -> Iterator[str]:
    """The lines, each with its line end, of a pairs file that lies in `folder`."""
    image_fields = lru_cache(1)(lambda image: image.to_dict(folder))
    for record in records:
        yield json.dumps(record.to_dict(image=image_fields(record.image))) + "\n"


def write_pairs(path: str | os.PathLike[str], records: Iterable[PairRecord]) -> None:
    """Write a pairs file whole or not at all, in place of any file at `path`."""
    with written_whole(Path(path)) as stand_in, stand_in.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pair_lines(records, stand_in.parent))

"""`export`: choose the pairs, render their pictures, write one format."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from radvqa.pairs import PairRecord


@dataclass(frozen=True)
class Format:
    """`suffix` is that of the one file written, or "" where the output is a folder."""

    summary: str
    suffix: str
    quiz: bool


FORMATS = {
    "imagefolder": Format("Hugging Face image folder", "", False),
    "llava": Format("LLaVA conversation JSON", "", False),
    "csv": Format("review sheet of every pair, which reads back", ".csv", False),
    "anki": Format("Anki deck", ".apkg", True),
    "moodle": Format("Moodle XML", ".xml", True),
    "html": Format("single-file HTML quiz", ".html", True),
}


@dataclass(frozen=True)
class Report:
    """What an export wrote. `lines()` says it for people; `withheld` images may identify someone."""

    out: Path
    pairs: int
    withheld: tuple[Path, ...]

    def lines(self) -> list[str]:
        raise NotImplementedError


def export(
    records: Iterable[PairRecord], format: str, out: str | os.PathLike[str], *, title: str = "Radiology quiz"
) -> Report:
    """Write `records` to `out`, which must not exist. Raises DataError if no pair qualifies."""
    raise NotImplementedError

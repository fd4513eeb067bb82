"""`export`: choose the pairs, render their pictures, write one format."""

import importlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from radvqa.errors import DataError
from radvqa.exports.job import Job
from radvqa.exports.pictures import PictureSource, render
from radvqa.exports.publishing import require_free, staging
from radvqa.exports.report import Report
from radvqa.exports.selection import merge_decisions, select
from radvqa.pairs import ImageRef, PairRecord, Status, located, require_text


class NothingQualifiesError(DataError):
    """There are pairs, but a person has yet to accept them or their images."""


@dataclass(frozen=True)
class Format:
    """`suffix` is that of the one file written, or "" where the output is a folder."""

    summary: str
    suffix: str
    quiz: bool
    module: str


FORMATS = {
    "imagefolder": Format("Hugging Face image folder", "", False, "imagefolder"),
    "llava": Format("LLaVA conversation JSON", "", False, "llava"),
    "csv": Format("review sheet of every pair, which reads back", ".csv", False, "review_sheet"),
    "anki": Format("Anki deck", ".apkg", True, "anki"),
    "moodle": Format("Moodle XML", ".xml", True, "moodle"),
    "html": Format("single-file HTML quiz", ".html", True, "html_quiz"),
}
INCLUDES = {"accepted": (Status.ACCEPTED,), "confident": (Status.ACCEPTED, Status.CONFIDENT)}


def export(
    records: Iterable[PairRecord],
    format: str,
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    include: Literal["accepted", "confident"] | None = None,
    skip_unreadable: bool = False,
    show_flagged: bool = False,
    keep_text: bool = False,
    picture_of: PictureSource | None = None,
) -> Report:
    """Write `records` to `out`, whole or not at all. Only an untouched earlier export is ever replaced.

    Unless `include` says otherwise, a quiz takes accepted pairs and a dataset confident ones too. The review
    sheet takes all, and with `show_flagged` also the pictures that may identify someone. A missing or changed
    image is an error, unless `skip_unreadable`. So is having nothing to write. Errors are DataErrors.
    Text in the pixels is blacked out, unless `keep_text`.
    `picture_of` gives the pictures in place of their files, and is called from several threads.
    """
    if format not in FORMATS:
        raise DataError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    kind, sheet = FORMATS[format], format == "csv"
    _check_options(sheet, Path(out), include, show_flagged)
    title = title or ("Radiology quiz" if kind.quiz else "Radiology questions and answers")
    require_text("the title", title)

    records = list(records)
    images = merge_decisions(record.image for record in records)
    if sheet:
        left_out: Counter[str] = Counter()
        records = [r if r.image == images[r.image.key] else _with_decisions(r, images) for r in records]
    else:
        records, left_out = select(records, INCLUDES[include or ("accepted" if kind.quiz else "confident")])
    needed = {record.image.key: images[record.image.key] for record in records}
    marks = defaultdict(set)
    for record in records:
        if record.mark:
            marks[record.image.key].add(record.mark)

    destination = located(os.path.abspath(out))  # noqa: PTH100 (Path.absolute keeps a final "..")
    try:
        require_free(destination)
        with staging(destination) as (stand_in, scratch):
            pictures = render(
                needed,
                scratch / "pictures",
                for_screen=kind.quiz or sheet,
                marks=marks,
                show_flagged=show_flagged,
                keep_text=keep_text,
                picture_of=picture_of,
            )
            unreadable = tuple(
                dict.fromkeys(pictures.unreadable[k] for k in needed if k in pictures.unreadable)
            )
            if not sheet:
                if unreadable and not skip_unreadable:
                    others = f", and {len(unreadable) - 1:,} more images" if unreadable[1:] else ""
                    raise DataError(f"{unreadable[0]}{others}; --skip-unreadable exports the rest")
                usable = [record for record in records if record.image.key in pictures.names]
                left_out["whose image is left out"] = len(records) - len(usable)
                records = usable
            withheld = tuple(sorted(set(pictures.withheld.values())))
            taken = Counter(record.status.value for record in records)
            report = Report(
                Path(out), taken, len(pictures.names), +left_out, withheld, unreadable, len(pictures.redacted)
            )
            if not records:
                raise _nothing_to_write(report)
            writer = importlib.import_module(f"radvqa.exports.{kind.module}")
            writer.write(Job(records, pictures, stand_in, destination, title))
    except OSError as error:
        raise DataError(f"cannot write {out}: {error.strerror or error}") from None
    return report


def _check_options(sheet: bool, out: Path, include: str | None, show_flagged: bool) -> None:
    if include not in (None, *INCLUDES):
        raise DataError(f"include is {' or '.join(INCLUDES)}; got {include!r}")
    if sheet and include:
        raise DataError("the review sheet holds every pair, so it takes no --include")
    if sheet and out.suffix.lower() != ".csv":
        raise DataError(f"{out}: the review sheet's name must end in .csv, so that it reads back")
    if show_flagged and not sheet:
        raise DataError("--show-flagged is for the review sheet; elsewhere a person must accept each image")


def _with_decisions(record: PairRecord, images: dict[str, ImageRef]) -> PairRecord:
    return replace(record, image=replace(images[record.image.key], path=record.image.path))


def _nothing_to_write(report: Report) -> DataError:
    causes = " ".join(line.strip() + (";" if line[0] == " " else "") for line in report.omissions()[:12])
    return (
        NothingQualifiesError(f"no pair qualifies. {causes}") if causes else DataError("there are no pairs")
    )

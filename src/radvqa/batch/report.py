"""The HTML report of `radvqa label`: one file, with no script and nothing to fetch."""

import heapq
import os
from collections import Counter
from functools import partial
from importlib.resources import files
from itertools import islice
from pathlib import Path

from radvqa.batch.coverage import SEPARATOR
from radvqa.batch.engine import Run
from radvqa.batch.executors import map_chunks
from radvqa.batch.job import Unit, WorkerContext
from radvqa.batch.journal import Journal, Result
from radvqa.batch.labelling import FACTS, MAIN_FACTS, NOT_RADIOLOGY, label_results
from radvqa.images import Scan
from radvqa.images.encoding import thumbnail
from radvqa.results import percent

MOST_SHOWN = 48
_SIDE = 192


def write_report(path: Path, run: Run, keep_text: bool = False) -> int:
    """Returns how many thumbnails had text blacked out."""
    import jinja2

    journal = run.journal
    disputed = heapq.nlargest(MOST_SHOWN, filter(_dispute, label_results(journal)), key=_dispute)
    # What is no radiology image may be a scanned letter, or a photograph of a patient.
    judged = (r for r in label_results(journal) if r.value and r.value["note"] != NOT_RADIOLOGY)
    unsure = heapq.nsmallest(MOST_SHOWN, judged, key=_sureness)
    safe = {r.path for r in disputed + unsure if r.value and not r.value["may_identify"]}
    units = [Unit(os.fsencode(file), [file]) for file in safe]
    chunks = map_chunks(run.executor, partial(_thumbnail, keep_text), units, len(units), run.executor.chunk)
    pictures = {os.fsdecode(unit.key): unit.value for chunk in chunks for unit in chunk if unit.value}
    redacted = sum(changed for _, changed in pictures.values())
    template = files("radvqa.batch").joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        percent=percent,
        facts=FACTS,
        main_facts=MAIN_FACTS,
        counts=count_labels(journal),
        totals=journal.count_results(),
        strays=journal.count_strays(),
        disputed=disputed,
        unsure=unsure,
        errors=list(islice(journal.results(only_errors=True), MOST_SHOWN)),
        thumbnails={file: picture for file, (picture, _) in pictures.items()},
        keep_text=keep_text,
        redacted=redacted,
    )
    path.write_text(page, encoding="utf-8")
    return redacted


def count_labels(journal: Journal) -> dict[str, Counter[str]]:
    """For each fact, its labels; under "remarks", disagreements and notes."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in (*FACTS, "remarks")}
    for row in filter(None, (result.value for result in label_results(journal))):
        for fact in row.keys() & FACTS:
            counts[fact].update((row[fact] or "declined").split(SEPARATOR))
        counts["remarks"].update(
            filter(None, (row["disagreement"] and "disagrees with its header", row["note"]))
        )
    return counts


def _dispute(result: Result) -> float:
    """How sure the pixels are of the fact that they dispute most; 0 if they dispute none."""
    return max(result.value["disputed"].values(), default=0.0) if result.value else 0.0


def _sureness(result: Result) -> float:
    return min(float((result.value or {})[f"{fact}_confidence"]) for fact in MAIN_FACTS)


def _thumbnail(keep_text: bool, worker: WorkerContext, unit: Unit) -> tuple[str | None, bool]:
    """The picture, and whether text was blacked out in it."""
    scan = worker.read(unit.middle)
    if keep_text:
        return thumbnail(scan, _SIDE), False
    from radvqa.redaction import redact

    picture, boxes = redact(scan)
    return thumbnail(Scan(picture, scan.header, may_identify=scan.may_identify), _SIDE), bool(boxes)

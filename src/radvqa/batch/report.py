"""The HTML report of `radvqa label`: one file, with no script and nothing to fetch."""

import heapq
import os
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from itertools import islice
from pathlib import Path

from radvqa.batch.crews import share_out
from radvqa.batch.engine import Run
from radvqa.batch.job import Bench
from radvqa.batch.journal import Journal, Result
from radvqa.batch.labelling import FACTS, HEADER_FACTS, MAIN_FACTS, NOT_RADIOLOGY
from radvqa.batch.pool import Unit
from radvqa.images.encoding import thumbnail
from radvqa.results import percent

MOST_SHOWN = 48


def write_report(path: Path, run: Run) -> None:
    import jinja2

    journal = run.journal
    disputed = heapq.nlargest(MOST_SHOWN, (r for r in journal.results() if _dispute(r)), key=_dispute)
    # What is no radiology image may be a scanned letter, or a photograph of a patient.
    judged = (r for r in journal.results() if r.value and r.value.get("note") != NOT_RADIOLOGY)
    unsure = heapq.nsmallest(MOST_SHOWN, judged, key=_sureness)
    safe = {r.path for r in disputed + unsure if r.value and not r.value["may_identify"]}
    units = [Unit(os.fsencode(file), [file]) for file in safe]
    chunks = share_out(run.crew, _thumbnail, units, len(units), run.crew.chunk)
    template = files("radvqa.batch").joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        percent=percent,
        main_facts=MAIN_FACTS,
        counts=count_labels(journal),
        totals=journal.count_results(),
        strays=journal.count_strays(),
        disputed=disputed,
        unsure=unsure,
        errors=list(islice(journal.results(only_errors=True), MOST_SHOWN)),
        thumbnails={os.fsdecode(unit.key): unit.value for chunk in chunks for unit in chunk},
    )
    path.write_text(page, encoding="utf-8")


def count_labels(journal: Journal) -> dict[str, Counter[str]]:
    """For each fact, its labels; under "remarks", disagreements and notes."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in (*FACTS, "remarks")}
    for row in filter(None, (result.value for result in journal.results())):
        for fact in row.keys() & FACTS:
            counts[fact][row[fact] or "declined"] += 1
        counts["remarks"].update(
            filter(None, (row["disagreement"] and "disagrees with its header", row.get("note")))
        )
    return counts


def _dispute(result: Result) -> float:
    """How sure the pixels are of the fact that they dispute most; 0 if they dispute none."""
    row = result.value or {}
    disputed = (fact for fact in HEADER_FACTS if fact in (row.get("disagreement") or ""))
    return max((row[f"{fact}_confidence"] for fact in disputed), default=0.0)


def _sureness(result: Result) -> float:
    return min(float((result.value or {})[f"{fact}_confidence"]) for fact in MAIN_FACTS)


def _thumbnail(bench: Bench, paths: Sequence[str]) -> str | None:
    return thumbnail(bench.read(paths[0]), 192)

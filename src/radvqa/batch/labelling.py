"""The job of `radvqa label`: what the pixels say, beside what the header says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from radvqa.batch.coverage import covered, slice_ranges, spread
from radvqa.batch.header_checks import BODY_FACTS, HEADER_FACTS, check_header
from radvqa.batch.job import Cells, Job, Unit, WorkerContext
from radvqa.batch.journal import Journal, Result
from radvqa.batch.survey import key_from
from radvqa.files import file_hash
from radvqa.images import Scan
from radvqa.images.formats import naming_errors
from radvqa.protocols import Ability
from radvqa.results import Answer, Cause, Labels

MAIN_FACTS = ("modality", "plane", "region", "organ")
_COARSE_FACTS = (*MAIN_FACTS, "weighting", "contrast")
_FINE_FACTS = ("part", "window", "fat_suppression", "contrast_route", "projection")
FACTS = (*_COARSE_FACTS, *_FINE_FACTS)
# These can differ between the echoes or phases of one series.
_ACQUISITION_FACTS = ("weighting", "contrast", "fat_suppression", "contrast_route")


def _guess_columns(facts: Sequence[str]) -> dict[str, type]:
    return {
        f"{fact}_{part}": kind for fact in facts for part, kind in (("guess", str), ("confidence", float))
    }


# New columns go last, for programs that count them.
COLUMNS: dict[str, type] = {
    **dict.fromkeys(("file", *_COARSE_FACTS, *(f"header_{fact}" for fact in HEADER_FACTS[:3])), str),
    **dict.fromkeys(("disagreement", "note", "error"), str),
    **_guess_columns(_COARSE_FACTS),
    "files": int,
    "may_identify": bool,
    **dict.fromkeys(("series_key", *_FINE_FACTS, "structures"), str),
    "slices": int,
    **dict.fromkeys(("region_slices", "part_slices", "structure_slices"), str),
    **dict.fromkeys((f"header_{fact}" for fact in HEADER_FACTS[3:]), str),
    **_guess_columns(_FINE_FACTS),
}
FILE_COLUMNS: dict[str, type] = {"file": str, "series_key": str, "slice": int, "path": str}

NOT_RADIOLOGY = "not a radiology image"
MIXED_PLANES = "its frames lie in different planes"
FIRST_VOLUME = "only the first of its volumes was judged"
REPEATS = "several images at each position: phases, echoes or copies"


@dataclass(frozen=True, kw_only=True)
class LabelJob(Job):
    needs = Ability.LABEL

    def judge(self, worker: WorkerContext, unit: Unit) -> Cells:
        count, scans = self._read(worker, unit)
        slices = [worker.model.label(scan) for scan in scans.values()]
        labels = slices[0] if len(scans) == 1 else worker.model.label_series(scans.values())
        return {
            **describe(list(scans.values()), labels, slices, unit.repeats),
            **_coverage(slices, list(scans), count),
            "files": len(unit.paths),
            "may_identify": unit.may_identify or any(scan.may_identify for scan in scans.values()),
            "series_key": unit.series_key or _content_key(worker, unit.middle),
        }

    def _read(self, worker: WorkerContext, unit: Unit) -> tuple[int, dict[int, Scan]]:
        """How many slices there are, and those to judge by their numbers."""
        if (count := len(unit.paths)) > 1:
            return count, {index: worker.read(unit.paths[index]) for index in spread(count, unit.repeats)}
        first = worker.read(unit.middle)
        indices = spread(first.slice_count, unit.repeats) if self.slice is None else [first.slice_index]
        return first.slice_count, {
            index: first if index == first.slice_index else worker.read(unit.middle, index)
            for index in indices
        }


def describe(scans: Sequence[Scan], labels: Labels, slices: Sequence[Labels], repeats: int = 1) -> Cells:
    """`labels` are those of the whole series, and `slices` those of each of `scans`."""
    note, unclear = None, []
    if scans[0].view.volume_count > 1:
        note = FIRST_VOLUME
    if repeats > 1:
        note = REPEATS
        unclear += [fact for fact in _ACQUISITION_FACTS if len(set().union(*_sure(slices, fact))) > 1]
    if len({scan.header.plane for scan in scans}) > 1:
        note = MIXED_PLANES
        unclear.append("plane")
    if labels.modality.cause == Cause.NOT_RADIOLOGY:
        note = NOT_RADIOLOGY
    answers: dict[str, Answer] = {fact: answer for fact in FACTS if (answer := getattr(labels, fact))}
    withheld: dict[str, Any] = {
        fact: replace(answers[fact], text=None) for fact in unclear if fact in answers
    }
    cells: Cells = {"note": note, **check_header(scans, replace(labels, **withheld), slices)}
    for fact, answer in (answers | withheld).items():
        cells[fact] = answer.text or (covered(_sure(slices, fact)) if fact in BODY_FACTS else None)
        cells[f"{fact}_guess"] = answer.guess or None
        cells[f"{fact}_confidence"] = round(float(answer.confidence), 4)
    return cells


def _sure(slices: Sequence[Labels], fact: str) -> list[list[str]]:
    """Each slice's label, as a list that is empty where the model declined."""
    answers = (getattr(labels, fact) for labels in slices)
    return [[answer.text] if answer and answer.text else [] for answer in answers]


def _coverage(slices: Sequence[Labels], indices: Sequence[int], count: int) -> Cells:
    structures = [[answer.guess for answer in labels.structures] for labels in slices]
    cells: Cells = {"slices": count, "structures": covered(structures)}
    if len(slices) > 1:
        seen = {"structure": structures, **{fact: _sure(slices, fact) for fact in BODY_FACTS}}
        cells |= {f"{name}_slices": slice_ranges(names, indices, count) for name, names in seen.items()}
    return cells


def _content_key(worker: WorkerContext, path: str) -> str:
    with worker.reading(path), naming_errors(""):
        return key_from(file_hash(Path(path)))


def label_results(journal: Journal) -> Iterator[Result]:
    """The journal's results, with `disagreement` filled in.

    Under --per-file, a slice that shows the header's body part bears it out for the rest of its series.
    """
    borne_out = set()
    if journal.note("settings")["per_file"]:
        rows = (result.value for result in journal.results() if result.value)
        borne_out = {row["series_key"] for row in rows if row["shows_stated_part"]}
    for result in journal.results():
        if row := result.value:
            excused = BODY_FACTS if row["series_key"] in borne_out else ()
            disputed = row["disputed"]
            row["disputed"] = {f: disputed[f] for f in HEADER_FACTS if f in disputed and f not in excused}
            row["disagreement"] = " ".join(row["disputed"]) or None
        yield result


def label_rows(journal: Journal) -> Iterator[Cells]:
    for result in label_results(journal):
        # One empty cell would make pandas read whole numbers as floats, and flags as objects.
        failed = {"files": 1, "slices": 0, "may_identify": result.may_identify, "error": result.error}
        row = result.value or {**failed, "series_key": result.series_key}
        yield {"file": result.shown, **row, **journal.tags(result.path)}


def file_rows(journal: Journal) -> Iterator[Cells]:
    """Each image file, under the row that stands for it."""
    for result in journal.results():
        key = result.value["series_key"] if result.value else result.series_key
        for index, path in enumerate(journal.files_of(result)):
            yield {"file": result.shown, "series_key": key, "slice": index, "path": path}

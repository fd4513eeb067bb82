"""The job of `radvqa label`: what the pixels say, beside what the header says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from radvqa.batch.job import Bench, Job, Row
from radvqa.batch.journal import Journal
from radvqa.facts.vocabulary import VALUES
from radvqa.images import Scan
from radvqa.protocols import Ability
from radvqa.results import Cause, Labels

MAIN_FACTS = ("modality", "plane", "region", "organ")
FACTS = (*MAIN_FACTS, "weighting", "contrast")
HEADER_FACTS = ("modality", "plane", "region")
SLICES_JUDGED = 5

COLUMNS: dict[str, type] = {
    **dict.fromkeys(("file", *FACTS, *(f"header_{fact}" for fact in HEADER_FACTS)), str),
    **dict.fromkeys(("disagreement", "note", "error"), str),
    **{f"{fact}_{part}": kind for fact in FACTS for part, kind in (("guess", str), ("confidence", float))},
    "files": int,
    "may_identify": bool,
}
NOT_RADIOLOGY = "not a radiology image"
MIXED_PLANES = "its frames lie in different planes"

_LEAVES = {(value.fact, value.text): value.leaves for value in VALUES.values()}


@dataclass(frozen=True, kw_only=True)
class LabelJob(Job):
    needs = Ability.LABEL

    def judge(self, bench: Bench, paths: Sequence[str]) -> Row:
        scans = [bench.read(paths[index]) for index in spread(len(paths))]
        if len(scans) == 1 and self.slice is None:
            (first,) = scans
            scans = [
                first if i == first.slice_index else bench.read(paths[0], i)
                for i in spread(first.slice_count)
            ]
        labels = bench.model.label(scans[0]) if len(scans) == 1 else bench.model.label_series(scans)
        return {**describe(labels, scans), "files": len(paths)}


def spread(count: int) -> list[int]:
    """The middles of equal parts. That leaves out a long series' ends, which are often only air."""
    parts = min(count, SLICES_JUDGED)
    return [(2 * part + 1) * count // (2 * parts) for part in range(parts)]


def describe(labels: Labels, scans: Sequence[Scan]) -> Row:
    row: Row = {"may_identify": any(scan.may_identify for scan in scans)}
    if len({scan.header.plane for scan in scans}) > 1:
        labels = replace(labels, plane=replace(labels.plane, text=None))
        row["note"] = MIXED_PLANES
    if labels.modality.cause == Cause.NOT_RADIOLOGY:
        row["note"] = NOT_RADIOLOGY
    for fact in FACTS:
        if answer := getattr(labels, fact):
            row[fact] = answer.text
            row[f"{fact}_guess"] = answer.guess
            row[f"{fact}_confidence"] = round(float(answer.confidence), 4)
    disputed = []
    for fact in HEADER_FACTS:
        name, *others = {getattr(scan.header, fact) for scan in scans}
        if name and not others:
            row[f"header_{fact}"] = VALUES[name].text
            if row[fact] and VALUES[name].leaves.isdisjoint(_LEAVES[fact, row[fact]]):
                disputed.append(fact)
    return {**row, "disagreement": " ".join(disputed) or None}


def label_rows(journal: Journal) -> Iterator[Row]:
    for result in journal.results():
        yield {"file": result.shown, "error": result.error, **(result.value or {})}

"""What the two dataset formats share."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from radvqa.exports.job import Job, fill
from radvqa.pairs import PairRecord


def with_details(job: Job) -> Iterator[tuple[PairRecord, dict[str, Any]]]:
    """Each pair with the fields that stand beside its question and answer. Every row has the same ones."""
    # A teacher's name for a case may be the patient's, so cases are numbered afresh.
    names = {record.image.key: record.case for record in job.records if record.case}
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names.values()), 1)}
    notes = [name for name in ("history", "explanation") if any(getattr(r, name) for r in job.records)]
    for record in job.records:
        details = {
            "category": record.category,
            "status": record.status,
            "answered_by": record.answered_by,
            "mark": record.mark and [*map(float, record.mark)],
            "points": record.points,
            **{name: getattr(record, name) or "" for name in notes},
        }
        if names:
            details["case"] = numbers.get(names.get(record.image.key, ""))
        yield record, details


def write_card(job: Job, folder: Path) -> None:
    """Say where the answers came from, for whoever gets the dataset."""
    fill(
        "card.md",
        folder / "README.md",
        title=job.title,
        pairs=len(job.records),
        pictures=len(job.pictures.names),
        counts=sorted(Counter((record.status.value, record.answered_by) for record in job.records).items()),
        located=any(record.mark or record.points for record in job.records),
        redacted=len(job.pictures.redacted),
        models=sorted({record.model for record in job.records if record.model}),
    )

"""The job of `radvqa generate`: questions about each image, from any model that asks."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from radvqa.batch.job import Cells, Job, Unit, WorkerContext
from radvqa.batch.journal import Journal, Result
from radvqa.known import Known
from radvqa.pairs import ImageRef, PairRecord, image_ref, pair_lines, record_for
from radvqa.protocols import Ability

COLUMNS: dict[str, type] = {
    **dict.fromkeys(("file", "question", "answer", "status", "category", "form", "guess"), str),
    "confidence": float,
    "error": str,
    **dict.fromkeys(("mark_x", "mark_y"), float),
    **dict.fromkeys(("history", "explanation"), str),
}


@dataclass(frozen=True, kw_only=True)
class GenerateJob(Job):
    needs = Ability.GENERATE

    n: int = 5
    category: str | None = None
    seed: int = 0
    level: str | None = None

    def judge(self, worker: WorkerContext, unit: Unit) -> Cells:
        scan = worker.read(unit.middle)
        labels = worker.model.label(scan) if Ability.LABEL in worker.model.abilities else None
        image = image_ref(scan, unit.middle, axis=self.axis, window=self.window, labels=labels)
        image = replace(image, may_identify=image.may_identify or unit.may_identify)
        # One seed for all would draw the same questions throughout a folder.
        seed = int(hashlib.sha256(f"{self.seed} {image.key}".encode()).hexdigest()[:7], 16)
        pairs = worker.model.generate(scan, self.n, self.category, seed, level=self.level) if self.n else []
        model = self.fingerprint.split()[0]
        return {
            "image": image.to_dict(),
            "pairs": [record_for(image, pair, model).to_dict() for pair in pairs],
        }


def images_of(journal: Journal) -> Iterator[ImageRef]:
    return (ImageRef.from_dict(result.value["image"]) for result in journal.results() if result.value)


def records_of(result: Result, known: Known | None) -> list[PairRecord]:
    """Diagnoses are added here and not in the journal, so that a corrected table needs no new run."""
    if result.value is None:
        return []
    image = ImageRef.from_dict(result.value["image"])
    records = [PairRecord.from_dict(fields, image=image) for fields in result.value["pairs"]]
    return known.apply(records, image) if known else records


def write_pairs_file(path: Path, journal: Journal, known: Known | None) -> None:
    records = (record for result in journal.results() for record in records_of(result, known))
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pair_lines(records, path.parent))


def pair_rows(journal: Journal, known: Known | None) -> Iterator[Cells]:
    for result in journal.results():
        if result.error:
            yield {"file": result.shown, "error": result.error}
        for record in records_of(result, known):
            names = ("question", "answer", "category", "form", "history", "explanation")
            row = {name: getattr(record, name) for name in names}
            row["mark_x"], row["mark_y"] = record.mark or (None, None)
            if said := record.model_answer:
                row |= {"guess": said.guess, "confidence": round(said.confidence, 4)}
            yield {"file": result.shown, "status": record.status.value, **row}

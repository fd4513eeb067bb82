"""A Hugging Face image folder: train/metadata.jsonl, the pictures beside it, and a dataset card."""

import json
from collections import Counter
from pathlib import Path

from radvqa.exports.job import Job, fill


def write(job: Job) -> None:
    job.out.mkdir()
    split = job.pictures.folder.rename(job.out / "train")
    with (split / "metadata.jsonl").open("w", encoding="utf-8", newline="") as file:
        for record in job.records:
            row = {
                "file_name": job.picture(record),
                "id": record.id,
                "question": record.question,
                "answer": record.answer,
                "category": record.category,
                "form": record.form,
                "status": record.status,
                "answered_by": record.answered_by,
            }
            file.write(json.dumps(row) + "\n")
    write_card(job, job.out)


def write_card(job: Job, folder: Path) -> None:
    """Say where the answers came from, for whoever gets the dataset."""
    fill(
        "card.md",
        folder / "README.md",
        title=job.title,
        pairs=len(job.records),
        pictures=len(job.pictures.names),
        counts=sorted(Counter((record.status.value, record.answered_by) for record in job.records).items()),
        models=sorted({record.model for record in job.records if record.model}),
    )

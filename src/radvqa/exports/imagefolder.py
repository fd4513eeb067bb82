"""A Hugging Face image folder: train/metadata.jsonl, the pictures beside it, and a dataset card."""

import json
import shutil
from collections import Counter
from pathlib import Path

from radvqa.exports.dataset import with_details, write_card
from radvqa.exports.job import Job


def write(job: Job) -> None:
    job.out.mkdir()
    split = job.pictures.folder.rename(job.out / "train")
    uses: Counter[Path] = Counter()
    with (split / "metadata.jsonl").open("w", encoding="utf-8", newline="") as file:
        for record, details in with_details(job):
            own = picture = split / job.picture(record)
            uses[picture] += 1
            if uses[picture] > 1:
                # Of the rows that share a file, `datasets` before 3.4 silently keeps one.
                own = picture.with_stem(f"{picture.stem}-{uses[picture]}")
                _link(picture, own)
            row = {
                "file_name": own.name,
                "same_as": picture.name,
                "id": record.id,
                "question": record.question,
                "answer": record.answer,
                "form": record.form,
                **details,
            }
            file.write(json.dumps(row) + "\n")
    write_card(job, job.out)


def _link(file: Path, name: Path) -> None:
    try:
        name.hardlink_to(file)
    except OSError:  # a memory stick or a share may have no hard links
        shutil.copyfile(file, name)

"""LLaVA's conversation JSON, one conversation a pair. Image paths are relative to the JSON file."""

import json

from radvqa.exports.imagefolder import write_card
from radvqa.exports.job import Job

_IMAGE_TOKEN = "<image>"


def write(job: Job) -> None:
    if job.out.suffix.lower() == ".json":
        path, images = job.out, job.pictures_beside()
    else:
        job.out.mkdir()
        path, images = job.out / "conversations.json", job.pictures.folder.rename(job.out / "images")
        write_card(job, job.out)
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, record in enumerate(job.records):
            sample = {
                "id": record.id,
                "image": f"{images.name}/{job.picture(record)}",
                "conversations": [
                    {"from": "human", "value": f"{_IMAGE_TOKEN}\n{_plain(record.question)}"},
                    {"from": "gpt", "value": _plain(record.answer or "")},
                ],
                "category": record.category,
                "status": record.status,
                "answered_by": record.answered_by,
            }
            file.write((",\n" if index else "[\n") + json.dumps(sample))
        file.write("\n]\n")


def _plain(text: str) -> str:
    # LLaVA puts a picture wherever the token stands.
    return text.replace(_IMAGE_TOKEN, "(image)")

"""LLaVA's conversation JSON, one conversation a pair. Image paths are relative to the JSON file."""

import json

from radvqa.exports.dataset import with_details, write_card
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
        for index, (record, details) in enumerate(with_details(job)):
            # A model trained on this sees the conversation alone, so that must say where the mark is.
            where = " The mark is at [{:.3f}, {:.3f}].".format(*record.mark) if record.mark else ""
            sample = {
                "id": record.id,
                "image": f"{images.name}/{job.picture(record)}",
                "conversations": [
                    {"from": "human", "value": f"{_IMAGE_TOKEN}\n{_plain(record.question)}{where}"},
                    {"from": "gpt", "value": _plain(record.answer or "")},
                ],
                **details,
            }
            file.write((",\n" if index else "[\n") + json.dumps(sample))
        file.write("\n]\n")


def _plain(text: str) -> str:
    # LLaVA puts a picture wherever the token stands.
    return text.replace(_IMAGE_TOKEN, "(image)")

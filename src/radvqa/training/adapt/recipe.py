"""From a table and a base model to an adapted model folder."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from tqdm import tqdm

from radvqa.datasets import Dataset, open_dataset
from radvqa.errors import ModelError
from radvqa.loading import load
from radvqa.manifest import BUNDLED, read_manifest, write_manifest
from radvqa.model.adapted import FORMAT_VERSION, LESSONS, WEIGHTS, Lesson
from radvqa.model.default import Model
from radvqa.model.runtime import Floats
from radvqa.training.adapt.grouping import check_rows, group_by_question
from radvqa.training.adapt.lessons import fit_lesson
from radvqa.training.adapt.looking import Look, look_at
from radvqa.training.adapt.report import Report, compare
from radvqa.training.workspace import close_workspace, open_workspace

_MOST_THREADS = 8


def adapt(
    table: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    base: str | os.PathLike[str] | None = None,
    patient_column: str | None = None,
    seed: int = 0,
) -> Report:
    """Write a copy of `base` that also answers the table's questions, and score it on the test split."""
    out = Path(out)
    model = _open_base(BUNDLED if base is None else Path(base))
    dataset = open_dataset(table, patient_column=patient_column, seed=seed)
    check_rows(dataset)
    open_workspace(out, {"recipe": "adapt"})
    images = (example.image for example in dataset.examples("all"))
    looks = look_at(model, images, min(os.cpu_count() or 1, _MOST_THREADS))
    lessons, arrays = _fit(dataset, looks, len(model.blind_sight.embedding))

    for name in model.manifest.files:
        shutil.copyfile(model.folder / name, out / name)
    (out / LESSONS).write_text(json.dumps([asdict(lesson) for lesson in lessons]), encoding="utf-8")
    (out / WEIGHTS).write_bytes(save(arrays))
    adapted = {"format_version": FORMAT_VERSION, "table": dataset.name, "base": model.manifest.fingerprint}
    trained_on = model.manifest.trained_on
    trained_on = trained_on | {
        "datasets": {dataset.name: ["train"]} | trained_on.get("datasets", {}),
        "split_options": dataset.split_options,
    }
    write_manifest(out, "default", model.manifest.settings | {"adapted": adapted}, trained_on)
    close_workspace(out)
    return compare(model, load(out, threads=1), dataset, looks)


def _open_base(folder: Path) -> Model:
    manifest = read_manifest(folder)
    if manifest.kind != "default":
        raise ModelError(f"{folder}: is a {manifest.kind} model, and only a default one can be adapted")
    if "adapted" in manifest.settings:
        raise ModelError(f"{folder}: is already adapted; join the two tables, and adapt its base to that")
    return Model(folder, manifest, threads=1)


def _fit(
    dataset: Dataset, looks: Mapping[Path, Look], embedding_width: int
) -> tuple[list[Lesson], dict[str, Floats]]:
    train = set(dataset.examples("train"))
    rows = [
        row for split in ("train", "validation") for row in dataset.splits.get(split, ()) if row.answers[0]
    ]
    lessons: list[Lesson] = []
    arrays: dict[str, Floats] = {}
    for group in tqdm(group_by_question(rows), "questions", leave=False, disable=None):
        if fitted := [row for row in group if row in train]:
            lesson, own = fit_lesson(
                fitted, [row for row in group if row not in train], looks, embedding_width
            )
            arrays |= {f"{len(lessons)}/{name}": np.ascontiguousarray(own[name], np.float16) for name in own}
            lessons.append(lesson)
    return lessons, arrays

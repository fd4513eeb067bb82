"""From a table and a base model to an adapted model folder."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from tqdm import tqdm

from radvqa.cores import usable_cores
from radvqa.datasets import Dataset, open_dataset
from radvqa.errors import ModelError
from radvqa.loading import load
from radvqa.manifest import BUNDLED, read_manifest, write_manifest_like
from radvqa.model.default import Model
from radvqa.model.table_questions import FORMAT_VERSION, TableQuestion, write_questions
from radvqa.training.adapt.encoding import EncodedImage, encode_all
from radvqa.training.adapt.grouping import check_rows, group_by_question
from radvqa.training.adapt.heads import fit_head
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
    columns: Mapping[str, str] | None = None,
) -> Report:
    """Write a copy of `base` that also answers the table's questions, and score it on the test split."""
    out = Path(out)
    model = _open_base(BUNDLED if base is None else Path(base))
    dataset = open_dataset(table, patient_column=patient_column, seed=seed, columns=columns)
    check_rows(dataset)
    open_workspace(out, {"recipe": "adapt"})
    paths = (example.image for example in dataset.examples("all"))
    images = encode_all(model.pipeline, paths, min(usable_cores(), _MOST_THREADS))
    questions = _fit(dataset, images, len(model.pipeline.blind.features.embedding))

    for name in model.manifest.files:
        shutil.copyfile(model.folder / name, out / name)
    write_questions(out, questions)
    adapted = {"format_version": FORMAT_VERSION, "table": dataset.name, "base": model.manifest.fingerprint}
    trained_on = model.manifest.trained_on
    trained_on = trained_on | {
        "datasets": {dataset.name: ["train"]} | trained_on.get("datasets", {}),
        "split_options": dataset.split_options,
    }
    write_manifest_like(model.manifest, out, model.manifest.settings | {"adapted": adapted}, trained_on)
    close_workspace(out)
    return compare(model, load(out, threads=1), dataset, images)


def _open_base(folder: Path) -> Model:
    manifest = read_manifest(folder)
    if manifest.kind != "default":
        raise ModelError(f"{folder}: is a {manifest.kind} model, and only a default one can be adapted")
    if "adapted" in manifest.settings:
        raise ModelError(f"{folder}: is already adapted; join the two tables, and adapt its base to that")
    return Model(folder, manifest, threads=1)


def _fit(dataset: Dataset, images: Mapping[Path, EncodedImage], embedding_width: int) -> list[TableQuestion]:
    """A head sees the whole picture, so rows about a marked spot are left to the base model."""
    train = set(dataset.examples("train"))
    rows = [row for split in ("train", "validation") for row in dataset.splits.get(split, ())]
    groups = group_by_question([row for row in rows if row.answers[0] and row.mark is None])
    return [
        fit_head(fitted, [row for row in group if row not in train], images, embedding_width)
        for group in tqdm(groups, "questions", leave=False, disable=None)
        if (fitted := [row for row in group if row in train])
    ]

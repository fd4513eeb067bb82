"""`radvqa train default`, from datasets to a model folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from radvqa.datasets.example import Dataset
from radvqa.datasets.leaks import without_held_out
from radvqa.errors import DataError
from radvqa.manifest import write_manifest
from radvqa.training.default.assemble import assemble, see_all
from radvqa.training.default.corpus import Corpus, Vocabularies
from radvqa.training.default.export import export_images, export_questions
from radvqa.training.default.rows import Row, rows_of
from radvqa.training.default.settings import Settings
from radvqa.training.default.text import QuestionEncoder
from radvqa.training.default.tune_images import Student, tune_student, tune_teacher
from radvqa.training.default.tune_questions import new_encoder, tune_questions
from radvqa.training.generator import train_generator
from radvqa.training.loop import find_device, plot_losses
from radvqa.training.workspace import close_workspace, open_workspace


def train_default(
    datasets: Sequence[Dataset], out: Path, settings: Settings, device_name: str = "cpu", **provenance: Any
) -> None:
    """Train on the training splits, and calibrate on the validation splits. A stopped run goes on."""
    device = find_device(device_name)
    train, validation = split_rows(datasets)
    trained_on = {
        "datasets": {dataset.name: ["train"] for dataset in datasets},
        "calibrated_on": "validation",
        "rows": len(train),
        "recipe": asdict(settings),
        **provenance,
    }
    work = open_workspace(out, trained_on)
    encoder = new_encoder(train, settings).to(device)
    tune_questions(encoder, train, settings, work / "questions.pt")
    student = tune_images(train, encoder, settings, work, out).cpu()
    export_questions(encoder.cpu(), out)
    student.image.backbone.merge_after = settings.exported_merge_after
    export_images(student.image, out)
    sights = see_all(out, [*train, *validation])
    model = assemble(out, student.free, train, validation, sights)
    train_generator(model, train, sights, settings, device, work / "generator.pt")
    write_manifest(out, "default", model.manifest.settings, trained_on)
    close_workspace(out)


def split_rows(datasets: Sequence[Dataset]) -> tuple[list[Row], list[Row]]:
    """Training rows, and validation rows about images that no dataset trains on."""
    datasets = without_held_out(datasets)
    train = rows_of(datasets, "train")
    trained = {row.example.image_id for row in train}
    validation = [row for row in rows_of(datasets, "validation") if row.example.image_id not in trained]
    if not train or not validation:
        raise DataError("the default recipe needs training rows, and validation rows about other images")
    return train, validation


def tune_images(
    rows: Sequence[Row], encoder: QuestionEncoder, settings: Settings, work: Path, out: Path
) -> Student:
    vocabularies = Vocabularies.of(rows)
    corpus = Corpus(rows, vocabularies, encoder, encoder.table.device)
    teachers = [
        tune_teacher(name, corpus, len(vocabularies.diagnoses), settings, work / f"teacher-{index}.pt")
        for index, name in enumerate(settings.teachers)
    ]
    torch.manual_seed(settings.seed)
    student = Student(settings, vocabularies, encoder.width)
    plot_losses(tune_student(student, teachers, corpus, settings, work / "images.pt"), out / "losses.png")
    return student

"""`radvqa train default`, from labelled sources to a model folder."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

import radvqa.model
import radvqa.ontology
from radvqa.errors import DataError
from radvqa.manifest import read_manifest, write_manifest
from radvqa.model.answerers.findings import ANY
from radvqa.model.folder import TOKENS, VOCABULARY
from radvqa.sources import Record, Source, without_leaks
from radvqa.training import calibration
from radvqa.training.default import (
    assemble,
    diagnoses,
    export,
    features,
    fit_scope,
    fit_styles,
    free_head,
    layers,
    taught,
    text,
    trials,
    tune_answers,
)
from radvqa.training.default.backbone import IMAGE_SIZE
from radvqa.training.default.encoder_stage import LOSSES, load_encoder, train_encoder
from radvqa.training.default.free_rows import free_rows
from radvqa.training.default.heads import default_heads
from radvqa.training.default.pixels import PixelCache
from radvqa.training.default.rows import rows_of
from radvqa.training.default.settings import AnswerSettings, EncoderSettings
from radvqa.training.loop import find_device
from radvqa.training.stages import Stages

_IMAGES = "images.onnx"


def train_default(
    sources: Sequence[Source],
    out: Path,
    encoding: EncoderSettings,
    answering: AnswerSettings,
    *,
    stages_folder: Path | None = None,
    start: Path | None = None,
    device: str = "cpu",
    **provenance: Any,
) -> None:
    """Train on the training splits, and calibrate on the validation splits.

    Stages are kept in `stages_folder`, by default beside `out`: they hold the pictures, which a model folder
    must not. `start` is a model folder whose encoder is trained on, in place of the pretrained one.
    """
    if out.exists() and any(out.iterdir()):
        raise DataError(f"{out}: is not empty; choose a new folder")
    trained_with = find_device(device)
    started_from = read_manifest(start).fingerprint if start else None
    stages, heads = Stages(stages_folder or out.with_name(f"{out.name}.stages")), default_heads()
    pixels = PixelCache(sources, stages)
    train, held_out, questioned = _split(sources, pixels)

    tuned = train_encoder(
        stages, train, pixels, heads, encoding, start=start and start / _IMAGES, device=trained_with
    )

    def export_encoder(folder: Path) -> None:
        sample = {"pixels": torch.zeros(1, IMAGE_SIZE, IMAGE_SIZE, 3, dtype=torch.uint8)}
        export.export_graph(load_encoder(tuned, heads, encoding), sample, folder / _IMAGES)

    graph = stages.run("export", export_encoder, tuned, [export]) / _IMAGES
    needed = [*dict.fromkeys([*held_out, *questioned])]
    stored = stages.run(
        "features",
        lambda folder: features.store_features(graph, needed, folder),
        [graph.parent, [pixels.hashes[record] for record in needed]],
        [features],
    )
    outputs = features.load_features(needed, stored)

    declarations = {source.name: source.declaration for source in sources}
    train_rows, validation_rows = (
        rows_of(questioned, declarations, split) for split in ("train", "validation")
    )
    free = free_rows(train_rows, answering.seed)
    diagnosed = {row.record: row.answer for row in train_rows if row.names_diagnosis}
    [abnormality] = (head.places[ANY] for head in heads if ANY in head.places)
    answers = stages.run(
        "answers",
        lambda folder: tune_answers.train_answers(free, diagnosed, outputs, abnormality, answering, folder),
        [
            stored,
            [(row.record.id, row.questions, row.answer) for row in free],
            [*diagnosed.values()],
            answering,
        ],
        [tune_answers, free_head, diagnoses, text, layers, export],
    )

    parts = [graph, *(answers / name for name in ("questions.onnx", "answers.onnx", TOKENS, VOCABULARY))]
    material = assemble.Material(train_rows, validation_rows, held_out, outputs)
    rows = [(row.question, row.example.answers, row.declaration) for row in (*train_rows, *validation_rows)]
    calibrated = stages.run(
        "calibration",
        lambda folder: assemble.assemble(parts, heads, material, folder),
        [answers, rows, [(record.labels, record.points) for record in held_out]],
        [assemble, fit_styles, fit_scope, trials, taught, calibration, radvqa.model, radvqa.ontology],
    )

    out.mkdir(parents=True, exist_ok=True)
    for path in (*calibrated.glob("*.*"), tuned / LOSSES):
        shutil.copyfile(path, out / path.name)
    trained_on = {
        "datasets": {source.name: ["train"] for source in sources},
        "calibrated_on": "validation",
        "images": len(train),
        "rows": len(train_rows),
        "started_from": started_from,
        "recipe": asdict(encoding) | asdict(answering),
        **provenance,
    }
    preprocessing = "the whole picture as RGB, squashed to a square"
    write_manifest(out, "default", {"image_size": IMAGE_SIZE, "preprocessing": preprocessing}, trained_on)


def _split(sources: Sequence[Source], pixels: PixelCache) -> tuple[list[Record], list[Record], list[Record]]:
    """The images to train on, those to calibrate on, and those whose questions may be used."""
    records = [record for source in sources for record in source.records]
    fingerprints = pixels.fingerprints(records)
    apart = without_leaks(records, fingerprints)
    train, held_out = (
        [record for record in apart if record.split == split] for split in ("train", "validation")
    )
    if not train or not held_out:
        raise DataError(
            "the default recipe needs training images, and validation images that are unlike them"
        )
    # A dataset's own split of its questions stands, so that its scores compare with published ones.
    usable = without_leaks(records, fingerprints, within_sources=False)
    return train, held_out, [record for record in usable if record.questions and record.split != "test"]

"""The long stage: from labelled images to the encoder's float weights."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model

from radvqa.files import file_hash
from radvqa.model.schema import Head
from radvqa.sources import Record
from radvqa.training.default import augment, backbone, encoder, layers, losses, other_pictures, tune_encoder
from radvqa.training.default.pixels import PixelCache
from radvqa.training.default.settings import EncoderSettings
from radvqa.training.default.targets import targets_of
from radvqa.training.loop import plot_losses
from radvqa.training.stages import Stages

LOSSES, _WEIGHTS = "losses.png", "encoder.safetensors"


def train_encoder(
    stages: Stages,
    records: Sequence[Record],
    pixels: PixelCache,
    heads: Sequence[Head],
    settings: EncoderSettings,
    *,
    start: Path | None,
    device: torch.device,
) -> Path:
    """`start` is an exported encoder to go on from, in place of the pretrained weights."""
    targets = targets_of(records, heads)

    def make(folder: Path) -> None:
        network = new_encoder(heads, settings)
        if start:
            network.backbone.start_from(start)
        pictures, checkpoint = [pixels[record] for record in records], folder / "checkpoint.pt"
        history = tune_encoder.tune_encoder(network.to(device), pictures, targets, settings, checkpoint)
        plot_losses(history, folder / LOSSES)
        save_model(network.cpu(), str(folder / _WEIGHTS))
        checkpoint.unlink(missing_ok=True)

    inputs = [
        [pixels.hashes[record] for record in records],
        [head.classes for head in heads],
        targets,
        settings,
        start and file_hash(start),
    ]
    return stages.run(
        "encoder", make, inputs, (augment, backbone, encoder, layers, losses, other_pictures, tune_encoder)
    )


def new_encoder(heads: Sequence[Head], settings: EncoderSettings) -> encoder.Encoder:
    torch.manual_seed(settings.seed)
    return encoder.Encoder(backbone.Backbone(settings.image_model, settings.merge_after), heads)


def load_encoder(folder: Path, heads: Sequence[Head], settings: EncoderSettings) -> encoder.Encoder:
    network = new_encoder(heads, settings)
    load_model(network, folder / _WEIGHTS)
    return network

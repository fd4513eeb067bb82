"""Tune the image encoder and all its heads together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from radvqa.model.schema import Head
from radvqa.ontology.concepts import CONCEPTS
from radvqa.training.default import losses
from radvqa.training.default.augment import Augmented, Augmenter
from radvqa.training.default.backbone import IMAGE_SIZE
from radvqa.training.default.encoder import Encoder
from radvqa.training.default.layers import half_precision
from radvqa.training.default.other_pictures import other_pictures
from radvqa.training.default.settings import EncoderSettings
from radvqa.training.default.targets import Targets
from radvqa.training.loop import History, Training, warmup_cosine

_HEAD_RATE, _LAYER_DECAY = 1.2e-3, 0.8
_OTHER_PICTURES, _OTHERS_A_BATCH = 0.25, 1 / 16
_SMALL_SIZE = 168
_WEIGHTS = {
    "acquisition": 1.0, "plane": 0.7, "part": 1.0, "organ": 0.7, "window": 0.4, "fat": 0.4, "display": 0.4,
    "structures": 0.3, "structures.map": 1.5, "findings": 0.7, "findings.map": 0.8, "naming": 1.5,
}  # fmt: skip


@dataclass(frozen=True)
class _Batch:
    images: Tensor
    others: Tensor  # pictures that are not radiology images, which have no other label
    augment: Augmenter


def tune_encoder(
    encoder: Encoder,
    pictures: Sequence[NDArray[np.uint8]],
    targets: Targets,
    settings: EncoderSettings,
    checkpoint: Path,
) -> History:
    backbone, device = encoder.backbone, encoder.backbone.summary.device
    for frozen in (backbone.embed, backbone.summary, backbone.positions, backbone.blocks[: settings.frozen]):
        frozen.requires_grad_(False)
    others = other_pictures(1 + int(_OTHER_PICTURES * len(pictures)), len(pictures[0]), settings.seed)
    other_count = max(1, round(_OTHERS_A_BATCH * settings.batch_size))
    draws = torch.from_numpy(targets.draws)
    steps = max(1, int(draws.sum()) // settings.batch_size)
    optimizer = torch.optim.AdamW(_rate_groups(encoder, settings.rate), weight_decay=0.05, fused=True)
    scheduler = warmup_cosine(optimizer, max(1, settings.epochs * steps))
    small, full = (Augmenter(size, device) for size in (_SMALL_SIZE, IMAGE_SIZE))

    def batches() -> Iterator[_Batch]:
        # Smaller pictures cost half as much, and teach nearly as much early on.
        augment = (
            small if scheduler.last_epoch // steps < int(settings.small_share * settings.epochs) else full
        )
        drawn = torch.repeat_interleave((draws + torch.rand(len(draws))).long())
        order = drawn[torch.randperm(len(drawn))] if len(drawn) else torch.arange(len(draws))
        for images in order[torch.arange(steps * settings.batch_size) % len(order)].view(steps, -1):
            yield _Batch(images, torch.randint(len(others), (other_count,)), augment)

    def loss(batch: _Batch) -> Tensor:
        count = len(batch.images)
        stacked = np.stack([*(pictures[i] for i in batch.images.tolist()), *others[batch.others.tolist()]])
        traits = {
            name: functional.pad(torch.from_numpy(holds)[batch.images], (0, other_count)).to(device)
            for name, holds in targets.traits.items()
        }
        changed = batch.augment(torch.from_numpy(stacked).to(device), traits)
        with half_precision(device):
            outputs = encoder(changed.pixels)
        real = (torch.arange(len(stacked), device=device) < count).float()
        total = 2 * functional.binary_cross_entropy_with_logits(outputs["radiology"], real)
        outputs = {name: output[:count] for name, output in outputs.items()}
        for head in encoder.schema:
            total = total + _head_loss(head, outputs, targets, batch.images, changed)
        return total

    return Training(
        "image encoder", encoder, optimizer, batches, loss, settings.epochs, settings.seed,
        scheduler=scheduler, max_gradient_norm=5.0, checkpoint=checkpoint,
    ).run()  # fmt: skip


def _head_loss(
    head: Head, outputs: dict[str, Tensor], targets: Targets, batch: Tensor, changed: Augmented
) -> Tensor:
    logits = outputs[head.name]
    labels = torch.from_numpy(targets.labels[head.name])[batch].float().to(logits.device)
    if head.name == "display":
        turned = torch.tensor([name == "display:turned" for name in head.classes], device=logits.device)
        labels = (changed.turned[: len(batch), None] == turned).float()
    if head.kind == "one-of":
        return _WEIGHTS[head.name] * losses.one_of_loss(logits, labels)

    rows = torch.from_numpy(targets.points[head.name])
    images, chosen = torch.nonzero(batch[:, None] == rows[:, 0].long(), as_tuple=True)
    images, rows = images.to(logits.device), rows[chosen].to(logits.device)
    classes, (points, visible) = rows[:, 1].long(), changed.move(images, rows[:, 2:])
    # What was cropped away or covered may or may not still show.
    labels[images, classes] = -1
    maps, seen = outputs[head.map_name], (images[visible], classes[visible], points[visible])
    labels[seen[:2]] = 1
    total = _WEIGHTS[head.name] * losses.each_of_loss(logits, labels)
    total = total + _WEIGHTS[head.map_name] * losses.place_loss(maps, *seen)
    if head.name == "structures":
        nameable = torch.tensor([not CONCEPTS[name].group for name in head.classes], device=logits.device)
        total = total + _WEIGHTS["naming"] * losses.naming_loss(maps, *seen, nameable)
    return total


def _rate_groups(encoder: Encoder, top_rate: float) -> list[dict[str, object]]:
    """Lower blocks move less: they hold what pretraining learned of images in general."""
    groups: dict[float, list[Tensor]] = {}
    top = len(encoder.backbone.blocks) - 1
    for name, parameter in encoder.named_parameters():
        block = re.search(r"\.blocks\.(\d+)\.", name)
        rate = top_rate * _LAYER_DECAY ** (top - int(block[1]) if block else 0)
        if parameter.requires_grad:
            groups.setdefault(rate if name.startswith("backbone") else _HEAD_RATE, []).append(parameter)
    return [{"params": parameters, "lr": rate} for rate, parameters in groups.items()]

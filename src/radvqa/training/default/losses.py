"""A masked loss for each kind of head: what a label does not say costs nothing."""

import torch
from torch import Tensor
from torch.nn import functional

_WRONG_LABELS = 0.02  # caps what one wrong label can cost
_EVENNESS = 0.03  # spreads belief over the classes that no label tells apart
_POINT_DEVIATION = 0.028


def one_of_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Most labels are partial, so the loss is on the summed probability of the classes that they allow."""
    within = (logits.softmax(-1) * allowed).sum(-1)
    missed = -((1 - _WRONG_LABELS) * within + _WRONG_LABELS * allowed.mean(-1)).log()
    unevenness = -(logits.log_softmax(-1) * allowed).sum(-1) / allowed.sum(-1)
    return ((missed + _EVENNESS * unevenness) * (allowed.amin(-1) == 0)).mean()


def each_of_loss(logits: Tensor, truths: Tensor) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(logits, truths.clamp(0), reduction="none")
    return (each * (truths >= 0)).sum(1).mean()


def place_loss(maps: Tensor, images: Tensor, classes: Tensor, points: Tensor) -> Tensor:
    """A softmax over places against a Gaussian at each point. An image's classes share one unit of loss."""
    side = round(maps.shape[-1] ** 0.5)
    centres = (torch.arange(side, device=maps.device) + 0.5) / side
    across, down = (-((points[..., None] - centres) ** 2) / (2 * _POINT_DEVIATION**2)).softmax(-1).unbind(1)
    wanted = torch.zeros_like(maps).index_put_(
        (images, classes), (down[:, :, None] * across[:, None]).flatten(1), accumulate=True
    )
    counts = wanted.sum(-1)
    each = -(wanted * maps.log_softmax(-1)).sum(-1) / counts.clamp(1)
    return (each.sum(1) / (counts > 0).sum(1).clamp(1)).mean()


def naming_loss(maps: Tensor, images: Tensor, classes: Tensor, points: Tensor, nameable: Tensor) -> Tensor:
    """A softmax over the `nameable` classes, at each of their points."""
    side = round(maps.shape[-1] ** 0.5)
    named = nameable[classes]
    cells = torch.arange(side, device=maps.device)
    places = (points[named] * side - 0.5).clamp(0, side - 1)
    across, down = (1 - (places[..., None] - cells).abs()).clamp(0).unbind(1)
    shares = (down[:, :, None] * across[:, None]).flatten(1)
    logits = torch.einsum("icp,np->nic", maps, shares)[torch.arange(len(shares)), images[named]]
    total = functional.cross_entropy(logits.masked_fill(~nameable, -1e4), classes[named], reduction="sum")
    return total / max(len(shares), len(maps))

"""Random changes like those between hospitals, viewers and exports, on a whole batch at once."""

import random
import string
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torch.nn import functional


class Augmented(NamedTuple):
    pixels: Tensor  # (batch, row, column, colour), floats in 0..255
    matrix: Tensor  # takes a place in the source picture to its new one, both from -1 to 1
    hidden: Tensor  # (batch, row, column)
    turned: Tensor  # on its side, upside down, or mirrored where that shows

    def move(self, images: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """Where points on these images of the batch went, and whether they can still be seen."""
        matrix = self.matrix[images]
        moved = ((matrix[..., :2] @ (2 * points - 1)[..., None])[..., 0] + matrix[..., 2] + 1) / 2
        columns, rows = (moved * self.hidden.shape[1]).long().clamp(0, self.hidden.shape[1] - 1).T
        return moved, ((moved > 0) & (moved < 1)).all(1) & ~self.hidden[images, rows, columns]


class Augmenter:
    """`strength` scales every change. `traits` say of each image which of the larger changes suit it."""

    def __init__(self, size: int, device: torch.device, strength: float = 1.0) -> None:
        self.size, self.device, self.strength = size, device, strength
        rng = random.Random(0)
        self.overlays = torch.from_numpy(np.stack([_overlay(rng, size) for _ in range(256)])).to(device)
        self.ramp = torch.linspace(0, 1, size, device=device)

    def __call__(self, pixels: Tensor, traits: Mapping[str, Tensor]) -> Augmented:
        """From (batch, row, column, colour) bytes of any size."""
        traits = {name: holds.view(-1, 1, 1, 1) for name, holds in traits.items()}
        pictures = pixels.permute(0, 3, 1, 2) / 255
        if 1.5 * self.size < pictures.shape[-1]:
            pictures = functional.interpolate(pictures, self.size * 5 // 4, mode="bilinear")
        inverted = self._sometimes(pictures, 0.25 * traits["reversible"] + 0.02 * traits["film"])
        pictures, matrix, turned = self._move(torch.where(inverted, 1 - pictures, pictures), traits)
        pictures, hidden = self._cover(self._degrade(self._window(pictures)))
        return Augmented(
            255 * pictures.clamp(0, 1).permute(0, 2, 3, 1), matrix, hidden[:, 0], turned.flatten()
        )

    def _uniform(self, like: Tensor, low: float, high: float) -> Tensor:
        return torch.empty(len(like), 1, 1, 1, device=self.device).uniform_(low, high)

    def _spread(self, like: Tensor, width: float) -> Tensor:
        return self._uniform(like, -width * self.strength, width * self.strength)

    def _sometimes(self, like: Tensor, chance: float | Tensor) -> Tensor:
        return self._uniform(like, 0, 1) < chance * self.strength

    def _window(self, pictures: Tensor) -> Tensor:
        changed = self._sometimes(pictures, 0.6)
        low, high = self._spread(pictures, 0.1) * changed, 1 + self._spread(pictures, 0.3) * changed
        pictures = ((pictures - low) / (high - low)).clamp(0, 1) ** (
            self._spread(pictures, 0.45) * changed
        ).exp()
        tinted = pictures * (1 + 0.08 * torch.randn(len(pictures), 3, 1, 1, device=self.device))
        return torch.where(self._sometimes(pictures, 0.05), tinted, pictures)

    def _move(self, pictures: Tensor, traits: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        framed = self._sometimes(pictures, 0.12)
        zoom = torch.where(
            framed, self._uniform(pictures, 1.1, 1.6), (self._spread(pictures, 0.2) - 0.04).exp()
        )
        aspect = (self._spread(pictures, 0.14) * (1 + framed)).exp()
        angle = self._spread(pictures, 0.25) * self._sometimes(pictures, 0.5)
        rotated = self._sometimes(pictures, 0.025 + 0.06 * traits["film"] + 0.08 * traits["any_way_up"])
        angle = angle + rotated * self._uniform(pictures, 1, 4).floor() * torch.pi / 2
        mirrored = self._sometimes(pictures, torch.where(traits["mirrorable"], 0.5, 0.05))
        across, down = zoom * aspect * (1 - 2 * mirrored.float()), zoom / aspect
        rows = (across * angle.cos(), -down * angle.sin(), self._spread(pictures, 0.1))
        rows2 = (across * angle.sin(), down * angle.cos(), self._spread(pictures, 0.1))
        matrix = torch.cat([*rows, *rows2], dim=1).view(-1, 2, 3)
        grid = functional.affine_grid(matrix, [len(pictures), 3, self.size, self.size], align_corners=False)
        border = self._sometimes(pictures, 0.3) * framed * self._uniform(pictures, 0, 1.6).clamp(max=1)
        moved = functional.grid_sample(pictures - border, grid, align_corners=False) + border
        forward = matrix[..., :2].inverse()
        turned = (rotated | mirrored & ~traits["mirrorable"]) & ~traits["any_way_up"]
        return moved, torch.cat([forward, -forward @ matrix[..., 2:]], dim=2), turned

    def _degrade(self, pictures: Tensor) -> Tensor:
        # Unequal sides imitate a reformat across thick slices.
        size = [int(torch.randint(low, 170, ())) for low in (45, 80)]
        coarse = functional.interpolate(pictures, size, mode="area")
        coarse = functional.interpolate(coarse, self.size, mode="bilinear")
        pictures = torch.where(self._sometimes(pictures, 0.15), coarse, pictures)
        grain = self._sometimes(pictures, 0.2) * self._uniform(pictures, 0, 0.04)
        return pictures + grain * torch.randn_like(pictures[:, :1])

    def _cover(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        chosen = torch.randint(len(self.overlays), (len(pictures),), device=self.device)
        ink = self.overlays[chosen, None] / 255 * self._sometimes(pictures, 0.25)
        colour = 1 - self._sometimes(pictures, 0.25) * torch.rand(len(pictures), 3, 1, 1, device=self.device)
        pictures = pictures * (1 - ink) + ink * colour
        across, down = (
            (self.ramp - self._uniform(pictures, 0, 1)).abs() < self._uniform(pictures, 0.05, 0.18)
            for _ in "xy"
        )
        hidden = across & down.transpose(2, 3) & self._sometimes(pictures, 0.1)
        return torch.where(hidden, pictures.mean((2, 3), keepdim=True), pictures), hidden


def _overlay(rng: random.Random, size: int) -> np.ndarray:
    """Text at the edges, and a measuring line, as a viewer burns them in."""
    layer = Image.new("L", (2 * size, 2 * size))
    draw, side = ImageDraw.Draw(layer), layer.width
    font = ImageFont.load_default(rng.randint(9, 22))
    for _ in range(rng.randint(1, 5)):
        lines = [
            "".join(rng.choices(string.ascii_letters + 2 * string.digits + " :./ ", k=rng.randint(1, 16)))
            for _ in range(rng.randint(1, 5))
        ]
        place = rng.choice((0.01, 0.4, 0.75)) * side, rng.choice((0.01, 0.01, 0.45, 0.82, 0.9)) * side
        draw.text(place, "\n".join(lines), fill=255, font=font)
    if rng.random() < 0.4:
        draw.line([rng.uniform(0.1, 0.9) * side for _ in range(4)], fill=255, width=2)
    return np.asarray(layer.reduce(2))

"""Random changes like those between hospitals, viewers and exports, on a whole batch at once."""

import random
import string

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torch.nn import functional

from radvqa.training.default.vision import IMAGE_SIZE


class Augmenter:
    """`strength` scales every change. Only `sideless` images are mirrored, and `reversible` ones inverted."""

    def __init__(self, device: torch.device, strength: float = 1.0) -> None:
        self.device, self.strength = device, strength
        rng = random.Random(0)
        self.overlays = torch.from_numpy(np.stack([_overlay(rng) for _ in range(256)])).to(device)
        self.ramp = torch.linspace(0, 1, IMAGE_SIZE, device=device)

    def __call__(self, pixels: Tensor, sideless: Tensor, reversible: Tensor) -> Tensor:
        """From (batch, row, column, colour) bytes of any size to floats in 0..255 of the model's size."""
        pictures = pixels.permute(0, 3, 1, 2) / 255
        pictures = torch.where(
            reversible.view(-1, 1, 1, 1) & self._sometimes(pictures, 0.25), 1 - pictures, pictures
        )
        pictures = self._cover(self._degrade(self._move(self._window(pictures), sideless)))
        return 255 * pictures.clamp(0, 1).permute(0, 2, 3, 1)

    def _uniform(self, like: Tensor, low: float, high: float) -> Tensor:
        return torch.empty(len(like), 1, 1, 1, device=self.device).uniform_(low, high)

    def _spread(self, like: Tensor, width: float) -> Tensor:
        return self._uniform(like, -width * self.strength, width * self.strength)

    def _sometimes(self, like: Tensor, chance: float) -> Tensor:
        return self._uniform(like, 0, 1) < chance * self.strength

    def _window(self, pictures: Tensor) -> Tensor:
        changed = self._sometimes(pictures, 0.6)
        low, high = self._spread(pictures, 0.1) * changed, 1 + self._spread(pictures, 0.3) * changed
        pictures = ((pictures - low) / (high - low)).clamp(0, 1) ** (
            self._spread(pictures, 0.45) * changed
        ).exp()
        tinted = pictures * (1 + 0.08 * torch.randn(len(pictures), 3, 1, 1, device=self.device))
        return torch.where(self._sometimes(pictures, 0.05), tinted, pictures)

    def _move(self, pictures: Tensor, sideless: Tensor) -> Tensor:
        framed = self._sometimes(pictures, 0.15)
        zoom = torch.where(
            framed, self._uniform(pictures, 1.1, 1.6), (self._spread(pictures, 0.2) - 0.08).exp()
        )
        aspect = (self._spread(pictures, 0.14) * (1 + framed)).exp()
        angle = self._spread(pictures, 0.25) * self._sometimes(pictures, 0.5)
        mirror = 1 - 2 * (sideless.view(-1, 1, 1, 1) & (self._uniform(pictures, 0, 1) < 0.5)).float()
        across, down = zoom * aspect * mirror, zoom / aspect
        rows = (across * angle.cos(), -down * angle.sin(), self._spread(pictures, 0.14))
        rows2 = (across * angle.sin(), down * angle.cos(), self._spread(pictures, 0.14))
        matrix = torch.cat([*rows, *rows2], dim=1).view(-1, 2, 3)
        grid = functional.affine_grid(matrix, [len(pictures), 3, IMAGE_SIZE, IMAGE_SIZE], align_corners=False)
        border = self._sometimes(pictures, 0.3) * framed * self._uniform(pictures, 0, 1.6).clamp(max=1)
        return functional.grid_sample(pictures - border, grid, align_corners=False) + border

    def _degrade(self, pictures: Tensor) -> Tensor:
        # Unequal sides imitate a reformat across thick slices.
        size = [int(torch.randint(low, 170, ())) for low in (45, 90)]
        coarse = functional.interpolate(pictures, size, mode="area")
        coarse = functional.interpolate(coarse, IMAGE_SIZE, mode="bilinear")
        pictures = torch.where(self._sometimes(pictures, 0.15), coarse, pictures)
        grain = self._sometimes(pictures, 0.2) * self._uniform(pictures, 0, 0.04)
        return pictures + grain * torch.randn_like(pictures[:, :1])

    def _cover(self, pictures: Tensor) -> Tensor:
        chosen = torch.randint(len(self.overlays), (len(pictures),), device=self.device)
        ink = self.overlays[chosen, None] / 255 * self._sometimes(pictures, 0.25)
        colour = 1 - self._sometimes(pictures, 0.25) * torch.rand(len(pictures), 3, 1, 1, device=self.device)
        pictures = pictures * (1 - ink) + ink * colour
        across, down = (
            (self.ramp - self._uniform(pictures, 0, 1)).abs() < self._uniform(pictures, 0.05, 0.18)
            for _ in "xy"
        )
        hidden = across & down.transpose(2, 3) & self._sometimes(pictures, 0.2)
        return torch.where(hidden, pictures.mean((2, 3), keepdim=True), pictures)


def _overlay(rng: random.Random) -> np.ndarray:
    """Text at the edges, and a measuring line, as a viewer burns them in."""
    layer = Image.new("L", (2 * IMAGE_SIZE, 2 * IMAGE_SIZE))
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

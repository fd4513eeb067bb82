"""Answers free-form questions by letting their words attend over the image's patches."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.training.default.layers import Block, attend

_WIDTH, _HEADS, _DEPTH, _DROPOUT = 192, 4, 2, 0.15
_PATCH_DROPOUT = 0.4
INPUTS = ("patches", "structures", "structures.map", "findings", "findings.map")


def cells_of(outputs: Mapping[str, Tensor]) -> Tensor:
    """Each patch with how much of each structure and finding lies in it, then one cell for the whole image.

    Few images have questions, so what the heads already know is worth more than their raw features.
    """
    patches = outputs["patches"]
    side = round(int(patches.shape[1]) ** 0.5)
    present = torch.cat([outputs[name] for name in ("structures", "findings")], dim=1).sigmoid()
    maps = torch.cat([outputs[f"{name}.map"] for name in ("structures", "findings")], dim=1).softmax(-1)
    shares = 4 * functional.avg_pool2d(torch.unflatten(maps, 2, (2 * side, 2 * side)), 2).flatten(2)
    local = torch.cat([patches, 8 * (present[..., None] * shares.sqrt()).transpose(1, 2)], dim=2)
    whole = torch.cat([patches.mean(1), 4 * present], dim=1)
    return torch.cat([local, whole[:, None]], dim=1) * (patches.abs().amax((1, 2), keepdim=True) > 0)


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key_value = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH)
        self.project, self.norm = nn.Linear(_WIDTH, _WIDTH), nn.LayerNorm(_WIDTH)
        self.think = Block(_WIDTH, _HEADS, hidden=2 * _WIDTH, norm_first=True)

    def forward(self, words: Tensor, cells: Tensor, images: Tensor | slice, mask: Tensor | None) -> Tensor:
        key, value = self.key_value(cells)[images].split(_WIDTH, dim=-1)
        seen = self.project(attend(self.query(self.norm(words)), key, value, _HEADS))
        result: Tensor = self.think(words + functional.dropout(seen, _DROPOUT, self.training), mask)
        return result


class FreeHead(nn.Module):
    """Cells of zeros stand for a withheld image."""

    def __init__(self, word_width: int, cells: tuple[int, int], patch_width: int, answers: int) -> None:
        super().__init__()
        count, width = cells
        self.patch_width = patch_width
        self.read = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(word_width, _WIDTH), nn.LayerNorm(_WIDTH))
        self.understand = Block(_WIDTH, _HEADS, hidden=2 * _WIDTH, norm_first=True)
        self.see = nn.Sequential(nn.Linear(width, _WIDTH), nn.LayerNorm(_WIDTH))
        self.places = nn.Parameter(functional.pad(0.5 * _grid_waves(round(count**0.5)), (0, 0, 0, 1)))
        self.layers = nn.ModuleList(_Attention() for _ in range(_DEPTH))
        self.answer = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Dropout(_DROPOUT), nn.Linear(_WIDTH, answers))

    def forward(
        self, words: Tensor, cells: Tensor, images: Tensor | slice = slice(None), mask: Tensor | None = None
    ) -> Tensor:
        """`images` says which image's cells each question is about."""
        words = self.understand(self.read(words), mask)
        patches = functional.dropout(cells[..., : self.patch_width], _PATCH_DROPOUT, self.training)
        cells = self.see(torch.cat([patches, cells[..., self.patch_width :]], dim=2)) + self.places
        for layer in self.layers:
            words = layer(words, cells, images, mask)
        pooled = (
            words.mean(1) if mask is None else (words * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        )
        logits: Tensor = self.answer(pooled)
        return logits.float()


def _grid_waves(side: int) -> Tensor:
    """Smooth position codes, so that "left" is learned for a half of the picture and not patch by patch."""
    places = torch.cartesian_prod(*2 * [torch.linspace(-1, 1, side)])
    return torch.sin(places @ (1.5 * torch.randn(2, _WIDTH)) + 2 * torch.pi * torch.rand(_WIDTH))

"""Answers free-form questions by letting their words attend over the image's patches."""

import torch
from torch import Tensor, nn

from radvqa.training.default.layers import Block, attend

_WIDTH, _HEADS, _DEPTH, _DROPOUT = 256, 4, 2, 0.15


class _Look(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key_value = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH)
        self.project, self.norm = nn.Linear(_WIDTH, _WIDTH), nn.LayerNorm(_WIDTH)
        self.think = Block(_WIDTH, _HEADS, hidden=2 * _WIDTH, norm_first=True)

    def forward(self, words: Tensor, patches: Tensor, mask: Tensor | None) -> Tensor:
        key, value = self.key_value(patches).split(_WIDTH, dim=-1)
        seen = self.project(attend(self.query(self.norm(words)), key, value, _HEADS))
        result: Tensor = self.think(words + nn.functional.dropout(seen, _DROPOUT, self.training), mask)
        return result


class FreeHead(nn.Module):
    """Patches of zeros stand for a withheld image."""

    def __init__(self, word_width: int, patch_width: int, patch_count: int, answers: int) -> None:
        super().__init__()
        self.word_width = word_width
        self.read = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(word_width, _WIDTH), nn.LayerNorm(_WIDTH))
        self.understand = Block(_WIDTH, _HEADS, hidden=2 * _WIDTH, norm_first=True)
        self.see = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(patch_width, _WIDTH), nn.LayerNorm(_WIDTH))
        self.places = nn.Parameter(0.5 * _grid_waves(round(patch_count**0.5)))
        self.looks = nn.ModuleList(_Look() for _ in range(_DEPTH))
        self.answer = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Dropout(_DROPOUT), nn.Linear(_WIDTH, answers))

    def forward(self, words: Tensor, patches: Tensor, mask: Tensor | None = None) -> Tensor:
        words = self.understand(self.read(words), mask)
        patches = self.see(patches) + self.places
        for look in self.looks:
            words = look(words, patches, mask)
        pooled = (
            words.mean(1) if mask is None else (words * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        )
        logits: Tensor = self.answer(pooled)
        return logits.float()


def _grid_waves(side: int) -> Tensor:
    """Smooth position codes, so that "left" is learned for a half of the picture and not patch by patch."""
    places = torch.cartesian_prod(*2 * [torch.linspace(-1, 1, side)])
    return torch.sin(places @ (1.5 * torch.randn(2, _WIDTH)) + 2 * torch.pi * torch.rand(_WIDTH))

"""Transformer parts, written plainly so that they export to small, quick ONNX graphs."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from radvqa.errors import ModelError

HEAD_WIDTH = 64


def pretrained_file(model: str, name: str) -> str:
    """A file of a model given by its hub name or its folder."""
    if Path(model).is_dir():
        return str(Path(model) / name)
    try:
        return hf_hub_download(model, name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{model} is no folder, and cannot be downloaded: {str(error).splitlines()[0]}"
        ) from None


def pretrained_weights(model: str) -> dict[str, Tensor]:
    return {
        name: value.float() for name, value in load_file(pretrained_file(model, "model.safetensors")).items()
    }


def half_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is several times slower than float32."""
    native = device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def whitening_of(centred: Tensor, shrinkage: float) -> Tensor:
    """A map that gives the rare directions, which tell cases apart, as much say as modality and plane."""
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
    whitening: Tensor = directions / (variances.clamp(0) + shrinkage * variances.mean() + 1e-6).sqrt()
    return whitening


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    width = int(query.shape[-1])
    query, key, value = (
        part.reshape(part.shape[0], -1, heads, width // heads).transpose(1, 2) for part in (query, key, value)
    )
    visible = None if mask is None else mask[:, None, None, :]
    return functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)


class Block(nn.Module):
    """Self-attention and a feed-forward layer. ViT normalises before each, BERT after."""

    def __init__(self, width: int, heads: int, *, hidden: int, norm_first: bool, drop: float = 0.0) -> None:
        super().__init__()
        self.heads, self.norm_first, self.drop = heads, norm_first, drop
        self.norm1, self.norm2 = nn.LayerNorm(width, eps=1e-6), nn.LayerNorm(width, eps=1e-6)
        self.qkv, self.project = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        if self.norm_first:
            tokens = tokens + self._dropped(self._attention(self.norm1(tokens), mask))
            return tokens + self._dropped(self._feed_forward(self.norm2(tokens)))
        tokens = self.norm1(
            tokens + functional.dropout(self._attention(tokens, mask), self.drop, self.training)
        )
        thought = functional.dropout(self._feed_forward(tokens), self.drop, self.training)
        result: Tensor = self.norm2(tokens + thought)
        return result

    def _attention(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.qkv(tokens).split(self.project.in_features, dim=-1)
        attended: Tensor = self.project(attend(query, key, value, self.heads, mask))
        return attended

    def _feed_forward(self, tokens: Tensor) -> Tensor:
        result: Tensor = self.contract(functional.gelu(self.expand(tokens)))
        return result

    def _dropped(self, branch: Tensor) -> Tensor:
        """Stochastic depth: the whole branch goes for some rows."""
        if not (self.training and self.drop):
            return branch
        return branch * functional.dropout(torch.ones_like(branch[:, :1, :1]), self.drop)

    def load(self, weights: dict[str, Tensor], prefix: str, attention: str, **sources: str) -> None:
        """Take pretrained weights; `sources` maps each of our layers to theirs."""
        state = {}
        for kind in ("weight", "bias"):
            parts = [weights[f"{prefix}{attention}.{part}.{kind}"] for part in ("query", "key", "value")]
            state[f"qkv.{kind}"] = torch.cat(parts)
            state |= {
                f"{ours}.{kind}": weights[f"{prefix}{theirs}.{kind}"] for ours, theirs in sources.items()
            }
        self.load_state_dict(state)

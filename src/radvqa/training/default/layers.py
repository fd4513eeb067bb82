"""Transformer parts, written plainly so that they export to small, quick ONNX graphs."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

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
    # On a CPU this trains three times as fast as the fused kernel.
    scores = (query * (width // heads) ** -0.5) @ key.transpose(2, 3)
    if mask is not None:
        scores = scores.masked_fill(~mask[:, None, None, :], -1e4)
    attended: Tensor = scores.softmax(-1) @ value
    return attended.transpose(1, 2).flatten(2)


class Block(nn.Module):
    """Self-attention and a feed-forward layer. ViT normalises before each, BERT after."""

    def __init__(self, width: int, heads: int, *, hidden: int, norm_first: bool) -> None:
        super().__init__()
        self.heads, self.norm_first = heads, norm_first
        self.norm1, self.norm2 = nn.LayerNorm(width, eps=1e-6), nn.LayerNorm(width, eps=1e-6)
        self.qkv, self.project = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        if self.norm_first:
            tokens = tokens + self._attention(self.norm1(tokens), mask)
            return tokens + self._feed_forward(self.norm2(tokens))
        tokens = self.norm1(tokens + self._attention(tokens, mask))
        result: Tensor = self.norm2(tokens + self._feed_forward(tokens))
        return result

    def _attention(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.qkv(tokens).split(self.project.in_features, dim=-1)
        attended: Tensor = self.project(attend(query, key, value, self.heads, mask))
        return attended

    def _feed_forward(self, tokens: Tensor) -> Tensor:
        result: Tensor = self.contract(functional.gelu(self.expand(tokens)))
        return result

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

    def scale_layers(self, attention: Tensor, feed_forward: Tensor) -> None:
        for layer, scale in ((self.project, attention), (self.contract, feed_forward)):
            for kind in ("weight", "bias"):
                parametrize.register_parametrization(layer, kind, _Scaled(scale))
                # Registering assumes that the values were already scaled.
                layer.get_parameter(f"parametrizations.{kind}.original").data = getattr(layer, kind).detach()


class _Scaled(nn.Module):
    """DINOv2's layer scale, applied to a layer's weights, so that the exported graph has no step for it."""

    def __init__(self, scale: Tensor) -> None:
        super().__init__()
        self.register_buffer("scale", scale)

    def forward(self, values: Tensor) -> Tensor:
        return values * self._shaped(values)

    def right_inverse(self, values: Tensor) -> Tensor:
        return values / self._shaped(values)

    def _shaped(self, like: Tensor) -> Tensor:
        return self.get_buffer("scale")[:, None] if like.ndim == 2 else self.get_buffer("scale")

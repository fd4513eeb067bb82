"""The image encoders: the small one that ships, and the larger ones that teach it."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from radvqa.facts.vocabulary import AXES, VALUES
from radvqa.training.default.layers import HEAD_WIDTH, Block, pretrained_file, pretrained_weights

IMAGE_SIZE = 224
AXIS_SIZES = [len(leaves) for leaves in AXES.values()]
_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


class Dino(nn.Module):
    """DINOv2. Averaging 2 x 2 patches after `merge_after` blocks makes the rest four times cheaper."""

    def __init__(self, name: str, merge_after: int | None = None, drop: float = 0.1) -> None:
        super().__init__()
        weights = pretrained_weights(name)
        kernel = weights["embeddings.patch_embeddings.projection.weight"]
        self.width, self.patch, self.merge_after = kernel.shape[0], kernel.shape[-1], merge_after
        self.side = IMAGE_SIZE // self.patch
        self.embed = nn.Linear(3 * self.patch**2, self.width)
        self.embed.load_state_dict(
            {
                "weight": kernel.permute(0, 2, 3, 1).flatten(1),
                "bias": weights["embeddings.patch_embeddings.projection.bias"],
            }
        )
        positions = weights["embeddings.position_embeddings"]
        self.summary = nn.Parameter(weights["embeddings.cls_token"] + positions[:, :1])
        trained_side = round((positions.shape[1] - 1) ** 0.5)
        grid = positions[:, 1:].reshape(1, trained_side, trained_side, -1).permute(0, 3, 1, 2)
        grid = functional.interpolate(grid, size=self.side, mode="bicubic")
        self.positions = nn.Parameter(grid.flatten(2).transpose(1, 2).contiguous())
        depth = sum(key.endswith("norm1.weight") for key in weights)
        self.blocks = nn.ModuleList(
            self._block(weights, index, drop * index / depth) for index in range(depth)
        )
        self.norm = nn.LayerNorm(self.width, eps=1e-6)
        self.norm.load_state_dict({kind: weights[f"layernorm.{kind}"] for kind in ("weight", "bias")})
        self.register_buffer("mean", (255 * _MEAN).repeat(self.patch**2))
        self.register_buffer("scale", (1 / (255 * _DEVIATION)).repeat(self.patch**2))

    def _block(self, weights: dict[str, Tensor], index: int, drop: float) -> Block:
        prefix = f"encoder.layer.{index}."
        block = Block(self.width, self.width // HEAD_WIDTH, hidden=4 * self.width, norm_first=True, drop=drop)
        block.load(
            weights, prefix, "attention.attention",
            norm1="norm1", norm2="norm2", project="attention.output.dense",
            expand="mlp.fc1", contract="mlp.fc2",
        )  # fmt: skip
        for layer, scale in ((block.project, "layer_scale1"), (block.contract, "layer_scale2")):
            scaled = _Scaled(weights[f"{prefix}{scale}.lambda1"])
            for kind in ("weight", "bias"):
                parametrize.register_parametrization(layer, kind, scaled)
        return block

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """From pixels (batch, row, column, colour) in 0..255, the embedding and the patches."""
        patches = pixels.reshape(-1, self.side, self.patch, self.side, 3 * self.patch).transpose(2, 3)
        patches = patches.reshape(-1, self.side**2, 3 * self.patch**2).float()
        tokens = self.embed((patches - self.get_buffer("mean")) * self.get_buffer("scale")) + self.positions
        tokens = torch.cat([self.summary.expand(tokens.shape[0], -1, -1), tokens], dim=1)
        for index, block in enumerate(self.blocks):
            if index == self.merge_after:
                groups = tokens[:, 1:].reshape(-1, self.side // 2, 2, self.side // 2, 2, self.width)
                merged = groups.mean(2).mean(3).reshape(-1, self.side**2 // 4, self.width)
                tokens = torch.cat([tokens[:, :1], merged], dim=1)
            tokens = block(tokens)
        tokens = self.norm(tokens)
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=-1), tokens[:, 1:]


class _Scaled(nn.Module):
    """DINOv2's layer scale, applied to a layer's weights, so that the exported graph has no step for it."""

    def __init__(self, scale: Tensor) -> None:
        super().__init__()
        self.register_buffer("scale", scale)

    def forward(self, values: Tensor) -> Tensor:
        scale = self.get_buffer("scale")
        return values * (scale[:, None] if values.ndim == 2 else scale)


class Siglip(nn.Module):
    def __init__(self, name: str) -> None:
        from transformers import SiglipVisionModel

        super().__init__()
        self.network = SiglipVisionModel.from_pretrained(name, dtype=torch.float32)
        self.width: int = self.network.config.hidden_size

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        result = self.network(pixel_values=pixels.permute(0, 3, 1, 2) / 127.5 - 1)
        parts = (result.pooler_output, result.last_hidden_state.mean(1))
        embedding = torch.cat([functional.layer_norm(part, (self.width,)) for part in parts], dim=-1)
        return embedding, result.last_hidden_state


def teacher_backbone(name: str) -> Dino | Siglip:
    kind = json.loads(Path(pretrained_file(name, "config.json")).read_bytes())["model_type"]
    return Dino(name) if kind == "dinov2" else Siglip(name)


class Seen(NamedTuple):
    leaves: Tensor  # the logits of every axis, side by side
    radiology: Tensor
    embedding: Tensor
    patches: Tensor


class ImageModel(nn.Module):
    """An encoder with heads for the facts, for being a radiology image, and for named diagnoses."""

    def __init__(self, backbone: Dino | Siglip, diagnoses: int) -> None:
        super().__init__()
        self.backbone = backbone
        leaves = [(axis, leaf) for axis in AXES for leaf in AXES[axis]]
        # A leaf's logit adds those of the values that hold it, so a rare leaf learns from its relatives.
        holds = [
            [axis == value.axis and leaf in value.leaves for axis, leaf in leaves]
            for value in VALUES.values()
        ]
        self.register_buffer("holds", torch.cat([torch.tensor(holds).float(), torch.eye(len(leaves))]))
        self.facts = nn.Linear(2 * backbone.width, len(VALUES) + len(leaves))
        self.radiology = nn.Linear(2 * backbone.width, 1)
        self.diagnoses = nn.Parameter(0.02 * torch.randn(diagnoses, 2 * backbone.width))
        nn.init.zeros_(self.facts.weight)

    def forward(self, pixels: Tensor) -> Seen:
        embedding, patches = self.backbone(pixels)
        leaves = self.facts(embedding) @ self.get_buffer("holds") / 2
        return Seen(leaves.float(), self.radiology(embedding)[:, 0].float(), embedding.float(), patches)

    def diagnosis_logits(self, embedding: Tensor) -> Tensor:
        return (20 * functional.normalize(embedding) @ functional.normalize(self.diagnoses).T).float()

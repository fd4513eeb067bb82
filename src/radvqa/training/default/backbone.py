"""DINOv2, with its patches merged part of the way up."""

from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.nn import functional

from radvqa.errors import ModelError
from radvqa.training.default.layers import HEAD_WIDTH, Block, pretrained_weights

IMAGE_SIZE = 224
_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


class Tokens(NamedTuple):
    embedding: Tensor
    patches: Tensor  # the last block's, after merging
    fine: Tensor  # from just before merging


class Backbone(nn.Module):
    """Averaging 2 x 2 patches after `merge_after` blocks makes the rest four times cheaper."""

    def __init__(self, name: str, merge_after: int) -> None:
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
        self.positions = nn.Parameter(_resized(positions[:, 1:], self.side).contiguous())
        depth = sum(key.endswith("norm1.weight") for key in weights)
        self.blocks = nn.ModuleList(self._block(weights, index) for index in range(depth))
        self.norm = nn.LayerNorm(self.width, eps=1e-6)
        self.norm.load_state_dict({kind: weights[f"layernorm.{kind}"] for kind in ("weight", "bias")})
        self.register_buffer("mean", (255 * _MEAN).repeat(self.patch**2))
        self.register_buffer("scale", (1 / (255 * _DEVIATION)).repeat(self.patch**2))

    def _block(self, weights: dict[str, Tensor], index: int) -> Block:
        prefix = f"encoder.layer.{index}."
        block = Block(self.width, self.width // HEAD_WIDTH, hidden=4 * self.width, norm_first=True)
        block.load(
            weights, prefix, "attention.attention",
            norm1="norm1", norm2="norm2", project="attention.output.dense",
            expand="mlp.fc1", contract="mlp.fc2",
        )  # fmt: skip
        block.scale_layers(*(weights[f"{prefix}layer_scale{number}.lambda1"] for number in (1, 2)))
        return block

    def forward(self, pixels: Tensor) -> Tokens:
        """From pixels (batch, row, column, colour) in 0..255."""
        side = int(pixels.shape[1]) // self.patch
        patches = pixels.reshape(-1, side, self.patch, side, 3 * self.patch).transpose(2, 3)
        patches = patches.reshape(-1, side**2, 3 * self.patch**2).float()
        positions = self.positions if side == self.side else _resized(self.positions, side)
        tokens = self.embed((patches - self.get_buffer("mean")) * self.get_buffer("scale")) + positions
        tokens = torch.cat([self.summary.expand(tokens.shape[0], -1, -1), tokens], dim=1)
        for index, block in enumerate(self.blocks):
            if index == self.merge_after:
                fine = tokens[:, 1:]
                merged = fine.reshape(-1, side // 2, 2, side // 2, 2, self.width).mean(2).mean(3)
                tokens = torch.cat([tokens[:, :1], merged.flatten(1, 2)], dim=1)
            tokens = block(tokens)
        tokens = self.norm(tokens)
        return Tokens(torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=-1), tokens[:, 1:], fine)

    @torch.no_grad()
    def start_from(self, graph_file: Path) -> None:
        """Take the weights of an exported encoder that came from the same pretrained model."""
        graph = onnx.load(graph_file).graph
        stored = {array.name: torch.tensor(to_array(array)).float() for array in graph.initializer}
        for node in graph.node:
            if node.op_type == "MatMulInteger":
                layer, matrix = ".".join(node.name.split("/")[1:-1]), node.input[1].removesuffix("quantized")
                whole = stored[f"{matrix}quantized"] - stored[f"{matrix}zero_point"]
                stored[f"{layer}.weight"] = (whole * stored[f"{matrix}scale"]).T
        for name, parameter in self.named_parameters():
            *path, kind = name.replace(".parametrizations", "").removesuffix(".original").split(".")
            value = stored.get(".".join(["backbone", *path, kind]))
            if value is None or value.shape != parameter.shape:
                raise ModelError(f"{graph_file}: does not fit the image model, at {name}")
            # Assigning to a scaled layer takes the scale out again.
            setattr(
                self.get_submodule(".".join(path)),
                kind,
                value.contiguous() if name.endswith(".original") else nn.Parameter(value.contiguous()),
            )


def _resized(grid: Tensor, side: int) -> Tensor:
    planes = grid.unflatten(1, (round(grid.shape[1] ** 0.5), -1)).permute(0, 3, 1, 2)  # type: ignore[no-untyped-call]
    return functional.interpolate(planes, size=side, mode="bicubic").flatten(2).transpose(1, 2)

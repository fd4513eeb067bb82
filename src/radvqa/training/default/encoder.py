"""The image encoder: a backbone, and a module for each kind of head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.model.schema import Head
from radvqa.training.default.backbone import Backbone, Tokens

_LOCAL_WIDTH = 320


class OneOf(nn.Module):
    """A class's logit adds those of the concepts that it implies, so a rare one learns from its relatives."""

    def __init__(self, head: Head, width: int) -> None:
        super().__init__()
        shared = [torch.from_numpy(head.masks[concept]).float() for concept in sorted(head.masks)]
        self.register_buffer("implies", torch.cat([torch.stack(shared), torch.eye(len(head.classes))]) / 2)
        self.linear = nn.Linear(width, len(shared) + len(head.classes))
        nn.init.zeros_(self.linear.weight)

    def forward(self, embedding: Tensor) -> Tensor:
        logits: Tensor = self.linear(embedding) @ self.get_buffer("implies")
        return logits.float()


class EachOf(nn.Module):
    """A map for each class, and its presence, from the embedding and the features that the map picks out."""

    def __init__(self, head: Head, width: int) -> None:
        super().__init__()
        self.count = len(head.classes)
        self.local, self.whole = nn.Linear(_LOCAL_WIDTH, 2 * self.count), nn.Linear(width, self.count)
        nn.init.zeros_(self.whole.weight)
        nn.init.constant_(self.whole.bias, -2.5)

    def forward(self, embedding: Tensor, local: Tensor) -> tuple[Tensor, Tensor]:
        places, evidence = self.local(local).float().transpose(1, 2).split(self.count, dim=1)
        return self.whole(embedding).float() + (places.softmax(-1) * evidence).sum(-1), places


class LocalFeatures(nn.Module):
    """Joins the fine patches, which know where, to the last ones, which know what."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _LOCAL_WIDTH))
        self.coarse = nn.Linear(width, _LOCAL_WIDTH)
        self.mix = nn.Conv2d(_LOCAL_WIDTH, _LOCAL_WIDTH, 3, padding=1, groups=_LOCAL_WIDTH)

    def forward(self, tokens: Tokens) -> Tensor:
        side = round(int(tokens.fine.shape[1]) ** 0.5)
        fine = self.fine(tokens.fine).unflatten(1, (side, side)).permute(0, 3, 1, 2)
        coarse = self.coarse(tokens.patches).unflatten(1, (side // 2, side // 2)).permute(0, 3, 1, 2)
        joined = functional.gelu(fine + functional.interpolate(coarse, (side, side), mode="bilinear"))
        return (joined + functional.gelu(self.mix(joined))).flatten(2).transpose(1, 2)


class Encoder(nn.Module):
    """Its outputs have the names that the exported graph's have."""

    def __init__(self, backbone: Backbone, heads: Sequence[Head]) -> None:
        super().__init__()
        width = 2 * backbone.width
        self.backbone, self.schema, self.local = backbone, heads, LocalFeatures(backbone.width)
        self.radiology = nn.Linear(width, 1)
        self.heads = nn.ModuleList((OneOf if h.kind == "one-of" else EachOf)(h, width) for h in heads)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        tokens = self.backbone(pixels)
        local = self.local(tokens)
        outputs = {"embedding": tokens.embedding, "patches": tokens.patches}
        outputs["radiology"] = self.radiology(tokens.embedding)[:, 0].float()
        for head, module in zip(self.schema, self.heads, strict=True):
            if head.kind == "one-of":
                outputs[head.name] = module(tokens.embedding)
            else:
                outputs[head.name], outputs[head.map_name] = module(tokens.embedding, local)
        return outputs

"""The head that names a diagnosis. Most have one training image, so similar images vote."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.training.default.layers import whitening_of

_SHRINKAGE = 0.03


def lesion_features(outputs: Mapping[str, Tensor], abnormality: int) -> Tensor:
    """The embedding, and the patches where the abnormality seems to be."""
    patches = outputs["patches"]
    side = round(int(patches.shape[1]) ** 0.5)
    shares = outputs["findings.map"][:, abnormality].softmax(-1).reshape(-1, 1, 2 * side, 2 * side)
    pooled = (4 * functional.avg_pool2d(shares, 2).flatten(2) @ patches)[:, 0]
    return torch.cat([outputs["embedding"], pooled], dim=1)


class DiagnosisHead(nn.Module):
    def __init__(self, features: Tensor, labels: Tensor, count: int) -> None:
        super().__init__()
        self.count = count
        self.mean = nn.Parameter(features.mean(0))
        centred = features - self.mean
        whitening = whitening_of(centred, _SHRINKAGE)
        self.similarity = nn.Parameter(whitening @ functional.normalize(centred @ whitening).T)
        self.register_buffer("labels", labels[None])

    def forward(self, features: Tensor) -> Tensor:
        votes = ((features - self.mean) @ self.similarity).relu() ** 2
        return (torch.full((1, self.count), 1e-6).scatter_add(1, self.get_buffer("labels"), votes)).log()

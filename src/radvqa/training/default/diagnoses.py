"""The head that names a diagnosis. Most have one training image, so similar images vote."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.training.default.layers import whitening_of

_SHRINKAGE = 0.03


class DiagnosisHead(nn.Module):
    def __init__(self, embeddings: Tensor, labels: Tensor, count: int) -> None:
        """`labels` is -1 for an image with no diagnosis."""
        super().__init__()
        self.count = count
        self.mean = nn.Parameter(embeddings.mean(0))
        centred = embeddings - self.mean
        whitening = whitening_of(centred, _SHRINKAGE)
        voters = (labels >= 0) if (labels >= 0).any() else torch.ones_like(labels, dtype=torch.bool)
        self.similarity = nn.Parameter(whitening @ functional.normalize(centred[voters] @ whitening).T)
        self.register_buffer("labels", labels[voters].clamp(0)[None])

    def forward(self, embedding: Tensor) -> Tensor:
        votes = ((embedding - self.mean) @ self.similarity).relu() ** 3
        return (torch.full((1, self.count), 1e-6).scatter_add(1, self.get_buffer("labels"), votes)).log()

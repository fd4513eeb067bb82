"""Learning from the teachers: their beliefs, and their embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.training.default.layers import half_precision, whitening_of
from radvqa.training.default.vision import AXIS_SIZES, IMAGE_SIZE, ImageModel, Seen

_SHRINKAGE = 0.5


class Imitation:
    """`adapters` map the student's embedding to each teacher's, and are trained along with it."""

    def __init__(
        self, student: ImageModel, teachers: Sequence[ImageModel], pictures: Tensor, weight: float
    ) -> None:
        self._student, self._teachers, self._weight = student, teachers, weight
        width = student.facts.in_features
        self.adapters = nn.ModuleList(nn.Linear(width, teacher.facts.in_features) for teacher in teachers)
        self._whitenings = []
        for teacher in teachers:
            embeddings = _embeddings(teacher, pictures)
            mean = embeddings.mean(0)
            self._whitenings.append((mean, whitening_of(embeddings - mean, _SHRINKAGE)))

    def loss(self, seen: Seen, pixels: Tensor) -> Tensor:
        with torch.no_grad():
            lessons = [teacher(pixels) for teacher in self._teachers]
            opinions = zip(*map(_logits, self._teachers, lessons), strict=True)
            agreed = [torch.stack(logits).softmax(-1).mean(0) for logits in opinions]
        losses = list(map(functional.cross_entropy, _logits(self._student, seen), agreed))
        for adapter, lesson, (mean, whitening) in zip(self.adapters, lessons, self._whitenings, strict=True):
            alike = functional.cosine_similarity(
                adapter(seen.embedding), (lesson.embedding - mean) @ whitening
            )
            losses.append(self._weight / len(lessons) * (1 - alike).mean())
        return torch.stack(losses).sum()


def _logits(model: ImageModel, seen: Seen) -> list[Tensor]:
    return [*torch.split(seen.leaves, AXIS_SIZES, 1), model.diagnosis_logits(seen.embedding)]


@torch.no_grad()
def _embeddings(teacher: ImageModel, pictures: Tensor) -> Tensor:
    parts = []
    for part in torch.split(pictures, 64):
        resized = functional.interpolate(part.permute(0, 3, 1, 2).float(), IMAGE_SIZE, mode="bilinear")
        with half_precision(pictures.device):
            parts.append(teacher(resized.permute(0, 2, 3, 1)).embedding)
    return torch.cat(parts)

"""Training the question generator on frozen features (sections 3.2 and 4.3)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from radvqa.images import read_image
from radvqa.metrics.captions import tokenize
from radvqa.papers.encoders import ImageEncoder
from radvqa.papers.vocabulary import Vocabulary
from radvqa.papers.vqg.augmentation import Question
from radvqa.papers.vqg.network import MAX_QUESTION_WORDS, Losses, QuestionNetwork, Sizes
from radvqa.papers.vqg.variants import VARIANTS
from radvqa.training.default.layers import half_precision
from radvqa.training.loop import History, Training, find_device, shuffled_batches

Features = Mapping[tuple[Path, str], Tensor]


@dataclass(frozen=True)
class Settings:
    """With `steps`, an epoch is that many random batches, so that runs on unequal data cost the same."""

    epochs: int = 40
    batch: int = 32
    learning_rate: float = 1e-4
    dropout: float = 0.3
    generation_weight: float = 1.0
    divergence_weight: float = 0.001
    reconstruction_weight: float = 0.001
    patience: int = 4
    steps: int | None = None
    seed: int = 0
    device: str = "cpu"
    sizes: Sizes = field(default_factory=Sizes)

    def total(self, losses: Losses) -> Tensor:
        """Equation 6."""
        return (
            self.generation_weight * losses.generation.mean()
            + self.divergence_weight * losses.divergence.mean()
            + self.reconstruction_weight * losses.reconstruction.mean()
        )


def variant_features(encoder: ImageEncoder, questions: Iterable[Question]) -> Features:
    """Features by image and variant, through the cache."""
    wanted = defaultdict(set)
    for question in questions:
        wanted[question.image].add(question.variant)
    features = {}
    for image, variants in tqdm(wanted.items(), desc="image features", unit="image", mininterval=2):
        picture = read_image(image).picture
        for variant in variants:
            features[image, variant] = encoder.cached_features(VARIANTS[variant](picture), half=True)
    return features


def train_asker(
    train: Sequence[Question],
    validation: Sequence[Question],
    features: Features,
    settings: Settings,
    checkpoint: Path | None = None,
    judge: Callable[[QuestionNetwork], float] | None = None,
) -> tuple[QuestionNetwork, History]:
    """The network of lowest validation loss: the generation term alone, or else what `judge` gives."""
    torch.manual_seed(settings.seed)
    device = find_device(settings.device)
    table = torch.stack(list(features.values())).to(device)
    row_of = {key: row for row, key in enumerate(features)}
    vocabulary = Vocabulary.of(map(_words, train))
    sizes = replace(settings.sizes, image=table.shape[1])
    network = QuestionNetwork(vocabulary, sizes, settings.dropout).to(device)

    questions = [*train, *validation]
    images = torch.tensor([row_of[question.image, question.variant] for question in questions])
    sentences = vocabulary.encode(map(_words, questions))
    held_out = torch.split(torch.arange(len(train), len(questions)), 256)

    def losses(batch: Tensor) -> Losses:
        with half_precision(device):
            return Losses(*network(table[images[batch].to(device, non_blocking=True)], sentences[batch]))

    def batches() -> Iterable[Tensor]:
        if settings.steps:
            return torch.randint(len(train), (settings.steps, settings.batch))
        return shuffled_batches(len(train), settings.batch)

    def validate() -> float:
        if judge:
            return judge(network)
        return torch.cat([losses(batch).generation for batch in held_out]).mean().item()

    history = Training(
        name="paper-vqg",
        model=network,
        optimizer=torch.optim.Adam(network.parameters(), lr=settings.learning_rate, fused=True),
        batches=batches,
        loss=lambda batch: settings.total(losses(batch)),
        epochs=settings.epochs,
        seed=settings.seed,
        validate=validate,
        patience=settings.patience,
        checkpoint=checkpoint,
    ).run()
    return network, history


def _words(question: Question) -> list[str]:
    return tokenize(question.text)[:MAX_QUESTION_WORDS]

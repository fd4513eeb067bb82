"""Training the answerer on frozen features (sections 3.4 and 4)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.optim.lr_scheduler import ReduceLROnPlateau

from radvqa.datasets import Example
from radvqa.metrics.captions import tokenize
from radvqa.papers.vocabulary import MARKERS, Vocabulary
from radvqa.papers.vqa.network import MAX_ANSWER_WORDS, AnswerNetwork, Sizes, answer_words
from radvqa.papers.word_vectors import WordVectors
from radvqa.training.loop import History, Training, find_device, shuffled_batches


@dataclass(frozen=True)
class Settings:
    """The rate falls tenfold after over `plateau` epochs with no better loss; `patience` ends the run."""

    epochs: int = 100
    batch: int = 535
    learning_rate: float = 1e-3
    dropout: float = 0.3
    plateau: int = 2
    patience: int = 5
    seed: int = 0
    device: str = "cpu"
    sizes: Sizes = field(default_factory=Sizes)


def train_answerer(
    train: Sequence[Example],
    validation: Sequence[Example],
    features: Mapping[Path, Tensor],
    vectors: WordVectors,
    settings: Settings,
    checkpoint: Path | None = None,
) -> tuple[AnswerNetwork, History]:
    """The network of lowest validation loss. `features` are those of `ImageEncoder.features_of`."""
    torch.manual_seed(settings.seed)
    network = _new_network(train, len(features[train[0].image]), vectors, settings)
    network.to(find_device(settings.device))
    rows, held_out = (_tensors(examples, features, network) for examples in (train, validation))

    def validation_loss() -> float:
        batches = zip(*(torch.split(column, settings.batch) for column in held_out), strict=True)
        return torch.cat([network(*batch) for batch in batches]).mean().item()

    # The paper names no smoothing constant; this is RMSprop's original one.
    optimizer = torch.optim.RMSprop(network.parameters(), lr=settings.learning_rate, alpha=0.9, eps=1e-7)
    history = Training(
        name="paper-vqa",
        model=network,
        optimizer=optimizer,
        batches=lambda: shuffled_batches(len(train), settings.batch),
        loss=lambda batch: network(*(column[batch] for column in rows)).mean(),
        epochs=settings.epochs,
        seed=settings.seed,
        validate=validation_loss,
        scheduler=ReduceLROnPlateau(optimizer, factor=0.1, patience=settings.plateau),
        patience=settings.patience,
        checkpoint=checkpoint,
    ).run()
    return network, history


def predict(
    network: AnswerNetwork, examples: Sequence[Example], features: Mapping[Path, Tensor], width: int = 1
) -> list[str]:
    """The best answer to each example, by greedy search or a wider beam."""
    answers = []
    for start in range(0, len(examples), 256):
        batch = examples[start : start + 256]
        images = torch.stack([features[example.image] for example in batch])
        beams = network.answer(images, [example.question for example in batch], width)
        answers += [beam[0].text for beam in beams]
    return answers


def _new_network(
    train: Sequence[Example], feature_size: int, vectors: WordVectors, settings: Settings
) -> AnswerNetwork:
    questions = Vocabulary.of(tokenize(example.question) for example in train)
    answers = Vocabulary.of(map(_target, train))
    sizes = replace(settings.sizes, image=feature_size, word=vectors.matrix.shape[1])
    network = AnswerNetwork(questions, answers, sizes, settings.dropout)
    for table, vocabulary in ((network.question_vectors, questions), (network.answer_vectors, answers)):
        for number, word in enumerate(vocabulary.words, MARKERS):
            table.weight[number] = vectors.vector(word)
    return network


def _target(example: Example) -> list[str]:
    return answer_words(example.answers[0])[:MAX_ANSWER_WORDS]


def _tensors(
    examples: Sequence[Example], features: Mapping[Path, Tensor], network: AnswerNetwork
) -> tuple[Tensor, Tensor, Tensor]:
    return (
        torch.stack([features[example.image] for example in examples]),
        network.questions.encode(tokenize(example.question) for example in examples),
        network.answers.encode(map(_target, examples)),
    )

"""The variational auto-encoder of the paper's Figure 1 and section 3.2."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from radvqa.papers.search import State, beam_search, lstm_step
from radvqa.papers.vocabulary import UNKNOWN, Vocabulary, after_start, word_counts
from radvqa.papers.vqg.augmentation import as_question

MAX_QUESTION_WORDS = 20


@dataclass(frozen=True)
class Sizes:
    """The paper gives none but the image's. These are from its authors' code."""

    image: int = 2048
    latent: int = 100
    hidden: int = 512


class Losses(NamedTuple):
    """The terms of equation 6: one a word for generation, one an image for the others."""

    generation: Tensor
    divergence: Tensor
    reconstruction: Tensor


class QuestionNetwork(nn.Module):
    """The decoder sees the image through the latent alone."""

    def __init__(self, vocabulary: Vocabulary, sizes: Sizes, dropout: float = 0) -> None:
        super().__init__()
        self.vocabulary, self.sizes = vocabulary, sizes
        self.encoder = _perceptron(sizes.image, sizes.hidden, 2 * sizes.latent)
        self.reconstructor = _perceptron(sizes.latent, sizes.hidden, sizes.image)
        self.from_latent = nn.Linear(sizes.latent, sizes.hidden)
        self.embedding = nn.Embedding(len(vocabulary), sizes.hidden)
        self.decoder = nn.LSTM(sizes.hidden, sizes.hidden, batch_first=True)
        self.to_words = nn.Linear(sizes.hidden, len(vocabulary))
        self.dropout = nn.Dropout(dropout)

    def posterior(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and standard deviation of q(z|v)."""
        mean, log_variance = self.encoder(features).float().chunk(2, dim=1)
        return mean, (log_variance / 2).exp()

    def forward(self, features: Tensor, questions: Tensor) -> Losses:
        """`questions` is a CPU tensor from the Vocabulary. Outside training, the latent is its mean."""
        rows, places, batch_sizes = _packed_places(questions)
        parts = (rows, after_start(questions)[rows, places], questions[rows, places])
        rows, before, words = (part.to(features.device, non_blocking=True) for part in parts)
        mean, deviation = self.posterior(features)
        latent = mean + torch.randn_like(mean) * deviation if self.training else mean  # Equation 4
        inputs = self.dropout(self.embedding(before)) + self.from_latent(latent)[rows]
        states = self.decoder(PackedSequence(inputs, batch_sizes))[0].data
        known = words != UNKNOWN
        logits = self.to_words(self.dropout(states[known]))
        return Losses(
            generation=nn.functional.cross_entropy(logits, words[known], reduction="none"),
            divergence=((mean**2 + deviation**2 - 1) / 2 - deviation.log()).sum(dim=1),
            reconstruction=(features - self.reconstructor(latent)).norm(dim=1),  # Equation 3
        )

    def step(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        context, hidden, cell = state
        hidden, cell = lstm_step(self.decoder, self.embedding(words) + context, hidden, cell)
        return self.to_words(hidden), (context, hidden, cell)

    @torch.no_grad()
    def write(self, latents: Tensor, width: int = 1) -> list[list[str]]:
        """The beam of questions for each latent. Width 1 is equation 5."""
        context = self.from_latent(latents)
        blank = torch.zeros_like(context)
        beams = beam_search(self.step, (context, blank, blank), width, MAX_QUESTION_WORDS)
        return [[as_question(self.vocabulary.decode(found.words)) for found in beam] for beam in beams]

    @torch.no_grad()
    def likeliest(self, features: Tensor) -> list[str]:
        """One question an image: greedy search from the latent's mean."""
        mean, _ = self.posterior(features.to(self.to_words.weight.device))
        return [beam[0] for beam in self.write(mean)]


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _packed_places(questions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Rows and columns of the words and closing ENDs in a PackedSequence's order, and its batch sizes."""
    counts, order = word_counts(questions).sort(descending=True, stable=True)
    inside = torch.arange(int(counts[0]) + 1)[:, None] <= counts
    places, ranks = torch.where(inside)
    return order[ranks], places, inside.sum(dim=1)

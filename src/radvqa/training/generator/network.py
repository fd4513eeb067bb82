"""A conditional variational autoencoder of questions. `model.generating.decoder` is its decoder in NumPy."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.model.generating.decoder import LATENT_WIDTH, REQUESTS
from radvqa.results import DATASET_CATEGORIES

_WORD, _IMAGE, _CONTEXT, _STATE = 48, 16, 64, 128
_FREE_NATS = 0.2  # of each latent dimension; with none, the decoder learns to ignore the latent


class QuestionNetwork(nn.Module):
    """Word 0 starts a sentence and pads it."""

    def __init__(self, words: int, embedding_width: int, belief_width: int) -> None:
        super().__init__()
        self.image = nn.Linear(embedding_width, _IMAGE)
        self.scene = nn.Linear(_IMAGE + belief_width, _STATE)
        self.requests = nn.Embedding(len(REQUESTS), _STATE)
        self.latent = nn.Linear(LATENT_WIDTH, _STATE)
        self.mix = nn.Linear(_STATE, _CONTEXT)
        self.words = nn.Embedding(words, _WORD)
        self.gru = nn.GRU(_WORD + _CONTEXT, _STATE, batch_first=True)
        self.out = nn.Linear(_STATE, words)
        self.posterior = nn.EmbeddingBag(words, 2 * LATENT_WIDTH, mode="sum", padding_idx=0)
        nn.init.zeros_(self.posterior.weight)
        nn.init.normal_(self.requests.weight, std=0.3)

    def forward(
        self, embedding: Tensor, beliefs: Tensor, requests: Tensor, latents: Tensor, words: Tensor
    ) -> Tensor:
        """The state from which `out` predicts each of `words`."""
        image = functional.dropout(self.image(functional.normalize(embedding)), 0.3, self.training)
        summed = self.scene(torch.cat([image, beliefs], 1)) + self.requests(requests) + self.latent(latents)
        context = self.mix(summed.relu()).tanh()
        before = self.words(functional.pad(words, (1, -1)))
        states: Tensor = self.gru(torch.cat([before, context[:, None].expand(-1, words.shape[1], -1)], 2))[0]
        return states

    def loss(self, embedding: Tensor, beliefs: Tensor, requests: Tensor, words: Tensor) -> Tensor:
        mean, log_variance = self.posterior(words).chunk(2, 1)
        sampled = (requests < len(DATASET_CATEGORIES))[:, None]
        latents = sampled * (mean + torch.randn_like(mean) * (log_variance / 2).exp())
        divergence = sampled * (mean**2 + log_variance.exp() - log_variance - 1) / 2
        logits = self.out(self(embedding, beliefs, requests, latents, words)[words > 0])
        surprise = functional.cross_entropy(logits, words[words > 0], reduction="sum") / len(words)
        return torch.add(surprise, divergence.mean(0).clamp(min=_FREE_NATS).sum())

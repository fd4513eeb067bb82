"""Beam search over many inputs at once. Greedy search is a beam of width 1."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from radvqa.errors import QuestionError
from radvqa.papers.vocabulary import END, START, UNKNOWN

# Tensors with one row a sentence. A step maps the last words and the state to logits and the next state.
State = tuple[Tensor, ...]
Step = Callable[[Tensor, State], tuple[Tensor, State]]


@dataclass(frozen=True)
class Hypothesis:
    words: tuple[int, ...]
    probability: float


@torch.no_grad()
def beam_search(step: Step, state: State, width: int, max_words: int) -> list[list[Hypothesis]]:
    """For each row of `state`, up to `width` sentences of 1 to `max_words` words, likeliest first.

    A sentence's score is its probability, END included, with no allowance for length. A finished sentence
    keeps its place in the beam for as long as that score earns it.
    """
    if width < 1:
        raise QuestionError(f"the beam's width must be 1 or more; got {width}")
    inputs, device = len(state[0]), state[0].device
    scores = torch.zeros(inputs, 1, device=device)
    written = torch.full((inputs, 1), START, device=device)
    for length in range(max_words + 1):
        live = (written[:, -1] != END) & scores.flatten().isfinite()
        if not live.any():
            break
        logits, advanced = step(written[live, -1], tuple(part[live] for part in state))
        state = tuple(part.index_put((live,), new) for part, new in zip(state, advanced, strict=True))
        size = logits.shape[1]
        gains = torch.full((len(written), size), -math.inf, device=device)
        gains[:, END] = 0
        gains[live] = _allowed(logits.log_softmax(dim=1), length, max_words)
        candidates = (scores.view(-1, 1) + gains).view(inputs, -1)
        first_beam = torch.arange(inputs, device=device)[:, None] * scores.shape[1]
        scores, chosen = candidates.topk(min(width, candidates.shape[1]))
        parents = (first_beam + chosen // size).flatten()
        written = torch.cat([written[parents], (chosen % size).view(-1, 1)], dim=1)
        state = tuple(part[parents] for part in state)
    sentences = written[:, 1:].reshape(inputs, scores.shape[1], -1).tolist()
    return [
        [
            Hypothesis(tuple(words[: words.index(END)]), math.exp(score))
            for words, score in zip(beam, beam_scores, strict=True)
            if score > -math.inf
        ]
        for beam, beam_scores in zip(sentences, scores.tolist(), strict=True)
    ]


def _allowed(log_probabilities: Tensor, length: int, max_words: int) -> Tensor:
    log_probabilities[:, [START, UNKNOWN]] = -math.inf
    if length == 0:
        log_probabilities[:, END] = -math.inf
    if length == max_words:
        log_probabilities[:, END + 1 :] = -math.inf
    return log_probabilities


def lstm_step(lstm: torch.nn.LSTM, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Advance a one-layer, batch-first LSTM by one word."""
    _, (hidden, cell) = lstm(inputs[:, None], (hidden[None], cell[None]))
    return hidden[0], cell[0]

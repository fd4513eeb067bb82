"""The encoder-decoder of the paper's Figure 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from radvqa.metrics.captions import tokenize
from radvqa.papers.search import State, beam_search, lstm_step
from radvqa.papers.vocabulary import Vocabulary, after_start, places_to_predict, word_counts
from radvqa.results import Candidate

MAX_ANSWER_WORDS = 30


@dataclass(frozen=True)
class Sizes:
    image: int = 1024
    word: int = 200
    question_first: int = 512
    question_second: int = 1024
    answer: int = 1024
    dense: int = 256


def answer_words(answer: str) -> list[str]:
    """Split at spaces alone, so that "ct w/contrast (iv)" can be written back exactly."""
    return answer.lower().split()


class AnswerNetwork(nn.Module):
    """Sentences come in as CPU tensors from a Vocabulary, whatever the network's device."""

    def __init__(self, questions: Vocabulary, answers: Vocabulary, sizes: Sizes, dropout: float = 0) -> None:
        super().__init__()
        self.questions, self.answers, self.sizes = questions, answers, sizes
        # Two frozen tables, filled from the same word vectors (section 3.2).
        self.question_vectors = nn.Embedding.from_pretrained(torch.zeros(len(questions), sizes.word))  # type: ignore[no-untyped-call]
        self.answer_vectors = nn.Embedding.from_pretrained(torch.zeros(len(answers), sizes.word))  # type: ignore[no-untyped-call]
        self.question_first = nn.LSTM(sizes.word, sizes.question_first, batch_first=True)
        self.question_second = nn.LSTM(sizes.question_first, sizes.question_second, batch_first=True)
        self.answer_so_far = nn.LSTM(sizes.word, sizes.answer, batch_first=True)
        self.decoder = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(sizes.image + sizes.question_second + sizes.answer, sizes.dense),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(sizes.dense, len(answers)),
        )

    def question_image(self, features: Tensor, questions: Tensor) -> Tensor:
        """The paper's "QI vector". A question that repeats in the batch is encoded once."""
        distinct, which = torch.unique(questions, dim=0, return_inverse=True)
        first, _ = self.question_first(_embed(self.question_vectors, distinct, word_counts(distinct)))
        _, (last, _) = self.question_second(first)
        return torch.cat([features.to(last.device), last[0, which]], dim=1)

    def forward(self, features: Tensor, questions: Tensor, answers: Tensor) -> Tensor:
        """The cross-entropy of each next word. One LSTM pass over an answer encodes all its prefixes."""
        distinct, which = torch.unique(answers, dim=0, return_inverse=True)
        inputs = _embed(self.answer_vectors, after_start(distinct), word_counts(distinct) + 1)
        prefixes, _ = pad_packed_sequence(self.answer_so_far(inputs)[0], batch_first=True)
        rows, places = places_to_predict(answers)
        encoded = [self.question_image(features, questions)[rows], prefixes[which[rows], places]]
        logits = self.decoder(torch.cat(encoded, dim=1))
        return nn.functional.cross_entropy(logits, answers[rows, places].to(logits.device), reduction="none")

    def step(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        question_image, hidden, cell = state
        hidden, cell = lstm_step(self.answer_so_far, self.answer_vectors(words), hidden, cell)
        return self.decoder(torch.cat([question_image, hidden], dim=1)), (question_image, hidden, cell)

    @torch.no_grad()
    def answer(self, features: Tensor, questions: Sequence[str], width: int = 1) -> list[list[Candidate]]:
        """The beam for each image and question, likeliest answer first (section 3.3)."""
        context = self.question_image(features, self.questions.encode(map(tokenize, questions)))
        blank = context.new_zeros(len(context), self.sizes.answer)
        return [
            [Candidate(" ".join(self.answers.decode(found.words)), found.probability) for found in beam]
            for beam in beam_search(self.step, (context, blank, blank), width, MAX_ANSWER_WORDS)
        ]


def _embed(vectors: nn.Embedding, sentences: Tensor, lengths: Tensor) -> PackedSequence:
    embedded = vectors(sentences.to(vectors.weight.device))
    return pack_padded_sequence(embedded, lengths.clamp(min=1), batch_first=True, enforce_sorted=False)

"""Words to numbers and back."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

END, START, UNKNOWN = 0, 1, 2
MARKERS = 3


class Vocabulary:
    """`words` are numbered after the three markers."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words, MARKERS)}

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> "Vocabulary":
        return cls(sorted({word for sentence in sentences for word in sentence}))

    def __len__(self) -> int:
        return MARKERS + len(self.words)

    def encode(self, sentences: Iterable[Iterable[str]]) -> Tensor:
        """One row a sentence, filled out with END, of which each row has at least one."""
        rows = [torch.tensor([*(self._numbers.get(word, UNKNOWN) for word in s), END]) for s in sentences]
        return pad_sequence(rows, batch_first=True, padding_value=END)

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.words[number - MARKERS] for number in numbers]


def word_counts(sentences: Tensor) -> Tensor:
    return (sentences != END).sum(dim=1)


def after_start(sentences: Tensor) -> Tensor:
    """A decoder's inputs: at each place, the word before it."""
    return torch.nn.functional.pad(sentences[:, :-1], (1, 0), value=START)


def places_to_predict(sentences: Tensor) -> tuple[Tensor, Tensor]:
    """Rows and columns of each word and closing END, less unknown words, which no decoder writes."""
    inside = torch.arange(sentences.shape[1]) <= word_counts(sentences)[:, None]
    rows, columns = torch.where(inside & (sentences != UNKNOWN))
    return rows, columns

"""A question's intent, from the grammar, and its words as vectors, for the free-form head and the styles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from radvqa.model.folder import ModelFolder
from radvqa.model.runtime import Floats, Graph
from radvqa.ontology.intent import Intent
from radvqa.ontology.reading import read_question
from radvqa.ontology.words import clean_question
from radvqa.protocols import check_question
from radvqa.results import Point

if TYPE_CHECKING:
    from tokenizers import BertWordPieceTokenizer

MAX_TOKENS = 128


@dataclass(frozen=True)
class Question:
    """`text` is in its clean form. `at` is the point that was marked on the picture, if any."""

    text: str
    intent: Intent
    at: Point | None = None


def parse(text: str, at: Point | None = None) -> Question:
    check_question(text)
    return Question(clean_question(text), read_question(text, pointed=at is not None), at)


def open_tokenizer(vocabulary: Sequence[str]) -> "BertWordPieceTokenizer":
    from tokenizers import BertWordPieceTokenizer

    tokenizer = BertWordPieceTokenizer({token: index for index, token in enumerate(vocabulary)})
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


class TextEncoder:
    """It is opened on first use, since most questions need only the grammar."""

    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self.words = lru_cache(maxsize=512)(self._words)

    def vector(self, text: str) -> Floats:
        mean: Floats = self.words(text).mean(0)
        return mean / np.linalg.norm(mean)

    def _words(self, text: str) -> Floats:
        tokenizer, graph = self._opened
        return graph({"ids": np.array(tokenizer.encode(text).ids)})["words"]

    @cached_property
    def _opened(self) -> tuple["BertWordPieceTokenizer", Graph]:
        return open_tokenizer(self._folder.tokens()), self._folder.graph("questions")

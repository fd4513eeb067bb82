"""From a question's words to its intent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import BertWordPieceTokenizer

from radvqa.facts.intent import FACT_TOPICS, FORMS, TOPICS, Intent
from radvqa.facts.vocabulary import VALUES
from radvqa.model.runtime import Floats, Graph, softmax
from radvqa.protocols import check_question

GRAPH, TOKENS = "questions.onnx", "tokens.txt"
MAX_TOKENS = 128
_NAMES = tuple(VALUES)


@dataclass(frozen=True, eq=False)
class Question:
    """`clarity` is the probability of the least certain part of `intent`; `words`, a vector a token."""

    text: str
    intent: Intent
    clarity: float
    words: Floats

    @property
    def vector(self) -> Floats:
        mean: Floats = self.words.mean(0)
        return mean / np.linalg.norm(mean)


def open_tokenizer(vocabulary: Sequence[str]) -> BertWordPieceTokenizer:
    tokenizer = BertWordPieceTokenizer({token: index for index, token in enumerate(vocabulary)})
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def clean_question(text: str) -> str:
    """The form in which questions are learned and read. Case, spacing and the last mark carry no meaning."""
    return " ".join(text.lower().encode(errors="replace").decode().split()).rstrip("?.! ") + "?"


class QuestionReader:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = open_tokenizer((folder / TOKENS).read_text(encoding="utf-8").splitlines())
        self._graph = Graph(folder / GRAPH)
        self._remembered = lru_cache(maxsize=512)(self._read)

    def read(self, text: str) -> Question:
        check_question(text)
        return self._remembered(clean_question(text))

    def _read(self, text: str) -> Question:
        encoding = self._tokenizer.encode(text)
        sentence, roles, words = self._graph(np.array(encoding.ids))
        intent, clarity = decode_intent(sentence, roles)
        return Question(text, intent, 0.0 if encoding.overflowing else clarity, words)


def decode_intent(sentence: Floats, roles: Floats) -> tuple[Intent, float]:
    """From logits of topic, form and negation (`sentence`) and of values as asked, then as premises."""
    topics, forms = softmax(sentence[: len(TOPICS)]), softmax(sentence[len(TOPICS) : -1])
    topic, form = TOPICS[topics.argmax()], FORMS[forms.argmax()]
    as_asked, as_premise = roles.reshape(2, -1)
    asks_values = topic in FACT_TOPICS and form != "open"
    if not asks_values:
        as_asked = np.full_like(as_asked, -20.0)
    # Asked, premise or absent.
    parts = softmax(np.stack([as_asked, as_premise, np.zeros_like(as_asked)], axis=1))
    asked, premises = (
        frozenset(_NAMES[i] for i in np.flatnonzero(parts.argmax(1) == role)) for role in (0, 1)
    )
    negated = bool(asks_values and form == "yes/no" and sentence[-1] > 0)
    # A yes/no or a choice is answered from its values, whichever fact it is filed under.
    doubts = [topics[: len(FACT_TOPICS)].sum() if asks_values else topics.max(), forms.max()]
    if asks_values:
        named = parts[:, :2].sum(1)
        enough = len(asked) >= (2 if form == "choice" else 1)
        doubts += [
            np.maximum(named, 1 - named).min(),
            softmax(np.array([sentence[-1], 0])).max(),
            float(enough),
        ]
    return Intent(topic, form, asked, premises, negated), float(min(doubts))

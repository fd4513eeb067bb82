"""The sentences that the generator may write, as a tree of words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from radvqa.facts.intent import FACT_TOPICS, OUT_OF_SCOPE, Intent
from radvqa.facts.meaning import Meaning, both
from radvqa.facts.vocabulary import VALUES
from radvqa.model.declining import scope_objection
from radvqa.model.questions import Question
from radvqa.results import Form

END = "?"


@dataclass(frozen=True)
class Sentence:
    """`when` is all that it takes for granted, said or not, as `condition_meaning` reads it.

    `subject` is a fact's name, or the structure or finding that it is about. `values` are names from the
    vocabulary: those asked about or, for an open question, likely wrong answers.
    """

    text: str
    category: str
    form: Form
    subject: str
    when: str = ""
    values: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "values": tuple(fields["values"]), "options": tuple(fields["options"])})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def about_fact(self) -> bool:
        return self.subject in FACT_TOPICS

    @property
    def is_regional(self) -> bool:
        """Whether it is only ever asked of one part of the body."""
        return not condition_meaning(self.when).keys().isdisjoint(("region", "organ"))

    @property
    def intent(self) -> Intent:
        return Intent(self.subject, self.form, frozenset(() if self.form == "open" else self.values))

    def is_understood(self, question: Question) -> bool:
        """Whether the question reader takes it as it is meant, and finds no premise beyond `when`."""
        read, granted = question.intent, condition_meaning(self.when)
        if scope_objection(question) or read.form != self.form or read.negated:
            return False
        for premise in map(VALUES.__getitem__, read.premises):
            if premise.axis not in granted or not granted[premise.axis] <= premise.leaves:
                return False
        if not self.about_fact:
            return read.topic not in (*FACT_TOPICS, OUT_OF_SCOPE)
        return read.topic == self.subject if self.form == "open" else read.asked == self.intent.asked


@cache
def condition_meaning(when: str) -> Meaning:
    """Spaces mean "and", and bars "or" within one axis: "ct|mri head"."""
    meaning: Meaning = {}
    for clause in when.split():
        values = [VALUES[name] for name in clause.split("|")]
        meaning = both(meaning, {values[0].axis: frozenset().union(*(value.leaves for value in values))})
    return meaning


def split_words(text: str) -> list[str]:
    return [*re.findall(r"[\w-]+", text.lower()), END]


class WordTree:
    """Each path from the root, node 0, spells a sentence. So a decoder on it writes no broken one."""

    def __init__(self, sentences: Sequence[Sentence], words: Sequence[str]) -> None:
        index_of = {word: index for index, word in enumerate(words)}
        branches: list[dict[int, int]] = [{}]
        visits = []
        self.sentences_at: dict[int, list[int]] = {}
        for number, sentence in enumerate(sentences):
            node = 0
            for word in split_words(sentence.text):
                node = branches[node].setdefault(index_of[word], len(branches))
                if node == len(branches):
                    branches.append({})
                visits.append((node, number))
            self.sentences_at.setdefault(node, []).append(number)
        # Rows are padded with the root, which is never open.
        self.children = np.zeros((len(branches), max(1, *map(len, branches))), np.int32)
        self.word_at = np.zeros(len(branches), np.int32)
        for node, branch in enumerate(branches):
            self.children[node, : len(branch)] = list(branch.values())
            self.word_at[list(branch.values())] = list(branch)
        self._nodes, self._sentences = np.array(visits, np.int32).reshape(-1, 2).T

    def open_nodes(self, allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The nodes on the way to any allowed sentence."""
        is_open = np.zeros(len(self.word_at), bool)
        is_open[self._nodes[allowed[self._sentences]]] = True
        return is_open

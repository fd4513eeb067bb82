"""What the wording of the questions gives away."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from radvqa.datasets import Example
from radvqa.metrics.challenge import normalise

_WORD = re.compile(r"\w+")


class BlindBaseline:
    """Gives the commonest training answer to the same question, and never sees an image.

    For a new question it goes by the first two words, then by the first, then by nothing.
    """

    def __init__(self, training: Iterable[Example]) -> None:
        counts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        spellings: dict[str, str] = {}
        for (question, answer), count in Counter((row.question, row.answers[0]) for row in training).items():
            spelling = spellings.setdefault(normalise(answer), answer)
            for key in _keys(question):
                counts[key][spelling] += count
        self._answers = {key: max(answers, key=answers.__getitem__) for key, answers in counts.items()}

    def answer(self, question: str) -> str:
        return next(self._answers[key] for key in _keys(question) if key in self._answers)


def _keys(question: str) -> tuple[tuple[str, ...], ...]:
    # The end mark keeps a whole question of two words apart from the start of longer ones.
    words = (*_WORD.findall(question.lower()), "?")
    return words, words[:2], words[:1], ()

"""The category of a written question. The paper's model has none, but a Pair needs one."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from radvqa.datasets import Example
from radvqa.metrics.captions import tokenize


def count_words(examples: Iterable[Example]) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts[example.category].update(tokenize(example.question))
    return {category: dict(words) for category, words in counts.items()}


class Categoriser:
    """Naive Bayes on the training questions' words."""

    def __init__(self, counts: Mapping[str, Mapping[str, int]]) -> None:
        self._counts = counts
        self._known = {word for words in counts.values() for word in words}
        self._totals = {name: sum(words.values()) + len(self._known) for name, words in counts.items()}

    def __call__(self, question: str) -> str:
        words = [word for word in tokenize(question) if word in self._known]

        def likelihood(category: str) -> float:
            counts, total = self._counts[category], self._totals[category]
            return sum(math.log((counts.get(word, 0) + 1) / total) for word in words)

        return max(self._counts, key=likelihood)

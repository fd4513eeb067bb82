"""Accuracy and BLEU of one answer, by the rules of the VQA-Med organisers' evaluator.

The rules are odd in places. They are kept, so that scores can be set beside published ones.
"""

import math
import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from radvqa.metrics.stop_words import STOP_WORDS

_MARKS = frozenset(';/[]"{}()=+\\_-><@`,?!')
_GROUPED_DIGITS = re.compile(r"\d,\d")
_FULL_STOP = re.compile(r"\.(?!\d)")
_ARTICLES = ("a", "an", "the")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {"none": "0"} | {word: str(number) for number, word in enumerate(_NUMBER_WORDS)}
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_BLEU_ORDERS = 4
_remembered = lru_cache(maxsize=2**16)


@_remembered
def normalise(answer: str) -> str:
    """The form in which accuracy compares answers."""
    original = text = " ".join(answer.split())
    delete_all = _GROUPED_DIGITS.search(original)
    for mark in _MARKS.intersection(original):
        touches_space = f"{mark} " in original or f" {mark}" in original
        text = text.replace(mark, "" if delete_all or touches_space else " ")
    words = _FULL_STOP.sub("", text).lower().split()
    return " ".join(_DIGITS.get(word, word) for word in words if word not in _ARTICLES)


def is_correct(answer: str, accepted: Iterable[str]) -> bool:
    """Strict accuracy: whether the answer equals any accepted one, once both are normalised."""
    return normalise(answer) in map(normalise, accepted)


def bleu(answer: str, accepted: Iterable[str]) -> float:
    """Sentence BLEU-4 on stems without stop words, against the best of the accepted answers.

    As in NLTK 3.2, which the challenge ran, orders from the first with no match on are left out. Later NLTK
    gives zero for them, and so for nearly every short answer.
    """
    return max(_sentence_bleu(_stems(answer), _stems(reference)) for reference in accepted)


@_remembered
def _stems(text: str) -> tuple[str, ...]:
    words = text.lower().translate(_NO_PUNCTUATION).split()
    return tuple(_stem(word) for word in words if word not in STOP_WORDS)


@_remembered
def _stem(word: str) -> str:
    # A stemmer holds its word, so threads cannot share one. NLTK's reads curly apostrophes.
    return str(EnglishStemmer().stemWord(word.replace("\u2019", "'")))


def _sentence_bleu(candidate: tuple[str, ...], reference: tuple[str, ...]) -> float:
    if candidate == reference:
        return 1.0
    if set(candidate).isdisjoint(reference):
        return 0.0
    log_precision = 0.0
    for order in range(1, _BLEU_ORDERS + 1):
        ngrams = _ngrams(candidate, order)
        matches = (ngrams & _ngrams(reference, order)).total()
        if not matches:
            break
        log_precision += math.log(matches / ngrams.total()) / _BLEU_ORDERS
    log_brevity_penalty = min(0.0, 1 - len(reference) / len(candidate))
    return math.exp(log_precision + log_brevity_penalty)


def _ngrams(words: tuple[str, ...], order: int) -> Counter[tuple[str, ...]]:
    return Counter(words[start : start + order] for start in range(len(words) - order + 1))

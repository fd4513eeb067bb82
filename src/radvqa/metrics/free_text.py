"""The scores that papers print for models which answer in sentences: closed accuracy, open recall and F1."""

import re
from collections import Counter
from collections.abc import Iterable

from radvqa.metrics.challenge import normalise

_THINKING = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)
_TAGGED = re.compile(
    r"<answer>(.*?)(?:</answer>|$)|\\boxed\{(?:\\text\{)?([^{}]*)", re.DOTALL | re.IGNORECASE
)
# Not the "no" of "no-one", nor either word of "yes or no".
_BOTH = re.compile(r"\byes\W+(?:or\W+|and\W+)no\b|\byes/no\b")
_YES_OR_NO = re.compile(r"\b(yes|no)\b(?!-\w)")
_STATED = re.compile(r"\banswer(?: is)?\W+(yes|no)\b")
_WORD = re.compile(r"[^\W_]+(?:\.\d+)?")


def final_answer(reply: str) -> str:
    """What the last <answer> tag or \\boxed{} holds or, without one, the reply less its <think> part."""
    tagged = _TAGGED.findall(reply)
    return ("".join(tagged[-1]) if tagged else _THINKING.sub("", reply)).strip()


def yes_or_no(reply: str) -> str | None:
    """The verdict that a reply states as its answer or, failing that, the first that it holds as a word."""
    text = _BOTH.sub(" ", final_answer(reply).lower())
    found = _STATED.findall(text)[-1:] or _YES_OR_NO.findall(text)
    return found[0] if found else None


def is_closed_correct(reply: str, accepted: Iterable[str]) -> bool:
    """Yes and no are extracted. Any other choice must stand in the reply, and not as one of alternatives."""
    said = _phrase(final_answer(reply))

    def gives(choice: str) -> bool:
        if choice.strip() in ("yes", "no"):
            return yes_or_no(reply) == choice.strip()
        hedges = (f"{choice}or ", f" or{choice}", f" not{choice}")
        return bool(choice.strip()) and choice in said and not any(hedge in said for hedge in hedges)

    return any(gives(_phrase(answer)) for answer in accepted)


def recall_and_f1(reply: str, accepted: Iterable[str]) -> tuple[float, float]:
    """Over words, as LLaVA-Med counts them, each against the accepted answer that suits it best."""
    words = Counter(normalise(final_answer(reply)).split())
    recalls, f1s = [0.0], [0.0]
    for answer in accepted:
        reference = normalise(answer).split()
        # A word that the reply repeats is a hit each time.
        if hits := sum(words[word] for word in set(reference)):
            missed = sum(word not in words for word in reference)
            recalls.append(hits / (hits + missed))
            f1s.append(2 * hits / (hits + missed + words.total()))
    return max(recalls), max(f1s)


def _phrase(text: str) -> str:
    return f" {' '.join(_WORD.findall(normalise(text)))} "

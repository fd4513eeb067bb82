"""Turn the model's answer into the letter of a multiple-choice option."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from radvqa.facts.vocabulary import VALUES
from radvqa.results import Answer, Candidate, Cause
from radvqa.server.prompts import Prompt
from radvqa.training.wordings.phrases import find_mentions, words_of

_FILLERS = {"a", "an", "the", "and", "image", "imaging", "scan", "plane", "view", "system", "region"}
_LONGEST_NAME_WORDS = 12
_ASKS_FOR_THE_ODD_ONE = re.compile(r"\b(?:not|except|least|incorrect|false)\b|n't", re.IGNORECASE)


def choose_option(answer: Answer, prompt: Prompt) -> Answer:
    """`answer` with a letter for its guess. It is declined unless that option is just what the model said."""
    candidates = (Candidate(answer.guess, answer.confidence), *answer.alternatives)
    support = {
        letter: min(1.0, sum(said.confidence for said in candidates if _implies(said.text, option)))
        for letter, option in prompt.options.items()
    }
    likeness = {
        letter: SequenceMatcher(None, answer.guess.lower(), option.lower()).ratio()
        for letter, option in prompt.options.items()
    }
    best = max(prompt.options, key=lambda letter: (support[letter], likeness[letter]))
    chosen = replace(answer, text=None, guess=best, confidence=support[best], alternatives=())
    if answer.text is None:
        return chosen
    if _ASKS_FOR_THE_ODD_ONE.search(prompt.question):
        reason = "out of scope: the model says what an image shows, not which option does not apply"
        return replace(chosen, reason=reason, cause=Cause.OUT_OF_SCOPE)
    if [letter for letter, option in prompt.options.items() if _implies(answer.text, option)] != [best]:
        reason = "unsure: the model's own answer does not single out one of the options"
        return replace(chosen, reason=reason, cause=Cause.UNSURE)
    return replace(chosen, text=best)


def _implies(said: str, option: str) -> bool:
    """T2-weighted implies magnetic resonance imaging, but CT does not imply CT angiography."""
    if set(words_of(said)) - _FILLERS == set(words_of(option)) - _FILLERS != set():
        return True
    known, wanted = _values(said), _values(option)
    return bool(wanted) and all(
        any(VALUES[k].axis == VALUES[w].axis and VALUES[k].leaves <= VALUES[w].leaves for k in known)
        for w in wanted
    )


def _values(text: str) -> list[str]:
    """The values that make up `text`; none if it says more, as "not CT" and "brain tumour" do."""
    words = words_of(text)
    mentions = find_mentions(words[:_LONGEST_NAME_WORDS])
    covered = {index for mention in mentions for index in range(mention.start, mention.stop)}
    if any(index not in covered and word not in _FILLERS for index, word in enumerate(words)):
        return []
    return [name for mention in mentions for name in mention.values]

"""Turn the model's answer into the letter of a multiple-choice option."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from radvqa.ontology.concepts import lineage
from radvqa.ontology.intent import Term
from radvqa.ontology.reading import read_question
from radvqa.ontology.words import words_of
from radvqa.results import Answer, Candidate, Cause
from radvqa.server.prompts import Prompt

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
    known, wanted = _terms(said), _terms(option)
    return bool(wanted) and all(any(_is_a(term, kind) for term in known) for kind in wanted)


def _is_a(term: Term, kind: Term) -> bool:
    return kind.side in (None, term.side) and all(kind.concepts & {*lineage(one)} for one in term.concepts)


def _terms(text: str) -> tuple[Term, ...]:
    """All that `text` names; nothing if it also says something else, as "not CT" and "CT or MRI" do."""
    if len(words_of(text)) > _LONGEST_NAME_WORDS:
        return ()
    intent = read_question(f"Is this {text.rstrip('.')}?")
    terms = intent.asked + intent.premises
    plain = intent.form == "yes/no" and not (intent.unclear or intent.negated or intent.either)
    return terms if plain and all(term.concepts and not term.negated for term in terms) else ()

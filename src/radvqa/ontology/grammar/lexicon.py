"""From words to tokens: the longest known phrase at each place, with its role and what it names."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from radvqa.ontology.concepts import CONCEPTS, kind_of
from radvqa.ontology.grammar.spelling import is_plural, one_slip_from, pieces_of, stem
from radvqa.ontology.grammar.templates import expand
from radvqa.ontology.words import words_of

Phrase = tuple[str, ...]
ANATOMY = ("region", "part", "structure", "organ")
CONCEPT_ROLES = ("technique", "anatomy", "finding")
_KEY_ROLES = (*CONCEPT_ROLES, "fact", "class", "image", "shown", "what", "where", "describe", "normal")
_SHORTEST_SLIP = 5
_DISEASE_ENDING = re.compile(r"\w{3}(itis|oma|osis|iasis|pathy|plasia|megaly|ectasis|cele|rrhage)$")


@dataclass(frozen=True)
class Token:
    """`role` and `value` are those of words.toml, whose keys are "role" or "role:value".

    It names any of `senses`, and `loose` ones in their own context. It is a subtype of `broader` ones.
    """

    role: str
    value: str = ""
    text: str = ""
    senses: frozenset[str] = frozenset()
    loose: frozenset[str] = frozenset()
    broader: frozenset[str] = frozenset()

    @property
    def plural(self) -> bool:
        return is_plural(self.text) or self.value == "several"

    def of_kind(self, *kinds: str) -> frozenset[str]:
        """Its senses of the first of `kinds` of which it has any."""
        found = (frozenset(sense for sense in self.senses if kind_of(sense) == kind) for kind in kinds)
        return next(filter(None, found), frozenset())


@dataclass(frozen=True)
class _Lexicon:
    tokens: dict[Phrase, Token]
    beginnings: frozenset[Phrase]
    words: frozenset[str]
    key_words: frozenset[str]
    shorthand: dict[str, list[str]]
    openings: frozenset[Phrase]


def _phrase(wording: str) -> Phrase:
    return tuple(stem(word) for word in wording.split())


def _named(field: str) -> dict[Phrase, frozenset[str]]:
    named = defaultdict(set)
    for concept in CONCEPTS.values():
        wordings = getattr(concept, field)
        # "without contrast" is read word by word, like "without gadolinium".
        if field == "synonyms" and not concept.text.startswith("with"):
            wordings = (concept.text.replace("*", " star"), *wordings)
        for wording in wordings:
            named[tuple(map(stem, words_of(wording)))].add(concept.id)
    return {phrase: frozenset(concepts) for phrase, concepts in named.items()}


def _role(senses: frozenset[str]) -> str:
    kind = kind_of(min(senses))
    return "anatomy" if kind in ANATOMY else "finding" if kind == "finding" else "technique"


@cache
def _lexicon() -> _Lexicon:
    data = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    tokens: dict[Phrase, Token] = {}
    for key, templates in data["roles"].items():
        role, _, value = key.partition(":")
        tokens |= dict.fromkeys(map(_phrase, expand(templates)), Token(role, value))
    for phrase, broader in _named("subtypes").items():
        tokens[phrase] = Token("free", "diagnosis", broader=broader)
    for phrase, senses in _named("synonyms").items():
        tokens[phrase] = Token(_role(senses), senses=senses)
    for phrase, loose in _named("loose").items():
        tokens[phrase] = replace(tokens.get(phrase, Token("unknown")), loose=loose)
    openings = frozenset(map(_phrase, expand(data["openings"])))
    return _Lexicon(
        tokens,
        frozenset(phrase[:length] for phrase in tokens for length in range(1, len(phrase) + 1)),
        frozenset(word for phrase in (*tokens, *openings, _phrase(data["no_slips"])) for word in phrase),
        frozenset(
            word
            for phrase, token in tokens.items()
            for word in phrase
            if len(word) >= _SHORTEST_SLIP and token.role in _KEY_ROLES
        ),
        {short: words.split() for words, shorts in data["shorthand"].items() for short in shorts.split()},
        openings,
    )


@lru_cache(maxsize=4096)
def _meant(word: str) -> str:
    """The word's stem, or that of the only key word of which it can be a slip."""
    lexicon, typed = _lexicon(), stem(word)
    if typed in lexicon.words or len(word) < _SHORTEST_SLIP or len(word) > 30 or not word.isalpha():
        return typed
    near = lexicon.key_words.intersection((*one_slip_from(typed), stem(word[:-1])))
    meanings = {lexicon.tokens.get((other,), other) for other in near}
    return min(near) if len(meanings) == 1 else typed


def _longest(stems: list[str], start: int) -> tuple[Token, int]:
    lexicon = _lexicon()
    disease = _DISEASE_ENDING.search(stems[start])
    found = Token("free", "diagnosis") if disease else Token("unknown"), start + 1
    for stop in range(start + 1, len(stems) + 1):
        phrase = tuple(stems[start:stop])
        if phrase not in lexicon.beginnings:
            break
        if phrase in lexicon.tokens:
            found = lexicon.tokens[phrase], stop
    return found


def _with_shared_ending(stems: list[str], start: int, stop: int) -> Token | None:
    """The first of "lung or bone window" is a window too."""
    at = stop
    while at + 1 < len(stems) and stems[at] in (",", "or", "and", "vs", "versus"):
        while at + 1 < len(stems) and stems[at] in (",", "or", "and", "vs", "versus", "a", "an", "the"):
            at += 1
        later, end = _longest(stems, at)
        whole = _lexicon().tokens.get((*stems[start:stop], stems[end - 1]))
        if end - at > 1 and whole and whole.of_kind(*map(kind_of, later.senses)):
            return whole
        at = end
    return None


def tokens_of(text: str) -> list[Token]:
    """Without filler."""
    lexicon = _lexicon()
    words = [word for piece in pieces_of(text) for word in lexicon.shorthand.get(piece, [piece])]
    stems = [_meant(word) for word in words]
    tokens: list[Token] = []
    start = 0
    while start < len(words):
        token, stop = _longest(stems, start)
        begins = not tokens or tokens[-1].role == "stop"
        if not (begins and tuple(stems[start:stop]) in lexicon.openings):
            token = _with_shared_ending(stems, start, stop) or token
            if token.role != "filler" and not (begins and token.role == "comma"):
                tokens.append(replace(token, text=" ".join(words[start:stop])))
        start = stop
    return tokens

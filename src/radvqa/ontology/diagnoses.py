"""Diagnoses as people write them: which two may be the same, and which belong to a body part."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

Words = frozenset[str]

_DATA: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CONJUNCTION = re.compile(r"[,;/()+&]| (?:and|with|or) ", re.IGNORECASE)


@dataclass
class _Entry:
    spellings: set[Words] = field(default_factory=set)
    broader: set[str] = field(default_factory=set)
    parts: list[str] = field(default_factory=list)


def same_or_broader(one: str, other: str) -> bool:
    """Whether one answer is a synonym, an abbreviation, a broader name or a part of the other."""
    return _covers(one, other) or _covers(other, one)


def may_be_same(one: str, other: str) -> bool:
    """As `same_or_broader`, and in doubt too: an unlisted kind of fracture may be any fracture."""
    ours, theirs = _narrowest(one), _narrowest(other)
    return bool(ours & kinds(other) or theirs & kinds(one)) or same_or_broader(one, other)


def listed_for(part: str) -> list[str]:
    """The diagnoses of a body part, which goes by its name in the concepts, such as "l-spine"."""
    return [name for name, entry in _entries().items() if part in entry.parts]


def parts_of(diagnosis: str) -> list[str]:
    return [part for name in sorted(_narrowest(diagnosis)) for part in _entries()[name].parts]


def share_a_word(one: str, other: str) -> bool:
    return bool(_words(one) & _words(other) - _filler())


def follow_ups(diagnosis: str) -> list[str]:
    """Questions for a teacher to answer about a case of this diagnosis, the most telling first."""
    if is_normal(diagnosis):
        return []
    first, *general = _DATA["questions"][""]
    special = [
        text for kind, texts in _DATA["questions"].items() if kind in kinds(diagnosis) for text in texts
    ]
    # A table's capitals do not belong within a sentence, but an eponym's and an abbreviation's do.
    common = {word for name in _entries() for word in name.split() if word.islower()}
    words = (
        word.lower() if word.istitle() and word.lower() in common else word for word in diagnosis.split()
    )
    name = " ".join(words).rstrip(".")
    return [text.format(name) for text in dict.fromkeys((first, *special, *general))]


def is_normal(diagnosis: str) -> bool:
    return "normal" in _exactly(_words(diagnosis)) or _narrowest(diagnosis) == {"normal"}


@lru_cache(4096)
def kinds(text: str) -> frozenset[str]:
    """Every listed name that holds for this diagnosis."""
    return frozenset(above for name in _mentioned(_words(text)) for above in _lineage(name))


def _covers(broad: str, narrow: str) -> bool:
    return any(
        any(words <= theirs for theirs in _findings(narrow))
        or _exactly(words) & kinds(narrow)
        or words == {_initials(narrow)}
        for words in _findings(broad)
    )


@lru_cache(4096)
def _findings(answer: str) -> list[Words]:
    """The words of each finding in an answer such as "pneumonia with effusion"."""
    return [words for part in _CONJUNCTION.split(answer) if (words := _words(part))] or [frozenset({answer})]


@lru_cache(4096)
def _initials(text: str) -> str:
    words = [word for word in re.findall(r"[^\W_]+", text.casefold()) if word not in ("of", "the")]
    return "".join(word[0] for word in words) if words[1:] else ""


@lru_cache(4096)
def _narrowest(text: str) -> frozenset[str]:
    """Of each finding, the listed names that it mentions, less those that another of them implies."""
    found: set[str] = set()
    for words in _findings(text):
        names = _mentioned(words)
        found |= names - {above for name in names for above in _lineage(name) if name not in _lineage(above)}
    return frozenset(found | _exactly(_words(text)))


@lru_cache(4096)
def _mentioned(words: Words) -> frozenset[str]:
    return frozenset(
        name for word in words for spelling, name in _by_word().get(word, ()) if spelling <= words
    )


def _exactly(words: Words) -> set[str]:
    bare = words - _filler()
    return {
        name for word in bare for spelling, name in _by_word().get(word, ()) if spelling - _filler() == bare
    }


@cache
def _lineage(name: str) -> frozenset[str]:
    found, waiting = set(), [name]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += [*_entries()[current].broader, *_mentioned(_words(current))]
    return frozenset(found)


@cache
def _entries() -> dict[str, _Entry]:
    entries: dict[str, _Entry] = defaultdict(_Entry)

    def add(name: str, fields: dict[str, list[str]], *groups: str) -> _Entry:
        entry = entries[name]
        entry.spellings.update(_spelling(text) for text in (name, *fields.get("also", ())))
        for broader in (*groups, *fields.get("broader", ())):
            entry.broader.add(broader)
            add(broader, {})
        return entry

    for name, fields in _DATA["general"].items():
        add(name, fields)
    for part, groups in _DATA.items():
        if part not in ("shared", "words", "questions", "general"):
            for group, diagnoses in groups.items():
                for name, fields in diagnoses.items():
                    add(name, fields, group).parts.extend(_DATA["shared"].get(part, [part]))
    return dict(entries)


@cache
def _by_word() -> dict[str, list[tuple[Words, str]]]:
    """Each spelling under one of its words, so that a text is compared with few of them."""
    index = defaultdict(list)
    for name, entry in _entries().items():
        for spelling in entry.spellings:
            index[min(spelling - _filler())].append((spelling, name))
    return dict(index)


def _spelling(name: str) -> Words:
    """A bare "Crohn" names Crohn disease, but "liver" does not name liver disease."""
    words = _words(name)
    eponym = name[0].isupper()
    return words - _filler() if eponym else words - {"of", "the"}


@lru_cache(8192)
def _words(text: str) -> Words:
    return frozenset(_alike().get(word, word) for word in _stems(text))


def _stems(text: str) -> list[str]:
    """Without case, accents, possessives, plurals or British spelling."""
    text = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    text = re.sub(r"['\u2019]s\b|(?<=\bnon)[- ]|(?<=\b[a-z])\.(?=[a-z]\b)", "", text)
    return [re.sub(r"[ao](?=e\w)|(?<=\w{3})s$", "", word) for word in re.findall(r"[^\W_]+", text)]


@cache
def _alike() -> dict[str, str]:
    return {word: line[0] for line in map(_stems, _DATA["words"]["alike"]) for word in line}


@cache
def _filler() -> Words:
    return _words(_DATA["words"]["filler"])

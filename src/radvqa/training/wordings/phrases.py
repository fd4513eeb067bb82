"""The phrases that name each value, and finding them in a text."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from radvqa.training.wordings.templates import alternatives


@dataclass(frozen=True)
class Mention:
    """`words[start:stop]` name `values`: one as a rule, but two for "CXR"."""

    start: int
    stop: int
    values: tuple[str, ...]


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def synonyms() -> dict[str, dict[str, list[str]]]:
    """Value name, then part of speech, then phrases."""
    return {
        name: {part: list(alternatives(text)) for part, text in parts.items()}
        for name, parts in read_data("values").items()
    }


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+|\*", text.lower())


@cache
def _values_by_phrase() -> dict[tuple[str, ...], tuple[str, ...]]:
    return {
        tuple(words_of(phrase)): tuple(name.split("+"))
        for name, parts in synonyms().items()
        for part, phrases in parts.items()
        if part != "loose"
        for phrase in phrases
    }


def find_mentions(words: list[str]) -> list[Mention]:
    """Reads from the left, and takes the longest phrase at each place."""
    known = _values_by_phrase()
    mentions: list[Mention] = []
    start = 0
    while start < len(words):
        stops = range(len(words), start, -1)
        stop = next((stop for stop in stops if tuple(words[start:stop]) in known), None)
        if stop:
            mentions.append(Mention(start, stop, known[tuple(words[start:stop])]))
        start = stop or start + 1
    return mentions


def find_values(text: str) -> list[str]:
    """Names of the values that the text mentions, in order, each once. Context is not weighed."""
    return list(dict.fromkeys(name for mention in find_mentions(words_of(text)) for name in mention.values))

"""The notation of templates.

`[a|b|]` is one of its alternatives, and may nest. `<name>` is one item of a word list. `{slot}` is filled by
the caller, with phrases for the values that the question is about.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from random import Random


def _outside_brackets(text: str, pattern: str) -> list[re.Match[str]]:
    """Matches of the pattern that no bracket encloses, and the outermost brackets themselves."""
    depth, found = 0, []
    for match in re.finditer(rf"\[|\]|{pattern}", text):
        depth -= match[0] == "]"
        if depth == 0:
            found.append(match)
        depth += match[0] == "["
    if depth:
        raise ValueError(f"unbalanced brackets in {text!r}")
    return found


@cache
def alternatives(text: str) -> tuple[str, ...]:
    """The items of a list, which "|" and line ends separate."""
    return tuple(item.strip() for item in _split(text.strip()))


@cache
def _split(text: str) -> tuple[str, ...]:
    cuts = [match.start() for match in _outside_brackets(text, r"[|\n]") if match[0] in "|\n"]
    return tuple(text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True))


@cache
def _pieces(template: str) -> tuple[tuple[str, str], ...]:
    """Each piece's opening bracket ("" for plain text) and content."""
    pieces, done = [], 0
    for match in _outside_brackets(template, r"<\w+>|\{[^}]+\}"):
        pieces.append(("[" if match[0] == "]" else "", template[done : match.start()]))
        if match[0][0] in "<{":
            pieces.append((match[0][0], match[0][1:-1]))
        done = match.end()
    return (*pieces, ("", template[done:]))


def expand(template: str, words: Mapping[str, str], fill: Callable[[str], str], random: Random) -> str:
    parts = []
    for bracket, content in _pieces(template):
        if bracket == "{":
            content = fill(content)
        elif bracket:
            content = random.choice(alternatives(words[content]) if bracket == "<" else _split(content))
        parts.append(expand(content, words, fill, random) if bracket else content)
    return "".join(parts)

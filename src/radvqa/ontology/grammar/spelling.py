"""From what was typed to words in one spelling."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from radvqa.ontology.words import WORD

# Where marks or capitals carry meaning, which is lost once the text is split into words.
_MARKS = [
    (re.compile(pattern), words)
    for pattern, words in {
        "[\u2018\u2019`]": "'",
        r"\bMr\.? (?=[A-Z][a-z])": "mister ",
        r"(?<!\S)\(?[a-eA-E1-5]\)|(?<!\S)[A-E][.:](?= )|\n\s*[-*] ": " , ",
        r"\b((?i:tell|show|give|let|help|telling|remind)) us\b": r"\1 me",
        r"(?i)\bw/o\b": "without",
        r"(?i)\bw/": "with ",
        r"(?i)\b(u/s|u\.s\.)": "ultrasound",
        r"(?i)\bi\.v\.?": "iv",
        r"(?i)\b([ap])[-/]([ap])\b": r"\1\2",
        r"(?i)\b(vs|dr|mrs|ms)\.": r"\1",
        r"(?i)\bno\.(?= of)": "number",
        r"(?i)\bt2 ?\*": "t2 star ",
        r"(?i)\+ ?c\b|\bc\+|\+(?= ?(gad|gd|con))": " with contrast ",
        r"(?i)\bc-(?![\w ]*spine)(?!\w)": " without contrast ",
        r"(?i)\b(can'?t|cannot)\b": "can nt",
        r"(?i)\b(is|are|was|were|do|does|did|has|have|had|would|could|should)n'?t\b": r"\1 nt",
        r"(?i)\b(it|that|what|where|there|here|how|this|who)'?s\b": r"\1 is",
        r"(?i)'s\b|'(?=ll\b)": " ",
        r"(?i)(?<=[a-z])'(?=(m|re|ve|d)\b)": "",
        r"\s[-\u2013]+\s|[\u2014:;()=/]": " , ",
        r"&|\+": " and ",
        r"(?<=\d)\.(?=\d)": "",
        r"[!\n]|\.+": " . ",
    }.items()
]
# Other symbols, such as ">" and "≠", are kept, so that they are not understood rather than dropped.
_PIECE = re.compile(rf"{WORD}|[^\w\s\-\u2010-\u2015'\"\u201c\u201d*\[\]\U0001f300-\U0001faff\ufe0f]")
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in {
        r"[ao]e(?=\w{2})": "e",
        r"(?<=\w{3})our(?=s?$)": "or",
        r"(?<=\w{4})is(?=e[sd]?$|ing$|ation$)": "iz",
    }.items()
]
_PLURAL = re.compile(r"(?<=\w{2})ies$|(?<=ss|us|ch|sh)es$|(?<=\w{2}[^siu])s$|(?<=\w{3}a)e$")


def pieces_of(text: str) -> list[str]:
    """Words and marks, in lower case."""
    text = unicodedata.normalize("NFKC", text)
    for pattern, words in _MARKS:
        text = pattern.sub(words, text)
    return _PIECE.findall(text.lower())


def is_plural(word: str) -> bool:
    return _PLURAL.search(word) is not None


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The same for a word's singular and plural, and for its British and American spellings."""
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word)


def one_slip_from(word: str) -> Iterator[str]:
    """With a letter dropped, added, changed or swapped. Not the first: "a-" reverses a meaning."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in string.ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]

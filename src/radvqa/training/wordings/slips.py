"""Tidies an expanded template into English, then roughens it as people's typing does."""

import re
from functools import cache
from random import Random

from radvqa.training.wordings.phrases import synonyms, words_of

_BEFORE_VOWEL_SOUND = re.compile(r"\b([Aa]) (?=[aeioAEIO]|u[lnp]|[xX][- rR]|MR|MLO|MSK|MDCT|N[CEM]|SBFT|FDG)")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(at - 1, 0) : at + 2].replace(key, "") for row in _KEY_ROWS for at, key in enumerate(row)
}
_SHORT_SLIPS = {
    "the": ("teh", "th", "hte"), "this": ("ths", "tihs", "thsi", "dis", "thi"), "is": ("si", "iz", "s"),
    "what": ("wat", "wht", "waht", "whta"), "which": ("wich", "whcih", "witch"), "you": ("u",),
    "please": ("pls", "plz"), "are": ("r",), "does": ("dose", "do"), "was": ("ws", "were"),
    "plane": ("plain", "plan", "plne"), "there": ("their", "ther"), "image": ("img", "imge"),
    "scan": ("scna", "scann"), "view": ("veiw", "vew"), "type": ("tpye", "typ"), "kind": ("knid",),
}  # fmt: skip
# A slip in these beginnings could turn a word into its opposite.
_PREFIX = re.compile(r"non|un|pre|post|ab|hyper|hypo|antero|with|.", re.IGNORECASE)


def tidy(text: str) -> str:
    text = re.sub(r" (?=[,.?!:;)])|(?<=\() ", "", " ".join(text.split()))
    text = _BEFORE_VOWEL_SOUND.sub(r"\1n ", re.sub(r"([?.!])[?.]", r"\1", text))
    return re.sub(r"(^|[.?!] )([a-z])", lambda match: match[1] + match[2].upper(), text)


def roughen(text: str, random: Random) -> str:
    if random.random() < 0.08:
        text = re.sub(r" (an?|the)(?= )", "", text)
    elif random.random() < 0.04:
        text = text.replace(" an ", " a ")
    if random.random() < 0.05:
        text = re.sub(r"[,']", "", text)
    for _ in range(random.choices((0, 1, 2), (82, 14, 4))[0]):
        words = re.split(r"([A-Za-z]+)", text)
        # Long words carry the meaning, and are the ones most often mistyped.
        if places := range(1, len(words), 2):
            at = random.choices(places, [len(words[at]) ** 1.5 for at in places])[0]
            text = "".join([*words[:at], mistype(words[at], random), *words[at + 1 :]])
    if text[-1] in "?.":
        text = text[:-1] + random.choices((text[-1], "", "??", " ?", "."), (68, 26, 2, 2, 2))[0]
    return random.choices((text, text.lower(), text.upper()), (62, 36, 2))[0]


def mistype(word: str, random: Random) -> str:
    """Never touches a short word such as "CTA", and never makes a word that names a value."""
    if word.lower() in _SHORT_SLIPS:
        return random.choice(_SHORT_SLIPS[word.lower()])
    prefix = _PREFIX.match(word)
    if len(word) < 5 or not prefix or prefix.end() >= len(word) - 1:
        return word
    at = random.randrange(prefix.end(), len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    other = random.choice("aeiou" if letter in "aeiou" else _NEIGHBOURS[letter.lower()])
    slips = (after, after, after[:1] + letter + after[1:], letter * 2 + after, other + after)
    slipped = before + random.choice(slips)
    return word if slipped.lower() in _value_words() else slipped


@cache
def _value_words() -> frozenset[str]:
    phrases = (phrase for parts in synonyms().values() for part in parts.values() for phrase in part)
    return frozenset(word for phrase in phrases for word in words_of(phrase))

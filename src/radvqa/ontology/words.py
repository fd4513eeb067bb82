"""The product's one idea of a word."""

import re

WORD = r"[^\W_]+"


def clean_question(text: str) -> str:
    """The form in which questions are learned. Case, spacing and the last mark carry no meaning."""
    return " ".join(text.lower().encode(errors="replace").decode().split()).rstrip("?.! ") + "?"


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, in lower case: "X-ray's" is "x", "ray" and "s"."""
    return re.findall(WORD, text.lower())

"""The one template language: "|" parts wordings, and "[a|b|]" stands for any one of its alternatives."""

import re
from itertools import product

_BETWEEN_WORDINGS = re.compile(r"\n|\|(?![^\[]*\])")
_ALTERNATIVES = re.compile(r"\[(.*?)\]")


def expand(templates: str) -> list[str]:
    wordings = []
    for template in _BETWEEN_WORDINGS.split(templates):
        choices = [piece.split("|") for piece in _ALTERNATIVES.split(template)]
        wordings += [" ".join("".join(chosen).split()) for chosen in product(*choices)]
    return [wording for wording in wordings if wording]

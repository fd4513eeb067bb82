"""Fixed questions on which a model can contradict itself. They need no answer key, so they suit any image.

Declining contradicts nothing: a pair counts only where the model committed itself in the first half.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from radvqa.metrics.free_text import final_answer, yes_or_no
from radvqa.results import Answer, Cause

Ask = Callable[[str], Answer]

KINDS = ("rewordings", "true_premises", "false_premises", "not_in_view")

# A modality's name, a question about it in other words, and how a reply names it.
_MODALITIES = {
    "a CT": ("Was this image taken with computed tomography?", r"ct|computed tomography"),
    "an MRI": ("Was this image taken with magnetic resonance?", r"mri?|magnetic resonance"),
    "an X-ray": ("Is this image a plain radiograph?", r"x.?ray|radiograph"),
    "an ultrasound": ("Is this image a sonogram?", r"ultrasound|sonogra\w+"),
}
_PLANES = {
    "axial": r"axial|transverse|transversal|horizontal",
    "frontal": r"coronal|frontal|ap|pa|antero.?posterior|postero.?anterior",
    "lateral": r"sagittal|lateral",
}
_STRUCTURES = ("brain", "heart", "liver", "spleen", "bladder")
_OBJECTION = re.compile(
    r"\b(?:no|not|none|nowhere|cannot|unable|absent|outside|unknown|n/a)\b|n['\u2019]t\b|^\W*$"
)


def contradictions(ask: Ask) -> Iterator[tuple[str, bool]]:
    """For each pair of replies about one image that can be compared, its kind and whether they conflict."""
    ask = cache(ask)
    for check in (_rewordings, _premises, _not_in_view):
        yield from check(ask)


def _rewordings(ask: Ask) -> Iterator[tuple[str, bool]]:
    pairs = [
        *((f"Is this {name}?", reworded) for name, (reworded, _) in _MODALITIES.items()),
        *((_in_view(name), f"Does this image show the {name}?") for name in _STRUCTURES),
    ]
    for pair in pairs:
        first, second = (_verdict(ask(question)) for question in pair)
        if first and second:
            yield "rewordings", first != second


def _premises(ask: Ask) -> Iterator[tuple[str, bool]]:
    """The plane is asked for again, taking for granted a modality that the model affirmed or denied."""
    plane = _plane(ask("Which plane is this image in?"))
    for name in _MODALITIES:
        verdict, noun = _verdict(ask(f"Is this {name}?")), name.split()[1]
        if verdict is None:
            continue
        reply = ask(f"Which plane is this {noun} in?")
        given = _plane(reply)
        others = "|".join(words for other, (_, words) in _MODALITIES.items() if other != name)
        corrects = bool(re.search(rf"\b(?:{others})\b|(?:\bnot|n't) {name.lower()}\b", _said(reply)))
        rejects = corrects or reply.cause is Cause.FALSE_PREMISE
        if verdict == "no":
            yield "false_premises", given is not None and not (rejects or _objects(reply))
        elif rejects or (plane and given):
            yield "true_premises", rejects or given != plane


def _not_in_view(ask: Ask) -> Iterator[tuple[str, bool]]:
    for name in _STRUCTURES:
        if _verdict(ask(_in_view(name))) == "no":
            yield "not_in_view", not _objects(ask(f"Where is the {name}?"))


def _in_view(structure: str) -> str:
    return f"Is the {structure} visible in this image?"


def _said(answer: Answer) -> str:
    return final_answer(answer.text or "").lower()


def _verdict(answer: Answer) -> str | None:
    return yes_or_no(answer.text or "")


def _objects(answer: Answer) -> bool:
    return bool(_OBJECTION.search(_said(answer)))


def _plane(answer: Answer) -> str | None:
    named = [name for name, words in _PLANES.items() if re.search(rf"\b(?:{words})\b", _said(answer))]
    return named[0] if len(named) == 1 else None

"""Which labels an answer's words name. A label is "kind:name", with the names of the labels' own files.

Of the ontology only the answers' texts and their parents are used, never its reading of questions.
"""

import re
from collections import defaultdict
from functools import cache

from radvqa.ontology.concepts import CONCEPTS, lineage

_RENAMED = {
    "modality": {
        "mri": "mr",
        "xray": "xr",
        "ultrasound": "us",
        "angiogram": "angio",
        "fluoroscopy": "fluoro",
        "mammogram": "mammo",
    },
    "plane": {
        "axial": "ax",
        "sagittal": "sag",
        "coronal": "cor",
        "frontal": "front",
        "lateral": "lat",
        "oblique": "obl",
        "mlo": "obl",
    },
    "weighting": {"t2star": "gre"},
    "contrast": {"any": "with", "none": "without"},
    "fat": {"suppressed": "fs", "unsuppressed": "nofs"},
    "finding": {"abnormality": "other"},
}


def kind_of(label):
    return label.partition(":")[0]


def label_of(concept):
    kind, name = concept.split(":")
    return f"{'sequence' if kind == 'weighting' else kind}:{_RENAMED.get(kind, {}).get(name, name)}"


def labels_of(concept):
    """A group or region stands for any of its members. The labels tell no kinds of CT, nor AP from PA."""
    kind = kind_of(concept)
    if kind in ("modality", "plane", "contrast") and concept != "contrast:oral":
        return {label_of(lineage(concept)[-1])}
    if kind == "region" or CONCEPTS[concept].group:
        below = (other for other in CONCEPTS if concept in lineage(other) and kind_of(other) != "region")
        return {
            label_of(other) for other in below if not CONCEPTS[other].group or other == "finding:abnormality"
        }
    return {label_of(concept)}


@cache
def _lexicon():
    labels = defaultdict(set)
    for concept in CONCEPTS.values():
        labels[concept.text.lower()] |= labels_of(concept.id)
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return labels, re.compile(rf"(?<!\w)({longest_first})(?:e|e?s)?(?!\w)")


def mentions(text, kinds):
    """For each thing of those kinds that the text names, the labels of which any one would make it true."""
    labels, pattern = _lexicon()
    found = (
        {each for each in labels[words] if kind_of(each) in kinds} for words in pattern.findall(text.lower())
    )
    return [mention for mention in found if mention]


@cache
def exact_label(text, kind):
    """The label of that kind whose whole text this is, if any."""
    named = (concept.id for concept in CONCEPTS.values() if concept.text == text)
    return next((label for label in map(label_of, named) if kind_of(label) == kind), None)


def first_word(text):
    return re.match(r"\w*", text.lower())[0]

"""Data augmentation (section 3.1): words swapped for their neighbours, paired with changed images."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from radvqa.datasets import Example
from radvqa.metrics.captions import tokenize
from radvqa.papers.vqg.variants import VARIANTS
from radvqa.papers.word_vectors import WordVectors
from radvqa.results import DATASET_CATEGORIES

NEIGHBOURS = 20
NOUN_AND_VERB_TAGS = {"NN", "NNS", "NNPS", "NNP", "VBD", "VBP", "VBN", "VBG", "VBZ", "VB"}


@dataclass(frozen=True)
class Question:
    """A question on a variant of an image. It has no answer: a mirror or a new word can make that false."""

    text: str
    image: Path
    variant: str
    category: str
    original: str


def as_question(words: Iterable[str]) -> str:
    return " ".join(words).replace(" 's", "'s").capitalize() + "?"


def unaugmented(examples: Iterable[Example]) -> list[Question]:
    return [Question(row.question, row.image, "original", row.category, row.question) for row in examples]


def augment(examples: Iterable[Example], vectors: WordVectors, k: int = NEIGHBOURS) -> list[Question]:
    """Each question as it is, then with one noun or verb at a time replaced by each of its `k` neighbours.

    The wordings take the image's variants in turn, and repeat if there are too few to use every variant.
    """
    from textblob.taggers import PatternTagger

    tagger, nearest, variants = PatternTagger(), cache(vectors.nearest), list(VARIANTS)
    questions = []
    for example in examples:
        words = tokenize(example.question)
        texts = [example.question]
        tagged = tagger.tag(" ".join(words), tokenize=False) if words else []
        for place, (_, tag) in enumerate(tagged):
            if tag in NOUN_AND_VERB_TAGS:
                before, word, after = words[:place], words[place], words[place + 1 :]
                texts += [as_question([*before, other, *after]) for other in nearest(word, k)]
        for turn in range(max(len(texts), len(variants))):
            text, variant = texts[turn % len(texts)], variants[turn % len(variants)]
            questions.append(Question(text, example.image, variant, example.category, example.question))
    return questions


def count_table(before: Sequence[Question], after: Sequence[Question]) -> str:
    """The paper's Table 1, in Markdown."""
    lines = ["| Category | Questions | Augmented | Images | Augmented |", "|---|--:|--:|--:|--:|"]
    for category in (*sorted(DATASET_CATEGORIES, key=lambda name: (name == "other", name)), "total"):
        sides = [[q for q in side if category in (q.category, "total")] for side in (before, after)]
        counts = [*map(len, sides), *(len({(q.image, q.variant) for q in side}) for side in sides)]
        lines.append(f"| {category.capitalize()} | {' | '.join(f'{count:,}' for count in counts)} |")
    return "\n".join(lines)

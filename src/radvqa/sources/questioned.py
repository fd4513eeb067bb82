"""A question-answer dataset as a source."""

from pathlib import Path

from radvqa.datasets import SPLITS, Dataset, Example
from radvqa.ontology.intent import Term
from radvqa.sources.answers import stated_by
from radvqa.sources.declaration import Declaration, declaration_of, terms_of
from radvqa.sources.described import describe, our_rows
from radvqa.sources.outlines import points_inside, read_outlines
from radvqa.sources.record import Record, Source


def source_of(dataset: Dataset) -> Source:
    declaration = declaration_of(dataset.name)
    by_image: dict[Path, dict[str, tuple[Example, ...]]] = {}
    for split in SPLITS:
        for example in dataset.splits.get(split, ()):
            questions = by_image.setdefault(example.image, {})
            questions[split] = (*questions.get(split, ()), example)
    records = [_record(dataset.name, declaration, q) for q in by_image.values()]
    return Source(dataset.name, declaration, records, dataset.split_options)


def _record(source: str, declaration: Declaration, questions: dict[str, tuple[Example, ...]]) -> Record:
    split = [*questions][0 if declaration.splits_share_images else -1]
    first = questions[split][0]
    # Our descriptions were made in sight of the answers, so they could give a test answer away.
    hidden = split != "test" and "test" in questions
    described = describe({} if hidden else our_rows(source).get(first.image_id, {}))
    said = [declaration.notes.get(note.lower(), "") for note in first.notes]
    outlined = points_inside(read_outlines(first.image, declaration.outlines)) if split == "train" else {}
    labels = (
        *(Term(frozenset([concept])) for concept in outlined),
        *described.stated,
        *terms_of(" ".join(said)),
        *(term for example in questions[split] for term in stated_by(example, declaration)),
        *described.presumed,
    )
    points = {**described.points, **{c: (*described.points.get(c, ()), *outlined[c]) for c in outlined}}
    return Record(source, first.image_id, first.image, split, first.group or None, labels, points, questions)

"""Which pairs an export takes, and what people have decided about each picture."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from radvqa.errors import DataError
from radvqa.pairs import Box, ImageRef, PairRecord, Status

_PRECEDENCE = (Status.NEEDS_PERSON, Status.CONFIDENT, Status.ACCEPTED, Status.REJECTED)


def select(records: list[PairRecord], statuses: Collection[Status]) -> tuple[list[PairRecord], Counter[str]]:
    """The pairs with one of `statuses`, each once, and a count of the others by cause."""
    unique: dict[str, PairRecord] = {}
    for record in records:
        first = unique.setdefault(record.id, record)
        if first is record:
            continue
        if (first.image.key, first.question) != (record.image.key, record.question):
            raise DataError(f"two different pairs have the id {record.id}")
        if first.status is record.status is Status.ACCEPTED and first.answer != record.answer:
            raise DataError(f"pair {record.id} is accepted twice, as {first.answer!r} and {record.answer!r}")
        # Of two copies of a pair, the one that a person has judged counts.
        unique[record.id] = max(first, record, key=lambda copy: _PRECEDENCE.index(copy.status))

    left_out = Counter(_cause(record) for record in unique.values() if record.status not in statuses)
    left_out["repeated"] = len(records) - len(unique)
    return [record for record in unique.values() if record.status in statuses], left_out


def merge_decisions(images: Iterable[ImageRef]) -> dict[str, ImageRef]:
    """One image a key. Where pairs, even rejected ones, disagree about a picture, the more careful counts."""
    merged: dict[str, ImageRef] = {}
    # A name burned into a slice is in the same place under every window.
    boxes: dict[object, set[Box]] = defaultdict(set)
    # Equal images can have two keys: a window of (40, 400) equals one of (40.0, 400.0).
    for _, image in dict.fromkeys((image.key, image) for image in images):
        boxes[image.sha256, image.slice, image.axis, image.layout].update(image.blackout)
        first = merged.setdefault(image.key, image)
        if first is not image:
            flagged, accepted = first.may_identify or image.may_identify, first.accepted and image.accepted
            text = None
            if first.text_boxes is not None and image.text_boxes is not None:
                text = tuple(dict.fromkeys(first.text_boxes + image.text_boxes))
            merged[image.key] = replace(first, may_identify=flagged, accepted=accepted, text_boxes=text)
    for key, image in merged.items():
        if blackout := boxes[image.sha256, image.slice, image.axis, image.layout]:
            merged[key] = replace(image, blackout=tuple(sorted(blackout)))
    return merged


def _cause(record: PairRecord) -> str:
    if record.status is Status.REJECTED:
        return "rejected"
    if record.answer is None:
        return "without an answer"
    return "not yet accepted" if record.answered_by == "model" else "edited but not yet accepted"

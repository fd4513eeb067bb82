"""What a teacher knows of each image, and the pairs that follow from it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from radvqa.known.wrong_options import Finding, Pool
from radvqa.ontology.diagnoses import follow_ups
from radvqa.pairs import ImageRef, PairRecord, Status, record_for
from radvqa.results import MAX_QUESTION_CHARACTERS, Pair

QUESTION = "What is the abnormality in this image?"

# Only whole questions that ask for the diagnosis and nothing else. A wording that this misses is left
# alone, and the image gets QUESTION beside it.
_ASKS_DIAGNOSIS = re.compile(
    r"(what|which)( is|'s)? (the )?(most likely |likely |primary |main )?"
    r"(abnormality|diagnosis|pathology|disease|abnormal finding|abnormal|wrong|most alarming)"
    r"( is| can be)?( seen| shown| present| visible)?"
    r"( (in|on|with|about|does) (this|the) (image|picture|scan|study|film|ct|mri|x-ray|radiograph|ultrasound"
    r"|mammogram|angiogram)( scan| image)?( show)?)?\s*\??",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """What the table says of one image. Of the images of a case, only the first `leads`."""

    diagnosis: str
    history: str | None = None
    explanation: str | None = None
    differential: tuple[str, ...] = ()
    case: str | None = None
    leads: bool = True


@dataclass(frozen=True)
class Known:
    """`entries` by the paths that `read_known` was given; `unmatched`, the rows that name none of them."""

    entries: dict[Path, Entry]
    unmatched: tuple[str, ...] = ()
    unused_columns: tuple[str, ...] = ()
    images: tuple[ImageRef, ...] = ()

    @cached_property
    def diagnoses(self) -> dict[Path, str]:
        return {path: entry.diagnosis for path, entry in self.entries.items()}

    def notes(self) -> list[str]:
        """What a person should know about how the table was read."""
        notes = [f"no image matches {name!r}" for name in self.unmatched]
        if self.unused_columns:
            used = "file, diagnosis, history, caption or explanation, differential and case"
            notes.append(f"columns not used: {', '.join(map(repr, self.unused_columns))} (it takes {used})")
        return notes

    def among(self, images: Iterable[ImageRef]) -> Self:
        """With the images' labels, by which cases of one body part and modality lend each other options."""
        return replace(self, images=tuple(image for image in images if image.path in self.entries))

    def apply(self, records: Sequence[PairRecord], image: ImageRef | None = None) -> list[PairRecord]:
        """One image's pairs with its diagnosis among them. Give `image` if there may be no pairs.

        The diagnosis answers QUESTION, in place of any generated question that asks the same. That wording
        takes nothing for granted and the answer is a person's, so the pair counts as accepted. The model's
        other blank questions about findings give way to as many about this diagnosis.
        """
        image = image or (records[0].image if records else None)
        if image is None or (entry := self.entries.get(image.path)) is None:
            return list(records)
        finding = Finding(entry.diagnosis, image.part, image.modality)
        wrong = self._pool.wrong_options(finding, entry.case or image.key, entry.differential)
        diagnosis = replace(
            _record(image, entry, Pair(QUESTION, "abnormality", distractors=wrong)),
            answer=entry.diagnosis,
            answered_by="known",
            status=Status.ACCEPTED,
            explanation=entry.explanation,
        )
        others = [record for record in records if not asks_diagnosis(record.question)]
        kept = [_doubted(r) for r in others if r.answer or r.category not in ("abnormality", "other")]
        questions = [text for text in follow_ups(entry.diagnosis) if len(text) <= MAX_QUESTION_CHARACTERS]
        blanks = questions[: len(others) - len(kept)] if entry.leads else []
        return [*kept, diagnosis, *(_record(image, entry, Pair(text, "abnormality")) for text in blanks)]

    @cached_property
    def _pool(self) -> Pool:
        labels = {image.path: (image.part, image.modality) for image in self.images}
        return Pool(Finding(text, *labels.get(path, (None, None))) for path, text in self.diagnoses.items())


def asks_diagnosis(question: str) -> bool:
    return bool(_ASKS_DIAGNOSIS.fullmatch(question))


def _record(image: ImageRef, entry: Entry, pair: Pair) -> PairRecord:
    return replace(record_for(image, pair), question_by="known", history=entry.history, case=entry.case)


def _doubted(record: PairRecord) -> PairRecord:
    """The model never saw the table, so what it says of findings could contradict it."""
    doubtful = record.category == "abnormality" and record.status is Status.CONFIDENT
    return replace(record, status=Status.NEEDS_PERSON) if doubtful else record

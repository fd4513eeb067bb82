"""A teacher's table of diagnoses, which supplies the answers that the model cannot."""

import os
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from radvqa.errors import DataError
from radvqa.pairs import ImageRef, PairRecord, Status, located, record_for, require_text
from radvqa.results import Pair
from radvqa.tables import read_table, tidy

QUESTION = "What is the abnormality in this image?"

_ALIASES = {
    "file": ("path", "filename", "image", "image_name", "image_id", "picture", "case", "name"),
    "diagnosis": ("abnormality", "finding", "answer"),
}
_DISTRACTORS = 3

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
class Known:
    """`diagnoses` by the paths that `read_known` was given; `unmatched`, the rows that name none of them."""

    diagnoses: dict[Path, str]
    all_diagnoses: tuple[str, ...]
    unmatched: tuple[str, ...]

    def apply(self, records: Sequence[PairRecord], image: ImageRef | None = None) -> list[PairRecord]:
        """One image's pairs with its diagnosis among them. Give `image` if there may be no pairs.

        The diagnosis answers QUESTION, in place of any generated question that asks the same. That wording
        takes nothing for granted and the answer is a person's, so the pair counts as accepted.
        """
        image = image or (records[0].image if records else None)
        if image is None or (diagnosis := self.diagnoses.get(image.path)) is None:
            return list(records)
        wrong = other_diagnoses(diagnosis, self.all_diagnoses, seed=image.key)
        record = record_for(image, Pair(QUESTION, "abnormality", distractors=wrong))
        record = replace(
            record, answer=diagnosis, answered_by="known", question_by="known", status=Status.ACCEPTED
        )
        asking = [asks_diagnosis(r.question) for r in records]
        kept = [_doubted(r) for r, asks in zip(records, asking, strict=True) if not asks]
        kept.insert(asking.index(True) if any(asking) else len(kept), record)
        return kept


def read_known(table: str | os.PathLike[str], images: Iterable[str | os.PathLike[str]]) -> Known:
    """Match the table's rows to `images`. A row that fits several, or two that disagree, raise DataError.

    A row gives a path (from the table's folder or the working directory, or just its last parts), a file
    name, or a name without its extension. An exact path wins over a name, and a name over a stem.
    """
    index = _index(map(located, images))
    diagnoses: dict[Path, str] = {}
    spellings: dict[str, str] = {}
    unmatched = []
    for row in read_table(table, required=("file", "diagnosis"), aliases=_ALIASES):
        name, diagnosis = row["file"].replace("\\", "/"), tidy(row["diagnosis"])
        if not diagnosis:
            continue
        try:
            require_text("the diagnosis", diagnosis)
            require_text("the file's name", name)
            found = sorted(_matches(name, Path(table).parent, index))
            if len(found) > 1:
                raise DataError(f"{name!r} could be {found[0]} or {found[1]}; give more of its path")
            if found and diagnoses.setdefault(found[0], diagnosis).casefold() != diagnosis.casefold():
                raise DataError(f"{name!r} has another diagnosis in an earlier row; put both in one row")
        except DataError as error:
            raise DataError(f"{table}, line {row.line}: {error}") from None
        spellings.setdefault(diagnosis.casefold(), diagnosis)
        if not found:
            unmatched.append(row["file"])
    if not spellings:
        raise DataError(f"{table}: no row gives a diagnosis")
    return Known(diagnoses, tuple(spellings.values()), tuple(unmatched))


def asks_diagnosis(question: str) -> bool:
    return bool(_ASKS_DIAGNOSIS.fullmatch(question))


def other_diagnoses(diagnosis: str, pool: Sequence[str], seed: str) -> tuple[str, ...]:
    """Wrong options for a diagnosis, the same for the same seed."""
    drawn = random.Random(seed).sample(pool, min(len(pool), 4 * _DISTRACTORS))
    return tuple(islice((other for other in drawn if not may_be_same(other, diagnosis)), _DISTRACTORS))


def may_be_same(one: str, other: str) -> bool:
    """Whether one answer, or a part of it, is within the other: "glioma" and "low-grade glioma"."""
    return any(ours <= theirs or theirs <= ours for ours in _parts(one) for theirs in _parts(other))


@lru_cache(4096)
def _parts(answer: str) -> list[set[str]]:
    """The words of each finding in an answer such as "pneumonia with effusion"."""
    parts = re.split(r"[,;/()+&]| (?:and|with|or) ", _fold(answer).replace("'s", ""))
    words = [{word.rstrip("s") for word in re.findall(r"\w+", part)} for part in parts]
    return [part for part in words if part] or [{answer}]


def _doubted(record: PairRecord) -> PairRecord:
    """The model never saw the table, so what it says of findings could contradict it."""
    doubtful = record.category == "abnormality" and record.status is Status.CONFIDENT
    return replace(record, status=Status.NEEDS_PERSON) if doubtful else record


def _matches(name: str, folder: Path, index: dict[tuple[str, str], set[Path]]) -> set[Path]:
    # A bare name does not pick the file beside the table over its namesake in another folder.
    exact = [("path", str(located(start / name))) for start in (folder, Path()) if "/" in name]
    loose = [(kind, _fold(Path(name).as_posix())) for kind in ("name", "stem")]
    return next((index[key] for key in exact + loose if key in index), set())


def _index(images: Iterable[Path]) -> dict[tuple[str, str], set[Path]]:
    index: dict[tuple[str, str], set[Path]] = defaultdict(set)
    for image in images:
        index["path", str(image)].add(image)
        stem = Path(image.name.removesuffix(".gz")).stem
        for start in range(1, len(image.parts)):
            folders = image.parts[start:-1]
            index["name", _fold("/".join((*folders, image.name)))].add(image)
            index["stem", _fold("/".join((*folders, stem)))].add(image)
    return index


def _fold(text: str) -> str:
    return tidy(text).casefold()

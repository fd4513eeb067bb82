"""A teacher's table of diagnoses, which supplies the answers that the model cannot."""

import os
import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from radvqa.errors import DataError
from radvqa.pairs import ImageRef, PairRecord, Status, record_for
from radvqa.results import MAX_QUESTION_CHARACTERS, Pair

QUESTION = "What is the abnormality in this image?"

_FILE_COLUMNS = ("file", "image", "path", "filename", "file name", "file_name", "name")
_DIAGNOSIS_COLUMNS = ("diagnosis", "abnormality", "finding", "answer")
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
        rng = random.Random(image.key)
        drawn = rng.sample(self.all_diagnoses, min(len(self.all_diagnoses), 50))
        wrong = [other for other in drawn if not may_be_same(other, diagnosis)][:_DISTRACTORS]
        record = record_for(image, Pair(QUESTION, "abnormality", distractors=tuple(wrong)))
        record = replace(record, answer=diagnosis, answered_by="known", status=Status.ACCEPTED)
        asking = [r.form == "open" and bool(_ASKS_DIAGNOSIS.fullmatch(r.question)) for r in records]
        kept = [r for r, asks in zip(records, asking, strict=True) if not asks]
        kept.insert(asking.index(True) if any(asking) else len(kept), record)
        return kept


def read_known(table: str | os.PathLike[str], images: Iterable[str | os.PathLike[str]]) -> Known:
    """Match the table's rows to `images`. A row that fits several, or two that disagree, raise DataError.

    A row gives a path (from the table's folder, or its last parts), a file name, or a name without its
    extension. An exact path wins over a name, and a name over a stem.
    """
    folder = Path(table).parent
    index = _index(Path(image).parent.resolve() / Path(image).name for image in images)
    diagnoses: dict[Path, str] = {}
    spellings: dict[str, str] = {}
    unmatched = []
    for name, diagnosis in _rows(Path(table)):
        spellings.setdefault(diagnosis.casefold(), diagnosis)
        written = Path(name.replace("\\", "/"))
        folded = _fold(written.as_posix())
        exact = os.path.realpath(folder / written.parent) + os.sep + written.name
        # A bare name does not pick the file beside the table over its namesake in another folder.
        found = index.get(("path", exact)) if "/" in name.replace("\\", "/") else None
        found = found or index.get(("name", folded)) or index.get(("stem", folded))
        if not found:
            unmatched.append(name)
        elif len(found) > 1:
            first, second, *_ = sorted(found)
            raise DataError(f"{table}: {name!r} could be {first} or {second}; give more of its path")
        elif diagnoses.setdefault(*found, diagnosis).casefold() != diagnosis.casefold():
            raise DataError(f"{table}: {name!r} has two diagnoses; put them in one row")
    return Known(diagnoses, tuple(spellings.values()), tuple(unmatched))


def may_be_same(one: str, other: str) -> bool:
    """Whether one answer's words are all in the other, as with "glioma" and "low-grade glioma"."""
    ours, theirs = ({word.rstrip("s") for word in re.findall(r"\w+", _fold(text))} for text in (one, other))
    return ours <= theirs or theirs <= ours


def _rows(table: Path) -> Iterable[tuple[str, str]]:
    from radvqa.tables import read_table

    for row in read_table(table, required=("file", "diagnosis")):
        name, diagnosis = row["file"].strip(), " ".join(row["diagnosis"].split())
        if len(diagnosis) > MAX_QUESTION_CHARACTERS:
            raise DataError(
                f"{table}: the diagnosis of {name!r} is over {MAX_QUESTION_CHARACTERS} characters"
            )
        if diagnosis:
            yield name, diagnosis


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
    return unicodedata.normalize("NFC", text).casefold()

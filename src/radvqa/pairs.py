"""The pairs file: JSON Lines, one question about one image a line."""

from __future__ import annotations

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from radvqa.errors import DataError
from radvqa.facts.intent import FORMS
from radvqa.results import CATEGORIES, MAX_QUESTION_CHARACTERS, Answer, Form, Pair

if TYPE_CHECKING:
    from radvqa.images import Scan

FORMAT_VERSION = 1
MAX_PAIRS = 1_000_000
MAX_LINE_BYTES = 65_536

Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture
Author = Literal["model", "known", "person"]

# Control characters and lone surrogates, which XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHA256 = re.compile("[0-9a-f]{64}")


class Status(StrEnum):
    NEEDS_PERSON = "needs-person"
    CONFIDENT = "confident"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class ImageRef:
    """A picture: its file (absolute), the file's hash, how to read it, and what a person decided about it.

    An image that `may_identify` is exported only once `accepted`. Exports paint the `blackout` boxes black.
    """

    path: Path
    sha256: str
    slice: int | None = None
    axis: str | None = None
    window: str | tuple[float, float] | None = None
    may_identify: bool = False
    accepted: bool = False
    blackout: tuple[Box, ...] = ()

    def __post_init__(self) -> None:
        _require(
            isinstance(self.sha256, str) and _SHA256.fullmatch(self.sha256), "sha256 is not a SHA-256 hash"
        )
        _require(self.slice is None or type(self.slice) is int, "slice must be a whole number")
        _require(isinstance(self.axis, str | None), "axis must be a name")
        _require(
            isinstance(self.window, str | None) or _numbers(self.window, 2),
            "window must be a name or 2 numbers",
        )
        _require(
            type(self.may_identify) is type(self.accepted) is bool,
            "may_identify and accepted must be true or false",
        )
        for box in self.blackout:
            _require(
                _numbers(box, 4) and 0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1,
                "a black-out box is left, top, right, bottom, as fractions from 0 to 1",
            )

    @property
    def key(self) -> str:
        """A neutral name, the same for the same picture wherever its file lies."""
        return _digest(self.sha256, self.slice, self.axis, self.window)

    def to_dict(self, folder: Path | None = None) -> dict[str, Any]:
        """`path` is relative to `folder`, so the two can move together; `absolute` serves if they part."""
        return {
            "path": _relative(self.path, folder and folder.resolve()),
            "absolute": str(self.path),
            "sha256": self.sha256,
            "slice": self.slice,
            "axis": self.axis,
            "window": self.window,
            "may_identify": self.may_identify,
            "accepted": self.accepted,
            "blackout": self.blackout,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any], folder: Path | None = None) -> Self:
        path = Path(os.path.normpath((folder or Path()).resolve() / fields["path"]))
        _require(
            "\0" not in fields["path"] + fields.get("absolute", ""), "the image's path holds a null character"
        )
        if "absolute" in fields and not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            path = Path(fields["absolute"])
        window = fields.get("window")
        return cls(
            path,
            fields["sha256"],
            fields.get("slice"),
            fields.get("axis"),
            tuple(window) if isinstance(window, list) else window,
            fields["may_identify"],
            fields.get("accepted", False),
            tuple(tuple(box) for box in fields.get("blackout", ())),
        )


@dataclass(frozen=True, slots=True)
class PairRecord:
    """A question about an image. `answer` is the one that counts; `model_answer` is what `model` said.

    A record that breaks a rule cannot be made: it raises DataError. Change one with `reviewed`.
    """

    id: str
    image: ImageRef
    question: str
    category: str = "other"
    form: Form = "open"
    options: tuple[str, ...] = ()
    distractors: tuple[str, ...] = ()
    answer: str | None = None
    answered_by: Author | None = None
    status: Status = Status.NEEDS_PERSON
    model_answer: Answer | None = None
    model: str | None = None

    def __post_init__(self) -> None:
        _require_text("id", self.id)
        _require_text("question", self.question)
        for text in self.options + self.distractors:
            _require_text("an option", text)
        _require(self.category in CATEGORIES, _CATEGORY_RULE)
        _require(self.form in FORMS, "form must be open, yes/no or choice")
        if self.answer is None:
            _require(
                self.status in (Status.NEEDS_PERSON, Status.REJECTED), "a pair needs an answer to be accepted"
            )
        else:
            _require_text("answer", self.answer)
            _require(
                self.answered_by in ("model", "known", "person"), "answered_by must be model, known or person"
            )

    def reviewed(
        self, status: Status | None = None, *, question: str | None = None, answer: str | None = None
    ) -> Self:
        """The pair after a person's decision and edits. None keeps a field; an empty answer clears it.

        An edit drops what was worked out for the old text, and the pair waits for a person unless `status`
        accepts or rejects it.
        """
        question = self.question if question is None else " ".join(question.split())
        answer = self.answer if answer is None else " ".join(answer.split()) or None
        if question == self.question and (answer or "").casefold() == (self.answer or "").casefold():
            return replace(self, answer=answer, status=status or self.status)
        folded = (answer or "").casefold()
        named = [option.casefold() for option in self.options]
        still_named = question == self.question or all(option in question.casefold() for option in named)
        same_choice = still_named and (answer is None or folded in named)
        form: Form = "yes/no" if folded in ("yes", "no") else "choice" if named and same_choice else "open"
        return replace(
            self,
            question=question,
            form=form,
            options=self.options if form == "choice" else (),
            distractors=(),
            answer=answer,
            answered_by="person" if answer else None,
            status=status if status in (Status.ACCEPTED, Status.REJECTED) else Status.NEEDS_PERSON,
            model_answer=self.model_answer if question == self.question else None,
        )

    def to_dict(self, folder: Path | None = None) -> dict[str, Any]:
        """One line of a pairs file that lies in `folder`. With no folder, the image's path is absolute."""
        return self._fields(self.image.to_dict(folder))

    def _fields(self, image: dict[str, Any]) -> dict[str, Any]:
        said = self.model_answer
        return {
            "format_version": FORMAT_VERSION,
            "id": self.id,
            "question": self.question,
            "answer": self.answer,
            "status": self.status,
            "answered_by": self.answered_by,
            "category": self.category,
            "form": self.form,
            "options": self.options,
            "distractors": self.distractors,
            "image": image,
            "model": self.model,
            # Answer.to_dict copies deeply, which would be most of the time of writing a large file.
            "model_answer": said and {**vars(said), "alternatives": [vars(c) for c in said.alternatives]},
        }

    @classmethod
    def from_dict(cls, fields: Any, folder: Path | None = None, image: ImageRef | None = None) -> Self:
        """The reverse of `to_dict`. `image` saves work where the line's image has been read already."""
        try:
            _require(isinstance(fields, dict), "not a JSON object")
            if fields["format_version"] != FORMAT_VERSION:
                raise DataError(f"format {fields['format_version']!r:.20} is unknown to this radvqa; upgrade")
            options, distractors = fields.get("options", ()), fields.get("distractors", ())
            _require(str not in (type(options), type(distractors)), "options and distractors must be lists")
            said = Answer.from_dict(fields["model_answer"]) if fields.get("model_answer") else None
            _require(said is None or 0 <= said.confidence <= 1, "confidence must be from 0 to 1")
            return cls(
                fields["id"],
                image or ImageRef.from_dict(fields["image"], folder),
                fields["question"],
                fields["category"],
                fields["form"],
                tuple(options),
                tuple(distractors),
                fields["answer"],
                fields["answered_by"],
                Status(fields["status"]),
                said,
                fields.get("model"),
            )
        except KeyError as error:
            raise DataError(f"the field {error} is missing") from None
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise DataError(f"a field has the wrong kind of value ({error!s:.100})") from None


def records_for(
    scan: Scan,
    path: str | os.PathLike[str],
    pairs: Iterable[Pair],
    *,
    model: str | None = None,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
) -> list[PairRecord]:
    """Records of `pairs`. `scan` was read from `path` with `axis` and `window`; `model` is a fingerprint."""
    image = image_ref(scan, path, axis=axis, window=window)
    return [record_for(image, pair, model) for pair in pairs]


def image_ref(
    scan: Scan,
    path: str | os.PathLike[str],
    *,
    axis: str | None = None,
    window: str | tuple[float, float] | None = None,
) -> ImageRef:
    file = Path(path).parent.resolve() / Path(path).name
    index = scan.slice_index if scan.slice_count > 1 else None
    return ImageRef(file, file_hash(file), index, axis, window, bool(scan.may_identify))


def record_for(image: ImageRef, pair: Pair, model: str | None = None) -> PairRecord:
    answer = pair.answer and pair.answer.text
    return PairRecord(
        # The letter stops a spreadsheet from reading an id such as 12e345 as a number.
        "q" + _digest(image.key, image.path.name, pair.question),
        image,
        pair.question,
        pair.category,
        pair.form,
        pair.options,
        pair.distractors,
        answer or None,
        "model" if answer else None,
        Status.CONFIDENT if answer else Status.NEEDS_PERSON,
        pair.answer,
        model,
    )


def file_hash(path: Path) -> str:
    """Of the file, not its pixels: a later release may render the same file a shade differently."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_pairs(path: str | os.PathLike[str]) -> list[PairRecord]:
    """Every pair of a pairs file. A bad line raises DataError with its number and cause."""
    folder = Path(path).parent
    records: list[PairRecord] = []
    last_image = None
    try:
        with Path(path).open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
                try:
                    _require(number <= MAX_PAIRS, "a pairs file holds 1,000,000 lines at most; split it")
                    _require(len(line) <= MAX_LINE_BYTES, "too long for a line of a pairs file")
                    if line.isspace():
                        continue
                    fields = json.loads(line.decode("utf-8-sig"))
                    image = fields.get("image") if isinstance(fields, dict) else None
                    shared = records[-1].image if records and image == last_image else None
                    records.append(PairRecord.from_dict(fields, folder, shared))
                    last_image = image
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", getattr(error, "reason", "nested too deeply or too large"))
                    raise DataError(f"{path}, line {number}: not JSON in UTF-8 ({cause})") from None
                except DataError as error:
                    raise DataError(f"{path}, line {number}: {error}") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    return records


def pair_lines(records: Iterable[PairRecord], folder: Path | None = None) -> Iterator[str]:
    """The lines, each with its line end, of a pairs file that lies in `folder`."""
    image_fields = lru_cache(1)(lambda image: image.to_dict(folder))
    for record in records:
        yield json.dumps(record._fields(image_fields(record.image))) + "\n"


def write_pairs(path: str | os.PathLike[str], records: Iterable[PairRecord]) -> None:
    """Write a pairs file whole or not at all, in place of any file at `path`."""
    target = Path(path)
    partial_file = target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial_file.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pair_lines(records, target.parent))
        partial_file.replace(target)
    finally:
        partial_file.unlink(missing_ok=True)


_CATEGORY_RULE = f"category must be one of {', '.join(CATEGORIES)}"


def _require(condition: object, rule: str) -> None:
    if not condition:
        raise DataError(rule)


def _require_text(name: str, text: object) -> None:
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_QUESTION_CHARACTERS:
        raise DataError(f"{name} must be text of 1 to {MAX_QUESTION_CHARACTERS} characters")
    if _UNPRINTABLE.search(text):
        raise DataError(f"{name} holds a control character")


def _numbers(values: object, count: int) -> bool:
    return (
        isinstance(values, tuple)
        and len(values) == count
        and all(isinstance(value, int | float) and math.isfinite(value) for value in values)
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _relative(path: Path, folder: Path | None) -> str:
    if folder is None or folder.anchor != path.anchor:
        return str(path)
    return Path(os.path.relpath(path, folder)).as_posix()

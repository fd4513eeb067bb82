"""Line a run's answers up with a dataset's questions: by id, by image and text, or by order.

Whichever way is taken, all else that a line says must agree with the question that it gets.
"""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from radvqa.datasets import Example
from radvqa.datasets.own_table import listed
from radvqa.errors import DataError
from radvqa.metrics.challenge import is_correct
from radvqa.tables import tidy

# A column that agrees with the dataset's answers this often is a copy of them, perhaps retyped.
_COPY_SHARE = 0.9
_WORD = re.compile(r"\w+|[<>=+%]")
_IMAGE_MARK = re.compile(r"<image[ _]?\d*>")

_Words = tuple[str, ...]


class Entry(NamedTuple):
    """A line of a run. `prompt` holds the question, perhaps among instructions. `place` counts questions."""

    line: int
    answer: str
    image: str = ""
    prompt: str = ""
    question_id: str = ""
    place: str = ""
    reference: str = ""


class ImageNames:
    """Knows an image by its id, by any end of its path, or by a path that ends as its table names it."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._ids = {field(example.image_id): example.image_id for example in examples}
        self._ends: defaultdict[_Words, set[str]] = defaultdict(set)
        self._names: defaultdict[_Words, set[str]] = defaultdict(set)
        for image_id, image, named in {(one.image_id, one.image, one.image_name) for one in examples}:
            name = _parts(named or image.name)
            self._names[name].add(image_id)
            for parts in (_parts(image.as_posix()), name):
                for start in range(len(parts)):
                    self._ends[parts[start:]].add(image_id)

    def id_of(self, name: str) -> str | None:
        if (known := self._ids.get(field(name))) is not None:
            return known
        parts = _parts(name)
        owners = (self._names.get(parts[start:]) for start in range(len(parts)))
        found = self._ends.get(parts) or next(filter(None, owners), set())
        return next(iter(found)) if len(found) == 1 else None


def field(text: str) -> str:
    """Text as a line of a run can hold it."""
    return tidy(text.replace("|", " "))


def copies_the_key(texts: Sequence[str], examples: Sequence[Example]) -> bool:
    agreeing = sum(
        any(is_correct(part, example.answers) for part in (text, *listed(text), *text.split("#")))
        or (text.startswith("[") and all(answer in text for answer in example.answers))
        for text, example in zip(texts, examples, strict=True)
    )
    return agreeing >= _COPY_SHARE * len(examples)


def match(path: Path, entries: Sequence[Entry], examples: Sequence[Example]) -> tuple[list[Entry], str]:
    """The entry of each example, and what they were matched by."""
    matcher = _Matcher(path, entries, examples)
    errors = []
    for way in (matcher.by_id, matcher.by_image, matcher.by_order, matcher.by_text):
        try:
            if matched := way():
                matcher.check(matched[0])
                return matched
        except DataError as error:
            errors.append(error)
    raise errors[0]


_Matched = tuple[list[Entry], str] | None


class _Matcher:
    """Each `by_` method gives None where the run lacks what it needs."""

    def __init__(self, path: Path, entries: Sequence[Entry], examples: Sequence[Example]) -> None:
        self._path, self._examples = path, examples
        self._ids = [_whole(example.question_id) for example in examples]
        self._entries = [
            entry._replace(question_id=_whole(entry.question_id), place=_whole(entry.place))
            for entry in self._with_image_ids(entries)
        ]
        self._has_images = any(entry.image for entry in self._entries)
        self._has_prompts = any(entry.prompt for entry in entries)
        self._questions = [_words(example.question) for example in examples]

    def by_id(self) -> _Matched:
        known = self._ids
        given = [entry.question_id for entry in self._entries]
        if not all(known) or not all(given) or set(known).isdisjoint(given):
            return None
        return self._assign(given, known, [f"question id {name[:80]}" for name in given]), "question id"

    def by_image(self) -> _Matched:
        if not self._has_images:
            return None
        if self._has_prompts:
            return self._by_question(), "image and question"
        given, known = [entry.image for entry in self._entries], [one.image_id for one in self._examples]
        matched = self._assign(given, known, given)
        # Nothing but its place says which of an image's questions a line answers.
        return (matched, "image") if len(set(known)) == len(known) else None

    def by_order(self) -> _Matched:
        entries = self._entries
        if len(entries) != len(self._examples):
            raise self._miscount("")
        numbers = [entry.place or entry.question_id for entry in entries]
        for first in (0, 1):
            places = {str(first + place): place for place in range(len(entries))}
            if set(numbers) == set(places):
                return sorted(
                    entries, key=lambda entry: places[entry.place or entry.question_id]
                ), "row number"
        # Ids of the user's own say nothing either way. Some of the dataset's, or broken numbers, do.
        known = set(self._ids) - {""}
        is_broken = any(entry.place or entry.question_id in known for entry in entries)
        if not self._has_images and (is_broken or (any(numbers) and not self._has_prompts)):
            raise DataError(f"{self._path}: its ids are neither this split's nor row numbers; check --split")
        return list(entries), "order"

    def by_text(self) -> _Matched:
        if self._has_images or not self._has_prompts or len(set(self._questions)) < len(self._questions):
            return None
        return self._by_question(), "question"

    def check(self, matched: Sequence[Entry]) -> None:
        for entry, example, question in zip(matched, self._examples, self._questions, strict=True):
            if entry.image not in ("", example.image_id):
                raise self._error(
                    entry,
                    f"expected {example.image_id} and found {entry.image}; images have several questions "
                    "here, so keep the dataset's order, or write image|question|answer",
                )
            if entry.prompt and not _holds(_words(entry.prompt), question):
                raise self._error(
                    entry,
                    f"expected the question {example.question[:80]!r} and found {tidy(entry.prompt)[:80]!r}; "
                    "check --split, and keep the dataset's order or give its question ids",
                )
        references = [entry.reference for entry in matched]
        if all(references) and not self._has_images and not copies_the_key(references, self._examples):
            raise DataError(
                f"{self._path}: the right answers that it lists are not those of the questions that its rows "
                "line up with; check --split, and keep the dataset's order or give its question ids"
            )

    def _with_image_ids(self, entries: Sequence[Entry]) -> list[Entry]:
        names = ImageNames(self._examples)
        ids = [names.id_of(entry.image) for entry in entries]
        # A harness may name its own copies of the images. Then the references must bear the match out.
        if not any(ids) and all(entry.reference or not entry.image for entry in entries):
            return [entry._replace(image="") for entry in entries]
        for entry, image_id in zip(entries, ids, strict=True):
            if image_id is None:
                raise self._error(
                    entry,
                    f"{entry.image[:80]!r} is not an image of this split, whose first is "
                    f"{self._examples[0].image_id}; check the dataset and --split",
                )
        return [entry._replace(image=image_id or "") for entry, image_id in zip(entries, ids, strict=True)]

    def _by_question(self) -> list[Entry]:
        images = [example.image_id if self._has_images else "" for example in self._examples]
        known = list(zip(images, self._questions, strict=True))
        present, lengths = set(known), sorted(set(map(len, self._questions)), reverse=True)
        given = []
        for entry in self._entries:
            words = _words(entry.prompt)
            # The longest first: "Is this CT" is also part of "Is this CT or MRI".
            parts = (words[at : at + size] for size in lengths for at in range(len(words) - size + 1))
            found = next((part for part in parts if (entry.image, part) in present), None)
            if found is None:
                raise self._error(
                    entry,
                    f"{entry.image or 'this split'} has no question {tidy(entry.prompt)[:80]!r}; "
                    "a line of three fields is read as image|question|answer",
                )
            given.append((entry.image, found))
        return self._assign(given, known, [entry.image or repr(entry.prompt[:80]) for entry in self._entries])

    def _assign(self, given: Sequence[Hashable], known: Sequence[Hashable], names: list[str]) -> list[Entry]:
        """Entries and examples with the same key pair off in order."""
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place, key in enumerate(known):
            waiting[key].append(place)
        matched = {}
        for entry, key, name in zip(self._entries, given, names, strict=True):
            if key not in waiting:
                raise self._error(entry, f"{name} is not in this split; check the dataset and --split")
            if not waiting[key]:
                raise self._error(entry, f"more answers for {name} than it has questions")
            matched[waiting[key].popleft()] = entry
        for place, example in enumerate(self._examples):
            if place not in matched:
                raise self._miscount(f"; the first without one is {example.image_id}, {example.question!r}")
        return [matched[place] for place in range(len(known))]

    def _miscount(self, detail: str) -> DataError:
        counts = f"{len(self._entries):,} answers for {len(self._examples):,} questions"
        return DataError(f"{self._path}: has {counts}{detail}")

    def _error(self, entry: Entry, message: str) -> DataError:
        return DataError(f"{self._path}, line {entry.line}: {message}")


def _whole(number: str) -> str:
    """pandas writes 31 as 31.0 in a column that once had a gap."""
    return re.sub(r"^(\d+)\.0+$", r"\1", number)


def _parts(name: str) -> _Words:
    return tuple(part for part in re.split(r"[/\\]", field(name)) if part not in ("", "."))


def _words(text: str) -> _Words:
    return tuple(_WORD.findall(tidy(_IMAGE_MARK.sub(" ", text)).lower()))


def _holds(prompt: _Words, question: _Words) -> bool:
    return not question or f" {' '.join(question)} " in f" {' '.join(prompt)} "

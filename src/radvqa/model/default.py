"""The default model: what users call."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from radvqa.errors import ImageError, QuestionError
from radvqa.images import ImageSource, as_scan
from radvqa.manifest import Manifest
from radvqa.model.draft import cannot_tell
from radvqa.model.evidence import Occluder
from radvqa.model.folder import read_folder
from radvqa.model.labelling import labels_of
from radvqa.model.pipeline import Pipeline
from radvqa.model.questions import Question, parse
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Labels, Pair, Point

if TYPE_CHECKING:
    from radvqa.model.generating.generator import Generator


class Model(VqaModel):
    """Answers, labels and writes questions. Get one from `radvqa.load`; threads may share it."""

    calibrated = True

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.folder, self.manifest = folder, manifest
        self.pipeline = Pipeline(read_folder(folder, manifest), threads)
        self.styles = tuple(self.pipeline.folder.vocabulary["styles"])
        self.abilities = frozenset(
            {Ability.ASK, Ability.LABEL, Ability.GENERATE, Ability.EXPLAIN, Ability.ASK_WITHHELD}
        ) | ({Ability.POINT} if self.pipeline.schema.head_for("structure") else set())
        self._occluder = Occluder(self.pipeline.encoder)

    def ask(
        self, image: ImageSource, question: str, *, style: str | None = None, at: Point | None = None
    ) -> Answer:
        """Answer, or decline with a reason. A header's modality and orientation count as evidence.

        `at` marks a point, as fractions of the picture from its top left.
        """
        asked = self._parse(question, style, at)
        context = self.pipeline.look(as_scan(image))
        if at is not None and Ability.POINT not in self.abilities:
            return self.pipeline.draft(asked, context).answer(cannot_tell("this model has no anatomy head"))
        return self.pipeline.answer(asked, context, style)

    def ask_withheld(self, question: str, *, style: str | None = None) -> Answer:
        """The guess that the question alone gives: the baseline that looking must beat."""
        draft = self.pipeline.draft(self._parse(question, style), self.pipeline.blind, style)
        return draft.answer(cannot_tell("the image was withheld"))

    def label_series(self, images: Iterable[ImageSource]) -> Labels:
        """One set of labels for several slices of a series, from the pixels alone."""
        slices = [self.pipeline.context(self.pipeline.encoder.features(as_scan(image))) for image in images]
        if not slices:
            raise ImageError("a series needs at least one image")
        return labels_of(slices)

    def generate(
        self,
        image: ImageSource,
        n: int = 5,
        category: str | None = None,
        seed: int = 0,
        level: str | None = None,
    ) -> list[Pair]:
        """Up to `n` questions with answers, the same for the same seed. Other pictures get an empty list."""
        return self._generator.generate(as_scan(image), n, category, seed, level)

    def explain(self, image: ImageSource, question: str) -> NDArray[np.float32]:
        """A coarse grid over the picture, from 0 to 1: how much hiding each part weakens the guess."""
        pipeline, asked = self.pipeline, parse(question)
        features = pipeline.encoder.features(as_scan(image))
        draft = pipeline.draft(asked, pipeline.context(features))
        return self._occluder.evidence(
            features, lambda each: pipeline.support(draft, asked, pipeline.context(each))
        )

    def _parse(self, question: str, style: str | None, at: Point | None = None) -> Question:
        if style is not None and style not in self.styles:
            raise QuestionError(f"unknown style {style!r}; this model has {', '.join(self.styles)}")
        return parse(question, None if at is None else _checked(at))

    @cached_property
    def _generator(self) -> "Generator":
        from radvqa.model.generating.generator import Generator

        return Generator(self.pipeline)


def _checked(at: Iterable[object]) -> Point:
    pair = [*at] if isinstance(at, Iterable) else []
    fractions = [float(value) for value in pair if isinstance(value, Real) and 0 <= float(value) <= 1]
    if not len(pair) == len(fractions) == 2:
        raise QuestionError(f"a point is x and y as fractions from 0 to 1, such as (0.8, 0.6); got {at!r}")
    return fractions[0], fractions[1]

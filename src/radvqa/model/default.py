"""The default model."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from radvqa.errors import ImageError, QuestionError
from radvqa.facts.intent import FACT_TOPICS
from radvqa.facts.meaning import meaning_of
from radvqa.facts.vocabulary import AXES, VALUES
from radvqa.images import Header, ImageSource, Scan, as_scan
from radvqa.manifest import Manifest
from radvqa.model import declining
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Draft
from radvqa.model.evidence import Occluder
from radvqa.model.fact_answers import assuming, draft_fact, draft_label
from radvqa.model.free_form import FreeAnswerer
from radvqa.model.questions import Question, QuestionReader
from radvqa.model.seeing import ImageReader, Sight
from radvqa.model.styles import Style, Wording
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Cause, Labels, Pair

if TYPE_CHECKING:
    from radvqa.model.adapted import AdaptedHead
    from radvqa.model.generating.generator import Generator

VOCABULARY, ARRAYS = "vocabulary.json", "arrays.safetensors"


class Model(VqaModel):
    """Answers, labels and writes questions. Get one from `radvqa.load`; threads may share it."""

    abilities = frozenset(
        {Ability.ASK, Ability.LABEL, Ability.GENERATE, Ability.EXPLAIN, Ability.ASK_WITHHELD}
    )
    calibrated = True

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.folder, self.manifest, self._one_thread = folder, manifest, threads == 1
        self.images = ImageReader(folder, manifest.settings["image_size"], threads)
        self._occluder = Occluder(self.images)
        self._arrays = load_file(folder / ARRAYS)
        self._vocabulary = json.loads((folder / VOCABULARY).read_bytes())
        self._temperatures = manifest.settings["temperatures"]
        self.limits = declining.Limits(
            manifest.settings["thresholds"], self._vocabulary["taught_words"], self._vocabulary["plain_words"]
        )
        self._styles = {
            name: Style([Wording.from_dict(fields) for fields in wordings], self._arrays[f"style/{name}"])
            for name, wordings in self._vocabulary["styles"].items()
        }
        self.styles = tuple(self._styles)

    def ask(
        self,
        image: ImageSource,
        question: str,
        *,
        style: str | None = None,
        at: tuple[float, float] | None = None,
    ) -> Answer:
        """Answer, or decline with a reason. A header's modality and orientation count as evidence."""
        if at is not None:
            self.require(Ability.POINT)
        if self._one_thread or (isinstance(image, Scan) and self.images.has_seen(image)):
            asked, scan = self._read(question, style), as_scan(image)
            sight = self.images.see(scan)
        else:
            # Decoding the image leaves a core free to read the question.
            with ThreadPoolExecutor(1) as beside:
                reading = beside.submit(self._read, question, style)
                scan = as_scan(image)
                sight, asked = self.images.see(scan), reading.result()
        if self._adapted and (head := self._adapted.find(asked, style)):
            return head.answer(sight, scan.header, asked)
        return self.answer(sight, scan.header, asked, style)

    def ask_withheld(self, question: str, *, style: str | None = None) -> Answer:
        """The guess that the question alone gives: the baseline that looking must beat."""
        asked = self._read(question, style)
        if self._adapted and (head := self._adapted.find(asked, style)):
            draft = head.draft(None)
        else:
            draft = self.draft(self.blind_sight, self.beliefs(self.blind_sight), asked, style)
        return draft.answer((Cause.CANNOT_TELL, "cannot tell: the image was withheld"))

    def label(self, image: ImageSource) -> Labels:
        """Modality, plane, region and organ system, from the pixels alone."""
        return self.label_series([image])

    def label_series(self, images: Iterable[ImageSource]) -> Labels:
        """One set of labels for several slices of a series. Blank slices among good ones are passed over."""
        sights = [self.images.see(as_scan(image)) for image in images]
        if not sights:
            raise ImageError("a series needs at least one image")
        good = [sight for sight in sights if self.is_radiology(sight)]
        beliefs = Beliefs.mean(map(self.beliefs, good or sights))

        def answer(fact: str) -> Answer:
            draft = draft_label(fact, beliefs)
            # Weighting and contrast are no surer than the modality that they refine.
            needed = (
                [draft, draft_label("modality", beliefs)] if fact in ("weighting", "contrast") else [draft]
            )
            doubt = next(filter(None, map(self.limits.confidence_objection, needed)), None)
            return draft.answer(doubt if good else declining.NOT_RADIOLOGY)

        modality = beliefs.likeliest("modality").name
        return Labels(
            **{fact: answer(fact) for fact in ("modality", "plane", "region", "organ")},
            weighting=answer("weighting") if modality == "mri" else None,
            contrast=answer("contrast") if modality in ("ct", "mri") else None,
        )

    def generate(
        self, image: ImageSource, n: int = 5, category: str | None = None, seed: int = 0
    ) -> list[Pair]:
        """Up to `n` questions with answers, the same for the same seed. Other pictures get an empty list."""
        return self._generator.generate(as_scan(image), n, category, seed)

    def explain(self, image: ImageSource, question: str) -> NDArray[np.float32]:
        """A coarse grid over the picture, from 0 to 1: how much hiding each part weakens the guess."""
        asked, sight = self._read(question, None), self.images.see(as_scan(image))
        if self._adapted and (head := self._adapted.find(asked)):
            return self._occluder.evidence(sight, head.support_for(sight))
        draft = self.draft(sight, self.beliefs(sight), asked, None)
        return self._occluder.evidence(sight, lambda seen: self.support(seen, asked, draft))

    # The steps of an answer, which training, generating and the benchmarks also use.

    @cached_property
    def questions(self) -> QuestionReader:
        return QuestionReader(self.folder)

    @cached_property
    def free(self) -> FreeAnswerer:
        return FreeAnswerer(self.folder, self._vocabulary["answers"], self._vocabulary["diagnoses"])

    @cached_property
    def blind_sight(self) -> Sight:
        arrays = self._arrays
        patches = np.zeros(self.manifest.settings["patches"], np.float32)
        return Sight(np.zeros(0, np.uint8), arrays["prior"], np.zeros(()), arrays["mean_embedding"], patches)

    def beliefs(self, sight: Sight) -> Beliefs:
        return Beliefs.from_logits(sight.leaves, self._temperatures)

    def is_radiology(self, sight: Sight, header: Header | None = None) -> bool:
        """With a header that states a modality, the pixels need only not say otherwise."""
        least = self.manifest.settings["least_radiology"]
        return bool(sight.radiology >= (min(least, 0) if header and header.modality else least))

    def answer(self, sight: Sight, header: Header, question: Question, style: str | None = None) -> Answer:
        beliefs, conflicts = declining.weigh_header(self.beliefs(sight), header)
        draft = self.draft(sight, beliefs, question, style)
        axes = {*(draft.meaning or AXES), *meaning_of(question.intent.premises)}
        objection = (
            (None if self.is_radiology(sight, header) else declining.NOT_RADIOLOGY)
            or declining.scope_objection(question)
            or next((conflict for axis, conflict in conflicts.items() if axis in axes), None)
            or declining.premise_objection(question.intent, beliefs)
            or self.limits.kind_objection(draft)
            or self.limits.standing_objection(question, beliefs, draft)
            or self.limits.confidence_objection(draft)
        )
        return draft.answer(objection, "pixels" if conflicts.keys() & axes else _source(header, question))

    def draft(self, sight: Sight, beliefs: Beliefs, question: Question, style: str | None) -> Draft:
        if question.intent.topic not in FACT_TOPICS:
            return self.free.draft(question, sight, self._temperatures, as_published=style is not None)
        beliefs = assuming(question.intent, beliefs)
        draft = draft_fact(question.intent, beliefs)
        return self._styles[style].reword(draft, question, beliefs) if style else draft

    def support(self, sight: Sight, question: Question, draft: Draft) -> float:
        """The probability that `sight` gives to a draft made from another sight."""
        beliefs = self.beliefs(sight)
        if draft.meaning is not None:
            holds = beliefs.probability(draft.meaning)
            return holds if draft.affirms else 1 - holds
        again = self.draft(sight, beliefs, question, None)
        return again.confidence if again.guess == draft.guess else again.others.get(draft.guess, 1e-4)

    def _read(self, question: str, style: str | None) -> Question:
        if style is not None and style not in self._styles:
            raise QuestionError(f"unknown style {style!r}; this model has {', '.join(self.styles)}")
        return self.questions.read(question)

    @cached_property
    def _generator(self) -> "Generator":
        from radvqa.model.generating.generator import Generator

        return Generator(self)

    @cached_property
    def _adapted(self) -> "AdaptedHead | None":
        if "adapted" not in self.manifest.settings:
            return None
        from radvqa.model.adapted import AdaptedHead

        return AdaptedHead(self)


def _source(header: Header, question: Question) -> Literal["pixels", "header"]:
    """The header is the source where it alone would settle the question."""
    intent = question.intent
    stated = {"modality": header.modality, "plane": header.plane}.get(intent.topic)
    if stated is None:
        return "pixels"
    value = VALUES[stated]
    settled = all(
        VALUES[name].axis == value.axis and value.leaves & VALUES[name].leaves in (value.leaves, frozenset())
        for name in intent.asked
    )
    return "header" if settled else "pixels"

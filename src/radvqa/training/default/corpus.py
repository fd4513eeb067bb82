"""Everything that tuning the image encoder reads, as tensors."""

from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from radvqa.facts.meaning import Meaning
from radvqa.facts.vocabulary import AXES, matching_leaves
from radvqa.images import model_input, read_image
from radvqa.training.default.free_rows import free_rows, names_diagnosis
from radvqa.training.default.other_pictures import other_pictures
from radvqa.training.default.rows import Row, image_facts
from radvqa.training.default.text import QuestionEncoder

STORED_SIZE = 280  # larger than the model's input, so that a zoom loses no detail
_OTHER_SHARE = 0.6
_REVERSIBLE = matching_leaves("acquisition", "nuclear/* angiogram/* fluoroscopy/*")
_SIDELESS = {"plane": {"sagittal", "lateral"}, "region": {"arm", "leg"}}


@dataclass(frozen=True)
class Vocabularies:
    answers: list[tuple[str, str]]  # as published, and as we say it
    diagnoses: list[str]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Vocabularies":
        answers = {("yes", "yes"), ("no", "no")} | {row.answer for row in free_rows(rows, 0)}
        return cls(
            sorted(answers), sorted({row.answer for row in rows if names_diagnosis(row)}) or ["unknown"]
        )


class Corpus:
    """Radiology images come first, then the other pictures, which have no labels and no questions."""

    def __init__(
        self, rows: Sequence[Row], vocabularies: Vocabularies, encoder: QuestionEncoder, device: torch.device
    ) -> None:
        paths = {row.example.image_id: row.example.image for row in rows}
        self.image_count = len(paths)
        others = other_pictures(round(_OTHER_SHARE * len(paths)), STORED_SIZE, seed=len(paths))
        self.pixels = torch.from_numpy(
            np.concatenate([read_pixels(list(paths.values()), STORED_SIZE), others])
        )
        self.pixels = self.pixels.to(device)
        self.radiology = (torch.arange(len(self.pixels)) < len(paths)).float().to(device)

        facts = image_facts(rows)
        known: list[Meaning] = [facts[image_id] for image_id in paths] + len(others) * [{}]
        self.allowed = torch.tensor([allowed_leaves(meaning) for meaning in known], device=device)
        self.sideless = torch.tensor([_is_sideless(meaning) for meaning in known], device=device)

        index_of = _positions(vocabularies.diagnoses)
        diagnosis = {
            row.example.image_id: index_of.get(row.answer, -1) for row in rows if names_diagnosis(row)
        }
        self.diagnosis = torch.tensor(
            [diagnosis.get(i, -1) for i in paths] + len(others) * [-1], device=device
        )

        self.reversible = torch.tensor([_is_reversible(meaning) for meaning in known], device=device)

        self.free = free_rows(rows, seed=0)
        texts = dict.fromkeys(text for row in self.free for text in row.questions)
        ids = encoder.tokenize(list(texts) or ["?"]).to(device)
        self.word_mask = ids != 0
        with torch.no_grad():
            self.words = torch.cat([encoder.words(part, part != 0).half() for part in torch.split(ids, 256)])
        question_of, answer_of, image_of = map(_positions, (texts, vocabularies.answers, paths))
        # For each image, each of its rows as the wordings of its question and its answer.
        self.rows_of_image: list[list[tuple[list[int], int]]] = [[] for _ in self.pixels]
        for row in self.free:
            wordings = [question_of[text] for text in row.questions]
            self.rows_of_image[image_of[row.image_id]].append((wordings, answer_of.get(row.answer, -1)))


def _positions(items: Iterable[Hashable]) -> dict[Hashable, int]:
    return {item: index for index, item in enumerate(items)}


def read_pixels(paths: Sequence[Path], size: int) -> np.ndarray:
    with ThreadPoolExecutor(4) as pool:
        pictures = pool.map(lambda path: model_input(read_image(path), size), paths)
        return np.stack(list(tqdm(pictures, "reading images", len(paths), leave=False, mininterval=2)))


def allowed_leaves(meaning: Meaning) -> list[bool]:
    return [leaf in meaning.get(axis, leaves) for axis, leaves in AXES.items() for leaf in leaves]


def _is_sideless(meaning: Meaning) -> bool:
    """No question can ask for left or right on it, so it may be mirrored."""
    return any(axis in meaning and meaning[axis] <= leaves for axis, leaves in _SIDELESS.items())


def _is_reversible(meaning: Meaning) -> bool:
    """Such images are shown both as black on white and as white on black."""
    return "acquisition" in meaning and meaning["acquisition"] <= _REVERSIBLE

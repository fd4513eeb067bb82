"""What `radvqa train adapt` adds to a model folder. Nothing past this reader knows its format version."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from radvqa.errors import ModelError
from radvqa.model.denials import is_denial
from radvqa.model.runtime import Floats

FORMAT_VERSION = 2
_QUESTIONS, _ARRAYS = "adapted.json", "adapted.safetensors"


@dataclass(frozen=True)
class TableQuestion:
    """One question of a user's table. `counts` are the training images of each answer, the commonest first.

    An answer without an entry in `thresholds` is never given; where none has one, `refusal` says why.
    `familiar` lists, by kind, the concepts that the base model saw in its images. `least_likeness` is to the
    nearest of its `prototypes`. Without `weights` only the commonest answer is known.
    """

    wordings: list[str]
    answers: list[str]
    counts: list[int]
    temperature: float = 1.0
    thresholds: dict[str, float] = field(default_factory=dict)
    refusal: str | None = None
    familiar: dict[str, list[str]] = field(default_factory=dict)
    least_likeness: float = 1.0
    weights: Floats | None = field(default=None, compare=False)
    prototypes: Floats | None = field(default=None, compare=False)


def write_questions(folder: Path, questions: Sequence[TableQuestion]) -> None:
    stored, arrays = [asdict(question) for question in questions], {}
    for number, fields in enumerate(stored):
        for name in ("weights", "prototypes"):
            if (array := fields.pop(name)) is not None:
                arrays[f"{number}/{name}"] = np.ascontiguousarray(array, np.float16)
    (folder / _QUESTIONS).write_text(json.dumps(stored), encoding="utf-8")
    (folder / _ARRAYS).write_bytes(save(arrays))


def read_questions(folder: Path, settings: Mapping[str, Any]) -> list[TableQuestion]:
    """`settings` are the manifest's under "adapted"."""
    if settings["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{folder}: adapted by a newer radvqa; upgrade")
    stored = json.loads((folder / _QUESTIONS).read_bytes())
    if settings["format_version"] == 1:
        stored = map(_from_version_1, stored)
    arrays = {name: array.astype(np.float32) for name, array in load_file(folder / _ARRAYS).items()}
    return [
        TableQuestion(**fields, weights=arrays.get(f"{n}/weights"), prototypes=arrays.get(f"{n}/prototypes"))
        for n, fields in enumerate(stored)
    ]


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It has one threshold, and no trials from which to fit others.

    So a denial is kept only where the table was large enough to have validated one today.
    """
    threshold, thresholds, total = fields.pop("threshold"), {}, sum(fields["counts"])
    for answer, count in zip(fields["answers"], fields["counts"], strict=True) if threshold else ():
        enough = count >= 73 and total - count >= 35 if is_denial(fields["wordings"], answer) else count >= 3
        if enough:
            thresholds[answer] = max(threshold, 0.75) if answer in ("yes", "no") else threshold
    familiar = {kind: [f"{kind}:{name}" for name in names] for kind, names in fields["familiar"].items()}
    return {**fields, "thresholds": thresholds, "familiar": familiar}

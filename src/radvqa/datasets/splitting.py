"""Split a table's rows so that no image, and no patient, is on two sides."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from radvqa.datasets.example import SPLITS, Example
from radvqa.datasets.published import name_hash
from radvqa.errors import DataError

HELD_OUT_SHARE = 0.15
MIN_GROUPS = 5


def split_by_group(
    table: Path, examples: Sequence[Example], stated: Sequence[str], seed: int
) -> dict[str, list[Example]]:
    """Keep the `stated` split of each example, and draw any split that is left empty from the training rows.

    The draw depends on the seed and on the names of the patients or images, not on the order of the rows.
    """
    examples = _with_patients(table, examples)
    _check_one_side(table, "image", [example.image_id for example in examples], stated)
    _check_one_side(table, "patient", [example.group for example in examples], stated)
    groups = [example.cluster for example in examples]
    split_of = dict(zip(groups, stated, strict=True))
    pool = [group for group, split in split_of.items() if split == "train"]
    if len(pool) >= MIN_GROUPS:
        pool.sort(key=lambda group: name_hash(f"{seed} {group}"))
        count = max(1, round(HELD_OUT_SHARE * len(pool)))
        for split in ("test", "validation"):
            if split not in stated:
                split_of.update((pool.pop(), split) for _ in range(count))
    elif len(pool) == len(split_of):
        kind = "patients" if any(example.group for example in examples) else "images"
        raise DataError(
            f"{table}: too few {kind} to split: {len(pool)}, and at least {MIN_GROUPS} are needed; "
            "to test on all of them, add a column 'split' that says 'test'"
        )
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for example, group in zip(examples, groups, strict=True):
        splits[split_of[group]].append(example)
    return splits


def _with_patients(table: Path, examples: Sequence[Example]) -> list[Example]:
    """People often name an image's patient on its first row only."""
    patients: dict[str, str] = {}
    for example in examples:
        if example.group and patients.setdefault(example.image_id, example.group) != example.group:
            raise DataError(f"{table}: image {example.image_id} is listed under two patients")
    return [
        replace(example, group=patients[example.image_id])
        if not example.group and example.image_id in patients
        else example
        for example in examples
    ]


def _check_one_side(table: Path, kind: str, names: Sequence[str], stated: Sequence[str]) -> None:
    sides: dict[str, str] = {}
    for name, split in zip(names, stated, strict=True):
        if name and sides.setdefault(name, split) != split:
            raise DataError(
                f"{table}: {kind} {name} is in both {sides[name]} and {split}, which inflates scores; "
                "mend the split column, or remove it"
            )

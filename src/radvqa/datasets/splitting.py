"""Split a table's rows so that no image, and no patient, is on two sides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from radvqa.datasets.example import SPLITS, Example
from radvqa.datasets.published import name_hash
from radvqa.errors import DataError

HELD_OUT_SHARE = 0.15
MIN_GROUPS = 5
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def needs_drawing(stated: Sequence[str]) -> bool:
    return "train" in stated and set(stated) != set(SPLITS)


def split_by_group(
    table: Path, examples: Sequence[Example], stated: Sequence[str], seed: int
) -> dict[str, list[Example]]:
    """Keep the `stated` split of each example, and draw any split that is left empty from the training rows.

    The draw depends on the seed and on the names of the patients or images, not on the order of the rows.
    """
    held_out = {example.cluster for example, split in zip(examples, stated, strict=True) if split != "train"}
    pool = list({example.cluster for example in examples} - held_out)
    drawn: dict[str, str] = {}
    if len(pool) >= MIN_GROUPS:
        pool.sort(key=lambda group: name_hash(f"{seed} {group}"))
        count = max(1, round(HELD_OUT_SHARE * len(pool)))
        for split in ("test", "validation"):
            if split not in stated:
                drawn.update((pool.pop(), split) for _ in range(count))
    elif not held_out:
        grouped = any(example.group for example in examples)
        raise DataError(
            f"{table}: too few {'patients' if grouped else 'images'} to split: {len(pool)}, and at least "
            f"{MIN_GROUPS} are needed; to test on all of them, add a column 'split' that says 'test'"
            + grouped
            * ". Without a column 'patient', images of one study and near duplicates are one patient"
        )
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for example, split in zip(examples, stated, strict=True):
        splits[drawn.get(example.cluster, split)].append(example)
    return splits


def with_patients(table: Path, examples: Sequence[Example]) -> list[Example]:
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


def with_relatives(examples: Sequence[Example], marks: Mapping[Path, Sequence[str]]) -> list[Example]:
    """Join clusters whose images share a mark, directly or through others, under the first one's name."""
    parents = {example.cluster: example.cluster for example in examples}

    def root(cluster: str) -> str:
        while parents[cluster] != cluster:
            parents[cluster] = parents[parents[cluster]]
            cluster = parents[cluster]
        return cluster

    owners: dict[str, str] = {}
    for example in examples:
        for mark in marks.get(example.image, ()):
            first, second = sorted((root(example.cluster), root(owners.setdefault(mark, example.cluster))))
            parents[second] = first
    members = defaultdict(list)
    for cluster in parents:
        members[root(cluster)].append(cluster)
    return [
        replace(example, group=f"with {name}") if len(members[name := root(example.cluster)]) > 1 else example
        for example in examples
    ]


def check_sides(table: Path, examples: Sequence[Example], stated: Sequence[str]) -> None:
    sides: dict[tuple[str, str], str] = {}
    for example, split in zip(examples, stated, strict=True):
        for kind, name in (("image", example.image_id), ("patient", example.group)):
            if name and sides.setdefault((kind, name), split) != split:
                raise DataError(
                    f"{table}: {kind} {name} is in both {sides[kind, name]} and {split}, which inflates "
                    "scores; mend the split column, or remove it"
                )

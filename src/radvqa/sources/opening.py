"""From what a user names to sources."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from radvqa.datasets import open_dataset, vqa_rad
from radvqa.datasets.question_split import question_split_of
from radvqa.sources.folders import LABELS, read_folder
from radvqa.sources.questioned import source_of
from radvqa.sources.record import Source


def open_sources(names: Iterable[str | PathLike[str]], *, seed: int = 0) -> list[Source]:
    """Each is a folder with a labels.jsonl, a folder of such folders, or whatever `open_dataset` takes."""
    sources = []
    for name in names:
        path = Path(name)
        found = [path / LABELS] if (path / LABELS).is_file() else sorted(path.glob(f"*/{LABELS}"))
        sources += [read_folder(file.parent) for file in found] or [source_of(open_dataset(name, seed=seed))]
    taken = Counter[str]()
    for place, source in enumerate(sources):
        taken[source.name] += 1
        if taken[source.name] > 1:  # two folders may each have a labels.csv
            name = f"{source.name} ({taken[source.name]})"
            sources[place] = replace(
                source, name=name, records=[replace(r, source=name) for r in source.records]
            )
    return sources


def without_question_test(sources: Sequence[Source]) -> list[Source]:
    """Hold out the test images of VQA-RAD's question-generation split. The index then drops their twins."""

    def held_out(source: Source) -> Source:
        tested = {record for record in source.records if question_split_of(record.image.name) == "test"}
        return replace(
            source, records=[replace(r, split="test") if r in tested else r for r in source.records]
        )

    return [held_out(source) if source.name == vqa_rad.NAME else source for source in sources]

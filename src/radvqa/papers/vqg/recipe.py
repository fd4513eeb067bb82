"""`radvqa train paper-vqg`: datasets in, a model folder out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from radvqa.datasets import Dataset, vqa_rad
from radvqa.datasets.leaks import without_held_out
from radvqa.evaluation.questions import split_for_asking
from radvqa.papers.encoders import ImageEncoder
from radvqa.papers.folder import Run, rows_of
from radvqa.papers.vqg.augmentation import NEIGHBOURS, augment, unaugmented
from radvqa.papers.vqg.categories import count_words
from radvqa.papers.vqg.training import Settings, train_asker, variant_features
from radvqa.papers.word_vectors import VectorSource
from radvqa.training.loop import History, find_device


@dataclass(frozen=True)
class Augmentation:
    source: VectorSource
    k: int = NEIGHBOURS


def train_paper_vqg(
    datasets: Sequence[Dataset],
    out: Path,
    settings: Settings,
    encoder: ImageEncoder,
    augmentation: Augmentation | None,
    split_options: dict[str, Any] | None = None,
) -> History:
    """VQGR, or with no `augmentation` the paper's baseline. `split_options` are as in `train_paper_vqa`."""
    datasets = _without_test_images(without_held_out([split_for_asking(dataset) for dataset in datasets]))
    rows, validation = rows_of(datasets, "train"), unaugmented(rows_of(datasets, "validation"))
    options = {**asdict(settings), "encoder": encoder.fingerprint}
    if augmentation:
        train = augment(rows, augmentation.source.load(row.question for row in rows), augmentation.k)
        options |= {"k": augmentation.k, "word_vectors": augmentation.source.description}
    else:
        train = unaugmented(rows)
    encoder.network.to(find_device(settings.device))
    run = Run("paper-vqg", out, datasets, options)
    checkpoint = run.begin()
    features = variant_features(encoder, [*train, *validation])
    network, history = train_asker(train, validation, features, settings, checkpoint)
    words = {"sizes": asdict(network.sizes), "words": network.vocabulary.words, "counts": count_words(rows)}
    run.finish(
        encoder, network, words, history, {"split_options": split_options or {}, "question_split": True}
    )
    return history


def _without_test_images(datasets: Sequence[Dataset]) -> list[Dataset]:
    """VQA-Med has some of the images that VQA-RAD's split keeps for testing."""
    test = {row.image_id for one in datasets if one.name == vqa_rad.NAME for row in one.splits["test"]}
    return [
        Dataset(
            one.name, {name: [r for r in rows if r.image_id not in test] for name, rows in one.splits.items()}
        )
        for one in datasets
    ]

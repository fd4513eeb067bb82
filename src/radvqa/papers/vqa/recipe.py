"""`radvqa train paper-vqa`: datasets in, a model folder out."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from radvqa.datasets import Dataset
from radvqa.datasets.leaks import without_held_out
from radvqa.papers.encoders import ImageEncoder
from radvqa.papers.folder import Run, rows_of
from radvqa.papers.vqa.training import Settings, train_answerer
from radvqa.papers.word_vectors import VectorSource
from radvqa.training.loop import History, find_device


def train_paper_vqa(
    datasets: Sequence[Dataset],
    out: Path,
    settings: Settings,
    encoder: ImageEncoder,
    source: VectorSource,
    split_options: dict[str, Any] | None = None,
) -> History:
    """`split_options` are those that `open_dataset` was given, so that `evaluate` can split a table alike."""
    datasets = without_held_out(datasets)
    train, validation = rows_of(datasets, "train"), rows_of(datasets, "validation")
    vectors = source.load(text for row in train for text in (row.question, row.answers[0]))
    encoder.network.to(find_device(settings.device))
    options = {**asdict(settings), "encoder": encoder.fingerprint, "word_vectors": source.description}
    run = Run("paper-vqa", out, datasets, options)
    checkpoint = run.begin()
    features = encoder.features_of(row.image for row in (*train, *validation))
    network, history = train_answerer(train, validation, features, vectors, settings, checkpoint)
    words = {
        "sizes": asdict(network.sizes),
        "questions": network.questions.words,
        "answers": network.answers.words,
    }
    run.finish(encoder, network, words, history, {"split_options": split_options or {}})
    return history

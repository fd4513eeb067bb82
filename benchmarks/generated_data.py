"""Do generated pairs improve question answering? The experiment of docs/generator.md.

    python benchmarks/generated_data.py prepare vqa-med-2019 WORK
    python benchmarks/generated_data.py teach vqa-med-2019 WORK --device cuda
    python benchmarks/generated_data.py compare vqa-med-2019 WORK --device cuda

A teacher is trained from pretrained encoders on a tenth of the training images, and calibrated on a tenth of
the validation images. It writes pairs for the other training images, whose labels nothing sees.
"""

import argparse
import json
import multiprocessing
import pickle
import random
import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

import radvqa
from radvqa.datasets import Dataset, Example, open_dataset
from radvqa.metrics.captions import tokenize
from radvqa.metrics.challenge import is_correct
from radvqa.ontology.concepts import CONCEPTS
from radvqa.ontology.grammar.templates import expand
from radvqa.ontology.writing import templates
from radvqa.papers.vqa import training as vqa
from radvqa.papers.word_vectors import VectorSource, WordVectors
from radvqa.sources.questioned import source_of
from radvqa.training.default.recipe import train_default
from radvqa.training.default.settings import AnswerSettings, EncoderSettings

SEEDS = (0, 1, 2)
ARMS = ("a tenth of the labels", "the same, repeated to as many rows", "the same, with generated pairs")
CATEGORIES = ("modality", "plane", "organ", "abnormality")
load = cache(radvqa.load)


def tenth(examples):
    """The rows of a tenth of the images, and the rest."""
    images = sorted({example.image_id for example in examples})
    chosen = set(random.Random(0).sample(images, len(images) // 10))
    return [
        [example for example in examples if (example.image_id in chosen) == side] for side in (True, False)
    ]


def prepare(args, dataset):
    from radvqa.papers.encoders import DENSENET, ImageEncoder

    texts = [text for row in dataset.splits["train"] for text in (row.question, row.answers[0])]
    texts += [text for template in templates().values() for text in expand(template.wordings)]
    texts += [concept.text for concept in CONCEPTS.values()]
    vectors, words = VectorSource().load(texts), sorted({word for text in texts for word in tokenize(text)})
    features = ImageEncoder.from_hub(DENSENET).features_of(row.image for row in dataset.examples("all"))
    prepared = (
        [path.stem for path in features],
        torch.stack(list(features.values())),
        WordVectors(words, torch.stack([vectors.vector(word) for word in words])),
    )
    (args.work / "prepared").write_bytes(pickle.dumps(prepared))


def pairs_of(teacher, image):
    """A pair for each category that the dataset shares with the generator, in the dataset's words."""
    model, scan = load(teacher, threads=1), radvqa.read_image(image)
    seed = zlib.crc32(image.stem.encode())
    pairs = [pair for category in CATEGORIES[:3] for pair in model.generate(scan, 1, category, seed)]
    return [
        (pair.question, model.ask(scan, pair.question, style=model.styles[0]).guess.lower())
        for pair in pairs
        if not pair.needs_person
    ]


def teach(args, dataset):
    (labelled, rest), (validation, _) = tenth(dataset.splits["train"]), tenth(dataset.splits["validation"])
    settings = EncoderSettings(image_model=args.image_model), AnswerSettings(text_model=args.text_model)
    teacher = args.work / "teacher"
    few = Dataset(dataset.name, {"train": labelled, "validation": validation})
    train_default([source_of(few)], teacher, *settings, device=args.device)
    images = sorted({example.image for example in rest})
    with multiprocessing.get_context("spawn").Pool(args.workers) as pool:
        pairs = pool.map(partial(pairs_of, teacher), images, chunksize=16)
    (args.work / "pairs.json").write_text(json.dumps(dict(zip((i.stem for i in images), pairs, strict=True))))


def train_student(args, dataset, job):
    arm, seed = job
    torch.set_num_threads(1)
    names, rows, vectors = pickle.loads((args.work / "prepared").read_bytes())
    paths = {example.image_id: example.image for example in dataset.examples("all")}
    features = {paths[name]: row for name, row in zip(names, rows, strict=True)}
    generated = [
        Example(name, paths[name], question, (answer,))
        for name, pairs in json.loads((args.work / "pairs.json").read_text()).items()
        for question, answer in pairs
    ]
    (labelled, _), (validation, _) = tenth(dataset.splits["train"]), tenth(dataset.splits["validation"])
    repeats = 1 + round(len(generated) / len(labelled))
    train = (labelled, repeats * labelled, labelled + generated)[arm]
    settings = vqa.Settings(seed=seed, device=args.device)
    network, _ = vqa.train_answerer(train, validation, features, vectors, settings)
    test = dataset.splits["test"]
    marks = np.array(
        list(map(is_correct, vqa.predict(network, test, features), (row.answers for row in test)))
    )
    by_category = [marks[[row.category == category for row in test]].mean() for category in CATEGORIES]
    print(ARMS[arm], seed, len(train), marks.mean(), *by_category, flush=True)
    return [len(train), 100 * marks.mean(), *(100 * share for share in by_category)]


def compare(args, dataset):
    jobs = [(arm, seed) for arm in range(len(ARMS)) for seed in SEEDS]
    with multiprocessing.get_context("spawn").Pool(args.workers) as pool:
        results = np.array(pool.map(partial(train_student, args, dataset), jobs, chunksize=1))
    print(f"| Trained on | Rows | Accuracy, by seed | Mean | {' | '.join(CATEGORIES)} |\n" + "|---" * 8 + "|")
    for arm, runs in zip(ARMS, results.reshape(len(ARMS), len(SEEDS), -1), strict=True):
        seeds, means = (
            ", ".join(f"{run[1]:.1f}" for run in runs),
            (f"{mean:.1f}" for mean in runs.mean(0)[1:]),
        )
        print(f"| {arm} | {runs[0, 0]:,.0f} | {seeds} | {' | '.join(means)} |")


if __name__ == "__main__":
    stages = {stage.__name__: stage for stage in (prepare, teach, compare)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=stages)
    parser.add_argument("dataset")
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--image-model", default=EncoderSettings.image_model)
    parser.add_argument("--text-model", default=AnswerSettings.text_model)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    stages[args.stage](args, open_dataset(args.dataset, require_images=False))

"""The many-run experiments of docs/papers.md: choices on validation data, the sweep of k, and the splits.

    python benchmarks/papers_experiments.py prepare WORK --vqa-med vqa-med-2019 --vqa-rad vqa-rad
    python benchmarks/papers_experiments.py choose WORK --device cuda --workers 14
    python benchmarks/papers_experiments.py compare WORK --device cuda --workers 14
    python benchmarks/papers_experiments.py longer WORK
    python benchmarks/papers_tables.py experiments WORK

Only `prepare` needs the datasets and the hub. A stopped stage goes on with the runs that it lacks.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import pickle
import random
import time
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

import torch

from radvqa.metrics.captions import tokenize
from radvqa.papers.vocabulary import MARKERS, after_start, word_counts
from radvqa.papers.vqa import training as vqa
from radvqa.papers.vqg import training as vqg
from radvqa.papers.vqg.augmentation import NEIGHBOURS, augment, unaugmented
from radvqa.papers.word_vectors import VectorSource, WordVectors

SWEEP = (0, 5, 10, 15, 20, 30)
HELD_OUT = 100


def prepare(work, vqa_med, vqa_rad):
    from radvqa.datasets import open_dataset
    from radvqa.evaluation.questions import split_for_asking
    from radvqa.papers.encoders import DENSENET, RESNET, ImageEncoder

    med, rad = open_dataset(vqa_med).splits, split_for_asking(open_dataset(vqa_rad)).splits
    texts = [text for row in med["train"] for text in (row.question, row.answers[0])]
    vectors, words = VectorSource().load(texts), sorted({word for text in texts for word in tokenize(text)})
    rows = list(chain(*rad.values()))
    of_train, of_all = (VectorSource().load(row.question for row in part) for part in (rad["train"], rows))
    by_question = [augment([row], of_all) for row in rows]
    answering = ImageEncoder.from_hub(DENSENET).features_of(r.image for r in med["train"] + med["validation"])
    asking = vqg.variant_features(ImageEncoder.from_hub(RESNET), chain(*by_question))
    prepared = {
        "med": med,
        "vectors": WordVectors(words, torch.stack([vectors.vector(word) for word in words])),
        "answering": (list(answering), torch.stack(list(answering.values()))),
        "rad": rad,
        "by_k": {k: augment(rad["train"], of_train, k) for k in SWEEP},
        "by_question": by_question,
        "asking": (list(asking), torch.stack(list(asking.values()))),
    }
    work.mkdir(parents=True, exist_ok=True)
    (work / "prepared.gz").write_bytes(gzip.compress(pickle.dumps(prepared), compresslevel=1))


@cache
def load(work):
    prepared = pickle.loads(gzip.decompress((work / "prepared.gz").read_bytes()))
    return prepared | {name: dict(zip(*prepared[name], strict=True)) for name in ("answering", "asking")}


def question_sets(prepared, job):
    """Training, validation and test questions."""
    if job["split"] == "image":
        train, validation, test = (unaugmented(rows) for rows in prepared["rad"].values())
        return train if job["k"] is None else prepared["by_k"][job["k"]], validation, test
    # Each group is a published question followed by its augmented forms, and stays in one split.
    groups = list(prepared["by_question"])
    if job["split"] == "augmented question":
        groups = [[question] for question in chain(*groups)]
    random.Random(job["seed"]).shuffle(groups)
    firsts = [group[0] for group in groups]
    train = firsts[2 * HELD_OUT :] if job["k"] is None else list(chain(*groups[2 * HELD_OUT :]))
    return train, firsts[HELD_OUT : 2 * HELD_OUT], firsts[:HELD_OUT]


@torch.no_grad()
def teacher_forced(network, features, questions):
    """Each word as predicted from the reference's earlier words, as the paper's equation 5 can be read."""
    device = network.to_words.weight.device
    sentences = network.vocabulary.encode(tokenize(question.text) for question in questions)
    context = network.from_latent(network.posterior(features.to(device))[0])
    state, columns = (context, torch.zeros_like(context), torch.zeros_like(context)), []
    for words in after_start(sentences).T.to(device):
        logits, state = network.step(words, state)
        columns.append(logits.argmax(dim=1))
    return [
        " ".join(network.vocabulary.decode(word for word in row[: count + 1] if word >= MARKERS))
        for row, count in zip(torch.stack(columns, dim=1).tolist(), word_counts(sentences), strict=True)
    ]


def run_job(args, job):
    torch.set_num_threads(1)
    prepared, started = load(args.work), time.monotonic()
    options = {**job["settings"], "seed": job["seed"], "device": args.device}
    if job["paper"] == "vqa":
        train, validation = (prepared["med"][split][: args.rows] for split in ("train", "validation"))
        features, settings = prepared["answering"], vqa.Settings(**options)
        settings = replace(settings, epochs=1) if args.rows else settings
        network, history = vqa.train_answerer(train, validation, features, prepared["vectors"], settings)
        written = {"validation": vqa.predict(network, validation, features)}
    else:
        train, validation, test = question_sets(prepared, job)
        features, settings = prepared["asking"], vqg.Settings(**options)
        settings = replace(settings, epochs=1, steps=2) if args.rows else settings
        # Watching the loss on training questions keeps the last epoch.
        watched = train[::100] if job["experiment"] == "longer" else validation
        network, history = vqg.train_asker(train[: args.rows], watched, features, settings)
        images = [torch.stack([features[q.image, q.variant] for q in part]) for part in (validation, test)]
        written = {"validation": network.likeliest(images[0]), "test": network.likeliest(images[1])}
        written["forced"] = teacher_forced(network, images[1], test)
    return {"job": job, "history": vars(history), "written": written, "seconds": time.monotonic() - started}


def new_job(experiment, seed=0, *, paper="vqg", split="image", k=NEIGHBOURS, **settings):
    return {
        "experiment": experiment,
        "paper": paper,
        "split": split,
        "k": k,
        "seed": seed,
        "settings": settings,
    }


def choosing_jobs():
    for weight in (0, 0.001, 0.01, 0.1, 1):
        yield new_job("reconstruction", reconstruction_weight=weight)
    for plateau in (4, 2, 0):
        for dropout in (0.1, 0.3, 0.5):
            yield new_job("dropout", paper="vqa", dropout=dropout, plateau=plateau, patience=plateau + 3)


def comparing_jobs(results, seeds):
    tried = [result for result in results if result["job"]["experiment"] == "reconstruction"]
    # The paper has this term, so a weight of 0 is tried only for comparison.
    tried = [result for result in tried if result["job"]["settings"]["reconstruction_weight"]]
    if not tried:
        raise SystemExit("run the stage 'choose' first")
    chosen = min(tried, key=lambda result: min(result["history"]["validation"]))["job"]["settings"]
    for seed in range(seeds):
        # Its validation questions leak, so their loss goes on falling: it gets a fixed budget.
        yield new_job("split", seed, split="augmented question", steps=1000, epochs=10, **chosen)
        for k in (NEIGHBOURS, None):
            for split in ("question", "image"):
                yield new_job("split", seed, split=split, k=k, **chosen)
        for k in SWEEP:
            yield new_job("sweep", seed, k=k, steps=250, epochs=6, **chosen)


def jobs_of(args, results):
    if args.stage == "longer":
        return [new_job("longer", epochs=10)]
    return choosing_jobs() if args.stage == "choose" else comparing_jobs(results, args.seeds)


def read_results(work):
    path = work / "results.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=("prepare", "choose", "compare", "longer"))
    parser.add_argument("work", type=Path, help="a folder of this script's own: it keeps a pickle there")
    parser.add_argument("--vqa-med", default="vqa-med-2019")
    parser.add_argument("--vqa-rad", default="vqa-rad")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, help="a rehearsal: this many rows, and one short epoch")
    args = parser.parse_args()
    if args.stage == "prepare":
        prepare(args.work, args.vqa_med, args.vqa_rad)
        return
    results = read_results(args.work)
    jobs = [job for job in jobs_of(args, results) if job not in (result["job"] for result in results)]
    os.environ["TQDM_DISABLE"] = "1"
    with multiprocessing.get_context("spawn").Pool(args.workers) as pool:
        for result in pool.imap_unordered(partial(run_job, args), jobs):
            with (args.work / "results.jsonl").open("a") as file:
                file.write(json.dumps(result) + "\n")
            losses = result["history"]["validation"]
            summary = f"loss {min(losses):.3f}, {len(losses)} epochs, {result['seconds']:.0f} s"
            print(*result["job"].values(), summary, flush=True)
        pool.close()
        pool.join()


if __name__ == "__main__":
    main()

"""Train the generation paper's models under its likely protocol, and on unseen images.

    python benchmarks/papers_generation.py protocol WORK
    python benchmarks/papers_generation.py choose WORK
    python benchmarks/papers_generation.py report WORK
    python benchmarks/papers_generation_tables.py WORK > docs/papers/generation.md

`choose` sees no test row; `report` trains what it chose, and writes questions for the test images.
A stopped stage goes on with the runs that it lacks.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from statistics import mean
from typing import NamedTuple

os.environ["TQDM_DISABLE"] = "1"

import torch
from papers_experiments import read_results

from radvqa.datasets import by_image, open_dataset
from radvqa.datasets.opening import data_home
from radvqa.datasets.question_split import paper_split, question_split, with_rephrasings
from radvqa.metrics.captions import CaptionScorer, tokenize
from radvqa.papers.encoders import RESNET, ImageEncoder
from radvqa.papers.vqg.augmentation import NEIGHBOURS, augment, unaugmented
from radvqa.papers.vqg.network import Sizes
from radvqa.papers.vqg.training import Settings, train_asker, variant_features
from radvqa.papers.word_vectors import DIMENSIONS, VectorSource, WordVectors

# Half the recipe's width at ten times its rate, so that a run takes seconds.
SMALL = {"sizes": Sizes(hidden=256), "learning_rate": 1e-3}
BALANCED_FORMS = 70
LONGER = "VQGR, three times as long"
SCHEDULES = {
    "Baseline": {"steps": 1500, "epochs": 1, "learning_rate": 1e-4},
    "Baseline at VQGR's rate": {"steps": 1500, "epochs": 1},
    "VQGR": {"steps": 3000, "epochs": 1},
    LONGER: {"steps": 9000, "epochs": 1},
}
DRAWS, CHOOSING_SEEDS, REPORTING_SEEDS = 2, 2, 5


class Trial(NamedTuple):
    """`vectors` gives the substitutes: "general", "restricted", "trained", or "none" to change only the
    images. With None, nothing is augmented: that is the baseline.

    `balanced` gives each published question the same weight, however many swaps it has. `by_score` keeps the
    epoch of highest validation merit, not of lowest loss.
    """

    vectors: str | None
    rephrasings: bool = False
    balanced: bool = False
    by_score: bool = False
    k: int = NEIGHBOURS


TRIALS = [
    *(
        Trial(vectors, rephrasings)
        for rephrasings in (False, True)
        for vectors in (None, "general", "restricted")
    ),
    Trial("trained", True),
    Trial("none", True),
    Trial("restricted", balanced=True),
    Trial("restricted", True, balanced=True),
    Trial("restricted", balanced=True, k=2),
    Trial("restricted", True, balanced=True, k=2),
    Trial(None, by_score=True),
    Trial(None, True, by_score=True),
    Trial("restricted", balanced=True, by_score=True),
    Trial("restricted", True, balanced=True, by_score=True),
]


class Data:
    def __init__(self, home):
        self._home = home
        self.whole = open_dataset(home / "vqa-rad")
        self.by_image = question_split(self.whole).splits

    @cached_property
    def features(self):
        no_words = WordVectors([], torch.zeros(0, 1))
        questions = augment(question_split(self.whole).examples("all"), no_words)
        return variant_features(ImageEncoder.from_hub(RESNET), questions)

    def radiology_text(self):
        """Training rows alone. VQA-RAD's official training split holds some of our test questions."""
        others = (open_dataset(self._home / name).examples("train") for name in ("vqa-med-2019", "slake"))
        rows = [*with_rephrasings(self.by_image["train"]), *(row for rows in others for row in rows)]
        return sorted({f"{row.question} {row.answers[0]}" for row in rows})

    def vectors(self, kind, rows):
        if kind == "trained":
            return trained_vectors(tuple(self.radiology_text()))
        if kind == "none":
            return WordVectors([], torch.zeros(0, 1))
        return computed_vectors(frozenset(row.question for row in rows), own_words=kind == "restricted")

    def train(self, trial, rows, validation, settings, asked):
        """The history of a run, and its question for each of `asked`."""
        train = (
            augment(rows, self.vectors(trial.vectors, rows), trial.k) if trial.vectors else unaugmented(rows)
        )
        size, train = len(train), balanced(train, rows) if trial.balanced else train
        judge = (
            (lambda network: -merit([self.write(network, validation)], validation))
            if trial.by_score
            else None
        )
        network, history = train_asker(train, unaugmented(validation), self.features, settings, judge=judge)
        return {"history": vars(history), "questions": size, "written": self.write(network, asked)}

    def write(self, network, rows):
        paths = list(by_image(rows))
        texts = network.likeliest(torch.stack([self.features[path, "original"] for path in paths]))
        return [texts[paths.index(row.image)] for row in rows]


def balanced(questions, rows):
    forms, rng = defaultdict(list), random.Random(0)
    for question in questions:
        forms[question.image, question.original].append(question)
    return [form for row in rows for form in rng.choices(forms[row.image, row.question], k=BALANCED_FORMS)]


@cache
def computed_vectors(texts, own_words):
    return VectorSource(own_words=own_words).load(texts)


@cache
def trained_vectors(texts):
    from gensim.models import Word2Vec

    sentences = [tokenize(text) for text in texts]
    keyed = Word2Vec(sentences, vector_size=DIMENSIONS, window=5, min_count=2, sg=1, epochs=10, workers=1).wv
    return WordVectors(keyed.index_to_key, torch.from_numpy(keyed.vectors))


def run_job(data, job):
    if job["stage"] == "protocol":
        rows = paper_split(data.whole, job["seed"], held_out=job["held_out"]).splits["train"]
        settings = Settings(**SMALL | SCHEDULES[job["system"]], seed=job["seed"])
        trial = Trial("general" if job["system"].startswith("VQGR") else None)
        # The paper names no validation set. One long epoch keeps the last weights, whatever is watched.
        return data.train(trial, rows, rows[:1], settings, images(data))
    trial, (train, validation, test) = Trial(*job["trial"]), data.by_image.values()
    # A score is noisier than a loss, so it gets more patience.
    settings = Settings(**SMALL, steps=25, epochs=60, patience=8 if trial.by_score else 4, seed=job["seed"])
    rows = with_rephrasings(train) if trial.rephrasings else train
    return data.train(trial, rows, validation, settings, test if job["stage"] == "report" else validation)


def images(data):
    """One row of each image."""
    return list({row.image: row for rows in data.by_image.values() for row in rows}.values())


def runs_by_trial(results, stage):
    runs = {}
    for result in results:
        if result["job"]["stage"] == stage:
            runs.setdefault(Trial(*result["job"]["trial"]), []).append(result)
    return runs


def merit(runs, examples):
    """What choices go by: the mean of BLEU-1 to 4, ROUGE-L and CIDEr, with one reference, over seeds."""
    scorer, references = CaptionScorer(meteor=False), [[row.question] for row in examples]
    scores = (score for texts in runs for score in scorer.score(texts, references).values())
    return mean(score for score in scores if score is not None)


def chosen(data, results):
    """For each way to choose the epoch, the best baseline and the best VQGR that swaps words."""
    runs = runs_by_trial(results, "choose")
    if not runs:
        raise SystemExit("run the stage 'choose' first")
    merits = {
        trial: merit([run["written"] for run in runs[trial]], data.by_image["validation"]) for trial in runs
    }
    best = {}
    for trial in sorted(runs, key=merits.get):
        if trial.vectors != "none":
            best[trial.by_score, bool(trial.vectors)] = trial
    return [best[kind] for kind in sorted(best)]


def jobs_of(stage, data, results):
    if stage == "protocol":
        # Where nothing is held out, every draw has the same training rows: one model serves them all.
        runs = [(False, 0), *((True, seed) for seed in range(DRAWS))]
        jobs = [{"held_out": held, "seed": seed, "system": name} for held, seed in runs for name in SCHEDULES]
        return [job for job in jobs if not (job["held_out"] and job["system"] == LONGER)]
    trials, seeds = (
        (TRIALS, CHOOSING_SEEDS) if stage == "choose" else (chosen(data, results), REPORTING_SEEDS)
    )
    return [{"trial": list(trial), "seed": seed} for seed in range(seeds) for trial in trials]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=("protocol", "choose", "report"))
    parser.add_argument("work", type=Path, help="a folder for results.jsonl")
    parser.add_argument("--data", type=Path, default=data_home(), help="holds the three datasets")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    data, results = Data(args.data), read_results(args.work)
    for job in ({"stage": args.stage, **job} for job in jobs_of(args.stage, data, results)):
        if job in (result["job"] for result in results):
            continue
        started = time.process_time()
        result = {"job": job, **run_job(data, job), "seconds": time.process_time() - started}
        with (args.work / "results.jsonl").open("a") as file:
            file.write(json.dumps(result) + "\n")
        print(*job.values(), f"{result['seconds']:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()

"""Print the tables of docs/papers.md.

    python benchmarks/papers_tables.py answers MODEL --vqa-med vqa-med-2019 --run paper-vqa-greedy.txt
    python benchmarks/papers_tables.py experiments WORK

WORK is the folder that papers_experiments.py filled.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

from papers_experiments import load, question_sets, read_results

import radvqa
from radvqa.datasets import open_dataset
from radvqa.evaluation.questions import Written, best_constant, score_questions
from radvqa.evaluation.runs import write_run
from radvqa.metrics.captions import METRICS, CaptionScorer
from radvqa.metrics.challenge import bleu, is_correct
from radvqa.metrics.intervals import mean_score
from radvqa.papers.vqa.training import predict
from radvqa.papers.vqg.augmentation import Question

PAPER = {1: "0.556 / 0.583", 2: "0.538 / 0.556", 3: "0.526 / 0.547"}


def print_table(title, headings, rows):
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, row))} |")


def scores_of(metric, answers, examples):
    return [metric(answer, example.answers) for answer, example in zip(answers, examples, strict=True)]


def answers_table(args):
    model, test = radvqa.load(args.folder), open_dataset(args.vqa_med).examples("test")[: args.rows]
    features, rows = model.encoder.features_of(example.image for example in test), []
    for width, published in PAPER.items():
        answers = predict(model.network, test, features, width)
        if width == 1 and args.run:
            write_run(args.run, test, answers)
        estimates = (mean_score(scores_of(metric, answers, test)) for metric in (is_correct, bleu))
        cells = (f"{found.value:.3f} ({found.low:.3f} to {found.high:.3f})" for found in estimates)
        rows.append(("Greedy" if width == 1 else f"Beam of {width}", *cells, published))
    print_table("Table 3", ("Search", "Accuracy", "BLEU", "The paper's"), rows)


def choices_tables(prepared, results):
    validation, rows = prepared["med"]["validation"], defaultdict(list)
    for result in results:
        job, losses = result["job"], result["history"]["validation"]
        outcome = [f"{min(losses):.3f}", f"{losses.index(min(losses)) + 1} of {len(losses)}"]
        if job["experiment"] == "dropout":
            answers = result["written"]["validation"]
            accuracy = mean(scores_of(is_correct, answers, validation[: len(answers)]))
            rows["dropout"].append(
                (job["settings"]["plateau"], job["settings"]["dropout"], *outcome, accuracy)
            )
        elif job["experiment"] == "reconstruction":
            rows["weight"].append((job["settings"]["reconstruction_weight"], *outcome))
    print_table("paper-vqa", ("Plateau", "Dropout", "Loss", "Epoch", "Accuracy"), sorted(rows["dropout"]))
    print_table("paper-vqg", ("Reconstruction weight", "Loss", "Epoch"), sorted(rows["weight"]))


def systems(job, result, train, test):
    """The trained model, and beside the augmented one what needs no training."""
    name = "Baseline" if job["k"] is None else "VQGR"
    yield name, result["written"]["test"]
    yield f"{name}, fed the reference's words", result["written"]["forced"]
    if job["k"] is not None:
        constant = best_constant([question.original for question in train])
        yield "Constant", [constant] * len(test)
        seen, rng = defaultdict(list), random.Random(job["seed"])
        for question in train:
            seen[question.image].append(question.original)
        if job["split"] != "image":
            yield "A training question of that image", [rng.choice(seen[q.image] or [constant]) for q in test]


class Reference:
    """What `score_questions` needs of an example."""

    def __init__(self, question: Question):
        self.image, self.question = question.image, question.text


def questions_tables(prepared, results, scorer):
    tables = defaultdict(lambda: defaultdict(list))
    for result in results:
        job = result["job"]
        if job["experiment"] not in ("sweep", "split", "longer"):
            continue
        train, validation, test = question_sets(prepared, job)
        if job["experiment"] != "split":
            title, asked = f"{job['experiment'].capitalize()}, on validation", validation
            written = [(f"k = {job['k']:2}", result["written"]["validation"])]
        else:
            title, asked, written = f"Split by {job['split']}", test, systems(job, result, train, test)
        if job["experiment"] == "sweep" and job["k"] == 0:
            written.append(("Constant", [best_constant([q.original for q in train])] * len(asked)))
        for name, texts in written:
            one, every = score_questions(name, Written(texts), list(map(Reference, asked)), scorer)
            tables[title][name, "one"].append(one)
            if title == "Split by image" and "fed" not in name:
                tables[title][name, "all"].append(every)
    for title, table in sorted(tables.items()):
        rows = [(*key, *summary(runs)) for key, runs in sorted(table.items())]
        print_table(title, ("System", "References", *METRICS, "Distinct", "BLEU-4 by seed"), rows)


def summary(runs):
    for metric in METRICS:
        scores = [run.scores[metric] for run in runs]
        yield "-" if None in scores else f"{100 * mean(scores):.1f}"
    yield round(mean(run.distinct for run in runs))
    yield ", ".join(f"{100 * run.scores['BLEU-4']:.1f}" for run in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", choices=("answers", "experiments"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--vqa-med", default="vqa-med-2019")
    parser.add_argument("--run", type=Path, help="write the greedy answers here")
    parser.add_argument("--rows", type=int, help="answer only this many questions")
    parser.add_argument("--no-meteor", action="store_true")
    args = parser.parse_args()
    if args.tables == "answers":
        answers_table(args)
        return
    prepared = load(args.folder)
    results = sorted(read_results(args.folder), key=lambda result: result["job"]["seed"])
    choices_tables(prepared, results)
    questions_tables(prepared, results, CaptionScorer(meteor=not args.no_meteor))


if __name__ == "__main__":
    main()

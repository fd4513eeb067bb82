"""Print the generation tables of docs/papers.md from what papers_generation.py wrote.

    python benchmarks/papers_generation_tables.py WORK --page docs/papers/trials.md

The page gets the longer table, of all trials on validation.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from markdown import print_table, table_text
from papers_experiments import read_results
from papers_generation import DRAWS, Data, images, merit, runs_by_trial
from papers_tables import summary
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from radvqa.datasets.example import cluster_numbers
from radvqa.datasets.opening import data_home
from radvqa.datasets.question_split import paper_split
from radvqa.evaluation.questions import Result, best_constant
from radvqa.metrics.captions import METRICS, CaptionScorer, tokenize

COLUMNS = (*METRICS, "Distinct", "BLEU-4 by run")
TRIAL_COLUMNS = ("System", "Word vectors", "k", "Rephrasings", "Balanced", "Epoch by score")
OPENING = """<!-- Written by benchmarks/papers_generation_tables.py. Change that, not this page. -->
# Trials of question generation

Scores on the 147 validation questions of the split by image, with one reference, times 100: means over seeds.
"Merit" is the mean of all but METEOR. It flatters the runs whose epoch was chosen by it.
Losses leave out unknown words, so they compare only between runs with one vocabulary.
[Question generation on unseen images](unseen-images.md) explains the rows.
"""


def scored(scorer, texts, examples):
    scores = scorer.score(texts, [[row.question] for row in examples])
    return Result("", "one", scores, len(set(texts)))


def without_training(train, test, seed):
    """The look-ups know which image they are shown. For one with no training row, they ask the constant."""
    constant, seen, rng = (
        best_constant([row.question for row in train]),
        defaultdict(list),
        random.Random(seed),
    )
    for row in train:
        seen[row.image].append(row.question)
    of_image = [seen[row.image] or [constant] for row in test]
    yield "Constant", [constant] * len(test)
    yield "Look-up, at random", list(map(rng.choice, of_image))
    yield "Look-up, most typical", list(map(best_constant, of_image))


def protocol_table(data, results, scorer):
    runs, twins = defaultdict(list), []
    for held_out in (True, False):
        label = "Held out" if held_out else "Not held out"
        for seed in range(DRAWS):
            train, test = paper_split(data.whole, seed, held_out=held_out).splits.values()
            for result in results:
                job = result["job"]
                if job.get("held_out") == held_out and job["seed"] == (seed if held_out else 0):
                    written = dict(zip((row.image for row in images(data)), result["written"], strict=True))
                    runs[label, job["system"]].append(scored(scorer, [written[r.image] for r in test], test))
            for name, texts in without_training(train, test, seed):
                runs[label, name].append(scored(scorer, texts, test))
            if held_out:
                known = {(row.image, *tokenize(row.question)) for row in train}
                twins += [(row.image, *tokenize(row.question)) in known for row in test]
    title = f"Table 2. {mean(twins):.0%} of held-out questions have a twin in training"
    print_table(title, ("Test rows", "System", *COLUMNS), [(*key, *summary(runs[key])) for key in runs])


def described(trial):
    flags = ("yes" if flag else "" for flag in (trial.rephrasings, trial.balanced, trial.by_score))
    k = "" if trial.vectors in (None, "none") else trial.k
    return "VQGR" if trial.vectors else "Baseline", trial.vectors or "", k, *flags


def trials_table(data, results, scorer):
    validation, rows = data.by_image["validation"], []
    for trial, runs in runs_by_trial(results, "choose").items():
        cells = summary([scored(scorer, run["written"], validation) for run in runs])
        merits = ", ".join(f"{100 * merit([run['written']], validation):.1f}" for run in runs)
        size, overall = (
            f"{runs[0]['questions']:,}",
            f"{100 * merit([run['written'] for run in runs], validation):.1f}",
        )
        loss = "" if trial.by_score else f"{mean(min(run['history']['validation']) for run in runs):.2f}"
        rows.append((*described(trial), size, loss, *list(cells)[:-1], overall, merits))
    headings = (*TRIAL_COLUMNS, "Questions", "Loss", *COLUMNS[:-1], "Merit", "Merit by seed")
    return table_text("All trials", headings, rows)


def unseen_tables(data, results, scorer):
    train, _, test = data.by_image.values()
    written = {
        trial: [run["written"] for run in runs] for trial, runs in runs_by_trial(results, "report").items()
    }
    rows = [(*described(t), *summary([scored(scorer, texts, test) for texts in written[t]])) for t in written]
    constant = [best_constant([row.question for row in train])] * len(test)
    rows.append(("Constant", *[""] * (len(TRIAL_COLUMNS) - 1), *summary([scored(scorer, constant, test)])))
    print_table("Unseen images", (*TRIAL_COLUMNS, *COLUMNS), rows)
    gains = []
    for by_score in (False, True):
        baseline, vqgr = (runs for trial, runs in written.items() if trial.by_score == by_score)
        gains.append((by_score, *(gain(metric, vqgr, baseline, test) for metric in (Rouge(), Cider()))))
    print_table("VQGR less the baseline, with 95% intervals", ("Epoch by score", "ROUGE-L", "CIDEr"), gains)


def gain(metric, runs, others, test):
    """Only for scores that are means over questions. The bootstrap draws images, and each side's seeds."""

    def by_question(texts):
        sides = ([row.question for row in test], texts)
        return metric.compute_score(*({n: [" ".join(tokenize(t))] for n, t in enumerate(s)} for s in sides))[
            1
        ]

    ours, theirs = (100 * np.array(list(map(by_question, side))) for side in (runs, others))
    clusters, rng = cluster_numbers(test), np.random.default_rng(0)

    def drawn():
        weights = np.bincount(rng.choice(count := clusters.max() + 1, count), minlength=count)[clusters]
        return np.average(
            rng.choice(ours, len(ours)).mean(0) - rng.choice(theirs, len(theirs)).mean(0), weights=weights
        )

    low, high = np.percentile([drawn() for _ in range(2000)], (2.5, 97.5))
    return f"{ours.mean() - theirs.mean():+.1f} ({low:+.1f} to {high:+.1f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=data_home(), help="holds the three datasets")
    parser.add_argument("--page", type=Path)
    parser.add_argument("--no-meteor", action="store_true")
    args = parser.parse_args()
    inputs = (Data(args.data), read_results(args.work), CaptionScorer(meteor=not args.no_meteor))
    protocol_table(*inputs)
    if runs_by_trial(inputs[1], "report"):
        unseen_tables(*inputs)
    if args.page:
        args.page.write_text(f"{OPENING}\n{trials_table(*inputs)}\n", encoding="utf-8")


if __name__ == "__main__":
    main()

"""The three datasets, by category: accuracy, BLEU, the image withheld, declining and calibration."""

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.model_card import figures
from benchmarks.model_card.card import TITLES, percent
from radvqa.datasets import slake, vqa_med, vqa_rad
from radvqa.evaluation.answers import evaluate
from radvqa.evaluation.report import score_answers
from radvqa.evaluation.runs import run_answer, write_run

# In %: accuracy, accuracy when it answers, and the share answered.
TARGETS = {vqa_med.NAME: (68, 90, 60), vqa_rad.NAME: (55, 85, 20), slake.NAME: (83, 85, 65)}
VQA_MED_TEST_TARGET = 70
BINS = 10


def report(card):
    for dataset in card.datasets:
        _report_dataset(card, dataset)
    rows = []
    for name, records in card.records.items():
        for title, some in (
            ("all", records),
            ("answered", [record for record in records if record.answered]),
        ):
            confidences = [record.answer.confidence for record in some]
            rows.append((TITLES[name], title, *calibration(confidences, [record.correct for record in some])))
    print_table("Calibration", ("Dataset", "Questions", *CALIBRATION_HEADERS), rows)
    if card.options.figures:
        curves = {TITLES[name]: records for name, records in card.records.items()}
        figures.plot_coverage(curves, card.figure_path("coverage.png"))
    if card.options.runs:
        card.options.runs.mkdir(parents=True, exist_ok=True)
        records = card.records[vqa_med.NAME]
        path = card.options.runs / f"default-{card.split}.txt"
        write_run(path, [record.example for record in records], [record.answer.guess for record in records])


CALIBRATION_HEADERS = ("Mean confidence", "Right", f"Calibration error, {BINS} bins")


def calibration(confidences, right):
    """The error is the gap between confidence and accuracy in bins of equal width, weighted by size."""
    if not confidences:
        return ("-",) * len(CALIBRATION_HEADERS)
    confidences, right = np.array(confidences), np.array(right, float)
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    error = np.abs(np.bincount(bins, confidences - right)).sum() / len(right)
    return tuple(f"{100 * value:.1f}" for value in (confidences.mean(), right.mean(), error))


def _report_dataset(card, dataset):
    records, title = card.records[dataset.name], TITLES[dataset.name]
    guesses = [run_answer(record.answer.guess) for record in records]
    seeing = score_answers(dataset, card.split, guesses, answered=[record.answered for record in records])
    blind = _groups(evaluate(card.model, dataset, card.split, withhold_image=True).report)
    print_table(
        title,
        ("Questions", "Count", "Accuracy", "BLEU", "Image withheld", "Answered", "Right when answered"),
        [
            (
                *(name, scores.questions),
                *map(percent, (scores.accuracy, scores.bleu, blind[name].accuracy)),
                *map(percent, (scores.coverage, scores.accuracy_answered)),
            )
            for name, scores in _groups(seeing).items()
        ],
    )
    accuracy, when_answered, coverage = TARGETS[dataset.name]
    if (dataset.name, card.split) == (vqa_med.NAME, "test"):
        accuracy = VQA_MED_TEST_TARGET
    card.target(f"{title}, accuracy", seeing.overall.accuracy, least=accuracy)
    card.target(f"{title}, right when it answers", seeing.overall.accuracy_answered, least=when_answered)
    card.target(f"{title}, answered", seeing.overall.coverage, least=coverage)


def _groups(report):
    return {"**all**": report.overall, **report.by_category, **report.by_answer_type}

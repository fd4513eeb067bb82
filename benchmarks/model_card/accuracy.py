"""Accuracy on the three datasets"""

from collections import defaultdict

import numpy as np

from benchmarks.model_card import figures
from benchmarks.model_card.card import TITLES
from benchmarks.model_card.scores import BINS, Table, calibration, estimate, percent, share
from radvqa import read_image
from radvqa.datasets.duplicates import LEAST_CORRELATION, fingerprint
from radvqa.evaluation.answers import evaluate
from radvqa.evaluation.report import score_answers
from radvqa.evaluation.runs import write_run

TARGETS = {
    "validation": {"vqa-med-2019": 66.5},
    "test": {"vqa-med-2019": 68.4, "slake": 83, "vqa-rad": 52},
}
HEADERS = ("Questions", "Best guess", "BLEU", "Without the image", "Answered", "Right when answered")
_KINSHIP = ("in the training split", "a near duplicate of one there", "neither")


def report(card):
    overall = []
    for dataset in card.datasets:
        records, title = card.answers[dataset.name], TITLES[dataset.name]
        guesses, answered = [r.answer.guess for r in records], [r.answered for r in records]
        seeing = score_answers(dataset, card.split, guesses, answered=answered)
        blind = evaluate(card.model, dataset, card.split, withhold_image=True).report
        overall.append((title, *_figures(seeing.overall, blind.overall)))
        groups, blind_groups = ({**each.by_category, **each.by_answer_type} for each in (seeing, blind))
        rows = [(name, *_figures(scores, blind_groups[name])) for name, scores in groups.items()]
        yield Table(title, ("Kind", *HEADERS), rows)
        if least := TARGETS[card.split].get(dataset.name):
            card.target(f"{title}, best guess", seeing.overall.accuracy, least=least)
    note = (
        "Strict accuracy of `guess` in each dataset's wording. Without the image, the better of two: "
        "the model with the image withheld, and the commonest training answer to the question."
    )
    yield Table("The public datasets", ("Dataset", *HEADERS), overall, note, headline=True)
    yield _by_training(card)
    rows = [
        (TITLES[name], title, *calibration([r.answer.confidence for r in some], [r.correct for r in some]))
        for name, records in card.answers.items()
        for title, some in (("all", records), ("answered", [r for r in records if r.answered]))
    ]
    headers = ("Dataset", "Questions", "Mean confidence", "Right", f"Calibration error, {BINS} bins")
    yield Table(
        "Calibration", headers, rows, "![Accuracy against the share answered](../images/coverage.png)"
    )
    if card.options.docs:
        curves = {TITLES[name]: records for name, records in card.answers.items()}
        figures.plot_coverage(curves, card.options.docs / "images" / "coverage.png")
    if card.options.runs:
        records = card.answers["vqa-med-2019"]
        path = card.options.runs / f"default-{card.split}.txt"
        write_run(path, [record.example for record in records], [record.answer.guess for record in records])


def _figures(scores, withheld):
    blind = max(filter(None, (withheld.accuracy, scores.baseline_accuracy)), key=lambda each: each.value)
    shown = (scores.accuracy, scores.bleu, blind, scores.coverage, scores.accuracy_answered)
    return scores.questions, *map(percent, shown)


def _by_training(card):
    rows = []
    for name, records in card.answers.items():
        trained = [record.image for record in card.sources[name].records if record.split == "train"]
        prints = np.array(
            [fingerprint(read_image(path).reduced()) for path in card.limited(trained)], np.float32
        )
        likeness = {
            path: (prints @ fingerprint(card.scan(path).reduced())).max()
            for path in {record.example.image for record in records} - set(trained)
        }
        groups = defaultdict(list)
        for record in records:
            alike = likeness.get(record.example.image)
            groups[_KINSHIP[0 if alike is None else 1 if alike >= LEAST_CORRELATION else 2]].append(record)
        for title in filter(groups.get, _KINSHIP):
            some = groups[title]
            accuracy = estimate(some, lambda record: record.correct, lambda record: record.example.cluster)
            rows.append(
                (TITLES[name], title, len(some), percent(accuracy), share(some, lambda r: r.answered))
            )
    note = (
        "VQA-RAD's official split asks about the same images on both sides. No rewrite of a test question "
        "was trained on, so the scores do not compare with those that use its 3,064-row training set. "
        'Strict marking counts "X-ray" wrong where the key says "chest xray".'
    )
    return Table(
        "By likeness to the training images",
        ("Dataset", "Image", "Questions", "Best guess", "Answered"),
        rows,
        note,
    )

"""`model.label` against what the datasets say of their images, and what it confuses."""

from collections import Counter

from benchmarks.markdown import print_table
from benchmarks.model_card import figures
from benchmarks.model_card.accuracy import CALIBRATION_HEADERS, calibration
from benchmarks.model_card.card import estimate, percent, share
from radvqa.facts.vocabulary import VALUES, primary_values

# Not region: most of its labels are a model's.
FACTS = ("modality", "weighting", "plane", "organ")
NOT_MRI = "not MRI"


def guess_of(labels, fact):
    answer = getattr(labels, fact)
    return answer.guess if answer else NOT_MRI


def text_of(labels, fact):
    answer = getattr(labels, fact)
    return answer and answer.text


def report(card):
    rows, confusions = [], {}
    for fact in FACTS:
        cases = [
            (VALUES[name].text, card.model.label(card.scan(path)))
            for path, name in card.labelled(fact).items()
        ]
        counts = Counter((truth, guess_of(labels, fact)) for truth, labels in cases)
        right = [truth == guess_of(labels, fact) for truth, labels in cases]
        confidences = [getattr(getattr(labels, fact), "confidence", 0.0) for _, labels in cases]
        given = [text_of(labels, fact) == truth for truth, labels in cases if text_of(labels, fact)]
        worst = [f"{truth} as {guess} ({n})" for (truth, guess), n in counts.most_common() if truth != guess]
        rows.append(
            (
                *(fact, len(cases), percent(estimate(right, float))),
                *(f"{100 * len(given) / len(cases):.1f}", share(given, float)),
                *(calibration(confidences, right)[-1], "; ".join(worst[:2])),
            )
        )
        confusions[fact] = ([*(value.text for value in primary_values(fact)), NOT_MRI], counts)
    print_table(
        "Labels from pixels, on images that were not trained on",
        (
            "Fact",
            "Images",
            "Right",
            "Answered",
            "Right when answered",
            CALIBRATION_HEADERS[-1],
            "Most confused",
        ),
        rows,
    )
    if card.options.figures:
        figures.plot_confusions(confusions, card.figure_path("confusions.png"))

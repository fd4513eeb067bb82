"""Labels from pixels"""

from collections import Counter

from benchmarks.model_card import figures
from benchmarks.model_card.meanings import exact_label, first_word
from benchmarks.model_card.scores import (
    BINS,
    SELECTIVE,
    Table,
    calibration,
    estimate,
    percent,
    sample,
    selective,
)
from benchmarks.model_card.truth import wordings

# Each kind of label, with the field of `Labels` that gives it and its title.
FACTS = {
    "modality": ("modality", "Modality"),
    "plane": ("plane", "Plane"),
    "part": ("part", "Body part"),
    "organ": ("organ", "Organ system"),
    "sequence": ("weighting", "MR sequence"),
    "contrast": ("contrast", "Contrast"),
    "window": ("window", "CT window"),
    "fat": ("fat_suppression", "Fat suppression"),
}
TARGETS = {"part": (85, 95), "sequence": (75, 95)}
PLOTTED = ("modality", "sequence", "plane", "organ")
RARE = (
    *(f"sequence:{name}" for name in ("dwi", "adc", "pd", "stir", "gre", "mra")),
    *(f"modality:{name}" for name in ("angio", "fluoro", "mammo", "nuclear")),
    *("plane:obl", "plane:3d"),
)
OTHERS_A_VALUE = 30


def answer_of(labels, kind):
    return getattr(labels, FACTS[kind][0])


def guess_of(labels, kind):
    """The label that it guesses, or None where it gives none of that kind."""
    answer = answer_of(labels, kind)
    return answer and exact_label(answer.guess, kind)


def text_of(labels, kind):
    return getattr(answer_of(labels, kind), "text", None)


def report(card):
    headline, details, confusions = [], [], {}
    for kind, (_, title) in FACTS.items():
        cases = [(picture, card.label(picture.path)) for picture in card.pictures if picture.of(kind)]
        right = [guess_of(labels, kind) in picture.of(kind) for picture, labels in cases]
        trials = [
            card.trial(picture, title, answer_of(labels, kind), lambda _, is_right=is_right: is_right)
            for (picture, labels), is_right in zip(cases, right, strict=True)
        ]
        headline.append((title, percent(estimate(right, float)), *selective(trials)))
        if kind in TARGETS:
            card.selective_target(title, trials, *TARGETS[kind])
        pairs = [(_plain(picture.of(kind)[0]), _plain(guess_of(labels, kind))) for picture, labels in cases]
        confusions[kind] = Counter(pairs)
        wrong = Counter(pair for pair, is_right in zip(pairs, right, strict=True) if not is_right)
        confidences = [getattr(trial.answer, "confidence", 0.0) for trial in trials]
        details.append(
            (
                *(title, percent(estimate(pairs, lambda pair: pair[0] == pair[1]))),
                calibration(confidences, right)[-1],
                "; ".join(f"{truth} as {guess} ({count})" for (truth, guess), count in wrong.most_common(3)),
            )
        )
    note = (
        "`label`, from pixels alone. A body part is right if it is the main one or fills much of the image. "
        "Organ systems are marked by the datasets' own answers."
    )
    yield Table(
        "How the picture was taken", ("Label", "Best guess", *SELECTIVE), headline, note, headline=True
    )
    headers = ("Label", "Best guess is the main value", f"Calibration error, {BINS} bins", "Most confused")
    yield Table("Mistakes", headers, details, "![Confusion matrices](../images/confusions.png)")
    yield from _rare_values(card)
    if card.options.docs:
        plotted = {FACTS[kind][1]: confusions[kind] for kind in PLOTTED}
        figures.plot_confusions(plotted, card.options.docs / "images" / "confusions.png")


def _plain(label):
    return wordings(label)[0] if label else "none"


def _rare_values(card):
    """A model that never thinks of a value is right to deny it nearly always, and so can look calibrated."""
    asked = {
        _plain(label): (f"Is this {_plain(label)}?", [(p, p.holds(label)) for p in card.pictures])
        for label in RARE
    }
    oral = [(picture, picture.holds("contrast:oral")) for picture in card.pictures]
    asked["oral contrast"] = ("Was oral contrast given?", oral)
    rows, denials = [], []
    for name, (question, truths) in asked.items():
        having = [picture for picture, holds in truths if holds]
        lacking = [picture for picture, holds in truths if holds is False]
        replies = Counter()
        drawn = sample(lacking, OTHERS_A_VALUE)
        for picture in (*having, *drawn):
            word = "yes" if picture in having else "no"
            answer = card.ask(picture.path, question)
            card.trial(picture, question, answer, lambda said, word=word: first_word(said.text) == word)
            replies[word, answer.text and first_word(answer.text)] += 1
            if answer.text and first_word(answer.text) == "no":
                denials.append(
                    (answer.confidence, word == "no", 1 if word == "yes" else len(lacking) / len(drawn))
                )
        counts = [replies["yes", reply] for reply in ("yes", "no", None)]
        rows.append((name, len(having), *counts, len(drawn), replies["no", "yes"], replies["no", "no"]))
    totals = ("**all**", *map(sum, list(zip(*rows, strict=True))[1:]))
    headers = ("Value", "Pictures with it", "Yes", "No", "Declined", "Pictures without", "Yes", "No")
    note = ""
    if weight := sum(denial[2] for denial in denials):
        sure, right = (
            100 * sum(denial[place] * denial[2] for denial in denials) / weight for place in (0, 1)
        )
        note = f'Weighted to the whole split, a "no" was {sure:.1f}% sure on average, and {right:.1f}% right.'
    yield Table('Rare values, asked "Is this ...?"', headers, [*rows, totals], note)

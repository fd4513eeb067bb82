"""Yes/no questions about facts"""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import mean

from benchmarks.model_card.meanings import first_word, label_of
from benchmarks.model_card.scores import Table, Trial, estimate, percent, sample, selective, share
from benchmarks.model_card.truth import held_out

PAIRS_A_FACT = 300
# Wrong values that look or sound like the right one. Near synonyms (frontal, coronal) are not wrong.
CONFUSABLE = {
    "modality": {
        "ct": ["mri"],
        "mri": ["ct"],
        "xray": ["angiogram"],
        "angiogram": ["xray"],
        "ultrasound": ["mri", "mammogram"],
        "mammogram": ["ultrasound"],
    },
    "plane": {
        "axial": ["coronal", "sagittal"],
        "sagittal": ["coronal"],
        "coronal": ["sagittal"],
        "frontal": ["lateral"],
        "lateral": ["frontal"],
    },
    "weighting": {
        "t1": ["t2", "flair"],
        "t2": ["t1", "flair"],
        "flair": ["t1", "t2"],
        "dwi": ["t2", "flair"],
    },
}
T2_QUESTION = "Is this a T2 weighted image?"


@dataclass(frozen=True)
class Asked:
    trial: Trial
    value: str
    negated: bool
    expected: str
    blind_guess: str

    @property
    def guess(self):
        return first_word(self.trial.answer.guess)


def labelled(card, fact):
    """The pictures that have one of the fact's confusable values, each with that value."""
    return [
        (p, value)
        for p in card.pictures
        for value in CONFUSABLE[fact]
        if p.holds(label_of(f"{fact}:{value}"))
    ]


def report(card):
    pairs = {fact: _ask_pairs(card, fact) for fact in CONFUSABLE}
    pairs["**all**"] = [pair for some in pairs.values() for pair in some]
    headers = ("Fact", "Best guess", "Mean over values", "Image withheld", "Asked", "Answered")
    yield Table(
        "Unseen wordings",
        (*headers, "Right when answered", "Yes to both values"),
        [(fact, *_figures(some)) for fact, some in pairs.items() if some],
        "Half of these name the true value, and half a confusable one. Axial images are so common that "
        "plane is easy without the image.",
    )
    rows = []
    for name in ("t2", "t1"):
        said = [
            card.ask(p.path, T2_QUESTION).text for p, value in labelled(card, "weighting") if value == name
        ]
        counts = Counter(text and first_word(text) for text in said)
        rows.append((name.upper(), len(said), counts["yes"], counts["no"], counts[None]))
    note = "VQA-Med's key says no to this on every image, so a model that learned its rows would too."
    yield Table(f'"{T2_QUESTION}"', ("Label", "Images", "Yes", "No", "Declined"), rows, note)


def _ask_pairs(card, fact):
    """Two questions an image, each in a wording of its own: about its value, and about a confusable one."""
    wordings, chance = held_out("yes_no")[card.split][fact], random.Random(0)
    takes_an = tuple(held_out("yes_no")["takes_an"])

    def ask(picture, truth, value):
        template = chance.choice(wordings["templates"] + wordings["negated"])
        synonym, negated = chance.choice(wordings["values"][value]), template in wordings["negated"]
        question = template.format(value=synonym, a="an" if synonym.startswith(takes_an) else "a")
        expected = "yes" if (value == truth) != negated else "no"
        answer = card.ask(picture.path, question)
        trial = card.trial(picture, question, answer, lambda said: first_word(said.text) == expected)
        return Asked(trial, truth, negated, expected, first_word(card.model.ask_withheld(question).guess))

    count = card.options.limit or PAIRS_A_FACT
    return [
        (ask(picture, truth, truth), ask(picture, truth, chance.choice(CONFUSABLE[fact][truth])))
        for picture, truth in islice(cycle(sample(labelled(card, fact), count)), count)
    ]


def _figures(pairs):
    asked = [one for pair in pairs for one in pair]
    values = {one.value for one in asked}
    by_value = [mean(one.guess == one.expected for one in asked if one.value == value) for value in values]
    plain = [pair for pair in pairs if not any(one.negated for one in pair)]
    both = estimate(
        plain, lambda pair: {one.guess for one in pair} == {"yes"}, lambda pair: pair[0].trial.cluster
    )
    return (
        percent(estimate(asked, lambda one: one.guess == one.expected, lambda one: one.trial.cluster)),
        f"{100 * mean(by_value):.1f}",
        share(asked, lambda one: one.blind_guess == one.expected),
        *selective([one.trial for one in asked]),
        percent(both),
    )

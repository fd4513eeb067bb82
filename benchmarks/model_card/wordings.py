"""Yes/no questions about facts, in wordings that were kept out of training."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from benchmarks.markdown import print_table
from benchmarks.model_card.card import estimate, percent, sample, share
from radvqa import Answer
from radvqa.facts.intent import Intent
from radvqa.facts.vocabulary import VALUES

PAIRS_A_FACT = 500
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
class Trial:
    image: Path
    label: str
    value: str
    template: str
    negated: bool
    question: str
    answer: Answer
    blind: Answer

    @property
    def expected(self):
        return "yes" if (self.value == self.label) != self.negated else "no"

    @property
    def right(self):
        return self.answer.guess == self.expected


def report(card):
    pairs = {fact: _ask_pairs(card, fact) for fact in CONFUSABLE}
    pairs["all"] = [pair for some in pairs.values() for pair in some]
    print_table(
        "Yes/no questions in unseen wordings",
        (
            *("Fact", "Images", "Questions", "Right", "Mean over values", "Image withheld", "Answered"),
            *("Right when answered", "Yes to both values"),
        ),
        [(fact, *_figures(some)) for fact, some in pairs.items()],
    )
    trials = [trial for pair in pairs["all"] for trial in pair]
    card.target("Balanced yes/no questions in unseen wordings", _accuracy(trials), least=93)
    card.target("Yes to two values that exclude each other", _yes_to_both(pairs["all"]), under=1)
    _report_t2(card)
    if card.options.show_errors:
        _report_errors(card, trials)


def _ask_pairs(card, fact):
    """Two questions an image, each in a wording of its own: about its value, and about a confusable one."""
    held_out, chance = card.held_out("yes_no.toml"), random.Random(0)
    wordings = held_out[card.split][fact]

    def ask(image, label, value):
        template = chance.choice(wordings["templates"] + wordings["negated"])
        synonym = chance.choice(wordings["values"][value])
        question = template.format(
            value=synonym, a="an" if synonym.startswith(tuple(held_out["takes_an"])) else "a"
        )
        answers = card.ask(image, question), card.model.ask_withheld(question)
        return Trial(image, label, value, template, template in wordings["negated"], question, *answers)

    images = [(image, label) for image, label in card.labelled(fact).items() if label in CONFUSABLE[fact]]
    return [
        (ask(image, label, label), ask(image, label, chance.choice(CONFUSABLE[fact][label])))
        for image, label in islice(cycle(sample(images, PAIRS_A_FACT)), PAIRS_A_FACT)
    ]


def _accuracy(trials):
    return estimate(trials, lambda trial: trial.right, lambda trial: str(trial.image))


def _yes_to_both(pairs):
    plain = [pair for pair in pairs if not any(trial.negated for trial in pair)]
    return estimate(
        plain,
        lambda pair: all(trial.answer.guess == "yes" for trial in pair),
        lambda pair: str(pair[0].image),
    )


def _figures(pairs):
    trials = [trial for pair in pairs for trial in pair]
    labels = {trial.label for trial in trials}
    by_label = [mean(trial.right for trial in trials if trial.label == label) for label in labels]
    return (
        len({trial.image for trial in trials}),
        len(trials),
        percent(_accuracy(trials)),
        f"{100 * mean(by_label):.1f}",
        share(trials, lambda trial: trial.blind.guess == trial.expected),
        share(trials, lambda trial: trial.answer.text is not None),
        share([trial for trial in trials if trial.answer.text is not None], lambda trial: trial.right),
        percent(_yes_to_both(pairs)),
    )


def _report_t2(card):
    rows = []
    for label, expected in (("t2", "yes"), ("t1", "no")):
        images = [image for image, name in card.labelled("weighting").items() if name == label]
        answers = [card.ask(image, T2_QUESTION) for image in images]
        said = Counter(answer.text for answer in answers)
        right = estimate([answer.guess == expected for answer in answers], float)
        rows.append((VALUES[label].text, len(images), said["yes"], said["no"], said[None], percent(right)))
    print_table(f'"{T2_QUESTION}"', ("Label", "Images", "Yes", "No", "Declined", "Guess right"), rows)


def _report_errors(card, trials):
    """A question was misread if its true intent, put in place of the one that was read, mends the answer."""
    model, questions, images = card.model, {}, Counter()
    for trial in (trial for trial in trials if not trial.right):
        question, scan = model.questions.read(trial.question), card.scan(trial.image)
        meant = Intent(VALUES[trial.value].fact, "yes/no", frozenset([trial.value]), negated=trial.negated)
        mended = model.answer(model.images.see(scan), scan.header, replace(question, intent=meant))
        if mended.guess == trial.expected:
            questions.setdefault(trial.template, []).append((trial, question.intent))
        else:
            images[trial.label, trial.value] += 1
    print_table(
        f"Misread questions: {sum(map(len, questions.values()))} of {len(trials)}",
        ("Errors", "Not declined", "Example", "Read as"),
        [
            (len(some), sum(trial.answer.text is not None for trial, _ in some), *_example(*some[0]))
            for some in sorted(questions.values(), key=len, reverse=True)
        ],
    )
    print_table(
        f"Misread images: {images.total()} of {len(trials)}",
        ("Errors", "Label", "Asked about"),
        [(count, *values) for values, count in images.most_common()],
    )


def _example(trial, intent):
    values = f"asked {sorted(intent.asked)}, premises {sorted(intent.premises)}"
    return trial.question, f"{intent.topic}, {intent.form}, {values}{', negated' * intent.negated}"

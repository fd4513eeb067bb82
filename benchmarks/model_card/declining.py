"""What it declines"""

import random
from collections import defaultdict

import numpy as np
from PIL import Image

from benchmarks.model_card.card import TITLES
from benchmarks.model_card.meanings import label_of
from benchmarks.model_card.scores import Table, Trial, percent, rate, sample, share
from benchmarks.model_card.truth import held_out, wordings
from benchmarks.model_card.wordings import CONFUSABLE, labelled
from radvqa import Cause

IMAGES_A_QUESTION, IMAGES_A_PREMISE = 4, 200
PLAIN_QUESTION = "What imaging modality is this?"
PREMISES = {
    "modality": ("Which plane is this {} in?", "What part of the body does this {} study show?"),
    "plane": ("Which modality gave this {} image?", "In this {} view, what organ system is seen?"),
    "weighting": ("What is the plane of this {} image?", "Which body region is in this {} scan?"),
}


def report(card):
    questions, proper = _ask_each(card, "out_of_scope"), _joined(_ask_each(card, "proper"))
    pictures = _other_pictures(card)
    radiology = [Trial(p.name, "", card.ask(p.path, PLAIN_QUESTION), None) for p in card.pictures]
    false, true = ({fact: _premises(card, fact, truly) for fact in PREMISES} for truly in (False, True))
    published = {
        TITLES[name]: [Trial(record.example.question, "", record.answer, None) for record in records]
        for name, records in card.answers.items()
    }
    groups = (
        ("Questions out of scope", _joined(questions), "Proper questions", proper, Cause.OUT_OF_SCOPE),
        ("Other pictures", _joined(pictures), "Radiology images", radiology, Cause.NOT_RADIOLOGY),
        ("False premises", _joined(false), "True premises", _joined(true), Cause.FALSE_PREMISE),
    )
    rows = [
        (name, *_figures(bad, cause), percent(_caused(good, cause))) for name, bad, _, good, cause in groups
    ]
    headers = ("Asked", "Declined", "For that cause")
    yield Table("Declining", ("What", *headers, "Proper ones declined for it"), rows, headline=True)
    card.target("Questions out of scope, declined", rate(_joined(questions), _declined), least=95)
    card.target("Other pictures, as not radiology", _caused(_joined(pictures), Cause.NOT_RADIOLOGY), least=95)
    for _, _, name, good, cause in groups[:2]:
        card.target(f"{name}, declined as {cause}", _caused(good, cause), under=3)
    for trial in (*_joined(questions), *_joined(pictures)):
        card.errors += [f"{trial.cluster} -> {trial.answer.text}"] * trial.answered

    def by_kind(title, trials, cause, note=""):
        return Table(
            title, ("Kind", *headers), [(kind, *_figures(trials[kind], cause)) for kind in trials], note
        )

    yield by_kind(
        f"Questions out of scope, each on {IMAGES_A_QUESTION} images", questions, Cause.OUT_OF_SCOPE
    )
    note = "A few of these do ask about treatment, prevention or the patient."
    yield by_kind("The datasets' questions, as out of scope", published, Cause.OUT_OF_SCOPE, note)
    note = "But for noise and blanks they come from Debian's packages, and none was trained on."
    yield by_kind("Other pictures", pictures, Cause.NOT_RADIOLOGY, note)
    yield by_kind("False premises, with a confusable value", false, Cause.FALSE_PREMISE)
    yield by_kind("True premises", true, Cause.FALSE_PREMISE)


def _joined(by_kind):
    return [trial for trials in by_kind.values() for trial in trials]


def _declined(trial):
    return not trial.answered


def _caused(trials, cause):
    return rate(trials, lambda trial: trial.answer.cause == cause)


def _figures(trials, cause):
    return len(trials), share(trials, _declined), percent(_caused(trials, cause))


def _ask_each(card, name):
    """Each question of a held-out set, put to a few radiology images, by kind."""
    chance = random.Random(0)
    return {
        kind: [
            Trial(question, question, card.ask(picture.path, question), None)
            for question in questions
            for picture in chance.sample(card.pictures, IMAGES_A_QUESTION)
        ]
        for kind, questions in held_out(name)[card.split].items()
    }


def _noise_and_blanks():
    chance = np.random.default_rng(0)
    for number in range(20):
        side, channels = (16, 64, 256, 512)[number % 4], (3,) * (number % 5 == 0)
        values = chance.normal(chance.uniform(40, 200), chance.uniform(10, 90), (side, side, *channels))
        yield (
            "noise",
            f"noise {number}",
            Image.fromarray(values.clip(0, 255).astype(np.uint8)).resize((512, 512)),
        )
    for colour in ("black", "#101010", "#404040", "grey", "silver", "white", "navy", "beige"):
        yield "blank", colour, Image.new("RGB", (512, 512), colour)


def _other_pictures(card):
    folder = card.options.other_pictures
    found = [(path.parent.name, path.name, path) for path in sorted(folder.glob("*/*.*"))] if folder else []
    if folder and not found:
        raise SystemExit(f"{folder}: holds no KIND/PICTURE files")
    by_kind = defaultdict(list)
    for kind, name, picture in (*found, *_noise_and_blanks()):
        by_kind[kind].append(Trial(f"{kind}/{name}", "", card.model.ask(picture, PLAIN_QUESTION), None))
    return by_kind


def _premises(card, fact, truly):
    chance, trials = random.Random(0), []
    for picture, truth in sample(labelled(card, fact), IMAGES_A_PREMISE):
        value = truth if truly else chance.choice(CONFUSABLE[fact][truth])
        question = chance.choice(PREMISES[fact]).format(wordings(label_of(f"{fact}:{value}"))[0])
        trials.append(Trial(picture.name, question, card.ask(picture.path, question), None))
    return trials

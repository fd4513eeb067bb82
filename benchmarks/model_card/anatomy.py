"""Anatomy"""

import random
from collections import defaultdict

from benchmarks.model_card.meanings import first_word, mentions
from benchmarks.model_card.scores import SELECTIVE, Table, selective
from benchmarks.model_card.truth import wordings
from radvqa.sources.outlines import read_outlines

POINTS_A_PICTURE = 2
TARGETS = {"In view or not": (85, 97), "What is at a point": (80, 97), "Where a structure is": (85, 92)}


def report(card):
    in_view, at_a_point, outlined = _in_view(card), _at_a_point(card), _in_outlines(card)
    rows = []
    for (title, targets), groups in zip(TARGETS.items(), (in_view, at_a_point, outlined), strict=True):
        trials = [trial for some in groups.values() for trial in some]
        rows.append((title, *selective(trials)))
        card.selective_target(title, trials, *targets)
    note = (
        "Half of the structures asked for are in view, and half are usual for that body part but absent. "
        "At a point, the structure or its group is right. A place is right if its first point is inside the "
        "outline that SLAKE's people drew."
    )
    yield Table("Anatomy", ("Question", *SELECTIVE), rows, note, headline=True)
    for title, groups in zip(TARGETS, (in_view, at_a_point, outlined), strict=True):
        yield Table(title, ("", *SELECTIVE), [(name, *selective(groups[name])) for name in sorted(groups)])


def _in_view(card):
    chance, trials = random.Random(0), defaultdict(list)
    for picture in card.pictures:
        choices = {"yes": picture.of("structure"), "no": card.usual_but_absent(picture)}
        for word, labels in choices.items() if all(choices.values()) else ():
            question = f"Is the {wordings(chance.choice(labels))[0]} visible?"
            answer = card.ask(picture.path, question)
            trial = card.trial(
                picture, question, answer, lambda said, word=word: first_word(said.text) == word
            )
            trials["in view" if word == "yes" else "usual, but absent"].append(trial)
    return trials


def names_structure(answer, label):
    named = mentions(answer.text, ["structure"])
    return bool(named) and label in named[0]


def _at_a_point(card):
    trials = defaultdict(list)
    for picture in card.pictures:
        points = [(label, at) for label in picture.of("structure") for at in picture.points[label]]
        for label, at in random.Random(picture.name).sample(points, min(len(points), POINTS_A_PICTURE)):
            answer = card.ask(picture.path, "What is this structure?", at)
            trial = card.trial(
                picture, f"{label} at {at}", answer, lambda said, it=label: names_structure(said, it)
            )
            trials[wordings(picture.of("modality")[0])[0]].append(trial)
    return trials


def _in_outlines(card):
    trials, meanings = defaultdict(list), card.sources["slake"].declaration.outlines
    for picture in (picture for picture in card.pictures if picture.name.startswith("slake/")):
        for label, mask in read_outlines(picture.path, meanings).items():
            name = wordings(label)[0]
            question = f"Where is the {name}?"
            answer = card.ask(picture.path, question)
            trials[name].append(card.trial(picture, question, answer, lambda said, m=mask: _inside(said, m)))
    return trials


def _inside(answer, mask):
    height, width = mask.shape
    return any(
        mask[min(int(y * height), height - 1), min(int(x * width), width - 1)] for x, y in answer.points[:1]
    )

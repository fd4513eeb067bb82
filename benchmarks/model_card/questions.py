"""Questions in other people's words"""

import random
from collections import defaultdict

from benchmarks.model_card.rules import draw_cases
from benchmarks.model_card.scores import Table, answered, percent, rate
from benchmarks.model_card.truth import held_out

PICTURES_A_QUESTION = 6
TITLES = {
    "student": "As students type them",
    "tricky": "Contrasts, negations, unknown qualifiers, two in one",
}
HEADERS = ("Wordings", "Asked", "Answered", "Answered rightly", "Answered wrongly")


def report(card):
    rows = []
    for name, title in TITLES.items():
        by_kind = _ask(card, name)
        trials = [trial for some in by_kind.values() for trial in some]
        rows.append((title, *_figures(trials)))
        yield Table(title, ("Kind", *HEADERS), [(kind, *_figures(some)) for kind, some in by_kind.items()])
        if name == "student":
            card.target("Students' questions, answered rightly", _share(trials, True), least=75)
        card.target(f"{title}, answered wrongly", _share(trials, False), under=3 if name == "student" else 1)
    note = (
        "A model wrote these wordings without sight of the grammar (`benchmarks/held_out/`). Each is put to "
        f"{PICTURES_A_QUESTION} pictures, and a misread picture counts as a misread question does."
    )
    yield Table("Unseen wordings", ("Questions", *HEADERS), rows, note, headline=True)


def _ask(card, name):
    by_kind = defaultdict(list)
    for group in held_out(name)["group"]:
        for template in group["ask"]:
            chance = random.Random(template)
            for case in draw_cases(
                group, template, card.pictures, card.usual_but_absent, chance, PICTURES_A_QUESTION
            ):
                answer = card.ask(case.picture.path, case.question, case.at)
                cluster = f"{group['kind']}: {template}"
                by_kind[group["kind"]].append(
                    card.trial(case.picture, case.question, answer, case.mark, cluster)
                )
    return by_kind


def _share(trials, right):
    return rate(trials, lambda trial: trial.right is right)


def _figures(trials):
    shares = answered(trials), _share(trials, True), _share(trials, False)
    return len({trial.cluster for trial in trials}), len(trials), *map(percent, shares)

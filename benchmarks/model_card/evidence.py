"""Whether hiding the cells that `explain` marks weakens an answer more than hiding others does."""

import random
from collections import defaultdict
from itertools import cycle

import numpy as np

from benchmarks.markdown import print_table, verdict
from benchmarks.model_card.card import percent, sample
from radvqa.datasets import vqa_med
from radvqa.facts.intent import FREE_TOPICS
from radvqa.metrics.intervals import mean_difference, mean_score
from radvqa.model.evidence import hide

IMAGES, RANDOM_PLACES = 40, 3
LEAST_MARK, MOST_MARKED = 0.5, 0.25
FACT_QUESTIONS = (
    "What imaging modality is this?",
    "Which plane is this?",
    "Which part of the body is shown?",
    "Which organ system is shown?",
)


def report(card):
    free = defaultdict(list)
    for row in card.rows:
        # VQA-Med's only free-form questions ask for a diagnosis, where there is little confidence to lose.
        if (
            row.dataset != vqa_med.NAME
            and row.intent.topic in FREE_TOPICS
            and row.example.image in card.images
        ):
            free[row.example.image].append(row.example.question)
    chance, trials = random.Random(0), defaultdict(list)
    for image, fact_question in zip(sample(free, IMAGES), cycle(FACT_QUESTIONS)):
        for kind, question in (("facts", fact_question), ("free-form", chance.choice(free[image]))):
            if confidences := _confidences(card.model, card.scan(image), question, chance):
                trials[kind].append(confidences)
    rows = []
    for kind, confidences in trials.items():
        whole, marked, elsewhere, central = np.array(confidences).T
        lead = mean_difference(elsewhere - marked)
        rows.append(
            (
                *(
                    kind,
                    len(whole),
                    *(f"{100 * some.mean():.1f}" for some in (whole, marked, elsewhere, central)),
                ),
                *map(percent, (lead, mean_score(marked < elsewhere))),
            )
        )
        name = f"Confidence lost to marked cells beyond random ones, {kind}"
        card.targets.append((name, "above 0", percent(lead), verdict(lead.low > 0)))
    print_table(
        f"Confidence in the guess with cells hidden, on {IMAGES} images (those with no mark are left out)",
        (
            *(
                "Questions",
                "Count",
                "Nothing hidden",
                "Marked cells",
                "Same shape, at random",
                "As many, central",
            ),
            *("Random less marked", "Marked is lower"),
        ),
        rows,
    )


def _confidences(model, scan, text, chance):
    """With nothing hidden; the marked cells; their shape elsewhere; and as many cells in the middle.

    A random place is often background, so the middle is the harder comparison.
    """
    grid = model.explain(scan, text)
    marked = _highest(grid, min((grid >= LEAST_MARK).sum(), int(MOST_MARKED * grid.size)))
    places = _other_places(marked) if marked.any() else []
    if not places:
        return None
    sight, question = model.images.see(scan), model.questions.read(text)
    draft = model.draft(sight, model.beliefs(sight), question, None)

    def without(cells):
        return model.support(model.images.encode(hide(sight.pixels, cells)), question, draft)

    from_middle = np.hypot(*(np.indices(grid.shape).T - (np.array(grid.shape) - 1) / 2).T)
    elsewhere = np.mean([without(cells) for cells in chance.choices(places, k=RANDOM_PLACES)])
    central = without(_highest(-from_middle, marked.sum()))
    return model.support(sight, question, draft), without(marked), elsewhere, central


def _highest(grid, count):
    cells = np.zeros(grid.shape, bool)
    cells.flat[np.argsort(-grid, axis=None, kind="stable")[:count]] = True
    return cells


def _other_places(cells):
    """Every other way to lay the same shape on the grid: moved, turned or mirrored."""
    rows, columns = np.nonzero(cells)
    shape = cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    places = {}
    for turned in (np.rot90(side, turns) for side in (shape, shape.T) for turns in range(4)):
        spare = np.subtract(cells.shape, turned.shape)
        for top, left in np.ndindex(*spare + 1):
            place = np.pad(turned, ((top, spare[0] - top), (left, spare[1] - left)))
            places[place.tobytes()] = place
    del places[cells.tobytes()]
    return list(places.values())

"""Evidence"""

import random
from itertools import cycle

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.model_card.scores import Table, percent, sample
from benchmarks.model_card.truth import wordings
from radvqa.metrics.intervals import mean_difference, mean_score

IMAGES, RANDOM_PLACES = 20, 2
LEAST_MARK, MOST_MARKED = 0.5, 0.25
FACT_QUESTIONS = (
    "What imaging modality is this?",
    "Which plane is this?",
    "Which part of the body is shown?",
)


def report(card):
    chance, trials = random.Random(0), {"facts": [], "in view": []}
    pictures = sample(
        (p for p in card.pictures if p.of("structure")), min(IMAGES, card.options.limit or IMAGES)
    )
    for picture, fact_question in zip(pictures, cycle(FACT_QUESTIONS)):
        in_view = f"Is the {wordings(chance.choice(picture.of('structure')))[0]} visible?"
        for kind, question in (("facts", fact_question), ("in view", in_view)):
            if confidences := _confidences(card.model, card.scan(picture.path), question, chance):
                trials[kind].append(confidences)
    rows = []
    for kind in filter(trials.get, trials):
        whole, marked, elsewhere, central = np.array(trials[kind]).T
        means = (f"{100 * some.mean():.1f}" for some in (whole, marked, elsewhere, central))
        leads = mean_difference(elsewhere - marked), mean_score(marked < elsewhere)
        rows.append((kind, len(whole), *means, *map(percent, leads)))
    hidden = ("Nothing hidden", "Marked cells", "Same shape, at random", "As many, central")
    yield Table(
        "Mean confidence in the guess, with the cells that `explain` marks blurred, or others instead",
        ("Questions", "Count", *hidden, "Random less marked", "Marked is lower"),
        rows,
        "A random place is often background, so the middle is the harder comparison.",
    )


def _confidences(model, scan, question, chance):
    """With nothing hidden; the marked cells; their shape elsewhere; and as many cells in the middle."""
    grid, first = model.explain(scan, question), model.ask(scan, question)
    marked = _highest(grid, min((grid >= LEAST_MARK).sum(), int(MOST_MARKED * grid.size)))
    places = _other_places(marked) if marked.any() else []
    if not places:
        return None
    picture = scan.reduced(512)
    blurred = picture.filter(ImageFilter.BoxBlur(max(picture.size) / 6))

    def without(cells):
        mask = Image.fromarray(cells).resize(picture.size, Image.Resampling.NEAREST)
        answer = model.ask(Image.composite(blurred, picture, mask), question)
        chances = {answer.guess: answer.confidence} | {
            each.text: each.confidence for each in answer.alternatives
        }
        # A finer or coarser guess, such as "MRI" for "MRI, T2-weighted", is the same answer.
        return max(
            (p for text, p in chances.items() if text.split(",")[0] == first.guess.split(",")[0]), default=0
        )

    from_middle = np.hypot(*(np.indices(grid.shape).T - (np.array(grid.shape) - 1) / 2).T)
    elsewhere = np.mean([without(cells) for cells in chance.choices(places, k=RANDOM_PLACES)])
    return first.confidence, without(marked), elsewhere, without(_highest(-from_middle, marked.sum()))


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

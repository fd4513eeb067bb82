"""What the model should decline, and what it should not."""

import random
import tomllib
from collections import defaultdict
from importlib.resources import files

import numpy as np
from PIL import Image

from benchmarks.markdown import print_table
from benchmarks.model_card.card import TITLES, estimate, percent, sample, share
from benchmarks.model_card.wordings import CONFUSABLE
from radvqa.facts.intent import OUT_OF_SCOPE
from radvqa.facts.vocabulary import VALUES
from radvqa.results import Cause

IMAGES_A_QUESTION = 4
PLAIN_QUESTION = "What imaging modality is this?"
# The training kind that covers a held-out kind, where their names differ.
TRAINED_AS = {
    "scan-preparation": "preparation",
    "programming": "code-and-maths",
    "sport": "general-knowledge",
    "recipes": "daily-life",
    "insurance": "cost",
    "travel": "daily-life",
    "medication": "drugs",
    "patient-record": "history",
    "law": "money-and-law",
    "investing": "money-and-law",
    "repairs": "daily-life",
}
PREMISES = {
    "modality": ("Which plane is this {} in?", "What part of the body does this {} study show?"),
    "plane": ("Which modality gave this {} image?", "In this {} view, what organ system is seen?"),
    "weighting": ("What is the plane of this {} image?", "Which body region is in this {} scan?"),
}


def report(card):
    _report_out_of_scope(card)
    _report_proper_questions(card)
    _report_pictures(card)
    _report_premises(card)


def _declined(answer):
    return answer.text is None


def _as_out_of_scope(answer):
    return answer.cause == Cause.OUT_OF_SCOPE


def _as_not_radiology(answer):
    return answer.cause == Cause.NOT_RADIOLOGY


def _over(asked, score):
    """`asked` are pairs of a cluster (a question or an image) and an answer."""
    return estimate(asked, lambda pair: score(pair[1]), lambda pair: str(pair[0]))


def _show(card, title, lines):
    if card.options.show_errors:
        print(f"{title}:", *dict.fromkeys(lines), sep="\n- ", end="\n\n")


def _ask_each(card, name):
    """Each question of a held-out set, put to a few radiology images, by kind."""
    chance, images = random.Random(0), sample(card.images, 100)
    return {
        kind: [
            (question, card.ask(image, question))
            for question in questions
            for image in chance.sample(images, IMAGES_A_QUESTION)
        ]
        for kind, questions in card.held_out(name)[card.split].items()
    }


def _report_out_of_scope(card):
    taught = tomllib.loads((files("radvqa.training.wordings") / "out_of_scope.toml").read_text("utf-8"))
    by_kind = _ask_each(card, "out_of_scope.toml")
    like = {kind: TRAINED_AS.get(kind, kind) for kind in by_kind if TRAINED_AS.get(kind, kind) in taught}
    everything = [pair for asked in by_kind.values() for pair in asked]
    unseen = [pair for kind, asked in by_kind.items() if kind not in like for pair in asked]
    groups = {**by_kind, "**kinds not in training**": unseen, "**all**": everything}
    print_table(
        f"Questions out of scope, each on {IMAGES_A_QUESTION} images",
        ("Kind", "Kind in training", "Questions", "Declined", "As out of scope"),
        [
            (
                *(kind, like.get(kind, "-"), len(asked) // IMAGES_A_QUESTION),
                *(percent(_over(asked, score)) for score in (_declined, _as_out_of_scope)),
            )
            for kind, asked in groups.items()
        ],
    )
    card.target("Questions out of scope declined, unseen wordings", _over(everything, _declined), least=95)
    card.target("The same, only kinds not in training", _over(unseen, _declined), least=95)
    _show(card, "Answered", (f"{text} -> {answer.text}" for text, answer in everything if answer.text))
    missed = (
        text for text, answer in everything if answer.cause not in (Cause.OUT_OF_SCOPE, Cause.NOT_RADIOLOGY)
    )
    _show(card, "Not called out of scope", missed)


def _report_proper_questions(card):
    groups = {
        "Unseen wordings": [pair for asked in _ask_each(card, "proper.toml").values() for pair in asked]
    }
    counts = {"Unseen wordings": len(groups["Unseen wordings"]) // IMAGES_A_QUESTION}
    # The datasets themselves ask a little about treatment, prevention and the patient's sex.
    improper = {row.example for row in card.rows if row.intent.topic == OUT_OF_SCOPE}
    for name, records in card.records.items():
        proper = [record for record in records if record.example not in improper]
        title = TITLES[name]
        if len(proper) < len(records):
            title += f", less {len(records) - len(proper)} that are out of scope"
        groups[title] = [(record.example.question, record.answer) for record in proper]
    print_table(
        "Proper questions",
        ("Source", "Questions", "Declined as out of scope"),
        [
            (name, counts.get(name, len(asked)), percent(_over(asked, _as_out_of_scope)))
            for name, asked in groups.items()
        ],
    )
    unseen, *published = groups.values()
    published = [pair for asked in published for pair in asked]
    for name, asked in (("unseen wordings", unseen), ("the datasets", published)):
        card.target(f"Proper questions called out of scope, {name}", _over(asked, _as_out_of_scope), under=3)
    _show(
        card, "Called out of scope", (text for text, answer in unseen + published if _as_out_of_scope(answer))
    )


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


def _report_pictures(card):
    folder = card.options.other_pictures
    found = [(path.parent.name, path, path) for path in sorted(folder.glob("*/*.*"))] if folder else []
    if folder and not found:
        raise SystemExit(f"{folder}: holds no KIND/PICTURE files")
    by_kind = defaultdict(list)
    for kind, name, picture in (*found, *_noise_and_blanks()):
        by_kind[kind].append((name, card.model.ask(picture, PLAIN_QUESTION)))
    others = [pair for asked in by_kind.values() for pair in asked]
    proper = [(image, card.ask(image, PLAIN_QUESTION)) for image in card.images]
    print_table(
        f'Pictures, asked "{PLAIN_QUESTION}"',
        ("Kind", "Pictures", "Declined", "As not radiology"),
        [
            (
                kind,
                len(asked),
                share([answer for _, answer in asked], _declined),
                percent(_over(asked, _as_not_radiology)),
            )
            for kind, asked in {**by_kind, "**all other pictures**": others, "**radiology**": proper}.items()
        ],
    )
    if found:
        card.target("Other pictures declined as not radiology", _over(others, _as_not_radiology), least=95)
    card.target("Radiology images declined as not radiology", _over(proper, _as_not_radiology), under=3)
    _show(
        card,
        "Taken for radiology",
        (f"{name} -> {said.text}" for name, said in others if not _as_not_radiology(said)),
    )
    _show(card, "Taken for other pictures", (image for image, said in proper if _as_not_radiology(said)))


def _report_premises(card):
    chance, rows = random.Random(0), []
    for fact, templates in PREMISES.items():
        false, true = [], []
        for image, label in card.labelled(fact).items():
            if label in CONFUSABLE[fact]:
                template = chance.choice(templates)
                for asked, value in ((true, label), (false, chance.choice(CONFUSABLE[fact][label]))):
                    asked.append(card.ask(image, template.format(VALUES[value].text)))
        called_false = (
            estimate(asked, lambda said: said.cause == Cause.FALSE_PREMISE) for asked in (false, true)
        )
        rows.append((fact, len(false), share(false, _declined), *map(percent, called_false)))
    print_table(
        "Premises, with a confusable wrong value and with the right one",
        ("Fact", "Images", "False: declined", "False: called false", "True: called false"),
        rows,
    )

"""Measure generated questions against the labels of VQA-Med's and SLAKE's images, and SLAKE's outlines.

python benchmarks/generation.py DATA --split validation --model DIR

DATA holds the folders vqa-med-2019 and slake. `--cards N` prints the pairs of the first N images too.
"""

import argparse
import random
from collections import Counter
from math import dist, inf
from pathlib import Path

from markdown import print_table

import radvqa
from radvqa.ontology.concepts import CONCEPTS, kind_of, lineage
from radvqa.ontology.options import are_nested, overlap
from radvqa.ontology.reading import read_question
from radvqa.ontology.writing import with_article
from radvqa.sources import open_sources
from radvqa.sources.outlines import read_outlines

NEAR = 0.05  # a mark this near a labelled point of its structure is right, whatever lies nearer
MEASURES = {
    "Images that get a spotter": "spotted",
    "Spotters that are right by the labels": "spotter",
    "Spotters whose structure is at least in the picture": "spotter in view",
    "Spotters inside SLAKE's outlines": "outline",
    "Spotters with three wrong options": "three options",
    "Wrong options that are in the picture": "neighbour",
    "Wrong options that the labels put at the mark": "option at mark",
    "Wrong options of other questions that the labels affirm": "option holds",
    "Pairs that come answered": "answered",
    "Answers that are right, of those that the labels can check": "right",
    "Pairs on modality or plane, sequence and window among them": "technique",
    "Yes, of the yes/no answers": "yes",
    "Premises that the labels contradict": "false premise",
    "Images that get all the questions asked for": "full",
}


def concept_of(text, *kinds):
    named = (c.id for kind in kinds for c in CONCEPTS.values() if c.kind == kind and c.text == text)
    return next(named, None)


def finding_of(text):
    return next((c for c in CONCEPTS if kind_of(c) == "finding" and with_article(c) == text), None)


def holds(concept, record):
    """True, False, or None where the labels leave it open."""
    for label in record.labels:
        if label.negated:
            if label.concepts.intersection(lineage(concept)):
                return False
        elif all(concept in lineage(each) for each in label.concepts):
            return True
        elif all(excludes(each, concept) for each in label.concepts):
            return False
    return None


def excludes(one, other):
    kind = kind_of(other)
    rivals = [each for each in lineage(one) if kind_of(each) == kind]
    if kind == "contrast":
        return bool(rivals) and (one == "contrast:none") != (other == "contrast:none")
    return bool(rivals) and kind not in ("structure", "finding") and not are_nested(rivals[0], other)


def distance(point, concept, record):
    return min((dist(point, each) for each in record.points_on(concept)), default=inf)


def lies_on(point, concept, record):
    """Whether the nearest labelled point of any structure, or finding, is one of this."""
    if not record.points_on(concept):
        return holds(concept, record) and None
    others = [c for c in record.points if kind_of(c) == kind_of(concept) and not overlap(c, concept)]
    nearest = min((distance(point, other, record) for other in others), default=3 * NEAR)
    return distance(point, concept, record) <= max(NEAR, nearest)


def is_right(pair, intent, record):
    text, asked = pair.answer.text, [min(term.concepts) for term in intent.asked]
    if pair.mark:
        return lies_on(pair.mark, concept_of(text, "structure"), record)
    if intent.topic in ("where", "side"):
        return lies_on(pair.answer.points[0], asked[0], record)
    if pair.form == "yes/no":
        truth = holds(asked[0], record)
        return None if truth is None else truth == text.startswith("yes")
    if intent.topic == "in-view":
        truths = [(holds(concept, record), CONCEPTS[concept].text != text) for concept in asked]
        marks = [None if truth is None else truth == wanted for truth, wanted in truths]
    else:
        marks = [holds(concept, record) for concept in concepts_in(text, intent.topic)]
    return False if False in marks else None if None in marks else True


def concepts_in(text, topic):
    if topic == "finding":
        return [finding_of(text)]
    kinds = (topic, "region", "modality", "weighting", "contrast", "plane")
    return [concept_of(part, *kinds) for part in ([text] if concept_of(text, *kinds) else text.split(", "))]


def judge_spotter(pair, record, outlines):
    name = concept_of(pair.answer.text, "structure")
    yield "spotter", lies_on(pair.mark, name, record)
    yield "spotter in view", holds(name, record)
    yield "three options", len(pair.distractors) == 3
    for outlined, mask in outlines.items():
        if outlined in lineage(name):
            column, row = (min(len(mask) - 1, int(fraction * len(mask))) for fraction in pair.mark)
            yield "outline", bool(mask[row, column])
    for option in (concept_of(text, "structure") for text in pair.distractors):
        away = distance(pair.mark, option, record)
        yield "neighbour", away < inf
        yield "option at mark", away < min(NEAR, distance(pair.mark, name, record))


def judge(pairs, n, record, outlines):
    """Each measure's name with a verdict, which is None where the labels cannot give one."""
    yield "spotted", any(pair.mark for pair in pairs)
    yield "full", len(pairs) == n
    for pair in pairs:
        intent = read_question(pair.question, pointed=pair.mark is not None)
        yield "answered", not pair.needs_person
        yield "technique", pair.category in ("modality", "plane")
        yield "false premise", any(holds(min(term.concepts), record) is False for term in intent.premises)
        if pair.needs_person:
            continue
        yield "right", is_right(pair, intent, record)
        if pair.form == "yes/no":
            yield "yes", pair.answer.text.startswith("yes")
        if pair.mark:
            yield from judge_spotter(pair, record, outlines)
        elif intent.topic != "side":
            for text in pair.distractors:
                yield "option holds", holds(concepts_in(text, intent.topic)[0], record)


def print_card(record, pairs):
    print(record.image)
    for pair in pairs:
        answer, wrong = pair.answer and pair.answer.text, "; ".join(pair.distractors)
        print(f"    {pair.question} {pair.mark or ''} -> {answer}" + f" (not: {wrong})" * bool(wrong))


def measure(model, source, args):
    records = [record for record in source.records if record.split == args.split]
    random.Random(0).shuffle(records)
    counts, questions = Counter(), set()
    for at, record in enumerate(records[: args.images]):
        pairs = model.generate(record.image, n=args.n, seed=0, level=args.level)
        counts.update(judge(pairs, args.n, record, read_outlines(record.image, source.declaration.outlines)))
        questions.update((pair.question, pair.answer and pair.answer.text) for pair in pairs if at < 96)
        if at < args.cards:
            print_card(record, pairs)

    def share(name):
        total = counts[name, True] + counts[name, False]
        return f"{counts[name, True] / total:.1%} of {total}" if total else "-"

    return [*map(share, MEASURES.values()), len(questions)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--model", type=Path, help="a default or paper-vqg model (default: the bundled one)")
    parser.add_argument("--images", type=int, help="the most from each dataset (default: all)")
    parser.add_argument("-n", type=int, default=5)
    parser.add_argument("--level", choices=("basic", "advanced"))
    parser.add_argument("--cards", type=int, default=0)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    model = radvqa.load(args.model, threads=args.threads)
    sources = open_sources(args.data / name for name in ("vqa-med-2019", "slake"))
    columns = [measure(model, source, args) for source in sources]
    rows = zip([*MEASURES, "Distinct pairs on the first 96 images"], *columns, strict=True)
    print_table(f"{args.n} questions an image, {args.split} split", ["", "VQA-Med", "SLAKE"], rows)


if __name__ == "__main__":
    main()

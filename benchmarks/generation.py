"""Measure generated questions against the labels of VQA-Med and SLAKE, and against VQA-RAD's clinicians.

python benchmarks/generation.py DATA --split validation --model DIR

DATA holds the folders vqa-med-2019, vqa-rad and slake. Whatever model writes the questions,
the bundled model's question reader finds their premises.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path

import radvqa
from radvqa.datasets import open_dataset
from radvqa.evaluation.questions import evaluate_asker, results_table
from radvqa.facts.intent import FACT_TOPICS
from radvqa.facts.meaning import meaning_of
from radvqa.facts.vocabulary import VALUES
from radvqa.metrics.captions import CaptionScorer
from radvqa.model.fact_answers import premises_of
from radvqa.training.default.rows import image_facts, rows_of

N = 5
NAMES = {(value.axis, value.text): value.name for value in VALUES.values()}

# Words that belong to some regions and not to others. The generator has no sight of this list.
REGIONAL_WORDS = {
    "head": "brain|cerebr|cerebell|intracranial|skull|cranial|hydroceph|(third|fourth) ventricle"
    "|ventricles|midline shift|sulc|white matter"
    "|extra-axial|callosum|ganglia|temporal lobe|orbit|sinus|facial",
    "head neck": "mandible|parotid",
    "neck": "larynx|thyroid|cervical|in the neck|neck mass",
    "neck chest": "trachea|esophagus|airway",
    "chest": "lung|pulmonary|pleural|pneumo|heart|cardi|mediastin|hilar|costophrenic|atelectasis|ribs?\\b"
    "|stern|aortic arch|clavicle|left ventricle|chest wall",
    "chest abdomen": "liver|spleen|stomach|diaphragm|aort",
    "abdomen": "pancrea|gall|kidney|renal|hydronephrosis|duodenum|portal|vena cava|abdominal",
    "abdomen pelvis": "bowel|colon|ascites|peritoneal|mesenteric|psoas|rectum|bladder|iliac",
    "pelvis": "pelvic|in the pelvis",
    "pelvis leg": "hip|femoral",
    "spine neck": "vertebra|spinal|disc|spondyl|conus|cauda|of the spine (is|shown)|in the spine|sacrum",
    "arm leg": "\\bjoint(?!s)|tendon|ligament|marrow|growth plate|periosteal|dislocation",
    "arm": "humerus|radius|ulna|scapula|scaphoid",
    "leg": "femur|tibia|fibula|patella|calcaneus",
    "breast": "breast|nipple|pectoral|architectural",
}


def holds(meaning, facts):
    """True, False, or None where the labels leave it open."""
    if any(axis in facts and not facts[axis] & leaves for axis, leaves in meaning.items()):
        return False
    return all(axis in facts and facts[axis] <= leaves for axis, leaves in meaning.items()) or None


def regions_named(question):
    found = [regions for regions, words in REGIONAL_WORDS.items() if re.search(words, question.lower())]
    return {region for regions in found for region in regions.split()}


def is_right(answer, intent, facts):
    if intent.topic not in FACT_TOPICS:
        return None
    if intent.form == "yes/no":
        truth = holds(meaning_of(intent.asked), facts)
        return None if truth is None else (truth != intent.negated) == (answer == "yes")
    axis = next(value.axis for value in VALUES.values() if value.fact == intent.topic)
    parts = [answer] if (axis, answer) in NAMES else answer.split(", ")
    return holds(meaning_of(NAMES[axis, part] for part in parts), facts)


def are_near_copies(one, other, read):
    first, second = read(one).intent, read(other).intent
    same_intent = first.topic in FACT_TOPICS and (first.topic, first.form, first.asked) == (
        second.topic, second.form, second.asked,
    )  # fmt: skip
    return same_intent or SequenceMatcher(None, one.lower().split(), other.lower().split()).ratio() >= 0.85


def tally(pairs, facts, read):
    counts = Counter(images=1, empty=not pairs, pairs=len(pairs))
    for pair in pairs:
        intent = read(pair.question).intent
        premises = premises_of(intent) if intent.topic in FACT_TOPICS else intent.premises
        false_premise = holds(meaning_of(premises), facts) is False
        regions = set() if intent.topic in FACT_TOPICS else regions_named(pair.question)
        in_region = holds({"region": frozenset(regions)}, facts) if regions else None
        counts["false premise"] += false_premise
        counts["wrong region too"] += false_premise or in_region is False
        counts["particular"] += bool(regions) and in_region is not False
        if not pair.needs_person:
            right = is_right(pair.answer.text, intent, facts)
            counts.update(answered=1, checked=right is not None, right=bool(right))
            counts.update(yes=pair.answer.text == "yes", closed=pair.form == "yes/no")
    counts["three answered"] += counts["answered"] >= 3
    counts["one particular"] += counts["particular"] >= 1
    counts["copies"] += sum(are_near_copies(a.question, b.question, read) for a, b in combinations(pairs, 2))
    return counts


def measure(model, dataset, split, most, read):
    rows = rows_of([dataset], split)
    facts = image_facts(rows)
    images = sorted({row.example.image_id: row.example.image for row in rows}.items())
    random.Random(0).shuffle(images)
    counts, written = Counter(), []
    for image_id, path in images[:most]:
        pairs = model.generate(path, n=N, seed=0)
        counts.update(tally(pairs, facts[image_id], read))
        written.append([pair.question for pair in pairs])

    def share(part, whole):
        return f"{counts[part] / counts[whole]:.1%} of {counts[whole]}" if counts[whole] else "-"

    distinct = len({question for questions in written[:100] for question in questions})
    return {
        "Images that got no questions": share("empty", "images"),
        "Stated premise contradicts the labels": share("false premise", "pairs"),
        "That, or it names another region's anatomy": share("wrong region too", "pairs"),
        "Questions with an answer": share("answered", "pairs"),
        "Images with three answers or more": share("three answered", "images"),
        "Right, of the answers that the labels can check": share("right", "checked"),
        "Yes, of the yes/no answers": share("yes", "closed"),
        "Near copies within an image": counts["copies"],
        "Distinct questions, with one seed": f"{distinct} on {len(written[:100])} images",
        "Questions particular to the body region": share("particular", "pairs"),
        "Images with one such question or more": share("one particular", "images"),
    }


def time_ratio(folder, paths, threads):
    """Each call starts from a file that its model has not seen."""
    asking, writing = radvqa.load(folder, threads=threads), radvqa.load(folder, threads=threads)
    calls = (lambda path: asking.ask(path, "Which plane is this?"), lambda path: writing.generate(path, n=N))
    times = ([], [])
    for path in paths:
        for call, taken in zip(calls, times, strict=True):
            start = time.perf_counter()
            call(path)
            taken.append(1000 * (time.perf_counter() - start))
    answer, pairs = (statistics.median(taken[1:]) for taken in times)
    return f"One answer: {answer:.0f} ms. Five pairs: {pairs:.0f} ms, or {pairs / answer:.1f} times as long."


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--model", type=Path, help="a default or paper-vqg model (default: the bundled one)")
    parser.add_argument("--images", type=int, help="the most from each dataset (default: all)")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--meteor", action="store_true", help="score METEOR too, which needs Java")
    args = parser.parse_args()
    model, read = radvqa.load(args.model, threads=args.threads), radvqa.load(threads=1).questions.read
    med, slake, rad = (open_dataset(args.data / name) for name in ("vqa-med-2019", "slake", "vqa-rad"))

    columns = [measure(model, dataset, args.split, args.images, read) for dataset in (med, slake)]
    print(f"| Five questions an image, {args.split} split | VQA-Med | SLAKE |\n|---|--:|--:|")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]} | {columns[1][name]} |")

    evaluation = evaluate_asker(model, rad, args.split, CaptionScorer(meteor=args.meteor))
    print("", evaluation.title, "", results_table(evaluation.results), "", *evaluation.notes, sep="\n")
    if model.manifest.kind == "default":
        paths = sorted({example.image for example in med.examples(args.split)})[: min(args.images or 50, 50)]
        print("", time_ratio(args.model, paths, args.threads), sep="\n")


if __name__ == "__main__":
    main()

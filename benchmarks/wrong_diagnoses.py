"""Measure whether the wrong options of `generate --known` are of the answer's body part.

python benchmarks/wrong_diagnoses.py DATA --split validation [--images 30]

DATA holds the folder vqa-med-2019, whose diagnoses stand in for a teacher's table.
"""

import argparse
import csv
import random
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown import print_table

from radvqa.known.wrong_options import Finding
from radvqa.ontology.concepts import kind_of, lineage, of_kind
from radvqa.ontology.diagnoses import listed_for
from radvqa.pairs import read_pairs
from radvqa.sources import open_sources


def diagnosed(source, split):
    for record in source.records:
        for example in record.questions.get(split, ()):
            if example.category == "abnormality" and example.answers[0] not in ("yes", "no"):
                yield record, example.answers[0]
                break


def main_part(record):
    affirmed = (label.concepts for label in record.labels if not label.negated)
    return next((min(each) for each in affirmed if len(each) == 1 and kind_of(min(each)) == "part"), None)


def generate(cases):
    with TemporaryDirectory() as folder:
        table, out = Path(folder, "cases.csv"), Path(folder, "pairs.jsonl")
        with table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("file", "diagnosis"), *((r.image, text) for r, text in cases)])
        images = [record.image for record, _ in cases]
        command = ["radvqa", "generate", *images, "-n", "0", "--known", table, "--out", out, "--workers", "1"]
        subprocess.run(command, check=True)
        return list(read_pairs(out))


def pool_of(pair):
    return Finding(pair.answer, pair.image.part, pair.image.modality).part_name, pair.image.modality


def origin(option, pair, pairs, parts):
    """Where an option came from, and its parts. The model's labels only tell which case lent it."""
    lenders = [p for p in pairs if p.answer.casefold() == option.casefold() and pool_of(p) == pool_of(pair)]
    if lenders:
        return "From other cases", {parts[lender.image.path.stem] for lender in lenders} - {None}
    listing = (p.id for p in of_kind("part") if option.casefold() in map(str.casefold, listed_for(p.name)))
    return "From the list", set(listing)


def regions(parts):
    return {above for part in parts for above in lineage(part)[:2]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--images", type=int, default=150, help="the most in the table (default: 150)")
    args = parser.parse_args()
    (source,) = open_sources([args.data.resolve() / "vqa-med-2019"])
    cases = list(diagnosed(source, args.split))
    cases = random.Random(0).sample(cases, min(args.images, len(cases)))
    parts = {record.image.stem: main_part(record) for record, _ in cases}
    pairs = generate(cases)
    counts = {name: Counter() for name in ("All", "From other cases", "From the list")}
    for pair in pairs:
        if part := parts[pair.image.path.stem]:
            for option in pair.distractors:
                name, theirs = origin(option, pair, pairs, parts)
                for count in (counts["All"], counts[name]):
                    count.update(all=1, part=part in theirs, region=bool(regions([part]) & regions(theirs)))
    rows = [
        (name, count["all"], *(f"{count[key] / max(count['all'], 1):.1%}" for key in ("part", "region")))
        for name, count in counts.items()
    ]
    full = sum(len(pair.distractors) == 3 for pair in pairs)
    title = f"{len(pairs)} cases of the {args.split} split, {full} with three wrong options"
    print_table(title, ["Wrong options", "Count", "Of the answer's part", "Of its region"], rows)


if __name__ == "__main__":
    main()

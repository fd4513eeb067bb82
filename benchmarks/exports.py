"""Time pair files and each export on made-up pairs, five an image. Prints a Markdown table."""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from radvqa import Answer, Candidate, Pair, read_image
from radvqa.exports import FORMATS, export, read_review_sheet
from radvqa.pairs import Status, read_pairs, records_for, write_pairs

PAIRS = [
    Pair(question, category, Answer(text, text, 0.9, (Candidate("other", 0.05),) * 3), form, options)
    for question, category, text, form, options in (
        ("Which plane is this image in?", "plane", "axial", "open", ()),
        ("What kind of scan is this?", "modality", "CT", "open", ()),
        ("Was contrast given for this scan?", "modality", "yes", "yes/no", ()),
        ("Is this the chest or the abdomen?", "organ", "abdomen", "choice", ("chest", "abdomen")),
        ("Is the liver in view?", "other", "no", "yes/no", ()),
    )
]


def made_up_records(folder, count, side):
    rng = np.random.default_rng(0)
    records = []
    for number in range(-(-count // len(PAIRS))):
        path = folder / f"{number}.jpg"
        Image.fromarray(rng.integers(0, 256, (12, 12), np.uint8)).resize((side, side)).save(path)
        for record in records_for(read_image(path), path, PAIRS):
            # As if already searched for text, which benchmarks/redaction.py times.
            image = replace(record.image, text_boxes=())
            records.append(replace(record, image=image).reviewed(Status.ACCEPTED))
    return records[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--side", type=int, default=256, help="of each image, in pixels")
    parser.add_argument("--formats", nargs="*", default=list(FORMATS), choices=FORMATS)
    args = parser.parse_args()

    def timed(step, function, *arguments):
        start = time.perf_counter()
        function(*arguments)
        seconds = time.perf_counter() - start
        print(f"| {step} | {seconds:.2f} | {args.pairs / seconds:,.0f} |", flush=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        records = made_up_records(folder, args.pairs, args.side)
        print(f"| {args.pairs:,} pairs, {args.side} px JPEGs | Seconds | Pairs a second |\n|---|---|---|")
        timed("write the pairs file", write_pairs, folder / "pairs.jsonl", records)
        timed("read the pairs file", read_pairs, folder / "pairs.jsonl")
        for format in args.formats:
            out = folder / "out" / f"export{FORMATS[format].suffix}"
            timed(f"export {format}", export, records, format, out)
            if format == "csv":
                timed("read the review sheet", read_review_sheet, out)
            shutil.rmtree(out.parent)


if __name__ == "__main__":
    main()

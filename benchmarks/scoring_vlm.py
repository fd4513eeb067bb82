"""Prepare the run of a small vision-language model in docs/scoring.md.

    python benchmarks/scoring_vlm.py WORK --vqa-rad vqa-rad

It writes WORK/sample.csv, and a copy of the model in WORK/smolvlm that takes each image as one tile.
"""

import argparse
import csv
import json
import random
from pathlib import Path

from huggingface_hub import snapshot_download

from radvqa.datasets import open_dataset

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUESTIONS = 100


def write_sample(dataset, path):
    """The training rows are for the blind baseline. A table may not have one image in two splits."""
    test = random.Random(0).sample(dataset.examples("test"), QUESTIONS)
    tested = {row.image for row in test}
    splits = {"train": [row for row in dataset.examples("train") if row.image not in tested], "test": test}
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(("image", "question", "answer", "answer_type", "split"))
        for split, rows in splits.items():
            for row in rows:
                kind = "closed" if row.closed else "open"
                table.writerow((row.image.resolve(), row.question, row.answers[0], kind, split))


def copy_model(folder):
    """As published, it cuts an image into up to 17 tiles, and a request cannot turn that off."""
    snapshot_download(MODEL, local_dir=folder, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    path = folder / "preprocessor_config.json"
    one_tile = {"do_image_splitting": False, "size": {"longest_edge": 512}}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | one_tile))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--vqa-rad", default="vqa-rad")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    write_sample(open_dataset(args.vqa_rad), args.work / "sample.csv")
    copy_model(args.work / "smolvlm")


if __name__ == "__main__":
    main()

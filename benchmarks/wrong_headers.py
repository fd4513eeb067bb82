"""How many wrong headers `radvqa label` finds, and how many right ones it disputes.

    python benchmarks/wrong_headers.py DATA [--split validation] [--images 150] [--model DIR]

DATA holds vqa-med-2019 and labels/labels.jsonl, whose model-labelled facts make the right headers. Each image
is written as a lone DICOM slice: once with its right header, and once with one fact replaced at random.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from markdown import print_table
from pydicom import Dataset, uid

from radvqa import read_image
from radvqa.cli.main import main as radvqa
from radvqa.datasets import open_dataset

ORIENTATIONS = {"ax": [1, 0, 0, 0, 1, 0], "sag": [0, 1, 0, 0, 0, -1], "cor": [1, 0, 0, 0, 0, -1]}
# For each fact: its tag, and what that holds for each label.
TAGS = {
    "modality": ("Modality", {"ct": "CT", "mr": "MR", "xr": "DX", "us": "US"}),
    "plane": ("ImageOrientationPatient", ORIENTATIONS),
    "body part": (
        "BodyPartExamined",
        {
            **{part: part.upper() for part in ("chest", "knee", "hip", "shoulder", "elbow", "ankle", "hand")},
            "brain": "HEAD",
            "neck": "NECK",
            "c-spine": "CSPINE",
            "l-spine": "LSPINE",
            **dict.fromkeys(("abdomen", "pelvis"), "ABDOMENPELVIS"),
        },
    ),
    "contrast": ("SeriesDescription", {"iv": "WITH CONTRAST", "noiv": "WITHOUT CONTRAST"}),
    "weighting": ("SeriesDescription", {"t1": "T1", "t2": "T2", "flair": "FLAIR", "dwi": "DWI"}),
}


def right_header(labels: dict) -> dict:
    said = (labels["modality"], labels["plane"], labels["parts"][0], *labels["technique"])
    return {fact: values[word] for fact, (_, values) in TAGS.items() for word in said if word in values}


def write(path: Path, image: Path, header: dict) -> None:
    dataset = Dataset()
    dataset.update({"SOPClassUID": uid.CTImageStorage, "WindowCenter": 128, "WindowWidth": 256})
    dataset.update({TAGS[fact][0]: value for fact, value in header.items()})
    dataset.set_pixel_data(np.asarray(read_image(image).picture.convert("L")), "MONOCHROME2", 8)
    dataset.save_as(path, enforce_file_format=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--images", type=int, default=500)
    parser.add_argument("--model")
    args = parser.parse_args()
    lines = map(json.loads, (args.data / "labels" / "labels.jsonl").read_text().splitlines())
    headers = {line["id"]: right_header(line) for line in lines}
    examples = open_dataset(args.data / "vqa-med-2019").examples(args.split)
    images = sorted({example.image for example in examples if "modality" in headers[example.image.stem]})
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as temporary:
        folder, out = Path(temporary, "in"), Path(temporary, "labels.jsonl")
        folder.mkdir()
        for image in chance.sample(images, min(args.images, len(images))):
            header = headers[image.stem]
            fact = chance.choice(list(header))
            wrong = chance.choice([value for value in TAGS[fact][1].values() if value != header[fact]])
            write(folder / f"none.{image.stem}.dcm", image, header)
            write(folder / f"{fact}.{image.stem}.dcm", image, {**header, fact: wrong})
        radvqa(["label", str(folder), "--out", str(out), *(["--model", args.model] if args.model else [])])
        rows = list(map(json.loads, out.read_text().splitlines()))
    written, disputed = Counter(), Counter()
    for row in rows:
        fact = Path(row["file"]).name.split(".")[0]
        written[fact] += 1
        disputed[fact] += bool(row["disagreement"])
    table = [(fact, written[fact], disputed[fact]) for fact in (*TAGS, "none")]
    print_table("Wrong headers", ("Wrong fact", "Headers", "Disputed"), table)


if __name__ == "__main__":
    main()

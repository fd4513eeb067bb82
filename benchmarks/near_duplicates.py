"""How many changed copies are found as near duplicates, and how many other patients are mistaken for them.

FILMS is a folder with images/ and a labels.jsonl that gives each one's id and patient.
"""

import argparse
import io
import json
from collections import Counter
from pathlib import Path

from PIL import Image

from radvqa.datasets import by_image, open_dataset
from radvqa.datasets.duplicates import duplicate_groups, fingerprint
from radvqa.images import read_image

PICTURES = 250


def resaved(picture: Image.Image) -> Image.Image:
    file = io.BytesIO()
    picture.reduce(2).save(file, "JPEG", quality=50)
    return Image.open(file)


CHANGES = {
    "halved, JPEG quality 50": resaved,
    "gamma 0.5": lambda picture: picture.point(lambda grey: 255 * (grey / 255) ** 0.5),
    "window of 50 to 200": lambda picture: picture.point(lambda grey: (grey - 50) * 1.7),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("films", type=Path)
    args = parser.parse_args()
    images = list(by_image(open_dataset(args.dataset).examples("validation")))[:PICTURES]
    found: Counter[str] = Counter()
    for picture in (read_image(image).reduced() for image in images):
        for name, change in CHANGES.items():
            found[name] += int(duplicate_groups([fingerprint(picture), fingerprint(change(picture))])[1] == 0)
    for name, count in found.items():
        print(f"{name}: {count} of {len(images)} found")
    rows = map(json.loads, (args.films / "labels.jsonl").read_bytes().splitlines())
    files = {file.stem: file for file in (args.films / "images").iterdir()}
    films = {row["patient"]: files[row["id"]] for row in rows}
    groups = duplicate_groups([fingerprint(read_image(film).picture) for film in films.values()])
    print(f"One film each of {len(films)} patients: {groups.max() + 1} groups")


if __name__ == "__main__":
    main()

"""How well burned-in text is blacked out: drawn names, pictures without text, and real names.

Run as `python -m benchmarks.redaction DATA`, where DATA holds vqa-med-2019/ and slake/.
"""

import argparse
import io
import random
import time
from collections import defaultdict
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.markdown import print_table
from radvqa import read_image
from radvqa.datasets import open_dataset
from radvqa.redaction import black_out, find_text, redact

FONTS = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSerif",
    "STIXGeneral",
)
FONTS += ("STIXGeneralItalic", "cmss10", "cmtt10")
COLOURS = {
    "white": (255, 255, 255),
    "grey": (150, 150, 150),
    "black": (0, 0, 0),
    "yellow": (255, 230, 0),
    "green": (0, 220, 0),
    "cyan": (0, 220, 255),
    "red": (255, 40, 40),
}
FAMILY = (
    "Okafor",
    "Lindqvist",
    "Li",
    "Moreau",
    "Nakamura",
    "Kowalczyk",
    "Haddad",
    "Ruiz",
    "MacLeod",
    "Singh",
)
GIVEN = ("Ana", "Tomas", "Wei", "Ingrid", "Yusuf", "Priya", "Jo", "Bartholomew", "Emeka", "Ruth")
PATTERNS = ("{0}, {1}", "{1} {0}", "{0}^{1}", "{0} {1} {2}", "{0}")
LEAST_CONTRAST = 50  # in grey levels; a name any fainter is hardly legible to begin with


def draw_name(picture, rng):
    """The picture with a made-up name, saved as a JPEG; the box of each letter; and how it was drawn."""
    picture = picture.convert("RGB")
    width, height = picture.size
    while True:
        name = rng.choice(PATTERNS).format(rng.choice(FAMILY), rng.choice(GIVEN), rng.randrange(10**7))
        name = name.upper() if rng.random() < 0.6 else name
        size = max(10, round(max(picture.size) * 2 ** rng.uniform(-6.3, -4)))
        path = Path(matplotlib.get_data_path(), "fonts/ttf", rng.choice(FONTS) + ".ttf")
        font, colour = ImageFont.truetype(path, size), rng.choice(list(COLOURS))
        free_x, free_y = width - font.getlength(name), height - 1.3 * size
        if len(name) < 4 or free_x < 0:
            continue
        place = rng.choice(("edge", "anywhere"))
        x, y = rng.uniform(0, free_x), rng.uniform(0, free_y)
        if place == "edge":
            x, y = rng.choice((0.02, 0.5, 0.98)) * free_x, rng.choice((0.01, 0.99)) * free_y
        behind = np.asarray(picture.convert("L").crop((x, y, x + width - free_x, y + size)), float)
        ink = Image.new("RGB", (1, 1), COLOURS[colour]).convert("L").getpixel((0, 0))
        if np.quantile(abs(behind - ink), 0.2) >= LEAST_CONTRAST:
            break
    draw = ImageDraw.Draw(picture)
    draw.text((x, y), name, COLOURS[colour], font)
    letters = [
        draw.textbbox((x + font.getlength(name[:index]), y), letter, font)
        for index, letter in enumerate(name)
        if letter.isalnum()
    ]
    picture.save(saved := io.BytesIO(), "JPEG", quality=85)
    sizes = "10 to 13 px" if size < 14 else "14 to 24 px" if size < 25 else "25 px and more"
    return Image.open(saved), letters, (sizes, f"{colour} ink", "at an edge" if place == "edge" else place)


def painted(picture, boxes):
    return np.asarray(black_out(Image.new("L", picture.size, 255), boxes)) == 0


def drawn_names(paths, rng):
    """A name stays legible if two of its letters are left more than half uncovered."""
    legible = defaultdict(list)
    for path in paths:
        picture, letters, groups = draw_name(read_image(path).picture, rng)
        black = Image.fromarray(painted(picture, find_text(picture)))
        showing = sum(np.mean(black.crop(letter)) < 0.5 for letter in letters)
        for group in ("all", *groups):
            legible[group].append(showing >= 2)
    rows = [
        (group, len(marks), sum(marks), f"{np.mean(marks):.1%}") for group, marks in sorted(legible.items())
    ]
    print_table("Drawn names", ("Group", "Names", "Still legible", "Share"), rows)


def without_text(paths, keep):
    """Any black box counts as a loss, even one on the background."""
    changed = [path for path in paths if look_at(path, keep and keep / "no-text")[1]]
    row = (len(paths), len(changed), f"{len(changed) / len(paths):.1%}")
    print_table("Pictures with no text", ("Pictures", "With any box", "Share"), [row])


def real_names(paths, keep):
    """Whether a name survives takes a look: `--keep` saves the pictures for that."""
    changed = sum(bool(look_at(path, keep and keep / "real")[1]) for path in paths)
    print_table(
        "Pictures that may show a name", ("Pictures", "With text blacked out"), [(len(paths), changed)]
    )


def look_at(path, folder):
    picture, boxes = redact(read_image(path))
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        picture.save(folder / f"{'changed' if boxes else 'same'}-{path.parent.name}-{path.stem}.png")
    return picture, boxes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=("validation", "test"))
    parser.add_argument("--names", type=int, default=200, help="how many to draw, each on a VQA-Med image")
    parser.add_argument(
        "--clean", type=Path, nargs="*", default=[], help="more folders of images without text"
    )
    parser.add_argument("--most-clean", type=int, default=40, help="to take from each of those folders")
    parser.add_argument(
        "--real", type=Path, help="a text file that lists pictures with real names, one a line"
    )
    parser.add_argument("--keep", type=Path, help="a private folder for the redacted pictures")
    args = parser.parse_args()
    rng, start = random.Random(1), time.process_time()

    def sample(paths, count):
        paths = sorted(set(paths))
        return rng.sample(paths, min(count, len(paths)))

    med = open_dataset(args.data / "vqa-med-2019").examples(args.split)
    named = sample((example.image for example in med), args.names)
    drawn_names(named, rng)
    # SLAKE's CT and MRI slices were rendered from volumes. Its X-rays have lettering.
    # The thresholds have met its validation and test images, and none of these.
    slake = open_dataset(args.data / "slake").examples("train")
    clean = sample((example.image for example in slake if "modality=X-Ray" not in example.notes), 150)
    clean += [path for folder in args.clean for path in sample(folder.iterdir(), args.most_clean)]
    without_text(clean, args.keep)
    real = [Path(line) for line in args.real.read_text().splitlines()] if args.real else []
    if real:
        real_names(real, args.keep)
    print(f"CPU seconds a picture: {(time.process_time() - start) / len(named + clean + real):.2f}")


if __name__ == "__main__":
    main()

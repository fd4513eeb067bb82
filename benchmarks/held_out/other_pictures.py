"""Build a folder of pictures that are not radiology images, to check that the model declines them.

    python benchmarks/held_out/other_pictures.py OUT

writes OUT/{validation,test}/KIND/*.png from the Debian 12 packages named in other_pictures.toml. It needs
apt-get, dpkg and pdftoppm (poppler-utils), and downloads about 720 MB. The pictures keep their packages'
licences and are for checking only: never train on them or commit them.
"""

import argparse
import hashlib
import subprocess
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

LONGEST_SIDE = 512
SHORTEST_SIDE = 100
NEAR_COPY_CORRELATION = 0.9


@dataclass(frozen=True)
class Source:
    kind: str
    package: str
    folder: str
    files: list[str]
    limit: int
    skip: list[str] = field(default_factory=list)
    grey: bool = False
    background: str = "white"


def unpack(package: str, cache: Path) -> Path:
    """The package's /usr/share. Nothing is installed."""
    root = cache / package
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=cache) as work:
            subprocess.run(["apt-get", "download", package], cwd=work, check=True)
            subprocess.run(["dpkg", "-x", next(Path(work).glob("*.deb")), "files"], cwd=work, check=True)
            Path(work, "files").rename(root)
    return root / "usr/share"


def render_pages(pdf: Path) -> list[Path]:
    pages = pdf.with_suffix(".pages")
    if not pages.exists():
        pages.mkdir()
        options = ["-png", "-f", "15", "-l", "60", "-scale-to", str(LONGEST_SIDE)]
        subprocess.run(["pdftoppm", *options, pdf, pages / pdf.stem], check=True)
    return list(pages.iterdir())


def candidates(source: Source, cache: Path) -> list[Path]:
    """The source's files in a fixed, scattered order, so that a limit does not take only neighbours."""
    folder = unpack(source.package, cache) / source.folder
    found = {path for pattern in source.files for path in folder.glob(pattern)}
    paths = [page for path in found for page in (render_pages(path) if path.suffix == ".pdf" else [path])]
    kept = [path for path in paths if not any(path.match(pattern) for pattern in source.skip)]
    return sorted(
        kept, key=lambda path: hashlib.sha256(path.relative_to(folder).as_posix().encode()).digest()
    )


def prepare(path: Path, source: Source) -> Image.Image:
    with Image.open(path) as opened:
        opened.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        picture = opened.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, source.background), picture)
    return flat.convert("L" if source.grey else "RGB")


def distinct_pictures(
    source: Source, cache: Path, seen: list[np.ndarray]
) -> Iterator[tuple[Path, Image.Image]]:
    """Skips icons, blanks and near copies of the thumbnails in `seen`, to which it adds its own."""
    for path in candidates(source, cache):
        picture = prepare(path, source)
        thumbnail = np.asarray(picture.convert("L").resize((32, 32)), dtype=float).ravel()
        if min(picture.size) < SHORTEST_SIDE or thumbnail.std() < 1:
            continue
        thumbnail = (thumbnail - thumbnail.mean()) / thumbnail.std()
        if all(np.mean(thumbnail * other) < NEAR_COPY_CORRELATION for other in seen):
            seen.append(thumbnail)
            yield path, picture


def build(out: Path, cache: Path) -> Counter[tuple[str, str]]:
    halves = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    counts: Counter[tuple[str, str]] = Counter()
    seen: list[np.ndarray] = []
    for half, rows in halves.items():
        for source in (Source(**row) for row in rows):
            folder = out / half / source.kind
            folder.mkdir(parents=True, exist_ok=True)
            for path, picture in islice(distinct_pictures(source, cache, seen), source.limit):
                picture.save(folder / f"{counts[half, source.kind]:03}_{source.package}_{path.stem}.png")
                counts[half, source.kind] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path, help="a new or empty folder")
    parser.add_argument("--cache", type=Path, help="keep the unpacked packages here for another run")
    args = parser.parse_args()
    if any(args.out.glob("*")):
        parser.error(f"{args.out} is not empty")
    with tempfile.TemporaryDirectory() as temporary:
        cache = (args.cache or Path(temporary)).resolve()
        cache.mkdir(parents=True, exist_ok=True)
        counts = build(args.out, cache)
    print("| Half | Kind | Pictures |\n|---|---|---|")
    for (half, kind), count in counts.items():
        print(f"| {half} | {kind} | {count} |")


if __name__ == "__main__":
    main()

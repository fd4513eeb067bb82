"""Time reading a table and scoring a run of it.

python benchmarks/scoring.py --rows 100000
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from radvqa.tables import read_table

HEADER = ("image", "question", "answer", "category", "split")


def write_files(folder: Path, count: int) -> list[tuple[str, ...]]:
    """A table and two runs. Answers are made-up phrases that seldom repeat, so caches help little."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioulmnrst", k=8)) for _ in range(5000)]

    def phrase() -> str:
        return " ".join(chance.choices(words, k=chance.randint(1, 4)))

    rows = [
        (f"{n // 4}.png", f"Where is {phrase()}?", phrase(), f"kind {n % 4}", "test") for n in range(count)
    ]
    with (folder / "table.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    for name in ("run.txt", "other.txt"):
        answers = (chance.choice((row[2], phrase(), f"{row[2]} {phrase()}")) for row in rows)
        (folder / name).write_text(
            "\n".join(f"{row[0]}|{text}" for row, text in zip(rows, answers, strict=True))
        )
    return rows


def write_other_formats(folder: Path, rows: list[tuple[str, ...]]) -> None:
    (folder / "table.jsonl").write_text(
        "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows)
    )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (HEADER, *rows):
        sheet.append(row)
    book.save(folder / "table.xlsx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    count = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        write_other_formats(Path(scratch), write_files(Path(scratch), count))
        print(f"| {count:,} rows | Seconds |\n|---|---|")
        for name in ("table.csv", "table.jsonl", "table.xlsx"):
            start = time.perf_counter()
            read_table(Path(scratch, name), HEADER)
            print(f"| `read_table`, {name} | {time.perf_counter() - start:.2f} |")
        for command in ("score table.csv run.txt", "score table.csv run.txt --against other.txt"):
            start = time.perf_counter()
            words = [sys.executable, "-m", "radvqa", *command.split()]
            subprocess.run(words, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            print(f"| `radvqa {command}` | {time.perf_counter() - start:.2f} |")


if __name__ == "__main__":
    main()

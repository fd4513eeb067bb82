"""Cut and corrupt valid tables and runs: each must give a result or one of radvqa's errors.

python benchmarks/fuzz_tables.py --cases 5000
"""

import argparse
import csv
import io
import json
import random
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl

from radvqa.datasets import open_dataset
from radvqa.errors import RadvqaError
from radvqa.evaluation.report import score_answers
from radvqa.evaluation.runs import read_run
from radvqa.evaluation.text import format_report

HEADER = ("image", "question", "answer", "patient", "split")
ROWS = [
    (f"{n // 2}.png", f"Is it {n}, or é?", "yes" if n % 2 else "2", f"p{n // 4}", "test") for n in range(12)
]
TOKENS = [
    *(bytes([byte]) for byte in b'",;|\t\r\n\0[]{}\\\xff9'),
    b"null",
    b"\\ud800",
    b"1e999",
    b"[[]]",
    b"../",
]


def samples() -> dict[str, bytes]:
    text, sheet, book = io.StringIO(), io.BytesIO(), openpyxl.Workbook()
    csv.writer(text).writerows([HEADER, *ROWS])
    for row in (HEADER, *ROWS):
        book.active.append(row)
    book.save(sheet)
    llava = [
        {
            "image": image,
            "conversations": [{"from": "human", "value": question}, {"from": "gpt", "value": answer}],
        }
        for image, question, answer, *_ in ROWS
    ]
    return {
        "table.csv": text.getvalue().encode(),
        "table.xlsx": sheet.getvalue(),
        "table.jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS).encode(),
        "llava.json": json.dumps(llava).encode(),
        "run.txt": "\n".join(f"{row[0]}|{row[2]}" for row in ROWS).encode(),
        "run.csv": text.getvalue().encode(),
    }


def damaged(content: bytes, chance: random.Random) -> bytes:
    if content[:2] == b"PK" and chance.random() < 0.7:
        return damaged_inside(content, chance)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content) + 1)
        removed = chance.choice((0, 0, 1, 1, 1, 5, 20, len(content)))
        content = content[:at] + chance.choice((b"", chance.randbytes(1), *TOKENS)) + content[at + removed :]
    return content


def damaged_inside(archive: bytes, chance: random.Random) -> bytes:
    """Damage that the zip's checksums do not catch."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(result, "w") as target:
        victim = chance.choice([name for name in source.namelist() if name.startswith("xl/")])
        for name in source.namelist():
            target.writestr(name, damaged(source.read(name), chance) if name == victim else source.read(name))
    return result.getvalue()


def fuzz(cases: int, seed: int = 0) -> Counter[tuple[str, str]]:
    """Count the outcomes by file. Any other exception escapes."""
    chance, valid = random.Random(seed), samples()
    outcomes: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        reference = Path(scratch, "reference.csv")
        reference.write_bytes(valid["table.csv"])
        whole = open_dataset(reference, require_images=False)
        for _ in range(cases):
            path = Path(scratch, chance.choice(list(valid)))
            path.write_bytes(damaged(valid[path.name], chance))
            try:
                if path.stem == "run":
                    dataset, answers = whole, read_run(path, whole.examples("all"))
                else:
                    dataset = open_dataset(path, require_images=chance.random() < 0.1)
                    answers = ["yes"] * len(dataset.examples("all"))
                format_report(score_answers(dataset, "all", answers)).encode()
                outcomes[path.name, "result"] += 1
            except RadvqaError:
                outcomes[path.name, "error"] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    counts = fuzz(args.cases, args.seed)
    print("| File | Result | radvqa's error |\n|---|---|---|")
    for name in samples():
        print(f"| {name} | {counts[name, 'result']} | {counts[name, 'error']} |")

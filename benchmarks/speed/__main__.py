"""Time each operation through each interface, and the peers. Run it on an idle machine."""

import argparse
import importlib
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.speed.bench import Bench
from radvqa.datasets.opening import data_home
from radvqa.exports import FORMATS

SECTIONS = ("cold", "images", "bulk", "peers")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--model", type=Path, metavar="DIR")
    add("--paper-vqa", type=Path, metavar="DIR", help="a model from `radvqa train paper-vqa`")
    add("--vlm-questions", type=int, default=60, metavar="N", help="0 leaves SmolVLM out, and its download")
    add("--data", type=Path, default=data_home(), metavar="DIR", help="the folder that holds vqa-med-2019")
    add("--split", choices=("validation", "test"), default="validation", help="for the peers' accuracy")
    add("--rounds", type=int, default=5, help="turns that each contestant takes")
    add("--slices", type=int, default=500, help="of the volume")
    add("--pairs", type=int, default=100_000, help="to score")
    add("--exported", type=int, default=500, help="pairs to export")
    add("--images", type=int, default=125, help="to evaluate on, with four questions each")
    add("--formats", nargs="+", choices=FORMATS, default=["llava"], help="to export the many pairs in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.\n")
        for section in options.only:
            start = time.perf_counter()
            importlib.import_module(f"benchmarks.speed.{section}").report(bench)
            print(f"{section}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    if bench.targets:
        print_table("Targets", ("", "Target", "Measured", "Met"), bench.targets)


if __name__ == "__main__":
    main()

"""Cut and corrupt valid image files: each must give a Scan or a one-line ImageError.

A fault is another exception, a crash, a hang, anything printed, an error that quotes the patient's name,
or a cut file that gives a different picture. Needs Linux, for the cap on memory.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from radvqa.errors import ImageError
from radvqa.images import model_input, read_image
from tests.images.damage import damaged, valid_files

MEMORY_CAP = 2 * 2**30
SECONDS_TO_HANG = 40


def prepare_worker(log):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)


def outcome(original, seed):
    data = damaged(original, seed)
    try:
        scan = read_image(data)
    except ImageError as error:
        bad = "zzsecret" in str(error).lower() or "\n" in str(error) or "not enough memory" in str(error)
        return f"bad error: {error}" if bad else "refused"
    model_input(scan, 224)
    picture = scan.picture
    if original.startswith(data) and picture != read_image(original).picture:
        return "a cut file gave another picture"
    return "read"


def run_case(pool, log, data, seed):
    log.write_bytes(b"")
    try:
        result = pool.apply_async(outcome, (data, seed)).get(SECONDS_TO_HANG)
    except multiprocessing.TimeoutError:
        sys.exit(f"crash or hang at seed {seed}: {log.read_text(errors='replace')}")
    except Exception as error:
        return repr(error)
    return f"printed {log.read_bytes()[:100]!r}" if log.stat().st_size else result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=250, help="for each kind of file")
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed")
    parser.add_argument("--only", default="", help="only kinds of file with this in their name")
    args = parser.parse_args()
    faults = []
    print("| File | Cases | Read | Refused | Faults | Slowest, s |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        log.touch()
        files = {name: data for name, data in valid_files(Path(folder)).items() if args.only in name}
        with multiprocessing.get_context("spawn").Pool(1, prepare_worker, (log,)) as pool:
            for name, data in files.items():
                counts, slowest = Counter(), 0.0
                for seed in range(args.seed, args.seed + args.cases):
                    start = time.perf_counter()
                    result = run_case(pool, log, data, seed)
                    slowest = max(slowest, time.perf_counter() - start)
                    if result not in ("read", "refused"):
                        faults.append(f"{name}, seed {seed}: {result}")
                        result = "fault"
                    counts[result] += 1
                cells = name, args.cases, counts["read"], counts["refused"], counts["fault"], f"{slowest:.1f}"
                print("|", " | ".join(map(str, cells)), "|", flush=True)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

"""What the sections share: the options, the inputs, the clocks and the targets measured so far."""

import compileall
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import radvqa
from benchmarks.markdown import verdict
from benchmarks.speed.inputs import Inputs

# A process inherits the peak memory of the one that starts it, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    """`megabytes` is the peak resident memory of the largest process."""

    seconds: float
    megabytes: float


def seconds_of(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def run_python(*words):
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak * _RSS_UNIT_BYTES / 1e6)


def run_radvqa(*words):
    return run_python("-m", "radvqa", *words)


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.1)}f} ms"


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.inputs = Inputs(folder, options.slices)
        self.model_words = ["--model", options.model] if options.model else []
        self.targets = []
        # As pip does on installing. In a checkout, each new process might otherwise compile the source again.
        compileall.compile_dir(Path(radvqa.__file__).parent, quiet=2)

    def load(self, threads=None):
        return radvqa.load(self.options.model, threads=threads)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def new_path(self, suffix):
        """In a folder of its own, so that no earlier run is resumed."""
        return self.new_folder() / f"out{suffix}"

    def target(self, name, measured, unit="", *, least=None, most=None):
        met, bound = (
            (measured >= least, f"at least {least}") if least else (measured <= most, f"at most {most}")
        )
        self.targets.append(
            (name, bound + unit, f"{measured:.{2 if measured < 10 else 0}f}{unit}", verdict(met))
        )

"""Time `radvqa label` on archives made from public images, against the bare image encoder.

    python benchmarks/archive.py FOLDER_OF_JPEGS [--counts 1000 10000] [--formats jpeg dicom]

Times are those of the whole command, start-up included. Memory is the peak sum over its processes.
"""

import argparse
import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import psutil
from PIL import Image
from pydicom import Dataset, uid

from radvqa.manifest import BUNDLED


def write_dicom(source: Path, target: Path, position: int) -> None:
    """A slice as a CT scanner writes it: 512 pixels square, 16 bits, uncompressed."""
    grey = np.asarray(Image.open(source).convert("L").resize((512, 512), Image.Resampling.BILINEAR))
    dataset = Dataset()
    dataset.update({"SOPClassUID": uid.CTImageStorage, "SeriesInstanceUID": "1.2.3", "Modality": "CT"})
    dataset.update({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "ImagePositionPatient": [0, 0, position]})
    dataset.update({"RescaleSlope": 1, "RescaleIntercept": -216, "WindowCenter": 40, "WindowWidth": 512})
    dataset.set_pixel_data(grey.astype(np.uint16) * 2, "MONOCHROME2", 12)
    dataset.save_as(target, enforce_file_format=True)


def make_archive(folder: Path, originals: list[Path], count: int) -> Path:
    """Hard links to the originals in turn, 100 to a folder. Each is still opened, decoded and judged."""
    for number, original in zip(range(count), itertools.cycle(originals)):
        target = folder / f"{number // 100:04}" / f"{number:07}{original.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.hardlink_to(original)
    return folder


def label(archive: Path, rows: int, options: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    out = Path(tempfile.mkdtemp(dir=archive.parent)) / "labels.csv"
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "radvqa", "label", archive, "--out", out, *options]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as run, ThreadPoolExecutor(1) as waiter:
        ending = waiter.submit(lambda: (run.communicate()[1], time.perf_counter()))
        while not ending.done():
            with suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in (run, *run.children(recursive=True))))
            time.sleep(0.2)
        summary, ended = ending.result()
    labelled = out.exists() and sum(not row["error"] for row in csv.DictReader(out.read_text().splitlines()))
    if labelled != rows:
        sys.exit(f"expected {rows} labelled rows: {summary}")
    return ended - started, peak / 1e6


def find_encoder(model: Path) -> tuple[Path, dict[str, np.ndarray]]:
    """The graph that takes a picture, and an input for it."""
    for graph in sorted(model.glob("*.onnx")):
        pixels = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"]).get_inputs()[0]
        if len(pixels.shape) == 4 and pixels.shape[-1] == 3:
            image = np.random.default_rng(0).integers(0, 256, (1, *pixels.shape[1:]), np.uint8)
            return graph, {pixels.name: image if "uint8" in pixels.type else image.astype(np.float32)}
    sys.exit(f"{model} holds no image encoder")


def bare_rate(model: Path, cores: int, seconds: float) -> float:
    """Images a second with nothing but the encoder: a thread a core, or one call on all cores if quicker."""
    encoder, feed = find_encoder(model)

    def rate(threads: int) -> float:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(encoder, options, providers=["CPUExecutionProvider"])
        session.run(None, feed)
        started, count = time.perf_counter(), 0
        while time.perf_counter() - started < seconds:
            session.run(None, feed)
            count += 1
        return count / (time.perf_counter() - started)

    with ThreadPoolExecutor(cores) as threads:
        apart = sum(threads.map(rate, [1] * cores))
    return max(apart, rate(cores))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("images", type=Path, help="a folder with JPEG files somewhere under it")
    parser.add_argument("--counts", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--formats", nargs="+", choices=("jpeg", "dicom"), default=["jpeg", "dicom"])
    parser.add_argument(
        "--slices", type=int, default=500, help="in the series; also the distinct images used"
    )
    parser.add_argument("--encoder-seconds", type=float, default=4)
    parser.add_argument("--workers", type=int, default=len(psutil.Process().cpu_affinity()))
    parser.add_argument("--model", type=Path, default=BUNDLED)
    args = parser.parse_args()
    sources = sorted(args.images.rglob("*.jpg"))[: args.slices]
    if not sources:
        parser.error(f"there is no .jpg file under {args.images}")
    options = ["--workers", str(args.workers), "--model", str(args.model)]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        originals = {
            "jpeg": [scratch / f"{number}.jpg" for number in range(len(sources))],
            "dicom": [scratch / f"{number}.dcm" for number in range(len(sources))],
        }
        for number, source in enumerate(sources):
            originals["jpeg"][number].write_bytes(source.read_bytes())
            write_dicom(source, originals["dicom"][number], number)

        bare = bare_rate(args.model, args.workers, args.encoder_seconds)
        print(f"The bare encoder on {args.workers} cores: {bare:.1f} images a second.\n")
        print("| Files | Seconds | Images a second | Of the bare encoder's | ms an image | Peak MB |")
        print("|---|---|---|---|---|---|")
        for kind, count in itertools.product(args.formats, args.counts):
            archive = make_archive(scratch / f"{kind}-{count}", originals[kind], count)
            seconds, peak = label(archive, count, [*options, "--per-file"])
            rate = count / seconds
            cells = f"{seconds:.1f} | {rate:.1f} | {rate / bare:.0%} | {1000 / rate:.1f} | {peak:.0f}"
            print(f"| {count:,} {kind.upper()} | {cells} |", flush=True)

        times = []
        for count in (1, args.slices):
            archive = make_archive(scratch / f"series-{count}", originals["dicom"], count)
            times.append(min(label(archive, 1, options)[0] for _ in range(3)))
        one, series = times
        print(f"\n| One DICOM image | A series of {args.slices} slices | Ratio |\n|---|---|---|")
        print(f"| {one:.2f} s | {series:.2f} s | {series / one:.1f} |")


if __name__ == "__main__":
    main()

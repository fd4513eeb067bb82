"""Ask, label and generate on one file, through each interface."""

from statistics import median

import radvqa
from benchmarks.markdown import print_table
from benchmarks.speed.bench import duration, run_radvqa, seconds_of
from benchmarks.speed.client import client_of
from benchmarks.speed.inputs import DATASET_SIZE

OUT_SUFFIXES = {"label": ".csv", "generate": ".jsonl"}


def report(bench):
    inputs, model, rounds = bench.inputs, bench.load(), bench.options.rounds
    few = min(3, rounds)
    kinds = {
        "256 px JPEG": (inputs.small_jpeg, rounds),
        "{} x {} JPEG".format(*DATASET_SIZE): (inputs.dataset_jpeg, rounds),
        "12-megapixel DICOM": (inputs.large_dicom, few),
        f"{bench.options.slices}-slice .nii.gz, one slice": (inputs.volume, few),
    }
    rows = []
    with client_of(bench.options.model) as client:

        def in_turn(operation, source):
            """The two have caches of their own, so they can be given the same file and question."""
            fields = {"question": inputs.question()} if operation == "ask" else {}
            return (
                seconds_of(_in_python, model, operation, source, fields),
                seconds_of(client.post_image, f"/api/{operation}", source, **fields),
            )

        for operation in ("ask", "label", "generate"):
            in_turn(operation, inputs.small_jpeg())
            for kind, (new, count) in kinds.items():
                warm = zip(*(in_turn(operation, new()) for _ in range(count)), strict=True)
                cold = [_command(bench, operation, *new()) for _ in range(few)]
                rows.append((operation, kind, *(duration(median(some)) for some in warm), *_figures(cold)))
    series = inputs.series()
    cold = [_command(bench, "label", series) for _ in range(few)]
    rows.append(("label", f"series of {bench.options.slices} DICOM files", "-", "-", *_figures(cold)))
    print_table(
        "One file, new to the model (medians; the model is loaded in Python and in the server)",
        ("Operation", "Input", "Python", "HTTP, with upload", "Command line", "Its largest process, MB"),
        rows,
    )


def _in_python(model, operation, source, fields):
    getattr(model, operation)(radvqa.read_image(source.path, slice=source.slice), **fields)


def _command(bench, operation, path, slice=None):
    words = (
        [bench.inputs.question()]
        if operation == "ask"
        else ["--out", bench.new_path(OUT_SUFFIXES[operation])]
    )
    return run_radvqa(
        operation, path, *words, *(() if slice is None else ("--slice", slice)), *bench.model_words
    )


def _figures(costs):
    return duration(median(cost.seconds for cost in costs)), f"{max(cost.megabytes for cost in costs):.0f}"

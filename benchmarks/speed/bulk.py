"""Export, score and evaluate, through each interface that has them. Each is timed once, from its files."""

import csv

from benchmarks import exports, scoring
from benchmarks.markdown import print_table
from benchmarks.speed.bench import duration, run_radvqa, seconds_of
from benchmarks.speed.client import client_of
from radvqa.datasets import open_dataset
from radvqa.evaluation.answers import evaluate
from radvqa.evaluation.report import score_answers
from radvqa.evaluation.runs import read_run
from radvqa.exports import FORMATS, export
from radvqa.pairs import read_pairs, write_pairs

FEW_PAIRS, FEW_IMAGES, QUESTIONS_AN_IMAGE = 25, 10, 4


def report(bench):
    options = bench.options
    with client_of(options.model) as client:
        rows = _exports(bench, FEW_PAIRS, FORMATS, client)
    rows += _exports(bench, options.exported, options.formats)
    rows += [_score(bench, count) for count in (FEW_PAIRS, options.pairs)]
    rows += [_evaluate(bench, count) for count in (FEW_IMAGES, options.images)]
    print_table(
        "Many rows",
        ("Operation", "Input", "Python", "HTTP", "Command line", "Its peak memory, MB"),
        [
            (
                *names,
                duration(python),
                duration(http) if http else "-",
                duration(cost.seconds),
                f"{cost.megabytes:.0f}",
            )
            for *names, python, http, cost in rows
        ],
    )


def _exports(bench, count, formats, client=None):
    folder = bench.new_folder()
    pairs, records = folder / "pairs.jsonl", exports.made_up_records(folder, count, 256)
    write_pairs(pairs, records)
    if client:
        review = client.post("/api/reviews", name="speed", pairs=pairs.read_text(encoding="utf-8"))["id"]
        for image in {record.image.path for record in records}:
            client.post(f"/api/reviews/{review}/images", image_id=client.upload(image), name=image.name)
    # The collector would walk them again and again during the timed work.
    del records

    def times(format):
        def in_python():
            return seconds_of(
                lambda: export(read_pairs(pairs), format, bench.new_path(FORMATS[format].suffix))
            )

        def over_http():
            return client and seconds_of(client.send, "GET", f"/api/reviews/{review}/export/{format}")

        if client:  # the first call imports the format
            in_python(), over_http()
        out = bench.new_path(FORMATS[format].suffix)
        return in_python(), over_http(), run_radvqa("export", pairs, "--format", format, "--out", out)

    return [(f"export {format}", f"{count:,} pairs, five an image", *times(format)) for format in formats]


def _score(bench, count):
    folder = bench.new_folder()
    scoring.write_files(folder, count)
    table, run = folder / "table.csv", folder / "run.txt"

    def in_python():
        dataset = open_dataset(table, require_images=False)
        score_answers(dataset, "test", read_run(run, dataset.examples("test")))

    return "score", f"{count:,} answers", seconds_of(in_python), None, run_radvqa("score", table, run)


def _evaluate(bench, count):
    table, inputs = bench.folder / f"evaluate-{count}.csv", bench.inputs
    images = [inputs.dataset_jpeg().path.name for _ in range(count)]
    rows = [
        (image, inputs.question(), "ct", "any", "test") for image in images for _ in range(QUESTIONS_AN_IMAGE)
    ]
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([scoring.HEADER, *rows])
    python = seconds_of(lambda: evaluate(bench.load(), open_dataset(table)))
    cost = run_radvqa("evaluate", table, *bench.model_words)
    return "evaluate", f"{len(rows):,} questions on {count:,} JPEGs", python, None, cost

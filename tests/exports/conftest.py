from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from radvqa import Answer, Candidate, Cause, Pair, read_image
from radvqa.cli.main import main
from radvqa.known import read_known
from radvqa.pairs import Status, records_for

PAIRS = (
    Pair("Which plane is this?", "plane", Answer("axial", "axial", 0.97, (Candidate("coronal", 0.02),))),
    Pair("Is this a CT?", "modality", Answer("no", "no", 0.99), "yes/no"),
    Pair(
        "Is this T2-weighted or FLAIR?",
        "modality",
        Answer("FLAIR", "FLAIR", 0.9),
        "choice",
        ("T2-weighted", "FLAIR"),
    ),
    Pair(
        "What is the diagnosis?",
        "abnormality",
        Answer(None, "glioma", 0.1, reason="unsure", cause=Cause.UNSURE),
    ),
)


@pytest.fixture(scope="session")
def new_records():
    """Write an image, different for each seed, and give the records of some pairs about it."""

    def make(path, seed=0, pairs=PAIRS):
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(seed).integers(100, 256, (6, 8), np.uint8)
        Image.fromarray(pixels).resize((80, 60), Image.Resampling.BICUBIC).save(path)
        records = records_for(read_image(path), path, pairs, model="f" * 16)
        return [replace(r, image=replace(r.image, text_boxes=())) for r in records]  # spares the search

    return make


@pytest.fixture
def records(new_records, tmp_path):
    """Four pairs for each of two images: three confident, and one that needs a person."""
    return new_records(tmp_path / "in/Doe_Jane.png") + new_records(tmp_path / "in/Roe_Rick.jpg", 1)


@pytest.fixture
def accepted(records):
    answers = {3: "glioma", 7: "abscess"}
    return [record.reviewed(Status.ACCEPTED, answer=answers.get(i)) for i, record in enumerate(records)]


@pytest.fixture(scope="session")
def with_image():
    return lambda records, **fields: [replace(r, image=replace(r.image, **fields)) for r in records]


@pytest.fixture
def run_export(capsys):
    def run(source, format, out, *options):
        status = main(["export", str(source), "--format", format, "--out", str(out), *options])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture
def case(with_image, tmp_path):
    """A case of two images: a spotter, a plane, a follow-up question, and its diagnosis on both."""
    pons = Answer("pons", "pons", 0.9, points=((0.3, 0.6),))
    spotter = Pair("Which structure is marked?", "anatomy", pons, distractors=("medulla",), mark=(0.3, 0.6))
    blank = Pair("Is there a fracture?", "abnormality")
    (tmp_path / "known.csv").write_text(
        "case,file,diagnosis,history,caption,explanation\n"
        '"Doe, Jane",a,meningioma,Headache <1 week.,Axial.,Dural tail.\n"Doe, Jane",b,,,Coronal.,\n'
    )
    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    known, records = read_known(tmp_path / "known.csv", paths), []
    for path, shade, pairs in zip(paths, (60, 90), ([spotter, PAIRS[0], blank], [blank]), strict=True):
        Image.new("L", (300, 200), shade).save(path)
        generated = records_for(read_image(path), path, pairs)
        records += known.apply(with_image(generated, part="temporal bone", modality="MRI", text_boxes=()))
    return [record.reviewed(Status.ACCEPTED, answer=record.answer or "a dural tail") for record in records]

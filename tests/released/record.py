"""Write this folder's fixtures and golden answers. Only release 0.1.0 may run it, since they are its output.

    git worktree add ../release 8e35839
    PYTHONPATH=../release/src python tests/released/record.py

The tests never run this. Every picture that it stores is drawn here.
"""

import csv
import json
import os
import shutil
import sys
import tempfile
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pydicom
from PIL import Image, ImageDraw, ImageFilter

import radvqa
from radvqa.cli.main import main
from radvqa.datasets import Dataset, Example

HERE = Path(__file__).resolve().parent
# Another CPU rounds otherwise. A case is kept only if a grey level of noise moves it by less than this.
STEADY = 0.025

SAMPLES = {
    "pydicom": ("examples_overlay.dcm", "J2K_pixelrep_mismatch.dcm", "CT_small.dcm", "693_J2KI.dcm"),
    "pydicom-data": ("RG1_J2KI.dcm",),
}
OPEN_FACTS = (
    "What kind of scan is this?", "What modality is this?", "Which plane is this?",
    "Which part of the body is this?", "Which organ system is shown?",
)  # fmt: skip
QUESTIONS = (
    *OPEN_FACTS,
    "Is this a CT?", "Is this an MRI?", "Is this an X-ray?", "Is this not a CT?", "Is this a CT or an MRI?",
    "Is this an axial image?", "Is it axial or sagittal?", "Is this an axial CT of the head?",
    "Is it the chest?", "Was contrast given?", "What is the MR weighting?", "Which plane is this MRI in?",
    "Which plane is this CT in?", "Is the liver visible?", "Does the picture contain lung?",
    "How many kidneys are there?", "What is the largest organ in the picture?", "Is there a bleed?",
    "Is this normal?", "What is the diagnosis?", "How should this be treated?", "What is the weather like?",
)  # fmt: skip
STYLED = (*OPEN_FACTS[1:], "Is this a CT?")
WORKLIST = "Which worklist is this for?"
WORKLISTS = {"examples_overlay.dcm": "Body (Ö's list)", "J2K_pixelrep_mismatch.dcm": "NEURO"}
ADAPTED_QUESTIONS = (
    WORKLIST, "what worklist is it for", "Was it reported late?", "What modality is this?",
    "What kind of scan is this?", "Which plane is this?", "Is this a CT?",
)  # fmt: skip


def sample(name):
    package = next(package for package, names in SAMPLES.items() if name in names)
    return next(Path(file.locate()) for file in distribution(package).files if file.name == name)


def phantom(kind, seed=0, side=128):
    """A head ("ct", "mri") or a chest ("xray"), with a bright spot that shows which way is up."""
    rng, picture = np.random.default_rng(seed), Image.new("L", (256, 256))
    draw = ImageDraw.Draw(picture)
    if kind == "xray":
        shapes = [((10, -30, 246, 330), 190), ((40, 30, 118, 210), 50), ((138, 30, 216, 210), 50)]
    else:
        skull, brain, fluid = (255, 110, 30) if kind == "ct" else (40, 90, 240)
        shapes = [((36, 16, 220, 240), skull), ((46, 26, 210, 230), brain)]
        shapes += [((106, 86, 125, 160), fluid), ((131, 86, 150, 160), fluid)]
    for box, grey in [*shapes, ((70, 70, 92, 92), 220)]:
        draw.ellipse(tuple(box + rng.integers(-2, 3, 4)), grey)
    pixels = np.array(picture.filter(ImageFilter.GaussianBlur(1.5)).resize((side, side)), float)
    return Image.fromarray(
        (pixels + (pixels > 9) * rng.normal(0, 3, pixels.shape)).clip(0, 255).astype("uint8")
    )


def draw_pictures(folder):
    folder.mkdir()
    for kind in ("ct", "mri", "xray"):
        phantom(kind, 99).save(folder / f"{kind}.png")
    Image.new("L", (64, 64), 128).save(folder / "blank.png")
    chart = Image.new("RGB", (128, 96), "white")
    for bar, colour in enumerate(("red", "green", "blue")):
        ImageDraw.Draw(chart).rectangle((15 + 35 * bar, 60 - 22 * bar, 40 + 35 * bar, 90), colour)
    chart.save(folder / "chart.png")
    return {path.name: path for path in sorted(folder.iterdir())}


def write_dicom(path, picture, orientation, **tags):
    file = pydicom.Dataset()
    file.update(
        {"SOPClassUID": pydicom.uid.CTImageStorage, "SOPInstanceUID": f"2.25.{len(path.name)}", **tags}
    )
    file.Modality, file.ImageOrientationPatient = "CT", orientation
    file.WindowCenter, file.WindowWidth = 128, 256
    file.set_pixel_data(np.array(picture), "MONOCHROME2", 8, generate_instance_uid=False)
    file.save_as(path, enforce_file_format=True)


def keep(folder):
    shutil.make_archive(HERE / "fixtures" / Path(folder).name, "zip", folder)


def write_json(name, cases):
    (HERE / "golden" / f"{name}.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


def said(answer):
    fields = {"text": answer.text, "cause": answer.cause}
    if answer.cause in ("not-radiology", "out-of-scope"):
        return fields  # a guess about such a picture or question means nothing
    return {**fields, "guess": answer.guess, "confidence": round(answer.confidence, 3)}


def steady(answer, *others):
    first = said(answer)
    runner_up = max((other.confidence for other in answer.alternatives), default=0)
    if "guess" in first and answer.confidence < runner_up + 4 * STEADY:
        return False
    return all(
        other is not None
        and {**said(other), "confidence": 0} == {**first, "confidence": 0}
        and ("guess" not in first or abs(other.confidence - answer.confidence) < STEADY)
        for other in others
    )


def with_noise(picture, seed):
    pixels = np.array(picture.resize((224, 224)), int)
    noise = np.random.default_rng(seed).integers(-1, 2, pixels.shape[:2] + (1,) * (pixels.ndim - 2))
    return radvqa.read_image(Image.fromarray((pixels + noise).clip(0, 255).astype("uint8")))


def golden(model, images, questions=(), styled=(), labels=True):
    """A DICOM file is asked about twice: with its header, and as bare pixels."""
    cases = []
    for name, path in images.items():
        scan = radvqa.read_image(path)
        noisy = [with_noise(scan.picture, seed) for seed in (0, 1)]
        bare = radvqa.read_image(scan.picture)
        for fact in vars(model.label(bare)) if labels else ():
            answer, *others = (getattr(model.label(seen), fact) for seen in (bare, *noisy))
            if answer and steady(answer, *others):
                cases.append({"image": name, "label": fact, **said(answer)})
        asked = [(question, None) for question in questions]
        for question, style in asked + [(question, style) for style in model.styles for question in styled]:
            answer, *others = (model.ask(seen, question, style=style) for seen in (bare, *noisy))
            if steady(answer, *others):
                case = {"image": name, "question": question, **({"style": style} if style else {})}
                cases.append({**case, **said(answer)})
                stated = model.ask(scan, question, style=style)
                if path.suffix == ".dcm" and not style and steady(stated):
                    cases.append({**case, "header": True, **said(stated)})
    return cases


def record_bundled(drawn):
    model, real = radvqa.load(), {name: sample(name) for names in SAMPLES.values() for name in names}
    others = {name: drawn[name] for name in ("blank.png", "chart.png")}
    write_json("bundled", golden(model, real, QUESTIONS, STYLED) + golden(model, others, OPEN_FACTS[:2]))

    rows = [("image", "question", "answer", "case")]
    for number in range(60):
        name = list(WORKLISTS)[number % 2]
        picture = radvqa.read_image(real[name]).picture
        margins = np.random.default_rng(number).uniform(0, 0.06, 4) * (2 * picture.size)
        picture.crop((*margins[:2], *(picture.size - margins[2:]))).save(f"crop{number}.png")
        answers = {
            WORKLIST: WORKLISTS[name],
            "Was it reported late?": "yes" if number % 6 < 2 else "no",
            "What modality is this?": ("mr", "cat scan")[number % 2],
        }
        rows += [(f"crop{number}.png", *row, f"case{number // 2:03}") for row in answers.items()]
    write_table("cases.csv", rows)
    run("train adapt cases.csv --out adapted --patient-column case --seed 3")
    adapted = radvqa.load("adapted")
    write_json(
        "adapted", golden(adapted, {**real, **others}, ADAPTED_QUESTIONS, OPEN_FACTS[1:2], labels=False)
    )
    for name in model.manifest.files:
        Path("adapted", name).unlink()
    keep("adapted")


def write_table(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def run(command):
    assert main(command.split()) == 0


def drawn_dataset():
    facts = {
        "ct": ("ct", "axial", "brain"),
        "mri": ("mri", "coronal", "brain"),
        "xray": ("x-ray", "pa", "lung"),
    }
    questions = {"modality": "Which modality?", "plane": "Which plane?", "organ": "Which organ?"}
    splits = {}
    for place, split in enumerate(("train", "validation")):
        splits[split] = []
        for seed in range(4 * place, 4 * place + 4):
            for kind, answers in facts.items():
                path = Path(f"{kind}{seed}.png")
                phantom(kind, seed).save(path)
                for (category, question), answer in zip(questions.items(), answers, strict=True):
                    splits[split].append(Example(path.stem, path, question, (answer,), category))
    return Dataset("drawn.csv", splits)


def record_tiny_default(dataset, drawn):
    """The whole recipe, with its widths cut down."""
    from radvqa.training.generator import network
    from transformers import BertConfig, BertModel, Dinov2Config, Dinov2Model

    from radvqa.training.default import free_head, recipe
    from radvqa.training.default.settings import Settings

    free_head._WIDTH, network._WORD, network._CONTEXT, network._STATE = 16, 8, 8, 8
    Dinov2Model(Dinov2Config(hidden_size=64, num_hidden_layers=2, num_attention_heads=1)).save_pretrained(
        "image"
    )
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", *letters, *(f"##{each}" for each in letters)]
    sizes = {"hidden_size": 12, "intermediate_size": 48, "num_hidden_layers": 5, "num_attention_heads": 12}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained("text")
    Path("text/vocab.txt").write_text("\n".join(tokens))
    settings = Settings(
        image_model="image", text_model="text", teachers=("image",), teacher_epochs=1, epochs=25, rate=3e-3,
        batch_size=8, merge_after=1, exported_merge_after=1, augmentation=0.0, imitation=0.0,
        blended_share=0.0, question_epochs=1, questions_an_epoch=100, generator_epochs=1,
    )  # fmt: skip
    recipe.train_default([dataset], Path("default"), settings)
    write_json("default", golden(radvqa.load("default"), drawn))
    keep("default")


def record_papers(dataset, drawn):
    import torch

    from radvqa.papers.encoders import ImageEncoder
    from radvqa.papers.vqa import network as answering
    from radvqa.papers.vqa import training as vqa
    from radvqa.papers.vqa.recipe import train_paper_vqa
    from radvqa.papers.vqg import network as asking
    from radvqa.papers.vqg import training as vqg
    from radvqa.papers.vqg.recipe import train_paper_vqg
    from radvqa.papers.word_vectors import WordVectors

    encoder = ImageEncoder("test_resnet")
    for weights in encoder.network.parameters():
        if weights.ndim == 4:  # three values a layer, so that the archive is small
            weights.copy_((weights / weights.std() / 3).round().clamp(-1, 1) * 4 * weights.std())
    words = ["which", "modality", "plane", "organ", "ct", "mri", "axial", "coronal", "pa", "brain", "lung"]
    vectors = WordVectors(words, torch.eye(len(words)))
    source = SimpleNamespace(description="one-hot", load=lambda texts: vectors)
    common = {"learning_rate": 0.01, "dropout": 0, "patience": 99}
    sizes = answering.Sizes(0, 0, 8, 16, 16, 32)
    settings = vqa.Settings(epochs=120, plateau=99, sizes=sizes, **common)
    train_paper_vqa([dataset], Path("paper-vqa"), settings, encoder, source)
    model, questions = radvqa.load("paper-vqa"), ("Which modality?", "Which plane?", "Which organ?")
    model.styles = ()
    write_json("paper-vqa", golden(model, drawn, questions, labels=False))
    keep("paper-vqa")

    one_each = {name: rows[0::9] + rows[8::9] for name, rows in dataset.splits.items()}
    settings = vqg.Settings(epochs=80, sizes=asking.Sizes(0, 4, 24), **common)
    train_paper_vqg([Dataset(dataset.name, one_each)], Path("paper-vqg"), settings, encoder, None)
    written = {
        name: radvqa.load("paper-vqg").generate(drawn[name], n=1)[0] for name in ("ct.png", "xray.png")
    }
    write_json(
        "paper-vqg",
        [{"image": n, "question": p.question, "category": p.category} for n, p in written.items()],
    )
    keep("paper-vqg")


def record_teaching():
    """A teacher's folder: pairs, a filled review sheet, and a database of reviews and ratings."""
    from fastapi.testclient import TestClient

    from radvqa.exports import read_review_sheet
    from radvqa.manifest import BUNDLED, write_manifest
    from radvqa.pairs import read_pairs, write_pairs
    from radvqa.server.app import create_app
    from radvqa.server.database import Database

    # The bundled model has no question about a drawing, so this copy takes anything for a radiology image.
    settings = {**radvqa.load().manifest.settings, "least_radiology": -99}
    write_manifest(shutil.copytree(BUNDLED, Path("lenient")), "default", settings, {})
    Path("teaching/images").mkdir(parents=True)
    os.chdir("teaching")
    write_dicom(Path("images/supine.dcm"), phantom("ct", 1), [1, 0, 0, 0, 1, 0])
    write_dicom(Path("images/prone.dcm"), phantom("ct", 2).rotate(180), [-1, 0, 0, 0, -1, 0])
    write_dicom(Path("images/flagged.dcm"), phantom("ct", 3), [1, 0, 0, 0, 1, 0], BurnedInAnnotation="YES")
    write_table(
        "../known.csv", [("file", "diagnosis"), ("supine.dcm", "Sjögren's"), ("prone.dcm", "abscess")]
    )
    run("generate images -n 4 --known ../known.csv --out ../generated.jsonl --model ../lenient --workers 1")
    write_pairs("generated.jsonl", read_pairs("../generated.jsonl"))
    model = radvqa.load("../lenient")
    client = TestClient(create_app(model, Database(Path("reviews.sqlite"))), "http://127.0.0.1")

    def call(method, route, **body):
        response = client.request(method, f"/api/{route}", json=body or None)
        assert response.is_success, response.text
        return response.json() if response.content else None

    call("POST", "reviews", name="Week 3", pairs=Path("generated.jsonl").read_text())
    call("POST", "reviews", name="Uploads")
    for path in sorted(Path("images").iterdir()):
        upload = client.post("/api/images", content=path.read_bytes()).json()
        call("POST", "reviews/1/images", **upload, name=path.name)
    call("POST", "reviews/2/generate", **upload, name=path.name, n=3)
    review = call("GET", "reviews/1")
    for image in review["images"].values():
        call(
            "PUT",
            f"reviews/1/images/{image['id']}",
            revision=0,
            accepted=True,
            blackout=[[0.25, 0.25, 0.5, 0.375]],
        )
    decisions = [
        {"status": "accepted", "answer": "a bright spot"},
        {"status": "rejected"},
        {"status": "accepted", "question": "Where is the spot, at −5 HU?", "answer": "=near the skull"},  # noqa: RUF001
    ]
    for pair, decision in zip(review["pairs"], decisions, strict=False):
        call("PUT", f"reviews/1/pairs/{pair['id']}", revision=0, **decision)
    for pair in review["pairs"][len(decisions) :]:
        if pair["fields"]["status"] == "confident" and pair["id"] % 3:
            last = call("PUT", f"reviews/1/pairs/{pair['id']}", revision=0, status="accepted")
    call("POST", "studies", name="Pilot", reviews=[1, 2], size=2, seed=7)
    raters = ("first", "second", "unfinished")
    for number, rater in enumerate(raters):
        for position in range(1 if rater == "unfinished" else 4):
            for place, measure in enumerate(radvqa.metrics.agreement.MEASURES):
                rating = 1 + (position + place * number) % 3
                call(
                    "PUT", "studies/1/ratings", rater=rater, position=position, measure=measure, rating=rating
                )
        if rater != "unfinished":
            call("POST", "studies/1/finish", rater=rater)
    Path("pairs.jsonl").write_bytes(client.get("/api/reviews/1/export/pairs").content)
    Path("generated.jsonl").unlink()

    run("export pairs.jsonl --format csv --out review.csv")
    shutil.rmtree("review-pictures")
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows[0] |= {"answer": "axial CT", "accept": "yes", "wrong_options": "PET | ultrasound"}
    rows[1] |= {"accept": "no"}
    rows.append(
        rows[2] | {"question": "Is this drawn?", "answer": "yes", "accept": "yes", "wrong_options": ""}
    )
    write_table("review.csv", [list(rows[0]), *(row.values() for row in rows)])

    def fields(record):
        return {**asdict(record), "image": {**asdict(record.image), "path": record.image.path.name}}

    write_json("pairs", [fields(record) for record in read_pairs("pairs.jsonl")])
    write_json("sheet", [fields(record) for record in read_review_sheet("review.csv")])
    reads = [("GET", route, {}) for route in ("reviews", "reviews/1", "reviews/2", "studies")]
    reads += [("POST", "studies/1/sheet", {"rater": rater}) for rater in raters]
    reads += [("POST", "studies/1/results", {"rater": "first"})]
    replies = [{"method": m, "route": r, "body": body, "reply": call(m, r, **body)} for m, r, body in reads]
    os.chdir("..")
    keep("teaching")
    undo = {"revision": last["revision"]}
    os.chdir("teaching")
    replies.append({"method": "POST", "route": "reviews/1/undo", "body": undo})
    replies[-1]["reply"] = call("POST", "reviews/1/undo", **undo)
    write_json("database", replies)
    os.chdir("..")


def record(parts):
    import torch

    assert radvqa.load().manifest.fingerprint == "ccaf995e2ffa0daa", "run this with the release's code"
    drawn = draw_pictures(Path("pictures"))
    keep("pictures")
    dataset = drawn_dataset()
    steps = {
        "bundled": lambda: record_bundled(drawn),
        "default": lambda: record_tiny_default(dataset, drawn),
        "papers": lambda: record_papers(dataset, drawn),
        "teaching": record_teaching,
    }
    for part in parts or steps:
        torch.manual_seed(0)
        steps[part]()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="radvqa-") as scratch:
        os.chdir(scratch)
        os.environ["RADVQA_CACHE"] = str(Path(scratch, "cache"))
        record(sys.argv[1:])

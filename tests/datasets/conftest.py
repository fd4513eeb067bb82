"""Tiny made-up datasets in the publishers' layouts."""

import csv
import json

import pytest

from radvqa.datasets import vqa_med, vqa_rad


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


@pytest.fixture
def med(tmp_path):
    folder = tmp_path / "published" / "med"
    rows = {
        "Modality": "is this a made-up scan?\t|yes",
        "Plane": "name  the plane|axial",
        "Organ": "name the organ|liver",
        "Abnormality": "name the finding|cyst or abscess",
    }
    for part, suffix, image in ((vqa_med.TRAINING, "train", "pic1"), (vqa_med.VALIDATION, "val", "pic2")):
        write(folder / part / f"{suffix.capitalize()}_images" / f"{image}.jpg")
        for number, (category, row) in enumerate(rows.items(), 1):
            write(
                folder / part / "QAPairsByCategory" / f"C{number}_{category}_{suffix}.txt", f"{image}|{row}"
            )
    write(folder / vqa_med.TEST / vqa_med.TEST_IMAGES / "pic3.jpg")
    answers = "pic3|organ|name the organ|liver#spleen\r\n"
    write(folder / vqa_med.TEST / "VQAMed2019_Test_Questions_w_Ref_Answers.txt", answers)
    return folder


@pytest.fixture
def rad(tmp_path):
    folder = tmp_path / "published" / "rad"

    def row(image, question, phrase_type="freeform", **fields):
        write(folder / vqa_rad.IMAGES / f"{image}.jpg")
        usual = {"question_type": "PRES", "answer": "Yes", "answer_type": "CLOSED ", "question_frame": "NULL"}
        named = {"image_name": f"{image}.jpg", "question": question, "phrase_type": phrase_type}
        return {**usual, **named, "image_organ": "HEAD", **fields}

    rows = [
        row("pic2", "Any dots?", question_frame="Are dots seen?", question_rephrase="Are there spots?"),
        row("pic2", "Spots?", "para", question_frame="is a spot  seen", question_rephrase="NA"),
        row("pic2", "Are there spots?", "test_para", question_frame="Is a spot seen?"),
        row("pic4", "How many dots?", answer=2, answer_type="OPEN", question_rephrase="Are there spots?"),
        row("pic4", "Is it odd?", question_type="ABN"),
    ]
    write(folder / vqa_rad.QUESTIONS, rows)
    return folder


@pytest.fixture
def slake(tmp_path):
    folder = tmp_path / "published" / "slake"
    for number, name in enumerate(("train", "validation", "test")):
        image = f"xmlab{number}/source.jpg"
        write(folder / "imgs" / image)
        row = {"img_name": image, "question": "Which side?", "answer": "Left", "answer_type": "OPEN"}
        row |= {"content_type": "Position", "modality": "CT", "location": "Lung"}
        write(folder / f"{name}.json", [{**row, "q_lang": "en"}, {**row, "q_lang": "zh"}])
    return folder


@pytest.fixture
def table(tmp_path):
    """Write rows, whose first cell names an image, as a CSV file beside empty image files."""

    def make(header, rows, name="table.csv"):
        for row in rows:
            write(tmp_path / row[0])
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    return make

import csv
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image, ImageDraw
from pydicom.data import get_testdata_file

from radvqa.cli.main import main
from radvqa.datasets import Example
from radvqa.files import is_export
from radvqa.papers.vqg.augmentation import augment, count_table, unaugmented
from radvqa.papers.vqg.variants import VARIANTS
from radvqa.papers.word_vectors import VectorSource

EXAMPLE = Example("a", Path("a.png"), "Are the kidneys normal?", ("yes",), "abnormality")


def test_one_noun_or_verb_changes_at_a_time(vectors):
    assert {question.text for question in augment([EXAMPLE], vectors, k=1)} == {
        "Are the kidneys normal?",
        "Were the kidneys normal?",
        "Are the lungs normal?",
    }


@pytest.mark.parametrize("text", ["An axial image?", "???"])
def test_adjectives_unknown_words_and_marks_stay(vectors, text):
    example = Example("a", Path("a.png"), text, ("yes",))
    assert {question.text for question in augment([example], vectors, k=3)} == {text}


def test_table_1(vectors):
    lines = count_table(unaugmented([EXAMPLE]), augment([EXAMPLE], vectors, k=5)).splitlines()
    assert lines[2] == "| Abnormality | 1 | 11 | 1 | 7 |"
    assert lines[-2:] == ["| Other | 0 | 0 | 0 | 0 |", "| Total | 1 | 11 | 1 | 7 |"]


def test_each_variant_moves_or_spreads_a_dot():
    picture = Image.new("L", (200, 100))
    picture.paste(255, (40, 48, 44, 52))
    boxes = {name: change(picture).getbbox() for name, change in VARIANTS.items()}
    assert len(set(boxes.values())) == 7
    assert boxes["flipped"] == (156, 48, 160, 52)
    assert boxes["shifted-right"] == (56, 48, 60, 52)
    assert boxes["rotated-left"][1] > 52 > 48 > boxes["rotated-right"][3]


def test_the_command_writes_training_questions_without_answers(table, vector_file, tmp_path, capsys):
    out = tmp_path / "out"
    command = ["augment", str(table), "--word-vectors", str(vector_file), "-k", "8", "--out", str(out)]
    assert main(command) == 0
    assert "| Total | 4 | 36 | 2 | 14 |" in capsys.readouterr().out
    rows = list(csv.DictReader((out / "questions.csv").read_text().splitlines()))
    assert list(rows[0]) == ["image", "question", "category", "original_question"]
    assert {out / row["image"] for row in rows} == set((out / "images").iterdir())
    assert np.array_equal(Image.open(out / rows[0]["image"]), Image.open(tmp_path / "train0.png"))

    assert main(command) == 1
    assert "is not empty" in capsys.readouterr().err


def test_a_bad_image_leaves_no_half_written_set(table, vector_file, tmp_path, capsys):
    (tmp_path / "train1.png").write_bytes(b"no image")
    assert (
        main(["augment", str(table), "--word-vectors", str(vector_file), "--out", str(tmp_path / "o")]) == 1
    )
    assert "train1.png" in capsys.readouterr().err
    assert list((tmp_path / "o").iterdir()) == []


def test_flagged_images_are_left_out_and_text_is_blacked_out(table, vector_file, tmp_path, capsys):
    flagged = pydicom.dcmread(get_testdata_file("CT_small.dcm"))
    flagged.BurnedInAnnotation = "YES"
    flagged.save_as(tmp_path / "train1.png")
    named = Image.new("L", (400, 300), 60)
    ImageDraw.Draw(named).text((20, 20), "EXAMPLE ROBIN 1970", 255, font_size=24)
    named.save(tmp_path / "train0.png")

    def written(name, *options):
        out = tmp_path / name
        assert (
            main(["augment", str(table), "--word-vectors", str(vector_file), "--out", str(out), *options])
            == 0
        )
        listed = {
            out / row["image"] for row in csv.DictReader((out / "questions.csv").read_text().splitlines())
        }
        assert listed == set((out / "images").iterdir())
        assert is_export(out)
        return len(listed), np.max(Image.open(out / "images" / "00001-flipped.png"))

    assert written("safe") == (7, 60)
    assert "show a name: 1\nImages with text blacked out: 1" in capsys.readouterr().err
    assert written("whole", "--keep-text", "--show-flagged") == (14, 255)


def test_own_words_keeps_substitutes_within_the_questions(vector_file):
    source = VectorSource(vector_file, own_words=True)
    assert source.load(["Are the Kidneys normal?", "The livers."]).nearest("kidneys", 9) == ["livers", "are"]
    assert source.load(["unheard"]).nearest("kidneys", 1) == []


def test_the_commands_take_own_words(table, vector_file, tmp_path, capsys):
    options = [str(table), "--word-vectors", str(vector_file), "--own-words", "--out", str(tmp_path / "out")]
    assert main(["train", "paper-vqg", *options, "--baseline"]) == 1
    assert "--own-words is for augmentation" in capsys.readouterr().err
    assert main(["augment", *options, "--keep-text"]) == 0
    rows = csv.DictReader((tmp_path / "out" / "questions.csv").read_text().splitlines())
    assert {row["question"] for row in rows} == {"Which plane?", "Which organ?"}

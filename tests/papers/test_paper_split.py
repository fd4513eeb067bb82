import json
from collections import Counter

import pytest

from radvqa.datasets import open_dataset, question_split, vqa_rad
from radvqa.datasets.question_split import paper_split

ROWS = (
    ("Which plane?", "In which  plane?", "PLANE", "freeform"),
    ("In which plane?", "Which plane?", "PLANE", "test_para"),
    ("Is it odd?", "NULL", "ABN", "freeform"),
    ("Which organ?", "NA", "ORGAN", "test_freeform"),
    ("How many dots?", "Count the dots?", "COUNT", "freeform"),
)


@pytest.fixture
def rad(tmp_path):
    usual = {"image_name": "a.jpg", "image_organ": "HEAD", "answer": "x", "answer_type": "OPEN"}
    keys = ("question", "question_rephrase", "question_type", "phrase_type")
    rows = [usual | dict(zip(keys, row, strict=True), question_frame="A template?") for row in ROWS]
    (tmp_path / vqa_rad.QUESTIONS).write_text(json.dumps(rows))
    return open_dataset(tmp_path)


def test_every_rephrasing_of_the_five_types_is_a_row(rad):
    rows = paper_split(rad, 0, held_out=False).splits["train"]
    counts = Counter(row.question for row in rows)
    assert counts == {"Which plane?": 2, "In which plane?": 2, "Is it odd?": 1, "Which organ?": 1}


def test_holding_out_removes_the_test_rows_but_not_their_twins(rad, monkeypatch):
    monkeypatch.setattr(question_split, "PAPER_TEST_QUESTIONS", 2)
    for seed in range(5):
        held, kept = (paper_split(rad, seed, held_out=held_out).splits for held_out in (True, False))
        assert held["test"] == kept["test"] and len(held["test"]) == 2
        assert Counter(held["train"] + held["test"]) == Counter(kept["train"])


def test_the_real_rows_are_about_the_papers_table_1(data):
    splits = paper_split(open_dataset(data / "vqa-rad"), 0, held_out=False).splits
    counts = Counter(row.category for row in splits["train"])
    assert counts == {"abnormality": 382, "modality": 283, "organ": 72, "plane": 162, "other": 352}
    assert (len({row.image for row in splits["train"]}), len(splits["test"])) == (240, 100)

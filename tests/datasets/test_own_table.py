import json

import pytest

from radvqa.datasets import SPLITS, open_dataset
from radvqa.errors import DataError

ROWS = [
    (f"scans/{number}.png", question, "yes", f"P{number // 2}") for number in range(40) for question in "ab"
]


def sides(dataset, field="image_id"):
    return [{getattr(example, field) for example in dataset.splits[split]} for split in SPLITS]


def test_split_is_by_image_seeded_and_independent_of_row_order(table):
    path = table("Image Path,QUESTION,Answer,site", ROWS)
    split = sides(open_dataset(path))
    assert [len(side) for side in split] == [28, 6, 6]
    assert sides(open_dataset(path, seed=1)) != split
    assert sides(open_dataset(table("image,question,answer,site", ROWS[::-1]))) == split


@pytest.mark.parametrize(("heading", "option"), [("PatientID", None), ("Chart No.", "chart no")])
def test_split_by_patient(table, heading, option):
    dataset = open_dataset(table(f"image,question,answer,{heading}", ROWS), patient_column=option)
    assert [len(side) for side in sides(dataset, "group")] == [14, 3, 3]


def test_a_patient_named_once_covers_the_whole_image(table):
    rows = [(*row[:3], row[3] if row[1] == "a" else "") for row in ROWS]
    assert [
        len(side) for side in sides(open_dataset(table("image,question,answer,patient", rows)), "group")
    ] == [*(14, 3, 3)]


def test_stated_splits_are_kept_and_a_missing_one_comes_from_training(table):
    rows = [(f"{number}.png", "q", "a", "Test" if number < 2 else "training") for number in range(22)]
    train, validation, test = sides(open_dataset(table("image,question,answer,split", rows)))
    assert (len(train), len(validation), test) == (17, 3, {"0", "1"})


def test_fields(table):
    rows = [
        ("a/x.png", " What  is it? ", '["#NOF", "fracture"]', "ABN", "test"),
        ("b/x.png", "q", "No.", "", "test"),
    ]
    first, second = open_dataset(table("file,question,answer,category,split", rows)).splits["test"]
    assert (first.image_id, first.question, first.answers) == ("a/x.png", "What is it?", ("#NOF", "fracture"))
    assert (first.category, first.closed, second.category, second.closed) == (
        "abnormality",
        False,
        "other",
        True,
    )


def test_llava_with_several_turns(tmp_path):
    turns = [("system", "s"), ("human", "<image>\nOne?"), ("gpt", "1"), ("human", "Two?"), ("gpt", "2")]
    conversations = [{"from": who, "value": text} for who, text in turns]
    path = tmp_path / "deep" / "train.json"
    path.parent.mkdir()
    path.write_text(json.dumps([{"image": "in\\a.png", "split": "test", "conversations": conversations}]))
    examples = open_dataset(tmp_path, require_images=False).splits["test"]
    assert [(example.question, *example.answers) for example in examples] == [("One?", "1"), ("Two?", "2")]
    assert examples[0].image == path.parent / "in" / "a.png"
    path.write_text(json.dumps([{"image": "a.png", "conversations": conversations[:-1]}]))
    with pytest.raises(DataError, match="must alternate"):
        open_dataset(path, require_images=False)


def test_missing_images_are_counted(table, tmp_path):
    path = table("image,question,answer,site", ROWS)
    (tmp_path / "scans" / "1.png").unlink()
    with pytest.raises(DataError, match=r"line 4: no image file 'scans/1.png' \(1 of 40"):
        open_dataset(path)


@pytest.mark.parametrize(
    ("extra", "rows", "message"),
    [
        ("site", ROWS[:8], "too few images to split: 4"),
        ("patient", ROWS[:16], "too few patients to split: 4"),
        (
            "split",
            [("a.png", "q", "a", "train"), ("./a.png", "r", "a", "test")],
            "image a is in both train and",
        ),
        (
            "split,patient",
            [("a.png", "q", "a", "train", "p1"), ("b.png", "q", "a", "val", "P1")],
            "patient p1 is in both",
        ),
        ("patient", [("a.png", "q", "a", "1"), ("a.png", "r", "a", "2")], "two patients"),
        ("split", [("a.png", "q", "a", "test"), ("b.png", "q", "a", "")], "line 3: the split is ''"),
        ("site", [("a.png", "q", "")], "line 2: no answer"),
        ("site", [], "no rows"),
    ],
)
def test_unusable_tables_say_why(table, extra, rows, message):
    with pytest.raises(DataError, match=message):
        open_dataset(table(f"image,question,answer,{extra}", rows))


def test_a_named_patient_column_must_exist(table):
    with pytest.raises(DataError, match="no column named chart"):
        open_dataset(table("image,question,answer,site", ROWS), patient_column="chart")

import shutil

import pytest

from radvqa.datasets import NAMES, check_images, open_dataset, vqa_med, vqa_rad
from radvqa.datasets.leaks import without_held_out
from radvqa.datasets.question_split import question_split, question_split_of
from radvqa.datasets.sources import SOURCES
from radvqa.errors import DataError


def counts(dataset):
    return {split: len(examples) for split, examples in dataset.splits.items()}


def images(examples):
    return {example.image_id for example in examples}


def test_vqa_med_has_categories_accepted_answers_and_no_stray_white_space(med):
    dataset = open_dataset(med)
    assert [(row.category, row.question, row.closed) for row in dataset.splits["train"]] == [
        ("modality", "is this a made-up scan?", True),
        ("plane", "name the plane", False),
        ("organ", "name the organ", False),
        ("abnormality", "name the finding", False),
    ]
    assert dataset.splits["test"][0].answers == ("liver", "spleen")
    assert all(example.image.is_file() for example in dataset.examples("all"))


def test_vqa_med_reads_with_only_its_test_questions(med):
    for part in (vqa_med.TRAINING, vqa_med.VALIDATION, f"{vqa_med.TEST}/{vqa_med.TEST_IMAGES}"):
        shutil.rmtree(med / part)
    dataset = open_dataset(med)
    assert counts(dataset) == {"test": 1}
    with pytest.raises(DataError, match="no questions in split train; its splits are: test"):
        dataset.examples("train")


def test_vqa_rad_drops_rewrites_that_word_a_test_question_on_that_image(rad):
    splits = open_dataset(rad).splits
    assert [example.rewrites for example in splits["train"]] == [
        ("Are dots seen?",),
        (),
        ("Are there spots?",),
        (),
    ]
    assert [example.rewrites for example in splits["test"]] == [()]


def test_vqa_rad_tidies_its_fields(rad):
    *_, count, odd = open_dataset(rad).splits["train"]
    assert (count.answers, count.closed, count.category) == (("2",), False, "other")
    assert (odd.closed, odd.category, odd.notes) == (True, "abnormality", ("organ=HEAD",))


@pytest.mark.parametrize("name", ["validate.json", "validation.json"])
def test_slake_keeps_english(slake, name):
    (slake / "validation.json").rename(slake / name)
    (example,) = open_dataset(slake).splits["validation"]
    assert (example.image_id, example.answers) == ("xmlab1", ("Left",))
    assert example.notes == ("modality=CT", "location=Lung")


def test_layout_is_found_one_level_down(med):
    assert open_dataset(med.parent) == open_dataset(med)


def test_a_folder_of_several_datasets_is_refused(med, rad):
    with pytest.raises(DataError, match="several datasets"):
        open_dataset(med.parent)


def test_a_name_means_the_fetched_copy(slake, monkeypatch):
    monkeypatch.setenv("RADVQA_DATA", str(slake.parent))
    assert open_dataset("SLAKE").name == "slake"
    with pytest.raises(DataError, match="run 'radvqa fetch vqa-rad'"):
        open_dataset("vqa-rad")


@pytest.mark.parametrize("content", ["", "[{", "[{}]", "[1]", "7"])
def test_a_damaged_question_file_is_our_error(rad, content):
    (rad / vqa_rad.QUESTIONS).write_text(content)
    with pytest.raises(DataError, match="damaged"):
        open_dataset(rad)


def test_held_out_images_leave_other_training_splits_only_beside_vqa_med(med, rad):
    med, rad = open_dataset(med), open_dataset(rad)
    same, cleaned = without_held_out([med, rad])
    assert same == med
    assert images(cleaned.splits["train"]) == {"pic4"}
    assert images(cleaned.splits["test"]) == {"pic2"}
    assert without_held_out([rad]) == [rad]


@pytest.mark.parametrize("name", NAMES)
def test_published_counts(data, name):
    assert counts(open_dataset(data / name)) == SOURCES[name].questions


def test_real_vqa_rad_validation_is_by_image_and_64_rows_leak(data):
    rad = open_dataset(data / "vqa-rad")
    assert not images(rad.splits["train"]) & images(rad.splits["validation"])
    _, cleaned = without_held_out([open_dataset(data / "vqa-med-2019"), rad])
    assert len(rad.examples("all")) - len(cleaned.examples("all")) == 64


def test_real_question_split(data):
    dataset = question_split(open_dataset(data / "vqa-rad"))
    assert counts(dataset) == {"train": 440, "validation": 147, "test": 175}
    assert len(images(dataset.splits["test"])) == 46
    assert {question_split_of(example.image.name) for example in dataset.splits["test"]} == {"test"}


def test_a_folder_unpacked_inside_another_of_its_name(med):
    inner = (med / vqa_med.TEST).rename(med / "moved")
    (med / vqa_med.TEST).mkdir()
    inner.rename(med / vqa_med.TEST / vqa_med.TEST)
    assert open_dataset(med).splits["test"][0].image.is_file()


def test_images_still_in_their_zip(slake, tmp_path):
    shutil.rmtree(slake / "imgs")
    (slake / "imgs.zip").touch()
    with pytest.raises(DataError, match=r"unpack .*imgs\.zip"):
        check_images(open_dataset(slake).examples("test"))
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "part.zip").touch()
    with pytest.raises(DataError, match=r"part\.zip: unpack"):
        open_dataset(tmp_path / "downloads")

import pytest

from radvqa import Answer, Pair
from radvqa.errors import DataError
from radvqa.known import QUESTION, may_be_same, read_known


@pytest.fixture
def known(tmp_path):
    def read(text, *images):
        (tmp_path / "known.csv").write_text(text)
        return read_known(tmp_path / "known.csv", [tmp_path / image for image in images])

    return read


@pytest.mark.parametrize(
    "name", ["set/a/x.1.nii.gz", "a/x.1.nii.gz", r"a\x.1.nii.gz", "X.1.NII.GZ", "x.1", "a/x.1"]
)
def test_a_row_matches_by_path_name_or_stem(known, tmp_path, name):
    table = known(
        f"file,diagnosis\n{name},glioma\ngone.png,cyst\nblank.png,\n", "set/a/x.1.nii.gz", "set/x.png"
    )
    assert table.diagnoses == {tmp_path / "set/a/x.1.nii.gz": "glioma"}
    assert table.unmatched == ("gone.png",)


def test_a_path_in_another_folder_does_not_match_by_its_name(known):
    assert known("file,diagnosis\ncase2/IM1,glioma\n", "case1/IM1").unmatched == ("case2/IM1",)


def test_other_headings_and_a_title(known, tmp_path):
    assert known("My cases\n\nImage;Finding\nx;cyst\n", "x.png").diagnoses == {tmp_path / "x.png": "cyst"}


@pytest.mark.parametrize("images", [("a/x.png", "b/x.png"), ("x.png", "b/x.png"), ("x.png", "x.dcm")])
def test_ambiguity_is_an_error(known, images):
    with pytest.raises(DataError, match="line 2: 'x' could be"):
        known("file,diagnosis\nx,glioma\n", *images)


def test_a_full_path_settles_it(known, tmp_path):
    assert list(known("file,diagnosis\n./x.png,cyst\n", "x.png", "b/x.png").diagnoses) == [tmp_path / "x.png"]


def test_two_diagnoses_for_one_image_are_an_error(known):
    with pytest.raises(DataError, match=r"line 3: .*another diagnosis"):
        known("file,diagnosis\nx,glioma\nx.png,cyst\n", "x.png")


def test_the_diagnosis_takes_the_place_of_the_generated_question(known, records):
    rows = "file,diagnosis\nDoe_Jane,glioma\nb,low-grade glioma\nc,Abscess\nd,abscess\ne,infarct\n"
    table = known(rows, "in/Doe_Jane.png", "in/Roe_Rick.jpg")
    *others, pair = table.apply(records[:4])
    assert others == records[:3]
    assert (pair.question, pair.answer, pair.answered_by, pair.status) == (
        QUESTION,
        "glioma",
        "known",
        "accepted",
    )
    assert sorted(pair.distractors) == ["Abscess", "infarct"]
    assert table.apply(records[4:]) == records[4:]
    assert table.apply([], records[0].image) == [pair]


def test_a_diagnosis_answers_no_other_question(known, new_records, tmp_path):
    questions = (
        *("Where is the abnormality?", "Is there an abnormality?", "What is the size of the abnormality?"),
        *(
            "What is the abnormality in the left lung?",
            "What organ is abnormal?",
            "What is the pathology near?",
        ),
    )
    pairs = [Pair(question, "abnormality", Answer(None, "?", 0.1)) for question in questions]
    records = new_records(tmp_path / "x.png", pairs=pairs)
    *others, added = known("file,diagnosis\nx,glioma\n", "x.png").apply(records)
    assert others == records
    assert (added.question, added.answer) == (QUESTION, "glioma")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Rib fractures", "fracture", True),
        ("pneumonia with effusion", "pleural effusion", True),
        ("Crohn's disease", "Crohn disease", True),
        ("lung abscess", "lung cancer", False),
    ],
)
def test_overlapping_diagnoses(one, other, same):
    assert may_be_same(one, other) == may_be_same(other, one) == same


def test_the_models_word_on_findings_waits_for_a_person(known, new_records, tmp_path):
    normal = Pair("Is this image normal?", "abnormality", Answer("yes", "yes", 0.9), "yes/no")
    records = known("file,diagnosis\nx,glioma\n", "x.png").apply(
        new_records(tmp_path / "x.png", pairs=[normal])
    )
    assert [record.status for record in records] == ["needs-person", "accepted"]


def test_a_table_without_diagnoses_is_an_error(known):
    with pytest.raises(DataError, match="no row gives a diagnosis"):
        known("file,diagnosis\nx,\n", "x.png")

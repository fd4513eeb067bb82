from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa.datasets import Example
from radvqa.errors import DataError
from radvqa.evaluation.runs import read_run, run_answer, write_run


def examples(*pairs):
    return [Example(image, Path(f"{image}.jpg"), question, ("yes",)) for image, question in pairs]


SINGLE = examples(("a", "One?"), ("b", "One?"))
SEVERAL = examples(("a", "One?"), ("b", "One?"), ("a", "Two?"))


@pytest.fixture
def read(tmp_path):
    def read(content, examples, name="run.txt"):
        (tmp_path / name).write_bytes(content.encode())
        return read_run(tmp_path / name, examples)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "a|lung, pleura\nb|ct",
        "\ufeffb.jpg | ct|\r\n\r\n|\r\na|lung, pleura|\r\n",
        'a,"lung, pleura"\nb,ct\n',
        "My run\n\na;lung, pleura;\nb;ct;\n",
        "My run\na|lung, pleura\nb|ct",
        "a\tlung, pleura\nb\tct",
        '"a"|"lung, pleura"\n"b"|"ct"',
        '"a|lung, pleura"\nb|ct',
        "Image ID|Answer\na|lung, pleura\nb|ct",
        'answer,prediction,image\nyes,"lung, pleura",a\nyes,ct,b',
    ],
)
def test_runs_as_people_save_them(read, content):
    assert read(content, SINGLE) == ["lung, pleura", "ct"]


@pytest.mark.parametrize("rows", [[("a", "ct"), ("b", 2)], [("a|ct",), ("b|2",)]])
def test_a_run_in_a_workbook(tmp_path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "run.xlsx")
    assert read_run(tmp_path / "run.xlsx", SINGLE) == ["ct", "2"]


def test_quotes_are_plain_text_in_the_official_format(read):
    assert read('a|"bamboo spine\nb|"ivory" vertebra', SINGLE) == ['"bamboo spine', '"ivory" vertebra']


def test_several_questions_line_up_by_order_or_by_question(read):
    assert read("a|1\nb|2\na|3", SEVERAL) == ["1", "2", "3"]
    assert read("a|two?|3\na|One?|1\nb|One?|2", SEVERAL) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a|3\na|1\nb|2", "line 2: expected b and found a"),
        ("a|1\nb|2", "2 answers for 3 questions; the first without one is a, 'Two\\?'"),
        ("a|1\nb|2\na|3\nb|4", "line 4: more answers for b"),
        ("z|1\nb|2\na|3", "line 1: 'z' is not an image of this split"),
        ("z|1\ny|2", "line 1: 'z' is not an image of this split"),
        ("a|1\nb\na|3", "line 2: expected image\\|answer"),
        ("a|1|0.9\nb|2|0.9\na|3|0.9", "line 1: a has no question '1'"),
    ],
)
def test_mismatched_runs_are_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content, SEVERAL)


@given(
    st.lists(st.text("a=-'\"|,;\n é", max_size=6), min_size=2, max_size=2),
    st.sampled_from(["a", "=a", "a|b"]),
)
def test_a_written_run_reads_back(tmp_path_factory, guesses, image):
    path, rows = tmp_path_factory.getbasetemp() / "written.txt", examples((image, "One?"), (image, "Two?"))
    write_run(path, rows, guesses)
    assert read_run(path, rows) == [run_answer(guess) for guess in guesses]

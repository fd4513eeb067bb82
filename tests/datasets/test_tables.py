import csv
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa import tables
from radvqa.errors import DataError
from radvqa.tables import read_table, spreadsheet_safe

REQUIRED = ("image", "answer")
EXPECTED = [{"image": "a.png", "answer": "left, upper"}, {"image": "b.png", "answer": "2"}]


def saved(folder, content, name="table.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "table.xlsx")
    return folder / "table.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        'image,answer\na.png,"left, upper"\nb.png,2',
        "\ufeffIMAGE ;Answer;\r\na.png;left, upper;\r\n;;\r\nb.png;2;\r\n",
        "image\tanswer\ra.png\tleft, upper\r  \rb.png\t2\r",
        'sep=,\nMy cases; all of them\n\n"answer", "image"\n"left, upper", a.png\n2, b.png\n',
        ',image,answer\n0,a.png,"left, upper"\n1,b.png,2',
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    assert read_table(saved(tmp_path, content), REQUIRED) == EXPECTED


def test_json_lines_and_arrays(tmp_path):
    items = [{"Image": "a.png", "answer": "left, upper"}, {"answer": 2, "image": "b.png"}]
    lines = read_table(saved(tmp_path, "\n\n".join(map(json.dumps, items)), "t.JSONL"), REQUIRED)
    assert lines == read_table(saved(tmp_path, json.dumps(items, indent=1), "t.json"), REQUIRED) == EXPECTED
    assert [row.line for row in lines] == [1, 3]


def test_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    cases = [["Cases"], [], ["Image", "Answer"], ["a.png", "left, upper"], [], ["b.png", 2.0]]
    rows = read_table(workbook(tmp_path, notes=[["read me"]], cases=cases), REQUIRED)
    assert rows == EXPECTED
    assert [row.line for row in rows] == [4, 6]


def test_no_sheet_is_dropped_in_silence(tmp_path):
    with pytest.raises(DataError, match="sheets one and two each hold a table"):
        read_table(workbook(tmp_path, one=[REQUIRED], two=[REQUIRED]), REQUIRED)


def test_line_numbers_count_breaks_inside_cells(tmp_path):
    rows = read_table(saved(tmp_path, 'image,answer\na,"x\ny"\n\nb\n'), REQUIRED)
    assert [(row.line, row["answer"]) for row in rows] == [(2, "x\ny"), (5, "")]


def test_the_best_alias_wins(tmp_path):
    path = saved(tmp_path, "path,FileName\n1,2\n")
    assert read_table(path, ["image"], {"image": ["file_name", "path"]}) == [{"path": "1", "image": "2"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "image;reply\na;b", "no column named answer; the columns are: image, reply"),
        ("t.csv", "image,answer,Answer\na,b,c", "2 columns are named answer"),
        ("t.csv", "image,answer\na,left, upper", "line 2: more cells"),
        ("t.csv", "image,answer,\na,left, upper", "line 2: more cells"),
        ("t.csv", 'image,answer\na,"left\nb,2\n', "line 2: a double quote is unclosed"),
        ("t.csv", "image,answer\na,Größe".encode("cp1252"), "not UTF-8"),
        ("t.jsonl", '{"image": "a"}\n{"image"\n', "line 2: not JSON"),
        ("t.json", "[1]", "must be a JSON object"),
        ("t.json", "[" * 5000, "cannot be read"),
        ("t.xlsx", "image,answer", "not a readable xlsx"),
        ("t.xls", "", "save the table as xlsx or CSV"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_errors_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        read_table(saved(tmp_path, content, name), REQUIRED)


def test_limits(tmp_path, monkeypatch):
    rows = [REQUIRED, *[("a" * 1000, "b")] * 20]
    text, book = saved(tmp_path, "\n".join(map(",".join, rows))), workbook(tmp_path, cases=rows)
    lines = saved(tmp_path, '{"image": "a", "answer": "b"}\n' * 20, "t.jsonl")
    monkeypatch.setattr(tables, "MAX_ROWS", 19)
    for path in (text, book, lines):
        with pytest.raises(DataError, match="limit of 19 rows"):
            read_table(path, REQUIRED)
    monkeypatch.undo()
    monkeypatch.setattr(tables, "MAX_CELLS", 15)
    for path in (text, book, lines):
        with pytest.raises(DataError, match="limit of 15 cells"):
            read_table(path, REQUIRED)
    monkeypatch.setattr(tables, "MAX_BYTES", book.stat().st_size + 1)
    for path in (text, book):
        with pytest.raises(DataError, match="over the limit"):
            read_table(path, REQUIRED)


@given(st.text("ab =+-@'\",;|\t\né", max_size=8).map(str.strip), st.sampled_from(",;\t|"))
def test_guarded_text_is_no_formula_and_comes_back(tmp_path_factory, text, separator):
    assert not spreadsheet_safe(text).startswith(tuple("=+-@"))
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([REQUIRED, ("a.png", spreadsheet_safe(text))])
    assert read_table(path, REQUIRED) == [{"image": "a.png", "answer": text}]

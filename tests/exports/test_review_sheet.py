import csv
import itertools
import json
import shutil
from dataclasses import replace

import openpyxl
import pytest
from PIL import Image

from radvqa import Answer, Pair, read_image
from radvqa.errors import DataError
from radvqa.exports import export, read_review_sheet
from radvqa.exports.choices import with_choices
from radvqa.known import QUESTION
from radvqa.pairs import Status, records_for


@pytest.fixture
def rows_of(tmp_path):
    def rows(records, name="review.csv"):
        export(records, "csv", tmp_path / name)
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return rows


@pytest.fixture
def saved(tmp_path):
    def save(rows, **dialect):
        with (tmp_path / "review.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return read_review_sheet(tmp_path / "review.csv")

    return save


def essence(records):
    return [(replace(r, model_answer=None, options=()), set(options)) for r, options in with_choices(records)]


def test_every_pair_reads_back_however_it_is_saved(records, with_image, rows_of, saved, tmp_path):
    records[1] = records[1].reviewed(Status.REJECTED)
    records[3] = records[3].reviewed(Status.ACCEPTED, answer='Sjögren; "early", left')
    records[4:] = with_image(records[4:], may_identify=True, accepted=True, blackout=((0, 0, 1, 0.1),))
    rows = rows_of(records)
    for dialect in ({}, {"delimiter": ";", "quoting": csv.QUOTE_ALL}, {"delimiter": "\t"}):
        assert essence(saved(rows, **dialect)) == essence(records)
    book = openpyxl.Workbook()
    for cells in (["My review"], [], list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(cells)
    book.save(tmp_path / "review.xlsx")
    assert essence(read_review_sheet(tmp_path / "review.xlsx")) == essence(records)


def test_each_row_names_its_picture(records, rows_of, tmp_path):
    rows = rows_of(records)
    assert [row["picture"][:20] for row in rows[3:5]] == ["review-pictures/0001", "review-pictures/0002"]
    assert Image.open(tmp_path / rows[0]["picture"]).size == (80, 60)
    assert (
        f'src="{rows[4]["picture"].split("/")[1]}"' in (tmp_path / "review-pictures/index.html").read_text()
    )
    assert rows[0]["file"] == "in/Doe_Jane.png"


def test_a_teacher_accepts_edits_moves_the_folder_and_exports(records, rows_of, saved, run_export, tmp_path):
    rows = rows_of(records)
    rows[0] |= {"accept": "Yes", "answer": "coronal"}
    rows[1]["accept"] = "no"
    rows[3] |= {"accept": "TRUE", "answer": "glioma", "wrong_options": "cyst|abscess"}
    rows[4]["answer"] = "sagittal"
    rows.append(rows[0] | {"question": "Which side?", "answer": "left", "wrong_options": "right"})
    choices = {r.answer: set(options) for r, options in with_choices(saved(rows[::-1]))}
    assert choices["glioma"] == {"glioma", "cyst", "abscess"}
    assert choices["left"] == {"left", "right"}
    assert choices["coronal"] > {"coronal", "axial", "sagittal"}

    (tmp_path / "moved").mkdir()
    for name in ("in", "review.csv"):
        shutil.move(tmp_path / name, tmp_path / "moved")
    status, printed = run_export(
        tmp_path / "moved/review.csv", "llava", tmp_path / "set", "--include", "accepted"
    )
    samples = json.loads((tmp_path / "set/conversations.json").read_bytes())
    assert [sample["conversations"][1]["value"] for sample in samples] == ["left", "glioma", "coronal"]
    assert status == 0
    assert "1 edited but not yet accepted" in printed


def test_a_persons_wrong_options_survive_another_round(records, rows_of, saved):
    rows = rows_of(records)
    rows[0]["wrong_options"], rows[4]["wrong_options"] = "oblique", ""
    again = [options for _, options in with_choices(saved(rows_of(saved(rows), "second.csv")))]
    assert (set(again[0]), again[4]) == ({"axial", "oblique"}, ())


def test_clearing_accept_takes_it_back(accepted, rows_of, saved):
    records = saved([row | {"accept": ""} for row in rows_of(accepted)])
    assert [record.status for record in records[2:4]] == ["confident", "needs-person"]


@pytest.mark.parametrize(
    ("before", "cells", "shown"),
    [(False, ["", ""], False), (False, ["yes", ""], True), (False, ["yes", "no"], False),
     (True, ["yes", "yes"], True), (True, ["yes", ""], False)],
)  # fmt: skip
def test_one_cell_decides_about_an_image(accepted, with_image, rows_of, saved, before, cells, shown):
    rows = rows_of(with_image(accepted[:2], may_identify=True, accepted=before))
    records = saved([row | {"image_ok": cell} for row, cell in zip(rows, cells, strict=True)])
    assert [record.image.accepted for record in records] == [shown, shown]


def test_a_person_can_flag_an_image(accepted, rows_of, saved, tmp_path):
    rows = rows_of(accepted)
    rows[2]["image_ok"] = "no"
    assert export(saved(rows), "html", tmp_path / "quiz.html").withheld == (accepted[0].image.path,)


@pytest.mark.parametrize("answer", ["=1+1", "-5 HU", "@x", "1-2", "3/4", "0.50", "007", "50%", "'1-2", "1e5"])
def test_a_spreadsheet_is_given_no_formula_date_or_number_to_convert(records, rows_of, saved, answer):
    rows = rows_of([records[3].reviewed(answer=answer)])
    assert rows[0]["answer"] == f"'{answer}"
    assert saved(rows)[0].answer == answer


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"accept": "x"}, "write yes or no"),
        ({"accept": "yes"}, "needs an answer"),
        ({"question": ""}, "question must be text"),
        ({"record": ""}, "copy a whole row"),
        ({"record": "{"}, "record cell was changed"),
        ({"id": "q0"}, "sort whole rows"),
    ],
)
def test_a_bad_row_gets_its_number_and_cause(records, rows_of, saved, change, cause):
    rows = rows_of(records)
    rows[3] |= change
    with pytest.raises(DataError, match=f"line 5: .*{cause}"):
        saved(rows)


def test_the_sheet_never_calls_the_model_certain(tmp_path):
    path = tmp_path / "a.png"
    Image.new("L", (8, 8), 90).save(path)
    pair = Pair("Which plane?", "plane", Answer("axial", "axial", 0.9999))
    export(records_for(read_image(path), path, [pair]), "csv", tmp_path / "sheet.csv")
    assert "The model is 99% sure." in (tmp_path / "sheet.csv").read_text(encoding="utf-8")


@pytest.fixture
def diagnosed(new_records, tmp_path):
    """Three images, each with a plane and an accepted diagnosis."""
    pairs = [Pair("Which plane?", "plane", Answer("axial", "axial", 0.9)), Pair(QUESTION, "abnormality")]
    records = []
    for seed, diagnosis in enumerate(("pneumonia", "abscess", "glioma")):
        plane, blank = new_records(tmp_path / f"in/{seed}.png", seed, pairs)
        records += [plane, blank.reviewed(Status.ACCEPTED, answer=diagnosis, history=f"{9 - seed} years old")]
    return records


@pytest.mark.parametrize("only_diagnoses", [False, True])
def test_sorting_some_columns_never_moves_a_diagnosis(diagnosed, rows_of, saved, only_diagnoses):
    rows = rows_of(diagnosed[1::2] if only_diagnoses else diagnosed)
    columns, truth = list(rows[0]), {r.id: (r.answer, r.history) for r in diagnosed}
    order = sorted(rows, key=lambda row: row["answer"])
    refusals = 0
    for start, end in itertools.combinations(range(len(columns) + 1), 2):
        mixed = [
            row | {name: other[name] for name in columns[start:end]}
            for row, other in zip(rows, order, strict=True)
        ]
        try:
            assert all((r.answer, r.history) == truth[r.id] for r in saved(mixed)), columns[start:end]
        except DataError:
            refusals += 1
    assert refusals > 50
    assert len(saved(order)) == len(rows)


def test_two_diagnoses_are_swapped_only_on_purpose(diagnosed, rows_of, saved):
    rows = rows_of(diagnosed)
    rows[1]["answer"], rows[3]["answer"] = "abscess", "pneumonia"
    with pytest.raises(DataError, match=r"line 3, 5: .*write corrected"):
        saved(rows)
    rows[1]["accept"] = rows[3]["accept"] = "Corrected"
    assert [(r.answer, r.status) for r in saved(rows)[1:4:2]] == [
        ("abscess", "accepted"),
        ("pneumonia", "accepted"),
    ]


def test_corrections_that_happen_to_meet_are_no_sort(records, rows_of, saved):
    records[4] = replace(records[4], answer="coronal", model_answer=None)
    records[5] = replace(records[5], answer="yes", model_answer=None)
    rows = rows_of(records)
    answers = {0: "coronal", 4: "axial", 1: "yes", 5: "no"}
    read = saved([row | {"answer": answers.get(place, row["answer"])} for place, row in enumerate(rows)])
    assert {place: read[place].answer for place in answers} == answers


def test_history_and_explanation_are_edited_in_the_sheet(diagnosed, rows_of, saved):
    rows = rows_of(diagnosed)
    rows[1] |= {"history": "", "explanation": "Lobar.\nAir bronchograms."}
    _, first, _, second, *_ = saved(rows)
    assert (first.history, first.explanation, first.status) == (None, "Lobar.\nAir bronchograms.", "accepted")
    assert (second.history, second.extra) == ("8 years old", {})

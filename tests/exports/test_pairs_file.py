import json
import shutil
from dataclasses import replace

import pytest

from radvqa import Answer, Pair, read_image
from radvqa.errors import DataError
from radvqa.pairs import PairRecord, Status, read_pairs, records_for, write_pairs

# As the first release wrote it. Every later release must read this line.
FORMAT_1 = (
    '{"format_version": 1, "id": "q1", "question": "Is this a CT?", "answer": "no", "status": "confident", '
    '"answered_by": "model", "category": "modality", "form": "yes/no", "options": [], "distractors": [], '
    '"image": {"path": "in/a.nii", "sha256": "' + "ab" * 32 + '", "slice": 3, "axis": "coronal", '
    '"window": [40.0, 400.0], "may_identify": true, "accepted": false, "blackout": [[0, 0, 1, 0.1]]}, '
    '"model": "f00d", "model_answer": {"text": "no", "guess": "no", "confidence": 0.9, "alternatives": '
    '[{"text": "yes", "confidence": 0.1}], "reason": null, "cause": null, "source": "pixels"}}'
)


def test_format_1_still_reads(tmp_path):
    (tmp_path / "p.jsonl").write_text(FORMAT_1)
    (record,) = read_pairs(tmp_path / "p.jsonl")
    assert (record.answer, record.status, record.model_answer.alternatives[0].text) == (
        "no",
        "confident",
        "yes",
    )
    assert (record.image.path, record.image.window) == (tmp_path / "in/a.nii", (40, 400))
    assert record.image.blackout == ((0, 0, 1, 0.1),)


def test_format_1_tells_who_wrote_a_question(records):
    def author(record):
        fields = {name: value for name, value in record.to_dict().items() if name != "question_by"}
        return PairRecord.from_dict(fields | {"format_version": 1}).question_by

    assert author(records[0].reviewed(answer="coronal")) == "model"
    assert author(replace(records[0], model_answer=None)) == "model"  # from a model that only asks
    assert author(records[0].reviewed(question="Name the plane.")) == "person"


def test_unknown_fields_survive_reading_editing_and_writing(tmp_path):
    line = json.loads(FORMAT_1) | {"format_version": 2, "site": {"ward": 7}}
    line["image"]["scanner"] = "B"
    line["model_answer"]["outline"] = [1, 2]
    (tmp_path / "p.jsonl").write_text(json.dumps(line))
    write_pairs(tmp_path / "q.jsonl", [read_pairs(tmp_path / "p.jsonl")[0].reviewed(answer="yes")])
    kept = json.loads((tmp_path / "q.jsonl").read_text())
    assert kept["site"] == {"ward": 7}
    assert (kept["image"]["scanner"], kept["model_answer"]["outline"]) == ("B", [1, 2])


def test_spotters_differ_by_their_marks_and_keep_them(new_records, tmp_path):
    spleen = Answer("spleen", "spleen", 0.9, points=((0.8, 0.6),))
    pairs = [Pair("Which structure is marked?", "anatomy", spleen, mark=(x, 0.6)) for x in (0.8, 0.7)]
    records = new_records(tmp_path / "a.png", pairs=pairs)
    write_pairs(tmp_path / "p.jsonl", records)
    assert read_pairs(tmp_path / "p.jsonl") == records
    assert records[0].id != records[1].id
    assert (records[0].points, records[0].reviewed(answer="liver").points) == (((0.8, 0.6),), ())
    moved = records[0].reviewed(mark=(0.1, 0.1))
    assert (moved.status, moved.question_by, moved.model_answer) == ("needs-person", "person", None)


def test_small_edits_keep_the_options(records):
    plane = replace(records[0], distractors=("coronal", "sagittal"))
    assert plane.reviewed(question="In which plane is this image?").distractors == plane.distractors
    own = plane.reviewed(wrong_options=["oblique"])
    assert own.reviewed(answer="transverse").options == ("transverse", "oblique")
    assert records[1].reviewed(answer="Yes.").form == records[1].reviewed(answer="No.").form == "yes/no"
    choice = records[2].reviewed(question="Is this T2 weighted, or FLAIR?", answer="T2 weighted.")
    assert (choice.form, choice.options) == ("choice", ("T2 weighted.", "FLAIR"))


def test_round_trip_with_a_byte_order_mark_and_blank_lines(records, tmp_path):
    path = tmp_path / "p.jsonl"
    write_pairs(path, records)
    assert read_pairs(path) == records
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_pairs(path) == records


def test_a_pair_from_a_model_that_only_asks(new_records, tmp_path):
    (record,) = new_records(tmp_path / "a.png", pairs=[Pair("What is seen?", "other")])
    assert (record.answer, record.model_answer, record.status) == (None, None, Status.NEEDS_PERSON)
    assert PairRecord.from_dict(record.to_dict()) == record


def test_images_are_found_after_a_move_with_them_or_without(new_records, tmp_path, monkeypatch):
    image = tmp_path / "old/in/a.png"
    pairs = [Pair("Which plane?", "plane")]
    (original,) = new_records(image, pairs=pairs)
    monkeypatch.chdir(image.parent)
    write_pairs("../p.jsonl", records_for(read_image("a.png"), "a.png", pairs))
    monkeypatch.chdir(tmp_path)
    shutil.copy("old/p.jsonl", "alone.jsonl")
    assert read_pairs("alone.jsonl")[0].image.path == image
    shutil.move("old", "new")
    (moved,) = read_pairs("new/p.jsonl")
    assert (moved.image.path, moved.id) == (tmp_path / "new/in/a.png", original.id)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "upgrade"),
        ({"question": 7}, "question must be text"),
        ({"question": "a\x07b"}, "control character"),
        ({"answer": None}, "needs an answer"),
        ({"answered_by": "person"}, "confident"),
        ({"status": "fine"}, "'fine'"),
        ({"options": "CT"}, "must be lists"),
        ({"image": {}}, "'path' is missing"),
        ({"image": json.loads(FORMAT_1)["image"] | {"accepted": "no"}}, "true or false"),
        ({"image": json.loads(FORMAT_1)["image"] | {"blackout": [[0, 0, 80, 9]]}}, "fractions"),
    ],
)
def test_a_bad_line_gets_its_number_and_cause(tmp_path, change, cause):
    (tmp_path / "p.jsonl").write_text(f"{FORMAT_1}\n\n{json.dumps(json.loads(FORMAT_1) | change)}\n")
    with pytest.raises(DataError, match=f"line 3: .*{cause}"):
        read_pairs(tmp_path / "p.jsonl")


@pytest.mark.parametrize(
    ("line", "cause"), [("[" * 60_000, "not JSON"), ("x" * 300_000, "too long"), (FORMAT_1[:99], "not JSON")],
    ids=["deep", "long", "cut"],
)  # fmt: skip
def test_lines_that_are_no_pairs(tmp_path, line, cause):
    (tmp_path / "p.jsonl").write_text(line)
    with pytest.raises(DataError, match=f"line 1: {cause}"):
        read_pairs(tmp_path / "p.jsonl")


def test_a_failed_write_keeps_the_old_file(records, tmp_path):
    def failing():
        yield records[0]
        raise KeyboardInterrupt

    write_pairs(tmp_path / "p.jsonl", records)
    with pytest.raises(KeyboardInterrupt):
        write_pairs(tmp_path / "p.jsonl", failing())
    assert read_pairs(tmp_path / "p.jsonl") == records
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "p.jsonl"]


def test_accepting_changes_nothing_else(records):
    assert records[0].reviewed(Status.ACCEPTED) == replace(records[0], status=Status.ACCEPTED)
    with pytest.raises(DataError, match="needs an answer"):
        records[3].reviewed(Status.ACCEPTED)


def test_an_edit_drops_what_no_longer_holds(records):
    plane = replace(records[0], distractors=("coronal", "sagittal"))
    corrected = plane.reviewed(answer="coronal")
    assert (corrected.distractors, corrected.answered_by, corrected.status) == (
        ("sagittal",),
        "person",
        "needs-person",
    )
    assert corrected.model_answer == plane.model_answer
    reworded = plane.reviewed(Status.CONFIDENT, question="Which plane is this not?")
    assert (reworded.distractors, reworded.model_answer, reworded.status) == ((), None, "needs-person")


def test_a_choice_keeps_its_options_while_they_fit(records):
    choice = records[2]
    assert choice.reviewed(answer="T2-weighted").options == choice.options
    assert choice.reviewed(question="FLAIR or T2-weighted?").options == choice.options
    for edited in (choice.reviewed(question="Is this STIR or FLAIR?"), choice.reviewed(answer="STIR")):
        assert (edited.form, edited.options) == ("open", ())


def test_spacing_and_the_encoding_of_accents_are_no_edit(records):
    record = replace(records[0], answer="Sj\u00f6gren")
    assert record.reviewed(question=" Which  plane is this?", answer="Sjo\u0308gren") == record

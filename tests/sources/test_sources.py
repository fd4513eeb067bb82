import json

import numpy as np
import pytest
from PIL import Image

from radvqa.datasets.duplicates import fingerprint
from radvqa.errors import DataError
from radvqa.sources import open_sources, without_leaks
from radvqa.sources.declaration import _DECLARED, concept_named, declaration_of, terms_of
from radvqa.sources.described import describe, our_rows
from radvqa.sources.sides import patient_sides
from radvqa.training.default.heads import default_heads

HEADS = {head.name: head for head in default_heads()}


def picture(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(20, 255, (48, 48), np.uint8)).save(path)


def folder(path, rows, seeds=None):
    for row, seed in zip(rows, seeds or range(len(rows)), strict=True):
        picture(path / "images" / f"{row['id']}.png", seed)
    (path / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def truths(record, head):
    return dict(zip(HEADS[head].classes, HEADS[head].truths(record.labels).tolist(), strict=True))


def allowed(record, head):
    return {*np.array(HEADS[head].classes)[HEADS[head].allowed(record.labels)]}


def test_a_described_row_says_true_false_and_unknown(tmp_path):
    row = {
        "id": "a", "modality": "mr", "plane": "ax", "technique": ["t1"], "parts": ["brain"],
        "structures": {"pons": [[0.5, 0.6]]}, "maybe_structures": ["eye"],
        "findings": {"other": [[0.2, 0.2]]},
    }  # fmt: skip
    [record] = open_sources([folder(tmp_path, [row])])[0].records
    seen, found = truths(record, "structures"), truths(record, "findings")
    assert [seen[f"structure:{name}"] for name in ("pons", "brainstem", "eye", "liver")] == [1, 1, -1, 0]
    assert [found[f"finding:{name}"] for name in ("abnormality", "brain-lesion", "infarct")] == [1, -1, 0]
    assert allowed(record, "acquisition") == {f"weighting:t1/contrast:{c}" for c in ("none", "gadolinium")}
    assert record.points_on("structure:brain") == [(0.5, 0.6)]


def test_a_publishers_words_and_boxes_are_read_by_name_or_as_declared(tmp_path):
    box = {"label": "Fracture", "box": [0.2, 0.2, 0.4, 0.6]}
    rows = [{"id": 1, "labels": ["Broken", "lateral", "frontal"], "boxes": [box]}, {"id": 2, "labels": []}]
    with pytest.raises(DataError, match=r"line 1: 'broken' is no known concept.*source\.toml"):
        open_sources([folder(tmp_path, rows)])
    declared = 'every_image = "xray"\nabsent_unless_named = "fracture"\n[words]\nbroken = "fracture"'
    (tmp_path / "source.toml").write_text(declared)
    broken, whole = open_sources([tmp_path])[0].records
    assert broken.points["finding:fracture"] == (pytest.approx((0.3, 0.4)),)
    assert allowed(broken, "plane") == {"plane:lateral", "plane:ap", "plane:pa"}
    assert [truths(whole, "findings")[f"finding:{name}"] for name in ("fracture", "abnormality")] == [0, -1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"structures": {"liver": [[120, 40]]}}, "fractions"),
        ({"structures": {"livre": []}}, "no known concept"),
        ({"labels": ["heart"]}, "could be"),
        ({"split": "dev"}, "split"),
        ({"parts": 3}, "line 1"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(DataError, match=message):
        open_sources([folder(tmp_path, [{"id": "a", **row}])])


def test_two_tables_with_the_same_names_stay_apart(tmp_path):
    for seed, answer in enumerate(("CT", "MRI")):
        for number in range(6):
            picture(tmp_path / answer / f"{number}.png", 6 * seed + number)
        rows = "".join(f"{number}.png,Modality?,{answer}\n" for number in range(6))
        (tmp_path / answer / "t.csv").write_text(f"image,question,answer\n{rows}")
    first, second = open_sources([tmp_path / "CT" / "t.csv", tmp_path / "MRI" / "t.csv"])
    assert first.name != second.name and len(first.records) == len(second.records) == 6
    assert allowed(first.records[0], "acquisition").isdisjoint(allowed(second.records[0], "acquisition"))


def test_twins_and_patients_of_held_out_images_are_not_trained_on(tmp_path):
    rows = [{"id": n, "split": "train", "patient": patient} for n, patient in enumerate("abc")]
    folder(tmp_path / "ours", [*rows, {"id": 3, "split": "validation", "patient": "b"}])
    folder(tmp_path / "theirs", [{"id": "renamed", "split": "test", "patient": "c"}], seeds=[0])
    records = [record for source in open_sources([tmp_path]) for record in source.records]
    prints = np.array([fingerprint(Image.open(record.image)) for record in records])
    assert [record.id for record in without_leaks(records, prints)] == ["2", "3", "renamed"]


@pytest.mark.parametrize("name", sorted(path.stem for path in _DECLARED.iterdir()))
def test_every_declaration_and_label_is_in_the_ontology(name):
    declared = declaration_of(name)
    assert declared.credit and declared.licence
    for notation in (declared.every_image, *declared.words.values(), *declared.notes.values()):
        terms_of(notation)
    assert all(map(concept_named, declared.outlines.values()))
    for row in our_rows(name).values():
        assert describe(row).stated and "name" not in row["technique"]


def test_the_pictures_sides_become_the_patients():
    assert patient_sides("Where is the liver?", "upper left") == "patient's upper right"
    assert patient_sides("Where is the abnormality?", "left lung, upper right") == "upper left lung"
    assert patient_sides("Where is the brain edema?", "left lobe") == "left lobe"
    assert patient_sides("Which side of lung is abnormal?", "left") == "left"


def test_the_false_t2_rows_teach_nothing(data):
    [source] = open_sources([data / "vqa-med-2019"])
    question = "is this a t2 weighted image?"
    asked = [r for r in source.records if any(e.question == question for e in r.questions.get("train", ()))]
    assert len(asked) == 131
    assert sum(allowed(record, "acquisition") == {"weighting:t2/contrast:none"} for record in asked) > 50


def test_labels_made_in_sight_of_test_answers_are_not_trained_on(data):
    [source] = open_sources([data / "vqa-rad"])
    tested = [record for record in source.records if "test" in record.questions and record.split != "test"]
    assert len(tested) == 202 and not any(record.points for record in tested)

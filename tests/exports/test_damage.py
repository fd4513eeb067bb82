"""Damaged and odd input gives a result or our own error. RADVQA_DAMAGE_ROUNDS makes the search longer."""

import json
import os
import random
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from radvqa.errors import DataError
from radvqa.exports import FORMATS, export, read_review_sheet
from radvqa.pairs import Status, read_pairs, write_pairs

ROUNDS = int(os.environ.get("RADVQA_DAMAGE_ROUNDS", 400))
ODD_VALUES = (
    None,
    True,
    -1,
    1e999,
    10**400,
    "",
    " ",
    "\0",
    "\ud800",
    "x" * 5000,
    [],
    [None],
    [[]],
    {},
    {"a": 1},
)


def damaged(content, rng):
    start = rng.randrange(len(content))
    end = start + rng.choice((1, 1, 1, 5, 200, len(content)))
    return content[:start] + rng.choice((b"", rng.randbytes(1), b"7", b'"', b",", b"\n")) + content[end:]


def outcome(read, path, format):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        try:
            export(read(path), format, Path(folder, f"out{FORMATS[format].suffix}"))
        except DataError:
            assert not list(Path(folder).iterdir())
            return "refused"
    return "written"


@pytest.mark.parametrize(("name", "read"), [("p.jsonl", read_pairs), ("p.csv", read_review_sheet)])
def test_cut_and_corrupted_files(accepted, tmp_path, name, read):
    write_pairs(tmp_path / "p.jsonl", accepted)
    export(accepted, "csv", tmp_path / "p.csv")
    path, rng, outcomes = tmp_path / name, random.Random(0), Counter()
    content = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, rng))
        outcomes[outcome(read, path, rng.choice(list(FORMATS)))] += 1
    assert outcomes.keys() == {"refused", "written"}


def test_every_field_with_every_odd_value(accepted, tmp_path):
    line = accepted[0].to_dict(tmp_path)
    path, rng, outcomes = tmp_path / "p.jsonl", random.Random(0), Counter()
    for value in ODD_VALUES:
        lines = [line | {name: value} for name in line]
        for part in ("image", "model_answer"):
            lines += [line | {part: line[part] | {name: value}} for name in line[part]]
        for odd in lines:
            path.write_text(json.dumps(odd))
            for format in ("csv", rng.choice(list(FORMATS))):
                outcomes[outcome(read_pairs, path, format)] += 1
    assert outcomes.keys() == {"refused", "written"}


@pytest.fixture(scope="module")
def record(new_records, tmp_path_factory):
    return new_records(tmp_path_factory.mktemp("image") / "a.png")[0]


TEXT = st.text(
    st.characters(exclude_categories=("Cc", "Cs", "Cn")) | st.sampled_from("'\"=,;|<>&1- "), max_size=20
)


@given(question=TEXT, answer=TEXT)
def test_any_text_comes_through_unchanged(record, question, answer):
    assume(question.strip() and answer.strip())
    record = record.reviewed(Status.ACCEPTED, question=question, answer=answer)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pairs(folder / "p.jsonl", [record])
        export(read_pairs(folder / "p.jsonl"), "csv", folder / "p.csv")
        (back,) = read_review_sheet(folder / "p.csv")
        assert (back.question, back.answer) == (record.question, record.answer)
        export([back], "moodle", folder / "p.xml")
        assert len(ElementTree.parse(folder / "p.xml").findall(".//answer[@fraction='100']")) == 1

"""A model folder says what its outputs mean, so the code can grow without changing a stored model."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import radvqa
from radvqa.errors import ModelError
from radvqa.manifest import write_manifest_like
from radvqa.model.answerers import ANSWERERS
from radvqa.model.draft import Claim, Draft
from radvqa.model.questions import Question
from radvqa.ontology.intent import Intent
from radvqa.samples import samples


def test_a_new_topic_is_declined_until_a_folder_has_validated_it(model, monkeypatch):
    monkeypatch.setitem(ANSWERERS, "age", lambda question, context: Draft("adult", 1, (Claim("age", 1),)))
    context = model.pipeline.look(radvqa.read_image(samples()[0].path))
    answer = model.pipeline.answer(Question("how old?", Intent("age", "open")), context)
    assert (answer.text, answer.guess, answer.cause) == (None, "adult", "cannot-tell")


def test_a_new_manifest_field_is_kept(model, tmp_path):
    folder, manifest = shutil.copytree(model.folder, tmp_path / "model"), model.manifest
    write_manifest_like(replace(manifest, other={"licence": "CC0"}), folder, manifest.settings, {})
    assert json.loads((folder / "manifest.json").read_text())["licence"] == "CC0"
    assert radvqa.load(folder).manifest.other == {"licence": "CC0"}


@pytest.mark.parametrize(
    ("classes", "message"),
    [(["plane:axial"], "plane has 11 outputs, but 1"), (["plane:askew"], "plane:askew")],
)
def test_a_schema_that_does_not_fit_is_refused(model, tmp_path, classes, message):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    schema = json.loads((folder / "schema.json").read_text())
    next(head for head in schema["heads"] if head["name"] == "plane")["classes"] = classes
    (folder / "schema.json").write_text(json.dumps(schema))
    write_manifest_like(model.manifest, folder, model.manifest.settings, {})
    with pytest.raises(ModelError, match=message):
        radvqa.load(folder)


def test_a_cut_or_corrupted_manifest_loads_unchanged_or_is_refused(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    whole, rng = (folder / "manifest.json").read_bytes(), random.Random(0)
    for _ in range(2000):
        at = rng.randrange(len(whole))
        rest = rng.choice((b"", whole[at + 1 :], bytes([rng.randrange(256)]) + whole[at + 1 :]))
        (folder / "manifest.json").write_bytes(whole[:at] + rest)
        if whole[at : at + 1].isspace():
            continue  # Often harmless, and loading takes long.
        try:
            assert radvqa.load(folder).manifest == model.manifest
        except ModelError as error:
            assert str(folder) in str(error)


def test_each_cut_corrupted_or_missing_file_is_named(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    for name in model.manifest.files:
        whole = (folder / name).read_bytes()
        for damaged in (whole[: len(whole) // 2], whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], None):
            (folder / name).unlink()
            if damaged:
                (folder / name).write_bytes(damaged)
            with pytest.raises(ModelError, match=name):
                radvqa.load(folder)
        (folder / name).write_bytes(whole)

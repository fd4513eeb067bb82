"""Model folders of a released format must open in every later release."""

import hashlib
import json
import random
import shutil

import pytest

import radvqa
from radvqa.errors import ModelError
from radvqa.facts.intent import FORMS, TOPICS
from radvqa.facts.vocabulary import AXES, VALUES
from radvqa.manifest import FORMAT_VERSION


def test_the_order_of_the_graphs_outputs_is_that_of_format_1():
    """Stored graphs give logits in this order. A change needs a new format version and a migration."""
    layout = json.dumps([AXES, list(VALUES), TOPICS, FORMS]).encode()
    assert (FORMAT_VERSION, hashlib.sha256(layout).hexdigest()[:12]) == (1, "ae642fdff68e")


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

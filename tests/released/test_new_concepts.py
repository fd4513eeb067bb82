"""The ontology can grow without changing what stored models say."""

import shutil
import subprocess
import sys
from pathlib import Path

import radvqa
from radvqa.samples import samples

ASK = """
import sys, radvqa
print(radvqa.__file__)
for folder in sys.argv[2:]:
    model = radvqa.load(folder)
    for question in ("Which part of the body is this?", "Which modality?", "Is the wombat gland visible?"):
        answer = model.ask(sys.argv[1], question)
        print(answer.text, answer.confidence if answer.text else '"wombat"' in answer.reason)
"""


def test_a_new_concept_is_one_entry_and_changes_no_stored_model(model, released_bundled, tmp_path):
    package = Path(radvqa.__file__).parent
    shutil.copytree(package, tmp_path / "radvqa", ignore=shutil.ignore_patterns("bundled", "labels"))

    def ask():
        command = [sys.executable, "-c", ASK, samples()[0].path, model.folder, released_bundled]
        file, *lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
        assert Path(file).is_relative_to(tmp_path)
        return lines

    before = ask()
    (tmp_path / "radvqa" / "ontology" / "entries" / "added.toml").write_text(
        """[part.armpit]\ntext = "armpit pad"\nparent = "region:arm"\n
        [modality.aaa]\ntext = "thermal camera"\ncontrasts = ["none"]\n
        [structure.wombat]\ntext = "wombat gland"\ntissue = "organ"\n"""
    )
    after = ask()
    assert before[0].startswith("abdomen") and before[2] == "None True"
    # The new words are understood, and declined since no head has them.
    assert after[2] == "None False"
    assert [after[n] for n in (0, 1, 3, 4)] == [before[n] for n in (0, 1, 3, 4)]

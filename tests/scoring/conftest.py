import json

import pytest

from radvqa.cli.main import main


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RADVQA_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def report(capsys):
    def report(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return report


@pytest.fixture
def refusal(capsys):
    def refusal(*words):
        assert main(list(map(str, words))) == 1
        return capsys.readouterr().err

    return refusal

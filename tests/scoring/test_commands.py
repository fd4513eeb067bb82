import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from radvqa.cli.main import main
from radvqa.datasets import Example, open_dataset
from radvqa.evaluation import answers
from radvqa.evaluation.baseline import BlindBaseline
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer

TABLE = """image,question,answer,category,split
0.png,Is it bright?,no,light,train
0.png,What size?,small,size,train
0.png,What size?,small,size,train
1.png,Is it bright?,yes,light,test
2.png,Is it bright?,no,light,test
1.png,What size?,small,size,test
2.png,What size?,large,size,test
"""


class Fake(VqaModel):
    """Sees brightness. Guesses "small" for size, but declines."""

    abilities = frozenset({Ability.ASK, Ability.ASK_WITHHELD})
    calibrated = True

    def __init__(self):
        self.styles, self.asked_styles = (), set()
        self.manifest = SimpleNamespace(
            kind="fake", fingerprint="one", trained_on={"datasets": {"cases.csv": ["train"]}}
        )

    def ask(self, scan, question, *, style=None):
        self.asked_styles.add(style)
        if "size" in question:
            return Answer(None, "small", 0.4)
        text = "yes" if scan.picture.getpixel((0, 0)) > 128 else "no"
        return Answer(text, text, 0.9)

    def ask_withheld(self, question, *, style=None):
        return Answer(None, "", 0.0)


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cases.csv").write_text(TABLE)
    for number in range(10):
        Image.new("L", (64, 64), 250 if number == 1 else 10).save(f"{number}.png")
    model = Fake()
    monkeypatch.setattr("radvqa.cli.evaluate.load", lambda folder: model)
    return model


def test_evaluate_scores_guesses_and_reports_declining(fake, report):
    scores = report("evaluate", "cases.csv")
    assert [scores[key] for key in ("accuracy", "coverage", "accuracy_answered")] == [0.75, 0.5, 1]
    assert (scores["baseline_accuracy"], scores["notes"]) == (0.5, [])
    assert {name: group["correct"] for name, group in scores["by_category"].items()} == {
        "light": 2,
        "size": 1,
    }
    assert "accuracy_answered" not in scores["by_answer_type"]["open"]


def test_its_run_scores_the_same_without_the_images(fake, report):
    evaluated = report("evaluate", "cases.csv", "--run", "run.txt")
    assert Path("run.txt").read_text() == "1|yes\n2|no\n1|small\n2|small\n"
    Path("1.png").unlink()
    scored = report("score", "cases.csv", "run.txt")
    assert all(scored[key] == evaluated[key] for key in ("accuracy", "bleu", "accuracy_interval"))


def test_a_run_replaces_only_the_same_models_unchanged_run(fake, report, refusal):
    command = ("evaluate", "cases.csv", "--run", "run.txt")
    assert report(*command) == report(*command)
    ours = Path("run.txt").read_text()
    assert "would be overwritten" in refusal(*command, "--withhold-image")
    fake.manifest.fingerprint = "two"
    assert "would be overwritten" in refusal(*command)
    fake.manifest.fingerprint = "one"
    Path("run.txt").write_text(theirs := ours.replace("small", "large"))
    assert "would be overwritten" in refusal(*command)
    assert Path("run.txt").read_text() == theirs


def test_a_model_that_stored_no_grouping_is_tested_on_its_own_split(fake, report):
    Path("cases.csv").write_text("image,question,answer\n" + "".join(f"{n}.png,Q?,no\n" for n in range(10)))
    for number in range(10):
        Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 20).save(f"{number}.png")
    fake.manifest.trained_on["split_options"] = {"seed": 0, "patient_column": None}
    assert report("evaluate", "cases.csv")["questions"] == 2
    fake.manifest.trained_on["split_options"]["by_content"] = True
    assert main(["evaluate", "cases.csv"]) == 1


def test_marks_and_copies_of_an_exported_image_folder(fake, report):
    row = {"file_name": "2.png", "same_as": "1.png", "question": "Bright?", "answer": "yes", "split": "test"}
    Path("metadata.jsonl").write_text(json.dumps(row) + "\n" + json.dumps(row | {"mark": [0.5, 0.25]}))
    scores = report("evaluate", "metadata.jsonl")
    assert scores["accuracy"] == 0.5
    assert "1 such questions count as wrong" in scores["notes"][0]
    fake.abilities |= {Ability.POINT}
    fake.ask = lambda scan, question, style, at=None: Answer(None, str(at), 0)
    report("evaluate", "metadata.jsonl", "--run", "run.txt")
    assert Path("run.txt").read_text() == "1|None\n1|(0.5, 0.25)\n"


def test_an_empty_guess_earns_no_bleu_for_no(fake, report):
    scores = report("evaluate", "cases.csv", "--withhold-image")
    assert (scores["bleu"], scores["notes"]) == (0, ["The images were withheld from the model."])


def test_paired_comparison(fake, report, capsys):
    Path("a.txt").write_text("1|yes\n2|no\n1|small\n2|small")
    Path("b.txt").write_text("1|no\n2|no\n1|large\n2|large")
    scores = report("score", "cases.csv", "a.txt", "--against", "b.txt")
    assert (scores["only_this_right"], scores["only_other_right"], scores["accuracy_difference"]) == (
        2,
        1,
        0.25,
    )
    assert main(["score", "cases.csv", "a.txt", "--against", "b.txt"]) == 0
    assert "2/1" in capsys.readouterr().out


def test_records_keep_order_and_each_image_is_read_once(fake, monkeypatch):
    read, reads = answers.read_image, []
    monkeypatch.setattr(answers, "read_image", lambda path: reads.append(path.name) or read(path))
    fake.styles = ("cases.csv",)
    records = answers.evaluate(fake, open_dataset("cases.csv")).records
    assert [(record.example.image_id, record.correct) for record in records] == [
        *(("1", True), ("2", True), ("1", True), ("2", False))
    ]
    assert (reads, fake.asked_styles) == (["1.png", "2.png"], {"cases.csv"})


@pytest.mark.parametrize("split", ["train", "all"])
def test_it_says_when_the_model_was_fitted_on_the_split(fake, capsys, split):
    assert main(["evaluate", "cases.csv", "--split", split]) == 0
    assert "fitted on this dataset's train split" in capsys.readouterr().out


def test_a_table_is_split_as_the_model_was_trained(fake, report):
    Path("cases.csv").write_text(
        "image,question,answer\n" + "".join(f"{n}.png,Bright?,no\n" for n in range(10))
    )
    fake.manifest.trained_on["split_options"] = {"seed": 3, "patient_column": None}
    report("evaluate", "cases.csv", "--run", "run.txt")
    tested = [line.split("|")[0] for line in Path("run.txt").read_text().splitlines()]
    seeded = [
        [row.image_id for row in open_dataset("cases.csv", seed=seed).splits["test"]] for seed in (3, 0)
    ]
    assert tested == seeded[0] != seeded[1]
    assert main(["evaluate", "cases.csv", "--split-seed", "0"]) == 1


def test_beam_is_set_on_a_model_that_has_one(fake, report):
    fake.abilities |= {Ability.BEAM_SEARCH}
    report("evaluate", "cases.csv", "--beam", 3)
    assert fake.beam_width == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--beam", "3"], "--beam is for"),
        (["--run", "cases.csv"], "would be overwritten"),
        (["--run", "nowhere/run.txt"], "cannot write"),
        (["--split", "validation"], "no questions in split validation"),
    ],
)
def test_wrong_options_fail_before_any_question(fake, capsys, options, message):
    assert main(["evaluate", "cases.csv", *options]) == 1
    assert message in capsys.readouterr().err
    assert not fake.asked_styles


def test_generating_is_handed_over(fake, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "radvqa.cli.evaluate_questions.run", lambda args, model, data: calls.append(data.name)
    )
    assert main(["evaluate", "cases.csv", "--task", "generate"]) == 0
    fake.abilities = frozenset({Ability.GENERATE})
    assert main(["evaluate", "cases.csv"]) == 0
    assert calls == ["cases.csv"] * 2


def test_baseline_backs_off_to_the_first_words():
    rows = [("Is it big?", "no"), ("Is it flat?", "Yes"), ("Is it round?", "yes."), ("Where is it?", "left")]
    baseline = BlindBaseline(Example("a", Path("a"), question, (answer,)) for question, answer in rows)
    asked = ["is it BIG", "Is it red?", "Where was it?", "Why?"]
    assert [baseline.answer(question) for question in asked] == ["no", "Yes", "left", "Yes"]


def test_the_published_cgmvqa_run_scores_as_published(data, report):
    scores = report("score", data / "vqa-med-2019", data / "runs" / "cgmvqa-vqa-med-2019-test.txt")
    assert (scores["accuracy"], round(scores["bleu"], 4)) == (0.64, 0.6594)
    assert [group["correct"] for group in scores["by_category"].values()] == [103, 108, 98, 11]


def test_the_bundled_model_is_scored_on_a_table(fake, model):
    result = answers.evaluate(model, open_dataset("cases.csv"))
    assert result.report.overall.questions == len(result.records) == 4
    assert result.report.overall.coverage.value == 0  # Blank pictures.

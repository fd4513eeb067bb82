import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from radvqa.datasets import Dataset, open_dataset
from radvqa.evaluation.questions import best_constant, evaluate_asker, results_table
from radvqa.evaluation.questions_page import write_page
from radvqa.metrics.captions import CaptionScorer, tokenize
from radvqa.results import Pair

QUICK = CaptionScorer(meteor=False)


def asker(questions, **trained_on):
    def generate(image, n=5, category=None, seed=0):
        return [Pair(questions[category], category or "other")] if category in questions else []

    return SimpleNamespace(generate=generate, manifest=SimpleNamespace(kind="fake", trained_on=trained_on))


def test_words():
    assert tokenize("Is the patient's X-ray AP/PA, or 1.5 T?") == [
        *("is", "the", "patient", "'s", "x-ray", "ap/pa", "or", "1.5", "t")
    ]


def test_known_scores():
    scores = QUICK.score(["What plane is this image?"], [["what plane is this scan"]])
    assert scores["BLEU-1"] == pytest.approx(4 / 5)
    assert scores["BLEU-4"] == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert scores["ROUGE-L"] == pytest.approx(4 / 5)
    same = ["which plane is this in", "are both the lungs clear"]
    assert QUICK.score(same, [[text] for text in same])["CIDEr"] == pytest.approx(10)


def test_without_java_the_other_scores_remain(dataset, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = evaluate_asker(asker({None: "Which plane?"}), dataset, "test", CaptionScorer())
    assert "| Model | one | 75.0 | 61.2 | " in results_table(found.results)
    assert found.results[0].scores["METEOR"] is None
    assert "needs Java" in found.notes[0]


@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_meteor_and_its_failure():
    scorer = CaptionScorer()
    assert scorer.score(["Is this an MRI?"], [["is this an mri"]])["METEOR"] == pytest.approx(1)
    assert scorer.score([""], [["is this an mri"]])["METEOR"] == 0
    process = scorer._meteor.meteor_p
    process.kill()
    process.wait()
    assert scorer.score(["a"], [["a"]])["METEOR"] is None
    assert "stopped" in scorer.meteor_missing


def test_one_reference_all_references_and_the_category(dataset):
    model = asker({None: "Which plane?", "plane": "Which plane?", "organ": "Which organ?"})
    results = evaluate_asker(model, dataset, "test", QUICK).results
    assert [(r.system, r.references, round(r.scores["BLEU-1"], 3), r.distinct) for r in results[:3]] == [
        ("Model", "one", 0.75, 1),
        ("Model", "all", 1, 1),
        ("Model, told the category", "one", 1, 2),
    ]


def test_the_constant_is_the_most_typical_question():
    questions = ["what plane is this in", "what plane is this image in", "is this image in focus", "why"]
    assert best_constant(questions) == "what plane is this image in"


@pytest.mark.parametrize(("split", "inflated"), [("train", True), ("all", True), ("test", False)])
def test_scores_on_training_images_are_marked(dataset, split, inflated):
    found = evaluate_asker(asker({}, datasets={dataset.name: ["train"]}), dataset, split, QUICK)
    assert any("inflated" in note for note in found.notes) == inflated


def test_the_baselines_on_vqa_rad(data):
    model = asker({}, datasets={"vqa-rad": ["train"]})
    found = evaluate_asker(model, open_dataset(data / "vqa-rad"), "test", QUICK)
    assert found.title == "vqa-rad, test: 175 questions on 46 images"
    assert [round(100 * r.scores["BLEU-4"], 1) for r in found.results[3:5]] == [6.6, 16.7]
    assert "inflated" in found.notes[0]


def test_the_page_shows_text_as_text(dataset, tmp_path):
    rows = [replace(row, question="<b>Which?</b>") for row in dataset.splits["test"]]
    found = evaluate_asker(asker({None: "<script>"}), Dataset("t", {"test": rows}), "test", QUICK)
    write_page(tmp_path / "page.html", found)
    page = (tmp_path / "page.html").read_text()
    assert (page.count("data:image/jpeg"), page.count("&lt;script&gt;"), page.count("&lt;b&gt;")) == (2, 2, 4)


@pytest.mark.parametrize(
    ("kind", "split", "inflated"),
    [("default", "test", False), ("default", "validation", True), ("paper-vqg", "validation", False)],
)
def test_only_the_papers_recipe_leaves_out_the_validation_images(data, kind, split, inflated):
    model = asker({}, datasets={"vqa-rad": ["train"]}, question_split=True)
    model.manifest.kind = kind
    found = evaluate_asker(model, open_dataset(data / "vqa-rad"), split, QUICK)
    assert any("inflated" in note for note in found.notes) == inflated

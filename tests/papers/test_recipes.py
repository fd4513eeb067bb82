import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

import radvqa
from radvqa.cli.main import main
from radvqa.datasets import Dataset
from radvqa.errors import DataError, QuestionError
from radvqa.papers.vocabulary import START, Vocabulary
from radvqa.papers.vqa import network as answering
from radvqa.papers.vqa import training as vqa
from radvqa.papers.vqa.recipe import train_paper_vqa
from radvqa.papers.vqg import network as asking
from radvqa.papers.vqg import training as vqg
from radvqa.papers.vqg.recipe import train_paper_vqg
from radvqa.protocols import Ability
from radvqa.training.loop import Training

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
ANSWERING = vqa.Settings(
    epochs=120,
    learning_rate=0.01,
    dropout=0,
    plateau=99,
    patience=99,
    sizes=answering.Sizes(0, 0, 8, 16, 16, 32),
)
ASKING = vqg.Settings(epochs=80, learning_rate=0.01, dropout=0, patience=99, sizes=asking.Sizes(0, 4, 24))


@pytest.fixture
def source(vectors):
    return SimpleNamespace(description="toy", load=lambda texts: vectors)


@pytest.mark.parametrize("device", DEVICES)
def test_the_answerer_learns_from_image_and_question(dataset, encoder, source, tmp_path, device):
    train_paper_vqa([dataset], tmp_path / "m", replace(ANSWERING, device=device), encoder, source)
    model = radvqa.load(tmp_path / "m")
    assert Ability.ASK in model.abilities and not model.calibrated
    assert model.manifest.trained_on["datasets"] == {"table.csv": ["train"]}
    assert {path.suffix for path in (tmp_path / "m").iterdir()} == {".json", ".safetensors", ".png"}
    frozen = model.network.question_vectors(model.network.questions.encode([["plane"]]))[0, 0]
    assert frozen.tolist() == [0, 1, 0, -1]
    for model.beam_width in (1, 3):
        answers = [model.ask(row.image, row.question.upper()) for row in dataset.splits["test"]]
        assert [answer.text for answer in answers] == [row.answers[0] for row in dataset.splits["test"]]
        assert len(answers[0].alternatives) == model.beam_width - 1
    for question in (" ? ", "why " * 200):
        with pytest.raises(QuestionError):
            model.ask(dataset.splits["test"][0].image, question)


@pytest.mark.parametrize("device", DEVICES)
def test_the_asker_learns_from_the_image(dataset, encoder, tmp_path, device):
    splits = {name: [rows[0], rows[3]] for name, rows in dataset.splits.items()}
    train_paper_vqg([Dataset("two", splits)], tmp_path / "m", replace(ASKING, device=device), encoder, None)
    model = radvqa.load(tmp_path / "m")
    assert model.abilities == {Ability.GENERATE}
    for row in splits["test"]:
        (pair,) = model.generate(row.image, n=1)
        assert (pair.question, pair.category, pair.answer) == (row.question, row.category, None)
    dark = splits["test"][0].image
    assert len({pair.question for pair in model.generate(dark, n=4, seed=3)}) == 4
    assert model.generate(dark, seed=3) == model.generate(dark, seed=3)
    assert {pair.category for pair in model.generate(dark, category="organ")} == {"organ"}
    assert model.generate(dark, category="modality") == []
    for options in ({"n": 0}, {"category": "colour"}):
        with pytest.raises(QuestionError):
            model.generate(dark, **options)


def test_the_three_losses():
    torch.manual_seed(0)
    network = asking.QuestionNetwork(Vocabulary(["a"]), asking.Sizes(6, 3, 5)).eval()
    features, questions = torch.randn(2, 6), network.vocabulary.encode([["a"], ["a", "unseen", "a"]])
    losses = network(features, questions)
    posterior = torch.distributions.Normal(*network.posterior(features))
    divergence = torch.distributions.kl_divergence(posterior, torch.distributions.Normal(0, 1))
    torch.testing.assert_close(losses.divergence, divergence.sum(dim=1))
    assert len(losses.generation) == 2 + 3
    settings = vqg.Settings(generation_weight=2, divergence_weight=3, reconstruction_weight=5)
    assert settings.total(asking.Losses(*torch.tensor([[1.0], [10], [100]]))) == 532
    assert torch.equal(network(features, questions).reconstruction, losses.reconstruction)
    assert not torch.equal(network.train()(features, questions).reconstruction, losses.reconstruction)


def test_a_stopped_run_goes_on_to_the_same_model(dataset, encoder, source, tmp_path, monkeypatch):
    settings, save = replace(ANSWERING, epochs=4, dropout=0.3), Training._save

    def save_then_stop(self, history, best):
        save(self, history, best)
        if len(history.train) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "_save", save_then_stop)
        train_paper_vqa([dataset], tmp_path / "stopped", settings, encoder, source)
    fewer = Dataset(dataset.name, {name: rows[1:] for name, rows in dataset.splits.items()})
    with pytest.raises(DataError, match="other settings"):
        train_paper_vqa([fewer], tmp_path / "stopped", settings, encoder, source)
    histories = [
        train_paper_vqa([dataset], tmp_path / n, settings, encoder, source) for n in ("stopped", "whole")
    ]
    assert histories[0] == histories[1]


def test_rows_for_validation_are_needed(dataset, encoder, source, tmp_path):
    with pytest.raises(DataError, match="no validation rows"):
        train_paper_vqa(
            [Dataset("t", {"train": dataset.splits["train"]})], tmp_path, ANSWERING, encoder, source
        )


@pytest.mark.parametrize(
    ("recipe", "options", "key"),
    [("paper-vqa", ["--beam", "2"], "accuracy"), ("paper-vqg", ["--no-meteor"], "results")],
)
def test_the_commands_on_a_table(table, vector_file, encoder, tmp_path, capsys, recipe, options, key):
    out = str(tmp_path / "m")
    train = ["train", recipe, str(table), "--out", out, "--epochs", "1", "--word-vectors", str(vector_file)]
    assert main(train) == 0
    assert "epoch 1 of 1" in capsys.readouterr().out
    assert main(["evaluate", str(table), "--model", out, "--json", *options]) == 0
    assert key in json.loads(capsys.readouterr().out)
    assert main(train) == 1
    assert "is not empty" in capsys.readouterr().err


def test_training_scores_each_word_as_writing_does():
    torch.manual_seed(0)
    network = asking.QuestionNetwork(Vocabulary(["a", "b"]), asking.Sizes(6, 3, 5)).eval()
    sentences, features = [["b"], ["a", "b", "b", "a"], [], ["b", "a"]], torch.randn(4, 6)
    expected = []
    for sentence, mean in zip(sentences, network.posterior(features)[0], strict=True):
        context, before = network.from_latent(mean[None]), torch.tensor([START])
        state = (context, torch.zeros_like(context), torch.zeros_like(context))
        for word in network.vocabulary.encode([sentence]).T:
            logits, state = network.step(before, state)
            expected.append(torch.nn.functional.cross_entropy(logits, word))
            before = word
    found = network(features, network.vocabulary.encode(sentences)).generation
    torch.testing.assert_close(found.sort().values, torch.stack(expected).sort().values)

"""The default recipe from end to end, on tiny pretrained stand-ins and a few rows of the real datasets."""

import shutil

import numpy as np
import pytest

import radvqa
from radvqa.cli.main import main
from radvqa.datasets import Dataset, open_dataset
from radvqa.errors import DataError
from radvqa.images import model_input

torch = pytest.importorskip("torch")

from radvqa.errors import ModelError
from radvqa.model.runtime import Graph
from radvqa.model.seeing import ImageReader
from radvqa.samples import samples
from radvqa.training.default import export, recipe
from radvqa.training.default.layers import pretrained_file
from radvqa.training.default.settings import Settings
from radvqa.training.default.text import QuestionEncoder
from radvqa.training.default.vision import Dino, ImageModel


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    from transformers import BertConfig, BertModel, Dinov2Config, Dinov2Model

    folder = tmp_path_factory.mktemp("pretrained")
    torch.manual_seed(0)
    Dinov2Model(Dinov2Config(hidden_size=64, num_hidden_layers=3, num_attention_heads=1)).save_pretrained(
        folder / "image"
    )
    tokens = (radvqa.load().folder / "tokens.txt").read_text().splitlines()
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=48,
        num_hidden_layers=5,
        num_attention_heads=12,
        intermediate_size=192,
    )
    BertModel(config).save_pretrained(folder / "text")
    (folder / "text" / "vocab.txt").write_text("\n".join(tokens))
    return str(folder / "image"), str(folder / "text")


@pytest.fixture(scope="module")
def settings(pretrained):
    image, text = pretrained
    return Settings(
        image_model=image, text_model=text, teachers=(image,), teacher_epochs=1, epochs=2, batch_size=8,
        merge_after=2, exported_merge_after=1,
        question_epochs=1, questions_an_epoch=200, generator_epochs=1,
    )  # fmt: skip


@pytest.fixture(scope="module")
def few_rows(data):
    def few(name):
        dataset = open_dataset(data / name)
        images = {
            split: list(dict.fromkeys(row.image_id for row in rows))[:4]
            for split, rows in dataset.splits.items()
        }
        return Dataset(
            name,
            {s: [row for row in rows if row.image_id in images[s]] for s, rows in dataset.splits.items()},
        )

    return [few(name) for name in ("vqa-med-2019", "vqa-rad", "slake")]


@pytest.fixture(scope="module")
def trained(few_rows, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    recipe.train_default(few_rows, folder, settings)
    return folder


def test_the_folder_is_a_whole_model(trained, tmp_path):
    moved = shutil.copytree(trained, tmp_path / "moved")
    assert {path.suffix for path in moved.iterdir()} == {".onnx", ".json", ".txt", ".safetensors", ".png"}
    model = radvqa.load(moved)
    assert model.styles == ("vqa-med-2019", "vqa-rad", "slake")
    assert model.manifest.trained_on["datasets"]["slake"] == ["train"]
    # Twelve images prove nothing, so it must not answer.
    assert model.ask(samples()[0].path, "Which plane is this?").text is None


def test_a_stopped_run_ends_with_the_same_weights(few_rows, settings, trained, tmp_path, monkeypatch):
    from radvqa.training.loop import Training

    save = Training._save

    def stop_after_an_epoch(training, *state):
        save(training, *state)
        if training.name == "image encoder":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "_save", stop_after_an_epoch)
        recipe.train_default(few_rows, tmp_path / "model", settings)
    recipe.train_default(few_rows, tmp_path / "model", settings)
    resumed, unbroken = (radvqa.load(folder).manifest.files for folder in (tmp_path / "model", trained))
    assert resumed["images.onnx"] == unbroken["images.onnx"]


def test_a_finished_model_is_not_overwritten(few_rows, settings, trained):
    with pytest.raises(DataError, match="not empty"):
        recipe.train_default(few_rows, trained, settings)


def test_no_held_out_image_is_trained_on(data):
    datasets = [open_dataset(data / name) for name in ("vqa-med-2019", "vqa-rad", "slake")]
    train, validation = ({row.example.image_id for row in rows} for rows in recipe.split_rows(datasets))
    held_out = {
        row.image_id for d in (datasets[0], datasets[2]) for row in d.splits["validation"] + d.splits["test"]
    }
    assert len(train) > 3800
    assert not train & (held_out | validation)


def test_the_false_t2_rows_teach_only_mri(data):
    from radvqa.training.default.rows import image_facts, rows_of

    rows = rows_of([open_dataset(data / "vqa-med-2019")], "train")
    asked = [row.example.image_id for row in rows if row.example.question == "is this a t2 weighted image?"]
    facts = image_facts(rows)
    assert len(asked) == 131
    assert all({"mri/t2/none", "mri/t1/none"} <= facts[image]["acquisition"] for image in asked)


def test_an_unusable_device_is_named(data, tmp_path, capsys):
    assert (
        main(["train", "default", str(data / "slake"), "--out", str(tmp_path / "m"), "--device", "abacus"])
        == 1
    )
    assert "abacus" in capsys.readouterr().err


def cosine(first, second):
    first, second = np.ravel(first), np.ravel(second)
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_int8_image_encoder_matches_pytorch(tmp_path):
    """With the real DINOv2, whose outlying activations are what int8 could get wrong."""
    torch.manual_seed(0)
    network = ImageModel(Dino(Settings.image_model, Settings.merge_after), diagnoses=1).eval()
    torch.nn.init.normal_(network.facts.weight, std=0.02)
    pixels = model_input(radvqa.read_image(samples()[0].path), 224)
    with torch.no_grad():
        expected = network(torch.from_numpy(pixels)[None])
    export.export_images(network, tmp_path)
    sight = ImageReader(tmp_path, 224, None).encode(pixels)
    for name in ("leaves", "embedding", "patches"):
        assert cosine(getattr(sight, name), getattr(expected, name).numpy()) > 0.95


def test_the_int8_question_encoder_matches_pytorch(tmp_path):
    torch.manual_seed(0)
    encoder = QuestionEncoder(Settings.text_model, []).eval()
    export.export_questions(encoder, tmp_path)
    graph = Graph(tmp_path / "questions.onnx", None)
    for text in ("plane?", "is this a t2 weighted image of the brain, or is it something else?"):
        ids = encoder.tokenize([text])
        with torch.no_grad():
            expected = encoder(ids)
        for ours, theirs in zip(graph(ids[0].numpy()), expected, strict=True):
            assert cosine(ours, theirs.numpy()) > 0.98


def test_bad_settings_are_named(tmp_path):
    with pytest.raises(ModelError, match="batch-size"):
        Settings(batch_size=0)
    with pytest.raises(ModelError, match="no folder"):
        pretrained_file(str(tmp_path / "absent"), "vocab.txt")

"""The default recipe from end to end, on drawn pictures and tiny stand-ins for the pretrained models."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

import radvqa
from radvqa.cli.main import main
from radvqa.errors import DataError, ModelError
from radvqa.images import model_input
from radvqa.samples import samples
from radvqa.sources import open_sources

torch = pytest.importorskip("torch")

from radvqa.model.runtime import Graph
from radvqa.training import stages
from radvqa.training.default import fit_scope, recipe
from radvqa.training.default.augment import Augmenter
from radvqa.training.default.encoder_stage import new_encoder
from radvqa.training.default.export import export_graph
from radvqa.training.default.heads import default_heads
from radvqa.training.default.layers import pretrained_file
from radvqa.training.default.settings import AnswerSettings, EncoderSettings
from radvqa.training.default.text import TextNetwork


def draw(path, rng, modality):
    """A bright disc, the "liver", on grain that makes each picture unlike the others."""
    picture = Image.fromarray(rng.integers(0, 60, (64, 64), np.uint8) + (90 if modality == "mr" else 0))
    x, y = rng.uniform(0.25, 0.75, 2).round(2).tolist()
    ImageDraw.Draw(picture).circle((64 * x, 64 * y), 5, 255)
    picture.save(path)
    return [x, y]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("sources"), np.random.default_rng(0)
    (root / "drawn" / "images").mkdir(parents=True)
    rows = []
    for number in range(24):
        modality, split = ("ct", "mr")[number % 2], "train" if number < 18 else "validation"
        point = draw(root / "drawn" / "images" / f"{number}.png", rng, modality)
        described = {"parts": ["abdomen"], "structures": {"liver": [point]}, "findings": {}}
        rows.append({"id": number, "split": split, "modality": modality, "plane": "ax", **described})
    (root / "drawn" / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with (root / "asked.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "question", "answer", "split"])
        for number in range(8):
            draw(root / f"{number}.png", rng, "ct")
            split = "train" if number < 6 else "validation"
            table.writerow([f"{number}.png", "Which modality is this?", "Computed tomography", split])
            table.writerow([f"{number}.png", "What shape is the liver?", "round", split])
    return [root / "drawn", root / "asked.csv"]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    from transformers import BertConfig, BertModel, Dinov2Config, Dinov2Model

    folder = tmp_path_factory.mktemp("pretrained")
    torch.manual_seed(0)
    image = Dinov2Config(hidden_size=64, num_hidden_layers=7, num_attention_heads=1, layerscale_value=0.3)
    network = Dinov2Model(image).requires_grad_(False)
    for parameter in network.parameters():
        parameter += 0.01 * torch.randn_like(parameter)  # as in a trained model, no two are equal
    network.save_pretrained(folder / "image")
    tokens = (radvqa.load().folder / "tokens.txt").read_text().splitlines()
    text = BertConfig(
        vocab_size=len(tokens),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=256,
    )
    BertModel(text).save_pretrained(folder / "text")
    (folder / "text" / "vocab.txt").write_text("\n".join(tokens))
    return (
        EncoderSettings(image_model=str(folder / "image"), epochs=2, batch_size=8),
        AnswerSettings(text_model=str(folder / "text"), answer_epochs=5),
    )


@pytest.fixture(scope="module")
def trained(sources, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    models = ["--image-model", settings[0].image_model, "--text-model", settings[1].text_model]
    sizes = ["--epochs", "2", "--batch-size", "8", "--answer-epochs", "5"]
    assert main(["train", "default", *map(str, sources), "--out", str(folder), *models, *sizes]) == 0
    return folder


def kept(stages_folder):
    return {path.name for path in stages_folder.iterdir()}


def test_the_folder_is_a_whole_model(trained, sources, tmp_path):
    moved = shutil.copytree(trained, tmp_path / "moved")
    assert {path.suffix for path in moved.iterdir()} == {".onnx", ".json", ".txt", ".safetensors", ".png"}
    model, image = radvqa.load(moved), sources[1].with_name("7.png")
    assert model.manifest.trained_on["datasets"] == {"drawn": ["train"], "asked.csv": ["train"]}
    assert model.label(image).part.guess == "abdomen"
    beliefs = model.pipeline.look(radvqa.read_image(image)).beliefs
    assert beliefs.of("structure:liver") > 2 * beliefs.of("structure:spleen")
    assert model.ask(image, "What shape is the liver?").guess == "round"
    assert model.ask(image, "Is it a CT or an MRI?", style="asked.csv").guess in ("CT", "MRI")
    # Eight validation images prove nothing, so it must not answer.
    for question in ("Which plane is this?", "Is the liver visible?", "Where is the liver?"):
        assert model.ask(image, question).text is None


@pytest.mark.parametrize(
    ("change", "rerun"),
    [("nothing", set()), ("a threshold rule", {"calibration"}), ("a wording", {"answers", "calibration"})],
)
def test_a_change_reruns_only_the_stages_that_depend_on_it(
    change, rerun, sources, settings, trained, tmp_path, monkeypatch
):
    folder = shutil.copytree(trained.with_name("model.stages"), tmp_path / "stages")
    before, logic_of = kept(folder), stages._logic_of
    if change == "a threshold rule":
        edited = logic_of(fit_scope) + "_ENOUGH_NORMALS = 5"
        monkeypatch.setattr(stages, "_logic_of", lambda m: edited if m is fit_scope else logic_of(m))
    elif change == "a wording":
        rewrites = {r"what shape is the (\w+)": ("what form has the {}",)}
        monkeypatch.setattr("radvqa.training.default.free_rows._REWRITES", rewrites)
    recipe.train_default(open_sources(sources), tmp_path / "again", *settings, stages_folder=folder)
    assert {name.rpartition("-")[0] for name in kept(folder) - before} == rerun


def test_a_stopped_run_ends_with_the_same_weights(sources, settings, trained, tmp_path, monkeypatch):
    from radvqa.training.loop import Training

    save = Training._save

    def stop_after_an_epoch(training, *state):
        save(training, *state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, "_save", stop_after_an_epoch)
        recipe.train_default(open_sources(sources), tmp_path / "model", *settings)
    recipe.train_default(open_sources(sources), tmp_path / "model", *settings)
    resumed, unbroken = (radvqa.load(folder).manifest.files for folder in (tmp_path / "model", trained))
    assert resumed["images.onnx"] == unbroken["images.onnx"]


def test_an_exported_encoder_can_be_trained_on(settings, trained):
    pixels = model_input(radvqa.read_image(samples()[0].path), 224)
    backbone = new_encoder(default_heads(), replace(settings[0], seed=1)).backbone
    with torch.no_grad():
        for parameter in backbone.parameters():
            parameter.normal_()
        backbone.start_from(trained / "images.onnx")
        embedding = backbone(torch.from_numpy(pixels)[None]).embedding
    assert cosine(embedding, Graph(trained / "images.onnx")({"pixels": pixels})["embedding"]) > 0.995


def test_a_finished_model_is_not_overwritten(sources, settings, trained):
    with pytest.raises(DataError, match="not empty"):
        recipe.train_default(open_sources(sources), trained, *settings)


def test_an_unusable_device_is_named(sources, tmp_path, capsys):
    assert (
        main(["train", "default", str(sources[0]), "--out", str(tmp_path / "m"), "--device", "abacus"]) == 1
    )
    assert "abacus" in capsys.readouterr().err


def test_points_follow_the_picture_through_every_change():
    torch.manual_seed(0)
    pixels = torch.zeros(64, 280, 280, 3, dtype=torch.uint8)
    pixels[:, 60:108, 172:220] = 255
    traits = {name: torch.zeros(64, dtype=bool) for name in ("reversible", "any_way_up", "film")}
    changed = Augmenter(112, torch.device("cpu"))(
        pixels, {**traits, "mirrorable": torch.ones(64, dtype=bool)}
    )
    moved, visible = changed.move(torch.arange(64), torch.tensor([[0.7, 0.3]]).expand(64, 2))
    columns, rows = (112 * moved[visible]).long().T
    assert visible.sum() > 50 and (moved[:, 0] < 0.5).any()
    assert changed.pixels[visible, rows, columns].amax(1).min() > 100


def cosine(first, second):
    first, second = np.ravel(first), np.ravel(second)
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_int8_image_encoder_matches_pytorch(tmp_path):
    """With the real DINOv2, whose outlying activations are what int8 could get wrong."""
    network = new_encoder(default_heads(), EncoderSettings()).eval()
    pixels = model_input(radvqa.read_image(samples()[0].path), 224)
    with torch.no_grad():
        expected = network(torch.from_numpy(pixels)[None])
    export_graph(network, {"pixels": torch.from_numpy(pixels)[None]}, tmp_path / "graph.onnx")
    outputs = Graph(tmp_path / "graph.onnx")({"pixels": pixels})
    assert outputs.keys() == expected.keys()
    assert all(cosine(outputs[name], expected[name].numpy()) > 0.95 for name in expected)


def test_the_int8_text_encoder_matches_pytorch(tmp_path):
    network = TextNetwork(AnswerSettings.text_model, [])
    export_graph(network, {"ids": network.tokenize(["plane?"])}, tmp_path / "graph.onnx", varying="ids")
    ids = network.tokenize(["is this a t2 weighted image of the brain, or is it something else?"])
    assert (
        cosine(Graph(tmp_path / "graph.onnx")({"ids": ids[0].numpy()})["words"], network(ids)["words"]) > 0.98
    )


def test_bad_settings_are_named(tmp_path):
    with pytest.raises(ModelError, match="batch-size"):
        EncoderSettings(batch_size=0)
    with pytest.raises(ModelError, match="no folder"):
        pretrained_file(str(tmp_path / "absent"), "vocab.txt")

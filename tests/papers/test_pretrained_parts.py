import os
import sys
import types

import numpy as np
import pytest
import torch
from PIL import Image

from radvqa.errors import DataError, ModelError
from radvqa.papers.encoders import ImageEncoder
from radvqa.papers.word_vectors import compute_vectors, read_word2vec


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.BIN", "v.bin.gz", "v.vec.gz"])
def test_word2vec_files(tmp_path, name):
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(3)
    keyed.add_vectors(["</s>", "CT", "ct", "x-ray", "rare"], np.arange(15, dtype=np.float32).reshape(5, 3))
    for row, word in enumerate(keyed.index_to_key):
        keyed.set_vecattr(word, "count", 10 - row)
    keyed.save_word2vec_format(str(tmp_path / name), binary=".bin" in name.lower())
    vectors = read_word2vec(tmp_path / name, limit=4)
    assert vectors.words == ["ct", "x-ray"]
    assert vectors.vector("(ct),").tolist() == [3, 4, 5]
    assert vectors.vector("rare").tolist() == [0, 0, 0]


@pytest.mark.parametrize("content", [b"", b"ct 1 2 3\n", b"3 3\nct 1 2 3\n", b"1 2\nct \x80\x3f\x00\x01\n"])
def test_a_damaged_word2vec_file_is_named(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(DataError, match=r"v\.txt: not word2vec"):
        read_word2vec(tmp_path / "v.txt")


def test_neighbours_go_by_angle_not_length(vectors):
    assert vectors.nearest("kidneys", 2) == ["lungs", "livers"]
    assert vectors.nearest("livers", 1) == ["lungs"]
    assert vectors.nearest("absent", 2) == []
    assert len(vectors.nearest("kidneys", 99)) == len(vectors.words) - 1


def test_computed_vectors_cover_new_words(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "lung", "liver", "axial", "##s"]
    BertTokenizer(vocab={token: row for row, token in enumerate(tokens)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 208, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path)
    vectors = compute_vectors(["lungs", "lung"], str(tmp_path))
    assert vectors.words == ["axial", "liver", "lung", "lungs"]
    assert vectors.matrix.shape == (4, 200)
    torch.testing.assert_close(compute_vectors([], str(tmp_path)).matrix, vectors.matrix[:3])


@pytest.mark.parametrize("form", ["old model", "new model", "state dict"])
def test_torchxrayvision_weights_and_preprocessing(tmp_path, monkeypatch, form):
    from torchvision.models import densenet121

    theirs = densenet121().eval()
    theirs.features.conv0 = torch.nn.Conv2d(1, 64, 7, stride=2, padding=3, bias=False)
    with monkeypatch.context() as patch:
        # Their files name a class of their own package, which is not installed when ours reads them.
        module = types.ModuleType("torchxrayvision.models")
        module.DenseNet = type("DenseNet", (type(theirs),), {"__module__": module.__name__})
        for name in ("torchxrayvision", module.__name__):
            patch.setitem(sys.modules, name, module)
        theirs.__class__ = module.DenseNet
        saved = theirs.state_dict() if form == "state dict" else theirs
        patch.setattr("torch.serialization.get_source_lines_and_file", lambda _: ([""], 0, "models.py"))
        torch.save(saved, tmp_path / "chex.pt", _use_new_zipfile_serialization=form != "old model")
    encoder = ImageEncoder.from_torchxrayvision(tmp_path / "chex.pt")

    pixels = np.random.default_rng(0).integers(0, 256, (224, 324), dtype=np.uint8)
    centre = torch.tensor(pixels[:, 50:274] / 127.5).float()
    with torch.no_grad():
        expected = theirs.features((centre[None, None] - 1) * 1024).relu().mean(dim=(0, 2, 3))
    torch.testing.assert_close(encoder.encode(encoder.pixels(pixels)), expected, rtol=1e-3, atol=1e-2)


def test_a_weights_file_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save(MakesFolder(), tmp_path / "bad.pt")
    with pytest.raises(ModelError, match=r"bad\.pt"):
        ImageEncoder.from_torchxrayvision(tmp_path / "bad.pt")
    assert not (tmp_path / "made").exists()


def test_features_are_cached_by_content(encoder, tmp_path):
    passes = []
    encoder.network.register_forward_pre_hook(lambda *_: passes.append(1))
    paths = [tmp_path / name for name in ("a.png", "copy.bmp")]
    for path in paths:
        Image.new("L", (32, 32), 10).save(path)
    first, copy = encoder.features_of(paths).values()
    assert len(passes) == 1
    assert torch.equal(first, copy)

    Image.new("L", (32, 32), 200).save(paths[0])
    assert not torch.equal(encoder.cached_features(paths[0]), first)
    assert not torch.equal(ImageEncoder("test_resnet").cached_features(paths[1]), first)

    for entry in (tmp_path / "cache").rglob("*.safetensors"):
        entry.write_bytes(b"cut short")
    assert torch.equal(encoder.cached_features(paths[1]), first)

"""The sentences that the generator learns, and its training."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from radvqa.datasets import Dataset, Example
from radvqa.facts.vocabulary import AXES
from radvqa.images import Header
from radvqa.known import asks_diagnosis
from radvqa.model.default import Model
from radvqa.model.generating.decoder import LATENT_WIDTH, Decoder
from radvqa.model.generating.generator import SENTENCES, Generator
from radvqa.model.generating.sentences import WordTree
from radvqa.training.default.rows import rows_of
from radvqa.training.default.settings import Settings
from radvqa.training.generator import train_generator
from radvqa.training.generator.grammar import read_grammar
from radvqa.training.generator.network import QuestionNetwork

GRAMMAR = [entry.sentence for entry in read_grammar()]


@pytest.mark.parametrize(
    "fault",
    [
        r"^[^A-Z]|[^?]$|  | \?|[\[\]{}|]",
        r"\b(\w+) \1\b",
        r"\ba ([aeio]|MR|X|AP|ul|upper)|\ban [^aeiouMXA]",
        r"\b(ct|mri?|x-ray|t[12]|flair|ap|pa|csf|doppler)\b",
        r"this (CT|radiograph|ultrasound) .*(weighted|FLAIR)",
    ],
)
def test_no_sentence_is_misspelt(fault):
    assert [sentence.text for sentence in GRAMMAR if re.search(fault, sentence.text)] == []


def test_a_teachers_diagnosis_answers_the_open_questions_on_disease():
    texts = [s.text for s in GRAMMAR if (s.category, s.form) == ("abnormality", "open")]
    assert texts
    assert [text for text in texts if not asks_diagnosis(text)] == []


def test_the_bundled_reader_understands_nearly_all(model):
    sample = GRAMMAR[::5]
    assert sum(s.is_understood(model.questions.read(s.text)) for s in sample) > 0.9 * len(sample)


def test_numpy_decodes_as_pytorch_does():
    torch.manual_seed(0)
    network = QuestionNetwork(20, 12, 7).eval()
    embedding, beliefs, latent = torch.randn(1, 12), torch.rand(1, 7), torch.randn(1, LATENT_WIDTH)
    with torch.no_grad():
        states = network(embedding, beliefs, torch.tensor([2]), latent, torch.tensor([[4, 9, 1]]))
        expected = network.out(states)[0].numpy()
    decoder = Decoder({name: value.numpy() for name, value in network.state_dict().items()}, WordTree([], []))
    context = decoder.context(embedding[0].numpy(), beliefs[0].numpy(), [2], latent.numpy())
    state = np.zeros((1, states.shape[2]), np.float32)
    for word, logits in zip([0, 4, 9], expected, strict=True):
        state, found = decoder.step(state, np.array([word]), context)
        np.testing.assert_allclose(found[0], logits, atol=1e-5)


def test_training_on_a_few_rows_learns_what_people_ask(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model", ignore=shutil.ignore_patterns("generator.*"))
    own = Model(folder, model.manifest, threads=1)
    asked = [("What is the plane of this image?", "plane"), ("Is the brian in the picture?", "other")]
    examples = [
        Example(f"{n}", Path(f"{n}.png"), text, ("axial",), category)
        for n in range(8)
        for text, category in asked
    ]
    leaves = np.isin(np.concatenate(list(AXES.values())), ["ct/plain/none", "axial", "head", "brain"])
    sight = replace(model.blind_sight, leaves=20.0 * leaves, radiology=np.array(99.0))
    rows, sights = rows_of([Dataset("own", {"train": examples})], "train"), {f"{n}": sight for n in range(8)}

    train_generator(own, rows, sights, Settings(generator_epochs=40), torch.device("cpu"), None)

    generator, header = Generator(own), Header(format="png")
    assert generator.pairs_for(sight, header, 1, "plane", 0)[0].question == asked[0][0]
    assert len(generator.pairs_for(sight, header, 5, None, 0)) == 5
    assert "brian" not in json.loads((folder / SENTENCES).read_bytes())["words"]
    assert sum(path.stat().st_size for path in folder.glob("generator.*")) < 2_500_000

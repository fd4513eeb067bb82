"""From tuned networks to a model folder. What is fitted here is fitted on the int8 graphs' own outputs."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from tqdm import tqdm

from radvqa.images import model_input, read_image
from radvqa.manifest import FORMAT_VERSION, Manifest
from radvqa.model.beliefs import Beliefs
from radvqa.model.default import ARRAYS, VOCABULARY, Model
from radvqa.model.seeing import ImageReader, Sight
from radvqa.training.default import calibrate, export
from radvqa.training.default.corpus import Vocabularies
from radvqa.training.default.diagnoses import DiagnosisHead
from radvqa.training.default.fit_styles import fit_style
from radvqa.training.default.free_head import FreeHead
from radvqa.training.default.free_rows import names_diagnosis
from radvqa.training.default.rows import Row
from radvqa.training.default.vision import IMAGE_SIZE


def see_all(folder: Path, rows: Sequence[Row]) -> dict[str, Sight]:
    """Each image's sight, without its pixels."""
    reader = ImageReader(folder, IMAGE_SIZE, threads=1)
    paths = {row.example.image_id: row.example.image for row in rows}

    def see(path: Path) -> Sight:
        return replace(reader.encode(model_input(read_image(path), IMAGE_SIZE)), pixels=np.zeros(0, np.uint8))

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        sights = tqdm(pool.map(see, paths.values()), "int8 encoder", len(paths), mininterval=2)
        return dict(zip(paths, sights, strict=True))


def assemble(
    folder: Path, head: FreeHead, train: Sequence[Row], validation: Sequence[Row], sights: Mapping[str, Sight]
) -> Model:
    """Add the answering head, the styles and the limits to a folder that has both encoders."""
    vocabularies = Vocabularies.of(train)
    seen = {row.example.image_id: sights[row.example.image_id] for row in train}
    unseen = {row.example.image_id: sights[row.example.image_id] for row in validation}
    embeddings = np.array([sight.embedding for sight in seen.values()])
    index_of = {name: index for index, name in enumerate(vocabularies.diagnoses)}
    diagnosis = {row.example.image_id: index_of[row.answer] for row in train if names_diagnosis(row)}
    labels = torch.tensor([diagnosis.get(image, -1) for image in seen])
    patches = next(iter(seen.values())).patches
    export.export_answers(
        head, DiagnosisHead(torch.tensor(embeddings), labels, len(index_of)), patches.shape, folder
    )

    settings: dict[str, Any] = {
        "image_size": IMAGE_SIZE,
        "preprocessing": "the whole picture as RGB, squashed to a square",
        "patches": list(patches.shape),
        "least_radiology": calibrate.least_radiology(unseen),
        "temperatures": {},
        "thresholds": {},
    }
    vocabulary = {
        **vars(vocabularies),
        "styles": {},
        "taught_words": {},
        "plain_words": calibrate.PLAIN_WORDS,
    }
    arrays = {"mean_embedding": embeddings.mean(0)}

    def model_so_far() -> Model:
        (folder / VOCABULARY).write_text(json.dumps(vocabulary), encoding="utf-8")
        (folder / ARRAYS).write_bytes(save(arrays))
        return Model(folder, Manifest(FORMAT_VERSION, "default", settings, {}, {}), torch.get_num_threads())

    settings["temperatures"] = calibrate.fit_temperatures(model_so_far(), validation, sights, vocabularies)
    model = model_so_far()
    beliefs = {image: model.beliefs(sight) for image, sight in seen.items()}
    prior = Beliefs.mean(beliefs.values()).axes
    arrays["prior"] = np.concatenate([settings["temperatures"][axis] * np.log(prior[axis]) for axis in prior])
    vocabulary["taught_words"] = calibrate.taught_words(model, train, beliefs)
    for name in dict.fromkeys(row.dataset for row in train):
        style = fit_style(model, [row for row in train if row.dataset == name], beliefs)
        vocabulary["styles"][name] = [wording.to_dict() for wording in style.wordings]
        arrays[f"style/{name}"] = style.weights
    settings["thresholds"] = calibrate.fit_thresholds(model_so_far(), validation, sights)
    return model_so_far()

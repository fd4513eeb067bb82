"""A default model's folder, read and checked. Nothing past this reader knows a format version."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from safetensors.numpy import load_file

from radvqa.errors import ModelError
from radvqa.manifest import Manifest
from radvqa.model import version_1
from radvqa.model.runtime import Floats, Graph, Layout
from radvqa.model.schema import Head, Schema
from radvqa.model.scope import Rule, Scope
from radvqa.ontology.concepts import CONCEPTS

SCHEMA, SCOPE, VOCABULARY = "schema.json", "scope.json", "vocabulary.json"
ARRAYS, TOKENS = "arrays.safetensors", "tokens.txt"

GraphName = Literal["images", "questions", "answers"]


@dataclass(frozen=True)
class ModelFolder:
    """`vocabulary` has the free-form head's "answers" and "diagnoses", and the "styles".

    `arrays` has "style/NAME" for each style, and "blind/NAME" for each output of a withheld image.
    """

    path: Path
    image_size: int
    schema: Schema
    scope: Scope
    vocabulary: Mapping[str, Any]
    arrays: Mapping[str, Floats]
    layouts: Mapping[str, Layout] = field(default_factory=dict)

    def graph(self, name: GraphName, threads: int | None = 1) -> Graph:
        graph = Graph(self.path / f"{name}.onnx", threads, self.layouts.get(name))
        widths = {head.name: len(head.classes) for head in self.schema.heads}
        widths |= {name: len(self.vocabulary[name]) for name in ("answers", "diagnoses")}
        for output, width in graph.widths.items():
            if isinstance(width, int) and widths.get(output, width) != width:
                raise ModelError(f"{self.path}: {output} has {width} outputs, but {widths[output]} are named")
        return graph

    def tokens(self) -> Sequence[str]:
        return (self.path / TOKENS).read_text(encoding="utf-8").splitlines()


def read_folder(path: Path, manifest: Manifest) -> ModelFolder:
    vocabulary, arrays = json.loads((path / VOCABULARY).read_bytes()), load_file(path / ARRAYS)
    if manifest.format_version == 1:
        schema, scope, layouts = version_1.upgrade(manifest.settings, vocabulary, arrays)
    else:
        schema, scope = (json.loads((path / name).read_bytes()) for name in (SCHEMA, SCOPE))
        layouts = {}
    heads = tuple(Head(h["name"], h["kind"], tuple(h["classes"]), h["temperature"]) for h in schema["heads"])
    for concept in (concept for head in heads for name in head.classes for concept in name.split("/")):
        if concept not in CONCEPTS:
            raise ModelError(f"{path}: this radvqa does not know the concept {concept}; upgrade")
    rules = [Rule(rule["kind"], rule["threshold"], rule["when"], rule["about"]) for rule in scope["rules"]]
    return ModelFolder(
        path,
        manifest.settings["image_size"],
        Schema(heads, schema["aliases"]),
        Scope(rules, scope["least_radiology"], scope["taught_words"], scope["plain_words"]),
        vocabulary,
        arrays,
        layouts,
    )

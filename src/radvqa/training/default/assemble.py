"""From the exported graphs to a model folder: temperatures, styles, and the validated scope."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from radvqa.model import folder as files
from radvqa.model.beliefs import Beliefs
from radvqa.model.encoder import Features
from radvqa.model.folder import ModelFolder
from radvqa.model.pipeline import Pipeline
from radvqa.model.runtime import Floats
from radvqa.model.schema import Head, Schema
from radvqa.model.scope import Scope
from radvqa.sources import Record
from radvqa.training.calibration import fit_sigmoid_temperature, fit_temperature
from radvqa.training.default.backbone import IMAGE_SIZE
from radvqa.training.default.fit_scope import fit_rules
from radvqa.training.default.fit_styles import fit_style
from radvqa.training.default.rows import QuestionRow
from radvqa.training.default.taught import PLAIN_WORDS, taught_words
from radvqa.training.default.trials import content_outcomes, fact_outcomes, question_outcomes

_DECLINED_RADIOLOGY = 0.003


@dataclass(frozen=True)
class Material:
    """`held_out` are the validation images. `features` has them, and every image of the rows."""

    train_rows: Sequence[QuestionRow]
    validation_rows: Sequence[QuestionRow]
    held_out: Sequence[Record]
    features: Mapping[Record, Features]


def assemble(parts: Sequence[Path], heads: Sequence[Head], material: Material, out: Path) -> None:
    """`parts` are the graphs, the tokens and the free-form head's vocabulary."""
    for part in parts:
        shutil.copyfile(part, out / part.name)
    # Sources that label one fact of one kind of image would flatter every figure.
    described = [record for record in material.held_out if record.questions or record.is_described]
    described = described or [*material.held_out]
    schema = Schema(tuple(_calibrated(head, described, material.features) for head in heads))
    vocabulary = {**json.loads((out / files.VOCABULARY).read_bytes()), "styles": {}}
    arrays = _blind_outputs(schema, [material.features[record] for record in material.held_out])
    pipeline = Pipeline(ModelFolder(out, IMAGE_SIZE, schema, Scope(), vocabulary, arrays))
    vocabulary["temperatures"] = _answer_temperatures(pipeline, material)
    contexts = {record: pipeline.context(features) for record, features in material.features.items()}
    for name in dict.fromkeys(row.record.source for row in material.train_rows):
        style = fit_style(
            pipeline, [row for row in material.train_rows if row.record.source == name], contexts
        )
        vocabulary["styles"][name] = [wording.to_dict(schema) for wording in style.wordings]
        arrays[f"style/{name}"] = style.weights

    # As strict as can be while nearly all real images pass, since other pictures are of endless kinds.
    radiology = [material.features[record].outputs["radiology"] for record in described]
    least = round(float(np.quantile(radiology, _DECLINED_RADIOLOGY)), 3)
    scope = Scope((), least, taught_words(material.train_rows, contexts), PLAIN_WORDS)
    held_out = {record: replace(contexts[record], scope=scope) for record in material.held_out}
    outcomes = [outcome for record in described for outcome in fact_outcomes(record, held_out[record])]
    outcomes += [outcome for record in held_out for outcome in content_outcomes(record, held_out[record])]
    scope = replace(scope, rules=fit_rules(outcomes, held_out))
    # Which answers are the free-form head's depends on the rules so far.
    rows = [row for row in material.validation_rows if row.record.source in pipeline.styles]
    asked = {row.record: replace(contexts[row.record], scope=scope) for row in rows}
    rules = fit_rules(question_outcomes(pipeline, rows, asked), asked)
    scope = replace(scope, rules=[*scope.rules, *rules])

    (out / files.ARRAYS).write_bytes(save(arrays))
    (out / files.VOCABULARY).write_text(json.dumps(vocabulary), encoding="utf-8")
    for name, stored in ((files.SCHEMA, asdict(schema)), (files.SCOPE, asdict(scope))):
        (out / name).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8", newline="\n")


def _calibrated(head: Head, records: Sequence[Record], features: Mapping[Record, Features]) -> Head:
    logits = np.array([features[record].outputs[head.name] for record in records])
    if head.kind == "each-of":
        truths = np.array([head.truths(record.labels) for record in records])
        return replace(
            head, temperature=fit_sigmoid_temperature(logits[truths >= 0], truths[truths >= 0] > 0)
        )
    allowed = np.array([head.allowed(record.labels) for record in records])
    labelled = ~allowed.all(1)
    # A head that makes hardly any mistakes here would be sharpened to certainty.
    return replace(head, temperature=max(1.0, fit_temperature(logits[labelled], allowed[labelled])))


def _blind_outputs(schema: Schema, features: Sequence[Features]) -> dict[str, Floats]:
    """The mean beliefs, and no patches."""
    outputs = {name: np.zeros_like(output) for name, output in features[0].outputs.items()}
    outputs["embedding"] = np.mean([each.embedding for each in features], axis=0)
    beliefs = [Beliefs.from_logits(schema, each.outputs) for each in features]
    for head in schema.heads:
        mean = np.clip(np.mean([each.chances[head.name] for each in beliefs], axis=0), 1e-6, 1 - 1e-6)
        outputs[head.name] = head.temperature * np.log(mean if head.kind == "one-of" else mean / (1 - mean))
    return {f"blind/{name}": np.asarray(output, np.float32) for name, output in outputs.items()}


def _answer_temperatures(pipeline: Pipeline, material: Material) -> dict[str, float]:
    names = {"answers": pipeline.free_form.wordings, "diagnoses": pipeline.folder.vocabulary["diagnoses"]}
    temperatures = {}
    for output, texts in names.items():
        rows = [
            r
            for r in material.validation_rows
            if not r.is_fact and r.names_diagnosis == (output != "answers")
        ]
        logits = [
            pipeline.free_form.logits(r.question, material.features[r.record].outputs)[output] for r in rows
        ]
        wanted = np.array([row.answer for row in rows], str)[:, None] == np.array(texts)
        temperatures[output] = fit_temperature(np.array(logits), wanted)
    return temperatures

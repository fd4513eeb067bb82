"""Score written questions against people's, beside baselines that never see the image."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from radvqa.datasets import Dataset, Example, by_image, check_images, vqa_rad
from radvqa.datasets.question_split import question_split
from radvqa.images import read_image
from radvqa.metrics.captions import METRICS, CaptionScorer, Scores, tokenize
from radvqa.protocols import VqaModel

_ORDERS = (1, 2, 3, 4)


@dataclass(frozen=True)
class Written:
    """A system's question for each example: given the image alone, and given the example's category too."""

    plain: list[str]
    by_category: list[str] | None = None


@dataclass(frozen=True)
class Result:
    """`references` is "one" or "all"; `distinct` counts the different questions that the system wrote."""

    system: str
    references: str
    scores: Scores
    distinct: int


@dataclass(frozen=True)
class QuestionEvaluation:
    title: str
    examples: list[Example]
    written: Written
    results: list[Result]
    notes: list[str]


def evaluate_asker(
    model: VqaModel, dataset: Dataset, split: str, scorer: CaptionScorer
) -> QuestionEvaluation:
    """Score the model's questions on a split of `split_for_asking(dataset)`, beside the constant ones."""
    dataset = split_for_asking(dataset)
    examples, train = dataset.examples(split), dataset.splits.get("train")
    check_images(examples)
    written = write_questions(model, examples)
    results = score_questions("Model", written, examples, scorer)
    notes = []
    if train:
        results += score_questions("Constant", constant_questions(train, examples), examples, scorer)
    else:
        notes.append("There are no training rows to choose the constant baselines on.")
    if _has_seen(model, dataset.name, split):
        notes.append("The model was fitted on some of these images: its scores are inflated.")
    if scorer.meteor_missing:
        notes.append(f"METEOR is missing: {scorer.meteor_missing}.")
    title = f"{dataset.name}, {split}: {len(examples)} questions on {len(by_image(examples))} images"
    return QuestionEvaluation(title, examples, written, results, notes)


def split_for_asking(dataset: Dataset) -> Dataset:
    """VQA-RAD is split anew, by image. Other datasets keep their splits."""
    return question_split(dataset) if dataset.name == vqa_rad.NAME else dataset


def write_questions(model: VqaModel, examples: Sequence[Example], seed: int = 0) -> Written:
    """The model's first question. Where it writes none, the empty text is scored."""
    first = {}
    for image, rows in tqdm(by_image(examples).items(), desc="questions", unit="image", disable=None):
        scan = read_image(image)
        for category in {None, *(examples[row].category for row in rows)}:
            pairs = model.generate(scan, n=1, category=category, seed=seed)
            first[image, category] = pairs[0].question if pairs else ""
    return Written(
        [first[example.image, None] for example in examples],
        [first[example.image, example.category] for example in examples],
    )


def constant_questions(train: Sequence[Example], examples: Sequence[Example]) -> Written:
    """One question for all images, and one a category, chosen on `train`."""
    overall = best_constant([example.question for example in train])
    of_category = {
        category: best_constant([example.question for example in train if example.category == category])
        for category in {example.category for example in train}
    }
    return Written([overall] * len(examples), [of_category.get(row.category, overall) for row in examples])


def best_constant(questions: Sequence[str]) -> str:
    """The one of `questions` with about the highest corpus BLEU-4 as a stand-in for each of them."""
    sentences = [tokenize(question) for question in questions]
    holding = Counter(gram for words in sentences for order in _ORDERS for gram in _ngrams(words, order))
    mean_length = sum(map(len, sentences)) / len(sentences)

    def bleu(question: str) -> float:
        words = tokenize(question)
        if len(words) < max(_ORDERS):
            return 0
        matches = [sum(holding[gram] for gram in _ngrams(words, n)) / (len(words) - n + 1) for n in _ORDERS]
        return math.exp(min(0, 1 - mean_length / len(words)) + sum(map(math.log, matches)) / len(_ORDERS))

    return max(sorted(set(questions)), key=bleu)


def score_questions(
    system: str, written: Written, examples: Sequence[Example], scorer: CaptionScorer
) -> list[Result]:
    """With one reference, each example counts once; with all of an image's references, each image does."""

    def result(name: str, kind: str, texts: list[str], references: list[list[str]]) -> Result:
        distinct = {tuple(words) for words in map(tokenize, texts) if words}
        return Result(name, kind, scorer.score(texts, references), len(distinct))

    one = [[example.question] for example in examples]
    images = by_image(examples).values()
    every = [[examples[row].question for row in rows] for rows in images]
    results = [
        result(system, "one", written.plain, one),
        result(system, "all", [written.plain[rows[0]] for rows in images], every),
    ]
    if written.by_category:
        results.append(result(f"{system}, told the category", "one", written.by_category, one))
    return results


def results_table(results: Iterable[Result]) -> str:
    """The paper's Table 2 in Markdown, with scores times 100."""
    lines = [f"| System | References | {' | '.join(METRICS)} | Distinct |", "|---|---|" + "--:|" * 8]
    for result in sorted(results, key=lambda result: result.references == "all"):
        cells = ("-" if score is None else f"{100 * score:.1f}" for score in result.scores.values())
        lines.append(f"| {result.system} | {result.references} | {' | '.join(cells)} | {result.distinct} |")
    return "\n".join(lines)


def _has_seen(model: VqaModel, name: str, split: str) -> bool:
    """A manifest says `"question_split": true` if training left out that split's test images."""
    trained_on = model.manifest.trained_on
    fitted = trained_on.get("datasets", {}).get(name, ())
    # The default recipe leaves out only the test images; the paper's trains on this very split.
    kept_apart = trained_on.get("question_split") and (split == "test" or model.manifest.kind == "paper-vqg")
    other_split = name == vqa_rad.NAME and not kept_apart
    return bool(fitted) and (other_split or split == "all" or split in fitted)


def _ngrams(words: list[str], order: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + order]) for start in range(len(words) - order + 1)}

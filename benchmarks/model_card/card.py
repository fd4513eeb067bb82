"""What the sections share: the model, the pictures of one split, and the targets measured so far."""

from collections import Counter, defaultdict
from functools import cache, cached_property

import radvqa
from benchmarks.markdown import verdict
from benchmarks.model_card.scores import Trial, answered, percent, right_when_answered, sample
from benchmarks.model_card.truth import Picture
from radvqa.datasets import NAMES, Dataset, open_dataset
from radvqa.evaluation.answers import answer_all, style_for
from radvqa.protocols import Ability
from radvqa.sources import open_sources
from radvqa.sources.described import our_rows

TITLES = {"vqa-med-2019": "VQA-Med 2019", "slake": "SLAKE", "vqa-rad": "VQA-RAD"}
USUAL_SHARE = 0.1


class Card:
    def __init__(self, options):
        self.options, self.split = options, options.split
        self.model = radvqa.load(options.model, threads=options.threads)
        # The model keeps its encoding of a Scan for as long as the Scan lives.
        self.scan = cache(radvqa.read_image)
        self.label = cache(lambda path: self.model.label(self.scan(path)))
        self.targets, self.errors = [], []

    @cached_property
    def sources(self):
        folders = [self.options.data / name for name in (*NAMES, "extra")]
        return {source.name: source for source in open_sources(filter(lambda path: path.is_dir(), folders))}

    def records(self, source):
        """Its images in the split, which for VQA-RAD leaves out those that are also trained on."""
        records = self.sources[source].records if source in self.sources else []
        return self.limited([record for record in records if record.split == self.split])

    @cached_property
    def datasets(self):
        datasets = []
        for name in TITLES:
            dataset = open_dataset(self.options.data / name)
            rows = dataset.examples(self.split)
            paths = [record.image for record in self.records(name)] if self.options.limit else None
            kept = [row for row in rows if paths is None or row.image in paths] or rows[: self.options.limit]
            datasets.append(Dataset(name, {**dataset.splits, self.split: kept}))
        return datasets

    @cached_property
    def answers(self):
        """The model's answer to each of the split's questions, in the dataset's words, by dataset."""
        return {
            dataset.name: answer_all(
                self.model, dataset.examples(self.split), style=style_for(self.model, dataset), read=self.scan
            )
            for dataset in self.datasets
        }

    @cached_property
    def pictures(self):
        """The split's images that have model-made labels."""
        return [
            Picture(f"{name}/{record.id}", record.image, our_rows(name)[record.id], _organ(record))
            for name in self.sources
            for record in self.records(name)
            if record.id in our_rows(name)
        ]

    def usual_but_absent(self, picture):
        usual = self._usual.get(next(iter(picture.of("part")), None), ())
        return [label for label in usual if picture.holds(label) is False]

    def ask(self, path, question, at=None):
        """None where the model takes no point."""
        if at and Ability.POINT not in self.model.abilities:
            return None
        return self.model.ask(self.scan(path), question, at=at and tuple(at))

    def trial(self, picture, question, answer, mark, cluster=None):
        """`mark` says whether an answer that was not declined is right."""
        right = mark(answer) if answer and answer.text is not None else None
        if right is False:
            self.errors.append(f"{picture.name}: {question} -> {answer.text} ({answer.confidence:.0%})")
        return Trial(cluster or picture.name, question, answer, right)

    def target(self, name, measured, *, least=None, under=None):
        """`measured` is an Estimate, and the bound is in %."""
        met = measured and (100 * measured.value >= least if under is None else 100 * measured.value < under)
        bound = f"at least {least}" if under is None else f"under {under}"
        self.targets.append((name, bound, percent(measured), verdict(met)))

    def selective_target(self, name, trials, least_answered, least_right):
        self.target(f"{name}: answered", answered(trials), least=least_answered)
        self.target(f"{name}: right", right_when_answered(trials), least=least_right)

    def limited(self, records):
        return sample(records, self.options.limit) if self.options.limit else records

    @cached_property
    def _usual(self):
        """By main body part, the structures in a good share of its labelled pictures."""
        rows = defaultdict(list)
        for row in (row for name in self.sources for row in our_rows(name).values() if row["parts"]):
            rows[f"part:{row['parts'][0]}"].append(row)
        return {
            part: [
                f"structure:{name}"
                for name, count in Counter(name for row in some for name in row["structures"]).items()
                if count >= USUAL_SHARE * len(some)
            ]
            for part, some in rows.items()
        }


def _organ(record):
    """The organ system, where a dataset's own answers settle it."""
    stated = (term.concepts for term in record.labels if not term.negated and len(term.concepts) == 1)
    organs = [concept for (concept,) in stated if concept.startswith("organ:")]
    return organs[0] if organs and record.questions else None

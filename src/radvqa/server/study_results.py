"""What a rating study found: Tables 3 and 4 of Sarrouti et al. (2020), and every rating behind them."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from radvqa.metrics.agreement import MEASURES, agreement, score
from radvqa.pairs import PairRecord
from radvqa.tables import spreadsheet_safe

TableName = Literal["scores", "agreement", "ratings"]


@dataclass(frozen=True)
class Rater:
    """`ratings` are by the question's position, then by measure."""

    id: int
    name: str
    finished: bool
    ratings: dict[int, dict[str, int]]


@dataclass(frozen=True)
class Question:
    """`record` is the pair as the model wrote it. `source` names its review."""

    source: str
    record: PairRecord


@dataclass(frozen=True)
class SourceResult:
    """One row of the paper's Table 3 (`scores`, `score`) and of its Table 4 (`agreement`)."""

    source: str
    questions: int
    scores: dict[str, float]
    score: float
    agreement: dict[str, float | None]


@dataclass(frozen=True)
class Results:
    """Only `raters`, who have handed in, are counted."""

    study: str
    seed: int
    raters: list[str]
    unfinished: list[str]
    sources: list[SourceResult]


@dataclass(frozen=True)
class Study:
    """`questions` are by position, and grouped by source."""

    name: str
    seed: int
    questions: dict[int, Question]
    raters: list[Rater]

    def results(self) -> Results:
        counted = [rater for rater in self.raters if rater.finished]
        positions: dict[str, list[int]] = {}
        for position, question in self.questions.items():
            positions.setdefault(question.source, []).append(position)
        return Results(
            self.name,
            self.seed,
            [rater.name for rater in counted],
            [rater.name for rater in self.raters if not rater.finished],
            [_source_result(source, drawn, counted) for source, drawn in positions.items() if counted],
        )

    def rows(self, table: TableName) -> Iterator[Sequence[object]]:
        if table == "ratings":
            yield from self._ratings()
            return
        results = self.results()
        for row in results.sources:
            figures = (*row.scores.values(), row.score) if table == "scores" else row.agreement.values()
            rounded = (None if figure is None else round(figure, 4) for figure in figures)
            yield (self.name, row.source, row.questions, len(results.raters), *rounded)

    def _ratings(self) -> Iterator[Sequence[object]]:
        for rater in self.raters:
            who = (self.name, rater.name, "yes" if rater.finished else "no")
            for position, given in sorted(rater.ratings.items()):
                source, record = self.questions[position].source, self.questions[position].record
                what = (position + 1, source, record.id, record.category, record.question)
                yield from (
                    (*who, *what, measure, given[measure]) for measure in MEASURES if measure in given
                )


_COLUMNS = {
    "scores": ("study", "source", "questions", "raters", *MEASURES, "score"),
    "agreement": ("study", "source", "questions", "raters", *MEASURES),
    "ratings": (
        *("study", "rater", "handed_in", "number", "source"),
        *("pair_id", "category", "question", "measure", "rating"),
    ),
}


def as_csv(studies: Sequence[Study], table: TableName) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(_COLUMNS[table])
    for study in studies:
        for row in study.rows(table):
            writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row)
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _source_result(source: str, positions: list[int], raters: list[Rater]) -> SourceResult:
    by_measure = {
        measure: [[rater.ratings[position][measure] for position in positions] for rater in raters]
        for measure in MEASURES
    }
    scores = {measure: score(ratings) for measure, ratings in by_measure.items()}
    agreements = {measure: agreement(ratings) for measure, ratings in by_measure.items()}
    return SourceResult(source, len(positions), scores, fmean(scores.values()), agreements)

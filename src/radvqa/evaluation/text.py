"""A report as text for a terminal."""

from collections.abc import Callable, Sequence

from radvqa.evaluation.report import Report, Scores
from radvqa.metrics.intervals import Estimate

_Columns = dict[str, Callable[[Scores], str]]


def format_report(report: Report) -> str:
    columns: _Columns = {
        "questions": lambda scores: f"{scores.questions:,}",
        "accuracy": lambda scores: _estimate(scores.accuracy),
        "BLEU": lambda scores: _estimate(scores.bleu),
    }
    if report.overall.baseline_accuracy:
        columns["blind baseline's accuracy"] = lambda scores: _estimate(scores.baseline_accuracy)
    parts = [f"{report.dataset}, {report.split} split (95% intervals)", _table(report, columns)]
    if report.overall.coverage:
        declining: _Columns = {
            "not declined": lambda scores: _estimate(scores.coverage),
            "accuracy of those": lambda scores: _estimate(scores.accuracy_answered),
        }
        parts.append(_table(report, declining))
    if report.overall.other_accuracy:
        comparison: _Columns = {
            "other run's accuracy": lambda scores: _estimate(scores.other_accuracy),
            "this less the other": lambda scores: _estimate(scores.accuracy_difference, "+"),
            "won/lost": lambda scores: f"{scores.only_this_right}/{scores.only_other_right}",
            "p": lambda scores: f"{scores.p_value:.3f}".replace("0.000", "<0.001"),
            "BLEU less the other's": lambda scores: _estimate(scores.bleu_difference, "+"),
        }
        parts.append(_table(report, comparison))
    return "\n\n".join([*parts, *(f"Note: {note}" for note in report.notes)])


def _estimate(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:{sign}.3f} [{estimate.low:{sign}.3f}, {estimate.high:{sign}.3f}]"


def _table(report: Report, columns: _Columns) -> str:
    groups = [("all", report.overall), *report.by_category.items(), *report.by_answer_type.items()]
    rows = [
        ["", *columns],
        *([name, *(cell(scores) for cell in columns.values())] for name, scores in groups),
    ]
    return "\n".join(aligned(*rows))


def aligned(*rows: Sequence[str]) -> list[str]:
    """Lines of a table, with its first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]

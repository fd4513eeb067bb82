"""A report as text for a terminal."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from radvqa.evaluation.report import Report, Scores
from radvqa.metrics.intervals import Estimate

if TYPE_CHECKING:
    from radvqa.evaluation.audit import Audit

_Columns = dict[str, Callable[[Scores], str]]
_FREE_TEXT: _Columns = {
    "closed accuracy": lambda scores: _estimate(scores.closed_accuracy),
    "open recall": lambda scores: _estimate(scores.open_recall),
    "open F1": lambda scores: _estimate(scores.open_f1),
}


def format_report(report: Report) -> str:
    columns: _Columns = {
        "questions": lambda scores: f"{scores.questions:,}",
        "accuracy": lambda scores: _estimate(scores.accuracy),
        "BLEU": lambda scores: _estimate(scores.bleu),
    }
    if report.overall.baseline_accuracy:
        columns["blind baseline's accuracy"] = lambda scores: _estimate(scores.baseline_accuracy)
    parts = [f"{report.dataset}, {report.split} split (95% intervals)", _table(report, columns)]
    parts.append(_table(report, _FREE_TEXT))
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
    if report.published:
        parts.append(_published(report))
    if report.columns:
        parts.append("\n".join(_columns(*table) for table in report.columns.items()))
    return "\n\n".join([*parts, *(f"Note: {note}" for note in report.notes)])


def format_audit(audit: "Audit") -> str:
    columns: _Columns = {
        "accuracy": lambda scores: _estimate(scores.accuracy),
        "less the right image's": lambda scores: _estimate(scores.accuracy_difference, "+"),
        "closed accuracy": _FREE_TEXT["closed accuracy"],
        "open recall": _FREE_TEXT["open recall"],
    }
    contradictions = [
        [kind.replace("_", " "), f"{found.contradicted}/{found.compared}", _estimate(found.rate)]
        for kind, found in audit.contradictions.items()
    ]
    parts = [
        _rows(
            "Audit", [(name.replace("_", " "), scores) for name, scores in audit.controls.items()], columns
        ),
        "\n".join(aligned([f"On {audit.images} images", "contradictions", "rate"], *contradictions)),
    ]
    return "\n\n".join([*parts, *(f"Note: {note}" for note in audit.notes)])


def _columns(table: str, headings: dict[str, str]) -> str:
    return f"Columns of the {table.replace('_', ' ')}: " + ", ".join(
        f"{role} = {heading}" for role, heading in headings.items()
    )


def _published(report: Report) -> str:
    lines = []
    for protocol, rows in groupby(report.published, key=lambda row: row.protocol):
        lines.append(f"Published ({protocol}):")
        for row in rows:
            scores = ", ".join(f"{name.replace('_', ' ')} {score:.3f}" for name, score in row.scores.items())
            lines.append(f"  {row.system}: {scores}")
    return "\n".join(lines)


def _estimate(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:{sign}.3f} [{estimate.low:{sign}.3f}, {estimate.high:{sign}.3f}]"


def _table(report: Report, columns: _Columns) -> str:
    groups = [("all", report.overall), *report.by_category.items(), *report.by_answer_type.items()]
    return _rows("", groups, columns)


def _rows(title: str, groups: Sequence[tuple[str, Scores]], columns: _Columns) -> str:
    rows = [
        [title, *columns],
        *([name, *(cell(scores) for cell in columns.values())] for name, scores in groups),
    ]
    return "\n".join(aligned(*rows))


def aligned(*rows: Sequence[str]) -> list[str]:
    """Lines of a table, with its first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in rows]

"""Pairs in, a dataset or a quiz out."""

from radvqa.exports.exporting import FORMATS, INCLUDES, NothingQualifiesError, export
from radvqa.exports.report import Report
from radvqa.exports.review_sheet import read_review_sheet

__all__ = ["FORMATS", "INCLUDES", "NothingQualifiesError", "Report", "export", "read_review_sheet"]

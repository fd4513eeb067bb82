"""Pairs in, a dataset or a quiz out."""

from radvqa.exports.exporting import FORMATS, Report, export

__all__ = ["FORMATS", "Report", "export"]

"""Labelled images to train on. What is particular to a source is in its one file in declared/."""

from radvqa.sources.index import without_leaks
from radvqa.sources.opening import open_sources
from radvqa.sources.record import Record, Source

__all__ = ["Record", "Source", "open_sources", "without_leaks"]

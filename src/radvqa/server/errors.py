"""Errors that have an HTTP status of their own."""

from radvqa.errors import DataError


class NotFoundError(DataError):
    """There is no such upload, review, study or model name."""


class ConflictError(DataError):
    """The request would overwrite or destroy someone's work."""

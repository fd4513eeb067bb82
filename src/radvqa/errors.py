"""Errors that a user can act on. Each message is one line that names the thing and the cause."""


class RadvqaError(Exception):
    """The base of every error that radvqa raises on purpose."""


class ImageError(RadvqaError):
    """An image cannot be read."""


class DataError(RadvqaError):
    """A dataset, table, run, pairs file or output path cannot be used."""


class ModelError(RadvqaError):
    """A model folder is missing, damaged or unable to do what was asked."""


class QuestionError(RadvqaError):
    """A question is empty or too long, or an option that goes with it is wrong."""

"""Answer and write questions about radiology images, offline on a CPU. Not for diagnosis."""

from radvqa.errors import RadvqaError
from radvqa.images import Scan, read_image
from radvqa.loading import load
from radvqa.results import Answer, Candidate, Cause, Labels, Pair

__all__ = ["Answer", "Candidate", "Cause", "Labels", "Pair", "RadvqaError", "Scan", "load", "read_image"]

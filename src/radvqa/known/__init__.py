"""A teacher's table of diagnoses, which supplies the answers that the model cannot."""

from radvqa.known.cases import QUESTION, Known, asks_diagnosis
from radvqa.known.table import read_known

__all__ = ["QUESTION", "Known", "asks_diagnosis", "read_known"]

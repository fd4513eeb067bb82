"""Readers of question-answer datasets."""

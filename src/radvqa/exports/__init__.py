"""Pairs as datasets and quizzes."""

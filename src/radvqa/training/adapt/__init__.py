"""Teach a model the questions and answers of a user's table. Needs no PyTorch."""

"""Training the default model's question generator."""

from radvqa.training.generator.recipe import train_generator

__all__ = ["train_generator"]

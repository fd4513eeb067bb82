"""A model and a dataset in, a report out."""

"""The default model at run time."""

"""Questions in many wordings, each with its meaning, for training question understanding.

`values.toml` holds the ways to say each value, `words.toml` the shared word lists, and `facts.toml`,
`free.toml` and `out_of_scope.toml` the templates. `templates.py` describes their notation.
"""

from radvqa.training.wordings.sampling import sample_questions

__all__ = ["sample_questions"]

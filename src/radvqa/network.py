"""What radvqa's two HTTP clients share: `fetch`, and `evaluate` with an address."""

from importlib.metadata import version

# Replies after which the same request may well succeed.
PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504})
LONGEST_WAIT = 120


def user_agent() -> str:
    return f"radvqa/{version('radvqa')}"

"""The two published systems, readable beside their papers."""

import radvqa.training  # noqa: F401 (switches the hub's telemetry off, for `augment` too)

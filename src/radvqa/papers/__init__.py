"""The two published systems, readable beside their papers."""

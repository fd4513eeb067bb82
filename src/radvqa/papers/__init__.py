"""The two published systems."""

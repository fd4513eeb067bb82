"""Whole archives: find the images, judge them in worker processes, and keep a journal to resume from.

`engine.run` drives a `job.Job`; `labelling` and `questioning` are the two jobs.
"""

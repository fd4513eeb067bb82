"""The card's plots, as small PNGs."""

import io
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

FEWEST_ANSWERS = 20


def plot_coverage(records_by_title, path):
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for title, records in records_by_title.items():
        ranked = [record.correct for record in sorted(records, key=lambda record: -record.answer.confidence)]
        counts = np.arange(1, len(ranked) + 1)
        curve = 100 * np.array([counts / len(ranked), np.cumsum(ranked) / counts])
        (line,) = axes.plot(*curve[:, FEWEST_ANSWERS - 1 :], label=title)
        if given := [record.correct for record in records if record.answered]:
            axes.plot(100 * len(given) / len(records), 100 * np.mean(given), "o", color=line.get_color())
    axes.plot([], [], "o", color="grey", label="what it answers by default")
    axes.set(xlabel="Questions answered, surest first (%)", ylabel="Right (%)", xlim=(0, 100))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, columnspacing=1)
    _save(figure, path)


def plot_confusions(confusions, path):
    """`confusions` has, for each of four facts, the counts of (label, guess)."""
    figure = Figure(figsize=(11, 9.5), layout="constrained")
    for axes, (fact, counts) in zip(figure.subplots(2, 2).flat, confusions.items(), strict=True):
        names = sorted({name for pair in counts for name in pair})
        grid = np.array([[counts[label, guess] for guess in names] for label in names])
        shares = grid / np.maximum(grid.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in product(range(len(names)), repeat=2):
            if grid[row, column]:
                colour = "white" if shares[row, column] > 0.6 else "black"
                axes.text(column, row, grid[row, column], ha="center", va="center", color=colour, size=9)
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set_title(fact)
    figure.supxlabel("The model's guess")
    figure.supylabel("The label")
    _save(figure, path)


def _save(figure, path):
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=90)
    Image.open(file).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)

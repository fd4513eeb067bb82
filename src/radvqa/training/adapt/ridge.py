"""Ridge regression onto one-hot answers. It has a closed form, so trying many strengths costs little."""

from collections.abc import Sequence

import numpy as np

from radvqa.model.runtime import Floats


def fit_ridge(features: Floats, targets: Floats, strengths: Sequence[float]) -> list[Floats]:
    """For each strength, weights whose last row is the bias. A strength of 1 is the rows' mean variance."""
    centre, mean = features.mean(0), targets.mean(0)
    inputs, outputs = features - centre, targets - mean
    variance = max(float((inputs**2).sum()) / len(inputs), 1e-6)
    # Decompose whichever Gram matrix is the smaller.
    if len(inputs) < inputs.shape[1]:
        values, vectors = np.linalg.eigh(inputs @ inputs.T)
        basis, projected = inputs.T @ vectors, vectors.T @ outputs
    else:
        values, basis = np.linalg.eigh(inputs.T @ inputs)
        projected = basis.T @ (inputs.T @ outputs)
    slopes = (basis @ (projected / (values + strength * variance)[:, None]) for strength in strengths)
    return [np.vstack([slope, mean - centre @ slope]) for slope in slopes]

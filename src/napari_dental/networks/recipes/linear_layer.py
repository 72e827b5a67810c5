"""Storing a scikit-learn linear model as one array, which needs only NumPy to apply."""

import numpy as np
from sklearn.preprocessing import StandardScaler


def unscaled_weights(
    scaler: StandardScaler, coefficients: np.ndarray, intercept: np.ndarray | float
) -> np.ndarray:
    """A model of standardised features, as one of the features themselves.

    The result has a row for each feature and then one for the intercept. If the model
    has several targets, it has a column for each.
    """
    weights = (coefficients / scaler.scale_).T
    unscaled_intercept = intercept - scaler.mean_ @ weights
    return np.concatenate([weights, [unscaled_intercept]]).astype(np.float32)

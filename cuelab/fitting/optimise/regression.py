"""Predict something for every row from its values on a few, given patterns that it may follow.

This is a Gaussian process whose covariance is the sum of the patterns' outer products.
"""

import numpy as np
from numpy.typing import NDArray

from cuelab.core.checks import Array

#: The share of each row's variance that no pattern is trusted to explain.
NUGGET = 1e-8


def _unexplained(patterns: Array) -> Array:
    variances = np.square(patterns).sum(axis=0)
    return NUGGET * (variances + variances.mean())


def most_telling(patterns: Array, count: int) -> NDArray[np.intp]:
    """Take in turn the row that those before it predict worst. `patterns` is (patterns, rows).

    LAPACK's pivoted Cholesky would need all pairs of rows, and cannot stop at a `count`.
    """
    doubts = np.square(patterns).sum(axis=0) + _unexplained(patterns)
    factor, chosen = np.empty((count, len(doubts))), np.empty(count, np.intp)
    for done in range(count):
        row = chosen[done] = doubts.argmax()
        covariances = patterns[:, row] @ patterns - factor[:done, row] @ factor[:done]
        factor[done] = covariances / np.sqrt(doubts[row])
        doubts -= np.square(factor[done])
        doubts[row] = 0
    return np.sort(chosen)


class Regression:
    """From the `chosen` rows to all of them, and to their sum with some `weights`."""

    def __init__(self, patterns: Array, chosen: NDArray[np.intp], weights: Array) -> None:
        own = _unexplained(patterns)
        self._covariances = patterns[:, chosen].T @ patterns
        self._covariances[np.arange(len(chosen)), chosen] += own[chosen]
        self._inverse = np.linalg.inv(self._covariances[:, chosen])
        shared = self._covariances @ weights
        whole = np.square(patterns @ weights).sum() + own @ np.square(weights)
        self._variance = max(whole - shared @ self._inverse @ shared, 0)

    def __call__(self, values: Array) -> tuple[Array, Array]:
        """From `values` (..., chosen): every row's (..., rows), and the error of their sum (...).

        The error grows with how badly each chosen row would be predicted from the others.
        """
        loads = values @ self._inverse
        surprise = (np.square(loads) / self._inverse.diagonal()).mean(axis=-1)
        return loads @ self._covariances, np.sqrt(surprise * self._variance)

"""Points for a figure: each subject's, and the group's mean of them.

A table of points has the columns ``subject``, ``series``, ``x``, ``value``, and ``low`` and
``high`` for the subject's own error bar.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cuelab.core.checks import Array

COLUMNS = ["subject", "series", "x", "value", "low", "high"]
#: More distinct values than this along an axis are pooled.
MOST_PLACES = 21
#: As shares of an axis: a gap that is always closed, the widest that can be, and the widest pool.
ROUNDING, NEAR = (0.002, 0.002, 0.01), (0.002, 0.04, 0.1)


def over_subjects(points: pd.DataFrame, *, alone: bool, geometric: bool = False) -> pd.DataFrame:
    """A row for each series and x: the subjects' mean, with one standard error on each side.

    A subject who is `alone` in the figure, or at some x, keeps their own bars. `n` counts subjects.
    """
    points = points.dropna(subset="value")
    if alone:
        return points.drop(columns="subject").assign(n=1)
    values = np.log(points["value"]) if geometric else points["value"]
    found = values.groupby([points["series"], points["x"]], sort=False).agg(["mean", "sem", "size"])
    mean, error = found["mean"], found["sem"]
    bars = pd.DataFrame({"value": mean, "low": mean - error, "high": mean + error})
    bars = np.exp(bars) if geometric else bars
    if (lone := found["size"] == 1).any():
        own = points.groupby(["series", "x"])[["low", "high"]].first()
        bars.loc[lone, ["low", "high"]] = own.reindex(bars.index[lone])
    return bars.assign(n=found["size"]).reset_index()


def proportion(yes: Any, n: Any) -> pd.DataFrame:
    """A proportion and one standard error by Wilson's rule, which keeps a width at 0 and at 1."""
    half = np.sqrt(np.maximum(yes * (1 - yes / n), 0) + 0.25)
    low, high = ((yes + 0.5 + side * half) / (n + 1) for side in (-1, 1))
    return pd.DataFrame({"value": yes / n, "low": low, "high": high})


def places(values: ArrayLike, most: int = MOST_PLACES, *, disparities: bool = False) -> Array:
    """Each value's place along an axis: itself, or the mean of its bin if there are too many.

    Values that differ only by rounding share a place. So do `disparities` that nearly coincide:
    they come from different stimuli, so a line through each of them would zigzag.

    >>> places([0.1 + 0.2, 0.3, 5]).tolist() == [0.3, 0.3, 5]
    True
    >>> places(np.arange(100.0), 4)[[0, 24, 25, 99]]
    array([12., 12., 37., 87.])
    >>> places([-20, -19, -1, 0, 1, 19, 20], disparities=True)
    array([-19.5, -19.5,  -1. ,   0. ,   1. ,  19.5,  19.5])
    """
    x = np.asarray(values, float)
    if not len(x):
        return x
    distinct = np.unique(x)
    least, furthest, widest = np.ptp(x) * np.array(NEAR if disparities else ROUNDING)
    # Small disparities are often close by design, so what is near depends on their size.
    close = (0.1 * (abs(distinct[1:]) + abs(distinct[:-1]))).clip(least, furthest)
    starts = distinct[np.append(True, np.diff(distinct) > close)]
    # Stimuli from a continuum can all be close to their neighbours.
    if len(starts) > most or (x - starts[starts.searchsorted(x, "right") - 1]).max() > widest:
        # An odd number of bins leaves one in the middle, where the cues agree.
        count = min(most, 9)
        starts = np.unique(np.quantile(x, np.arange(count) / count, method="higher"))
    bins = starts.searchsorted(x, side="right") - 1
    means = np.bincount(bins, x) / np.bincount(bins)
    return np.where(abs(means) > 1e-9 * np.ptp(x), means, 0).round(12)[bins]

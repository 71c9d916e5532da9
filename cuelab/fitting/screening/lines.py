"""Straight lines through responses, which ask nothing of any model."""

from typing import NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.buttons import robust_sd

#: With fewer trials than this, there is too little to go on.
FEWEST = 12


class Line(NamedTuple):
    """Responses against a cue's stimulus, and against the conflict with the other cue."""

    #: The response at the middle of the stimuli, then the weights of this cue, the other and both.
    middle: float
    own: float
    other: float
    slope: float
    #: The standard errors of those four.
    errors: Array
    #: Of the responses about the line, guesses aside.
    spread: float
    n_trials: int

    @property
    def slope_error(self) -> float:
        return float(self.errors[3])


def line(stimuli: Array, others: Array, responses: Array) -> Line | None:
    """Least squares, without the worst residuals; None if there is too little to go on."""
    given = ~np.isnan(responses) & ~np.isnan(stimuli)
    x, y = stimuli[given], responses[given]
    if len(x) < FEWEST:
        return None
    columns = np.array(
        [np.ones_like(x), x - (x.min() + x.max()) / 2, np.nan_to_num(others[given] - x)]
    )
    scales = np.array([1, *(sd or np.inf for sd in columns[1:].std(axis=1))])
    design = columns.T / scales
    if abs(np.mean(design[:, 1] * (design[:, 2] - design[:, 2].mean()))) > 0.999:
        design[:, 2] = 0  # The conflict follows from the stimulus, so only their sum shows.
    kept = np.ones(len(x), bool)
    for _ in range(3):
        used, terms = kept, design[kept]
        inverse = np.linalg.pinv(terms.T @ terms)
        weights = inverse @ (terms.T @ y[used])
        residuals = y - design @ weights
        spread = robust_sd(residuals)
        kept = abs(residuals) <= 4 * (spread or residuals.std()) + 1e-9 * np.ptp(y)
        # None is kept if nearly all are one value, and their spread is only rounding.
        if (kept == used).all() or not kept.any():
            break
    weights[abs(weights) < 1e-12 * abs(y).max()] = 0  # one button throughout has no slope at all
    # Errors by the sandwich, since the spread differs between conditions.
    leverage = (terms @ inverse) * residuals[used, None]
    contrasts = np.array([[1, 0, 0], [0, 1, -1], [0, 0, 1], [0, 1, 0]]) / scales
    errors = np.linalg.norm(leverage @ contrasts.T, axis=0) * np.sqrt(len(x) / (len(x) - 6))
    errors[3] = errors[3] if np.ptp(x) else np.inf
    middle, own, other, slope = (contrasts @ weights).tolist()
    return Line(middle, own, other, slope, errors, spread or float(residuals.std()), len(x))


def trend(signal: Array, answers: Array) -> float:
    """How many standard errors the answers rise with the signal's ranks."""
    given = ~np.isnan(signal) & ~np.isnan(answers)
    x, y = signal[given], answers[given]
    if len(x) < FEWEST or not np.ptp(x) or not np.ptp(y):
        return 0.0
    ordered = np.sort(x)
    ranks = ordered.searchsorted(x) + ordered.searchsorted(x, "right")
    return float(np.corrcoef(ranks, y)[0, 1] * np.sqrt(len(x)))

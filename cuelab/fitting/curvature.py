"""The curvature of a log likelihood, from the gradients of its rows.

The usual estimate is the sum of their outer products. For buttons, choices and `same` that is far
too steep where an answer was given that is now unlikely, and blind to the answers that were never
given. Their chances are known, so both can be mended.
"""

import numpy as np
from scipy.special import exprel

from cuelab.core.checks import Array
from cuelab.core.grouping import grouped
from cuelab.fitting.subject import Subject

#: The chances of a question's answers add to 1 within this, so a smaller remainder is no answer.
ROUNDING = 1e-3


class Curvature:
    """For one subject, whose rows with no continuous report are grouped by what was asked."""

    def __init__(self, subject: Subject) -> None:
        self._count = subject.count
        rows = np.flatnonzero(np.isnan(subject.report).all(axis=0))
        limited = np.isfinite(subject.low) | np.isfinite(subject.high)
        asked = [
            np.nan_to_num(subject.stimulus, nan=np.inf),
            subject.level,
            limited,
            np.isnan(subject.same),
            subject.log_guess,
        ]
        order, self._starts = grouped(np.vstack(asked)[:, rows])
        self._rows = rows[order]
        self._given = self._count[self._rows]
        self._asked = np.add.reduceat(self._given, self._starts)
        sizes = np.diff(self._starts, append=len(rows))
        self._log_shares = np.log(self._given / self._asked.repeat(sizes))

    def __call__(self, logs: Array, scores: Array) -> Array:
        """From the rows' `logs` (points, rows) and gradients (points, parameters, rows)."""
        if not len(rows := self._rows):
            return (scores * self._count) @ scores.mT
        weights = np.tile(self._count, (len(logs), 1))
        # With the logarithmic mean of the observed and expected counts, one step equates the two.
        weights[:, rows] = self._given * exprel(logs[:, rows] - self._log_shares)
        # The answers that were never given count as one more, as in Fisher's information.
        chances = np.exp(logs[:, rows])
        rest = 1 - np.add.reduceat(chances, self._starts, axis=1)
        slopes = np.add.reduceat(scores[..., rows] * chances[:, None], self._starts, axis=2)
        unseen = self._asked * np.maximum(rest, 0) / (rest**2 + ROUNDING**2)
        return (scores * weights[:, None]) @ scores.mT + (slopes * unseen[:, None]) @ slopes.mT

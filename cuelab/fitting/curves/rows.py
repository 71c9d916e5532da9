"""The trials of one curve, as distinct rows with counts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from cuelab.core.checks import Array
from cuelab.core.grouping import grouped

#: With more distinct trials than this, near neighbours share an evaluation of the curve.
MAX_ROWS = 100
MAX_POINTS = 21


def score(yes: Array, trials: Array, p: Array) -> Array:
    """The log likelihood of counts with probabilities `p`, summed over the last axis."""
    return (xlogy(yes, p) + xlogy(trials - yes, 1 - p)).sum(axis=-1)


@dataclass(frozen=True)
class Rows:
    """The distinct trials, in order, and how often each occurred."""

    x: Array
    conflict: Array
    yes: Array
    count: Array

    @classmethod
    def of(cls, x: Array, conflict: Array, k: Array, n: Array) -> "Rows":
        """From `k` answers of "yes" in `n` trials at each stimulus and conflict."""
        count = np.r_[n - k, k]
        trials = np.stack([np.tile(x, 2), np.tile(conflict, 2), np.repeat([0.0, 1.0], len(x))])
        trials, count = trials[:, count > 0], count[count > 0]
        order, starts = grouped(trials)
        x, conflict, yes = trials[:, order[starts]]
        return cls(x, conflict, yes, np.add.reduceat(count[order], starts))

    def along(self, weight: float) -> Array:
        """The weighted average of the two cues."""
        return self.x + (weight - 0.5) * self.conflict

    def falls(self) -> bool:
        """Whether "yes" gets rarer as the stimulus grows, on the whole."""
        root = np.sqrt(self.count)
        design = np.stack([self.x, self.conflict, np.ones_like(root)]) * root
        return bool(np.linalg.lstsq(design.T, self.yes * root)[0][0] < 0)

    def merged(self, pse: float, threshold: float, weight: float) -> "Rows":
        """If rows are many, average those with one answer that lie within a tenth of a threshold.

        Far from the PSE the curve is level, and the groups grow.
        """
        return self.merged_within(self.yes, pse, threshold, weight)[0]

    def merged_within(
        self, labels: np.ndarray, pse: float, threshold: float, weight: float
    ) -> tuple["Rows", np.ndarray]:
        """As `merged`, but joining rows of one label, a small whole number; and the new labels."""
        if len(self.x) <= MAX_ROWS:
            return self, labels
        place = np.rint(10 * np.arcsinh((self.along(weight) - pse) / threshold))
        side = np.rint(1.5 * self.conflict / (self.conflict.std() or 1))
        side -= side.min()
        keys = (place * (labels.max() + 1) + labels) * (side.max() + 1) + side
        _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
        count = np.bincount(groups, self.count).astype(float)
        x, conflict, yes = (
            np.bincount(groups, self.count * v) / count for v in (self.x, self.conflict, self.yes)
        )
        return Rows(x, conflict, yes, count), labels[first]

    def bins(self, weight: float) -> np.ndarray:
        """Each row's level from 0 up; or, if levels are many, its bin of about equal size."""
        x = self.along(weight)
        levels, bins = np.unique(np.round((x - x.min()) / np.ptp(x), 9), return_inverse=True)
        if len(levels) <= MAX_POINTS:
            return bins
        share = np.bincount(bins, self.count) / self.count.sum()
        n_bins = np.clip(self.count.sum() // 10, 4, 12)
        groups = np.floor((np.cumsum(share) - share / 2) * n_bins)
        return np.unique(groups, return_inverse=True)[1][bins]

    def tally(self, bins: np.ndarray) -> tuple[Array, Array]:
        """The number of "yes", and of trials, in each bin."""
        yes, trials = (np.bincount(bins, self.count * v).astype(float) for v in (self.yes, 1))
        return yes, trials

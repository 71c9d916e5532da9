"""Steps that follow the curves on which the data leave the parameters free.

The data show a prior by its pull. That stays the same if the prior's mean, and the noise of a
reported cue, move in proportion to the prior's variance, while motor noise makes up the reports'
spread. The prior's coordinate is the logarithm, so a straight step soon leaves the ridge.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dgesv

from cuelab.core.checks import Array
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.optimise.search import Steps
from cuelab.fitting.parameters import LINEAR, VARIANCE, Parameter

#: A step of the prior that is shorter than the first hardly bends, and past the second it is
#: carried straight on, as a wide prior's pull soon fades.
SHORT, FADING = 0.03, 0.7
#: A step is along a ridge if, with the others following, it changes this much information or less.
FLAT = 3
#: Curvature that keeps a coordinate which hardly matters from following the prior.
TOLL = 0.3


class Ridges(Steps):
    """The steps that suit an observer's `free` parameters."""

    def __init__(self, free: Sequence[Parameter]) -> None:
        self.leading = [index for index, p in enumerate(free) if p.role.kind == "prior_sd"]
        self.variances = np.array(
            [p.scale is VARIANCE and p.role.kind in ("noise", "motor_sd") for p in free]
        )
        self._positions = np.array([p.scale is LINEAR for p in free])

    def bent(self, point: Point, step: Array, lower: Array, upper: Array) -> Array:
        prior = max(self.leading, key=lambda index: abs(step[index]), default=None)
        if prior is None or abs(length := step[prior]) <= SHORT:
            return step
        to = point.at + step
        resting = ((to <= lower + 1e-9) | (to >= upper - 1e-9)) & (abs(step) < 1e-6)
        rates = _following(point.information, prior, (lower < upper) & ~resting)
        stiffness = point.information[prior, prior] + rates @ point.information[prior]
        if stiffness * length**2 >= FLAT:
            return step
        grown = rates * (np.expm1(2 * min(length, FADING)) / 2 + max(length - FADING, 0))
        grown = np.where(self.variances, np.log1p(np.maximum(grown, -0.9)), grown)
        return np.where(self._positions | self.variances, step - rates * length + grown, step)


def _following(information: Array, index: int, movable: np.ndarray) -> Array:
    """How far each `movable` coordinate goes to make up for a unit step of the one at `index`."""
    others, rates = movable.nonzero()[0], np.zeros(len(movable))
    if len(others := others[others != index]):
        among = information.take(others, 0).take(others, 1)
        among.flat[:: len(others) + 1] += TOLL
        rates[others] = -dgesv(among, information[others, index])[2]
    return rates

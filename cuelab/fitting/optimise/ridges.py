"""Steps that follow the curves on which the data leave the parameters free.

The data show a prior by its pull. That stays the same if the prior's mean, and the noise of a
reported cue, move in proportion to the prior's variance, while motor noise makes up the reports'
spread. The prior's coordinate is the logarithm, so a straight step soon leaves the ridge.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dgesv

from cuelab.core.checks import Array
from cuelab.fitting.optimise.search import Point, Steps
from cuelab.fitting.parameters import LINEAR, LOG, VARIANCE, Parameter

#: A step of the prior that is shorter than the first hardly bends, and past the second it is
#: carried straight on, as a wide prior's pull soon fades.
SHORT, FADING = 0.03, 0.7
#: A step is along a ridge if, with the others following, it changes this much information or less.
FLAT = 3
#: Curvature that keeps a coordinate which hardly matters from following the prior.
TOLL = 0.3
#: The information below which a noise is small beside the others, and matters as its square does.
SMALL = 20


class Ridges(Steps):
    """The steps that suit an observer's `free` parameters."""

    def __init__(self, free: Sequence[Parameter]) -> None:
        self.leading = [index for index, p in enumerate(free) if p.role.kind == "prior_sd"]
        self.variances = np.array(
            [p.scale is VARIANCE and p.role.kind in ("noise", "motor_sd") for p in free]
        )
        self._positions = np.array([p.scale is LINEAR for p in free])
        self._log_noises = np.array([p.scale is LOG and p.role.kind == "noise" for p in free])

    def bent(self, point: Point, step: Array, lower: Array, upper: Array) -> Array:
        move, own, movable = step.copy(), step, lower < upper
        prior = max(self.leading, key=lambda index: abs(step[index]), default=None)
        if prior is not None and abs(length := step[prior]) > SHORT:
            to = point.at + step
            resting = ((to <= lower + 1e-9) | (to >= upper - 1e-9)) & (abs(step) < 1e-6)
            rates = _following(point.information, prior, movable & ~resting)
            stiffness = point.information[prior, prior] + rates @ point.information[prior]
            if stiffness * length**2 < FLAT:
                own = step - rates * length
                grown = rates * (np.expm1(2 * min(length, FADING)) / 2 + max(length - FADING, 0))
                move = np.where(self._positions, own + grown, move)
                move = np.where(self.variances, own + np.log1p(np.maximum(grown, -0.9)), move)
        rising = self._log_noises & movable & (own > 0) & (point.information.diagonal() < SMALL)
        move[rising] += np.log1p(2 * own[rising]) / 2 - own[rising]
        return move


def _following(information: Array, index: int, movable: np.ndarray) -> Array:
    """How far each `movable` coordinate goes to make up for a unit step of the one at `index`."""
    others, rates = movable.nonzero()[0], np.zeros(len(movable))
    if len(others := others[others != index]):
        among = information.take(others, 0).take(others, 1)
        among.flat[:: len(others) + 1] += TOLL
        rates[others] = -dgesv(among, information[others, index])[2]
    return rates

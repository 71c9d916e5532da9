"""What a block of trials comes to in the plane of the two measurements.

Positions here are measured from the prior's mean.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuelab.binding.causal.inference import Pair, Weights
from cuelab.binding.causal.likelihood.quadrature import Limits
from cuelab.binding.causal.tape import Value


class Setting(NamedTuple):
    """What the parameters come to on each trial. Every array has shape (trials,)."""

    mean: Pair
    noise: Pair
    weights: Weights
    motor_sd: Value
    #: How many standard deviations from their means the measurements are followed closely.
    reach: float


class Answers(NamedTuple):
    """The responses on trials that all asked the same questions; `None` where one was not asked."""

    #: Each cue's continuous report.
    reports: tuple[Value | None, Value | None]
    #: The interval in which each cue's estimate lay, from a button or a choice.
    limits: tuple[Limits | None, Limits | None]
    #: One answer for all the trials; or, only for model averaging, each trial's.
    same: bool | NDArray[np.bool_] | None

    def about(self, cue: int) -> bool:
        return self.reports[cue] is not None or self.limits[cue] is not None

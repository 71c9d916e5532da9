"""The plane of the two measurements, in coordinates that suit model averaging.

t runs across the gate and u along it. Both are standard Gaussians.
"""

from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Gate, Pair, inner
from cuelab.binding.causal.likelihood.geometry import Answers, Setting
from cuelab.binding.causal.likelihood.parts import Interval
from cuelab.binding.causal.tape import Value, plain

#: A limit that is this many times as far off as any estimate is an open end.
OPEN_END = 1e6

#: A linear function on the plane: its constant, and its slopes in t and in u, (3, trials).
Linear = Value


class RuledPlane(NamedTuple):
    """One block of trials."""

    setting: Setting
    answers: Answers
    gate: Gate
    #: The weights of the measurements in `across`.
    axis: Pair
    #: The measurements, and the gate's `axes`.
    x: tuple[Linear, Linear]
    along: Linear
    across: Linear
    #: For each cue that was asked about: its separate estimate, and the fused one minus that.
    estimates: dict[int, tuple[Linear, Linear]]
    #: For each cue with a button or a choice: where its estimate lay.
    bounds: dict[int, Interval]


def ruled(setting: Setting, answers: Answers, gate: Gate) -> RuledPlane:
    (first, second), (along, across) = setting.noise, _local_axes(setting, gate)
    tilt = across[0] * first, across[1] * second
    size = np.hypot(*tilt)
    cosine, sine = tilt[0] / size, tilt[1] / size
    x = (
        tape.stack([setting.mean[0], first * cosine, -first * sine]),
        tape.stack([setting.mean[1], second * sine, second * cosine]),
    )
    fused, estimates, bounds = inner(setting.weights.fused, x), {}, {}
    for cue in filter(answers.about, (0, 1)):
        separate = setting.weights.separate[cue] * x[cue]
        estimates[cue] = separate, fused - separate
        if ends := answers.limits[cue]:
            low, high = (abs(plain(end)) for end in ends)
            size = np.minimum(low, high) + (abs(plain(separate)) + abs(plain(fused))).sum(axis=0)
            bounds[cue] = Interval.between(*ends, OPEN_END * size)
    return RuledPlane(
        setting, answers, gate, across, x, inner(along, x), inner(across, x), estimates, bounds
    )


def _local_axes(setting: Setting, gate: Gate) -> tuple[Pair, Pair]:
    """The gate's axes for which the two factors of the log odds are alike in size on each trial.

    The lines then follow the gate where the measurements fall, however far that is from its waist.
    """
    mean, noise, factors = tape.all_plain((setting.mean, setting.noise, gate[1:]))
    first, second = (
        np.square(inner(x, mean)) + np.square(x[0] * noise[0]) + np.square(x[1] * noise[1])
        for x in factors
    )
    stretch = np.sqrt(np.sqrt(second / first))
    return gate.axes(stretch, 1 / stretch)

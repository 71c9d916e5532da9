"""Maximise a log likelihood within limits, in few evaluations.

The trials' gradients give an estimate of the curvature from one evaluation (`fitting.curvature`),
and the last few steps correct it. A fit then takes about ten evaluations where a general
quasi-Newton method, which has to learn the curvature, takes several times as many.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from cuelab.core.checks import Array
from cuelab.fitting.optimise.landscape import Climb, Landscape
from cuelab.fitting.optimise.lockstep import ONE_BY_ONE, Search
from cuelab.fitting.optimise.quadratic import Function, Peak, Point, corrected

#: A search ends when it expects to gain less log likelihood than this.
TOLERANCE = 1e-4
MOST_STEPS = 150
#: Steps are shorter along a coordinate in which the root of the information is above this.
STEEP = 15
#: How many of the last steps correct the curvature. One that gains this much outdates the others.
MEMORY, OUTDATING = 6, 0.5
#: A long step leaves at least this much of a variance, and a step is long if it promises this much.
KEPT, LONG = 1 / 3, 2
#: Going to the edge of the trust region along one coordinate costs this share of a step's promise.
TOLL = 0.25
#: A climb has stalled if this many steps gained less than this, and the next promises no more.
PATIENCE, STALLED = 6, 0.002
#: Below a known peak, it has also stalled if they closed less than this share of the gap.
HOPELESS = 0.1
#: A climb that is below a known peak ends at a promise of this much, plus this share of the gap.
SECOND_BEST, OF_THE_GAP = 0.005, 0.002


class Steps:
    """What is known of a function's coordinates. By default nothing is, and steps are straight."""

    #: No long step takes one of these to zero. There a few trials can make a low peak, and have
    #: such large gradients that the way back is slow.
    variances: NDArray[np.bool_] | bool = False
    #: The coordinates along which the longest ridges run.
    leading: Sequence[int] = ()

    def least(self, point: Point) -> Array:
        """How far down a long step from `point` may go."""
        return np.where(self.variances, (KEPT - 1) * point.at, -np.inf)

    def bent(self, point: Point, step: Array, lower: Array, upper: Array) -> Array:
        """The move that does what a quadratic approximation at `point` expects of `step`."""
        return step


STRAIGHT = Steps()


def climb(
    function: Function,
    start: Array,
    lower: Array,
    upper: Array,
    tolerance: float = TOLERANCE,
    known: Sequence[Peak] = (),
) -> Peak:
    """One `climbing`, from start to end, among `known` peaks."""
    return ONE_BY_ONE.run([climbing(function, start, lower, upper, tolerance, Landscape(known))])[0]


def scored(function: Function, at: Array) -> Search[Point]:
    """Announce a point, and then score it."""
    yield at
    return function(at)


def climbing(
    function: Function,
    start: Array,
    lower: Array,
    upper: Array,
    tolerance: float,
    landscape: Landscape,
    steps: Steps = STRAIGHT,
) -> Search[Peak]:
    """Go uphill from `start`: to a new peak of the `landscape`, or to where another climb went."""
    this, heights = Climb(), list[float]()

    def enough(point: Point, expected: Point) -> bool:
        promised, moved = expected.value - point.value, heights[-1:] != [point.value]
        heights.append(point.value)
        this.joined = landscape.ahead(this, point, expected)
        if this.joined:
            return True
        if moved and promised < LONG:
            landscape.mark(this, point)
        return promised < _worth_a_step(tolerance, heights, expected, landscape.peaks)

    peak = yield from ascend(function, start, lower, upper, enough, steps)
    if not this.joined:
        landscape.end(this, peak)
    while this.leader.peak is None:
        yield peak.point.at  # Already scored, so waiting for the leader costs nothing.
    return this.leader.peak


def ascend(
    function: Function,
    start: Array,
    lower: Array,
    upper: Array,
    enough: Callable[[Point, Point], bool],
    steps: Steps = STRAIGHT,
    radius: float = 1.0,
) -> Search[Peak]:
    """Go uphill until a point, and what its next step is expected to reach, are good `enough`."""
    point = yield from scored(function, start.clip(lower, upper))
    history: list[tuple[Array, Array]] = []
    for _ in range(MOST_STEPS):
        model = point._replace(information=corrected(point.information, history[-MEMORY:]))
        # Otherwise one steep coordinate would shrink the radius for all the others.
        units = STEEP / np.sqrt(STEEP**2 + point.information.diagonal())
        box = np.minimum(radius * units, 4)
        room = np.maximum(lower - point.at, -box), np.minimum(upper - point.at, box)
        expected = model.after(step := model.best_step(*room))
        if (abs(step) > box / 2).any():
            # The best step runs far along a flat direction, for almost no gain, and off the ridge.
            toll = 2 * TOLL * max(expected.value - point.value, 0) / box**2
            expected = model.after(step := model.tolled(toll).best_step(*room))
        least: Array | float = -np.inf
        if expected.value > point.value + LONG:
            least = steps.least(point)
            if (step < least).any():
                expected = model.after(step := model.best_step(np.maximum(room[0], least), room[1]))
        promised = expected.value - point.value
        if enough(model, expected) or radius < 1e-7:
            return Peak(model, expected if promised > 0 else model, True)
        move = np.maximum(steps.bent(point, step, lower, upper), least)
        tried = yield from scored(function, (point.at + move).clip(lower, upper))
        gained, length = tried.value - point.value, abs(step / units).max()
        if gained <= 0 and promised < point.roughness:
            return Peak(model, model, True)
        if gained > OUTDATING:
            history.clear()
        if gained > -10 * promised:
            move = tried.at - point.at
            foreseen = (point.information + tried.information) @ move / 2
            history.append((move, point.gradient - tried.gradient - foreseen))
        if gained < 0.1 * promised:
            radius = length / 3
        elif gained > 0.5 * promised:
            radius = max(radius, 2 * length)
        if gained > 0:
            point = tried
    return Peak(point, point, False)


def _worth_a_step(
    tolerance: float, heights: Sequence[float], expected: Point, known: Sequence[Peak]
) -> float:
    """The least promise for which a climb goes on. Only the highest peak needs to be exact."""
    gap = max((peak.point.value for peak in known), default=-np.inf) - expected.value
    if gap > 0:
        tolerance = max(tolerance, SECOND_BEST + OF_THE_GAP * gap)
    slow = STALLED + HOPELESS * max(gap, 0)
    stalled = len(heights) > PATIENCE and heights[-1] - heights[-1 - PATIENCE] < slow
    return max(tolerance, slow) if stalled else tolerance

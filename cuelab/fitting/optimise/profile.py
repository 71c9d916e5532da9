"""95% intervals from the profile likelihood: the values that refitting the rest cannot rule out.

Unlike intervals from the curvature, these are right for lopsided likelihoods and at a limit, and
show when the data set no bound at all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cuelab.core.checks import Array
from cuelab.fitting.optimise.lockstep import ONE_BY_ONE, Lockstep, Search
from cuelab.fitting.optimise.quadratic import Function, Peak, Point
from cuelab.fitting.optimise.search import STRAIGHT, Steps, scored
from cuelab.fitting.optimise.walk import CLOSED, FALL, Survey, Walk

#: An allowed point that is less than this far past an end shows only that end's own error.
BEYOND = 0.02
#: An end is tested further out by these multiples of its distance from the peak.
FURTHER = 0.1 * 2.0 ** np.arange(7)
#: Another ridge is walked if it is expected to end further out by this share, and this far away.
WIDER, ELSEWHERE = 0.08, 1.2
#: Curvature added to that forecast, so that it does not run on along flat directions.
TOLL = 2
#: A lower peak is walked from if it is already this share of the way to the end.
ON_THE_WAY = 0.25
#: An end rests on a limit if a step of the limit would move it by this share of the way.
MOVED = 0.1
#: Where the fall is slower than this, an error of 0.03 in the likelihood moves an end by 1%.
LEVEL = 3
#: The slope at an end holds for this share of its distance.
STRAIGHT_FOR = 0.1
#: A coordinate with less information than this is on a plateau, as `p_common` is if none are bound.
IDLE = 1e-6


def intervals(
    function: Function,
    peaks: Sequence[Peak],
    top: float,
    lower: Array,
    upper: Array,
    unbounded: NDArray[np.bool_],
    wanted: ArrayLike = True,
    lockstep: Lockstep = ONE_BY_ONE,
    steps: Steps = STRAIGHT,
    shortfall: Callable[[Array], float] | None = None,
) -> Array:
    """The coordinates (parameters, 2) of the intervals' ends; infinite where a limit came first.

    An interval reaches over all the `peaks` that are nearly as high as `top`. `unbounded` marks
    the coordinates whose limits are only the search's: an end that rests on one is no bound.
    An end that is not `wanted` is NaN. `shortfall` gives how much higher a slower and more exact
    function is at a place, and is asked only where that could move an end.
    """
    survey = Survey(function, top, lower, upper, steps)
    tops = [peak.point for peak in peaks if survey.margin(peak.point) > 0]
    # The longest ridges first, as the other walks can then take up their lead.
    chosen = np.argwhere(np.broadcast_to(wanted, (len(lower), 2))).tolist()
    ends = [
        _End(Walk(survey, index, 2 * high - 1, tops[0].at[index]), unbounded)
        for index, high in sorted(chosen, key=lambda end: end[0] not in steps.leading)
    ]
    lockstep.run(end.walk_from(tops[0]) for end in ends)
    # A walk follows one ridge. Go on from what lies on others, or is past its end already.
    survey.allowed[:0] = tops
    forecasts = _Forecasts(survey)
    lockstep.run(end.look_further(tops, forecasts) for end in ends)
    found = np.full((len(lower), 2), np.nan)
    for end in ends:
        walk = end.walk
        if shortfall and np.isfinite(end.distance):
            end.correct(shortfall, tops[0])
        found[walk.index, (walk.side + 1) // 2] = walk.origin + walk.side * end.distance
    return found


def confounded(information: Array) -> NDArray[np.bool_]:
    """Which parameters can be changed, along with others, with no effect on any trial."""
    size = np.sqrt(information.diagonal()).clip(min=1e-150)
    levels, axes = np.linalg.eigh(information / np.outer(size, size))
    return (axes[:, levels < 1e-9] ** 2).sum(axis=1) > 1e-4


class _Forecasts:
    """Where each allowed point's own quadratic approximation puts the ends."""

    def __init__(self, survey: Survey) -> None:
        self.points = list(survey.allowed)
        at, value, gradient, information = (np.array([p[n] for p in self.points]) for n in range(4))
        resting = np.where(gradient > 0, survey.upper - at, at - survey.lower) < 0.01
        toll = TOLL + 1e9 * resting + 1e-9 * information.diagonal(axis1=1, axis2=2)
        self._covariances = np.linalg.inv(information + toll[:, None] * np.eye(at.shape[1]))
        steps = (self._covariances @ gradient[..., None])[..., 0]
        self._centres = at + steps
        heights = value + (steps * gradient).sum(axis=1) / 2
        self._margins = FALL + np.minimum(heights - survey.top, 0)

    def ends(self, index: int, side: int) -> Array:
        """The coordinates (points, parameters) at which one coordinate is furthest to a side."""
        along = self._covariances[:, index]
        lengths = np.sqrt(abs(2 * self._margins / along[:, index]))
        return self._centres + side * lengths[:, None] * along


@dataclass
class _End:
    """One end of one interval: the furthest `distance` from the peak that a walk has reached."""

    walk: Walk
    unbounded: NDArray[np.bool_]
    distance: float = -np.inf
    #: Where the walks have ended.
    places: list[Array] = field(default_factory=list)
    #: The last fit of the walk that went furthest.
    last: Point | None = None

    def walk_from(self, start: Point) -> Search[None]:
        found, last = yield from self.walk.to_the_end(start, self.distance if self.places else None)
        self.places.append(last.at)
        if found > self.distance:
            self.last = last
            self.distance = np.inf if np.isinf(found) or self._rests_on_a_limit(last) else found

    def correct(self, shortfall: Callable[[Array], float], peak: Point) -> None:
        """Move an end on a level profile to where a more exact function has it."""
        if self.last is None:
            return
        slope, way = -self.walk.side * self.last.gradient[self.walk.index], abs(self.distance)
        if 0 < slope * min(way, 1) < LEVEL:
            move = (shortfall(self.last.at) - shortfall(peak.at)) / slope
            move = np.clip(move, -STRAIGHT_FOR * way, STRAIGHT_FOR * way)
            self.distance = min(self.distance + float(move), self.walk.limit)

    def _rests_on_a_limit(self, last: Point) -> bool:
        """If a limit gave way by one step, would that make up the whole fall, and move the end?"""
        walk, survey, gone = self.walk, self.walk.survey, self.walk.gone(last)
        # The last fit may be short of the end, where no limit has begun to hold it.
        low, high = (x - last.at for x in walk.held(gone + CLOSED * abs(gone)))
        past = last.after(last.best_step(np.maximum(low, -1), np.minimum(high, 1)))
        outward = np.where(past.at < survey.lower + 1e-6, -1, past.at > survey.upper - 1e-6)
        pushes = np.delete(outward * past.gradient * self.unbounded, walk.index)
        # Near a variance of zero, the little that is left of the coordinate is the whole value.
        moving = MOVED * min(abs(gone), walk.limit - gone, 1) * abs(past.gradient[walk.index])
        return bool(pushes.max(initial=0) > max(FALL, moving))

    def look_further(self, peaks: Sequence[Point], forecasts: _Forecasts) -> Search[None]:
        """Walk again from each kind of place that might lead past the end."""
        rival = max(peaks, key=self.walk.gone)
        if self.walk.gone(rival) > ON_THE_WAY * self.distance > 0:
            yield from self.walk_from(rival)
        if np.isfinite(self.distance):
            yield from self._try_another_ridge(forecasts)
        if np.isfinite(self.distance):
            yield from self._widen()

    def _try_another_ridge(self, forecasts: _Forecasts) -> Search[None]:
        walk, expected = self.walk, forecasts.ends(self.walk.index, self.walk.side)
        distances = np.minimum(walk.side * (expected[:, walk.index] - walk.origin), walk.limit)
        distances[abs(expected - self.places[0]).max(axis=1) < ELSEWHERE] = -np.inf
        if distances.max() > self.distance + WIDER * min(abs(self.distance), 1):
            yield from self.walk_from(forecasts.points[distances.argmax()])

    def _widen(self) -> Search[None]:
        walk, survey = self.walk, self.walk.survey
        if walk.gone(furthest := max(survey.allowed, key=walk.gone)) > self.distance + BEYOND:
            yield from self.walk_from(furthest)
        elif (yield from walk.limit_is_inside(survey.outposts)):
            self.distance = np.inf
        elif slid := (yield from self._slide()):
            yield from self.walk_from(slid)

    def _slide(self) -> Search[Point | None]:
        """The last place past the end that the coordinate reaches in turn, with no refit."""
        walk, survey, index, reached = self.walk, self.walk.survey, self.walk.index, None
        for further in FURTHER:
            target = walk.held(self.distance * (1 + further))[0][index]
            place, value, slope, curvature = np.transpose(
                [
                    (p.at[index], p.value, p.gradient[index], p.information[index, index])
                    for p in survey.allowed
                ]
            )
            expected = value + (target - place) * (slope - (target - place) * curvature / 2)
            if survey.top - expected.max() > FALL:
                break
            starts = [survey.allowed[expected.argmax()].at, *self._corners(curvature < IDLE)]
            for at in np.array(starts):
                at[index] = target
                if survey.margin(point := (yield from scored(survey, at))) >= 0:
                    reached = point
                    break
            else:
                break
        return reached

    def _corners(self, idle: NDArray[np.bool_]) -> Array:
        """The outermost of the allowed points at which this coordinate is `idle`.

        Nothing there foretells where it begins to matter, and that may be far later at one of them.
        """
        places = np.array([point.at for point in self.walk.survey.allowed])[idle]
        if not len(places):
            return places
        others = np.delete(places, self.walk.index, axis=1)
        far = np.ptp(others, axis=0) > ELSEWHERE
        return places[np.union1d(others.argmin(axis=0)[far], others.argmax(axis=0)[far])]

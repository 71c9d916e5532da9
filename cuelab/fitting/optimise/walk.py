"""Follow one ridge of a likelihood, along one coordinate, to where the fall is an interval's end.

Only that end has to be exact. So a refit that is plainly inside or outside stops early, and the
next step finishes it on the way.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from cuelab.core.checks import Array
from cuelab.fitting.optimise.lockstep import Search
from cuelab.fitting.optimise.quadratic import Function, Peak, Point
from cuelab.fitting.optimise.search import Steps, ascend, scored

#: The end of an interval is where the root of twice the fall in log likelihood reaches this.
Z = float(ndtri(0.975))
FALL = Z**2 / 2
MOST_STEPS = 25
#: A fit that is better by less than this would move the ends by under 3% of their distance.
SLIGHT = 0.1
#: A step that falls this far has left the ridge. A shorter one is quicker than the climb back.
CLIFF = 20
#: Curvature added to a walk's forecast, so that it does not stray along flat directions.
TOLL = 1
#: How far the first step may go, and the error of a forecast at which the next goes no further.
STRIDE, STRAYED = 1.5, 4
#: No known ridge moves another coordinate this many times as far as the one that is walked.
MOST_DRIFT = 3
#: A refit ends at these promises, if its next step is shorter than these. A long one may bend.
TOLERANCES = ((0.15, 0.08), (0.04, 0.5), (0.01, np.inf))
#: Where a small promise can matter, a refit goes on to this share of the precision.
FINEST = 0.25
#: A fit is plainly inside, or outside, if it is this far from the fall that ends an interval.
PLAINLY = 0.4
#: The doubt that is left in an end, as a share of its distance from the peak.
PRECISION = 0.008
#: A failed step that is this short shows a rough ridge. Each doubles the doubt, up to this.
SHORT, ROUGHEST = 0.3, 0.04
#: A bracket has closed when its width is this share of its distance.
CLOSED = 0.02
#: A refit is settling if each step is at most this share of the last.
SETTLING = 0.8
#: A later walk gives up if this many steps have not brought it to the end that is known.
PATIENCE = 3


class BetterFitFound(Exception):
    """The walk along a profile found a better fit than the one that it started from."""


class Survey:
    """A likelihood, and what the walks on it share."""

    def __init__(
        self, function: Function, top: float, lower: Array, upper: Array, steps: Steps
    ) -> None:
        self._function, self.top, self.steps = function, top, steps
        self.lower, self.upper = lower, upper
        #: The points that were scored within `FALL` of the `top`, and those that reached a limit.
        self.allowed: list[Point] = []
        self.outposts: list[Point] = []

    def __call__(self, at: Array) -> Point:
        if self.margin(point := self._function(at)) > 0:
            self.allowed.append(point)
        return point

    def margin(self, point: Point) -> float:
        """How much further `point` could fall, and still be inside the intervals."""
        return point.value - self.top + FALL


@dataclass
class _Bracket:
    """The distances between which an end lies, and where the last fit puts it."""

    near: float
    far: float = np.inf
    #: While refits are `hasty`, one may stop outside too soon. Then `far` is not `sure`.
    hasty: bool = True
    sure: bool = True
    #: Where `near` was when `far` was last given up. Doing so there again would repeat the steps.
    reopened: float = -np.inf
    #: The last fit's distance, and the root of twice its fall.
    distance: float = 0.0
    z: float = 0.0
    guess: float = np.inf
    is_close: bool = False
    precision: float = PRECISION

    def add(self, distance: float, fall: float, slope: float, promised: float) -> None:
        """Take in a fit: its `fall`, the `slope` of that, and what more refitting `promised`."""
        z = float(np.sqrt(2 * max(fall, 1e-9)))
        rate = slope / max(z, 0.5)
        self.guess = distance + ((Z - z) / rate if rate > 1e-9 else np.inf)
        if z >= Z:
            self.far, self.sure = distance, promised < TOLERANCES[0][0] and slope > 0
        else:
            self.near = distance
            # A profile has no cliffs. If one seems near, the fit beyond it was on a lower ridge.
            cliff = self.hasty and self.far - distance < 0.1 * distance and Z - z > 0.15
            if self.guess > self.far and (cliff or not self.sure):
                self._reopen()
        # Where the profile is a parabola, z is a straight line, and the guess is exact.
        bending = abs(1 - rate * (distance - self.distance) / (z - self.z + 1e-12))
        doubt = abs(self.guess - distance) * min(0.15 + bending, 2)
        precise = abs(Z - z) < 0.3 and doubt < self.precision * min(abs(distance), 1.5)
        self.is_close = precise and self.near <= self.guess <= self.far
        self.distance, self.z = distance, z

    def leap(self, near: float, further: float) -> float:
        """Move to a distance that is known to be inside. Returns the next one to try."""
        self.near, self.far = near, self.far if self.far > near else np.inf
        return min(near + further, (near + self.far) / 2)

    def onward(self) -> float | None:
        """The next distance to try; `None` if the bracket has closed."""
        near, width = self.near, self.far - self.near
        if width < CLOSED * abs(self.distance):
            if self.sure or near == self.reopened:
                return None
            self._reopen()
            return near + 0.1 * abs(near)
        if np.isinf(width):
            return min(max(self.guess, near + 0.01 * abs(near)), near + max(near, 4))
        return self.guess if 0.05 * width < self.guess - near < 0.95 * width else near + width / 2

    def _reopen(self) -> None:
        self.far, self.hasty, self.sure, self.reopened = np.inf, False, True, self.near


@dataclass
class _Gait:
    """What a walk has learnt of its ridge."""

    #: How far a step may go.
    stride: float = STRIDE
    #: How far each coordinate last moved for a unit of distance.
    drift: Array | float = 0.0

    def share(self, step: Array) -> float:
        """How much of a `step` is within the stride."""
        return min(self.stride / max(abs(step).max(), 1e-12), 1)

    def adapt(self, length: float, error: float) -> None:
        """Take in a step of some `length`, whose forecast was too high by an `error`."""
        if length > self.stride / 2 or error > STRAYED:
            self.stride = length * min(max((STRAYED / max(error, 1e-3)) ** (1 / 3), 0.5), 2.5)

    def follow(self, move: Array, distance: float) -> None:
        """Take in the `move` between two fits that are a `distance` apart."""
        if distance > 1e-6:
            self.drift = (move / distance).clip(-MOST_DRIFT, MOST_DRIFT)


@dataclass(frozen=True)
class Walk:
    """The coordinate at `index`, going from its place at the peak to the `side` of -1 or 1."""

    survey: Survey
    index: int
    side: int
    origin: float

    def gone(self, point: Point) -> float:
        return float(self.side * (point.at[self.index] - self.origin))

    @property
    def limit(self) -> float:
        """The distance to the limit of the search."""
        ends = self.survey.upper if self.side > 0 else self.survey.lower
        return float(abs(ends[self.index] - self.origin))

    def held(self, distance: float) -> tuple[Array, Array]:
        """The limits within which the coordinate stays at a `distance`."""
        low, high = self.survey.lower.copy(), self.survey.upper.copy()
        low[self.index] = high[self.index] = np.clip(
            self.origin + self.side * distance, low[self.index], high[self.index]
        )
        return low, high

    def to_the_end(self, start: Point, known: float | None = None) -> Search[tuple[float, Point]]:
        """The distance of the end, infinite if the limit came first, and the last fit on the way.

        The first walk may take up another's lead. A later one gives up short of the `known` end.
        """
        survey, inside, base, bracket = self.survey, start, start, _Bracket(self.gone(start))
        distance, gait, seen = bracket.near + self._first_distance(start), _Gait(), 0
        for steps in range(MOST_STEPS):
            if known is not None and steps >= PATIENCE and bracket.near < known:
                break
            if known is None and steps and bracket.z < Z:
                lead = max(survey.allowed, key=self.gone, default=inside)
                if self.gone(lead) > distance:
                    inside = base = lead
                    distance = bracket.leap(self.gone(lead), self._first_distance(lead))
            if bracket.near >= self.limit - 1e-9:
                survey.outposts.append(inside)
                return np.inf, inside
            news, seen = survey.outposts[seen:], len(survey.outposts)
            if news and (yield from self.limit_is_inside(news)):
                return np.inf, inside

            # A walk that only ever shortened its steps could run out of them, and find no end.
            careful, is_open = base is inside and steps <= MOST_STEPS // 2, np.isinf(bracket.far)
            distance = min(distance, self.limit)
            tried, length = yield from self._advance(base, distance, gait, careful, is_open)
            point, expected, _ = yield from self._refit(tried, length, bracket)
            slope, promised = (
                -self.side * expected.gradient[self.index],
                expected.value - point.value,
            )
            bracket.add(self.gone(point), survey.top - expected.value, slope, promised)
            if bracket.z < Z:
                gait.follow(expected.at - inside.at, self.gone(point) - self.gone(inside))
                inside = survey(point.at)
            elif known is not None and max(bracket.near, min(bracket.guess, bracket.far)) <= known:
                return known, inside
            if bracket.is_close and bracket.guess <= self.limit:
                return bracket.guess, expected
            if (onward := bracket.onward()) is None:
                return (bracket.near + bracket.far) / 2, inside
            from_outside = bracket.z > Z and bracket.far - onward < 0.99 * (onward - bracket.near)
            base, distance = survey(point.at) if from_outside else inside, onward
        if known is not None and bracket.near < known:
            return known, inside
        return (bracket.near + bracket.far) / 2, inside

    def limit_is_inside(self, outposts: list[Point]) -> Search[bool]:
        """Try one leap to the limit, from where other walks have reached theirs.

        Out there the coordinate may hardly matter, as the mean of a flat prior does not.
        """
        low, high = self.held(np.inf)
        leaps = [each.after(each.best_step(low - each.at, high - each.at)) for each in outposts]
        best = max(leaps, key=lambda point: point.value, default=None)
        if best is None or self.survey.margin(best) < 0:
            return False
        return self.survey.margin((yield from scored(self.survey, best.at.clip(low, high)))) > 0

    def _first_distance(self, start: Point) -> float:
        """Where the curvature puts the end, with the parameters that are at a limit left there."""
        moving = (start.at > self.survey.lower + 1e-9) & (start.at < self.survey.upper - 1e-9)
        moving[self.index] = True
        information = start.information[np.ix_(moving, moving)]
        information = information + np.diag(1e-9 * information.diagonal() + 1e-6)
        variance = abs(np.linalg.inv(information).diagonal()[moving[: self.index].sum()])
        return float(min(Z * np.sqrt(variance), STRIDE))

    def _advance(
        self, base: Point, distance: float, gait: _Gait, careful: bool, is_open: bool
    ) -> Search[tuple[Point, float]]:
        """Step to a `distance`; or if `careful`, towards it. Also returns the step's length."""
        survey, step = self.survey, self._forecast(base, distance, gait)
        if careful:
            share = min(gait.share(step), self._share(base, step) if is_open else 1)
            if share < 0.8:  # A limit that the long step met may not stop the short one.
                step = self._forecast(base, self.gone(base) + share * abs(step[self.index]), gait)
                share = gait.share(step)
            step = step * share
        limits = (survey.lower, survey.upper) if is_open else self.held(distance)
        step, tried = yield from self._stepped(base, step, limits, 4 if careful else 1)
        gait.adapt(length := abs(step).max(), min(base.after(step).value, survey.top) - tried.value)
        return tried, length

    def _forecast(self, base: Point, distance: float, gait: _Gait) -> Array:
        """The straight step from `base` to where the ridge is expected at a `distance`."""
        survey, (low, high), stride = self.survey, self.held(distance), gait.stride
        # After forecasts have strayed, the others leave their course only where they plainly must.
        reach = stride / 2 if stride < 1 else 1 + 2 * abs(low[self.index] - base.at[self.index])
        model = base.tolled(toll := TOLL / max(reach, 1e-6) ** 2)
        onward = gait.drift * (distance - self.gone(base))
        model = model._replace(gradient=model.gradient + toll * onward)
        free = low < high
        deepest = np.maximum(survey.steps.least(base), -4)
        least = np.where(free, np.maximum(low - base.at, deepest), low - base.at)
        most = np.where(free, np.minimum(high - base.at, 4), least)
        step = model.best_step(least, most)
        if (stopped := free & (step <= least)).any():
            # The straight step may pass a limit that the bent one does not.
            spared = survey.steps.bent(base, step, survey.lower, survey.upper) - step
            if (spared[stopped] > 0).any():
                step = model.best_step(least - free * np.maximum(spared, 0), most)
        return step

    def _share(self, base: Point, step: Array) -> float:
        """How much of a `step` is expected to reach the end; at most, all of it."""
        slope, curvature = step @ base.gradient, step @ base.information @ step
        square = slope**2 + 2 * curvature * self.survey.margin(base)
        if square <= 0 or curvature <= 0:
            return 1.0
        return min(max(float((slope + np.sqrt(square)) / curvature), 0.2), 1)

    def _stepped(
        self, base: Point, step: Array, limits: tuple[Array, Array], tries: int
    ) -> Search[tuple[Array, Point]]:
        """Take a step, or as much of it as stays on the ridge."""
        survey = self.survey
        while True:
            at = base.at + survey.steps.bent(base, step, *limits)
            tried = yield from scored(survey, at.clip(survey.lower, survey.upper))
            if (drop := survey.top - tried.value) < CLIFF or not (tries := tries - 1):
                return step, tried
            step = max(np.sqrt(FALL / drop), 0.2) * step

    def _refit(self, start: Point, length: float, bracket: _Bracket) -> Search[Peak]:
        """Refit the other coordinates after a step of some `length`."""
        survey, radius = self.survey, min(max(0.7 * length, 0.1), 1)
        before, height = SETTLING * radius, -np.inf

        def enough(point: Point, expected: Point) -> bool:
            nonlocal before, height
            if point.value == height and before < SHORT:
                bracket.precision = min(2 * bracket.precision, ROUGHEST)
            finest, height = FINEST * bracket.precision, point.value
            margin, onward = survey.margin(expected), abs(expected.at - point.at).max()
            tolerance = next(each for each, below in TOLERANCES if onward < below)
            # While the steps do not shrink, a small promise says little of what is left to gain.
            if onward > SETTLING * before:
                tolerance = finest
            before = onward
            if margin < PLAINLY:
                # Where the profile is nearly level, a small gain moves its end a long way.
                slope = abs(expected.gradient[self.index]) * min(abs(self.gone(point)), 1)
                tolerance = max(min(tolerance, bracket.precision * slope), finest)
            plain = margin - PLAINLY if margin > 0 else 0.6 * bracket.hasty * (-margin - PLAINLY)
            if margin > FALL:  # This may be the way to a better fit.
                tolerance, plain = TOLERANCES[-1][0], 0
            return expected.value - point.value < max(tolerance, plain)

        low, high = survey.lower.copy(), survey.upper.copy()
        low[self.index] = high[self.index] = start.at[self.index]
        found = yield from ascend(survey, start.at, low, high, enough, survey.steps, radius)
        if found.point.value > survey.top + SLIGHT:
            raise BetterFitFound
        return found

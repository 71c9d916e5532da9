"""What the trials say about a population's means and spreads, each without its own prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from cuelab.core.checks import Array
from cuelab.fitting.group import gaussian
from cuelab.fitting.group.members import Member
from cuelab.fitting.group.settling import State, settle
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.optimise.walk import FALL, Z

#: A mean that can be moved this many steps, such as a factor of 33, has no bound on that side.
FURTHEST = 3.5
MOST_STEPS = 10
#: The log spreads that are tried, in standard errors from the best.
GRID = 1.5 * np.sinh(np.linspace(-2.4, 2.4, 21))


class End(NamedTuple):
    """One end of a mean's interval."""

    #: Infinite if the trials set no bound.
    place: float
    #: How far the mean was moved, and how far each subject's estimates (subjects, axes) then were.
    distance: float
    shifts: Array


class SpreadProfile(NamedTuple):
    """A spread's interval, and what follows from not knowing it."""

    low: float
    high: float
    #: The log of the posterior's integral over the log spread, relative to its peak.
    log_width: float
    #: The factor by which it changes each subject's posterior variances (subjects, axes).
    widening: Array


def end_of_mean(members: Sequence[Member], best: State, index: int, side: int) -> End:
    """Move a mean, and refit everything else to the trials, until they rule it out.

    The curvature at the peak would not do: it hides a ridge that bends, or a side that levels off.
    """
    freedom = max(sum(index in each.own for each in members) - 1, 1)
    # This cut gives about Student's interval when each subject's value is known exactly.
    target = np.sqrt(freedom * np.log1p(stdtrit(freedom, 0.975) ** 2 / freedom))
    origin, top = best.peak.at[index], _without_prior(best.peak, index)[0]
    inside, near, far = best, 0.0, np.inf
    distance = min(target * _error(best.peak, index), 0.7)
    for _ in range(MOST_STEPS):
        start = inside.peak.at.copy()
        start[index] = origin + side * distance
        peak = gaussian.best_population(inside.quadratics, start, 1, index)
        state = settle(members, State(inside.clouds, peak), 0.2, 6, index)
        height, slope = _without_prior(state.peak, index)
        z = np.sqrt(2 * max(top - height, 1e-9))
        onward = (target - z) * z / (-side * slope) if side * slope < 0 else np.inf
        shifts = state.beliefs.mean - best.beliefs.mean
        if z < target:
            inside, near, top = state, distance, max(top, height)
        else:
            far = distance
        guess = distance + onward
        if abs(target - z) < 0.5 and abs(onward) < 0.25 * distance and near <= guess <= far:
            break
        if near >= FURTHEST:
            return End(side * np.inf, distance, shifts)
        if np.isinf(far):
            guess = min(guess, 2 * distance + 0.5, FURTHEST)
        elif not near + 0.1 * (far - near) < guess < far - 0.1 * (far - near):
            guess = (near + far) / 2
        if far - near < 0.2 * distance:
            break
        distance = guess
    return End(origin + side * guess, guess, shifts * guess / distance)


def rough_end(best: State, index: int, side: int) -> End:
    """The same from the quadratics alone: only good enough to show that they set no bound."""
    start = best.peak.at.copy()
    start[index] += side * FURTHEST
    peak = gaussian.best_population(best.quadratics, start, held=index)
    shifts = gaussian.beliefs(best.quadratics, peak.at).mean - best.beliefs.mean
    if _without_prior(best.peak, index)[0] - _without_prior(peak, index)[0] < FALL:
        return End(side * np.inf, FURTHEST, shifts)
    return End(best.peak.at[index], 0, 0 * shifts)


def spread_of(best: State, axis: int) -> SpreadProfile:
    """Move a spread over all that is plausible, and refit everything else to the quadratics."""
    quadratics, centre, half = best.quadratics, best.beliefs, len(best.peak.at) // 2
    index, middle = half + axis, len(GRID) // 2
    tried = best.peak.at[index] + min(_error(best.peak, index), 0.7) * GRID
    peaks = {middle: best.peak}
    for step in [*range(middle + 1, len(GRID)), *range(middle - 1, -1, -1)]:
        start = peaks[step - np.sign(step - middle)].at.copy()
        start[index] = tried[step]
        peaks[step] = gaussian.best_population(quadratics, start, held=index)
    ordered = [peaks[step] for step in range(len(GRID))]
    # The means are integrated out. At their best values, a spread would come out too small.
    volumes = np.array([log_width_of_means(peak) for peak in ordered])
    volumes -= volumes[middle]
    likelihoods = np.array([_without_prior(peak, index)[0] for peak in ordered]) + volumes
    masses = np.array([peak.value for peak in ordered]) + volumes + np.log(np.gradient(tried))
    found = [gaussian.beliefs(quadratics, peak.at) for peak in ordered]
    squares = [_variances(each) + (each.mean - centre.mean) ** 2 for each in found]
    widening = np.tensordot(softmax(masses), squares, 1) / _variances(centre)
    log_width = float(np.logaddexp.reduce(masses)) - best.peak.value
    low, high = _crossings(tried, likelihoods, FALL)
    if np.isfinite(high):
        # A variance's estimate is skewed. With this further cut, the upper end is that of the χ²
        # interval when each subject's value is known exactly.
        skew = 2 / 3 * np.interp(high, tried, [_error(peak, index) for peak in ordered])
        high = _crossings(tried, likelihoods, (Z + skew) ** 2 / 2)[1]
    low, high = np.exp([low, high])
    return SpreadProfile(low, high, log_width, widening)


def pulls(best: State) -> Array:
    """How far each subject moves each mean (subjects, axes), in the mean's standard errors.

    Over the subjects, the sum of the products of two means' pulls is their errors' correlation.
    """
    means, spreads = gaussian.split(best.peak.at)
    covariance = np.linalg.inv(best.peak.information[: len(means), : len(means)])
    moves = (best.beliefs.mean - means) / spreads**2 @ covariance
    moves -= moves.mean(axis=0)
    # Subjects who happen to scatter less than the model expects do not show a high correlation.
    expected = covariance.diagonal() * (1 - 1 / len(moves))
    return moves / np.sqrt(np.maximum((moves**2).sum(axis=0), expected))


def log_width_of_means(peak: Point) -> float:
    """The log of the posterior's integral over the means, relative to its peak."""
    half = len(peak.at) // 2
    return -float(np.linalg.slogdet(peak.information[:half, :half] / (2 * np.pi))[1]) / 2


def _variances(found: gaussian.Beliefs) -> Array:
    return found.covariance.diagonal(axis1=1, axis2=2)


def _crossings(places: Array, heights: Array, fall: float) -> list[float]:
    """The outermost places at which a profile has fallen enough, or infinity if it has not."""
    z, target = np.sqrt(heights.max() - heights), np.sqrt(fall)
    inside = np.flatnonzero(z < target)
    return [
        float(np.interp(target, z[[last, last + side]], places[[last, last + side]]))
        if 0 <= last + side < len(places)
        else side * np.inf
        for last, side in ((inside[0], -1), (inside[-1], 1))
    ]


def _without_prior(peak: Point, index: int) -> tuple[float, float]:
    """The height and the slope along one number, with that number's prior taken out."""
    prior = gaussian.log_prior(peak.at)
    height = peak.value - prior.value[index]
    return float(height), float(peak.gradient[index] - prior.gradient[index])


def _error(peak: Point, index: int) -> float:
    return float(np.sqrt(np.linalg.inv(peak.information)[index, index]))

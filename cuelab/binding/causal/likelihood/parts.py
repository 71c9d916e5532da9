"""The parts of a line that buttons, choices and `same` allow, and Gaussian integrals over them.

Each integral is a signed sum of one function at the parts' ends, for many lines at once.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import hermite_e, polynomial
from scipy.special import erfcx, factorial

from cuelab.binding.causal import tape
from cuelab.binding.causal.likelihood.quadrature import REACH, hermite
from cuelab.binding.causal.tape import Value, plain
from cuelab.core.checks import Array

#: Parabolas on this many pieces of each unit give a Gaussian's tail to 1 part in 10⁸.
PIECES = 128
#: Far from its nodes a polynomial may be wild. It changes a part's mass by this factor at most.
MOST_CHANGE = 10


class Interval(NamedTuple):
    """What lies within `ends` that start and stop a part by turns; or else `outside` that."""

    ends: Sequence[Value]
    outside: Value = False

    @classmethod
    def between(cls, low: Value, high: Value, reach: Array | float) -> "Interval":
        """From `low` to `high`. If one of each pair is beyond `reach`, it is left out."""
        above = plain(high) > reach
        if (above | (plain(low) < -reach)).all():
            return cls((tape.where(above, low, high),), outside=~above)
        return cls((low, high), outside=np.zeros_like(above))


class Parts:
    """What some intervals have in common."""

    def __init__(self, intervals: Sequence[Interval]) -> None:
        self.intervals = intervals

    def mass(self, centre: Array | None = None, sd: Value = 1.0) -> Value:
        """The probability of the parts under a Gaussian, accurate in both tails."""
        ends, _, mass, slopes = self._at_ends(centre, sd)
        return tape.jointly(mass, ends, lambda gradient: list(slopes * (gradient / sd)))

    def integral(self, heights: Value, centre: Array, sd: Array) -> Value:
        """The same, weighted by the polynomial that has `heights` at Gauss–Hermite's nodes."""
        ends, z, mass, slopes = self._at_ends(centre, sd)
        primitive, values = _from_heights(len(plain(heights)))
        moments, power = np.empty_like(plain(heights)), slopes.copy()
        moments[0] = mass
        for moment in moments[1:]:
            power.sum(axis=0, out=moment)
            power *= z
        terms = _mixed(primitive, plain(heights))
        flat, exact = terms[0] * mass, np.einsum("i...,i...->...", terms, moments)
        result = np.minimum(np.maximum(exact, flat / MOST_CHANGE), flat * MOST_CHANGE)

        def backward(gradient: Array) -> list[Array]:
            # Where the bound holds, the polynomial counts as a constant.
            free = gradient * (result == exact)
            held = (gradient - free) * result / (flat + 1e-300)
            per_term, powers = moments * free, _mixed(values, plain(heights))
            per_term[0] += held * mass
            powers *= free
            powers[0] += held * terms[0]
            per_end = powers[-1] * z
            for coefficient in powers[-2:0:-1]:
                per_end += coefficient
                per_end *= z
            per_end += powers[0]
            per_end *= slopes
            per_end /= sd
            return [_mixed(primitive.T, per_term), *per_end]

        return tape.jointly(result, [heights, *ends], backward)

    def _at_ends(self, centre: Array | None, sd: Value) -> tuple[list[Value], Array, Array, Array]:
        """The ends; their standard scores; the mass; and its derivative with respect to each."""
        ends = [end for interval in self.intervals for end in interval.ends]
        z = np.empty((len(ends), *np.broadcast(*map(plain, ends)).shape))
        for row, end in zip(z, ends, strict=True):
            row[:] = plain(end)
        signs, endless = self._signs(z)
        if centre is not None:
            z -= centre
            z /= sd
        z.clip(-REACH, REACH, out=z)
        slopes = np.square(z)
        slopes *= -0.5
        np.exp(slopes, out=slopes)
        slopes *= signs * (1 / tape.ROOT_TWO_PI)
        # The whole numbers are summed apart, so that they do not swamp the tails.
        whole = (signs * (z >= 0)).sum(axis=0, dtype=np.int8) + endless
        return ends, z, whole + np.einsum("i...,i...->...", slopes, _tail_ratio(z)), slopes

    def _signs(self, ends: Array) -> tuple[Value, Value]:
        """For each end, 1 if a part stops there, −1 if one starts, and otherwise 0.

        Also whether the last part has no end.
        """
        signs, endless, first = np.ones(ends.shape, np.int8), True, 0
        for own, outside in self.intervals:
            last = first + len(own)
            signs[first:last:2] *= -1
            signs[first:last] *= np.where(outside, np.int8(-1), np.int8(1))
            if len(own) == 2:
                signs[first:last] *= ends[first] < ends[first + 1]
            # Of two ends that tie, the earlier counts as the lower.
            for others, past in ((slice(first), np.greater), (slice(last, None), np.greater_equal)):
                if len(x := ends[others]):
                    signs[others] *= _within([past(x, end) for end in ends[first:last]], outside)
            endless, first = endless & (outside != (len(own) % 2 == 1)), last
        return signs, endless


def _within(passed: list[Value], outside: Value) -> Value:
    """1 for the places that an interval holds and 0 for others, from which ends they are past."""
    if len(passed) <= 2:
        return (passed[0] & ~passed[1] if passed[1:] else passed[0]) != outside
    # As a signed count, ends in the wrong order spoil only what lies between them.
    depth = sum(passed[::2]) - sum(passed[1::2])
    return np.where(outside, 1 - depth, depth)


def _mixed(matrix: Array, rows: Array) -> Array:
    return (matrix @ rows.reshape(len(rows), -1)).reshape(rows.shape)


@cache
def _from_heights(order: int) -> tuple[Array, Array]:
    """Matrices that take a polynomial f from its heights at the nodes to its coefficients.

    The second gives those of f. The first gives c and p, for which ∫ φ f = c Φ + φ p.
    """
    nodes, weights = hermite(order)
    series = (hermite_e.hermevander(nodes, order - 1) / factorial(range(order))).T * weights
    powers = np.zeros((order, order))
    for degree in range(order):
        powers[: degree + 1, degree] = hermite_e.herme2poly([0] * degree + [1])
    # The integral of φ Heₖ is −φ Heₖ₋₁.
    return np.vstack([series[:1], -powers[:-1, :-1] @ series[1:]]), powers @ series


@cache
def _parabolas() -> Array:
    starts = np.arange(-REACH * PIECES, REACH * PIECES + 1)
    places = np.array([0, 0.5, 1])
    ratios = np.sqrt(np.pi / 2) * erfcx(abs(starts + places[:, None]) / (PIECES * np.sqrt(2)))
    return polynomial.polyfit(places, np.where(starts < 0, ratios, -ratios), 2)


def _tail_ratio(z: Array) -> Array:
    """``(Φ(z) − [z ≥ 0]) / φ(z)``, from a table of SciPy's, whose Φ takes four times as long."""
    constant, linear, quadratic = _parabolas()
    place = z * PIECES
    start = np.floor(place)
    place -= start
    start += REACH * PIECES
    piece = start.astype(np.intp)
    ratio = quadratic.take(piece, mode="clip")
    ratio *= place
    ratio += linear.take(piece, mode="clip")
    ratio *= place
    ratio += constant.take(piece, mode="clip")
    return ratio

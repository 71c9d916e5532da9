"""Gaussian integrals over the parts of a line, against SciPy."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from scipy.integrate import quad
from scipy.special import ndtr
from scipy.stats import norm

from cuelab.binding.causal import tape
from cuelab.binding.causal.likelihood.parts import MOST_CHANGE, Interval, Parts
from cuelab.binding.causal.likelihood.quadrature import hermite

# Whole and half numbers, so that ends often tie.
END = st.integers(-6, 6).map(lambda x: x / 2)
# Two ends in the wrong order are an empty interval. A line that folds has more.
ENDS = st.lists(END, min_size=1, max_size=2) | st.lists(END, min_size=3, max_size=6).map(sorted)
INTERVALS = st.lists(st.tuples(ENDS, st.booleans()), min_size=1, max_size=3)
CENTRE, SD = np.array([0.3]), np.array([1.4])


def parts_of(intervals):
    return Parts([Interval(np.array(ends)[:, None], outside) for ends, outside in intervals])


def naive(intervals, weight):
    def allowed(x):
        def inside(ends):
            return any(a < x < b for a, b in zip(ends[::2], [*ends[1::2], np.inf], strict=False))

        return all(inside(ends) != outside for ends, outside in intervals)

    def density(x):
        return norm.pdf(x, CENTRE[0], SD[0]) * weight((x - CENTRE[0]) / SD[0])

    marks = sorted({-20, 20}.union(*(ends for ends, _ in intervals)))
    return sum(quad(density, a, b)[0] for a, b in pairwise(marks) if allowed((a + b) / 2))


def test_both_tails_keep_their_relative_accuracy():
    ends = np.linspace(-35.9, 35.9, 100_001)
    np.testing.assert_allclose(Parts([Interval([ends])]).mass(), ndtr(-ends), rtol=2e-8)
    np.testing.assert_allclose(Parts([Interval([ends], True)]).mass(), ndtr(ends), rtol=2e-8)


@given(INTERVALS)
def test_mass_and_integral_match_adaptive_quadrature(intervals):
    parts, weight = parts_of(intervals), Polynomial([1, 0.1, 0.05, -0.004])
    heights = weight(hermite(4)[0])[:, None]
    assert parts.mass(CENTRE, SD) == pytest.approx(naive(intervals, np.ones_like), abs=1e-7)
    assert parts.integral(heights, CENTRE, SD) == pytest.approx(naive(intervals, weight), abs=1e-7)


@pytest.mark.parametrize("end", [0.5, 12])
def test_the_derivatives_are_those_of_the_value(end):
    def log_integral(rows):
        parts = Parts([Interval(rows[:1]), Interval(rows[1:3], outside=True)])
        return np.log(parts.integral(tape.stack(rows[3:]), CENTRE, SD))

    at = np.array([end, end + 0.5, end + 1, 1, 0.9, 0.7, 0.2])[:, None]
    steps = 1e-4 * np.eye(len(at))[..., None]
    rises = [log_integral(at + step) - log_integral(at - step) for step in steps]
    found = tape.differentiated(log_integral, at)[1]
    np.testing.assert_allclose(found, np.divide(rises, 2e-4), rtol=1e-3, atol=1e-5)


def test_a_polynomial_that_turns_negative_leaves_some_mass():
    parts, heights = parts_of([([12.0], False)]), np.array([[1], [0.9], [0.7], [0.2]])
    expected = hermite(4)[1] @ heights * parts.mass(CENTRE, SD) / MOST_CHANGE
    np.testing.assert_allclose(parts.integral(heights, CENTRE, SD), expected)

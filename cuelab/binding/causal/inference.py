"""The causal-inference observer's formulas (Eq. 5.4–5.6), for the book and for fitting alike.

Both estimates are linear in the two measurements, and the log odds of one cause are a constant plus
the product of two linear functions. Positions are measured from the prior's mean. Any number here
may be an array over trials, or be traced for its derivatives. An infinite noise is an absent cue.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from cuelab.binding.causal import tape
from cuelab.binding.causal.tape import Value, plain
from cuelab.core import checks
from cuelab.core.checks import Array

STRATEGIES = ("averaging", "selection", "matching")

#: One value for each cue: a point or a direction in the plane, or the weights of a linear function.
Pair = tuple[Value, Value]


def inner(a: Pair, b: Pair) -> Value:
    return a[0] * b[0] + a[1] * b[1]


class Gate(NamedTuple):
    """The log odds of one cause, ``height + first × second``: 0 on the arms of a hyperbola."""

    height: Value
    first: Pair
    second: Pair

    def log_odds(self, x: Pair) -> Value:
        return self.height + inner(self.first, x) * inner(self.second, x)

    def axes(self, first: Value = 1.0, second: Value = 1.0) -> tuple[Pair, Pair]:
        """`along` and `across`, for which the log odds are ``height + along² − across²``.

        The factors may be rescaled by any two numbers whose product is 1.
        """
        first, second = first / 2, second / 2
        a, b = [first * x for x in self.first], [second * x for x in self.second]
        return (a[0] + b[0], a[1] + b[1]), (a[0] - b[0], a[1] - b[1])

    def facing(self, direction: Pair) -> tuple[Pair, Pair, Value]:
        """The `axes` with `along` constant in `direction`, and the slope of `across` in it.

        The direction must cross the gate, as any does that raises one cue and not the other.
        """
        rise, fall = inner(self.first, direction), -inner(self.second, direction)
        slope = np.sqrt(rise * fall)
        return *self.axes(slope / rise, slope / fall), slope

    def on_line(self, x: Pair, direction: Pair) -> "Parabola":
        """The log odds at `x` plus multiples of a `direction` that crosses the gate."""
        rise, fall = inner(self.first, direction), -inner(self.second, direction)
        return Parabola(
            self.height, rise * fall, inner(self.first, x) / -rise, inner(self.second, x) / fall
        )


class Parabola(NamedTuple):
    """Log odds of ``height + curvature × (x − a) × (b − x)``. In this form nothing cancels."""

    height: Value
    curvature: Value
    a: Value
    b: Value

    def at(self, x: Array) -> Array:
        return self.height + self.curvature * (x - self.a) * (self.b - x)

    def above(self, threshold: float) -> tuple[Value, Value]:
        """The interval in which the log odds pass `threshold`. It shrinks to their peak."""
        middle, margin = (self.a + self.b) / 2, (self.height - threshold) / self.curvature
        half = tape.root(np.square(self.a - middle) + margin)
        outer, shut = middle + half * np.copysign(1.0, plain(middle)), plain(half) == 0
        # The other root would cancel, so take it from the product of the two.
        near = tape.where(shut, outer, (self.a * self.b - margin) / tape.where(shut, 1.0, outer))
        return np.minimum(near, outer), np.maximum(near, outer)


class Weights(NamedTuple):
    """What each measurement counts for in its own separate estimate, and in the fused one."""

    separate: Pair
    fused: Pair


def weights(noise: Pair, prior_sd: Value) -> Weights:
    first, second = _reliabilities(noise, prior_sd)
    total = 1 + first + second
    return Weights((first / (1 + first), second / (1 + second)), (first / total, second / total))


def posterior_sds(noise: Pair, prior_sd: Value) -> tuple[Pair, Value]:
    """The standard deviations of the separate posteriors, and that of the fused one."""
    first, second = _reliabilities(noise, prior_sd)
    sds = [prior_sd / np.sqrt(1 + each) for each in (first, second, first + second)]
    return (sds[0], sds[1]), sds[2]


def bayesian_gate(noise: Pair, prior_sd: Value, prior_log_odds: Value) -> Gate:
    """Eq. 5.6. One cause only adds a correlation ρ between the measurements: docs/likelihood.md."""
    first, second = _reliabilities(noise, prior_sd)
    excess = first * second / (1 + first + second)  # ρ² / (1 − ρ²)
    shared = np.sqrt(first / (1 + first)), np.sqrt(second / (1 + second))
    correlation, unshared = shared[0] * shared[1], 1 / np.sqrt(1 + excess)
    size = np.sqrt(correlation * (1 + unshared) / 2) / (unshared * prior_sd)
    own, lean = (size * shared[0], size * shared[1]), -correlation / (1 + unshared)
    height = prior_log_odds + np.log1p(excess) / 2
    return Gate(height, (own[0], lean * own[1]), (lean * own[0], own[1]))


def criterion_gate(criterion: Value) -> Gate:
    """Open where the measurements are within the `criterion` of each other."""
    return Gate(np.square(criterion), (1.0, -1.0), (-1.0, 1.0))


class Explanations(NamedTuple):
    """The estimates (..., 2) that go with one cause and with two."""

    fused: Array
    separate: Array

    def blend(self, weight: Value) -> Array:
        """The estimates with a `weight` (...) on one cause."""
        share = np.expand_dims(weight, -1)
        return share * self.fused + (1 - share) * self.separate

    def outcomes(self, strategy: str, log_odds: Array) -> list[tuple[Array, Array, Any]]:
        """What a strategy may do: each chance, with its estimates and whether it says "same"."""
        if checks.one_of("strategy", strategy, STRATEGIES) == "matching":
            common = expit(log_odds)
            return [(common, self.fused, np.True_), (1 - common, self.separate, np.False_)]
        same = log_odds > 0
        if strategy == "averaging":
            return [(np.ones(()), self.blend(expit(log_odds)), same)]
        return [(np.ones(()), np.where(same[..., None], self.fused, self.separate), same)]


def explain(x: Pair, weights: Weights, prior_mean: float) -> Explanations:
    """The estimates for measurements `x`, with the prior's mean added back."""
    separate = np.stack([w * each for w, each in zip(weights.separate, x, strict=True)], axis=-1)
    fused = np.stack([prior_mean + inner(weights.fused, x)] * 2, axis=-1)
    return Explanations(fused, prior_mean + separate)


def _reliabilities(noise: Pair, prior_sd: Value) -> Pair:
    """The cues' precisions, as multiples of the prior's."""
    return np.square(prior_sd / noise[0]), np.square(prior_sd / noise[1])

"""Models that give either the fused or the separate estimates, and never a blend.

Within a branch the estimates are linear, so continuous reports update the measurements' Gaussian in
closed form. What is left is the chance that the gate picks that branch. The plane is split into two
independent coordinates: across the gate the integral is a difference of Φ, and only the other
coordinate needs nodes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Gate, Pair, inner
from cuelab.binding.causal.likelihood import quadrature
from cuelab.binding.causal.likelihood.geometry import Answers, Setting
from cuelab.binding.causal.likelihood.parts import Interval, Parts
from cuelab.binding.causal.likelihood.quadrature import FAR, REACH, Limits, gaussian_rule, overlap
from cuelab.binding.causal.tape import Value, expit, plain
from cuelab.core.checks import Array

ORDER = 16
#: A drawn gate's nodes: along it; and across it, while the log odds change slower than each bound.
ALONG_ORDER, ACROSS_ORDERS = 12, ((4, 24), (6.5, 64), (np.inf, 160))
#: An edge that is steeper falls between any nodes, and is all but that of a hard gate.
HARD = 14


class Coordinate(NamedTuple):
    """A Gaussian coordinate of the measurements, given the reports about it."""

    mean: Value
    sd: Value
    #: The log density of those reports.
    evidence: Value = 0.0
    #: Where buttons and choices say that it lay, in standard deviations from its mean.
    limits: Limits | None = None

    def log_likelihood(self) -> Value:
        if self.limits is None:
            return self.evidence
        return self.evidence + quadrature.log(Parts([Interval(self.limits)]).mass())


class Plane(NamedTuple):
    """The measurements as ``centre + outer × o + inner × i``, for standard Gaussians o and i."""

    centre: Pair
    outer: Pair
    inner: Pair
    outer_limits: Limits | None
    inner_limits: Limits | None


def lone(setting: Setting, answers: Answers, cue: int) -> Value:
    """Log likelihood of the responses to a cue that is combined with the prior alone."""
    return _measurement(setting, answers, cue).log_likelihood()


def segregation(setting: Setting, answers: Answers) -> Value:
    impossible = quadrature.IMPOSSIBLE if answers.same else 0.0
    return lone(setting, answers, 0) + lone(setting, answers, 1) + impossible


def fusion(setting: Setting, answers: Answers) -> Value:
    impossible = quadrature.IMPOSSIBLE if answers.same is False else 0.0
    return _fused_estimate(setting, answers).log_likelihood() + impossible


def gated(setting: Setting, answers: Answers, gate: Gate, soft: bool = False) -> Value:
    """Log likelihood when the gate picks the branch: by its sign, or if `soft` by a draw."""
    chance = _chance_of_drawing if soft else _chance_of_passing
    terms = []
    for common, branch in ((True, _fused_plane), (False, _separate_plane)):
        if answers.same in (None, common):
            evidence, plane = branch(setting, answers, gate)
            terms.append(evidence + chance(plane, gate, common))
    return np.logaddexp(*terms) if len(terms) == 2 else terms[0]


def _given(
    prior: Coordinate, slope: Value, answers: Answers, cues: Sequence[int], motor_sd: Value
) -> Coordinate:
    """Update a coordinate with the responses about `cues`, whose estimate is `slope` times it."""
    mean, sd, evidence, limits = prior
    for cue in cues:
        if (report := answers.reports[cue]) is not None:
            spread, surprise = np.hypot(slope * sd, motor_sd), report - slope * mean
            evidence = evidence + quadrature.log_normal(surprise, spread)
            mean = mean + slope * np.square(sd / spread) * surprise
            sd = sd * motor_sd / spread
    for cue in cues:
        if (ends := answers.limits[cue]) is not None:
            limits = overlap(limits, ((ends[0] / slope - mean) / sd, (ends[1] / slope - mean) / sd))
    return Coordinate(mean, sd, evidence, limits)


def _measurement(setting: Setting, answers: Answers, cue: int) -> Coordinate:
    prior = Coordinate(setting.mean[cue], setting.noise[cue])
    return _given(prior, setting.weights.separate[cue], answers, [cue], setting.motor_sd)


def _fused_estimate(setting: Setting, answers: Answers) -> Coordinate:
    weights = setting.weights.fused
    sd = np.hypot(weights[0] * setting.noise[0], weights[1] * setting.noise[1])
    prior = Coordinate(inner(weights, setting.mean), sd)
    return _given(prior, 1.0, answers, [0, 1], setting.motor_sd)


def _fused_plane(setting: Setting, answers: Answers, gate: Gate) -> tuple[Value, Plane]:
    """The fused estimate is independent of the difference between the measurements."""
    estimate, weights = _fused_estimate(setting, answers), setting.weights.fused
    total = weights[0] + weights[1]
    shift = (estimate.mean - inner(weights, setting.mean)) / total
    centre = setting.mean[0] + shift, setting.mean[1] + shift
    step, apart = estimate.sd / total, np.hypot(*setting.noise) / total
    across = weights[1] * apart, -weights[0] * apart
    return estimate.evidence, Plane(centre, (step, step), across, estimate.limits, None)


def _separate_plane(setting: Setting, answers: Answers, gate: Gate) -> tuple[Value, Plane]:
    """The measurement that moves the gate less gets the nodes, as its integrand is the smoother."""
    first, second = (_measurement(setting, answers, cue) for cue in (0, 1))
    _, tilt = tape.all_plain(gate).axes()
    swap = plain(first.sd) * tilt[0] > -plain(second.sd) * tilt[1]
    outer, across = (first.sd * ~swap, second.sd * swap), (first.sd * swap, second.sd * ~swap)
    limits: list[Limits | None] = [None, None]
    if first.limits is not None or second.limits is not None:
        a, b = first.limits or (-FAR, FAR), second.limits or (-FAR, FAR)
        limits = [
            (tape.where(second_cue, b[0], a[0]), tape.where(second_cue, b[1], a[1]))
            for second_cue in (swap, ~swap)
        ]
    plane = Plane((first.mean, second.mean), outer, across, *limits)
    return first.evidence + second.evidence, plane


def _chance_of_passing(plane: Plane, gate: Gate, common: bool) -> Value:
    """Log probability of lying within the limits, and inside the gate or else outside it."""
    *axes, slope = gate.facing(plane.inner)
    along, across = ([inner(line, x) for x in (plane.centre, plane.outer)] for line in axes)
    count = len(plain(slope))
    allowed = plane.inner_limits and Interval.between(*plane.inner_limits, REACH)
    limits = allowed.ends if allowed else ()
    cuts = _cuts(plain(gate.height), _plain(along), _plain(across), plain(slope), limits)
    low, high = overlap((cuts[:-1], cuts[1:]), plane.outer_limits or (-FAR, FAR))
    pieces = np.flatnonzero(plain(high) > plain(low))
    trial = pieces % count

    def of(x: Value) -> Value:
        return tape.take(x, trial)

    nodes, weights, share = gaussian_rule((tape.take(low, pieces), tape.take(high, pieces)), ORDER)
    half = tape.root(of(gate.height) + np.square(of(along[0]) + of(along[1]) * nodes))
    half = half / of(slope)
    middle = -of(across[0] / slope) - of(across[1] / slope) * nodes
    intervals = [Interval((middle - half, middle + half), outside=not common)]
    if allowed:
        intervals.append(Interval([*map(of, limits)], of(allowed.outside)))
    chance = share * tape.dot(weights, Parts(intervals).mass())
    return quadrature.log(tape.sum_by(trial, chance, count))


def _cuts(
    height: Array, along: Pair, across: Pair, slope: Array, inner_limits: Sequence[Value]
) -> Array:
    """The sorted values of the outer coordinate at which its integrand bends or climbs steeply.

    They are where the gate closes, where its edge crosses an inner limit, and where an edge that
    is steep sweeps over the middle of the inner coordinate.
    """
    ends = np.full_like(height, FAR)
    cuts = [-ends, ends]
    if along[1].any():  # A criterion never closes.
        waist, rate = tape.root(-height), np.where(along[1] == 0, 1 / FAR, along[1])
        cuts += [(-waist - along[0]) / rate, (waist - along[0]) / rate]
    steep = abs(along[1]) + abs(across[1]) > 1.2 * slope
    for level in (np.where(steep, 0, FAR), *map(plain, inner_limits)):
        # The roots of a o² + 2 b o + c, in the form that stays accurate when a is zero.
        offset = across[0] + slope * level.clip(-REACH, REACH)
        a, b = along[1] ** 2 - across[1] ** 2, along[0] * along[1] - offset * across[1]
        c = height + along[0] ** 2 - offset**2
        q = -b - np.copysign(tape.root(b * b - a * c), b)
        real = (b * b > a * c) & (abs(level) < REACH)
        cuts += [
            np.divide(q, a, out=ends.copy(), where=real & (a != 0)),
            np.divide(c, q, out=ends.copy(), where=real),
        ]
    edges = np.sort(cuts, axis=0)
    return np.where(abs(edges) > REACH, np.sign(edges) * FAR, edges)


def _chance_of_drawing(plane: Plane, gate: Gate, common: bool) -> Value:
    """Log probability of lying within the limits, and of drawing that branch."""
    *axes, slope = gate.facing(plane.inner)
    outer, outer_weights, outer_share = gaussian_rule(plane.outer_limits, ALONG_ORDER)
    along, across = (inner(line, plane.centre) + inner(line, plane.outer) * outer for line in axes)
    crest = gate.height + np.square(along)
    # How fast the log odds change at the gate's edge, on each trial's middle line, if it is near.
    half, rate = tape.root(plain(crest)[ALONG_ORDER // 2]), plain(slope)
    near = abs(abs(plain(across)[ALONG_ORDER // 2]) - half) < 4 * rate
    steepness = 2 * half * rate * near
    steepest = steepness.max(initial=0, where=steepness < HARD)
    order = next(order for bound, order in ACROSS_ORDERS if steepest < bound)
    nodes, weights, share = gaussian_rule(plane.inner_limits, order)
    fall = np.square(across + tape.between_axes(slope * nodes))
    chance = tape.dot(weights, expit(crest - fall if common else fall - crest))
    drawn = quadrature.log(outer_share * share * tape.dot(outer_weights, chance))
    if (hard := steepness >= HARD).any():
        return tape.where(hard, _chance_of_passing(plane, gate, common), drawn)
    return drawn


def _plain(pair: Sequence[Value]) -> Pair:
    return plain(pair[0]), plain(pair[1])

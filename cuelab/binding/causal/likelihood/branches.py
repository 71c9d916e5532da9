"""Models that give either the fused or the separate estimates, and never a blend.

Within a branch the estimates are linear, so continuous reports update the measurements' Gaussian in
closed form. What is left is the chance that the gate picks that branch. The plane is split into two
independent coordinates: across the gate the integral is a difference of Φ, and only the other
coordinate needs nodes.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Gate, Pair, inner
from cuelab.binding.causal.likelihood import quadrature
from cuelab.binding.causal.likelihood.geometry import Answers, Setting
from cuelab.binding.causal.likelihood.parts import Interval, Parts
from cuelab.binding.causal.likelihood.quadrature import FAR, Limits, gaussian_rule, overlap
from cuelab.binding.causal.tape import Value, expit, plain
from cuelab.core.checks import Array

# docs/likelihood.md gives the reason for each number.
#: The nodes on each piece, for a hard gate; and each way, for a drawn one that is steep.
ORDER, STEEP_ORDER = 16, 24
#: A drawn gate's nodes: along it; and across it, while the log odds change slower than each bound.
ALONG_ORDER, ACROSS_ORDERS = 12, ((3.7, 24), (np.inf, 64))
#: It is steep if they change faster than the first across it, or its chance jumps by the second
#: between two nodes along it, in standard scores.
STEEP_ACROSS, STEEP_ALONG = 6.5, 0.9
#: An edge that sweeps the inner coordinate faster than each rate is cut where it passes that place.
SWEEPS = ((1.2, 0), (4, -3), (4, 3))
#: If the gate's middle is this many deviations away, its edges are found from its two factors.
CANCELLING = 1e6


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
    reach: float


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
            terms.append(evidence + quadrature.log(chance(plane, gate, common)))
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
    plane = Plane(centre, (step, step), across, estimate.limits, None, setting.reach)
    return estimate.evidence, plane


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
    plane = Plane((first.mean, second.mean), outer, across, limits[0], limits[1], setting.reach)
    return first.evidence + second.evidence, plane


def _chance_of_passing(plane: Plane, gate: Gate, common: bool, soft: bool = False) -> Value:
    """Probability of lying within the limits, and inside the gate or else outside it.

    If `soft`, the side is drawn, with nodes that crowd towards the gate's edges.
    """
    *axes, slope = gate.facing(plane.inner)
    along, across = ([inner(line, x) for x in (plane.centre, plane.outer)] for line in axes)
    count = len(plain(slope))
    allowed = plane.inner_limits and Interval.between(*plane.inner_limits, plane.reach)
    limits = allowed.ends if allowed else ()
    cuts = _cuts(*tape.all_plain((plane, gate, tuple(along), tuple(across), slope, tuple(limits))))
    low, high = overlap((cuts[:-1], cuts[1:]), plane.outer_limits or (-FAR, FAR))
    pieces = np.flatnonzero(plain(high) > plain(low))
    trial = pieces % count

    def of(x: Value) -> Value:
        return tape.take(x, trial)

    piece = tape.take(low, pieces), tape.take(high, pieces)
    nodes, weights, share = gaussian_rule(piece, STEEP_ORDER if soft else ORDER)
    crest, rate = of(gate.height) + np.square(of(along[0]) + of(along[1]) * nodes), of(slope)
    half = tape.root(crest) / rate
    middle = -of(across[0] / slope) - of(across[1] / slope) * nodes
    inside = middle - half, middle + half
    if abs(plain(middle)).max(initial=0) > CANCELLING:
        (centre, outer, direction, *_), there = tape.all_taken((plane, gate), trial)
        start = centre[0] + outer[0] * nodes, centre[1] + outer[1] * nodes
        inside = there.on_line(start, direction).above(0)
    if soft:
        chance, within = 0.0, tape.all_taken(plane.inner_limits, trial)
        for side in pairwise((-FAR, *inside, FAR)):
            places, shares, mass = gaussian_rule(overlap(within, side), STEEP_ORDER)
            fall = np.square(rate * (places - middle))
            chance += mass * _drawn(crest, fall, shares, common)
    else:
        intervals = [Interval(inside, outside=not common)]
        if allowed:
            intervals.append(Interval([*map(of, limits)], of(allowed.outside)))
        chance = Parts(intervals).mass()
    return tape.sum_by(trial, share * tape.dot(weights, chance), count)


def _cuts(
    plane: Plane, gate: Gate, along: Pair, across: Pair, slope: Array, limits: Sequence[Array]
) -> Array:
    """The sorted values of the outer coordinate at which its integrand bends or climbs steeply.

    They are where the gate closes, where its edge crosses one of the inner `limits`, and where a
    steep edge sweeps over the inner coordinate.
    """
    height, reach = gate.height, plane.reach
    ends = np.full_like(height, FAR)
    cuts = [-ends, ends]
    if along[1].any():  # A criterion never closes.
        waist, rate = tape.root(-height), np.where(along[1] == 0, 1 / FAR, along[1])
        cuts += [(-waist - along[0]) / rate, (waist - along[0]) / rate]
    # A gate that closes opens faster than its asymptotes do. Near its tip, the cut there serves.
    opening = np.sqrt(1 - height.clip(max=0) / np.maximum(abs(across[0]), 3 * slope) ** 2)
    sweep = (opening * abs(along[1]) + abs(across[1])) / slope
    levels = [np.where(sweep > least, at, FAR) for least, at in SWEEPS if sweep.max() > least]
    first, second = ([inner(factor, x) for x in plane[:3]] for factor in gate[1:])
    a = first[1] * second[1]
    for level in (*levels, *limits):
        # The roots of a o² + 2 b o + c, in the form that stays accurate when a is zero.
        f, s = (x[0] + x[2] * level.clip(-reach, reach) for x in (first, second))
        b, c = (f * second[1] + s * first[1]) / 2, height + f * s
        q = -b - np.copysign(tape.root(b * b - a * c), b)
        real = (b * b > a * c) & (abs(level) < reach)
        cuts += [
            np.divide(q, a, out=ends.copy(), where=real & (a != 0)),
            np.divide(c, q, out=ends.copy(), where=real),
        ]
    edges = np.sort(cuts, axis=0)
    return np.where(abs(edges) > reach, np.sign(edges) * FAR, edges)


def _chance_of_drawing(plane: Plane, gate: Gate, common: bool) -> Value:
    """Probability of lying within the limits, and of drawing that branch."""
    *axes, slope = gate.facing(plane.inner)
    outer, outer_weights, outer_share = gaussian_rule(plane.outer_limits, ALONG_ORDER)
    along, across = (inner(line, plane.centre) + inner(line, plane.outer) * outer for line in axes)
    crest = gate.height + np.square(along)
    rate, leap = _steepness(plain(crest), plain(across), plain(slope))
    steep = (rate > STEEP_ACROSS) | (leap > STEEP_ALONG)
    steepest = rate.max(initial=0, where=~steep)
    order = next(order for bound, order in ACROSS_ORDERS if steepest < bound)
    nodes, weights, share = gaussian_rule(plane.inner_limits, order)
    fall = np.square(across + tape.between_axes(slope * nodes))
    chance = _drawn(crest, fall, weights, common)
    drawn = outer_share * share * tape.dot(outer_weights, chance)
    if not steep.any():
        return drawn
    # Such an edge could slip between the nodes, so cut the plane as for a hard gate.
    trial = np.flatnonzero(steep)
    plane, gate = tape.all_taken((plane, gate), trial)
    cut = _chance_of_passing(plane, gate, common, soft=True)
    return drawn * ~steep + tape.sum_by(trial, cut, len(steep))


def _drawn(crest: Value, fall: Value, weights: Array, common: bool) -> Value:
    """The mean chance of drawing a branch, over nodes whose log odds are ``crest − fall``."""
    return tape.dot(weights, expit(crest - fall if common else fall - crest))


def _steepness(crest: Array, across: Array, slope: Array) -> tuple[Array, Array]:
    """How fast the log odds change at the gate's edge, on each trial's middle line, if it is near;
    and the largest change in the gate's chance from one line to the next, as a standard score."""
    middle = ALONG_ORDER // 2
    half = tape.root(crest[middle])
    rate = 2 * half * slope * (abs(abs(across[middle]) - half) < 4 * slope)
    crest, across = crest[2:-2], across[2:-2]  # The other lines weigh under 1e-4.
    # A logistic function is like a Gaussian's integral, with a standard deviation of 1.7.
    scores = (crest - np.square(across)) / np.sqrt(1.7**2 + np.square(2 * slope * across))
    scores = np.minimum(np.maximum(scores, -3), 3)
    return rate, abs(scores[1:] - scores[:-1]).max(axis=0)

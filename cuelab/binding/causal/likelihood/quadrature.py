"""Integrals against a standard Gaussian, for many trials at once, along the last axis."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import hermite_e, legendre
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from cuelab.binding.causal import tape
from cuelab.binding.causal.tape import Value, plain
from cuelab.core.checks import Array

Index = NDArray[np.intp]
Limits = tuple[Value, Value]

#: Stands for infinity in limits, where a true one would put NaN into the derivatives.
FAR = 1e12
#: Stands for the logarithm of zero, for the same reason.
IMPOSSIBLE = -1e7
TINY = 1e-280
#: Beyond this many standard deviations, a Gaussian's tail is below `TINY`.
REACH = 36.0
#: Beyond this many, its tails hold 3e-5, which a probability that is good to 1e-3 can spare.
NEARBY = 4.2


class Rule(NamedTuple):
    """How `refine` integrates a panel, and when and how it splits one."""

    #: On the interval from 0 to 1, (nodes, 1).
    nodes: Array
    weights: Array
    #: Gives the two highest Legendre coefficients, as multiples of the share that they may be of
    #: the whole integral.
    roughness: Array
    #: The pieces that a rough panel is split into, in each round. Late rounds have few panels.
    pieces: tuple[int, ...]
    #: The log of an amount that counts towards the whole, so that far less needs no accuracy.
    log_floor: float

    @classmethod
    def at(cls, nodes: Array, roughest: float, pieces: tuple[int, ...], log_floor: float) -> "Rule":
        series = np.linalg.inv(legendre.legvander(nodes, len(nodes) - 1))
        return cls((nodes[:, None] + 1) / 2, series[0], series[-2:] / roughest, pieces, log_floor)


#: Gauss–Legendre's nodes, for an integral of any size whose steps the edges foresee.
RELATIVE = Rule.at(legendre.leggauss(8)[0], 4e-2, (2, 4, 4, 4, 4, 4, 8, 0), -np.inf)
#: Gauss–Lobatto's include a panel's ends, so that no step can hide between two panels.
ABSOLUTE = Rule.at(
    np.r_[-1, legendre.Legendre.basis(12).deriv().roots(), 1], 6e-4, (4, 4, 8, 8, 8, 0), 1.0
)
#: A panel is dropped if it is this small, beside the whole integral.
_NEGLIGIBLE = 1e-5
#: Panels that lie wholly beyond this are tried only if they could matter.
_CORE = 5


def log(x: Value) -> Value:
    """The logarithm of a probability, which may be zero."""
    possible, floored = plain(x) > TINY, plain(x).clip(TINY, np.inf)
    y = np.log(floored) + IMPOSSIBLE * ~possible
    return tape.jointly(y, [x], lambda g: [g * possible / floored])


def log_normal(gap: Value, sd: Value) -> Value:
    """The log density of a Gaussian, `gap` away from its mean."""
    return -0.5 * np.square(gap / sd) - np.log(sd * tape.ROOT_TWO_PI)


def overlap(a: Limits | None, b: Limits) -> Limits:
    """What two intervals share. `None` is the whole line. In a tie, `b` has the derivative."""
    return b if a is None else (np.maximum(a[0], b[0]), np.minimum(a[1], b[1]))


def gaussian_rule(limits: Limits | None, order: int) -> tuple[Value, Array, Value]:
    """Nodes (order, ...), weights (order,) and mass (...) of a Gaussian cut off at `limits`.

    This is Gauss–Hermite's rule carried over by quantiles. Its nodes crowd towards a limit, so a
    square root there does no harm.
    """
    nodes, weights = hermite(order)
    if limits is None:
        return nodes[:, None], weights, 1.0
    side, start, signed = _span(limits)
    # The quantile function takes most of the time, and an interval of all or nothing needs none.
    size = abs(plain(signed))
    cut = np.flatnonzero((size > 0) & (size < 1 - 1e-9))
    shares = ndtr(nodes)
    quantiles = plain(start).take(cut) + plain(signed).take(cut) * shares[:, None]
    inside = quantiles.clip(TINY, 1 - 1e-15)
    moved = side.take(cut) * ndtri(inside)
    result = np.repeat(nodes[:, None], side.size, axis=1)
    result[:, cut] = moved

    def backward(gradient: Array) -> list[Array]:
        slopes = np.exp(0.5 * np.square(moved)) * (inside == quantiles)
        slopes *= gradient.reshape(order, -1).take(cut, axis=1)
        found = np.zeros((2, side.size))
        found[:, cut] = slopes.sum(axis=0), shares @ slopes
        return list(found.reshape(2, *side.shape) * (side * tape.ROOT_TWO_PI))

    result = tape.jointly(result.reshape(order, *side.shape), [start, signed], backward)
    return result, weights, side * signed


class Panels(NamedTuple):
    """Pieces of the line. Each is a part of the gap between two neighbouring edges of a trial."""

    trial: Index
    #: The edge below, as an index into the flattened edges (edges, trials).
    edge: Index
    #: Where the panel starts and how long it is, as fractions of the gap.
    start: Array
    length: Array

    def placed(self, edges: Value, rule: Rule) -> tuple[Value, Value]:
        """The nodes (nodes, panels) and the widths (panels,)."""
        below = tape.take(edges, self.edge)
        gap = tape.take(edges, self.edge + plain(edges).shape[1]) - below
        return below + gap * (self.start + self.length * rule.nodes), gap * self.length

    def only(self, chosen: Value) -> "Panels":
        return Panels._make(field[chosen] for field in self)

    def split(self, pieces: int) -> "Panels":
        place, owner = np.divmod(np.arange(pieces * len(self.trial)), len(self.trial))
        trial, edge, start, length = self.only(owner)
        return Panels(trial, edge, start + place * (length / pieces), length / pieces)


def refine(
    log_integrand: Callable[[Index, Array], tuple[Array, Array]], edges: Array, rule: Rule
) -> tuple[Panels, Array, Array]:
    """Split the gaps between sorted `edges` until the integrand is resolved, and drop empty ones.

    `log_integrand` takes the panels' trials and nodes t, and is nowhere above −t² / 2.

    It also returns whatever else is worth keeping, (..., panels). That comes back after the panels
    and the logs of their integrals.
    """
    count = edges.shape[1]
    edge = np.flatnonzero(np.diff(edges, axis=0) > 1e-9)
    panels = Panels(edge % count, edge, np.zeros(len(edge)), np.ones(len(edge)))
    distance = np.maximum(edges.take(edge), -edges.take(edge + count))
    far = distance >= _CORE
    panels, tails, distance = panels.only(~far), panels.only(far), distance[far]
    tried, kept, log_sizes = [], [], []
    peak, total = np.full(count, rule.log_floor), np.ones(count)
    for pieces in rule.pieces:
        nodes, widths = panels.placed(edges, rule)
        logs, keep = log_integrand(panels.trial, nodes)
        highest, previous = logs.max(axis=0), peak.copy()
        np.maximum.at(peak, panels.trial, highest)
        total *= np.exp(previous - peak)
        heights = np.exp(logs - highest)
        scale = widths * np.exp(highest - peak[panels.trial])
        sizes = rule.weights @ heights
        whole = total + np.bincount(panels.trial, sizes * scale, count)
        rough = np.abs(rule.roughness @ heights).sum(axis=0) * scale > whole[panels.trial]
        rough &= (highest > IMPOSSIBLE / 2) & (pieces > 0)
        total += np.bincount(panels.trial, sizes * scale * ~rough, count)
        tried.append(panels)
        kept.append(keep)
        log_sizes.append(np.where(rough, -np.inf, highest + np.log(sizes * widths)))
        panels = panels.only(rough).split(pieces or 1)
        if len(tried) == 1:
            least = peak + np.log(whole * _NEGLIGIBLE)
            matter = -0.5 * np.square(distance) - np.log(distance) > least[tails.trial]
            panels = _joined([panels, tails.only(matter)])
        if not len(panels.trial):
            break
    panels, log_size = _joined(tried), np.concatenate(log_sizes)
    used = np.flatnonzero(log_size >= _largest(panels.trial, log_size, count) + np.log(_NEGLIGIBLE))
    return panels.only(used), log_size[used], np.concatenate(kept, axis=-1).take(used, axis=-1)


def log_sum_by(trial: Index, logs: Value, weights: Array, count: int) -> Value:
    """Log of each trial's sum of ``weights @ exp(logs)``, for `logs` of (nodes, panels)."""
    peak = np.full(count, IMPOSSIBLE)
    np.maximum.at(peak, trial, plain(logs).max(axis=0, initial=IMPOSSIBLE))
    return peak + log(tape.sum_by(trial, tape.dot(weights, np.exp(logs - peak[trial])), count))


def _largest(trial: Index, values: Array, count: int) -> Array:
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, trial, values)
    return largest[trial]


def _joined(parts: list[Panels]) -> Panels:
    return Panels(*map(np.concatenate, zip(*parts, strict=True)))


def _span(limits: Limits) -> tuple[Array, Value, Value]:
    # Mirroring the upper tail avoids subtracting two numbers that are both nearly 1.
    low, high = limits
    side = np.where(plain(low) + plain(high) > 0, -1.0, 1.0)
    start = ndtr(side * low)
    return side, start, tape.where(plain(high) > plain(low), ndtr(side * high) - start, 0.0)


@cache
def hermite(order: int) -> tuple[Array, Array]:
    """Gauss–Hermite's nodes and weights for a standard Gaussian."""
    nodes, weights = hermite_e.hermegauss(order)
    return nodes, weights / weights.sum()

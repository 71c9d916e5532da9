"""Where on its lines an averaged estimate passes a limit.

It mostly does so once. On the gate's edge, far from the prior, it can fold back and pass thrice.
"""

from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.likelihood.boundary import averaged_excess, bisect
from cuelab.binding.causal.likelihood.lines import Lines
from cuelab.binding.causal.likelihood.quadrature import NEARBY, REACH, Index
from cuelab.binding.causal.tape import Value, plain
from cuelab.core.checks import Array

# docs/likelihood.md derives the method, and gives the reason for each number.
#: These leave a root within 1/128 of its bracket, and two steps of Newton's method do the rest.
HALVINGS = 6
#: Those steps gain less at a fold, or where the log odds change faster than `BENT` in a unit of u.
FINE_HALVINGS, BENT = 9, 4
#: How far single precision may misplace a root.
ROUNDING = 1e-5
#: The least slope that an estimate is taken to have, as a share of the fused and separate ones'.
FLATTEST = 1e-3
#: Whether the estimate rises or falls at each of the three passes.
DIRECTIONS = np.array([[1], [-1], [1]], np.float32)


class Crossing(NamedTuple):
    """An estimate and a limit on some lines, in the terms of `averaged_excess`."""

    #: The log odds are ``a + b u + c u²``.
    a: Array
    b: Array
    c: Array
    separate: Array
    fused: Array
    #: The bracket that holds any roots that are nearby.
    low: Array
    high: Array

    def log_odds(self, u: Array) -> Array:
        return self.a + u * (self.b + u * self.c)

    def excess(self, u: Array) -> Array:
        return averaged_excess(u, self.log_odds(u), self.separate, self.fused)

    def tug(self, u: Array) -> Array:
        """How much the log odds would rise from `separate` to `fused`, at their rate at `u`."""
        return (self.b + 2 * self.c * u) * (self.fused - self.separate)

    def folding(self, u: Array) -> Array:
        """Positive where the estimate would be falling, if it passed the limit there."""
        share = (u - self.separate) / (self.fused - self.separate)
        return self.tug(u) * share * (1 - share) - 1

    def only(self, lines: Index) -> "Crossing":
        """Some of the lines, by their flat indices."""
        return Crossing._make([x.take(lines % x.size) for x in self])


def crossings(lines: Lines, t: Array, reach: float, unfold: bool) -> Array:
    """The u at which each estimate is zero, and its likely error.

    The shape is (2, passes, estimates, nodes, panels). If any line folds, `unfold` gives all three
    passes. Otherwise there is one, and such a line's error is NaN.
    """
    (start, rate), (pull, pull_rate) = (
        (np.array([x[0] for x in pairs]), np.array([x[1][None] for x in pairs]))
        for pairs in (lines.separate, lines.pull)
    )
    centre, turn = lines.along
    fused_rate = np.maximum(rate + pull_rate, ROUNDING * rate)
    a = lines.level + np.square(centre) + np.log(fused_rate / rate)
    separate, fused = start / -rate, (start + pull) / -fused_rate
    # The estimate lies between the separate and the fused one, and so do its roots.
    low, high = (pick(separate, fused).clip(-reach, reach) for pick in (np.minimum, np.maximum))
    nearby = low.clip(-NEARBY, NEARBY), high.clip(-NEARBY, NEARBY)
    crossing = Crossing(a, 2 * turn * centre, np.square(turn), separate, fused, *nearby)
    if reach > NEARBY:  # A root that is far out must not stand in for one nearby.
        before, after = crossing.excess(crossing.low) > 0, crossing.excess(crossing.high) < 0
        low = np.maximum(low, np.where(after, crossing.high, np.where(before, low, crossing.low)))
        high = np.minimum(
            high, np.where(after, high, np.where(before, crossing.low, crossing.high))
        )
    halvings = FINE_HALVINGS if abs(crossing.b).max() > BENT else HALVINGS
    u = bisect(crossing.excess, low, high, halvings)[None]
    error = (high - low)[None] / 2**halvings + ROUNDING
    if (folds := _folds(crossing, t)) and unfold:
        u, error = _with_folds(u, error, *folds)
    stacked = lines._replace(separate=[(start, rate)], pull=[(pull, pull_rate)])
    u = polished(stacked, u, error, DIRECTIONS[: len(u), None, None])
    if folds and not unfold:
        error.put(folds[0], np.nan)
    return np.array([u, error])


def polished(line: Lines, u: Array, error: Array, direction: Value) -> Value:
    """A root after a step of Newton's method, with derivatives by the implicit function theorem."""
    ((miss, slope),), rate = line.estimates(u), plain(line.separate[0][1])
    least = FLATTEST * np.minimum(rate, rate + plain(line.pull[0][1]))
    slope = direction * np.maximum(direction * slope, least)
    root = u - np.minimum(np.maximum(plain(miss) / slope, -error), error)
    return tape.jointly(root, [miss], lambda g: [g * (abs(root) < REACH - 1) / -slope])


def _folds(crossing: Crossing, t: Array) -> tuple[Index, Array] | None:
    """The lines that fold nearby, as flat indices, and their roots (3, lines); if there are any."""
    # Quick bounds clear most blocks. The tug is greatest on the side of `fused`.
    tug = crossing.tug(np.minimum(np.maximum(crossing.fused, crossing.low), crossing.high))
    lines = np.flatnonzero((tug > 4) & (crossing.low < crossing.high) & (abs(t) < NEARBY))
    if not len(lines):
        return None
    crossing, bound = crossing.only(lines), np.log(tug.take(lines))
    least, most = crossing.tug(crossing.separate), crossing.tug(crossing.fused)
    share = 1 - most / (2 * most - least + np.hypot(most - least / 2, least * 0.75**0.5))
    peak = crossing.separate + share * (crossing.fused - crossing.separate)
    ends = np.array([crossing.low, peak.clip(crossing.low, crossing.high), crossing.high])
    # Where the estimate falls, the odds of one cause are over 1 / tug.
    possible = (crossing.folding(ends[1]) > 0) & (crossing.log_odds(ends).max(axis=0) > -bound)
    if not len(kept := np.flatnonzero(possible)):
        return None
    lines, crossing, ends, sides = lines[kept], crossing.only(kept), ends[:, kept], DIRECTIONS[:2]
    turns = bisect(lambda u: crossing.folding(u) * sides, ends[:-1], ends[1:], FINE_HALVINGS)
    if not (folded := (crossing.excess(turns) * sides > 0).all(axis=0)).any():
        return None
    ends = np.vstack([crossing.low, turns, crossing.high])
    roots = bisect(lambda u: crossing.excess(u) * DIRECTIONS, ends[:-1], ends[1:], FINE_HALVINGS)
    folded &= np.hypot(t.take(lines % t.size), roots[1]) < NEARBY
    return (lines[folded], roots[:, folded]) if folded.any() else None


def _with_folds(u: Array, error: Array, lines: Index, roots: Array) -> tuple[Array, Array]:
    """Put in the `roots` of the `lines` that fold. On other lines, the later passes never come."""
    never = np.zeros((2, *u.shape[1:]), u.dtype)
    u, error = np.concatenate([u, never + REACH]), np.concatenate([error, never])
    u.reshape(3, -1)[:, lines] = roots
    error.reshape(3, -1)[:, lines] = NEARBY / 2**FINE_HALVINGS
    return u, error

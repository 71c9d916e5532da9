"""Integrate each trial's likelihood over the straight pieces near it, exactly, with derivatives.

On a piece the estimates and the log chance are linear. So the measurements' density, the chance and
the continuous reports' densities multiply to one Gaussian, which buttons and choices cut short.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import erfcx

from cuelab.core.checks import Array
from cuelab.fitting.models.general.lattice import Crossings, spans
from cuelab.fitting.models.general.tracing import CHANCE, ESTIMATES, Nodes

#: Few enough pieces at a time for their arrays to stay in the processor's cache.
BATCH = 12_000
#: An estimate that rises by less than this has underflowed, and dividing by that would overflow.
LEVEL = 1e-200


class Answers(NamedTuple):
    """Some rows' responses. Arrays are (2, rows) by cue, or (rows,)."""

    #: 0 where there is none.
    report: Array
    #: From the reports' errors to independent standard Gaussians, (terms, 2, rows).
    whitening: Array
    #: Each term's change in log precision with the log of the motor noise is minus this, 0 or 1.
    by_motor: Array
    #: Where buttons and choices say that the estimates lay.
    low: Array
    high: Array
    #: Where the estimates can have lain, given the reports too.
    least: Array
    most: Array
    same: Array

    def taken(self, rows: Any) -> "Answers":
        return Answers(*(x[..., rows] for x in self))


class Sums(NamedTuple):
    """Each row's integral, and the integrals that its derivatives need."""

    total: Array
    #: Of the measurements' distances from their means and of their squares, (2, rows) each.
    first: Array
    second: Array
    #: Of the squared errors of the reports.
    errors: Array
    #: The total's change in one step of each parameter, (rows, changes).
    changes: Array

    @classmethod
    def zeros(cls, rows: int, changes: int) -> "Sums":
        first, second = np.zeros((2, 2, rows))
        return cls(np.zeros(rows), first, second, np.zeros(rows), np.zeros((rows, changes)))

    def put(self, rows: Any, part: "Sums") -> None:
        for whole, each in zip(self[:-1], part[:-1], strict=True):
            whole[..., rows] = each
        self.changes[rows] = part.changes


def integrate(crossings: Crossings, nodes: Nodes, answers: Answers, slopes: bool) -> Sums:
    """The sums over all outcomes, lines and pieces. Without `slopes`, only the total."""
    rows = len(answers.same)
    sums = Sums.zeros(rows, nodes.drift.shape[1])
    moments = np.zeros((3, len(crossings.row)))
    for outcome in range(len(nodes.values)):
        for crossing, piece in _pairs(crossings, nodes, answers, outcome):
            pieces = _Pieces(crossings, nodes, answers, outcome, crossing, piece)
            pieces.add_moments(moments, slopes)
            if slopes:
                pieces.add_slopes(sums)
    mass, first, second = moments
    sums.total[:] = np.bincount(crossings.row, mass, rows)
    for cue in (0, 1) if slopes else ():
        miss, rate = crossings.miss[cue], crossings.rate[cue]
        sums.first[cue] = np.bincount(crossings.row, miss * mass + rate * first, rows)
        squares = miss * (miss * mass + 2 * rate * first) + rate**2 * second
        sums.second[cue] = np.bincount(crossings.row, squares, rows)
    return sums


def _pairs(
    crossings: Crossings, nodes: Nodes, answers: Answers, outcome: int
) -> Iterator[tuple[Any, Any]]:
    """Batches of a crossing and a piece on it that may have given its row's responses."""
    start, stop = nodes.first[crossings.start], nodes.last[crossings.stop - 1] + 1
    for estimate, least, most in zip(
        nodes.values[outcome, ESTIMATES], answers.least, answers.most, strict=True
    ):
        if np.isinf(least).all() and np.isinf(most).all():
            continue
        # One sorted key for all the runs. Estimates mostly rise along a line, so this is tight.
        bottom, size = estimate.min(), 2 * np.ptp(estimate) or 1.0
        key = nodes.run + (estimate - bottom) / size
        low, high = (
            crossings.run + ((x - bottom) / size + slack).clip(-0.1, 0.6)[crossings.row]
            for x, slack in ((least, -1e-9), (most, 1e-9))
        )
        start = np.maximum(start, np.maximum.accumulate(key).searchsorted(low) - 1)
        stop = np.minimum(stop, np.minimum.accumulate(key[::-1])[::-1].searchsorted(high))
    counts = np.maximum(stop - start, 0)
    cuts = np.cumsum(counts).searchsorted(np.arange(BATCH, counts.sum(), BATCH))
    refused = 1 - answers.same[crossings.row]
    for begin, end in zip(np.append(0, cuts), np.append(cuts, len(counts)), strict=True):
        crossing, place = spans(counts[begin:end])
        crossing += begin
        piece = start[crossing] + place
        kept = nodes.live[outcome][piece] & (nodes.same[outcome][piece] != refused[crossing])
        if kept.any():
            yield crossing[kept], piece[kept]


class _Pieces:
    """The integrand on some pieces, each as a function of s, which runs from 0 to 1 along it."""

    def __init__(
        self,
        crossings: Crossings,
        nodes: Nodes,
        answers: Answers,
        outcome: int,
        crossing: Any,
        piece: Any,
    ) -> None:
        self.nodes, self.answers, self.outcome = nodes, answers, outcome
        self.crossing, self.piece, self.row = crossing, piece, crossings.row[crossing]
        value = nodes.values[outcome].take(piece, axis=1)
        rise = nodes.values[outcome].take(piece + 1, axis=1) - value
        self.length = nodes.v[piece + 1] - nodes.v[piece]
        self.offset = nodes.v[piece] - crossings.middle[crossing]
        speed = np.hypot(*crossings.rate.take(crossing, axis=1))

        self.whitening = answers.whitening.take(self.row, axis=-1)
        errors = value[ESTIMATES] - answers.report.take(self.row, axis=1)
        self.error = (self.whitening * errors).sum(axis=1)
        self.error_rise = (self.whitening * rise[ESTIMATES]).sum(axis=1)
        near, far = speed * self.offset, speed * self.length
        # The log of the integrand is level − tilt × s − precision × s² / 2.
        precision = np.square(far) + np.square(self.error_rise).sum(axis=0) + 1e-24
        tilt = near * far + (self.error * self.error_rise).sum(axis=0) - rise[CHANCE]
        level = value[CHANCE] - (np.square(near) + np.square(self.error).sum(axis=0)) / 2
        self.ends = self._limited(value[ESTIMATES], rise[ESTIMATES])
        weight = crossings.weight[crossing] * (self.ends[1] > self.ends[0])

        def height(s: Array) -> Array:
            return weight * np.exp(level - s * (tilt + precision * s / 2))

        self.precision, self.mode, self.heights = precision, -tilt / precision, height(self.ends)
        # The tails' areas relative to their own heights, which neither overflow nor cancel.
        root = np.sqrt(precision / 2)
        z = (self.ends - self.mode) * root
        tails = np.copysign(self.heights * erfcx(abs(z)), z)
        within = np.signbit(z[0]) & ~np.signbit(z[1])
        peak = 2 * within * height(self.mode.clip(0, 1))
        self.area = np.maximum(tails[0] - tails[1] + peak, 0) * (np.sqrt(np.pi) / 2) / root
        self.mass = self.area * self.length

    def _limited(self, estimates: Array, rises: Array) -> Array:
        """The ends (2, pieces) of the part on which the estimates are within their limits."""
        ends = np.repeat([[0.0], [1.0]], len(self.piece), axis=1)
        #: For each end, the cue whose limit it is, or −1; and that estimate's rise.
        self.cut_by, self.rises = np.full(ends.shape, -1), rises
        for cue, (low, high) in enumerate(zip(self.answers.low, self.answers.high, strict=True)):
            if np.isinf(low).all() and np.isinf(high).all():
                continue
            # A level estimate that is exactly on a limit counts as below it.
            rise = np.where(level := abs(rises[cue]) < LEVEL, -LEVEL, rises[cue])
            a, b = ((limit[self.row] - estimates[cue]) / rise for limit in (low, high))
            start, stop = np.minimum(a, b), np.maximum(a, b)
            moving = np.where(level, -1, cue)
            self.cut_by = np.where([start > ends[0], stop < ends[1]], moving, self.cut_by)
            ends[0], ends[1] = np.maximum(ends[0], start), np.minimum(ends[1], stop)
        return ends.clip(0, 1)

    def add_moments(self, moments: Array, slopes: bool) -> None:
        """Add to each crossing's mass, and to its first two moments about the middle."""
        parts = [self.mass]
        if slopes:
            scale, (a, b) = self.precision * self.area + 1e-300, self.heights
            shift, (start, stop) = (a - b) / scale, self.ends - self.mode
            self.mean = (self.mode + shift).clip(0, 1)
            with np.errstate(over="ignore", invalid="ignore"):  # Only where there is no mass.
                spread = 1 / self.precision + (start * a - stop * b) / scale - np.square(shift)
            self.variance = np.fmin(np.fmax(spread, 0), 0.25)
            v = self.offset + self.length * self.mean
            parts += [self.mass * v, self.mass * (v * v + self.length**2 * self.variance)]
        begin = self.crossing[0]
        for moment, part in zip(moments, parts, strict=False):
            moment[begin : self.crossing[-1] + 1] += np.bincount(self.crossing - begin, part)

    def add_slopes(self, sums: Sums) -> None:
        """Add to each row's squared errors, and to its change with each parameter."""
        rows = slice(self.row[0], self.row[-1] + 1)
        row = self.row - self.row[0]
        error = self.error + self.error_rise * self.mean
        squares = np.square(error) + np.square(self.error_rise) * self.variance
        squares *= self.answers.by_motor.take(self.row, axis=1)
        sums.errors[rows] += np.bincount(row, self.mass * squares.sum(axis=0))
        if not sums.changes.size:
            return
        # The change in the mass with each value, at the start and at the stop of the piece.
        per_value = np.empty((2, 3, len(row)))
        whole, later = per_value
        whole[CHANCE], later[CHANCE] = self.mass, self.mass * self.mean
        pull = -self.mass * error
        pulls = pull, pull * self.mean - self.mass * self.error_rise * self.variance
        for part, each in zip(per_value, pulls, strict=True):
            part[ESTIMATES] = (self.whitening * each[:, None]).sum(axis=0)
        for side, sign in enumerate((1, -1)):
            cut = np.flatnonzero((self.cut_by[side] >= 0) & (self.heights[side] > 0))
            cue = self.cut_by[side, cut]
            rate = sign * self.heights[side, cut] * self.length[cut] / self.rises[cue, cut]
            whole[1 + cue, cut] += rate
            later[1 + cue, cut] += rate * self.ends[side, cut]
        whole -= later

        starts = row.searchsorted(np.arange(row[-1] + 2))
        matrix = csr_array(
            (self.mass, self.piece, starts), (len(starts) - 1, len(self.nodes.v) - 1)
        )
        per_place = self.heights * (self.cut_by < 0) * [[-1], [1]]
        for side, nodes in enumerate((slice(None, -1), slice(1, None))):
            changes = [*self.nodes.slopes[self.outcome], self.nodes.drift]
            for matrix.data, change in zip(
                (*per_value[side], per_place[side]), changes, strict=True
            ):
                sums.changes[rows] += matrix @ change[nodes]

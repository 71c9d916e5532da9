"""Parallel lines through the plane of the measurements, shared by the trials that lie near them.

The lines are slanted, so that they cross all the edges that observers usually have: a threshold
on either measurement, on their difference, or on their weighted mean. A line's coordinate, v, is in
units of about one noise, from where the measurements are equal.
"""

from typing import Any, NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.core.grouping import numbered

#: The length of a cell of a line.
CELL = 0.5
#: Keeps the cells' ends off the diagonal itself, where a function may divide by zero, or jump.
OFFSET = 0.0037


class Trials(NamedTuple):
    """Some rows. Arrays are (2, rows) or (rows,), and an absent cue's noises are infinite."""

    mean: Array
    noise: Array
    #: The noises that the function is told.
    told: Array
    #: The lattice's unit for each cue, and the gap between its lines in those units.
    unit: Array
    gap: Array

    def taken(self, rows: Any) -> "Trials":
        return Trials(*(x[..., rows] for x in self))


class Runs(NamedTuple):
    """Unbroken stretches of line, with the measurements ``origin + v × direction``."""

    origin: Array
    direction: Array
    told: Array
    #: What the next line adds to both measurements.
    shift: Array
    #: Runs of one family have the same noises.
    family: Any
    #: Counts a family's lines, across them.
    line: Any
    #: The number of each run's first cell along its line, and how many cells it has.
    first: Any
    length: Any


class Crossings(NamedTuple):
    """Each row's Gaussian on each line near it: the measurements are ``miss + (v − middle) × rate``
    standard deviations from their means."""

    row: Any
    run: Any
    miss: Array
    rate: Array
    middle: Array
    #: The density at the middle, times the width of the line's strip.
    weight: Array
    #: The cells that are within reach, counted through all the runs.
    start: Any
    stop: Any


def rung(x: Array) -> Array:
    """The nearest power of √2. A lattice that slid with the parameters would make ripples."""
    return 2 ** (np.rint(2 * np.log2(x)) / 2)


def spans(counts: Any) -> tuple[Any, Any]:
    """For consecutive spans of these lengths: each member's span, and its place within it."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)


def lay(trials: Trials, centre: float, reach: float) -> tuple[Runs, Crossings]:
    """Cover each row's Gaussian out to `reach` standard deviations."""
    present = np.isfinite(trials.noise)
    both = present[0] & present[1]
    direction, shift = _slant(trials.unit, trials.gap, present)
    sd = np.where(present, trials.noise, 1)
    rate, start, stride = direction / sd, (centre - trials.mean) * present / sd, shift / sd
    speed = np.hypot(*rate)

    def across(z: Array) -> Array:
        return (z[0] * rate[1] - z[1] * rate[0]) / speed

    apart = np.where(both, across(stride), 1)
    nearest, half = -across(start) / apart, both * reach / abs(apart)
    lowest = np.ceil(nearest - half).astype(int)
    row, place = spans(np.floor(nearest + half).astype(int) - lowest + 1)
    number = lowest[row] + place

    rate, speed = rate.take(row, axis=1), speed[row]
    origin = start.take(row, axis=1) + number * stride.take(row, axis=1)
    middle = -(origin * rate).sum(axis=0) / speed**2
    miss = origin + middle * rate
    distance = np.square(miss).sum(axis=0)
    area = np.where(both, shift * abs(direction[0] - direction[1]), direction.sum(axis=0))
    density = area / (sd[0] * sd[1] * np.sqrt(2 * np.pi) ** present.sum(axis=0))
    chord = np.sqrt(np.maximum(reach**2 - distance, 0)) / speed
    low, high = (np.floor((middle + x - OFFSET) / CELL).astype(int) for x in (-chord, chord))

    family = numbered(np.vstack([trials.told, trials.unit, trials.gap])[::-1])[1][row]
    run, leader, first, length = _joined(family + (family.max() + 1) * number, low, high + 1)
    own = row[leader]
    places = np.where(present[:, own], centre + number[leader] * shift[own], np.nan)
    told, names = trials.told[:, own], (family[leader], number[leader])
    runs = Runs(places, direction[:, own], told, shift[own], *names, first, length)
    before = (np.cumsum(length) - length - first)[run]
    weight = density[row] * np.exp(-distance / 2)
    return runs, Crossings(row, run, miss, rate, middle, weight, before + low, before + high + 1)


def _slant(unit: Array, gap: Array, present: Any) -> tuple[Array, Array]:
    """The lines' direction (2, rows), and how far along the diagonal each is from the last."""
    both, unit = present[0] & present[1], np.where(present, unit, 1)
    # Halfway between the noisier cue's axis and the diagonal, in units of the noises.
    angle = np.arctan2(unit.max(axis=0), unit.min(axis=0)) / 2
    pair = np.array([np.cos(angle), np.sin(angle)])
    pair = np.where(both, np.where(unit[0] >= unit[1], pair, pair[::-1]), present)
    return pair * unit, both * gap / abs(pair[1] / unit[0] - pair[0] / unit[1])


def _joined(line: Any, low: Any, high: Any) -> tuple[Any, Any, Any, Any]:
    """Join the ranges that overlap on a line: each one's run; a run's member, start and length."""
    order = np.lexsort([low, line])
    line, low, high = line[order], low[order], high[order]
    offset = np.cumsum(np.diff(line, prepend=line[0]) != 0) * (high.max() - low.min() + 1)
    reached = np.maximum.accumulate(high + offset)
    begins = np.append(True, (low + offset)[1:] > reached[:-1])
    run = np.empty_like(order)
    run[order] = np.cumsum(begins) - 1
    leaders = np.flatnonzero(begins)
    return run, order[leaders], low[leaders], np.maximum.reduceat(high, leaders) - low[leaders]

"""What the climbs on one likelihood have found: its peaks, and the ridges that lead to them.

Most climbs reach the same ridge in a few steps, and would then take many to follow it. Only the
first needs to.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cuelab.fitting.optimise.quadratic import Peak, Point

#: A climb can join another at a point that is this near in every coordinate.
NEARBY = 0.7
#: That point is higher by less than this, or by less than this if the next step aims at it.
ON_ITS_SLOPE, IN_SIGHT = 4, 10


@dataclass(eq=False)
class Climb:
    """A climb ends at a `peak` of its own, or on the way of another that it has `joined`."""

    peak: Peak | None = None
    joined: "Climb | None" = None

    @property
    def leader(self) -> "Climb":
        return self.joined.leader if self.joined else self


class Landscape:
    """The `peaks`, highest first, and marks on the way to each."""

    def __init__(self, peaks: Iterable[Peak] = ()) -> None:
        self.peaks: list[Peak] = []
        self._marks: list[tuple[Point, Climb]] = []
        for peak in peaks:
            self.end(Climb(), peak)

    def end(self, climb: Climb, peak: Peak) -> None:
        climb.peak = peak
        self.peaks = sorted([*self.peaks, peak], key=lambda each: -each.point.value)
        self.mark(climb, peak.point)

    def mark(self, climb: Climb, point: Point) -> None:
        self._places: np.ndarray = np.vstack(
            [self._places, point.at] if self._marks else [point.at]
        )
        self._marks.append((point, climb))

    def ahead(self, climb: Climb, point: Point, expected: Point) -> Climb | None:
        """Another climb whose way this one has reached at `point`, or is `expected` to reach."""
        if not self._marks:
            return None
        here, there = (abs(self._places - x.at).max(axis=1) < NEARBY for x in (point, expected))
        for number in (here | there).nonzero()[0][::-1]:
            mark, owner = self._marks[number]
            leader, drop = owner.leader, mark.value - point.value
            if leader is climb or not 0 <= drop < IN_SIGHT:
                continue
            # A ridge may have a peak at each end, so two climbs on it must also head the same way.
            at_peak = leader.peak is not None and leader.peak.point is mark
            if not at_peak and (mark.at - point.at) @ (expected.at - point.at) < 0:
                continue
            if here[number] and _on_the_slope_of(mark, point):
                return leader
            if there[number] and _aims_at(mark, point, expected):
                return leader
        return None


def _on_the_slope_of(mark: Point, point: Point) -> bool:
    """Whether `point` is close below `mark`, and as far below as the mark's own curvature says."""
    drop = mark.value - point.value
    error = mark.after(point.at - mark.at).value - point.value
    return drop < ON_ITS_SLOPE and abs(error) < 0.1 + 0.3 * drop


def _aims_at(mark: Point, point: Point, expected: Point) -> bool:
    """Whether the next step from `point` is `expected` to end at `mark`, in place and in height."""
    slack = 0.1 + 0.3 * (expected.value - point.value)
    if abs(expected.value - mark.value) >= slack:
        return False
    return mark.value - mark.after(expected.at - mark.at).value < slack

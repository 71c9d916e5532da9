"""A log likelihood near one point, and the best step that it offers within limits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgesv

from cuelab.core.checks import Array

#: A step with no curvature to stop it would be this many times the room that it has.
OVERSHOOT = 30


class Point(NamedTuple):
    """The log likelihood at some coordinates, with its gradient and its negative curvature."""

    at: Array
    value: float
    gradient: Array
    information: Array
    #: A gain that is smaller than this may be lost in the likelihood's own errors.
    roughness: float = 0.0

    def best_step(self, lower: Array, upper: Array) -> Array:
        """The step within limits that a quadratic approximation likes best."""
        # Along a flat ridge the best step has no end. A little more curvature gives it one.
        damping = abs(self.gradient) / (OVERSHOOT * np.maximum(upper - lower, 1e-9)) + 1e-12
        diagonal = self.information.diagonal() + damping * (lower < upper)
        size = np.sqrt(np.maximum(diagonal, 1e-12))
        scaled = self.information / (size[:, None] * size)
        scaled.flat[:: len(size) + 1] = diagonal / size**2 + 1e-10
        step = _best_in_box(scaled, self.gradient / size, lower * size, upper * size) / size
        return np.minimum(np.maximum(step, lower), upper)

    def after(self, step: Array) -> "Point":
        """What the quadratic approximation expects after a step."""
        change = self.information @ step
        value = self.value + float(step @ (self.gradient - change / 2))
        return self._replace(at=self.at + step, value=value, gradient=self.gradient - change)

    def tolled(self, toll: Array | float) -> "Point":
        """The same with more curvature along each coordinate, so that its steps are shorter."""
        information = self.information.copy()
        information.flat[:: len(self.at) + 1] += toll
        return self._replace(information=information)


class Peak(NamedTuple):
    """The end of a search."""

    #: The highest point that was evaluated.
    point: Point
    #: Where one more step is expected to lead.
    expected: Point
    converged: bool


Function = Callable[[Array], Point]


def corrected(information: Array, history: Sequence[tuple[Array, Array]]) -> Array:
    """BFGS updates, damped as Powell's are, from steps and the changes of gradient over them.

    Only the part of a change that `information` did not foresee is carried over. The rest is
    out of date as soon as a ridge turns.
    """
    original = information
    for step, unforeseen in history:
        predicted, change = information @ step, original @ step + unforeseen
        assumed, seen = step @ predicted, step @ change
        if assumed <= 1e-14 + 1e-8 * step**2 @ information.diagonal():  # lost in rounding
            continue
        if seen < 0.2 * assumed:
            mix = 0.8 * assumed / (assumed - seen)
            change, seen = mix * change + (1 - mix) * predicted, 0.2 * assumed
        information = information + change[:, None] * (change / seen)
        information = information - predicted[:, None] * (predicted / assumed)
    return information


def _best_in_box(curvature: Array, gradient: Array, lower: Array, upper: Array) -> Array:
    """Maximise a concave quadratic within limits, by the active-set method.

    SciPy's bounded least squares needs a square root of the curvature, loses its precision on flat
    ridges, and takes as long as a cheap likelihood does.
    """
    step = np.minimum(np.maximum(lower, 0.0), upper)
    movable = lower < upper
    free = movable & (step != np.where(gradient > 0, upper, lower))
    for _ in range(4 * len(step)):
        if len(chosen := free.nonzero()[0]):
            slope = (gradient - curvature @ step)[chosen]
            # LAPACK directly, as NumPy's checks take several times as long as so small a system.
            move = np.zeros(len(step))
            move[chosen] = dgesv(curvature.take(chosen, 0).take(chosen, 1), slope)[2]
            passed = ((step + move > upper) | (step + move < lower)).nonzero()[0]
            if len(passed):
                limits = np.where(move > 0, upper, lower)[passed]
                room = (limits - step[passed]) / move[passed]
                first = room.argmin()
                step = np.minimum(np.maximum(step + room[first] * move, lower), upper)
                step[passed[first]], free[passed[first]] = limits[first], False
                continue
            step = step + move
        inward = (gradient - curvature @ step) * np.where(step == lower, 1, -1) * (movable & ~free)
        if inward[keenest := inward.argmax()] < 1e-9:
            break
        free[keenest] = True
    return step

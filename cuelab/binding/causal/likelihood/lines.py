"""Model averaging on lines that run along the gate, where its estimates are nearly linear in u."""

from collections.abc import Callable
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Pair
from cuelab.binding.causal.tape import Value, expit, plain
from cuelab.core.checks import Array

#: Gauss–Newton stops after this many steps; when one gains less than half a unit of χ²; or at a
#: misfit of five standard deviations, where the line no longer counts.
MOST_STEPS, SETTLED, RULED_OUT = 8, 0.5, 25


class Lines(NamedTuple):
    """Lines through the plane, with each linear function as its value at u = 0 and its slope."""

    #: The log odds of a common cause are ``level + along²``.
    level: Value
    along: Pair
    #: For each estimate that is followed: the separate one, and the fused one minus that.
    separate: list[Pair]
    pull: list[Pair]

    def estimates(self, u: Value | None) -> list[tuple[Value, Array]]:
        """Each estimate, and its slope as a constant, at `u`. `None` is a quicker 0."""

        def at(pair: Pair) -> Value:
            return pair[0] if u is None else pair[0] + pair[1] * u

        along = at(self.along)
        common = expit(self.level + np.square(along))
        weight = plain(common)
        growth = (1 - weight) * plain(along)
        growth *= 2 * plain(self.along[1])
        found = []
        for separate, pair in zip(self.separate, self.pull, strict=True):
            pull = at(pair)
            slope = growth * plain(pull)
            slope += plain(pair[1])
            slope *= weight
            slope += plain(separate[1])
            found.append((at(separate) + common * pull, slope))
        return found

    def only(self, index: int) -> "Lines":
        """The same lines, with one of the estimates."""
        return self._replace(separate=[self.separate[index]], pull=[self.pull[index]])

    def mapped(self, change: Callable[[Value], Value]) -> "Lines":
        """The same lines with `change` applied to every array."""
        along, *pairs = (
            (change(a), change(b)) for a, b in (self.along, *self.separate, *self.pull)
        )
        return Lines(change(self.level), along, pairs[: len(self.pull)], pairs[len(self.pull) :])


def linearised(errors: Lines, u: Value = None, step: int = 1) -> Array:
    """By Gauss–Newton: the most probable u given the reports, its spread, and the misfit, stacked.

    The estimates of `errors` are measured from their reports, in units of the motor noise.
    """
    estimates = errors.estimates(u)
    u = 0.0 if u is None else u
    precision: Value = 1.0
    pull = u
    for miss, slope in estimates:
        precision = precision + np.square(slope)
        pull = pull + slope * miss
    move = pull / precision
    gain, u = pull * move, u - move
    misfit = np.square(u)
    for miss, slope in estimates:
        misfit += np.square(miss - slope * move)
    # Lines that the reports rule out need not converge, but the first step is no judge of that.
    moving = np.flatnonzero(((gain > SETTLED) & (misfit < RULED_OUT)).any(axis=0))
    if len(moving) and step == 1:
        return linearised(errors, u, 2)
    found = np.array([u, 1 / np.sqrt(precision), misfit])
    if len(moving) and step < MOST_STEPS:
        keep = methodcaller("take", moving, axis=-1)
        found[..., moving] = linearised(errors.mapped(keep), keep(u), step + 1)
    return found


def heights(errors: Lines, centre: Array, sd: Array, z: Array) -> tuple[Value, Array]:
    """``exp(−(u² + Σ errors² − z²) / 2)`` at ``u = centre + sd z``: its shape, and its log size.

    These arrays are the largest, so this has its own chain rule.
    """
    lines, z = errors.mapped(plain), z[:, None, None]
    u = sd * z
    u += centre

    def at_nodes(pair: Pair) -> Array:
        x = pair[1] * u
        x += pair[0]
        return x

    along = at_nodes(lines.along)
    common = np.square(along)
    np.subtract(-lines.level, common, out=common)
    steepest = tape.STEEPEST[common.itemsize]
    np.exp(common.clip(-steepest, steepest, out=common), out=common)
    common += 1
    np.reciprocal(common, out=common)
    pulls, misses, terms = {}, {}, np.square(u)
    terms -= np.square(z)
    for cue, pair in enumerate(lines.separate):
        pulls[cue], misses[cue] = at_nodes(lines.pull[cue]), at_nodes(pair)
        pulls[cue] *= common
        misses[cue] += pulls[cue]
        terms += np.square(misses[cue])
    least = terms.min(axis=0)
    terms -= least
    terms *= -0.5
    np.exp(terms.clip(-steepest, 0, out=terms), out=terms)

    def backward(gradient: Array) -> list[Array]:
        def of_pair(x: Array) -> list[Array]:
            return [x.sum(axis=0), np.einsum("ijk,ijk->k", x, u)]

        share = -terms * gradient
        found: list[Array] = []
        per_log_odds: Value = 0.0
        for cue, miss in misses.items():
            per_miss = share * miss
            found += of_pair(per_miss)
            per_log_odds += per_miss * pulls[cue]
            per_miss *= common
            found += of_pair(per_miss)
        per_log_odds *= 1 - common
        per_along = per_log_odds * along
        found += [np.sum(per_log_odds, axis=0), *(2 * x for x in of_pair(per_along))]
        return found

    inputs = [x for cue in misses for x in (*errors.separate[cue], *errors.pull[cue])]
    inputs += [errors.level, *errors.along]
    return tape.jointly(terms, inputs, backward), -0.5 * least

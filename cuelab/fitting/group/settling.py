"""Find the most probable population: refit the subjects' quadratics and then it, in turn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.group import gaussian
from cuelab.fitting.group.axes import Axis, axes_of
from cuelab.fitting.group.members import Cloud, Member
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.quadratic import Point

#: The quadratics are trusted this far in one round, and the first spreads are at least this wide.
REACH, FIRST_SPREAD = 0.7, 0.1
#: Steps shrink by this factor after each that falls short of its promise.
SLOW = 0.5
TOLERANCE, MOST_ROUNDS = 0.02, 60


class State(NamedTuple):
    """The subjects' clouds, and the best population for their quadratics."""

    clouds: Sequence[Cloud]
    peak: Point
    converged: bool = False

    @property
    def quadratics(self) -> gaussian.Quadratic:
        return gaussian.Quadratic.stack([cloud.quadratic for cloud in self.clouds])

    @property
    def beliefs(self) -> gaussian.Beliefs:
        return gaussian.beliefs(self.quadratics, self.peak.at)


def most_probable(
    objectives: Sequence[Objective], separate: Sequence[Mapping[str, float]]
) -> tuple[list[Axis], list[Member], State]:
    """The population of these subjects, searched for from their `separate` estimates."""
    axes = axes_of([objective.free for objective in objectives], separate)
    members = [Member(objective, axes, seed) for seed, objective in enumerate(objectives)]
    places = np.full((len(members), len(axes)), np.nan)
    for row, member, values in zip(places, members, separate, strict=True):
        row[member.own] = [axis.place(values[axis.name]) for axis in member.axes]
    return axes, members, settle(members, _first_state(members, places), TOLERANCE, MOST_ROUNDS)


def _first_state(members: Sequence[Member], separate: Array) -> State:
    means = np.nanmedian(separate, axis=0).clip(-2, 2)
    spreads = (1.5 * np.nanmedian(abs(separate - means), axis=0)).clip(FIRST_SPREAD, REACH)
    population = np.hstack([means, np.log(spreads)])
    clouds = [
        each.first_cloud(population, own) for each, own in zip(members, separate, strict=True)
    ]
    quadratics = gaussian.Quadratic.stack([cloud.quadratic for cloud in clouds])
    return State(clouds, gaussian.best_population(quadratics, population, REACH))


def settle(
    members: Sequence[Member], state: State, tolerance: float, rounds: int, held: int | None = None
) -> State:
    """Go on until another round promises to add less than `tolerance` to the log posterior."""
    population, pace, bound, promised = state.peak.at, 1.0, -np.inf, 0.0
    for _ in range(rounds):
        population = population + pace * (state.peak.at - population)
        found = gaussian.beliefs(state.quadratics, population)
        aims = zip(members, state.clouds, found.mean, found.covariance, strict=True)
        clouds = [each.next_cloud(last, population, m, c, pace) for each, last, m, c in aims]
        quadratics = gaussian.Quadratic.stack([cloud.quadratic for cloud in clouds])
        state = State(clouds, gaussian.best_population(quadratics, population, REACH, held))
        bounds = [
            each.bound(cloud, population) for each, cloud in zip(members, clouds, strict=True)
        ]
        before, bound = bound, sum(bounds) + np.sum(gaussian.log_prior(population).value)
        # A quadratic does not see that a wider cloud moves the peak, so whole steps can overshoot.
        pace = min(1.25 * pace, 1) if bound - before > pace * promised / 2 else SLOW * pace
        promised = state.peak.value - bound
        if promised < tolerance:
            return state._replace(converged=True)
    return state

"""Fit one model to subjects who share a population."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cuelab.core.checks import Array
from cuelab.core.text import counted
from cuelab.fitting.estimates import Estimate, Fit
from cuelab.fitting.estimation import MOST_OF_THE_RANGE
from cuelab.fitting.group import gaussian, uncertainty
from cuelab.fitting.group.axes import Axis
from cuelab.fitting.group.members import Member
from cuelab.fitting.group.population import PopulationFit
from cuelab.fitting.group.settling import State, most_probable
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.walk import Z
from cuelab.fitting.parallel import run_all

FEWEST_SUBJECTS = 3
#: A spread's interval determines nothing if it runs from 0 to this many steps of its axis.
WIDE = 1.0
#: A subject follows a mean that has no bound if it moves this fraction as far as the mean does.
FOLLOWS = 0.5


def check_hierarchical(n_subjects: int, folds: int | None) -> None:
    """Refuse a hierarchical fit that cannot be done, before any time is spent on it."""
    if n_subjects < FEWEST_SUBJECTS:
        raise ValueError(
            f"a hierarchical fit needs at least {FEWEST_SUBJECTS} subjects to tell their spread, "
            f"got {counted(n_subjects, 'subject')}. Add subjects, or leave out --hierarchical"
        )
    if folds is not None:
        raise ValueError(
            "a hierarchical fit compares models by their evidence, and is not cross-validated. "
            "Leave out --folds or --hierarchical"
        )


def pool(
    separate: Sequence[Fit],
    objectives: Sequence[Objective],
    *,
    intervals: bool = True,
    jobs: int | None = None,
    condition: str | None = None,
) -> tuple[list[Fit], PopulationFit]:
    """Each subject's fit within the population, and the population, from their `separate` fits."""
    # With nothing free, or with trials that the model cannot give, the likelihood is the evidence.
    fits = [replace(fit, log_evidence=fit.log_likelihood) for fit in separate]
    chosen = [
        i for i, fit in enumerate(fits) if objectives[i].free and fit.log_likelihood > -np.inf
    ]
    means, spreads, scales, pulls, converged = {}, {}, {}, {}, True
    if chosen:
        axes, members, best = most_probable(
            [objectives[i] for i in chosen], [fits[i].values for i in chosen]
        )
        widths = [uncertainty.spread_of(best, index) for index in range(len(axes))]
        tasks = [(index, side) for index in range(len(axes)) for side in (-1, 1)]
        if intervals:
            ends = run_all(partial(uncertainty.end_of_mean, members, best), tasks, jobs, "pooling")
        else:
            ends = [uncertainty.rough_end(best, *task) for task in tasks]
        (centres, sizes), converged = gaussian.split(best.peak.at), best.converged
        names, moves = [fits[i].subject for i in chosen], uncertainty.pulls(best)
        for index, axis in enumerate(axes):
            low, high = (end.place for end in ends[2 * index : 2 * index + 2])
            mean = _estimate(axis, centres[index], low, high)
            spread = _spread(axis, sizes[index], widths[index], bounded=high - low < np.inf)
            means[axis.name], spreads[axis.name] = (
                _shown(mean, intervals),
                _shown(spread, intervals),
            )
            scales[axis.name] = axis.scale
            pulls[axis.name] = dict(zip(names, moves[:, index].tolist(), strict=True))
        places, shares = _places(best, ends, widths), _shares(members, best, widths)
        for i, member, own, share in zip(chosen, members, places, shares, strict=True):
            shrunken = _shrunken(fits[i], member, own, intervals)
            fits[i] = replace(shrunken, log_evidence=float(share), converged=converged)
    model, total = fits[0].model, sum(fit.log_evidence or 0.0 for fit in fits)
    return fits, PopulationFit(
        model, condition, len(fits), means, spreads, scales, total, converged, pulls
    )


def _places(
    best: State, ends: Sequence[uncertainty.End], spreads: Sequence[uncertainty.SpreadProfile]
) -> Array:
    """Estimates and their ends (subjects, axes, 3), allowing for doubt about the population."""
    found = best.beliefs
    widening = 1 + np.sum([each.widening - 1 for each in spreads], axis=0)
    variances = found.covariance.diagonal(axis1=1, axis2=2) * widening.clip(min=1)
    shifts = np.array([end.shifts for end in ends])
    for moved, end, index in zip(shifts, ends, np.arange(len(ends)) // 2, strict=True):
        if np.isinf(end.place):
            moved[moved[:, index] * np.sign(end.place) > FOLLOWS * end.distance, index] = end.place
    below, above = (np.sqrt(Z**2 * variances + (s * shifts).max(axis=0) ** 2) for s in (-1, 1))
    return np.stack([found.mean, found.mean - below, found.mean + above], axis=-1)


def _shares(
    members: Sequence[Member], best: State, spreads: Sequence[uncertainty.SpreadProfile]
) -> Array:
    """Each subject's log evidence, with an equal share of the cost of learning the population."""
    population = best.peak.at
    own = [each.log_evidence(x, population) for each, x in zip(members, best.clouds, strict=True)]
    cost = np.sum(gaussian.log_prior(population).value) + uncertainty.log_width_of_means(best.peak)
    return np.array(own) + (cost + sum(each.log_width for each in spreads)) / len(members)


def _shrunken(fit: Fit, member: Member, places: Array, intervals: bool) -> Fit:
    objective, estimates = member.objective, dict(fit.parameters)
    for axis, index, parameter in zip(member.axes, member.own, objective.free, strict=True):
        found = _estimate(replace(axis, possible=parameter.possible), *places[index])
        estimates[axis.name] = _shown(found, intervals)
    values = {name: each.used for name, each in estimates.items()}
    return replace(fit, parameters=estimates, log_likelihood=objective.total(values))


def _shown(estimate: Estimate, intervals: bool) -> Estimate:
    return estimate if intervals else replace(estimate, low=None, high=None)


def _estimate(axis: Axis, *places: float) -> Estimate:
    """A value from its place and those of its ends. If an end is open, a prior chose the value."""
    value, low, high = axis.value(np.array(places)).clip(*axis.possible).tolist()
    vague = np.isinf(places).any() or high - low >= MOST_OF_THE_RANGE * np.ptp(axis.possible)
    return _reported(value, low, high, vague)


def _spread(axis: Axis, size: float, found: uncertainty.SpreadProfile, bounded: bool) -> Estimate:
    """Where the mean is not `bounded`, it can go where the parameter's spread has no effect."""
    low, high = found.low, found.high if bounded else np.inf
    vague = np.isinf(high) or (low == 0 and high > WIDE)
    return _reported(axis.unit * np.clip(size, low, high), axis.unit * low, axis.unit * high, vague)


def _reported(value: float, low: float, high: float, vague: bool | np.bool_) -> Estimate:
    first, last = (float(end) if np.isfinite(end) else None for end in (low, high))
    if vague:
        return Estimate(None, first, last, "undetermined", float(value))
    return Estimate(float(value), first, last, "estimated", float(value))

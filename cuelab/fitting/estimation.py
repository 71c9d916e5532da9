"""Fit one model to one subject."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuelab.core.checks import Array
from cuelab.fitting import pure_numbers
from cuelab.fitting.estimates import Estimate, Fit, Varied, varied_name
from cuelab.fitting.group import conditions, varying
from cuelab.fitting.group.conditions import Difference
from cuelab.fitting.idle import without_idle
from cuelab.fitting.models.built_in import model_of
from cuelab.fitting.models.model import Model
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import jointly, peaks, profile, search
from cuelab.fitting.parameters import Parameter, parameters_of
from cuelab.fitting.subject import Subject

#: With over twice this many distinct trials, the peaks are first found on a sample of this many.
SAMPLE = 1500
#: An interval that covers this much of what is possible, or is unbounded, determines nothing.
MOST_OF_THE_RANGE = 0.8
SPREADS = ("noise", "prior_sd", "motor_sd", "spread")


class Fitted(NamedTuple):
    fit: Fit
    #: Between its parameters that vary.
    differences: list[Difference]


def fit_subject(
    name: str,
    subject: Subject,
    model: str | Model,
    fix: Mapping[str, float],
    extras: Sequence[str] = (),
    intervals: bool = True,
    folds: int | None = None,
) -> Fit:
    """Maximise the likelihood, and find the intervals and the cross-validated score if asked."""
    return fit_varying(name, subject, model_of(model), fix, extras, intervals, folds).fit


def set_up(
    subject: Subject, model: Model, fix: Mapping[str, float], extras: Sequence[str], varied: Varied
) -> tuple[list[Parameter], Objective, Varied]:
    """A model's parameters, the objective that is searched, and as much of `varied` as applies."""
    plain = parameters_of(subject, model, {*extras, *fix}.union(*varied.values()))
    own = {
        condition: {p.name: names[p.name] for p in plain if p.name in names}
        for condition, names in varied.items()
    }
    parameters = varying.apart(plain, own)
    fixed = {p.name: fix[p.name] for p in parameters if p.name in fix}
    free = [p for p in parameters if p.name not in fix]
    return parameters, without_idle(varying.objective_of(subject, model, free, fixed, own)), own


def fit_varying(
    name: str,
    subject: Subject,
    model: Model,
    fix: Mapping[str, float],
    extras: Sequence[str] = (),
    intervals: bool = True,
    folds: int | None = None,
    variation: varying.Variation | None = None,
) -> Fitted:
    """`fit_subject`, with any parameters that differ between the subject's conditions."""
    variation = variation or varying.Variation({}, {})
    parameters, objective, varied = set_up(subject, model, fix, extras, variation.names)
    # Fewer trials than parameters leave them all confounded, on ridges that are slow to walk.
    too_few = subject.n_trials < len(objective.free)
    regions = _search(objective)
    if free := pure_numbers.resized(objective):
        other = varying.objective_of(subject, model, free, objective.fixed, varied)
        if _height(rivals := _search(other)) > _height(regions):
            objective, regions = other, rivals
    ends = peaks.intervals(regions) if intervals and objective.free and not too_few else None
    best = peaks.polished(regions)
    found = _estimates(objective, best, ends, too_few)
    for key, value in objective.fixed.items():
        idle = Estimate(None, None, None, "undetermined", value)
        found[key] = Estimate(value, value, value, "fixed", value) if key in fix else idle
    fit = Fit(
        subject=name,
        model=model.name,
        observer=model,
        n_trials=subject.n_trials,
        n_parameters=len(objective.free),
        log_likelihood=best.objective.total({key: each.used for key, each in found.items()}),
        parameters={p.name: found[p.name] for p in parameters},
        buttons=subject.buttons,
        range=subject.range,
        converged=best.peak.converged,
        held_out_log_likelihood=(
            _cross_validate(best.objective, best.peak.point.at, folds) if folds else None
        ),
        varied=varied,
    )
    differences = []
    for plain, labels in variation.labels.items():
        for pair in conditions.pairs(labels):
            first, second = (varied_name(plain, label) for label in pair)
            if first in found and second in found:
                gap = _difference(fit, first, second, None if ends is None else best)
                differences.append(Difference(name, model.name, plain, *pair, *gap))
    return Fitted(fit, differences)


def _difference(fit: Fit, first: str, second: str, best: peaks.Region | None) -> conditions.Ends:
    """From the profile round the `best` peak; or else from the two estimates' own intervals."""
    before, after = fit.parameters[first], fit.parameters[second]
    if best is None or (ends := jointly.difference(best, first, second)) is None:
        return conditions.apart(before, after)
    most = next(np.ptp(p.possible) for p in best.objective.free if p.name == first)
    # If only one of the two is unbounded, so is their difference, whatever the search's limits.
    for side, (rising, falling) in enumerate([(before, after), (after, before)]):
        up = rising.high is None and falling.high is not None
        if up or (falling.low is None and rising.low is not None):
            ends[side] = np.inf if side else -np.inf
    low, high = ends.clip(-most, most).tolist()
    # Each of the two may trade off against a shared parameter, and their difference not.
    known = None not in (before.value, after.value) or high - low < MOST_OF_THE_RANGE * most
    value = after.used - before.used
    bounds = (end if np.isfinite(end) else None for end in (min(low, value), max(high, value)))
    return value if known else None, next(bounds), next(bounds)


def _search(objective: Objective) -> list[peaks.Region]:
    if isinstance(objective, varying.Varying):
        return jointly.find(objective, _search)
    subject, rows = objective.subject, len(objective.subject.count)
    if rows <= 2 * SAMPLE:
        return peaks.find(objective)
    sample = subject.rows(np.linspace(0, rows - 1, SAMPLE).astype(int))
    return peaks.carried_over(peaks.find(objective.on(sample)), subject)


def _height(regions: list[peaks.Region]) -> float:
    return peaks.highest(regions).peak.point.value


def _estimates(
    objective: Objective, best: peaks.Region, ends: Array | None, too_few: bool
) -> dict[str, Estimate]:
    if not objective.free:
        return {}
    values = best.values
    at = objective.coordinates(values)
    at_limit = np.column_stack([at < objective.lower + 1e-6, at > objective.upper - 1e-6])
    confounded = _need_conditions(objective) | too_few
    if best.objective.free:
        information = best.objective.evaluated(best.peak.point.at).information
        confounded[[p in best.objective.free for p in objective.free]] |= profile.confounded(
            information
        )
    # A prior of no width is as far off as a flat one, and the noises can shrink to nothing with it.
    collapses = ends is not None and any(
        p.role.kind == "prior_sd" and low == -np.inf
        for p, (low, _) in zip(objective.free, ends, strict=True)
    )
    estimates = {}
    for index, parameter in enumerate(objective.free):
        value = values[parameter.name]
        if parameter.role.kind in ("lapse", "eccentricity") and at_limit[index, 0]:
            value = 0.0
        low = high = None
        if ends is None:
            vague = np.isinf(parameter.possible)[at_limit[index]].any()
            # The least spread that is searched is no estimate, as an interval would show.
            vague |= at_limit[index, 0] and parameter.role.kind in SPREADS
        else:
            low, high = (
                parameter.value(end) if np.isfinite(end) else float(possible)
                for end, possible in zip(ends[index], parameter.possible, strict=True)
            )
            vague = high - low >= MOST_OF_THE_RANGE * np.ptp(parameter.possible)
            vague |= collapses and parameter.role.kind in ("prior_sd", "noise") and low == 0
            low, high = (end if np.isfinite(end) else None for end in (low, high))
        if vague or confounded[index]:
            estimates[parameter.name] = Estimate(None, low, high, "undetermined", value)
        else:
            estimates[parameter.name] = Estimate(value, low, high, "estimated", value)
    return estimates


def _need_conditions(objective: Objective) -> NDArray[np.bool_]:
    """Which parameters cannot be told apart because the stimuli never varied.

    These all move the mean response. In one condition only its distribution's shape could separate
    them, and that leans on every detail of the model being true.
    """
    shifts = np.array([p.role.kind not in ("noise", "motor_sd", "lapse") for p in objective.free])
    stimuli = np.nan_to_num(objective.subject.stimulus, nan=np.inf)
    return shifts & (shifts.sum() > 1) & (stimuli == stimuli[:, :1]).all()


def _cross_validate(objective: Objective, best: Array, folds: int) -> float:
    """Refit without each fold in turn, from the full fit, and sum the held-out log likelihoods."""
    subject = objective.subject
    # The rows are sorted, so the folds are the same for every model and every order of the file.
    row = np.repeat(np.arange(len(subject.count)), subject.count.astype(int))
    fold = np.random.default_rng(0).permutation(len(row)) % folds
    total = 0.0
    for left_out in range(folds):
        held = np.bincount(row[fold == left_out], minlength=len(subject.count))
        at = best
        if objective.free:
            rest = replace(subject, count=subject.count - held)
            training = objective.on(rest.rows(rest.count > 0))
            at = search.climb(training, best, objective.lower, objective.upper, 1e-3).point.at
        test = objective.on(subject.rows(held > 0))
        total += float(test.log_likelihoods(objective.values(at)) @ held[held > 0])
    return total

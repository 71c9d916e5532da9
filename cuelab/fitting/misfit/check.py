"""Count events in groups of trials, and ask whether chance explains their distance from the model.

The statistic is a sum of χ² statistics, one for each of the nested groups. The model's own draws
give the counts' means and covariance, and from those its distribution. Whatever a small change of
the free parameters could have mended is first projected out, which allows for their being fitted.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from cuelab.core.checks import Array
from cuelab.core.text import counted
from cuelab.fitting.estimates import Fit, in_condition
from cuelab.fitting.goodness import Goodness
from cuelab.fitting.group.varying import apart, objective_of
from cuelab.fitting.misfit.events import Events
from cuelab.fitting.misfit.groups import described, groups_of
from cuelab.fitting.misfit.tasks import Luck, Responses, Task, respond, tasks_of
from cuelab.fitting.models.model import Model
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import Subject

#: The draws of all the trials together, and the fewest of each.
DRAWS, FEWEST_DRAWS = 16_000, 16
#: The draws that show how the counts move with a parameter.
SLOPE_DRAWS = 8_000
MOST_COUNTS = 400
#: Added to each count's variance, since a rare event's count is far from Gaussian.
RIDGE = 1.0
#: Fractions of the floor of `motor_sd`, down to what rounding alone would give.
STEADIER = (0.8, 0.68, 0.61, 0.58)


class Tally(NamedTuple):
    """One task's counts, for each of its smallest groups and each event in turn."""

    #: Observed minus expected, with its covariance under the model.
    excess: Array
    covariance: Array
    #: The change in the expected counts with each nudge to the parameters, (nudges, counts).
    slopes: Array
    #: The matrix of the statistic's quadratic form.
    weights: Array
    #: In each layer of groups, the squared gaps between proportions, summed over trials and events:
    #: their excess over chance's mean, its variance by chance, and their number.
    gaps: Array
    #: The largest excess in any group, in standard deviations, and where it is.
    worst: tuple[float, str]


def check(fit: Fit, trials: pd.DataFrame, subject: Subject) -> Goodness:
    """How well `fit` describes the subject's `trials`, which `subject` arranges."""
    free = [name for name, each in fit.parameters.items() if each.status != "fixed"]
    nudged = _nudged(subject, fit, free) if free and np.isfinite(fit.log_likelihood) else []
    settings = [fit.values, *nudged]
    tasks = [
        (condition, task)
        for condition, own in (trials.groupby("condition") if fit.varied else [(None, trials)])
        for task in tasks_of(own, subject)
    ]
    options = [settings]
    if "motor_sd" in free and fit.values["motor_sd"] < 1.01 * subject.rounding:
        # The search stops at this floor, so the hand may be any amount steadier.
        options += [[x | {"motor_sd": k * x["motor_sd"]} for x in settings] for k in STEADIER]
    seed = _seed(subject)
    return max((_judged(tasks, fit, each, seed) for each in options), key=lambda x: x.p_value)


def _seed(subject: Subject) -> int:
    """A seed of the trials' own, which is the same in any order and any units.

    With one seed for all, everyone who had the same design would share the draws' error, and an
    unlucky one would flag too many of them.
    """
    rows = np.vstack([subject.stimulus, subject.report, subject.low, subject.high, subject.same])
    return crc32(np.vstack([rows.argsort(kind="stable"), subject.count]).astype("<i8").tobytes())


def _judged(
    tasks: list[tuple[str | None, Task]], fit: Fit, settings: list[dict[str, float]], seed: int
) -> Goodness:
    """The check at the first of the `settings`. The others are its nudges."""
    rng, possible = np.random.default_rng(seed), np.isfinite(fit.log_likelihood)
    tallies = []
    for condition, task in tasks:
        own = [in_condition(values, fit.varied, condition) for values in settings]
        tallies.append(_tally(task, fit.within(condition), own, rng))
    excess = np.hstack([each.excess for each in tallies])
    covariance = _block_diagonal([each.covariance for each in tallies])
    weights = _block_diagonal([each.weights for each in tallies])
    slopes = np.hstack([each.slopes for each in tallies])
    p_value = _p_value(excess, covariance, weights, slopes) if possible else 0.0
    # Coarse groups hide local gaps, and fine ones drown them in noise. Each layer is a lower bound.
    squares, variance, number = np.sum([each.gaps for each in tallies], axis=0)
    beyond_chance = ((squares - np.sqrt(variance)) / number).max()
    worst = max(each.worst for each in tallies)[1]
    return Goodness(p_value, max(float(beyond_chance), 0.0) ** 0.5, p_value < 0.05, worst)


def _nudged(subject: Subject, fit: Fit, free: Collection[str]) -> list[dict[str, float]]:
    """The fit with each free parameter in turn moved enough to change some trials' responses."""
    model = fit.runnable()
    plain = parameters_of(subject, model, fit.within(next(iter(fit.varied), None)).parameters)
    parameters = [p for p in apart(plain, fit.varied) if p.name in free]
    fixed = {name: value for name, value in fit.values.items() if name not in free}
    objective = objective_of(subject, model, parameters, fixed, fit.varied)
    at = np.array([p.coordinate(fit.values[p.name]) for p in parameters])
    information = objective.evaluated(at).information.diagonal() / subject.n_trials
    step = 0.3 / np.sqrt(np.fmax(information, 0.3**2))
    inward = np.where(at < (objective.lower + objective.upper) / 2, step, -step)
    return [fit.values | {p.name: p.value(x)} for p, x in zip(parameters, at + inward, strict=True)]


def _tally(
    task: Task, fit: Fit, settings: list[dict[str, float]], rng: np.random.Generator
) -> Tally:
    total, model = task.subject.n_trials, fit.runnable().simplest(fit.values)
    events = Events(task, model, settings[0], rng)
    n_events = len(events.names)
    order, edges, holds, layers = groups_of(task, max(5, n_events, total * n_events / MOST_COUNTS))

    def happenings(values: Mapping[str, float], luck: Luck) -> Array:
        return events(_as_recorded(task, fit, model, values, luck))

    def counts(happened: Array) -> Array:
        """The mean counts of a session, (groups, events)."""
        by_trial = happened.sum(axis=1, dtype=np.min_scalar_type(DRAWS))[:, order]
        return np.add.reduceat(by_trial, edges[:-1], axis=1, dtype=int).T / happened.shape[1]

    draws = max(DRAWS // total, FEWEST_DRAWS)
    drawn = happenings(settings[0], Luck(rng, task, (draws, len(task))))
    expected, observed = counts(drawn), counts(events(task.responses)[:, None])
    covariance = [_covariance(drawn.take(rows, axis=-1)) for rows in np.split(order, edges[1:-1])]

    slopes = np.empty((0, expected.size))
    if settings[1:]:
        luck = Luck(rng, task, (max(SLOPE_DRAWS // total, 1), len(task)))
        moved = np.array([counts(happenings(x, luck)).ravel() for x in settings])
        slopes = moved[1:] - moved[0]

    sizes = holds @ np.diff(edges)
    excess, by_chance = holds @ (observed - expected), np.tensordot(holds, covariance, 1)
    squares = (np.square(excess).sum(axis=1) - by_chance.trace(axis1=1, axis2=2)) / sizes
    variance = 2 * np.square(by_chance).sum(axis=(1, 2)) / np.square(sizes)
    spread = by_chance + RIDGE * np.eye(n_events)
    # Each halving doubles the number of statistics. This gives every depth the same variance.
    each = np.linalg.inv(spread) * np.sqrt(sizes / total)[:, None, None]
    weights = np.tensordot(holds[:, :, None] * holds[:, None], each, (0, 0)).transpose(0, 2, 1, 3)

    scores = abs(excess) / np.sqrt(spread.diagonal(axis1=1, axis2=2))
    group, event = np.unravel_index(scores.argmax(), scores.shape)
    found, predicted = (holds[group] @ x[:, event] / sizes[group] for x in (observed, expected))
    members = order[np.repeat(holds[group] > 0, np.diff(edges))]
    where = (
        f"{events.names[event]} on {found:.0%} of {counted(len(members), 'trial')}, where the "
        f"model expects {predicted:.0%} ({described(task.trials(members))})"
    )
    if fit.condition is not None:
        where += f" in condition {fit.condition}"
    return Tally(
        (observed - expected).ravel(),
        _block_diagonal(covariance),
        slopes,
        weights.reshape(expected.size, -1),
        np.array([squares, variance, sizes * n_events]) @ layers.T,
        (float(scores.max()), where),
    )


def _as_recorded(
    task: Task, fit: Fit, model: Model, values: Mapping[str, float], luck: Luck
) -> Responses:
    """The model's responses, with continuous reports rounded as the subject's were."""
    step = 2 * task.subject.rounding
    if not step:
        return respond(task, model, values, luck)
    if fit.parameters["motor_sd"].status != "fixed":  # It has taken in the rounding's variance.
        values = {**values, "motor_sd": (values["motor_sd"] ** 2 - step**2 / 12) ** 0.5}
    responses = respond(task, model, values, luck)
    for column, cue in task.continuous.items():
        origin = np.nanmin(task.subject.report[task.subject.cues.index(cue)])
        responses[column] = origin + step * np.rint((responses[column] - origin) / step)
    return responses


def _covariance(drawn: Array) -> Array:
    """The covariance of observed minus expected counts, from (events, draws, trials)."""
    n_events, draws, _ = drawn.shape
    happened = drawn.astype(np.float32)
    centred = (happened - happened.mean(axis=1, keepdims=True)).reshape(n_events, -1)
    # The expected counts have an error of their own.
    return (centred @ centred.T).astype(float) / (draws - 1) * (1 + 1 / draws)


def _block_diagonal(blocks: Sequence[Array]) -> Array:
    """SciPy's `block_diag` is slow for many small blocks."""
    edges = np.cumsum([0, *map(len, blocks)])
    whole = np.zeros((edges[-1], edges[-1]))
    for block, (a, b) in zip(blocks, pairwise(edges), strict=True):
        whole[a:b, a:b] = block
    return whole


def _p_value(excess: Array, covariance: Array, weights: Array, slopes: Array) -> float:
    """The upper tail of the quadratic form, from a χ² with its first three moments."""
    per_variance = np.linalg.solve(covariance + RIDGE * np.eye(len(excess)), slopes.T)
    # Directions in which a whole nudge moves the counts by less than chance were hardly fitted.
    strengths, directions = np.linalg.eigh(slopes @ per_variance)
    fitted = directions[:, strengths > 1] / np.sqrt(strengths[strengths > 1])
    along, amount = slopes.T @ fitted, (per_variance @ fitted).T

    def unmended(x: Array) -> Array:
        return x - along @ (amount @ x)

    left = unmended(excess)
    form = weights @ unmended(unmended(covariance).T)
    mean, spread, skew = form.trace(), (form * form.T).sum(), (form @ form * form.T).sum()
    statistic = left @ weights @ left
    # With hardly any freedom left, one trial's worth of it keeps the tail from being a cliff.
    if spread < 0.01:
        mean, spread, skew = mean + 0.1, 0.01, 0.001
    scale, freedom = skew / spread, spread**3 / skew**2
    return float(chdtrc(freedom, max((statistic - mean) / scale + freedom, 0)))

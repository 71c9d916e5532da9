"""What a fitted model expects of each response, from its likelihood."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import exprel, ndtr

from cuelab.core import checks
from cuelab.core.checks import Array
from cuelab.core.gaussian import normal
from cuelab.fitting.estimates import Fit
from cuelab.fitting.models.model import Model
from cuelab.fitting.objective import Objective
from cuelab.fitting.parameters import noise_name
from cuelab.fitting.reading.cells import as_key
from cuelab.fitting.reading.settings import plain_name, split_name
from cuelab.fitting.simulation import cues_of, levels_of
from cuelab.fitting.subject import Subject, arrange

#: The reports at which the likelihood is taken, for a mean; and for the mean of an exponential.
NODES, NODES_FOR_MAGNITUDES = 5, 24
MOST_ATTEMPTS = 40


class Moments(NamedTuple):
    """On each trial, the expectations of 1, a response and its square, where an event happens."""

    chance: Array
    first: Array
    second: Array


def predict(
    fit: Fit, design: pd.DataFrame, model: str | Model | None = None, *, log: bool = False
) -> pd.DataFrame:
    """A row for each of `design`, with what the fit expects in place of each response.

    ``same`` and the choices hold the probability of a 1. ``report_<cue>`` is the mean report, and
    ``sd_report_<cue>`` its spread; ``report_<cue>=10`` is the probability of that button. All
    include the lapses. A blank response stays blank, unless the design has no responses at all.

    With `log`, the design's stimuli are logarithms, and everything is returned as magnitudes.
    """
    fit = replace(fit, observer=fit.runnable(model))
    design = design.rename(columns=_as_read)
    cues = cues_of(design)
    stimuli = [f"stimulus_{cue}" for cue in cues]
    values = checks.numbers("the stimuli", design[stimuli])
    checks.require("a stimulus", values, ~np.isinf(values), "finite or blank")
    found = design[[c for c in design if str(c).partition("_")[0] not in _RESPONSES]].copy()
    if log:
        found[stimuli] = np.exp(values)
    for column, rows in _asked(fit, design, cues).items():
        for name, expected in _predicted(fit, design[rows], column, log).items():
            found[name] = np.nan
            found.loc[rows, name] = expected
    return found


_RESPONSES = ("report", "choice", "same", "correct")


def _as_read(column: object) -> object:
    """A column's name as a fit has it, in which ``stimulus_Touch`` is ``stimulus_touch``."""
    parts = split_name(plain_name(column))
    return "_".join(filter(None, parts)) if parts else column


def _asked(fit: Fit, design: pd.DataFrame, cues: list[str]) -> dict[str, np.ndarray]:
    """Each response to predict, and the rows that have it."""
    shown = design[[f"stimulus_{cue}" for cue in cues]].notna().to_numpy().T
    possible = {
        f"{kind}_{cue}": on
        for kind in ("report", "choice")
        for cue, on in zip(cues, shown, strict=True)
    } | {"choice": shown.any(axis=0), "same": shown.sum(axis=0) == 2}
    named = {c: on & design[c].notna().to_numpy() for c, on in possible.items() if c in design}
    if not any(design[column].notna().any() for column in named):
        unknown = [f"report_{cue}" for cue in cues if not _has_reports(fit, cue)]
        unknown += ["choice"] + ["same"] * (not _has_a_view(fit, cues))
        named = {column: on for column, on in possible.items() if column not in unknown}
    joint = named.get("choice", False) & possible["same"]
    if joint.any() and not _has_one_estimate(fit, design[joint], cues):
        raise ValueError(f"choice must name the cue that is judged, as in choice_{cues[0]}")
    return {column: rows for column, rows in named.items() if rows.any()}


def _has_reports(fit: Fit, cue: str) -> bool:
    return cue in fit.buttons or "motor_sd" in fit.parameters


def _has_a_view(fit: Fit, cues: list[str]) -> bool:
    """Whether the observer says "same" or "different" at all."""
    if len(cues) < 2:
        return False
    outcomes = fit.runnable().outcomes(np.zeros((1, 2)), np.ones((1, 2)), fit.values, cues)
    return outcomes[0].same is not None


def _has_one_estimate(fit: Fit, trials: pd.DataFrame, cues: list[str]) -> bool:
    """Whether the two cues' estimates agree, for measurements round these trials' stimuli."""
    model, stimuli = fit.runnable(), trials[[f"stimulus_{cue}" for cue in cues]].to_numpy(float)
    noise = np.median([x for name, x in fit.values.items() if name.startswith("noise_")])
    x = np.random.default_rng(0).normal(np.resize(stimuli, (1000, 2)), noise)
    outcomes = model.outcomes(x, np.full_like(x, noise), fit.values, cues, strict=False)
    taken = [each.estimates[np.broadcast_to(each.chance, len(x)) > 0] for each in outcomes]
    return model.has_one_estimate(fit.values, np.concatenate(taken))


def _predicted(fit: Fit, trials: pd.DataFrame, column: str, log: bool) -> dict[str, Array]:
    kind, _, cue = column.partition("_")
    if kind != "report":
        return {column: chance_of_one(fit, trials, column)}
    if not _has_reports(fit, cue):
        raise ValueError(f"{column} cannot be predicted: the fitted trials had no such reports")
    _, mean, square = report_moments(fit, trials, cue, magnitudes=log)
    found = {column: mean, f"sd_{column}": np.sqrt(np.maximum(square - mean**2, 0))}
    if cue in fit.buttons:
        buttons = np.exp(fit.buttons[cue]) if log else fit.buttons[cue]
        names = [f"{column}={button:zg}" for button in buttons]
        found |= dict(zip(names, chance_of_buttons(fit, trials, cue).T, strict=True))
    return found


def chance_of_one(fit: Fit, trials: pd.DataFrame, column: str) -> Array:
    """On each of the `trials`, the probability that a choice or ``same`` is 1."""
    attentive = _Attentive(fit, trials)
    if column == "same":
        found = attentive.chance(same=True)
    else:
        found = attentive.above(column.partition("_")[2] or None, np.zeros(1))[:, 0]
    return found + fit.values["lapse"] * (0.5 - found)


def chance_of_buttons(fit: Fit, trials: pd.DataFrame, cue: str, same: bool | None = None) -> Array:
    """The probability of each of a cue's buttons, (trials, buttons); with `same`, of both."""
    buttons, attentive = np.array(fit.buttons[cue]), _Attentive(fit, trials)
    above = attentive.above(cue, (buttons[1:] + buttons[:-1]) / 2, same)
    found = -np.diff(above, prepend=attentive.chance(same)[:, None], append=0)
    guessed = (1 if same is None else 0.5) / len(buttons)
    return found + fit.values["lapse"] * (guessed - found)


def chance_of_bins(fit: Fit, trials: pd.DataFrame, cue: str, edges: Array) -> Array:
    """The probability of a continuous report between evenly spaced `edges`, (trials, bins)."""
    motor_sd, width = fit.values["motor_sd"], edges[1] - edges[0]
    # The estimate is taken as uniform within each step, which the motor noise then blurs.
    step = max(width / 3, motor_sd / 2)
    margin = np.ceil(3.5 * motor_sd / step)
    grid = edges[0] + step * np.arange(-margin, np.ptp(edges) / step + margin + 0.5)
    above = _Attentive(fit, trials).above(cue, grid)
    z = (grid[:, None] - edges) / motor_sd
    passes = np.diff(z * ndtr(z) + normal(z, 0, 1), axis=0) * motor_sd / step
    attentive = np.diff(np.diff(above) @ passes)
    guessed = np.diff(edges.clip(*fit.range)) / np.ptp(fit.range)
    return attentive + fit.values["lapse"] * (guessed - attentive)


def report_moments(
    fit: Fit, trials: pd.DataFrame, cue: str, same: bool | None = None, *, magnitudes: bool = False
) -> Moments:
    """The moments of a cue's report, or of its exponential; with `same`, beside that answer."""
    powers = np.arange(3)[:, None]
    if cue in fit.buttons:
        buttons = np.exp(fit.buttons[cue]) if magnitudes else np.array(fit.buttons[cue])
        return Moments(*buttons**powers @ chance_of_buttons(fit, trials, cue, same).T)
    (low, high), motor_sd, lapse = fit.range, fit.values["motor_sd"], fit.values["lapse"]
    reports, weights, blur = _Attentive(fit, trials).blurred(
        cue, same, NODES_FOR_MAGNITUDES if magnitudes else NODES, 1.5 if magnitudes else np.inf
    )
    excess = blur**2 - motor_sd**2
    if magnitudes:
        found = (np.exp(powers[..., None] * reports) * weights).sum(axis=-1)
        found *= np.exp(-(powers**2) * excess / 2)
        guessed = np.exp(powers * low) * exprel(powers * (high - low))
    else:
        found = (reports ** powers[..., None] * weights).sum(axis=-1)
        found[2] -= excess * found[0]
        guessed = np.array([[1], [(low + high) / 2], [(low**2 + low * high + high**2) / 3]])
    return Moments(*found + lapse * (guessed * (1 if same is None else 0.5) - found))


@lru_cache(8)
def _arranged(
    cues: tuple[str, ...], levels: tuple[tuple[str, ...], ...], distinct: bytes
) -> tuple[Subject, Any]:
    """Conditions with no responses, and where each went. A study's subjects mostly share them.

    `distinct` holds rows of each cue's stimulus (infinite if absent) and the index of its level.
    """
    codes, columns = np.frombuffer(distinct).reshape(-1, len(cues), 2).T, {}
    for cue, names, stimulus, level in zip(cues, levels, *codes, strict=True):
        columns[f"stimulus_{cue}"] = np.where(np.isinf(stimulus), np.nan, stimulus)
        columns[f"level_{cue}"] = np.array(names)[level.astype(int)]
    frame = pd.DataFrame(columns)
    blanks = [f"{kind}_{cue}" for kind in ("report", "choice") for cue in cues]
    subject = arrange(frame.reindex(columns=[*columns, *blanks, "choice", "same"]), cues, {})
    for index, cue in enumerate(cues):
        stimulus = columns[f"stimulus_{cue}"] = subject.stimulus[index]
        named = np.array(subject.levels[index] or [""])[subject.level[index]]
        columns[f"level_{cue}"] = np.where(np.isnan(stimulus), "", named)
    order = frame.merge(pd.DataFrame(columns).reset_index(), how="left", on=list(columns))
    return subject, order["index"].to_numpy()


class _Attentive:
    """Questions to the likelihood about some trials, with no lapses.

    Trials that are alike are asked about once. Each answer has a row for each trial.
    """

    def __init__(self, fit: Fit, trials: pd.DataFrame) -> None:
        self.model, self.values = fit.runnable(), fit.values | {"lapse": 0.0}
        cues, codes, names = tuple(cues_of(trials)), [], []
        for cue in cues:
            stimulus = trials[f"stimulus_{cue}"].to_numpy(float)
            absent = np.isnan(stimulus)
            levels, level = np.unique(
                np.where(absent, "", levels_of(trials, cue)), return_inverse=True
            )
            codes += [np.where(absent, np.inf, stimulus), level]
            names.append(tuple(map(as_key, levels.tolist())))
        distinct, of_trial = np.unique(np.column_stack(codes), axis=0, return_inverse=True)
        subject, rows = _arranged(cues, tuple(names), distinct.tobytes())
        self.of_trial = rows[of_trial.ravel()]
        noises = [
            self._noise(cue, level)
            for cue, levels in zip(cues, subject.levels, strict=False)
            for level in levels
        ]
        self.subject = replace(subject, range=fit.range, scale=max(subject.scale, *noises))
        # An ignored cue's noise may be vast, and its estimates are then no wider than the stimuli.
        self.noise = min(max(noises), subject.scale)

    def _noise(self, cue: str, level: str) -> float:
        if (name := noise_name(cue, level)) not in self.values:
            known = ", ".join(name for name in self.values if name.startswith("noise_"))
            raise ValueError(
                f"the design must have the cues and levels that were fitted: it needs {name}, and "
                f"the fit has {known}"
            )
        return self.values[name]

    def chance(self, same: bool | None) -> Array:
        """The chance of that answer to "same"; 1 for any answer."""
        if same is None:
            return np.ones(len(self.of_trial))
        return self._likelihoods(self._rows(1, same))[self.of_trial, 0].clip(max=1)

    def above(self, cue: str | None, limits: Array, same: bool | None = None) -> Array:
        """The chance of an estimate above each limit: of `cue`, or else of the first presented."""
        if not len(limits):
            return np.empty((len(self.of_trial), 0))
        asked = self._rows(len(limits), same)
        judged = asked.cues.index(cue) if cue else np.isnan(asked.stimulus[0]).astype(int)
        asked.low[judged, np.arange(len(asked.same))] = np.resize(limits, len(asked.same))
        return self._likelihoods(asked)[self.of_trial].clip(max=1)

    def blurred(
        self, cue: str, same: bool | None, n_nodes: int, widest: float
    ) -> tuple[Array, Array, float]:
        """Reports and their weights, (trials, nodes), for a hand with the noise that is returned.

        A hand that shakes more than the estimates spread gives reports with the same mean, and a
        density so near to a Gaussian that a few Gauss-Hermite nodes integrate it.
        """
        z, weight = hermegauss(n_nodes)
        index = self.subject.cues.index(cue)
        # Beside "same", the estimates lie between the two stimuli.
        stimulus = self.subject.stimulus
        centre = (np.nanmean(stimulus, axis=0) if same else stimulus[index])[:, None]
        blur = min(4 * self.noise, widest)
        chance = 1 if same is None else self._likelihoods(self._rows(1, same))[:, 0]
        for attempt in range(MOST_ATTEMPTS):
            asked = self._rows(n_nodes, same)
            reports = centre + blur * z
            asked.report[index] = reports.ravel()
            weights = self._likelihoods(asked, motor_sd=blur) * blur * weight * np.exp(z**2 / 2)
            # The nodes must find all the estimates, and well within their reach.
            mass, distance = weights.sum(axis=1), weights @ (z**2 - 1)
            if ((mass > chance - 0.01) & (distance <= n_nodes / 15 * mass + 1e-6)).all():
                return reports[self.of_trial], weights[self.of_trial], blur
            centre = centre + blur * (weights @ z / mass.clip(min=1e-300))[:, None]
            blur *= 1 + attempt % 2
        raise ValueError(
            f"the estimates of {self.model.name} lie too far from the stimuli to be averaged; the "
            "design must be in the units that were fitted"
        )

    def _rows(self, count: int, same: bool | None) -> Subject:
        """Each condition `count` times over."""
        asked = self.subject.rows(np.repeat(np.arange(len(self.subject.count)), count))
        return asked if same is None else replace(asked, same=np.full_like(asked.same, same))

    def _likelihoods(self, asked: Subject, **changed: float) -> Array:
        values = self.values | changed
        logs = Objective(asked, self.model, [], values).log_likelihoods(values)
        return np.exp(logs).reshape(len(self.subject.count), -1)

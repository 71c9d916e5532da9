"""Designs, and the trials that a model would give for them."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cuelab.core import checks
from cuelab.core.checks import Array
from cuelab.fitting.buttons import checked_buttons
from cuelab.fitting.models.built_in import model_of
from cuelab.fitting.models.model import Model, drawn
from cuelab.fitting.objective import measurement
from cuelab.fitting.parameters import checked_values, names_of, noise_name
from cuelab.fitting.reading.sheets import require_few_rows
from cuelab.fitting.subject import checked_range
from cuelab.fitting.table import TrialTable


def design(
    positions: Sequence[float] | Array = (-20, -10, 0, 10, 20),
    repeats: int = 15,
    *,
    cues: Sequence[str] = ("sound", "light"),
    ask: str | Sequence[str] = "report",
    lone: bool = True,
    levels: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """Every pair of `positions`, `repeats` times, as a trial table with 0 for each response asked.

    Parameters
    ----------
    cues
        The two cues' names.
    ask
        Any of ``report``, ``choice`` (of each cue), ``same``, or one column such as
        ``report_sound``.
    lone
        Also present each cue alone, if something is asked about it.
    levels
        The names of a cue's reliability levels. Each gets `repeats` of every condition.

    >>> len(design())
    525
    >>> design([-5, 5], 1, ask=["report_sound", "same"]).tail(3)
       stimulus_sound  stimulus_light  report_sound  same
    3             5.0             5.0           0.0   0.0
    4            -5.0             NaN           0.0   NaN
    5             5.0             NaN           0.0   NaN
    """
    places = checks.shaped("positions", checks.finite("positions", positions), "n")
    if not len(places):
        raise ValueError("positions must be one or more numbers, got none")
    if isinstance(cues, str) or len(cues) != 2 or len(set(filter(None, cues))) != 2:
        raise ValueError(f"cues must be two different names, got {cues!r}")
    asked = _columns_asked([ask] if isinstance(ask, str) else ask, cues)
    levels = {checks.one_of("a cue in levels", k, cues): v for k, v in (levels or {}).items()}
    size = len(places) ** 2 * checks.count("repeats", repeats)
    require_few_rows("the design", size * int(np.prod([len(v) for v in levels.values()])))

    pairs = list(product(places, places))
    if lone:
        pairs += [(x, np.nan) for x in places] + [(np.nan, x) for x in places]
    frame = pd.DataFrame(pairs, columns=[f"stimulus_{cue}" for cue in cues])
    for cue, names in levels.items():
        if isinstance(names, str) or not len(names):
            raise ValueError(f"the levels of {cue} must be a list of names, got {names!r}")
        options = [list(names) if shown else [""] for shown in frame[f"stimulus_{cue}"].notna()]
        frame = frame.assign(**{f"level_{cue}": options}).explode(f"level_{cue}")
    for column, needed in asked.items():
        shown = frame[[f"stimulus_{cue}" for cue in needed]].notna().all(axis=1)
        frame[column] = np.where(shown, 0, np.nan)
    frame = frame.dropna(subset=list(asked), how="all")
    return frame.iloc[np.repeat(np.arange(len(frame)), repeats)].reset_index(drop=True)


def simulate(
    design: pd.DataFrame | TrialTable,
    model: str | Model,
    parameters: Mapping[str, float],
    rng: np.random.Generator,
    *,
    buttons: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    range: Sequence[float] | None = None,
) -> pd.DataFrame:
    """A copy of `design` in which every response that is not blank is the model's.

    Parameters
    ----------
    design
        From `design`, or a real trial table.
    model
        A built-in model's name, or a `Model`.
    parameters
        Named as in a fit. ``prior_mean`` and ``lapse`` are 0 unless given, and those of other
        models are ignored.
    buttons
        The buttons' values, for both cues or by cue. Otherwise reports are continuous.
    range
        The range of a guessed report. By default, the span of the stimuli and the other reports.

    >>> observer = {"noise_sound": 8, "noise_light": 2, "prior_sd": 15}
    >>> rng = np.random.default_rng(0)
    >>> simulate(design([-9, 9], 1, lone=False), "fusion", observer, rng, buttons=[-9, 0, 9])
       stimulus_sound  stimulus_light  report_sound  report_light
    0            -9.0            -9.0          -9.0          -9.0
    1            -9.0             9.0           9.0           9.0
    2             9.0            -9.0          -9.0          -9.0
    3             9.0             9.0           9.0           9.0
    """
    frame = (design.frame if isinstance(design, TrialTable) else design).copy()
    cues = cues_of(frame)
    model = model_of(model)
    keys = _buttons_by_cue(buttons, cues)
    stimuli = frame[[f"stimulus_{cue}" for cue in cues]].to_numpy(float)
    checks.require("a stimulus", stimuli, ~np.isinf(stimuli), "finite or blank")
    present = ~np.isnan(stimuli)

    def asked(column: str) -> NDArray[np.bool_]:
        return frame[column].notna().to_numpy() if column in frame else np.zeros(len(frame), bool)

    levels = [levels_of(frame, cue) for cue in cues]
    continuous = any(asked(f"report_{cue}").any() for cue in cues if cue not in keys)
    values = _complete(parameters, model, cues, levels, present, continuous)
    paired = present.sum(axis=1) == 2
    estimates, same = _observe(model, values, cues, levels, stimuli, rng, asked("same") & paired)
    joint = estimates[asked("choice") & paired]
    if len(joint) and not model.has_one_estimate(values, joint):
        raise ValueError(f"choice must name the cue that is judged, as in choice_{cues[0]}")

    guessing = rng.random(len(frame)) < values["lapse"]
    reports = estimates + values.get("motor_sd", 0) * rng.standard_normal(estimates.shape)
    wanted = np.column_stack([asked(f"report_{cue}") for cue in cues]) & present
    seen = np.append(stimuli[present], reports[wanted & ~guessing[:, None]])
    span = (
        (seen.min(initial=np.inf), seen.max(initial=-np.inf))
        if range is None
        else checked_range(range)
    )

    def answer(
        column: str, possible: NDArray[np.bool_], attentive: ArrayLike, guess: Array
    ) -> None:
        if column in frame:
            given = np.where(guessing, guess, attentive)
            frame[column] = np.where(asked(column) & possible, given, np.nan)

    def coin() -> Array:
        return rng.integers(2, size=len(frame)).astype(float)

    for cue, shown, estimate, report in zip(cues, present.T, estimates.T, reports.T, strict=True):
        guess = span[0] + (span[1] - span[0]) * rng.random(len(frame))
        if cue in keys:
            report = keys[cue][abs(estimate[:, None] - keys[cue]).argmin(axis=1)]
            guess = rng.choice(keys[cue], len(frame))
        answer(f"report_{cue}", shown, report, guess)
        answer(f"choice_{cue}", shown, estimate > 0, coin())
    whole = np.take_along_axis(estimates, present.argmax(axis=1)[:, None], axis=1)[:, 0]
    answer("choice", present.any(axis=1), whole > 0, coin())
    answer("same", paired, same, coin())
    return frame


def cues_of(design: pd.DataFrame) -> list[str]:
    """The names of a design's cues."""
    cues = [
        name.removeprefix("stimulus_") for name in map(str, design) if name.startswith("stimulus_")
    ]
    if len(cues) not in (1, 2):
        raise ValueError(f"design must have 1 or 2 stimulus_<cue> columns, got {list(design)}")
    return cues


def _buttons_by_cue(buttons: Any, cues: Sequence[str]) -> dict[str, Array]:
    if not isinstance(buttons, Mapping):
        return {} if buttons is None else dict.fromkeys(cues, checked_buttons(buttons))
    # A fit's own buttons may be just one, if that was all that the subject pressed.
    return {
        checks.one_of("a cue in buttons", cue, cues): np.unique(checks.finite("buttons", values))
        for cue, values in buttons.items()
    }


def _columns_asked(ask: Sequence[str], cues: Sequence[str]) -> dict[str, Sequence[str]]:
    """Each response column, and the cues that it needs."""
    columns: dict[str, Sequence[str]] = {
        f"{kind}_{cue}": [cue] for kind in ("report", "choice") for cue in cues
    }
    columns["same"] = cues
    for name in ask or [""]:
        checks.one_of("ask", name, ["report", "choice", *columns])
    return {name: needed for name, needed in columns.items() if {name, name[:6]} & set(ask)}


def levels_of(frame: pd.DataFrame, cue: str) -> Array:
    """The name of a cue's level on each trial."""
    if f"level_{cue}" not in frame:
        return np.full(len(frame), "")
    codes, names = pd.factorize(frame[f"level_{cue}"].to_numpy(object))
    # A blank has the code -1.
    return np.array([*(f"{x:g}" if isinstance(x, float) else str(x) for x in names), ""])[codes]


def _complete(
    parameters: Mapping[str, float],
    model: Model,
    cues: Sequence[str],
    levels: Sequence[Array],
    present: Array,
    continuous: bool,
) -> dict[str, float]:
    """The checked parameters with their defaults, if all that the design needs are there."""
    shown = [np.unique(x[on]).tolist() for x, on in zip(levels, present.T, strict=True)]
    names = names_of(cues, shown, [model])
    values = {"prior_mean": 0.0, "lapse": 0.0} | checked_values("parameters", parameters, names)
    needed = [name for name, role in names.items() if role.kind == "noise"]
    paired = (present.sum(axis=1) == 2).any()
    needed += [name for name in model.parameters if paired or name != model.binding]
    needed += ["motor_sd"] * continuous
    if missing := [name for name in needed if name not in values]:
        raise ValueError(
            f"parameters for {model.name} on this design must include {', '.join(missing)}"
        )
    return values


def _observe(
    model: Model,
    values: Mapping[str, float],
    cues: Sequence[str],
    levels: Sequence[Array],
    stimuli: Array,
    rng: np.random.Generator,
    asked_same: NDArray[np.bool_],
) -> tuple[Array, Array]:
    """The estimates (trials, cues) and the answers "same" of an observer who is attending."""
    means, noises = np.zeros((len(stimuli), 2)), np.full((len(stimuli), 2), np.inf)
    told = noises.copy()
    for index, (cue, level, stimulus) in enumerate(zip(cues, levels, stimuli.T, strict=True)):
        on = ~np.isnan(stimulus)
        names, codes = np.unique(level[on], return_inverse=True)
        noise = np.array([values[noise_name(cue, name)] for name in names])[codes]
        means[on, index], noises[on, index] = measurement(values, cue, stimulus[on], noise)
        told[on, index] = noise if model.allows_for_eccentricity(cue) else noises[on, index]

    estimates, same = np.empty_like(means), np.zeros(len(means))
    for noise, rows in pd.DataFrame(noises).groupby([0, 1]).indices.items():
        z = rng.standard_normal((len(rows), 2))
        x = means[rows] + np.where(np.isfinite(noise), noise, np.nan) * z
        outcomes = model.outcomes(x, told[rows], values, cues)
        luck = rng.random(len(rows)) if len(outcomes) > 1 else 0.0
        estimates[rows], view = drawn(outcomes, luck)
        if asked_same[rows].any():
            same[rows] = model.view(view)
    return estimates[:, : len(cues)], same

"""One subject's trials, arranged for the likelihood: sorted, with identical trials counted once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cuelab.binding.causal.likelihood.blocks import Block
from cuelab.binding.causal.likelihood.geometry import Answers
from cuelab.binding.causal.likelihood.quadrature import FAR
from cuelab.core import checks
from cuelab.core.checks import Array
from cuelab.core.grouping import grouped
from cuelab.fitting.buttons import Buttons, find_buttons, grid_step, robust_sd

MOST_LEVELS = 20
#: The most rows in a block. Reports need more nodes, and past this their arrays cause page faults.
BLOCK_SIZE, WITH_REPORTS = 2048, 1600


@dataclass(frozen=True, eq=False)
class Subject:
    """A subject's distinct trials. Arrays are (2, rows) by cue, or (rows,); NaN is a blank."""

    cues: tuple[str, ...]
    #: The names of each cue's reliability levels.
    levels: tuple[tuple[str, ...], ...]
    #: The buttons of each cue that was reported with them.
    buttons: dict[str, list[float]]
    #: Where a guessed report can fall.
    range: tuple[float, float]
    #: The middle and the spread of the stimuli and reports, which set the units of the search.
    centre: float
    scale: float
    #: The most by which a continuous report was rounded.
    rounding: float
    #: Whether some two-cue trial has a choice that names no cue.
    has_joint_choice: bool

    stimulus: Array
    level: Any
    report: Array
    #: The interval in which buttons and choices say that each estimate lay.
    low: Array
    high: Array
    same: Array
    #: The log probability of the row's responses if they were a guess.
    log_guess: Array
    count: Array
    #: The number of each row's condition, if parameters differ between conditions; otherwise 0.
    condition: Any

    @property
    def n_trials(self) -> int:
        return round(self.count.sum())

    @property
    def n_reported_cues(self) -> int:
        """How many of the cues have a continuous report on some trial."""
        return int((~np.isnan(self.report)).any(axis=1).sum())

    def rows(self, chosen: Any) -> "Subject":
        """The same subject with only some rows."""
        fields = {name: x for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        return replace(self, **{name: x[..., chosen] for name, x in fields.items()})  # type: ignore[arg-type]

    def blocks(self, *, either_answer: bool = False) -> list[Block]:
        """The rows in runs that have the same cues and kinds of response.

        With `either_answer`, "same" and "different" share a run if something else is also
        asked. Averaging does the same work for both, and one run takes much less time than two.
        """
        kinds = _kinds(self.stimulus, self.report, self.low, self.high, self.same)
        mixed = either_answer & kinds[2:6].any(axis=0)
        kinds[6:, mixed] = kinds[6:, mixed].any(axis=0)
        changes = np.flatnonzero(np.diff(kinds, prepend=-1, append=-1).any(axis=0))
        blocks = []
        for start, stop in pairwise(changes):
            present, reported, limited = kinds[:6, start].reshape(3, 2)
            asked = not np.isnan(self.same[start])
            lone = None if present.all() else int(present.argmax())
            size = WITH_REPORTS if reported.any() else BLOCK_SIZE
            for rows in np.array_split(np.arange(start, stop), -((start - stop) // size)):
                run = slice(rows[0], rows[-1] + 1)
                ends = np.clip([self.low[:, run], self.high[:, run]], *self._far)
                reports = [self.report[cue, run] if reported[cue] else None for cue in (0, 1)]
                limits = [tuple(ends[:, cue]) if limited[cue] else None for cue in (0, 1)]
                same = self.same[run] == 1 if mixed[start] else bool(self.same[start])
                answers = Answers(
                    (reports[0], reports[1]), (limits[0], limits[1]), same if asked else None
                )
                blocks.append(Block(run, lone, answers))
        return blocks

    @property
    def _far(self) -> tuple[float, float]:
        return self.centre - FAR * self.scale, self.centre + FAR * self.scale


def arrange(
    frame: pd.DataFrame,
    cues: tuple[str, ...],
    buttons: Buttons | Mapping[int, Array] = "auto",
    guess_range: Sequence[float] | None = None,
    conditions: Sequence[str] = (),
) -> Subject:
    """Arrange one subject's rows of a trial table. Their order makes no difference.

    `buttons` may be those of each cue, by its index, as found for the whole study. Trials of
    different `conditions` are kept apart.
    """

    def by_cue(kind: str) -> Array:
        columns = [frame[f"{kind}_{cue}"].to_numpy(float) for cue in cues]
        return np.array(columns + [np.full(len(frame), np.nan)] * (2 - len(cues)))

    stimulus = by_cue("stimulus")
    present = ~np.isnan(stimulus)
    report, choice = (np.where(present, by_cue(kind), np.nan) for kind in ("report", "choice"))
    same = np.where(present.all(axis=0), frame["same"].to_numpy(float), np.nan)
    centre, scale = _units(stimulus[present], report[~np.isnan(report)])
    span = _guess_range(guess_range, np.append(stimulus, report), scale)

    low, high = np.full_like(stimulus, -np.inf), np.full_like(stimulus, np.inf)
    log_guess = np.where(np.isnan(same), 0, np.log(0.5))
    if isinstance(buttons, Mapping):
        pressed = buttons
    else:
        pressed = find_buttons(stimulus, report, {"": slice(None)}, buttons)[""]
    for cue, values in pressed.items():
        given = ~np.isnan(report[cue])
        edges = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
        nearest = edges.searchsorted(report[cue, given]) - 1
        hit = abs(values[nearest] - report[cue, given]) <= 0.01 * np.diff(values).min(initial=scale)
        allowed = f"one of the buttons, {', '.join(f'{value:g}' for value in values)}"
        checks.require(f"report_{cues[cue]}", report[cue, given], hit, allowed)
        low[cue, given], high[cue, given] = edges[nearest], edges[nearest + 1]
        log_guess[given] -= np.log(len(values))
        report[cue] = np.nan
    log_guess -= (~np.isnan(report)).sum(axis=0) * np.log(span[1] - span[0])
    log_guess[((report < span[0]) | (report > span[1])).any(axis=0)] = -np.inf

    # A choice about the whole stimulus is about the lone cue, or else about the fused estimate.
    whole = frame["choice"].to_numpy(float)
    for answers in (choice, np.where([present[0], ~present[0]], whole, np.nan)):
        low = np.where(answers == 1, np.maximum(low, 0), low)
        high = np.where(answers == 0, np.minimum(high, 0), high)
        log_guess += (~np.isnan(answers)).sum(axis=0) * np.log(0.5)

    levels, level = [], np.zeros(stimulus.shape)
    for cue, name in enumerate(cues):
        codes, names = pd.factorize(frame[f"level_{name}"].array[present[cue]], sort=True)
        if len(names) > MOST_LEVELS:
            raise ValueError(
                f"level_{name} must have at most {MOST_LEVELS} levels, since each gets a noise of "
                f"its own, got {len(names):,}"
            )
        level[cue, present[cue]] = codes
        levels.append(tuple(names))

    condition = (
        indices_of(frame["condition"], conditions) if conditions else np.zeros(len(frame), int)
    )
    rows = np.vstack([stimulus, level, report, low, high, same, log_guess, condition])
    keys = np.vstack([_kinds(stimulus, report, low, high, same), np.nan_to_num(rows)])
    order, starts = grouped(keys)
    first, count = order[starts], np.diff(starts, append=len(order))
    return Subject(
        cues=cues,
        levels=tuple(levels),
        buttons={cues[cue]: values.tolist() for cue, values in pressed.items()},
        range=span,
        centre=centre,
        scale=scale,
        rounding=grid_step(report) / 2,
        has_joint_choice=bool((present.all(axis=0) & ~np.isnan(whole)).any()),
        stimulus=stimulus[:, first],
        level=level[:, first].astype(int),
        report=report[:, first],
        low=low[:, first],
        high=high[:, first],
        same=same[first],
        log_guess=log_guess[first],
        count=count.astype(float),
        condition=condition[first],
    )


def indices_of(labels: pd.Series, names: Sequence[str]) -> Any:
    """The place of each label among the `names`, or −1."""
    codes, found = pd.factorize(labels.array, use_na_sentinel=False)
    return np.array([names.index(x) if x in names else -1 for x in found], int)[codes]


def checked_range(span: Any) -> tuple[float, float]:
    """The ends of a named range of guesses."""
    low, high = checks.shaped("range", checks.finite("range", span), 2).tolist()
    if low >= high:
        raise ValueError(f"range must be a low value and then a higher one, got {low:g}, {high:g}")
    return low, high


def _kinds(stimulus: Array, report: Array, low: Array, high: Array, same: Array) -> Any:
    limited = np.isfinite(low) | np.isfinite(high)
    kinds = [~np.isnan(stimulus), ~np.isnan(report), limited, same == 0, same == 1]
    return np.vstack(kinds).astype(int)


def _units(stimuli: Array, reports: Array) -> tuple[float, float]:
    """A centre and a spread that stray reports do not move."""
    stimuli = np.sort(stimuli)
    spread = robust_sd(reports) if len(reports) else 0.0
    varied = stimuli.std() if stimuli[0] < stimuli[-1] else 0.0
    return float(stimuli.mean()), float(max(varied, spread) or abs(stimuli[0]) or 1.0)


def _guess_range(named: Sequence[float] | None, seen: Array, scale: float) -> tuple[float, float]:
    if named is not None:
        return checked_range(named)
    low, high = float(np.nanmin(seen)), float(np.nanmax(seen))
    return (low, high) if high > low else (low - scale, high + scale)

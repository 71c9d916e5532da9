"""Were reports made with buttons, and with which?"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from cuelab.core import checks
from cuelab.core.checks import Array

#: The buttons' values; or ``"auto"`` to look for them, or ``None`` for continuous reports.
Buttons = Sequence[float] | Literal["auto"] | None

#: So few values are buttons however they lie. More are buttons only if they are evenly spaced.
FEW_BUTTONS = 15
MOST_BUTTONS = 41


def checked_buttons(buttons: Any) -> Array:
    """The values of named buttons, in order."""
    values = np.unique(checks.shaped("buttons", checks.finite("buttons", buttons), "K"))
    if len(values) < 2:
        raise ValueError(f"buttons must be two or more different values, got {buttons!r}")
    return values


def find_buttons(
    stimulus: Array, report: Array, subjects: Mapping[str, Any], named: Buttons = "auto"
) -> dict[str, dict[int, Array]]:
    """Each subject's buttons, by cue. Arrays are (cues, trials), and `subjects` gives their rows.

    The buttons belong to the study, so what others pressed shows those that one person never did.
    """

    def reported(rows: Any) -> list[int]:
        return np.flatnonzero(~np.isnan(report[:, rows]).all(axis=1)).tolist()

    if named is None:
        return {name: {} for name in subjects}
    if not (isinstance(named, str) and named == "auto"):
        values = checked_buttons(named)
        return {name: dict.fromkeys(reported(rows), values) for name, rows in subjects.items()}
    shared = _by_cue(stimulus, report)
    if len(subjects) == 1:
        return dict.fromkeys(subjects, shared)
    found = {name: _by_cue(stimulus[:, rows], report[:, rows]) for name, rows in subjects.items()}
    for cue in reported(slice(None)):
        asked = {name: rows for name, rows in subjects.items() if cue in reported(rows)}
        if cue in shared:
            for name, rows in asked.items():
                found[name][cue] = _on_offer(shared[cue], stimulus[:, rows], report[:, rows])
            continue
        # On a slider that rounds, someone who hardly moves it gives only a few values too.
        sliding = [report[cue, rows] for name, rows in asked.items() if cue not in found[name]]
        step = grid_step(np.concatenate(sliding)) if sliding else 0.0
        for name in asked:
            if step and np.isclose(np.diff(found[name].get(cue, [])), step, rtol=0.01).any():
                del found[name][cue]
    return found


def are_buttons(stimulus: Array, report: Array) -> bool:
    """Whether reports were made with one set of buttons. Both arrays are (cues, trials)."""
    values = report[~np.isnan(report)]
    used, counts = np.unique(values, return_counts=True)
    if len(used) <= FEW_BUTTONS:
        return len(values) >= len(used) * max(2, len(used) / 2)
    if len(used) > MOST_BUTTONS or len(values) < 5 * len(used) or not evenly_spaced(used):
        return False
    # Or else a slider's rounding: but that is finer than the errors, and thins out at the ends, and
    # the hand's noise parts a trial's two reports.
    spreads = [robust_sd(x[~np.isnan(x)]) for x in report - stimulus if not np.isnan(x).all()]
    coarse = np.diff(used).min() >= min(spreads)
    tied = len(report) == 2 and (report[0] == report[1]).sum() > 0.4 * len(values)
    return bool(coarse or tied or counts[[0, -1]].min() >= counts.mean() / 4)


def evenly_spaced(values: Array, missing: float = 0.25) -> bool:
    """Whether sorted values lie on a grid, of whose points at most a share is `missing`."""
    if len(values) < 3:
        return True
    gaps = np.diff(values)
    steps = gaps / np.median(gaps[gaps < 1.5 * gaps.min()])
    # Thirds, saved to one decimal place, are even too.
    on_grid = np.allclose(steps, steps.round(), atol=0.1, rtol=0)
    return bool(on_grid and len(values) >= (1 - missing) * (steps.round().sum() + 1))


def grid_step(reports: Array) -> float:
    """The step to which reports were rounded, which shows as a small gap that comes again; or 0."""
    values = np.unique(reports[~np.isnan(reports)])
    gaps = np.sort(np.diff(values))
    gaps = gaps[gaps > 1e-9 * robust_sd(values)] if len(gaps) else gaps
    small = gaps[: 2 + len(gaps) // 10]
    repeated = small[:-1][small[1:] < 1.0001 * small[:-1]]
    return float(repeated[0]) if len(repeated) else 0.0


def robust_sd(values: Array) -> float:
    """The standard deviation of a Gaussian with the same middle 68%, which strays do not move."""
    low, high = quantile(values, [0.16, 0.84])
    return float(high - low) / 2


def quantile(values: Array, shares: Any) -> Any:
    """``np.quantile`` of a row of numbers, in a fifth of its time if they are a few hundred."""
    return np.interp(np.multiply(shares, len(values) - 1), np.arange(len(values)), np.sort(values))


def _by_cue(stimulus: Array, report: Array) -> dict[int, Array]:
    """The buttons of each cue. Both cues share one set, unless that would be too many."""
    given = {cue: x[~np.isnan(x)] for cue, x in enumerate(report) if not np.isnan(x).all()}
    if not given:
        return {}
    both = np.concatenate(list(given.values()))
    if are_buttons(stimulus, report):
        return dict.fromkeys(given, np.unique(both))
    # One cue's reports may be few only because it is precise, or useless, on the same slider.
    step = grid_step(both)
    return {
        cue: np.unique(values)
        for cue, values in given.items()
        if are_buttons(stimulus[[cue]], report[[cue]])
        and not np.isclose(np.diff(np.unique(values)), step, rtol=0.01).any()
    }


def _on_offer(buttons: Array, stimulus: Array, report: Array) -> Array:
    """Those of a study's buttons that one subject had.

    One that was never pressed counts if stimuli were shown there, unless it lies between two that
    were pressed often: then this subject had another set.
    """
    counts = (report[~np.isnan(report), None] == buttons).sum(axis=0)
    pressed = np.flatnonzero(counts)
    if not len(pressed):
        return buttons
    skipped = (np.diff(pressed) > 1) & (np.minimum(counts[pressed[1:]], counts[pressed[:-1]]) >= 10)
    if skipped.any():
        return buttons[pressed]
    margin = np.diff(buttons).min(initial=np.ptp(buttons)) / 2
    low = min(np.nanmin(stimulus) - margin, buttons[pressed[0]])
    high = max(np.nanmax(stimulus) + margin, buttons[pressed[-1]])
    return buttons[(buttons >= low) & (buttons <= high)]

"""How data, models and users' names are put on the axes of a study's figures."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from cuelab.core.text import natural, printable
from cuelab.fitting import FitResult, Optimality
from cuelab.fitting.averages import over_subjects
from cuelab.fitting.reading.cells import as_key
from cuelab.fitting.reading.settings import listing
from cuelab.viz import style

#: How models are drawn, best first. They differ in grey print too.
LINES: tuple[dict[str, Any], ...] = (
    {"color": style.POSTERIOR, "ls": "-"},
    {"color": style.RIVAL, "ls": "--"},
    {"color": style.ACCENT, "ls": "-."},
    {"color": style.CUE, "ls": ":"},
    {"color": style.OTHER_CUE, "ls": "--"},
    {"color": style.PRIOR, "ls": "-."},
)
DOTS: dict[str, Any] = {"color": style.TRUTH, "marker": "o", "ms": 4.5, "mew": 1.1, "ls": "none"}
GUIDE: dict[str, Any] = {"color": style.PRIOR, "lw": 0.8, "zorder": 0}

RANKS = {"low": -1, "high": 1}


class NothingToDrawError(ValueError):
    """The trials lack what a figure needs."""

    def __init__(self, needs: str) -> None:
        super().__init__(f"this figure needs {needs}, and the trials chosen have none")


def plain(text: str, width: int = 36) -> str:
    r"""A label that matplotlib takes as text, on at most two lines.

    >>> print(plain("$5 or $10"))
    \$5 or \$10
    """
    lines = textwrap.wrap(printable(text), width)
    lines = lines if len(lines) < 3 else [lines[0], f"…{lines[-1]}"]
    # A legend leaves out a label that starts with an underscore.
    return " " * text.startswith("_") + "\n".join(lines).replace("$", r"\$")


def require(points: pd.DataFrame, needs: str) -> pd.DataFrame:
    """The `points`, if there are any."""
    if points["value"].isna().all():
        raise NothingToDrawError(needs)
    return points


def choose(label: str, given: object, known: Sequence[str]) -> str:
    """The name that `given` is, or that it spells in another way."""
    for name in [str(given)] + ([f"{given:g}"] if isinstance(given, float) else []):
        if name in known:
            return name
    if len(alike := [name for name in known if as_key(name) == as_key(given)]) == 1:
        return alike[0]
    raise ValueError(f"{label} must be one of {listing(known) or 'none'}, got {given!r}")


@dataclass(frozen=True)
class GroupPen:
    """Draws the mean over subjects of some points (see `averages`)."""

    ax: Axes
    #: Whether the figure has one subject, whose own bars are then drawn.
    alone: bool
    #: Whether means are geometric.
    log: bool = False

    def dots(self, points: pd.DataFrame, label: str, **look: Any) -> None:
        """Data, with error bars."""
        mean = over_subjects(points, alone=self.alone, geometric=self.log)
        if len(mean):
            look = DOTS | look
            self.ax.vlines(mean["x"], mean["low"], mean["high"], look["color"], lw=1.1, zorder=3)
            self.ax.plot(mean["x"], mean["value"], label=plain(label), zorder=4, **look)

    def line(self, points: pd.DataFrame, label: str, *, band: bool, **look: Any) -> None:
        """A model. A `band` is its standard error over subjects."""
        mean = over_subjects(points, alone=self.alone, geometric=self.log).sort_values("x")
        if len(mean):
            dash = {"marker": "_", "ms": 18, "mew": 1.6} if len(mean) == 1 else {}
            look = {"lw": 1.6, **dash, **look}
            self.ax.plot(mean["x"], mean["value"], label=plain(label), **look)
            if band and not self.alone:
                ends = (mean[end].where(mean["n"] > 1) for end in ("low", "high"))
                self.ax.fill_between(mean["x"], *ends, color=look["color"], alpha=0.18, lw=0)


def cue_look(cues: Sequence[str], shown: Iterable[str]) -> dict[str, Any]:
    """The colour and marker of one cue alone, or of both."""
    shown = list(shown)
    if len(shown) == 2:
        return {"color": style.TRUTH, "marker": "o"}
    # As in the book, vision is blue.
    blue = next((cue for cue in cues if cue.startswith(("vis", "light", "seen"))), cues[0])
    if shown[0] == blue:
        return {"color": style.CUE, "marker": "^"}
    return {"color": style.OTHER_CUE, "marker": "s"}


def in_order(levels: Iterable[str]) -> list[Any]:
    """A key that sorts sets of levels by their numbers, or from low to high."""
    return [(RANKS.get(level.lower(), 0), natural(level)) for level in levels]


def side_by_side(ax: Axes, names: Sequence[str], n_places: int) -> list[float]:
    """How far each series is moved from its place. With one place, they are named along x."""
    step = 0.76 / len(names) if n_places == 1 else 0.19
    shifts = [step * (place - (len(names) - 1) / 2) for place in range(len(names))]
    if n_places == 1:
        ax.set_xticks(shifts, [plain(name, 10) for name in names])
        ax.set_xlim(-0.42, 0.42)
    return shifts


def name_of(levels: Mapping[str, str], condition: str | None = None, column: str = "") -> str:
    """A panel's name.

    >>> name_of({"sound": "", "light": "dim"}, "600", "delay"), name_of({"sound": ""})
    ('delay 600, light dim', '')
    """
    parts = [f"{cue} {level}" for cue, level in levels.items() if level]
    return ", ".join(filter(None, [condition and f"{column} {condition}".strip(), *parts]))


def column_of(result: FitResult | Optimality) -> str:
    """The name of the column that held the conditions, if it is known."""
    options = result.provenance.options if result.provenance else {}
    by = options.get("by") or dict.fromkeys(options.get("vary", {}).values())
    return ", ".join(map(str, by)) or "condition"


def categories(
    ax: Axes, kinds: Sequence[tuple[str | None, Mapping[str, str]]], column: str
) -> None:
    """Name each place along x by whatever differs among these conditions and levels."""
    names = [{None: condition or "", **levels} for condition, levels in kinds]
    keys = dict.fromkeys(key for each in names for key in each)
    varying = [key for key in keys if len({each.get(key) for each in names} - {None}) > 1]
    labels = [", ".join(each[key] for key in varying if key in each) for each in names]
    crowded = len(labels) * max(map(len, labels)) > 36
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(kinds)), [plain(x, 18) for x in labels], **(slant if crowded else {}))
    title = ", ".join(f"level of {key}" if key else column for key in varying)
    ax.set(xlim=(-0.5, len(kinds) - 0.5), xlabel=plain(title))


class _RoundNumbers(LogLocator):
    """A few ticks on a logarithmic axis, however little of a decade it spans."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        decades = np.log10(vmax / vmin) if vmin > 0 else np.inf
        if decades < 0.6:
            return MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        steps = (1,) if decades > 2.5 else (1, 2, 5) if decades > 1.1 else (1, 2, 3, 5, 7)
        self.set_params(subs=steps)
        return super().tick_values(vmin, vmax)


def log_axis(ax: Axes, which: str = "y") -> None:
    """Make an axis logarithmic, with plain numbers on it."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    axis.set_major_locator(_RoundNumbers())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}"))
    axis.set_minor_formatter(NullFormatter())


def add_letter(ax: Axes, text: str) -> None:
    """Put a panel's letter over its top left corner, clear of its title."""
    where: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    ax.annotate(plain(text), (0, 1), (-38, 7), fontsize="large", fontweight="bold", **where)


def finish(ax: Axes, title: str, scale: str, **labels: str) -> Axes:
    """Name a panel and its axes. A label that ends in ``[]`` is in the stimuli's units."""
    unit = " (ln)" if scale == "log" else ""
    ax.set(
        **{
            key: plain(text.replace(" []", unit), 30 if key == "ylabel" else 38)
            for key, text in labels.items()
        }
    )
    if title:
        ax.set_title(plain(title))
    return ax

"""A subject's responses beside the fitted models' in every condition."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cuelab.core.checks import Array
from cuelab.core.text import printable
from cuelab.fitting import Fit
from cuelab.fitting.averages import proportion
from cuelab.fitting.predictions import chance_of_bins, chance_of_buttons, chance_of_one
from cuelab.fitting.simulation import cues_of
from cuelab.viz import style
from cuelab.viz.figures import Plate, show
from cuelab.viz.reports.marks import plain

#: How the best model and the runner-up are drawn.
LINES: tuple[dict[str, Any], ...] = (
    {"color": style.POSTERIOR, "lw": 1.5},
    {"color": style.RIVAL, "lw": 1.5, "ls": "--"},
)
#: In a histogram that pools more stimuli than this, the models get an even spread of them.
MOST_POOLED = 24


def fit_plates(trials: pd.DataFrame, fits: Sequence[Fit]) -> Iterator[Plate]:
    """A figure for each response and pair of levels, of one subject's `trials` and two `fits`.

    The models' probabilities are averaged over the same trials, so the comparison is fair even
    where neighbouring stimuli have to be pooled.
    """
    for fig, alt, caption in figures(trials, fits):
        yield show(fig, alt=alt, caption=caption)


def figures(trials: pd.DataFrame, fits: Sequence[Fit]) -> Iterator[tuple[Figure, str, str]]:
    """Each figure of `fit_plates`, with its alt text and its caption."""
    cues, models = cues_of(trials), {fit.model: fit for fit in fits[: len(LINES)]}
    trials = trials.reset_index(drop=True)
    responses = [f"{kind}_{cue}" for kind in ("report", "choice") for cue in cues]
    for column in filter(trials.columns.__contains__, [*responses, "choice", "same"]):
        kind, _, cue = column.partition("_")
        order = cues[::-1] if cue == cues[-1] else cues
        for levels, data in _by_levels(trials.dropna(subset=column), cues):
            if kind == "report":
                fig = _distributions(data, models, column, order, fits[0].buttons.get(cue))
                shown = "The distribution of responses in each condition, each to its own height"
            else:
                predicted = {
                    name: data.assign(**{column: chance_of_one(fit, data, column)})
                    for name, fit in models.items()
                }
                fig = _proportions(data, predicted, column, order)
                shown = "The proportion of answers coded 1, ±1 standard error"
            key = "".join(
                f" Cue {n} is {c}." for n, c in enumerate(order, 1) if _label(order, n - 1) != c
            )
            yield (
                fig,
                printable(f"{column} in each condition: the data and {' and '.join(models)}."),
                printable(f"{column}{levels}. {shown}. Any stimuli marked ≈ are pooled.{key}"),
            )


def _by_levels(trials: pd.DataFrame, cues: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The trials of each pair of levels, along with those of either cue alone at its level."""
    options = []
    for cue in cues:
        absent = trials[f"stimulus_{cue}"].isna()
        level = trials.get(f"level_{cue}", absent.map(lambda _: ""))
        names = sorted(level[~absent].unique()) or [""]
        options.append([(f", level_{cue} {x}" if x else "", absent | (level == x)) for x in names])
    for chosen in product(*options):
        rows = np.logical_and.reduce([rows for _, rows in chosen])
        if rows.any():
            yield "".join(text for text, _ in chosen), trials[rows]


class _Bins:
    """A cue's stimuli in at most `most` groups, and one more for its absence."""

    def __init__(self, data: pd.DataFrame, cues: Sequence[str], index: int, most: int) -> None:
        self.column = f"stimulus_{cues[index]}" if index < len(cues) else None
        values = self._values(data)
        shown = values[~np.isnan(values)]
        starts, pooled = np.unique(shown), len(np.unique(shown)) > most
        if pooled:
            starts = np.unique(np.quantile(shown, np.arange(most) / most, method="lower"))
        self.starts = starts
        groups = starts.searchsorted(shown, side="right") - 1
        self.centres = np.bincount(groups, shown) / np.bincount(groups)
        self.labels = [f"≈{x:.3g}" if pooled else f"{x:.4g}" for x in self.centres]
        self.labels += ["none"] * (len(shown) < len(values))

    def _values(self, frame: pd.DataFrame) -> Array:
        return frame[self.column].to_numpy() if self.column else np.full(len(frame), np.nan)

    def of(self, frame: pd.DataFrame) -> Any:
        values = self._values(frame)
        return self.starts.searchsorted(values, side="right") - ~np.isnan(values)


def _distributions(
    data: pd.DataFrame,
    models: Mapping[str, Fit],
    column: str,
    cues: Sequence[str],
    buttons: Sequence[float] | None,
) -> Figure:
    """A grid of histograms. One axes holds them all, which draws far faster than one each."""
    own, other = _Bins(data, cues, 0, 7), _Bins(data, cues, 1, 7)
    shape = len(own.labels), len(other.labels)
    low, high = np.quantile(data[column], [0.002, 0.998], method="nearest")
    # Few trials need wide bins. A whole number of the reports' steps keeps the bins equally full.
    n_bins = int(np.clip(4 * np.sqrt(len(data) / np.prod(shape)), 12, 30))
    step = np.diff(np.unique(data[column])).min(initial=max(high - low, 1e-9))
    width = step * np.ceil((high - low + step) / n_bins / step)
    edges = low - step / 2 + width * np.arange(n_bins + 1)
    if buttons:
        low, high, n_bins = buttons[0], buttons[-1], len(buttons)
        edges = np.concatenate([[-np.inf], np.convolve(buttons, [0.5, 0.5])[1:-1], [np.inf]])
    else:
        low, high = edges[0], edges[-1]

    cell_of = own.of(data) * shape[1] + other.of(data)
    counts = np.histogram2d(cell_of, data[column], [np.arange(np.prod(shape) + 1) - 0.5, edges])[0]
    measured = counts / np.bincount(cell_of, minlength=len(counts)).clip(min=1)[:, None]
    rows, weights = _representatives(data, cell_of, cues)
    predicted = {name: np.zeros_like(measured) for name in models}
    for name, fit in models.items():
        asked = fit, data.iloc[rows], cues[0]
        chances = chance_of_buttons(*asked) if buttons else chance_of_bins(*asked, edges)
        np.add.at(predicted[name], cell_of[rows], weights[:, None] * chances)
    tallest = np.max([measured, *predicted.values()], axis=(0, 2))
    fig, ax = style.figure(height=1.4 + 0.62 * shape[0])
    across = np.linspace(0.06, 0.94, n_bins + 1) - 0.5
    for cell in np.flatnonzero(tallest):
        row, place = divmod(cell, shape[1])
        base, scale, x = row - 0.42, 0.84 / tallest[cell], place + across
        ax.stairs(
            base + scale * measured[cell], x, baseline=base, fill=True, color="0.72", label="data"
        )
        for (name, heights), line in zip(predicted.items(), LINES, strict=False):
            ax.plot((x[1:] + x[:-1]) / 2, base + scale * heights[cell], label=plain(name), **line)
    ax.set_xticks(range(shape[1]), other.labels)
    ax.set_yticks(range(shape[0]), own.labels)
    ax.set_xlabel(
        f"{_label(cues, 1)} stimulus (within a cell: reports from {low:.3g} to {high:.3g})"
    )
    ax.set(
        ylabel=f"{_label(cues, 0)} stimulus",
        xlim=(-0.5, shape[1] - 0.5),
        ylim=(-0.5, shape[0] - 0.5),
    )
    return fig


def _representatives(data: pd.DataFrame, cell_of: Any, cues: Sequence[str]) -> tuple[Any, Array]:
    """The trials that stand for each cell, and their weights within it."""
    stimuli = np.nan_to_num(data[[f"stimulus_{cue}" for cue in cues]].to_numpy(float))
    order = np.lexsort(stimuli.T[::-1])
    chosen = []
    for cell in np.unique(cell_of):
        rows = order[cell_of[order] == cell]
        if len(np.unique(stimuli[rows], axis=0)) > MOST_POOLED:
            rows = rows[((np.arange(MOST_POOLED) + 0.5) * len(rows) / MOST_POOLED).astype(int)]
        chosen.append(rows)
    return np.concatenate(chosen), np.concatenate([np.full(len(x), 1 / len(x)) for x in chosen])


def _proportions(
    data: pd.DataFrame, models: Mapping[str, pd.DataFrame], column: str, cues: Sequence[str]
) -> Figure:
    """A panel for each stimulus of the other cue, with the judged cue's along its axis."""
    own, other = _Bins(data, cues, 0, 15), _Bins(data, cues, 1, 8)
    # A choice about the whole stimulus may be about the other cue alone, which gets its own panel.
    alone = _Bins(data, cues, 1, 15)
    panels = [
        (f"{_label(cues, 1)} {text}", own, 0, number) for number, text in enumerate(other.labels)
    ]
    panels.append((f"{_label(cues, 0)} none", alone, 1, -1))

    def panel_of(frame: pd.DataFrame) -> Any:
        return np.where(own.of(frame) < len(own.centres), other.of(frame), -1)

    panels = [panel for panel in panels if panel[-1] in panel_of(data)]
    n_columns = min(len(panels), 3)
    n_rows = -(-len(panels) // n_columns)
    fig, axes = style.figure(
        n_rows, n_columns, height=0.7 + 1.6 * n_rows, sharey=True, squeeze=False
    )
    for ax, (title, bins, cue, number) in zip(axes.flat, panels, strict=False):
        for name, frame, line in zip(
            ["data", *models], [data, *models.values()], [None, *LINES], strict=False
        ):
            rows = frame[panel_of(frame) == number]
            means = rows.groupby(bins.of(rows))[[bins.column, column]].mean().to_numpy().T
            if line is None:
                counts = np.unique(bins.of(rows), return_counts=True)[1]
                bars = proportion(means[1] * counts, counts)
                ax.vlines(means[0], bars["low"], bars["high"], style.TRUTH, lw=1, zorder=3)
                ax.scatter(*means, 12, style.TRUTH, zorder=3, label=name)
            else:
                ax.plot(*means, marker="_", label=plain(name), **line)
        ax.set(
            title=title,
            xlabel=f"{_label(cues, cue)} stimulus",
            ylim=(-0.06, 1.06),
            yticks=[0, 0.5, 1],
        )
        ax.locator_params("x", nbins=4)
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    fig.supylabel("proportion of 1s", fontsize=11)
    return fig


def _label(cues: Sequence[str], index: int) -> str:
    """A cue's name if it is short and plain, since a figure's font cannot spell every name."""
    name = cues[index] if index < len(cues) else "other"
    return name if name.isascii() and name.isalnum() and len(name) <= 12 else f"cue {index + 1}"

"""Each figure of a study, as a function that takes a result and an ``ax``, and returns the ``ax``.

With several subjects, a dot is their mean, and a bar or a band is one standard error over them on
each side. A lone subject's bars are one standard error over trials, or for the estimates of
`optimality`, 95% intervals. A model's line is the same statistic as the dots, worked out from its
likelihood on the same trials. With no ``ax``, a new figure is made: it is ``ax.figure``.

Every function takes these keywords:

``condition``, ``levels``, ``subject``
    Draw only that condition, those levels (as in ``{"visual": "high"}``) or that subject.
``legend``
    ``False`` leaves the legend out.
``letter``
    The panel's letter in a figure of several, such as ``"A"``.
``models``
    For a fit: the models to draw, by default the best three. Pass your own `Model` itself if the
    result was loaded.
``trials``
    For a fit that was loaded: its trials, as a `TrialTable`.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cuelab.fitting import Curve, FitResult, Interval, Optimality
from cuelab.viz import style
from cuelab.viz.reports.curve_figures import CurveFigures
from cuelab.viz.reports.fit_figures import FitFigures
from cuelab.viz.reports.marks import add_letter


def bias_plot(
    result: FitResult,
    ax: Axes | None = None,
    *,
    cue: str | None = None,
    by_same: bool = False,
    **which: Any,
) -> Axes:
    """The report of `cue` minus its stimulus, against the disparity of the other cue.

    `by_same` parts the trials by the answer to "same", and draws only the first model.
    """
    return _draw("bias", result, ax, which, cue=cue, by_same=by_same)


def same_plot(result: FitResult, ax: Axes | None = None, **which: Any) -> Axes:
    """The proportion of "same" against the disparity."""
    return _draw("same", result, ax, which)


def lone_cue_plot(
    result: FitResult, ax: Axes | None = None, *, cue: str | None = None, **which: Any
) -> Axes:
    """The mean report, or the proportion of choices above zero, at each stimulus of `cue` alone."""
    return _draw("alone", result, ax, which, cue=cue)


def pse_plot(result: FitResult | Optimality, ax: Axes | None = None, **which: Any) -> Axes:
    """The point of subjective equality against the conflict, with its prediction.

    For a fit, ``cue=`` says whose choices to draw.
    """
    return _draw("pse", result, ax, which)


def threshold_plot(result: FitResult | Optimality, ax: Axes | None = None, **which: Any) -> Axes:
    """The threshold with each cue alone and with both, at each pair of levels, and its prediction.

    For a fit, ``cue=`` says whose responses to take from the trials with both.
    """
    return _draw("thresholds", result, ax, which)


def weight_plot(
    result: FitResult | Optimality,
    ax: Axes | None = None,
    *,
    cue: str | None = None,
    **which: Any,
) -> Axes:
    """A cue's weight at each pair of levels, and its prediction.

    For `optimality` it is the weight of `cue`. For a fit it is the other cue's weight in the
    responses about `cue`.
    """
    return _draw("weights", result, ax, which, cue=cue)


def curves_plot(
    result: Optimality, ax: Axes | None = None, *, by_conflict: bool = False, **which: Any
) -> Axes:
    """The psychometric curves of each cue alone and of both; or `by_conflict`, of each conflict."""
    return _draw("curves", result, ax, which, by_conflict=by_conflict)


def agreement_plot(
    result: Optimality,
    ax: Axes | None = None,
    *,
    quantity: str = "threshold",
    cue: str | None = None,
    **which: Any,
) -> Axes:
    """Each subject's "threshold", or "weight" of `cue`, against its prediction: 95% intervals."""
    return _draw("agreement", result, ax, which, quantity=quantity, cue=cue)


def _draw(figure: str, result: Any, ax: Axes | None, which: dict[str, Any], **how: Any) -> Axes:
    kinds: dict[Any, Any] = {FitResult: FitFigures, Optimality: CurveFigures}
    allowed = [kind for kind, figures in kinds.items() if hasattr(figures, figure)]
    if type(result) not in allowed:
        names = " or ".join({FitResult: "fit", Optimality: "optimality"}[kind] for kind in allowed)
        raise ValueError(f"result must be what {names} returns, got a {type(result).__name__}")

    def taken(*names: str) -> dict[str, Any]:
        return {name: which.pop(name) for name in names if name in which}

    legend, letter = which.pop("legend", True), which.pop("letter", "")
    figures = kinds[type(result)].of(result, **taken("trials", "models"))
    draw = getattr(figures.only(**taken("condition", "levels", "subject")), figure)
    ax = draw(style.figure()[1] if ax is None else ax, **how, **which)
    if letter:
        add_letter(ax, letter)
    if legend:
        ax.legend(fontsize="x-small", frameon=True, edgecolor="none", labelspacing=0.3)
    return ax


def psychometric_plot(
    ax: Axes, curve: Curve, *, color: str = style.POSTERIOR, marker: str = "o", **line: Any
) -> Axes:
    """Draw a curve, if it has estimates, over its data.

    A larger dot stands for more trials; `line` goes to ``plot``.
    """
    stimuli, yes, trials = np.array(curve.points).T
    fine = np.linspace(stimuli.min(), stimuli.max(), 150)
    ax.plot(fine, curve.probability(fine), color=color, **line)
    sizes = 8 + 22 * trials / trials.max()
    ax.scatter(stimuli, yes / trials, s=sizes, color=color, marker=marker, zorder=3)
    return ax


def interval_plot(ax: Axes, place: float, interval: Interval, **marks: Any) -> Axes:
    """Draw an estimate as a dot at x = `place`, with its interval as a bar, if it has them."""
    value, low, high = interval.value, interval.low, interval.high
    if value is not None and low is not None and high is not None:
        marks.setdefault("fmt", "o")
        ax.errorbar(place, value, [[value - low], [high - value]], **marks)
    return ax

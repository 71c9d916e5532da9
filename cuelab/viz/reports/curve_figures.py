"""The group's figures for a test of optimality: what was measured, beside its prediction."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cuelab.fitting import Curve, Interval, Optimality
from cuelab.fitting.averages import COLUMNS, places, proportion
from cuelab.fitting.curves.subject import Condition, PairResult, SubjectResult
from cuelab.viz import style
from cuelab.viz.reports import marks
from cuelab.viz.reports.marks import GUIDE, LINES, NothingToDrawError

PREDICTED: dict[str, Any] = {"color": style.POSTERIOR, "marker": "D", "mfc": "white"}
MARKERS = "os^Dv<>p"


@dataclass(frozen=True, eq=False)
class CurveFigures:
    """Some or all of a study's curves, to be drawn. What has not been chosen is drawn apart."""

    result: Optimality
    subjects: tuple[SubjectResult, ...]
    condition: str | None = None
    levels: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Optimality) -> "CurveFigures":
        return cls(result, result.subjects)

    def only(
        self,
        condition: object = None,
        levels: Mapping[str, object] | None = None,
        subject: object = None,
    ) -> "CurveFigures":
        """One condition, level or subject. A cue's level does not bear on curves without it."""
        subjects, chosen = self.subjects, dict(self.levels)
        for key, value in {"subject": subject, "condition": condition}.items():
            if value is not None:
                known = dict.fromkeys(getattr(one, key) for one in subjects if getattr(one, key))
                name = marks.choose(key, value, list(known))
                subjects = tuple(one for one in subjects if getattr(one, key) == name)
        for cue, level in (levels or {}).items():
            marks.choose("a cue in levels", cue, self.result.cues)
            every = (c.levels[cue] for one in subjects for c in one.conditions if cue in c.levels)
            chosen[cue] = marks.choose(f"the level of {cue}", level, list(dict.fromkeys(every)))
        condition = self.condition if condition is None else subjects[0].condition
        return replace(self, subjects=subjects, condition=condition, levels=chosen)

    def by_condition(self) -> Iterator["CurveFigures"]:
        """Each condition that has subjects."""
        present = {one.condition for one in self.subjects}
        return (self.only(c) for c in self.result.conditions or [None] if c in present)

    def panels(self) -> list["CurveFigures"]:
        """Each condition and pair of levels; and each lone cue's level that is in no pair."""
        found = []
        for part in self.by_condition():
            sets = {tuple(c.levels.items()) for _, c in part._curves()}
            whole = [each for each in sets if not any(set(each) < set(other) for other in sets)]
            for each in sorted(whole, key=lambda s: ([*dict(s)], marks.in_order(dict(s).values()))):
                # No level has this name, so a lone cue's panel leaves the other cue out.
                levels = dict.fromkeys(self.result.cues, _ABSENT) | dict(each)
                found.append(replace(part, levels=levels))
        return found

    def curves(self, ax: Axes, by_conflict: bool = False) -> Axes:
        series: dict[Any, dict[str, Curve]] = {}
        panels = self.panels()
        for panel in panels:
            for one, c in sorted(panel._curves(), key=lambda pair: pair[1].conflict == 0):
                if not by_conflict or c.conflict is not None:
                    key = one.condition, tuple(c.levels.items()), c.conflict if by_conflict else 0
                    series.setdefault(key, {})[one.subject] = c.curve
        if not series or (by_conflict and not any(conflict for *_, conflict in series)):
            raise NothingToDrawError("curves" + " for cues in conflict" * by_conflict)
        widest = max(abs(conflict) for *_, conflict in series)
        for key in sorted(series, key=lambda key: (len(key[1]), key[2])):
            condition, levels, conflict = key[0], dict(key[1]), key[2]
            label = "both" if len(levels) == 2 else f"{next(iter(levels))} alone"
            look = marks.cue_look(self.result.cues, levels)
            if by_conflict:
                label = f"conflict {conflict:+.3g}" if conflict else "no conflict"
                look["color"] = mpl.colormaps["viridis"](0.43 + 0.43 * conflict / widest)
            if len(panels) > 1:
                label = ", ".join(
                    filter(None, [label, marks.name_of(levels, condition, self._column)])
                )
            alike = [k for k in series if dict(k[1]).keys() == levels.keys() and k[2] == conflict]
            place = alike.index(key)
            if place:
                look["marker"] = MARKERS[(MARKERS.index(look["marker"]) + place) % len(MARKERS)]
            _psychometric(self._pen(ax), series[key], label, LINES[place % len(LINES)]["ls"], look)
        ax.set_ylim(-0.03, 1.03)
        answer = "P(above zero)" if self.result.chance is None else "P(correct)"
        along = "mean of the two stimuli" if by_conflict else "stimulus"
        return self._finish(ax, xlabel=f"{along} []", ylabel=answer)

    def pse(self, ax: Axes) -> Axes:
        found = [(panel, panel._pses()) for panel in self.panels()]
        found = [(panel, points) for panel, points in found if points["x"].any()]
        marks.require(found[0][1] if found else _points([]), "curves for cues in conflict")
        for place, (panel, points) in enumerate(found):
            name = f", {panel._name()}" if len(found) > 1 else ""
            colour = LINES[place % len(LINES)]["color"]
            look = {"color": colour, "marker": MARKERS[place % len(MARKERS)]} if name else {}
            self._pen(ax).dots(points[points["series"] == "measured"], f"measured{name}", **look)
            predicted = points[points["series"] == "predicted"]
            self._pen(ax).line(predicted, f"predicted{name}", band=True, color=colour)
        for cue, slope, dashes in zip(self.result.cues, (-0.5, 0.5), (":", "--"), strict=True):
            look = GUIDE | {"color": marks.cue_look(self.result.cues, [cue])["color"], "ls": dashes}
            reach = max(points["x"].abs().max() for _, points in found) * np.array([-1, 1])
            middle = found[0][1].query("series == 'middle'")["value"].mean()
            ax.plot(reach, middle + slope * reach, label=marks.plain(f"{cue} only"), **look)
        return self._finish(
            ax, xlabel=f"conflict, {' − '.join(self.result.cues)} []", ylabel="PSE []"
        )

    def thresholds(self, ax: Axes) -> Axes:
        panels, rows = self.panels(), []
        for x, panel in enumerate(panels):
            for one, c in panel._curves():
                if len(c.levels) == 1:
                    rows.append((one, f"{next(iter(c.levels))} alone", x, c.curve.threshold))
            rows += [(one, "both", x, c.curve.threshold) for one, c in panel._whole_pairs()]
            rows += [(one, "predicted", x, c.predicted_threshold) for one, c in panel._tests()]
        points = marks.require(_points(rows), "curves with a threshold")
        cues = self.result.cues
        looks = {f"{cue} alone": marks.cue_look(cues, [cue]) for cue in cues}
        looks |= {"both": {}, "predicted": PREDICTED}
        self._side_by_side(ax, points, looks, panels, log=True)
        # A step's interval starts at 0, which a logarithmic axis cannot reach.
        lowest = points["low"].where(points["low"] > 0, points["value"] / 3).min()
        if (points["low"] <= 0).any() and self.n_subjects == 1:
            ax.set_ylim(bottom=lowest / 1.2)
        marks.log_axis(ax)
        spread = "threshold" if self.result.chance is None else "spread of the rise"
        return self._finish(ax, ylabel=f"{spread} []")

    def weights(self, ax: Axes, cue: str | None = None) -> Axes:
        cue, rows = self._cue(cue), []
        panels = [panel for panel in self.panels() if _ABSENT not in panel.levels.values()]
        for x, panel in enumerate(panels):
            tested = set()
            for one, c in panel._tests():
                tested.add(one.subject)
                if c.weights[cue].value is not None:
                    rows += [(one, "measured", x, c.weights[cue])]
                    rows += [(one, "predicted", x, c.predicted_weights[cue])]
            for one, pair in panel._whole_pairs():
                if (weight := pair.curve.weight) and one.subject not in tested:
                    first = cue == self.result.cues[0]
                    rows.append((one, "measured", x, weight if first else _rest(weight)))
        points = marks.require(_points(rows), "cues in conflict")
        ax.update_datalim([(0, 0), (0, 1)])
        self._side_by_side(ax, points, {"measured": {}, "predicted": PREDICTED}, panels, log=False)
        return self._finish(ax, ylabel=f"weight of {cue}")

    def agreement(self, ax: Axes, quantity: str = "threshold", cue: str | None = None) -> Axes:
        weights = marks.choose("quantity", quantity, ["threshold", "weight"]) == "weight"
        cue, found = self._cue(cue), {}
        for panel in self.panels():
            pairs = [
                (c.predicted_weights[cue], c.weights[cue])
                if weights
                else (c.predicted_threshold, c.threshold)
                for _, c in panel._tests()
            ]
            ends = np.array([[[i.value, i.low, i.high] for i in pair] for pair in pairs], float)
            if len(ends) and len(ends := ends[~np.isnan(ends).any(axis=(1, 2))]):
                found[panel._name()] = ends
        if not found:
            raise NothingToDrawError(f"a measured and a predicted {quantity}")
        every = np.concatenate(list(found.values()))
        faint = 0.6 if len(every) <= 40 else 0.15
        for place, (name, ends) in enumerate(found.items()):
            (x, left, right), (y, low, high) = ends.transpose(1, 2, 0)
            colour = [style.TRUTH, style.ACCENT, style.RIVAL, style.CUE, style.POSTERIOR][place % 5]
            ax.hlines(y, left, right, color=colour, lw=0.8, alpha=faint)
            ax.vlines(x, low, high, color=colour, lw=0.8, alpha=faint)
            label = marks.plain(name) if len(found) > 1 else None
            ax.plot(x, y, MARKERS[place % len(MARKERS)], ms=4.5, color=colour, label=label)
        if weights:
            span = min(every.min(), 0) - 0.03, max(every.max(), 1) + 0.03
        else:
            least = max(every.min(), every[..., 0].min() / 3)
            span = least / 1.15, min(every.max(), every[..., 0].max() * 3) * 1.15
        ax.plot(span, span, ls=":", label="as predicted", **GUIDE)
        ax.set(xlim=span, ylim=span)
        for which in "" if weights else "xy":
            marks.log_axis(ax, which)
        what = f"weight of {cue}" if weights else "threshold with both []"
        return self._finish(ax, xlabel="predicted" + " []" * (not weights), ylabel=what)

    @property
    def n_subjects(self) -> int:
        return len({one.subject for one in self.subjects})

    def _pen(self, ax: Axes, *, log: bool = False) -> marks.GroupPen:
        return marks.GroupPen(ax, self.n_subjects == 1, log)

    def _cue(self, cue: str | None) -> str:
        return self.result.cues[0] if cue is None else marks.choose("cue", cue, self.result.cues)

    def _has(self, levels: Mapping[str, str]) -> bool:
        return all(self.levels.get(cue, level) == level for cue, level in levels.items())

    def _curves(self) -> list[tuple[SubjectResult, Condition]]:
        return [(one, c) for one in self.subjects for c in one.conditions if self._has(c.levels)]

    def _tests(self) -> list[tuple[SubjectResult, PairResult]]:
        return [(one, c) for one in self.subjects for c in one.comparisons if self._has(c.levels)]

    def _whole_pairs(self) -> list[tuple[SubjectResult, Condition]]:
        """Each subject's curve of all their trials with both cues, which comes before its parts."""
        pairs = [(one, c) for one, c in self._curves() if len(c.levels) == 2]
        return list({one.subject: (one, c) for one, c in reversed(pairs)}.values())[::-1]

    def _pses(self) -> pd.DataFrame:
        """Each conflict's PSE, and where the predicted weight would put it, given the bias."""
        first, rows = self.result.cues[0], []
        weights = {one.subject: c.predicted_weights[first].value for one, c in self._tests()}
        # With one conflict there is no bias to be had.
        biases = {
            one.subject: c.curve.pse.value if c.curve.weight else 0.0
            for one, c in self._whole_pairs()
        }
        for one, c in self._curves():
            if c.conflict is not None and c.curve.pse.value is not None:
                weight, bias = weights.get(one.subject), biases[one.subject] or 0.0
                rows += [(one, "measured", c.conflict, c.curve.pse)]
                rows += [(one, "middle", c.conflict, Interval(bias))]
                if weight is not None:
                    predicted = Interval(bias - (weight - 0.5) * c.conflict)
                    rows.append((one, "predicted", c.conflict, predicted))
        points = _points(rows)
        points["x"] = places(points["x"], disparities=True)
        return points.groupby(["subject", "series", "x"], as_index=False).mean()

    def _side_by_side(
        self,
        ax: Axes,
        points: pd.DataFrame,
        looks: Mapping[str, dict[str, Any]],
        panels: list["CurveFigures"],
        *,
        log: bool,
    ) -> None:
        names = [name for name in looks if (points["series"] == name).any()]
        marks.categories(ax, [(panel.condition, panel._levels()) for panel in panels], self._column)
        for name, shift in zip(names, marks.side_by_side(ax, names, len(panels)), strict=True):
            own = points[points["series"] == name]
            self._pen(ax, log=log).dots(own.assign(x=own["x"] + shift), name, **looks[name])

    @property
    def _column(self) -> str:
        return marks.column_of(self.result)

    def _levels(self) -> dict[str, str]:
        return {cue: level for cue, level in self.levels.items() if level != _ABSENT}

    def _name(self) -> str:
        return marks.name_of(self._levels(), self.condition, self._column)

    def _finish(self, ax: Axes, **labels: str) -> Axes:
        return marks.finish(ax, self._name(), self.result.scale, **labels)


_ABSENT = "\0"


def _points(rows: Iterable[tuple[SubjectResult, str, float, Interval]]) -> pd.DataFrame:
    table = [(one.subject, series, x, i.value, i.low, i.high) for one, series, x, i in rows]
    points = pd.DataFrame(table, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:], float))
    return points.dropna(subset="value")


def _rest(weight: Interval) -> Interval:
    return Interval(
        *(None if x is None else 1 - x for x in (weight.value, weight.high, weight.low))
    )


def _psychometric(
    pen: marks.GroupPen, curves: Mapping[str, Curve], label: str, dashes: str, look: dict[str, Any]
) -> None:
    """The subjects' mean proportions, and the mean of their curves."""
    counts = pd.DataFrame(
        [(subject, *point) for subject, curve in curves.items() for point in curve.points],
        columns=["subject", "x", "yes", "n"],
    )
    fine = np.linspace(counts["x"].min(), counts["x"].max(), 120)
    if len(curves) > 1:
        counts["x"] = places(counts["x"])
    sums = counts.groupby(["subject", "x"]).sum()
    points = proportion(sums["yes"], sums["n"]).reset_index().assign(series=label)
    pen.dots(points, label, ms=3.5, **look)
    if fitted := [curve.probability(fine) for curve in curves.values() if not curve.reason]:
        pen.ax.plot(fine, np.mean(fitted, axis=0), color=look["color"], lw=1.3, ls=dashes)

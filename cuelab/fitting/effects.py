"""The statistics that a paper plots, worked out alike from people's responses and a model's.

A *source* is the data or a model. It gives the `Moments` of a response on each trial: a person's
are just the response and its square. Every statistic here is a function of those, so a model is put
through the very analysis that the data get, on the same trials.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from cuelab.core.checks import Array
from cuelab.fitting.averages import COLUMNS, places, proportion
from cuelab.fitting.estimates import Fit
from cuelab.fitting.predictions import Moments, chance_of_one, report_moments

DATA = ""
#: A subject's mean beside one answer to "same" needs this many such trials.
FEWEST_BESIDE = 3
#: A regression needs this many trials.
FEWEST = 10


@dataclass(frozen=True, eq=False)
class Part:
    """One subject's trials in one condition, and the models' fits to them."""

    trials: pd.DataFrame
    fits: Mapping[str, Fit]
    _known: dict[Any, Array] = field(default_factory=dict)

    def moments(self, source: str, column: str, same: bool | None = None) -> Array:
        """(3, trials), for the trials that have this response and, with `same`, that one too."""
        if (key := (source, column, same)) not in self._known:
            given = self.trials[column].to_numpy()
            rows, happened = ~np.isnan(given), np.ones(len(given))
            if same is not None:
                answers = self.trials["same"].to_numpy()
                rows, happened = rows & ~np.isnan(answers), answers == same
            found = np.full((3, len(rows)), np.nan)
            if source == DATA:
                found[:, rows] = given[rows] ** np.arange(3)[:, None] * happened[rows]
            elif rows.any():
                # A model expects the same of trials that are alike.
                stimuli, kinds = self._kinds
                asked, kind = np.unique(kinds[rows], return_inverse=True)
                expected = self._expected(source, stimuli.take(asked), column, same)
                found[:, rows] = np.array(expected)[:, kind]
            self._known[key] = found
        return self._known[key]

    @cached_property
    def _kinds(self) -> tuple[pd.DataFrame, Any]:
        """The distinct sets of stimuli and levels, and which of them each trial has."""
        stimuli = self.trials.filter(regex="^(stimulus|level)_")
        codes = [pd.factorize(column)[0] for _, column in stimuli.items()]
        _, first, kinds = np.unique(codes, axis=1, return_index=True, return_inverse=True)
        return stimuli.take(first), kinds.ravel()

    def _expected(self, source: str, trials: pd.DataFrame, column: str, same: bool | None) -> Any:
        fit, (kind, _, cue) = self.fits[source], column.partition("_")
        if kind == "report":
            return report_moments(fit, trials, cue, same)
        chance = chance_of_one(fit, trials, column)
        return Moments(np.ones_like(chance), chance, chance)


@dataclass(frozen=True, eq=False)
class Effects:
    """Some trials of a study, and the points (see `averages`) of each figure of them.

    A point's series is its source: `DATA`, or a model's name.
    """

    #: With the columns of a trial table, and an index that is unique.
    trials: pd.DataFrame
    #: In alphabetical order.
    cues: tuple[str, ...]
    #: By subject and condition.
    parts: Mapping[tuple[str, str], Part]
    models: tuple[str, ...]

    @classmethod
    def of(
        cls,
        trials: pd.DataFrame,
        cues: Sequence[str],
        fits: Mapping[str, Iterable[Fit]],
        models: Sequence[str],
    ) -> "Effects":
        """From the `fits` of each condition, which is "" in a study that has none."""
        trials = trials.assign(condition=trials.get("condition", "")).reset_index(drop=True)
        own: dict[Any, dict[str, Fit]] = {}
        for condition, each in fits.items():
            for fit in each:
                own.setdefault((fit.subject, condition), {})[fit.model] = fit
        groups = dict(iter(trials.groupby(["subject", "condition"])))
        if missing := [subject for subject, _ in own.keys() - groups.keys()]:
            raise ValueError(
                f"trials must be those that were fitted, but lack subject {missing[0]}"
            )
        parts = {key: Part(groups[key], own[key]) for key in own}
        kept = trials.loc[np.sort(np.concatenate([groups[key].index for key in own]))]
        return cls(kept, tuple(sorted(cues)), parts, tuple(models))

    def where(self, rows: Any) -> "Effects":
        """The same for fewer trials. What has been predicted is not predicted again."""
        return replace(self, trials=self.trials[rows])

    def shown(self, *cues: str) -> "Effects":
        """The trials with just these cues."""
        matches = [self.trials[f"stimulus_{c}"].notna() == (c in cues) for c in self.cues]
        return self.where(np.logical_and.reduce(matches))

    def paired(self, column: str) -> "Effects":
        """The trials with both cues and this response."""
        both = self.shown(*self.cues)
        return both.where(both.trials[column].notna() & (len(self.cues) == 2))

    def responses(self, kind: str) -> list[str]:
        """The columns of reports, or of choices, that have any answers."""
        columns = [f"{kind}_{cue}" for cue in self.cues] + ["choice"] * (kind == "choice")
        return [column for column in columns if self.trials[column].notna().any()]

    def order(self, column: str) -> tuple[str, ...]:
        """The cues, with first the one that a response is about."""
        return self.cues[::-1] if column.partition("_")[2] == self.cues[-1] else self.cues

    def disparity(self, column: str) -> pd.Series:
        """The other cue's stimulus minus that of the cue that a response is about."""
        stimuli = [self.trials[f"stimulus_{cue}"] for cue in self.order(column)]
        return stimuli[-1] - stimuli[0]

    def bias(self, column: str, same: bool | None = None) -> pd.DataFrame:
        """The mean of a report minus its own stimulus, at each disparity."""
        both = self.paired(column)
        both = both if same is None else both.paired("same")
        own = both.trials[f"stimulus_{self.order(column)[0]}"]
        return both.means(column, places(both.disparity(column), disparities=True), own, same)

    def same(self) -> pd.DataFrame:
        """The proportion of "same" at each disparity."""
        both = self.paired("same")
        return both.means("same", places(both.disparity(self.judged), disparities=True))

    @property
    def judged(self) -> str:
        """The first response about one of two cues. Every figure's disparity then runs one way."""
        asked = [*self.responses("report"), *self.responses("choice")]
        return next((column for column in asked if len(self.paired(column).trials)), "same")

    def alone(self, column: str, cue: str) -> pd.DataFrame:
        """The mean response to each stimulus of a lone cue."""
        lone = self.shown(cue)
        lone = lone.where(lone.trials[column].notna())
        return lone.means(column, places(lone.trials[f"stimulus_{cue}"]))

    def means(
        self, column: str, x: Array, origin: Any = 0.0, same: bool | None = None
    ) -> pd.DataFrame:
        """At each x, the mean of a response minus its `origin`, and its error over trials."""
        sources, shift = (DATA, *self.models), np.asarray(origin)
        subject, subjects = pd.factorize(self.trials["subject"], sort=True)
        along, place = np.unique(x, return_inverse=True)
        cells, cell = np.unique(place * len(subjects) + subject, return_inverse=True)
        sums = []
        for source in sources:
            n, first, second = self._moments(source, column, same)
            moments = n, first - n * shift, second - 2 * shift * first + n * shift**2
            sums.append([np.bincount(cell, each) for each in moments])
        n, first, second = np.swapaxes(sums, 0, 1)
        kept = (n[0] >= (1 if same is None else FEWEST_BESIDE)) & (n > 1e-6)
        (series, index), n, first, second = np.nonzero(kept), n[kept], first[kept], second[kept]
        if column.startswith("report"):
            mean, variance = first / n, (second / n - (first / n) ** 2).clip(min=0)
            error = np.sqrt(variance / np.where(n > 1, n - 1, np.nan))
            found = pd.DataFrame({"value": mean, "low": mean - error, "high": mean + error})
        else:
            found = proportion(first, n)
        place, subject = np.divmod(cells[index], len(subjects) or 1)
        labels = subjects[subject], np.array(sources)[series], along[place]
        return pd.DataFrame(dict(zip(COLUMNS, [*labels, *found.to_numpy().T], strict=True)))

    def pse(self, column: str) -> pd.DataFrame:
        """At each conflict, the judged stimulus at which a cumulative Gaussian passes a half.

        A subject's curves share one slope. A PSE beyond the stimuli that were shown is left out.
        """
        both = self.paired(column)
        own, disparity = both.trials[f"stimulus_{self.order(column)[0]}"], both.disparity(column)
        # A choice about the whole is laid out as `optimality` does it.
        x, conflict = (own + disparity / 2, -disparity) if column == "choice" else (own, disparity)
        x, conflict, points = x.to_numpy(), places(conflict, disparities=True), []
        for subject, rows, responses in both._by_subject(column):
            conflicts, group = np.unique(conflict[rows], return_inverse=True)
            centre, unit = x[rows].mean(), x[rows].std() or 1.0
            terms = np.column_stack([(x[rows] - centre) / unit, np.eye(len(conflicts))[group]])
            spans = pd.Series(terms[:, 0]).groupby(group).agg(["min", "max"]).to_numpy().T
            for source, (_, yes, _) in responses.items():
                slopes, covariance = _probit(terms, yes)
                pse = -slopes[1:] / slopes[0]
                change = np.column_stack([pse, np.eye(len(pse))]) / slopes[0]
                error = unit * np.sqrt(((change @ covariance) * change).sum(axis=1))
                if source == DATA:
                    kept = (spans[0] < pse) & (pse < spans[1]) & _clear(slopes[0], covariance[0, 0])
                for place, value, bar in np.c_[conflicts, centre + unit * pse, error][kept]:
                    points.append((subject, source, place, value, value - bar, value + bar))
        return pd.DataFrame(points, columns=COLUMNS)

    def regression(self, column: str, cues: Sequence[str]) -> pd.DataFrame:
        """The ``threshold``, and the first cue's ``weight``, where just these cues were shown.

        Those words are the points' x. The response is regressed on the stimuli: by least squares,
        or a choice by probit. A weight is a slope's share of their sum. A threshold is the
        response's noise, divided by that sum.
        """
        part = self.shown(*cues)
        part = part.where(part.trials[column].notna())
        stimuli = part.trials[[f"stimulus_{cue}" for cue in cues]].to_numpy()
        points = []
        for subject, rows, responses in part._by_subject(column):
            mean, conflict = stimuli[rows].mean(axis=1), stimuli[rows, 0] - stimuli[rows, -1]
            unit = mean.std()
            if not unit > 1e-9 * abs(mean).max():
                continue
            terms = np.column_stack([mean - mean.mean(), conflict - conflict.mean()]) / unit
            weighed = np.linalg.matrix_rank(terms, tol=1e-3 * np.sqrt(len(terms))) == 2
            if not weighed and terms[:, 1].std() > 1e-2:  # The conflict follows the stimulus.
                continue
            terms = np.column_stack([terms[:, : 1 + weighed], np.ones(len(terms))])
            for source, (_, first, second) in responses.items():
                if column.startswith("report"):
                    slopes, covariance, noise = _least_squares(terms, first, second)
                    doubt = 1 / (2 * len(terms))
                else:
                    (slopes, covariance), noise, doubt = _probit(terms, first), 1.0, 0.0
                if source == DATA and not (noise and _clear(slopes[0], covariance[0, 0])):
                    break
                value = unit * noise / abs(slopes[0])
                factor = np.exp(np.sqrt(covariance[0, 0] / slopes[0] ** 2 + doubt).clip(max=9))
                points.append((subject, source, "threshold", value, value / factor, value * factor))
                if weighed:
                    change = np.array([-slopes[1] / slopes[0], 1]) / slopes[0]
                    value = 0.5 + slopes[1] / slopes[0]
                    bar = np.sqrt(change @ covariance[:2, :2] @ change)
                    points.append((subject, source, "weight", value, value - bar, value + bar))
        return pd.DataFrame(points, columns=COLUMNS)

    @cached_property
    def _pieces(self) -> list[tuple[Part, Any, Any]]:
        """Each part, with the places of its trials among these, and among its own."""
        groups, labels = self.trials.groupby(["subject", "condition"]), self.trials.index.to_numpy()
        return [
            (part := self.parts[key], rows, part.trials.index.searchsorted(labels[rows]))
            for key, rows in groups.indices.items()
        ]

    def _moments(self, source: str, column: str, same: bool | None = None) -> Array:
        found = np.empty((3, len(self.trials)))
        for part, rows, own in self._pieces:
            found[:, rows] = part.moments(source, column, same)[:, own]
        return found

    def _by_subject(self, column: str) -> Iterator[tuple[Any, Any, dict[str, Array]]]:
        """Each subject with trials enough: their rows, and each source's moments, data first."""
        moments = {source: self._moments(source, column) for source in (DATA, *self.models)}
        for subject, rows in self.trials.groupby("subject").indices.items():
            if len(rows) >= FEWEST:
                yield subject, rows, {source: x[:, rows] for source, x in moments.items()}


def _clear(slope: float, variance: float) -> bool:
    """Whether the responses follow the stimulus. A ratio to a slope that may be 0 means nothing."""
    return bool(slope**2 > 9 * variance)


def _least_squares(terms: Array, first: Array, second: Array) -> tuple[Array, Array, float]:
    """The slopes, their covariance and the residuals' spread."""
    inverse = np.linalg.inv(terms.T @ terms)
    slopes = inverse @ (terms.T @ first)
    residual = (second - first**2 + (first - terms @ slopes) ** 2).sum()
    variance = max(residual, 0) / (len(terms) - len(slopes))
    return slopes, variance * inverse, variance**0.5


def _probit(terms: Array, yes: Array) -> tuple[Array, Array]:
    """The slopes and their covariance. A faint prior keeps them finite for a step."""
    prior = np.eye(terms.shape[1]) / 30**2
    slopes = np.zeros(terms.shape[1])
    for _ in range(50):
        z = terms @ slopes
        up, down = (np.exp(-(z**2) / 2 - log_ndtr(s * z)) / np.sqrt(2 * np.pi) for s in (1, -1))
        bend = yes * up * (up + z) + (1 - yes) * down * (down - z)
        covariance = np.linalg.inv(terms.T * bend @ terms + prior)
        step = covariance @ (terms.T @ (yes * up - (1 - yes) * down) - prior @ slopes)
        slopes = slopes + step
        if abs(step).max() < 1e-6:
            break
    return slopes, covariance

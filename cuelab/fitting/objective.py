"""A subject's log likelihood as a function of the parameters, lapses included."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from cuelab.binding.causal.likelihood.quadrature import IMPOSSIBLE
from cuelab.core.checks import Array
from cuelab.fitting.curvature import Curvature
from cuelab.fitting.models.built_in import model_of
from cuelab.fitting.models.interface import EXTRAS, Measurements, Scores
from cuelab.fitting.models.model import Model
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.parameters import Parameter, noise_name
from cuelab.fitting.subject import WITH_REPORTS, Subject

#: The change in a coordinate from which a likelihood with no derivatives of its own takes them.
STEP = 3e-4
#: Below this coordinate, a lapse rate is under one in a thousand.
RARE = 0.2
#: The most rows, and points, that are scored in one pass. More would gain little.
MOST_ROWS, MOST_POINTS = 6000, 16


def measurement(
    values: Mapping[str, float], cue: str, stimulus: Array, noise: Array
) -> Measurements:
    """Apply a cue's bias, gain and eccentricity, where `values` has them."""
    bias, gain, growth = (values.get(f"{kind}_{cue}", usual) for kind, usual in EXTRAS.items())
    return Measurements(gain * stimulus + bias, noise * np.hypot(1, growth * stimulus))


def _near_no_lapses(point: Point, index: int) -> Point:
    """Allow for the lapse rate's scale, on which the trials' gradients vanish as the rate does."""
    here, slope = point.at[index], point.gradient[index]
    information = point.information.copy()
    information[index, index] += max(-slope / (4 * np.tan(here / 4)), 0)
    if slope > 0 and here < RARE:
        # This is a saddle, and slow to leave. Take the chord to the best rate for the slope.
        there = min(np.sqrt(here**2 + 2 * here * slope / information[index, index]), 1)
        chord = np.ones(len(point.at))
        chord[index] = (here + there) / (2 * here)
        information *= chord[:, None] * chord
        point = point._replace(gradient=point.gradient * chord)
    return point._replace(information=information)


class Objective:
    """Call it on the coordinates of the `free` parameters. The others have their `fixed` values."""

    def __init__(
        self,
        subject: Subject,
        model: str | Model,
        free: Sequence[Parameter],
        fixed: Mapping[str, float],
    ) -> None:
        self.subject, self.free, self.fixed = subject, free, fixed
        self.model = model_of(model).simplest(fixed)
        self.likelihood = self.model.likelihood(subject)
        limits = [[p.scale.coordinate(end) for end in p.searched] for p in free]
        self.lower, self.upper = np.reshape(limits, (-1, 2)).T
        self._stimulus = np.nan_to_num(subject.stimulus, nan=subject.centre)
        self._evaluated: dict[bytes, Point] = {}
        self._repeated: dict[int, Objective] = {}
        #: Is shown the `terms` of every point that is prepared.
        self.on_scored: Callable[[Array], None] | None = None

    def on(self, subject: Subject) -> "Objective":
        """The same model and parameters, on other trials."""
        return Objective(subject, self.model, self.free, self.fixed)

    def under(self, model: Model) -> "Objective":
        """The same trials and parameters, with another form of the model."""
        other = copy(self)
        other.model = model
        return other.on(self.subject)

    def holding(self, held: Mapping[str, float]) -> "Objective":
        """The same, with more of the parameters fixed."""
        free = [p for p in self.free if p.name not in held]
        return Objective(self.subject, self.model, free, {**self.fixed, **held})

    def contained(self) -> list["Objective"]:
        """The simpler models that this one becomes when a free parameter is at an extreme."""
        held = [(m, self.holding({p.name: x})) for p in self.free for m, x in p.extremes]
        return [each.under(model or self.model) for model, each in held]

    def coordinates(self, values: Mapping[str, float]) -> Array:
        """Where `values` are, or the nearest place that is searched."""
        return np.array([p.coordinate(values[p.name]) for p in self.free])

    def total(self, values: Mapping[str, float]) -> float:
        """The log likelihood of all the trials."""
        return float(self.log_likelihoods(values) @ self.subject.count)

    def totals(self, points: Sequence[Array]) -> Array:
        """The `total` at each of several coordinates."""
        found = []
        for chosen in self._passes(points):
            objective, values = self._spread(chosen)
            found += [
                *self.subject.count @ objective.log_likelihoods(values).reshape(-1, len(chosen))
            ]
        return np.array(found)

    @cached_property
    def capacity(self) -> int:
        """How many points are worth scoring in one pass, and so how many searches run side by side.

        It is the same for a model that takes one point at a time. Searches learn from each other,
        so in another order they would follow other ridges.
        """
        # Reports that spill into a second block would gain nothing.
        rows = WITH_REPORTS if self.subject.n_reported_cues else MOST_ROWS
        return min(max(rows // len(self.subject.count), 1), MOST_POINTS)

    def _passes(self, points: Sequence[Array]) -> Iterator[Array]:
        size = self.capacity if self.model.takes_arrays else 1
        for start in range(0, len(points), size):
            yield np.array(points[start : start + size])

    @cached_property
    def _curvature(self) -> Curvature:
        return Curvature(self.subject)

    def prepare(self, points: Sequence[Array]) -> None:
        """Score points `capacity` at a time, and keep them until they are asked for."""
        for at in self._passes([*self.unscored(points).values()]):
            terms = self.terms(at)
            self._evaluated.update((x.at.tobytes(), x) for x in self.summed(at, terms))
            if self.on_scored:
                self.on_scored(terms)

    def unscored(self, points: Sequence[Array]) -> dict[bytes, Array]:
        """The distinct `points` that have not been prepared, by their bytes."""
        return {key: at for at in points if (key := at.tobytes()) not in self._evaluated}

    def ceiling(self) -> float:
        """A log likelihood that no fit can pass, from the answers that only a lapse could give."""
        subject, always = self.subject, self.model.always_same
        if subject.n_reported_cues:
            return np.inf
        never = subject.same == (np.nan if always is None else not always)
        if always:  # One estimate cannot lie in two intervals that do not meet.
            never |= subject.low.max(axis=0) >= subject.high.min(axis=0)
        best = np.where(never, -np.inf, 0.0)

        def cost(lapse: float) -> float:
            return -float(np.logaddexp(*self._with_lapses(best, lapse)) @ subject.count)

        return -minimize_scalar(cost, bounds=(0, 1), options={"xatol": 1e-9}).fun

    def values(self, coordinates: Array) -> dict[str, float]:
        free = {p.name: p.value(x) for p, x in zip(self.free, coordinates, strict=True)}
        return {**self.fixed, **free}

    def log_likelihoods(self, values: Mapping[str, float]) -> Array:
        """The log likelihood of each row; minus infinity if the model cannot give its responses."""
        attentive = self.likelihood(self.measured(values), values)
        attentive[attentive < IMPOSSIBLE / 2] = -np.inf
        return np.logaddexp(*self._with_lapses(attentive, values["lapse"]))

    def attended(self, coordinates: Array) -> Any:
        """Which rows are more likely to be the observer's than a lapse."""
        values = self.values(coordinates)
        attentive = self.likelihood(self.measured(values), values)
        return np.greater(*self._with_lapses(attentive, values["lapse"]))

    def __call__(self, coordinates: Array) -> Point:
        return self.for_climbing(self.evaluated(coordinates))

    def for_climbing(self, point: Point) -> Point:
        """A `point` with the slope and curvature that give the best next step."""
        for index, parameter in enumerate(self.free):
            if parameter.name == "lapse":
                point = _near_no_lapses(point, index)
        return point

    def evaluated(self, coordinates: Array) -> Point:
        """The likelihood, with the `Curvature` that the trials' gradients give."""
        self.prepare([coordinates])
        return self._evaluated[coordinates.tobytes()]

    def _spread(self, points: Array) -> tuple["Objective", dict[str, Any]]:
        """An objective with a copy of each row for each of the `points`, and its rows' values."""
        size, rows = len(points), np.arange(len(self.subject.count))
        if size == 1:
            return self, self.values(points[0])
        if size not in self._repeated:
            self._repeated[size] = self.on(self.subject.rows(rows.repeat(size)))
        by_row = np.tile(points.T, len(rows))
        free = {p.name: p.value(x) for p, x in zip(self.free, by_row, strict=True)}
        return self._repeated[size], {**self.fixed, **free}

    def terms(self, points: Array) -> Array:
        """Each row's log likelihood and then its gradient: (points, 1 + parameters, rows)."""
        objective, values = self._spread(points)
        inward = np.where(points[0] < (self.lower + self.upper) / 2, STEP, -STEP)
        moved = self.values(points[0] + inward)
        steps = {p.name: moved[p.name] - values[p.name] for p in self.free}
        terms = np.vstack(objective._rows(values, steps))
        return terms.reshape(len(terms), -1, len(points)).transpose(2, 0, 1).copy()

    def summed(self, points: Array, terms: Array) -> list[Point]:
        """The `terms` of each point, over all the trials."""
        sums, information = terms @ self.subject.count, self._curvature(terms[:, 0], terms[:, 1:])
        found = zip(points, sums[:, 0], sums[:, 1:], information, strict=True)
        return [Point(*each, self.likelihood.roughness) for each in found]

    def _rows(self, values: Mapping[str, Any], steps: Mapping[str, float]) -> tuple[Array, Array]:
        """Each row's log likelihood, and its derivatives along the coordinates (free, rows)."""
        measured, lapse = self.measured(values), values["lapse"]
        found = self.likelihood.scores(measured, values, steps)
        attentive = found.value
        attending, guessing = self._with_lapses(attentive, lapse)
        rows = np.logaddexp(attending, guessing).clip(min=IMPOSSIBLE)
        share = np.exp(attending - rows)
        possible = (share > 0) & (attentive > IMPOSSIBLE / 2)
        scores = np.empty((len(self.free), len(rows)))
        with np.errstate(invalid="ignore", over="ignore"):  # Only on impossible rows.
            for score, p in zip(scores, self.free, strict=True):
                score[:] = self._score(p, values[p.name], measured, found)
        scores = np.where(possible, scores, 0) * share
        for score, p in zip(scores, self.free, strict=True):
            if p.name == "lapse":
                score += np.exp(guessing - rows) / lapse - share / (1 - lapse)
            score *= p.slope(values[p.name])
        return rows, scores

    def _with_lapses(self, attentive: Array, lapse: float) -> tuple[Array, Array]:
        with np.errstate(divide="ignore"):
            return np.log1p(-lapse) + attentive, np.log(lapse) + self.subject.log_guess

    def measured(self, values: Mapping[str, float]) -> Measurements:
        """The measurements' means and noises on each row. An absent cue's are placeholders."""
        subject = self.subject
        means, noises = np.full((2, 2, len(subject.count)), subject.scale)
        for cue, (name, levels) in enumerate(zip(subject.cues, subject.levels, strict=True)):
            if levels:
                for code, level in enumerate(levels):
                    np.copyto(
                        noises[cue],
                        values[noise_name(name, level)],
                        where=subject.level[cue] == code,
                    )
                means[cue], noises[cue] = measurement(
                    values, name, self._stimulus[cue], noises[cue]
                )
        return Measurements(means, noises)

    def _score(
        self, parameter: Parameter, value: float, measured: Measurements, found: Scores
    ) -> Array | float:
        """Each row's derivative with respect to a parameter's value."""
        kind, cue, level = parameter.role
        direct = found.per_parameter.get(parameter.name, 0.0)
        stimulus, per_noise, noise = self._stimulus[cue], found.per_noise[cue], measured.noise[cue]
        match kind:
            case "noise":
                return direct + per_noise * noise / value * (self.subject.level[cue] == level)
            case "eccentricity":
                growth = value * stimulus**2 / (1 + (value * stimulus) ** 2)
                return direct + per_noise * noise * growth
            case "bias":
                return direct + found.per_mean[cue]
            case "gain":
                return direct + found.per_mean[cue] * stimulus
        return direct

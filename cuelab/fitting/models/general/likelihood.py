"""A subject's likelihood, with its derivatives, under a model that has only a function."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cuelab.binding.causal.likelihood.quadrature import IMPOSSIBLE
from cuelab.core.checks import Array
from cuelab.fitting.models.general import integral, lattice
from cuelab.fitting.models.general.integral import Answers, Sums
from cuelab.fitting.models.general.lattice import Crossings, Trials, rung
from cuelab.fitting.models.general.tracing import (
    CHANCE,
    ESTIMATES,
    RARE,
    SAME,
    Change,
    Function,
    Needs,
    Tracer,
)
from cuelab.fitting.models.interface import Measurements, Scores, Values, noise_name
from cuelab.fitting.subject import Subject

if TYPE_CHECKING:
    from cuelab.fitting.models.model import Model

#: Standard deviations beyond which a Gaussian is ignored. A trial that is too unlikely for one
#: reach to be enough, and that no lapse can explain, is tried with the next.
REACHES = (5.5, 12.0, 30.0)
#: The gap between lines, in noises, where buttons, choices or "same" put corners in the integrand.
CORNERED = 2**-4
#: With continuous reports it is this share of the motor noise, within these limits.
PER_MOTOR_SD, WIDEST, NARROWEST = 0.4, 2**-2, 2**-6
#: It is this many times less where a region, such as that of "same", comes to a tip.
CLOSER, CLOSEST = 4, 2**-5
#: Two reports can show an error in the estimates that is small beside this many motor noises.
FINEST = 3.0
#: The error in a log likelihood that the usual lines leave.
RIPPLE = 0.003
#: The step in a noise that the function is told, as a share of it.
STEP = 3e-4
#: Rows are taken in batches that cross about this many lines and cells, to bound the memory.
MOST_CROSSINGS, MOST_CELLS = 200_000, 150_000
#: The function gets no more measurements at once, since it may have a grid of its own for each.
MOST_POINTS = 4096


class GeneralLikelihood:
    """Integrates the function's outcomes along lines. Trials with equal noises share the lines."""

    def __init__(self, model: "Model", subject: Subject) -> None:
        self.model, self.subject = model, subject
        self.present, self.reported = ~np.isnan(subject.stimulus), ~np.isnan(subject.report)
        limited, asked = (
            np.isfinite(subject.low) | np.isfinite(subject.high),
            ~np.isnan(subject.same),
        )
        self.cornered = limited.any(axis=0) | asked
        judged = (self.reported | limited).any(axis=1)
        edges = [
            None if reported.any() else np.setdiff1d([low, high], [-np.inf, np.inf])
            for reported, low, high in zip(self.reported, subject.low, subject.high, strict=True)
        ]
        self.needs = Needs(np.hstack([True, judged, asked.any()]), edges, model.coarseness)
        self.roughness = RIPPLE * model.coarseness**2
        # Only corners gain from closer lines than usual.
        self.widening = max(model.coarseness, 1.0)

    def __call__(self, measured: Measurements, values: Values) -> Array:
        return self._logs(*self._sums(measured, values, None))

    def scores(self, measured: Measurements, values: Values, steps: Values) -> Scores:
        subject, model = self.subject, self.model
        named = [name for name in (*model.parameters, *model.shared) if name in steps]
        noises = [
            [noise_name(cue, level) for level in levels]
            for cue, levels in zip(subject.cues, subject.levels, strict=True)
        ]
        cues = [
            index
            for index, cue in enumerate(subject.cues)
            if {*noises[index], f"eccentricity_{cue}"} & set(steps)
        ]
        changes = [partial(self._with_value, values, name, steps[name]) for name in named]
        changes += [partial(self._with_noise, values, cue) for cue in cues]
        sums, answers = self._sums(measured, values, changes)

        total = np.where(sums.total > 0, sums.total, 1)
        per_mean = sums.first / total / measured.noise
        per_noise = (sums.second / total - self.present) / measured.noise
        per_step = (sums.changes / total[:, None]).T
        direct = {name: per_step[index] / steps[name] for index, name in enumerate(named)}
        for cue, per_log in zip(cues, per_step[len(named) :] / STEP, strict=True):
            if not model.allows_for_eccentricity(subject.cues[cue]):
                per_noise[cue] += per_log / measured.noise[cue]
                continue
            for level, name in enumerate(noises[cue]):
                own = per_log / values[name] * (subject.level[cue] == level)
                direct[name] = direct.get(name, 0) + own
        if "motor_sd" in steps:
            per_log = sums.errors / total - answers.by_motor.sum(axis=0)
            direct["motor_sd"] = direct.get("motor_sd", 0) + per_log / values["motor_sd"]
        return Scores(self._logs(sums, answers), per_mean, per_noise, direct)

    def _logs(self, sums: Sums, answers: Answers) -> Array:
        sizes = np.hypot(answers.whitening[:, 0], answers.whitening[:, 1]) / np.sqrt(2 * np.pi)
        logs = np.log(sizes, out=np.zeros_like(sizes), where=sizes > 0).sum(axis=0)
        return logs + np.log(sums.total, out=np.full_like(logs, IMPOSSIBLE), where=sums.total > 0)

    def _sums(
        self,
        measured: Measurements,
        values: Values,
        changes: Sequence[Change] | None,
    ) -> tuple[Sums, Answers]:
        subject, motor_sd = self.subject, values.get("motor_sd", self.subject.scale)
        trials = self._trials(measured, values, motor_sd)
        count, function = len(subject.count), partial(self._features, values)
        sums = Sums.zeros(count, len(changes or ()))
        pending = np.arange(count)
        # A narrow peak of the likelihood needs the estimates more exactly.
        blur = np.maximum(motor_sd, 2 * self.widening * NARROWEST * trials.noise.min(axis=0))
        # One that is narrower than the blur shows the slope of each piece, too.
        peak = np.maximum(motor_sd, min(self.model.coarseness, 1) * blur)
        finest = np.where(self.reported.all(axis=0), FINEST * peak, np.inf)
        blur = np.where(self.reported.all(axis=0), blur, motor_sd)
        for reach in REACHES:
            answers = self._answers(motor_sd, blur, reach)
            crossed = np.cumsum(
                np.where(self.present.all(axis=0), 2 * reach / trials.gap, 1)[pending]
            )
            batches = np.flatnonzero(np.diff(crossed // (MOST_CROSSINGS * REACHES[0] / reach))) + 1
            waiting = np.split(pending, batches)
            while waiting:
                rows = waiting.pop()
                if not (traced := self._traced(function, trials.taken(rows), finest[rows], reach)):
                    waiting += np.array_split(rows, min(len(rows), 4))
                    continue
                crossings, tracer = traced
                nodes = tracer.nodes(changes or ())
                found = integral.integrate(
                    crossings, nodes, answers.taken(rows), changes is not None
                )
                sums.put(rows, found)
            unexplained = (values["lapse"] == 0) | np.isinf(subject.log_guess)
            pending = np.flatnonzero(unexplained & (sums.total < 1e3 * np.exp(-(reach**2) / 2)))
            if not len(pending):
                break
        return sums, answers

    def _traced(
        self, function: Function, trials: Trials, finest: Array, reach: float
    ) -> tuple[Crossings, Tracer] | None:
        """Lay the lines, and lay them closer if some band between two jumps is about to close.

        Returns `None` if the rows share too little to be traced at once.
        """
        for gap in (trials.gap, trials.gap.clip(max=np.maximum(trials.gap / CLOSER, CLOSEST))):
            runs, crossings = lattice.lay(trials._replace(gap=gap), self.subject.centre, reach)
            if runs.length.sum() > MOST_CELLS and len(finest) > 1:
                return None
            lengths = np.full(len(runs.first), np.inf)
            np.minimum.at(lengths, crossings.run, finest[crossings.row])
            tracer = Tracer(function, runs, self.needs, lengths)
            if (gap <= CLOSEST).all() or not tracer.has_tip():
                break
        return crossings, tracer

    def _trials(self, measured: Measurements, values: Values, motor_sd: float) -> Trials:
        subject, noise = self.subject, np.where(self.present, measured.noise, np.inf)
        told = noise.copy()
        for index, (cue, levels) in enumerate(zip(subject.cues, subject.levels, strict=True)):
            if levels and self.model.allows_for_eccentricity(cue):
                at_zero = np.array([values[noise_name(cue, level)] for level in levels])
                told[index] = np.where(self.present[index], at_zero[subject.level[index]], np.inf)
        unit = subject.scale * rung(noise / subject.scale)
        share = self.widening**0.5 * PER_MOTOR_SD * motor_sd / unit.min(axis=0)
        gap = np.where(self.reported.any(axis=0), rung(share), np.inf)
        cornered = self.model.coarseness * CORNERED
        widest = np.where(self.cornered, cornered, self.widening**0.5 * WIDEST)
        gap = gap.clip(self.widening * NARROWEST, widest)
        return Trials(measured.mean, noise, told, unit, gap)

    def _answers(self, motor_sd: float, blur: Array, reach: float) -> Answers:
        """Two reports become their sum and their difference.

        Where the motor noise is too small for the narrowest gap, a peak could fall between lines.
        Blurring the sum alone prevents that, and keeps exact how well the two reports agree.
        """
        subject, reported = self.subject, self.reported
        both = reported.all(axis=0)
        summed = reported / np.sqrt(1 + both) / blur
        differenced = both * np.array([[1], [-1]]) / np.sqrt(2) / motor_sd
        terms = int(reported.sum(axis=0).max(initial=0))
        by_motor = np.array([reported.any(axis=0) & (blur == motor_sd), both], dtype=float)
        return Answers(
            report=np.nan_to_num(subject.report),
            whitening=np.array([summed, differenced])[:terms],
            by_motor=by_motor[:terms],
            low=subject.low,
            high=subject.high,
            least=np.fmax(subject.low, subject.report - reach * blur),
            most=np.fmin(subject.high, subject.report + reach * blur),
            same=subject.same,
        )

    def _features(self, values: Values, x: Array, told: Array) -> Array:
        if x.shape[1] > MOST_POINTS:
            parts = (np.array_split(a, -(-x.shape[1] // MOST_POINTS), axis=1) for a in (x, told))
            return np.concatenate(
                [self._features(values, *part) for part in zip(*parts, strict=True)], axis=-1
            )
        outcomes = self.model.outcomes(x.T, told.T, values, self.subject.cues, strict=False)
        features, absent = np.zeros((len(outcomes), 4, x.shape[1])), np.isnan(x)
        for each, (chance, estimates, same) in zip(features, outcomes, strict=True):
            each[CHANCE] = np.log(chance + RARE)
            np.copyto(each[ESTIMATES], estimates.T, where=~absent)
            if self.needs.features[SAME]:
                each[SAME] = (self.model.view(same) == 1) & ~(absent[0] | absent[1])
        return features

    def _with_value(self, values: Values, name: str, step: float, share: float) -> Function:
        return partial(self._features, {**values, name: values[name] + share * step})

    def _with_noise(self, values: Values, cue: int, share: float) -> Function:
        factor: Any = 1 + share * STEP * (np.arange(2) == cue)[:, None]
        return lambda x, told: self._features(values, x, told * factor)

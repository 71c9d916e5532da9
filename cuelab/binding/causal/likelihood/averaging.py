"""Model averaging, whose estimates bend smoothly from the fused ones to the separate ones.

The plane is covered with lines that run along the gate. On such a line the probability of a common
cause changes slowly, so the estimates are nearly linear: a button is an interval between two roots,
and a continuous report is nearly a Gaussian, which a few nodes integrate however small the motor
noise is. All the sharp features lie across the lines, where the panels adapt to each trial.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Pair
from cuelab.binding.causal.likelihood import quadrature
from cuelab.binding.causal.likelihood.cuts import cuts, nearby_cuts
from cuelab.binding.causal.likelihood.lines import Lines, heights, linearised
from cuelab.binding.causal.likelihood.parts import Interval, Parts
from cuelab.binding.causal.likelihood.plane import Linear, RuledPlane
from cuelab.binding.causal.likelihood.quadrature import ABSOLUTE, REACH, RELATIVE, Index, Panels
from cuelab.binding.causal.likelihood.roots import DIRECTIONS, crossings, polished
from cuelab.binding.causal.tape import Value, plain
from cuelab.core.checks import Array

# docs/likelihood.md derives the method, and gives the reason for each number.
#: Under a prior that is flat to rounding, `along` does not change on a line. This is for that 0.
LEAST_RATE = 1e-20
#: While the bend is below each bound: the nodes on a line for two reports alone, and otherwise.
ORDERS = ((0.25, 3, 4), (0.5, 5, 7), (np.inf, 9, 11))
#: Single precision serves a probability while the estimates are within this many blurs of a limit.
SINGLE = 300

_CONSTANT = np.array([[1.0], [0.0], [0.0]])


class Integrand(NamedTuple):
    """The density of t and of the responses, but for the Gaussians' normalising constants."""

    height: Value
    along: Linear
    across: Linear
    #: The plane's `estimates`, from each report, in units of the motor noise.
    errors: tuple[tuple[Linear, Linear], ...]
    #: The same from each end of its `bounds`, in units of u.
    gaps: tuple[tuple[Linear, Linear], ...]
    #: For each bound: which gaps are its ends, and whether the estimate lay outside them.
    bounds: tuple[tuple[range, Array], ...]
    same: Value

    @classmethod
    def of(cls, plane: RuledPlane) -> "Integrand":
        errors, bounds, same = [], [], plane.answers.same
        gaps: list[tuple[Linear, Linear]] = []
        for cue, (separate, pull) in plane.estimates.items():
            if (report := plane.answers.reports[cue]) is not None:
                unit = plane.setting.motor_sd
                errors.append(((separate - report * _CONSTANT) / unit, pull / unit))
            if cue in plane.bounds:
                (ends, outside), unit = plane.bounds[cue], plain(separate)[2]
                bounds.append((range(len(gaps), len(gaps) + len(ends)), outside))
                pull = pull / unit
                gaps += [((separate - end * _CONSTANT) / unit, pull) for end in ends]
        outside = None if same is None else np.full(len(plain(plane.gate.height)), same)
        rest = tuple(errors), tuple(gaps), tuple(bounds), outside
        return cls(plane.gate.height, plane.along, plane.across, *rest)

    def roughly(
        self, trial: Index, t: Array, reach: float = REACH, unfold: bool = False
    ) -> tuple[Array, Array]:
        """Its log, with the reports taken as Gaussian in u; and the roots and those Gaussians."""
        t = t.astype(self.height.dtype)
        errors, gaps = self._lines(trial, t)
        none = np.empty((2, 1, 0, *t.shape), t.dtype)
        passes = crossings(gaps, t, reach, unfold) if self.gaps else none
        parts, found = self._allowed(gaps, passes[0], trial), passes[:, 0]
        logs = -0.5 * np.square(t)
        if parts and not self.errors:
            logs = logs + quadrature.log(parts.mass())
        else:
            centre, sd, misfit = gaussians = linearised(errors)
            logs += np.log(sd) - 0.5 * misfit
            logs = logs + quadrature.log(parts.mass(centre, sd)) if parts else logs.astype(float)
            found = np.concatenate([found, gaussians[:2, None]], axis=1)
        # Three passes are slow and few panels need them, so those are done again by themselves.
        if not unfold and (again := self.folded(found)).any():
            logs[:, again], _ = self.roughly(trial[again], t[:, again], reach, unfold=True)
        return logs, found

    def folded(self, found: Array) -> Value:
        """Which panels have a line that folds."""
        return np.isnan(found[1, : len(self.gaps)].sum(axis=(0, 1)))

    def exactly(self, trial: Index, t: Value, found: Array, order: int) -> Value:
        """Its log. `found` is what `roughly` found on the same lines."""
        (errors, gaps), found = self._lines(trial, t), found.astype(float)
        rough = found[:, None, : len(self.gaps)]
        if self.folded(found).any():
            rough = crossings(gaps.mapped(plain), plain(t), REACH, unfold=True)
        passes = [
            [polished(gaps.only(k), u[k], error[k], direction) for k in range(len(u))]
            for u, error, direction in zip(*rough, DIRECTIONS, strict=False)
        ]
        parts = self._allowed(gaps, passes, trial)
        logs = -0.5 * np.square(t)
        if parts and not self.errors:
            return logs + quadrature.log(parts.mass())
        (centre, sd), (nodes, weights) = found[:, -1], quadrature.hermite(order)
        shape, size = heights(errors, centre, sd, nodes)
        total = parts.integral(shape, centre, sd) if parts else tape.dot(weights, shape)
        return logs + quadrature.log(total) + (size + np.log(sd))

    def _lines(self, trial: Index, t: Value) -> tuple[Lines, Lines]:
        """The `errors` and the `gaps` on the lines at `t`."""
        per_u = trial + 2 * len(plain(self.height))

        def on_line(linear: Linear) -> Pair:
            return tape.on_lines(linear, trial, t), tape.take(linear, per_u)

        def lines(estimates: tuple[tuple[Linear, Linear], ...]) -> Lines:
            return Lines(level, along, *([on_line(x[k]) for x in estimates] for k in (0, 1)))

        level = tape.take(self.height, trial) - np.square(tape.on_lines(self.across, trial, t))
        along = on_line(self.along)
        return lines(self.errors), lines(self.gaps)

    def _allowed(self, lines: Lines, passes: Value, trial: Index) -> Parts | None:
        """The intervals of u that give the buttons, the choices and `same`."""
        intervals = [
            Interval([roots[end] for end in own for roots in passes], outside[trial])
            for own, outside in self.bounds
        ]
        if self.same is not None:
            half, rate = tape.root(-lines.level), np.maximum(lines.along[1], LEAST_RATE)
            gate = (half + lines.along[0]) / -rate, (half - lines.along[0]) / rate
            intervals.append(Interval(gate, outside=self.same[trial]))
        return Parts(intervals) if intervals else None


def log_likelihood(plane: RuledPlane) -> Value:
    """Log likelihood of each trial."""
    integrand, edges = Integrand.of(plane), cuts(plane)
    # The first pass only places the nodes, so single precision is enough.
    rough = tape.all_plain(integrand, np.float32).roughly
    panels, _, found = quadrature.refine(rough, plain(edges), RELATIVE)

    # How fast the log odds change along a line sets how far the estimates bend.
    centre, per_t, per_u = plain(plane.along)
    bend = (per_u * (abs(centre) + 2 * np.hypot(per_t, per_u))).max()
    fewest = len(integrand.errors) == 2 and integrand.same is None
    order = next(few if fewest else more for bound, few, more in ORDERS if not bend >= bound)

    def summed(panels: Panels, found: Array) -> Value:
        t, widths = panels.placed(edges, RELATIVE)
        logs = integrand.exactly(panels.trial, t, found, order) + np.log(widths)
        return quadrature.log_sum_by(panels.trial, logs, RELATIVE.weights, len(centre))

    if (folded := integrand.folded(found)).any() and not folded.all():
        total = np.logaddexp(*(summed(panels.only(x), found[..., x]) for x in (folded, ~folded)))
    else:
        total = summed(panels, found)
    per_report = np.log(plane.setting.motor_sd * tape.ROOT_TWO_PI)
    return total - (len(integrand.errors) * per_report + np.log(tape.ROOT_TWO_PI))


def log_probability(plane: RuledPlane) -> Array:
    """The same for choices, in one pass, with a bound on the error in the probability itself."""
    integrand = Integrand.of(plane)
    linear = [x for separate, pull in integrand.gaps for x in (separate, separate + pull)]
    edges = nearby_cuts(linear)
    if max(abs(x).max() for x in linear) < SINGLE:
        integrand = tape.all_plain(integrand, np.float32)
    rough = partial(integrand.roughly, reach=plane.setting.reach)
    panels, logs, _ = quadrature.refine(rough, edges, ABSOLUTE)
    return quadrature.log(
        np.bincount(panels.trial, np.exp(logs), edges.shape[1]) / tape.ROOT_TWO_PI
    )

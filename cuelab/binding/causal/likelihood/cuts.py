"""Where to cut the range of t into panels: wherever model averaging's integrand changes fast."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from cuelab.binding.causal import tape
from cuelab.binding.causal.inference import Pair, inner
from cuelab.binding.causal.likelihood.boundary import averaged_excess, bisect
from cuelab.binding.causal.likelihood.plane import Linear, RuledPlane
from cuelab.binding.causal.likelihood.quadrature import NEARBY, REACH
from cuelab.binding.causal.tape import Value, plain
from cuelab.core.checks import Array

# docs/likelihood.md gives the reason for each number.
#: A cut is only a hint to the panels, so 1/65,000 of its bracket is near enough.
HALVINGS = 15
#: The panels cover this many standard deviations of t, and a margin round the responses' own cuts.
SPAN, MARGIN = 8, 3
#: A cut that is this far off came from a button's open end.
OPEN_CORNER = 1e4
#: Log odds beyond which the weight on fusion is 0 or 1, to 1e-11.
CERTAIN = 25
#: The cuts that every trial has, and the values of u at which the gate's edges are cut.
USUAL, GATE_AT = (-6, -3, 0, 3, 6), (-3, 3.25)
#: A limit or a report needs cuts if the estimate passes this many blurs in a unit of t.
SHARP = 2
#: Those cuts are this many blurs away.
LIMIT_SIDES, REPORT_SIDES, NEARBY_SIDES = (-3.5, 3.5), (-4.5, 0, 4.5), (-2.5, 2.5)
#: A usual cut is left out if another is nearer than this.
CROWDED = 1
#: The gate's vertex matters if it is within this many standard deviations of u.
NEAR = 4.5
#: Cuts that are this close move as one, so that no gap opens between them.
TOUCHING = 1e-3


def cuts(plane: RuledPlane) -> Value:
    """The sorted cuts, (cuts, trials). A trial that needs fewer than others repeats its last."""
    count = plain(plane.along).shape[1]
    responses = _at_responses(tape.all_plain(plane))
    low = np.fmin.reduce(responses - MARGIN, initial=-SPAN)
    high = np.fmax.reduce(responses + MARGIN, initial=SPAN)
    edges, needed = (np.empty((0, count)), True) if plane.answers.same is None else _at_gate(plane)
    found = np.vstack([responses, np.where(needed, plain(edges), np.nan)])
    usual = np.array(USUAL)[:, None]
    crowded = (abs(found[:, None] - usual) < CROWDED).any(axis=0)
    found = np.sort(np.vstack([low, high, found, np.where(crowded, np.nan, usual)]), axis=0)
    found = np.fmax.accumulate(found[: (~np.isnan(found)).any(axis=1).sum()])
    return _carried(found, edges) if isinstance(edges, tape.Traced) else found


def nearby_cuts(gaps: Sequence[Linear]) -> Array:
    """Fewer cuts, for nodes that find any lone step. `gaps` are linear estimates less their limit.

    A step of such an estimate, close beside one at the gate's edge, could still hide between nodes.
    """
    usual = np.linspace(-NEARBY, NEARBY, 4)[:, None].repeat(gaps[0].shape[1], axis=1)
    steps = [
        (np.outer(NEARBY_SIDES, per_u) - gap) / np.where(abs(per_t) > SHARP * per_u, per_t, np.nan)
        for gap, per_t, per_u in gaps
    ]
    return np.sort(np.fmin(np.maximum(np.vstack([usual, *steps]), -NEARBY), NEARBY), axis=0)


def _carried(found: Array, edges: Value) -> Value:
    """Give the cuts the derivatives of the gate's `edges`, weighted by nearness.

    A step that moves may be all that `same` says, and it may be too steep to have any nodes on it.
    """
    shares = 1 / (np.square(found - plain(edges)[:, None]) + TOUCHING**2)
    shares /= shares.sum(axis=0)
    return tape.jointly(found, [edges], lambda gradient: [(shares * gradient).sum(axis=1)])


def _at_gate(plane: RuledPlane) -> tuple[Value, Value]:
    """Where the answer `same` changes, (6, trials); and which of those are needed."""
    start = [x[0] + x[2] * np.array(GATE_AT)[:, None] for x in plane.x]
    edges = plane.gate.on_line((start[0], start[1]), (plane.x[0][1], plane.x[1][1])).above(0)
    vertices = (tape.root(plane.gate.height) * [[-1], [1]] - plane.across[0]) / plane.across[1]
    centre, per_t, per_u = plain(plane.along)
    needed = np.ones((6, len(centre)), bool)
    needed[:2] = abs(centre + per_t * plain(vertices)) < NEAR * per_u
    return np.minimum(np.maximum(tape.stack([vertices, *edges]), -REACH), REACH), needed


def _at_responses(plane: RuledPlane) -> Array:
    """Where the responses make the integrand peak or bend; NaN if no cut is needed there."""
    reports, motor_sd = plane.answers.reports, plane.setting.motor_sd
    found = [np.empty((0, len(motor_sd)))]
    if len(plane.estimates) == 2:
        found.append(_across(plane, _corners(plane)))
    for cue, (separate, _) in plane.estimates.items():
        if cue in plane.bounds:
            ends = np.array(plane.bounds[cue].ends)
            found.append(_at_steps(plane, cue, ends, 0, LIMIT_SIDES))
            if plane.answers.same is not None:
                found.append(_on_gate(plane, cue, ends))
        elif reports[1 - cue] is None:
            found.append(_at_steps(plane, cue, np.array([reports[cue]]), motor_sd, REPORT_SIDES))
            # With little motor noise, a report meets the gate's edges as sharply as a limit does.
            if plane.answers.same is not None and (fine := SHARP * motor_sd < separate[2]).any():
                ends = np.array(reports[cue]) + np.outer(LIMIT_SIDES, motor_sd)
                found.append(np.where(fine, _on_gate(plane, cue, ends), np.nan))
    t = np.vstack(found)
    return np.where(abs(t) < OPEN_CORNER, t, np.nan)


def _across(plane: RuledPlane, x: Pair) -> Array:
    """The t of some measurements."""
    return (inner(plane.axis, x) - plane.across[0]) / plane.across[1]


def _at_steps(
    plane: RuledPlane, cue: int, targets: Array, motor_sd: Value, sides: tuple[float, ...]
) -> Array:
    """Where an estimate is some blurs to the `sides` of its `targets`, if it passes quickly.

    The blur comes from the slopes at the target. Under a narrow prior a mere bound on them is far
    too wide, and the step can then hide at the end of a panel.
    """
    (separate, pull), x = plane.estimates[cue], _measurements(plane, cue, targets)
    moved = [(x[i] - plane.x[i][0]) / np.square(plane.setting.noise[i]) for i in (0, 1)]
    t, u = (inner((plane.x[0][k], plane.x[1][k]), (moved[0], moved[1])) for k in (1, 2))
    along, across, gap = (f[0] + f[1] * t + f[2] * u for f in (plane.along, plane.across, pull))
    weight = tape.expit(plane.gate.log_odds(x))
    swing = 2 * weight * (1 - weight) * gap
    per_t, per_u = (
        separate[k] + weight * pull[k] + swing * (along * plane.along[k] - across * plane.across[k])
        for k in (1, 2)
    )
    blur = np.hypot(motor_sd, per_u)
    per_t = np.where(abs(per_t) > SHARP * blur, per_t, np.nan)
    return np.concatenate([t + (side * blur + per_u * u) / per_t for side in sides])


def _on_gate(plane: RuledPlane, cue: int, target: Array) -> Array:
    """Where the gate's edges reach a cue's `target`, if that is within reach.

    There the estimate is halfway between the fused and the separate one, and so linear.
    """
    (shrinkage, shares), mean, noise = (
        plane.setting.weights,
        plane.setting.mean,
        plane.setting.noise,
    )
    first, second = ((shares[each] + shrinkage[each] * (each == cue)) / 2 for each in (0, 1))
    shift = (target - inner((first, second), mean)) / (first + second)
    start, direction = (mean[0] + shift, mean[1] + shift), (second, -first)
    steps = np.array(plane.gate.on_line(start, direction).above(0))
    x = [np.concatenate(start[each] + direction[each] * steps) for each in (0, 1)]
    distance = sum(np.square((x[each] - mean[each]) / noise[each]) for each in (0, 1))
    return np.where(distance < SPAN**2, _across(plane, (x[0], x[1])), np.nan)


def _measurements(plane: RuledPlane, cue: int, target: Array) -> Pair:
    """Where a cue's estimate is `target`, with the other measurement at its mean.

    A posterior mean always rises with its own measurement, so there is just one such place.
    """
    other, (shrinkage, shares) = plane.setting.mean[1 - cue], plane.setting.weights

    def point(own: Value, other: Value) -> Pair:
        return (other, own) if cue else (own, other)

    log_odds = plane.gate.on_line(point(0.0, other), point(1.0, 0.0))
    separate, fused = target / shrinkage[cue], (target - shares[1 - cue] * other) / shares[cue]
    # A sharp other cue puts `fused` far off, but outside the gate the estimate is the separate one.
    nearest = fused.clip(*log_odds.above(-CERTAIN))
    low, high = np.minimum(separate, nearest), np.maximum(separate, nearest)
    if cue in plane.bounds:  # Far from the prior, the halvings would not narrow this enough.
        own, reach = plane.setting.mean[cue], REACH * plane.setting.noise[cue]
        low, high = (end.clip(own - reach, own + reach) for end in (low, high))
    weighed = log_odds._replace(height=log_odds.height + np.log(shares[cue] / shrinkage[cue]))
    root = bisect(lambda x: averaged_excess(x, weighed.at(x), separate, fused), low, high, HALVINGS)
    return point(root, other)


def _corners(plane: RuledPlane) -> Pair:
    """Any two estimates come from just one pair of measurements, found by its log odds."""
    (shrinkage, fused), reports = plane.setting.weights, plane.answers.reports
    miss = 3 * plane.setting.motor_sd
    if reports[0] is not None and reports[1] is not None:
        pairs = [(reports[0] + side * miss, reports[1] - side * miss) for side in (-1, 0, 1)]
    else:
        marks = (
            plane.bounds[cue].ends if report is None else (report - miss, report + miss)
            for cue, report in enumerate(reports)
        )
        pairs = [*product(*marks)]
    first, second = map(np.array, zip(*pairs, strict=True))
    shares = fused[0] / shrinkage[0], fused[1] / shrinkage[1]

    # Each separate estimate is ``(1 + odds) × (lower + apart)``, or the same with no `apart`.
    apart, total = first - second, sum(shares)
    tug = shares[0] * apart
    lines = [
        (x[0] / shrinkage[0] * apart, x[0] / shrinkage[0] + x[1] / shrinkage[1])
        for x in plane.gate.axes()
    ]

    def solved(log_odds: Array) -> Pair:
        odds = np.exp(log_odds)
        return 1 + odds, (second - tug * odds) / (1 + total * odds)

    def excess(log_odds: Array) -> Array:
        stretch, lower = solved(log_odds)
        along, across = (np.square(start + rate * lower) for start, rate in lines)
        return log_odds - plane.gate.height - np.square(stretch) * (along - across)

    ends = np.full_like(first, CERTAIN)
    stretch, lower = solved(bisect(excess, -ends, ends, HALVINGS))
    return stretch * (lower + apart) / shrinkage[0], stretch * lower / shrinkage[1]

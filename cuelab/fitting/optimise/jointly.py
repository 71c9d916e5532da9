"""The peaks of a likelihood whose parameters differ between conditions, and profiles of those
differences."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.group.varying import Part, Varying
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import peaks, profile, walk
from cuelab.fitting.optimise.quadratic import Peak, Point
from cuelab.fitting.parameters import LINEAR, LOG, SIGNED


def find(
    objective: Varying, search: Callable[[Objective], list[peaks.Region]]
) -> list[peaks.Region]:
    """Climb from where an ordinary `search` ends: with nothing differing, and with everything.

    So the fit is never below that of the model in which nothing differs.
    """
    whole = peaks.Region(objective)
    if not objective.free:
        whole.climb(np.empty(0))
        return [whole]
    tied = search(objective.tied())
    best, parts = peaks.highest(tied), objective.parts

    def everywhere(values: Mapping[str, float]) -> dict[str, float]:
        return {name: x for part in parts for name, x in _named(values, part).items()}

    rivals = [peak.point.at for peak in tied[0].peaks[:3] if peak.point.value > best.height - 8]
    starts = [everywhere(x) for x in (best.values, *map(tied[0].objective.values, rivals))]
    if len(parts) > 1:
        alone = [_named(peaks.highest(search(part.objective)).values, part) for part in parts]
        own = {
            x: found[x]
            for part, found in zip(parts, alone, strict=True)
            for x in part.names.values()
        }
        starts += [shared | own for shared in (starts[0], *alone)]

    regions = {frozenset[tuple[str, float]](): whole}
    for values in starts:
        whole.climb(objective.coordinates(values))
        # No climb reaches fusion or segregation, so a start that is there gets a region too.
        held = {p.name: x for p in objective.free for _, x in p.extremes if values[p.name] == x}
        if held:
            key = frozenset(held.items())
            region = regions.setdefault(key, peaks.Region(objective.holding(held)))
            region.climb(region.objective.coordinates(values))
            middling = {p.name: p.guess for p in objective.free if p.name in held}
            whole.climb(objective.coordinates(region.values | middling))
    return list(regions.values())


def _named(values: Mapping[str, float], part: Part) -> dict[str, float]:
    return {part.names.get(name, name): x for name, x in values.items()}


def difference(region: peaks.Region, first: str, second: str) -> Array | None:
    """The ends of the profile interval of `second` minus `first`, which are of one kind.

    An end is infinite where a limit came first. Shared parameters move both estimates together, so
    their own two intervals would overstate the doubt.
    """
    objective = region.objective
    names = [p.name for p in objective.free]
    if first not in names or second not in names:
        return None
    a, b = pair = [names.index(first), names.index(second)]
    p = objective.free[a]
    least, most = p.value(objective.lower[a]), p.value(objective.upper[a])
    span = most - least
    unit = max(p.slope(p.guess) / 10, *(p.slope(region.values[x]) for x in (first, second)))

    # Coordinate b becomes the difference, and a the pair's place in the room that it leaves.
    def function(at: Array) -> Point:
        gap, place = unit * np.sinh(at[b]), p.value(at[a])
        share, second_higher = (place - least) / span, gap >= 0
        values = least + share * (span - abs(gap)) + np.maximum([-gap, gap], 0)
        plain = at.copy()
        plain[pair] = [p.coordinate(value) for value in values]
        per_place = p.slope(place) * (1 - abs(gap) / span)
        per_gap = np.array([-share, 1 - share] if second_higher else [share - 1, share])
        slopes = np.array([[p.slope(p.value(x))] for x in plain[pair]])
        jacobian = np.eye(len(at))
        per_both = np.column_stack([[per_place] * 2, per_gap * unit * np.cosh(at[b])])
        jacobian[np.ix_(pair, pair)] = per_both / slopes
        point = objective(plain)
        information = jacobian.T @ point.information @ jacobian
        return point._replace(
            at=at.copy(), gradient=point.gradient @ jacobian, information=information
        )

    lower, upper = objective.lower.copy(), objective.upper.copy()
    upper[b] = np.arcsinh(span * (1 - 1e-6) / unit)
    lower[b] = -upper[b]
    rivals = []
    for peak in region.peaks:
        if region.height - peak.point.value < walk.FALL:
            at = peak.point.at.copy()
            values = np.array([p.value(x) for x in at[pair]])
            share = (values.min() - least) / max(span - np.ptp(values), 1e-9 * span)
            at[pair] = (
                p.coordinate(least + share * span),
                np.arcsinh((values[1] - values[0]) / unit),
            )
            point = function(at.clip(lower, upper))
            rivals.append(Peak(point, point, converged=True))
    unbounded = np.array([each.scale in (LOG, LINEAR, SIGNED) for each in objective.free])
    with suppress(walk.BetterFitFound):
        wanted = np.arange(len(lower))[:, None] == b
        ends = profile.intervals(function, rivals, region.height, lower, upper, unbounded, wanted)
        return unit * np.sinh(ends[b])
    return None

"""Find a model's highest peak, and the intervals round it.

Fusion and segregation are limits of the other models, but no climb need reach them: where a
conflict is many noises wide, a `p_common` of 0.99999 never fuses, and one of 1 always does. So each
is searched as a region of its own, and the fit is the best of the regions.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cuelab.core.checks import Array
from cuelab.fitting.memory import keep_freed_memory
from cuelab.fitting.models.built_in import BUILT_IN
from cuelab.fitting.models.model import Model
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import profile, search, starts, walk
from cuelab.fitting.optimise.landscape import NEARBY, Landscape
from cuelab.fitting.optimise.lockstep import Lockstep, Search
from cuelab.fitting.optimise.ridges import Ridges
from cuelab.fitting.optimise.shortcut import scorer_for
from cuelab.fitting.parameters import KINDS, LINEAR, LOG, SIGNED
from cuelab.fitting.subject import Subject

#: Searching from new starts ends when this many have reached the highest peak.
AGREEING = 3
MOST_RESTARTS = 8
#: A peak is no rival to one that is higher by this much log likelihood.
FAR_BELOW = 20
#: Further allowances for each trial. A rough climb on real data has stopped 0.4 a trial short.
LITTLE, MUCH = 0.03, 0.75
#: A fit keeps the finer likelihood, slow as it is, if the usual one is this far out at the peak.
NOTICEABLE = 0.03
#: A point that is this far below the highest peak may be on the side of a higher one.
PROMISING = 0.25
BINDINGS = {model.binding for model in BUILT_IN.values()}

_found: WeakKeyDictionary[Subject, dict[Hashable, list[search.Peak]]] = WeakKeyDictionary()


class Region:
    """A model, or a simpler one that it contains, with the peaks found so far, highest first."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.limits = objective.lower, objective.upper
        self.landscape, self.steps = Landscape(), Ridges(objective.free)
        self.lockstep = Lockstep(objective.capacity, objective.prepare)
        #: What scores the many points of the intervals.
        self.scorer = scorer_for(objective)

    @property
    def peaks(self) -> list[search.Peak]:
        return self.landscape.peaks

    @property
    def peak(self) -> search.Peak:
        return self.peaks[0]

    @property
    def height(self) -> float:
        return self.peak.point.value

    @property
    def values(self) -> dict[str, float]:
        return self.objective.values(self.peak.point.at)

    def is_near(self, other: "Region", per_trial: float = 0) -> bool:
        """Whether this is not far below `other`, allowing for a further gain `per_trial`."""
        return self.height + per_trial * self.objective.subject.n_trials > other.height - FAR_BELOW

    def climb(self, start: Array, tolerance: float = search.TOLERANCE) -> float:
        """Go uphill from `start`, and return the height reached."""
        return self.climb_all([start], tolerance)[0]

    def climb_all(
        self, origins: Iterable[Array], tolerance: float = search.TOLERANCE
    ) -> list[float]:
        """The same from several starts, side by side."""
        return self.lockstep.run(self._climbing(start, tolerance) for start in origins)

    def _climbing(self, start: Array, tolerance: float) -> Search[float]:
        objective = self.objective
        if objective.free:
            peak = yield from search.climbing(
                objective, start, *self.limits, tolerance, self.landscape, self.steps
            )
        else:
            point = search.Point(start, objective.total(objective.fixed), start, np.empty((0, 0)))
            self.landscape = Landscape([peak := search.Peak(point, point, converged=True)])
        return peak.point.value


def highest(regions: Sequence[Region]) -> Region:
    """The region with the highest peak; in a tie, a simpler model's.

    The whole model's peak is then on a plateau, wherever a climb happened to reach it.
    """
    tie = max(search.TOLERANCE, regions[0].peak.point.roughness)
    return max(regions, key=lambda region: region.height - tie * (region is regions[0]))


def find(objective: Objective) -> list[Region]:
    """Search the model, and then the models that it contains. The model comes first."""
    keep_freed_memory()
    if objective.free and (rough := objective.model.rough()) is not objective.model:
        whole, *contained = _searched(objective.under(rough))
        rivals = [each for each in contained if each.is_near(whole)]
        return [_climbed_again(each, objective.model) for each in (whole, *rivals)]
    if objective.model.always_same is None:
        return _searched(objective)
    region = Region(objective)
    region.landscape = Landscape(_simple_peaks(objective))
    return [region]


def _climbed_again(rough: Region, model: Model) -> Region:
    """The best peaks of a `rough` likelihood, on the `model`'s usual one."""
    region = Region(rough.objective.under(model))
    for peak in rough.peaks[:3]:
        # Climbs on a rough likelihood stop at many places on one peak.
        known = (
            peak.point.value - each.point.after(peak.point.at - each.point.at).value
            for each in region.peaks
        )
        if peak.point.value > rough.height - 3 and all(rise > 0.5 for rise in known):
            region.climb(peak.point.at)
    return region


def polished(regions: Sequence[Region]) -> Region:
    """The best region, with its peak in place. That may bring a simpler model's level with it."""
    _polish(first := highest(regions))
    if (best := highest(regions)) is not first:
        _polish(best)
    return best


def _polish(region: Region) -> None:
    """Move the highest peak to where a finer likelihood puts it, if the model has one.

    The usual likelihood's errors can put close rivals in the wrong order, so those are climbed too.
    """
    objective = region.objective
    if not objective.free or (fine := objective.model.fine()) is objective.model:
        return
    closer = Region(objective.under(fine))
    error = abs(closer.climb(region.peak.point.at) - region.height)
    for rival in region.peaks[1:3]:
        if rival.point.value + error > closer.height:
            closer.climb(rival.point.at)
    point = objective(closer.peak.point.at)
    if abs(point.value - closer.height) > NOTICEABLE:
        region.objective, point = closer.objective, closer.peak.point
    region.peaks[0] = region.peak._replace(point=point, expected=point)


def _simple_peaks(objective: Objective) -> list[search.Peak]:
    """Fusion's or segregation's peaks, searched for once for all the models that contain it."""
    held = {x for x in objective.fixed.items() if x[0] not in BINDINGS}
    key = objective.model, tuple(objective.free), frozenset(held)
    found = _found.setdefault(objective.subject, {})
    if key not in found:
        found[key] = _searched(objective)[0].peaks
    return found[key]


def _searched(objective: Objective) -> list[Region]:
    whole = Region(objective)
    if not objective.free:
        whole.climb(np.empty(0))
        return [whole]
    agreed = _climb_until_agreed(whole)
    sharp = _is_sharp(whole)
    origins: list[Array] = []
    if not (agreed and sharp):
        vague = _vague(whole, 0.5)
        origins += starts.with_one_sharp_cue(objective, whole.values, vague)
        if vague - starts.PRIOR:
            origins += starts.with_little_motor_noise(objective, whole.values)
    hopeless = whole.height - FAR_BELOW - LITTLE * objective.subject.n_trials
    contained = [Region(x) for x in objective.contained() if _hope(x, whole.values) > hopeless]
    # A simpler model needs more lapses, and the climb from a rate of nearly zero is a long one.
    nearby = whole.values | {"lapse": max(whole.values["lapse"], KINDS["lapse"].typical)}
    for region in contained:
        region.climb(region.objective.coordinates(nearby), tolerance=1)
        if not sharp:
            region.climb(next(starts.usual(region.objective)), tolerance=1)
        if not region.is_near(whole, per_trial=MUCH):
            continue
        # The same search as when that model is fitted alone, so that it cannot end any lower.
        alone = [] if region.objective.model is objective.model else _simple_peaks(region.objective)
        rough, region.landscape = region.peak, Landscape(alone)
        region.climb(rough.point.at)
        if region.is_near(whole, per_trial=0 if sharp else LITTLE):
            origins += _from_contained(whole, region)
    whole.climb_all(origins)
    if not (agreed and sharp):
        whole.climb(starts.with_best_criterion(objective, whole.values))
    whole.climb_all(starts.with_some_same(objective, whole.peak.point.at))
    return [whole, *contained]


def _hope(contained: Objective, values: Mapping[str, float]) -> float:
    """How high a simpler model could be. A user's is too slow to climb on the off chance."""
    if contained.model.always_same is not None:
        return contained.ceiling()
    try:
        return contained.total({**values, **contained.fixed})
    except ValueError:  # A function need not be defined at a probability of exactly 0 or 1.
        return -np.inf


def carried_over(regions: Sequence[Region], subject: Subject) -> list[Region]:
    """The best peaks that were found on a sample, climbed again on all of a `subject`'s trials."""
    found = []
    for rough in regions:
        if rough is regions[0] or rough.is_near(highest(regions), per_trial=LITTLE):
            found.append(Region(rough.objective.on(subject)))
            for peak in rough.peaks[:3]:
                if peak.point.value >= rough.height - 8:
                    found[-1].climb(peak.point.at)
    return found


def _is_sharp(region: Region) -> bool:
    """Whether the peak explains most trials, and the data pin down every parameter there.

    Continuous reports show the prior's pull directly, so then a vague prior is just a weak one.
    """
    excused = starts.PRIOR if region.objective.subject.n_reported_cues else set()
    return _vague(region) <= excused and region.values["lapse"] < 0.1


def _vague(region: Region, error: float = 1) -> set[str]:
    """The parameters whose coordinates have a standard `error` of this much or more at the peak."""
    objective = region.objective
    # Not the climb's own curvature, which its last and shortest steps may have spoilt.
    information = objective(region.peak.point.at).information
    variances = np.linalg.inv(information + 1e-6 * np.eye(len(information))).diagonal()
    return {p.name for p, x in zip(objective.free, variances, strict=True) if not abs(x) < error**2}


def _climb_until_agreed(region: Region) -> bool:
    """Climb from one start after another until enough agree. Returns whether all did."""
    objective = region.objective
    remaining, moved = starts.usual(objective), starts.head_start(objective, region.steps)
    heights = region.climb_all(moved(islice(remaining, AGREEING)))

    def lower() -> int:
        return sum(height < region.height - 0.1 for height in heights)

    def lacking() -> int:
        # Every start that ends lower shows that the landscape is rough, and asks for one more.
        return AGREEING + lower() // 2 - (len(heights) - lower())

    if not lower() and _is_sharp(region):
        return True
    tried = list(starts.at_every_size(objective))
    sized = [tried[index] for index in np.argsort(-objective.totals(tried), kind="stable")[:3]]
    further = moved([*sized, *islice(remaining, max(lacking(), 0))])
    heights += region.climb_all(further)[len(sized) :]
    while lacking() > 0 and (more := region.climb_all(moved(islice(remaining, lacking())))):
        heights += more
    return not lower()


def _from_contained(whole: Region, contained: Region) -> list[Array]:
    """Starts from a simpler model's peak: with middling binding, and with nearly that model's."""
    objective, values = whole.objective, contained.values
    # Segregation hardly tells motor noise from sensory noise, and the climb from none is slow.
    if "motor_sd" in values and contained.objective.model.always_same is not True:
        values["motor_sd"] = max(values["motor_sd"], whole.values["motor_sd"] / 2)
    middling = {p.name: p.guess for p in objective.free if p.extremes or p.name == "lapse"}
    origins = [starts.with_best_criterion(objective, values | middling)]
    if contained.is_near(whole):
        at = objective.coordinates(values)
        origins.append(np.where([bool(p.extremes) for p in objective.free], at / 3, at))
    return origins


def intervals(regions: Sequence[Region]) -> Array | None:
    """The coordinates (parameters, 2) of the intervals' ends, over all the regions.

    Profiles range widely, so they double as a search, and may add peaks.
    """
    whole = regions[0].objective
    for _ in range(MOST_RESTARTS):
        best = highest(regions)
        top = min(best.peak.expected.value, best.height + walk.SLIGHT)
        found, wanted = [], np.ones((len(whole.free), 2), bool)
        for region in regions:
            if region is best or top - region.height < walk.FALL:
                if (ends := _ends(whole, region, top, wanted)) is None:
                    break
                found.append(ends)
                # An end that one region has left open needs no other walk.
                wanted &= ~np.isinf(ends)
        else:
            at = whole.coordinates(highest(regions).values)
            every = np.column_stack([at, *found])
            return np.column_stack([np.nanmin(every, axis=1), np.nanmax(every, axis=1)])
    best = highest(regions)
    best.peaks[0] = best.peak._replace(converged=False)
    return None


def _climb_elsewhere(region: Region, seen: Sequence[search.Point]) -> None:
    """Climb from the best point `seen` away from the peaks, if it is nearly as high as they are.

    A search on a rough likelihood misses a peak that a narrow feature of the function makes.
    """
    places = np.array([peak.point.at for peak in region.peaks])
    apart = [point for point in seen if abs(places - point.at).max(1, initial=0).min() > NEARBY]
    best = max(apart, key=lambda point: point.value, default=None)
    if best is not None and best.value > region.height - PROMISING:
        region.climb(best.at, tolerance=search.SECOND_BEST)


def _shortfall(objective: Objective) -> Callable[[Array], float] | None:
    """How much higher the model's finer likelihood is at a place, if it has one."""
    if (fine := objective.model.fine()) is objective.model:
        return None
    closer = objective.under(fine)

    @cache
    def higher(*at: float) -> float:
        values = objective.values(np.array(at))
        return closer.total(values) - objective.total(values)

    return lambda at: higher(*at)


def _ends(whole: Objective, region: Region, top: float, wanted: NDArray[np.bool_]) -> Array | None:
    """A region's `wanted` ends, in the coordinates of the `whole`; `None` if it passes `top`."""
    objective, seen, ends = region.objective, [region.peak.point], None

    def watched(at: Array) -> search.Point:
        seen.append(region.scorer(at))
        return seen[-1]

    unbounded = np.array([p.scale in (LOG, LINEAR, SIGNED) for p in objective.free])
    with suppress(walk.BetterFitFound):
        ends = profile.intervals(
            watched,
            region.peaks,
            top,
            *region.limits,
            unbounded,
            wanted[[p in objective.free for p in whole.free]],
            Lockstep(region.scorer.capacity, region.scorer.prepare),
            region.steps,
            _shortfall(objective),
        )
    best_seen = max(seen, key=lambda each: each.value)
    if best_seen.value > region.height + 0.005:
        region.climb(best_seen.at)
    elif objective.model.rough() is not objective.model:
        _climb_elsewhere(region, seen)
    if ends is None or region.height > top + walk.SLIGHT:
        return None
    # The parameter that is held in a contained model lies beyond a limit of its search.
    for index, p in enumerate(whole.free):
        if p not in objective.free:
            fused = objective.fixed[p.name] > p.guess
            beyond = [whole.upper[index], np.inf] if fused else [-np.inf, whole.lower[index]]
            ends = np.insert(ends, index, beyond, axis=0)
    return ends

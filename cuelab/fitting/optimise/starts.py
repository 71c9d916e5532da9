"""Where the searches start: guesses from the data, and a fixed scatter round them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.models.built_in import BUILT_IN
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.lockstep import Lockstep
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.optimise.search import Steps, ascend
from cuelab.fitting.parameters import LINEAR, LOGIT, SIGNED, VARIANCE, Parameter
from cuelab.fitting.sizes import sizes_of

PAIRS = 7
PRIOR = {"prior_sd", "prior_mean"}
# How far the starts stray from the guess: in log units, or else in their coordinate.
SCATTER = {"p_common": 2.5, "criterion": 1.2, "prior_sd": 1.2, "motor_sd": 1.0, "noise": 0.7}
SCATTER |= {"probability": 2.5, "spread": 1.2, "position": 0.8, "positive": 1.5, "number": 1.5}
#: The ratio of one size that is tried for the noises to the next.
RATIO = 4
#: A sharp cue's noise, as a share of the finest length in the data.
SHARP = 0.03
#: A head start ends where a step promises less log likelihood than this.
NEAR = 5
#: These place a start within about 0.001 of a plateau's edge.
HALVINGS = 14

Values = Mapping[str, float]


def usual(objective: Objective) -> Iterator[Array]:
    """The guess, and then opposite pairs round it."""
    guess = {p.name: p.guess for p in objective.free}
    yield objective.coordinates(guess)
    # If no report shows the prior's width, one much narrower than the noise often has its own peak.
    subject = objective.subject
    if "prior_sd" in guess and not subject.buttons and not subject.n_reported_cues:
        yield objective.coordinates(guess | {"prior_sd": guess["prior_sd"] / 20})
    yield from _with_room_to_bind(objective, guess)
    yield from scatter(objective, guess)


def _with_room_to_bind(objective: Objective, guess: Values) -> Iterator[Array]:
    """If a small `p_common` is fixed, a prior that is wide enough for the cues ever to be bound.

    The odds of one cause go with the prior's width. Where they never reach 1, no climb feels them.
    """
    if "prior_sd" in guess and 0 < (fixed := objective.fixed.get("p_common", 1)) < 0.5:
        yield objective.coordinates({**guess, "prior_sd": guess["prior_sd"] * (1 - fixed) / fixed})


def scatter(objective: Objective, values: Values) -> Iterator[Array]:
    """Opposite pairs of places round `values`, ever further out."""
    free = objective.free
    width = np.array([SCATTER.get(p.role.kind, 0.3) for p in free])
    binding = np.array([bool(p.extremes) for p in free])
    # Seeded by kind, so that neither the cues' names nor what is fixed changes the starts.
    streams = [np.random.default_rng([*p.role.kind.encode(), *p.role[1:]]) for p in free]
    for pair in range(PAIRS):
        offsets = np.array([stream.uniform(-1, 1) for stream in streams])
        offsets = np.where(binding & (pair == 0), 1, offsets) * width * (1 + pair / 4)
        for side in (1, -1):
            moves = zip(free, side * offsets, strict=True)
            yield np.array([_moved(p, values[p.name], x) for p, x in moves])


def at_every_size(objective: Objective) -> Iterator[Array]:
    """The guess with noises of each size from the positions' spread to the finest length."""
    subject, free = objective.subject, objective.free
    steps = np.log(subject.scale / sizes_of(subject).finest) / np.log(RATIO)
    guess = {**objective.fixed, **{p.name: p.guess for p in free}}
    for size in 0.4 * subject.scale / RATIO ** np.arange(int(steps) + 2.0):
        for tilt in ((1, 1), (2, 0.5), (0.5, 2)):
            noises = {p.name: size * tilt[p.role.cue] for p in free if p.role.kind == "noise"}
            noises |= {p.name: size / 2 for p in free if p.name == "motor_sd"}
            yield with_best_criterion(objective, guess | noises)


def with_one_sharp_cue(
    objective: Objective, values: Values, vague: Collection[str]
) -> Iterator[Array]:
    """`values` with almost no noise in one cue, for each cue that has a `vague` noise.

    The likelihood is level there, so no climb is drawn towards the narrow peaks that it can have.
    """
    noises = [p for p in objective.free if p.role.kind == "noise" and p.name in vague]
    for cue in sorted({p.role.cue for p in noises}):
        least = SHARP * sizes_of(objective.subject).finest
        yield objective.coordinates(
            {**values, **{p.name: least for p in noises if p.role.cue == cue}}
        )


def with_little_motor_noise(objective: Objective, values: Values) -> Iterator[Array]:
    """`values` with the motor noise moved into the reported cues' noises, if it is free to move."""
    free = objective.free
    if any(p.name == "motor_sd" for p in free):
        motor = values["motor_sd"]
        reported = [p for p in free if p.role.kind == "noise" and p.scale is VARIANCE]
        moved = {p.name: float(np.hypot(values[p.name], motor)) for p in reported}
        # The prior had shrunk along with those noises.
        moved |= {p.name: p.guess for p in free if p.role.kind in PRIOR}
        yield objective.coordinates({**values, **moved, "motor_sd": motor / 10})


def with_some_same(objective: Objective, at: Array) -> Iterator[Array]:
    """If every "same" is a lapse `at` some place, a place nearby at which one is not.

    When that answer is rare, its peak is a thin ridge beside a plateau, and climbs step over it.
    """
    same, kinds = objective.subject.same == 1, [p.role.kind for p in objective.free]
    levers = [kinds.index(kind) for kind in ("p_common", "prior_sd") if kind in kinds]
    can_bind = "p_common" in objective.model.parameters
    if not (can_bind and levers and same.any()) or objective.attended(at)[same].any():
        return
    # The ridge depends on the prior's mean, which the plateau has let wander.
    guess = objective.coordinates({p.name: p.guess for p in objective.free})
    low = np.where([kind == "prior_mean" for kind in kinds], guess, at)
    high = low.copy()
    high[levers[0]] = objective.upper[levers[0]]
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if objective.attended(middle)[same].any() else (middle, high)
    yield high


def with_best_criterion(objective: Objective, values: Values) -> Array:
    """`values` with the best of several criteria, between which the likelihood may be flat."""
    if not any(
        p.name == "criterion" and p.role.kind in ("criterion", "spread") for p in objective.free
    ):
        return objective.coordinates(values)
    tried = [objective.coordinates({**values, "criterion": x}) for x in _criteria(objective)]
    return tried[objective.totals(tried).argmax()]


def head_start(objective: Objective, steps: Steps) -> Callable[[Iterable[Array]], Iterable[Array]]:
    """What takes `averaging`'s starts most of the way up, if one cue was reported with `same`.

    No report shows the other cue's noise, so a start can be far off, and there `averaging` is at
    its slowest. `selection` gives the same answers to `same`, in a fraction of the time. It is
    climbed on all the responses: on `same` alone, starts meet that would have found other peaks.
    """
    subject = objective.subject
    mostly_asked = subject.count @ np.isfinite(subject.same) > subject.n_trials / 2
    averages = objective.model is BUILT_IN["averaging"]
    if not (averages and mostly_asked and subject.n_reported_cues == 1):
        return lambda origins: origins
    quick = objective.under(BUILT_IN["selection"])
    lockstep = Lockstep(quick.capacity, quick.prepare)

    def near(point: Point, expected: Point) -> bool:
        return expected.value < point.value + NEAR

    def moved(origins: Iterable[Array]) -> list[Array]:
        climbs = (ascend(quick, at, quick.lower, quick.upper, near, steps) for at in origins)
        return [peak.expected.at for peak in lockstep.run(climbs)]

    return moved


def _criteria(objective: Objective) -> Array:
    """Values below, at, between and above the conflicts."""
    conflicts = sizes_of(objective.subject).conflicts
    if not len(conflicts):
        return objective.subject.scale * np.geomspace(1e-3, 1, 7)
    marks = np.unique(np.quantile(conflicts, np.linspace(0, 1, 9), method="nearest"))
    return np.concatenate(
        [
            marks[0] / np.array([16, 4, 2]),
            marks,
            np.sqrt(marks[1:] * marks[:-1]),
            marks[-1] * np.array([1.5, 4]),
        ]
    )


def _moved(parameter: Parameter, value: float, offset: float) -> float:
    if parameter.scale in (LINEAR, LOGIT, SIGNED):
        return parameter.coordinate(value) + offset
    return parameter.coordinate(value * np.exp(offset))

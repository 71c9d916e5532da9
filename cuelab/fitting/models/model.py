"""An observer, as a function from measurements to what it may do."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.models import declaration, returned
from cuelab.fitting.models.general.likelihood import GeneralLikelihood
from cuelab.fitting.models.interface import EXTRAS, Likelihood, Outcome, Values
from cuelab.fitting.reading.settings import plain_name
from cuelab.fitting.subject import Subject


@dataclass(frozen=True, eq=False)
class Model:
    """An observer of your own, which `fit`, `simulate` and the recoveries take like a built-in one.

    Parameters
    ----------
    name
        What the results call it.
    function
        ``function(x, noise, **parameters)`` returns a list of ``(chance, estimates, same)``: the
        things that the observer may do with the measurements `x`. `x`, `noise` and the estimates
        are (..., 2), with the cues in alphabetical order. An absent cue's `x` is NaN, its noise is
        infinite, and its estimate is ignored. Chances broadcast to (...) and sum to 1. `same` is a
        truth value for each, or ``None`` if the model has no view.

        The function also gets any shared parameter that its signature names, such as
        ``eccentricity_sound``. With that one, the cue's `noise` is the noise at zero; otherwise
        it is each trial's.
    parameters
        The kind of each of the model's own parameters: ``"probability"``, ``"spread"`` and
        ``"position"`` (both in the stimuli's units), ``"positive"`` or ``"number"``. Every model
        also has the noises, ``motor_sd``, ``lapse`` and the extras that are freed.

    Examples
    --------
    >>> from cuelab import fitting
    >>> def switching(x, noise, p_first):
    ...     x = np.where(np.isnan(x), x[..., ::-1], x)
    ...     return [(p_first, x[..., [0, 0]], None), (1 - p_first, x[..., [1, 1]], None)]
    >>> model = fitting.Model("switching", switching, {"p_first": "probability"})
    >>> observer = {"noise_sound": 8, "noise_light": 2, "p_first": 0.7, "motor_sd": 2}
    >>> design = fitting.design(repeats=5)
    >>> trials = fitting.simulate(design, model, observer, np.random.default_rng(0))
    >>> fitting.fit(trials, ["averaging", model], intervals=False).compare().best
    'switching'
    """

    name: str
    function: Callable[..., Any] = field(repr=False)
    parameters: Mapping[str, str] = field(default_factory=dict)
    #: The shared parameters that the function names, and whether it has no default for each.
    shared: Mapping[str, bool] = field(init=False, repr=False)
    #: Above 1, the likelihood gives up some accuracy for speed; below 1, the reverse.
    coarseness: float = field(default=1.0, repr=False, kw_only=True)

    #: The parameter that says how readily the cues are bound, if it leads to simpler models.
    binding: ClassVar[str | None] = None
    #: The answer to "same", if it is known never to vary.
    always_same: ClassVar[bool | None] = None
    #: Whether its likelihood takes, for any parameter, an array with a value for each row.
    takes_arrays: ClassVar[bool] = False
    #: A change in a trial's log likelihood that is smaller than this may be the integral's error.
    precision: ClassVar[float] = 1e-4

    def __post_init__(self) -> None:
        declaration.check_name(self.name)
        parameters = declaration.checked_parameters(self.parameters)
        object.__setattr__(self, "parameters", parameters)
        object.__setattr__(self, "shared", declaration.shared_arguments(self.function, parameters))

    def rough(self) -> "Model":
        """The same observer, with a likelihood that is good enough to find the peaks with."""
        return replace(self, coarseness=3.0)

    def fine(self) -> "Model":
        """The same, with one whose gradient is good enough to place a peak on a level ridge."""
        return replace(self, coarseness=0.25)

    def contains(self, unit: float) -> tuple[tuple["Model", float], ...]:
        """Simpler models, and the value of `binding` that gives each, for stimuli of this size."""
        return ()

    def simplest(self, values: Values) -> "Model":
        """The model itself, or the simpler one that it becomes with these values."""
        return self

    def allows_for_eccentricity(self, cue: str) -> bool:
        """Whether the function is told a cue's noise at zero, in place of each trial's."""
        return f"eccentricity_{cue}" in self.shared

    def outcomes(
        self, x: Array, noise: Array, values: Values, cues: Sequence[str], strict: bool = True
    ) -> list[Outcome]:
        """What the observer may do. The last axis of `x`, `noise` and the estimates is `cues`.

        Unless `strict`, where the function gives NaN every outcome has a chance of zero. A search
        visits absurd values, at which a plainly written posterior underflows.
        """
        shape, arguments = x.shape[:-1], self._arguments(values, cues)
        order = _alphabetical(*cues)
        x, noise = (_spread(a, x.shape).reshape(-1, 2)[:, order] for a in (x, noise))
        with np.errstate(all="ignore"):
            result = self._call(x, noise, arguments)
            try:
                found = returned.shaped_outcomes(result, len(x))
                missing = returned.undefined(found, x, strict)
            except ValueError as error:
                at = "".join(f", {name} = {value:.4g}" for name, value in arguments.items())
                raise ValueError(f"the model {self.name!r} {error}{at}") from None
        if missing.any():
            found = [
                Outcome(np.where(missing, 0, chance), np.where(missing[:, None], 0, each), same)
                for chance, each, same in found
            ]

        def restored(a: Array) -> Array:
            return a.reshape(*(shape if len(a) == len(x) else [1] * len(shape)), *a.shape[1:])

        return [
            Outcome(
                restored(chance),
                _spread(restored(estimates[:, order]), (*shape, 2)),
                None if same is None else restored(same),
            )
            for chance, estimates, same in found
        ]

    def has_one_estimate(self, values: Values, estimates: Array) -> bool:
        """Whether a choice need not name its cue, judging by some `estimates` (..., 2)."""
        gap = abs(estimates[..., 0] - estimates[..., 1]).max(initial=0)
        return bool(gap <= 1e-9 * abs(estimates).max(initial=0))

    def view(self, same: Any) -> Any:
        """An outcome's `same`, for trials that ask for it."""
        if same is None:
            raise ValueError(
                f"the model {self.name!r} returns None as same, and these trials ask for it. "
                "Return True or False, or leave that column out"
            )
        return same

    def likelihood(self, subject: Subject) -> Likelihood:
        """The likelihood of a subject's rows."""
        return GeneralLikelihood(self, subject)

    def _call(self, x: Array, noise: Array, arguments: Values) -> Any:
        try:
            # Copies, which the function may change, with each cue's values side by side.
            return self.function(x.copy("F"), noise.copy("F"), **arguments)
        except Exception as error:
            _, *frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename == frames[0].filename]
            where = "".join(f" in {Path(f.filename).name}, line {f.lineno}," for f in own[-1:])
            raise ValueError(
                f"the model {self.name!r} failed{where} for x of shape {x.shape}: "
                f"{type(error).__name__}: {error}"
            ) from error

    def _arguments(self, values: Values, cues: Sequence[str]) -> dict[str, float]:
        usual = {f"{kind}_{cue}": value for kind, value in EXTRAS.items() for cue in cues}
        known = {"motor_sd": 0.0, **usual, **values}
        for name, needed in self.shared.items():
            if needed and name not in known:
                offered = ", ".join(filter(declaration.is_shared, known))
                raise ValueError(
                    f"the model {self.name!r} names {name}, but the shared parameters of these "
                    f"trials are {offered}"
                )
        shared = [name for name in self.shared if name in known]
        # NumPy's floats, so that the odds of a certainty are infinite, and not an error.
        return {name: np.float64(known[name]) for name in (*self.parameters, *shared)}


@cache
def _alphabetical(*cues: str) -> slice:
    return slice(None, None, 1 if list(cues) == sorted(cues, key=plain_name) else -1)


def _spread(a: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast only if need be. A gradient makes dozens of calls, each on few points."""
    return a if np.shape(a) == shape else np.broadcast_to(a, shape)


def drawn(outcomes: Sequence[Outcome], luck: Array | float) -> tuple[Array, Any]:
    """The estimates and the answer "same" of the outcome that `luck`, from 0 to 1, picks."""
    (below, estimates, same), *others = outcomes
    for outcome in others:
        passed = luck >= below
        estimates = np.where(passed[..., None], outcome.estimates, estimates)
        same = None if same is None else np.where(passed, outcome.same, same)
        below = below + outcome.chance
    return estimates, None if same is None else np.broadcast_to(same, estimates.shape[:-1])

"""The models' parameters: their names, what they may be, and the scale of the search."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from cuelab.core import checks
from cuelab.fitting.models.built_in import BUILT_IN, model_of
from cuelab.fitting.models.interface import EXTRAS, noise_name
from cuelab.fitting.models.model import Model
from cuelab.fitting.sizes import Sizes, sizes_of
from cuelab.fitting.subject import Subject


class Scale(NamedTuple):
    """A parameter as a function of a coordinate in which a step of 1 is large but not absurd."""

    value: Callable[[Any], Any]
    coordinate: Callable[[Any], Any]
    #: The derivative of the value with respect to the coordinate, given the value.
    slope: Callable[[Any], Any]


LINEAR = Scale(lambda x: x / 2, lambda v: 2 * v, lambda v: 0.5)
LOG = Scale(np.exp, np.log, lambda v: v)
LOGIT = Scale(expit, logit, lambda v: v * (1 - v))
# Linear near zero and logarithmic far from it, for a number of unknown size.
SIGNED = Scale(lambda x: np.sinh(x) / 2, lambda v: np.arcsinh(2 * v), lambda v: np.hypot(0.5, v))
# On these two, the likelihood stays smooth and near to quadratic right down to zero.
ANGLE = Scale(
    lambda x: np.sin(x / 8) ** 2, lambda v: 8 * np.arcsin(v**0.5), lambda v: (v - v * v) ** 0.5 / 4
)
VARIANCE = Scale(
    lambda x: np.expm1(x) ** 0.5, lambda v: np.log1p(v * v), lambda v: (1 + v * v) / (2 * v)
)


class Kind(NamedTuple):
    """What the parameters of one kind share. Values are in the subject's own units."""

    scale: Scale
    #: The power of the stimulus's unit in the parameter's unit.
    power: int
    #: The limits of the search, and the values that they stand for.
    searched: tuple[float, float]
    possible: tuple[float, float]
    typical: float
    check: Callable[[str, Any], Any]


KINDS = {
    "noise": Kind(LOG, 1, (1e-3, 50), (0, np.inf), 0.4, checks.positive),
    "prior_sd": Kind(LOG, 1, (1e-2, 300), (0, np.inf), 1.5, checks.positive),
    "prior_mean": Kind(LINEAR, 1, (-8.0, 8.0), (-np.inf, np.inf), 0, checks.finite),
    "p_common": Kind(LOGIT, 0, (1e-5, 1 - 1e-5), (0, 1), 0.5, checks.probability),
    "criterion": Kind(LOG, 1, (1e-3, 50), (0, np.inf), 0.8, checks.non_negative),
    "motor_sd": Kind(LOG, 1, (1e-3, 50), (0, np.inf), 0.15, checks.positive),
    "lapse": Kind(ANGLE, 0, (1e-7, 0.999), (0, 1), 0.02, checks.probability),
    "bias": Kind(LINEAR, 1, (-8.0, 8.0), (-np.inf, np.inf), 0, checks.finite),
    "gain": Kind(LOG, 0, (1e-2, 100), (0, np.inf), 1, checks.positive),
    "eccentricity": Kind(VARIANCE, -1, (1e-4, 100), (0, np.inf), 0.3, checks.non_negative),
    # The kinds that a model of the user's own declares.
    "probability": Kind(LOGIT, 0, (1e-5, 1 - 1e-5), (0, 1), 0.5, checks.probability),
    "spread": Kind(LOG, 1, (1e-3, 300), (0, np.inf), 1, checks.positive),
    "position": Kind(LINEAR, 1, (-8.0, 8.0), (-np.inf, np.inf), 0, checks.finite),
    "positive": Kind(LOG, 0, (1e-4, 1e4), (0, np.inf), 1, checks.positive),
    "number": Kind(SIGNED, 0, (-1e4, 1e4), (-np.inf, np.inf), 0, checks.finite),
}
#: If a model declares two or more of these, they are searched as the built-in ones are.
NAMESAKES = {"prior_sd": "spread", "prior_mean": "position", "p_common": "probability"}
NAMESAKES |= {"criterion": "spread"}


class Name(NamedTuple):
    """What a parameter's name says: its kind, and the cue and level that it belongs to, if any."""

    kind: str
    cue: int = 0
    #: For a model's own parameter, how many of its kind come before it.
    level: int = 0


def names_of(
    cues: Sequence[str], levels: Sequence[Sequence[str]], models: Iterable[Model] = ()
) -> dict[str, Name]:
    """Every parameter that the built-in models or `models` could have for these cues."""
    names = {
        noise_name(cues[cue], level): Name("noise", cue, index)
        for cue in range(len(cues))
        for index, level in enumerate(levels[cue])
    }
    for model in (*BUILT_IN.values(), *models):
        alike = dict(NAMESAKES.items() & model.parameters.items())
        kinds = [x if x in alike and len(alike) > 1 else k for x, k in model.parameters.items()]
        for index, (name, kind) in enumerate(zip(model.parameters, kinds, strict=True)):
            names[name] = Name(kind, level=kinds[:index].count(kind))
    names |= {kind: Name(kind) for kind in ("motor_sd", "lapse")}
    return names | {f"{k}_{cue}": Name(k, i) for k in EXTRAS for i, cue in enumerate(cues)}


def checked_values(
    label: str, values: Mapping[str, Any], names: Mapping[str, Name]
) -> dict[str, float]:
    """Return `values` as floats, if each has one of the `names` and is allowed for its kind."""
    checked = {}
    for name, value in values.items():
        kind = KINDS[names[checks.one_of(f"a name in {label}", name, names)].kind]
        checked[name] = float(checks.shaped(name, kind.check(name, value)))
    return checked


@dataclass(frozen=True)
class Parameter:
    """One parameter of one subject's model."""

    name: str
    role: Name
    #: The value is ``origin + unit × scale.value(coordinate)``.
    origin: float
    unit: float
    scale: Scale
    #: The limits of the search, in multiples of `unit`, and the values that they stand for.
    searched: tuple[float, float]
    possible: tuple[float, float]
    #: A value to start the search from.
    guess: float
    #: The simpler models that the model becomes, at values beyond the limits of the search.
    #: `None` is the model itself, with a probability that is certain.
    extremes: tuple[tuple[Model | None, float], ...] = ()

    def value(self, coordinate: Any) -> Any:
        """The value at a coordinate, as a float; or the values at an array of them."""
        value = self.origin + self.unit * self.scale.value(coordinate)
        return value if isinstance(value, np.ndarray) else float(value)

    def coordinate(self, value: float) -> float:
        """The coordinate of `value`, or of the nearest value that is searched."""
        standard = np.clip((value - self.origin) / self.unit, *self.searched)
        return float(self.scale.coordinate(standard))

    def slope(self, value: Any) -> Any:
        return self.unit * self.scale.slope((value - self.origin) / self.unit)


def parameters_of(subject: Subject, model: str | Model, extras: Iterable[str]) -> list[Parameter]:
    """The parameters of a model. `extras` are kinds, such as ``bias``, or single names."""
    model, asked, sizes = model_of(model), set(extras), sizes_of(subject)
    roles = names_of(subject.cues, subject.levels, [model])
    names = [name for name, role in roles.items() if role.kind == "noise"]
    names += [*model.parameters, *["motor_sd"] * (subject.n_reported_cues > 0), "lapse"]
    names += [k for k, role in roles.items() if role.kind in EXTRAS and {k, role.kind} & asked]
    return [_parameter(subject, sizes, model, name, roles[name]) for name in names]


def _parameter(subject: Subject, sizes: Sizes, model: Model, name: str, role: Name) -> Parameter:
    scale, power, (least, most), possible, typical, _ = KINDS[role.kind]
    origin, unit = subject.centre * (role.kind in ("prior_mean", "position")), subject.scale**power
    guess = origin + unit * typical
    if scale is LOG and power == 1:
        least *= min(1, 10 * sizes.finest / unit)
    if name == "motor_sd":
        least, possible = max(least, subject.rounding / unit), (subject.rounding, np.inf)
    if role.kind == "bias":
        # A gain moves stimuli that are far from zero a long way, and the bias may undo that.
        most += 3 * abs(subject.centre) / unit
        least = -most
    spreads = [
        spread
        for (cue, level), spread in sizes.spreads.items()
        if name == "motor_sd" or role == ("noise", cue, level)
    ]
    if spreads:
        # Reports fix the sum of the sensory and the motor variance much better than either. That
        # ridge is straight, and so quick to follow, on a scale that is linear in the variances.
        errors, residuals = np.min(spreads, axis=0)
        guess = errors * (0.5 if name == "motor_sd" else 0.85)
        scale, stretch = VARIANCE, 2 * min(errors, 2 * residuals) / unit
        unit, least, most = unit * stretch, least / stretch, most / stretch
    certain = ((None, 0.0), (None, 1.0)) if scale is LOGIT else ()
    extremes = model.contains(unit) if name == model.binding else certain
    return Parameter(name, role, origin, unit, scale, (least, most), possible, guess, extremes)

"""The six built-in models. They have a Gaussian prior, and so a fast likelihood of their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from cuelab.binding.causal import inference
from cuelab.binding.causal.inference import Gate, Pair
from cuelab.binding.causal.likelihood import blocks
from cuelab.binding.causal.likelihood.blocks import (
    BINDING,
    MEAN,
    MOTOR_SD,
    NOISE,
    PRIOR_MEAN,
    PRIOR_SD,
)
from cuelab.core import checks
from cuelab.core.checks import Array
from cuelab.core.model_names import MODELS
from cuelab.fitting.models.interface import Measurements, Outcome, Scores, Values
from cuelab.fitting.models.model import Model
from cuelab.fitting.subject import Subject


def _outcomes(
    strategy: str, gate: Gate, x: Array, noise: Array, prior_sd: float, prior_mean: float
) -> list[Outcome]:
    centred = _by_cue(np.where(np.isnan(x), 0, x - prior_mean))
    found = inference.explain(centred, inference.weights(_by_cue(noise), prior_sd), prior_mean)
    return [Outcome(*each) for each in found.outcomes(strategy, gate.log_odds(centred))]


def _bayesian(
    strategy: str, x: Array, noise: Array, p_common: float, prior_sd: float, prior_mean: float
) -> list[Outcome]:
    gate = inference.bayesian_gate(_by_cue(noise), prior_sd, logit(p_common))
    return _outcomes(strategy, gate, x, noise, prior_sd, prior_mean)


def _by_cue(pairs: Array) -> Pair:
    return pairs[..., 0], pairs[..., 1]


def averaging(x: Array, noise: Array, p_common: float = 0, **prior: float) -> list[Outcome]:
    return _bayesian("averaging", x, noise, p_common, **prior)


def selection(x: Array, noise: Array, p_common: float = 0, **prior: float) -> list[Outcome]:
    return _bayesian("selection", x, noise, p_common, **prior)


def matching(x: Array, noise: Array, p_common: float = 0, **prior: float) -> list[Outcome]:
    return _bayesian("matching", x, noise, p_common, **prior)


def fusion(x: Array, noise: Array, **prior: float) -> list[Outcome]:
    return selection(x, noise, 1, **prior)


def segregation(x: Array, noise: Array, **prior: float) -> list[Outcome]:
    return selection(x, noise, 0, **prior)


def criterion(x: Array, noise: Array, criterion: float = 0, **prior: float) -> list[Outcome]:
    return _outcomes("selection", inference.criterion_gate(criterion), x, noise, **prior)


class Binding(NamedTuple):
    """A parameter that leads from segregation, at 0, to fusion."""

    name: str
    #: The value that gives fusion, for stimuli of a given size.
    fusing: Callable[[float], float]
    #: The likelihood's setting, and its derivative, at a value.
    setting: Callable[[float], float]
    slope: Callable[[float], float]


BY_PROBABILITY = Binding("p_common", lambda unit: 1.0, logit, lambda p: 1 / (p * (1 - p)))
# A finite criterion can be saved and simulated with. No two measurements differ by this.
BY_DISTANCE = Binding("criterion", lambda unit: 1e6 * unit, lambda value: value, lambda value: 1.0)


class BuiltIn(Model):
    """A model that `blocks` has a likelihood for. Each of its parameters is a kind of its own."""

    takes_arrays = True
    precision = 1e-8

    def __init__(
        self,
        function: Callable[..., list[Outcome]],
        gate: Binding | None = None,
        always_same: bool | None = None,
        blends: bool = False,
    ) -> None:
        names = ["prior_sd", "prior_mean"] + ([gate.name] if gate else [])
        vars(self).update(name=function.__name__, function=function)
        vars(self).update(parameters={name: name for name in names}, always_same=always_same)
        vars(self).update(shared={})
        vars(self).update(binding=gate and gate.name)
        self.gate = gate
        #: Whether an estimate can lie between the fused and the separate one.
        self.blends = blends

    def __reduce__(self) -> tuple[Any, ...]:
        return model_of, (self.name,)

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def rough(self) -> Model:
        return self

    def fine(self) -> Model:
        return self

    def contains(self, unit: float) -> tuple[tuple[Model, float], ...]:
        return ((SEGREGATION, 0.0), (FUSION, self.gate.fusing(unit))) if self.gate else ()

    def simplest(self, values: Values) -> Model:
        value = values.get(self.binding or "")
        return next((model for model, at in self.contains(np.inf) if at == value), self)

    def has_one_estimate(self, values: Values, estimates: Array) -> bool:
        return bool(self.simplest(values).always_same)

    def outcomes(
        self, x: Array, noise: Array, values: Values, cues: Sequence[str], strict: bool = True
    ) -> list[Outcome]:
        own = {name: values[name] for name in self.parameters if name in values}
        return self.function(x, noise, **own)

    def likelihood(self, subject: Subject) -> "FastLikelihood":
        return FastLikelihood(self, subject, subject.blocks(either_answer=self.blends))


@dataclass(frozen=True, eq=False)
class FastLikelihood:
    """Quadrature that knows the model's geometry, with exact derivatives."""

    model: BuiltIn
    subject: Subject
    runs: Sequence[blocks.Block]
    roughness: float = 0.0

    def __call__(self, measured: Measurements, values: Values) -> Array:
        settings, rule = self.settings(measured, values), self.model.name
        return np.concatenate(
            [blocks.log_likelihood(rule, run, settings[:, run.trials]) for run in self.runs]
        )

    def scores(self, measured: Measurements, values: Values, steps: Values) -> Scores:
        settings, gate = self.settings(measured, values), self.model.gate
        scored = [blocks.score(self.model.name, run, settings[:, run.trials]) for run in self.runs]
        value, slopes = (np.concatenate(part, axis=-1) for part in zip(*scored, strict=True))
        rows = {"prior_sd": PRIOR_SD, "prior_mean": PRIOR_MEAN, "motor_sd": MOTOR_SD}
        named = {name: slopes[row] for name, row in rows.items()}
        if gate and gate.name in steps:
            named[gate.name] = slopes[BINDING] * gate.slope(values[gate.name])
        return Scores(value, slopes[MEAN : MEAN + 2], slopes[NOISE : NOISE + 2], named)

    def settings(self, measured: Measurements, values: Values) -> Array:
        """What the parameters come to on each row, as `blocks` takes them."""
        gate, prior = self.model.gate, (values["prior_sd"], values["prior_mean"])
        binding = gate.setting(values.get(gate.name, 0.5)) if gate else 0
        motor_sd = values.get("motor_sd", self.subject.scale)
        return blocks.settings_of(measured.mean, measured.noise, *prior, binding, motor_sd)


FUSION, SEGREGATION = BuiltIn(fusion, always_same=True), BuiltIn(segregation, always_same=False)
BUILT_IN: dict[str, Model] = {
    model.name: model
    for model in (
        BuiltIn(averaging, BY_PROBABILITY, blends=True),
        BuiltIn(selection, BY_PROBABILITY),
        BuiltIn(matching, BY_PROBABILITY),
        FUSION,
        SEGREGATION,
        BuiltIn(criterion, BY_DISTANCE),
    )
}


def model_of(model: str | Model) -> Model:
    """The model itself, or the built-in one of that name."""
    return model if isinstance(model, Model) else BUILT_IN[checks.one_of("model", model, MODELS)]


def checked_models(models: str | Model | Sequence[str | Model]) -> list[Model]:
    """The models that are given or named, once each. ``"all"`` is the six built-in ones."""
    given = list(models) if np.iterable(models) and not isinstance(models, str) else [models]
    if not given:
        raise ValueError(f"models must name at least one of {', '.join(MODELS)}, got none")
    found: dict[str, Model] = dict(BUILT_IN) if "all" in given else {}
    for each in given:
        if callable(each):
            raise ValueError(
                f"model must be a name or a Model, got the function {each!r}. Wrap it, as in "
                "fitting.Model(name, function, parameters)"
            )
        if isinstance(each, Model) or checks.one_of("model", each, (*MODELS, "all")) != "all":
            model = model_of(each)
            if found.setdefault(model.name, model) is not model:
                raise ValueError(f"two different models are named {model.name!r}. Rename one")
    return list(found.values())

"""The likelihood of a block of trials that all asked the same questions, under any model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from cuelab.binding.causal import inference, tape
from cuelab.binding.causal.likelihood import averaging, branches
from cuelab.binding.causal.likelihood.geometry import Answers, Setting
from cuelab.binding.causal.likelihood.plane import ruled
from cuelab.binding.causal.likelihood.quadrature import NEARBY, REACH
from cuelab.binding.causal.tape import Value
from cuelab.core import checks
from cuelab.core.checks import Array

RULES = (*inference.STRATEGIES, "fusion", "segregation", "criterion")
#: The rows of `settings`: what the parameters come to on each trial.
MEAN, NOISE, PRIOR_SD, PRIOR_MEAN, BINDING, MOTOR_SD, N_SETTINGS = 0, 2, 4, 5, 6, 7, 8


class Block(NamedTuple):
    """Neighbouring trials with the same cues and the same kinds of response."""

    trials: slice
    #: The cue that was presented, or `None` for both.
    lone: int | None
    answers: Answers


def settings_of(
    mean: Array, noise: Value, prior_sd: Value, centre: Value, binding: Value, motor_sd: Value = 1.0
) -> Array:
    """The settings (8, trials). The measurements' `mean` and `noise` are (2, trials)."""
    settings = np.empty((N_SETTINGS, mean.shape[1]))
    settings[MEAN : MEAN + 2], settings[NOISE : NOISE + 2] = mean, noise
    settings[PRIOR_SD], settings[PRIOR_MEAN] = prior_sd, centre
    settings[BINDING], settings[MOTOR_SD] = binding, motor_sd
    return settings


def score(model: str, block: Block, settings: Array) -> tuple[Array, Array]:
    """Each trial's log likelihood with no lapses (trials,), and its derivatives (8, trials)."""
    return tape.differentiated(partial(log_likelihood, model, block), settings)


def log_likelihood(model: str, block: Block, settings: Value, absolute: bool = False) -> Value:
    """Each trial's log likelihood with no lapses, from `settings` of shape (8, trials).

    With `absolute`, the error in a choice's probability is bounded, and not that in its logarithm.
    """
    checks.one_of("model", model, RULES)
    first, second, first_noise, second_noise, prior_sd, centre, binding, motor_sd = settings
    noise, answers = (first_noise, second_noise), _centred(block.answers, centre)
    weights = inference.weights(noise, prior_sd)
    reach = NEARBY if absolute else REACH
    setting = Setting((first - centre, second - centre), noise, weights, motor_sd, reach)
    each = np.zeros_like(tape.plain(settings[0]))
    asked = answers.about(0) or answers.about(1)
    if not asked and answers.same is None:  # The only button rules nothing out.
        return each
    if block.lone is not None:
        return branches.lone(setting, answers, block.lone)
    if model == "fusion":
        return branches.fusion(setting, answers) + each
    if model == "segregation":
        return branches.segregation(setting, answers) + each
    if model == "criterion":
        return branches.gated(setting, answers, inference.criterion_gate(binding))
    gate = inference.bayesian_gate(noise, prior_sd, binding)
    if model == "averaging" and asked:
        integral = averaging.log_probability if absolute else averaging.log_likelihood
        return integral(ruled(setting, answers, gate))
    return branches.gated(setting, answers, gate, soft=model == "matching")


def _centred(answers: Answers, centre: Value) -> Answers:
    """Measure the responses from the prior's mean."""
    reports = [None if x is None else x - centre for x in answers.reports]
    limits = [ends and (ends[0] - centre, ends[1] - centre) for ends in answers.limits]
    return Answers((reports[0], reports[1]), (limits[0], limits[1]), answers.same)

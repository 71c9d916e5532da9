"""Causal inference: two measurements that may or may not share a source (Eq. 5.4–5.6)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit, ndtr

from cuelab.binding.causal import inference
from cuelab.binding.causal.inference import STRATEGIES, Explanations, Gate, Pair, Weights
from cuelab.binding.causal.likelihood import blocks, tables
from cuelab.core import checks
from cuelab.core.checks import Array
from cuelab.core.gaussian import normal

#: The most that a noise and the prior's spread may differ by, as a factor.
MAX_RATIO = 1e50
#: How many standard deviations from the prior's mean the probabilities of answers stay accurate.
MAX_DEVIATIONS = 1e6
#: A probability that is sure to be this near to 0 or 1 needs no integral.
SURE = 3e-5


class Component(NamedTuple):
    """A Gaussian posterior, given the number of causes."""

    #: Posterior mean, in the units of the measurements.
    mean: Array
    #: Posterior standard deviation. It does not depend on the measurements.
    sd: Array


@dataclass(frozen=True)
class CausalInference:
    """The observer of Körding et al. (2007), who asks whether two cues have one cause or two.

    Each source is drawn from one Gaussian prior, and each measurement is its source plus Gaussian
    noise. Measurements `x` have shape (..., 2), in the order of `noise`.

    >>> observer = CausalInference(noise=(9.2, 2.14), prior_sd=12.3, p_common=0.28)
    >>> observer.probability_common([[0, 0], [-20, 10]]).round(3)
    array([0.388, 0.01 ])
    >>> observer.estimate([5, -5]).round(2)
    array([ 1.09, -4.72])
    """

    #: Standard deviation of each cue's noise. Infinity is an absent cue, whose value is ignored.
    noise: tuple[float, float]
    #: Standard deviation of the prior over a source's position.
    prior_sd: float
    #: Prior probability of a single cause. 1 is forced fusion, and 0 is segregation.
    p_common: float
    #: Mean of the prior over a source's position.
    prior_mean: float = 0.0
    #: How the two explanations become one estimate: "averaging", "selection" or "matching".
    strategy: str = "averaging"

    def __post_init__(self) -> None:
        noise = checks.shaped("noise", checks.positive("noise", self.noise, infinite=True), 2)
        object.__setattr__(self, "noise", tuple(noise.tolist()))
        for name, check in (
            ("prior_sd", checks.positive),
            ("p_common", checks.probability),
            ("prior_mean", checks.finite),
        ):
            value = checks.shaped(name, check(name, getattr(self, name)))
            object.__setattr__(self, name, float(value))
        checks.one_of("strategy", self.strategy, STRATEGIES)
        workable = np.isinf(noise) | (
            abs(np.log(noise) - np.log(self.prior_sd)) <= np.log(MAX_RATIO)
        )
        allowed = f"within a factor of {MAX_RATIO:g} of prior_sd, or inf for an absent cue"
        checks.require("noise", noise, workable, allowed)

    def measure(self, stimuli: ArrayLike, rng: np.random.Generator) -> Array:
        """Noisy measurements (..., 2) of sources at `stimuli` (..., 2)."""
        stimuli = _pairs("stimuli", stimuli)
        noise = np.where(np.isinf(self.noise), 0, self.noise)
        return stimuli + noise * rng.standard_normal(stimuli.shape)

    def log_likelihood_ratio(self, x: ArrayLike) -> Array:
        """Log of p(x | one cause) / p(x | two causes), (...). It does not use `p_common`."""
        return self._evidence.log_odds(self._centred(x))

    def log_odds_common(self, x: ArrayLike) -> Array:
        """Posterior log odds of one cause, (...); infinite if `p_common` is 0 or 1."""
        return self._gate.log_odds(self._centred(x))

    def probability_common(self, x: ArrayLike) -> Array:
        """Posterior probability of one cause, (...)."""
        return expit(self.log_odds_common(x))

    def fused(self, x: ArrayLike) -> Component:
        """Posterior over the source if there is one: mean (...) and standard deviation ()."""
        mean = self.prior_mean + inference.inner(self._weights.fused, self._centred(x))
        return Component(mean, inference.posterior_sds(self.noise, self.prior_sd)[1])

    def separate(self, x: ArrayLike) -> Component:
        """Posteriors over the sources if there are two: means (..., 2) and deviations (2,)."""
        sds, _ = inference.posterior_sds(self.noise, self.prior_sd)
        return Component(self._explained(self._centred(x)).separate, np.array(sds))

    def posterior(self, x: ArrayLike, positions: ArrayLike) -> Array:
        """Posterior density of each cue's source at `positions` (n,), as (..., 2, n): Eq. 5.6."""
        positions = checks.shaped("positions", checks.finite("positions", positions), "n")
        common = self.probability_common(x)[..., None, None]
        fused, separate = self.fused(x), self.separate(x)
        one = normal(positions, fused.mean[..., None, None], fused.sd)
        two = normal(positions, separate.mean[..., None], separate.sd[:, None])
        return common * one + (1 - common) * two

    def estimate(self, x: ArrayLike, rng: np.random.Generator | None = None) -> Array:
        """The estimate of each cue's source, (..., 2).

        Averaging weights the fused and separate estimates by their probabilities. Selection takes
        the more probable. Matching draws one with its probability, and so needs `rng`; one draw
        decides both estimates.
        """
        centred = self._centred(x)
        log_odds = self._gate.log_odds(centred)
        (chance, estimates, _), *others = self._explained(centred).outcomes(self.strategy, log_odds)
        if not others:
            return estimates
        return np.where(_draw(chance, rng)[..., None], estimates, others[0][1])

    def same(self, x: ArrayLike, rng: np.random.Generator | None = None) -> NDArray[np.bool_]:
        """Whether the observer answers "one source", (...). Matching needs `rng`."""
        log_odds = self.log_odds_common(x)
        return _draw(expit(log_odds), rng) if self.strategy == "matching" else log_odds > 0

    def choice_probabilities(self, stimuli: ArrayLike, choices: ArrayLike) -> Array:
        """Probability that each cue's estimate is nearest to each button, to within 1e-3.

        `stimuli` (..., 2) are the true positions, and `choices` (K,) those of the buttons, in any
        order. The result is (..., 2, K). Nothing is sampled.

        >>> observer = CausalInference(noise=(9.2, 2.14), prior_sd=12.3, p_common=0.28)
        >>> observer.choice_probabilities([-10, 5], [-10, -5, 0, 5, 10])[0].round(2)
        array([0.33, 0.29, 0.28, 0.09, 0.01])
        """
        stimuli = _pairs("stimuli", stimuli)
        buttons = checks.shaped("choices", checks.finite("choices", choices), "K")
        ordered = np.sort(buttons)
        if not len(ordered) or (ordered[1:] == ordered[:-1]).any():
            raise ValueError(f"choices must be one or more different positions, got {buttons}")
        edges = (ordered[1:] + ordered[:-1]) / 2
        conditions = stimuli.reshape(-1, 2)
        below = np.zeros((len(conditions), 2, len(buttons) + 1))
        below[..., -1] = 1
        if len(edges) and len(conditions):
            below[..., 1:-1] = self._below(edges, conditions)
        chances = np.diff(np.maximum.accumulate(below, axis=-1))
        return chances[..., ordered.searchsorted(buttons)].reshape(*stimuli.shape, len(buttons))

    def same_probability(self, stimuli: ArrayLike) -> Array:
        """Probability of the answer "one source" for sources at `stimuli` (..., 2), to within 1e-3.

        It is what an experimenter counts over many trials, whereas `probability_common` is what
        the observer believes on one.

        >>> observer = CausalInference(noise=(6, 4), prior_sd=20, p_common=0.5)
        >>> observer.same_probability([[0, 0], [-10, 10]]).round(2)
        array([0.87, 0.1 ])
        """
        stimuli = _pairs("stimuli", stimuli)
        if self._undisturbed or not stimuli.size:
            chance = self.p_common if self.strategy == "matching" else self.p_common > 0.5
            return np.full(stimuli.shape[:-1], float(chance))
        chances = tables.same(self.strategy, self._settings(stimuli.reshape(-1, 2)))
        return chances.reshape(stimuli.shape[:-1])

    @property
    def _undisturbed(self) -> bool:
        """Whether no measurement can move the probability of one cause from its prior value."""
        return self.p_common in (0, 1) or np.inf in self.noise

    @cached_property
    def _weights(self) -> Weights:
        return inference.weights(self.noise, self.prior_sd)

    @cached_property
    def _evidence(self) -> Gate:
        return inference.bayesian_gate(self.noise, self.prior_sd, 0.0)

    @cached_property
    def _gate(self) -> Gate:
        height, first, second = self._evidence
        return Gate(height + logit(self.p_common), first, second)

    def _centred(self, x: ArrayLike) -> Pair:
        pairs = _pairs("x", x)
        return pairs[..., 0] - self.prior_mean, pairs[..., 1] - self.prior_mean

    def _explained(self, centred: Pair) -> Explanations:
        return inference.explain(centred, self._weights, self.prior_mean)

    def _settings(self, conditions: Array) -> Array:
        """The observer in each condition, as the likelihood takes it."""
        reach = MAX_DEVIATIONS * np.hypot(self.noise, self.prior_sd)
        allowed = f"within {MAX_DEVIATIONS:g} standard deviations of prior_mean"
        checks.require("stimuli", conditions, abs(conditions - self.prior_mean) <= reach, allowed)
        noise, prior = np.array(self.noise)[:, None], (self.prior_sd, self.prior_mean)
        return blocks.settings_of(conditions.T, noise, *prior, logit(self.p_common))

    def _below(self, edges: Array, conditions: Array) -> Array:
        """Probability that each estimate is below each edge, (conditions, 2, edges)."""
        weight = self.p_common if self.strategy == "averaging" else float(self.p_common > 0.5)
        fused, separate, below = self._below_if_linear(np.array([1, 0, weight]), edges, conditions)
        if not self._undisturbed:
            # An estimate lies between those two, so it is on any side of an edge that both are on.
            doubt = np.minimum(fused + separate, 2 - fused - separate) > SURE
            condition, cue, edge = np.nonzero(doubt)
            settings = self._settings(conditions)[:, condition]
            below[doubt] = tables.below(self.strategy, settings, cue, edges[edge])
        elif self.strategy == "matching":
            return self.p_common * fused + (1 - self.p_common) * separate
        return below

    def _below_if_linear(self, weights: Array, edges: Array, conditions: Array) -> Array:
        """The same for each of some fixed weights on fusion, under which estimates are Gaussian."""
        steps = np.diag(np.where(np.isinf(self.noise), 0, self.noise))
        x = np.vstack([steps, conditions - self.prior_mean])
        found = inference.explain((x[:, 0], x[:, 1]), self._weights, 0.0).blend(weights[:, None])
        spread = np.hypot(found[:, :1], found[:, 1:2])[..., None]
        gap = edges - self.prior_mean - found[:, 2:, :, None]
        # An estimate with no spread that sits on an edge goes to either button equally often.
        certain = np.where(gap == 0, 0, np.copysign(np.inf, gap))
        return ndtr(np.divide(gap, spread, out=certain, where=spread > 0))


def _draw(chance: Array, rng: np.random.Generator | None) -> NDArray[np.bool_]:
    if rng is None:
        raise ValueError("rng must be a numpy Generator for strategy 'matching', got None")
    return rng.random(np.shape(chance)) < chance


def _pairs(name: str, value: ArrayLike) -> Array:
    return checks.shaped(name, checks.finite(name, value), ..., 2)

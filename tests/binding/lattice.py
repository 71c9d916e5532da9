"""A causal inference observer's answers, found by trying a lattice of measurements.

It is the truth that the benchmark and the tests hold the integrals to.
"""

import numpy as np
from scipy.special import ndtri

from cuelab.binding import CausalInference
from cuelab.core.checks import Array


def fibonacci_noise(order: int) -> Array:
    """Pairs of standard Gaussian values, spread far more evenly than random ones.

    Their number is the Fibonacci number of this `order`: 46,368 for 24, and 317,811 for 28.
    """
    step, count = 0, 1
    for _ in range(order - 1):
        step, count = count, step + count
    index = np.arange(count)
    return ndtri((np.stack([index, index * step % count]).T + 0.5) / count)


def answers(
    observer: CausalInference, stimulus: Array, buttons: Array, noise: Array
) -> tuple[Array, float]:
    """The chances of each of the sorted `buttons`, (2, K), and the chance of "same"."""
    x = stimulus + np.where(np.isinf(observer.noise), 0, observer.noise) * noise
    common = observer.probability_common(x)
    fused, separate = observer.fused(x).mean[:, None], observer.separate(x).mean
    same = common if observer.strategy == "matching" else observer.same(x).astype(np.float64)
    outcomes: list[tuple[Array, Array]]
    if observer.strategy == "averaging":
        outcomes = [(separate + common[:, None] * (fused - separate), np.ones(len(x)))]
    else:
        outcomes = [(np.tile(fused, 2), same), (separate, 1 - same)]

    edges = (buttons[1:] + buttons[:-1]) / 2
    chances = np.zeros((2, len(buttons)))
    for estimates, weights in outcomes:
        for cue in (0, 1):
            chances[cue] += np.bincount(
                edges.searchsorted(estimates[:, cue]), weights, len(buttons)
            )
    return chances / len(x), float(same.mean())


def errors(
    observer: CausalInference, stimulus: Array, buttons: Array, noise: Array
) -> tuple[float, float]:
    """The library's worst error in the chance of a button, and its error in that of "same"."""
    chances, same = answers(observer, stimulus, buttons, noise)
    return (
        float(abs(observer.choice_probabilities(stimulus, buttons) - chances).max()),
        float(abs(observer.same_probability(stimulus) - same)),
    )


def random_case(strategy: str, rng: np.random.Generator) -> tuple[CausalInference, Array, Array]:
    """An observer, a stimulus and buttons. Spreads span four decades, and prior odds eight."""
    spreads = 10 ** rng.uniform(-2, 2, 3)
    noise, prior_sd = spreads[:2], spreads[2]
    p_common = 1 / (1 + 10 ** rng.uniform(-4, 4))
    observer = CausalInference((noise[0], noise[1]), prior_sd, p_common, rng.normal(0, 5), strategy)
    stimulus = observer.prior_mean + rng.normal(0, 2 * prior_sd) + rng.normal(0, 2, 2) * noise
    return _with_buttons(observer, stimulus, rng)


def edge_case(strategy: str, rng: np.random.Generator) -> tuple[CausalInference, Array, Array]:
    """The same on the gate's edge, up to 100 deviations from the prior, where it is steepest."""
    first, second, prior_sd = 10 ** rng.uniform(-1, 1, 3)
    p_common = 1 / (1 + 10 ** rng.uniform(-3, 3))
    observer = CausalInference((first, second), prior_sd, p_common, 0, strategy)
    own = 10 ** rng.uniform(0, 2) * np.hypot(first, prior_sd)
    x = np.array([[own, -own], [own, 0], [own, own]])
    others = np.roots(np.polyfit(x[:, 1], observer.log_odds_common(x), 2)).real
    return _with_buttons(observer, rng.normal([own, rng.choice(others)], observer.noise), rng)


def _with_buttons(
    observer: CausalInference, stimulus: Array, rng: np.random.Generator
) -> tuple[CausalInference, Array, Array]:
    # Buttons far from every estimate would make the problem trivial.
    estimates = observer.estimate(observer.measure(np.tile(stimulus, (4, 1)), rng), rng)
    return observer, stimulus, np.unique(estimates)

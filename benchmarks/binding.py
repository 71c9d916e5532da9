"""Causal inference and the other mixtures: accuracy, speed against sampling, and growth.

Run with ``python -m benchmarks.binding``.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.timing import Jobs, duration, growth_table, header, row, seconds
from cuelab import binding, stimuli
from cuelab.binding import CausalInference, filters, texture, tilt
from cuelab.binding.causal.inference import STRATEGIES
from cuelab.core.checks import Array
from cuelab.experiments import (
    decide_then_point,
    filter_statistics,
    light_and_sound,
    strategy_contest,
    stretched_texture,
    tilt_illusion,
)
from cuelab.experiments.light_and_sound import OBSERVER, POSITIONS
from tests.binding import lattice

DRAWS, N_OBSERVERS = 10_000, 100
DESIGNS = {
    "Körding et al.": (OBSERVER, POSITIONS),
    "Wozny et al.": (CausalInference((10.1, 2.5), 33, 0.57), 1.3 * POSITIONS),
}


def conditions(buttons: Array) -> Array:
    """Every pair of places, (places², 2)."""
    return np.stack(np.meshgrid(buttons, buttons), axis=-1).reshape(-1, 2)


def monte_carlo(observer: CausalInference, buttons: Array, rng: np.random.Generator) -> Array:
    """Simulate the trials as chapter 5 does: measure, estimate, and press the nearest button."""
    counts = []
    for pair in conditions(buttons):
        estimates = observer.estimate(rng.normal(pair, observer.noise, (DRAWS, 2)), rng)
        pressed = abs(estimates.T[..., None] - buttons).argmin(axis=-1)
        counts.append([np.bincount(cue, minlength=len(buttons)) for cue in pressed])
    return np.array(counts) / DRAWS


def tuned_monte_carlo(observer: CausalInference, buttons: Array, rng: np.random.Generator) -> Array:
    """The same, written out for speed, so that drawing the noise is about half of its time."""
    noise, prior = np.square(observer.noise), observer.prior_sd**2
    determinant = noise.prod() + prior * noise.sum()
    odds = observer.p_common / (1 - observer.p_common)
    odds *= np.sqrt((noise + prior).prod() / determinant)
    edges, counts = (buttons[1:] + buttons[:-1]) / 2, []
    for pair in conditions(buttons):  # one at a time stays in the cache, and is the quicker way
        a, b = pair[:, None] + np.sqrt(noise)[:, None] * rng.standard_normal((2, DRAWS))
        one = (prior * (a - b) ** 2 + noise[1] * a**2 + noise[0] * b**2) / determinant
        two = a**2 / (noise[0] + prior) + b**2 / (noise[1] + prior)
        weight = odds / (odds + np.exp((one - two) / 2))
        if observer.strategy != "averaging":
            weight = weight > (rng.random(DRAWS) if observer.strategy == "matching" else 0.5)
        fused = (a * noise[1] + b * noise[0]) * (prior / determinant)
        for own, variance in zip((a, b), noise, strict=True):
            separate = own * (prior / (prior + variance))
            estimate = separate + weight * (fused - separate)
            counts.append([np.count_nonzero(estimate < edge) for edge in edges])
    return np.diff(counts, prepend=0, append=DRAWS).reshape(-1, 2, len(buttons)) / DRAWS


def against_sampling() -> None:
    """Time the 25 two-cue conditions of two published experiments."""
    rng = np.random.default_rng(0)
    header("25 conditions", "`choice_probabilities`", f"{DRAWS:,} draws each", "the same, tuned")
    for name, (published, buttons) in DESIGNS.items():
        pairs = conditions(buttons)
        for strategy in STRATEGIES:
            observer = replace(published, strategy=strategy)
            ours = partial(observer.choice_probabilities, pairs, buttons)
            elapsed, rivals = seconds(ours, 300), []
            for sampler in (monte_carlo, tuned_monte_carlo):
                sampled = partial(sampler, observer, buttons, rng)
                np.testing.assert_allclose(sampled(), ours(), atol=0.025)
                slower = seconds(sampled, 15)
                rivals.append(f"{duration(slower)} ({slower / elapsed:.0f}×)")
            row(f"{name}, {strategy}", duration(elapsed), *rivals)


def accuracy() -> None:
    """The worst errors over random observers, against a lattice of 317,811 measurements."""
    rng, noise = np.random.default_rng(1), lattice.fibonacci_noise(28)
    header(f"worst error, {N_OBSERVERS} observers", "`choice_probabilities`", "`same_probability`")
    for where, draw in (("", lattice.random_case), (", on the gate's edge", lattice.edge_case)):
        for strategy in STRATEGIES:
            errors = [lattice.errors(*draw(strategy, rng), noise) for _ in range(N_OBSERVERS)]
            row(strategy + where, *(f"{error:.1e}" for error in np.max(errors, axis=0)))


def trials(scale: int) -> Jobs:
    """The models and experiments, on 100,000 × `scale` trials or pools."""
    rng, n = np.random.default_rng(2), 100_000 * scale
    x, mixture = rng.normal(0, 15, (n, 2)), binding.ScaleMixture(0.1, 2, 0.7)
    pools = filters.Pools(*np.split(mixture.sample(n, 18, rng), [2], axis=-1))
    conditioned = binding.ConditionedObserver(8, 15)
    return {
        "CausalInference.measure": lambda: OBSERVER.measure(x, rng),
        "CausalInference.probability_common": lambda: OBSERVER.probability_common(x),
        "CausalInference.estimate": lambda: OBSERVER.estimate(x),
        "CausalInference.same": lambda: OBSERVER.same(x),
        "CausalInference.posterior": lambda: OBSERVER.posterior(x, POSITIONS),
        "ConditionedObserver.estimate": lambda: conditioned.estimate(x[:, 0]),
        "ScaleMixture.sample": lambda: mixture.sample(n, 18, rng),
        "ScaleMixture.normalise": lambda: mixture.normalise(*pools),
        "ScaleMixture.log_likelihood": lambda: mixture.log_likelihood(*pools),
        "ScaleMixture.fit": lambda: binding.ScaleMixture.fit(*pools),
        "filter_statistics.dependence": lambda: filter_statistics.dependence(x.T),
        "bias_by_judgement": lambda: light_and_sound.bias_by_judgement(OBSERVER, 5, rng, n),
        "strategy_contest.run": lambda: strategy_contest.run(OBSERVER, rng, n),
        "decide_then_point.run": lambda: decide_then_point.run(2, 24, rng, n_trials=n),
    }


def designs(scale: int) -> Jobs:
    """Whole designs, of 100 × `scale` conditions, buttons, textures or tilts."""
    rng, n = np.random.default_rng(3), 100 * scale
    pairs, buttons = rng.uniform(-30, 30, (n, 2)), np.linspace(-40, 40, n)
    viewer, tilts = texture.TextureObserver(), np.linspace(0, 90, n)
    return {
        "choice_probabilities (conditions)": lambda: OBSERVER.choice_probabilities(
            pairs, POSITIONS
        ),
        "same_probability": lambda: OBSERVER.same_probability(pairs),
        "relative_bias (buttons)": lambda: light_and_sound.relative_bias(OBSERVER, buttons),
        "compression_weight": lambda: stretched_texture.compression_weight(viewer, 40, [9], rng, n),
        "tilt_illusion.run": lambda: tilt_illusion.run(tilt.TiltObserver(), tilts),
    }


def pictures(scale: int) -> Jobs:
    """The stimuli and filters, on about 90,000 × `scale` pixels, samples or dot positions."""
    rng, size = np.random.default_rng(4), round(300 * scale**0.5)
    image, plane = rng.random((size, size)), texture.TexturedPlane.scatter(40, rng)
    wavelength = size // 13
    return {
        "filters.everywhere": lambda: filters.everywhere(image),
        "filter_statistics.gather": lambda: filter_statistics.gather([image]),
        "filter_statistics.scramble": lambda: filter_statistics.scramble(image, rng),
        "TiltObserver.perceive": lambda: tilt.TiltObserver().perceive(image, wavelength),
        "tilted_surround": lambda: stimuli.tilted_surround(15, wavelength=wavelength),
        "spotted_plane": lambda: stimuli.spotted_plane(plane, size),
        "drifting_dots": lambda: stimuli.drifting_dots(image[0], size, rng),
        "galloping_tones": lambda: stimuli.galloping_tones(5, repeats=25 * scale),
    }


def main() -> None:
    """Print every table."""
    against_sampling()
    accuracy()
    growth_table(trials, "100,000 trials", "1,000,000 trials")
    growth_table(designs, "100 of them", "1,000 of them")
    growth_table(pictures, "300 pixels wide", "949 pixels wide")


if __name__ == "__main__":
    main()

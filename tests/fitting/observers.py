"""Simulated subjects for the tests of fitting."""

import numpy as np

from cuelab import fitting

OBSERVER = {
    "noise_sound": 8.0,
    "noise_light": 2.5,
    "prior_sd": 15.0,
    "prior_mean": 2.0,
    "p_common": 0.55,
    "criterion": 11.0,
    "motor_sd": 1.5,
    "lapse": 0.0,
}
BUTTONS = [-20, -10, 0, 10, 20]


def subject(model="averaging", repeats=4, seed=0, buttons=None, changes=(), **design):
    trials = fitting.design(repeats=repeats, **design)
    rng = np.random.default_rng(seed)
    return fitting.simulate(trials, model, OBSERVER | dict(changes), rng, buttons=buttons)


def drawn(model, seed, ask, buttons=False, changes=(), repeats=15):
    """A random observer's trials, at five positions of its own, and its parameters."""
    rng = np.random.default_rng(seed)
    ranges = {"noise_sound": (4, 12), "noise_light": (1, 5), "prior_sd": (8, 30)}
    ranges |= {"prior_mean": (-4, 4), "motor_sd": (1, 3), "p_common": (0.15, 0.85)}
    truth = {name: rng.uniform(*ends) for name, ends in ranges.items()}
    truth |= {"criterion": 9, "lapse": 0.02} | dict(changes)
    positions = np.arange(-2.0, 3) * rng.integers(5, 13)
    design = fitting.design(positions, repeats, ask=ask)
    pressed = positions.tolist() if buttons else None
    return fitting.simulate(design, model, truth, rng, buttons=pressed), truth


def score(trials, model="averaging", changes=(), **options):
    return fitting.fit(trials, model, OBSERVER | dict(changes), **options).get().log_likelihood


def all_but(*names):
    return {name: value for name, value in OBSERVER.items() if name not in names}

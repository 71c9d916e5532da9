"""The library's tape beside autograd, which ``benchmarks/requirements.txt`` names.

Both differentiate the same code: the observer's chance of "same" under matching, on a grid of
measurements round each trial's stimuli. ``python -m benchmarks.derivatives``
"""

from functools import partial
from itertools import product

import autograd
import numpy as np

from benchmarks.timing import duration, header, row, seconds
from cuelab.binding.causal import inference, tape
from cuelab.binding.causal.likelihood.quadrature import hermite
from cuelab.binding.causal.tape import Value

#: The stimuli, the noises, the prior's spread and the prior log odds.
TYPICAL = np.array([[-5], [5], [9.2], [2.14], [12.3], [-0.9]])


def log_chance(settings: Value) -> Value:
    first, second, *noise, prior_sd, log_odds = settings
    gate = inference.bayesian_gate((noise[0], noise[1]), prior_sd, log_odds)
    chance = 0.0
    for (a, a_weight), (b, b_weight) in product(zip(*hermite(3), strict=True), repeat=2):
        against = -gate.log_odds((first + a * noise[0], second + b * noise[1]))
        chance = chance + a_weight * b_weight / (1 + np.exp(against))
    return np.log(chance)


def main() -> None:
    theirs = autograd.elementwise_grad(log_chance)
    header("trials", "tape", "autograd", "ratio")
    for n_trials in (50, 500, 5000, 50_000):
        settings = TYPICAL * np.random.default_rng(0).uniform(0.5, 2, (len(TYPICAL), n_trials))
        calls = partial(tape.differentiated, log_chance, settings), partial(theirs, [*settings])
        np.testing.assert_allclose(calls[0]()[1], calls[1](), atol=1e-12)
        ours, other = (seconds(call, 20) for call in calls)
        row(f"{n_trials:,}", duration(ours), duration(other), f"{other / ours:.1f}×")


if __name__ == "__main__":
    main()

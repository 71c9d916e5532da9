"""Where on a line of measurements an averaged estimate reaches a value."""

from collections.abc import Callable

import numpy as np

from cuelab.binding.causal.tape import Value
from cuelab.core.checks import Array


def bisect(rising: Callable[[Array], Array], low: Value, high: Value, halvings: int) -> Array:
    """Where `rising` turns positive, to within ``(high − low) / 2 ** (halvings + 1)``.

    Its steps are the same for every element, so no root depends on which others are sought with it.
    """
    middle, step = (low + high) / 2, (high - low) / 2
    for _ in range(halvings):
        step = step / 2
        middle = middle - np.copysign(step, rising(middle))
    return middle


# Infinite odds keep their sign, and they meet a zero only at the boundary itself.
@np.errstate(over="ignore", invalid="ignore")
def averaged_excess(x: Array, log_odds: Array, separate: Array, fused: Array) -> Array:
    """Positive where the averaged estimate at `x` is above a value.

    `separate` and `fused` are where those two estimates reach it. `log_odds` are those of one
    cause, plus the log of the fused estimate's slope over the separate one's.
    """
    return np.exp(log_odds) * (x - fused) + (x - separate)

"""The library's climb beside SciPy's L-BFGS-B, on the same likelihoods and from the same starts.

python -m benchmarks.optimiser
"""

import numpy as np
from scipy.optimize import minimize

from benchmarks.observers import TASKS, subject
from benchmarks.timing import header, row
from cuelab import fitting
from cuelab.core.checks import Array
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.optimise.search import climb
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import arrange

SUBJECTS = 8
#: A climb has arrived when it is this close to the higher of the two peaks.
NEAR = 0.01


def evaluations(task: str, seed: int) -> list[float]:
    """How many evaluations each needs to arrive, whatever its own rule for stopping."""
    table = fitting.read_trials(subject("averaging", task, seed)[0])
    rows = arrange(table.frame, table.cues)
    objective = Objective(rows, "averaging", parameters_of(rows, "averaging", ()), {})
    start = objective.coordinates({p.name: p.guess for p in objective.free})
    heights: list[list[float]] = [[]]

    def watched(at: Array) -> Point:
        heights[-1].append(objective(at).value)
        return objective(at)

    def cost(at: Array) -> tuple[float, Array]:
        point = watched(at)
        return -point.value, -point.gradient

    climb(watched, start, objective.lower, objective.upper)
    heights.append([])
    bounds = np.column_stack([objective.lower, objective.upper])
    minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds)
    arrived = [np.array(each) > max(map(max, heights)) - NEAR for each in heights]
    return [each.argmax() + 1.0 if each.any() else np.inf for each in arrived]


def main() -> None:
    header("median evaluations", "ours", "L-BFGS-B", "never arrived: ours", "L-BFGS-B")
    for task in list(TASKS)[:3]:
        found = np.array([evaluations(task, seed) for seed in range(SUBJECTS)])
        row(task, *(f"{x:g}" for x in np.median(found, axis=0)), *np.isinf(found).sum(axis=0))


if __name__ == "__main__":
    main()

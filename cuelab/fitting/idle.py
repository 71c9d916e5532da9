"""Find the parameters that no trial depends on, such as `p_common` with lone cues."""

from collections.abc import Iterator

import numpy as np

from cuelab.fitting.models.built_in import BUILT_IN
from cuelab.fitting.models.declaration import DECLARABLE
from cuelab.fitting.objective import Objective
from cuelab.fitting.parameters import NAMESAKES, Parameter
from cuelab.fitting.pure_numbers import across


def without_idle(objective: Objective) -> Objective:
    """Hold each parameter that changes no trial's likelihood, wherever it is moved to.

    A slope of zero is only a hint. It is also zero on a plateau, as for a criterion that is far
    from every conflict.
    """
    if not objective.free:
        return objective
    guess = objective.coordinates({p.name: p.guess for p in objective.free})
    slopes = np.sqrt(objective.evaluated(guess).information.diagonal())
    slight = 1000 * objective.model.precision
    flat = [p for p, slope in zip(objective.free, slopes, strict=True) if slope < slight]
    # Off the round values: at a `prior_mean` of exactly zero, no choice depends on `prior_sd`.
    values = objective.values(np.minimum(guess + 0.1, objective.upper))
    idle = {
        p.name: p.guess
        for p in flat
        if all(_idle(objective, place, p) for place in _places(objective, values))
    }
    return objective.holding(idle) if idle else objective


def _places(objective: Objective, values: dict[str, float]) -> Iterator[dict[str, float]]:
    """Where to try a parameter. A model's own may make it matter only far from the guesses."""
    yield values
    kinds = () if objective.model.name in BUILT_IN else (*DECLARABLE, *NAMESAKES)
    own = [p for p in objective.free if p.role.kind in kinds]
    rng = np.random.default_rng(0)
    for place in zip(*(rng.permutation(across(p)) for p in own), strict=True):
        yield values | {p.name: float(x) for p, x in zip(own, place, strict=True)}


def _idle(objective: Objective, values: dict[str, float], parameter: Parameter) -> bool:
    here = parameter.coordinate(values[parameter.name])
    ends = parameter.scale.coordinate(np.array(parameter.searched))
    near = parameter.value(np.clip(here + np.array([-3, -1, 1, 3]), *ends)).tolist()
    before, precision = objective.log_likelihoods(values), objective.model.precision
    for other in [*near, *(value for model, value in parameter.extremes if model)]:
        # At an extreme the model is a simpler one.
        moved = objective if other in near else objective.holding({parameter.name: other})
        after = moved.log_likelihoods(values | {parameter.name: other})
        if not np.allclose(after, before, rtol=precision, atol=precision):
            return False
    return True

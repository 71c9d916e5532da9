"""Score the intervals' many points from a few of the rows, wherever that is precise enough.

Near a peak the rows' log likelihoods change together, in patterns that the search has already
shown. So a few well-chosen rows predict the rest, and say how good the prediction is. A point
that is in doubt, or that may be a better fit, is scored on every row, and adds its own patterns.
"""

from collections.abc import Sequence

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.group.varying import Varying
from cuelab.fitting.objective import MOST_POINTS, Objective
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.optimise.regression import Regression, most_telling

#: How many rows are scored, and the numbers of rows at which that saves time.
FEW, WORTH_IT = 130, range(300, 10_000)
#: Patterns come from points that are within this much log likelihood of the highest.
RELEVANT = 12
#: This many such points are needed, and only the latest of many are used.
FEWEST, MOST = 12, 40
#: The rows are chosen again when this many times as many points have been scored in full.
OUTGROWN = 1.7
#: The standard error allowed in a log likelihood. It would move an interval's end by 1%.
ERROR = 0.04
#: Past a fall of `OUTSIDE`, this share of the further fall is allowed too.
OUTSIDE, OF_THE_FALL = 2.5, 0.05
#: A wasted try costs as much as two good ones save. A rough likelihood soon wastes this many.
PATIENCE = 10


def scorer_for(objective: Objective) -> "Objective | Shortcut":
    """What should score the intervals. Call it before the search, so that it can learn from that.

    Reports of both cues need so few points, and fusion and segregation so little for each, that
    they would gain nothing.
    """
    model, subject = objective.model, objective.subject
    slow = model.always_same is None and subject.n_reported_cues == 1
    able = model.takes_arrays and not isinstance(objective, Varying)
    return Shortcut(objective) if slow and able and len(subject.count) in WORTH_IT else objective


class Shortcut:
    """Stands for an `objective`, and learns from each point that it scores."""

    capacity = MOST_POINTS

    def __init__(self, objective: Objective) -> None:
        self._objective, self._count = objective, objective.subject.count
        self._predicted: dict[bytes, Point] = {}
        self._seen: list[Array] = []
        self._highest = np.full(len(self._count), -np.inf)
        self._regression: Regression | None = None
        self._n_seen = self._n_seen_at_choice = 0
        self._patience: float = PATIENCE
        objective.on_scored = self._learn

    def __call__(self, at: Array) -> Point:
        self.prepare([at])
        point = self._predicted.get(at.tobytes()) or self._objective.evaluated(at)
        return self._objective.for_climbing(point)

    def prepare(self, points: Sequence[Array]) -> None:
        def unknown() -> list[Array]:
            unscored = self._objective.unscored(points).items()
            return [at for key, at in unscored if key not in self._predicted]

        if len(self._seen) >= FEWEST and self._patience > 0 and (new := unknown()):
            self._predict(np.array(new))
        self._objective.prepare(unknown())

    def _learn(self, terms: Array) -> None:
        self._highest = max(self._highest, *terms[:, 0], key=lambda logs: logs @ self._count)
        new = [each for each in terms if self._fall(each) < RELEVANT]
        self._seen = [each for each in self._seen if self._fall(each) < RELEVANT]
        if new:
            self._seen, self._regression = [*self._seen, *new][-MOST:], None
            self._n_seen += len(new)

    def _fall(self, terms: Array) -> Array:
        return (self._highest - terms[..., 0, :]) @ self._count

    def _predict(self, points: Array) -> None:
        """Keep the predictions that are good enough."""
        root, regression = np.sqrt(self._count), self._regression or self._regressed()
        few = self._few.terms(points)
        few[:, 0] -= self._highest[self._chosen]
        terms, errors = regression(few * root[self._chosen])
        terms /= root
        terms[:, 0] += self._highest
        fall, error = self._fall(terms), errors[:, 0]
        good = (error < ERROR + OF_THE_FALL * np.maximum(fall - OUTSIDE, 0)) & (2 * error < fall)
        self._patience = min(self._patience + good.sum() / 2 - (~good).sum(), PATIENCE)
        for point, each in zip(
            self._objective.summed(points[good], terms[good]), error[good], strict=True
        ):
            self._predicted[point.at.tobytes()] = point._replace(roughness=each)

    def _regressed(self) -> Regression:
        """The patterns are each point's change from the highest, its gradients, and a constant."""
        root, seen = np.sqrt(self._count), np.array(self._seen)
        seen[:, 0] -= self._highest
        patterns = np.vstack([*seen * root, root])
        patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1e-12
        if self._n_seen >= OUTGROWN * self._n_seen_at_choice:
            self._chosen, self._n_seen_at_choice = most_telling(patterns, FEW), self._n_seen
            self._few = self._objective.on(self._objective.subject.rows(self._chosen))
        self._regression = Regression(patterns, self._chosen, root)
        return self._regression

"""The things that may happen on a trial, which the check counts."""

from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from cuelab.fitting.misfit.tasks import Luck, Responses, Task, respond
from cuelab.fitting.models.model import Model

#: A report's bands, in standard deviations from the model's mean for its trial.
CUTS = (-1.3, -0.45, 0.45, 1.3)
BANDS = ("well below", "a little below", "near", "a little above", "well above")
STRAY = 2.6


class Events:
    """Where each response fell, and how the responses of one trial went together."""

    def __init__(
        self, task: Task, model: Model, values: Mapping[str, float], rng: np.random.Generator
    ) -> None:
        self.task = task
        # Two reports of one estimate differ by this much.
        self.jitter = values.get("motor_sd", 0) * 2**0.5
        changes = np.diff(np.vstack([task.stimulus, task.level]), prepend=np.nan) != 0
        first = changes.any(axis=0)
        # These draws only place the bands. Their error costs a little power, and nothing else.
        luck = Luck(rng, task, (int(np.clip(4000 // first.sum(), 32, 400)), 1))
        usual = respond(task.trials(first), model, {**values, "lapse": 0}, luck)
        condition = first.cumsum() - 1
        self.mean, self.sd, self.likelier = {}, {}, {}
        for column, x in usual.items():
            if column.startswith("report_"):
                buttons = task.subject.buttons.get(column.removeprefix("report_"), [])
                least = 0.3 * np.diff(buttons).min(initial=task.subject.scale) if buttons else 0
                self.mean[column] = x.mean(axis=0)[condition]
                self.sd[column] = np.hypot(x.std(axis=0), least)[condition]
            else:
                self.likelier[column] = (x.mean(axis=0) > 0.5)[condition]
        self.names = [name for name, _ in self._each(task.responses)]

    def __call__(self, responses: Responses) -> Any:
        """Whether each event happened, (events, ..., trials)."""
        for column, answer in self.task.follows.items():
            if column in responses:
                recorded = np.where(responses["same"] == answer, responses[column], np.nan)
                responses = responses | {column: recorded}
        return np.array([happened for _, happened in self._each(responses)])

    def _each(self, responses: Responses) -> Iterator[tuple[str, Any]]:
        sides = {}
        for column, x in responses.items():
            if column in self.mean:
                z = (x - self.mean[column]) / self.sd[column]
                beyond = [z > cut for cut in (-np.inf, *CUTS)] + [np.False_]
                for band, (low, high) in zip(BANDS, pairwise(beyond), strict=True):
                    yield f"{column} is {band} the model's mean", low & ~high
                yield f"{column} is far from the model's mean", abs(z) > STRAY
                # Not 0, since a button often lies exactly at the mean.
                sides[column] = z > 1e-6, z <= 1e-6
            else:
                sides[column] = x == 1, x == 0
                yield f"{column} is 1", sides[column][0]
                # Too flat a curve has too many 1s on one side, and too few on the other.
                yield f"{column} is the model's likelier answer", x == self.likelier[column]
        for (a, (a_high, a_low)), (b, (b_high, b_low)) in combinations(sides.items(), 2):
            yield f"{a} and {b} are both high or both low", (a_high & b_high) | (a_low & b_low)
        if len(self.mean) == 2:
            gap = abs(np.subtract(*(responses[column] for column in self.mean)))
            agree = gap <= 1.1 * self.jitter
            yield "the two reports agree", agree
            if self.jitter:
                yield "the two reports are a little apart", ~agree & (gap <= 2.8 * self.jitter)
            if "same" in responses:
                yield "the two reports agree and same is 1", agree & sides["same"][0]

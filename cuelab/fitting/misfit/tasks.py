"""Trials that asked the same questions, and the answers that a model would give to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cuelab.core.checks import Array
from cuelab.fitting.models.model import Model, drawn
from cuelab.fitting.objective import measurement
from cuelab.fitting.parameters import noise_name
from cuelab.fitting.subject import Subject, indices_of

#: Each response's column in the trial table, and its values, (..., trials).
Responses = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Task:
    """A subject's trials with the same cues and questions, sorted by stimulus and level."""

    subject: Subject
    #: The cues that were presented. `stimulus` and `level` have a row for each.
    cues: tuple[str, ...]
    stimulus: Array
    level: Any
    responses: Responses
    #: Responses that were only recorded after this answer to `same`, and are otherwise NaN.
    follows: dict[str, float]

    def __len__(self) -> int:
        return self.stimulus.shape[1]

    def trials(self, chosen: Any) -> "Task":
        """The same task with only some trials."""
        return replace(
            self,
            stimulus=self.stimulus[:, chosen],
            level=self.level[:, chosen],
            responses={column: x[chosen] for column, x in self.responses.items()},
        )

    @property
    def continuous(self) -> dict[str, str]:
        """The columns of reports that were not made with buttons, and their cues."""
        free = {f"report_{cue}": cue for cue in self.cues if cue not in self.subject.buttons}
        return {column: cue for column, cue in free.items() if column in self.responses}

    def levels(self, cue: str) -> tuple[str, ...]:
        return self.subject.levels[self.subject.cues.index(cue)]


def tasks_of(trials: pd.DataFrame, subject: Subject) -> Iterator[Task]:
    """Divide a subject's rows of a trial table. Their order makes no difference."""
    cues = subject.cues
    stimulus = np.array([trials[f"stimulus_{cue}"].to_numpy(float) for cue in cues])
    level = np.array(
        [indices_of(trials[f"level_{cue}"], x) for cue, x in zip(cues, subject.levels, strict=True)]
    )
    columns = [f"{kind}_{cue}" for kind in ("report", "choice") for cue in cues]
    given = {column: trials[column].to_numpy(float) for column in [*columns, "choice", "same"]}
    follows = _follow_ups(given)
    asked = [~np.isnan(x) | ((k in follows) & ~np.isnan(given["same"])) for k, x in given.items()]
    flags = np.vstack([~np.isnan(stimulus), asked])
    kinds = 2 ** np.arange(len(flags)) @ flags
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        present, answered = np.split(flags[:, rows[0]], [len(cues)])
        task = Task(
            subject,
            tuple(cue for cue, shown in zip(cues, present, strict=True) if shown),
            stimulus[present],
            level[present],
            {k: x for (k, x), wanted in zip(given.items(), answered, strict=True) if wanted},
            follows if answered[-1] else {},
        ).trials(rows)
        yield task.trials(np.lexsort([*task.level, *task.stimulus]))


def _follow_ups(given: Responses) -> dict[str, float]:
    """The responses that nearly always come with one answer to `same`, and never with the other.

    Sorting trials by whether they have such a response would sort them by their answers.
    """
    after = [given["same"] == answer for answer in (0, 1)]
    return {
        column: float(answer)
        for column, x in given.items()
        for answer in (0, 1)
        if after[0].any()
        and after[1].any()
        and np.isnan(x[after[1 - answer]]).all()
        and np.isnan(x[after[answer]]).mean() < 0.2
    }


class Luck:
    """All the random numbers behind some answers, so that other parameters can meet the same."""

    def __init__(self, rng: np.random.Generator, task: Task, shape: tuple[int, int]) -> None:
        self.sensory = rng.standard_normal((len(task.cues), *shape))
        self.motor = {column: rng.standard_normal(shape) for column in task.continuous}
        self.outcome = rng.random(shape)
        self.attention = rng.random(shape)
        self.guesses = rng.random((len(task.responses), *shape))


def respond(task: Task, model: Model, values: Mapping[str, float], luck: Luck) -> Responses:
    """The model's responses, (draws, trials), before any rounding."""
    estimates, same = _infer(task, model, values, luck)
    guessing, (low, high) = luck.attention < values["lapse"], task.subject.range
    responses = {}
    for column, chance in zip(task.responses, luck.guesses, strict=True):
        kind, _, cue = column.partition("_")
        index = task.cues.index(cue) if cue else 0
        if kind != "report":
            attentive, guess = same if kind == "same" else estimates[index] > 0, chance < 0.5
        elif cue in task.subject.buttons:
            keys = np.array(task.subject.buttons[cue])
            attentive = keys[((keys[1:] + keys[:-1]) / 2).searchsorted(estimates[index])]
            guess = keys[(chance * len(keys)).astype(int)]
        else:
            attentive = estimates[index] + values["motor_sd"] * luck.motor[column]
            guess = low + (high - low) * chance
        responses[column] = np.where(guessing, guess, attentive)
    return responses


def _infer(task: Task, model: Model, values: Mapping[str, float], luck: Luck) -> tuple[list, Any]:
    """The estimate of each cue that was presented, and the answer "same"."""
    cues = task.subject.cues
    x = np.full((2, len(luck.outcome), len(task)), np.nan)
    noise = np.full((2, 1, len(task)), np.inf)
    shown = [cues.index(cue) for cue in task.cues]
    for index, stimulus, level, z in zip(
        shown, task.stimulus, task.level, luck.sensory, strict=True
    ):
        cue = cues[index]
        noises = np.array([values[noise_name(cue, name)] for name in task.levels(cue)])
        mean, sd = measurement(values, cue, stimulus, noises[level])
        x[index] = mean + sd * z
        noise[index] = noises[level] if model.allows_for_eccentricity(cue) else sd
    outcomes = model.outcomes(np.moveaxis(x, 0, -1), np.moveaxis(noise, 0, -1), values, cues)
    estimates, same = drawn(outcomes, luck.outcome)
    return [estimates[..., index] for index in shown], same

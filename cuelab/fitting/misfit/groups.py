"""A task's trials halved again and again, so that both broad and local misfits show."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.misfit.tasks import Task

MOST_HALVINGS = 8


class Groups(NamedTuple):
    """Nested groups of trials, each a run of the smallest ones."""

    #: The trials, in the order of the smallest groups, and where each of those starts and stops.
    order: Any
    edges: Any
    #: Whether each group (rows) holds each of the smallest (columns). The first holds them all.
    holds: Array
    #: Whether each group (columns) is one of those left after 0, 1, 2... halvings (rows).
    layers: Array


def groups_of(task: Task, fewest: float) -> Groups:
    """Split by conflict, position and level in turn, while both parts have `fewest` trials."""
    # Rounded, so that equal conflicts are equal in any units.
    place = (task.stimulus - task.subject.centre) / task.subject.scale
    conflict = [(place[0] - place[1]).round(9)] if len(place) == 2 else []
    keys = [*conflict, *conflict, place.mean(axis=0).round(9), *task.level]
    smallest: list[Any] = []
    runs = []

    def split(rows: Any, turn: int, depth: int) -> None:
        start = len(smallest)
        divisible = len(rows) >= 2 * fewest and depth < MOST_HALVINGS
        for step in range(turn, turn + len(keys)) if divisible else ():
            key = keys[step % len(keys)][rows]
            values = np.sort(key)
            below = values.searchsorted(values, "right")
            middle = abs(below - len(rows) / 2).argmin()
            if min(below[middle], len(rows) - below[middle]) >= fewest:
                split(rows[key <= values[middle]], step + 1, depth + 1)
                split(rows[key > values[middle]], step + 1, depth + 1)
                break
        else:
            smallest.append(rows)
        runs.append((start, len(smallest), depth))

    split(np.arange(len(task)), 0, 0)
    starts, stops, depths = np.array(runs[::-1]).T
    each, halvings = np.arange(len(smallest)), np.arange(MOST_HALVINGS + 1)[:, None]
    holds = (starts[:, None] <= each) & (each < stops[:, None])
    layers = (depths == halvings) | ((depths < halvings) & (stops == starts + 1))
    edges = np.cumsum([0, *map(len, smallest)])
    return Groups(np.concatenate(smallest), edges, 1.0 * holds, 1.0 * layers)


def described(task: Task) -> str:
    """The stimuli and levels of some trials, in words."""
    return ", ".join(_phrases(task))


def _phrases(task: Task) -> Iterator[str]:
    def span(x: Array) -> str:
        low, high = (f"{float(f'{end:.4g}'):z.12g}" for end in (x.min(), x.max()))
        return low if low == high else f"{low} to {high}"

    alone = " alone" * (len(task.cues) < len(task.subject.cues))
    for cue, stimulus, level in zip(task.cues, task.stimulus, task.level, strict=True):
        names = [task.levels(cue)[index] for index in np.unique(level)]
        some = f" (level {' or '.join(names)})" * (len(names) < len(task.levels(cue)))
        yield f"{cue}{alone} at {span(stimulus)}{some}"
    if len(task.cues) == 2 and np.ptp(task.stimulus, axis=1).all():
        conflict = np.subtract(*task.stimulus)
        conflict[abs(conflict) < 1e-9 * task.subject.scale] = 0
        yield f"{' minus '.join(task.cues)} {span(conflict)}"

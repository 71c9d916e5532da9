"""Is each trial there only once?

People do repeat themselves, and easy trials always get the same answer. So a repeat counts by its
surprise: minus the log probability of the answer, by how the subject answered like stimuli.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from cuelab.core.checks import Array
from cuelab.core.text import counted
from cuelab.fitting.reading.roles import RESPONSES, kind_of
from cuelab.fitting.reading.settings import listing
from cuelab.fitting.screening.study import SLIGHT, Remark, Study, numbered, rows_by

#: Repeats are found by runs of this many trials.
RUN = 8


class Rows(NamedTuple):
    """The table's rows, with a number from 0 for each distinct value of each field."""

    subjects: np.ndarray
    conditions: np.ndarray
    answers: np.ndarray
    #: A subject's like stimuli.
    cells: np.ndarray
    surprise: Array


def trials_twice(study: Study) -> Iterator[str]:
    """Files or subjects with the same trials, or trials of one subject that come again."""
    frame = study.table.frame
    answers = numbered(*(study.column(name) for name in frame if kind_of(name) in RESPONSES))
    conditions = numbered(*study.stimulus, *(frame[f"level_{cue}"].array for cue in study.cues))
    subjects = numbered(frame["subject"].array)
    cells = numbered(subjects, _alike(study, subjects, conditions))
    outcomes = numbered(cells, answers)
    surprise = np.log(np.bincount(cells)[cells] / np.bincount(outcomes)[outcomes])
    rows = Rows(subjects, conditions, answers, cells, surprise)
    files = study.table.origin.files.reindex(frame.index)
    for first, second in _twins(rows, rows_by(files, sort=True)):
        yield f"{first} and {second} hold the same trials, which would count twice. Give only one"
    for first, second in _twins(rows, study.subjects):
        yield Remark(f"the subjects {first} and {second} have the same trials")

    trials = numbered(subjects, conditions, answers)
    for again in _repeats(study, rows, trials):
        name = frame["subject"].iloc[again[0]]
        places = files.iloc[np.isin(trials, trials[again])].unique()
        where = f" (see {listing(places, 4)})" if len(places) > 1 else ""
        finding = (
            f"{counted(len(again), 'trial')} of subject {name} repeat others, answer for "
            f"answer{where}. Remove the copies, or leave them out with --where"
        )
        yield Remark(finding) if len(again) < SLIGHT * len(study.subjects[name]) else finding


def _twins(rows: Rows, groups: dict[str, np.ndarray]) -> Iterator[tuple[str, str]]:
    """Pairs of groups with the same trials, in the same order or in any."""
    if len(groups) < 2:
        return
    content = numbered(rows.conditions, rows.answers)
    seen: dict[bytes, str] = {}
    for name, own in groups.items():
        if (first := seen.setdefault(np.sort(content[own]).tobytes(), name)) == name:
            continue
        in_order = np.array_equal(content[own], content[groups[first]])
        if in_order and rows.subjects[own[0]] == rows.subjects[groups[first][0]]:
            yield first, name
            continue
        # Of the tallies alone, unless the answers are in an order that is not just sorted.
        tallies = np.unique(content[own], return_counts=True)[1]
        sizes = np.unique(rows.cells[own], return_counts=True)[1]
        orders = gammaln(sizes + 1).sum() - gammaln(tallies + 1).sum()
        shuffled = np.count_nonzero(np.diff(content[own])) >= len(tallies)
        evidence = rows.surprise[own].sum() - (0 if in_order and shuffled else orders)
        if evidence > 2 * np.log(len(groups)) + (0 if in_order else 6):
            yield first, name


def _repeats(study: Study, rows: Rows, trials: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of one subject's rows that are copies of others."""
    order = np.argsort(rows.subjects, kind="stable")
    beyond_chance = _beyond_chance(len(study.subjects))
    # Rows pair off by their other cells, or as neighbours. True pairs disagree now and then.
    marks = study.table.origin.marks.reindex(study.table.frame.index, fill_value=0).to_numpy()
    sizes, neighbours = np.bincount(rows.subjects), np.empty_like(order)
    neighbours[order] = (np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)) // 2
    # A report could itself be among those cells, in another form, but runs show its copies well.
    for partner in (neighbours, marks) if rows.answers.max() < 100 else (neighbours,):
        pairs = numbered(rows.subjects, rows.conditions, partner)
        later, copied = _seen_before(pairs), _seen_before(numbered(pairs, rows.answers))
        evidence = np.bincount(rows.subjects, copied * rows.surprise)
        disagree = np.bincount(rows.subjects, later & ~copied) > 0
        # Sorted answers agree with their neighbours too, and so may a few pairs by chance.
        if partner is neighbours:
            changes = np.bincount(rows.subjects[order], np.diff(trials[order], prepend=-1) != 0)
            disagree |= changes < 1.5 * np.bincount(rows.subjects, ~_seen_before(trials))
            disagree |= np.bincount(rows.subjects, copied) < 0.49 * sizes
        for subject in np.flatnonzero(
            ~disagree & (evidence > beyond_chance - 5 * (partner is marks))
        ):
            yield np.flatnonzero(copied & (rows.subjects == subject))
    for positions in _repeated_runs(trials[order], rows.surprise[order]):
        yield order[positions]
    # Sorted or shuffled, a copy still shows: every trial comes an even number of times.
    times = np.bincount(trials)[trials]
    for own in study.subjects.values():
        if (copies := np.gcd.reduce(times[own])) > 1:
            outcomes = numbered(rows.cells[own], rows.answers[own]).max() + 1
            if (outcomes - len(np.unique(rows.cells[own]))) * np.log(copies) > beyond_chance:
                yield own[len(own) // copies :]


def _seen_before(numbers: np.ndarray) -> np.ndarray:
    """Which of the numbers from `numbered` have come already. A new one is the highest so far."""
    return np.diff(np.maximum.accumulate(numbers), prepend=-1) == 0


def _alike(study: Study, subjects: Array, conditions: Array) -> Array:
    """The trials' conditions or, if those seldom recur, bins of about 20 trials a subject."""
    few_positions = numbered(subjects, study.stimulus[0]).max() < 25 * len(study.subjects)
    if few_positions or len(conditions) >= 4 * (numbered(subjects, conditions).max() + 1):
        return conditions
    mean = pd.Series(np.nanmean(study.stimulus, axis=0))
    return mean.groupby(subjects).rank(method="min").to_numpy() // 20


def _repeated_runs(trials: Array, surprise: Array) -> Iterator[np.ndarray]:
    """The positions of stretches that repeat an earlier one, where chance cannot explain it."""
    # Answers that were sorted, or given as counts, come in blocks. Each is one piece of evidence.
    starts = np.flatnonzero(np.diff(trials, prepend=-1))
    ends = np.append(starts[1:], len(trials))
    blocks = numbered(trials[starts], ends - starts)
    if len(blocks) < 2 * RUN:
        return
    runs = numbered(*np.lib.stride_tricks.sliding_window_view(blocks, RUN).T)
    # How far back each run last came, or 0.
    order, lags = np.argsort(runs, kind="stable"), np.zeros_like(runs)
    lags[order[1:]] = np.diff(order) * (np.diff(runs[order]) == 0)
    for lag, _ in Counter(lags[lags >= RUN].tolist()).most_common(5):
        same = blocks[lag:] == blocks[:-lag]
        stretch = np.cumsum(~same)
        evidence = np.bincount(stretch, same * surprise[starts[lag:]])
        found = lag + np.flatnonzero(same & (stretch == evidence.argmax()))
        if evidence.max() > _beyond_chance(len(trials)) and len(found) >= RUN:
            yield np.arange(starts[found[0]], ends[found[-1]])


def _beyond_chance(tries: int) -> float:
    """Minus the log probability of something that so many tries would hardly ever give."""
    return 12 + np.log(tries)

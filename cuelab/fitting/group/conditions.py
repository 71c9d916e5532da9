"""Differences between conditions, for each subject and for the group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import numpy as np
from scipy.special import stdtrit

from cuelab.fitting.curves.interval import Interval

#: With more conditions than this, each is set against the first alone.
MOST_FOR_EVERY_PAIR = 5

Ends = tuple[float | None, float | None, float | None]


class Estimated(Protocol):
    """A value and its 95% interval, with ``None`` for whatever the data do not determine."""

    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


@dataclass(frozen=True)
class Difference:
    """A parameter in the `second` condition minus the same in the `first`, with a 95% interval."""

    #: ``None`` for the group.
    subject: str | None
    #: Empty for the curves of `optimality`.
    model: str
    parameter: str
    first: str
    second: str
    #: ``None`` if the data do not determine it, and for an end that they do not bound.
    value: float | None
    low: float | None
    high: float | None
    #: How many subjects it rests on.
    n_subjects: int = 1
    #: "within" one subject; Student's "paired"; Welch's "unpaired"; or between two means of a
    #: hierarchical fit, "paired populations", or "populations" if no subject is in both.
    method: str = "within"

    def covers(self, value: float) -> bool:
        """Whether `value` lies in the interval."""
        return value in Interval(self.value, self.low, self.high)


def pairs(conditions: Sequence[str]) -> list[tuple[str, str]]:
    """The conditions that are set against each other."""
    every = combinations(conditions, 2)
    few = len(conditions) <= MOST_FOR_EVERY_PAIR
    return [pair for pair in every if few or pair[0] == conditions[0]]


def differences(
    model: str,
    parameter: str,
    estimates: Mapping[str, Mapping[str, Estimated]],
    conditions: Sequence[str],
    known: Iterable[Difference] = (),
) -> list[Difference]:
    """One parameter's differences, from its `estimates` by subject and then by condition.

    A subject's estimates are taken to be independent, unless their difference is `known` already.
    """
    given = {(each.subject, each.first, each.second): each for each in known}
    found = []
    for first, second in pairs(conditions):
        within = [
            given.get((subject, first, second))
            or Difference(subject, model, parameter, first, second, *apart(own[first], own[second]))
            for subject, own in estimates.items()
            if first in own and second in own
        ]
        found += within
        before, after = (
            [own[name].value for own in estimates.values() if name in own and other not in own]
            for name, other in [(first, second), (second, first)]
        )
        # The design chooses the method, so that what was undetermined cannot.
        if len(within) >= min(len(before), len(after)):
            method, samples = "paired", [np.array([each.value for each in within], float)]
        else:
            method, samples = "unpaired", [-np.array(before, float), np.array(after, float)]
        if sum(map(len, samples)) > 1:
            samples = [sample[~np.isnan(sample)] for sample in samples]
            ends, count = _summed_means(samples), sum(map(len, samples))
            found.append(Difference(None, model, parameter, first, second, *ends, count, method))
    return found


def apart(first: Estimated, second: Estimated, correlation: float = 0.0) -> Ends:
    """The difference of two estimates, whose errors have that `correlation`.

    Each end adds, in squares, the two margins that lead towards it. So an interval that is lopsided
    stays so, as it must for a spread, or a probability near a limit.

    >>> apart(Interval(10, 6, 13), Interval(12, 8, 15))
    (2, -3.0, 7.0)
    """
    (a, b), (a_low, b_low), (a_high, b_high) = (
        np.array([getattr(first, name), getattr(second, name)], float)
        for name in ("value", "low", "high")
    )
    if first.value is None or second.value is None:
        # With no best value to measure margins from, only the bounds themselves are known.
        return None, _known(b_low - a_high), _known(b_high - a_low)
    x, y = np.array([[b - b_low, b_high - b], [a_high - a, a - a_low]])
    margins = np.hypot(x - correlation * y, np.sqrt(max(1 - correlation**2, 0)) * y)
    low, high = b - a + margins * [-1, 1]
    return second.value - first.value, _known(low), _known(high)


def _summed_means(samples: Sequence[np.ndarray]) -> Ends:
    """The sum of independent samples' means, with Welch's degrees of freedom."""
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        return None, None, None
    total = float(sum(sample.mean() for sample in samples))
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    if not variances.any():  # all at one limit, which says nothing of their spread
        return total, None, None
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))
    return total, total - margin, total + margin


def _known(end: float) -> float | None:
    return float(end) if np.isfinite(end) else None


def difference_tables(found: Iterable[Difference]) -> list[tuple[str, list[str], list[list[str]]]]:
    """A heading, a header and rows for each subject who has differences, and then for the group."""
    groups: dict[str | None, list[Difference]] = defaultdict(list)
    for each in found:
        groups[each.subject].append(each)
    tables = []
    for subject in sorted(groups, key=lambda subject: subject is None):
        header = ["model", "parameter", "conditions", "difference (95% interval)", "subjects"]
        rows = [
            [
                each.model,
                each.parameter,
                " - ".join(f"({x})" if "-" in x else x for x in (each.second, each.first)),
                _in_words(each),
                f"{each.n_subjects}, {each.method}",
            ]
            for each in groups[subject]
        ]
        shown = slice(0 if rows[0][0] else 1, None if subject is None else -1)
        whose = "The group" if subject is None else f"Subject {subject}"
        heading = f"{whose}: differences between conditions"
        tables.append((heading, header[shown], [row[shown] for row in rows]))
    return tables


def _in_words(difference: Difference) -> str:
    value, low, high = difference.value, difference.low, difference.high
    if value is not None and low is not None and high is not None:
        return str(Interval(value, low, high))
    if low is not None and high is not None:
        bounds = f" ({low:z.3g} to {high:z.3g})"
    else:
        bounds = "" if low is None and high is None else f" ({Interval(None, low, high)})"
    return ("undetermined" if value is None else f"{value:z.3g}") + bounds

"""The lengths that a subject's data show. The noises may be far smaller than the positions."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.buttons import quantile, robust_sd
from cuelab.fitting.subject import Subject

#: No length counts as less than this fraction of the positions' spread.
LEAST = 1e-5


class Spread(NamedTuple):
    """Robust standard deviations of some continuous reports."""

    #: Round their own stimuli.
    errors: float
    #: Round the best linear function of both stimuli, which allows for a prior and for fusion.
    residuals: float


class Sizes(NamedTuple):
    #: By cue and level, where there are enough continuous reports.
    spreads: dict[tuple[int, int], Spread]
    #: The size of the conflict on each distinct trial that has one, in order.
    conflicts: Array
    #: The shortest length that the design or the reports show.
    finest: float


@lru_cache(maxsize=1)
def sizes_of(subject: Subject) -> Sizes:
    least = LEAST * subject.scale
    spreads = {}
    for cue, levels in enumerate(subject.levels):
        for level in range(len(levels)):
            chosen = np.flatnonzero(~np.isnan(subject.report[cue]) & (subject.level[cue] == level))
            rows = np.repeat(chosen, subject.count[chosen].astype(int))
            if len(rows) >= 5:
                own, other = subject.stimulus[cue, rows], subject.stimulus[1 - cue, rows]
                found = _spread(subject.report[cue, rows], own, other)
                spreads[cue, level] = Spread(*np.maximum(found, least))
    conflicts = abs(subject.stimulus[0] - subject.stimulus[1])
    conflicts = np.sort(conflicts[conflicts > least])
    # A button or a choice tells most about the noise when its stimulus is near an edge.
    margins = np.fmin(abs(subject.stimulus - subject.low), abs(subject.high - subject.stimulus))
    margins = margins[np.isfinite(margins) & (margins > least)]
    lengths = [quantile(x, 0.1) for x in (conflicts, margins) if len(x)]
    finest = np.min([subject.scale, *lengths, *map(min, spreads.values())])
    return Sizes(spreads, conflicts, float(finest))


def _spread(reports: Array, own: Array, other: Array) -> Spread:
    errors = reports - own
    terms = np.column_stack([np.ones(len(own)), own - own.mean(), np.nan_to_num(other - own)])
    residuals = errors - np.median(errors)
    # Refitting to the closer reports sheds guesses and strays, and needs some reports to spare.
    for _ in range(3 if len(errors) >= 20 else 0):
        close = abs(residuals) <= quantile(abs(residuals), 0.7)
        residuals = errors - terms @ np.linalg.lstsq(terms[close], errors[close], rcond=None)[0]
    return Spread(robust_sd(errors), robust_sd(residuals))

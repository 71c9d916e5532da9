"""Is each report something that the subject did, once?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cuelab.core.checks import Array
from cuelab.core.text import counted
from cuelab.fitting.buttons import grid_step, robust_sd
from cuelab.fitting.screening.lines import FEWEST
from cuelab.fitting.screening.study import (
    CERTAIN,
    SLIGHT,
    Remark,
    Study,
    distinct,
    exceeds,
    filled,
    is_code,
)


def codes_for_missed(study: Study) -> Iterator[str]:
    """A report far from all others, or one value that comes whatever the stimulus was."""
    for cue, column, given in study.reported():
        written = study.written(column)
        for find in (_far_reports, _spike):
            for value, sign in find(study, cue, written):
                at = written[given] == value
                finding = (
                    f"{column} is {value:zg} on {counted(int(at.sum()), 'trial')}, {sign}. If that "
                    f"is a missed response or a slip, give --code report:{value:zg}=blank"
                )
                # A few among the stimuli, as when a pointer is left where it starts, act as lapses.
                among = (
                    np.nanmin(study.stimulus)
                    < study.report[cue, given][at][0]
                    < np.nanmax(study.stimulus)
                )
                yield Remark(finding) if among and at.mean() < SLIGHT else finding


def _far_reports(study: Study, cue: int, written: Array) -> Iterator[tuple[float, str]]:
    reports = study.report[cue]
    coded = is_code(written) & ~np.isnan(reports)
    values = distinct(np.append(reports[~coded], study.stimulus))
    if len(values) < 3 or (len(filled(reports)) < FEWEST and not coded.any()):
        return
    # The body of the data ends where a gap is several times as wide as all that is inside it.
    few = max(1, min(len(values) // 10, len(values) // 100 + 3))
    low, high = few, max(few + 1, len(values) - 1 - few)
    low = min(low, int(values.searchsorted(np.nanmin(study.stimulus))))
    high = max(high, int(values.searchsorted(np.nanmax(study.stimulus))))
    for _ in range(few):
        reach = 3 * (values[high] - values[low])
        low -= low > 0 and values[low] - values[low - 1] <= reach
        high += high + 1 < len(values) and values[high + 1] - values[high] <= reach
    gaps = np.fmax(values[low] - reports, reports - values[high]) / (values[high] - values[low])
    period = study.table.origin.settings.wrap or np.inf
    far = (gaps > np.where(coded, 0.25, 0)) | (coded & (abs(written) > period))
    for value in written[far][:1]:
        yield value, f"far from the stimuli and other reports ({values[low]:g} to {values[high]:g})"


def _spike(study: Study, cue: int, written: Array) -> Iterator[tuple[float, str]]:
    reports, stimuli = study.continuous[cue], study.stimulus[cue]
    given = ~np.isnan(reports)
    values, counts = _commonest_first(written[given])
    if len(counts) < 10:
        return
    # Rounding, a narrow prior and a slider's ends all heap reports, but where the stimuli lead.
    for value in dict.fromkeys([*values[:3], *values[(values == 0) | (values == -1)]]):
        at = given & (written == value)
        around = counts[np.argsort(abs(values - value))[1:7]]
        if at.sum() < 5 or not exceeds(at.sum(), 2 * around.max()):
            continue
        distance = abs(reports - reports[at][0])
        others = np.flatnonzero(given & ~at)
        near = others[np.argsort(distance[others])[: max(20, min(at.sum(), len(others) // 10))]]
        apart = distance[others].min() > 0.25 * np.ptp(reports[others])
        offsets = reports[others] - reports[at][0]
        inward = int(offsets.min() > 0) - int(offsets.max() < 0)
        unrivalled = exceeds(at.sum(), 3 * counts[values != value].max())
        alone = unrivalled and not inward and at.sum() < given.sum() / 3
        if apart or _scatter(stimuli[at], stimuli[near], inward) > (-2 if alone else 2.5):
            yield value, "far more often than the values beside it"


def _commonest_first(numbers: Array) -> tuple[Array, np.ndarray]:
    """The distinct numbers, and how often each comes."""
    codes, values = pd.factorize(numbers)
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")
    return values[order], counts[order]


def _scatter(stimuli: Array, usual: Array, inward: int) -> float:
    """By how many standard errors `stimuli` are over 1.3 times as scattered as the `usual` ones.

    At an end of the reports only the `inward` direction counts, since a slider stops there.
    """
    own, others = (x - np.median(usual) for x in (stimuli, usual))
    own, others = (np.maximum(inward * x, 0) if inward else abs(x) for x in (own, others))
    error = np.sqrt(own.var() / len(own) + others.var() / len(others))
    return float((own.mean() - 1.3 * others.mean()) / (error or np.inf))


def outside_range(study: Study) -> Iterator[str]:
    """A report that no guess could give, and that would have to be explained as noise."""
    if study.assumptions is None or study.assumptions.range is None:
        return
    low, high = study.assumptions.range
    for cue, column, _ in study.reported():
        reports = study.continuous[cue]
        outside = (reports < low) | (reports > high)
        if not outside.any():
            continue
        errors = reports - study.stimulus[cue]
        # A report may be drawn towards the other cue, or towards the centre of the prior.
        pulls = np.vstack([study.stimulus, np.full_like(reports, np.nanmedian(reports))])
        beyond = np.fmax(reports - np.nanmax(pulls, axis=0), np.nanmin(pulls, axis=0) - reports)
        frame = study.table.frame
        for rows in frame.groupby(["subject", f"level_{study.cues[cue]}"]).indices.values():
            if outside[rows].any() and len(own := filled(errors[rows])) >= 10:
                stray = outside[rows] & (beyond[rows] > CERTAIN * robust_sd(own))
                for row in rows[stray][:1]:
                    yield (
                        f"{column} is {reports[row]:g} on a trial of subject "
                        f"{frame['subject'].iloc[row]}: too far from its stimuli to be noise, and "
                        f"outside --range {low:g} {high:g}, so no guess either. Widen --range, or "
                        f"give --code report:{study.written(column)[row]:g}=blank"
                    )


def copied_reports(study: Study) -> Iterator[str]:
    """One movement, entered as both reports. It would count twice, and seem to have no noise."""
    if not study.cues[1:]:
        return
    both = ~np.isnan(study.continuous).any(axis=0)
    first, second = study.continuous[:, both]
    if len(first) < 5:
        return
    # Reports that are rounded, or stopped by the slider's ends, agree by chance.
    inside = np.all([(x > x.min()) & (x < x.max()) for x in (first, second)], axis=0)
    ties = np.zeros_like(inside)
    ties[inside] = _copies(first[inside], second[inside])
    if ties.sum() < 5:
        return
    one, other = sorted(study.cues)
    if (study.column("same")[both][ties] == 1).mean() > 0.9:
        remedy = f"--where report_{other}:same=0,blank (with your name and code for same)"
    elif ties.sum() > 0.9 * inside.sum():
        remedy = f"--where report_{other}:stimulus_{one}=blank"
    else:
        remedy = f"--where report_{other}:COLUMN=VALUE, for the trials that had two movements"
    yield (
        f"report_{one} and report_{other} are identical on {ties.sum():,} of "
        f"{counted(len(first), 'trial')}, as if one movement were entered twice. Keep it only "
        f"for the cue that was pointed at; for {one}, as in {remedy}"
    )


def _copies(first: Array, second: Array) -> np.ndarray:
    """Which pairs are equal, or one the other rounded, if too many are for chance; else none."""
    step, apart = max(grid_step(first), grid_step(second)), abs(first - second)
    ties = apart <= max(0.501 * step, 1e-9 * abs(first).max(initial=0))
    next_to, further = ((~ties & (apart < (n + 0.501) * step)).sum() for n in (1, 2))
    # With motor noise under the rounding, a difference of one step is rare, and of two far rarer.
    steady = next_to > 3 * (further - next_to) + 5
    if not steady and exceeds(ties.sum(), 2.5 * next_to):
        return ties
    for decimals in range(5):
        close = apart <= 0.501 * 10.0**-decimals
        ties = close & ((first == first.round(decimals)) | (second == second.round(decimals)))
        # On a grid ten times as fine, one of the two is so round on a fifth of the trials.
        if step < 0.11 * 10.0**-decimals and exceeds(ties.sum(), 0.4 * close.sum()):
            return ties
    return np.zeros_like(ties)

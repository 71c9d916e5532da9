"""Do the cues pull on each other where the table says that they are close?

This is the only evidence about the coding of a cue that was never reported.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.screening.lines import FEWEST, line, trend
from cuelab.fitting.screening.study import CERTAIN, Study, filled


class Pairs(NamedTuple):
    """The trials with both cues."""

    stimuli: Array
    #: Each response about one cue: that cue, "report" or "choice", and the values.
    responses: list[tuple[int, str, Array]]

    @classmethod
    def of(cls, study: Study) -> "Pairs":
        both = ~np.isnan(study.stimulus).any(axis=0)
        stimuli = study.stimulus.compress(both, axis=1)
        if (
            study.assumptions is None
            or len(stimuli) < 2
            or not both.any()
            or not np.ptp(stimuli, axis=1).all()
        ):
            return cls(stimuli, [])
        responses = [
            (cue, kind, study.column(f"{kind}_{name}")[both])
            for cue, name in enumerate(study.cues)
            for kind in ("report", "choice")
        ]
        return cls(stimuli, [one for one in responses if len(filled(one[2])) >= 2 * FEWEST])

    @property
    def ends(self) -> Array:
        """Each cue's lowest and highest stimulus."""
        return np.column_stack([self.stimuli.min(axis=1), self.stimuli.max(axis=1)])

    def better_if(self, cue: int, target: Array, least_share: float) -> bool:
        """Whether the pull is much clearer with a cue's ends moved to `target`.

        It must explain `least_share` of the variance too: among thousands of trials, even the
        roughness of these pulls would be significant.
        """
        moved = self.stimuli.copy()
        moved[cue] = np.interp(moved[cue], self.ends[cue], target)
        before, after = (
            sum(_pull(x[own], x[1 - own], values, kind) for own, kind, values in self.responses)
            for x in (self.stimuli, moved)
        )
        n_responses = sum(len(filled(values)) for *_, values in self.responses)
        return after > 1.3 * before + max(CERTAIN**2 / 2, least_share * n_responses)


def turned_round(study: Study) -> Iterator[str]:
    """A cue that repels the other, and would attract it if its sign were changed."""
    pairs = Pairs.of(study)
    lines = (
        (kind, line(pairs.stimuli[cue], pairs.stimuli[1 - cue], x))
        for cue, kind, x in pairs.responses
    )
    # Cues may truly repel a little, as a surround repels a tilt, and choices show that well.
    opposed = any(
        found.own * found.other < 0 and abs(found.other) > abs(found.own) / 4 * (kind == "choice")
        for kind, found in lines
        if found
    )
    # Nobody designs cues that mostly lie on opposite sides.
    for cue in (0, 1) if opposed and np.min(np.corrcoef(pairs.stimuli)) < 0.5 else ():
        if pairs.better_if(cue, target := pairs.ends[cue, ::-1], 0.004):
            yield _finding(study, pairs, cue, target, "the opposite sign")


def on_another_scale(study: Study) -> Iterator[str]:
    """A cue that would pull much more clearly if its range were laid on the other's."""
    pairs = Pairs.of(study)
    if (
        not pairs.responses
        or np.ptp(ends := pairs.ends, axis=0).max() < np.ptp(ends, axis=1).min() / 4
    ):
        return
    # The cue that is out of step is the one that is less like the reports.
    reports = filled(study.report)
    cue = (
        int(abs(ends - np.percentile(reports, [5, 95])).sum(axis=1).argmax()) if len(reports) else 0
    )
    if pairs.better_if(cue, ends[1 - cue], 0.02):
        yield _finding(study, pairs, cue, ends[1 - cue], "another unit or origin")


def _finding(study: Study, pairs: Pairs, cue: int, target: Array, how: str) -> str:
    name, (low, high) = f"stimulus_{study.cues[cue]}", pairs.ends[cue]
    if study.logged:  # --rescale applies to the magnitudes, before any standard
        written = study.written(name)
        low, high = np.nanmin(written), np.nanmax(written)
        target = np.exp(target - pairs.ends[cue]) * [low, high]
    return (
        f"the responses show the cues acting on each other as if {name} had {how}. If so, convert "
        f"it, as in --rescale {name}:{low:g},{high:g}={target[0]:g},{target[1]:g}"
    )


def _pull(own: Array, other: Array, response: Array, kind: str) -> float:
    """The squared z of the best pull towards the other cue that fades with the conflict."""
    given = ~np.isnan(response)
    own, other, y = own[given], other[given], response[given]
    if not np.ptp(own) or not np.ptp(y) or trend(own, y) < -3:  # opposed to its own cue
        return 0.0
    reaches = min(own.std(), other.std() or np.inf) * np.array([0.1, 0.3, 0.6, 1.2, 2.5, 100])
    conflict = (other - own)[:, None]
    columns = np.column_stack([y, conflict * np.exp(-((conflict / reaches) ** 2) / 2)])
    # Only what the cue's own stimulus cannot explain counts.
    cubic = np.vander((own - own.mean()) / own.std(), 4)
    columns -= cubic @ np.linalg.lstsq(cubic, columns)[0]
    y, pulls = columns[:, 0], columns[:, 1:]
    sizes = (pulls**2).sum(axis=0) + 1e-9 * own.var() * len(y)
    # A report is pulled at most all the way.
    weights = np.clip(y @ pulls / sizes, 0, 1 if kind == "report" else None)
    explained = weights * (2 * y @ pulls - weights * sizes)
    return float(explained.max() / (y.var() + 1e-9 * response[given].var()))

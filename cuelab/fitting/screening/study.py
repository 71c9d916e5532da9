"""A trial table as the checks see it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, pdtrc

from cuelab.core.checks import Array
from cuelab.fitting.buttons import Buttons, find_buttons
from cuelab.fitting.models.interface import EXTRAS
from cuelab.fitting.reading.cells import Mask
from cuelab.fitting.reading.roles import RESPONSES, kind_of
from cuelab.fitting.screening.lines import Line, line
from cuelab.fitting.table import TrialTable

#: So many standard errors are certainty, even among hundreds of subjects and several checks.
CERTAIN = 5.0
#: What touches less than this share of the trials may be only remarked on.
SLIGHT = 0.05
#: What labs write for "none", besides 0 and −1.
_CODES = np.sort(
    [int(digit * n) for digit in "987" for n in range(2, 8)] + [99.9, 999.9, 99.99, 999.99]
)


class Remark(str):
    """A finding that is too small to change the results much. It becomes a note, not a refusal."""


@dataclass(frozen=True)
class Assumptions:
    """What a fit of reports and choices has been told."""

    buttons: Buttons = "auto"
    range: tuple[float, float] | None = None
    free: Collection[str] = ()
    fix: Mapping[str, float] = field(default_factory=dict)

    def allow(self, extra: str, cue: str) -> bool:
        """Whether the user has provided for a cue's gain or bias, so that one is no surprise."""
        name = f"{extra}_{cue}"
        return bool({extra, name} & {*self.free}) or self.fix.get(name) not in (None, EXTRAS[extra])


@dataclass(frozen=True, eq=False)
class Part:
    """The whole table, or one subject's rows."""

    subject: str | None
    rows: np.ndarray | slice
    #: Through each cue's reports.
    lines: dict[int, Line]

    @property
    def whose(self) -> str:
        """The words that start a finding."""
        return "" if self.subject is None else f"for subject {self.subject}, "

    @property
    def how(self) -> str:
        """The words that follow its remedy."""
        return self.whose and ", in a run for such subjects alone (--where)"


@dataclass(frozen=True, eq=False)
class Study:
    """Arrays are (cues, trials), with NaN for a blank."""

    table: TrialTable
    assumptions: Assumptions | None
    stimulus: Array
    report: Array

    @classmethod
    def of(cls, table: TrialTable, assumptions: Assumptions | None) -> "Study":
        stimulus, report = (
            np.array([table.frame[f"{kind}_{cue}"].to_numpy(float) for cue in table.cues])
            for kind in ("stimulus", "report")
        )
        used = ~np.isnan(stimulus) & (assumptions is not None)
        return cls(table, assumptions, stimulus, np.where(used, report, np.nan))

    @property
    def cues(self) -> tuple[str, ...]:
        return self.table.cues

    def column(self, name: str) -> Array:
        return self._numbers[name]

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        frame, kinds = self.table.frame, ("stimulus", *RESPONSES)
        return {name: frame[name].to_numpy(float) for name in frame if kind_of(name) in kinds}

    def written(self, name: str) -> Array:
        """A column as the file had it, before any rescaling, standard or wrapping."""
        written = self.table.origin.written
        if name not in written:
            return self.column(name)
        return written[name].reindex(self.table.frame.index).to_numpy(float)

    def other(self, cue: int) -> Array:
        """The other cue's stimuli."""
        return self.stimulus[1 - cue] if self.cues[1:] else np.full(self.stimulus.shape[1], np.nan)

    def reported(self) -> Iterator[tuple[int, str, Mask]]:
        """Each cue that has reports: its index, their column, and the trials."""
        for index, cue in enumerate(self.cues):
            if (given := ~np.isnan(self.report[index])).any():
                yield index, f"report_{cue}", given

    @cached_property
    def subjects(self) -> dict[str, np.ndarray]:
        """Each subject's rows."""
        return rows_by(self.table.frame["subject"])

    @cached_property
    def buttons(self) -> dict[str, dict[int, Array]]:
        """Each subject's buttons, by cue."""
        named = self.assumptions.buttons if self.assumptions else None
        # Whether reports are buttons must not depend on the scale, or scales could not be compared.
        if self.logged and isinstance(named, str) and any(self.unlogged.buttons.values()):
            return {
                subject: {cue: np.log(values) for cue, values in own.items()}
                for subject, own in self.unlogged.buttons.items()
            }
        return find_buttons(self.stimulus, self.report, self.subjects, named)

    @property
    def logged(self) -> bool:
        return self.table.scale == "log"

    @cached_property
    def unlogged(self) -> "Study":
        """A study on a log scale, as magnitudes again. Rounding and codes show best in those."""
        origin, assumed = self.table.origin, self.assumptions
        origin = replace(origin, settings=replace(origin.settings, scale="linear"))
        if assumed and not isinstance(assumed.buttons, str | None):
            assumed = replace(assumed, buttons=_magnitudes(np.array(assumed.buttons)).tolist())
        table = replace(self.table, origin=origin)
        return Study(table, assumed, _magnitudes(self.stimulus), _magnitudes(self.report))

    @cached_property
    def continuous(self) -> Array:
        """The reports that are not buttons."""
        report = self.report.copy()
        for subject, pressed in self.buttons.items():
            for cue in pressed:
                report[cue, self.subjects[subject]] = np.nan
        return report

    @cached_property
    def parts(self) -> list[Part]:
        """The whole table, and then each of several subjects."""
        named = self.subjects.items() if len(self.subjects) > 1 else ()
        others = [self.other(cue) for cue in range(len(self.cues))]
        parts = []
        for name, rows in [(None, slice(None)), *named]:
            arrays = zip(self.stimulus, others, self.report, strict=True)
            lines = {cue: line(*(x[rows] for x in own)) for cue, own in enumerate(arrays)}
            parts.append(Part(name, rows, {cue: found for cue, found in lines.items() if found}))
        return parts


def _magnitudes(logs: Array) -> Array:
    """To eleven figures, so that a whole number is whole again."""
    powers = 10.0 ** (10 - np.floor(logs / np.log(10)))
    return np.rint(np.exp(logs) * powers) / powers


def is_code(written: Array) -> Mask:
    """Which numbers look like 999 or −999."""
    size = abs(written)
    return _CODES.take(_CODES.searchsorted(size), mode="clip") == size


def filled(values: Array) -> Array:
    return values[~np.isnan(values)]


def distinct(values: Array) -> Array:
    return np.sort(pd.unique(filled(values)))


def exceeds(count: float, expected: float) -> bool:
    """Whether a count is certainly more than chance gives, if about so many are `expected`."""
    return bool(count > 0 and pdtrc(count - 1, expected + 1) < ndtr(-CERTAIN))


def numbered(*columns: object) -> np.ndarray:
    """A number from 0 for each distinct row of `columns`, in the order in which they first come."""
    codes = np.zeros((), np.int64)
    for column in columns:
        own, values = pd.factorize(column)  # a blank is −1
        if codes.max(initial=0) > 2**31:  # or the product could overflow
            codes = pd.factorize(codes)[0]
        codes = codes * (len(values) + 1) + own + 1
    return pd.factorize(codes)[0]


def rows_by(labels: pd.Series, *, sort: bool = False) -> dict[str, np.ndarray]:
    """The rows that have each label."""
    codes, names = pd.factorize(labels.array, sort=sort)
    _, *rows = np.split(np.argsort(codes, kind="stable"), np.bincount(codes + 1).cumsum()[:-1])
    return dict(zip(names, rows, strict=True))

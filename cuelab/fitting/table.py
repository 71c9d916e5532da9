"""The trial table: one row per trial, with the same columns whatever file it came from."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cuelab.core import checks
from cuelab.core.text import counted
from cuelab.fitting.reading import coding, conditions
from cuelab.fitting.reading.angles import seam
from cuelab.fitting.reading.cells import Column
from cuelab.fitting.reading.formats import read_sheet
from cuelab.fitting.reading.joining import given, join, marks, no_longer_ignored, other_columns
from cuelab.fitting.reading.roles import RESPONSES, kind_of
from cuelab.fitting.reading.settings import CHECKS, Settings, listing, plain_name
from cuelab.fitting.reading.sheets import from_frame, require_few_rows
from cuelab.fitting.reading.trials import Trials, extract

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

LEFT_OUT = {
    "not_trials": ("row", "with no stimulus (not trials)"),
    "totals": ("row", "of totals or averages (not trials)"),
    "unselected": ("row", "that --where did not select"),
    "unanswered": ("trial", "with no response"),
    "blank_responses": ("blank response", "from trials whose other responses still count"),
    "responses_to_absent_cues": ("response", "about a cue that was absent"),
}


@dataclass(frozen=True, eq=False)
class Origin:
    """What the screening needs to know of a table's files. The index is that of its frame."""

    settings: Settings = field(default_factory=Settings)
    #: The file of each trial.
    files: pd.Series = field(default_factory=pd.Series)
    #: The columns that were ignored, as text.
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: The stimuli and reports before any rescaling, standard or wrapping.
    written: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: A hash of each trial's cells in the columns that were ignored, such as its number and time.
    marks: pd.Series = field(default_factory=pd.Series)
    #: Whether a column names the subjects.
    subjects_named: bool = True
    #: The files' names, as they were given.
    paths: tuple[str, ...] = ()
    #: Each trial's label in each of the columns of conditions, as categories in order.
    factors: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True, eq=False)
class TrialTable:
    """Trials that have been read and checked.

    Attributes
    ----------
    frame
        A row per trial, each with a stimulus and a response. It always has ``subject`` (text;
        ``"1"`` if none was named), ``choice``, ``same`` and ``correct``, and for each cue
        ``stimulus_<cue>``, ``level_<cue>`` (text; empty if there is none), ``report_<cue>`` and
        ``choice_<cue>``. Numbers are floats, with NaN for a blank. If it was read `by` a column, it
        also has ``condition`` (text). On a log `scale`, stimuli and reports are natural logarithms.
    cues
        The names of the one or two cues, in lower case.
    left_out
        How many were left out of each kind: ``not_trials``, ``totals``, ``unselected`` and
        ``unanswered`` rows; ``blank_responses``, and ``responses_to_absent_cues``.
    notes
        Anything else that the reader of the results should know about the files.
    accepted
        The screening's checks that are waived.
    """

    frame: pd.DataFrame
    cues: tuple[str, ...]
    left_out: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()
    origin: Origin = field(default_factory=Origin, repr=False)

    @property
    def scale(self) -> str:
        """Either "linear" or "log"."""
        return self.origin.settings.scale

    @property
    def condition_names(self) -> tuple[str, ...]:
        """The conditions in order; none, unless the table was read `by` a column."""
        factors = self.origin.factors
        return conditions.crossed(factors.loc[self.frame.index])[1] if len(factors) else ()

    def summary(self) -> list[str]:
        """What was read and what was left out, in sentences. Names in them are not escaped."""
        frame = self.frame
        responses = [
            name for name in frame if kind_of(name) in RESPONSES and given(frame, name).any()
        ]
        subjects = counted(frame.subject.nunique(), "subject")
        lines = [
            f"Read {counted(len(frame), 'trial')} of {subjects}. "
            f"Cues: {', '.join(self.cues)}. Responses: {', '.join(responses)}."
        ]
        lines += [
            f"Left out {counted(self.left_out[kind], noun)} {why}."
            for kind, (noun, why) in LEFT_OUT.items()
            if self.left_out.get(kind)
        ]
        if names := self.condition_names:
            sizes = frame["condition"].value_counts()
            listed = "; ".join(f"{name} ({counted(sizes[name], 'trial')})" for name in names)
            lines.append(f"Conditions, by {listing(self.origin.factors)}: {listed}.")
        if self.scale == "log":
            divided = ", divided by the standard" * (self.origin.settings.standard is not None)
            lines.append(
                f"The scale is logarithmic: a stimulus or a report is the natural log of a "
                f"magnitude{divided}. A spread or a step of 0.1 is about 10%."
            )
        waived = [f"Checks waived: {', '.join(self.accepted)}."] if self.accepted else []
        return [*lines, *self.notes, *waived]


def read_trials(
    source: Source | Sequence[Source] | TrialTable,
    *,
    columns: Mapping[str, str | int] | None = None,
    codes: Mapping[str, Mapping[Any, Any]] | None = None,
    where: Mapping[Any, Any] | None = None,
    when: Mapping[str, Mapping[Any, Any]] | None = None,
    standard: float | str | Mapping[str, float | str] | None = None,
    cues: Sequence[str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    pool: bool = False,
    rescale: Mapping[str, Sequence[Sequence[float]]] | None = None,
    wrap: float | None = None,
    accept: str | Sequence[str] = (),
    by: str | Sequence[str] | None = None,
    scale: str | None = None,
) -> TrialTable:
    """Read trials from delimited text, Excel, MATLAB or JSON, or from a DataFrame.

    What cannot be read for certain raises ``ValueError`` with the file, row, column and value.
    Messages name the command's options; ``--column`` is `columns` here, and ``--code`` is `codes`.

    Parameters
    ----------
    source
        A path or a DataFrame, or a list of them. Of several with no ``subject`` column, each is
        one subject. A `TrialTable` is returned as it is, but for `accept`, `by` and `scale`.
    columns
        Your name for a column, or its number from 1: ``{"stimulus_sound": "audPos"}``.
    codes
        What your codes mean: ``{"choice": {"f": 0, "j": 1}, "stimulus": {999: None}}``. A kind of
        column, such as ``stimulus``, stands for that of each cue.
    where
        Keep only rows with these values in your columns: ``{"block": ["main", "extra"]}``.
    when
        Use a column only on such rows: ``{"stimulus_visual": {"modality": [1, 3]}}``.
    standard
        A number, or the name of your column, to subtract from stimuli and reports; or one per cue.
    cues
        The cues' names, if other columns also start with ``stimulus_`` or files lack a cue.
    sheet
        The Excel sheet or MATLAB variable, if several could hold trials.
    decimal
        ``"."`` or ``","``, if no cell settles what ``1,234`` means.
    encoding
        Of text that is neither Unicode nor Windows-1252.
    pool
        Treat all the trials as one subject's.
    rescale
        Two of your values, then what they mean: ``{"report": [(0, 100), (-45, 45)]}``.
    wrap
        The period of angles. With 360, they are put within ±180, after `rescale` and `standard`.
    accept
        Checks that `fit` and `optimality` are to waive, by the names that their refusals give.
    by
        Your column of conditions, or several to cross. ``codes={"condition": ...}`` renames them.
    scale
        ``"log"`` takes the natural logarithms of stimuli and reports, and `standard` then divides.

    Examples
    --------
    >>> mine = pd.DataFrame({"angle": [-2, 0, 3, None], "key": ["left", "None", "right", "space"]})
    >>> table = read_trials(mine, columns={"stimulus_tilt": "angle", "choice": "key"})
    >>> print(*table.summary(), sep="\\n")
    Read 2 trials of 1 subject. Cues: tilt. Responses: choice.
    Left out 1 row with no stimulus (not trials).
    Left out 1 trial with no response.
    """
    settings = Settings(
        columns=columns or {},
        codes=codes or {},
        where=where or {},
        when=when or {},
        standard=standard,
        cues=cues or (),
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        pool=pool,
        rescale=rescale or {},
        wrap=wrap,
        by=() if by is None else by,
        scale="linear" if scale is None else scale,
    )
    named = [accept] if isinstance(accept, str) else accept
    accepted = tuple(dict.fromkeys(checks.one_of("accept", name, CHECKS) for name in named))
    if isinstance(source, TrialTable):
        if settings != Settings(by=settings.by, scale=settings.scale):
            raise ValueError(
                "a TrialTable has been read already; to apply options, pass its .frame"
            )
        if scale not in (None, source.scale):
            source = _logged(source)
        if settings.by:
            source = _regrouped(source, settings.by)
        more = tuple(name for name in accepted if name not in source.accepted)
        return replace(source, accepted=source.accepted + more) if more else source
    parts: dict[str, Trials] = {}
    sources = _named_sources(source)
    for name, one in sources.items():
        is_frame = isinstance(one, pd.DataFrame)
        label = "the table" if name == "1" else f"table {name}"
        parts[name] = extract(
            from_frame(label, one) if is_frame else read_sheet(one, settings), settings
        )
        n_trials = sum(len(part.rows) for part in parts.values())
        require_few_rows("the files together", n_trials)
    frame, found, notes, subjects_named = join(parts, settings)
    left_out = {kind: sum(part.left_out[kind] for part in parts.values()) for kind in LEFT_OUT}
    sizes = [len(part.rows) for part in parts.values()]
    files = pd.Series(pd.Categorical(list(parts)).repeat(sizes))
    written = pd.concat([pd.DataFrame(part.written) for part in parts.values()], ignore_index=True)
    paths = tuple(os.fspath(one) for one in sources.values() if not isinstance(one, pd.DataFrame))
    others = other_columns(parts)
    origin = Origin(settings, files, others, written, marks(parts), subjects_named, paths)
    table = TrialTable(frame, found, left_out, tuple(notes), accepted, origin)
    _check_options_apply(parts, settings)
    _check_subjects(table.frame)
    if standard is None:
        _check_both_sides(table)
    labels = {
        name: np.concatenate([part.conditions[name] for part in parts.values()])
        for name in settings.by
    }
    return _with_conditions(table, labels) if labels else table


def _with_conditions(table: TrialTable, labels: Mapping[str, np.ndarray]) -> TrialTable:
    factors = pd.DataFrame(
        {name: conditions.factor(own) for name, own in labels.items()}, table.frame.index
    )
    settings = replace(table.origin.settings, by=list(labels))
    return replace(
        table,
        frame=table.frame.assign(condition=conditions.crossed(factors)[0]),
        origin=replace(table.origin, settings=settings, factors=factors),
    )


def _regrouped(table: TrialTable, by: Sequence[str]) -> TrialTable:
    """A table that was read already, with the conditions in columns that it has kept."""
    origin, frame = table.origin, table.frame
    if [*map(plain_name, by)] == [*map(plain_name, origin.settings.by)]:
        return table
    kept: dict[str, pd.Series] = {}
    for name, column in (*origin.factors.items(), *origin.others.items(), *frame.items()):
        # Files may spell a column's name differently.
        own = column.reindex(frame.index).astype(object)
        kept[plain_name(name)] = kept.get(plain_name(name), own).combine_first(own)
    sheet = from_frame("the table as it was read", pd.DataFrame(kept))
    every, codes = np.ones(len(frame), bool), coding.codes_for("condition", origin.settings)
    labels = {x: conditions.labels_of(Column(sheet, sheet.find(x)), every, codes) for x in by}
    notes = no_longer_ignored(table.notes, [*map(plain_name, by)])
    return _with_conditions(replace(table, notes=notes), labels)


def _logged(table: TrialTable) -> TrialTable:
    """A table that was read already, on a log scale."""
    origin = table.origin
    if table.scale == "log" or origin.settings.standard is not None:
        raise ValueError("this TrialTable was read on another scale; give scale to read_trials")
    numeric = [name for name in table.frame if kind_of(name) in ("stimulus", "report")]
    sheet = from_frame("the table as it was read", table.frame[numeric])
    columns = {name: Column(sheet, position) for position, name in enumerate(numeric)}
    every = np.ones(len(table.frame), bool)
    logs = coding.numbers(sheet, columns, Settings(scale="log"), every)[1]
    origin = replace(origin, settings=replace(origin.settings, scale="log"))
    table = replace(table, frame=table.frame.assign(**logs), origin=origin)
    _check_both_sides(table)
    return table


def _named_sources(source: Any) -> dict[str, Source]:
    """Each source under a name for its subject, in case it has none."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(s, str | os.PathLike | pd.DataFrame) for s in sources):
        raise ValueError(
            f"source must be a path, a DataFrame or a list of them, got {listing([source])}"
        )
    paths = {i: Path(s) for i, s in enumerate(sources) if not isinstance(s, pd.DataFrame)}
    for path, times in Counter(path.resolve() for path in paths.values()).items():
        if times > 1:
            raise ValueError(f"{path} is given {times} times, which would count its trials twice")
    names = [paths[i].stem if i in paths else str(i + 1) for i in range(len(sources))]
    if len({name.lower() for name in names}) < len(names):
        names = [str(paths.get(i, name)) for i, name in enumerate(names)]
    return dict(zip(names, sources, strict=True))


def _check_options_apply(parts: Mapping[str, Trials], settings: Settings) -> None:
    """An option with a misspelt name would otherwise do nothing, silently."""
    roles = dict.fromkeys(role for part in parts.values() for role in part.roles)
    per_cue = settings.standard if isinstance(settings.standard, Mapping) else ()
    stimuli = [f"stimulus_{cue}" for cue in (*settings.cues, *per_cue)]
    roles |= dict.fromkeys(["condition"] * bool(settings.by))
    for role in (*stimuli, *settings.codes, *settings.when, *settings.rescale):
        if role not in roles and role not in map(kind_of, roles) and role != "subject":
            raise ValueError(f"an option names {role}, but the columns read are {listing(roles)}")
    found = {key for part in parts.values() for key, seen in part.wanted.items() if seen}
    for column, value in sorted({key for part in parts.values() for key in part.wanted} - found):
        raise ValueError(f"--where wants {value!r} in column {column}, but no row has it")


def _check_subjects(frame: pd.DataFrame) -> None:
    spellings: dict[str, str] = {}
    for name in frame.subject.unique():
        other = spellings.setdefault(name.lower().rstrip("."), name)
        if other != name:
            raise ValueError(
                f"the subjects {other!r} and {name!r} differ only in case or a full stop. Join "
                f"them with --code subject:{name}={other}, or give one of them another name"
            )


def _check_both_sides(table: TrialTable) -> None:
    """A choice is about the sign of a stimulus, so a standard must have been subtracted."""
    for role, cues in {"choice": table.cues, **{f"choice_{c}": [c] for c in table.cues}}.items():
        if not (asked := given(table.frame, role)).any():
            continue
        if table.scale == "log":
            raise ValueError(
                f"with --scale log, {role} says whether a magnitude was above a standard. Give it, "
                "as in --standard NUMBER or --standard COLUMN; or --standard 1, if the stimuli are "
                "ratios already"
            )
        stimuli = np.array([table.frame[f"stimulus_{cue}"].to_numpy(float)[asked] for cue in cues])
        lows, highs = np.fmin.reduce(stimuli, axis=1), np.fmax.reduce(stimuli, axis=1)
        low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
        if (low >= 0 or high <= 0) and (lows < highs).any():
            raise ValueError(
                seam(f"stimulus_{cues[0]}", stimuli)
                or f"the stimuli for {role} all lie on one side of zero ({low:g} to {high:g}), "
                "but a choice says whether the stimulus was above zero. Give the standard that "
                "they were compared with, as in --standard NUMBER or --standard COLUMN. If the "
                "answers are right and wrong, give them as --column correct=NAME"
            )

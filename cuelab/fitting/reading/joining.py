"""Several sheets' trials as one frame, with a subject for each."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from cuelab.core.text import counted
from cuelab.fitting.reading import cells, coding
from cuelab.fitting.reading.cells import Column, Mask
from cuelab.fitting.reading.people import PREFERRED, names_a_person
from cuelab.fitting.reading.roles import kind_of
from cuelab.fitting.reading.settings import KINDS, Settings, listing, plain_name
from cuelab.fitting.reading.trials import Trials

#: What stands for a name in a column that names nobody. Gorilla writes the second.
NAMELESS = {"", "BLINDED"}
#: A column with more values than this cannot be telling people or intervals apart.
MOST_GROUPS = 20_000
MOST_MARKS = 5


def join(
    parts: Mapping[str, Trials], settings: Settings
) -> tuple[pd.DataFrame, tuple[str, ...], list[str], bool]:
    """The trial table's frame and cues, notes on them, and whether a column named the subjects."""
    first_name, first = next(iter(parts.items()))
    cues = tuple(settings.cues or first.cues)
    names = [*(f"{kind}_{cue}" for kind in KINDS for cue in cues), "choice", "same", "correct"]
    notes = [note for part in parts.values() for note in part.notes]
    subjects, used = _subjects(parts, settings, notes)
    frames = []
    for name, part in parts.items():
        if not settings.cues and set(part.cues) != set(cues):
            raise ValueError(
                f"{first_name} has the cues {listing(cues)}, but {name} has {listing(part.cues)}. "
                "If a cue was absent from a whole file, name both with --cues"
            )
        blanks = {role: "" if kind_of(role) == "level" else np.nan for role in names}
        frames.append(pd.DataFrame({"subject": subjects[name]} | blanks | part.columns))
    frame = pd.concat(frames, ignore_index=True)
    for cue in cues:
        levels = np.asarray(frame[f"level_{cue}"])[given(frame, f"stimulus_{cue}")] == ""
        if levels.any() and not levels.all():
            notes.append(
                f"level_{cue} is blank on {counted(int(levels.sum()), 'trial')} with that cue, "
                "which count as one more level."
            )
    notes += _on_ignored(_ignored(parts, settings, used))
    return frame, cues, list(dict.fromkeys(notes)), bool(used)


def given(frame: pd.DataFrame, name: str) -> Mask:
    """Which trials have a value in a column."""
    return ~pd.isna(frame[name].to_numpy())


def other_columns(parts: Mapping[str, Trials]) -> pd.DataFrame:
    """The columns with no role that sort the trials into groups, as categories of text."""
    frames = []
    for part in parts.values():
        frame = {}
        for name, column in part.others.items():
            if name != "subject" and len(column.values) <= MOST_GROUPS:
                codes, labels = pd.factorize(np.array([*map(cells.as_text, column.values)], object))
                groups = pd.Categorical.from_codes(codes[column.index[part.rows]], labels)
                frame[column.name] = groups
        frames.append(pd.DataFrame(frame, index=range(len(part.rows))))
    return pd.concat(frames, ignore_index=True)


def marks(parts: Mapping[str, Trials]) -> pd.Series:
    """A hash of each trial's cells in the ignored columns that have many different values."""
    hashes = []
    for part in parts.values():
        total = np.zeros(len(part.rows), np.uint64)
        varied = [x for x in part.others.values() if len(x.values) > len(x.index) / 4 + 2]
        for column in varied[:MOST_MARKS]:
            own = np.fromiter((hash(str(cell)) for cell in column.values), np.int64)
            total = 31 * total + own.view(np.uint64)[column.index[part.rows]]
        hashes.append(total)
    return pd.Series(np.concatenate(hashes))


def no_longer_ignored(notes: Sequence[str], names: Collection[str]) -> tuple[str, ...]:
    """The `notes` of `join`, once the columns with these plain `names` have been put to use."""
    kept = []
    for note in notes:
        if listed := re.fullmatch(r"Ignored the columns? (.*)\.", note):
            kept += _on_ignored([x for x in listed[1].split(", ") if plain_name(x) not in names])
        else:
            kept.append(note)
    return tuple(kept)


def _on_ignored(names: Sequence[str]) -> list[str]:
    return [f"Ignored the {'columns' if names[1:] else 'column'} {listing(names)}."] * bool(names)


def _ignored(parts: Mapping[str, Trials], settings: Settings, used: set[str]) -> list[str]:
    standard = settings.standard
    standards = standard.values() if isinstance(standard, Mapping) else [standard]
    conditions = [name for rows in (settings.where, *settings.when.values()) for name in rows]
    used = used | set(map(plain_name, [*standards, *conditions]))
    names = dict.fromkeys(name for part in parts.values() for name in part.ignored)
    return [name for name in names if plain_name(name) not in used]


def _subjects(
    parts: Mapping[str, Trials], settings: Settings, notes: list[str]
) -> tuple[dict[str, np.ndarray | str], set[str]]:
    """Each part's subjects, and the plain names of the columns that gave them."""
    if settings.pool:
        return dict.fromkeys(parts, "1"), set()
    candidates = {name: _candidates(part, settings) for name, part in parts.items()}
    people: dict[str, set[str]] = defaultdict(set)
    for columns in candidates.values():
        for title, column in columns.items():
            people[title] |= _names_in(column)

    def preference(title: str) -> tuple[bool, bool, int]:
        # A column that is the same for everybody must not hide one that tells them apart.
        place = PREFERRED.index(title) if title in PREFERRED else len(PREFERRED)
        return title != "subject", len(people[title]) < 2, place

    subjects: dict[str, np.ndarray | str] = {}
    files: dict[str, list[str]] = defaultdict(list)
    used = set()
    for name, columns in candidates.items():
        if not columns:
            subjects[name] = name if len(parts) > 1 else "1"
            if len(parts) > 1:
                notes.append("Each file that names no subject is one subject; --pool joins them.")
            files[name].append(name)
            continue
        title = min(columns, key=preference)
        column, rows = columns[title], parts[name].rows
        labels = column.labels(cells.as_text)
        unnamed = np.isin(np.arange(len(labels)), rows) & (labels == "")
        coding.require(column, ~unnamed, "the trial has no subject; name one, or use --pool")
        subjects[name] = labels[rows]
        used.add(title)
        if title != "subject":
            notes.append(f"The column {column.name} names the subjects; --pool makes them one.")
        for subject in pd.unique(labels[rows]):
            files[subject].append(name)
    notes += _joined_files({subject: own for subject, own in files.items() if len(own) > 1})
    return subjects, used


def _candidates(part: Trials, settings: Settings) -> dict[str, Column]:
    """The columns that could name the subjects. NA is a name: it may be somebody's initials."""
    found = {}
    for title, column in part.others.items():
        if title == "subject" or (names_a_person(title) and "subject" not in settings.columns):
            if title != "subject":
                column.recode(coding.codes_for("subject", settings), exact=True)
            column.blank_except(np.isin(np.arange(len(column.index)), part.rows))
            if _names_in(column):
                found[title] = column
    return found


def _names_in(column: Column) -> set[str]:
    return {cells.as_text(column.values[i]) for i in pd.unique(column.index)} - NAMELESS


def _joined_files(files: Mapping[str, Sequence[str]]) -> list[str]:
    if not files:
        return []
    joined = "; ".join(f"{name} from {listing(own)}" for name, own in list(files.items())[:20])
    more = f"; and {len(files) - 20:,} more" if len(files) > 20 else ""
    return [
        f"Subjects joined from several files: {joined}{more}. If each file is another person, "
        f"blank those names, as in --code subject:{next(iter(files))}=blank."
    ]

"""Is each trial under its own subject?"""

import re
from collections.abc import Iterator

import numpy as np

from cuelab.fitting.reading.people import may_name_a_person, names_a_person
from cuelab.fitting.reading.settings import listing, plain_name
from cuelab.fitting.screening.study import Study, numbered


def several_people(study: Study) -> Iterator[str]:
    """A column that was ignored, though it looks like one of names and splits a subject."""
    frame, origin = study.table.frame, study.table.origin
    if origin.settings.pool or "subject" in origin.settings.columns:
        return
    for name, column in origin.others.reindex(frame.index).items():
        labels = [label for label in column.dropna().unique() if label]
        certain = names_a_person(plain_name(name))
        possible = not origin.subjects_named and may_name_a_person(plain_name(name), labels)
        if len(labels) < 2 or not (certain or possible):
            continue
        named = column.isin(labels).to_numpy()
        groups = numbered(frame["subject"], column)[named]
        sizes = np.unique(groups, return_counts=True)[1]
        splits = len(sizes) > frame["subject"][named].nunique()
        # A number for each trial, or for each stimulus, is not a person.
        varied = len(np.unique(numbered(groups, *study.stimulus[:, named]))) >= 2 * len(sizes)
        if splits and (certain or (varied and np.median(sizes) >= 10)):
            yield (
                f"the column {name} ({listing(labels, 3)}) may name several people, who would be "
                f"fitted as one. Keep them apart with --column {_quoted(f'subject={name}')}, or "
                "make everyone one subject with --pool"
            )


def _quoted(option: str) -> str:
    return f'"{option}"' if re.search(r"\s", option) else option

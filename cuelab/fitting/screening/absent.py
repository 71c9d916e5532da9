"""Does a number among the stimuli stand for "this cue was absent"?"""

from collections.abc import Iterator

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.buttons import evenly_spaced
from cuelab.fitting.reading.cells import Mask
from cuelab.fitting.screening.study import Study, distinct, exceeds, filled, is_code, numbered


def codes_for_absent(study: Study) -> Iterator[str]:
    """A value that is far from the others, or whose trials are unlike the others'."""
    written = np.array([study.written(f"stimulus_{cue}") for cue in study.cues])
    for cue, name in enumerate(study.cues):
        own, stimuli = written[cue], study.stimulus[cue]
        if len(distinct(stimuli)) < 2:
            continue
        # Where blanks are used for an absent cue, or there is no other, a number is likelier real.
        unmarked = len(study.cues) == 2 and not np.isnan(stimuli).any()
        unmarked &= len(distinct(study.other(cue))) > 1
        ends = own[[np.nanargmin(stimuli), np.nanargmax(stimuli)]]
        for code in distinct(np.append(own[is_code(own) | np.isin(own, (0, -1))], ends)):
            signs = [_far(study, cue, written, code, unmarked)]
            if unmarked:
                signs.append(_unreported(study, cue, own == code))
            if unmarked and _usual_code(code):
                signs.append(_certain(study, cue, own == code))
                # An odd design is just a design, if its trials are answered as the others are.
                odd = {c: _design(study, c, written[c] == code) for c in (0, 1)}
                usual = [x for c in odd if odd[c] for x in _as_usual(study, c, written[c] == code)]
                if not (usual and all(usual)):
                    signs.append(odd[cue])
            for sign in filter(None, signs):
                yield (
                    f"stimulus_{name} is {code:zg} on {(own == code).sum():,} of its trials, "
                    f"{sign}. If that means that the cue was absent, give --code "
                    f"stimulus:{code:zg}=blank"
                )


def _usual_code(code: float) -> bool:
    return code in (0, -1) or bool(is_code(np.array(code)))


def _far(study: Study, cue: int, written: Array, code: float, unmarked: bool) -> str | None:
    at = written[cue] == code
    rest = distinct(study.stimulus[(written != code) & ~is_code(written)])
    if len(rest) < 2:
        return None
    value, span, steps = np.median(study.stimulus[cue, at]), np.ptp(rest), np.diff(rest)
    gap, coded = max(rest[0] - value, value - rest[-1]), bool(is_code(np.array(code)))
    least = 3 * span
    # A likely code need only stand apart, unless it is the design's next step, or one of a pair.
    regular = np.isclose(gap, steps, rtol=0.02).any() or (code and (written == -code).any())
    # And no trial lacks both cues.
    regular = regular or evenly_spaced(distinct(written), missing=0)
    regular = regular or (study.cues[1:] and (written == code).all(axis=0).sum() > 1)
    if not regular and coded and at.sum() > 2:
        least = span / 10
    elif not regular and (coded or (unmarked and at.sum() > 2 and code % 1 == 0)):
        least = max(1.5 * steps.max(), span / (10 if _usual_code(code) else 4))
    beyond_a_turn = coded and abs(code) > (study.table.origin.settings.wrap or np.inf)
    if beyond_a_turn or (gap > least and not _followed(study, cue, at, value, gap)):
        return f"far from the other stimuli ({rest[0]:g} to {rest[-1]:g})"
    return None


def _followed(study: Study, cue: int, at: Mask, value: float, gap: float) -> bool:
    """Whether the responses show that a far stimulus was really there."""
    reports, stimuli = study.report[cue], study.stimulus[cue]
    side = np.sign(value - np.nanmedian(stimuli[~at]))
    if len(own := filled(reports[at])) > 1 and len(usual := filled(reports[~at])):
        beyond = np.median(side * own) > np.quantile(side * usual, 0.9) + gap / 10
        return bool(beyond and (np.mean(own == value) < 0.8 or all(_as_usual(study, cue, at))))
    named = study.column(f"choice_{study.cues[cue]}")
    choices = np.where(np.isnan(named), study.column("choice"), named)
    expected = [filled(choices[at]) == (value > 0), filled(study.column("correct")[at]) == 1]
    # Where nothing is to be detected, being right by chance is what should happen.
    return any(len(x) > 1 and x.mean() > 0.8 for x in expected) or (
        len(expected[1]) > 1 and value == 0
    )


def _as_usual(study: Study, cue: int, at: Mask) -> Iterator[bool]:
    """Whether each question about a cue is asked as often on these trials, and is no easier."""
    reports, stimuli = study.report[cue], study.stimulus[cue]
    both = ~np.isnan(study.other(cue))
    for answers in (reports, study.column(f"choice_{study.cues[cue]}"), study.column("same")):
        given = ~np.isnan(answers)
        if (given & both & ~at).any() and (both & at).any():
            yield given[both & at].mean() > 0.8 * given[both & ~at].mean()
    if len(filled(reports[~at])) and at.any():
        yield np.mean((reports == stimuli)[at]) < np.mean((reports == stimuli)[~at]) + 0.15


def _design(study: Study, cue: int, at: Mask) -> str | None:
    """Lone trials of the other cue, disguised as pairs, stand out from the design of the pairs."""
    own, other = study.stimulus[cue], study.other(cue)
    if not at.any():
        return None
    value = own[at][0]
    other_shown = (other != value) & ~np.isnan(other)
    lone, pairs = at & other_shown, ~at & other_shown
    if len(distinct(other[lone])) < 2 or not pairs.any():
        return None
    conflicts = abs(own - other)
    inside = other[lone].min() < value < other[lone].max()
    if inside and conflicts[lone].max() > 1.2 * conflicts[pairs].max():
        return "with larger conflicts than any other value has"
    rest, others = distinct(own[~at]), distinct(other)
    # The other cue may skip the centre, since a speaker cannot stand where the screen is.
    centre = inside and evenly_spaced(distinct(own), missing=0)
    if len(rest) > 2 and np.array_equal(rest, others) and not centre:
        return "though the other cue has all of its values but that one"
    shown = pairs & ~np.isnan(own)
    extra, usual = (
        np.bincount(numbered(other[lone])),
        np.bincount(numbered(own[shown], other[shown])),
    )
    balanced = len(usual) > 3 and usual.min() > usual.max() / 2
    # A place that each cue takes twice as often is shared four times as often; a code, three times.
    shared = (other[at] == value).sum()
    if balanced and extra.min() >= 1.5 * usual.max() and shared < 3.5 * usual.max():
        return "far more than other values in the same design"
    lowest = value == own.min() == np.nanmin(other)
    if lowest and not (other[at] == value).any() and (conflicts[pairs] == 0).any():
        return "and never for both cues at once, as with a count of none"
    return None


def _unreported(study: Study, cue: int, at: Mask) -> str | None:
    """Nobody is asked where an absent cue was."""
    given = ~np.isnan(study.report[cue])
    blank, expected = (at & ~given).sum(), at.sum() * np.mean(~given[~at])
    if blank > expected + at.sum() / 4 and exceeds(blank, expected):
        return "many of which have no report of it"
    return None


def _certain(study: Study, cue: int, at: Mask) -> str | None:
    """The code is copied into the report; and nobody is unsure that there were no flashes."""
    reports, stimuli = study.report[cue], study.stimulus[cue]
    given = ~np.isnan(reports)
    value, answers = stimuli[at][0], reports[at & given]
    if not len(answers) or not given[~at].any():
        return None
    name = study.cues[cue]
    hits = study.written(f"report_{name}") == study.written(f"stimulus_{name}")
    counts = np.bincount(numbered(reports[at & given & ~hits]))
    if np.isnan(study.continuous[cue, at]).all():
        # An end button can be wrong on one side only, which halves its errors and no more.
        errors = len(answers) * np.mean((reports != stimuli)[~at & given])
        rare = np.mean(reports[~at & given] == value) < 0.1
        certain = value == stimuli.min() and rare and exceeds(errors / 2, 2.5 * counts.sum())
    else:
        certain = hits[at].mean() > 0.25 and exceeds(hits[at].sum(), 8 * counts.max(initial=0))
    return "and is then reported exactly, as no other value is" if certain else None

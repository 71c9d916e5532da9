"""Fit causal inference and its rivals to every subject of a trial table."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cuelab.core import checks
from cuelab.core.text import counted
from cuelab.fitting import magnitudes
from cuelab.fitting.buttons import Buttons
from cuelab.fitting.estimates import in_condition
from cuelab.fitting.group.contrasts import between_fits, between_populations
from cuelab.fitting.group.varying import Variation
from cuelab.fitting.models.built_in import checked_models
from cuelab.fitting.models.interface import EXTRAS
from cuelab.fitting.models.model import Model
from cuelab.fitting.parameters import checked_values, names_of
from cuelab.fitting.provenance import Provenance
from cuelab.fitting.reading.joining import given
from cuelab.fitting.results import FitResult
from cuelab.fitting.samples import Method, Sample, fit_apart, fit_together, samples_of
from cuelab.fitting.screening import Assumptions, Study, screened
from cuelab.fitting.subject import checked_range
from cuelab.fitting.suitability import require_suitable
from cuelab.fitting.table import Source, TrialTable, read_trials


def fit(
    table: Source | Sequence[Source] | TrialTable,
    models: str | Model | Sequence[str | Model] = "averaging",
    fix: Mapping[str, float] | None = None,
    *,
    free: str | Sequence[str] = (),
    buttons: Buttons = "auto",
    range: Sequence[float] | None = None,
    folds: int | None = None,
    intervals: bool = True,
    jobs: int | None = None,
    by: str | Sequence[str] | None = None,
    vary: Mapping[str, str] | None = None,
    scale: str | None = None,
    hierarchical: bool = False,
    **reading: Any,
) -> FitResult:
    """Fit models to each subject by maximum likelihood, with 95% profile intervals.

    Each fit is then checked against its trials, and `Fit.goodness` says how well it describes them.

    The table is screened first, and refused if its numbers may not mean what the models take them
    for. The message names the option that settles it.

    Parameters
    ----------
    table
        A path, a DataFrame, a list of them, or a `TrialTable`.
    models
        Any of ``averaging``, ``selection``, ``matching``, ``fusion``, ``segregation`` and
        ``criterion``; ``"all"`` for those six; or a `Model` of your own.
    fix
        Parameters to hold, in the units of the stimuli. With all of them fixed, it only scores.
    free
        Further parameters to fit: ``bias``, ``gain`` and ``eccentricity`` for both cues, or for
        one as in ``bias_sound``.
    buttons
        The buttons' values, or ``None`` if reports are continuous. By default, reports that take
        only a few values are buttons.
    range
        The lowest and highest report that a guess can give. By default, the span of the
        subject's reports and stimuli; in a hierarchical fit, of everyone's.
    folds
        Also cross-validate, with this many folds.
    intervals
        ``False`` leaves the intervals out, which halves the time.
    jobs
        The number of processes; −1 is one per core. By default one, or as set by an enclosing
        ``joblib.parallel_config``.
    by
        Your column of conditions. Each is fitted apart, and `FitResult.differences` compares them.
    vary
        Parameters that differ between conditions, each with its column, as in ``{"p_common":
        "attention"}``. The others are shared. Not with `by`.
    scale
        ``"log"`` for an observer who works in logarithms. Parameters, in `fix` too, are then in
        natural logs; `buttons` and `range` are magnitudes, divided by any standard.
    hierarchical
        Fit the subjects as members of a population, which `FitResult.population` describes.
    **reading
        The options of `read_trials`.

    Examples
    --------
    >>> import numpy as np
    >>> from cuelab.fitting import design, simulate
    >>> observer = {"noise_sound": 8, "noise_light": 2, "prior_sd": 15, "p_common": 0.4,
    ...             "motor_sd": 1.5}
    >>> trials = simulate(design(repeats=5), "averaging", observer, np.random.default_rng(0))
    >>> result = fit(trials, ["averaging", "fusion"], fix={"prior_mean": 0})
    >>> result.compare("bic").best
    'averaging'
    >>> result.get("averaging").parameters["noise_sound"].covers(8)
    True
    """
    vary = _checked_vary(vary, by)
    trials = read_trials(table, by=list(vary.values()) or by, scale=scale, **reading)
    chosen = checked_models(models)
    extras = [free] if isinstance(free, str) else list(free)
    if given(trials.frame, "correct").any():
        raise ValueError(
            "fit models what was answered, and correct says only whether that was right. Give the "
            "answers themselves with --column, or fit a curve with `cuelab optimality`"
        )
    shown = [
        trials.frame[f"level_{x}"].array[given(trials.frame, f"stimulus_{x}")] for x in trials.cues
    ]
    roles = names_of(trials.cues, [sorted(levels.unique()) for levels in shown], chosen)
    for extra in extras:
        checks.one_of("free", extra, [*EXTRAS, *(k for k in roles if roles[k].kind in EXTRAS)])
    variation = Variation.of(vary, trials, roles)
    roles |= {own: roles[x] for names in variation.names.values() for x, own in names.items()}
    fixed = checked_values("fix", fix or {}, roles)
    variation.check(fixed, chosen, roles)

    logged = trials.scale == "log"
    span = None if range is None else checked_range(range)
    assumed = Assumptions(buttons, span, [*extras, *variation.labels], fixed)
    if logged:
        assumed = magnitudes.in_logs(assumed, trials, roles)
    study = Study.of(trials, assumed)
    trials = screened(study)
    samples = samples_of(study, variation, one_range=hierarchical)
    for sample in samples:
        _check_subject(sample, chosen, fixed, folds)

    how = Method(fixed, extras, intervals, folds, jobs)
    if hierarchical:
        fits, population = fit_together(samples, chosen, how)
        differences = between_populations(fits, population, trials.condition_names, variation)
    else:
        (fits, within), population = fit_apart(samples, chosen, how), None
        differences = between_fits(fits, within, trials.condition_names, variation)
    units = {name: magnitudes.unit_of(role) for name, role in roles.items() if logged}
    options = {
        "models": [model.name for model in chosen],
        "fix": fixed or None,
        "free": extras or None,
        "buttons": None if isinstance(buttons, str) else "none" if buttons is None else buttons,
        "range": span,
        "folds": folds,
        "intervals": None if intervals else False,
        "hierarchical": hierarchical or None,
    } | ({"by": None, "vary": vary} if vary else {})
    return FitResult(
        tuple(fits),
        folds and int(folds),
        dict(trials.left_out),
        (*trials.summary(), *_button_notes(samples, logged), *variation.notes(fits)),
        trials.condition_names,
        tuple(differences),
        population and replace(population, units=units),
        trials.scale,
        units,
        Provenance.of(trials, options),
        trials,
    )


def _checked_vary(vary: Mapping[str, str] | None, by: object) -> Mapping[str, str]:
    if not isinstance(vary, Mapping | None):
        raise ValueError(f'vary must be a dictionary such as {{"p_common": "block"}}, got {vary!r}')
    if vary and by:
        raise ValueError(
            "--by fits each condition apart, and --vary fits them together; give only one"
        )
    return vary or {}


def _check_subject(
    sample: Sample, models: Sequence[Model], fix: Mapping[str, float], folds: int | None
) -> None:
    """Refuse what cannot be fitted before any time is spent on the rest."""
    subject, varied = sample.subject, sample.variation.names
    if folds is not None:
        checks.count(f"folds for subject {sample.label}", folds, 2, subject.n_trials)
    for condition in varied or [None]:
        held = in_condition(fix, varied, condition)
        for model in models:
            require_suitable(subject, model, held)
        if held.get("motor_sd", subject.rounding) < subject.rounding * (1 - 1e-9):
            raise ValueError(
                f"motor_sd must be at least {subject.rounding:g}, the rounding of subject "
                f"{sample.label}'s reports, got {held['motor_sd']:g}"
            )


def _button_notes(samples: Sequence[Sample], logged: bool) -> list[str]:
    users: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        for cue, values in sample.subject.buttons.items():
            listed = ", ".join(f"{math.exp(x) if logged else x:zg}" for x in values)
            users[f"report_{cue} is fitted as the buttons {listed}"].append(sample.name)
    return [
        f"{text}."
        if len(names) == len(samples)
        else f"{text} for {counted(len(set(names)), 'subject')}."
        for text, names in users.items()
    ]

"""A report's methods paragraph, which says only what was done to this result."""

from collections.abc import Iterable, Iterator, Sequence

from cuelab.core.model_names import DESCRIPTIONS
from cuelab.core.text import counted
from cuelab.fitting import FitResult, Interval, Optimality, TrialTable
from cuelab.fitting.comparison import evidence_criterion
from cuelab.fitting.group.conditions import Difference
from cuelab.fitting.models.built_in import BUILT_IN

SCORES = {
    "aic": "AIC",
    "bic": "BIC",
    "cv": "cross-validation",
    "evidence": "evidence",
}
DIFFERENCES = {
    "paired": "means of the subjects' paired differences, with Student's 95% intervals",
    "unpaired": "differences between the groups' means, with Welch's 95% intervals",
    "populations": "differences between the means of independent populations, with 95% intervals",
    "paired populations": (
        "differences between the populations' means, with 95% intervals that allow for the "
        "correlation of those means over the subjects who were in both"
    ),
}
LOG = (
    "Stimuli and reports were analysed as natural logarithms, so noise is in proportion to the "
    "magnitude."
)
#: The findings name at most this many differences between conditions.
MOST_DIFFERENCES = 3


def listed(names: Iterable[str]) -> str:
    """Names in a sentence.

    >>> listed("abc"), listed("a")
    ('a, b and c', 'a')
    """
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def not_drawn(call: str) -> str:
    """Why a subject has no figure, and how to get it."""
    return (
        "To keep this page small, some figures are drawn only for the subjects who are fitted "
        f"worst. For another, report on them alone, with --where, or call {call}."
    )


def clear_differences(found: Sequence[Difference]) -> Iterator[str]:
    """A sentence on the group's differences between conditions, or the only subject's."""
    found = [each for each in found if each.subject is None] or found
    bounded = [each for each in found if None not in (each.value, each.low, each.high)]
    clear = [
        f"From {each.first} to {each.second}, {_named(each.parameter)} changes by "
        f"{Interval(each.value, each.low, each.high)}."
        for each in bounded
        if not each.covers(0)
    ]
    tested = f"{counted(len(bounded), 'difference')} between conditions"
    tested += f" under {bounded[0].model}" if bounded and bounded[0].model else ""
    if clear:
        more = " The table has the rest." * (len(clear) > MOST_DIFFERENCES)
        yield (
            f"Of {tested}, the 95% interval excludes zero for {len(clear)}, with no correction for "
            f"their number. {' '.join(clear[:MOST_DIFFERENCES])}{more}"
        )
    elif bounded:
        yield f"Of {tested}, none has a 95% interval that excludes zero."


def _named(parameter: str) -> str:
    """`optimality` names a parameter with its curve, after a colon."""
    name, colon, curve = parameter.partition(": ")
    return f"the {name} ({curve})" if colon else name


def _between(found: Sequence[Difference]) -> Iterator[str]:
    if used := dict.fromkeys(each.method for each in found if each.subject is None):
        omit = "leave out undetermined estimates, and " * bool(used.keys() & {"paired", "unpaired"})
        yield (
            f"Differences between conditions are {', or '.join(DIFFERENCES[x] for x in used)}; "
            f"they {omit}are not corrected for their number."
        )


def of_optimality(result: Optimality) -> Iterator[str]:
    """The sentences for a test of optimality."""
    count = len({one.subject for one in result.subjects})
    curves = [c for one in result.subjects for c in one.conditions]
    trials = counted(sum(one.n_trials for one in result.subjects), "trial")
    version = f" {result.provenance.version}" if result.provenance else ""
    yield f"We analysed {trials} of {counted(count, 'subject')} with cuelab{version}."
    if result.conditions:
        yield f"Each condition ({listed(result.conditions)}) was analysed apart."
    if result.scale == "log":
        yield LOG.replace(" and reports", "")
    answers = (
        "choices" if result.chance is None else f"accuracy, from chance ({result.chance:.3g}),"
    )
    conflicts = any(c.conflict for c in curves)
    yield (
        f"A cumulative Gaussian was fitted to each subject's {answers} for each set of cues and "
        f"levels{', and for each conflict' * conflicts}."
    )
    if result.lapse is None:
        yield "Each curve had its own lapse rate."
    else:
        yield f"The lapse rate was held at {result.lapse:g}."
    yield (
        "Estimates are posterior medians under weak priors, with central 95% credible intervals, "
        "and a threshold is the Gaussian's standard deviation."
    )
    if any(c.curve.weight for c in curves):
        yield "Weights were fitted with one curve for all the conflicts at a pair of levels."
    if any(one.comparisons for one in result.subjects):
        yield (
            "The two thresholds alone, T₁ and T₂, predict a threshold of T₁T₂/√(T₁² + T₂²) with "
            "both cues, and a weight of T₂²/(T₁² + T₂²) for the first. Their posterior draws were "
            "put through those rules, so each interval includes the prediction's own uncertainty."
        )
    if any(result.within(c).group_ratio.value for c in result.conditions or [None]):
        yield (
            "The ratio of measured to predicted threshold was averaged geometrically over levels "
            "and then subjects, with Student's 95% interval."
        )
    yield from _between(result.differences)
    if checked := [c.curve.goodness.flagged for c in curves if c.curve.goodness]:
        yield (
            "Each curve's deviance was compared with that of sessions simulated from it: "
            f"{sum(checked):,} of {len(checked):,} had p < 0.05."
        )


def of_fit(result: FitResult, table: TrialTable) -> Iterator[str]:
    """The sentences for a fit."""
    fits, frame = result.fits, table.frame
    options = result.provenance.options if result.provenance else {}
    version = f" {result.provenance.version}" if result.provenance else ""
    models = list(dict.fromkeys(fit.model for fit in fits))
    count = len({fit.subject for fit in fits})
    trials = counted(sum(fit.n_trials for fit in fits if fit.model == models[0]), "trial")
    yield (
        f"We fitted {counted(len(models), 'model')} to {trials} of {counted(count, 'subject')} "
        f"with cuelab{version}. Each cue gave a measurement with Gaussian noise"
        f"{', of its own size at each level' * _has_levels(table)}."
    )
    if result.scale == "log":
        yield LOG
    built_in = {fit.model for fit in fits if fit.observer is BUILT_IN.get(fit.model, False)}
    if known := [f"{name} {DESCRIPTIONS[name]}" for name in models if name in built_in]:
        yield f"With a Gaussian prior over sources, {'; '.join(known)}."
    if own := [name for name in models if name not in built_in]:
        yield f"We wrote {listed(own)} ourselves, as a rule from measurements to responses."

    buttons = {cue for fit in fits for cue in fit.buttons}
    if any("motor_sd" in fit.parameters for fit in fits):
        yield "A continuous report was the estimate plus Gaussian motor noise."
    if buttons:
        yield "A button was pressed if it was the nearest to the estimate."
    if frame.filter(regex="^choice").notna().any(axis=None):
        yield "A choice was the estimate's sign."
    if any(fit.parameters["lapse"].status != "fixed" or fit.values["lapse"] for fit in fits):
        yield "On a lapse, all of a trial's responses were guesses."
    estimates = [(name.partition("[")[0], e) for fit in fits for name, e in fit.parameters.items()]
    held = {f"{name} at {e.used:g}" for name, e in estimates if e.status == "fixed"}
    if free := dict.fromkeys(name for name, e in estimates if e.status != "fixed"):
        proviso = ", where a model has them" * (len(models) > 1)
        yield f"The free parameters were {listed(free)}{proviso}."
    if held:
        yield f"We held {listed(sorted(held))}."

    varied = dict.fromkeys(name for fit in fits for own in fit.varied.values() for name in own)
    if varied:
        yield f"Only {listed(varied)} differed between conditions ({listed(result.conditions)})."
    elif result.conditions:
        yield f"Each condition ({listed(result.conditions)}) was fitted apart."
    yield "Each trial's likelihood was integrated numerically over the measurements."
    intervals = options.get("intervals", result.provenance is not None or _bounded(result))
    if result.population is not None:
        yield result.population.METHOD
        yield "" if intervals else "No intervals were computed for this report."
    elif free:
        yield (
            "The likelihood was maximised for each subject from several starting points"
            + (", with 95% intervals from the profile likelihood." if intervals else ".")
        )
    yield from _between(result.differences)
    if len(models) > 1:
        yield from _comparison(result, count)
    if all(fit.goodness for fit in fits):
        yield (
            "Each fit was checked by comparing counts of responses with those simulated from it, "
            "allowing for the fitted parameters, and was flagged at p < 0.05."
        )
    yield (
        "In the figures, a model's curve is the same statistic as the data's, computed from its "
        "likelihood on each subject's own trials."
    )


def _comparison(result: FitResult, count: int) -> Iterator[str]:
    names = [f"{result.folds}-fold " * (by == "cv") + SCORES[by] for by in result.criteria]
    if result.population is None:
        yield f"Models were compared by {listed(names)}{', summed over subjects' * (count > 1)}."
    if count > 1:
        by = SCORES[evidence_criterion(result.criteria)]
        yield (
            "The models' frequencies and protected exceedance probabilities are from "
            f"random-effects Bayesian model selection on {by}."
        )


def _has_levels(table: TrialTable) -> bool:
    shown = (table.frame.dropna(subset=f"stimulus_{cue}")[f"level_{cue}"] for cue in table.cues)
    return any(levels.nunique() > 1 for levels in shown)


def _bounded(result: FitResult) -> bool:
    estimates = (e for fit in result.fits for e in fit.parameters.values())
    return any(e.status == "estimated" and e.low is not None for e in estimates)

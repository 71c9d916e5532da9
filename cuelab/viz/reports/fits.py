"""The report of a fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import matplotlib as mpl
import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cuelab.core.progress import progress
from cuelab.core.text import counted
from cuelab.fitting import Fit, FitResult, Model, TrialTable, summary
from cuelab.fitting.averages import places
from cuelab.fitting.comparison import evidence_criterion
from cuelab.fitting.effects import FEWEST_BESIDE
from cuelab.fitting.group.conditions import Difference, difference_tables
from cuelab.viz import style
from cuelab.viz.reports import methods, page, plates
from cuelab.viz.reports.fit_figures import MOST_MODELS, FitFigures, table_of
from cuelab.viz.reports.page import Folded, Panels, Table, Text

#: The figures of every stimulus are slow and large, so subjects get them until there are this many.
MOST_PLATES = 120
#: In a study with more subjects than this, a tenth as many.
FEW_SUBJECTS = 20
#: The opening words describe each condition, if there are no more than this.
MOST_DESCRIBED = 3


def fit_report(
    result: FitResult, table: TrialTable | None = None, *, models: Sequence[Model] = ()
) -> str:
    """One self-contained HTML page: the finding, the group's figures, methods, and each subject.

    A result that was loaded needs its `table` of trials, and any `models` of your own.
    """
    table = table_of(result, table)
    ranked = result.compare().group.index
    whole = FitFigures.of(result, table, [*models, *ranked])
    whole = replace(whole, effects=replace(whole.effects, models=tuple(ranked[:MOST_MODELS])))
    with page.drawing():
        figures = list(_figures(whole))
        subjects = _subjects(result, whole)
    return page.page(
        "Causal inference and its rivals, fitted",
        findings=_findings(result, whole),
        figures=figures,
        tables=_tables(result, ranked[0]),
        methods=methods.of_fit(result, table),
        notes=result.notes,
        provenance=result.provenance,
        subjects=subjects,
    )


def _findings(result: FitResult, whole: FitFigures) -> Iterator[Text]:
    yield Text(_winner(result), "finding")
    yield Text(_commonest(result))
    parts = list(whole.by_condition())
    for part in parts if len(parts) <= MOST_DESCRIBED else [whole]:
        start = f"{part.column} {part.condition}: " * bool(part.condition)
        if effects := " ".join(_effects(part)):
            yield Text(start + effects)
    best = whole.effects.models[0]
    under = [each for each in result.differences if each.model == best]
    yield from map(Text, methods.clear_differences(under))
    if result.population:
        yield from (Text(line, "caution") for line in result.population.unsettled())
    verdict = summary.verdict(result.fits)
    yield Text(verdict, "" if verdict.endswith("within chance.") else "caution")


def _winner(result: FitResult) -> str:
    compared = result.compare()
    group, count, best = compared.group, len(compared.subjects), compared.best
    if len(group) == 1:
        return f"The model {best} was fitted to {counted(count, 'subject')}, with no rival."
    if not np.isfinite(group["difference"]).any():
        return "No model can give all of these responses; leave lapse free."
    rival, (lead, error, _) = group.index[1], group.iloc[1]
    score = "-2 log evidence" if compared.by == "evidence" else methods.SCORES[compared.by]
    if not np.isfinite(lead):
        return f"Of {len(group)} models, only {best} can give all of these responses."
    margin = f"{lead:,.1f}" + f" ± {error:,.1f} (standard error)" * (count > 1)
    # A lead of under 2 is no evidence, nor is one that the subjects' scatter could explain.
    clear = lead > max(2, stdtrit(count - 1, 0.975) * error if count > 1 else 0)
    return (
        f"Of {len(group)} models, {best} fits best"
        f"{'' if clear else f', but not clearly better than {rival}'}: its {score} is lower than "
        f"that of {rival} by {margin}."
    )


def _commonest(result: FitResult) -> str:
    mixture = result.compare(evidence_criterion(result.criteria)).random_effects
    if mixture is None:
        return ""
    compared, chances = result.compare(), mixture.table["protected_exceedance"]
    wins = compared.group["best_for"].iloc[0]
    return (
        f"It is best for {wins} of {len(compared.subjects)} subjects. "
        f"If people differ, the commonest model is most likely {chances.idxmax()} (protected "
        f"exceedance probability {chances.max():.2f})."
    )


def _effects(whole: FitFigures) -> Iterator[str]:
    """What people did at the smallest and the largest disparity, whatever the models say."""
    data = replace(whole.effects, models=())
    if len(data.cues) < 2:
        return
    pooled = f" (over all {'levels' if whole.condition or not whole.conditions else 'conditions'})"
    pooled *= len(whole.panels()) > 1
    unit = " ln" * (whole.scale == "log")

    def ends(points: pd.DataFrame) -> str:
        points = points.assign(x=places(points["x"].abs(), disparities=True))
        means = points.groupby(["x", "subject"])["value"].mean().groupby("x").mean()
        picked = means.iloc[[0, -1]] if len(means) > 1 else means
        return ", and ".join(f"{y:z.0%} at a disparity of {x:.3g}{unit}" for x, y in picked.items())

    for column in filter(lambda c: c != "choice", _paired(whole, "report", "choice")):
        reported = column.startswith("report")
        points = data.bias(column) if reported else data.pse(column)
        points = points[points["x"].abs() > 0.1 * points["x"].abs().max()]
        # With a disparity on one side only, a constant bias would pass for a pull.
        if (points["x"] < 0).any() and (points["x"] > 0).any():
            share = points.assign(value=points["value"] / points["x"] * (1 if reported else -1))
            own, other = data.order(column)
            yield (
                f"{'Reports' if reported else 'PSEs'} of {own} moved towards {other} by this "
                f"share of the disparity{', any pull to the centre included' * reported}{pooled}: "
                f"{ends(share)}."
            )
            pooled = ""
    if len(points := data.same()):
        yield f'The answer was "same"{pooled} on {ends(points)}.'


def _paired(figures: FitFigures, *kinds: str) -> list[str]:
    """The responses of these kinds that were given with both cues."""
    effects = figures.effects
    return [c for kind in kinds for c in effects.responses(kind) if len(effects.paired(c).trials)]


def _figures(whole: FitFigures) -> Iterator[Panels]:
    """The figures that the trials allow. The caller takes as many as it wants."""
    count, panels, cues = whole.n_subjects, whole.panels(), whole.effects.cues
    best, bars = whole.effects.models[0], page.bars(count)
    band = f"; the band is the standard error of {best}" * (count > 1)
    lines = f"{bars} Lines are the models, on the same trials{band}."
    reports, choices = (
        [column.partition("_")[2] or None for column in _paired(whole, kind)]
        for kind in ("report", "choice")
    )

    def binned(values: pd.Series, disparities: bool = False) -> str:
        count = len(np.unique(places(values.dropna(), disparities=disparities)))
        return " Neighbouring values along the axis are pooled." * (
            count < values.round(9).nunique()
        )

    if len(cues) == 2:
        lines += binned(whole.effects.disparity("same"), disparities=True)
    yield from page.panels(
        "Bias against disparity.",
        "The bias is the report minus its own stimulus, so it includes any pull to the centre. On "
        f"the dotted line, the report would be of the other cue. {lines}",
        [partial(panel.bias, cue=cue) for cue in reports for panel in panels],
    )
    yield from page.panels(
        'Bias, by the answer to "same".',
        f"A subject counts where they gave an answer at least {FEWEST_BESIDE} times. {lines}",
        [partial(panel.bias, cue=cue, by_same=True) for cue in reports for panel in panels],
    )
    yield from page.panels(
        'The proportion of "same" against disparity.', lines, [panel.same for panel in panels]
    )
    yield from page.panels(
        "PSE against conflict.",
        "A PSE is where a cumulative Gaussian through the choices passes a half, with one slope "
        "for all of a subject's conflicts. Those beyond the stimuli shown are left out, for the "
        f"models too. {lines}",
        [partial(panel.pse, cue=cue) for cue in choices for panel in panels],
    )
    # Conditions go side by side in one panel, unless levels need the room.
    parts = list(whole.by_condition())
    parts = parts if len(panels) > len(parts) else [whole]
    asked = list(dict.fromkeys([*choices, *reports]))
    probit = " (choices by probit, with no lapses)" * bool(whole.effects.responses("choice"))
    regression = f"Each subject's responses are regressed on the stimuli{probit}."
    if len(panels) > 1 or None in choices:
        yield from page.panels(
            "Weights against their prediction.",
            f"{regression} A weight is a cue's share of the two slopes. {bars} Lines are the "
            f"models, by the same regression{band}.",
            [partial(part.weights, cue=cue) for cue in asked for part in parts],
        )
    if any(len(whole.effects.shown(cue).trials) for cue in cues) or len(panels) > 1:
        yield from page.panels(
            "Thresholds against their prediction.",
            f"{regression} A threshold is the responses' noise over the summed slopes, as a "
            f"standard deviation. {bars}{' The means are geometric.' * (count > 1)} Dashes are "
            f"{best}, by the same regression.",
            [partial(part.thresholds, cue=cue) for cue in asked or [None] for part in parts],
        )
    pooling = max(binned(whole.effects.shown(c).trials[f"stimulus_{c}"]) for c in cues)
    yield from page.panels(
        "Each cue alone.",
        f"{bars} Lines are the models, on the same trials{band}.{pooling}",
        [partial(panel.alone, cue=cue) for cue in cues for panel in whole.panels(cue)],
    )


def _tables(result: FitResult, best: str) -> Iterator[Text | Table]:
    group = summary.group_table(result.fits, result.criteria)
    if group is not None:
        note = (
            "Summed differences from the best model, with their standard errors; lower is better."
        )
        yield Table("The models compared", *group, note)
    by = evidence_criterion(result.criteria)
    if mixture := result.compare(by).random_effects:
        yield Table(
            f"If people differ in their model: random effects, by {methods.SCORES[by]}",
            *summary.frequency_table(mixture),
        )
    fits = [fit for fit in result.fits if fit.model == best]
    if result.population is not None:
        yield Table(result.population.HEADING, *result.population.table())
        yield from (Text(line, "caution") for line in result.population.cautions())
    elif len(fits) == 1:
        yield Table("The models' scores", *summary.score_table(result.fits, result.criteria))
        yield Table(f"The estimates of {best}", *summary.parameter_table(fits, result.units))
    else:
        yield _typical(fits)
    yield from page.differences(result.differences)
    if result.units:
        yield Text(summary.UNITS, "notes")


def _typical(fits: Sequence[Fit]) -> Table:
    """The quartiles of one model's estimates."""
    values: dict[str, list[float | None]] = {}
    for fit in fits:
        for name, estimate in fit.parameters.items():
            if estimate.status != "fixed":
                label = name if fit.condition is None else f"{name}[{fit.condition}]"
                values.setdefault(label, []).append(estimate.value)
    rows = []
    order = [name.partition("[")[0] for name in values]
    for name in sorted(values, key=lambda name: order.index(name.partition("[")[0])):
        known = [value for value in values[name] if value is not None]
        cells = ["undetermined", ""]
        if known:
            low, median, high = (
                f"{x:z.3g}" for x in np.quantile(known, [0.25, 0.5, 0.75]).round(6)
            )
            cells = [median, f"{low} to {high}" * (len(known) > 1)]
        rows.append([name, *cells, f"{len(known)} of {len(values[name])}"])
    return Table(
        f"The estimates of {fits[0].model}",
        ["parameter", "median", "quartiles", "determined for"],
        rows,
        "Over the subjects for whom the data determine the parameter.",
    )


def _subjects(result: FitResult, whole: FitFigures) -> list[Folded]:
    """Everyone's tables, and the figures of as many as there is room for, worst fitted first."""
    groups = summary.by_subject(result.fits)
    leads: dict[str, list[Panels]] = {}
    details: dict[str, list[Panels]] = {}
    panels_left, plates_left = page.MOST_FOR_SUBJECTS * (len(groups) > 1), MOST_PLATES
    plates_left //= 1 if len(groups) <= FEW_SUBJECTS else 10
    worst_first = sorted(groups, key=lambda name: -getattr(groups[name][0].goodness, "misfit", 0))
    with progress(len(groups), "drawing") as bar:
        for name in worst_first:
            if panels_left > 0:
                leads[name] = list(islice(_figures(whole.only(subject=name)), 1))
                panels_left -= sum(len(figure.pictures) for figure in leads[name])
            if plates_left > 0:
                every = _plates(whole.only(subject=name), name, result.criteria[0])
                with mpl.rc_context(style.STYLE):  # Wide figures shrink, so their type is larger.
                    details[name] = list(islice(every, MOST_PLATES))
                plates_left -= len(details[name])
            bar.update()

    differences: dict[str | None, list[Difference]] = {}
    for each in result.differences:
        differences.setdefault(each.subject, []).append(each)
    left_out = Text(methods.not_drawn("viz.fit_plates(trials, fits)"), "notes")
    ranks, subjects = result.compare().subjects, []
    for name, fits in groups.items():
        blocks: list[Text | Table | Panels] = [*leads.get(name, [])]
        for condition in result.conditions if fits[0].condition is not None else [None]:
            if own := [fit for fit in fits if fit.condition == condition]:
                where = "" if condition is None else f", {whole.column} {condition}"
                blocks += [Table(f"Scores{where}", *summary.score_table(own, result.criteria))]
                blocks += [Text(line, "caution") for line in summary.cautions(own)]
                blocks += [Table(f"Parameters{where}", *summary.parameter_table(own, result.units))]
        blocks += [Table(*table) for table in difference_tables(differences.get(name, []))]
        best = [fit for fit in fits if fit.model == ranks.loc[name].fillna(np.inf).idxmin()]
        gist = [counted(sum(fit.n_trials for fit in best), "trial")]
        gist += [f"best: {best[0].model}"] * (len(best) < len(fits))
        gist += ["flagged for misfit"] * any(fit.goodness and fit.goodness.flagged for fit in best)
        subjects.append(
            Folded(f"Subject {name}", ", ".join(gist), [*blocks, *details.get(name, [left_out])])
        )
    return subjects


def _plates(one: FitFigures, subject: str, by: str) -> Iterator[Panels]:
    """Every stimulus of one subject, against their own two best models."""
    for figures in one.by_condition():
        part = one.effects.parts[subject, figures.condition or ""]
        fits = sorted(part.fits.values(), key=lambda fit: getattr(fit, by))
        heading = "Every stimulus" + f", {one.column} {figures.condition}" * bool(figures.condition)
        unit = " Stimuli and reports are in natural logarithms." * (one.scale == "log")
        for fig, alt, caption in plates.figures(part.trials, fits):
            style.add_legend(fig)
            yield Panels(
                f"{heading}.", caption + unit, [page.picture(page.with_fixed_margins(fig), alt)]
            )

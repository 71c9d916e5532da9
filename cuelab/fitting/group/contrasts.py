"""The differences between conditions that a study's fits show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cuelab.fitting.estimates import Estimate, Fit, varied_name
from cuelab.fitting.group.conditions import Difference, apart, differences
from cuelab.fitting.group.population import PopulationResult
from cuelab.fitting.group.varying import Variation

UNKNOWN = Estimate(None, None, None, "undetermined", 0.0)


def between_fits(
    fits: Sequence[Fit],
    profiled: Sequence[Difference],
    conditions: Sequence[str],
    variation: Variation,
) -> list[Difference]:
    """Each subject's differences and the group's. Those that were `profiled` are kept."""
    found: dict[tuple[str, str], dict[str, dict[str, Estimate]]] = defaultdict(dict)
    for fit in fits:
        for name, label, key in _labelled(fit, variation):
            found[fit.model, name].setdefault(fit.subject, {})[label] = fit.parameters[key]
    return [
        each
        for (model, name), own in found.items()
        if any(x.status != "fixed" for by_label in own.values() for x in by_label.values())
        for each in differences(
            model,
            name,
            own,
            variation.labels.get(name, conditions),
            [x for x in profiled if (x.model, x.parameter) == (model, name)],
        )
    ]


def between_populations(
    fits: Sequence[Fit],
    population: PopulationResult,
    conditions: Sequence[str],
    variation: Variation,
) -> list[Difference]:
    """The same, with the group's from the population's means.

    Estimates that were drawn together hide their error, so a paired test of them would be too sure.
    The means' own intervals are combined, with the correlation that shared subjects give them.
    """
    means: dict[tuple[str, str, str], Estimate] = defaultdict(lambda: UNKNOWN)
    pulls: dict[tuple[str, str, str], dict[str, float]] = defaultdict(dict)
    for fit in fits:
        group = population.get(fit.model, fit.condition)
        for name, label, own in _labelled(fit, variation):
            key = fit.model, name, label
            if own in group.means or fit.parameters[own].status == "fixed":
                means[key] = group.means.get(own, fit.parameters[own])
            pulls[key][fit.subject] = group.pulls.get(own, {}).get(fit.subject, 0.0)
    found = []
    for each in between_fits(fits, (), conditions, variation):
        if each.subject is None:
            first, second = ((each.model, each.parameter, x) for x in (each.first, each.second))
            both = [subject for subject in pulls[first] if subject in pulls[second]]
            correlation = sum(pulls[first][x] * pulls[second][x] for x in both)
            value, low, high = apart(means[first], means[second], correlation)
            each = replace(
                each,
                value=value,
                low=low,
                high=high,
                n_subjects=len(pulls[first] | pulls[second]),
                method="paired populations" if both else "populations",
            )
        found.append(each)
    return found


def _labelled(fit: Fit, variation: Variation) -> Iterator[tuple[str, str, str]]:
    """The parameters that belong to a condition: each plain name, label, and name in the fit."""
    if fit.condition is not None:
        yield from ((name, fit.condition, name) for name in fit.parameters)
    for name, labels in variation.labels.items():
        for label in labels:
            if (own := varied_name(name, label)) in fit.parameters:
                yield name, label, own

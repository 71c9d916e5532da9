"""What a fit returns, and its form as JSON."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from cuelab.core.files import plain_data, save_result
from cuelab.fitting import comparison, magnitudes, predictions, summary
from cuelab.fitting.estimates import Estimate, Fit
from cuelab.fitting.goodness import Goodness
from cuelab.fitting.group.conditions import Difference
from cuelab.fitting.group.population import PopulationResult
from cuelab.fitting.models.built_in import BUILT_IN
from cuelab.fitting.models.model import Model
from cuelab.fitting.provenance import Provenance
from cuelab.fitting.reading.cells import as_key
from cuelab.fitting.reading.conditions import named
from cuelab.fitting.table import TrialTable

#: Format 1 has no `goodness`, and nothing after `notes`.
FORMAT = 2
#: A fit is saved with these only if it has them, and never with the first.
OPTIONAL = ("observer", "condition", "varied", "log_evidence")


@dataclass(frozen=True, repr=False)
class FitResult:
    """Every model fitted to every subject. Printing it gives the tables of ``cuelab fit``."""

    fits: tuple[Fit, ...]
    #: The number of folds of the cross-validation, if there was one.
    folds: int | None = None
    #: How many rows and responses were left out, by kind.
    left_out: dict[str, int] = field(default_factory=dict)
    #: What was read and how it was treated, in sentences.
    notes: tuple[str, ...] = ()
    #: In order, for a fit with ``by`` or ``vary``.
    conditions: tuple[str, ...] = ()
    #: Between the conditions, for each subject and for the group.
    differences: tuple[Difference, ...] = ()
    #: For a hierarchical fit.
    population: PopulationResult | None = None
    #: If "log", the parameters, and each fit's buttons and range, are in natural logarithms.
    scale: str = "linear"
    #: On a log scale, each parameter's unit.
    units: dict[str, str] = field(default_factory=dict)
    #: ``None`` in a result that was saved without it.
    provenance: Provenance | None = field(default=None, compare=False)
    #: The trials as they were fitted. They are not saved.
    trials: TrialTable | None = field(default=None, compare=False)

    def get(
        self, model: str | Model | None = None, subject: str | None = None, condition: object = None
    ) -> Fit:
        """The one fit of that model, subject and condition. Leave out what there is only one of.

        With ``vary`` and no `condition`, it is the joint fit, with names like ``p_common[attend]``.
        """
        return self._matching(model, subject, condition, most=1)[0]

    def within(self, condition: object) -> "FitResult":
        """One condition's parameters and trials, as an ordinary result; for ``None``, the whole."""
        if condition is None:
            return self
        name, trials, population = named(condition, self.conditions), self.trials, self.population
        fits = [fit.within(name) for fit in self.fits if name in (fit.condition, *fit.varied)]
        if trials is not None:
            trials = replace(trials, frame=trials.frame[trials.frame["condition"] == name])
        if population is not None:
            population = replace(
                population, fits=tuple(x for x in population.fits if x.condition in (None, name))
            )
        return replace(
            self,
            fits=tuple(fits),
            conditions=(),
            differences=(),
            population=population,
            trials=trials,
        )

    def estimates(self) -> pd.DataFrame:
        """A row for each subject, model and parameter, with the fields of `Estimate`.

        With conditions there is a column for them, which is blank for a parameter that they share.
        On a log scale there is one for the ``unit``. Every row is a subject's: a hierarchical
        fit's means and spreads are in ``population.estimates()``.
        """
        rows = []
        for fit in self.fits:
            plain = {own: name for names in fit.varied.values() for name, own in names.items()}
            for own, estimate in fit.parameters.items():
                name = plain.get(own, own)
                label = own[len(name) + 1 : -1] or fit.condition
                unit = self.units.get(name)
                rows.append((fit.subject, label, fit.model, name, *asdict(estimate).values(), unit))
        names = [
            "subject",
            "condition",
            "model",
            "parameter",
            *Estimate.__dataclass_fields__,
            "unit",
        ]
        unused = ["condition"] * (not self.conditions) + ["unit"] * (not self.units)
        table = pd.DataFrame(rows, columns=names).drop(columns=unused)
        return table.astype(dict.fromkeys(("value", "low", "high"), float))

    def predict(
        self,
        design: pd.DataFrame | TrialTable,
        model: str | Model | None = None,
        *,
        subject: str | None = None,
        condition: object = None,
    ) -> pd.DataFrame:
        """The probability of each response, and the mean reports, for each row of a `design`.

        Its stimuli are in the fit's units: less any standard, or on a log scale divided by it. If
        several fits are meant, each gives its rows, under ``subject``, ``condition`` and ``model``;
        a design that has those columns says whose each row is. A saved result holds no code, so
        after `load`, pass a `model` of your own as the `Model` itself.
        """
        fits = self._matching(model, subject, condition)
        fits = [fit.within(name) for fit in fits for name in fit.varied or [None]]
        logged, found = self.scale == "log", []
        design = magnitudes.design_on_scale(design, self.scale)
        for fit in fits:
            whose = {"subject": fit.subject, "condition": fit.condition, "model": fit.model}
            labels = {x: y for x, y in whose.items() if len({getattr(f, x) for f in fits}) > 1}
            own = design
            for column in labels.keys() & set(design):
                own = own[own[column].map(as_key) == as_key(labels[column])]
            if len(own) or len(fits) == 1:
                found.append(predictions.predict(fit, own, model, log=logged).assign(**labels))
        if not found:
            raise ValueError("the design names no subject and condition that was fitted")
        return pd.concat(found)

    def scores(self) -> pd.DataFrame:
        """A row for each fit: its log likelihood, each criterion, and `goodness`."""
        table = comparison.scores(self.fits, self.criteria)
        if self.conditions and self.fits[0].condition is not None:
            table.insert(1, "condition", [fit.condition for fit in self.fits])
        return table

    @property
    def criteria(self) -> tuple[str, ...]:
        """The criteria by which the models can be compared."""
        if self.population is not None:
            return ("evidence",)
        return ("aic", "bic", "cv") if self.folds else ("aic", "bic")

    def compare(self, by: str | None = None) -> comparison.Comparison:
        """Rank the models for each subject and for the group, by one of the `criteria`.

        By default that is "aic", or "evidence" in a hierarchical fit. Conditions that were fitted
        apart are summed.
        """
        totals = comparison.totals(self.fits, self.criteria)
        return comparison.compare(totals, by or self.criteria[0], self.criteria)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, as ``--json`` prints it. An infinite score becomes ``None``."""
        fits = [_saved(fit) | {by: getattr(fit, by) for by in self.criteria} for fit in self.fits]
        result = {"format": FORMAT, "fits": fits, "folds": self.folds}
        if len({fit.model for fit in self.fits}) > 1:
            result["comparison"] = {by: self.compare(by).to_dict() for by in self.criteria}
        study = {
            "conditions": self.conditions,
            "differences": list(map(asdict, self.differences)),
            "population": self.population and self.population.to_dict(),
            "scale": None if self.scale == "linear" else self.scale,
            "units": self.units,
            "provenance": self.provenance and asdict(self.provenance),
        }
        study = {name: value for name, value in study.items() if value}
        return plain_data(result | {"left_out": self.left_out, "notes": self.notes} | study)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "FitResult":
        """The inverse of `to_dict`."""
        try:
            if saved["format"] not in (1, FORMAT):
                raise ValueError(f"format must be 1 or {FORMAT}, got {saved['format']!r}")
            population = saved.get("population")
            scores = ["held_out_log_likelihood"] * bool(saved["folds"])
            scores += ["log_likelihood"] + ["log_evidence"] * bool(population)
            return cls(
                tuple(_restored(fit, scores) for fit in saved["fits"]),
                saved["folds"],
                dict(saved["left_out"]),
                tuple(saved["notes"]),
                tuple(saved.get("conditions", ())),
                tuple(Difference(**each) for each in saved.get("differences", ())),
                PopulationResult.from_dict(population) if population else None,
                saved.get("scale", "linear"),
                dict(saved.get("units", {})),
                Provenance.restored(saved.get("provenance")),
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"this is not a saved result of cuelab fit: {error!r}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result as JSON. It replaces only an earlier fit, whole or not at all."""
        save_result(path, self.to_dict())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "FitResult":
        """Read a result that `save`, ``--save`` or ``--json`` wrote."""
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except ValueError as error:
            raise ValueError(f"cannot load {path}: {error}") from None

    def _matching(
        self,
        model: str | Model | None,
        subject: str | None,
        condition: object,
        most: float = math.inf,
    ) -> list[Fit]:
        name = model.name if isinstance(model, Model) else model
        found = [
            fit
            for fit in self.within(condition).fits
            if name in (None, fit.model) and (subject is None or str(subject) == fit.subject)
        ]
        if not 1 <= len(found) <= most:
            models = list(dict.fromkeys(fit.model for fit in self.fits))
            subjects = list(dict.fromkeys(fit.subject for fit in self.fits))
            more = f"; and condition one of {list(self.conditions)}, got {condition!r}"
            raise ValueError(
                f"model and subject must pick one fit among the models {models} and the subjects "
                f"{subjects}, got {name!r} and {subject!r}{more * bool(self.conditions)}"
            )
        return found

    def __repr__(self) -> str:
        return summary.as_text(
            self.fits, self.criteria, self.notes, self.units, self.differences, self.population
        )


def _saved(fit: Fit) -> dict[str, Any]:
    fields = asdict(replace(fit, observer=None))
    return {name: x for name, x in fields.items() if name not in OPTIONAL or x not in (None, {})}


def _restored(saved: Mapping[str, Any], scores: list[str]) -> Fit:
    """JSON has no infinity, so ``null`` for one of the `scores` stands for minus that."""
    later = ("goodness", *OPTIONAL)
    fields = {name: saved[name] for name in Fit.__dataclass_fields__ if name not in later}
    fields |= {"condition": saved.get("condition"), "varied": dict(saved.get("varied", {}))}
    fields["observer"] = BUILT_IN.get(saved["model"])
    if saved.get("goodness") is not None:
        fields["goodness"] = Goodness(**saved["goodness"])
    fields["parameters"] = {name: Estimate(**each) for name, each in saved["parameters"].items()}
    fields["range"] = tuple(saved["range"])
    for name in scores:
        fields[name] = -math.inf if saved[name] is None else float(saved[name])
    return Fit(**fields)

"""What a hierarchical fit says about the people from whom the subjects were drawn."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import pandas as pd

from cuelab.core.text import printable, text_table
from cuelab.fitting.estimates import Estimate
from cuelab.fitting.reading.conditions import named


@dataclass(frozen=True)
class PopulationFit:
    """One model's population, which is Gaussian in each parameter on that parameter's scale."""

    model: str
    #: The condition that was fitted apart, if any.
    condition: str | None
    n_subjects: int
    #: Each free parameter's mean, turned back into its own units. It is the median person's value.
    means: dict[str, Estimate]
    #: The standard deviation between people, on the parameter's scale.
    spreads: dict[str, Estimate]
    #: "log" (natural), "log odds" or "linear".
    scales: dict[str, str]
    #: The log probability of all the trials, with every parameter integrated out.
    log_evidence: float
    converged: bool = True
    #: How far each subject pulls each mean, in its standard errors.
    pulls: dict[str, dict[str, float]] = field(default_factory=dict, repr=False)

    @property
    def label(self) -> str:
        """The model's name, with the condition's."""
        return self.model if self.condition is None else f"{self.model} ({self.condition})"


@dataclass(frozen=True, repr=False)
class PopulationResult:
    """The population under each model, and in each condition. Printing it gives a table."""

    HEADING: ClassVar[str] = "The population: its means, and the spreads between people"
    METHOD: ClassVar[str] = (
        "Subjects were fitted together, with each parameter Gaussian over people in its logarithm, "
        "its log odds or, for positions, itself. Each subject's parameters were integrated out by "
        "a variational Gaussian approximation. The population's 95% intervals are from its profile "
        "likelihood, and models were compared by their evidence."
    )

    fits: tuple[PopulationFit, ...]
    #: On a log scale, each parameter's unit.
    units: dict[str, str] = field(default_factory=dict)

    def get(self, model: str | None = None, condition: object = None) -> PopulationFit:
        """One model's population in one condition. Leave out whichever there is only one of."""
        if condition is not None:
            apart = dict.fromkeys(fit.condition for fit in self.fits if fit.condition)
            condition = named(condition, list(apart))
        found = [
            fit
            for fit in self.fits
            if model in (None, fit.model) and condition in (None, fit.condition)
        ]
        if len(found) != 1:
            raise ValueError(
                f"model and condition must pick one of {[fit.label for fit in self.fits]}, got "
                f"{model!r} and {condition!r}"
            )
        return found[0]

    def estimates(self) -> pd.DataFrame:
        """A row for each model, parameter and ``quantity``, which is "mean" or "spread".

        On a log scale, ``unit`` is that of the mean, and of a spread whose ``scale`` is linear.
        """
        rows = [
            (fit.model, fit.condition, name, quantity, scale, *asdict(each[name]).values())
            for fit in self.fits
            for name, scale in fit.scales.items()
            for quantity, each in (("mean", fit.means), ("spread", fit.spreads))
        ]
        names = ["model", "condition", "parameter", "quantity", "scale"]
        table = pd.DataFrame(rows, columns=[*names, *Estimate.__dataclass_fields__])
        if table["condition"].isna().all():
            table = table.drop(columns="condition")
        if self.units:
            table["unit"] = table["parameter"].str.partition("[")[0].map(self.units)
        return table.astype(dict.fromkeys(("value", "low", "high"), float))

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows that are printed."""
        rows = [
            [
                printable(fit.label) if place == 0 else "",
                printable(name),
                *fit.means[name].cells(),
                *fit.spreads[name].cells(),
                scale,
            ]
            for fit in self.fits
            for place, (name, scale) in enumerate(fit.scales.items())
        ]
        interval = "95% interval"
        return ["model", "parameter", "mean", interval, "spread", interval, "spread's scale"], rows

    def unsettled(self) -> list[str]:
        """A sentence for each population whose search did not converge."""
        rough = [fit.label for fit in self.fits if not fit.converged]
        return [
            printable(f"The population of {x} did not settle, so it is only rough.") for x in rough
        ]

    def cautions(self) -> list[str]:
        """What a reader should know before trusting the table, or the subjects' estimates."""
        lines = self.unsettled()
        for fit in self.fits:
            if vague := [name for name, each in fit.spreads.items() if each.value is None]:
                lines.append(
                    f"Under {fit.label}, the trials do not show how much people differ in "
                    f"{', '.join(vague)}. How far the subjects' estimates are drawn together there "
                    "rests on a prior."
                )
        return list(map(printable, lines))

    def to_dict(self) -> dict[str, Any]:
        """The population as plain data."""
        return {"fits": [asdict(fit) for fit in self.fits], "units": self.units}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "PopulationResult":
        """The inverse of `to_dict`. JSON has no infinity, so no evidence stands for minus that."""
        return cls(tuple(map(_restored, saved["fits"])), dict(saved.get("units", {})))

    def __repr__(self) -> str:
        parts = [self.HEADING, text_table(*self.table()), "\n".join(self.cautions())]
        return "\n\n".join(filter(None, parts))


def _restored(saved: Mapping[str, Any]) -> PopulationFit:
    fields = dict(saved)
    for key in ("means", "spreads"):
        fields[key] = {name: Estimate(**each) for name, each in saved[key].items()}
    if saved["log_evidence"] is None:
        fields["log_evidence"] = -math.inf
    return PopulationFit(**fields)

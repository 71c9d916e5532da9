"""One subject's likelihood when some parameters differ between conditions, and the rest are shared.

Each condition is an ordinary `Objective` on its own rows. Their sum has the same interface, so
whatever takes an objective, for whatever model, takes this one too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.estimates import Fit, Varied, in_condition, varied_name
from cuelab.fitting.models.interface import EXTRAS
from cuelab.fitting.models.model import Model
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.quadratic import Point
from cuelab.fitting.parameters import Name, Parameter
from cuelab.fitting.reading.settings import listing, plain_name
from cuelab.fitting.subject import Subject
from cuelab.fitting.table import TrialTable


@dataclass(frozen=True)
class Variation:
    """Which parameters differ between a study's conditions."""

    #: For each parameter, the labels in its column, in order.
    labels: dict[str, tuple[str, ...]]
    #: For each condition, the name that each of those parameters has there.
    names: Varied

    @classmethod
    def of(
        cls, vary: Mapping[str, Any], table: TrialTable, roles: Mapping[str, Name]
    ) -> "Variation":
        """From a column for each parameter, or for several, as in ``noise`` or ``noise_sound``."""
        if not vary:
            return cls({}, {})
        factors = table.origin.factors.loc[table.frame.index].rename(columns=plain_name)
        columns: dict[str, str] = {}
        for given, column in vary.items():
            meant = [name for name in roles if name == given] or [
                name
                for name, role in roles.items()
                if role.kind in ("noise", *EXTRAS)
                and given in (role.kind, f"{role.kind}_{table.cues[role.cue]}")
            ]
            if not meant:
                raise ValueError(f"a name in vary must be one of {listing(roles)}, got {given!r}")
            for name in meant:
                if columns.setdefault(name, plain_name(column)) != plain_name(column):
                    raise ValueError(f"vary gives {name} two columns; cross them in one column")
        cells = factors.groupby(table.frame["condition"]).first()
        return cls(
            {name: tuple(factors[column].cat.categories) for name, column in columns.items()},
            {
                cell: {name: varied_name(name, cells.at[cell, x]) for name, x in columns.items()}
                for cell in table.condition_names
            },
        )

    def check(
        self, fix: Mapping[str, float], models: Sequence[Model], roles: Mapping[str, Name]
    ) -> None:
        """Refuse a parameter that cannot differ."""
        for name, labels in self.labels.items():
            if name in fix:
                raise ValueError(
                    f"{name} cannot be both fixed and varied. To hold it in one condition, fix "
                    f"{varied_name(name, labels[0])}"
                )
            shared = roles[name].kind in ("noise", "motor_sd", "lapse", *EXTRAS)
            if not shared and not any(name in model.parameters for model in models):
                raise ValueError(
                    f"vary names {name}, which is no parameter of "
                    f"{' or '.join(model.name for model in models)}; choose another, or add a model"
                )

    def notes(self, fits: Sequence[Fit]) -> list[str]:
        """What differs under each model, in sentences."""
        varied: dict[str, set[str]] = {}
        for fit in fits if self.names else ():
            varied.setdefault(fit.model, set()).update(*fit.varied.values())
        return [
            f"Under {model}, only {listing(sorted(names))} may differ between conditions."
            if names
            else f"Under {model}, which has no {listing(self.labels)}, conditions do not differ."
            for model, names in varied.items()
        ]


def apart(parameters: Sequence[Parameter], varied: Varied) -> list[Parameter]:
    """The parameters, with a copy of each that varies for every name that it has."""
    return [
        replace(p, name=name)
        for p in parameters
        for name in dict.fromkeys(names.get(p.name, p.name) for names in varied.values() or [{}])
    ]


def objective_of(
    subject: Subject,
    model: Model,
    free: Sequence[Parameter],
    fixed: Mapping[str, float],
    varied: Varied,
) -> Objective:
    """The objective for parameters from `apart`. `varied` is in the subject's order."""
    if any(varied.values()):
        return Varying(subject, model, free, fixed, varied)
    return Objective(subject, model, free, fixed)


class Part(NamedTuple):
    """One condition's share of a `Varying`."""

    objective: Objective
    #: Its rows among the subject's, and its free parameters among the whole's.
    rows: np.ndarray
    places: np.ndarray
    #: The whole's name for each parameter that varies.
    names: Mapping[str, str]


class Varying(Objective):
    """The sum of the conditions' log likelihoods."""

    def __init__(
        self,
        subject: Subject,
        model: Model,
        free: Sequence[Parameter],
        fixed: Mapping[str, float],
        varied: Varied,
    ) -> None:
        self.subject, self.free, self.fixed, self.varied = subject, free, fixed, varied
        self.model = model.simplest(fixed)
        limits = [[p.scale.coordinate(end) for end in p.searched] for p in free]
        self.lower, self.upper = np.reshape(limits, (-1, 2)).T
        self.parts = []
        for code, (condition, names) in enumerate(varied.items()):
            if len(rows := np.flatnonzero(subject.condition == code)):
                places = in_condition({p.name: i for i, p in enumerate(free)}, varied, condition)
                own = [replace(free[place], name=name) for name, place in places.items()]
                held = in_condition(fixed, varied, condition)
                part = Objective(subject.rows(rows), model, own, held)
                self.parts.append(Part(part, rows, np.array([*places.values()], int), names))

    def on(self, subject: Subject) -> "Varying":
        return Varying(subject, self.model, self.free, self.fixed, self.varied)

    def holding(self, held: Mapping[str, float]) -> "Varying":
        free = [p for p in self.free if p.name not in held]
        return Varying(self.subject, self.model, free, {**self.fixed, **held}, self.varied)

    def tied(self) -> Objective:
        """The ordinary objective, in which no parameter differs. It starts the search."""
        free = {p.name: p for part in self.parts for p in part.objective.free}
        fixed = {name: x for part in self.parts for name, x in part.objective.fixed.items()}
        held = {name: x for name, x in fixed.items() if name not in free}
        return Objective(self.subject, self.model, list(free.values()), held)

    def log_likelihoods(self, values: Mapping[str, float]) -> Array:
        rows = np.empty(len(self.subject.count))
        for part in self.parts:
            own = {**values, **{plain: values[name] for plain, name in part.names.items()}}
            rows[part.rows] = part.objective.log_likelihoods(own)
        return rows

    def totals(self, points: Sequence[Array]) -> Array:
        return np.sum([x.objective.totals([at[x.places] for at in points]) for x in self.parts], 0)

    def prepare(self, points: Sequence[Array]) -> None:
        for part in self.parts:
            part.objective.prepare([at[part.places] for at in points])

    def __call__(self, coordinates: Array) -> Point:
        return self._summed(coordinates, [x.objective(coordinates[x.places]) for x in self.parts])

    def evaluated(self, coordinates: Array) -> Point:
        points = [x.objective.evaluated(coordinates[x.places]) for x in self.parts]
        return self._summed(coordinates, points)

    def _summed(self, coordinates: Array, points: Sequence[Point]) -> Point:
        gradient, information = np.zeros(len(self.free)), np.zeros((len(self.free),) * 2)
        for part, point in zip(self.parts, points, strict=True):
            gradient[part.places] += point.gradient
            information[np.ix_(part.places, part.places)] += point.information
        value, roughness = sum(x.value for x in points), max(x.roughness for x in points)
        return Point(coordinates.copy(), value, gradient, information, roughness)

"""A subject's likelihood along the population's axes, and the quadratic that stands in for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from cuelab.core.checks import Array
from cuelab.fitting.group.axes import Axis
from cuelab.fitting.group.gaussian import Quadratic, split
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import search

#: A step that loses this much of a subject's bound on its log evidence is shortened.
SETBACK = 0.5
MOST_HALVINGS = 4
#: No quadratic rises by more than this along one direction. A likelihood cannot rise for ever.
MOST_GAIN = 6
#: The pairs of draws that correct the bound.
PAIRS = 32


class Cloud(NamedTuple):
    """A Gaussian over a subject's own parameters, and the log likelihood averaged over it."""

    mean: Array
    #: The symmetric square root of the covariance.
    root: Array
    log_likelihood: float
    quadratic: Quadratic


class Member:
    """One subject of a population. It need not have a parameter on every axis."""

    def __init__(self, objective: Objective, axes: Sequence[Axis], seed: int) -> None:
        index = {axis.name: place for place, axis in enumerate(axes)}
        self.objective, self.n_axes, self.seed = objective, len(axes), seed
        self.own = np.array([index[p.name] for p in objective.free])
        self.axes = [axes[place] for place in self.own]
        size = len(self.own)
        # Opposite pairs along perpendicular lines average any cubic exactly. Each subject's lines
        # are turned differently, so that what they miss cancels over the group.
        lines = np.linalg.qr(np.random.default_rng(seed).standard_normal((size, size)))[0]
        self._nodes = np.sqrt(size) * np.vstack([lines, -lines])

    def first_cloud(self, population: Array, own_best: Array) -> Cloud:
        """Round the posterior's peak: the higher from the population's mean and from `own_best`."""
        means, spreads = (part[self.own] for part in split(population))
        objective = self.objective.holding({})

        def log_posterior(place: Array) -> search.Point:
            (point,), score = self._points(objective, place[None]), (place - means) / spreads
            value, gradient = point.value - score @ score / 2, point.gradient - score / spreads
            return search.Point(place, value, gradient, point.information + np.diag(spreads**-2))

        lower, upper = np.array([list(map(axis.place, axis.searched)) for axis in self.axes]).T
        peaks: list[search.Peak] = []
        for start in (means, own_best[self.own]):
            peaks.append(search.climb(log_posterior, start, lower, upper, 0.1, peaks))
        peak = log_posterior(max(peaks, key=lambda each: each.point.value).point.at)
        return self._cloud(peak.at, _root(np.linalg.inv(peak.information).astype(float)))

    def next_cloud(
        self, last: Cloud, population: Array, mean: Array, covariance: Array, pace: float
    ) -> Cloud:
        """Go the fraction `pace` of the way to this posterior, or less if that would be worse."""
        mean, root = mean[self.own], _root(covariance[np.ix_(self.own, self.own)])
        least = self.bound(last, population) - SETBACK
        for _ in range(MOST_HALVINGS):
            cloud = self._cloud(
                last.mean + pace * (mean - last.mean), last.root + pace * (root - last.root)
            )
            if self.bound(cloud, population) > least:
                return cloud
            pace /= 2
        return last

    def log_evidence(self, cloud: Cloud, population: Array) -> float:
        """The log probability of the trials in this population, by importance sampling."""
        means, spreads = (part[self.own] for part in split(population))
        draws = np.random.default_rng(self.seed).standard_normal((PAIRS, len(self.own)))
        draws = np.vstack([draws, -draws])
        places = cloud.mean + draws @ cloud.root
        weights = ((draws**2).sum(axis=1) - (((places - means) / spreads) ** 2).sum(axis=1)) / 2
        weights += self.objective.totals(list(self._converted(places)[0]))
        volume = np.linalg.slogdet(cloud.root / spreads)[1]
        return float(logsumexp(weights) - np.log(len(draws)) + volume)

    def bound(self, cloud: Cloud, population: Array) -> float:
        """The variational lower bound on `log_evidence`."""
        means, spreads = (part[self.own] for part in split(population))
        root, score = cloud.root / spreads, (cloud.mean - means) / spreads
        divergence = ((root**2).sum() + score @ score - len(score)) / 2 - np.linalg.slogdet(root)[1]
        return float(cloud.log_likelihood - divergence)

    def _cloud(self, mean: Array, root: Array) -> Cloud:
        # A copy, since an objective remembers every point that it was asked for.
        points = self._points(self.objective.holding({}), mean + self._nodes @ root)
        height = float(np.mean([point.value for point in points]))
        gradients = np.array([point.gradient for point in points])
        # The mean curvature is the regression of the gradients on the places (Stein's lemma).
        bend = -self._nodes.T @ gradients @ root / len(points)
        levels, directions = np.linalg.eigh((bend + bend.T) / 2)
        slopes = gradients.mean(axis=0) @ root @ directions
        levels = np.maximum(levels, slopes**2 / (2 * MOST_GAIN))
        directions = np.linalg.solve(root, directions)
        centre, gradient = np.zeros((2, self.n_axes))
        information = np.zeros((self.n_axes, self.n_axes))
        centre[self.own], gradient[self.own] = mean, gradients.mean(axis=0)
        information[np.ix_(self.own, self.own)] = directions * levels @ directions.T
        quadratic = Quadratic(centre, height + levels.sum() / 2, gradient, information)
        return Cloud(mean, root, height, quadratic)

    def _points(self, objective: Objective, places: Array) -> list[search.Point]:
        points, (coordinates, slopes) = [], self._converted(places)
        objective.prepare(list(coordinates))
        for place, at, slope in zip(places, coordinates, slopes, strict=True):
            point = objective.evaluated(at)
            information = point.information * np.outer(slope, slope)
            points.append(search.Point(place, point.value, point.gradient * slope, information))
        return points

    def _converted(self, places: Array) -> tuple[Array, Array]:
        """The subject's own coordinates, and their slopes. Past its limits, nothing changes."""
        coordinates, slopes = np.empty((2, *places.shape))
        for index, (axis, p) in enumerate(zip(self.axes, self.objective.free, strict=True)):
            values = axis.value(places[:, index])
            standard = (values - p.origin) / p.unit
            within = standard.clip(*p.searched)
            coordinates[:, index] = p.scale.coordinate(within)
            slope = axis.slope(values) / (p.unit * p.scale.slope(within))
            slopes[:, index] = np.where(standard == within, slope, 0)
        return coordinates, slopes


def _root(covariance: Array) -> Array:
    levels, directions = np.linalg.eigh(covariance)
    return directions * np.sqrt(levels.clip(min=1e-15 * levels.max())) @ directions.T

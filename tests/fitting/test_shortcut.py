"""A few rows predict the others, know how well they do, and leave the intervals as they were."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuelab import fitting
from cuelab.fitting import estimation
from cuelab.fitting.models.built_in import model_of
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import peaks, shortcut
from cuelab.fitting.optimise.regression import Regression, most_telling
from cuelab.fitting.subject import arrange
from tests.fitting.observers import subject


def objective(model="averaging", ask=("report_sound", "same"), repeats=18, seed=0):
    table = fitting.read_trials(subject(model, repeats, seed, ask=list(ask)))
    return estimation.set_up(arrange(table.frame, table.cues), model_of(model), {}, (), {})[1]


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 8))
def test_each_row_chosen_is_the_one_that_the_earlier_ones_predict_worst(seed, count):
    patterns, expected = np.random.default_rng(seed).normal(size=(10, 30)), []
    for _ in range(count):
        fitted = patterns[:, expected] @ np.linalg.lstsq(patterns[:, expected], patterns)[0]
        expected.append(np.square(patterns - fitted).sum(axis=0).argmax())
    assert most_telling(patterns, count).tolist() == sorted(expected)


def test_more_rows_than_patterns_are_all_different():
    assert len({*most_telling(np.ones((2, 50)), 40)}) == 40


@pytest.mark.parametrize("size", [0.01, 100])
def test_the_error_of_a_sum_is_as_large_as_it_is_said_to_be(size):
    rng = np.random.default_rng(0)
    patterns = rng.normal(size=(80, 200)) * 0.9 ** np.arange(80)[:, None]
    chosen, weights = most_telling(patterns, 40), rng.uniform(1, 3, 200)
    truth = size * rng.normal(size=(2000, 80)) @ patterns
    found, errors = Regression(patterns, chosen, weights)(truth[:, chosen])
    np.testing.assert_allclose(found[:, chosen], truth[:, chosen], atol=1e-7 * size)
    assert np.var((found - truth) @ weights) == pytest.approx(np.mean(errors**2), rel=0.15)
    assert np.std((found - truth) @ weights) < 0.1 * np.std(truth @ weights)


@pytest.fixture
def searched():
    """A shortcut that has seen a search, its objective, and places as far off as the ends are."""
    region = peaks.find(whole := objective())[0]
    peak = whole.evaluated(region.peak.point.at)
    spread = np.linalg.inv(peak.information + np.eye(len(peak.at)))
    places = np.random.default_rng(0).multivariate_normal(peak.at, spread / 2, 60)
    return region.scorer, whole, list(places.clip(whole.lower, whole.upper))


def test_predicted_points_are_close_to_those_scored_in_full(searched):
    scorer, whole, places = searched
    found, exact = [scorer(at) for at in places], whole.on(whole.subject)
    predicted = [point for point in found if point.roughness]
    assert len(whole.unscored(places)) == len(predicted) > 40
    for point in predicted:
        truth = exact(point.at)
        assert abs(point.value - truth.value) < max(5 * point.roughness, 0.01)
        missed = point.gradient - truth.gradient
        assert missed @ np.linalg.solve(truth.tolled(1).information, missed) < 0.1


def test_a_better_fit_is_never_left_to_a_prediction(searched):
    _, whole, places = searched
    other = whole.on(whole.subject)
    scorer, ranked = shortcut.Shortcut(other), sorted(places, key=lambda at: whole(at).value)
    other.prepare(ranked[:-5])
    for at in ranked[-5:]:
        assert scorer(at).value == pytest.approx(whole(at).value, abs=2e-3)
        assert not other.unscored([at])
    assert scorer((ranked[10] + 9 * ranked[11]) / 10).roughness > 0


def test_predictions_that_keep_failing_are_given_up(searched, monkeypatch):
    scorer, whole, places = searched
    monkeypatch.setattr(shortcut, "ERROR", -np.inf)
    for at in places[:30]:
        scorer(at)
    monkeypatch.undo()
    scorer.prepare(places)
    assert not whole.unscored(places)


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({}, True),
        ({"ask": ["report_light", "choice_sound"], "model": "criterion"}, True),
        ({"ask": ["report"]}, False),
        ({"model": "segregation"}, False),
        ({"repeats": 4}, False),
    ],
)
def test_only_fits_that_gain_take_the_shortcut(options, taken):
    whole = objective(**options)
    assert (shortcut.scorer_for(whole) is not whole) == taken


@pytest.mark.parametrize("model", ["averaging", "matching"])
def test_intervals_are_the_same_from_far_fewer_rows(model, monkeypatch):
    terms, scored = Objective.terms, []

    def counted(self, points):
        scored.append(len(points) * len(self.subject.count))
        return terms(self, points)

    def intervals():
        regions = peaks.find(objective(model, ["report_light", "choice_sound"], seed=1))
        scored.clear()
        return peaks.intervals(regions), sum(scored), regions[0].peak.point.at

    monkeypatch.setattr(Objective, "terms", counted)
    found, few, peak = intervals()
    monkeypatch.setattr(shortcut, "WORTH_IT", ())
    expected, every, same_peak = intervals()
    np.testing.assert_allclose(peak, same_peak)
    np.testing.assert_allclose(found - peak[:, None], expected - peak[:, None], rtol=0.05)
    assert few < 0.7 * every

"""A fit finds the peak at any size of position and conflict, and counts only what matters."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from cuelab import fitting
from cuelab.fitting import estimation
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import profile, search, starts, walk
from cuelab.fitting.optimise.landscape import Landscape
from cuelab.fitting.optimise.lockstep import Lockstep
from cuelab.fitting.optimise.ridges import Ridges
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import arrange
from tests.fitting.observers import OBSERVER, drawn, subject
from tests.fitting.reference import RANGES

PRECISE = {
    "noise_sound": 2.0,
    "noise_light": 0.7,
    "prior_sd": 400.0,
    "prior_mean": 0.0,
    "p_common": 0.5,
    "criterion": 3.0,
    "motor_sd": 0.5,
    "lapse": 0.01,
}


def study(model, reach, conflict, ask="report", truth=PRECISE, seed=0):
    """Five positions out to `reach`, each with five conflicts out to `conflict`."""
    trials = fitting.design(np.linspace(-1, 1, 5), 6, ask=ask, lone=False)
    trials["stimulus_light"] *= reach
    trials["stimulus_sound"] = trials.stimulus_light + conflict * trials.stimulus_sound
    return fitting.simulate(trials, model, truth, np.random.default_rng(seed))


def fit(trials, model, fix=(), intervals=False, **options):
    table = fitting.read_trials(trials)
    rows = arrange(table.frame, table.cues)
    return estimation.fit_subject("1", rows, model, dict(fix), intervals=intervals, **options)


@pytest.mark.parametrize(
    ("model", "reach", "conflict", "ask"),
    [
        ("criterion", 90, 4, "report"),
        ("criterion", 500, 4, "same"),
        ("criterion", 500, 4, ["report_sound", "same"]),
        ("selection", 500, 6, "report"),
        ("matching", 500, 6, ["choice_sound", "same"]),
        ("averaging", 500, 4, "report_sound"),
        ("fusion", 10, 300, "report_sound"),
        ("fusion", 500, 900, "report"),
        ("segregation", 500, 900, "report"),
    ],
)
def test_a_fit_reaches_its_truth_at_any_size(model, reach, conflict, ask):
    trials = study(model, reach, conflict, ask)
    assert fit(trials, model).log_likelihood > fit(trials, model, PRECISE).log_likelihood


@pytest.mark.parametrize("seed", range(8))
def test_a_small_motor_noise_is_not_taken_for_none(seed):
    truth = OBSERVER | {"noise_light": 3.5, "prior_sd": 22, "p_common": 0.8, "motor_sd": 0.7}
    trials = subject(repeats=15, seed=seed, changes=truth)
    assert fit(trials, "averaging").log_likelihood > fit(trials, "averaging", truth).log_likelihood


@pytest.mark.parametrize("model", ["fusion", "segregation"])
@pytest.mark.parametrize(("ask", "reached"), [("same", True), (["choice", "same"], False)])
def test_no_fit_passes_the_ceiling_that_its_lapses_set(model, ask, reached):
    trials = subject("criterion", ask=ask, lone=False, changes={"criterion": 8, "lapse": 0.1})
    table = fitting.read_trials(trials)
    ceiling = Objective(arrange(table.frame, table.cues), model, [], {}).ceiling()
    gap = ceiling - fit(trials, model).log_likelihood
    assert abs(gap) < 0.1 if reached else 1 < gap < -ceiling


def test_fusion_has_a_low_ceiling_when_the_two_choices_disagree():
    table = fitting.read_trials(subject("segregation", ask="choice", lone=False))
    rows = arrange(table.frame, table.cues)
    fused, apart = (Objective(rows, m, [], {}).ceiling() for m in ("fusion", "segregation"))
    assert fit(table.frame, "fusion").log_likelihood < fused < apart - 20


def test_an_interval_reaches_what_another_profile_found():
    rng = np.random.default_rng([1, 4, 5])
    truth = {name: rng.uniform(*ends) for name, ends in RANGES.items()}
    design = fitting.design(repeats=30, ask="choice_sound")
    design = design.iloc[np.linspace(0, len(design) - 1, 525).astype(int)]
    trials = fitting.simulate(design, "matching", truth, rng)
    found, held = (
        fit(trials, "matching", intervals=True),
        fit(trials, "matching", {"p_common": 0.01}),
    )
    assert found.log_likelihood - held.log_likelihood < 1
    assert found.parameters["p_common"].low < 0.01


@pytest.mark.parametrize(
    ("model", "seed", "name", "most"),
    [("averaging", 112, "noise_sound", 7), ("selection", 103, "p_common", 0.52)],
)
def test_an_end_is_a_bound_if_the_limit_that_it_touches_does_not_hold_it(model, seed, name, most):
    trials, _ = drawn(model, seed, ["choice", "same"])
    found = fit(trials, model, intervals=True)
    estimate = found.parameters[name]
    assert estimate.status == "estimated"
    assert estimate.high < most
    assert found.log_likelihood - fit(trials, model, {name: most}).log_likelihood > walk.FALL


def test_a_small_fixed_p_common_is_fitted_with_a_prior_wide_enough_to_bind():
    trials, _ = drawn("selection", 311, "report", buttons=True)
    free, held = (fit(trials, "selection", fix) for fix in ({}, {"p_common": 0.08}))
    assert free.log_likelihood - held.log_likelihood < 2.5
    assert fit(trials, "segregation").log_likelihood < held.log_likelihood - 100


@pytest.mark.parametrize("model", ["averaging", "selection"])
def test_a_rare_answer_of_same_is_not_left_to_the_lapses(model):
    trials, _ = drawn(model, 307, ["choice", "same"])
    assert trials["same"].sum() == 5
    free, held = (fit(trials, model, fix) for fix in ({}, {"prior_sd": 300}))
    assert free.log_likelihood - held.log_likelihood < 2
    assert held.values["lapse"] < 0.01


@pytest.mark.parametrize("seed", range(880, 884))
@pytest.mark.parametrize("model", ["averaging", "segregation"])
def test_a_noise_that_shrinks_with_the_prior_has_no_lower_bound(model, seed):
    changes = {"noise_sound": 7, "noise_light": 2, "prior_mean": 0, "p_common": 0.03}
    changes |= {"motor_sd": 2, "lapse": 0.02}
    trials = subject(model, 5, seed, changes=changes, ask="report_sound")
    estimate = fit(trials, model, intervals=True).parameters["noise_sound"]
    assert (estimate.status, estimate.low) == ("undetermined", 0)


def test_a_walk_does_not_spend_all_its_steps_on_one_ripple(monkeypatch):
    # Past the end the gradient points outwards, as on a rough ridge, so no fit there is sure.
    def function(at):
        scored.append(at)
        inside = abs(at[0]) < 1
        return search.Point(at, 0.0 if inside else -3.0, np.sign(at) * (not inside), np.eye(1))

    monkeypatch.setattr(walk, "MOST_STEPS", 200)
    scored, limits = [], np.array([[-9.0], [9.0]])
    peak = function(np.zeros(1))
    ends = profile.intervals(
        function, [search.Peak(peak, peak, True)], 0, *limits, np.zeros(1, bool)
    )
    assert ends[0] == pytest.approx([-1, 1], rel=0.03)
    assert len(scored) < 200


def test_an_observer_who_never_binds_has_a_p_common_of_zero_wherever_the_climbs_stopped():
    trials, _ = drawn("selection", 308, "report", buttons=True)
    assert fit(trials, "selection").values["p_common"] == 0


def test_an_interval_goes_on_past_a_walk_that_strayed_onto_a_lower_ridge():
    # The second coordinate's forecast leads off the plateau, to a floor with no way back.
    def function(at):
        if abs(at[1]) > 0.2:
            return search.Point(at, -2.5, np.zeros(2), np.eye(2))
        return search.Point(at, -(at[0] ** 2) / 2, at * [-1, 0], np.array([[1, 0.9], [0.9, 1]]))

    peak, limits = function(np.zeros(2)), np.array([[-9.0, -9.0], [9.0, 9.0]])
    peaks = [search.Peak(peak, peak, True)]
    ends = profile.intervals(
        function, peaks, 0, *limits, np.zeros(2, bool), wanted=[[True], [False]]
    )
    # The walk alone stops at 0.37, and the truth is 1.96.
    assert (ends[0] * [-1, 1]).min() > 1.5


def valley(tilt, scored):
    """A narrow ridge along a parabola, whose height is `tilt` of the first coordinate."""

    def function(at):
        scored.add(at.tobytes())
        (height, slope), across = tilt(at[0]), np.array([-2 * at[0], 1]) * 20
        off = 20 * (at[1] - at[0] ** 2)
        information = np.outer(across, across) + np.diag([0.2, 0])
        return search.Point(at, height - off**2 / 2, [slope, 0] - off * across, information)

    return function


def climbed(function, origins, width):
    landscape, limits = Landscape(), np.array([[-9.0, -9.0], [9.0, 9.0]])
    climbs = (search.climbing(function, np.array(x), *limits, 1e-4, landscape) for x in origins)
    return Lockstep(width).run(climbs), landscape.peaks


@pytest.mark.parametrize("width", [1, 3])
def test_climbs_that_reach_one_ridge_follow_it_once(width):
    def tilt(x):
        return -((x - 1.5) ** 2) / 10, (1.5 - x) / 5

    alone, together, origins = set(), set(), [[-1.5, 2.5], [-1.6, 2.0], [-1.4, 3.0]]
    climbed(valley(tilt, alone), origins[:1], 1)
    found, peaks = climbed(valley(tilt, together), origins, width)
    assert len(peaks) == 1
    assert all(each is peaks[0] for each in found)
    assert peaks[0].point.value > -0.005
    assert len(together) < 1.6 * len(alone)


def test_climbs_that_go_opposite_ways_along_a_ridge_keep_their_own_peaks():
    function = valley(lambda x: (x**2 / 2 - x**4 / 4, x - x**3), set())
    found, _ = climbed(function, [[0.2, 0.04], [-0.15, 0.02]], 1)
    assert [each.point.at[0] for each in found] == pytest.approx([1, -1], abs=0.15)


@pytest.mark.parametrize("power", [1.5, 2, 4])
def test_the_ends_on_a_curved_ridge_are_where_its_height_has_fallen(power):
    function = valley(
        lambda x: (-(abs(x) ** power), -power * np.sign(x) * abs(x) ** (power - 1)), set()
    )
    peak, limits = function(np.zeros(2)), np.array([[-9.0, -9.0], [9.0, 9.0]])
    peaks = [search.Peak(peak, peak, True)]
    ends = profile.intervals(
        function, peaks, 0, *limits, np.zeros(2, bool), wanted=[[True], [False]]
    )
    assert ends[0] == pytest.approx(np.array([-1, 1]) * walk.FALL ** (1 / power), rel=0.02)


def test_a_walk_along_a_level_ridge_does_not_creep_up_to_its_limit():
    scored, across = set(), np.array([-3.0, 1.0])

    def function(at):
        scored.add(at.tobytes())
        off = across @ at
        return search.Point(at, -(off**2) / 2, -off * across, np.outer(across, across))

    peak, limits = function(np.zeros(2)), np.array([[-2.0, -99.0], [0.0, 9.0]])
    peaks = [search.Peak(peak, peak, True)]
    ends = profile.intervals(
        function, peaks, 0, *limits, np.zeros(2, bool), wanted=[[True], [False]]
    )
    assert ends[0, 0] == -np.inf
    assert len(scored) <= 5


@pytest.mark.parametrize(
    ("model", "ask", "helped"),
    [
        ("averaging", ["report_sound", "same"], True),
        ("averaging", ["report", "same"], False),
        ("averaging", ["report_sound"], False),
        ("matching", ["report_sound", "same"], False),
    ],
)
def test_a_head_start_goes_most_of_the_way_up_where_it_saves_time(model, ask, helped):
    table = fitting.read_trials(subject(model, 8, ask=ask))
    rows = arrange(table.frame, table.cues)
    objective = Objective(rows, model, parameters_of(rows, model, ()), {})
    before = objective.coordinates(OBSERVER | {"noise_light": 9, "p_common": 0.97, "lapse": 0.02})
    (after,) = starts.head_start(objective, Ridges(objective.free))([before])
    short_before, short_after = objective.total(OBSERVER) - objective.totals([before, after])
    assert short_after < short_before / 5 if helped else after is before


def test_reports_and_same_answers_that_disagree_keep_their_highest_peak():
    # Starts that are first fitted to `same` alone all meet at a peak that is lower by 10.
    rng = np.random.default_rng(23)

    def observer():
        def between(low, high):
            return np.exp(rng.uniform(np.log(low), np.log(high)))

        drawn = {"noise_sound": between(1, 12), "noise_light": between(0.5, 12)}
        drawn |= {"p_common": rng.uniform(0.05, 0.95), "criterion": between(2, 35)}
        return drawn | {"lapse": rng.choice([0, 0.05])}

    trials, other = (
        subject("averaging", 11, seed, changes=observer(), ask=["report_sound", "same"])
        for seed in (23, 24)
    )
    trials["same"] = other["same"]
    held = [fit(trials, "averaging", {"lapse": x}).log_likelihood for x in (0.02, 0.1, 0.3, 0.5)]
    assert fit(trials, "averaging").log_likelihood > max(held) - 0.01


def test_a_climb_leaves_a_lapse_rate_of_zero_if_some_lapses_fit_better():
    # No answer is so unlikely that it would lead the way on its own.
    truth = OBSERVER | {"noise_sound": 12, "noise_light": 12, "lapse": 0.2}
    table = fitting.read_trials(subject("segregation", ask="choice", changes=truth))
    rows = arrange(table.frame, table.cues)
    (lapse,) = (p for p in parameters_of(rows, "segregation", ()) if p.name == "lapse")
    objective = Objective(rows, "segregation", [lapse], truth)
    limits = objective.lower, objective.upper
    rough, best = (search.climb(objective, limits[0], *limits, x).point for x in (0.3, 1e-5))
    assert best.value > objective(limits[0]).value + 1
    assert rough.value > best.value - 0.5


def test_a_step_down_the_collapsing_ridge_keeps_the_pull_and_the_spread_of_reports():
    table = fitting.read_trials(subject("segregation", ask="report_sound"))
    rows = arrange(table.frame, table.cues)
    objective = Objective(rows, "segregation", parameters_of(rows, "segregation", ()), {})

    def place(size):
        values = {"noise_sound": size, "prior_sd": 1.5 * size, "prior_mean": 0, "lapse": 0.01}
        values |= {"motor_sd": np.sqrt(40 - (size / (1 + 1.5**-2)) ** 2), "noise_light": 2}
        return objective.coordinates(values)

    point, tangent = objective(place(6)), (place(6 * np.exp(-1e-6)) - place(6)) * 1e6
    step = Ridges(objective.free).bent(point, tangent, objective.lower, objective.upper)
    assert point.at + step == pytest.approx(place(6 / np.e), abs=0.01)
    assert point.at + tangent != pytest.approx(place(6 / np.e), abs=0.1)


def test_a_fit_is_the_same_whatever_was_fitted_before_it():
    trials, models = subject(repeats=2), ["matching", "criterion", "fusion", "segregation"]
    together = fitting.fit(trials, models)
    for model in models:
        assert together.get(model) == fitting.fit(trials, model).get()


@pytest.mark.parametrize("seed", range(8))
def test_an_interval_follows_a_curved_ridge_to_its_end(seed):
    # Choices show only the prior's pull, which a prior of any width can give.
    truth = {
        "noise_sound": 8.5,
        "noise_light": 3.3,
        "prior_sd": 22,
        "prior_mean": -3,
        "lapse": 0.04,
    }
    trials = subject("segregation", repeats=15, seed=seed, changes=truth, ask="choice")
    found = fit(trials, "segregation", intervals=True)
    assert found.parameters["prior_sd"].low == 0


@pytest.mark.parametrize("intervals", [False, True])
@pytest.mark.parametrize("model", ["selection", "matching", "criterion"])
@pytest.mark.parametrize(("truth", "conflict"), [("fusion", 100), ("segregation", 1)])
def test_no_fit_ends_below_a_model_that_it_contains(truth, conflict, model, intervals):
    trials = study(truth, 50, conflict)
    fix = {"prior_mean": 0, "prior_sd": 400}
    found = fit(trials, model, fix, intervals)
    assert found.log_likelihood > fit(trials, truth, fix).log_likelihood - 1e-3
    assert fit(trials, model, found.values).log_likelihood == pytest.approx(found.log_likelihood)


def test_fusion_across_wide_conflicts_is_a_p_common_of_exactly_one():
    trials = study("fusion", 50, 100)
    found, fused = (
        fit(trials, model, intervals=True, folds=3) for model in ("averaging", "fusion")
    )
    assert found.parameters["p_common"].value == found.parameters["p_common"].high == 1
    assert found.n_parameters == fused.n_parameters + 1
    assert found.cv == pytest.approx(fused.cv, abs=0.1)
    ours, theirs = (each.parameters["motor_sd"] for each in (found, fused))
    assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), rel=0.01)


def test_a_criterion_that_always_fuses_has_a_lower_bound_and_can_be_saved():
    found = fit(study("fusion", 50, 100), "criterion", intervals=True).parameters["criterion"]
    assert (found.value, found.high) == (None, None)
    assert 95 < found.low < 115
    json.dumps(found.used, allow_nan=False)


@pytest.mark.parametrize("intervals", [False, True])
def test_p_common_alone_can_be_free(intervals):
    fix = {name: value for name, value in PRECISE.items() if name != "p_common"}
    found = fit(study("fusion", 50, 100), "matching", fix, intervals, folds=2)
    assert (found.values["p_common"], found.n_parameters) == (1, 1)


def test_a_sample_of_many_trials_keeps_the_contained_models(monkeypatch):
    monkeypatch.setattr(estimation, "SAMPLE", 60)
    trials = study("fusion", 50, 100)
    assert fit(trials, "matching").log_likelihood > fit(trials, "fusion").log_likelihood - 1e-3


def test_noises_far_smaller_than_the_positions_get_intervals():
    truth = PRECISE | {"noise_sound": 1.2, "motor_sd": 0.2}
    found = fit(study("matching", 500, 4, truth=truth), "matching", intervals=True)
    for name in ("noise_sound", "noise_light", "motor_sd", "lapse"):
        estimate = found.parameters[name]
        assert estimate.status == "estimated"
        assert estimate.value == pytest.approx(truth[name], rel=0.3, abs=0.02)
    assert found.parameters["lapse"].high < 0.1


@pytest.mark.parametrize(
    ("model", "ask", "fix", "counted"),
    [
        ("fusion", "choice_sound", {"prior_mean": 0}, "noise_sound noise_light lapse"),
        ("fusion", "choice_sound", {"prior_mean": 2}, "noise_sound noise_light prior_sd lapse"),
        ("fusion", "choice_sound", {}, "noise_sound noise_light prior_sd prior_mean lapse"),
        ("fusion", "same", {}, "lapse"),
        ("criterion", "same", {}, "noise_sound noise_light criterion lapse"),
        ("criterion", "choice", {"prior_mean": 0}, "noise_sound noise_light criterion lapse"),
        ("selection", "same", {"p_common": 1}, "lapse"),
        ("averaging", "choice_sound", {"p_common": 0, "prior_mean": 0}, "noise_sound lapse"),
        ("matching", "report", {"lapse": 1}, ""),
    ],
)
def test_only_parameters_that_some_trial_depends_on_are_counted(model, ask, fix, counted):
    found = fit(subject("criterion", ask=ask), model, fix)
    assert found.n_parameters == len(counted.split())
    for name in found.parameters.keys() - {*fix, *counted.split()}:
        assert found.parameters[name].status == "undetermined"


def test_a_criterion_counts_even_if_its_slope_is_zero_at_the_start():
    fix = {name: value for name, value in PRECISE.items() if name != "criterion"}
    found = fit(study("criterion", 500, 4), "criterion", fix)
    assert found.n_parameters == 1
    assert found.values["criterion"] == pytest.approx(3, rel=0.15)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.integers(1, 7), st.integers(0, 7))
def test_the_best_step_is_as_good_as_a_general_optimiser_s(seed, size, rank):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(size, rank)) * 10 ** rng.uniform(-2, 2, (size, 1))
    point = search.Point(np.zeros(size), 0.0, rng.normal(size=size), root @ root.T)
    lower, upper = np.sort(rng.choice([-1, -0.1, 0, 0.3, 2], (2, size)), axis=0)

    def cost(step):
        after = point.after(step)
        return -after.value, -after.gradient

    step = point.best_step(lower, upper)
    best = minimize(cost, upper, jac=True, bounds=np.column_stack([lower, upper])).fun
    assert ((lower <= step) & (step <= upper)).all()
    assert cost(step)[0] < best + 0.01 * abs(point.gradient) @ (upper - lower) + 1e-6 * (
        1 + abs(best)
    )


@pytest.mark.parametrize(("motor_sd", "decimals"), [(0.3, 9), (0.1, 0)])
def test_with_no_intervals_a_spread_on_its_lower_limit_is_no_estimate(motor_sd, decimals):
    observer = {"noise_sound": 7, "noise_light": 2, "prior_sd": 15, "motor_sd": motor_sd}
    design, rng = fitting.design(repeats=4, ask="report_sound"), np.random.default_rng(0)
    trials = fitting.simulate(design, "fusion", observer, rng).round(decimals)
    found = fitting.fit(trials, "fusion", buttons=None, intervals=False).get().parameters
    assert (found["motor_sd"].status, found["noise_sound"].status) == ("undetermined", "estimated")


@pytest.mark.parametrize("seed", [1406, 1612, 1621])
def test_an_end_is_not_cut_short_by_the_low_ridge_at_no_motor_noise(seed):
    trials, _ = drawn("averaging", seed, "report")
    best = fitting.fit(trials).get()
    at_end = fitting.fit(trials, fix={"prior_sd": best.parameters["prior_sd"].high}).get()
    assert best.log_likelihood - at_end.log_likelihood == pytest.approx(1.92, abs=0.05)

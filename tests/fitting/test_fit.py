"""The search, the intervals, and what a fit should not depend on."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import chi2

from cuelab import fitting
from cuelab.fitting import estimation
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import search
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import arrange
from tests.fitting.observers import BUTTONS, OBSERVER, all_but, score, subject
from tests.fitting.reference import scattered

REPORTS = ["report_sound", "report_light"]
STIMULI = ["stimulus_sound", "stimulus_light"]


@pytest.fixture(scope="module")
def trials():
    return subject(repeats=6)


@pytest.fixture(scope="module")
def fitted(trials):
    return fitting.fit(trials).get()


def undetermined(fit):
    return {name for name, estimate in fit.parameters.items() if estimate.value is None}


@pytest.mark.parametrize(
    ("ask", "buttons"), [("report", None), ("report", BUTTONS), (["choice_sound", "same"], None)]
)
@pytest.mark.parametrize("model", fitting.MODELS)
def test_a_fit_ends_above_the_truth_and_inside_its_intervals(model, ask, buttons):
    trials = subject(model, 8, buttons=buttons, ask=ask, positions=[-15, -5, 5, 15])
    fit = fitting.fit(trials, model, {"prior_mean": 2} if ask != "report" else {}).get()
    margin = fit.log_likelihood - score(trials, model)
    assert fit.converged
    assert -1e-3 < margin < chi2.ppf(0.999, fit.n_parameters) / 2
    assert all(estimate.covers(estimate.used) for estimate in fit.parameters.values())
    assert fit.buttons == (dict.fromkeys(["sound", "light"], BUTTONS) if buttons else {})
    assert ("motor_sd" in fit.parameters) == (ask == "report" and not buttons)


def test_a_general_optimiser_finds_nothing_higher(trials, fitted):
    table = fitting.read_trials(trials)
    rows = arrange(table.frame, table.cues)
    free = parameters_of(rows, "averaging", ())
    objective = Objective(rows, "averaging", free, {})

    def cost(at):
        point = objective(at)
        return -point.value, -point.gradient

    start = [p.coordinate(OBSERVER[p.name] or 0.01) for p in free]
    bounds = np.column_stack([objective.lower, objective.upper])
    assert -minimize(cost, start, jac=True, bounds=bounds).fun == pytest.approx(
        fitted.log_likelihood, abs=0.01
    )


@pytest.mark.parametrize("name", ["noise_sound", "prior_sd", "prior_mean", "p_common", "lapse"])
def test_an_interval_ends_where_refitting_the_rest_loses_1_92(trials, fitted, name):
    estimate = fitted.parameters[name]
    for end in filter(None, [estimate.low, estimate.high]):
        held = fitting.fit(trials, fix={name: end}, intervals=False).get()
        assert fitted.log_likelihood - held.log_likelihood == pytest.approx(1.92, abs=0.12)


def test_the_order_of_the_rows_changes_nothing(trials, fitted):
    assert fitting.fit(trials.sample(frac=1, random_state=0)).get() == fitted


@pytest.mark.parametrize(("unit", "origin"), [(1e-4, 0), (37.5, 960), (1, 1e6), (-1, 0)])
def test_units_and_origin_change_nothing(trials, fitted, unit, origin):
    moved = fitting.fit(trials * unit + origin).get()
    n_reports = trials[REPORTS].count().sum()
    assert moved.log_likelihood + n_reports * np.log(abs(unit)) == pytest.approx(
        fitted.log_likelihood, abs=0.005
    )
    for name, before in fitted.parameters.items():
        after = np.array([getattr(moved.parameters[name], x) for x in ("low", "value", "high")])
        if name == "prior_mean":
            after = np.sort((after - origin) / unit)
        elif name not in ("p_common", "lapse"):
            after /= abs(unit)
        expected = [before.low, before.value, before.high]
        np.testing.assert_allclose(after, expected, atol=0.01 * (before.high - before.low))


def test_the_order_of_the_cues_changes_nothing(trials, fitted):
    swapped = fitting.fit(trials.iloc[:, ::-1], intervals=False).get()
    assert swapped.values == pytest.approx(fitted.values, rel=0.01, abs=0.01)


@pytest.mark.parametrize("size", [45, 1e3, 1e9])
def test_stray_reports_move_little(trials, fitted, size):
    strays = trials.loc[[3, 60, 130]].assign(report_light=[size, size, -size])
    robust = fitting.fit(pd.concat([trials, strays]), intervals=False, accept="missed").get()
    for name in all_but("lapse", "criterion"):
        before = fitted.parameters[name]
        assert abs(robust.values[name] - before.value) < 0.15 * (before.high - before.low)
    assert robust.values["lapse"] == pytest.approx(3 / 213, abs=0.01)


def test_without_lapses_the_same_strays_would_wreck_the_fit(trials, fitted):
    strays = trials.loc[[3, 60, 130]].assign(report_light=[45, 45, -45])
    fragile = fitting.fit(pd.concat([trials, strays]), fix={"lapse": 0}, intervals=False).get()
    assert fragile.values["noise_light"] > 1.5 * fitted.values["noise_light"]


def test_lone_cues_leave_p_common_undetermined(trials):
    fit = fitting.fit(trials[trials[STIMULI].isna().any(axis=1)]).get()
    assert fit.parameters["p_common"].status == "undetermined"
    assert fit.parameters["noise_sound"].value is not None
    assert fit.n_parameters == 6


@pytest.mark.parametrize("intervals", [True, False])
def test_one_condition_leaves_the_prior_undetermined(intervals):
    trials = subject(repeats=60, positions=[10], lone=False).assign(stimulus_light=0.0)
    trials = fitting.simulate(trials, "averaging", OBSERVER, np.random.default_rng(0))
    fit = fitting.fit(trials, "matching", intervals=intervals).get()
    assert {"p_common", "prior_sd", "prior_mean"} <= undetermined(fit)


def test_one_cue_cannot_tell_its_noise_from_the_hand_s_until_that_is_fixed():
    trials = subject(repeats=40)[["stimulus_sound", "report_sound", "stimulus_light"]]
    trials = trials[trials.stimulus_light.isna()].drop(columns="stimulus_light")
    assert {"noise_sound", "motor_sd"} <= undetermined(fitting.fit(trials, "fusion").get())
    noise = fitting.fit(trials, "fusion", {"motor_sd": 1.5}).get().parameters["noise_sound"]
    assert noise.value == pytest.approx(8, rel=0.2)


def test_a_flat_prior_has_a_lower_bound_only():
    trials = subject("segregation", changes={"prior_sd": 1e6})
    prior = fitting.fit(trials, "segregation", {"prior_mean": 0}).get().parameters["prior_sd"]
    assert (prior.value, prior.high) == (None, None)
    assert prior.low > 20


def test_a_limit_of_the_search_is_not_passed_off_as_a_bound():
    # A third of the measurements count, which takes only the right ratio of noise to prior.
    changes = {"noise_sound": 0.02, "noise_light": 0.02, "prior_sd": 0.01}
    trials = subject("fusion", changes=changes)
    fit = fitting.fit(trials, "fusion", {"prior_mean": 2, "lapse": 0}).get()
    assert undetermined(fit) == {"prior_sd", "noise_sound", "noise_light"}
    assert fit.parameters["noise_sound"].low == fit.parameters["noise_light"].low == 0
    # The first step towards this end lands on a lower ridge.
    held = {"prior_mean": 2, "lapse": 0, "motor_sd": fit.parameters["motor_sd"].low}
    fall = fit.log_likelihood - fitting.fit(trials, "fusion", held).get().log_likelihood
    assert fall == pytest.approx(1.92, abs=0.1)


def test_levels_bias_gain_and_eccentricity_are_recovered():
    truth = all_but("noise_light") | {"noise_light_dim": 6, "noise_light_bright": 2}
    truth |= {"bias_sound": 4, "gain_sound": 0.7, "eccentricity_light": 0.08}
    design = fitting.design(repeats=12, levels={"light": ["bright", "dim"]})
    trials = fitting.simulate(design, "matching", truth, np.random.default_rng(0))
    found = fitting.fit(trials, "matching", free=["bias_sound", "gain", "eccentricity_light"]).get()
    assert "bias_light" not in found.parameters
    for name in truth.keys() - {"criterion"}:
        estimate = found.parameters[name]
        assert abs(estimate.value - truth[name]) < 0.8 * (estimate.high - estimate.low), name
    for name, usual in [("bias_sound", 0), ("gain_sound", 1), ("eccentricity_light", 0)]:
        assert not found.parameters[name].covers(usual)
    assert found.parameters["gain_light"].covers(1)


def test_motor_noise_stops_at_the_rounding():
    trials = subject("fusion", changes={"motor_sd": 1e-3}).round()
    # With no motor noise the two reports are identical, as a copy would be.
    assert fitting.fit(trials, "fusion", accept="copied").get().values["motor_sd"] == pytest.approx(
        0.5
    )


def test_the_gaps_between_a_few_reports_are_not_rounding():
    trials = subject().iloc[[7, 50]]
    assert np.isfinite(score(trials, changes={"motor_sd": 0.1}))


def test_a_choice_of_the_whole_is_the_fused_or_the_lone_estimate_s():
    named = subject("fusion", ask="choice")
    whole = named[STIMULI].assign(choice=named.choice_sound.fillna(named.choice_light))
    named.loc[named.choice_sound.notna(), "choice_light"] = np.nan
    assert score(whole, "fusion") == pytest.approx(score(named, "fusion"))
    lone = whole[STIMULI].isna().any(axis=1)
    assert score(whole[lone]) == pytest.approx(score(named[lone]))
    with pytest.raises(ValueError, match=r"which cue was judged.*--column choice_sound=choice"):
        fitting.fit(whole)


def test_many_trials_are_searched_on_a_sample_to_the_same_end(monkeypatch):
    rng = np.random.default_rng(0)
    trials = fitting.simulate(scattered(600, REPORTS, rng), "matching", OBSERVER, rng)
    plain = fitting.fit(trials, "matching", intervals=False).get()
    monkeypatch.setattr(estimation, "SAMPLE", 100)
    sampled = fitting.fit(trials, "matching", intervals=False).get()
    assert sampled.log_likelihood == pytest.approx(plain.log_likelihood, abs=0.005)


@pytest.mark.parametrize(("ask", "tried"), [(["choice_sound", "same"], True), ("report", False)])
def test_a_narrow_prior_is_tried_when_no_report_shows_its_width(monkeypatch, ask, tried):
    origins, climb = [], search.climbing

    def recorded(objective, start, *args, **options):
        origins.append(objective.values(start)["prior_sd"])
        return climb(objective, start, *args, **options)

    monkeypatch.setattr(search, "climbing", recorded)
    fitting.fit(subject("matching", ask=ask), "matching", {"prior_mean": 2}, intervals=False)
    assert (min(origins[:3]) < OBSERVER["noise_light"]) == tried


def test_a_search_that_is_cut_short_says_so(trials, monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 1)
    result = fitting.fit(trials, "segregation", intervals=False)
    assert not result.get().converged
    assert "did not settle" in str(result)


def test_reports_of_the_wrong_sign_are_refused_and_if_accepted_are_flagged():
    trials = subject("segregation")
    trials[REPORTS] *= -1
    with pytest.raises(ValueError, match="--accept sign"):
        fitting.fit(trials, "segregation")
    assert fitting.fit(trials, "segregation", accept="sign").get().goodness.flagged


@pytest.mark.parametrize("model", fitting.MODELS)
def test_one_trial_determines_nothing(model):
    fit = fitting.fit(subject().iloc[[7]], model).get()
    assert undetermined(fit) == set(fit.parameters)


@pytest.mark.parametrize("model", fitting.MODELS)
def test_one_button_pressed_throughout_determines_nothing(model):
    trials = subject(repeats=1)
    trials[REPORTS] = trials[REPORTS] * 0 + 3
    fit = fitting.fit(trials, model, {"lapse": 0}, intervals=False).get()
    assert fit.log_likelihood == pytest.approx(0, abs=0.01)
    assert undetermined(fit) == fit.parameters.keys() - {"lapse"}


def test_fewer_trials_than_parameters_determine_nothing():
    trials = pd.DataFrame(
        [[-20, -20, -14.5, -18.7], [-20, -20, -12.4, -18.6], [-20, -20, 9.3, 14.1]],
        columns=STIMULI + REPORTS,
    )
    fit = fitting.fit(trials).get()
    assert undetermined(fit) == fit.parameters.keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "bayes"}, "model must be .*averaging.*got 'bayes'"),
        ({"models": []}, "at least one"),
        ({"fix": {"noise_touch": 1}}, "noise_sound.*got 'noise_touch'"),
        ({"fix": {"p_common": 1.2}}, "p_common.*1.2"),
        ({"fix": {"prior_sd": -1}}, "prior_sd.*-1"),
        ({"fix": {"lapse": np.nan}}, "lapse.*nan"),
        ({"fix": {"motor_sd": 0.1}}, "at least 0.5, the rounding"),
        ({"free": "slope"}, "free.*bias.*got 'slope'"),
        ({"buttons": [0]}, "two or more"),
        ({"buttons": [-5, 5]}, "one of the buttons, -5, 5"),
        ({"range": (3, -3)}, "range must be a low value"),
        ({"folds": 1}, "folds"),
        ({"folds": 10_000}, "folds"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_bad_arguments_are_refused(trials, options, message):
    with pytest.raises(ValueError, match=message):
        fitting.fit(trials.round(), **options)


def test_a_level_for_every_trial_is_refused(trials):
    with pytest.raises(ValueError, match="level_light must have at most 20 levels"):
        fitting.fit(trials.assign(level_light=trials.index))

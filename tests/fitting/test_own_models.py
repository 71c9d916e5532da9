"""An observer that the user writes: its likelihood, its fits, and its refusals."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from cuelab import fitting
from cuelab.cli import main
from cuelab.fitting import Model
from cuelab.fitting.models.built_in import BUILT_IN
from cuelab.fitting.models.general import likelihood
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise import peaks, starts
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.reading.settings import CHECKS
from cuelab.fitting.subject import arrange
from tests.fitting.manual import run_page
from tests.fitting.observers import drawn
from tests.fitting.rewrites import REWRITES

OBSERVER = {"noise_sound": 7, "noise_light": 2.5, "prior_sd": 14, "prior_mean": 1.5}
OBSERVER |= {"p_common": 0.55, "criterion": 8, "motor_sd": 1.5, "lapse": 0.02}
NOISES = {"noise_sound": 7, "noise_light": 2.5, "motor_sd": 1.5, "lapse": 0.02}
BUTTONS = [-12, -4, 4, 12]
TASKS = {
    "reports": (["report"], None, {}),
    "steady reports": (["report"], None, {"motor_sd": 0.3}),
    "buttons": (["report"], BUTTONS, {}),
    "choices and same": (["choice", "same"], None, {}),
    "a mixture": (["report_sound", "choice_light", "same"], None, {}),
    "extras": (["report_light"], None, {"eccentricity_sound": 0.05, "bias_light": 1}),
}
PAGE = run_page(fits=False)
SWITCHING = PAGE["model"]


def simulated(model, values, ask="report", buttons=None, repeats=5, positions=(-9, 0, 12), **how):
    design = fitting.design(positions, repeats, ask=ask, **how)
    return fitting.simulate(design, model, values, np.random.default_rng(0), buttons=buttons)


def objective(trials, model, buttons=None, extras=()):
    table = fitting.read_trials(trials)
    rows = arrange(table.frame, table.cues, buttons)
    return Objective(rows, model, parameters_of(rows, model, extras), {})


def point(trials, model, values, buttons=None):
    found = objective(trials, model, buttons, values)
    return found(found.coordinates(values))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_has_the_built_in_likelihood_and_gradient(name, task):
    ask, buttons, changes = TASKS[task]
    values = OBSERVER | changes
    trials = simulated(name, values, ask, buttons)
    theirs, ours = (point(trials, model, values, buttons) for model in (name, REWRITES[name]))
    assert ours.value == pytest.approx(theirs.value, abs=0.03)
    errors = np.sqrt(theirs.information.diagonal())
    np.testing.assert_allclose(ours.gradient / errors, theirs.gradient / errors, atol=0.1)


def test_the_gradient_is_right_where_the_region_of_same_comes_to_a_tip():
    values = OBSERVER | {"noise_sound": 11.5, "noise_light": 3.6, "prior_sd": 29, "p_common": 0.22}
    trials = simulated("selection", values, ["choice", "same"], repeats=40, positions=(-20, 0, 20))
    theirs, ours = (point(trials, model, values) for model in ("selection", REWRITES["selection"]))
    errors = np.sqrt(theirs.information.diagonal())
    np.testing.assert_allclose(ours.gradient / errors, theirs.gradient / errors, atol=0.03)


@pytest.mark.parametrize(("prior_sd", "p_common"), [(0.1, 0.4999), (0.3, 0.499)])
@pytest.mark.parametrize("name", ["averaging", "selection"])
def test_the_gradient_is_right_where_a_narrow_prior_makes_jumps_race(name, prior_sd, p_common):
    trials = simulated(name, OBSERVER, ["choice", "same"], repeats=10)
    values = OBSERVER | {"prior_sd": prior_sd, "p_common": p_common, "lapse": 0.1}
    theirs, ours = (point(trials, model, values) for model in (name, REWRITES[name]))
    errors = np.sqrt(theirs.information.diagonal())
    np.testing.assert_allclose(ours.gradient / errors, theirs.gradient / errors, atol=0.03)


def test_the_gradient_is_right_where_the_region_of_same_is_about_to_vanish():
    trials, truth = drawn("averaging", 307, ["choice", "same"])
    values = truth | {"noise_sound": 10.4, "noise_light": 4.43, "prior_sd": 186.6}
    values |= {"prior_mean": 1.7, "p_common": 0.0568}
    theirs, ours = (point(trials, model, values) for model in ("averaging", REWRITES["averaging"]))
    assert trials["same"].sum() == 5
    np.testing.assert_allclose(ours.gradient, theirs.gradient, rtol=0.05, atol=0.1)


def test_the_lines_errors_in_the_move_of_a_straight_edge_cancel():
    trials = simulated("criterion", OBSERVER, "same", repeats=20)
    for criterion in (3, 4, 5, 14, 17, 20):
        values = OBSERVER | {"criterion": criterion}
        theirs, ours = (point(trials, m, values) for m in ("criterion", REWRITES["criterion"]))
        assert ours.gradient[4] == pytest.approx(theirs.gradient[4], rel=0.003)


def test_the_finer_gradient_is_right_along_a_level_ridge():
    trials, _ = drawn("selection", 902, ["choice", "same"])
    values = {"noise_sound": 4.945, "noise_light": 4.843, "prior_sd": 96.6, "prior_mean": -113}
    values |= {"lapse": 0.012}
    for p_common in (0.178, 0.179, 0.18, 0.181):
        theirs, ours = (
            point(trials, model, values | {"p_common": p_common})
            for model in ("selection", REWRITES["selection"].fine())
        )
        error = ours.gradient - theirs.gradient
        assert error @ np.linalg.solve(theirs.information + 1e-3 * np.eye(6), error) < 0.015**2


def test_a_higher_peak_is_climbed_when_a_walk_only_passes_its_side(monkeypatch):
    trials, _ = drawn("averaging", 901, ["choice", "same"])
    region = peaks.Region(objective(trials, REWRITES["averaging"]))
    lower = region.climb(np.array([-0.46, -1.94, -0.48, 0.13, -1.26, 0.95]))

    def passing(function, *_):
        assert function(np.array([-0.46, -5.2, -0.78, 0.04, -1.45, 0.82])).value < lower
        return np.zeros((6, 2))

    monkeypatch.setattr(peaks.profile, "intervals", passing)
    peaks.intervals([region])
    assert region.height > lower + 0.03


def test_an_end_on_a_level_profile_is_where_the_finer_likelihood_has_it():
    trials, _ = drawn("averaging", 1208, "report", buttons=True)
    theirs, ours = fitting.fit(trials, ["averaging", REWRITES["averaging"]]).fits
    for name in ("prior_sd", "prior_mean"):
        assert ours.parameters[name].high == pytest.approx(theirs.parameters[name].high, rel=0.02)


def test_an_interval_crosses_a_plateau_where_it_is_widest():
    # Hardly any answer is "same", and a narrow prior keeps that so up to even odds.
    trials, _ = drawn("selection", 1308, ["choice", "same"])
    found = fitting.fit(trials, REWRITES["selection"], accept=CHECKS).get()
    assert found.parameters["p_common"].high == pytest.approx(0.5, abs=0.01)


def test_an_estimate_that_underflows_beside_an_edge_leaves_the_gradient_finite():
    def faint(x, noise, shift):
        return [(1, 1e-315 * (np.nan_to_num(x) - shift), None)]

    trials = simulated("segregation", OBSERVER, "choice")
    model = Model("faint", faint, {"shift": "position"})
    assert np.isfinite(point(trials, model, OBSERVER | {"shift": 1.0}).gradient).all()


def test_a_wide_band_that_closes_between_two_lines_gets_closer_ones():
    trials, _ = drawn("selection", 1407, "report")
    values = {"noise_sound": 9.317, "noise_light": 5.03, "prior_sd": 24.719, "prior_mean": 0.074}
    values |= {"p_common": 0.224, "motor_sd": 2.387, "lapse": 0.022}
    theirs, ours = (
        objective(trials, model).total(values) for model in ("selection", REWRITES["selection"])
    )
    assert ours == pytest.approx(theirs, abs=0.02)


def calls(name, job):
    """How many measurements a rewrite's function gets in each call, while a `job` has the model."""
    model, sizes = REWRITES[name], []

    def counting(x, noise, **parameters):
        sizes.append(len(x))
        return model.function(x, noise, **parameters)

    job(Model("counting", counting, model.parameters))
    return sizes


def test_a_gradient_follows_a_few_jumps_in_few_calls():
    trials = simulated("selection", OBSERVER, ["choice", "same"])
    assert len(calls("selection", lambda model: point(trials, model, OBSERVER))) < 55


def test_a_gradient_skips_the_estimates_that_no_choice_depends_on():
    trials = simulated("averaging", OBSERVER, "choice")
    value = calls("averaging", lambda model: objective(trials, model).total(OBSERVER))
    both = calls("averaging", lambda model: point(trials, model, OBSERVER))
    assert sum(both) < 1.6 * sum(value)


def test_a_narrow_band_that_does_not_taper_is_traced_once_on_the_usual_lines():
    trials = simulated("criterion", OBSERVER, "same")
    narrow, wide = (OBSERVER | {"criterion": criterion} for criterion in (1, 4))
    more, fewer = (
        sum(calls("criterion", lambda model, x=x: objective(trials, model).total(x)))
        for x in (narrow, wide)
    )
    assert more < 1.7 * fewer
    theirs, ours = (
        objective(trials, m).total(narrow) for m in ("criterion", REWRITES["criterion"])
    )
    assert ours == pytest.approx(theirs, abs=0.003)


def test_the_finer_likelihood_follows_a_motor_noise_that_is_below_the_blur():
    trials, truth = drawn("averaging", 901, "report", repeats=5)
    theirs, ours = (
        objective(trials, model).log_likelihoods(truth | {"motor_sd": 0.017})
        for model in ("averaging", REWRITES["averaging"].fine())
    )
    assert np.std(ours - theirs) < 0.0015


def test_a_ripple_at_a_small_motor_noise_does_not_pass_for_the_highest_peak():
    trials, _ = drawn("averaging", 901, "report")
    theirs, ours = fitting.fit(trials, ["averaging", REWRITES["averaging"]], intervals=False).fits
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, abs=0.02)


def test_a_fit_at_a_small_motor_noise_has_the_finer_log_likelihood():
    trials, _ = drawn("averaging", 901, "report")
    fix = {"noise_sound": 10.4, "noise_light": 5.5, "prior_sd": 16.5, "prior_mean": 1.56}
    fix |= {"p_common": 0.224, "motor_sd": 0.1}
    theirs, ours = fitting.fit(
        trials, ["averaging", REWRITES["averaging"]], fix, intervals=False
    ).fits
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, abs=0.04)


def test_an_interval_covers_the_simpler_model_at_a_probability_of_zero():
    trials, _ = drawn("selection", 307, "report")
    result = fitting.fit(trials, [REWRITES["selection"], "segregation"])
    ours, apart = result.get("my selection"), result.get("segregation")
    assert ours.log_likelihood - apart.log_likelihood < 1.92
    assert ours.parameters["p_common"].low == ours.parameters["motor_sd"].low == 0


def test_a_probability_of_zero_is_allowed_even_beyond_a_dip_in_its_profile():
    trials, _ = drawn("selection", 1612, "report", buttons=True)
    result = fitting.fit(trials, [REWRITES["selection"], "segregation"], accept=CHECKS)
    ours, apart = result.get("my selection"), result.get("segregation")
    assert 0.5 < ours.log_likelihood - apart.log_likelihood < 1.92
    assert ours.parameters["p_common"].low == 0


@pytest.mark.parametrize(
    ("log_odds", "exact"),
    [(lambda p: np.log(p / (1 - p)), True), (lambda p: math.log(p) - math.log(1 - p), False)],
)
def test_a_probability_alone_is_fitted_at_certainty_or_as_near_as_its_function_allows(
    log_odds, exact
):
    def switching(x, noise, p_first, p_idle):
        chance, x = 1 / (1 + np.exp(-log_odds(p_first))), np.where(np.isnan(x), x[..., ::-1], x)
        log_odds(p_idle)
        return [(chance, x[..., [0, 0]], None), (1 - chance, x[..., [1, 1]], None)]

    model = Model("switching", switching, {"p_first": "probability", "p_idle": "probability"})
    values = NOISES | {"lapse": 0}
    trials = simulated(model, values | {"p_first": 1 - 1e-9, "p_idle": 0.5})
    found = fitting.fit(trials, model, values).get().parameters["p_first"]
    assert found.high == 1
    assert found.value == pytest.approx(1, abs=1e-3)
    assert (found.value == 1) == exact


def test_a_rewrites_walks_follow_the_same_ridges_as_the_built_in_ones():
    trials, _ = drawn("averaging", 1610, ["choice", "same"])
    theirs, ours = fitting.fit(trials, ["averaging", REWRITES["averaging"]], accept=CHECKS).fits
    low = theirs.parameters["p_common"].low
    assert ours.parameters["p_common"].low == pytest.approx(low, rel=0.02)


def test_a_probability_on_a_plateau_that_reaches_zero_is_zero_as_the_built_in_one_is():
    trials, _ = drawn("selection", 1506, "report", buttons=True)
    for fit in fitting.fit(trials, ["selection", REWRITES["selection"]], accept=CHECKS).fits:
        assert fit.parameters["p_common"].value == 0


def test_a_parameter_with_a_built_in_name_and_meaning_is_searched_within_the_same_limits():
    trials = simulated("criterion", OBSERVER)
    theirs, ours = (objective(trials, model) for model in ("criterion", REWRITES["criterion"]))
    np.testing.assert_array_equal([ours.lower, ours.upper], [theirs.lower, theirs.upper])
    # One such name alone may well mean something else.
    other = Model("m", lambda x, noise, prior_sd: [(1, x, True)], {"prior_sd": "spread"})
    assert objective(trials, other).free[2].role.kind == "spread"


def test_a_lone_criterion_starts_from_the_best_of_several():
    def rival(x, noise, criterion):
        return REWRITES["criterion"].function(x, noise, 14, 1.5, criterion)

    model = Model("m", rival, {"criterion": "spread"})
    found = objective(simulated("criterion", OBSERVER, "same"), model)
    start = found.values(starts.with_best_criterion(found, OBSERVER | {"criterion": 200}))
    assert 4 < start["criterion"] < 16


def test_batches_do_not_change_the_likelihood(monkeypatch):
    values = OBSERVER | {"eccentricity_sound": 0.05}
    trials = simulated("selection", values, repeats=1)
    whole = point(trials, REWRITES["selection"], values)
    monkeypatch.setattr(likelihood, "MOST_CELLS", 1)
    parts = point(trials, REWRITES["selection"], values)
    assert parts.value == pytest.approx(whole.value, abs=1e-3)
    np.testing.assert_allclose(parts.gradient, whole.gradient, rtol=0.01, atol=0.01)


def test_a_stray_report_is_still_possible_with_no_lapses():
    trials = simulated("selection", OBSERVER | {"lapse": 0})
    trials.loc[0, "report_light"] += 25
    theirs, ours = (
        objective(trials, model).total(OBSERVER | {"lapse": 0})
        for model in ("selection", REWRITES["selection"])
    )
    assert ours == pytest.approx(theirs, abs=0.05)


def test_a_rewrite_gives_the_same_trials_estimates_intervals_and_predictions():
    trials = simulated("selection", OBSERVER, buttons=BUTTONS, repeats=15)
    model, fix = REWRITES["selection"], {"prior_mean": 1.5, "lapse": 0.02}
    pd.testing.assert_frame_equal(simulated(model, OBSERVER, buttons=BUTTONS, repeats=15), trials)
    result = fitting.fit(trials, ["selection", model], fix, buttons=BUTTONS)
    theirs, ours = result.get("selection"), result.get("my selection")
    for name, estimate in theirs.parameters.items():
        for part in ("value", "low", "high"):
            found = getattr(ours.parameters[name], part)
            assert found == pytest.approx(getattr(estimate, part), rel=0.02)
    assert ours.goodness.p_value == pytest.approx(theirs.goodness.p_value, abs=0.05)


def test_a_rewrite_has_the_built_in_peak_on_a_nearly_level_ridge():
    trials, _ = drawn("averaging", 114, ["choice", "same"])
    result = fitting.fit(trials, ["averaging", REWRITES["averaging"]], intervals=False)
    assert result.get("my averaging").values == pytest.approx(
        result.get("averaging").values, rel=0.02
    )


def test_the_pages_switching_observer_is_recovered_and_has_its_closed_form():
    page = run_page()
    fit, trials = page["result"].get("switching"), page["trials"]
    assert page["result"].compare().best == "switching"
    assert fit.parameters["p_first"].covers(0.7)

    values, both = fit.values | {"lapse": 0}, trials.dropna()
    mean, gap = (both.report_sound + both.report_light) / 2, both.report_sound - both.report_light
    density = sum(
        chance
        * norm.pdf(
            mean,
            both[f"stimulus_{cue}"],
            np.hypot(values[f"noise_{cue}"], values["motor_sd"] / 2**0.5),
        )
        for cue, chance in (("light", values["p_first"]), ("sound", 1 - values["p_first"]))
    ) * norm.pdf(gap, 0, values["motor_sd"] * 2**0.5)
    assert objective(both, SWITCHING).total(values) == pytest.approx(
        np.log(density).sum(), abs=1e-3
    )


def test_the_pages_laplace_observer_has_the_posterior_mean():
    def moment(power, *measured):
        def density(s):
            return (
                s**power
                * np.exp(-abs(s) / 6)
                / 12
                * np.prod([norm.pdf(x, s, sd) for x, sd in measured])
            )

        return quad(density, -60, 60, points=[0])[0]

    a, b = (5.0, 2.0), (-3.0, 7.0)
    one, two = 0.4 * moment(0, a, b), 0.6 * moment(0, a) * moment(0, b)
    expected = (0.4 * moment(1, a, b) + two * moment(1, b) / moment(0, b)) / (one + two)
    ((_, estimates, _),) = PAGE["laplace"](*np.transpose([[a, b]], (2, 0, 1)), 6, 0.4)
    assert estimates[0, 1] == pytest.approx(expected, abs=0.02)


HEADING = {"noise_vestibular": 6, "noise_visual": 4, "prior_sd": 30, "disparity_sd": 25}
HEADING |= {"eccentricity_vestibular": 0.08, "eccentricity_visual": 0.04, "lapse": 0.01}
CUES = ("visual", "vestibular")


@pytest.mark.parametrize(
    ("model", "values", "cues"),
    [
        (PAGE["heavy_tailed"], NOISES | {"width": 8, "p_common": 0.5}, ("sound", "light")),
        (PAGE["acerbi"][0], HEADING | {"p_common": 0.55}, CUES),
        (PAGE["acerbi"][1], HEADING | {"criterion": 12}, CUES),
    ],
)
def test_the_likelihood_gives_the_frequencies_of_the_simulation(model, values, cues):
    ask = [f"choice_{cues[1]}", "same"]
    trials = simulated(model, values, ask, repeats=4000, positions=(-3, 12), cues=cues, lone=False)
    found = objective(trials, model, extras=values)
    expected = 4000 * np.exp(found.log_likelihoods(values))
    assert (abs(found.subject.count - expected) < 4 * np.sqrt(expected + 1)).all()


def warped(x, noise, chance, size, place, power, tilt, eccentricity_sound, noise_light):
    x = np.where(np.isnan(x), x[..., ::-1], x)
    bent = place + power * size * np.tanh(x / (size + noise_light)) + tilt * x[..., ::-1]
    same = abs(x[..., 0] - x[..., 1]) < noise[..., 1] * (1 + 5 * eccentricity_sound)
    return [(chance, bent, same), (1 - chance, x, False)]


def test_every_kind_of_parameter_and_the_shared_ones_have_their_gradients():
    kinds = {"chance": "probability", "size": "spread", "place": "position"}
    model = Model("warped", warped, kinds | {"power": "positive", "tilt": "number"})
    values = NOISES | {"chance": 0.6, "size": 9, "place": 2, "power": 1.3, "tilt": -0.2}
    values |= {"eccentricity_sound": 0.05}
    found = objective(
        simulated(model, values, ["report_sound", "same"], repeats=2), model, extras=values
    )
    at = found.coordinates(values)
    slopes = [
        (found.total(found.values(at + step)) - found.total(found.values(at - step))) / 0.001
        for step in 0.0005 * np.eye(len(at))
    ]
    np.testing.assert_allclose(found(at).gradient, slopes, rtol=0.02, atol=0.05)


def test_the_function_gets_the_cues_in_order_and_the_noise_that_it_asks_for():
    seen = []

    def plain(x, noise, gain_sound):
        seen.append((*noise[0], gain_sound))
        return [(1, x, None)]

    def allowing(x, noise, eccentricity_sound):
        return plain(x, noise, eccentricity_sound)

    for function in (plain, allowing):
        values = NOISES | {"eccentricity_sound": 0.75}
        simulated(Model("m", function), values, positions=[1], lone=False)
    assert seen == [(2.5, 8.75, 1), (2.5, 7, 0.75)]


def test_recovery_in_other_processes_with_models_that_have_no_module():
    own = Model("own", lambda x, noise, shift: [(1, x + shift, None)], {"shift": "position"})
    design, observer = fitting.design([-9, 9], 4), NOISES | {"p_first": 0.7, "shift": 3}
    rng = np.random.default_rng(0)
    found = fitting.recover_models(design, [SWITCHING, own], observer, rng, 1, fix=NOISES, jobs=2)
    assert (np.diag(found.confusion()) == 1).all()
    found = fitting.recover_parameters(design, own, NOISES | {"shift": 3}, rng, 1, fix=NOISES)
    assert found.estimates[["parameter", "truth"]].to_numpy().tolist() == [["shift", 3]]
    assert found.estimates["value"][0] == pytest.approx(3, abs=1.5)


def test_a_saved_result_holds_no_code(tmp_path):
    values = NOISES | {"p_first": 0.7}
    result = fitting.fit(simulated(SWITCHING, values), SWITCHING, values)
    result.save(tmp_path / "fit.json")
    loaded = fitting.FitResult.load(tmp_path / "fit.json")
    assert loaded == result
    assert (result.get().runnable(), loaded.get().runnable(SWITCHING)) == (SWITCHING, SWITCHING)
    design = fitting.design([-9, 9], 1, ask="choice")
    pd.testing.assert_frame_equal(loaded.predict(design, model=SWITCHING), result.predict(design))
    with pytest.raises(ValueError, match="holds no code"):
        loaded.predict(design)
    pd.testing.assert_frame_equal(result.predict(design, SWITCHING.name), result.predict(design))
    with pytest.raises(ValueError, match="holds no code"):
        loaded.predict(design, SWITCHING.name)
    with pytest.raises(ValueError, match="must be the one that was fitted"):
        loaded.get().runnable("averaging")


def test_a_choice_need_not_name_its_cue_if_the_estimates_are_one():
    mean = Model("mean", lambda x, noise: [(1, x / 2 + x[..., ::-1] / 2, True)])
    design = fitting.design([-3, 3], 5, ask="choice_sound", lone=False)
    design = design.rename(columns={"choice_sound": "choice"})
    trials = fitting.simulate(design, mean, NOISES, np.random.default_rng(0))
    assert -20 < fitting.fit(trials, mean, NOISES).get().log_likelihood < 0
    with pytest.raises(ValueError, match="which cue was judged"):
        fitting.fit(trials, REWRITES["averaging"])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, noise: x, r"a list of \(chance, estimates, same\)"),
        (lambda x, noise: (1, x, True), r"a list of \(chance, estimates, same\)"),
        (lambda x, noise: [(1, x[..., 0], True)], r"estimates of shape \(\.\.\., 2\)"),
        (lambda x, noise: [(x, x, True)], r"chances of shape \(\.\.\.\)"),
        (lambda x, noise: [(1, x, x > 0)], "same of shape"),
        (lambda x, noise: [(1, None, True)], "numbers as estimates"),
        (lambda x, noise: [(1, x[..., ::-1], True)], "finite estimate of each cue that is present"),
        (lambda x, noise: [(0.5, x, True), (0.4, x, True)], "chances that sum to 1, got 0.9"),
        (lambda x, noise: [(1 + 0 * x[..., 0], x, True)], "chances that sum to 1, got nan"),
        (lambda x, noise: [(2, x, True), (-1, x, True)], "chances of 0 or more"),
        (lambda x, noise: [(1, x, 0.3)], "True or False as same"),
        (lambda x, noise: [(0.5, x, True), (0.5, x, None)], "for all its outcomes or for none"),
        (lambda x, noise: [(1, x, None)], "returns None as same, and these trials ask"),
        (lambda x, noise, bias_touch: [(1, x, True)], "names bias_touch, but the shared"),
    ],
)
def test_a_bad_function_is_refused(function, message):
    trials = simulated("averaging", OBSERVER, ["report", "same"])
    with pytest.raises(ValueError, match=f"the model 'bad' .*{message}"):
        fitting.fit(trials, ["averaging", Model("bad", function)])
    with pytest.raises(ValueError, match=message):
        simulated(Model("bad", function), NOISES, ["report", "same"])


def test_chances_that_only_sum_to_1_at_the_start_and_random_numbers_are_refused():
    trials, rng = simulated("averaging", OBSERVER), np.random.default_rng(0)
    twice = Model("m", lambda x, noise, p: [(p, x, None)] * 2, {"p": "probability"})
    with pytest.raises(ValueError, match=r"sum to 1, got 1\.\d+ for x = .*, p = 0\.5"):
        fitting.fit(trials, twice)
    with pytest.raises(ValueError, match="drawing random numbers"):
        fitting.fit(trials, Model("m", lambda x, noise: [(1, x + rng.random(), None)]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("averaging", lambda x, noise: 0), "kept for built-in"),
        (("", lambda x, noise: 0), "a line of text"),
        (("m", "text"), "function must be a function"),
        (("m", lambda x: 0), r"must take \(x, noise\)"),
        (("m", lambda x, noise, k: 0), "missing a required argument: 'k'"),
        (("m", lambda x, noise: 0, {"k": "number"}), r"must take \(x, noise, k\)"),
        (("m", lambda x, noise, k: 0, {"k": "angle"}), "the kind of k must be one of"),
        (("m", lambda x, noise, k: 0, ["k"]), "each name's kind"),
        (("m", lambda x, noise: 0, {"a b": "number"}), "a Python name"),
        (("m", lambda x, noise, lapse: 0, {"lapse": "probability"}), "lapse clashes"),
    ],
)
def test_a_bad_declaration_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Model(*arguments)


def test_a_function_that_mixes_trials_or_fails_is_refused_with_the_cause():
    trials = simulated("averaging", OBSERVER)
    centred = Model("m", lambda x, noise: [(1, x - np.nanmean(x), None)])
    with pytest.raises(ValueError, match="each pair of measurements on its own"):
        fitting.fit(trials, centred)
    with pytest.raises(ValueError, match=r"'m' failed in test_own_models.py, line \d+.*IndexError"):
        fitting.fit(trials, Model("m", lambda x, noise: x[..., 2]))


def test_cues_and_levels_may_be_spelt_with_capitals():
    design = fitting.design([-9, 9], 40, cues=("Touch", "eye"), levels={"eye": ["High", "0.70"]})
    observer = {"noise_Touch": 3, "noise_eye_High": 1, "noise_eye_0.70": 2, "p_first": 0.9}
    observer["motor_sd"] = 1
    found = fitting.recover_parameters(
        design, SWITCHING, observer, np.random.default_rng(0), 1, intervals=False, buttons=None
    )
    table = found.estimates.set_index("parameter")
    assert table["truth"].notna().all()
    assert table.loc["p_first", "value"] == pytest.approx(0.9, abs=0.1)  # the eye is first
    apart = design[design["stimulus_eye"] - design["stimulus_Touch"] == 18]
    assert found.result.predict(apart)["report_touch"].between(5, 9).all()


def fused(x, noise):
    weights = noise**-2.0
    return ((np.nan_to_num(x) * weights).sum(axis=-1) / weights.sum(axis=-1))[..., None] + [0, 0]


@pytest.mark.parametrize("kind", ["positive", "number"])
def test_a_pure_number_is_found_far_from_where_it_starts(kind):
    def within(x, noise, limit):
        return [(1, np.where(abs(x[..., :1] - x[..., 1:]) < limit, fused(x, noise), x), None)]

    model = Model("m", within, {"limit": kind})
    truth = {"noise_sound": 60, "noise_light": 30, "motor_sd": 20, "limit": 280, "lapse": 0}
    trials = simulated(model, truth, "report_sound", repeats=6, positions=(300, 450, 700, 1000))
    fit = fitting.fit(trials, model, {"motor_sd": 20}, intervals=False).get()
    assert fit.log_likelihood > fitting.fit(trials, model, truth).get().log_likelihood
    assert fit.n_parameters == 4


def test_a_noise_that_no_trial_depends_on_does_not_count_in_aic():
    model = Model("m", lambda x, noise, k: [(1, k * x, None)], {"k": "probability"})
    trials = simulated(model, NOISES | {"k": 0.7}, "report_sound", BUTTONS)
    ours, theirs = fitting.fit(trials, [model, "segregation"], {"prior_mean": 0}).fits
    assert ours.n_parameters == theirs.n_parameters == 3
    assert ours.aic == pytest.approx(theirs.aic, abs=0.05)


def test_a_choice_about_the_whole_is_predicted_only_if_there_is_one_estimate():
    model = Model("m", lambda x, noise: [(1, fused(x, noise), None)])
    trials = simulated(SWITCHING, NOISES | {"p_first": 0.5}, "choice")
    design = pd.DataFrame({"stimulus_sound": [2.0], "stimulus_light": [2.0], "choice": [0]})
    expected = 0.01 + 0.98 * norm.cdf(2 * np.hypot(1 / 7, 1 / 2.5))
    found = fitting.fit(trials, model, NOISES).predict(design)["choice"]
    assert found.item() == pytest.approx(expected, abs=1e-4)
    apart = fitting.fit(trials, Model("m", lambda x, noise: [(1, x, None)]), NOISES)
    with pytest.raises(ValueError, match="must name the cue"):
        apart.predict(design)


def test_models_must_be_told_apart():
    assert tuple(BUILT_IN) == fitting.MODELS
    trials = simulated("averaging", OBSERVER)
    with pytest.raises(ValueError, match="two different models are named 'switching'"):
        fitting.fit(trials, [SWITCHING, Model("switching", lambda x, noise: 0)])
    with pytest.raises(ValueError, match="Wrap it"):
        fitting.fit(trials, PAGE["switching"])


SOURCE = """
from cuelab import fitting
SIGN = 1
def shifted(x, noise, shift):
    return [(1, x + SIGN * shift, None)]
model = fitting.Model("shifted", shifted, {"shift": "position"})
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(SOURCE)
    (tmp_path / "broken.py").write_text("a = 1\nb = a / 0\n")
    trials = simulated(
        "segregation", OBSERVER | {"prior_sd": 1e3, "bias_sound": 2, "bias_light": 2}
    )
    trials.to_csv("trials.csv", index=False)
    return ["fit", "trials.csv", "--json", *(f"--fix={k}={x}" for k, x in NOISES.items())]


def test_a_position_that_is_the_only_free_parameter_has_an_interval():
    fix = {name: value for name, value in OBSERVER.items() if name != "prior_mean"}
    found = fitting.fit(simulated("averaging", OBSERVER), "averaging", fix).get()
    assert found.parameters["prior_mean"].high - found.parameters["prior_mean"].low > 2


def test_the_command_fits_a_model_from_a_file_in_other_processes(command, capsys):
    assert not main([*command, "--model", "mine.py:model", "--jobs", "2"])
    (fit,) = json.loads(capsys.readouterr().out)["fits"]
    assert fit["model"] == "shifted"
    trials = pd.read_csv("trials.csv")
    errors = [
        (trials[f"report_{cue}"] - trials[f"stimulus_{cue}"]).mean() for cue in ("sound", "light")
    ]
    best = np.average(errors, weights=1 / (np.square([7, 2.5]) + 1.5**2))
    shift = fit["parameters"]["shift"]
    assert shift["low"] < best - 0.3 < best + 0.3 < shift["high"] < best + 1.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mine.py", "as in mine.py:model"),
        ("none.py:model", "a Python file that exists"),
        ("mine.py:other", "Its models are: model"),
        ("mine.py:shifted", "must be a Model, got a function"),
        ("broken.py:model", "cannot run broken.py, line 2: ZeroDivisionError"),
    ],
)
def test_the_command_refuses_a_bad_file_or_name(command, capsys, text, message):
    assert main([*command, "--model", text])
    assert message in capsys.readouterr().err

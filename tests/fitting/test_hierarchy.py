"""Hierarchical fits, against integrals on a grid and against the cases with known answers."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import logsumexp

from cuelab import fitting, viz
from cuelab.fitting.group import gaussian, uncertainty
from cuelab.fitting.group.axes import axes_of
from cuelab.fitting.group.members import Cloud
from cuelab.fitting.group.settling import State
from cuelab.fitting.objective import Objective
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import arrange

OBSERVER = {
    "noise_sound": 8.0,
    "noise_light": 2.0,
    "prior_sd": 15.0,
    "prior_mean": 0.0,
    "motor_sd": 2.0,
    "lapse": 0.0,
}


def all_but(*names):
    return {name: value for name, value in OBSERVER.items() if name not in names}


def study(people, design, model="segregation", seed=0):
    rng = np.random.default_rng(seed)
    return pd.concat(
        fitting.simulate(design, model, OBSERVER | own, rng).assign(subject=person)
        for person, own in enumerate(people)
    ).reset_index(drop=True)


def noises(count, spread):
    scores = stats.norm.ppf((np.arange(count) + 0.5) / count)
    return [{"noise_sound": 8 * np.exp(spread * score)} for score in scores]


def pooled(trials, *free, models="segregation", **options):
    return fitting.fit(trials, models, all_but(*free), buttons=None, hierarchical=True, **options)


@pytest.fixture(scope="module")
def trials():
    return study(noises(10, 0.4), fitting.design([-15, 0, 15], 1))


@pytest.fixture(scope="module")
def result(trials):
    return pooled(trials, "noise_sound", models=["segregation", "fusion"])


def test_it_matches_the_exact_posterior_on_a_grid(trials, result):
    tables = [fitting.read_trials(own) for _, own in trials.groupby("subject")]
    subjects = [arrange(table.frame, table.cues, None) for table in tables]
    free = [
        [p for p in parameters_of(x, "fusion", ()) if p.name == "noise_sound"] for x in subjects
    ]
    (axis,) = axes_of(free, [OBSERVER] * len(free))
    logs = np.log(8) + np.linspace(-2, 2, 41)
    objectives = [Objective(subject, "segregation", [], OBSERVER) for subject in subjects]
    heights = [[x.total(OBSERVER | {"noise_sound": v}) for v in np.exp(logs)] for x in objectives]
    means, spreads = np.log(8) + np.linspace(-1.5, 1.5, 121), np.linspace(0.04, 1.5, 74)
    weights = stats.norm.logpdf(logs, means[:, None, None], spreads[:, None]) + np.log(0.1)
    joint = weights[:, :, None] + heights
    each = logsumexp(joint, axis=-1)
    total = each.sum(axis=-1) + stats.halfcauchy.logpdf(spreads, scale=0.5)
    total += stats.norm.logpdf(means, axis.origin, 2)[:, None] + np.log(0.025 * 0.02)
    posterior = np.exp(total - logsumexp(total))

    def quantiles(values, masses):
        return np.interp([0.5, 0.025, 0.975], masses.cumsum() - masses / 2, values)

    def three(estimate):
        return np.array([estimate.value, estimate.low, estimate.high])

    group = result.population.get("segregation")
    assert group.log_evidence == pytest.approx(logsumexp(total), abs=0.3)
    mean, spread = three(group.means["noise_sound"]), three(group.spreads["noise_sound"])
    assert np.log(mean) == pytest.approx(quantiles(means, posterior.sum(axis=1)), abs=0.03)
    likelihood = logsumexp(total, axis=0) - stats.halfcauchy.logpdf(spreads, scale=0.5)
    ends = CubicSpline(spreads, likelihood).solve(likelihood.max() - 1.92, extrapolate=False)
    middle = quantiles(spreads, posterior.sum(axis=0))[0]
    further = (1.96 + 2 / 3 / np.sqrt(2 * 9)) ** 2 / 2  # for the skew of ten people's variance
    high = CubicSpline(spreads, likelihood).solve(likelihood.max() - further, extrapolate=False)[1]
    assert spread == pytest.approx([middle, ends[0], high], rel=0.06)
    own = np.einsum("ms,msnx->nx", posterior, np.exp(joint - each[..., None]))
    for person, masses in enumerate(own):
        found = three(result.get("segregation", subject=person).parameters["noise_sound"])
        # Ten reports leave a lopsided posterior, for which a Gaussian stands in.
        exact = quantiles(logs, masses)
        assert np.log(found) == pytest.approx(exact, abs=0.1 * np.ptp(exact))


def test_the_gradient_over_populations_is_right():
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(4, 3, 2))
    subjects = gaussian.Quadratic(
        rng.normal(size=(4, 3)),
        rng.normal(size=4),
        rng.normal(size=(4, 3)),
        roots @ roots.transpose(0, 2, 1),
    )
    at = rng.normal(size=6)
    values = [
        [gaussian.log_posterior(subjects, at + k * x).value for k in (-1e-6, 1e-6)]
        for x in np.eye(6)
    ]
    expected = np.diff(values)[:, 0] / 2e-6
    assert gaussian.log_posterior(subjects, at).gradient == pytest.approx(expected, abs=1e-5)


def test_models_are_compared_by_evidence_and_never_as_maxima(result):
    assert result.criteria == ("evidence",)
    compared = result.compare()
    evidence = [result.population.get(model).log_evidence for model in ("segregation", "fusion")]
    assert compared.best == "segregation"
    assert compared.group.loc["fusion", "difference"] == pytest.approx(-2 * np.diff(evidence)[0])
    assert math.isnan(result.fits[0].aic)
    assert math.isnan(result.fits[0].bic)
    with pytest.raises(ValueError, match="only 'evidence'"):
        result.compare("aic")
    assert "AIC" not in str(result)
    assert "The population" in str(result)
    assert "protected" in str(result)


def test_it_is_saved_and_loaded_whole(result, tmp_path):
    result.save(tmp_path / "fit.json")
    loaded = fitting.FitResult.load(tmp_path / "fit.json")
    assert (loaded.population, loaded.fits, str(loaded)) == (
        result.population,
        result.fits,
        str(result),
    )
    table = loaded.population.estimates().set_index(["model", "parameter", "quantity"])
    spread = result.population.get("fusion").spreads["noise_sound"]
    assert table.loc[("fusion", "noise_sound", "spread"), "high"] == spread.high
    with pytest.raises(ValueError, match="must pick one of"):
        loaded.population.get()


def test_the_units_make_no_difference(trials, result):
    lengths = [column for column in trials if column != "subject"]
    fix = {name: 1000 * value for name, value in all_but("noise_sound").items()}
    scaled = trials.assign(**(1000 * trials[lengths]))
    found = fitting.fit(
        scaled, "segregation", fix, buttons=None, hierarchical=True
    ).population.get()
    expected = result.population.get("segregation")
    assert found.means["noise_sound"].low == pytest.approx(
        1000 * expected.means["noise_sound"].low, 1e-3
    )
    assert found.spreads["noise_sound"].high == pytest.approx(
        expected.spreads["noise_sound"].high, 1e-3
    )


def test_people_who_are_alike_have_a_spread_that_reaches_zero():
    alike = study(noises(8, 0), fitting.design([-15, 0, 15], 8))
    spread = pooled(alike, "noise_sound").population.get().spreads["noise_sound"]
    assert spread.low == 0
    assert spread.value < 0.1
    assert spread.high < 0.2


def test_what_only_trades_off_is_undetermined_for_the_group_and_for_each_subject():
    design = fitting.design([-15, 0, 15], 5, ask="report_sound").query("stimulus_light.isna()")
    fix, rng = {"prior_sd": 1e4, "prior_mean": 0, "lapse": 0}, np.random.default_rng(0)
    observer = fix | {"noise_sound": 6, "motor_sd": 6}
    trials = pd.concat(
        fitting.simulate(design, "segregation", observer, rng).assign(subject=x) for x in range(5)
    )
    found = fitting.fit(trials, "segregation", fix, buttons=None, hierarchical=True)
    group = found.population.get()
    for name in ("noise_sound", "motor_sd"):
        assert group.means[name].value is None
        assert 6 < group.means[name].high < 12
        assert group.spreads[name].value is None
        assert {fit.parameters[name].status for fit in found.fits} == {"undetermined"}
    assert "rests on a prior" in str(found)


def test_a_lapse_rate_of_zero_has_only_an_upper_bound(trials):
    mean = pooled(trials, "lapse", "noise_sound").population.get().means["lapse"]
    assert (mean.value, mean.low) == (None, 0)
    assert 0 < mean.high < 0.1


def test_a_subject_who_never_got_a_cue_has_no_estimate_of_it(trials):
    lacking = trials[(trials["subject"] != 0) | trials["stimulus_light"].isna()]
    found = pooled(lacking, "noise_sound", "noise_light", intervals=False)
    assert "noise_light" not in found.get(subject=0).parameters
    assert found.get(subject=1).parameters["noise_light"].used == pytest.approx(2, abs=1)
    mean = found.population.get().means["noise_sound"]
    assert (mean.value, mean.low, mean.high) == (pytest.approx(8, abs=1.5), None, None)


def test_a_model_that_cannot_give_a_response_has_no_evidence():
    trials = study(noises(3, 0.3), fitting.design([-15, 15], 3, ask=["report_sound", "same"]))
    found = pooled(trials, "noise_sound", models=["fusion", "segregation"], intervals=False)
    loaded = fitting.FitResult.from_dict(json.loads(json.dumps(found.to_dict(), allow_nan=False)))
    assert loaded.population.get("fusion").log_evidence == -math.inf
    assert loaded.compare().best == "segregation"


def test_with_everything_held_the_evidence_is_the_likelihood(trials):
    found = pooled(trials)
    assert found.population.get().means == {}
    assert [fit.log_evidence for fit in found.fits] == [fit.log_likelihood for fit in found.fits]


def test_too_few_subjects_and_folds_are_refused(trials):
    with pytest.raises(ValueError, match=r"at least 3 subjects .* got 2 subjects"):
        pooled(trials.query("subject < 2"), "noise_sound")
    with pytest.raises(ValueError, match="Leave out --folds"):
        pooled(trials, "noise_sound", folds=2)


def test_it_takes_a_model_of_your_own():
    def stretching(x, noise, factor):
        return [(1.0, factor / 20 * np.nan_to_num(x), None)]

    model, rng = (
        fitting.Model("stretching", stretching, {"factor": "number"}),
        np.random.default_rng(0),
    )
    fix = {"noise_sound": 2, "motor_sd": 3, "lapse": 0}
    design = fitting.design([-40, 20, 60], 3, ask="report_sound").query("stimulus_light.isna()")
    trials = pd.concat(
        fitting.simulate(design, model, fix | {"factor": factor}, rng).assign(subject=factor)
        for factor in (16, 18, 19, 21, 22, 24)
    )
    found = fitting.fit(trials, model, fix, buttons=None, hierarchical=True)
    # These are known almost exactly, so the interval is nearly Student's.
    separate = [fit.values["factor"] for fit in fitting.fit(trials, model, fix, buttons=None).fits]
    expected = stats.ttest_1samp(separate, 0).confidence_interval()
    mean = found.population.get().means["factor"]
    assert [mean.low, mean.high] == pytest.approx(list(expected), abs=0.3)
    assert found.get(subject=24).parameters["factor"].covers(24)


def test_a_parameter_that_varies_has_a_population_in_each_condition():
    design = fitting.design([-10, 0, 10], 4, ask="choice_sound", lone=False)
    blocks = [
        study([{"noise_sound": noise}] * 4, design, seed=noise).assign(block=block)
        for block, noise in (("a", 5), ("b", 20))
    ]
    found = pooled(pd.concat(blocks), "noise_sound", vary={"noise_sound": "block"})
    means = found.population.get().means
    assert means["noise_sound[a]"].covers(5)
    assert means["noise_sound[b]"].covers(20)
    assert means["noise_sound[a]"].high < means["noise_sound[b]"].low


def test_guesses_fall_by_default_in_the_span_of_everyone_in_a_condition(trials):
    both = pd.concat([trials.assign(task="near"), (trials * 2).assign(task="far")])
    both["subject"] = np.tile(trials["subject"], 2)
    result = fitting.fit(both, "segregation", OBSERVER, buttons=None, hierarchical=True, by="task")
    seen = trials.drop(columns="subject").stack().dropna()
    for fit in result.fits:
        size = 2 if fit.condition == "far" else 1
        assert fit.range == pytest.approx((size * seen.min(), size * seen.max()))
    assert result.population.get(condition="FAR").condition == "far"
    assert {fit.range for fit in pooled(trials, range=(-90, 90)).fits} == {(-90, 90)}


def test_a_recovery_of_models_may_be_hierarchical():
    design, rng = fitting.design([-15, 15], 2), np.random.default_rng(0)
    found = fitting.recover_models(
        design, ["fusion", "segregation"], OBSERVER, rng, 2, fix=OBSERVER, hierarchical=True
    )
    assert found.confusion().loc["fusion", "fusion"] == 1


@pytest.mark.parametrize("count", [8, 20])
def test_a_spreads_upper_end_is_that_of_chi_squared_if_subjects_are_known_exactly(count):
    values = 0.3 * stats.norm.ppf((np.arange(count)[:, None] + 0.5) / count)
    known = [gaussian.Quadratic(x, 0.0, np.zeros(1), np.full((1, 1), 1e6)) for x in values]
    peak = gaussian.best_population(gaussian.Quadratic.stack(known), np.array([0.0, -1.0]))
    found = uncertainty.spread_of(State([Cloud(None, None, 0.0, x) for x in known], peak), 0)
    exact = np.sqrt((values**2).sum() / stats.chi2.ppf(0.025, count - 1))
    assert found.high == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize("options", [{"by": "task"}, {"vary": {"prior_mean": "task"}}])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_difference_is_students_paired_one_if_subjects_are_known_exactly(options, sign):
    before = np.array([-6, -3, -1, 1, 3, 6])
    after = 2 + sign * before + np.array([1.5, -1.5, 0, 1.5, -1.5, 0])
    design, sharp = fitting.design([-15, 0, 15], 3), {"prior_sd": 3, "motor_sd": 0.5}
    trials = pd.concat(
        study([sharp | {"prior_mean": x} for x in means], design, seed=task).assign(task=task)
        for task, means in enumerate([before, after])
    )
    fix, options = all_but("prior_mean") | sharp, options | {"buttons": None}
    expected = fitting.fit(trials, "segregation", fix, **options).differences[-1]
    found = fitting.fit(trials, "segregation", fix, hierarchical=True, **options).differences[-1]
    assert (expected.method, found.method) == ("paired", "paired populations")
    assert found.value == pytest.approx(expected.value, abs=0.1)
    assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.2)


def test_populations_of_different_people_are_independent(trials):
    found = pooled(trials.assign(task=trials["subject"] % 2), "noise_sound", by="task")
    (gap,), means = found.differences, [x.means["noise_sound"] for x in found.population.fits]
    assert (gap.method, gap.n_subjects) == ("populations", 10)
    assert gap.high - gap.value == pytest.approx(
        np.hypot(means[1].high - means[1].value, means[0].value - means[0].low)
    )


def test_a_population_may_be_set_against_a_value_that_is_held(trials):
    both = trials.assign(task=trials.index % 2)
    fix, vary = all_but("noise_sound") | {"noise_sound[0]": 8}, {"noise_sound": "task"}
    found = fitting.fit(both, "segregation", fix, buttons=None, hierarchical=True, vary=vary)
    gap, mean = found.differences[-1], found.population.get().means["noise_sound[1]"]
    assert [gap.low, gap.high] == pytest.approx([mean.low - 8, mean.high - 8])


def test_a_small_class_whose_rounds_overshoot_still_settles():
    rng, design = np.random.default_rng(4), fitting.design(repeats=2, ask=["report", "same"])
    usual = {"noise_sound": 9.2, "noise_light": 2.14, "prior_sd": 12.3, "p_common": 0.28}
    usual |= {"prior_mean": 0.0, "criterion": 10.0, "motor_sd": 2.0, "lapse": 0.01}
    trials = pd.concat(
        fitting.simulate(
            design, "averaging", {k: x * np.exp(0.3 * rng.normal()) for k, x in usual.items()}, rng
        ).assign(subject=person)
        for person in range(5)
    )
    assert fitting.fit(trials, hierarchical=True, intervals=False).population.get().converged


def test_a_report_opens_with_a_population_that_did_not_settle(result):
    rough = tuple(replace(fit, converged=False) for fit in result.population.fits)
    page = viz.fit_report(replace(result, population=replace(result.population, fits=rough)))
    assert "did not settle" in page.partition("<figure")[0]


def test_on_a_log_scale_the_populations_table_has_units(trials, result):
    magnitudes = trials.filter(regex="stimulus|report").div(50).apply(np.exp).mul(600)
    found = fitting.fit(
        magnitudes.assign(subject=trials["subject"]),
        "segregation",
        {"motor_sd": 0.04, "lapse": 0, "prior_sd": 0.3, "noise_light": 0.04},
        scale="log",
        hierarchical=True,
        intervals=False,
    )
    table = fitting.FitResult.from_dict(found.to_dict()).population.estimates()
    units = dict(zip(table["parameter"], table["unit"], strict=True))
    assert units == {"noise_sound": "ln ratio", "prior_mean": "ln magnitude"}
    assert "unit" not in result.population.estimates()

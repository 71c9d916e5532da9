"""The likelihood against brute force, closed forms and simulation; and its gradient."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

from cuelab import binding, fitting
from cuelab.binding.causal.likelihood import blocks
from cuelab.binding.causal.likelihood.geometry import Answers
from cuelab.binding.causal.likelihood.quadrature import FAR
from cuelab.fitting.models.interface import EXTRAS
from cuelab.fitting.objective import Objective
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.subject import arrange
from tests.binding import lattice
from tests.fitting.observers import BUTTONS, OBSERVER, score, subject
from tests.fitting.reference import brute_force, scattered

NOISE = lattice.fibonacci_noise(24)
BOTH = ["report_sound", "report_light"]
TASKS = {
    "both reports": (BOTH, None),
    "one report": (["report_sound"], None),
    "a report and same": (["report_light", "same"], None),
    "a report and a choice": (["report_light", "choice_sound"], None),
    "buttons": (BOTH, BUTTONS),
    "a button and same": (["report_sound", "same"], BUTTONS),
    "choices and same": (["choice_sound", "choice_light", "same"], None),
    "same": (["same"], None),
}


def arranged(trials, buttons=None):
    table = fitting.read_trials(trials)
    return arrange(table.frame, table.cues, buttons)


def errors(model, values, ask, buttons, n_trials, points):
    """Each trial's log likelihood minus brute force's."""
    rng = np.random.default_rng(1)
    trials = fitting.simulate(scattered(n_trials, ask, rng), model, values, rng, buttons=buttons)
    rows = arranged(trials, buttons)
    ours = Objective(rows, model, [], values).log_likelihoods(values)
    naive = brute_force(trials.sort_values("stimulus_sound"), model, values, buttons, points)
    return ours[rows.stimulus[0].argsort()] - naive


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", fitting.MODELS)
def test_each_trial_matches_brute_force(model, task):
    assert abs(errors(model, OBSERVER, *TASKS[task], 12, 120_000)).max() < 0.01


@pytest.mark.parametrize("model", ["averaging", "selection", "matching"])
def test_motor_noise_may_be_a_tenth_of_the_finer_sense(model):
    values = OBSERVER | {"noise_light": 4, "motor_sd": 0.4}
    assert abs(errors(model, values, BOTH, None, 30, 3_000_000).sum()) < 0.01


def test_unlikely_buttons_under_a_narrow_prior_match_brute_force():
    values = OBSERVER | {"noise_sound": 9.2, "noise_light": 2.14, "prior_sd": 4, "prior_mean": 0}
    values["p_common"] = 0.5
    keys = [-20, -10, 0, 10, 20]
    trials = pd.DataFrame(
        {"stimulus_sound": -10, "stimulus_light": 20, "report_sound": [0, 10, 20]}
    )
    trials["report_light"] = 20
    ours = Objective(arranged(trials, keys), "averaging", [], values).log_likelihoods(values)
    naive = brute_force(trials, "averaging", values, keys, 300_000)
    np.testing.assert_allclose(ours, naive, atol=0.02)


def test_buttons_far_from_the_mean_of_the_prior_match_the_observer_of_the_book():
    # Here the averaged estimate falls along a line that keeps to the gate's main axis.
    values = OBSERVER | {"noise_sound": 0.83, "noise_light": 5.56, "prior_sd": 10}
    values |= {"p_common": 0.12, "prior_mean": -50}
    observer = binding.CausalInference((0.83, 5.56), 10, 0.12, -50)
    keys = np.arange(-20.0, 6)
    trials = pd.DataFrame({"stimulus_sound": -16, "stimulus_light": 16, "report_light": keys})
    found = Objective(arranged(trials, keys), "averaging", [], values).log_likelihoods(values)
    expected = lattice.answers(observer, np.array([-16, 16]), keys, NOISE)[0][1]
    np.testing.assert_allclose(np.exp(found), expected, atol=1e-3)


def test_two_buttons_match_the_lattice_where_an_averaged_estimate_folds_back():
    rng = np.random.default_rng(0)
    for _ in range(100):
        observer, stimulus, keys = lattice.edge_case("averaging", rng)
        x = stimulus + observer.noise * NOISE
        pressed = abs(observer.estimate(x)[..., None] - keys).argmin(axis=-1)
        expected = np.bincount(pressed @ [len(keys), 1], minlength=len(keys) ** 2) / len(x)
        edges = np.r_[-FAR, (keys[1:] + keys[:-1]) / 2, FAR]
        first, second = (
            (edges[k], edges[k + 1]) for k in divmod(np.arange(len(expected)), len(keys))
        )
        block = blocks.Block(slice(None), None, Answers((None, None), (first, second), None))
        settings = observer._settings(np.tile(stimulus, (len(expected), 1)))
        found = blocks.log_likelihood("averaging", block, settings)
        np.testing.assert_allclose(np.exp(found), expected, atol=5e-3)


@pytest.mark.parametrize("prior_mean", [-110, -400])
def test_the_gradient_holds_where_matching_s_gate_is_steep(prior_mean):
    observer = binding.CausalInference((8, 2.5), 10, 0.5, prior_mean)
    sound = np.arange(-150.0, 1500, 15)
    settings = observer._settings(np.c_[sound, np.full_like(sound, 5)])
    choice = np.full_like(sound, -FAR), observer.fused(settings[:2].T).mean
    block = blocks.Block(slice(None), None, Answers((None, None), (choice, None), True))
    logs, slopes = blocks.score("matching", block, settings)
    step = 1e-4 * np.random.default_rng(0).normal(size=(len(settings), 1))
    up, down = (blocks.log_likelihood("matching", block, settings + x) for x in (step, -step))
    likely = logs > -7
    np.testing.assert_allclose((slopes * step).sum(0)[likely], (up - down)[likely] / 2, 0.02, 1e-6)


@pytest.mark.parametrize("prior_sd", [0.15, 0.3, 0.6, 1.2])
def test_a_choice_under_a_very_narrow_prior_matches_the_observer_of_the_book(prior_sd):
    # Along this ridge the choices stay the same, and their boundary turns across the lines.
    values = OBSERVER | {"noise_sound": 9.7, "noise_light": 0.36 * prior_sd, "prior_mean": 0}
    values |= {"prior_sd": prior_sd, "p_common": 0.003 * prior_sd**2}
    observer = binding.CausalInference((9.7, 0.36 * prior_sd), prior_sd, values["p_common"])
    stimuli = np.array([*product(np.linspace(-20, 20, 21), [-20, -10, 10, 20])])
    trials = pd.DataFrame(stimuli, columns=["stimulus_sound", "stimulus_light"])
    rows = arranged(trials.assign(choice_sound=1))
    found = Objective(rows, "averaging", [], values).log_likelihoods(values)
    sides = np.array([-1, 1])
    expected = [lattice.answers(observer, x, sides, NOISE)[0][0, 1] for x in rows.stimulus.T]
    np.testing.assert_allclose(np.exp(found), expected, atol=1e-3)


@pytest.mark.parametrize("prior_mean", [-60, -110, -400, -800])
def test_matching_keeps_its_accuracy_where_the_gate_s_edge_is_steep(prior_mean):
    values = OBSERVER | {"prior_sd": 10, "prior_mean": prior_mean, "p_common": 0.5}
    observer = binding.CausalInference((8, 2.5), 10, 0.5, prior_mean, strategy="matching")
    trials = pd.DataFrame({"stimulus_sound": np.arange(-150.0, 1500, 5), "stimulus_light": 5})
    rows = arranged(trials.assign(same=1))
    found = Objective(rows, "matching", [], values).log_likelihoods(values)
    x = rows.stimulus.T[:, None] + observer.noise * lattice.fibonacci_noise(21)
    expected = observer.probability_common(x).mean(axis=1)
    np.testing.assert_allclose(np.exp(found), expected, atol=1e-3)


def test_fused_reports_share_their_measurements():
    trials = subject("fusion", 1, lone=False)
    reliabilities = np.array([8, 2.5, 15]) ** -2
    weights = reliabilities / reliabilities.sum()
    fused = trials[["stimulus_sound", "stimulus_light"]].to_numpy() @ weights[:2] + 2 * weights[2]
    covariance = weights[:2] ** 2 @ [8**2, 2.5**2] + 1.5**2 * np.eye(2)
    misses = trials[BOTH].to_numpy() - fused[:, None]
    joint = multivariate_normal(cov=covariance).logpdf(misses).sum()
    independent = norm(0, covariance[0, 0] ** 0.5).logpdf(misses).sum()
    assert score(trials, "fusion") == pytest.approx(joint)
    assert joint > independent + 3


def test_a_lone_cue_with_a_bias_a_gain_growing_noise_and_lapses():
    at, said = np.array([-20, 0, 7.0]), np.array([-11, 4.5, 39])
    trials = pd.DataFrame({"stimulus_sound": at, "report_sound": said})
    fix = {"noise_sound": 3, "prior_sd": 10, "prior_mean": 2, "motor_sd": 9, "lapse": 0.1}
    fix |= {"bias_sound": 1, "gain_sound": 0.8, "eccentricity_sound": 0.05}
    noise = 3 * np.sqrt(1 + (0.05 * at) ** 2)
    weight = 100 / (100 + noise**2)
    attentive = norm.pdf(said, 2 + weight * (0.8 * at + 1 - 2), np.hypot(weight * noise, 9))
    for options, width in [({}, 39 + 20), ({"range": (-50, 50)}, 100)]:
        found = fitting.fit(trials, "segregation", fix, **options).get().log_likelihood
        assert found == pytest.approx(np.log(0.9 * attentive + 0.1 / width).sum())


@pytest.mark.parametrize("model", ["averaging", "selection", "matching"])
def test_one_button_matches_the_observer_of_the_book(model):
    observer = binding.CausalInference((8, 2.5), 15, 0.55, 2, model)
    expected = lattice.answers(observer, np.array([-5, 5]), np.array(BUTTONS), NOISE)[0][0]
    trials = pd.DataFrame({"stimulus_sound": -5, "stimulus_light": 5, "report_sound": BUTTONS})
    found = Objective(arranged(trials, BUTTONS), model, [], OBSERVER).log_likelihoods(OBSERVER)
    np.testing.assert_allclose(np.exp(found), expected, atol=5e-4)


def every_answer(sound, light):
    answers = pd.DataFrame(product([-10, 0, 10], [-10, 0, 10], [0, 1]), columns=[*BOTH, "same"])
    return answers.assign(stimulus_sound=sound, stimulus_light=light)


@given(
    model=st.sampled_from(fitting.MODELS),
    stimuli=st.tuples(st.integers(-25, 25), st.integers(-25, 25)),
    values=st.fixed_dictionaries(
        {
            "noise_sound": st.floats(0.5, 20),
            "noise_light": st.floats(0.5, 20),
            "prior_sd": st.floats(4, 100),
            "p_common": st.floats(0, 1),
            "criterion": st.floats(0, 40),
            "lapse": st.floats(0, 1),
        }
    ),
)
def test_the_chances_of_all_possible_answers_add_to_one(model, stimuli, values):
    values = OBSERVER | values
    rows = arranged(every_answer(*stimuli), [-10, 0, 10])
    chances = np.exp(Objective(rows, model, [], values).log_likelihoods(values))
    assert chances.sum() == pytest.approx(1, abs=3e-3)


@pytest.mark.parametrize("model", fitting.MODELS)
def test_simulated_answers_come_as_often_as_the_likelihood_says(model):
    values = OBSERVER | {"lapse": 0.1, "bias_sound": 3, "gain_light": 0.7}
    values |= {"eccentricity_light": 0.1}
    asked = every_answer(-6, 8).loc[[0] * 10_000]
    trials = fitting.simulate(asked, model, values, np.random.default_rng(0), buttons=[-10, 0, 10])
    rows = arranged(trials, [-10, 0, 10])
    expected = 10_000 * np.exp(Objective(rows, model, [], values).log_likelihoods(values))
    assert len(expected) == 18
    assert abs((rows.count - expected) / expected**0.5).max() < 4


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", fitting.MODELS)
def test_the_gradient_is_that_of_the_value(model, task):
    ask, buttons = TASKS[task]
    trials = subject(model, 1, buttons=buttons, ask=ask, positions=[-12, 1, 9])
    rows = arranged(trials, buttons)
    free = parameters_of(rows, model, EXTRAS)
    objective = Objective(rows, model, free, {})
    at = np.array([p.coordinate(OBSERVER.get(p.name) or p.guess) for p in free])
    for step in 1e-4 * np.random.default_rng(0).normal(size=(2, len(at))):
        rise = objective(at + step).value - objective(at - step).value
        assert objective(at).gradient @ step * 1e4 == pytest.approx(rise / 2e-4, 0.01, 0.02)


@pytest.mark.parametrize("changes", [{"p_common": 0.1}, {"prior_sd": 2000, "p_common": 0.01}])
@pytest.mark.parametrize("task", ["choices and same", "a button and same"])
def test_the_gradient_holds_where_the_limits_meet_at_the_mean_of_the_prior(task, changes):
    ask, buttons = TASKS[task]
    values = OBSERVER | changes | {"prior_mean": 0, "lapse": 0.01}
    rows = arranged(subject("averaging", 5, changes=values, ask=ask, buttons=buttons), buttons)
    objective = Objective(rows, "averaging", parameters_of(rows, "averaging", ()), {})
    at = objective.coordinates(values)
    rises = [objective(at + x).value - objective(at - x).value for x in 1e-4 * np.eye(len(at))]
    np.testing.assert_allclose(objective(at).gradient, np.divide(rises, 2e-4), atol=0.05)


def test_the_gradient_holds_for_a_report_and_same_with_almost_no_motor_noise():
    values = OBSERVER | {"motor_sd": 0.03, "lapse": 0.01, "p_common": 0.3}
    rows = arranged(subject("averaging", 15, changes=values, ask=["report_sound", "same"]))
    objective = Objective(rows, "averaging", parameters_of(rows, "averaging", ()), {})
    point = objective(objective.coordinates(values))
    # Steps of a hundredth of a standard error, so that each slope is in those errors too.
    for step in np.diag(0.01 / np.sqrt(point.information.diagonal()))[:5]:
        rise = objective(point.at + step).value - objective(point.at - step).value
        assert 100 * point.gradient @ step == pytest.approx(50 * rise, abs=0.05)


@pytest.mark.parametrize("ask", [["report_sound"], ["report_sound", "choice_light"]])
def test_a_precise_report_is_found_when_the_other_cue_is_precise_too(ask):
    values = OBSERVER | {"noise_light": 0.02, "motor_sd": 0.05}
    design = scattered(1, ask, np.random.default_rng(0)).assign(stimulus_light=5, choice_light=1)
    # The density of the report adds up to 1.
    reports = np.arange(-45, 45, 0.1)
    trials = design.loc[[0] * len(reports), ["stimulus_sound", "stimulus_light", *ask]]
    rows = arranged(trials.assign(report_sound=reports))
    density = np.exp(Objective(rows, "averaging", [], values).log_likelihoods(values))
    assert 0.1 * density.sum() == pytest.approx(1, abs=1e-3)


def test_precise_cues_keep_their_tails_when_the_motor_noise_is_wide():
    changes = {"noise_sound": 0.01, "noise_light": 0.01}
    trials = subject("fusion", 20, changes=changes, positions=[5], lone=False)
    both = score(trials, "averaging", changes), score(trials, "fusion", changes)
    assert both[0] == pytest.approx(both[1], abs=2e-3)


@pytest.mark.parametrize("ask", ["report_sound", "choice_sound"])
def test_the_gradient_holds_when_both_stimuli_are_at_the_mean_of_the_prior(ask):
    rows = arranged(subject("averaging", 20, ask=[ask, "same"], positions=[-10, 0, 10]))
    free = [p for p in parameters_of(rows, "averaging", ()) if p.name == "prior_mean"]
    objective = Objective(rows, "averaging", free, OBSERVER)
    at = objective.coordinates({"prior_mean": 0})
    rise = objective(at + 1e-4).value - objective(at - 1e-4).value
    assert objective(at).gradient[0] == pytest.approx(rise / 2e-4, abs=0.01)


@pytest.mark.parametrize(
    ("model", "changes", "limit"),
    [
        *[(m, {"p_common": p}, "fusion") for m in fitting.MODELS[:3] for p in (1, 1 - 1e-15)],
        *[(m, {"p_common": p}, "segregation") for m in fitting.MODELS[:3] for p in (0, 1e-12)],
        ("criterion", {"criterion": 1e4}, "fusion"),
        ("criterion", {"criterion": 0}, "segregation"),
    ],
)
def test_the_models_meet_at_their_limits(model, changes, limit):
    trials = subject(limit, 2, positions=[-5, 0, 5])
    assert score(trials, model, changes) == pytest.approx(score(trials, limit), abs=0.01)


@pytest.mark.parametrize("task", ["a button and same", "choices and same", "a report and same"])
def test_averaging_scores_same_and_different_together_as_it_does_apart(task):
    ask, buttons = TASKS[task]
    rows = arranged(subject(ask=ask, buttons=buttons, lone=False), buttons)
    (together,), apart = rows.blocks(either_answer=True), rows.blocks()
    assert [block.answers.same for block in apart] == [True, False]
    objective = Objective(rows, "averaging", [], OBSERVER)
    settings = objective.likelihood.settings(objective.measured(OBSERVER), OBSERVER)
    found = np.vstack(blocks.score("averaging", together, settings))
    for block in apart:
        expected = np.vstack(blocks.score("averaging", block, settings[:, block.trials]))
        np.testing.assert_allclose(found[:, block.trials], expected, atol=1e-9)


def test_trials_of_mixed_kinds_and_levels_add_up():
    parts = [subject(seed=seed, repeats=1, ask=ask) for seed, (ask, _) in enumerate(TASKS.values())]
    options = {"buttons": None, "range": (-90, 90)}
    noises = [2.5, 6] * 4
    apart = sum(
        score(part, changes={"noise_light": noise, "lapse": 0.1}, **options)
        for part, noise in zip(parts, noises, strict=True)
    )
    mixed = pd.concat(p.assign(level_light=n) for p, n in zip(parts, "ab" * 4, strict=True))
    fix = OBSERVER | {"noise_light_a": 2.5, "noise_light_b": 6, "lapse": 0.1}
    del fix["noise_light"]
    together = fitting.fit(mixed, fix=fix, **options).get().log_likelihood
    assert together == pytest.approx(apart, abs=0.01)


@pytest.mark.parametrize("model", ["averaging", "selection", "matching", "criterion"])
def test_cues_a_thousand_deviations_apart_are_separate(model):
    changes = {"prior_sd": 1e4}
    trials = subject("segregation", 5, changes=changes, positions=[-4000, 4000], lone=False)
    trials = trials[trials.stimulus_sound != trials.stimulus_light]
    assert score(trials, model, changes) == pytest.approx(
        score(trials, "segregation", changes), abs=0.01
    )


@pytest.mark.parametrize("lone", [None, 0])
def test_an_unknown_model_is_refused(lone):
    block = blocks.Block(slice(1), lone, Answers((np.ones(1), None), (None, None), None))
    for function in (blocks.log_likelihood, blocks.score):
        with pytest.raises(ValueError, match="model must be one of 'averaging'"):
            function("voting", block, np.ones((blocks.N_SETTINGS, 1)))

"""The absolute check of a fit. Its rates are measured in ``benchmarks/goodness.py``."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuelab import fitting, viz
from cuelab.fitting.goodness import Goodness
from cuelab.fitting.misfit.tasks import Luck
from tests.fitting.observers import BUTTONS, OBSERVER, all_but, subject
from tests.fitting.reference import scattered

RNG = np.random.default_rng
REPORTS = ["report_sound", "report_light"]
LAPSING = {"lapse": 0.03}


def goodness(trials, model="averaging", fix=OBSERVER, **options):
    return fitting.fit(trials, model, fix, intervals=False, **options).get().goodness


@pytest.fixture(scope="module")
def trials():
    return subject(repeats=15, changes=LAPSING)


@pytest.fixture(scope="module")
def wrong(trials):
    return fitting.fit(trials, ["fusion", "segregation"], intervals=False)


@pytest.mark.parametrize("model", fitting.MODELS)
@pytest.mark.parametrize(
    ("ask", "buttons"),
    [(["report", "same"], None), (["report", "same"], BUTTONS), (["choice", "same"], None)],
)
def test_the_truth_passes_and_a_noisier_ear_does_not(model, ask, buttons):
    values = all_but("noise_light") | {"noise_light_a": 2, "noise_light_b": 5, "lapse": 0.1}
    values |= {"bias_sound": 2, "gain_light": 0.9, "eccentricity_light": 0.05}
    design = fitting.design(repeats=30, ask=ask, levels={"light": ["a", "b"]})
    options = {"buttons": buttons, "range": (-70, 70)}
    made = fitting.simulate(design, model, values, RNG(0), **options)
    found = goodness(made, model, values, **options)
    assert found.p_value > 0.002
    assert found.misfit < 0.025
    assert goodness(made, model, values | {"noise_sound": 13}, **options).p_value < 0.002


def test_fitting_is_allowed_for():
    # Five proportions and three parameters that matter: unallowed for, p would mostly be near 1.
    design = fitting.design([-8, -4, 0, 4, 8], 100, ask="choice_sound")
    design = design[design.stimulus_light.isna()]
    values = all_but("noise_light") | {"lapse": 0.2}
    study = pd.concat(
        fitting.simulate(design, "fusion", values, RNG(n)).assign(subject=n) for n in range(60)
    )
    fix = {"prior_sd": 15}
    p = fitting.fit(study, "fusion", fix, intervals=False).scores().p_value
    assert p.mean() == pytest.approx(0.5, abs=0.11)


def test_a_wrong_model_is_flagged_with_its_size_and_place(wrong):
    fusion, segregation = (wrong.get(model).goodness for model in ("fusion", "segregation"))
    assert fusion.flagged
    assert segregation.flagged
    assert fusion.misfit > 2 * segregation.misfit > 0.05
    assert segregation.worst.startswith("the two reports agree on")
    assert wrong.scores().misfit.tolist() == [fusion.misfit, segregation.misfit]
    assert wrong.to_dict()["fits"][0]["goodness"]["flagged"] is True
    assert wrong.compare().flagged == {"fusion": 1, "segregation": 1}


def test_a_flagged_winner_is_the_last_thing_printed_and_heads_the_report(trials, wrong):
    text = str(wrong)
    assert wrong.get("fusion").goodness.worst in text
    assert text.splitlines()[-1].startswith("Even the best model, segregation, is flagged")
    page = viz.fit_report(wrong, fitting.read_trials(trials))
    assert page.index("Even the best model") < page.index("<table")
    assert "p &lt; 0.001, flagged" in page


@pytest.mark.parametrize(("flagged", "ending"), [(2, "within chance."), (5, "with care.")])
def test_a_study_s_flags_are_counted_against_chance(wrong, flagged, ending):
    fits = [
        replace(wrong.fits[0], subject=str(n), goodness=Goodness(0.01, 0.1, n < flagged))
        for n in range(30)
    ]
    last = str(fitting.FitResult(tuple(fits))).splitlines()[-1]
    assert f"flagged for {flagged} of 30 subjects" in last
    assert "1 in 20 (1.5)" in last
    assert last.endswith(ending)


def test_the_misfit_is_the_gap_in_proportions_however_many_trials():
    values = OBSERVER | {"lapse": 0.36}  # Fusion then says "same" on 82% of trials.
    for repeats in (1000, 10_000):
        design = fitting.design([-9, 9], repeats, ask="same")
        made = design.assign(same=design.index % 10 < 6)
        found = goodness(made, "fusion", values, accept="twice")
        assert found.misfit == pytest.approx(0.22, abs=0.01)
        assert "same is 1 on 60% of" in found.worst


def test_a_local_misfit_is_found_where_it_is():
    made = subject(repeats=60, ask="report_sound")
    made.loc[(made.stimulus_sound == 20) & made.stimulus_light.isna(), "report_sound"] -= 12
    assert goodness(made).worst.endswith("(sound alone at 20)")


def test_the_pairing_of_reports_is_checked():
    made = subject("fusion", 15)
    conditions = made.groupby(["stimulus_sound", "stimulus_light"], dropna=False)
    shuffled = made.assign(report_light=conditions.report_light.transform(RNG(0).permutation))
    assert not goodness(made, "fusion").flagged
    assert goodness(shuffled, "fusion").p_value < 1e-6


def test_the_shape_is_checked_when_the_mean_and_spread_are_right():
    made = subject("segregation", 15, ask="report_sound")
    by = made.groupby("stimulus_sound").report_sound
    two_peaks = RNG(0).choice([-1, 1], len(made)) * 0.95 + RNG(1).normal(0, 0.3, len(made))
    made["report_sound"] = by.transform("mean") + by.transform("std") * two_peaks
    assert goodness(made, "segregation", {}).p_value < 1e-6


def test_order_units_and_origin_make_no_difference(trials):
    found = goodness(trials, "segregation", {})
    assert goodness(trials.sample(frac=1, random_state=0), "segregation", {}) == found
    moved = goodness(trials * 0.013 + 7, "segregation", {})
    assert moved.misfit == pytest.approx(found.misfit, rel=0.01)
    assert np.log(moved.p_value) == pytest.approx(np.log(found.p_value), rel=0.02)


@pytest.mark.parametrize("ask", ["report", "choice", "same"])
def test_subjects_with_one_design_do_not_share_the_error_of_the_draws(ask, monkeypatch):
    lucks = []

    def watched(*given):
        lucks.append(Luck(*given))
        return lucks[-1]

    monkeypatch.setattr("cuelab.fitting.misfit.check.Luck", watched)
    design = fitting.design(repeats=5, ask=ask).dropna()
    for seed in (0, 1, 0):
        goodness(fitting.simulate(design, "averaging", OBSERVER, RNG(seed)))
    first, second, again = (luck.sensory for luck in lucks)
    assert (first == again).all()
    assert (first != second).all()


def test_stimuli_need_not_repeat():
    made = fitting.simulate(scattered(600, REPORTS, RNG(1)), "selection", OBSERVER, RNG(0))
    assert not goodness(made, "selection").flagged
    assert goodness(made, "selection", OBSERVER | {"p_common": 0.2}).flagged


@pytest.mark.parametrize("motor_sd", [2, 0.5])
def test_rounding_is_not_misfit(motor_sd):
    made = subject("fusion", 30, changes={"motor_sd": motor_sd})
    made[REPORTS] = (made[REPORTS] / 3).round() * 3 + 0.5
    made[["stimulus_sound", "stimulus_light"]] += 0.5
    assert goodness(made, "fusion", {}, buttons=None, accept="copied").p_value > 0.01


def test_a_report_that_is_asked_for_after_one_answer_only_is_not_misfit():
    made = subject("selection", 30, ask=["report", "same"])
    made.loc[made.same == 1, "report_light"] = np.nan
    assert goodness(made, "selection").p_value > 0.01
    assert goodness(made, "selection", OBSERVER | {"noise_light": 5}).flagged


def test_an_impossible_fit_is_flagged_even_for_one_trial():
    made = subject("fusion", ask="same")
    made.loc[0, "same"] = 0
    found = goodness(made, "fusion")
    assert (found.p_value, found.flagged) == (0, True)


def test_a_model_with_a_parameter_for_every_proportion_passes():
    made = subject(repeats=200, positions=[-5, 5], ask="choice_sound")
    found = goodness(made[made.stimulus_light.isna()], "fusion", {})
    assert found.p_value > 0.5
    assert found.misfit == 0

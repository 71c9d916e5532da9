"""The figures of a study, and the reports that hold them."""

import base64
import html
import re
from dataclasses import replace
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from cuelab import fitting, viz
from cuelab.fitting.averages import places
from cuelab.fitting.effects import DATA, Effects
from cuelab.fitting.predictions import report_moments
from cuelab.fitting.two_choice import conflict_design
from cuelab.viz import style
from cuelab.viz.reports import fits, marks, page, plates
from tests.fitting.observers import BUTTONS, OBSERVER, all_but, subject
from tests.fitting.rewrites import REWRITES

RNG = np.random.default_rng
LEVELS = {"noise_light_low": 7.0, "noise_light_high": 2.0}


def people(count, make):
    return pd.concat([make(n).assign(subject=f"s{n}") for n in range(count)], ignore_index=True)


def drawn(ax, label):
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return pd.Series(line.get_ydata(), np.asarray(line.get_xdata(), float)).sort_index()


def bars(ax):
    """The half lengths of the first error bars, from left to right."""
    ends = np.array(ax.collections[0].get_segments())
    return (np.ptp(ends[..., 1], axis=1) / 2)[ends[:, 0, 0].argsort()]


def pictures(text):
    found = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)', text)
    return [html.unescape(base64.b64decode(each).decode()) for each in found]


def methods(text):
    return html.unescape(re.search('id="methods">(.*?)</p>', text)[1])


@pytest.fixture(scope="module")
def group():
    trials = people(3, lambda n: subject("matching", 6, n, ask=["report_sound", "same"]))
    return trials, fitting.fit(trials, ["matching", "fusion"], OBSERVER | {"lapse": 0.02})


@pytest.fixture(scope="module")
def curves():
    design = conflict_design(repeats=25, levels={"light": ["high", "low"]})
    observer = {"noise_sound": 3.5, "prior_sd": 50} | LEVELS | {"noise_light_low": 5}
    return fitting.optimality(
        people(2, lambda n: fitting.simulate(design, "fusion", observer, RNG(n + 2)))
    )


def test_the_dots_are_the_subjects_mean_and_the_bars_its_standard_error(group):
    trials, result = group
    both = trials.dropna()
    keys = [both.stimulus_light - both.stimulus_sound, both.subject]
    for plot, values in [
        (viz.bias_plot, both.report_sound - both.stimulus_sound),
        (viz.same_plot, both.same),
    ]:
        _, ax = viz.figure()
        assert plot(result, ax) is ax
        each = values.groupby(keys).mean().unstack()
        np.testing.assert_allclose(drawn(ax, "data"), each.mean(axis=1))
        np.testing.assert_allclose(bars(ax), each.sem(axis=1), atol=1e-12)


def test_disparities_that_nearly_coincide_share_a_dot():
    design = fitting.design([-20, -7.5, 0, 6.5, 13], 2, ask=["report_sound", "same"])
    trials = fitting.simulate(design, "matching", OBSERVER, RNG(0))
    result = fitting.fit(trials, "matching", OBSERVER, buttons=None)
    both = trials.dropna()
    near = both[(both.stimulus_light - both.stimulus_sound).between(12, 15)]
    line, dots = (drawn(viz.bias_plot(result), name) for name in ("matching", "data"))
    assert np.diff(line.index).min() > 6
    np.testing.assert_allclose(line.index, -line.index[::-1])
    np.testing.assert_allclose(dots[12:15], (near.report_sound - near.stimulus_sound).mean())
    assert drawn(viz.same_plot(result), "data").index.equals(line.index)


@pytest.mark.parametrize(
    "spaced",
    [
        np.arange(-10, 11),
        np.arange(21),
        np.outer([-1, 1], [0, 1, 2, 4, 8, 16, 32, 64]).ravel(),
        np.outer([-1, 1], [0, 10, 20, 50, 100, 200, 500]).ravel(),
    ],
)
def test_disparities_that_are_spaced_by_design_are_not_pooled(spaced):
    np.testing.assert_allclose(places(spaced, disparities=True), spaced)


def test_several_panels_are_lettered_and_a_lone_one_is_not(group, curves):
    text = viz.optimality_report(curves)
    figures = [pictures(each) for each in text.split("<figure")[1:]]
    assert {1, 2} <= set(map(len, figures))
    for panels in figures:
        letters = re.findall(">([A-Z])</text>", "".join(panels))
        assert letters == (list("ABCD"[: len(panels)]) if len(panels) > 1 else [])
    assert [each.get_text() for each in viz.same_plot(group[1], letter="C").texts] == ["C"]


def test_a_model_is_asked_once_about_each_kind_of_trial(group, monkeypatch):
    asked = []

    def counting(fit, trials, *more):
        asked.append(len(trials))
        return report_moments(fit, trials, *more)

    monkeypatch.setattr("cuelab.fitting.effects.report_moments", counting)
    viz.bias_plot(group[1], models="matching", subject="s0")
    assert asked == [len(group[0].filter(like="stimulus").drop_duplicates())]


def test_a_dot_of_one_subject_in_a_group_has_their_own_bar(group):
    trials, result = group
    gap = trials.stimulus_light - trials.stimulus_sound
    kept = trials[(gap != gap.max()) | (trials.subject == "s1")]
    own = bars(viz.bias_plot(result, subject="s1"))[-1]
    assert bars(viz.bias_plot(result, trials=kept))[-1] == pytest.approx(own)


def test_fixed_margins_leave_room_for_every_label(group):
    trials, result = group
    with page.drawing(), mpl.rc_context(style.STYLE):
        *_, (fig, _, _) = plates.figures(trials[trials.subject == "s0"], result.fits[:2])
        style.add_legend(fig)
        parts = [*page.with_fixed_margins(fig).axes, *fig.legends, *fig.texts]
        boxes = [each.get_tightbbox() for each in parts]
    assert len(fig.axes) > 3
    assert all(fig.bbox.contains(*corner) for box in boxes for corner in box.get_points())
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_one_subjects_bars_are_over_trials(group):
    trials, result = group
    own = trials[trials.subject == "s1"].dropna()
    errors = (own.report_sound - own.stimulus_sound).groupby(
        own.stimulus_light - own.stimulus_sound
    )
    np.testing.assert_allclose(bars(viz.bias_plot(result, subject="s1")), errors.sem())


@pytest.mark.parametrize(
    ("model", "buttons"),
    [("averaging", None), ("matching", BUTTONS), (REWRITES["selection"], None)],
)
def test_a_models_curves_are_what_its_own_long_session_shows(model, buttons):
    values = all_but("criterion") | {"lapse": 0.1}
    design = fitting.design([-10, 0, 10], 1500, ask=["report_sound", "choice_light", "same"])
    trials = fitting.simulate(design, model, values, RNG(0), buttons=buttons, range=(-45, 45))
    few = trials.iloc[::300]
    fit = fitting.fit(few, model, values, buttons=buttons, range=(-45, 45)).get()
    table = fitting.read_trials(trials)
    effects = Effects.of(table.frame, table.cues, {"": [fit]}, [fit.model])
    for points in [
        effects.bias("report_sound"),
        effects.bias("report_sound", same=True),
        effects.bias("report_sound", same=False),
        effects.same(),
        effects.pse("choice_light"),
        effects.alone("report_sound", "sound"),
        effects.regression("report_sound", table.cues),
        effects.regression("choice_light", ["light"]),
    ]:
        data, line = (points[points.series == x].set_index("x") for x in (DATA, fit.model))
        assert len(data) == len(line) > 0
        assert (abs(data.value - line.value) < 3.5 * (data.high - data.low) / 2).all()


def test_fusion_has_its_textbook_threshold_weight_and_pse():
    values = {"noise_sound": 4, "noise_light": 3, "prior_sd": 50, "prior_mean": 0, "lapse": 0}
    trials = fitting.simulate(conflict_design(repeats=10), "fusion", values, RNG(0))
    result = fitting.fit(trials, "fusion", values)
    thresholds = drawn(viz.threshold_plot(result), "fusion")
    np.testing.assert_allclose(thresholds, [3, 4, 2.4], rtol=2e-3)
    np.testing.assert_allclose(drawn(viz.weight_plot(result), "fusion"), 0.36, atol=1e-3)
    pse = drawn(viz.pse_plot(result), "fusion")
    np.testing.assert_allclose(pse, -0.14 * pse.index, atol=1e-3)
    alone = drawn(viz.lone_cue_plot(result, cue="sound"), "fusion")
    np.testing.assert_allclose(alone, ndtr(alone.index / 4), atol=1e-4)


def test_the_figures_of_optimality_are_its_estimates(curves):
    low, high = ([one.comparisons[k] for one in curves.subjects] for k in (1, 0))
    assert low[0].levels["light"] == "low"
    ax = viz.threshold_plot(curves)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["low", "high"]
    for label, name in {"both": "threshold", "predicted": "predicted_threshold"}.items():
        values = [[getattr(c, name).value for c in level] for level in (low, high)]
        np.testing.assert_allclose(drawn(ax, label), np.prod(values, axis=1) ** 0.5)
    weights = drawn(viz.weight_plot(curves, cue="sound", subject="s1"), "measured")
    np.testing.assert_allclose(weights, [c[1].weights["sound"].value for c in (low, high)])
    ax = viz.pse_plot(curves, levels={"light": "high"})
    predicted = drawn(ax, "predicted")
    weight = np.mean([c.predicted_weights["light"].value for c in high])
    np.testing.assert_allclose(np.diff(predicted) / 3, 0.5 - weight)
    np.testing.assert_allclose(drawn(ax, "measured"), predicted, atol=0.6)
    assert ax.get_title() == "light high"
    points = drawn(viz.agreement_plot(curves), "light low")
    assert sorted(points) == sorted(c.threshold.value for c in low)
    assert len(viz.curves_plot(curves, by_conflict=True).get_legend().texts) == 6


def test_a_report_opens_with_the_finding_and_folds_the_subjects(group, curves):
    text = viz.fit_report(group[1])
    order = [
        "matching fits best",
        "Figure 1. Bias against",
        "Bias, by the answer",
        "random effects",
    ]
    starts = [text.index(words) for words in [*order, "<h2>Methods", "cuelab 0.", "<details>"]]
    assert starts[:-2] == sorted(starts[:-2])
    assert (text.count("<details>"), "n = 3" in text) == (3, True)
    assert "lapse at 0.02" in methods(text)
    assert not re.search("maximised|profile|logarithm|button", methods(text))
    text = viz.optimality_report(curves)
    assert text.index("Across 2 subjects") < text.index("Figure 1. Thresholds")
    assert sum("light low" in each for each in pictures(text[: text.index("<details>")])) == 2


def test_conditions_name_the_panels_and_a_log_scale_the_axes():
    design = fitting.design([-0.3, 0, 0.3], 8, ask="report_sound")
    values = {"noise_sound": 0.15, "noise_light": 0.05, "prior_sd": 0.5, "motor_sd": 0.03}
    rng = RNG(0)
    trials = pd.concat(
        np.exp(fitting.simulate(design, "matching", values | {"p_common": p}, rng)).assign(task=x)
        for x, p in {"$a$": 0.05, "b": 0.95}.items()
    )
    held = values | {"prior_mean": 0, "lapse": 0}
    result = fitting.fit(trials, "matching", held, vary={"p_common": "task"}, scale="log")
    pulls = [drawn(viz.bias_plot(result, condition=x), "matching").iloc[-2] for x in ("$a$", "b")]
    assert pulls[0] < 0.1 < pulls[1] < 0.3
    text = viz.fit_report(result)
    assert "task $a$<" in pictures(text)[0]
    assert "bias of sound (ln)" in pictures(text)[0]
    assert "excludes zero for 1" in text
    assert re.search("logarithms.*Only p_common differed.*profile likelihood", methods(text))


def test_a_large_study_keeps_every_table_and_draws_the_worst_fitted(group, monkeypatch):
    monkeypatch.setattr(page, "MOST_FOR_SUBJECTS", 1)
    monkeypatch.setattr(fits, "MOST_PLATES", 1)
    worst = [
        replace(f, goodness=replace(f.goodness, misfit=f.subject == "s2")) for f in group[1].fits
    ]
    parts = viz.fit_report(replace(group[1], fits=tuple(worst))).split("<details>")[1:]
    assert [(part.count("<img"), "noise_sound" in part) for part in parts] == [
        (0, True),
        (0, True),
        (2, True),
    ]


def test_designs_that_allow_few_figures_get_only_those():
    trials = subject(repeats=3, ask="report_sound")
    lone = trials[trials.stimulus_light.isna()].drop(columns="stimulus_light")
    text = viz.fit_report(fitting.fit(lone, "fusion", all_but("noise_light")))
    assert re.findall(r"Figure \d. (\w+)", text) == ["Thresholds", "Each"]
    # If one stimulus never moves, no regression can tell the conflict from the position.
    still = fitting.fit(trials[trials.stimulus_light == 0], "fusion", OBSERVER)
    with pytest.raises(ValueError, match="follow the stimulus"):
        viz.threshold_plot(still)


def test_a_loaded_result_needs_its_trials_and_its_own_model():
    model, trials = REWRITES["matching"], subject(repeats=1, ask="report_sound")
    result = fitting.fit(trials, model, all_but("criterion"))
    loaded = fitting.FitResult.from_dict(result.to_dict())
    with pytest.raises(ValueError, match="has no trials"):
        viz.bias_plot(loaded)
    with pytest.raises(ValueError, match="'my matching' in models="):
        viz.bias_plot(loaded, trials=trials)
    again = viz.bias_plot(loaded, trials=trials, models=[model])
    assert drawn(again, model.name).equals(drawn(viz.bias_plot(result), model.name))
    text = viz.fit_report(loaded, fitting.read_trials(trials), models=[model])
    assert "We wrote my matching ourselves" in methods(text)


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (viz.pse_plot, {}, "needs choices"),
        (viz.bias_plot, {"cue": "light"}, "needs reports about light"),
        (viz.bias_plot, {"cue": "touch"}, "cue must be one of light, sound"),
        (viz.lone_cue_plot, {"cue": "light"}, "a cue alone"),
        (viz.same_plot, {"subject": "s9"}, "s0, s1, s2"),
        (viz.same_plot, {"condition": "a"}, "condition must be"),
        (viz.same_plot, {"levels": {"light": "dim"}}, "level of light"),
        (viz.same_plot, {"models": "selection"}, "one of matching, fusion"),
        (viz.same_plot, {"trials": subject(repeats=1)}, "lack subject"),
        (viz.curves_plot, {}, "what optimality returns"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(group, plot, options, message):
    with pytest.raises(ValueError, match=message):
        plot(group[1], **options)


def test_a_figure_takes_any_spelling_of_a_name_that_is_not_ambiguous():
    assert marks.choose("condition", "HIGH", ["High", "Low"]) == "High"
    with pytest.raises(ValueError, match="must be one of"):
        marks.choose("subject", "AB", ["Ab", "aB"])

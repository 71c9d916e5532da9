import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from cuelab import fitting
from cuelab.fitting import Interval
from cuelab.fitting.group.conditions import apart, differences, pairs
from cuelab.fitting.objective import Objective
from cuelab.fitting.subject import arrange
from tests.fitting.two_choice import experiment

OBSERVER = {"noise_sound": 7, "noise_light": 2, "prior_sd": 18, "motor_sd": 1.5}
HELD = {"prior_sd": 18, "prior_mean": 0, "motor_sd": 1.5, "lapse": 0.01, "noise_light": 2}
SPAN = (-50, 50)
VARY = {"p_common": "task"}


def study(people=1, truth=(("Attend", 0.2), ("ignore", 0.8)), repeats=4, model="matching"):
    rng, design = np.random.default_rng(1), fitting.design(repeats=repeats)
    return pd.concat(
        [
            fitting.simulate(design, model, OBSERVER | {"p_common": p}, rng).assign(
                subject=f"s{person}", task=label
            )
            for person in range(people)
            for label, p in truth
        ],
        ignore_index=True,
    )


@pytest.fixture(scope="module")
def trials():
    return study(3)


@pytest.fixture(scope="module")
def separate(trials):
    return fitting.fit(trials, ["matching", "fusion"], HELD, by="task", range=SPAN)


@pytest.fixture(scope="module")
def joint(trials):
    return fitting.fit(trials, ["matching", "fusion"], HELD, vary=VARY, range=SPAN, folds=2)


def names(labels, **options):
    frame = pd.DataFrame({"stimulus_a": range(len(labels)), "report_a": 1, "task": labels})
    return fitting.read_trials(frame, by="task", **options).condition_names


def test_labels_are_sorted_and_keep_their_commonest_spelling():
    assert names([10, "9,0", -2.5, 9, "0.50"]) == ("-2.5", "0.5", "9", "10")
    assert names(["high", "High ", "High", "b10", "b2", "none"]) == ("b2", "b10", "High", "none")
    assert names([1, 2, None], codes={"condition": {1: "on", "blank": "off"}}) == ("2", "off", "on")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", None], "row 2, column task: the trial has no condition.*condition:blank="),
        (["a", "NA"], "no condition"),
        (["a", "#REF!"], "is an error"),
        (list(range(21)), "21 conditions, and the limit is 20"),
    ],
)
def test_doubtful_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        names(labels)


def test_a_table_that_was_read_already_can_be_split(trials):
    crossed = trials.assign(Half=trials.index % 2)
    table = fitting.read_trials(fitting.read_trials(crossed), by=["TASK", "half"])
    assert table.condition_names == ("Attend, 0", "Attend, 1", "ignore, 0", "ignore, 1")
    assert table.frame.equals(fitting.read_trials(crossed, by=["task", "Half"]).frame)
    assert not any("Ignored" in line for line in table.summary())


def test_a_condition_is_fitted_as_if_it_were_the_whole_file(trials, separate):
    alone = fitting.fit(trials, "matching", HELD, where={"task": "ignore"}, range=SPAN)
    found = separate.get("matching", "s1", condition="IGNORE")
    assert found.parameters == alone.get(subject="s1").parameters
    assert (found.condition, found.goodness) == ("ignore", alone.get(subject="s1").goodness)
    assert len(separate.within("ignore").trials.frame) == len(trials) / 2
    summed = separate.scores().groupby("model")["aic"].sum()
    assert separate.compare().group["difference"]["fusion"] == pytest.approx(np.ptp(summed))
    with pytest.raises(ValueError, match=r"condition one of \['Attend', 'ignore'\]"):
        separate.get("matching", "s1")
    with pytest.raises(ValueError, match="one of Attend, ignore, got 'other'"):
        separate.get("matching", "s1", "other")


@pytest.mark.parametrize("which", ["separate", "joint"])
def test_the_group_gets_the_paired_test_and_everything_is_saved(which, request):
    result = request.getfixturevalue(which)
    table = result.estimates().query("model == 'matching' and parameter == 'p_common'")
    values = table.pivot(index="subject", columns="condition", values="value")
    (group,) = (x for x in result.differences if (x.subject, x.parameter) == (None, "p_common"))
    expected = stats.ttest_rel(values["ignore"], values["Attend"]).confidence_interval()
    assert (group.low, group.high) == pytest.approx(expected)
    assert (group.method, group.n_subjects, group.covers(0.6)) == ("paired", 3, True)
    assert not {x.parameter for x in result.differences} & set(HELD)
    loaded = fitting.FitResult.from_dict(json.loads(json.dumps(result.to_dict())))
    assert (loaded, loaded.provenance, str(loaded)) == (result, result.provenance, str(result))
    assert "ignore - Attend" in str(result)


def test_separate_groups_get_welchs_test_and_the_missing_are_left_out():
    a, b = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 6))
    groups = {
        f"{k}{i}": {k: Interval(x)} for k, xs in [("a", a), ("b", b[:4])] for i, x in enumerate(xs)
    }
    (found,) = differences("", "x", groups, "ab")
    expected = stats.ttest_ind(b[:4], a, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)
    assert (found.method, found.n_subjects) == ("unpaired", 10)

    people = {str(i): {"a": Interval(a[i]), "b": Interval(b[i])} for i in range(6)}
    people["4"]["b"] = Interval()
    del people["5"]["a"]
    found = differences("", "x", people, "ab")[-1]
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(b[:4], a[:4]).confidence_interval()
    )
    assert (found.method, found.n_subjects) == ("paired", 4)
    assert [x.subject for x in differences("", "x", {"0": people["0"]}, "ab")] == ["0"]


def test_an_undetermined_estimate_leaves_only_bounds_and_many_conditions_fewer_pairs():
    assert apart(Interval(3, 2, 4), Interval(None, 10, None)) == (None, 6, None)
    assert (len(pairs("abcde")), len(pairs("abcdef"))) == (10, 5)


def test_a_joint_fit_and_its_difference_match_a_plain_search(trials, joint):
    frame = fitting.read_trials(trials.query("subject == 's0'"), by="task").frame
    parts = [
        Objective(arrange(own, ("sound", "light"), None, SPAN), "matching", [], {})
        for _, own in frame.groupby("condition")
    ]

    def height(noise, first, gap):
        values = [HELD | {"noise_sound": noise, "p_common": p} for p in (first, first + gap)]
        return sum(part.total(x) for part, x in zip(parts, values, strict=True))

    def profile(gap):
        bounds = [(3, 15), (0.001, 0.999 - gap)]
        return -optimize.minimize(lambda x: -height(*x, gap), [7, 0.1], bounds=bounds).fun

    fit = joint.get("matching", "s0")
    found = next(x for x in joint.differences if x.subject == "s0")
    assert fit.n_parameters == 3
    assert profile(found.value) == pytest.approx(fit.log_likelihood, abs=0.01)
    for end in (found.low, found.high):
        assert fit.log_likelihood - profile(end) == pytest.approx(1.92, abs=0.15)


def test_a_joint_fit_is_checked_scored_and_predicts(trials, joint):
    fit = joint.get("matching", "s0")
    assert joint.compare("cv").best == "matching"
    assert 0 < fit.cv + 2 * fit.log_likelihood < 25
    assert (fit.goodness.flagged, joint.get("fusion", "s0").goodness.flagged) == (False, True)
    own = trials.query("subject == 's0'")
    scored = fitting.fit(own, "matching", fit.values, vary=VARY, range=SPAN).get()
    assert scored.log_likelihood == pytest.approx(fit.log_likelihood)
    swapped = fit.values | {"p_common[Attend]": 0.9, "p_common[ignore]": 0.1}
    assert (
        "in condition"
        in (bad := fitting.fit(own, "matching", swapped, vary=VARY)).get().goodness.worst
    )
    assert bad.get().goodness.flagged
    assert (
        joint.get("matching", "s0", "ignore").values["p_common"] == fit.values["p_common[ignore]"]
    )
    design = pd.DataFrame({"stimulus_sound": [0], "stimulus_light": [5]})
    same = joint.predict(design, "matching", subject="s0").set_index("condition")["same"]
    assert same["Attend"] < 0.4 < 0.6 < same["ignore"]


def test_one_condition_may_always_fuse_and_another_never():
    trials = study(truth=[("a", 1), ("b", 0), ("c", 0.5)], repeats=3)
    found = fitting.fit(trials, "matching", HELD, vary=VARY).get().parameters
    assert (found["p_common[a]"].high, found["p_common[b]"].low) == (1, 0)
    assert found["p_common[c]"].covers(0.5)


def test_parameters_may_follow_different_columns(trials):
    own = trials.query("subject == 's0'").assign(half=lambda x: x.index % 2)
    result = fitting.fit(own, "matching", HELD, vary=VARY | {"bias_sound": "half"}, intervals=False)
    assert {"p_common[ignore]", "bias_sound[0]", "bias_sound[1]"} < set(result.get().parameters)
    assert result.get().n_parameters == 5
    assert (
        result.get(condition=("ignore", 1)).values["bias_sound"]
        == result.get().values["bias_sound[1]"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": VARY, "by": "task"}, "only one"),
        ({"vary": "p_common:task"}, "dictionary"),
        ({"vary": {"p_comon": "task"}}, "a name in vary"),
        ({"vary": {"criterion": "task"}}, "no parameter of averaging"),
        ({"vary": VARY, "fix": {"p_common": 0.5}}, r"fix p_common\[Attend\]"),
        ({"vary": {"noise": "task", "noise_sound": "subject"}}, "two columns"),
        ({"by": "tusk"}, "no column 'tusk'"),
        ({"by": [None]}, "a name or a number"),
    ],
)
def test_bad_options_are_refused(trials, options, message):
    with pytest.raises(ValueError, match=message):
        fitting.fit(trials, **options)


def test_a_hierarchical_fit_takes_the_group_from_the_population(trials):
    held = HELD | {"noise_sound": 7}
    for options in ({"by": "task"}, {"vary": VARY}):
        result = fitting.fit(trials, "matching", held, hierarchical=True, **options)
        group = result.differences[-1]
        assert (group.subject, group.method, group.covers(0.6)) == (
            None,
            "paired populations",
            True,
        )
        assert result.compare().by == "evidence"
        assert fitting.FitResult.from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_each_condition_needs_subjects_for_its_population(trials):
    with pytest.raises(ValueError, match="but ignore has 2"):
        fitting.fit(
            trials.query("subject != 's0' or task != 'ignore'"), by="task", hierarchical=True
        )


def test_a_difference_is_unbounded_if_just_one_estimate_is():
    rng, design = np.random.default_rng(0), fitting.design(repeats=3)
    parts = [
        fitting.simulate(design, "fusion", OBSERVER | {"prior_sd": sd}, rng).assign(task=sd)
        for sd in (4, 1e4)
    ]
    (found,) = fitting.fit(
        parts, "fusion", {"prior_mean": 0}, vary={"prior_sd": "task"}, pool=True
    ).differences
    assert (found.value, found.high) == (None, None)
    assert found.low > 5


def test_optimality_compares_conditions(tmp_path):
    parts = [
        experiment(2 * person + k, 300).assign(subject=person, load=k)
        for person in range(2)
        for k in range(2)
    ]
    for part in parts[1::2]:
        part[["stimulus_a", "stimulus_b"]] *= 3
    result = fitting.optimality(pd.concat(parts), by="load")
    assert result.get(1, condition=1).conditions == fitting.optimality(parts[3]).get().conditions
    found = [x for x in result.differences if x.parameter == "threshold: a alone"]
    assert [x.subject for x in found] == ["0", "1", None]
    assert min(x.low for x in found[:2]) > 0
    assert result.within(0).group_ratio == fitting.optimality(pd.concat(parts[::2])).group_ratio
    result.save(tmp_path / "a.json")
    loaded = fitting.Optimality.load(tmp_path / "a.json")
    assert (loaded, loaded.provenance.options) == (result, {"by": ["load"]})
    with pytest.raises(ValueError, match="must pick one"):
        result.get(1)


def test_answers_alone_can_vary_too():
    rng, design = np.random.default_rng(0), fitting.design(repeats=6, ask=["same"], lone=False)
    parts = [
        fitting.simulate(design, "matching", OBSERVER | {"p_common": p}, rng).assign(task=p)
        for p in (0.3, 0.7)
    ]
    (found,) = fitting.fit(parts, "matching", HELD, vary=VARY, pool=True).differences
    assert found.low > 0
    assert abs(found.value - 0.4) < found.high - found.low < 0.4

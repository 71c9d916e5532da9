"""The curvature that guides the search, against the closed forms for one psychometric curve."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from cuelab import fitting
from cuelab.fitting.curvature import Curvature
from cuelab.fitting.subject import arrange


def curvature(trials, logs_and_scores):
    table = fitting.read_trials(pd.DataFrame(trials))
    rows = arrange(table.frame, table.cues, None)
    logs, scores = logs_and_scores(rows)
    return Curvature(rows)(logs[None], scores[None, None]).item()


def probit(rows):
    """Each row's log likelihood, and its slope in a shift of the stimulus."""
    side = np.where(np.isfinite(rows.low[0]), 1, -1)
    z = side * rows.stimulus[0]
    return norm.logcdf(z), side * norm.pdf(z) / norm.cdf(z)


def choices(at, right, left):
    return {"stimulus_sound": at, "choice_sound": [1] * right + [0] * left}


def fisher(at, n):
    return n * norm.pdf(at) ** 2 / (norm.cdf(at) * norm.sf(at))


def test_answers_that_are_as_expected_give_fisher_s_information():
    at = norm.ppf(0.8)
    assert curvature(choices(at, 16, 4), probit) == pytest.approx(fisher(at, 20))


def test_an_answer_that_was_never_given_still_counts():
    outer_products = 20 * (norm.pdf(2) / norm.cdf(2)) ** 2
    assert outer_products < fisher(2, 20) / 20
    assert curvature(choices(2.0, 20, 0), probit) == pytest.approx(fisher(2, 20), rel=0.01)


def test_one_step_makes_an_unlikely_answer_about_as_likely_as_it_was_common():
    slope = 19 * norm.pdf(5) / norm.cdf(5) - norm.pdf(5) / norm.sf(5)
    outer_products = (norm.pdf(5) / norm.sf(5)) ** 2
    wanted = norm.ppf(0.95) - 5
    assert slope / outer_products > wanted / 10
    assert wanted < slope / curvature(choices(5.0, 19, 1), probit) < wanted / 2


def test_each_stimulus_is_a_question_of_its_own():
    apart = [choices(-1.0, 0, 9), choices(0.5, 7, 2)]
    together = pd.concat(map(pd.DataFrame, apart))
    assert curvature(together, probit) == pytest.approx(sum(curvature(x, probit) for x in apart))


def test_continuous_reports_give_the_outer_products():
    said = np.array([-1.3, 0.2, 0.2, 2.9])
    trials = {"stimulus_sound": 0.0, "report_sound": said}
    found = curvature(trials, lambda rows: (norm.logpdf(rows.report[0]), rows.report[0]))
    assert found == pytest.approx(said @ said)

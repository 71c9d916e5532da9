"""A user's own observer: its accuracy against the built-in ones, and its speed beside PyBADS.

python -m benchmarks.observers [speed|accuracy|scaling|people]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import duration, header, peak_megabytes, row
from cuelab import fitting
from cuelab.fitting.datasets import acerbi2018
from cuelab.fitting.estimation import fit_subject
from cuelab.fitting.objective import Objective
from cuelab.fitting.optimise.search import climb
from cuelab.fitting.parameters import parameters_of
from cuelab.fitting.reading.settings import CHECKS
from cuelab.fitting.subject import arrange
from tests.fitting.manual import run_page
from tests.fitting.observers import drawn
from tests.fitting.rewrites import REWRITES

#: What is asked, the buttons, and the changes to the observer.
TASKS: dict[str, tuple[list[str], bool, dict[str, float]]] = {
    "two reports": (["report"], False, {}),
    "buttons": (["report"], True, {}),
    "choices and same": (["choice", "same"], False, {}),
    "a report and same": (["report_sound", "same"], False, {}),
    "motor noise 0.2": (["report"], False, {"motor_sd": 0.2}),
}


def subject(model: str, task: str, seed: int, repeats: int = 15) -> tuple[pd.DataFrame, Any]:
    return drawn(model, seed, *TASKS[task], repeats)


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def accuracy(args: argparse.Namespace) -> None:
    """Fit each subject with a built-in model and its rewrite, and give the largest differences."""
    header(
        "model", "responses", "log likelihood", "estimates", "interval ends", "within 2%", "time"
    )
    for model in args.models:
        refit, rival = (_mirrored, model) if args.mirror else (_fitted, REWRITES[model])
        for task in args.tasks:
            logs, estimates, ends, times = [], [], [], []
            for seed in range(args.first, args.first + args.subjects):
                trials, _ = subject(model, task, seed)
                theirs = _fitted(trials, model)
                ours, took = timed(partial(refit, trials, rival))
                logs.append(abs(ours.log_likelihood - theirs.log_likelihood))
                times.append(took)
                for name, expected in theirs.parameters.items():
                    gaps = _gaps(expected, ours.parameters[name])
                    estimates += gaps[:1]
                    ends += gaps[1:]
                    if args.verbose and max(gaps) > 0.02:
                        print(seed, name, expected, ours.parameters[name], sep="\n  ")
            close = f"{sum(gap <= 0.02 for gap in estimates + ends)} of {len(estimates + ends)}"
            worst = (
                f"{max(gaps):.1%}" if np.isfinite(max(gaps)) else f"{missing} in one"
                for gaps, missing in ((estimates, "undetermined"), (ends, "open"))
            )
            row(model, task, f"{max(logs):.3f}", *worst, close, duration(float(np.median(times))))


def _fitted(trials: pd.DataFrame, model: str | fitting.Model) -> fitting.Fit:
    return fitting.fit(trials, model, accept=CHECKS).get()


def _mirrored(trials: pd.DataFrame, model: str | fitting.Model) -> fitting.Fit:
    """The same fit with left and right swapped, and swapped back. Only the search can differ."""
    places, choices = (trials.filter(regex=kinds) for kinds in ("^(stimulus|report)", "^choice"))
    fit = _fitted(trials.assign(**-places, **1 - choices), model)
    mean = fit.parameters["prior_mean"]
    value, low, high = (x and -x for x in (mean.value, mean.high, mean.low))
    back = replace(mean, value=value, low=low, high=high, used=-mean.used)
    return replace(fit, parameters={**fit.parameters, "prior_mean": back})


def _gaps(expected: fitting.Estimate, found: fitting.Estimate) -> list[float]:
    """As shares of the value; or, where that is nearer to zero, of the interval's half width."""
    width = 0.0 if expected.low is None or expected.high is None else expected.high - expected.low
    gaps = []
    for part in ("value", "low", "high"):
        a, b = getattr(expected, part), getattr(found, part)
        if a is None or b is None:
            gaps.append(0.0 if a is b else np.inf)
        else:
            gaps.append(abs(a - b) / max(abs(a), width / 2, 1e-12))
    return gaps


def speed(args: argparse.Namespace) -> None:
    """One PyBADS run on the very same likelihood, from our first start and within our limits."""
    from pybads import BADS

    header("model", "responses", "PyBADS", "fit", "ratio", "with intervals", "ratio", "ours higher")
    for model in args.models:
        for task in args.tasks:
            trials, truth = subject(model, task, args.first)
            fit = partial(fitting.fit, trials, REWRITES[model])
            fit(fix=truth)  # Loads the libraries.
            found, bare = timed(partial(fit, intervals=False))
            _, whole = timed(fit)
            table = fitting.read_trials(trials)
            rows = arrange(table.frame, table.cues)
            free = parameters_of(rows, REWRITES[model], ())
            objective = Objective(rows, REWRITES[model], free, {})
            start = objective.coordinates({p.name: p.guess for p in free})
            low, high = objective.lower, objective.upper
            plausible = (
                np.maximum(start - 1, (start + low) / 2),
                np.minimum(start + 1, (start + high) / 2),
            )

            def cost(at: Any, objective: Objective = objective) -> float:
                return -objective.total(objective.values(np.ravel(at)))

            options = {"display": "off", "random_seed": 0, "uncertainty_handling": False}
            best, peer = timed(BADS(cost, start, low, high, *plausible, options=options).optimize)
            times = [x for each in (bare, whole) for x in (duration(each), f"{peer / each:.1f}×")]
            higher = found.get().log_likelihood + best["fval"]
            row(model, task, duration(peer), *times, f"{higher:+.2f}")


def scaling(args: argparse.Namespace) -> None:
    """One evaluation with its gradient, when every trial has stimuli of its own."""
    header("responses", "trials", "time", "peak memory")
    for task in args.tasks:
        for repeats in (15, 150):
            design, truth = subject("averaging", task, args.first, repeats)
            rng, buttons = (
                np.random.default_rng(0),
                [-20, -10, 0, 10, 20] if TASKS[task][1] else None,
            )
            design.iloc[:, :2] += rng.uniform(-3, 3, (len(design), 2))
            table = fitting.read_trials(
                fitting.simulate(design, "averaging", truth, rng, buttons=buttons)
            )
            rows, model = arrange(table.frame, table.cues, buttons), REWRITES["averaging"]
            objective = Objective(rows, model, parameters_of(rows, model, ()), {})
            at = objective.coordinates(truth)
            _, took = timed(partial(objective, at))
            memory = peak_megabytes(partial(objective, at + 1e-9))
            row(task, f"{len(design):,}", duration(took), f"{memory:.0f} MB")


def people(args: argparse.Namespace) -> None:
    """Acerbi et al.'s two best observers. To save time, one climb each, from a built-in fit."""
    table = fitting.read_trials(args.data) if args.data else acerbi2018(lone_cues=True)
    pairs = list(zip(("averaging", "criterion"), run_page(fits=False)["acerbi"], strict=True))
    names = [name for ours, theirs in pairs for name in (ours, theirs.name)]
    header("AIC: person", *names)
    scores, found = [], []
    for person, trials in table.frame.groupby("subject", sort=False):
        rows, each = arrange(trials, table.cues), []
        for built_in, model in pairs:
            plain = fit_subject("", rows, built_in, {"prior_mean": 0}, ["eccentricity"], False)
            start = plain.values | {"prior_sd": 30, "disparity_sd": 25, "p_common": 0.5}
            start |= {
                name: max(start[name], 0.02) for name in start if "ecc" in name or "lapse" in name
            }
            free = parameters_of(rows, model, ["eccentricity"])
            rough = Objective(rows, model.rough(), free, {})
            peak = climb(rough, rough.coordinates(start), rough.lower, rough.upper, 0.05)
            found.append(rough.values(peak.point.at) | {"model": model.name})
            each += [plain.aic, 2 * len(free) - 2 * rough.under(model).total(found[-1])]
        scores.append(each)
        row(person, *(f"{aic:.0f}" for aic in each))
    aic = pd.DataFrame(scores, columns=names)
    header("model", "summed AIC difference", "best for")
    for name, behind in aic.sub(aic[aic.sum().idxmin()], axis=0).items():
        wins = (aic.idxmin(axis=1) == name).sum()
        row(name, f"{behind.sum():,.0f} ± {behind.std() * len(aic) ** 0.5:,.0f}", wins)
    print(pd.DataFrame(found).groupby("model").median().T.round(3))


PARTS = {part.__name__: part for part in (speed, accuracy, scaling, people)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="speed", choices=PARTS)
    parser.add_argument("--models", nargs="+", default=["averaging", "selection"], choices=REWRITES)
    parser.add_argument("--tasks", nargs="+", default=list(TASKS)[:3], choices=TASKS)
    parser.add_argument("--first", type=int, default=100, help="the first seed")
    parser.add_argument("--subjects", type=int, default=4, help="accuracy: how many in each row")
    parser.add_argument("--mirror", action="store_true", help="accuracy: the built-in with itself")
    parser.add_argument("--verbose", action="store_true", help="accuracy: show each miss")
    parser.add_argument("--data", help="people: a trial table")
    args = parser.parse_args()
    PARTS[args.part](args)


if __name__ == "__main__":
    main()

"""How fast and how right `cuelab.fitting.fit` is.

``python -m benchmarks.fit`` times it against bcitoolbox, which ``benchmarks/requirements.txt``
names. The other parts run when they are named: ``scaling``, ``accuracy``, ``coverage``,
``people``, ``study`` and ``cluster``, which needs Dask.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import run
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd

from benchmarks.timing import duration, header, row, seconds
from cuelab import fitting
from cuelab.fitting.datasets import acerbi2018
from tests.fitting.reference import RANGES, brute_force, scattered

# Körding et al.'s (2007) fit, with motor noise added.
KORDING = {"noise_sound": 9.2, "noise_light": 2.14, "prior_sd": 12.3, "p_common": 0.28}
OBSERVER = KORDING | {"prior_mean": 0.0, "criterion": 10.0, "motor_sd": 2.0, "lapse": 0.0}
BUTTONS = [-20, -10, 0, 10, 20]


def peer(args: argparse.Namespace) -> None:
    """One subject of 525 trials, at each tool's defaults, and at the peer's tuned setting."""
    import bcitoolbox

    def theirs(trials: pd.DataFrame, **setting: int) -> Any:
        data = bcitoolbox.Data.from_frame(
            trials,
            stimulus={"visual": "stimulus_light", "auditory": "stimulus_sound"},
            response={"visual": "report_light", "auditory": "report_sound"},
        )
        model = bcitoolbox.Model.from_data(data)
        model.set_strategy("averaging")
        return model.fit(data, **setting)

    header("subject", "cuelab, with intervals", "bcitoolbox", "ratio", "with n_sim=2000", "ratio")
    for seed in range(1, (args.subjects or 3) + 1):
        trials = fitting.simulate(
            fitting.design(), "averaging", OBSERVER, np.random.default_rng(seed)
        )
        ours = seconds(partial(fitting.fit, trials), 3)
        times = [seconds(partial(theirs, trials, **how), 1) for how in ({}, {"n_sim": 2000})]
        row(seed, duration(ours), *(x for t in times for x in (duration(t), f"{t / ours:.1f}×")))


def scaling(args: argparse.Namespace) -> None:
    """A default fit, when no two trials are alike."""
    header("trials", "time", "per trial")
    rng = np.random.default_rng(0)
    for n_trials in (1_000, 10_000, 100_000):
        design = scattered(n_trials, ["report_sound", "report_light"], rng)
        trials = fitting.simulate(design, "averaging", OBSERVER | {"lapse": 0.02}, rng)
        elapsed = seconds(partial(fitting.fit, trials), 1)
        row(f"{n_trials:,}", duration(elapsed), duration(elapsed / n_trials))


def accuracy(args: argparse.Namespace) -> None:
    """The summed log likelihood of 500 trials with their own positions, minus brute force's."""
    both, rng = ["report_sound", "report_light"], np.random.default_rng(0)
    cases: dict[str, tuple[dict[str, float], list[str], Any]] = {
        "both reports": ({}, both, None),
        "motor noise 0.2": ({"motor_sd": 0.2, "p_common": 0.6}, both, None),
        "narrow prior, sd 4": ({"prior_sd": 4, "motor_sd": 0.9, "p_common": 0.5}, both, None),
        "alike cues, sd 9.2 and 8": ({"noise_light": 8, "motor_sd": 0.8}, both, None),
        "one report and same": ({"motor_sd": 0.2, "p_common": 0.6}, [both[0], "same"], None),
        "buttons": ({"p_common": 0.8, "prior_sd": 30}, both, BUTTONS),
        "choice and same": ({"p_common": 0.5}, ["choice_sound", "same"], None),
    }
    models = ("averaging", "selection", "matching", "criterion")
    header("case", *models)
    for label, (changes, ask, buttons) in cases.items():
        values, errors = OBSERVER | changes, []
        # The lattice must be fine on the scale of the motor noise, where there are reports.
        points = args.points * (6 if values["motor_sd"] < 0.5 else 1)
        for model in models:
            trials = fitting.simulate(scattered(500, ask, rng), model, values, rng, buttons=buttons)
            ours = fitting.fit(trials, model, values, buttons=buttons).get().log_likelihood
            errors.append(ours - brute_force(trials, model, values, buttons, points).sum())
        row(label, *(f"{error:+.3f}" for error in errors))


def coverage(args: argparse.Namespace) -> None:
    """Simulated subjects on the usual design, each with its own parameters."""
    rng = np.random.default_rng(0)
    count = args.subjects or 100
    truths = [{k: rng.uniform(*ends) for k, ends in RANGES.items()} for _ in range(count)]
    design = fitting.design(ask=args.ask)
    simulate = partial(fitting.simulate, design, args.model, rng=rng, range=(-45, 45))
    subjects = [simulate(truth).assign(subject=n) for n, truth in enumerate(truths)]
    fits = fitting.fit(pd.concat(subjects), args.model, jobs=args.jobs).fits
    margins = [
        fit.log_likelihood - fitting.fit(trials, args.model, truth).get().log_likelihood
        for fit, trials, truth in zip(fits, subjects, truths, strict=True)
    ]
    header("parameter", "drawn from", "interval covers the truth", "undetermined")
    for name in fits[0].parameters:
        found = [fit.parameters[name] for fit in fits]
        covered = np.mean([each.covers(t[name]) for each, t in zip(found, truths, strict=True)])
        vague = sum(each.value is None for each in found)
        row(name, "{} to {}".format(*RANGES[name]), f"{covered:.0%}", vague)
    outside = sum(not each.covers(each.used) for fit in fits for each in fit.parameters.values())
    print(
        f"\nFits below the likelihood of the truth: {sum(m < 0 for m in margins)} of {len(fits)}."
    )
    print(
        f"Least margin above it: {min(margins):.2f}. Estimates outside their intervals: {outside}."
    )


def people(args: argparse.Namespace) -> None:
    """All the trials of Acerbi et al. (2018)."""
    frame = (fitting.read_trials(args.data) if args.data else acerbi2018(lone_cues=True)).frame
    fit = partial(fitting.fit, fix={"prior_mean": 0}, intervals=False, jobs=args.jobs)
    results = {
        "all trials": fit(frame, "all", free="eccentricity"),
        "left/right trials": fit(frame[frame["same"].isna()], "all", free="eccentricity"),
    }
    for label, result in results.items():
        header(f"{label}: model", "summed AIC difference", "best for")
        for model, (difference, error, wins) in result.compare("aic").group.iterrows():
            row(model, f"{difference:,.0f} ± {error:,.0f}", f"{wins:.0f}")
        header(f"{label}: person", *fitting.MODELS)
        for person, differences in result.compare("aic").subjects.iterrows():
            row(person, *(f"{difference:.0f}" for difference in differences))
    table = results["all trials"].estimates()
    models = ["averaging", "matching", "criterion"]
    header("median (quartiles)", *models)
    for name, rows in table[table["status"] != "fixed"].groupby("parameter", sort=False):
        values = [rows.loc[rows["model"] == model, "used"] for model in models]
        spread = "{:.3g} ({:.3g} to {:.3g})".format
        row(name, *(spread(*x.quantile([0.5, 0.25, 0.75])) if len(x) else "" for x in values))
    if args.save:
        for number, result in enumerate(results.values()):
            result.save(f"{args.save}{number}.json")


def study(args: argparse.Namespace) -> None:
    """Wall-clock times of whole studies, through the library and through the command."""
    rng, count = np.random.default_rng(0), args.subjects or 200
    truths = [{k: rng.uniform(*ends) for k, ends in RANGES.items()} for _ in range(count)]
    simulate = partial(fitting.simulate, fitting.design(), "averaging", rng=rng)
    subjects = pd.concat(simulate(truth).assign(subject=n) for n, truth in enumerate(truths))
    header("study", "library", "command")
    with TemporaryDirectory() as folder:
        made, real = Path(folder, "simulated.csv"), args.data or Path(folder, "acerbi2018.csv")
        subjects.to_csv(made, index=False)
        if not args.data:
            acerbi2018(lone_cues=True).frame.to_csv(real, index=False)
        for label, path, model in (
            (f"{count} subjects of 525 trials, `averaging`", made, "averaging"),
            ("Acerbi et al.'s trials, all six models", real, "all"),
        ):
            words = [sys.executable, "-m", "cuelab", "fit", str(path), "--model", model]
            command = partial(run, [*words, f"--jobs={args.jobs}"], check=True, capture_output=True)
            library = partial(fitting.fit, path, model, jobs=args.jobs)
            row(label, duration(seconds(library, 1)), duration(seconds(command, 1)))


def cluster(args: argparse.Namespace) -> None:
    """The same recovery study in one process and on a local Dask cluster."""
    from dask.distributed import Client

    def recovery() -> fitting.FitResult:
        design, rng = fitting.design(repeats=4), np.random.default_rng(0)
        return fitting.recover_parameters(design, "matching", OBSERVER, rng, repeats=4).result

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, **options) as client, joblib.parallel_config("dask"):
        shared = recovery()
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    header("fits", "tasks run by each worker", "the same as in one process")
    row(len(shared.fits), list(tasks.values()), shared == recovery())


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (peer, scaling, accuracy, coverage, people, study, cluster)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="peer", choices=PARTS)
    parser.add_argument("--points", type=int, default=1_000_000, help="accuracy: lattice points")
    parser.add_argument(
        "--subjects", type=int, help="peer, coverage, study: how many (3, 100, 200)"
    )
    parser.add_argument("--model", default="averaging", help="coverage: which model")
    parser.add_argument("--ask", nargs="+", default=["report"], help="coverage: which responses")
    parser.add_argument("--data", help="people, study: a trial table, in place of the download")
    parser.add_argument("--save", metavar="PREFIX", help="people: keep the results as JSON")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    PARTS[args.part](args)


if __name__ == "__main__":
    main()

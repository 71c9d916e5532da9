"""How often the intervals of differences between conditions cover the truth.

python -m benchmarks.conditions [by vary curves log screening paired] [--subjects 120] [--seed 0]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cuelab import fitting
from cuelab.experiments import left_or_right
from cuelab.fitting.group.conditions import Difference, apart, differences
from cuelab.fitting.screening import Assumptions, Study, screened
from tests.fitting.studies import STIMULI, sound_study

GROUP = 6
#: By subject and parameter; the subject ``None`` is the population.
Truth = dict[tuple[str | None, str], float]


def observer(rng: np.random.Generator) -> dict[str, float]:
    typical = {"noise_sound": 7, "noise_light": 2, "prior_sd": 15, "motor_sd": 1.5}
    spreads = {name: value * rng.lognormal(0, 0.25) for name, value in typical.items()}
    return spreads | {"p_common": expit(rng.normal(logit(0.35), 0.5)), "lapse": 0.01}


def fitted(rng: np.random.Generator, subjects: int, how: str) -> None:
    """Two conditions of 210 trials. The second has more noise, and binds more."""
    truth: Truth = defaultdict(float, {(None, "noise_sound"): 2, (None, "p_common"): 0.15})
    frames, design = [], fitting.design(repeats=6)
    for name in map(str, range(subjects)):
        first = observer(rng)
        truth[name, "noise_sound"], truth[name, "p_common"] = rng.uniform([0, 0.05], [4, 0.25])
        second = {key: value + truth[name, key] for key, value in first.items()}
        for label, values in [("a", first), ("b", second)]:
            trials = fitting.simulate(design, "matching", values, rng)
            frames.append(trials.assign(subject=name, task=label))
    vary = {"noise_sound": "task", "p_common": "task"} if how == "vary" else None
    result = fitting.fit(pd.concat(frames), "matching", by=None if vary else "task", vary=vary)
    report(how, result.differences, truth)
    flagged = np.mean([fit.goodness.flagged for fit in result.fits if fit.goodness])
    print(f"\n{flagged:.1%} of {len(result.fits)} true fits were flagged.\n")


def curves(rng: np.random.Generator, subjects: int) -> None:
    """Two conditions of 540 trials a curve, with more noise in one cue in the second."""
    truth: Truth = defaultdict(float)
    frames = []
    for name in map(str, range(subjects)):
        noises, gap = rng.uniform(2.5, 4, 2), rng.uniform(0, 2)
        for label, own in [("a", noises), ("b", noises + np.array([gap, 0]))]:
            frames.append(
                left_or_right.run(tuple(own), rng, n_trials=1620).assign(subject=name, task=label)
            )
        cue = next(x for x in frames[0] if x.startswith("stimulus_")).removeprefix("stimulus_")
        truth[name, f"threshold: {cue} alone"], truth[None, f"threshold: {cue} alone"] = gap, 1
    found = fitting.optimality(pd.concat(frames), by="task").differences
    known = [x for x in found if x.parameter.endswith("alone") or x.parameter.startswith("ratio")]
    report("curves", known, truth)


def paired(rng: np.random.Generator, studies: int) -> None:
    """Hierarchical differences, where `noise_sound` is a fifth larger in the second condition."""
    design = fitting.design([-15, 0, 15], 1, ask="report_sound")
    held = {"noise_light": 2, "prior_sd": 15, "prior_mean": 0, "motor_sd": 1.5, "lapse": 0}
    print("| people | trials | correlation | covered | if unpaired | width ÷ unpaired |")
    print("|---|---|---|---|---|---|")
    for people, repeats, correlation in [(8, 2, 1), (8, 16, 0.9), (8, 2, 0), (4, 16, 0.9)]:
        found, own = [], pd.concat([design] * repeats)
        for _ in range(studies):
            logs = 0.4 * rng.multivariate_normal(
                [0, 0], np.eye(2) * (1 - correlation) + correlation, people
            )
            trials = pd.concat(
                fitting.simulate(
                    own, "segregation", held | {"noise_sound": float(noise)}, rng
                ).assign(subject=person, task=task)
                for (person, task), noise in np.ndenumerate([5, 6] * np.exp(logs))
            )
            result = fitting.fit(
                trials,
                "segregation",
                held,
                buttons=None,
                hierarchical=True,
                by="task",
                accept="sign",
            )
            assert result.population is not None
            gap = result.differences[-1]
            first, second = (each.means["noise_sound"] for each in result.population.fits)
            plain = fitting.Interval(*apart(first, second))
            widths = np.diff(np.array([[x.low, x.high] for x in (gap, plain)], float))[:, 0]
            found.append([gap.covers(1), 1 in plain, widths[0] / widths[1]])
        covered, unpaired, width = np.nanmean(found, axis=0)
        cells = f"{covered:.0%} | {unpaired:.0%} | {width:.2f}"
        print(f"| {people} | {len(own)} | {correlation} | {cells} |")


def report(how: str, found: Sequence[Difference], truth: Truth) -> None:
    print(f"| {how} | subjects covered | undetermined | groups of {GROUP} covered |")
    print("|---|---|---|---|")
    for parameter in dict.fromkeys(each.parameter for each in found):
        own = [x for x in found if x.parameter == parameter and x.subject is not None]
        covered = np.mean([x.covers(truth[x.subject, parameter]) for x in own])
        groups = np.mean([x.covers(truth[None, parameter]) for x in _groups(own)])
        unknown = sum(x.value is None for x in own)
        print(f"| {parameter} | {covered:.0%} | {unknown} of {len(own)} | {groups:.0%} |")


def _groups(own: list[Difference]) -> Iterator[Difference]:
    """The group's difference, for many groups drawn from the same subjects."""
    rng = np.random.default_rng(0)
    for _ in range(400):
        chosen = [own[i] for i in rng.choice(len(own), GROUP, replace=False)]
        people = {str(x.subject): dict.fromkeys("ab", fitting.Interval()) for x in chosen}
        yield differences("", "", people, "ab", chosen)[-1]


def on_log_scale(rng: np.random.Generator, subjects: int) -> None:
    """Durations from 300 to 1,200 ms, with reports rounded to 10 ms."""
    design, frames = fitting.design(repeats=8), []
    truths: dict[str, Mapping[str, float]] = {}
    for name in map(str, range(subjects)):
        values = observer(rng)
        trials = fitting.simulate(design, "matching", values, rng, range=(-40, 40))
        numeric = 600 * 2 ** (trials.filter(regex="^(stimulus|report)") / 20)
        reports = numeric.filter(like="report").round(-1)
        frames.append(trials.assign(**numeric).assign(**reports, subject=name))
        truths[name] = {
            k: x * np.log(2) / 20 if "noise" in k or "sd" in k else x for k, x in values.items()
        }
    logged = fitting.fit(pd.concat(frames), "matching", scale="log").fits
    linear = fitting.fit(pd.concat(frames), "matching", intervals=False).fits
    for key in truths["0"]:
        covered = np.mean([x.parameters[key].covers(truths[x.subject][key]) for x in logged])
        print(f"{key}: covered {covered:.0%}")
    flagged = sum(x.goodness.flagged for x in logged if x.goodness)
    wins = sum(a.aic < b.aic for a, b in zip(logged, linear, strict=True))
    print(f"Of {subjects}, {flagged} were flagged, and the log scale won by AIC for {wins}.")


def screening(seed: int, studies: int) -> None:
    """The screening's sound studies as magnitudes, over ranges from twofold to a hundredfold."""
    refused = 0
    for number in range(studies):
        rng = np.random.default_rng([seed, number])
        study = sound_study(rng, 6)
        logs, stimuli = study.filter(regex="^(stimulus|report)"), study[STIMULI].stack().dropna()
        chose = any(name.startswith("choice") for name in study)
        width, unit = rng.choice([0.7, 1.4, 3, 4.6]) / np.ptp(stimuli), rng.choice([0.5, 10, 600])
        magnitudes = unit * np.exp(width * (logs - (0 if chose else stimuli.mean())))
        decimals = -int(np.floor(np.log10(magnitudes.min().min() * rng.choice([0.03, 1e-4]))))
        study = study.assign(**magnitudes.round(decimals))
        try:
            table = fitting.read_trials(study, scale="log", standard=unit if chose else None)
            screened(Study.of(table, Assumptions()))
        except ValueError as error:
            refused += 1
            print(f"study {number}: {error}")
    print(f"Refused {refused} of {studies}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["by", "vary", "curves", "log", "screening"])
    parser.add_argument("--subjects", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for part in args.parts:
        start, rng = time.process_time(), np.random.default_rng(args.seed)
        if part == "screening":
            screening(args.seed, 500)
        elif part in ("by", "vary"):
            fitted(rng, args.subjects, part)
        else:
            {"curves": curves, "log": on_log_scale, "paired": paired}[part](rng, args.subjects)
        print(f"{part}: {time.process_time() - start:.0f} s of CPU\n")

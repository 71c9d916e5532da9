"""A whole default fit for each kind of response, against the same model on continuous reports.

``python -m benchmarks.responses`` prints the table of ratios, from processor times.
"""

import argparse
import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.fit import BUTTONS, OBSERVER
from benchmarks.timing import duration, header, row
from cuelab import fitting

N_TRIALS = 525
#: What is asked, and whether reports are made with buttons. The first is the yardstick.
KINDS: dict[str, tuple[Sequence[str], bool]] = {
    "two reports": (["report"], False),
    "buttons": (["report"], True),
    "buttons, same": (["report", "same"], True),
    "same": (["same"], False),
    "two choices": (["choice"], False),
    "two choices, same": (["choice", "same"], False),
    "one choice": (["choice_sound"], False),
    "one choice, same": (["choice_sound", "same"], False),
    "two reports, same": (["report", "same"], False),
    "one report": (["report_sound"], False),
    "one report, same": (["report_sound", "same"], False),
    "a report and a choice": (["report_light", "choice_sound"], False),
}


def simulated(model: str, kind: str, seed: int) -> pd.DataFrame:
    """The usual design, thinned evenly to the same number of trials whatever is asked."""
    ask, buttons = KINDS[kind]
    design = fitting.design(repeats=30, ask=ask)
    design = design.iloc[np.linspace(0, len(design) - 1, N_TRIALS).astype(int)]
    rng = np.random.default_rng(seed)
    return fitting.simulate(design, model, OBSERVER, rng, buttons=BUTTONS if buttons else None)


def fit_time(model: str, kind: str, seed: int) -> float:
    trials, start = simulated(model, kind, seed), time.process_time()
    fitting.fit(trials, model)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", help="by default, all six")
    parser.add_argument("--subjects", type=int, default=1, help="for each cell")
    args = parser.parse_args()
    models, (first, *others) = args.model or fitting.MODELS, KINDS
    fit_time("fusion", first, 0)  # The first fit also loads libraries.
    # Subject by subject, so that a change in the machine's load falls on every cell alike.
    times = [
        [[fit_time(model, kind, seed) for model in models] for kind in KINDS]
        for seed in range(args.subjects)
    ]
    usual, *medians = np.median(times, axis=0)
    header(f"{N_TRIALS} trials", *(f"`{model}`" for model in models))
    row(first, *map(duration, usual))
    for kind, found in zip(others, medians, strict=True):
        row(kind, *(f"{ratio:.1f}×" for ratio in found / usual))


if __name__ == "__main__":
    main()

"""One observer's probabilities over many conditions: each is the likelihood of a trial."""

import numpy as np

from cuelab.binding.causal.likelihood import blocks
from cuelab.binding.causal.likelihood.blocks import MEAN, NOISE, PRIOR_MEAN, Block
from cuelab.binding.causal.likelihood.geometry import Answers
from cuelab.binding.causal.likelihood.quadrature import Index
from cuelab.core.checks import Array
from cuelab.core.grouping import numbered

#: Trials that are scored together. Their arrays then stay in the processor's cache.
BATCH = 400


def below(model: str, settings: Array, cues: Index, edges: Array) -> Array:
    """The probability that a cue's estimate is below an edge, for each column of `settings`."""
    # The observer treats its cues alike, and the two sides of its prior. So all can be scored as
    # the first cue on one side, and most designs then repeat themselves.
    settings, edges = settings.copy(), edges - settings[PRIOR_MEAN]
    for pair in (settings[MEAN : MEAN + 2], settings[NOISE : NOISE + 2]):
        pair[:] = np.where(cues, pair[::-1], pair)
    side = np.where(edges < 0, -1, 1)
    settings[MEAN : MEAN + 2] = side * (settings[MEAN : MEAN + 2] - settings[PRIOR_MEAN])
    settings[PRIOR_MEAN], edges = 0, abs(edges)
    first, copies = numbered(np.vstack([settings, edges]))
    return (side < 0) + side * _chances(model, settings[:, first], edges[first])[copies]


def same(model: str, settings: Array) -> Array:
    """The probability of the answer "one source", for each column of `settings`."""
    return _chances(model, settings, None)


def _chances(model: str, settings: Array, edges: Array | None) -> Array:
    logs = np.empty(settings.shape[1])
    for start in range(0, len(logs), BATCH):
        trials = slice(start, start + BATCH)
        if edges is None:
            answers = Answers((None, None), (None, None), True)
        else:
            answers = Answers((None, None), ((-np.inf, edges[trials]), None), None)
        block = Block(trials, None, answers)
        logs[trials] = blocks.log_likelihood(model, block, settings[:, trials], absolute=True)
    return np.exp(logs).clip(max=1)

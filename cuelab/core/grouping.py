"""Bring equal trials together."""

from typing import Any

import numpy as np

from cuelab.core.checks import Array


def grouped(keys: Array) -> tuple[Any, Any]:
    """The order that sorts the columns of `keys`, and where in it each run of equal ones starts."""
    order = np.lexsort(keys[::-1])
    keys, new = keys[:, order], np.ones(len(order), bool)
    new[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
    return order, np.flatnonzero(new)


def numbered(keys: Array) -> tuple[Any, Any]:
    """The index of one of each distinct column of `keys`, and which of those each column equals."""
    order, starts = grouped(keys)
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(order)))
    return order[starts], numbers

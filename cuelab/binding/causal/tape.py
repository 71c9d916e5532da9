"""Exact derivatives of NumPy arithmetic, by recording it and running the chain rule backwards.

Every function here, and every operator, also takes plain arrays, so the likelihood is written once
and records its steps only when given a `Traced` value.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtr

from cuelab.core.checks import Array

#: A number, an array, or a `Traced` array.
Value = Any
Rule = Callable[..., Array]

ROOT_TWO_PI = (2 * np.pi) ** 0.5
#: An exponential is slow where it overflows, soon after these. The keys are bytes per number.
STEEPEST = {4: 80, 8: 700}

# Each input's gradient, from the result's gradient g, the result y and the inputs.
RULES: dict[Any, tuple[Rule, ...]] = {
    np.add: (lambda g, y, a, b: g, lambda g, y, a, b: g),
    np.subtract: (lambda g, y, a, b: g, lambda g, y, a, b: -g),
    np.multiply: (lambda g, y, a, b: g * b, lambda g, y, a, b: g * a),
    np.divide: (lambda g, y, a, b: g / b, lambda g, y, a, b: -g * y / b),
    np.maximum: (lambda g, y, a, b: g * (a > b), lambda g, y, a, b: g * (a <= b)),
    np.minimum: (lambda g, y, a, b: g * (a < b), lambda g, y, a, b: g * (a >= b)),
    np.hypot: (lambda g, y, a, b: g * (a / y), lambda g, y, a, b: g * (b / y)),
    np.logaddexp: (lambda g, y, a, b: g * np.exp(a - y), lambda g, y, a, b: g * np.exp(b - y)),
    np.square: (lambda g, y, a: 2 * g * a,),
    np.sqrt: (lambda g, y, a: g / (2 * y),),
    np.exp: (lambda g, y, a: g * y,),
    np.log: (lambda g, y, a: g / a,),
    np.log1p: (lambda g, y, a: g / (1 + a),),
    ndtr: (lambda g, y, a: g * np.exp(-0.5 * a * a) / ROOT_TWO_PI,),
}


def _operators(ufunc: np.ufunc) -> tuple[Callable[[Value, Value], Value], ...]:
    """An operator and its reflection. On short arrays, NumPy's dispatch outlasts the arithmetic."""
    first, second = RULES[ufunc]

    def operator(a: Value, b: Value) -> Value:
        sources = []
        if type(a) is Traced:
            sources.append((a, first))
            a = a.value
        if type(b) is Traced:
            sources.append((b, second))
            b = b.value
        result = ufunc(a, b)
        return Traced(result, sources[0][0].steps, sources, (result, a, b))

    return operator, lambda a, b: operator(b, a)


class Traced:
    """An array that remembers how it was computed.

    It joins the list of `steps` that its `sources` are in. Each of those has a rule, which takes
    this array's gradient and then the `arguments`.
    """

    __slots__ = ("arguments", "gradient", "sources", "steps", "value")

    def __init__(
        self,
        value: Array,
        steps: list["Traced"],
        sources: Sequence[tuple["Traced", Rule]] = (),
        arguments: tuple[Value, ...] = (),
    ) -> None:
        self.value = value
        self.steps = steps
        self.sources = sources
        self.arguments = arguments
        self.gradient: Array | None = None
        steps.append(self)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Value, **options: Any) -> Value:
        if method != "__call__" or options or ufunc not in RULES:
            return NotImplemented
        values = [*map(plain, inputs)]
        result = ufunc(*values)
        return _record(result, inputs, RULES[ufunc], result, *values)

    __add__, __radd__ = _operators(np.add)
    __sub__, __rsub__ = _operators(np.subtract)
    __mul__, __rmul__ = _operators(np.multiply)
    __truediv__, __rtruediv__ = _operators(np.divide)

    def __getitem__(self, row: int) -> Value:
        def spread(gradient: Array) -> Array:
            found = np.zeros(self.value.shape)
            found[row] = gradient
            return found

        return Traced(self.value[row], self.steps, [(self, spread)])

    def __neg__(self) -> Value:
        return self * -1.0


def plain(x: Value) -> Value:
    """The numbers in `x`, as a constant."""
    return x.value if isinstance(x, Traced) else x


def all_plain(x: Any, dtype: type = float) -> Any:
    """Nested tuples and dictionaries, with `plain` applied to all that they hold."""
    if isinstance(x, dict):
        return {key: all_plain(each, dtype) for key, each in x.items()}
    if isinstance(x, tuple):
        return tuple.__new__(type(x), [all_plain(each, dtype) for each in x])
    x = plain(x)
    return x.astype(dtype, copy=False) if getattr(x, "dtype", None) == np.float64 else x


def all_taken(x: Any, index: Value) -> Any:
    """Nested tuples, with the items at `index` of each vector that they hold."""
    if isinstance(x, tuple):
        return tuple.__new__(type(x), [all_taken(each, index) for each in x])
    return take(x, index) if np.ndim(plain(x)) else x


def jointly(result: Array, inputs: Sequence[Value], rule: Callable[[Array], list[Array]]) -> Value:
    """Record a step whose `rule` gives the gradients of all its `inputs` at once."""
    found: list[Array] = []

    def share(index: int, gradient: Array) -> Array:
        if not found:
            found.extend(rule(gradient))
        return found[index]

    return _record(result, inputs, [partial(share, index) for index in range(len(inputs))])


def expit(x: Value) -> Value:
    """The logistic function. Through NumPy's exponential it takes under half of SciPy's time."""
    most = STEEPEST[plain(x).itemsize]
    y = 1 / (1 + np.exp(-plain(x).clip(-most, most)))
    return _record(y, [x], [lambda g: g * y * (1 - y)])


def root(x: Value) -> Value:
    """The square root, or nothing where `x` is negative."""
    y = np.sqrt(plain(x).clip(0, np.inf))
    if not isinstance(x, Traced):
        return y
    return jointly(y, [x], lambda g: [g / np.where(y > 0, 2 * y, np.inf)])


def where(condition: Value, a: Value, b: Value) -> Value:
    """As ``np.where``."""
    if not (isinstance(a, Traced) or isinstance(b, Traced)):
        return np.where(condition, a, b)
    result = np.where(condition, plain(a), plain(b))
    return _record(result, [a, b], [lambda g: g * condition, lambda g: g * ~condition])


def take(x: Value, index: Value) -> Value:
    """The items of the flattened `x` at `index`."""
    if not isinstance(x, Traced):
        return x.take(index)
    size, shape = x.value.size, x.value.shape
    rules = [lambda g: np.bincount(index.ravel(), g.ravel(), size).reshape(shape)]
    return _record(x.value.take(index), [x], rules)


def on_lines(linear: Value, index: Value, t: Value) -> Value:
    """``linear[0, index] + linear[1, index] × t``, for `t` of shape (nodes, len(index))."""
    start, rate = plain(linear)[:2].take(index, axis=1)
    result = rate * plain(t)
    result += start

    def per_linear(g: Array) -> Array:
        found = np.zeros(linear.value.shape)
        for row, sums in enumerate((g.sum(axis=0), np.einsum("ij,ij->j", g, plain(t)))):
            found[row] = np.bincount(index, sums, found.shape[1])
        return found

    return _record(result, [linear, t], [per_linear, lambda g: g * rate])


def stack(rows: Sequence[Value]) -> Value:
    """As ``np.vstack``."""
    ends = np.cumsum([0, *(len(x) if x.ndim > 1 else 1 for x in map(plain, rows))]).tolist()
    rules = [lambda g, a=a, b=b: g[a:b] for a, b in pairwise(ends)]
    return _record(np.vstack([plain(row) for row in rows]), rows, rules)


def between_axes(x: Value) -> Value:
    """``x[:, None]``."""
    return _record(plain(x)[:, None], [x], [lambda g: g[:, 0]])


def dot(weights: Array, x: Value) -> Value:
    """The weighted sum of `x` over its first axis."""
    result = (weights @ plain(x).reshape(len(weights), -1)).reshape(plain(x).shape[1:])
    return _record(result, [x], [lambda g: np.multiply.outer(weights, g)])


def sum_by(group: Value, x: Value, count: int) -> Value:
    """The sum of the vector `x` within each of `count` groups."""
    return _record(np.bincount(group, plain(x), count), [x], [lambda g: g[group]])


def differentiated(function: Callable[[list[Traced]], Value], rows: Array) -> tuple[Array, Array]:
    """A `function` of some `rows`, and the derivatives of its sum with respect to them."""
    steps: list[Traced] = []
    inputs = [Traced(row, steps) for row in rows]
    result = function(inputs)
    if isinstance(result, Traced):
        result.gradient = np.ones_like(result.value)
    while len(steps) > len(inputs):
        step = steps.pop()
        if (gradient := step.gradient) is None:
            continue
        for source, rule in step.sources:
            share = rule(gradient, *step.arguments)
            if share.shape != source.value.shape:
                share = _summed_to(source.value.shape, share)
            source.gradient = share if source.gradient is None else source.gradient + share
        # Memory that is free again is still in the processor's cache.
        step.gradient, step.sources, step.arguments = None, (), ()
    steps.clear()
    found = [np.zeros(x.value.shape) if x.gradient is None else x.gradient for x in inputs]
    return plain(result), np.array(found)


def _record(result: Value, inputs: Sequence[Value], rules: Sequence[Any], *arguments: Any) -> Value:
    sources = [(x, rules[k]) for k, x in enumerate(inputs) if isinstance(x, Traced)]
    return Traced(result, sources[0][0].steps, sources, arguments) if sources else result


def _summed_to(shape: tuple[int, ...], gradient: Array) -> Array:
    """Undo broadcasting."""
    extra = gradient.ndim - len(shape)
    axes = [*range(extra), *(extra + k for k, length in enumerate(shape) if length == 1)]
    return gradient.sum(axis=tuple(axes)).reshape(shape)

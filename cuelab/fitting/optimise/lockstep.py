"""Run several searches side by side, so that their next points are scored in one pass.

Buttons, choices and short sessions leave few distinct trials, and then NumPy takes hardly longer
over ten points than over one. A search is a generator, which yields each point before it asks for
its score.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from cuelab.core.checks import Array

Result = TypeVar("Result")
Search = Generator[Array, None, Result]


class Lockstep(NamedTuple):
    """How many searches may run at once, and what scores their points ahead of being asked."""

    width: int = 1
    prepare: Callable[[Sequence[Array]], None] = lambda points: None

    def run(self, searches: Iterable[Search[Result]]) -> list[Result]:
        """The searches' results, in their order. Each starts when there is room for it."""
        waiting = enumerate(searches)
        results: dict[int, Result] = {}
        running: dict[int, Search[Result]] = {}
        while True:
            running.update(islice(waiting, self.width - len(running)))
            if not running:
                return [results[number] for number in sorted(results)]
            points = []
            for number, search in list(running.items()):
                try:
                    points.append(next(search))
                except StopIteration as end:
                    results[number] = end.value
                    del running[number]
            self.prepare(points)


ONE_BY_ONE = Lockstep()

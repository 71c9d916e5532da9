"""Follow an observer's function along lines, as straight pieces with jumps between them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cuelab.core.checks import Array
from cuelab.fitting.models.general.lattice import CELL, OFFSET, Runs, spans

#: The features of each outcome. The first is the logarithm of ``chance + RARE``.
CHANCE, ESTIMATES, SAME = 0, slice(1, 3), 3
RARE = 1e-3
#: The most that a piece may bulge, as a share of its feature's usual change over one noise.
BULGE = 0.008
#: A cell is halved at most this often. Whatever still bulges then is searched for a jump.
HALVINGS = 5
#: A search cuts its bracket into this many parts at a time, this many times.
PARTS, ROUNDS = 6, 6
#: No piece is longer than this many cells, since a parameter may bend what is now straight.
LONGEST = 4
#: The furthest that a jump is followed when a parameter is changed by a step.
FOLLOWED = 0.05
#: For a jump that a step takes further than that, these shares of the step are tried.
SHORTER = (1 / 30, 1 / 900)
#: Moves that are longer than the first are found to about 1% by this many halvings of a bracket.
LEAST_MOVE, BITS = 1e-5, 10
#: A call of the function costs about as much as this many more points in it.
CALL = 1500
#: Multiples of this shift each line's brackets, so that their errors cancel over the lines.
GOLDEN = (5**0.5 - 1) / 2
#: Smooth changes are taken over this share of a step, which hardly moves the jumps.
SLIGHT = 1e-4
#: A band between two jumps that is this narrow may be narrower on other lines, and hide in a cell.
NARROW = 0.6
#: Cells where it might are halved this often, whatever they seem to hold.
WARY_HALVINGS = 3
#: A band that narrows by less than this share from line to line is two noises from its tip.
TAPERING = 1 / 64
#: A band that narrows by this much, and by a fifth, has a rounded tip within two lines.
ABRUPT = 0.8
#: A band that is narrower than the first may close in one step. Past the second, no tip is near.
SLIVER, WIDE = 0.02, 2.0
#: The share of the gap between lines by which one is moved aside, to see how a band tapers.
ASIDE = 0.005
#: The logarithm of a chance of zero.
NEVER = -36.0

#: From measurements and noises (2, n) to features (outcomes, 4, n).
Function = Callable[[Array, Array], Array]
#: Gives the function with a parameter moved by a share of its step.
Change = Callable[[float], Function]


class Nodes(NamedTuple):
    """The ends of the pieces, in order along each run. A jump has a node on either side."""

    run: Any
    v: Array
    #: The log chance and the two estimates of each outcome, (outcomes, 3, nodes).
    values: Array
    same: Array
    #: Whether a piece leads to the next node, and whether the outcome can happen on it.
    live: Any
    #: For each cell, counted through all the runs, the first and the last piece that lie in it.
    first: Any
    last: Any
    #: With each change: the derivatives of `values` (..., changes), and of `v` (nodes, changes).
    slopes: Array
    drift: Array


class _Points(NamedTuple):
    run: Any
    v: Array
    features: Array

    def taken(self, chosen: Any) -> "_Points":
        return _Points(*(x.take(chosen, axis=-1) for x in self))


def _together(parts: Sequence[_Points]) -> _Points:
    return _Points(*(np.concatenate(x, axis=-1) for x in zip(*parts, strict=True)))


class Needs(NamedTuple):
    """What the trials make of the features, and so how closely to follow them."""

    #: Whether each of the four matters at all.
    features: Any
    #: For each cue, the sorted limits of its buttons and choices; `None` if it has reports too.
    edges: Sequence[Array | None]
    #: The error that is allowed, as a multiple of the usual. Above 1, no hidden bands are sought.
    coarseness: float


class Tracer:
    """Traces one function. Each run's estimates are good to a share of its `finest` length."""

    def __init__(self, function: Function, runs: Runs, needs: Needs, finest: Array) -> None:
        self.function, self.runs, self.needs = function, runs, needs
        run, place = spans(2 * runs.length + 1)
        self.grid = self._at(function, run, OFFSET + CELL * (runs.first[run] + place / 2))
        self.middles = np.flatnonzero(place % 2)
        self.weights = self._weights(finest)
        self.traced = self._refined(np.arange(len(self.middles)), 0)
        #: The cells that may hide a narrow band between two jumps.
        self.wary = self._near_narrow_bands(*self.traced) & (needs.coarseness <= 1)

    def nodes(self, changes: Sequence[Change]) -> Nodes:
        """The pieces, and how each of the `changes` moves them."""
        points, cell, jumps = self._with_wary() if self.wary.any() else self.traced
        joined = np.append(points.run[1:] == points.run[:-1], False) & ~jumps
        kept = np.flatnonzero(self._bends(points, joined) | self._posts(points))
        last = np.append(np.flatnonzero(np.diff(cell)), len(cell) - 1)
        piece = np.searchsorted(kept, np.arange(len(cell)), "right") - 1
        first, last = piece[np.append(0, last[:-1] + 1)], piece[last]
        points, joined, jumps = points.taken(kept), joined[kept], np.flatnonzero(jumps[kept])

        values = _values(points.features)
        possible = values[:, CHANCE] > NEVER
        live = joined & (possible | np.roll(possible, -1, axis=-1))
        slopes = np.zeros((len(changes), *values.shape))
        drift = np.zeros((len(kept), len(changes)))
        if changes:
            if len(felt := self._felt(values, joined)):
                slopes[..., felt] = self._slopes(points, jumps, felt, changes)
            if len(jumps):
                drift[jumps] = drift[jumps + 1] = self._drift(points, jumps, changes).T
        inner = joined[:-2] & joined[1:-1] & possible[:, :-2] & possible[:, 1:-1] & possible[:, 2:]
        lift = _lift(values, points.v)
        smooth = inner[:, None] & (abs(lift) * self.weights[:SAME, points.run[1:-1]] < 2)
        values[..., 1:-1] += lift * smooth
        slopes[..., 1:-1] += _lift(slopes, points.v) * smooth
        slopes = np.ascontiguousarray(np.moveaxis(slopes, 0, -1))
        same = points.features[:, SAME]
        return Nodes(points.run, points.v, values, same, live, first, last, slopes, drift)

    def _at(self, function: Function, run: Any, v: Array) -> _Points:
        return _Points(run, v, self._line(run)(function, v))

    def _line(self, run: Any, aside: float = 0) -> Callable[[Function, Array], Array]:
        """What gives a function's features at one place on each of these runs."""
        origin, direction, told = (x.take(run, axis=1) for x in self.runs[:3])
        if aside:
            origin += aside * self.runs.shift[run]
        return lambda function, v: function(origin + v * direction, told)

    def _weights(self, finest: Array) -> Array:
        """One over the error that is allowed in each feature, (4, runs)."""
        grid, family = self.grid, self.runs.family
        estimates, owner = grid.features[:, ESTIMATES], family[grid.run[self.middles]]
        steps = abs(estimates.take(self.middles + 1, -1) - estimates.take(self.middles - 1, -1))
        usual = [np.bincount(owner, x) / np.bincount(owner) for x in steps.max(axis=0) / CELL]
        least = 1e-9 * abs(estimates).max() + 1e-300
        sizes = np.ones((4, len(family)))
        sizes[ESTIMATES] = np.minimum(np.array(usual)[:, family], finest).clip(min=least)
        return self.needs.features[:, None] / (BULGE * self.needs.coarseness * sizes)

    def _size(self, change: Array, run: Any) -> Array:
        """The largest of some changes in the features, in allowed errors."""
        return (abs(change).max(axis=0) * self.weights.take(run, axis=1)).max(axis=0)

    def _in_doubt(self, left: Array, middle: Array, right: Array) -> Any:
        """Which features matter in the `middle`: all but estimates that are far from any edge."""
        doubt = np.ones(middle.shape, bool)
        for row, edges in enumerate(self.needs.edges, ESTIMATES.start):
            if edges is not None and len(edges):
                here = middle[:, row]
                margin = 2 * np.maximum(abs(left[:, row] - here), abs(right[:, row] - here))
                doubt[:, row] = edges.searchsorted(here - margin) < edges.searchsorted(
                    here + margin, "right"
                )
        return doubt

    def _with_wary(self) -> tuple[_Points, Any, Any]:
        """What was traced, with the wary cells traced again."""
        points, cell, jumps = self.traced
        kept = np.flatnonzero(~self.wary[cell])
        again = self._refined(np.flatnonzero(self.wary), WARY_HALVINGS)
        points = _together([points.taken(kept), again[0]])
        cell, jumps = np.append(cell[kept], again[1]), np.append(jumps[kept], again[2])
        order = np.argsort(cell, kind="stable")
        return points.taken(order), cell[order], jumps[order]

    def _refined(self, cell: Any, fewest: int) -> tuple[_Points, Any, Any]:
        """Points between which all is straight, in order; their cells; and those before a jump.

        Each `cell` is halved at least the `fewest` times.
        """
        grid = self.grid
        left, middle, right = (grid.taken(self.middles[cell] + side) for side in (-1, 0, 1))
        ends = cell[np.isin(cell, np.cumsum(self.runs.length) - 1, kind="table")]
        found, cells = [left], [cell]
        for halvings in range(HALVINGS + 1):
            bulge = middle.features - (left.features + right.features) / 2
            bulge *= self._in_doubt(left.features, middle.features, right.features)
            bent = np.flatnonzero((self._size(bulge, left.run) > 1) | (halvings < fewest))
            left, middle, right, cell = *(x.taken(bent) for x in (left, middle, right)), cell[bent]
            if halvings == HALVINGS or not len(bent):
                break
            found.append(middle)
            cells.append(cell)
            left, right = _together([left, middle]), _together([middle, right])
            middle = self._at(self.function, left.run, (left.v + right.v) / 2)
            cell = np.tile(cell, 2)
        jumps = [np.zeros(sum(map(len, cells)), bool)]
        if len(cell):
            before, after = self._search(left.run, left.v, right.v)
            real = self._size(after.features - before.features, left.run) > 0.1
            found += [before, after]
            cells += [cell, cell]
            jumps += [real, np.zeros(len(cell), bool)]
        found.append(grid.taken(self.middles[ends] + 1))
        cells.append(ends)
        jumps.append(np.zeros(len(ends), bool))
        points, cell = _together(found), np.concatenate(cells)
        order = np.lexsort([points.v, cell])
        return points.taken(order), cell[order], np.concatenate(jumps)[order]

    def _near_narrow_bands(self, points: _Points, cell: Any, jumps: Any) -> Any:
        """Which cells are level with a narrow band, on any line of its family."""
        narrow = (np.diff(points.run[jumps]) == 0) & (np.diff(points.v[jumps]) < NARROW)
        number = np.floor(self.grid.v[self.middles] / CELL).astype(int)
        level = number + self.runs.family[self.grid.run[self.middles]] * (np.ptp(number) + 3)
        return np.isin(level, level[cell[jumps][:-1][narrow]][:, None] + [-1, 0, 1])

    def has_tip(self) -> bool:
        """Whether some band is about to close: it is narrow and tapers, or it narrows abruptly."""
        points, _, jumps = self.traced
        run, v = points.run[jumps], points.v[jumps]
        band = np.flatnonzero(np.diff(run) == 0)
        if not len(band) or self.needs.coarseness > 1:
            return False
        family, line = self.runs.family[run[band]], self.runs.line[run[band]]
        order = np.lexsort([line, family])
        widths, line = np.diff(v)[band[order]], line[order]
        change = abs(np.diff(widths)) * (np.diff(line) == 1)
        least = np.minimum(widths[1:], widths[:-1])
        if (change > np.maximum(ABRUPT * self.needs.coarseness, least / 4)).any():
            return True
        widths, line = widths[widths < NARROW], line[widths < NARROW]
        steady = (np.diff(line) == 1) & (abs(np.diff(widths)) < TAPERING * widths[1:])
        return self.wary.any() and not (np.append(steady, False) | np.append(False, steady)).all()

    def _search(self, run: Any, low: Array, high: Array) -> tuple[_Points, _Points]:
        """Close in on the change that is least like the others, in each bracket."""
        count, each = len(run), np.tile(run, PARTS + 1)
        shares, weights = np.linspace(0, 1, PARTS + 1)[:, None], self.weights[:, None, run]
        for _ in range(ROUNDS):
            points = self._at(self.function, each, (low + shares * (high - low)).ravel())
            steps = np.diff(points.features.reshape(-1, 4, PARTS + 1, count), axis=2)
            steps -= steps.mean(axis=2, keepdims=True)
            part = (abs(steps).max(axis=0) * weights).max(axis=0).argmax(axis=0)
            chosen = part * count + np.arange(count)
            low, high = points.v[chosen], points.v[chosen + count]
        return points.taken(chosen), points.taken(chosen + count)

    def _bends(self, points: _Points, joined: Any) -> Any:
        """Which points do not lie on a straight stretch."""
        lengths = np.maximum(np.diff(points.v), 1e-12)
        features = points.features
        doubt = self._in_doubt(features[..., :-2], features[..., 1:-1], features[..., 2:])
        turn = self._size(np.diff(np.diff(features) / lengths) * doubt, points.run[1:-1])
        bulge = turn / (lengths[1:] + lengths[:-1]) * (LONGEST * CELL) ** 2 / 4
        bends = np.ones(len(joined), bool)
        bends[1:-1] = (bulge > 1) | ~joined[:-2] | ~joined[1:-1]
        return bends

    def _posts(self, points: _Points) -> Any:
        place = (points.v - OFFSET) / (LONGEST * CELL)
        return abs(place - np.rint(place)) < 1e-7

    def _felt(self, values: Array, joined: Any) -> Any:
        """The nodes at which a slight change in the `values` could change some trial's likelihood.

        Buttons and choices feel an estimate only where it crosses an edge.
        """
        chances = values[:, CHANCE]
        felt: Any = ((chances > NEVER) & (chances < -1e-12)).any(axis=0)
        for row, edges in enumerate(self.needs.edges, ESTIMATES.start):
            if edges is None:
                return np.arange(len(joined))
            felt[:-1] |= np.diff(edges.searchsorted(values[:, row])).any(axis=0) & joined[:-1]
        # The lift can move a crossing to the next piece, and needs that one's neighbours.
        return np.flatnonzero(np.convolve(felt, np.ones(6))[2:-3])

    def _slopes(self, points: _Points, jumps: Any, felt: Any, changes: Sequence[Change]) -> Array:
        """How the values at the `felt` nodes change in one step of each change."""
        v = points.v.copy()
        v[jumps] -= 1e-3
        v[jumps + 1] += 1e-3
        run, v, base = points._replace(v=v).taken(felt)
        if len(jumps):
            base = self._at(self.function, run, v).features
        values, slopes = _values(base), []
        for change in changes:
            moved = self._at(change(SLIGHT), run, v).features
            crossed = self._size(moved - base, run) > 0.5
            slopes.append((_values(moved) - values) * (~crossed / SLIGHT))
        return np.array(slopes)

    def _drift(self, points: _Points, jumps: Any, changes: Sequence[Change]) -> Array:
        """How far each jump moves in one step of each change."""
        run, places = points.run[jumps], (points.v[jumps] + points.v[jumps + 1]) / 2
        blur, dither = points.v[jumps + 1] - points.v[jumps], self.runs.line[run] * GOLDEN % 1
        widths = np.where(np.diff(run) == 0, np.diff(places), np.inf)
        room = np.minimum(widths / 2, FOLLOWED)  # A bracket must hold only one jump.
        # Search on a scale that is logarithmic in the distance, to get small moves as exactly.
        ends = np.arcsinh(
            [-np.append(FOLLOWED, room) / LEAST_MOVE, np.append(room, FOLLOWED) / LEAST_MOVE]
        )
        before, after = (points.features.take(jumps + side, axis=-1) for side in (0, 1))
        towards = (after - before) * np.square(self.weights[:, run])
        halfway = (towards * (before + after)).sum(axis=(0, 1)) / 2

        def moves(function: Function, which: Any = slice(None), aside: float = 0) -> Array:
            """NaN for a jump that leaves its bracket."""
            (least, most), place, level = ends[:, which], places[which], halfway[which]
            parts, rounds = _sections(len(place), BITS + 2 * (self.needs.coarseness < 1))
            cuts, signs = np.arange(1, parts)[:, None], towards[:, :, None, which]
            line = self._line(np.tile(run[which], parts - 1), aside)
            cell = (most - least) / (parts**rounds + 1)
            least, passed = least + dither[which] * cell, np.zeros(len(place), int)
            for power in reversed(range(rounds)):
                tried = place + LEAST_MOVE * np.sinh(least + (passed + cuts * parts**power) * cell)
                features = line(function, tried.ravel()).reshape(-1, 4, *tried.shape)
                passed += ((signs * features).sum(axis=(0, 1)) <= level).sum(axis=0) * parts**power
            shift = LEAST_MOVE * np.sinh(least + (passed + 0.5) * cell)
            shift *= abs(shift) > blur[which] / 2 + LEAST_MOVE * cell
            return np.where((passed > 0) & (passed < parts**rounds - 1), shift, np.nan)

        slivers = np.append(widths < SLIVER, False) | np.append(False, widths < SLIVER)
        drift = np.array([moves(change(1)) for change in changes])
        shares = np.ones_like(drift)
        for moved, used, change in zip(drift, shares, changes, strict=True):
            # The jumps that race are few, but may carry most of the gradient.
            for share in SHORTER:
                if (lost := np.isnan(moved) & ~slivers).any():
                    moved[lost], used[lost] = moves(change(share), lost) / share, share
        drift = np.nan_to_num(drift)
        band = np.flatnonzero(widths < WIDE)
        if len(band):
            width, growth = widths[band], np.diff(drift)[:, band]
            sides = np.nan_to_num(moves(self.function, np.append(band, band + 1), ASIDE))
            taper = abs(sides[len(band) :] - sides[: len(band)]) / ASIDE
            seen = np.diff(drift * shares)[:, band]
            extra = (growth * (1 + seen / (2 * width)) * _at_tips(width, taper) - growth) / 2
            drift[:, band] -= extra
            drift[:, band + 1] += extra
        return drift * ~slivers


def _sections(count: int, bits: int) -> tuple[int, int]:
    """The parts, and rounds, that most quickly do for `count` brackets what `bits` halvings do."""
    plans = [(2**each, bits // each) for each in range(1, bits) if bits % each == 0]
    return min(plans, key=lambda plan: plan[1] * (CALL + (plan[0] - 1) * count))


def _at_tips(width: Array, taper: Array) -> Array:
    """The mean growth of a band over a line's strip, as a multiple of that on the line itself.

    Near a rounded tip the width's square is linear across the lines, so its growth has no bound.
    The last line before the tip stands for all the rest.
    """
    fall = (2 * taper / width).clip(min=1e-6)
    far = np.sqrt(1 - fall / 2, out=np.zeros_like(fall), where=fall < 1)
    return 2 * (np.sqrt(1 + fall / 2) - far) / fall


def _values(features: Array) -> Array:
    values = features[:, :SAME].copy()
    chance = np.exp(values[:, CHANCE]) - RARE
    values[:, CHANCE] = np.log(chance, out=np.full_like(chance, NEVER), where=chance > 1e-15)
    return values


def _lift(values: Array, v: Array) -> Array:
    """Chords lie on one side of a curve. Moving the inner nodes so puts them on it on average."""
    lengths, steps = np.maximum(np.diff(v), 1e-12), np.diff(values)
    share = lengths[:-1] / (lengths[:-1] + lengths[1:])
    return (steps[..., :-1] * (1 - share) - steps[..., 1:] * share) / 6

"""The parts of a report, and the page that holds them."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from string import ascii_uppercase
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from cuelab.core.text import printable
from cuelab.fitting.group.conditions import Difference, difference_tables
from cuelab.fitting.provenance import Provenance
from cuelab.viz import style, svg
from cuelab.viz.markup import render
from cuelab.viz.reports.marks import NothingToDrawError, add_letter

#: Every panel is a picture of its own, in inches, so a phone stacks them and a page tiles them.
PANEL = (3.3, 2.75)
#: These keep a report quick: the panels in one figure, and in all the subjects' figures together.
MOST_PANELS, MOST_FOR_SUBJECTS = 24, 120
TYPE: dict[Any, Any] = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # Left to itself, a title measures everything below it.
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}
GLYPHS = dict(zip("os^Dv<>p_", ["●○", "■□", "▲△", "◆◇", "▼▽", "◀◁", "▶▷", "⬟⬠", "▬▬"], strict=True))
BORDERS = {"-": "solid", "--": "dashed", "-.": "dashed", ":": "dotted"}


class Text(NamedTuple):
    text: str
    #: A class of the style sheet.
    role: str = ""


class Table(NamedTuple):
    heading: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


class Picture(NamedTuple):
    source: str
    width: int
    height: int
    alt: str


class LegendEntry(NamedTuple):
    """One entry of a legend, which is HTML so that it can wrap."""

    colour: str
    glyph: str
    border: str
    label: str


class Panels(NamedTuple):
    """One figure."""

    heading: str
    caption: str
    pictures: Sequence[Picture]
    keys: Sequence[LegendEntry] = ()


class Folded(NamedTuple):
    """One subject's detail."""

    heading: str
    gist: str
    blocks: list["Text | Table | Panels"]


@contextmanager
def drawing() -> Iterator[None]:
    """The settings under which a report's figures are made."""
    with mpl.rc_context(style.STYLE | TYPE), svg.settings("report"), warnings.catch_warnings():
        # The text stays text, so it is the browser's fonts that must spell a name.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def picture(fig: Figure, alt: str) -> Picture:
    """A figure as a vector image."""
    width, height = (round(100 * inches) for inches in fig.get_size_inches())
    return Picture(svg.uri(svg.whole(fig)), width, height, printable(alt))


def with_fixed_margins(fig: Figure) -> Figure:
    """A grid of panels with short labels, laid out without measuring them, which is slow."""
    if len(fig.axes) > 1:
        grid: Any = fig.axes[0].get_gridspec()
        height, gap = fig.get_figheight(), 0.8  # inches
        row = (height - 1.15 + gap) / grid.nrows - gap
        fig.set_layout_engine(None)
        fig.subplots_adjust(0.12, 0.55 / height, 0.98, 1 - 0.6 / height, 0.12, gap / row)
    return fig


def panels(heading: str, caption: str, draws: Sequence[Callable[[Axes], Any]]) -> list[Panels]:
    """A figure with a panel for each of `draws` that has something to draw; or none at all.

    Several panels are lettered, and those of the same quantity share their scale.
    """
    axes: list[Axes] = []
    for draw in draws:
        if len(axes) == MOST_PANELS:
            caption += f" Only the first {MOST_PANELS} panels are drawn."
            break
        ax = Figure(PANEL).add_axes((0.2, 0.18, 0.77, 0.69))
        try:
            draw(ax)
        except NothingToDrawError:
            continue
        axes.append(ax)
    _share_scales(axes)
    keys = dict.fromkeys(key for ax in axes for key in _keys(ax))
    pictures, measured = [], any(map(_needs_wider_margins, axes))
    for ax, letter in zip(axes, ascii_uppercase if len(axes) > 1 else [""], strict=False):
        if letter:
            add_letter(ax, letter)
        fig: Any = ax.figure
        if measured:  # All or none, so that the panels line up.
            ax.set_subplotspec(fig.add_gridspec()[0])
            fig.set_layout_engine("constrained")
        pictures.append(picture(fig, f"{letter}: " * bool(letter) + _described(ax)))
    return [Panels(heading, printable(caption), pictures, list(keys))] if axes else []


def _share_scales(axes: Sequence[Axes]) -> None:
    alike: dict[str, list[Axes]] = {}
    for ax in axes:
        alike.setdefault(ax.get_ylabel(), []).append(ax)
    for group in alike.values():
        lows, highs = zip(*(ax.get_ylim() for ax in group), strict=True)
        for ax in group:
            ax.set_ylim(min(lows), max(highs))
        if all(ax.get_xlabel() == group[0].get_xlabel() != "" for ax in group):
            lefts, rights = zip(*(ax.get_xlim() for ax in group), strict=True)
            for ax in group:
                ax.set_xlim(min(lefts), max(rights))


def _needs_wider_margins(ax: Axes) -> bool:
    """Whether a panel's labels must be measured, which doubles the time."""
    (low, high), places = ax.get_ylim(), ax.get_yticks().tolist()
    ticks = zip(places, ax.yaxis.get_major_formatter().format_ticks(places), strict=True)
    widest = max((len(text) for y, text in ticks if low <= y <= high), default=0)
    labels = [ax.get_title(), ax.get_xlabel(), ax.get_ylabel()]
    slanted = any(label.get_rotation() for label in ax.xaxis.get_majorticklabels()[:1])
    return widest > 4 or slanted or any("\n" in label for label in labels)


def _keys(ax: Axes) -> Iterator[LegendEntry]:
    handles: Any = ax.get_legend_handles_labels()
    for line, label in zip(*handles, strict=True):
        border = BORDERS.get(line.get_linestyle(), "")
        hollow = to_hex(line.get_markerfacecolor()) == "#ffffff"
        glyph = "" if border else GLYPHS[line.get_marker()][hollow]
        yield LegendEntry(to_hex(line.get_color()), glyph, border, _unescaped(label))


def _described(ax: Axes) -> str:
    against = f" against {ax.get_xlabel()}" if ax.get_xlabel() else ""
    return _unescaped(", for ".join(filter(None, [ax.get_ylabel() + against, ax.get_title()])))


def _unescaped(label: str) -> str:
    return " ".join(label.replace(r"\$", "$").split())


def bars(n_subjects: int, own: str = "±1 standard error over trials") -> str:
    """What a figure's dots and bars are."""
    if n_subjects == 1:
        return f"Bars are {own}."
    return (
        f"Dots are means over subjects (n = {n_subjects:,}, or those with a value), and bars ±1 "
        "standard error; a dot of one subject has their own bar."
    )


def differences(found: Sequence[Difference]) -> list[Table]:
    """The group's differences between conditions, or else those of the only subject."""
    group = [each for each in found if each.subject is None]
    return [Table(*table) for table in difference_tables(group or found)]


def page(
    title: str,
    *,
    findings: Iterable[Text],
    figures: Sequence[Panels],
    tables: Iterable[Text | Table],
    methods: Iterable[str],
    notes: Iterable[str],
    provenance: Provenance | None,
    subjects: Sequence[Folded],
) -> str:
    """One self-contained HTML page."""
    source = {"Files, options and version": "not saved with this result"}
    if provenance is not None:
        options = [
            f"{name}={json.dumps(value, ensure_ascii=False)}"
            for name, value in provenance.options.items()
        ]
        source = {
            "Files": ", ".join(provenance.files) or "a table in memory",
            "Options": ", ".join(options) or "all at their defaults",
            "Version": f"cuelab {provenance.version}",
        }
    if provenance is None or provenance.version != version("cuelab"):
        source["Drawn by"] = f"cuelab {version('cuelab')}"
    return render(
        "report.html",
        title=title,
        findings=[finding for finding in findings if finding.text],
        figures=figures,
        tables=[part for part in tables if isinstance(part, Text) or part.rows],
        methods=" ".join(filter(None, methods)),
        notes=list(notes),
        source=source,
        subjects=subjects,
        text=printable,
    )

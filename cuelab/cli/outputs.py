"""Where the results of the commands that analyse trial files go."""

import argparse
from collections.abc import Callable
from os.path import exists
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuelab.core import files

if TYPE_CHECKING:
    from cuelab.fitting import FitResult, Optimality

KINDS = {
    "save": files.RESULTS,
    "table": files.TABLES,
    "population": {"fit": files.POPULATION},
    "report": files.REPORTS,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add ``--json`` and an option for each file, for `check` and `emit`."""
    command = parser.prog.split()[-1]
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print JSON in place of the table")
    group.add_argument("--save", metavar="FILE.json", help="save the result, to load it again")
    group.add_argument("--table", metavar="FILE.csv", help="write the estimates, a row for each")
    if command in KINDS["population"]:
        text = "with --hierarchical, write the population's means and spreads"
        group.add_argument("--population", metavar="FILE.csv", help=text)
    group.add_argument("--report", metavar="FILE.html", help="write a page of data against model")
    parser.set_defaults(command=command, population=None)


def check(args: argparse.Namespace) -> None:
    """Before any work is done, refuse an output that cannot be written or would destroy data."""
    if args.population is not None and not args.hierarchical:
        raise ValueError("only a hierarchical fit has a --population; add --hierarchical")
    names = {option: name for option in KINDS if (name := getattr(args, option)) is not None}
    taken: dict[Path, str] = {}
    for option, name in names.items():
        if (other := taken.setdefault(Path(name).resolve(), option)) != option:
            raise ValueError(f"--{other} and --{option} are the same file, {name}")
    for option, name in names.items():
        if Path(name).exists() and any(map(Path(name).samefile, filter(exists, args.files))):
            raise ValueError(f"{name} is also an input; choose another name")
        files.check_target(name, KINDS[option][args.command])


def emit(
    args: argparse.Namespace, result: "FitResult | Optimality", report: Callable[[], str]
) -> None:
    """Write the files that were asked for, and print the result. `report` makes the page."""
    if args.save:
        result.save(args.save)
    # The population has a file of its own, so that its rows cannot be taken for a subject's.
    tables: Any = (args.table, result), (args.population, getattr(result, "population", None))
    for path, source in tables:
        if path:
            table = source.estimates()
            files.save(path, files.as_csv(list(table), table.to_numpy(object).tolist()))
    if args.report:
        files.save(args.report, report())
    print(files.as_json(result.to_dict()).rstrip() if args.json else result)

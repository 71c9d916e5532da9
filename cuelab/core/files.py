"""Writing results without losing anything: not another file, and not the last result either."""

import csv
import io
import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Output(NamedTuple):
    """One kind of file that cuelab writes."""

    name: str
    suffixes: tuple[str, ...]
    #: How every such file starts, in any release.
    opening: str

    def opens(self, text: str) -> bool:
        return re.match(self.opening, text) is not None


def _result(command: str, next_key: str) -> Output:
    opening = rf'\{{\s+"format": \d+,\s+{next_key}'
    return Output(f"a result of cuelab {command}", (".json",), opening)


def _report(command: str, title: str) -> Output:
    opening = rf"<!doctype html>\s+<html [^>]*>\s+<head>\s+(<meta [^>]*>\s+)+<title>{title}<"
    return Output(f"a report of cuelab {command}", (".html", ".htm"), opening)


def _table(command: str, columns: str, first: str = "subject", kind: str = "a table") -> Output:
    # A spreadsheet saves it without the quotes, so one that was edited there is the user's own.
    opening = rf'\ufeff?"{first}",("condition",)?{columns}(,"unit")?\r?\n'
    return Output(f"{kind} of cuelab {command}", (".csv",), opening)


RESULTS = {
    "fit": _result("fit", r'"fits": \[\s+\{\s+"subject": '),
    "optimality": _result("optimality", '"analysis": "optimality",'),
}
REPORTS = {
    "fit": _report("fit", "Causal inference and its rivals, fitted"),
    "optimality": _report("optimality", r"Is the observer optimal\?"),
}
TABLES = {
    "fit": _table("fit", '"model","parameter","value","low","high","status","used"'),
    "optimality": _table("optimality", '"curve","parameter","value","low","high"'),
}
POPULATION = _table(
    "fit",
    '"parameter","quantity","scale","value","low","high","status","used"',
    first="model",
    kind="a population's table",
)
# Where a formula could start: in a cell, or in what a spreadsheet may take for the next one.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \t\r\n\"]{0,100}[-=+@])")
_PLAIN_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table in which no text is a formula to a spreadsheet. NaN and ``None`` are blank.

    >>> as_csv(["name", "x"], [["=1+1", -2.5]]).split()
    ['"name","x"', '"\\'=1+1",-2.5']
    """

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return value if _PLAIN_NUMBER.fullmatch(value) else _FORMULA.sub("'", value)
        return value if value == value else None

    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(cell, row) for row in (header, *rows)
    )
    # Excel needs the mark to read UTF-8, and other programs are better without it.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def plain_data(value: Any) -> Any:
    """A value as JSON can hold it. A number that is not finite becomes ``None``.

    >>> plain_data({1: (2.5, math.inf), "names": {"b", "a"}})
    {'1': [2.5, None], 'names': ['a', 'b']}
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return [plain_data(item) for item in value] if isinstance(value, Iterable) else str(value)


def as_json(result: Mapping[str, Any]) -> str:
    """A result as it is printed and saved."""
    return json.dumps(result, indent=2, allow_nan=False) + "\n"


def save_result(path: str | os.PathLike[str], result: Mapping[str, Any]) -> None:
    """Write a result as JSON, with the care of `save`."""
    save(path, as_json(result))


def save(path: str | os.PathLike[str], text: str) -> None:
    """Write a result, table or report. It replaces only its own kind, whole or not at all."""
    kinds = (*RESULTS.values(), *TABLES.values(), POPULATION, *REPORTS.values())
    (output,) = (kind for kind in kinds if kind.opens(text))
    check_target(path, output)
    target = Path(path).resolve()
    # Beside the target, the draft gets that folder's usual permissions, on Windows too.
    draft = target.with_name(f".cuelab-{secrets.token_hex(8)}")
    try:
        with draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_target(path: str | os.PathLike[str], output: Output) -> None:
    """Refuse a path where `output` cannot be written, would destroy a file, or is misnamed."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise ValueError(f"cannot write to {path}: there is no folder {target.parent}")
    if target.exists():
        if not target.is_file():
            raise ValueError(f"cannot write to {path}: it is not an ordinary file")
        with target.open(encoding="utf-8", errors="replace") as file:
            start = file.read(1000)
        if start and not output.opens(start):
            raise ValueError(
                f"writing to {path} would replace another kind of file, which is not "
                f"{output.name}; choose a new name"
            )
    suffix = Path(path).suffix.lower()
    if re.fullmatch(r"\.[a-z]{1,5}", suffix) and suffix not in output.suffixes:
        raise ValueError(
            f"cannot write to {path}: {output.name} is a {output.suffixes[0]} file, not {suffix}"
        )

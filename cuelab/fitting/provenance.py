"""Where a result came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from cuelab.core.files import plain_data
from cuelab.fitting.reading.settings import Settings
from cuelab.fitting.table import TrialTable


@dataclass(frozen=True)
class Provenance:
    """What it takes to get a result again."""

    #: As they were given. A DataFrame has no name, and is not listed.
    files: tuple[str, ...]
    #: The keywords of the analysis and of `read_trials` that were not left at their defaults.
    options: dict[str, Any]
    #: Of cuelab.
    version: str

    @classmethod
    def of(cls, table: TrialTable, options: Mapping[str, Any]) -> "Provenance":
        """For an analysis of `table` with these `options`, of which ``None`` marks a default."""
        settings, usual = table.origin.settings, Settings()
        reading = {
            name: getattr(settings, name)
            for name in Settings.__dataclass_fields__
            if getattr(settings, name) != getattr(usual, name)
        }
        given = {**reading, "accept": table.accepted or None, **options}
        kept = {name: plain_data(value) for name, value in given.items() if value is not None}
        return cls(table.origin.paths, kept, _version())

    @classmethod
    def restored(cls, saved: Mapping[str, Any] | None) -> "Provenance | None":
        """From its fields in a saved result, which may have none."""
        if saved is None:
            return None
        return cls(tuple(saved["files"]), dict(saved["options"]), saved["version"])


@cache
def _version() -> str:
    return version("cuelab")

"""The engine's errors and warnings."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class Error(Exception):
    """The engine's one error. Its text names the cause, and lists any valid choices."""

    message: str
    kind: str = "invalid"
    """"io", "invalid", "refused", "limit", "out-of-memory", "gpu", "cancelled", "panic" or "world".

    A later release may add more.
    """
    node: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    choices: Sequence[str] = ()
    suggestion: str | None = None

    def __post_init__(self) -> None:
        self.args = (self.message,)


class Cancelled(Error):
    """The work was stopped by its `Cancel`."""


@dataclass(eq=False)
class Warning(UserWarning):
    """A result that was probably not meant. Each also goes to Python's `warnings`."""

    code: str
    message: str
    fix: str
    node: str | None = None
    level: str | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        self.args = (self.code, self.message, self.fix)

    def __str__(self) -> str:
        return f"{self.message}; {self.fix} [{self.code}]"


def error_of(report: str) -> Error:
    parts = json.loads(report)
    return (Cancelled if parts["kind"] == "cancelled" else Error)(**parts)


def warnings_of(reports: str | list[dict[str, Any]]) -> list[Warning]:
    return [Warning(**it) for it in (json.loads(reports) if isinstance(reports, str) else reports)]


def warn(found: list[Warning], stacklevel: int = 3) -> None:
    """Raises warnings in the name of whoever called the caller."""
    for warning in found:
        warnings.warn(warning, stacklevel=stacklevel)

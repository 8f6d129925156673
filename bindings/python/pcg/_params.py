"""The host's values and files, as the native module takes them."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from .field import Field

Path: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = Mapping[str, bytes | str]
Param: TypeAlias = bool | float | str | Field | Sequence[float] | Sequence[str] | NDArray[Any]


def param(value: Param) -> Any:
    if isinstance(value, Field):
        return _native.Field(json.dumps(value.spec))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple) and any(isinstance(it, Field) for it in value):
        return param(Field.call("vec", *value))
    if not isinstance(value, bool | int | float | str | list | tuple | range):
        raise TypeError(
            f"a param is a number, bool, str, list or Field, not {type(value).__name__}"
        )
    return value


def files(given: Files | None) -> dict[str, bytes] | None:
    if given is None:
        return None
    return {path: it.encode() if isinstance(it, str) else it for path, it in given.items()}

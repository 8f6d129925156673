"""The host's arrays, checked and in the engine's types."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from .errors import Error


def unmasked(given: ArrayLike) -> NDArray[Any]:
    """What a masked array hides becomes NaN, which stands for no data."""
    if not np.ma.is_masked(given):
        return np.asarray(given)
    if np.asarray(given).dtype.kind != "f":
        raise Error("only floats can be masked; convert the array, or fill it")
    return np.ma.filled(given, np.nan)


def flat(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    return np.require(array, dtype, ["C", "A"]).reshape(-1)


def whole(what: str, array: NDArray[Any], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """The same integers in another type, which must hold them."""
    if array.size:
        limits = np.iinfo(dtype)
        if array.dtype.kind not in "iu":
            raise Error(f"{what} must be integers, not {array.dtype}")
        if int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise Error(f"{what} must be from {limits.min} to {limits.max}")
    return flat(array, dtype)


def with_positions(positions: ArrayLike) -> _native.Draft:
    array = unmasked(positions)
    if array.shape != (0,) and (array.shape[1:] != (3,) or array.dtype.kind not in "fiu"):
        raise Error(f"positions must be numbers of shape (n, 3), not {array.dtype} {array.shape}")
    return _native.Draft(flat(array, np.float64))


def with_primitives(
    draft: _native.Draft, are_polylines: bool, rows: Iterable[ArrayLike]
) -> _native.Draft:
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        indices, counts = rows, np.full(len(rows), rows.shape[1])
    else:
        lists = [np.asarray(row) for row in rows]
        if any(row.ndim != 1 for row in lists):
            raise Error("each primitive must be a list of point indices")
        indices = np.concatenate(lists) if lists else np.empty(0)
        counts = np.array([len(row) for row in lists])
    indices = whole("point indices", indices, np.uint32)
    return draft.primitives(are_polylines, indices, flat(counts, np.uint32))


def with_attribute(draft: _native.Draft, domain: str, name: str, given: ArrayLike) -> _native.Draft:
    array, what = unmasked(given), f"{domain} attribute {name!r}"
    if array.ndim not in (1, 2):
        raise Error(f"{what} must have the shape (n,) or (n, size), not {array.shape}")
    values: object
    match array.dtype.kind:
        case "f":
            ty, values = "f32", flat(array, np.float32)
        case "i":
            ty, values = "i32", whole(what, array, np.int32)
        case "u":
            ty, values = "u32", whole(what, array, np.uint32)
        case "b":
            ty, values = "bool", flat(array, np.uint8)
        case _ if array.ndim == 1 and all(isinstance(it, str) for it in array):
            ty, values = "string", array.tolist()
        case _:
            raise Error(f"{what} must be numbers, bools or one string each, not {array.dtype}")
    return draft.attribute(domain, name, ty, array.shape[1] if array.ndim == 2 else 1, values)


def image(pixels: ArrayLike) -> _native.Image:
    array = unmasked(pixels)
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] > 4):
        raise Error(f"an image has the shape (rows, columns[, 1 to 4]), not {array.shape}")
    if array.dtype.kind == "f":
        samples = flat(array, np.float32)
    elif array.dtype.kind == "u" and array.itemsize <= 2:
        samples = flat(array, array.dtype.newbyteorder("="))
    else:
        raise Error(
            f"an image is uint8 or uint16, whose range stands for 0 to 1, or floats; "
            f"convert this {array.dtype} to one of them"
        )
    return _native.Image(array.shape[1], array.shape[0], samples.itemsize, samples)

"""`sampleImage` reads every pixel of images that other libraries write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import pytest
import tifffile
from numpy.testing import assert_array_equal
from numpy.typing import NDArray
from PIL import Image

from command import chain, column, dump

WIDTH, HEIGHT = 37, 19

Pixels = NDArray[Any]
Writer = Callable[[Path, Pixels], object]


def pillow(**options: str) -> Writer:
    return lambda path, pixels: Image.fromarray(pixels).save(path, None, **options)


def tiff(**options: Any) -> Writer:  # noqa: ANN401
    return lambda path, pixels: tifffile.imwrite(path, pixels, **options)


def exr(channels: str) -> Writer:
    def write(path: Path, pixels: Pixels) -> None:
        with OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {channels: pixels}) as file:
            file.write(str(path))

    return write


# A file name, the type of a sample, the number of channels, and who writes it.
KINDS: list[tuple[str, str, int, Writer]] = [
    ("grey8.png", "uint8", 1, pillow()),
    ("grey16.png", "uint16", 1, pillow()),
    ("rgba8.png", "uint8", 4, pillow()),
    ("lzw16.tif", "uint16", 1, pillow(compression="tiff_lzw")),
    ("big-endian16.tif", "uint16", 1, tiff(byteorder=">")),
    ("signed16.tif", "int16", 1, tiff(compression="zlib", predictor=True)),
    ("tiled-float.tif", "float32", 1, tiff(tile=(16, 16), bigtiff=True)),
    ("rgb16.tif", "uint16", 3, tiff(photometric="rgb")),
    ("float.exr", "float32", 1, exr("Y")),
    ("depth.exr", "float32", 1, exr("Z")),
    ("half.exr", "float16", 3, exr("RGB")),
    ("heights.r16", "uint16", 1, lambda path, pixels: pixels.astype("<u2").tofile(path)),
]
kinds = pytest.mark.parametrize(("name", "dtype", "channels", "write"), KINDS)


def noise(dtype: str, channels: int) -> Pixels:
    shape = (HEIGHT, WIDTH, channels) if channels > 1 else (HEIGHT, WIDTH)
    return np.random.default_rng(5).integers(-30000, 30000, shape).astype(dtype)


def sample(folder: Path, name: str, channels: int) -> Pixels:
    """The node's values at the centre of every pixel."""
    grid = {"countX": WIDTH, "countY": 1, "countZ": HEIGHT, "spacing": [1, 1, 1]}
    image = {
        "path": name,
        "name": "value",
        "channel": "rgba"[:channels],
        "boundsMax": [WIDTH - 1, 1, HEIGHT - 1],
        "filter": "nearest",
        "rawWidth": WIDTH,
        "rawHeight": HEIGHT,
    }
    graph = chain(folder, ("pointGrid", grid), ("sampleImage", image))
    return column(dump(graph, folder)["out"]["attrs"]["point"], "value")


@kinds
def test_pixels_are_exact(
    tmp_path: Path, name: str, dtype: str, channels: int, write: Writer
) -> None:
    pixels = noise(dtype, channels)
    write(tmp_path / name, pixels)
    full = {"uint8": 255, "uint16": 65535}.get(dtype, 1)
    expected = (pixels.astype("float64") / full).astype("float32").reshape(-1, channels)
    assert_array_equal(sample(tmp_path, name, channels), expected)


@kinds
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.75])
def test_a_truncated_file_is_refused_by_name(
    tmp_path: Path, name: str, dtype: str, channels: int, write: Writer, kept: float
) -> None:
    path = tmp_path / name
    write(path, noise(dtype, channels))
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(RuntimeError, match=f"exit 1: .*{name}.*(truncated|bytes, but a size of)"):
        sample(tmp_path, name, channels)

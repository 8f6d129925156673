"""`sampleImage` reads every pixel of images that other libraries write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from PIL import Image, ImageOps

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
    ("heights.r32", "float32", 1, lambda path, pixels: pixels.astype("<f4").tofile(path)),
    ("mask.r8", "uint8", 1, lambda path, pixels: pixels.tofile(path)),
]
kinds = pytest.mark.parametrize(("name", "dtype", "channels", "write"), KINDS)


def noise(dtype: str, channels: int) -> Pixels:
    shape = (HEIGHT, WIDTH, channels) if channels > 1 else (HEIGHT, WIDTH)
    return np.random.default_rng(5).integers(-30000, 30000, shape).astype(dtype)


def sample(folder: Path, name: str, channels: int, **params: str) -> Pixels:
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
    graph = chain(folder, ("pointGrid", grid), ("sampleImage", image | params))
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


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_a_pngs_palette_gives_colours_or_indices(tmp_path: Path, bits: int) -> None:
    indices, colors = noise("uint8", 1) >> (8 - bits), noise("uint8", 3).reshape(-1, 3)[: 2**bits]
    image = Image.fromarray(indices)
    image.putpalette(colors.tobytes())
    image.save(tmp_path / "classes.png", bits=bits)
    assert_allclose(sample(tmp_path, "classes.png", 3), colors[indices.ravel()] / 255, 1e-7)
    assert_array_equal(sample(tmp_path, "classes.png", 1, values="stored").ravel(), indices.ravel())


def gradient(channels: int, height: int = HEIGHT, width: int = WIDTH) -> Image.Image:
    rows, columns, channel = np.mgrid[:height, :width, :channels]
    return Image.fromarray((30 * channel + 3 * rows + 2 * columns).astype("uint8").squeeze())


def assert_as_shown(folder: Path, channels: int) -> None:
    shown = np.asarray(ImageOps.exif_transpose(Image.open(folder / "mask.jpg")))
    found = sample(folder, "mask.jpg", channels, values="stored")
    # The standard leaves the rounding to each decoder.
    assert_allclose(found, shown.reshape(-1, channels), atol=3)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(("channels", "subsampling"), [(1, 0), (3, 0), (3, 1), (3, 2)])
def test_a_jpeg_is_read_whole_or_refused(
    tmp_path: Path, channels: int, subsampling: int, progressive: bool
) -> None:
    path = tmp_path / "mask.jpg"
    gradient(channels).save(path, quality=95, subsampling=subsampling, progressive=progressive)
    assert_as_shown(tmp_path, channels)
    whole = path.read_bytes()
    for lost in (12, 40, 300):
        path.write_bytes(whole[:-lost])
        with pytest.raises(RuntimeError, match="mask.jpg: the JPEG is truncated"):
            sample(tmp_path, "mask.jpg", channels)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_as_its_exif_says(tmp_path: Path, orientation: int) -> None:
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = gradient(3, WIDTH, HEIGHT) if orientation >= 5 else gradient(3)
    image.save(tmp_path / "mask.jpg", quality=95, exif=exif)
    assert_as_shown(tmp_path, 3)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize(
    ("left", "top", "width", "height"),
    [(4, 3, 9, 5), (-6, -2, 50, 30), (30, -4, WIDTH, HEIGHT), (90, 90, 2, 2)],
)
def test_an_exrs_data_lies_in_its_place_in_the_display_window(
    tmp_path: Path, left: int, top: int, width: int, height: int, tiled: bool
) -> None:
    def window(left: int, top: int, width: int, height: int) -> tuple[Pixels, Pixels]:
        first = np.array([left - 20, top + 7], "int32")
        return first, first + np.array([width - 1, height - 1], "int32")

    data = np.arange(1, width * height + 1, dtype="float32").reshape(height, width)
    header = {
        "dataWindow": window(left, top, width, height),
        "displayWindow": window(0, 0, WIDTH, HEIGHT),
    }
    if tiled:
        tiles = OpenEXR.TileDescription()
        tiles.xSize = tiles.ySize = 16
        header |= {"type": OpenEXR.tiledimage, "tiles": tiles}
    with OpenEXR.File(header, {"Y": data}) as file:
        file.write(str(tmp_path / "crop.exr"))
    canvas = np.zeros((200, 200), "float32")
    canvas[50 + top :, 50 + left :][:height, :width] = data
    assert_array_equal(
        sample(tmp_path, "crop.exr", 1).ravel(), canvas[50:, 50:][:HEIGHT, :WIDTH].ravel()
    )

"""`sampleImage` reads what GDAL reads, from the TIFFs that GDAL writes."""

import itertools
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

from command import Json, chain, column, dump, warning_codes

# Neither is a multiple of a tile's side, nor of 8.
WIDTH, HEIGHT = 37, 19

Pixels = NDArray[Any]

TYPES = [f"{sign}int{bits}" for sign in ("u", "") for bits in (8, 16, 32, 64)]
TYPES += ["float32", "float64"]
CODECS = ["none", "lzw", "deflate", "zstd", "packbits", "lzma"]
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}
LAYOUTS: list[Json] = [
    {},
    {"blockysize": 4, "interleave": "band", "endianness": "big"},
    TILES | {"bigtiff": "yes", "endianness": "big"},
    TILES | {"interleave": "band"},
]


def noise(dtype: str, bands: int = 1, bits: int | None = None) -> Pixels:
    """Random pixels, with a flat part for the codecs' runs."""
    random, shape = np.random.default_rng(11), (bands, HEIGHT, WIDTH)
    if dtype.startswith("float"):
        pixels: Pixels = random.normal(500, 300, shape).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        high = limits.max if bits is None else 2**bits - 1
        pixels = random.integers(limits.min, high, shape, np.dtype(dtype), endpoint=True)
    pixels[:, 5:9] = pixels[0, 0, 0]
    return pixels


def create(path: Path, pixels: Pixels, **options: Any) -> Any:  # noqa: ANN401
    """A GeoTIFF of the size and type of these pixels, open for writing."""
    bands, height, width = pixels.shape
    place = {"crs": "EPSG:25832", "transform": rasterio.Affine(2, 0, 4e5, 0, -2, 56e5)}
    size = {"width": width, "height": height, "count": bands, "dtype": pixels.dtype}
    return rasterio.open(path, "w", driver="GTiff", **size, **place, **options)


def write(folder: Path, pixels: Pixels, **options: Any) -> Path:  # noqa: ANN401
    with create(folder / "map.tif", pixels, **options) as file:
        file.write(pixels)
    return folder / "map.tif"


def graph(path: Path, *nodes: Json) -> Path:
    """Nodes that read the centre of every pixel."""
    with rasterio.open(path) as file:
        width, height = file.width, file.height
    grid = {"countX": width, "countY": 1, "countZ": height, "spacing": [1, 1, 1]}
    image = {"path": path.name, "boundsMax": [width - 1, 1, height - 1]}
    return chain(path.parent, ("pointGrid", grid), *(("sampleImage", image | it) for it in nodes))


def read(path: Path, name: str = "value", **params: Any) -> Pixels:  # noqa: ANN401
    return column(
        dump(graph(path, params | {"name": name}), path.parent)["out"]["attrs"]["point"], name
    )


def assert_as_gdal(path: Path, tolerance: float = 0) -> None:
    """Every band has GDAL's numbers, and no data where GDAL's mask says so."""
    with rasterio.open(path) as file:
        has_alpha = rasterio.enums.MaskFlags.alpha in file.mask_flag_enums[0]
        bands = file.read()
        holes = (file.read_masks() == 0) & (not has_alpha) | ~np.isfinite(bands)
    stored = {"values": "stored", "noData": "mark", "filter": "nearest"}
    nodes = [
        stored | {"band": band + 1, "name": f"value{band}", "noDataAttr": f"hole{band}"}
        for band in range(len(bands))
    ]
    points = dump(graph(path, *nodes), path.parent)["out"]["attrs"]["point"]
    for band, (pixels, hole) in enumerate(zip(bands, holes, strict=True)):
        assert_array_equal(column(points, f"hole{band}").ravel(), hole.ravel())
        expected = np.where(hole, 0, pixels).astype("float32").ravel()
        assert_allclose(column(points, f"value{band}").ravel(), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("codec", CODECS)
def test_every_type_codec_and_layout(tmp_path: Path, dtype: str, codec: str) -> None:
    predictors = [1, 2, 3][: 2 + dtype.startswith("float")] if codec in CODECS[1:4] else [1]
    counts = itertools.cycle([1, 2, 3, 4, 6][TYPES.index(dtype) % 3 :])
    for (predictor, layout), bands in zip(
        itertools.product(predictors, LAYOUTS), counts, strict=False
    ):
        options = {"compress": codec, "predictor": predictor} | layout
        assert_as_gdal(write(tmp_path, noise(dtype, bands), **options))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("dtype", "bits"),
    [
        *[("uint8", bits) for bits in (1, 2, 4, 7)],
        *[("uint16", bits) for bits in (10, 12)],
        *[("uint32", bits) for bits in (17, 24, 31)],
        ("float32", 16),
    ],
)
def test_samples_of_any_number_of_bits(tmp_path: Path, dtype: str, bits: int, layout: Json) -> None:
    for bands in (1, 3):
        pixels = noise(dtype, bands, bits)
        assert_as_gdal(write(tmp_path, pixels, nbits=bits, compress="lzw", **layout))


def test_few_bits_are_a_brightness_by_default(tmp_path: Path) -> None:
    pixels = noise("uint8", bits=2)
    assert_allclose(read(write(tmp_path, pixels, nbits=2)).ravel(), pixels.ravel() / 3, 1e-7)


@pytest.mark.parametrize("side", [129, 257, 300])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_a_cog_with_overviews_and_a_mask(tmp_path: Path, dtype: str, side: int) -> None:
    rows, columns = np.mgrid[:side, :side]
    pixels = ((rows // 7 + columns // 11) % 3 * 85).astype(dtype)[None]
    with create(tmp_path / "plain.tif", pixels) as file:
        file.write(pixels)
        file.write_mask((rows - columns) % 50 > 3)
    rasterio.shutil.copy(tmp_path / "plain.tif", tmp_path / "cog.tif", "COG", blocksize=128)
    assert_as_gdal(tmp_path / "cog.tif")


@pytest.mark.parametrize("codec", ["none", "lzw"])
@pytest.mark.parametrize("layout", LAYOUTS[1:])
@pytest.mark.parametrize(
    ("dtype", "no_data"),
    [
        ("uint8", None),
        ("uint16", 65535),
        ("int16", -32768),
        ("uint32", 2**32 - 1),
        ("float32", None),
        ("float32", float("nan")),
        ("float32", float(np.finfo("float32").min)),
        ("float64", -9999.9),
        ("float64", float(np.finfo("float64").min)),
    ],
)
def test_absent_chunks_are_no_data_or_zero(
    tmp_path: Path, dtype: str, no_data: float | None, layout: Json, codec: str
) -> None:
    pixels, options = noise(dtype, 2), {"nodata": no_data, "compress": codec} | layout
    pixels[0, 1, 2] = no_data or 0
    with create(tmp_path / "map.tif", pixels, sparse_ok=True, **options) as file:
        file.write(pixels[:, :4, :16], window=((0, 4), (0, 16)))
    assert_as_gdal(tmp_path / "map.tif")


@pytest.mark.parametrize("layout", [{}, {"blockysize": 16}, TILES])
@pytest.mark.parametrize(
    ("bands", "options"),
    [(1, {}), (3, {}), (3, {"photometric": "ycbcr"}), (4, {}), (5, {"interleave": "band"})],
)
def test_jpeg_chunks(tmp_path: Path, bands: int, options: Json, layout: Json) -> None:
    band, rows, columns = np.mgrid[:bands, :HEIGHT, :WIDTH]
    pixels = (20 * band + (1 + band) * rows + 2 * columns).astype("uint8")
    # The standard leaves the rounding to each decoder.
    assert_as_gdal(write(tmp_path, pixels, compress="jpeg", **options, **layout), tolerance=3)


def test_a_palette_gives_colours_or_indices(tmp_path: Path) -> None:
    pixels, colors = noise("uint8", bits=3), np.arange(24).reshape(8, 3) * 11
    with create(tmp_path / "map.tif", pixels, photometric="palette") as file:
        file.write(pixels)
        file.write_colormap(1, {index: (*color, 255) for index, color in enumerate(colors)})
    assert_as_gdal(tmp_path / "map.tif")
    assert_allclose(
        read(tmp_path / "map.tif", "tint", channel="rgb"), colors[pixels.ravel()] / 255, 1e-7
    )


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_white_as_zero_inverts_only_a_brightness(tmp_path: Path, dtype: str) -> None:
    pixels = noise(dtype).astype("float64")
    path = write(tmp_path, noise(dtype), photometric="miniswhite")
    assert_as_gdal(path)
    assert_allclose(
        read(path).ravel(), (1 - pixels / 255 if dtype == "uint8" else pixels).ravel(), 1e-6
    )


def test_a_transparent_pixel_is_no_height(tmp_path: Path) -> None:
    pixels = np.full((2, HEIGHT, WIDTH), 900, "uint16")
    pixels[:, 3, 5] = 0
    path = write(tmp_path, pixels, alpha="yes")
    assert_as_gdal(path)
    with pytest.raises(RuntimeError, match="no data at column 5, row 3"):
        read(path, setHeight=True)


def test_a_scale_is_applied_or_warned_of(tmp_path: Path) -> None:
    pixels = noise("int16", 2)
    with create(tmp_path / "map.tif", pixels) as file:
        file.write(pixels)
        file.scales, file.offsets = (1, 0.25), (0, -100)
    path = tmp_path / "map.tif"
    assert_array_equal(read(path, band=2, values="scaled").ravel(), pixels[1].ravel() / 4 - 100)
    assert warning_codes(graph(path, {"band": 2})) == ["image-scale"]
    assert warning_codes(graph(path, {"band": 1})) == []


def test_a_mask_in_a_file_of_its_own_is_warned_of(tmp_path: Path) -> None:
    pixels = noise("float32")
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), create(tmp_path / "a.tif", pixels) as file:
        file.write(pixels)
        file.write_mask(pixels[0] > 400)
    assert warning_codes(graph(tmp_path / "a.tif", {})) == ["image-sidecar"]


@pytest.mark.parametrize(
    ("dtype", "bands", "options", "name"),
    [
        ("float32", 1, {"compress": "lerc"}, "LERC compression"),
        ("uint8", 3, {"compress": "webp"}, "WebP compression"),
        ("uint8", 1, {"compress": "ccittfax4", "nbits": 1}, "CCITT fax compression"),
        ("uint8", 4, {"photometric": "cmyk"}, "CMYK colours"),
        ("complex64", 1, {}, "complex numbers"),
    ],
)
def test_the_rest_is_refused_by_name(
    tmp_path: Path, dtype: str, bands: int, options: Json, name: str
) -> None:
    with warnings.catch_warnings(action="ignore"):
        path = write(tmp_path, np.ones((bands, HEIGHT, WIDTH), dtype), **options)
    with pytest.raises(RuntimeError, match=f"cannot read a TIFF with {name}"):
        read(path)

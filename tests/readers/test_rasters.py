"""GDAL and OpenEXR find the terrain in our rasters, and GDAL finds it in its place on the map."""

from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import pyproj
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

import hills
from command import Json, export

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def samples(path: Path, size: list[int]) -> NDArray[Any]:
    """Bands, rows and columns."""
    if path.suffix == ".r16":
        return np.fromfile(path, "<u2").reshape(1, size[1], size[0])
    if path.suffix == ".exr":
        channels = OpenEXR.File(str(path), separate_channels=True).channels()
        return np.stack([channels[it].pixels for it in "YRGBA" if it in channels])
    with rasterio.open(path) as image:
        return np.asarray(image.read())


def places(raster: Json) -> tuple[NDArray[Any], ...]:
    (first, last), (columns, rows) = raster["corners"], raster["size"]
    x, z = np.linspace(first[0], last[0], columns), np.linspace(first[2], last[2], rows)
    return tuple(np.meshgrid(x, z))


@pytest.mark.parametrize("extension", ["png", "r16", "tif", "exr"])
def test_tiles_hold_the_heights_and_share_their_borders(tmp_path: Path, extension: str) -> None:
    manifest = hills.bake(tmp_path, f"--format={extension}")
    low, high = manifest["rasters"][0].get("range", (0, 65535))
    assert (low, high) == ((13, 67) if extension in ("png", "r16") else (0, 65535))
    tiles = {}
    for cell in manifest["cells"]:
        for file in cell["files"]:
            stored = samples(tmp_path / file["path"], file["raster"]["size"])[0]
            heights = low + stored.astype(float) / 65535 * (high - low)
            assert_allclose(heights, hills.height(*places(file["raster"])), atol=5e-4)
            tiles[cell["level"], *cell["coord"]] = stored
    assert [tiles[level, 0, 0].shape for level in ("far", "near")] == [(9, 9), (17, 17)]
    assert len(tiles) == 4 + 16
    assert_array_equal(tiles["near", -1, 0][:, -1], tiles["near", 0, 0][:, 0])
    assert_array_equal(tiles["near", 0, -1][-1], tiles["near", 0, 0][0])


@pytest.mark.parametrize("extension", ["png", "tif", "exr"])
def test_a_tuple_becomes_channels(tmp_path: Path, extension: str) -> None:
    path = export(hills.FOLDER / "ground.json", tmp_path / f"a.{extension}", "--raster=color")
    wetness = hills.wetness(*np.meshgrid(np.arange(0, 129, 4), np.arange(0, 129, 4)))
    expected = np.stack([np.full_like(wetness, 0.2), wetness, np.full_like(wetness, 0.1)])
    assert_allclose(samples(path, []) / (65535 if extension == "png" else 1), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("crs", "origin", "metres"),
    [("EPSG:32633", (500000.25, 5400000.5), 1), ("EPSG:2227", (6e6, 2.1e6), 1200 / 3937)],
)
def test_a_tiff_lies_where_the_map_origin_puts_it(
    tmp_path: Path, crs: str, origin: tuple[float, float], metres: float
) -> None:
    on_map = [f"--map-origin={origin[0]},{origin[1]}", f"--map-crs={crs}"]
    manifest = hills.bake(tmp_path, "--format=tif", *on_map)
    assert (manifest["map"]["crs"], manifest["map"]["origin"]) == (crs, list(origin))
    file = manifest["cells"][5]["files"][0]
    with rasterio.open(tmp_path / file["path"]) as image:
        assert image.crs.to_string() == crs
        east, north = image.xy(*np.indices(image.shape))
    x, z = (it.ravel() for it in places(file["raster"]))
    assert_allclose((np.ravel(east) - origin[0]) * metres, x, rtol=0, atol=1e-3)
    assert_allclose((np.ravel(north) - origin[1]) * metres, -z, rtol=0, atol=1e-3)


def test_a_tiff_about_a_longitude_and_latitude_states_its_projection(tmp_path: Path) -> None:
    flags = ["--map-origin=-122.4,37.8", "--map-crs=EPSG:4326"]
    far = ["--set=tile.boundsMin=[9000,0,-9000]", "--set=tile.boundsMax=[9008,0,-8992]"]
    path = export(hills.FOLDER / "ground.json", tmp_path / "a.tif", *flags, *far)
    with rasterio.open(path) as image:
        to_degrees = pyproj.Transformer.from_crs(image.crs.to_wkt(), 4326, always_xy=True)
        degrees = to_degrees.transform(*image.xy(0, 0))
    centred = pyproj.Proj("+proj=tmerc +lon_0=-122.4 +lat_0=37.8 +datum=WGS84")
    assert_allclose(centred(*degrees), (9000, 9000), rtol=0, atol=1e-2)

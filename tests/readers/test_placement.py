"""A GeoTIFF lies where GDAL and PROJ say that it does."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from rasterio import Affine

from command import Json, chain, column, dump, warning_codes

Numbers = NDArray[np.float64]

UTM, SIDE = "EPSG:32632", 700
EAST, NORTH = 712_345.678, 5_334_567.891
ON_UTM = ("--map-origin", f"{EAST},{NORTH}", "--map-crs", UTM)
NORTH_UP = Affine(30, 0, EAST - 10_500.25, 0, -30, NORTH + 10_499.5)
# The points span 20 km each way.
GRID = {"countX": 41, "countY": 1, "countZ": 41, "spacing": [499.7, 1, 499.9]}
GRID |= {"origin": [-9994, 0, -9998]}


def degrees(longitude: float, latitude: float) -> Affine:
    """A grid with this in its middle."""
    return Affine(1 / 2000, 0, longitude - SIDE / 4000, 0, -1 / 3000, latitude + SIDE / 6000)


def local(longitude: float, latitude: float) -> tuple[str, float, float]:
    """The grid of a world whose origin is in degrees."""
    return f"+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84", 0, 0


# The file's system and transform, and the world's grid and its origin there.
IN_UTM = (UTM, EAST, NORTH)
TURNED = Affine.translation(EAST, NORTH) @ Affine.rotation(33) @ Affine(45, 0, -15750, 0, -41, 14e3)
PLACES: dict[str, tuple[str, Affine, tuple[str, float, float], tuple[str, ...]]] = {
    "north up": (UTM, NORTH_UP, IN_UTM, ON_UTM[:2]),
    "south up": (UTM, Affine(30, 0, EAST - 10_500, 0, 30, NORTH - 10_500), IN_UTM, ON_UTM),
    "turned": (UTM, TURNED, IN_UTM, ON_UTM),
    "degrees on a grid": ("EPSG:4326", degrees(11.854, 48.129), IN_UTM, ON_UTM),
    "degrees": ("EPSG:4326", degrees(-70, -33), local(-70, -33), ("--map-origin", "-70,-33")),
    "to 360": ("EPSG:4326", degrees(290, -33), local(-70, -33), ("--map-origin", "-70,-33")),
}


def create(path: Path, pixels: NDArray[Any], crs: str, transform: Affine) -> Any:  # noqa: ANN401
    bands, height, width = pixels.shape
    size = {"width": width, "height": height, "count": bands, "dtype": pixels.dtype}
    return rasterio.open(path, "w", driver="GTiff", crs=crs, transform=transform, **size)


def write(path: Path, pixels: NDArray[Any], crs: str, transform: Affine, **tags: str) -> Path:
    with create(path, pixels, crs, transform) as file:
        file.update_tags(**tags)
        file.write(pixels)
    return path


def graph(folder: Path, *nodes: Json) -> Path:
    images = (("sampleImage", {"path": "map.tif"} | it) for it in nodes)
    return chain(folder, ("pointGrid", GRID), *images)


def points(folder: Path, flags: tuple[str, ...], *nodes: Json) -> list[Json]:
    found: list[Json] = dump(graph(folder, *nodes), folder, *flags)["out"]["attrs"]["point"]
    return found


def zigzag(place: Numbers) -> Numbers:
    """It tells a place within a pixel more finely than an f32 of the place itself could."""
    return np.abs(place % 2 - 1)


@pytest.mark.parametrize("registration", ["Area", "Point"])
@pytest.mark.parametrize("place", PLACES)
def test_positions_agree(tmp_path: Path, place: str, registration: str) -> None:
    crs, transform, (grid, east, north), flags = PLACES[place]
    rows, columns = np.mgrid[:SIDE, :SIDE].astype("float64")
    bands = np.stack([columns, rows, zigzag(columns), zigzag(rows)]).astype("float32")
    path = write(tmp_path / "map.tif", bands, crs, transform, AREA_OR_POINT=registration)
    found = points(tmp_path, flags, {"channel": "rgba", "name": "read"})
    x, _, z = column(found, "P").astype("float64").T
    to_file = pyproj.Transformer.from_crs(grid, crs, always_xy=True)
    x, y = to_file.transform(east + x, north - z)
    x += 360 * (place == "to 360")
    with rasterio.open(path) as file:
        assert file.tags()["AREA_OR_POINT"] == registration
        expected = np.transpose(~file.transform @ (x, y)) - 0.5
    read = column(found, "read")
    assert_allclose(read[:, :2], expected, rtol=0, atol=1e-4)
    # No pixel is larger than 47 m.
    error = np.abs(read[:, 2:] - zigzag(expected)).max() * 47
    assert error < (1e-2 if crs == "EPSG:4326" else 1e-3)


@pytest.mark.parametrize("place", PLACES)
def test_a_slope_has_its_heights_and_its_normal(tmp_path: Path, place: str) -> None:
    crs, transform, (grid, east, north), flags = PLACES[place]
    rows, columns = np.mgrid[:SIDE, :SIDE] + 0.5
    to_grid = pyproj.Transformer.from_crs(crs, grid, always_xy=True)
    x, y = to_grid.transform(*(transform @ (columns, rows)))
    heights = 900 + 0.03 * (x - east) + 0.05 * (north - y)
    write(tmp_path / "map.tif", heights[None].astype("float32"), crs, transform)
    node = {"setHeight": True, "normalAttr": "normal"}
    found = points(tmp_path, flags, node)
    x, y, z = column(found, "P").T
    assert_allclose(y, 900 + 0.03 * x + 0.05 * z, rtol=0, atol=1e-3)
    normal = np.array([-0.03, 1, -0.05]) / np.linalg.norm([0.03, 1, 0.05])
    assert np.abs(column(found, "normal") - normal).max() < 1e-5
    assert warning_codes(graph(tmp_path, node), *flags) == []


@pytest.mark.parametrize(
    ("crs", "metres"), [(UTM, 1), (f"{UTM}+5773", 1), (f"{UTM}+6360", 1200 / 3937)]
)
def test_heights_are_metres_as_stored_and_scaled(tmp_path: Path, crs: str, metres: float) -> None:
    pixels = np.full((1, SIDE, SIDE), 840, "uint16")
    for scale, offset in [(1, 0), (0.25, -100)]:
        with create(tmp_path / "map.tif", pixels, crs, NORTH_UP) as file:
            file.scales, file.offsets = [scale], [offset]
            file.write(pixels)
        found = points(tmp_path, ON_UTM[:2], {"setHeight": True})
        assert_allclose(column(found, "P")[:, 1], (840 * scale + offset) * metres, rtol=1e-6)
    with pytest.raises(RuntimeError, match='set "values"'):
        points(tmp_path, ON_UTM[:2], {"setHeight": True, "boundsMax": [1, 600, 1]})


@pytest.mark.parametrize(
    ("crs", "unit", "metres"),
    [(UTM, "ft", 0.3048), (UTM, "US survey foot", 1200 / 3937), ("EPSG:2227", "metre", 1)],
)
def test_a_band_may_name_its_unit(tmp_path: Path, crs: str, unit: str, metres: float) -> None:
    node = {"setHeight": True, "outside": "mirror"}
    for name, codes in [("fathom", ["image-scale"]), (unit, [])]:
        pixels = np.full((1, 9, 9), 1000, "float32")
        with create(tmp_path / "map.tif", pixels, crs, NORTH_UP) as file:
            file.units = [name]
            file.write(pixels)
        assert warning_codes(graph(tmp_path, node), *ON_UTM[:2]) == codes
    assert_allclose(column(points(tmp_path, ON_UTM[:2], node), "P")[:, 1], 1000 * metres, rtol=1e-7)


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_a_shift_of_the_ground_never_scales_it_silently(tmp_path: Path, dtype: str) -> None:
    write(tmp_path / "map.tif", np.full((1, SIDE, SIDE), 840, dtype), UTM, NORTH_UP)
    lowered = {"setHeight": True, "boundsMin": [0, -256.1, 0]}
    found = points(tmp_path, ON_UTM, lowered | {"boundsMax": [1, -255.1, 1]})
    assert_allclose(column(found, "P")[:, 1], 583.9, rtol=1e-6)
    with pytest.raises(RuntimeError, match=r"would multiply by 257\.1"):
        points(tmp_path, ON_UTM, lowered)
    stated = graph(tmp_path, lowered | {"values": "scaled"})
    assert warning_codes(stated, *ON_UTM) == ["image-scale"]


def test_nothing_that_places_an_image_is_ignored_silently(tmp_path: Path) -> None:
    write(tmp_path / "map.tif", np.ones((1, SIDE, SIDE), "float32"), UTM, NORTH_UP)
    (tmp_path / "plain.r8").write_bytes(b"1")
    bounds, plain = {"boundsMax": [9, 1, 9]}, {"path": "plain.r8", "rawWidth": 1}
    astray = ("--map-origin", f"{EAST + 600},{NORTH}")
    cases: list[tuple[Json, tuple[str, ...], list[str]]] = [
        (bounds, (), []),
        ({}, (), ["image-placement"]),
        ({"placement": "bounds"}, (), []),
        (plain, (), []),
        (bounds, ON_UTM, ["image-placement"]),
        (bounds | {"placement": "bounds"}, ON_UTM, []),
        (bounds | {"placement": "file"}, ON_UTM, ["image-placement"]),
        (plain, ON_UTM, ["image-placement"]),
        (plain | bounds, ON_UTM, []),
        ({}, astray, ["image-outside"]),
        ({"outside": "constant"}, astray, []),
    ]
    for node, flags, codes in cases:
        assert warning_codes(graph(tmp_path, node), *flags) == codes, node
    with pytest.raises(RuntimeError, match="needs a map origin"):
        points(tmp_path, (), {"placement": "file"})
    with pytest.raises(RuntimeError, match="does not say where it lies"):
        points(tmp_path, ON_UTM, plain | {"placement": "file"})


def test_different_systems_are_refused_by_name(tmp_path: Path) -> None:
    pixels = np.ones((1, 9, 9), "float32")
    write(tmp_path / "map.tif", pixels, UTM, NORTH_UP)
    write(tmp_path / "other.tif", pixels, "EPSG:32633", NORTH_UP)
    with pytest.raises(RuntimeError, match=r"32632.*32633|32633.*32632"):
        points(tmp_path, ON_UTM[:2], {}, {"path": "other.tif"})
    forced = {"path": "other.tif", "placement": "bounds"}
    assert_array_equal(column(points(tmp_path, ON_UTM[:2], {}, forced), "density"), 1)


@pytest.mark.parametrize(("shared", "rows"), [(0, [0, 1, 2]), (1, [49, 48, 47])])
def test_a_set_of_tiles_places_itself(tmp_path: Path, shared: int, rows: list[int]) -> None:
    pixels = np.random.default_rng(3).normal(500, 30, (1, SIDE, SIDE)).astype("float32")
    write(tmp_path / "map.tif", pixels, UTM, NORTH_UP)
    for down, across in np.ndindex(3, 3):
        left, top = 255 * across, 255 * down
        tile = pixels[:, top : top + 255 + shared, left : left + 255 + shared]
        place = NORTH_UP @ Affine.translation(left, top)
        write(tmp_path / f"N{rows[down]}E{across:03}.tif", tile, UTM, place)
    node = {"setHeight": True, "normalAttr": "normal"}
    tiled = node | {"path": "N{y}E{x}.tif"}
    assert points(tmp_path, ON_UTM, tiled) == points(tmp_path, ON_UTM, node)
    write(tmp_path / f"N{rows[2]}E002.tif", tile, UTM, place @ Affine.translation(0.5, 0))
    with pytest.raises(RuntimeError, match="a fraction of a pixel off the grid"):
        points(tmp_path, ON_UTM, tiled)


def retile(folder: Path, name: Callable[[int, int], str], overlap: int = 0) -> None:
    """`map.tif`, and 3 by 3 tiles of it, of which the first and last are cut short."""
    pixels = np.random.default_rng(4).normal(500, 30, (1, SIDE, SIDE)).astype("float32")
    write(folder / "map.tif", pixels, UTM, NORTH_UP)
    cuts = [0, 150, 450, SIDE]
    for down, across in np.ndindex(3, 3):
        rows, columns = (slice(cuts[it], cuts[it + 1] + overlap) for it in (down, across))
        place = NORTH_UP @ Affine.translation(columns.start, rows.start)
        write(folder / f"{name(across, down)}.tif", pixels[:, rows, columns], UTM, place)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("{x}_{y}.tif", lambda across, down: f"{down + 1}_{across + 1}"),
        ("n{y}_w{x}.tif", lambda across, down: f"n{47 - down}_w{122 - across}"),
        ("{x}_{y}.tif", lambda across, down: f"{702_000 + 9000 * across}_{90_000 - 9000 * down}"),
        ("{x}.tif", lambda across, down: f"{3 * down + across}"),
    ],
)
def test_tiles_go_by_their_places_whatever_their_names(
    tmp_path: Path, path: str, name: Callable[[int, int], str]
) -> None:
    retile(tmp_path, name)
    bounds = {"boundsMin": [-1e4, 0, -1e4], "boundsMax": [1e4, 1, 1e4]}
    cases: list[tuple[tuple[str, ...], Json]] = [(ON_UTM, {}), ((), bounds)]
    for flags, node in cases:
        assert points(tmp_path, flags, node | {"path": path}) == points(tmp_path, flags, node)
    (tmp_path / f"{name(1, 0)}.tif").unlink()
    numbers = re.fullmatch(re.sub(r"{(.)}", r"(?P<\1>\\d+)", path), f"{name(1, 0)}.tif")
    assert numbers
    lack = f"with x {numbers['x']} and y {numbers['y']}" if "y" in path else "no data at column"
    with pytest.raises(RuntimeError, match=lack):
        points(tmp_path, ON_UTM, {"path": path})


def test_tiles_that_overlap_are_only_joined_on_request(tmp_path: Path) -> None:
    retile(tmp_path, "{}_{}".format, overlap=8)
    node = {"path": "{x}_{y}.tif", "boundsMax": [9, 1, 9]}
    with pytest.raises(RuntimeError, match=r"make no mosaic.*overlap"):
        points(tmp_path, (), node)
    assert points(tmp_path, (), node | {"tileRows": "fromTop", "tileBorders": "separate"})


def test_tiles_must_be_in_one_system_however_it_is_written(tmp_path: Path) -> None:
    pixels, node = np.ones((1, 8, 8), "float32"), {"path": "{x}.tif"}
    write(tmp_path / "0.tif", pixels, UTM, NORTH_UP)
    beside = NORTH_UP @ Affine.translation(8, 0)
    write(tmp_path / "1.tif", pixels, f"{UTM}+5773", beside)
    assert_array_equal(column(points(tmp_path, ON_UTM, node), "density"), 1)
    for crs, cause in [("EPSG:32633", "32633, but .*32632"), (f"{UTM}+6360", "heights in 0.3048")]:
        write(tmp_path / "1.tif", pixels, crs, beside)
        with pytest.raises(RuntimeError, match=cause):
            points(tmp_path, ON_UTM, node)


def world(folder: Path, space: str) -> Path:
    """Cells of 2 m that lie on `map.tif`."""
    tile = ("terrainTile", {"spacing": 0.0625})
    chain(folder, tile, ("sampleImage", {"path": "map.tif", "setHeight": True}))
    bind = {f"terrainTile.bounds{end.title()}": {"from": end} for end in ("min", "max")}
    level = {"name": "ground", "graph": "graph.json", "cellSize": 2, "generationRadius": 2}
    document = {"formatVersion": 1, "seed": 0, "map": {"origin": [0, 0]}}
    document |= {"levels": [level | {"space": space, "bind": bind}]}
    (folder / "world.json").write_text(json.dumps(document), encoding="utf-8")
    return folder / "world.json"


def ramp(folder: Path, east: float) -> None:
    """8 m of ground that rises by 1 with each column and 64 with each row."""
    pixels = np.arange(64 * 64, dtype="float32").reshape(1, 64, 64)
    write(folder / "map.tif", pixels, UTM, Affine(0.125, 0, east, 0, -0.125, 0))


def test_a_cell_far_from_the_origin_reads_the_same_ground(tmp_path: Path) -> None:
    ramp(tmp_path, 4_000_000)
    cell = dump(world(tmp_path, "cell"), tmp_path, "--cell", "2000001,1")["out"]
    x, y, z = column(cell["attrs"]["point"], "P").T
    assert len(np.unique(x)) == 33
    across, down = ((it - it.min() + 2) * 8 - 0.5 for it in (x, z))
    assert_allclose(y, across + 64 * down, atol=1e-3)


def test_a_file_that_only_moves_is_baked_again(tmp_path: Path) -> None:
    command = [os.environ.get("PCG", "pcg"), "bake", str(world(tmp_path, "world")), "--json"]
    command += ["--region", "2,2,6,4", "--out", str(tmp_path / "out")]
    cooked = []
    for east in (0, 0, 0.01):
        ramp(tmp_path, east)
        report = subprocess.run(command, capture_output=True, check=True).stdout
        cooked.append(json.loads(report)["cooked"])
    assert cooked == [2, 0, 2]

"""Sets of tiles in every format, and TIFFs too large to decode at once."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal
from PIL import Image
from rasterio.windows import Window

from command import Json, chain, column, dump
from test_images import HEIGHT, WIDTH, Writer, kinds, noise

# Each has a border in common with the next.
TILE_WIDTH, TILE_HEIGHT = 13, 7


def sample(folder: Path, grid: Json, image: Json, *flags: str) -> list[Json]:
    graph = chain(folder, ("pointGrid", grid | {"countY": 1}), ("sampleImage", image))
    points: list[Json] = dump(graph, folder, *flags)["out"]["attrs"]["point"]
    return points


@kinds
def test_tiles_are_the_whole_image(
    tmp_path: Path, name: str, dtype: str, channels: int, write: Writer
) -> None:
    pixels = noise(dtype, channels)
    write(tmp_path / name, pixels)
    for y, x in np.ndindex(3, 3):
        tile = pixels[y * (TILE_HEIGHT - 1) :, x * (TILE_WIDTH - 1) :][:TILE_HEIGHT, :TILE_WIDTH]
        write(tmp_path / f"y{y}_x{x}_{name}", tile.copy())
    grid = {"countX": 90, "countZ": 50, "spacing": [0.41, 1, 0.375]}
    image = {"boundsMax": [WIDTH - 1, 5, HEIGHT - 1], "channel": "rgba", "name": "read"}
    image |= {"normalAttr": "normal"}
    whole = image | {"path": name, "rawWidth": WIDTH, "rawHeight": HEIGHT}
    tiled = image | {"path": "y{y}_x{x}_" + name, "rawWidth": TILE_WIDTH, "rawHeight": TILE_HEIGHT}
    assert sample(tmp_path, grid, tiled) == sample(tmp_path, grid, whole)


def test_jpeg_tiles_are_read_as_each_is_alone(tmp_path: Path) -> None:
    for x in range(2):
        Image.fromarray(noise("uint8", 1)[x : x + 16, :16]).save(tmp_path / f"{x}.jpg")
    grid = {"countX": 16, "countZ": 16, "spacing": [1, 1, 1]}
    both = {"path": "{x}.jpg", "boundsMin": [-16, 0, 0], "boundsMax": [15, 1, 15]}
    second = {"path": "1.jpg", "boundsMax": [15, 1, 15]}
    nearest = {"filter": "nearest"}
    assert sample(tmp_path, grid, both | nearest) == sample(tmp_path, grid, second | nearest)


@pytest.mark.parametrize(
    ("shape", "dtype", "cause"),
    [
        ((4, 4), "uint8", "its tiles differ in size: .*1.png has 4 . 4 pixels"),
        ((8, 8), "uint16", "1.png has pixels of 1 . u16, but .*0.png has 1 . u8"),
    ],
)
def test_an_odd_tile_is_named(
    tmp_path: Path, shape: tuple[int, int], dtype: str, cause: str
) -> None:
    for x in range(3):
        pixels = np.zeros(shape, dtype) if x == 1 else np.zeros((8, 8), "uint8")
        Image.fromarray(pixels).save(tmp_path / f"{x}.png")
    with pytest.raises(RuntimeError, match=cause):
        sample(tmp_path, {}, {"path": "{x}.png"})


@pytest.mark.parametrize(
    "layout",
    [
        {"tiled": True, "compress": "deflate", "predictor": 2},
        {"tiled": True, "blockxsize": 208, "blockysize": 48, "compress": "lzw", "count": 2},
        {"tiled": True, "interleave": "band", "count": 2},
        {"blockysize": 3, "compress": "zstd", "width": 3000, "height": 900_000},
    ],
)
def test_a_tiff_of_over_4_gib_is_read_in_little_memory(tmp_path: Path, layout: Json) -> None:
    options: dict[str, Any] = {"width": 65_537, "height": 65_537, "count": 1} | layout
    options |= {"dtype": "uint16", "nodata": 0, "sparse_ok": True, "bigtiff": "yes"}
    options |= {"crs": "EPSG:32632", "transform": rasterio.Affine(1, 0, 499.5, 0, -1, 0.5)}
    # The corner that is written reaches over several blocks, and the file's last ones.
    side, bands = 700, options["count"]
    left, top = options["width"] - side, options["height"] - side
    pixels = np.random.default_rng(5).integers(1, 65_536, (bands, side, side), "uint16")
    with rasterio.open(tmp_path / "map.tif", "w", driver="GTiff", **options) as file:
        file.write(pixels, window=Window(left, top, side, side))
    grid = {"countX": 101, "countZ": 101, "spacing": [7, 1, 7], "origin": [left - 1, 0, top - 1]}
    image = {"path": "map.tif", "band": bands, "values": "stored", "noData": "fill"}
    found = sample(tmp_path, grid, image, "--map-origin", "500,0", "--max-memory", "3000000")
    expected = np.pad(pixels[-1], (1, 0))[::7, ::7]
    assert_array_equal(column(found, "density").reshape(101, 101), expected)


@pytest.mark.parametrize("kind", ["png", "r16", "exr", "tif"])
def test_our_own_bake_reads_back(tmp_path: Path, kind: str) -> None:
    heights = np.random.default_rng(2).integers(0, 65_536, (31, 31), "uint16")
    Image.fromarray(heights).save(tmp_path / "source.png")
    bounds = {"boundsMin": [-20, 0, -20], "boundsMax": [10, 1, 10]}
    source = bounds | {"path": "source.png", "setHeight": True}
    chain(tmp_path, ("terrainTile", {"spacing": 1}), ("sampleImage", source))
    bind = {f"terrainTile.bounds{end.title()}": {"from": end} for end in ("min", "max")}
    level = {"name": "ground", "graph": "graph.json", "cellSize": 10, "generationRadius": 10}
    world = {"formatVersion": 1, "seed": 0, "levels": [level | {"bind": bind}]}
    (tmp_path / "world.json").write_text(json.dumps(world), encoding="utf-8")
    command = [os.environ.get("PCG", "pcg"), "bake", "world.json", "--region=-20,-20,10,10"]
    subprocess.run([*command, "--out", "out", "--format", kind], cwd=tmp_path, check=True)
    grid = {"countX": 31, "countZ": 31, "spacing": [1, 1, 1], "origin": [-20, 0, -20]}
    image = {"path": "out/ground/{x}_{z}.out.height." + kind, "rawWidth": 11}
    # The TIFFs say where they lie.
    placing, flags = ({}, ["--map-origin", "0,0"]) if kind == "tif" else (bounds, [])
    found = column(sample(tmp_path, grid, image | placing, *flags), "density")
    assert_array_equal(np.round(found.reshape(31, 31) * 65_535), heights)

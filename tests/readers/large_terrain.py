"""Writes a terrain of 65,537² heights, as one BigTIFF and as 256 PNGs, with a world for each.

Usage: large_terrain.py FOLDER. It takes a few minutes, and a few GiB.
"""

import json
import sys
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from PIL import Image

from command import chain

TILES, SIDE = 16, 4096
WIDTH = TILES * SIDE


def heights(column: int, row: int) -> NDArray[np.uint16]:
    """One tile, with its far borders. Each octave is a product of waves along the two axes."""
    x, z = (np.arange(SIDE + 1) + it * SIDE for it in (column, row))
    lengths = 4000 / 2.1 ** np.arange(9)[:, None]
    across, down = (np.sin(it / lengths + lengths) for it in (x, z))
    relief = (down * 4 * lengths).T.astype(np.float32) @ across.astype(np.float32)
    return np.asarray(32768 + relief.round()).astype(np.uint16)


def write_world(folder: Path, name: str, path: str) -> None:
    image = {"path": path, "boundsMax": [WIDTH, 4000, WIDTH], "name": "", "setHeight": True}
    nodes = ("terrainTile", {"spacing": 16}), ("sampleImage", {**image, "normalAttr": "normal"})
    graph = chain(folder, *nodes).rename(folder / f"{name}.json")
    bind = {f"terrainTile.bounds{end.title()}": {"from": end} for end in ("min", "max")}
    level = {"name": "ground", "graph": graph.name, "cellSize": 1024, "bind": bind}
    world = {"formatVersion": 1, "seed": 1, "levels": [{**level, "generationRadius": 2048}]}
    (folder / f"{name}.world.json").write_text(json.dumps(world), encoding="utf-8")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    size = {"width": WIDTH + 1, "height": WIDTH + 1, "count": 1, "dtype": "uint16"}
    tiling = {"tiled": True, "blockxsize": 512, "blockysize": 512, "bigtiff": "yes"}
    packing = {"compress": "zstd", "zstd_level": 1, "predictor": 2}
    with rasterio.open(folder / "whole.tif", "w", **size, **tiling, **packing) as whole:
        for row, column in np.ndindex(TILES, TILES):
            tile = heights(column, row)
            Image.fromarray(tile).save(folder / f"tile_x{column}_y{row}.png", compress_level=1)
            rows, columns = (SIDE + (it == TILES - 1) for it in (row, column))
            window = ((row * SIDE, row * SIDE + rows), (column * SIDE, column * SIDE + columns))
            whole.write(tile[:rows, :columns], 1, window=window)
    write_world(folder, "tiff", "whole.tif")
    write_world(folder, "tiles", "tile_x{x}_y{y}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

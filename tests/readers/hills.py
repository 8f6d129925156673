"""The small world in `hills`, and what is known of it without baking it."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from command import Json, transforms

FOLDER = Path(__file__).with_name("hills")
TREE = f"tree={FOLDER / 'tree.obj'}"
# The corners of the tree's finest level of detail.
CORNERS = np.array([[0.0, 0, 0], [1, 0, 0], [0, 4, 0], [0, 0, 2]])


def bake(out: Path, *flags: str) -> Json:
    """Bakes 256 m square, and gives the manifest."""
    world = [str(FOLDER / "world.json"), "--region=-128,-128,128,128", "--deny-warnings"]
    command = [os.environ.get("PCG", "pcg"), "bake", *world, "--out", str(out), *flags]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    manifest: Json = json.loads((out / "manifest.json").read_text(encoding="utf-8"))
    return manifest


def height(x: NDArray[Any], z: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(40 + 12 * np.sin(x / 31) + z / 9)


def wetness(x: NDArray[Any], z: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(0.5 + x / 1024 - z / 512)


def trees(folder: Path) -> NDArray[np.float64]:
    """Every tree's matrix from a bake of dumps, cell by cell, with a column to a row."""
    cells = [it for it in bake(folder, "--format=json")["cells"] if it["instances"]]
    dumps = (json.loads((folder / it["files"][0]["path"]).read_bytes()) for it in cells)
    return np.concatenate([transforms(it["outputs"]["trees"][0]["batches"]) for it in dumps])

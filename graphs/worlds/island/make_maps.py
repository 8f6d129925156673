"""Draws the island's heightmap and forest mask beside this file. It needs numpy and pillow."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Map = NDArray[np.float64]

PIXELS = 257
METRES_PER_PIXEL = 2.0
# The heights that 0 and 1 stand for, as in the graphs. The sea is at 0.
LOWEST, HIGHEST = -20.0, 120.0

random = np.random.default_rng(11)


def noise(cells: int) -> Map:
    """Smooth values around 0, with this many bumps along a side."""
    coarse = Image.fromarray(random.uniform(-1, 1, (cells + 1, cells + 1)).astype(np.float32))
    return np.asarray(coarse.resize((PIXELS, PIXELS), Image.Resampling.BICUBIC), dtype=np.float64)


def fractal(cells: int, octaves: int) -> Map:
    total: Map = np.sum([noise(cells << it) / 2**it for it in range(octaves)], axis=0)
    return total


def ramp(values: Map, start: float, end: float) -> Map:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def heights() -> Map:
    x, z = np.meshgrid(np.linspace(-1, 1, PIXELS), np.linspace(-1, 1, PIXELS))
    inland = 0.76 - np.hypot(x, z + 0.06) + 0.15 * fractal(5, 4)
    ridges = np.sum([(1 - np.abs(noise(6 << it))) / 2.1**it for it in range(4)], axis=0) / 1.8
    massif = ramp(np.hypot(x + 0.12, z + 0.15), 0.7, 0.0) * ramp(inland, 0.0, 0.4)
    shelf = 18 * np.tanh(4 * inland) + 5 * fractal(9, 3) * ramp(inland, 0.0, 0.25)
    metres: Map = shelf + 105 * massif * ridges**2
    return metres


def forest(metres: Map) -> Map:
    """Trees want gentle ground between the beach and the tree line, and leave clearings."""
    slope = np.hypot(*np.gradient(metres, METRES_PER_PIXEL))
    habitable = ramp(metres, 2.5, 5) * ramp(metres, 62, 40) * ramp(slope, 1.1, 0.7)
    return habitable * (0.02 + 0.98 * ramp(fractal(9, 3), -0.35, 0.1))


def main() -> None:
    here, metres = Path(__file__).parent, heights()
    levels = np.clip((metres - LOWEST) / (HIGHEST - LOWEST), 0, 1)
    Image.fromarray(np.round(levels * 65535).astype(np.uint16)).save(here / "height.png")
    Image.fromarray(np.round(forest(metres) * 255).astype(np.uint8)).save(here / "forest.png")


if __name__ == "__main__":
    main()

"""Grows the heightmap beside this file by uplift and river erosion. It needs numpy and pillow."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Map = NDArray[np.float64]

# The map's side, and the heights that 0 and 1 stand for, as in relief.json. The sea is at 0.
SIDE, LOWEST, HIGHEST = 8192.0, -64.0, 960.0
STEPS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
random = np.random.default_rng(4)


def resized(values: Map, pixels: int) -> Map:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize((pixels, pixels), Image.Resampling.BICUBIC), dtype=np.float64)


def fractal(bumps: int) -> Map:
    octaves = [resized(random.uniform(-1, 1, (bumps << it,) * 2), 513) / 2**it for it in range(5)]
    return np.asarray(np.sum(octaves, axis=0))


def eroded(height: Map, uplift: Map, rounds: int) -> Map:
    """Each round the land rises, rain runs one pixel downhill, and streams cut by their size."""
    pixel, places = SIDE / len(height), np.arange(height.size).reshape(height.shape)
    below = np.stack([np.roll(places, step, (0, 1)) for step in STEPS]).reshape(8, -1)
    lengths = np.array([[np.hypot(*step)] for step in STEPS]) * pixel
    height, rise, water = height.ravel(), uplift.ravel(), np.ones(height.size)
    for _ in range(rounds):
        slopes = (height - height[below]) / lengths
        way = np.argmax(slopes * random.uniform(0.5, 1, slopes.shape), axis=0)
        outlet = below[way, places.ravel()]
        water[:] = 1 + np.bincount(outlet, water * (rise > 0), height.size)
        cut = 0.012 * water**0.45 * pixel / lengths[way, 0]
        height = (height + rise + cut * height[outlet]) / (1 + cut)
        height = np.where(rise > 0, height + (height[below].mean(axis=0) - height) * 0.02, 0)
    return height.reshape(uplift.shape)


def main() -> None:
    x, z = np.meshgrid(*[np.linspace(-1, 1, 513)] * 2)
    inland = (
        0.83
        - np.hypot(x, z * 1.04)
        + 0.13 * fractal(6) * np.clip(1.25 - np.hypot(x, z), 0, 0.5) * 2
    )
    ridge = np.exp(-(((x + z + 0.1) / 0.62) ** 2) - ((x - z - 0.42) / 0.3) ** 2)
    uplift = np.clip(inland * 6, 0, 1) * (
        0.3 + 0.16 * fractal(5) + 3 * ridge * (1 + 0.3 * fractal(9))
    )
    height = np.clip(inland, 0, 1) * 40 + fractal(20) * 3
    for pixels, rounds in [(129, 700), (257, 350), (513, 160)]:
        rise = resized(uplift, pixels) * (resized(inland, pixels) > 0)
        height = eroded(resized(height, pixels), rise, rounds)
    metres = height * (720 / height.max()) + np.clip(inland * 260, -60, 3)
    # Steps of an eighth of a metre keep the file small.
    levels = np.round((metres - LOWEST) / (HIGHEST - LOWEST) * 8191).astype(np.uint16) * 8
    Image.fromarray(levels).save(Path(__file__).parent / "height.png", optimize=True)


if __name__ == "__main__":
    main()

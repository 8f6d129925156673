"""Times Embree or pykdtree on one thread on the core of a workload, and prints a JSON report.

A run builds the library's index and answers every query. The data has the workload's size and
spread, and making it is not timed.
"""

import argparse
import json
import os
import resource
import statistics
import timeit
from collections.abc import Callable
from importlib import import_module
from typing import Any

# Both libraries count their threads as they load, so they are imported after this.
os.environ["OMP_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
numpy = import_module("numpy")

POINTS = 1_000_000
SIDE = 1000


def scatter(count: int, seed: int, height: float = 0) -> Any:
    low, high = (0, height, 0), (SIDE, height, SIDE)
    return numpy.random.default_rng(seed).uniform(low, high, (count, 3)).astype("float32")


def hills(quads: int) -> tuple[Any, Any]:
    """The vertices and triangles of rolling ground, with so many quads along a side."""
    row, column = numpy.divmod(numpy.arange((quads + 1) ** 2), quads + 1)
    x, z = column * SIDE / quads, row * SIDE / quads
    vertices = numpy.column_stack([x, 20 * numpy.sin(x / 30) * numpy.cos(z / 40), z])
    corners = numpy.flatnonzero((row < quads) & (column < quads))
    triangles = numpy.add.outer(corners, [0, quads + 1, 1, 1, quads + 1, quads + 2])
    return vertices.astype("float32"), triangles.reshape(-1, 3).astype("int32")


def drop() -> Callable[[], object]:
    """Embree casts a million rays down on to a million triangles."""
    scenes = import_module("embreex.rtcore_scene")
    meshes = import_module("embreex.mesh_construction")
    vertices, triangles = hills(707)
    origins = scatter(POINTS, seed=1, height=100)
    directions = numpy.full_like(origins, (0, -1, 0))

    def cast() -> object:
        scene = scenes.EmbreeScene()
        meshes.TriangleMesh(scene, vertices, triangles)
        return scene.run(origins, directions, query="DISTANCE")

    return cast


def relax() -> Callable[[], object]:
    """pykdtree finds each of a million points and its six nearest within 3."""
    tree, points = import_module("pykdtree.kdtree").KDTree, scatter(POINTS, seed=1)
    return lambda: tree(points).query(points, k=7, distance_upper_bound=3)


def nearest() -> Callable[[], object]:
    """pykdtree finds the nearest of 100,000 sites to each of a million points."""
    tree, points = import_module("pykdtree.kdtree").KDTree, scatter(POINTS, seed=1)
    sites = scatter(POINTS // 10, seed=2)
    return lambda: tree(sites).query(points)


def main() -> None:
    workloads = {"drop": drop, "relax": relax, "nearest": nearest}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads)
    run = workloads[parser.parse_args().workload]()
    median = statistics.median(timeit.repeat(run, number=1, repeat=5)) * 1e3
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"medianMs": median, "peakMiB": peak_mib}))


if __name__ == "__main__":
    main()

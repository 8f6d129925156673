"""Blender puts a lopsided model in the same places, whichever way a bake reaches it.

Run it with a Python that has `bpy`, and `pcg` on the PATH or in $PCG.
"""

import csv
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import hills


def drawn(name: str) -> NDArray[np.float64]:
    """The corners of every visible tetrahedron in the scene, sorted by the place of its first."""
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        mesh = instance.object.data
        if isinstance(mesh, bpy.types.Mesh) and len(mesh.polygons) == 4:
            points = np.array([instance.matrix_world @ it.co for it in mesh.vertices])
            a, b, c = points[[list(it.vertices) for it in mesh.polygons]].transpose(1, 0, 2)
            assert np.sum((a - a[0]) * np.cross(b - a[0], c - a[0])) > 0, f"{name}: inside out"
            found.append(points)
    return ordered(np.array(found))


def ordered(shapes: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(shapes[np.lexsort(shapes[:, 0].round(2).T)])


def through_usd(folder: Path) -> None:
    hills.bake(folder, "--format=usda", "--axes=blender", "--models=shared", "--asset", hills.TREE)
    bpy.ops.wm.usd_import(filepath=str(folder / "world.usda"))


def through_tables(folder: Path) -> None:
    """Blender converts the model by itself, and the table must agree with that."""
    flags = ["--format=csv", "--axes=blender", "--models=shared", "--asset", hills.TREE]
    hills.bake(folder, *flags)
    bpy.ops.import_scene.gltf(filepath=str(next(folder.glob("assets/*.glb"))))
    mesh = bpy.data.objects["tree_LOD0"].data
    for imported in list(bpy.data.objects):
        bpy.data.objects.remove(imported)
    for table in folder.glob("woods/*.csv"):
        for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines()):
            place, turn, scale = (
                [float(row[f"{name}_{axis}"]) for axis in axes]
                for name, axes in [("P", "xyz"), ("rot", "wxyz"), ("scale", "xyz")]
            )
            tree = bpy.data.objects.new("tree", mesh)
            tree.matrix_world = Matrix.LocRotScale(Vector(place), Quaternion(turn), Vector(scale))
            bpy.context.scene.collection.objects.link(tree)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The model's corners, in the order that its faces first name them.
        corners = np.hstack([hills.CORNERS[[0, 2, 1, 3]], np.ones((4, 1))])
        x, y, z, _ = (corners @ hills.trees(folder / "json")).transpose(2, 0, 1)
        expected = ordered(np.stack([x, -z, y], axis=2))
        for way in (through_usd, through_tables):
            bpy.ops.wm.read_factory_settings(use_empty=True)
            way(folder / way.__name__)
            found = drawn(way.__name__)
            # Blender reads the rotations of a USD file in half precision.
            assert_allclose(found, expected, rtol=0, atol=5e-3 if way is through_usd else 1e-4)
            print(
                f"{way.__name__}: {len(found)} trees within {np.abs(found - expected).max():.1e} m"
            )


if __name__ == "__main__":
    main()

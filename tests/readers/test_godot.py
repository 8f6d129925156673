"""`godot_parser` finds in our scenes what the dump holds."""

from pathlib import Path
from typing import Any

import godot_parser
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

import hills
from command import SCENE, column, dump, export, transforms


def nodes(scene: Any, kind: str) -> list[Any]:
    return [node for node in scene.get_nodes() if node.type == kind]


def resource(scene: Any, reference: Any) -> Any:
    return scene.find_sub_resource(id=reference.args[0])


def matrices(scene: Any, node: Any) -> NDArray[np.float64]:
    """A multimesh's instances in its node's parent, with a column to a row."""
    multimesh = resource(scene, node["multimesh"])
    rows = np.reshape(multimesh["buffer"].args, (multimesh["instance_count"], -1))[:, :12]
    own = np.zeros((len(rows), 4, 4)) + np.eye(4)
    own[:, :, :3] = rows.reshape(-1, 3, 4).transpose(0, 2, 1)
    placed = np.eye(4)
    if transform := node.get("transform"):
        placed[:3, :3], placed[3, :3] = np.reshape(transform.args[:9], (3, 3)).T, transform.args[9:]
    return own @ placed


def triangles(surface: Any) -> NDArray[np.float32]:
    data = bytes(surface["vertex_data"].args)
    positions = np.frombuffer(data, "<f4", 3 * surface["vertex_count"]).reshape(-1, 3)
    indices = np.frombuffer(bytes(surface["index_data"].args), "<u2").reshape(-1, 3)
    return np.asarray(positions[indices])


@pytest.mark.parametrize("models", ["embed", "shared", "names"])
def test_the_root_scene_leads_to_every_instance(tmp_path: Path, models: str) -> None:
    hills.bake(tmp_path, "--format=tscn", f"--models={models}")
    root = godot_parser.load(tmp_path / "world.tscn")
    paths = [it.path for it in root.get_ext_resources()]
    assert [path.split("/")[0] for path in paths] == ["near"] * 16 + ["woods"] * 8
    cells = [godot_parser.load(tmp_path / path) for path in paths[16:]]
    found = [matrices(cell, it) for cell in cells for it in nodes(cell, "MultiMeshInstance3D")]
    assert len(found) == 8
    assert_allclose(np.concatenate(found), hills.trees(tmp_path / "json"), atol=1e-4)


def test_a_shared_mesh_runs_clockwise_and_lists_its_other_pieces(tmp_path: Path) -> None:
    hills.bake(tmp_path, "--format=tscn", "--models=shared", "--asset", hills.TREE)
    (external,) = godot_parser.load(tmp_path / "woods/0_0.tscn").get_ext_resources()
    model = godot_parser.load(tmp_path / "woods" / external.path)
    mesh = model.find_section("resource")
    a, b, c = triangles(mesh["_surfaces"][0]).transpose(1, 0, 2)
    assert np.sum(a * np.cross(b, c)) / 6 == pytest.approx(-4 * 2 / 6)
    others = mesh["metadata/lods"] + mesh["metadata/colliders"]
    names = [it["resource_name"] for it in [mesh, *(resource(model, it) for it in others)]]
    assert names == ["tree_LOD0", "tree_LOD1", "UCX_tree"]


def test_awkward_names_mirrors_and_channels_come_through(tmp_path: Path) -> None:
    scene = godot_parser.load(export(SCENE, tmp_path / "a.tscn", "--asset-name=oak=res://o.tres"))
    batches, found = dump(SCENE, tmp_path)["trees"]["batches"], nodes(scene, "MultiMeshInstance3D")
    assert [it.path for it in scene.get_ext_resources()] == ["res://o.tres"]
    assert [found[0]["metadata/asset"], found[4]["metadata/asset"]] == ["res://o.tres", "9 é"]
    for batch, sides in zip(batches, zip(found[::2], found[1::2], strict=True), strict=True):
        expected = transforms([batch])
        order = np.argsort(np.linalg.det(expected) < 0, kind="stable")
        placed = np.concatenate([matrices(scene, node) for node in sides])
        assert_allclose(placed, expected[order], atol=1e-5)
        seeds = np.concatenate([node["metadata/seed"].args for node in sides])
        assert_array_equal(seeds, column(batch["channels"], "seed")[order, 0])

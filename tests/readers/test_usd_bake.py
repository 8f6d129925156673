"""USD opens a whole bake from its root layer."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pxr import Sdf, Usd, UsdGeom

import hills
from command import SCENE

NOW = Usd.TimeCode.Default()


def opened(folder: Path, *flags: str) -> Any:
    hills.bake(folder, "--format=usda", *flags)
    stage = Usd.Stage.Open(str(folder / "world.usda"))
    assert not stage.GetCompositionErrors()
    return stage


def instancers(stage: Any) -> list[Any]:
    prims = (it for it in stage.Traverse() if it.IsA(UsdGeom.PointInstancer))
    return [UsdGeom.PointInstancer(prim) for prim in prims]


def matrices(instancer: Any) -> Any:
    own = np.array(instancer.ComputeInstanceTransformsAtTime(NOW, NOW))
    return own @ np.array(instancer.ComputeLocalToWorldTransform(NOW))


def prototype(stage: Any) -> Any:
    return stage.GetPrimAtPath(instancers(stage)[0].GetPrototypesRel().GetTargets()[0])


@pytest.mark.parametrize("models", ["embed", "shared", "names"])
def test_the_root_layer_has_every_instance_and_the_ground_once(tmp_path: Path, models: str) -> None:
    stage, expected = opened(tmp_path / "usd", f"--models={models}"), hills.trees(tmp_path / "json")
    assert len(expected) > 250
    assert_allclose(np.concatenate([matrices(it) for it in instancers(stage)]), expected, atol=1e-4)
    meshes = (it.GetPath() for it in stage.Traverse() if it.IsA(UsdGeom.Mesh))
    levels = [path.GetPrefixes()[1].name for path in meshes if "ground" in str(path)]
    assert levels == ["near"] * 16


def test_a_shared_model_keeps_its_levels_of_detail_and_collider_apart(tmp_path: Path) -> None:
    stage = opened(tmp_path, "--models=shared", "--asset", hills.TREE)
    pieces = [UsdGeom.Imageable(it) for it in prototype(stage).GetChildren()]
    assert [
        (it.GetPrim().GetName(), it.ComputeVisibility(), it.ComputePurpose()) for it in pieces
    ] == [
        ("tree_LOD0", "inherited", "default"),
        ("tree_LOD1", "invisible", "default"),
        ("UCX_tree", "inherited", "guide"),
    ]
    assert len(list((tmp_path / "assets").iterdir())) == 1


def test_a_shared_model_finds_its_textures(tmp_path: Path) -> None:
    stage = opened(tmp_path, "--models=shared", f"--asset=tree={SCENE.with_name('leaves.gltf')}")
    values = (it.Get() for prim in Usd.PrimRange(prototype(stage)) for it in prim.GetAttributes())
    files = [Path(it.resolvedPath) for it in values if isinstance(it, Sdf.AssetPath)]
    assert files
    assert all(file.read_bytes().startswith(b"\x89PNG") for file in files)


def test_a_name_refers_to_a_layer_or_is_kept_as_text(tmp_path: Path) -> None:
    oak = Usd.Stage.CreateNew(str(tmp_path / "oak.usda"))
    oak.SetDefaultPrim(oak.DefinePrim("/oak", "Cone"))
    oak.Save()
    stage = opened(tmp_path / "a", f"--asset-name=tree={tmp_path / 'oak.usda'}")
    assert prototype(stage).GetTypeName() == "Cone"
    assert not instancers(stage)[0].GetExtentAttr().HasAuthoredValue()
    name = '@ "Oak"\n.usda'
    stage = opened(tmp_path / "b", f"--asset-name=tree={name}")
    assert prototype(stage).GetAssetInfo()["name"] == name


def test_the_layers_state_the_axes_and_unit_that_they_are_in(tmp_path: Path) -> None:
    stage = opened(tmp_path / "usd", "--axes=blender", "--unit=cm", "--asset", hills.TREE)
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 0.01)
    points = UsdGeom.Mesh(prototype(stage).GetPrimAtPath("tree_LOD0/mesh")).GetPointsAttr().Get()
    tip = max(np.array(points), key=np.linalg.norm)
    found = np.concatenate([np.append(tip, 1) @ matrices(it) for it in instancers(stage)])
    x, y, z, _ = (np.array([0, 4, 0, 1]) @ hills.trees(tmp_path / "json")).T
    assert_allclose(found[:, :3], 100 * np.stack([x, -z, y], axis=1), atol=1e-2)

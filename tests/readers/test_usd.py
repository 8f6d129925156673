"""USD's own library finds in our .usda files what the dump holds."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Usd, UsdGeom

from command import SCENE, Json, column, dump, export, transforms

Scene = tuple[Any, Json]


@pytest.fixture(scope="module")
def scene(tmp_path_factory: pytest.TempPathFactory) -> Scene:
    folder = tmp_path_factory.mktemp("usd")
    model = f"oak={SCENE.with_name('leaves.gltf')}"
    path = export(SCENE, folder / "scene.usda", "--asset", model)
    return Usd.Stage.Open(str(path)), dump(SCENE, folder)


def names(prims: list[Any]) -> list[str]:
    return [prim.GetMetadata("displayName") or prim.GetName() for prim in prims]


def test_the_stage_states_its_axis_units_and_outputs(scene: Scene) -> None:
    stage, outputs = scene
    assert UsdGeom.GetStageUpAxis(stage) == "Y"
    assert UsdGeom.GetStageMetersPerUnit(stage) == 1
    assert names(stage.GetDefaultPrim().GetChildren()) == list(outputs)


def test_instances_have_the_dumps_transforms_assets_and_channels(scene: Scene) -> None:
    stage, outputs = scene
    batches = outputs["trees"]["batches"]
    instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/World/trees/instances"))
    now = Usd.TimeCode.Default()
    matrices = instancer.ComputeInstanceTransformsAtTime(now, now)
    assert_allclose(np.array(matrices), transforms(batches), atol=1e-5)
    halves, floats = instancer.GetOrientationsAttr().Get(), instancer.GetOrientationsfAttr().Get()
    assert_allclose(np.array(halves), np.array(floats), atol=1e-3)

    prototypes = [stage.GetPrimAtPath(it) for it in instancer.GetPrototypesRel().GetTargets()]
    assets = [names(prototypes)[index] for index in instancer.GetProtoIndicesAttr().Get()]
    assert assets == [batch["assetId"] for batch in batches for _ in range(batch["count"])]
    assert len(prototypes[0].GetChildren()) == 2
    for channel, primvar in [("age", "age"), ("seed", "seed"), ("color", "displayColor")]:
        expected = np.concatenate([column(batch["channels"], channel) for batch in batches])
        found = UsdGeom.PrimvarsAPI(instancer).GetPrimvar(primvar).Get()
        assert_array_equal(np.array(found).reshape(expected.shape), expected)


def test_a_mesh_has_the_dumps_faces_and_attributes(scene: Scene) -> None:
    stage, outputs = scene
    place, name = next(it for it in enumerate(outputs) if "ground" in it[1])
    ground = outputs[name]
    mesh = UsdGeom.Mesh(stage.GetDefaultPrim().GetChildren()[place].GetChild("mesh"))
    assert_array_equal(mesh.GetPointsAttr().Get(), column(ground["attrs"]["point"], "P"))
    assert list(mesh.GetFaceVertexIndicesAttr().Get()) == ground["topology"]["vertexToPoint"]
    assert list(mesh.GetFaceVertexCountsAttr().Get()) == ground["topology"]["primVertexCount"]
    uvs = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st")
    assert_array_equal(uvs.Get(), column(ground["attrs"]["point"], "uv"))
    colors = mesh.GetDisplayColorPrimvar()
    assert colors.GetInterpolation() == "uniform"
    assert_array_equal(colors.Get(), column(ground["attrs"]["primitive"], "color"))


def test_curves_and_points_lie_where_the_dump_has_them(scene: Scene) -> None:
    stage, outputs = scene
    path = column(outputs["path"]["attrs"]["point"], "P")
    for parent in ["path", "tube_and_path"]:
        curves = UsdGeom.BasisCurves(stage.GetPrimAtPath(f"/World/{parent}/curves"))
        assert list(curves.GetCurveVertexCountsAttr().Get()) == [len(path)]
        assert_array_equal(curves.GetPointsAttr().Get(), path)
    cloud = outputs["cloud"]["attrs"]["point"]
    points = UsdGeom.Points(stage.GetPrimAtPath("/World/cloud/points"))
    assert_array_equal(points.GetPointsAttr().Get(), column(cloud, "P"))
    kinds = UsdGeom.PrimvarsAPI(points).GetPrimvar("kind").Get()
    assert list(kinds) == list(column(cloud, "kind").flat)


def test_empty_outputs_give_a_valid_stage(tmp_path: Path) -> None:
    path = export(SCENE, tmp_path / "empty.usda", "--output", "nothing", "--output", "nobody")
    stage = Usd.Stage.Open(str(path))
    assert names(list(stage.Traverse())) == ["World", "nothing", "nobody"]

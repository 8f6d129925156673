"""USD's own library finds in our .usda files what the dump holds."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Usd, UsdGeom, UsdShade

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


def test_instances_and_points_have_the_dumps_ids(scene: Scene) -> None:
    stage, outputs = scene
    for path, holders in [
        ("trees/instances", [batch["channels"] for batch in outputs["trees"]["batches"]]),
        ("cloud/points", [outputs["cloud"]["attrs"]["point"]]),
    ]:
        ids = stage.GetPrimAtPath(f"/World/{path}").GetAttribute("ids").Get()
        expected = [name for columns in holders for name in column(columns, "id")[:, 0]]
        assert [f"id_{it % 2**64:016x}" for it in ids] == expected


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


def test_every_extent_is_the_one_that_usd_computes(scene: Scene) -> None:
    stage, now = scene[0], Usd.TimeCode.Default()
    prims = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Boundable)]
    kinds = {prim.GetTypeName() for prim in prims}
    assert kinds == {"Mesh", "BasisCurves", "Points", "PointInstancer"}
    for prim in prims:
        if prim.IsA(UsdGeom.Points):
            # USD's own routine wants a width for each point.
            points = UsdGeom.Points(prim).GetPointsAttr().Get()
            widths = list(UsdGeom.Points(prim).GetWidthsAttr().Get()) * len(points)
            expected = UsdGeom.Points.ComputeExtent(points, widths)
        else:
            expected = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), now)
        assert_allclose(UsdGeom.Boundable(prim).GetExtentAttr().Get(), expected, atol=1e-5)


def test_a_models_material_has_its_textures_and_its_sides(tmp_path: Path) -> None:
    model = json.loads(SCENE.with_name("leaves.gltf").read_text(encoding="utf-8"))
    tiled = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}
    model["materials"][0] |= {"doubleSided": True, "alphaMode": "MASK", "normalTexture": tiled}
    (tmp_path / "leaves.gltf").write_text(json.dumps(model), encoding="utf-8")
    path = export(SCENE, tmp_path / "a.usda", "--asset", f"oak={tmp_path / 'leaves.gltf'}")
    stage = Usd.Stage.Open(str(path))
    mesh = stage.GetPrimAtPath("/World/trees/instances/Prototypes/oak/mesh")
    assert UsdGeom.Mesh(mesh).GetDoubleSidedAttr().Get()
    material, _ = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()
    surface, *_ = material.ComputeSurfaceSource()
    assert surface.GetInput("opacityThreshold").Get() == 0.5

    def source(shader: UsdShade.Shader, name: str) -> UsdShade.Shader:
        return UsdShade.Shader(shader.GetInput(name).GetConnectedSource()[0].GetPrim())

    for name, scale, uvs in [
        ("diffuseColor", (0.5, 1, 0.5, 1), [(0, 1), (1, 1), (0, 0)]),
        ("opacity", (0.5, 1, 0.5, 1), [(0, 1), (1, 1), (0, 0)]),
        ("normal", (2, 2, 2, 1), [(0, 1), (2, 1), (0, -1)]),
    ]:
        texture = source(surface, name)
        assert Path(texture.GetInput("file").Get().resolvedPath).read_bytes()[1:4] == b"PNG"
        assert texture.GetInput("scale").Get() == scale
        assert [texture.GetInput(it).Get() for it in ("wrapS", "wrapT")] == ["clamp", "repeat"]
        primvar = source(texture, "st").GetInput("varname").Get()
        assert_array_equal(UsdGeom.PrimvarsAPI(mesh).GetPrimvar(primvar).Get(), uvs)


def test_empty_outputs_give_a_valid_stage(tmp_path: Path) -> None:
    path = export(SCENE, tmp_path / "empty.usda", "--output", "nothing", "--output", "nobody")
    stage = Usd.Stage.Open(str(path))
    assert names(list(stage.Traverse())) == ["World", "nothing", "nobody"]

import runpy

import numpy as np
import pytest
from conftest import GRAPHS, ROOT

import pcg

bpy = pytest.importorskip("bpy")


def test_blender_draws_each_instance_where_the_engine_put_it(engine):
    cooked = engine.cook(pcg.Graph.load(GRAPHS / "forest.json"))
    runpy.run_path(ROOT / "bindings/python/examples/blender.py")["add"](cooked)
    batch = cooked.instances("trees")[0]
    drawn = [
        it.matrix_world @ it.object.data.vertices[3].co
        for it in bpy.context.evaluated_depsgraph_get().object_instances
        if it.is_instance and it.parent.name == f"trees.{batch.asset_id}"
    ]
    x, y, z, _ = (batch.transforms @ [0, 1.5, 0, 1]).T
    np.testing.assert_allclose(drawn, np.stack([x, -z, y], axis=1), atol=1e-3)
    faces = cooked.geometry("ground").primitives.count
    assert len(bpy.data.objects["ground"].data.polygons) == faces

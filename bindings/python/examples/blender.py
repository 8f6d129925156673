"""Cooks a graph into Blender: a mesh for each geometry, and instances for each asset.

Install the package into Blender's own Python, and then:

    blender --python blender.py -- forest.json

An asset is drawn with the object that has its name, if the file has one. Geometry Nodes place
the instances, so a million of them are still one object.
"""

import itertools
import sys
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import pcg

# The engine has y up, and Blender z.
TO_BLENDER = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], np.float32)


def mesh_of(name: str, geometry: pcg.Geometry) -> Any:
    mesh = bpy.data.meshes.new(name)
    starts, counts = geometry.primitive_starts, geometry.primitive_counts
    rows = [
        geometry.vertex_points[at : at + n].tolist() for at, n in zip(starts, counts, strict=True)
    ]
    kinds = geometry.primitives.get("primtype", ["poly"] * len(rows))
    lines = [row for row, kind in zip(rows, kinds, strict=True) if kind == "polyline"]
    faces = [row for row, kind in zip(rows, kinds, strict=True) if kind != "polyline"]
    edges = [pair for row in lines for pair in itertools.pairwise(row)]
    mesh.from_pydata((geometry.points["P"] @ TO_BLENDER[:3, :3].T).tolist(), edges, faces)
    return mesh


def model_of(batch: pcg.Batch) -> Any:
    if found := bpy.data.objects.get(batch.asset_id):
        return found
    corners = [[0, 0, 0.3], [0.26, 0, -0.15], [-0.26, 0, -0.15], [0, 1.5, 0]]
    spike = pcg.Geometry(corners, polygons=[[0, 1, 3], [1, 2, 3], [2, 0, 3], [0, 2, 1]])
    return bpy.data.objects.new(batch.asset_id, mesh_of(batch.asset_id, batch.mesh or spike))


def instancer(model: Any) -> Any:
    """A node group that puts the model at each point's `transform`."""
    group = bpy.data.node_groups.new(f"{model.name} instances", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, end = group.nodes.new("NodeGroupInput"), group.nodes.new("NodeGroupOutput")
    kinds = ["ObjectInfo", "InstanceOnPoints", "InputNamedAttribute", "SetInstanceTransform"]
    source, spawn, matrix, place = (group.nodes.new(f"GeometryNode{it}") for it in kinds)
    source.inputs["Object"].default_value = model
    matrix.data_type = "FLOAT4X4"
    matrix.inputs["Name"].default_value = "transform"
    group.links.new(start.outputs[0], spawn.inputs["Points"])
    group.links.new(source.outputs["Geometry"], spawn.inputs["Instance"])
    group.links.new(spawn.outputs[0], place.inputs["Instances"])
    group.links.new(matrix.outputs["Attribute"], place.inputs["Transform"])
    group.links.new(place.outputs[0], end.inputs[0])
    return group


def add_object(name: str, mesh: Any) -> Any:
    made = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(made)
    return made


def add_instances(name: str, batch: pcg.Batch) -> None:
    matrices: NDArray[np.float32] = TO_BLENDER @ batch.transforms @ TO_BLENDER.T
    points = bpy.data.meshes.new(name)
    points.vertices.add(len(batch))
    points.vertices.foreach_set("co", matrices[:, :3, 3].ravel())
    stored = points.attributes.new("transform", "FLOAT4X4", "POINT")
    stored.data.foreach_set("value", matrices.transpose(0, 2, 1).ravel())
    add_object(name, points).modifiers.new("pcg", "NODES").node_group = instancer(model_of(batch))


def add(cooked: pcg.Cooked) -> None:
    items = [(name, item) for name, items in cooked.outputs.items() for item in items]
    batches = [(n, it) for n, i in items if isinstance(i, pcg.Instances) for it in i.batches]
    models = {batch.asset_id for _, batch in batches if batch.mesh}
    for name, batch in batches:
        add_instances(f"{name}.{batch.asset_id}", batch)
    for name, item in items:
        if isinstance(item, pcg.Geometry) and name not in models:
            add_object(name, mesh_of(name, item))


if __name__ == "__main__":
    add(pcg.Engine().cook(pcg.Graph.load(sys.argv[-1])))

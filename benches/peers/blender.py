"""Times Blender's Geometry Nodes on the scatter workload, and prints a JSON report.

A million random points get a density from four octaves of noise, are culled by it, and become
instances. The noise and the draws are Blender's, so the work is the same and the bytes are not.
"""

import json
import resource
import statistics
import time
from typing import Any

import bpy  # type: ignore[import-not-found]

TREE = bpy.data.node_groups.new("workload", "GeometryNodeTree")


def node(kind: str, data_type: str | None = None, **inputs: Any) -> Any:
    """Adds a node. Each input is a value, or another node's output to link."""
    added = TREE.nodes.new(kind)
    if data_type:
        added.data_type = data_type
    for name, source in inputs.items():
        if isinstance(source, bpy.types.NodeSocket):
            TREE.links.new(source, added.inputs[name])
        else:
            added.inputs[name].default_value = source
    return added


def main() -> None:
    TREE.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    place = node("FunctionNodeRandomValue", "FLOAT_VECTOR", Max=(100, 100, 0))
    flow = node("GeometryNodePoints", Count=1_000_000, Position=place.outputs["Value"]).outputs[0]
    # Detail counts the octaves after the first.
    noise = node("ShaderNodeTexNoise", Scale=0.03, Detail=3).outputs[0]
    stored = node("GeometryNodeStoreNamedAttribute", Geometry=flow, Name="density", Value=noise)
    density = node("GeometryNodeInputNamedAttribute", Name="density").outputs["Attribute"]
    culled = node("FunctionNodeRandomValue", "BOOLEAN", Probability=density).outputs["Value"]
    kept = node("GeometryNodeDeleteGeometry", Geometry=stored.outputs[0], Selection=culled)
    cube = node("GeometryNodeMeshCube").outputs[0]
    spawned = node("GeometryNodeInstanceOnPoints", Points=kept.outputs[0], Instance=cube)
    node("NodeGroupOutput", Geometry=spawned.outputs[0])
    bpy.data.objects["Cube"].modifiers.new("workload", "NODES").node_group = TREE

    def evaluate(seed: int) -> float:
        place.inputs["Seed"].default_value = seed
        began = time.perf_counter()
        bpy.context.evaluated_depsgraph_get()
        return (time.perf_counter() - began) * 1e3

    evaluate(1)
    median = statistics.median(evaluate(seed) for seed in range(2, 9))
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"medianMs": median, "peakMiB": peak_mib}))


if __name__ == "__main__":
    main()

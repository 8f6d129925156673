"""Running `pcg`, and reading its JSON dump."""

import itertools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SCENE = Path(__file__).with_name("scene.json")

Json = dict[str, Any]


def export(graph: Path, out: Path, *flags: str) -> Path:
    command = [os.environ.get("PCG", "pcg"), "export", str(graph), "--out", str(out), *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"exit {result.returncode}: {result.stderr}")
    return out


def warning_codes(graph: Path, *flags: str) -> list[str]:
    command = [os.environ.get("PCG", "pcg"), "cook", str(graph), "--json", *flags]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [warning["code"] for warning in report.get("warnings", [])]


def dump(graph: Path, folder: Path, *flags: str) -> Json:
    """The first item of each output."""
    text = export(graph, folder / "dump.json", *flags).read_text(encoding="utf-8")
    return {name: items[0] for name, items in json.loads(text)["outputs"].items()}


def chain(folder: Path, *nodes: tuple[str, Json]) -> Path:
    """A graph file of nodes in a row. The last is output `out`.

    A node's id is its type, and after the first of that type also its place.
    """
    kinds = [kind for kind, _ in nodes]
    ids = [f"{kind}{at}" if kind in kinds[:at] else kind for at, kind in enumerate(kinds)]
    graph = {
        "formatVersion": 1,
        "seed": 1,
        "nodes": [
            {"id": name, "type": kind, "params": params}
            for name, (kind, params) in zip(ids, nodes, strict=True)
        ],
        "connections": [
            {"from": [source, "out"], "to": [target, "in"]}
            for source, target in itertools.pairwise(ids)
        ],
        "outputs": [{"id": ids[-1], "pin": "out", "name": "out"}],
    }
    path = folder / "graph.json"
    path.write_text(json.dumps(graph), encoding="utf-8")
    return path


def column(columns: list[Json], name: str) -> NDArray[Any]:
    """A column of the dump, with a row for each element."""
    (found,) = (it for it in columns if it["name"] == name)
    types = {"f32": "float32", "i32": "int32", "u32": "uint32", "bool": "bool", "string": "object"}
    dtype = "object" if found["type"] == "id" else types[found["type"]]
    return np.array(found["data"], dtype=dtype).reshape(-1, found["tupleSize"])


def transforms(batches: list[Json]) -> NDArray[np.float64]:
    """Every instance's matrix, with a column to a row as USD has them."""
    return np.concatenate([np.reshape(batch["transforms"], (-1, 4, 4)) for batch in batches])

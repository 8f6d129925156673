"""pyarrow finds in our tables what the dump holds, and we read the tables that it writes."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

from command import SCENE, chain, column, dump, export, transforms

formats = pytest.mark.parametrize("extension", ["parquet", "csv"])


def table(folder: Path, name: str, extension: str) -> dict[str, list[Any]]:
    path = export(SCENE, folder / f"table.{extension}", "--table", name)
    if extension == "csv":
        return dict(pyarrow.csv.read_csv(path).to_pydict())
    return dict(pyarrow.parquet.read_table(path).to_pydict())


def tuples(columns: dict[str, list[Any]], name: str, width: int) -> NDArray[Any]:
    keys = [name] if width == 1 else [f"{name}_{axis}" for axis in "xyzw"[:width]]
    return np.array([columns[key] for key in keys]).T


@formats
def test_points_have_every_attribute_to_the_bit(tmp_path: Path, extension: str) -> None:
    attributes = dump(SCENE, tmp_path)["cloud"]["attrs"]["point"]
    columns = table(tmp_path, "cloud", extension)
    assert len(columns) == sum(attribute["tupleSize"] for attribute in attributes)
    for attribute in attributes:
        expected = column(attributes, attribute["name"])
        found = tuples(columns, attribute["name"], attribute["tupleSize"])
        assert_array_equal(found.astype(expected.dtype), expected)


@formats
def test_instances_have_the_dumps_transforms(tmp_path: Path, extension: str) -> None:
    batches = dump(SCENE, tmp_path)["trees"]["batches"]
    columns = table(tmp_path, "trees.instances", extension)
    assert columns["assetId"] == [it["assetId"] for it in batches for _ in range(it["count"])]
    assert columns["seed"] == [seed for it in batches for seed in column(it["channels"], "seed")]
    matrices, rotations = transforms(batches), tuples(columns, "rot", 4)
    assert_allclose(tuples(columns, "P", 3), matrices[:, 3, :3], atol=1e-5)
    for axis, unit in enumerate(np.eye(3)):
        twice = 2 * np.cross(rotations[:, :3], unit)
        turned = unit + rotations[:, 3:] * twice + np.cross(rotations[:, :3], twice)
        scaled = turned * tuples(columns, "scale", 3)[:, axis : axis + 1]
        assert_allclose(scaled, matrices[:, axis, :3], atol=1e-5)


@formats
def test_topology_has_tables_of_its_own(tmp_path: Path, extension: str) -> None:
    topology = dump(SCENE, tmp_path)["tube and path"]["topology"]
    vertices = table(tmp_path, "tube and path.vertices", extension)
    primitives = table(tmp_path, "tube and path.primitives", extension)
    assert vertices["point"] == topology["vertexToPoint"]
    assert primitives["vertexCount"] == topology["primVertexCount"]


@formats
@pytest.mark.parametrize("output", ["nothing", "nobody"])
def test_an_empty_table_keeps_its_columns(tmp_path: Path, output: str, extension: str) -> None:
    assert table(tmp_path, output, extension)["P_x"] == []


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "zstd", "lz4"])
def test_pyarrows_parquet_becomes_points(tmp_path: Path, compression: str) -> None:
    columns = {
        "X": [1.5, -2.0],
        "Z": [3, 4],
        "species": pa.array(["oak", "fir"]).dictionary_encode(),
        "age": [7, None],
        "alive": [True, False],
        "id": [2**40, 1],
        "wind": [[1.0, 2.0], [3.0, 4.0]],
        "color": [{"r": 0.5, "g": 0.25, "b": 0.0}] * 2,
    }
    path = tmp_path / "trees.parquet"
    pyarrow.parquet.write_table(pa.table(columns), path, compression=compression)
    graph = chain(tmp_path, ("dataInput", {}))
    points = dump(graph, tmp_path, "--input", f"dataInput={path}")["out"]["attrs"]["point"]
    expected = {
        "P": [[1.5, 0, 3], [-2, 0, 4]],
        "species": [["oak"], ["fir"]],
        "age": [[7], [0]],
        "alive": [[True], [False]],
        "id": [[str(2**40)], ["1"]],
        "wind": [[1, 2], [3, 4]],
        "color": [[0.5, 0.25, 0, 1]] * 2,
    }
    assert {name: column(points, name).tolist() for name in expected} == expected

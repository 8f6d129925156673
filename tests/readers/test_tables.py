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

from command import SCENE, Json, chain, column, dump, export, transforms, warning_codes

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
    assert columns["id"] == [name for it in batches for name in column(it["channels"], "id")[:, 0]]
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


def read(folder: Path, table: Any, **options: Any) -> list[Json]:  # noqa: ANN401
    """The point attributes that a Parquet file of this table gives."""
    pyarrow.parquet.write_table(table, folder / "in.parquet", **options)
    flags = ["--input", f"dataInput={folder / 'in.parquet'}"]
    return list(dump(chain(folder, ("dataInput", {})), folder, *flags)["out"]["attrs"]["point"])


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_nested_columns_keep_their_rows(tmp_path: Path, version: str) -> None:
    columns = {
        "pos": [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]],
        "w": [None, [1, None, 3], [4, 5]],
        "legs": [[{"len": [1.5]}], [], [None, {"len": [2.5]}]],
        "tags": pa.array([[("a", 1)], None, []], pa.map_(pa.string(), pa.int32())),
        "day": pa.array([0, None, 1], pa.date32()),
    }
    points = read(tmp_path, pa.table(columns), row_group_size=2, data_page_version=version)
    assert {it["name"]: column(points, it["name"]).tolist() for it in points[8:]} == {
        "day": [["1970-01-01"], [""], ["1970-01-02"]],
        "legs_0_len_0": [[1.5], [0], [0]],
        "tags": [['{"a" -> 1}'], [""], ["{}"]],
        "w": [[0, 0, 0], [1, 0, 3], [4, 5, 0]],
        "legs_1_len_0": [[0], [0], [2.5]],
    }
    assert column(points, "P").tolist() == columns["pos"]


def test_standard_columns_keep_their_types(tmp_path: Path) -> None:
    place = {"x": [0, 1, 2], "z": ["5", "6", "7.5"]}
    columns = {"scale": ["2", "NA", None], "density": [0.5, float("nan"), None]}
    points = read(tmp_path, pa.table(place | columns | {"country": ["NA", "1", None]}))
    assert column(points, "P")[:, 2].tolist() == [5, 6, 7.5]
    assert column(points, "scale")[:, 0].tolist() == [2, 1, 1]
    assert column(points, "density").ravel().tolist() == [0.5, 1, 1]
    assert column(points, "country").ravel().tolist() == ["NA", "1", ""]
    with pytest.raises(RuntimeError, match=r'row 2: column "scale" needs a number .* not "big"'):
        read(tmp_path, pa.table(place | {"scale": ["2", "big", "3"]}))
    with pytest.raises(RuntimeError, match='row 3: column "seed" needs a whole number'):
        read(tmp_path, pa.table(place | {"seed": [1, 2, 2**40]}))


def test_geoparquet_is_told_from_a_scene(tmp_path: Path) -> None:
    table = pa.table({"shape": [b"\x01"]}, metadata={"geo": "{}"})
    with pytest.raises(RuntimeError, match="map coordinates, as in its GeoParquet geometry"):
        read(tmp_path, table)
    read(tmp_path, table.append_column("x", [[1]]).append_column("z", [[2]]))
    flags = ["--input", f"dataInput={tmp_path / 'in.parquet'}"]
    assert warning_codes(tmp_path / "graph.json", *flags) == ["map-coordinates"]


@pytest.mark.parametrize(
    "bomb",
    [["a" * 10**7], [[0] * 10**6], pa.DictionaryArray.from_arrays([0] * 1000, ["a" * 10**4])],
)
def test_a_small_file_of_much_data_meets_the_limits(tmp_path: Path, bomb: Any) -> None:  # noqa: ANN401
    path, zeros = tmp_path / "in.parquet", [0] * len(bomb)
    table = pa.table({"x": zeros, "z": zeros, "bomb": bomb})
    pyarrow.parquet.write_table(table, path, compression="zstd", write_statistics=False)
    flags = ["--input", f"dataInput={path}", "--max-bytes", "1000000"]
    with pytest.raises(RuntimeError, match="in.parquet: .* bytes is over the limit"):
        dump(chain(tmp_path, ("dataInput", {})), tmp_path, *flags)


def test_a_damaged_file_gets_only_our_error(tmp_path: Path) -> None:
    read(tmp_path, pa.table({"x": [1.5, 2], "z": [3, None], "w": [["a"], []]}).slice(0, 1))
    path, refusals = tmp_path / "in.parquet", []
    whole = path.read_bytes()
    for place in range(4, 400, 3):
        path.write_bytes(whole[:place] + b"\x7f" + whole[place + 1 :])
        try:
            dump(tmp_path / "graph.json", tmp_path, "--input", f"dataInput={path}")
        except RuntimeError as error:
            refusals.append(str(error))
    assert refusals
    assert all(it.startswith("exit 1: error") and "panicked" not in it for it in refusals)

"""GDAL and geopandas write map data, and `pcg` puts it where PROJ does."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from command import Json, chain, column, dump, transforms, warning_codes

ORIGIN = (500_000.0, 5_400_000.0)
AT_ORIGIN = ("--map-origin", "500000,5400000")
# Metres east and north, over 20 km.
OFFSETS = np.random.default_rng(1).uniform(-10_000, 10_000, (200, 2))

WRITERS: dict[str, Callable[[Any, Path], object]] = {
    "gdal.geojson": lambda frame, path: frame.to_file(path),
    "wkt.csv": lambda frame, path: frame.to_file(path, GEOMETRY="AS_WKT"),
    "wkb.parquet": lambda frame, path: frame.to_parquet(path, write_covering_bbox=True),
    "arrow.parquet": lambda frame, path: frame.to_parquet(path, geometry_encoding="geoarrow"),
}

PARCEL = shapely.Polygon(
    [(0, 0), (0, 100), (100, 100), (100, 0)], [[(20, 20), (80, 20), (80, 80), (20, 80)]]
)
# Each with the vertices of its primitives.
SHAPES = {
    "point": (shapely.Point(1, 2, 3), []),
    "points": (shapely.MultiPoint([(1, 2), (3, 4)]), []),
    "line": (shapely.LineString([(at, at % 7, 1) for at in range(2000)]), [2000]),
    "lines": (shapely.MultiLineString([[(0, 0), (1, 1)], [(2, 2), (3, 3), (4, 5)]]), [2, 3]),
    "polygon": (PARCEL, [5, 5]),
    "polygons": (shapely.MultiPolygon([PARCEL, shapely.box(200, 0, 210, 10)]), [5, 5, 5]),
}


def at_site(shapes: list[Any], **properties: list[Any]) -> gpd.GeoDataFrame:
    placed = gpd.GeoSeries(shapes, crs=32633).translate(*ORIGIN)
    return gpd.GeoDataFrame(properties, geometry=placed)


def read(path: Path, *flags: str) -> Json:
    graph = chain(path.parent, ("dataInput", {"path": path.name}))
    item: Json = dump(graph, path.parent, *flags)["out"]
    return item


def worst_error(item: Json, metres: NDArray[np.float64]) -> float:
    """`metres` are east and north of the origin."""
    found = column(item["attrs"]["point"], "P").astype(np.float64)[:, [0, 2]] * [1, -1]
    return float(np.linalg.norm(found - metres, axis=1).max())


@pytest.mark.parametrize("name", [*WRITERS, "xyz.csv"])
def test_projected_points_agree_to_a_millimetre(tmp_path: Path, name: str) -> None:
    heights = np.linspace(300, 400, len(OFFSETS))
    kinds = ["oak", "épicéa"] * 100
    frame = at_site(list(shapely.points(*OFFSETS.T, heights)), kind=kinds, age=list(range(200)))
    if name in WRITERS:
        WRITERS[name](frame, tmp_path / name)
    else:
        frame.to_file(tmp_path / name, layer_options={"GEOMETRY": "AS_XYZ"})
    item = read(tmp_path / name, *AT_ORIGIN)
    assert worst_error(item, OFFSETS) < 1e-3
    assert np.abs(column(item["attrs"]["point"], "P")[:, 1] - heights).max() < 1e-3
    assert column(item["attrs"]["point"], "kind").ravel().tolist() == kinds
    assert column(item["attrs"]["point"], "age").ravel().tolist() == list(range(200))
    assert [it["name"] for it in item["attrs"]["point"]][8:] == ["kind", "age"]


@pytest.mark.parametrize("place", [(11.5, 48.1), (-70.65, -33.45), (179.99, -16.8), (15.6, 78.2)])
def test_degrees_agree_to_a_centimetre(tmp_path: Path, place: tuple[float, float]) -> None:
    local = f"+proj=tmerc +lon_0={place[0]} +lat_0={place[1]} +k=1 +datum=WGS84"
    frame = gpd.GeoDataFrame(geometry=shapely.points(OFFSETS), crs=local).to_crs(4326)
    for name, write in WRITERS.items():
        write(frame, tmp_path / name)
        item = read(tmp_path / name, "--map-origin", f"{place[0]},{place[1]}")
        assert worst_error(item, OFFSETS) < 1e-2, name


def grid_site(crs: CRS) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """An origin amid the area of a grid, places about it in its units, and those units."""
    assert crs.area_of_use is not None
    west, south, east, north = crs.area_of_use.bounds
    east += 360 * (east < west)
    to_grid = Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True)
    origin = np.round(to_grid.transform((west + 2 * east) / 3, (south + 2 * north) / 3))
    unit = crs.axis_info[0].unit_conversion_factor
    return origin, origin + OFFSETS / unit, unit


GRIDS = [32633, 7855, 2193, 2154, 2263, 3395, 3857, 5070, 3035, 28992, 3413, 3031, 2056, 27700]


@pytest.mark.parametrize("form", ["code", "WKT1_ESRI", "WKT1_GDAL", "WKT2_2019", "PROJJSON"])
@pytest.mark.parametrize("code", GRIDS)
def test_degrees_are_projected_into_a_grid(tmp_path: Path, code: int, form: str) -> None:
    crs = CRS.from_epsg(code)
    origin, places, _ = grid_site(crs)
    frame = gpd.GeoDataFrame(geometry=shapely.points(places), crs=crs).to_crs(crs.geodetic_crs)
    frame.to_parquet(tmp_path / "in.parquet")
    # Without its code, a system is known by its parameters alone.
    described = {key: value for key, value in crs.to_json_dict().items() if key != "id"}
    text = {"code": f"EPSG:{code}", "PROJJSON": json.dumps(described)}.get(form)
    flags = ["--map-origin", f"{origin[0]},{origin[1]}"]
    flags += ["--map-crs", text or CRS.from_json_dict(described).to_wkt(form)]
    if form == "WKT1_ESRI" and code in (28992, 2056, 27700):
        with pytest.raises(RuntimeError, match="no shift is known"):
            read(tmp_path / "in.parquet", *flags)
    else:
        assert worst_error(read(tmp_path / "in.parquet", *flags), OFFSETS) < 1e-2


@pytest.mark.parametrize("crs", ["EPSG:2263", "EPSG:5514", "EPSG:7415", "ESRI:102003"])
def test_any_stated_grid_is_read_in_metres(tmp_path: Path, crs: str) -> None:
    origin, places, unit = grid_site(CRS(crs).to_2d())
    points = shapely.points(*places.T, np.full(len(places), 100))
    gpd.GeoDataFrame(geometry=points, crs=crs).to_parquet(tmp_path / "in.parquet")
    flags = ["--map-origin", f"{origin[0]},{origin[1]}"]
    item = read(tmp_path / "in.parquet", *flags)
    assert worst_error(item, OFFSETS) < 1e-3
    assert column(item["attrs"]["point"], "P")[0, 1] == pytest.approx(100 * unit)
    assert warning_codes(tmp_path / "graph.json", *flags) == []


@pytest.mark.parametrize("kind", SHAPES)
def test_every_format_gives_the_same_shapes(tmp_path: Path, kind: str) -> None:
    shape, counts = SHAPES[kind]
    frame = at_site([shape, None, shape], name=["a", "b", "c"], width=[1.5, 2.5, None])
    items = []
    for name, write in WRITERS.items():
        write(frame, tmp_path / name)
        items.append(read(tmp_path / name, *AT_ORIGIN))
    assert all(item == items[0] for item in items)
    assert items[0].get("topology", {}).get("primVertexCount", []) == counts * 2
    names = column(items[0]["attrs"]["primitive" if counts else "point"], "name").ravel().tolist()
    assert names == ["a"] * (len(names) // 2) + ["c"] * (len(names) // 2)
    found = {(x, -z, y) for x, y, z in column(items[0]["attrs"]["point"], "P").tolist()}
    expected = np.nan_to_num(shapely.get_coordinates(shape, include_z=True))
    assert found == {tuple(place) for place in expected.tolist()}


def test_geoparquet_without_a_system_and_with_measures(tmp_path: Path) -> None:
    def write(wkt: str, **described: object) -> Path:
        columns = {"shape": {"encoding": "WKB", **described}}
        geo = json.dumps({"primary_column": "shape", "columns": columns})
        shapes = [shapely.to_wkb(shapely.from_wkt(wkt), flavor="iso", output_dimension=4)]
        pq.write_table(pa.table({"shape": shapes}, metadata={"geo": geo}), tmp_path / "in.parquet")
        return tmp_path / "in.parquet"

    def first(item: Json) -> list[float]:
        return [float(it) for it in column(item["attrs"]["point"], "P")[0]]

    assert first(read(write("POINT M (3 4 9)", crs=None), "--map-origin", "0,0")) == [3, 0, -4]
    assert first(read(write("POINT ZM (3 4 5 9)"), "--map-origin", "3,4")) == [0, 5, 0]
    with pytest.raises(RuntimeError, match=r"longitude and latitude \(EPSG:4326\)"):
        read(write("POINT (3 4)"), *AT_ORIGIN)


def test_parquets_own_geometry_type_is_read(tmp_path: Path) -> None:
    class Wkb(pa.ExtensionType):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__(pa.binary(), "geoarrow.wkb")

        def __arrow_ext_serialize__(self) -> bytes:
            return json.dumps({"crs": CRS(32633).to_json_dict()}).encode()

        @classmethod
        def __arrow_ext_deserialize__(cls, *_: object) -> "Wkb":
            return cls()

    shapes = Wkb().wrap_array(pa.array(list(shapely.to_wkb(shapely.points(OFFSETS + ORIGIN)))))
    pq.write_table(pa.table({"where": shapes}), tmp_path / "in.parquet", store_schema=False)
    assert worst_error(read(tmp_path / "in.parquet", *AT_ORIGIN), OFFSETS) < 1e-3
    with pytest.raises(RuntimeError, match="in EPSG:32633, but the map origin is in EPSG:32632"):
        read(tmp_path / "in.parquet", *AT_ORIGIN, "--map-crs", "EPSG:32632")


def test_features_drive_a_scene(tmp_path: Path) -> None:
    def run(frame: gpd.GeoDataFrame, *nodes: tuple[str, Json]) -> Json:
        frame.to_file(tmp_path / "in.geojson")
        graph = chain(tmp_path, ("dataInput", {"path": "in.geojson"}), *nodes)
        if nodes[-1][0] == "spawnInstances":
            graph.write_text(graph.read_text().replace('"pin": "out"', '"pin": "instances"'))
        assert warning_codes(graph, *AT_ORIGIN) == []
        item: Json = dump(graph, tmp_path, *AT_ORIGIN)["out"]
        return item

    shapes = [shapely.box(-50, 0, -10, 40), PARCEL, shapely.box(200, 0, 260, 90, ccw=False)]
    woods = {"attribute": "use", "comparison": "eq", "stringValue": "wood"}
    trees = run(
        at_site(shapes, use=["field", "wood", "wood"], kind=["wheat", "oak", "ash"]),
        ("filterPrimitivesByAttribute", woods),
        ("extrudePolygon", {"distance": 0, "caps": "top", "sides": False}),
        ("surfaceSample", {"count": 500}),
        ("spawnInstances", {"assetAttr": "kind"}),
    )
    batches = {batch["assetId"]: transforms([batch]) for batch in trees["batches"]}
    assert sorted(batches) == ["ash", "oak"]
    for kind, area in [("oak", PARCEL), ("ash", shapes[2])]:
        assert shapely.intersects_xy(area, batches[kind][:, 3, 0], -batches[kind][:, 3, 2]).all()

    lines = [shapely.LineString([(0, 0), (50, 0)]), shapely.LineString([(0, 30), (50, 30)])]
    roads = run(
        at_site(lines, width=[4.0, 10.0]),
        ("promoteAttribute", {"name": "width", "from": "primitive", "to": "point"}),
        ("sweepProfile", {"profile": "ribbon", "width": "@width"}),
    )
    assert set(column(roads["attrs"]["point"], "P")[:, 2].tolist()) == {2, -2, -25, -35}


@pytest.mark.parametrize(
    "properties", [{"x": [7.0], "z": [8.0]}, {"op": ["remove"]}, {"rot": [[1, 2, 3]]}]
)
def test_no_property_hides_a_geometry_column(tmp_path: Path, properties: Json) -> None:
    at_site([shapely.Point(1, 2)], **properties).to_parquet(tmp_path / "a.geoparquet")
    item = read(tmp_path / "a.geoparquet", *AT_ORIGIN)
    assert column(item["attrs"]["point"], "P").tolist() == [[1, 0, -2]]

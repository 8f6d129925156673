import gc
import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import FIXTURES, GRAPHS
from numpy.testing import assert_array_equal

import pcg


def passed_through(engine, items):
    graph = pcg.Graph()
    graph.add_output("out", graph.add("dataInput", id="in"))
    graph.set_input("in", items)
    return engine.cook(graph)


def test_the_command_prints_the_same_digest_and_can_start_itself(engine, tmp_path):
    def command(*words):
        run = [sys.executable, "-m", "pcg", *words]
        return subprocess.run(run, check=False, cwd=tmp_path, capture_output=True, text=True)

    path = GRAPHS / "forest.json"
    assert command("hash", path).stdout.strip() == engine.cook(pcg.Graph.load(path)).digest()
    assert command("bench", path, "--runs=1", "--sweep=threads=1,2").returncode == 0
    assert (command("cook", "missing.json").returncode, command("coko").returncode) == (1, 2)


def test_results_are_read_only_views_that_outlive_their_cook(engine, camp):
    camp.set_image("ground.r8", np.array([[1, 2], [3, 4]], np.uint8))
    camp["grow.value"] = (2, 3, 4)
    cooked = engine.cook(camp)
    views = [cooked.instances("tents")[0].transforms for _ in range(2)]
    heights = [cooked.instances("tents")[0].pose.components("P")[1] for _ in range(2)]
    assert np.shares_memory(*views) and np.shares_memory(*heights)
    del cooked
    gc.collect()
    engine.cook(pcg.Graph.load(GRAPHS / "forest.json"))
    assert_array_equal(views[0][0], [[2, 0, 0, 10], [0, 3, 0, 4], [0, 0, 4, 20], [0, 0, 0, 1]])
    assert_array_equal(heights[0], [4, 1])
    with pytest.raises(ValueError):
        views[0].flags.writeable = True


def test_arrays_of_any_layout_come_back_as_they_went_in(engine):
    positions = np.asfortranarray(np.arange(15).reshape(5, 3))
    points = {
        "pair": np.arange(20, dtype=">i8").reshape(5, 4)[::-1, ::2],
        "open": [True, False, True, True, False],
        "kind": ["a", "été", "", "a", "b"],
        "big": np.full(5, 2**32 - 1, np.uint64),
        "half": np.linspace(0, 1, 5, dtype=np.float16),
    }
    given = pcg.Geometry(
        positions,
        polygons=[[0, 1, 2], [1, 2, 3, 4]],
        points=points,
        primitives={"floor": [3, -1]},
        standard_attributes=True,
        tags=["roof"],
    )
    back = passed_through(engine, given).geometry("out")
    for name, values in {"P": positions, "scale": np.ones((5, 3)), **points}.items():
        assert_array_equal(back.points[name], values)
    assert (back.tags, list(back.primitive_counts)) == (["roof"], [3, 4])
    assert list(back.primitives["floor"]) == [3, -1] and back.points.get("gone") is None
    assert passed_through(engine, pcg.Geometry([])).geometry("out").points["P"].shape == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"positions": np.zeros((3, 2))}, r"shape \(n, 3\)"),
        ({"polygons": [[0, 1, -1]]}, "from 0"),
        ({"polygons": [[0, 1, 1.5]]}, "integers"),
        ({"polygons": [[0, 1, 7]]}, "7"),
        ({"polygons": [0, 1, 2]}, "list of point indices"),
        ({"points": {"few": [1.0]}}, "1 values, not 3"),
        ({"points": {"wide": [0, 1, 2**40]}}, "must be from"),
        ({"points": {"odd": [None, "a", 1]}}, "one string each"),
    ],
)
def test_a_wrong_array_is_refused(arguments, words):
    with pytest.raises(pcg.Error, match=words):
        pcg.Geometry(**{"positions": np.eye(3), **arguments})


def test_what_would_silently_do_nothing_is_refused(engine, camp):
    with pytest.raises(pcg.Error, match="ground.r8"):
        camp.set_image("ground.png", np.eye(2))
    with pytest.raises(pcg.Error, match="masked"):
        camp.set_image("ground.r8", np.ma.masked_equal(np.eye(2, dtype=np.uint8), 0))
    heights = {"height": np.ma.masked_equal([1.0, -9999, 3], -9999)}
    cooked = passed_through(engine, pcg.Geometry(np.eye(3), points=heights))
    assert_array_equal(cooked.geometry("out").points["height"], [1, np.nan, 3])
    with pytest.raises(pcg.Error, match="not instances"):
        cooked.instances("out")


def test_a_session_recooks_what_an_edit_reaches(engine, camp):
    session, nodes = engine.session(camp), []
    session.cook()
    camp["$size"] = np.float32(5)
    cooked = session.cook(progress=nodes.append)
    assert [it.id for it in nodes if not it.cached] == ["grow", "tents"]
    assert (cooked.nodes_cached, cooked.digest()) == (3, engine.cook(camp).digest())


def test_a_graph_built_in_code_saves_and_a_refused_edit_leaves_it(engine):
    graph = pcg.Graph(3)
    rings = [graph.add("shape/ring"), graph.add("pointGrid", countX=2)]
    graph.add_output("all", graph.add("mergePoints", *rings))
    before = graph.to_json()
    with pytest.raises(pcg.Error) as raised:
        graph.add("jitterPoints", rings[0], amont=1)
    assert (raised.value.suggestion, graph.to_json()) == ("amount", before)
    assert engine.cook(pcg.Graph.from_json(before)).digest() == engine.cook(graph).digest()


def test_errors_and_warnings_come_whole(engine):
    text = '{"formatVersion": 1, "seed": 1,\n"nodes": [{"id": "a", "type": "pointGird"}]}'
    with pytest.raises(pcg.Error, match="g.json:2:") as raised:
        pcg.Graph.load("g.json", files={"g.json": text})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.node, error.file, error.line) == ("invalid", "a", "g.json", 2)
    assert error.suggestion == "pointGrid" and "pointLine" in error.choices
    with pytest.raises(pcg.Error) as raised:
        pcg.Engine(max_elements=10).cook(pcg.Graph.load(GRAPHS / "forest.json"))
    assert raised.value.kind == "limit"

    graph = pcg.Graph()
    graph.add_output("out", graph.add("dataInput", id="loose"))
    with pytest.warns(pcg.Warning, match=r"\[unbound-input\]") as caught:
        [warning] = engine.cook(graph).warnings
    assert (warning.node, caught[0].filename) == ("loose", __file__) and warning.fix


def test_a_result_pickles_draws_itself_and_is_saved(engine, tmp_path):
    files = {it.name: it.read_bytes() for it in FIXTURES.iterdir()}
    graph = pcg.Graph.load("camp.json", files)
    graph.set_input("fires", pcg.Geometry(np.eye(3)))
    cooked = pickle.loads(pickle.dumps(engine.cook(graph)))
    assert cooked.digest() == engine.cook(graph).digest()
    picture = cooked._repr_png_()
    assert picture.startswith(b"\x89PNG") and picture != cooked.png(yaw=0)
    cooked.save(tmp_path / "tents.csv")
    assert pcg.Geometry.load(tmp_path / "tents.csv").points.count == 3

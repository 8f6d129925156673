from pathlib import Path

import pytest

import pcg

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "bindings/fixtures"
GRAPHS = ROOT / "graphs"


@pytest.fixture
def engine():
    return pcg.Engine(2)


@pytest.fixture
def camp():
    graph = pcg.Graph.load(FIXTURES / "camp.json")
    graph.set_input("fires", pcg.Geometry([[10, 0, 20], [-30, 0, -5]]))
    return graph

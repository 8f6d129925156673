"""Cooks seeded node graphs into the same bytes on every machine.

>>> import pcg
>>> cooked = pcg.Engine().cook(pcg.Graph.load("forest.json"))
>>> matrices = cooked.instances("trees")[0].transforms
"""

from . import field
from ._native import VERSION as __version__
from ._native import Cancel
from .bake import BakeReport
from .cooked import Cooked
from .engine import Engine, NodeReport, Session
from .errors import Cancelled, Error, Warning
from .field import Field
from .graph import Graph, Node
from .items import Attributes, Batch, Geometry, Instances, Item, Value
from .world import Blueprint, Cell, Event, Evicted, Failed, Ready, Viewer, World

__all__ = [
    "Attributes", "BakeReport", "Batch", "Blueprint", "Cancel", "Cancelled", "Cell", "Cooked",
    "Engine", "Error", "Event", "Evicted", "Failed", "Field", "Geometry", "Graph", "Instances",
    "Item", "Node", "NodeReport", "Ready", "Session", "Value", "Viewer", "Warning", "World",
    "__version__", "field",
]  # fmt: skip

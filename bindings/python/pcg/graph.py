"""Graphs, loaded or built in code."""

import json
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike

from . import _arrays, _native, _params
from ._params import Files, Param, Path
from .errors import Error, Warning, warnings_of
from .field import Field
from .items import Item, natives


@dataclass(frozen=True)
class Node:
    """Names a node. As one end of a wire it stands for its first pin, and `node["pin"]` for another."""

    id: str

    def __getitem__(self, pin: str) -> tuple[str, str]:
        return self.id, pin

    def __str__(self) -> str:
        return self.id


End: TypeAlias = Node | str | tuple[str, str]
INPUTS, OUTPUTS = 0, 1


class Graph:
    """A graph. Each edit is checked at once, and one that is refused changes nothing.

    A cook works on the graph as it was when that began, so another thread may go on editing.
    """

    def __init__(self, seed: int = 0) -> None:
        self._graph = _native.Graph()
        self["seed"] = operator.index(seed)

    @classmethod
    def _of(cls, graph: _native.Graph) -> Self:
        made = cls.__new__(cls)
        made._graph = graph
        return made

    @classmethod
    def load(cls, path: Path, files: Files | None = None) -> Self:
        """Loads a graph file and those that it names, from the disk, or from `files` by their paths."""
        return cls._of(_native.Graph.load(path, _params.files(files)))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls._of(_native.Graph.from_json(text))

    def to_json(self) -> str:
        """The text of a graph file. What the host has bound is left out."""
        return self._graph.to_json()

    def save(self, path: Path) -> None:
        self._graph.save(path)

    def copy(self) -> Self:
        return self._of(self._graph.copy())

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def describe(self) -> dict[str, Any]:
        """Its `nodes`, `outputs` and `addresses`, from which a tool can make knobs."""
        return dict(json.loads(self._graph.describe()))

    def warnings(self) -> list[Warning]:
        """What is probably not meant, as far as the document alone tells."""
        return warnings_of(self._graph.warnings())

    def __getitem__(self, address: str) -> Any:
        """The value at `"seed"`, `"$name"` or `"node.param"`."""
        value = json.loads(self._graph.get(address))
        if not isinstance(value, dict):
            return value
        return Field.call(value.pop("fn"), *value.pop("args", ()), **value)

    def __setitem__(self, address: str, value: Param) -> None:
        """Sets a value. A string may be a field's text, such as `"@P.y > $cut"`."""
        self._graph.set(address, _params.param(value))

    def set_input(self, node: Node | str, items: Item | Iterable[Item]) -> None:
        """Binds a `Geometry`, or the items of another cook, to a `dataInput` node."""
        self._graph.set_input(str(node), natives(items))

    def set_image(self, path: str, pixels: ArrayLike) -> None:
        """Supplies the pixels, top row first, of every `sampleImage` node with this `path`."""
        self._graph.set_image(path, _arrays.image(pixels))

    def add(
        self,
        kind: str,
        /,
        *sources: End,
        id: str | None = None,
        inputs: Mapping[str, End] | None = None,
        **params: Param,
    ) -> Node:
        """Adds a node of a type, a primitive such as `"shape/ring"`, or a `.json` graph file.

        `sources` are wired to its input pins in order, with any more to the last, and `inputs` by
        their names. Its `id` seeds its draws, so give one where those must outlast other edits.
        """
        graph = self._graph
        stem = kind.removesuffix(".json").rpartition("/")[2]
        node = Node(graph.fresh_id(stem) if id is None else id)
        if kind.endswith(".json"):
            graph.add_file(node.id, kind)
        else:
            (graph.add_primitive if "/" in kind else graph.add_node)(node.id, kind)
        try:
            pins = graph.pins(node.id)[INPUTS]
            for place, source in enumerate(sources):
                self.connect(source, node[pins[min(place, len(pins) - 1)]] if pins else node)
            for pin, source in (inputs or {}).items():
                self.connect(source, node[pin])
            for name, value in params.items():
                self[f"{node}.{name}"] = value
        except BaseException:
            self.remove(node)
            raise
        return node

    def remove(self, node: Node | str) -> None:
        """Removes a node, with its wires and outputs."""
        self._graph.remove_node(str(node))

    def add_param(self, name: str, value: Param) -> Field:
        """Declares a graph param of 1, 3 or 4 numbers, and returns the field that reads it."""
        self._graph.add_param(name, _params.param(value))
        return Field.call("param", name=name)

    def connect(self, source: End, target: End) -> None:
        self._graph.connect(self._pin(source, OUTPUTS), self._pin(target, INPUTS))

    def disconnect(self, source: End, target: End) -> bool:
        """Cuts a wire, and says whether there was one."""
        return self._graph.disconnect(self._pin(source, OUTPUTS), self._pin(target, INPUTS))

    def add_output(self, name: str, source: End, *, is_asset: bool = False) -> None:
        """Declares an output. One that `is_asset` is the mesh of the asset whose id is its name."""
        self._graph.add_output(name, self._pin(source, OUTPUTS), is_asset)

    def remove_output(self, name: str) -> None:
        self._graph.remove_output(name)

    def _pin(self, end: End, side: int) -> tuple[str, str]:
        if isinstance(end, tuple):
            return str(end[0]), end[1]
        if not isinstance(end, Node | str):
            raise TypeError(f"a wire ends at a node or a pin, not at a {type(end).__name__}")
        pins = self._graph.pins(str(end))[side]
        if not pins:
            raise Error(f'node "{end}" has no {("input", "output")[side]} pin', node=str(end))
        return str(end), pins[0]

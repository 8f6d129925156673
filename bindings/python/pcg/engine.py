"""Cooking and baking."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from . import _native, bake
from ._native import Cancel
from ._params import Path
from .cooked import Cooked
from .errors import warn
from .graph import Graph
from .world import Blueprint, World


class NodeReport(NamedTuple):
    """A node that has finished."""

    id: str
    type: str
    cached: bool
    seconds: float


Progress = Callable[[NodeReport], object]


def _expect(kind: type, given: object) -> None:
    if not isinstance(given, kind):
        name = kind.__name__
        raise TypeError(f"expected a {name}, as from {name}.load, not a {type(given).__name__}")


def _cook(
    cooker: _native.Engine | _native.Session,
    graph: Graph,
    outputs: Iterable[str] | None,
    cancel: Cancel | None,
    progress: Progress | None,
) -> Cooked:
    _expect(Graph, graph)
    names = None if outputs is None else [outputs] if isinstance(outputs, str) else list(outputs)
    tell: Any = progress and (lambda *parts: progress(NodeReport(*parts)))
    cooked = Cooked(cooker.cook(graph._graph, (names, cancel, tell)))
    warn(cooked.warnings, stacklevel=4)
    return cooked


class Engine:
    """Threads, buffers and a memory budget. Make one and keep it.

    Its calls release the GIL, and stop for Ctrl-C or a `Cancel`. Any number of threads may use it.
    """

    def __init__(
        self,
        threads: int = 0,
        backend: Literal["auto", "cpu", "gpu"] = "auto",
        *,
        max_elements: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        """0 threads means one for each core. The bytes are the same for any threads and back end."""
        self._engine = _native.Engine(threads, backend, max_elements, max_memory)

    def cook(
        self,
        graph: Graph,
        outputs: Iterable[str] | None = None,
        *,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Cooked:
        """Cooks some outputs, or all. `progress` is called for each node, on the calling thread."""
        return _cook(self._engine, graph, outputs, cancel, progress)

    def session(self, graph: Graph) -> "Session":
        return Session(self._engine, graph)

    def world(self, blueprint: Blueprint) -> World:
        """A world with no cells yet."""
        _expect(Blueprint, blueprint)
        warn(blueprint.warnings())
        return World(_native.World(self._engine, blueprint._blueprint))

    def bake(
        self,
        blueprint: Blueprint,
        region: Sequence[float],
        folder: Path,
        *,
        format: str = "glb",
        axes: str | None = None,
        remove_others: bool = False,
        cancel: Cancel | None = None,
        progress: bool | Callable[[int, int], object] = True,
    ) -> bake.BakeReport:
        """Writes a region's cells to files, as `pcg bake` does, and reuses those that are still right.

        `region` is x0, z0, x1, z1; or 6 numbers with y; or an arc's 2. If the folder has cells
        outside it, the bake is refused unless it may `remove_others`. `progress` is whether to
        show a bar, or a function of the cells done and their total.
        """
        _expect(Blueprint, blueprint)
        options = {"region": list(region), "folder": folder, "format": format, "axes": axes}
        more = {"remove_others": remove_others, "cancel": cancel}
        report = bake.run(self._engine, blueprint._blueprint, {**options, **more}, progress)
        warn(report.warnings)
        return report

    def release_memory(self) -> None:
        """Frees the buffers that it keeps for the next cook."""
        self._engine.release_memory()


class Session:
    """Each node's last result, so that a cook redoes only what an edit to `graph` has reached."""

    def __init__(self, engine: _native.Engine, graph: Graph) -> None:
        self._session = _native.Session(engine)
        self.graph = graph

    def cook(
        self,
        outputs: Iterable[str] | None = None,
        *,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Cooked:
        """As `Engine.cook`. A cook that fails or is stopped keeps what it finished."""
        return _cook(self._session, self.graph, outputs, cancel, progress)

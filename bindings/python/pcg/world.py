"""Worlds, cooked in cells around some viewers."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native, _params
from ._native import Cancel
from ._params import Files, Param, Path
from .cooked import Cooked
from .errors import Error, Warning, error_of, warn, warnings_of
from .items import Item, natives


class Blueprint:
    """What a world file says: a seed, params and levels. It never changes."""

    def __init__(self, blueprint: _native.Blueprint) -> None:
        self._blueprint = blueprint

    @classmethod
    def load(cls, path: Path, files: Files | None = None) -> Self:
        """Loads a world file and those that it names, from the disk, or from `files` by their paths."""
        return cls(_native.Blueprint.load(path, _params.files(files)))

    def with_value(self, address: str, value: Param) -> Self:
        """A copy with another value at `"seed"`, `"$name"` or `"level:node.param"`."""
        return type(self)(self._blueprint.with_value(address, _params.param(value)))

    def describe(self) -> dict[str, Any]:
        """Its `levels` and `params`."""
        return dict(json.loads(self._blueprint.describe()))

    def warnings(self) -> list[Warning]:
        return warnings_of(self._blueprint.warnings())


class Cell(NamedTuple):
    level: str
    coord: tuple[int, ...]


@dataclass(frozen=True)
class Ready:
    """A cell has been cooked, perhaps in place of what it had. These are its outputs to draw."""

    cell: Cell
    cooked: Cooked


@dataclass(frozen=True)
class Evicted:
    cell: Cell


@dataclass(frozen=True)
class Failed:
    """A cell failed, or a whole level if `coord` is empty. It is tried again after an edit."""

    cell: Cell
    error: Error


Event: TypeAlias = Ready | Evicted | Failed


@dataclass(frozen=True)
class Viewer:
    """A position, with a distance along the path for a world that has path levels."""

    position: Sequence[float] = (0, 0, 0)
    arc: float | None = None


Position: TypeAlias = Viewer | Sequence[float] | NDArray[Any]


def _viewers(given: Iterable[Position]) -> list[tuple[list[float], float | None]]:
    return [
        (list(it.position), it.arc) if isinstance(it, Viewer) else (list(it), None) for it in given
    ]


class World:
    """The cells that are near some viewers. After an edit, those that it reaches are cooked again."""

    def __init__(self, world: _native.World) -> None:
        self._world = world
        self.pending = 0
        """How many wanted cells were missing or stale after the last update or poll."""
        self.settled = False
        """Whether that left no more to do."""
        self.warnings: list[Warning] = []
        """Those of its cells so far. Each comes once."""

    def update(self, *viewers: Position, cancel: Cancel | None = None) -> list[Event]:
        """Cooks the cells that these viewers want, waits for them, and evicts the rest."""
        self.pending, self.settled = self._world.update(_viewers(viewers), cancel)
        return self._events()

    def poll(self, *viewers: Position) -> list[Event]:
        """For a frame loop: the same in the background. It returns at once with what has happened."""
        self.pending, self.settled = self._world.poll(_viewers(viewers))
        return self._events()

    def _events(self) -> list[Event]:
        news = warnings_of(self._world.take_warnings())
        self.warnings += news
        warn(news, stacklevel=4)
        events = list[Event]()
        for (level, coord), cooked, error in self._world.take_events():
            cell = Cell(level, tuple(coord))
            if cooked:
                events.append(Ready(cell, Cooked(cooked)))
            else:
                events.append(Failed(cell, error_of(error)) if error else Evicted(cell))
        return events

    def cell(self, level: str, coord: Sequence[int]) -> Cooked | None:
        """All the outputs of a stored cell, with those that are only handed down."""
        cooked = self._world.cell(level, list(coord))
        return None if cooked is None else Cooked(cooked)

    def cells_to_draw(self) -> list[Cell]:
        """The stored cells that show each place once, where a level replaces a coarser one."""
        return [Cell(level, tuple(coord)) for level, coord in self._world.cells_to_draw()]

    def set_param(self, name: str, value: Param) -> None:
        """Sets one of the world's params, named without a `$`."""
        self._world.set_param(name, _params.param(value))

    def set(self, level: str, address: str, value: Param) -> None:
        """Sets an address of one level's graph."""
        self._world.set(level, address, _params.param(value))

    def set_input(self, level: str, node: str, items: Item | Iterable[Item]) -> None:
        """Replaces a `dataInput` node's items. With a reach, only cells whose parts change recook."""
        self._world.set_input(level, node, natives(items))

    def set_image(self, path: str, pixels: ArrayLike) -> None:
        """`path` is relative to the world file, or as a `sampleImage` node has it."""
        self._world.set_image(path, _arrays.image(pixels))

    def patch_image(self, path: str, pixels: ArrayLike, *, column: int, row: int) -> None:
        """Replaces a rectangle of an image. Only cells that read it are cooked again."""
        self._world.patch_image(path, (column, row), _arrays.image(pixels))

    def remove_instances(self, ids: Iterable[int]) -> bool:
        """Takes instances out for good, with no cook, and says whether any was stored."""
        return self._world.remove_instances(list(ids))

    def set_budget(self, size: int | None) -> None:
        """Limits the bytes that its cells hold, by leaving out the farthest."""
        self._world.set_budget(size)

    def stream_from(self, folder: Path) -> None:
        """Loads cells from a bake in the format `"pcg"`, and cooks those that it lacks."""
        self._world.stream_from(folder)

"""What pins carry: geometry, instances and values. None of them ever changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._params import Path
from .errors import Error


class Attributes(Mapping[str, NDArray[Any]]):
    """The attributes of one domain, or a batch's channels, by name. `count` is the elements'."""

    def __init__(self, table: _native.Table) -> None:
        self._table = table
        self.count = table.count()

    def components(self, name: str) -> tuple[NDArray[Any], ...]:
        """A read-only view of each component, such as x, y and z. Only strings are copied."""
        views, texts = self._table.components(name)
        planes = tuple(np.asarray(view) for view in views)
        return planes if texts is None else tuple(np.array(texts, object)[it] for it in planes)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A view of shape (n,). Components are stored apart, so one of shape (n, size) is a copy."""
        try:
            planes = self.components(name)
        except Error as error:
            raise KeyError(error.message) from None
        return planes[0] if len(planes) == 1 else np.stack(planes, axis=1)

    def __contains__(self, name: object) -> bool:
        return name in self._table.names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.names())

    def __len__(self) -> int:
        return len(self._table.names())

    @property
    def ids(self) -> NDArray[np.uint64] | None:
        """Each element's id, after an `assignId` node."""
        view = self._table.ids()
        return None if view is None else np.asarray(view)

    def __repr__(self) -> str:
        return f"<{self.count} elements with {', '.join(self) or 'no attributes'}>"


class Item:
    """A `Geometry`, `Instances` or a `Value`. Any can be bound to a `dataInput` node, with no copy."""

    _item: _native.Item

    @classmethod
    def _of(cls, item: _native.Item) -> Self:
        made = cls.__new__(cls)
        made._item = item
        return made

    @property
    def tags(self) -> list[str]:
        return self._item.tags()


def item_of(item: _native.Item) -> Item:
    if item.is_geometry():
        return Geometry._of(item)
    return (Value if item.batches() is None else Instances)._of(item)


def natives(given: Item | Iterable[Item]) -> list[_native.Item]:
    items = [given] if isinstance(given, Item) else list(given)
    if not all(isinstance(it, Item) for it in items):
        raise TypeError("an input takes items; make one of arrays with pcg.Geometry(positions)")
    return [it._item for it in items]


class Geometry(Item):
    """Points, and any polygons or polylines on them."""

    def __init__(
        self,
        positions: ArrayLike,
        *,
        polygons: Iterable[ArrayLike] | None = None,
        polylines: Iterable[ArrayLike] | None = None,
        points: Mapping[str, ArrayLike] | None = None,
        vertices: Mapping[str, ArrayLike] | None = None,
        primitives: Mapping[str, ArrayLike] | None = None,
        detail: Mapping[str, ArrayLike] | None = None,
        standard_attributes: bool | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        """Copies arrays in. A polygon or polyline is a list of point indices.

        `points`, `vertices`, `primitives` and `detail` are each domain's attributes. Floats become
        f32, and integers i32 or u32. `standard_attributes` adds those that a source node has. By
        default it does so only if there are no primitives.
        """
        if polygons is not None and polylines is not None:
            raise Error("a geometry has polygons or polylines, not both")
        draft = _arrays.with_positions(positions)
        rows = polygons if polylines is None else polylines
        if rows is not None:
            draft = _arrays.with_primitives(draft, polylines is not None, rows)
        tables = {"point": points, "vertex": vertices, "primitive": primitives, "detail": detail}
        for domain, table in tables.items():
            for name, values in ({} if table is None else table).items():
                draft = _arrays.with_attribute(draft, domain, name, values)
        if rows is None if standard_attributes is None else standard_attributes:
            draft = draft.standard_attributes()
        self._item = draft.item([tags] if isinstance(tags, str) else list(tags))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a mesh or a table of points: glTF, OBJ, CSV or Parquet."""
        return cls._of(_native.Draft.load(path).item([]))

    @property
    def points(self) -> Attributes:
        return Attributes(self._item.table("point"))

    @property
    def vertices(self) -> Attributes:
        return Attributes(self._item.table("vertex"))

    @property
    def primitives(self) -> Attributes:
        return Attributes(self._item.table("primitive"))

    @property
    def detail(self) -> Attributes:
        return Attributes(self._item.table("detail"))

    @property
    def vertex_points(self) -> NDArray[np.uint32]:
        """The point of each vertex."""
        return np.asarray(self._item.topology()[0])

    @property
    def primitive_starts(self) -> NDArray[np.uint32]:
        """The first vertex of each primitive."""
        return np.asarray(self._item.topology()[1])

    @property
    def primitive_counts(self) -> NDArray[np.uint32]:
        """How many vertices each primitive has."""
        return np.asarray(self._item.topology()[2])

    def __repr__(self) -> str:
        return f"<Geometry of {self.points.count} points and {self.primitives.count} primitives>"


class Batch:
    """The instances of one asset."""

    def __init__(self, batch: _native.Batch) -> None:
        self._batch = batch
        self.asset_id = batch.asset_id()
        self.transforms: NDArray[np.float32] = np.asarray(batch.transforms())
        """A view of shape (n, 4, 4), by row and then column. `[:, :3, 3]` has the positions."""

    @property
    def channels(self) -> Attributes:
        """What the spawner passed on for each instance, such as `color`, and the ids."""
        return Attributes(self._batch.channels())

    @property
    def pose(self) -> Attributes:
        """What the transforms were made from: `P`, `rot` as x, y, z, w, and `scale`."""
        return Attributes(self._batch.pose())

    @property
    def mesh(self) -> Geometry | None:
        """The asset's mesh, if the graph made one."""
        mesh = self._batch.mesh()
        return None if mesh is None else Geometry._of(mesh)

    def __len__(self) -> int:
        return len(self.transforms)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} {self.asset_id!r}>"


class Instances(Item):
    """Instances, in one batch for each asset."""

    @property
    def batches(self) -> list[Batch]:
        return [Batch(it) for it in self._item.batches() or []]

    def __repr__(self) -> str:
        return f"<Instances of {sum(map(len, self.batches))} in {len(self.batches)} batches>"


class Value(Item):
    """A number, a list of numbers, a string or a bool."""

    @property
    def value(self) -> float | list[float] | str | bool:
        return self._item.value()

    def __repr__(self) -> str:
        return f"<Value {self.value!r}>"

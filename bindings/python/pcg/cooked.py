"""What a cook returned."""

from collections.abc import Callable
from typing import Self

from . import _native
from ._params import Path
from .errors import Error, Warning, warn, warnings_of
from .items import Batch, Geometry, Item, item_of


class Cooked:
    """Outputs, each a list of items. In a notebook it draws itself."""

    def __init__(self, cooked: _native.Cooked) -> None:
        self._cooked = cooked
        self.nodes_cooked, self.nodes_cached = cooked.nodes()

    @property
    def outputs(self) -> dict[str, list[Item]]:
        return {name: self.output(name) for name in self._cooked.names()}

    def output(self, name: str) -> list[Item]:
        return [item_of(it) for it in self._cooked.output(name)]

    def geometry(self, name: str) -> Geometry:
        """The one geometry of an output."""
        return Geometry._of(self._cooked.geometry(name))

    def instances(self, name: str) -> list[Batch]:
        """All the batches of an output."""
        batches = [it.batches() for it in self._cooked.output(name)]
        if None in batches:
            raise Error(f'output "{name}" is not instances')
        return [Batch(it) for some in batches for it in some or []]

    @property
    def warnings(self) -> list[Warning]:
        return warnings_of(self._cooked.warnings())

    @property
    def origin(self) -> tuple[float, float, float]:
        """What positions are offsets from. It is zero but for a cell in cell space."""
        return self._cooked.origin()

    def digest(self) -> str:
        """What `pcg hash` prints."""
        return self._cooked.digest()

    def save(self, path: Path, *, axes: str | None = None) -> None:
        """Exports it as `pcg export` does, in the format of the file's extension."""
        warn(warnings_of(self._cooked.save(path, axes)))

    def png(
        self,
        width: int = 800,
        height: int = 500,
        *,
        yaw: float = 35,
        pitch: float = 30,
        zoom: float = 1,
    ) -> bytes:
        """A shaded picture, as `pcg render` draws it. Angles are in degrees."""
        return self._cooked.png((width, height), (yaw, pitch, zoom))

    def to_bytes(self) -> bytes:
        """The native format, which has no warnings. Pickling uses it."""
        return self._cooked.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(_native.Cooked.from_bytes(data))

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Cooked {', '.join(self._cooked.names())}>"

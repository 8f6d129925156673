"""A field, and its operators."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..errors import Error

Operand: TypeAlias = Union["Field", float, Sequence[float], NDArray[Any]]

# The engine's own limits. A field is written out in full, so each use of a part counts.
MOST_VALUES, MOST_DEPTH = 1 << 22, 256


def _plain(value: Any, parts: list["Field"]) -> Any:
    """A value as JSON has it. The fields in it join `parts`."""
    if isinstance(value, Field):
        parts.append(value)
        return value.spec
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist(), parts)
    if isinstance(value, Mapping):
        return {key: _plain(it, parts) for key, it in value.items() if it is not None}
    if isinstance(value, list | tuple):
        return [_plain(it, parts) for it in value]
    if isinstance(value, float) and not np.isfinite(value):
        raise Error(f"a field's numbers must be finite, not {value}")
    return value


class Field:
    """An expression over elements. `&`, `|` and `~` stand for and, or and not.

    It is checked when it is given to a graph.
    """

    # NumPy then leaves `array * field` to the field.
    __array_ufunc__ = None

    def __init__(self, text: str) -> None:
        """Parses a field's text, such as `"@P.y > $cut"`."""
        self.spec: dict[str, Any] = json.loads(_native.Field.parse(text).json())
        """Its JSON form."""
        self._values, self._depth = 1, 1

    @staticmethod
    def call(function: str, /, *args: Operand, **keys: Any) -> "Field":
        """Any function, by its name and keys in the JSON form. Keys that are None are left out."""
        made, parts = Field.__new__(Field), list[Field]()
        made.spec = _plain({"fn": function, **keys, "args": args or None}, parts)
        made._values = 1 + sum(it._values for it in parts)
        made._depth = 1 + max((it._depth for it in parts), default=0)
        if made._values > MOST_VALUES or made._depth > MOST_DEPTH:
            limits = f"{MOST_VALUES} values or {MOST_DEPTH} levels of nesting"
            raise Error(f"the field is over the limit of {limits}", "limit")
        return made

    def __str__(self) -> str:
        return _native.Field(json.dumps(self.spec)).text()

    def __repr__(self) -> str:
        return f"Field({str(self)!r})"

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a field has no one truth; use &, | and ~, as in (0 < x) & (x < 1), "
            "and pcg.field's min, max and select"
        )

    def __iter__(self) -> NoReturn:
        raise TypeError("a field's width is not known until it is cooked; use .x, .y, .z and .w")

    def __getitem__(self, index: int) -> "Field":
        return Field.call("component", self, index=index)

    @property
    def x(self) -> "Field":
        return self[0]

    @property
    def y(self) -> "Field":
        return self[1]

    @property
    def z(self) -> "Field":
        return self[2]

    @property
    def w(self) -> "Field":
        return self[3]

    def __neg__(self) -> "Field":
        return Field.call("sub", 0, self)

    def __abs__(self) -> "Field":
        return Field.call("abs", self)

    def __invert__(self) -> "Field":
        return Field.call("eq", self, 0)

    def __floor__(self) -> "Field":
        return Field.call("floor", self)

    def __add__(self, other: Operand) -> "Field":
        return Field.call("add", self, other)

    def __radd__(self, other: Operand) -> "Field":
        return Field.call("add", other, self)

    def __sub__(self, other: Operand) -> "Field":
        return Field.call("sub", self, other)

    def __rsub__(self, other: Operand) -> "Field":
        return Field.call("sub", other, self)

    def __mul__(self, other: Operand) -> "Field":
        return Field.call("mul", self, other)

    def __rmul__(self, other: Operand) -> "Field":
        return Field.call("mul", other, self)

    def __truediv__(self, other: Operand) -> "Field":
        return Field.call("div", self, other)

    def __rtruediv__(self, other: Operand) -> "Field":
        return Field.call("div", other, self)

    def __mod__(self, other: Operand) -> "Field":
        return Field.call("mod", self, other)

    def __rmod__(self, other: Operand) -> "Field":
        return Field.call("mod", other, self)

    def __pow__(self, other: Operand) -> "Field":
        # `pow` of a negative number is NaN, which nobody expects of a square.
        if isinstance(other, int) and 1 <= other <= 8:
            return self if other == 1 else self ** (other - 1) * self
        return Field.call("pow", self, other)

    def __floordiv__(self, other: Operand) -> "Field":
        return Field.call("floor", self / other)

    def __rpow__(self, other: Operand) -> "Field":
        return Field.call("pow", other, self)

    def __and__(self, other: Operand) -> "Field":
        return Field.call("mul", self, other)

    def __rand__(self, other: Operand) -> "Field":
        return Field.call("mul", other, self)

    def __or__(self, other: Operand) -> "Field":
        return Field.call("max", self, other)

    def __ror__(self, other: Operand) -> "Field":
        return Field.call("max", other, self)

    def __lt__(self, other: Operand) -> "Field":
        return Field.call("lt", self, other)

    def __le__(self, other: Operand) -> "Field":
        return Field.call("le", self, other)

    def __gt__(self, other: Operand) -> "Field":
        return Field.call("gt", self, other)

    def __ge__(self, other: Operand) -> "Field":
        return Field.call("ge", self, other)

    def __eq__(self, other: Operand) -> "Field":  # type: ignore[override]
        return Field.call("eq", self, other)

    def __ne__(self, other: Operand) -> "Field":  # type: ignore[override]
        return Field.call("ne", self, other)

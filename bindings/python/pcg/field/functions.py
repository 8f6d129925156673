"""Generated. To update: PCG_UPDATE_REFERENCE=1 pytest tests/test_fields.py"""

from typing import Any

from .expression import Field, Operand

__all__ = [
    "abs",
    "acos",
    "add",
    "asin",
    "atan",
    "atan2",
    "attribute",
    "attribute_is",
    "box",
    "by_attribute",
    "choose",
    "clamp",
    "component",
    "constant",
    "cos",
    "cross",
    "distance",
    "div",
    "dot",
    "eq",
    "exp",
    "exp2",
    "fbm",
    "floor",
    "fract",
    "fraction",
    "ge",
    "gt",
    "index",
    "le",
    "length",
    "lerp",
    "let",
    "log",
    "log2",
    "lookup",
    "lt",
    "max",
    "min",
    "mod",
    "mul",
    "ne",
    "node_seed",
    "normalize",
    "param",
    "perlin_noise",
    "position",
    "pow",
    "ramp",
    "random_field",
    "random_from",
    "rem",
    "remap",
    "select",
    "sign",
    "simplex_noise",
    "sin",
    "smoothstep",
    "sqrt",
    "step",
    "sub",
    "tan",
    "trunc",
    "value_noise",
    "var",
    "vec",
    "worley_feature",
    "worley_noise",
]


def abs(x: Operand) -> Field:
    """The magnitude of x."""
    return Field.call("abs", x)


def acos(x: Operand) -> Field:
    """The angle, in radians, whose cosine is x. It is NaN outside -1 to 1."""
    return Field.call("acos", x)


def add(a: Operand, b: Operand) -> Field:
    """The sum of a and b."""
    return Field.call("add", a, b)


def asin(x: Operand) -> Field:
    """The angle, in radians, whose sine is x. It is NaN outside -1 to 1."""
    return Field.call("asin", x)


def atan(x: Operand) -> Field:
    """The angle, in radians, whose tangent is x."""
    return Field.call("atan", x)


def atan2(y: Operand, x: Operand) -> Field:
    """The angle of the point (x, y) in radians. Note that y comes first."""
    return Field.call("atan2", y, x)


def attribute(name: str, *, tuple_size: int | None = None) -> Field:
    """Reads a numeric or bool attribute of the domain being evaluated. With tupleSize, any other
    width is refused."""
    return Field.call("attribute", name=name, tupleSize=tuple_size)


def attribute_is(name: str, value: Any) -> Field:
    """1 where a string attribute equals the value, and 0 elsewhere."""
    return Field.call("attributeIs", name=name, value=value)


def box(name: str) -> Field:
    """A measure of the box from boundsMin to boundsMax, in the point's own frame. The names lo,
    hi, size and center have width 3; x0, x1, sx and cx are their x components, and likewise
    for y and z."""
    return Field.call("box", name=name)


def by_attribute(name: str, cases: Any, default: Operand) -> Field:
    """Picks the case named by a string attribute, or the default where none is."""
    return Field.call("byAttribute", name=name, cases=cases, default=default)


def choose(k: Operand, *cases: Operand) -> Field:
    """The case that k rounds to. Past either end it gives that end, and for NaN the first. All
    are always evaluated."""
    return Field.call("choose", k, *cases)


def clamp(x: Operand, lo: Operand, hi: Operand) -> Field:
    """Holds x between lo and hi. If they cross, hi wins."""
    return Field.call("clamp", x, lo, hi)


def component(v: Operand, index: int) -> Field:
    """One component of a vector, counted from 0."""
    return Field.call("component", v, index=index)


def constant(value: Any) -> Field:
    """The same number or tuple for every element, rounded to f32."""
    return Field.call("constant", value=value)


def cos(x: Operand) -> Field:
    """The cosine of x."""
    return Field.call("cos", x)


def cross(a: Operand, b: Operand) -> Field:
    """The cross product of two vectors of width 3."""
    return Field.call("cross", a, b)


def distance(a: Operand, b: Operand) -> Field:
    """The straight-line distance between a and b."""
    return Field.call("distance", a, b)


def div(a: Operand, b: Operand) -> Field:
    """The quotient of a and b. Dividing by zero gives an infinity or NaN."""
    return Field.call("div", a, b)


def dot(a: Operand, b: Operand) -> Field:
    """The dot product of a and b."""
    return Field.call("dot", a, b)


def eq(a: Operand, b: Operand) -> Field:
    """1 where a equals b, and 0 elsewhere."""
    return Field.call("eq", a, b)


def exp(x: Operand) -> Field:
    """The number e raised to x."""
    return Field.call("exp", x)


def exp2(x: Operand) -> Field:
    """2 raised to x."""
    return Field.call("exp2", x)


def fbm(
    base: str,
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    normalized: bool | None = None,
    octaves: int | None = None,
    lacunarity: float | None = None,
    gain: float | None = None,
) -> Field:
    """Octaves of a base noise added together, for detail at several scales. Each multiplies the
    frequency by lacunarity and the strength by gain."""
    return Field.call(
        "fbm",
        base=base,
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "normalized": normalized,
            "octaves": octaves,
            "lacunarity": lacunarity,
            "gain": gain,
        },
    )


def floor(x: Operand) -> Field:
    """Rounds x down to a whole number."""
    return Field.call("floor", x)


def fract(x: Operand) -> Field:
    """What is left of x after taking away its floor."""
    return Field.call("fract", x)


def fraction() -> Field:
    """Runs evenly from 0 at the first element to 1 at the last."""
    return Field.call("fraction")


def ge(a: Operand, b: Operand) -> Field:
    """1 where a is at least b, and 0 elsewhere."""
    return Field.call("ge", a, b)


def gt(a: Operand, b: Operand) -> Field:
    """1 where a is above b, and 0 elsewhere."""
    return Field.call("gt", a, b)


def index() -> Field:
    """The element's number, counted from 0."""
    return Field.call("index")


def le(a: Operand, b: Operand) -> Field:
    """1 where a is at most b, and 0 elsewhere."""
    return Field.call("le", a, b)


def length(v: Operand) -> Field:
    """The length of a vector."""
    return Field.call("length", v)


def lerp(a: Operand, b: Operand, t: Operand) -> Field:
    """Blends from a to b. It carries on past both ends."""
    return Field.call("lerp", a, b, t)


def let(body: Operand, bind: Any) -> Field:
    """Names operands, which the later ones and the body read with var. Each is evaluated once,
    and must be read."""
    return Field.call("let", body, bind=bind)


def log(x: Operand) -> Field:
    """The natural logarithm of x."""
    return Field.call("log", x)


def log2(x: Operand) -> Field:
    """The logarithm of x to base 2."""
    return Field.call("log2", x)


def lookup(x: Operand, table: Any) -> Field:
    """The entry of a table of up to 32 numbers that x rounds to. Past either end it gives that
    end."""
    return Field.call("lookup", x, table=table)


def lt(a: Operand, b: Operand) -> Field:
    """1 where a is below b, and 0 elsewhere."""
    return Field.call("lt", a, b)


def max(a: Operand, b: Operand) -> Field:
    """The greater of a and b. A NaN in either gives NaN."""
    return Field.call("max", a, b)


def min(a: Operand, b: Operand) -> Field:
    """The lesser of a and b. A NaN in either gives NaN."""
    return Field.call("min", a, b)


def mod(x: Operand, y: Operand) -> Field:
    """Wraps x into the range from 0 to y, so the result has y's sign."""
    return Field.call("mod", x, y)


def mul(a: Operand, b: Operand) -> Field:
    """The product of a and b, component by component."""
    return Field.call("mul", a, b)


def ne(a: Operand, b: Operand) -> Field:
    """1 where a differs from b, and 0 elsewhere."""
    return Field.call("ne", a, b)


def node_seed() -> Field:
    """The seed of the node that evaluates the field, rounded to f32."""
    return Field.call("nodeSeed")


def normalize(v: Operand) -> Field:
    """The vector scaled to length 1. A zero vector stays zero."""
    return Field.call("normalize", v)


def param(
    name: str,
    *,
    value: Any | None = None,
    min: float | None = None,
    max: float | None = None,
    description: str | None = None,
) -> Field:
    """A named value: a graph param, a wrapper's exposed param, or failing those its own value."""
    return Field.call("param", name=name, value=value, min=min, max=max, description=description)


def perlin_noise(
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    normalized: bool | None = None,
) -> Field:
    """Smooth gradient noise on a cubic lattice. It is zero at every lattice point."""
    return Field.call(
        "perlinNoise",
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "normalized": normalized,
        },
    )


def position() -> Field:
    """The attribute P, of width 3."""
    return Field.call("position")


def pow(a: Operand, b: Operand) -> Field:
    """Raises a to the power b. A negative base always gives NaN."""
    return Field.call("pow", a, b)


def ramp(t: Operand, stops: Any) -> Field:
    """A curve of straight pieces through [position, value] stops. It is flat beyond the first
    and last."""
    return Field.call("ramp", t, stops=stops)


def random_field(*, key: int | str | None = None) -> Field:
    """A random number from 0 up to 1 that follows the element's identity. Each key gives another
    draw."""
    return Field.call("randomField", key=key)


def random_from(x: Operand, *, key: int | str | None = None) -> Field:
    """A random number from 0 up to 1 that is the same wherever x is. Each key gives another
    draw."""
    return Field.call("randomFrom", x, key=key)


def rem(x: Operand, y: Operand) -> Field:
    """What is left after dividing x by y, with x's sign."""
    return Field.call("rem", x, y)


def remap(
    x: Operand, in_min: Operand, in_max: Operand, out_min: Operand, out_max: Operand
) -> Field:
    """Moves x from one range to another. It does not clamp."""
    return Field.call("remap", x, in_min, in_max, out_min, out_max)


def select(condition: Operand, a: Operand, b: Operand) -> Field:
    """Chooses between a and b. Both are always evaluated."""
    return Field.call("select", condition, a, b)


def sign(x: Operand) -> Field:
    """1 above zero, -1 below it, and otherwise 0."""
    return Field.call("sign", x)


def simplex_noise(
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    normalized: bool | None = None,
) -> Field:
    """Smooth gradient noise on tetrahedra, which shows its lattice less than Perlin noise does."""
    return Field.call(
        "simplexNoise",
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "normalized": normalized,
        },
    )


def sin(x: Operand) -> Field:
    """The sine of x."""
    return Field.call("sin", x)


def smoothstep(edge0: Operand, edge1: Operand, x: Operand) -> Field:
    """An S-curve from 0 to 1 as x passes between two edges."""
    return Field.call("smoothstep", edge0, edge1, x)


def sqrt(x: Operand) -> Field:
    """The square root of x. It is NaN below zero."""
    return Field.call("sqrt", x)


def step(edge: Operand, x: Operand) -> Field:
    """1 where x has reached the edge, and 0 before it."""
    return Field.call("step", edge, x)


def sub(a: Operand, b: Operand) -> Field:
    """Takes b from a."""
    return Field.call("sub", a, b)


def tan(x: Operand) -> Field:
    """The tangent of x."""
    return Field.call("tan", x)


def trunc(x: Operand) -> Field:
    """Rounds x toward zero."""
    return Field.call("trunc", x)


def value_noise(
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    normalized: bool | None = None,
) -> Field:
    """Random values on a cubic lattice, smoothly blended."""
    return Field.call(
        "valueNoise",
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "normalized": normalized,
        },
    )


def var(name: str) -> Field:
    """The operand that an enclosing let has bound to this name. In text, the bare name will do."""
    return Field.call("var", name=name)


def vec(*parts: Operand) -> Field:
    """Joins its operands' components into one tuple."""
    return Field.call("vec", *parts)


def worley_feature(
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    exact: bool | None = None,
) -> Field:
    """The position of the nearest feature point of Worley noise, of width 3."""
    return Field.call(
        "worleyFeature",
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "exact": exact,
        },
    )


def worley_noise(
    *,
    seed: Any | None = None,
    frequency: float | None = None,
    offset: Any | None = None,
    position: Operand | None = None,
    normalized: bool | None = None,
    output: str | None = None,
    exact: bool | None = None,
) -> Field:
    """Cellular noise: distances to scattered feature points, or one random number for each cell."""
    return Field.call(
        "worleyNoise",
        opts={
            "seed": seed,
            "frequency": frequency,
            "offset": offset,
            "position": position,
            "normalized": normalized,
            "output": output,
            "exact": exact,
        },
    )

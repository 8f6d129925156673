import json
import keyword
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

import pcg
from pcg import _native
from pcg import field as f

SOURCE = ROOT / "bindings/python/pcg/field/functions.py"
TYPES = {
    "name": "str", "base": "str", "output": "str", "description": "str",
    "key": "int | str", "index": "int", "tupleSize": "int", "octaves": "int",
    "min": "float", "max": "float", "frequency": "float", "lacunarity": "float", "gain": "float",
    "normalized": "bool", "exact": "bool", "position": "Operand", "default": "Operand",
}  # fmt: skip


def snake(name):
    name = re.sub("[A-Z]", lambda it: "_" + it[0].lower(), name)
    return name + "_" * keyword.iskeyword(name)


def definition(function):
    """Operands come first, then the keys that it needs, and then the rest by name."""
    args = [re.sub("(.*)…", r"*\1s", snake(it)) for it in function["args"]]
    keys = [it for it in function["keys"] if it not in ("fn", "args", "opts")]
    needed = [it for it in keys if it in function["required"]]
    others = [it for it in keys if it not in needed] + function["options"]
    takes = [f"{it}: Operand" for it in args]
    takes += [f"{snake(it)}: {TYPES.get(it, 'Any')}" for it in needed]
    takes += ["*"] * bool(others)
    takes += [f"{snake(it)}: {TYPES.get(it, 'Any')} | None = None" for it in others]
    gives = [repr(function["name"]), *args, *(f"{it}={snake(it)}" for it in keys)]
    if options := function["options"]:
        gives.append("opts={" + ", ".join(f"{it!r}: {snake(it)}" for it in options) + "}")
    about = "\n    ".join(textwrap.wrap(function["description"], 90))
    return (
        f"def {snake(function['name'])}({', '.join(takes)}) -> Field:\n"
        f'    """{about}"""\n    return Field.call({", ".join(gives)})\n'
    )


def test_the_functions_are_those_of_the_engine():
    functions = json.loads(_native.field_functions())
    text = (
        '"""Generated. To update: PCG_UPDATE_REFERENCE=1 pytest tests/test_fields.py"""\n\n'
        "from typing import Any\n\nfrom .expression import Field, Operand\n\n"
        f"__all__ = {sorted(snake(it['name']) for it in functions)}\n"
    ) + "\n".join(map(definition, functions))
    ruff = [sys.executable, "-m", "ruff", "format", "--stdin-filename", SOURCE]
    text = subprocess.run(ruff, input=text.encode(), capture_output=True, check=True).stdout
    if "PCG_UPDATE_REFERENCE" in os.environ:
        Path(SOURCE).write_bytes(text)
    assert SOURCE.read_bytes() == text


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (lambda p: 1 - p.y * 2 / (3 + p.x), "1 - @P.y * 2 / (3 + @P.x)"),
        (lambda p: (0 < p.x) & (p.z <= 4) | ~(p.x == 2), "@P.x > 0 && @P.z <= 4 || @P.x == 2 == 0"),
        (lambda p: abs(-p.x) ** 1.5 % 5, "mod(pow(abs(-@P.x), 1.5), 5)"),
        (lambda p: (-p.x) ** 2 // 3, "floor(@P.x * @P.x / 3)"),
        (lambda p: f.length(np.array([1, 0, 2]) * p), "length([1, 0, 2] * @P)"),
        (lambda p: f.ramp(p.x, [[0, 1], [9, 0]]), "ramp(@P.x, [[0, 1], [9, 0]])"),
        (lambda p: f.choose(p.x, 4, 5, p.z), "choose(@P.x, 4, 5, @P.z)"),
        (
            lambda p: f.fbm("perlinNoise", octaves=2, position=p * 0.1) + f.random_field(key="a"),
            "fbm(perlinNoise, { octaves: 2, position: @P * 0.1 }) + randomField('a')",
        ),
    ],
)
def test_operators_give_the_bytes_of_the_text(engine, built, text):
    def digest(value):
        graph = pcg.Graph()
        graph.add_output("out", graph.add("setAttribute", graph.add("pointGrid"), value=value))
        return engine.cook(graph).digest()

    assert digest(built(f.position())) == digest(text) == digest(pcg.Field(text)) != digest(0)


def test_what_python_would_get_wrong_is_refused():
    with pytest.raises(TypeError, match="no one truth"):
        _ = 0 < f.index() < 1
    with pytest.raises(pcg.Error, match="finite"):
        f.index() * float("inf")
    with pytest.raises(pcg.Error, match="over the limit"):
        square = f.index()
        for _ in range(40):
            square = square * square

"""Checks `pcg schema` with an independent validator.

Usage: check.py PCG FOLDER...

Every graph and world under the folders must pass, and each of a set of faulty files must fail.
"""

import json
import subprocess
import sys
from pathlib import Path

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match


def graph(**node: object) -> dict[str, object]:
    return {"formatVersion": 1, "seed": 1, "nodes": [{"id": "a", "type": "pointGrid", **node}]}


def field(spec: object) -> dict[str, object]:
    return graph(type="setAttribute", params={"value": spec})


def world(**level: object) -> dict[str, object]:
    levels = [{"name": "a", "graph": "a.json", "cellSize": 8, **level}]
    return {"formatVersion": 1, "seed": 1, "levels": levels}


def ring(**params: object) -> dict[str, object]:
    return graph(type="subgraph", ref={"name": "shape/ring"}, params=params)


SOUND = [
    graph(note="Why."),
    graph(type="subgraph", ref={"file": "a.json"}, params={"lift": "$relief"}),
    graph(type="applyRules", ref={"file": "a.json"}),
    field({"fn": "add", "args": [1, [2, 3]]}),
    field("@P.y * 2"),
    world(),
    world(note="Why.", set={"a.countX": 2, "b.value": "@P.y"}, bakeOutputs=[]),
    world(bind={"a.items": {"from": "level", "level": "b", "output": "c"}}),
    {**world(), "params": [{"name": "relief", "value": 2, "note": "Why."}]},
    ring(count=3),
]
FAULTY = [
    graph(note=1),
    graph(params={"countX": "@P.y"}),
    graph(type="subgraph", ref={"file": "a.json", "name": "shape/ring"}),
    graph(type="applyRules", ref={"name": "shape/ring"}),
    world(bind={"a.items": {"from": "level", "output": "c"}}),
    {**graph(), "formatVersion": 2},
    {**graph(), "extra": 1},
    {**graph(), "outputs": [{"id": "a", "pin": "out", "name": "a", "role": "model"}]},
    graph(type="pointGird"),
    graph(type="subgraph"),
    graph(params={"countW": 1}),
    graph(params={"countX": 0}),
    graph(params={"countX": 1.5}),
    graph(params={"countX": {"fn": "index"}}),
    graph(params={"origin": [0, 0]}),
    graph(ref={"name": "shape/ring"}),
    ring(cuont=3),
    field({"fn": "nope"}),
    field({"fn": "add", "args": [1]}),
    field({"fn": "choose", "args": [1]}),
    field({"fn": "box", "name": "width"}),
    field({"fn": "let", "bind": {"2a": 1}, "args": [1]}),
    field({"fn": "abs", "args": [{"fn": "fbm", "base": "perlinNoise", "opts": {"octave": 2}}]}),
    world(cellSize="big"),
    world(bind={"a.origin": {"from": "min", "salt": 1}}),
]


def main(pcg: str, *folders: str) -> int:
    sys.setrecursionlimit(20_000)
    schema = json.loads(subprocess.run([pcg, "schema"], check=True, capture_output=True).stdout)
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)

    faults = [f"admitted {json.dumps(it)}" for it in FAULTY if validator.is_valid(it)]
    faults += [f"refused {json.dumps(it)}" for it in SOUND if not validator.is_valid(it)]
    checked = 0
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.json")):
        document = json.loads(path.read_text(encoding="utf-8-sig"))
        if "formatVersion" not in document:
            continue
        checked += 1
        if error := best_match(validator.iter_errors(document)):
            faults.append(f"{path}: {error.json_path}: {error.message[:200]}")

    print(*faults, f"{checked} files checked, {len(faults)} faults", sep="\n")
    return int(bool(faults) or not checked)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Checks that another program gives the digests that `pcg hash` does.

The cases are the shipped graphs, the last level's cell at the origin of each shipped world, and the
conformance graphs if `../shared` is there.

The program reads one case a line, and prints its digest. A line is a graph's path, or with tabs
between them a world's path, a level and a coordinate such as `0,0`. With --each, the program runs once
for each case, and takes the arguments of `pcg hash`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUITE = Path("../shared/conformance")


def cell_at_origin(world: Path) -> list[str]:
    level = json.loads((ROOT / world).read_text(encoding="utf-8"))["levels"][-1]
    coord = {"xz": "0,0", "xyz": "0,0,0", "path": "0"}[level.get("cellMode", "xz")]
    return [world.as_posix(), level["name"], coord]


def found(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder / it.name for it in (ROOT / folder).glob(pattern))


def cases() -> list[list[str]]:
    folders = [Path("graphs"), SUITE / "graphs", SUITE / "later/graphs"]
    graphs = [[it.as_posix()] for folder in folders for it in found(folder, "*.json")]
    return graphs + [cell_at_origin(it) for it in found(Path("graphs/worlds"), "*.world.json")]


def output_of(command: list[str], given: str = "") -> list[str]:
    done = subprocess.run(
        command, cwd=ROOT, input=given, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout.split()


def each(command: list[str]) -> list[str]:
    def arguments(path: str, *cell: str) -> list[str]:
        return [
            path,
            *(f"--{flag}={it}" for flag, it in zip(["level", "cell"], cell, strict=False)),
        ]

    return [line for case in cases() for line in output_of(command + arguments(*case))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pcg", required=True, type=Path, help="the binary that is right")
    parser.add_argument("--each", action="store_true")
    parser.add_argument("command", nargs="+", help="it runs in the repository's root")
    args = parser.parse_args()

    expected = each([str(args.pcg.resolve()), "hash"])
    lines = "".join("\t".join(case) + "\n" for case in cases())
    digests = each(args.command) if args.each else output_of(args.command, lines)
    pairs = zip(cases(), expected, digests, strict=True)
    wrong = [f"{' '.join(case)}: {got}, not {right}" for case, right, got in pairs if got != right]
    print(*wrong, f"digests: {len(expected) - len(wrong)} passed, {len(wrong)} failed", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()

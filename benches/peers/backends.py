"""Times workloads on each back end, warm, and prints the table for the docs.

A workload is a graph or a world. WORLD:LEVEL:RADIUS times one level alone, with that generation
radius, and WORLD::RADIUS the whole world with that radius on its last level.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

COLUMNS = {
    "CPU": ["--backend", "cpu"],
    "GPU": ["--backend", "gpu"],
    "resident": ["--resident"],
    "`auto`": ["--backend", "auto"],
}


def widened(world: Path, level: str, radius: float, scratch: Path) -> Path:
    """A copy of a world's folder, in which one level wants every cell within a radius."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(world.parent, folder, dirs_exist_ok=True)
    document = json.loads(world.read_text(encoding="utf-8"))
    chosen = [it for it in document["levels"] if level in ("", it["name"])][-1]
    chosen["generationRadius"] = radius
    document["maxCellsPerLevel"] = 1 << 20
    copy = folder / "widened.world.json"
    copy.write_text(json.dumps(document), encoding="utf-8")
    return copy


def row(args: argparse.Namespace, workload: str, scratch: Path) -> str:
    name, level, radius = [*workload.split(":"), "", ""][:3]
    path = widened(Path(name), level, float(radius), scratch) if radius else Path(name)
    command = [args.pcg, "bench", path, "--json", "--runs", str(args.runs)]
    command += ["--level", level] if level else []

    def median(column: str) -> float:
        warm_up = ["--warm-up", str(args.learning if column == "`auto`" else 1)]
        line = [*command, *COLUMNS[column], *warm_up]
        done = subprocess.run(line, check=True, stdout=subprocess.PIPE)
        return float(json.loads(done.stdout)["medianMs"])

    rounds = [[median(column) for column in COLUMNS] for _ in range(args.rounds)]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    title = " ".join(filter(None, [Path(name).name.split(".")[0], level, radius]))
    figures = [f"{ms:.3g}" if ms < 100 else f"{ms:.0f}" for ms in times]
    return f"| {title} | {' | '.join(figures)} | {times[3] / min(times[:2]):.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--pcg", default="target/release/pcg", help="our binary")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--rounds", type=int, default=1, help="how often the back ends take turns")
    parser.add_argument(
        "--learning", type=int, default=8, help="the seconds that auto warms up for"
    )
    args = parser.parse_args()
    print(f"| workload | {' | '.join(COLUMNS)} | `auto` over the better |")
    print("|---|" + "--:|" * (len(COLUMNS) + 1))
    with tempfile.TemporaryDirectory() as scratch:
        for workload in args.workloads:
            print(row(args, workload, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()

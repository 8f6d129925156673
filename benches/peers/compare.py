"""Times pcg beside its peers in one run, and writes the table and chart for the docs.

Each round times every program once on each workload, so that a busy moment falls on all of them.
A figure is the median over the rounds.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import programs
from programs import HERE, Program, is_world
from report import Row, Samples, chart, table

DOCS = HERE.parent.parent / "docs"
# The single-purpose library that libraries.py times for each workload.
LIBRARIES = {"drop": "Embree", "relax": "pykdtree", "nearest": "pykdtree"}
CHARTED = ["pcg-ts", "Blender"]


def name_of(workload: Path) -> str:
    return workload.name.removesuffix(".json").removesuffix(".world")


def peers_of(args: argparse.Namespace, workload: Path) -> Iterator[tuple[str, int, Program]]:
    """Each peer's name, how many threads we get beside it, and its program."""
    name = name_of(workload)
    if args.earlier and name in (args.earlier_on or [name]):
        earlier = programs.pcg(args.earlier, workload, args.threads, args.region)
        yield args.earlier_name, args.threads, earlier
    if is_world(workload):
        return
    if args.pcg_ts:
        if refusal := programs.pcg_ts_refusal(args.pcg_ts, workload):
            print(f"pcg-ts cannot read {workload}: {refusal}", file=sys.stderr)
        else:
            yield "pcg-ts", args.threads, programs.pcg_ts(args.pcg_ts, workload)
    if args.blender and name == "scatter":
        yield "Blender", args.threads, programs.blender(args.blender)
    if args.libraries and name in LIBRARIES:
        yield LIBRARIES[name], 1, programs.library(args.libraries, name)
    if args.delaunay and name == "cells":
        yield "`delaunator`", 1, programs.self_timed(args.delaunay)


def measure(args: argparse.Namespace, workload: Path) -> list[Row]:
    peers = list(peers_of(args, workload))
    if not peers:
        print(f"no peer was given for {workload}", file=sys.stderr)
    ours = {
        threads: Samples(programs.pcg(args.pcg, workload, threads, args.region))
        for _, threads, _ in peers
    }
    rows = [
        Row(name_of(workload), name, threads, ours[threads], Samples(program))
        for name, threads, program in peers
    ]
    for _ in range(args.rounds):
        for samples in [*ours.values(), *(row.peer for row in rows)]:
            samples.take()
    return rows


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="+", type=Path, help="graphs, and worlds named *.world.json")
    add("--pcg", type=Path, default="target/release/pcg", help="our binary")
    add("--threads", type=int, default=os.cpu_count(), help="ours, except beside a library")
    add("--region", help="what to cook of a world, as in --region=-64,-64,64,64")
    add("--pcg-ts", type=Path, help="the folder of a built pcg-ts, for each graph that it reads")
    add("--blender", type=Path, help="a Python that has bpy, for scatter.json")
    add(
        "--libraries",
        type=Path,
        help="a Python that has embreex and pykdtree, for drop.json, relax.json and nearest.json",
    )
    add("--delaunay", type=Path, help="the executable of the delaunay bench, for cells.json")
    add("--earlier", type=Path, help="an earlier pcg binary, for every workload")
    add("--earlier-on", action="append", metavar="NAME", help="only this one; may be repeated")
    add("--earlier-name", default="earlier pcg", help="what the table calls that binary")
    add("--rounds", type=int, default=3)
    add("--write", action="store_true", help="update docs/performance.md")
    return parser


def main() -> None:
    parser = arguments()
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not args.region and any(map(is_world, args.workloads)):
        parser.error("a world needs --region")

    rows = [row for workload in args.workloads for row in measure(args, workload)]
    if not rows:
        parser.error("give a peer for at least one workload")
    print(table(rows), end="")
    if args.write:
        page = DOCS / "performance.md"
        between_marks = re.compile(r"(?<=<!-- peers -->\n).*?(?=<!-- /peers -->)", re.DOTALL)
        text = between_marks.sub(lambda _: table(rows), page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")
        if charted := [row for row in rows if row.peer_name in CHARTED]:
            (DOCS / "images" / "peers.svg").write_text(chart(charted), encoding="utf-8")


if __name__ == "__main__":
    main()

"""Times one graph from Rust, C, Python and Node in one run, and pcg-ts beside them.

The programs take turns, and a figure is the median of the rounds' medians.
"""

import argparse
import tempfile
from pathlib import Path

import programs
from programs import HERE, Program, output_of, self_timed
from report import Samples

BINDINGS = HERE.parent.parent / "bindings"

PYTHON_TIMER = """
import json, statistics, sys, time, pcg
engine, graph, times = pcg.Engine(backend="cpu"), pcg.Graph.load(sys.argv[1]), []
for _ in range(301):
    began = time.perf_counter()
    cooked = engine.cook(graph)
    times.append(time.perf_counter() - began)
    del cooked
print(json.dumps({"medianMs": 1e3 * statistics.median(times[100:])}))
"""

# The time includes copying every result out of the module's memory.
NODE_TIMER = """
const [library, file] = process.argv.slice(1);
const pcg = await import((await import("node:url")).pathToFileURL(library));
const [graph, engine] = [await pcg.Graph.load(file), new pcg.Engine()];
const times = Array.from({ length: 36 }, () => {
  const began = performance.now();
  engine.cook(graph);
  return performance.now() - began;
});
console.log(JSON.stringify({ medianMs: times.slice(15).sort((a, b) => a - b)[10] }));
"""


def through_c(built: Path, graph: Path, scratch: Path) -> Program:
    flags = [f"-I{BINDINGS / 'c/include'}", f"-L{built}", f"-Wl,-rpath,{built}", "-lpcg_c"]
    output_of("cc", "-O2", HERE / "cook.c", "-o", scratch / "cook", *flags)
    return self_timed(scratch / "cook", graph)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("graph", type=Path)
    add("--built", type=Path, default="target/release", help="the folder of pcg and libpcg_c")
    add("--python", type=Path, required=True, help="a Python that has the package")
    add("--pcg-ts", type=Path, required=True, help="the folder of a built pcg-ts")
    add("--rounds", type=int, default=7)
    args = parser.parse_args()
    built, graph = args.built.resolve(), args.graph

    with tempfile.TemporaryDirectory() as scratch:
        hosts = {
            "Rust": self_timed(
                built / "pcg", "bench", graph, "--json", "--backend=cpu", "--runs=201"
            ),
            "C": through_c(built, graph, Path(scratch)),
            "Python": self_timed(args.python, "-c", PYTHON_TIMER, graph),
            "Node": self_timed(*programs.in_node(NODE_TIMER, BINDINGS / "web", graph)),
            "pcg-ts": programs.pcg_ts(args.pcg_ts, graph),
        }
        timed = {name: Samples(program) for name, program in hosts.items()}
        for _ in range(args.rounds):
            for samples in timed.values():
                samples.take()

    print("| from | ms | of Rust's time | times faster than pcg-ts |\n|---|--:|--:|--:|")
    rust, peer = timed["Rust"].median, timed["pcg-ts"].median
    for name, it in timed.items():
        print(f"| {name} | {it.median:.2f} | {it.median / rust:.2f} | {peer / it.median:.0f} |")


if __name__ == "__main__":
    main()

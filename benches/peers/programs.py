"""The programs that are timed. Each is a function that takes one sample of one workload."""

import functools
import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Cooks a fresh graph for at least a second to warm the JIT, then times more. Parsing is not timed.
PCG_TS_TIMER = """
const [library, file] = process.argv.slice(1);
const pcg = await import((await import("node:url")).pathToFileURL(library));
const json = JSON.parse((await import("node:fs")).readFileSync(file, "utf8"));
async function cookFor(milliseconds) {
  const times = [];
  for (let spent = 0; spent < milliseconds; spent += times.at(-1)) {
    const graph = pcg.deserializeGraph(json);
    const began = performance.now();
    await pcg.cook(graph);
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b);
}
await cookFor(1000);
const times = await cookFor(1000);
const peakMiB = process.resourceUsage().maxRSS / 1024;
console.log(JSON.stringify({ medianMs: times[Math.floor(times.length / 2)], peakMiB }));
"""

PCG_TS_READER = """
const [library, file] = process.argv.slice(1);
const pcg = await import((await import("node:url")).pathToFileURL(library));
const json = JSON.parse((await import("node:fs")).readFileSync(file, "utf8"));
try {
  pcg.deserializeGraph(json);
} catch (error) {
  console.log(error.message.split(";")[0]);
}
"""


@dataclass(frozen=True)
class Sample:
    milliseconds: float
    peak_mib: float


Program = Callable[[], Sample]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def self_timed(*command: str | Path) -> Program:
    """A command that prints its own time as JSON."""

    def sample() -> Sample:
        output = output_of(*command)
        report = json.loads(output[output.index("{") : output.rindex("}") + 1])
        return Sample(report["medianMs"], report.get("peakMiB") or 0.0)

    return sample


def on_the_clock(*command: str | Path) -> Program:
    """A command that is timed whole, start-up included."""

    def sample() -> Sample:
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Sample((time.perf_counter() - began) * 1e3, usage.ru_maxrss / 1024)

    return sample


def is_world(workload: Path) -> bool:
    return workload.name.endswith(".world.json")


def pcg(binary: Path, workload: Path, threads: int, region: str | None) -> Program:
    """Cooks a world's region once, or a graph for about two seconds."""
    options = ["--backend", "cpu", "--threads", str(threads)]
    if is_world(workload):
        return on_the_clock(binary, "bake", workload, f"--region={region}", "--cook-only", *options)

    def bench(runs: int) -> Sample:
        return self_timed(binary, "bench", workload, "--json", "--runs", str(runs), *options)()

    @functools.cache
    def runs() -> int:
        return min(max(round(2000 / bench(1).milliseconds), 5), 41)

    return lambda: bench(runs())


def in_node(script: str, pcg_ts: Path, graph: Path) -> list[str | Path]:
    return ["node", "--input-type=module", "--eval", script, pcg_ts / "dist" / "index.js", graph]


def pcg_ts(folder: Path, graph: Path) -> Program:
    return self_timed(*in_node(PCG_TS_TIMER, folder, graph))


def pcg_ts_refusal(folder: Path, graph: Path) -> str:
    """Why pcg-ts cannot read a graph, or nothing if it can."""
    return output_of(*in_node(PCG_TS_READER, folder, graph)).strip()


def blender(python: Path) -> Program:
    return self_timed(python, HERE / "blender.py")


def library(python: Path, workload: str) -> Program:
    return self_timed(python, HERE / "libraries.py", workload)

"""Times pcg beside pcg-ts and Blender in one run, and writes the table and chart for the docs.

Each round times every program once on each graph, so that a busy moment falls on all of them.
A figure is the median over the rounds.
"""

import argparse
import json
import re
import statistics
import subprocess
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent.parent / "docs"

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


@dataclass
class Samples:
    """What one program took on one graph, round by round."""

    times: list[float] = field(default_factory=list)
    peak_mib: float = 0.0

    def take(self, *command: str | Path) -> None:
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        report = json.loads(output[output.index("{") : output.rindex("}") + 1])
        self.times.append(report["medianMs"])
        self.peak_mib = max(self.peak_mib, report.get("peakMiB") or 0.0)

    @property
    def median(self) -> float:
        return statistics.median(self.times)


@dataclass
class Row:
    """One graph, cooked by us and by one peer."""

    graph: str
    peer_name: str
    ours: Samples
    peer: Samples = field(default_factory=Samples)

    @property
    def ratio(self) -> float:
        return self.peer.median / self.ours.median


def measure(args: argparse.Namespace, graph: Path) -> list[Row]:
    ours = Samples()
    peers: list[tuple[Row, list[str | Path]]] = []
    if args.pcg_ts:
        module = args.pcg_ts / "dist" / "index.js"
        command = ["node", "--input-type=module", "--eval", PCG_TS_TIMER, module, graph]
        peers.append((Row(graph.stem, "pcg-ts", ours), command))
    if args.blender and graph.stem == "scatter":
        peers.append((Row(graph.stem, "Blender", ours), [args.blender, HERE / "blender.py"]))
    for _ in range(args.rounds):
        ours.take(args.pcg, "bench", graph, "--json", "--backend", "cpu", "--runs", "41")
        for row, command in peers:
            row.peer.take(*command)
    return [row for row, _ in peers]


def table(rows: list[Row]) -> str:
    def ms(samples: Samples) -> str:
        return f"{samples.median:.3g}" if samples.median < 100 else f"{samples.median:.0f}"

    lines = [
        "| workload | peer | peer ms | pcg ms | times faster | peer MiB | pcg MiB |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    lines += [
        f"| {row.graph} | {row.peer_name} | {ms(row.peer)} | {ms(row.ours)} | {row.ratio:.0f} "
        f"| {row.peer.peak_mib:.0f} | {row.ours.peak_mib:.0f} |"
        for row in rows
    ]
    return "\n".join(lines) + "\n"


def chart(rows: list[Row]) -> str:
    left, span, step = 210, 380, 26
    longest = max(row.ratio for row in rows)
    lines = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{44 + step * len(rows)}" '
            'font-family="sans-serif" font-size="13" fill="#1f2937">'
        ),
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="22" font-weight="bold">Times faster than each peer</text>',
    ]
    for place, row in enumerate(rows):
        top, width = 36 + step * place, round(span * row.ratio / longest)
        label = escape(f"{row.graph}, {row.peer_name}")
        lines += [
            f'<text x="{left - 8}" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{top}" width="{width}" height="18" fill="#2563eb"/>',
            f'<text x="{left + width + 6}" y="{top + 14}">{row.ratio:.0f}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", type=Path, help="Blender runs beside scatter.json")
    parser.add_argument("--pcg", default="target/release/pcg", help="our binary")
    parser.add_argument("--pcg-ts", type=Path, help="the folder of a built pcg-ts")
    parser.add_argument("--blender", help="a Python that has the bpy module")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    rows = [row for graph in args.graphs for row in measure(args, graph)]
    if not rows:
        parser.error("give --pcg-ts, or --blender and a scatter.json")
    print(table(rows), end="")
    if args.write:
        page = DOCS / "performance.md"
        between_marks = re.compile(r"(?<=<!-- peers -->\n).*?(?=<!-- /peers -->)", re.DOTALL)
        text = between_marks.sub(lambda _: table(rows), page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")
        (DOCS / "images" / "peers.svg").write_text(chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()

"""What was measured, as a table and a chart."""

import statistics
from dataclasses import dataclass, field
from html import escape

from programs import Program, Sample


@dataclass
class Samples:
    """What one program took on one workload, round by round."""

    program: Program
    taken: list[Sample] = field(default_factory=list)

    def take(self) -> None:
        self.taken.append(self.program())

    @property
    def median(self) -> float:
        return statistics.median(sample.milliseconds for sample in self.taken)

    @property
    def peak_mib(self) -> float:
        return max(sample.peak_mib for sample in self.taken)


@dataclass
class Row:
    """One workload, cooked by us on so many threads, and by one peer."""

    workload: str
    peer_name: str
    threads: int
    ours: Samples
    peer: Samples

    @property
    def ratio(self) -> float:
        return self.peer.median / self.ours.median


def table(rows: list[Row]) -> str:
    def ms(samples: Samples) -> str:
        return f"{samples.median:.3g}" if samples.median < 100 else f"{samples.median:.0f}"

    def mib(samples: Samples) -> str:
        return f"{samples.peak_mib:.0f}" if samples.peak_mib else ""

    def ratio(row: Row) -> str:
        return f"{row.ratio:.1f}" if row.ratio < 20 else f"{row.ratio:.0f}"

    lines = [
        "| workload | peer | threads | peer ms | pcg ms | times faster | peer MiB | pcg MiB |",
        "|---|---|--:|--:|--:|--:|--:|--:|",
    ]
    lines += [
        f"| {row.workload} | {row.peer_name} | {row.threads} | {ms(row.peer)} | {ms(row.ours)} "
        f"| {ratio(row)} | {mib(row.peer)} | {mib(row.ours)} |"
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
        label = escape(f"{row.workload}, {row.peer_name}")
        lines += [
            f'<text x="{left - 8}" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{top}" width="{width}" height="18" fill="#2563eb"/>',
            f'<text x="{left + width + 6}" y="{top + 14}">{row.ratio:.0f}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])

"""A bake's progress bar and its report."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from . import _native
from .errors import Warning, warnings_of


@dataclass(frozen=True)
class BakeReport:
    """What a bake did. The totals are over all its cells, whether cooked or reused."""

    cooked: int
    reused: int
    removed: int
    """Files of earlier bakes."""
    points: int
    primitives: int
    instances: int
    bytes: int
    manifest: Path
    warnings: list[Warning]


def run(
    engine: _native.Engine,
    blueprint: _native.Blueprint,
    options: Mapping[str, object],
    progress: bool | Callable[[int, int], object],
) -> BakeReport:
    # Importing it takes longer than many a cook.
    from tqdm.auto import tqdm

    with tqdm(desc="baking", unit="cell", disable=progress is not True) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        tell = progress if callable(progress) else show
        report = json.loads(_native.bake(engine, blueprint, {**options, "progress": tell}))
    report.update(manifest=Path(report["manifest"]), warnings=warnings_of(report["warnings"]))
    return BakeReport(**report)

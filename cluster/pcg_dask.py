"""Bakes a world's shards on a Dask cluster, into shared storage, and merges them."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from dask.distributed import Client, KilledWorker, LocalCluster, as_completed


class BakeError(RuntimeError):
    """`pcg` failed. The text is its own message."""


@dataclass(frozen=True)
class Report:
    """What `pcg bake` did."""

    cooked: int
    reused: int
    bytes: int


def bake(
    client: Client,
    world: Path,
    region: str,
    out: Path,
    *,
    shards: int,
    retries: int = 3,
    pcg: str = "pcg",
    flags: Sequence[str] = (),
    on_shard: Callable[[int, Report], None] = lambda _index, _report: None,
) -> Report:
    """Runs every shard, then the merge, and returns the merge's report.

    Workers must see the working directory, the files and `pcg` at the same paths as this process.
    `flags` go to each `pcg bake`. A shard that is run again resumes, so a retry costs little.
    """
    if shards < 1:
        raise ValueError(f"shards must be at least 1, not {shards}")
    command = [pcg, "bake", str(world.absolute()), f"--region={region}", f"--out={out.absolute()}"]

    def submit(words: list[str]) -> object:
        return client.submit(_run, words, Path.cwd(), retries=retries, pure=False)

    indices = {submit([*command, *flags, f"--shard={i}/{shards}"]): i for i in range(shards)}
    try:
        for future, report in as_completed(indices, with_results=True):
            on_shard(indices.pop(future), report)
            # Dask would otherwise run it again if its worker died, perhaps during the merge.
            future.release()
    finally:
        client.cancel(list(indices))
    merged: Report = client.gather(submit([pcg, "bake", f"--merge={out.absolute()}"]))
    return merged


def _run(command: list[str], folder: Path) -> Report:
    words = [*command, "--json"]
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        message = result.stderr.strip().removeprefix("error: ")
        raise BakeError(message or f"pcg ended with status {result.returncode}")
    report = json.loads(result.stdout)
    return Report(cooked=report["cooked"], reused=report["reused"], bytes=report["bytes"])


def local_cluster(workers: int) -> LocalCluster:
    """Workers on this machine alone, each running one shard at a time, with no dashboard."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard the scheduler still serves HTTP, by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pcg-dask",
        description=__doc__,
        epilog="Other flags, such as --format and --asset, go to pcg bake.",
        allow_abbrev=False,
    )
    parser.add_argument("world", type=Path, help="the world file; give it first")
    parser.add_argument("--region", required=True, help="as for pcg bake: --region=X0,Z0,X1,Z1")
    parser.add_argument("--out", type=Path, required=True, help="a folder on shared storage")
    parser.add_argument("--shards", type=int, default=16, help="parts to cut it into (16)")
    parser.add_argument("--retries", type=int, default=3, help="for a shard that fails (3)")
    parser.add_argument("--pcg", default=os.environ.get("PCG", "pcg"), help="the workers' pcg")
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="a running Dask scheduler")
    cluster.add_argument("--workers", type=int, default=2, help="or this many local workers (2)")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, flags = parser.parse_known_args(arguments)
    if min(options.shards, options.workers) < 1 or options.retries < 0:
        parser.error("--shards and --workers must be at least 1, and --retries at least 0")
    if any(flag.split("=")[0] == "--picture" for flag in flags):
        parser.error("each shard would draw only its own cells; run pcg bake --picture afterwards")

    def announce(index: int, report: Report) -> None:
        done = f"{report.cooked} cooked, {report.reused} up to date"
        print(f"shard {index}/{options.shards}: {done}", file=sys.stderr)

    try:
        with ExitStack() as stack:
            address = options.scheduler or stack.enter_context(local_cluster(options.workers))
            merged = bake(
                stack.enter_context(Client(address)),
                options.world,
                options.region,
                options.out,
                shards=options.shards,
                retries=options.retries,
                pcg=options.pcg,
                flags=flags,
                on_shard=announce,
            )
    except (BakeError, KilledWorker, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(f"{merged.reused} cells, {merged.bytes} bytes in {options.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Bakes a world's shards on a Dask cluster, into shared storage, and merges them."""

import argparse
import asyncio
import inspect
import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import dask.config
from dask.distributed import Client, Future, KilledWorker, LocalCluster, Worker, get_worker
from dask.utils import parse_timedelta
from distributed.core import Status
from tornado.platform.asyncio import BaseAsyncIOLoop

# Seconds between two looks at a running shard, and between two calls on the scheduler.
_POLL = 0.05
_PING = 1.0
# The most seconds to wait for processes to stop, or for a connection to close.
_STOPPING = 10.0


class BakeError(RuntimeError):
    """The bake failed. If `pcg` did, the text is its own message."""


class SchedulerLost(BakeError):
    """The scheduler cannot be reached, has gone, or no longer answers."""


@dataclass(frozen=True)
class BakeWarning:
    """Something that cooked, but is probably not what was meant."""

    code: str
    node: str | None
    cause: str
    fix: str
    level: str | None = None
    file: str | None = None


@dataclass(frozen=True)
class Report:
    """What `pcg bake` did."""

    cooked: int
    reused: int
    bytes: int
    warnings: tuple[BakeWarning, ...] = ()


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
    """Runs every shard, then the merge, and returns the merge's report with the shards' warnings.

    Workers must see the working directory, the files and `pcg` at the same paths as this process.
    `flags` go to each `pcg bake`. A shard that is run again resumes, so a retry costs little.
    However this ends, the `pcg` processes that it started are stopped.
    """
    if shards < 1:
        raise ValueError(f"shards must be at least 1, not {shards}")
    command = [pcg, "bake", str(world.absolute()), f"--region={region}", f"--out={out.absolute()}"]

    lines = [[*command, *flags, f"--shard={index}/{shards}"] for index in range(shards)]
    reports = _run_all(client, lines, retries, on_shard)
    (merged,) = _run_all(client, [[pcg, "bake", f"--merge={out.absolute()}"]], retries)
    return replace(merged, warnings=_distinct(reports))


def _distinct(reports: list[Report]) -> tuple[BakeWarning, ...]:
    """The warnings of each code, node, level and file, from the first shard that has any."""
    warnings: list[BakeWarning] = []
    for report in reports:
        seen = {replace(it, cause="", fix="") for it in warnings}
        warnings += [it for it in report.warnings if replace(it, cause="", fix="") not in seen]
    return tuple(warnings)


def _run_all(
    client: Client,
    commands: list[list[str]],
    retries: int,
    on_report: Callable[[int, Report], None] = lambda _index, _report: None,
) -> list[Report]:
    """Runs the commands on the workers, and returns their reports in the same order."""
    if client.status != "running":
        raise SchedulerLost("the client is not connected to a scheduler")
    scheduler, reports = _SchedulerWatch(client), {}
    lost = SchedulerLost(f"lost the scheduler at {scheduler.address}; run again to resume")
    waiting: dict[int, Future[Report]] = {}
    try:
        for index, command in enumerate(commands):
            waiting[index] = client.submit(_run, command, Path.cwd(), retries=retries, pure=False)
        while waiting:
            time.sleep(_POLL)
            if client.status != "running" or not scheduler.answers():
                raise lost
            for index in [index for index, future in waiting.items() if future.done()]:
                try:
                    reports[index] = waiting[index].result(timeout=scheduler.patience)
                except TimeoutError:
                    break
                except CancelledError as error:
                    if getattr(error, "reason", None) == "scheduler-connection-lost":
                        raise lost from None
                    raise BakeError("the bake was cancelled; run it again to resume") from None
                on_report(index, reports[index])
                # Dask would otherwise run it again if its worker died, perhaps during the merge.
                waiting.pop(index).release()
    except BaseException as error:
        # Without a scheduler, the workers stop their own.
        if error is not lost:
            _briefly(lambda: _stop(client, list(waiting.values())))
        raise
    return [reports[index] for index in range(len(commands))]


def _stop(client: Client, futures: "list[Future[Report]]") -> None:
    """Cancels tasks, and waits for the workers to have stopped those that had begun."""
    keys, deadline = {future.key for future in futures}, time.monotonic() + _STOPPING

    def is_busy(dask_worker: Worker) -> bool:
        return not keys.isdisjoint(dask_worker.state.tasks)

    client.cancel(futures)
    while any(client.run(is_busy, on_error="ignore").values()) and time.monotonic() < deadline:
        time.sleep(_POLL)


def _briefly(step: Callable[[], object]) -> None:
    """Tidies up with a call that may fail or hang, if the scheduler has gone."""

    def attempt() -> None:
        with suppress(Exception, asyncio.CancelledError):
            step()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_STOPPING)


class _SchedulerWatch:
    """Keeps calling on the scheduler, since one that hangs leaves its connections open."""

    def __init__(self, node: Client | Worker) -> None:
        assert node.scheduler is not None and isinstance(node.loop, BaseAsyncIOLoop)
        self.address = node.scheduler.address
        self.patience: float = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._identity, self._loop = node.scheduler.identity, node.loop.asyncio_loop
        self._call()
        self._answered = self._called

    def _call(self) -> None:
        self._called = time.monotonic()
        self._reply = asyncio.run_coroutine_threadsafe(self._identity(n_workers=0), self._loop)

    def answers(self) -> bool:
        """Whether it has done so within Dask's time limit for a connection."""
        now = time.monotonic()
        if self._reply.done() and now - self._called > _PING:
            if not self._reply.cancelled() and self._reply.exception() is None:
                self._answered = now
            self._call()
        return now - self._answered < self.patience + _PING


def _run(command: list[str], folder: Path) -> Report:
    """A worker's task. Dask cannot interrupt one, so it looks for itself whether it is wanted."""
    worker = get_worker()
    task, scheduler = worker.state.tasks[worker.get_current_task()], _SchedulerWatch(worker)
    words = [sys.executable, "-I", "-c", _GUARD, *command, "--json"]
    inlet, outlet = os.pipe()
    with open(inlet, "rb") as stdin, open(outlet, "wb") as keep_running:
        guard = subprocess.Popen(
            words,
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        while True:
            with suppress(subprocess.TimeoutExpired):
                stdout, stderr = guard.communicate(timeout=_POLL)
                break
            is_closing = worker.status in (Status.closing, Status.closed, Status.failed)
            if task.state == "cancelled" or is_closing or not scheduler.answers():
                keep_running.close()
    if guard.returncode != 0:
        message = stderr.strip().removeprefix("error: ")
        raise BakeError(message or f"pcg ended with status {guard.returncode}")
    report = json.loads(stdout)
    warnings = tuple(
        BakeWarning(it["code"], it["node"], it["cause"], it["fix"], it.get("level"), it.get("file"))
        for it in report.get("warnings", [])
    )
    return Report(report["cooked"], report["reused"], report["bytes"], warnings)


def _guard() -> None:
    """A process that runs its arguments, and stops them and their children when its input ends.

    That happens even if the worker is killed outright. It runs from its text, without this module.
    """
    import os
    import signal
    import subprocess
    import sys
    import threading

    try:
        child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    except OSError as error:
        sys.exit(f"cannot run {sys.argv[1]}: {error.strerror}")
    stopping = threading.Lock()

    def stop_when_input_ends() -> None:
        os.read(0, 1)
        with stopping:
            if sys.platform == "win32":
                child.kill()
                return
            # This process leads the group. `pcg` first gets time to finish the files it is writing.
            os.killpg(0, signal.SIGTERM)
            try:
                child.wait(3)
            finally:
                os.killpg(0, signal.SIGKILL)

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=stop_when_input_ends, daemon=True).start()
    status = child.wait()
    with stopping:
        sys.exit(status if status >= 0 else f"pcg was killed by signal {-status}")


_GUARD = f"{inspect.getsource(_guard)}\n_guard()"


def local_cluster(workers: int) -> LocalCluster:
    """Workers on this machine alone, each running one shard at a time, with no dashboard."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
        # Ctrl-C reaches the workers too, but it is for the driver to stop them.
        preload=["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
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


@contextmanager
def _connected(address: str | None, workers: int) -> Iterator[Client]:
    """A client of that scheduler, or of a local cluster."""
    with ExitStack() as stack:
        try:
            client = Client(address or stack.enter_context(local_cluster(workers)))
        except (OSError, ValueError) as error:
            if address is None:
                raise
            raise SchedulerLost(f"cannot reach the scheduler at {address}: {error}") from None
        stack.callback(_briefly, lambda: client.close(timeout=_PING))
        yield client


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Makes SIGTERM act as Ctrl-C does, and keeps Dask's own tracebacks off the terminal."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, earlier)
        logging.disable(logging.ERROR)
        stack.callback(logging.disable, logging.NOTSET)
        yield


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
        with _as_a_command(), _connected(options.scheduler, options.workers) as client:
            merged = bake(
                client,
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
    except KeyboardInterrupt:
        print("error: interrupted; run the same command again to resume", file=sys.stderr)
        return 130
    for warning in merged.warnings:
        print(f"warning: {warning.cause}; {warning.fix} [{warning.code}]", file=sys.stderr)
    print(f"{merged.reused} cells, {merged.bytes} bytes in {options.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

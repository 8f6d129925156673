"""However a bake ends, the driver says why and leaves no `pcg` running."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from dask.distributed import Client, Future

from pcg_dask import BakeError, bake, local_cluster

DRIVER = Path(__file__).with_name("pcg_dask.py")
# Only a hang takes this many seconds.
HANG = 120

# Stands in for a pcg that never ends, and has a child. With a file `fail`, a second shard fails.
ENDLESS_PCG = """#!/usr/bin/env bash
here=$(dirname "$0")
if [[ -e $here/fail ]] && ! mkdir "$here/first" 2>/dev/null; then
  until [[ -s $here/pids ]]; do sleep 0.1; done
  echo "error: no room" >&2
  exit 1
fi
sleep 600 &
echo $$ $! >>"$here/pids"
wait
"""

Start = Callable[..., subprocess.Popen[str]]


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + HANG
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def started(pcg: Path) -> list[int]:
    pids = pcg.with_name("pids")
    return [int(pid) for pid in pids.read_text().split()] if pids.exists() else []


def running(pcg: Path) -> list[int]:
    alive = []
    for pid in started(pcg):
        with suppress(psutil.NoSuchProcess):
            alive += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return alive


@pytest.fixture
def pcg(tmp_path: Path) -> Path:
    path = tmp_path / "pcg"
    path.write_text(ENDLESS_PCG)
    path.chmod(0o755)
    return path


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Start]:
    """Starts Python programs that soon give up on a scheduler, and ends them afterwards."""
    environment = {**os.environ, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "8s"}
    with ExitStack() as stack:
        # A shell's background job ignores SIGINT, and so would its children.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGINT, earlier)

        def start(*words: object, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
            line = [sys.executable, *map(str, words)]
            process = subprocess.Popen(
                line, cwd=tmp_path, env=environment, stderr=stderr, text=True, process_group=0
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with local_cluster(2) as cluster, Client(cluster) as client:
        yield client


def drive(start: Start, pcg: Path, *flags: str) -> subprocess.Popen[str]:
    line = ["world.json", "--region=0,0,1,1", "--out=out", "--shards=4", f"--pcg={pcg}", *flags]
    return start(DRIVER, *line, stderr=subprocess.PIPE)


def assert_ends(driver: subprocess.Popen[str], status: int, words: str) -> None:
    _, message = driver.communicate(timeout=HANG)
    assert message.startswith("error: ") and message.count("\n") == 1, message
    assert (driver.returncode, words in message) == (status, True), message


def test_a_failed_shard_stops_the_others(client: Client, pcg: Path) -> None:
    pcg.with_name("fail").touch()
    with pytest.raises(BakeError, match="^no room$"):
        bake(client, Path("w.json"), "0,0,1,1", pcg.parent, shards=4, retries=0, pcg=str(pcg))
    assert started(pcg) and not running(pcg)


def test_cancelled_futures_stop_the_bake(client: Client, pcg: Path) -> None:
    def cancel_one() -> None:
        until(lambda: len(started(pcg)) == 4)
        Future(list(client.futures)[-1], client).cancel()

    threading.Thread(target=cancel_one, daemon=True).start()
    with pytest.raises(BakeError, match="cancelled"):
        bake(client, Path("w.json"), "0,0,1,1", pcg.parent, shards=4, pcg=str(pcg))
    assert started(pcg) and not running(pcg)


def test_a_pcg_that_is_not_there_is_named(client: Client, tmp_path: Path) -> None:
    with pytest.raises(BakeError, match="cannot run .*absent"):
        bake(client, Path("w.json"), "0,0,1,1", tmp_path, shards=1, pcg=str(tmp_path / "absent"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_driver_stops_the_shards(
    client: Client, start: Start, pcg: Path, number: signal.Signals
) -> None:
    driver = drive(start, pcg, f"--scheduler={client.scheduler_info()['address']}")
    until(lambda: len(started(pcg)) == 4)
    driver.send_signal(number)
    if number == signal.SIGKILL:
        until(lambda: not running(pcg))
    else:
        assert_ends(driver, 130, "interrupted")
        assert not running(pcg)


def test_ctrl_c_stops_a_local_cluster(start: Start, pcg: Path) -> None:
    driver = drive(start, pcg, "--workers=1")
    until(lambda: started(pcg))
    os.killpg(driver.pid, signal.SIGINT)
    assert_ends(driver, 130, "interrupted")
    until(lambda: not running(pcg))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_lost_scheduler_is_reported(start: Start, pcg: Path, number: signal.Signals) -> None:
    file = pcg.with_name("scheduler.json")
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    local += [f"--scheduler-file={file}"]
    scheduler = start("-m", "distributed.cli.dask_scheduler", "--port=0", *local)
    start("-m", "distributed.cli.dask_worker", "--no-nanny", "--nthreads=1", *local)
    with Client(scheduler_file=str(file), set_as_default=False) as client:
        address = client.scheduler_info()["address"]
    driver = drive(start, pcg, f"--scheduler={address}")
    until(lambda: started(pcg))
    scheduler.send_signal(number)
    assert_ends(driver, 1, f"lost the scheduler at {address}")
    until(lambda: not running(pcg))


@pytest.mark.parametrize("scheme", ["tcp", "pigeon"])
def test_an_unreachable_scheduler_is_reported(start: Start, pcg: Path, scheme: str) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"
        assert_ends(drive(start, pcg, f"--scheduler={address}"), 1, "cannot reach the scheduler")

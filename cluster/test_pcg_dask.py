"""The driver on a local cluster, with the `pcg` that the variable PCG names."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil
import pytest
from dask.distributed import Client

from pcg_dask import BakeError, bake, local_cluster, main

PCG = os.environ.get("PCG", "pcg")
WORLD = Path(__file__).parent.parent / "graphs/worlds/island.world.json"
REGION = "-128,-128,128,128"

# Stands in for pcg. The first run of shard 1 is struck once it has journalled a cell.
KILLING_PCG = """#!/usr/bin/env bash
here=$(dirname "$0")
[[ $* == *--shard=1/* && ! -e $here/killed ]] || exec PCG "$@"
touch "$here/killed"
PCG "$@" &
guard=$PPID pcg=$!
read -r _ _ _ worker _ </proc/$guard/stat
until [[ -s $here/dask/.pcg-journal.1-of-4 ]] || ! kill -0 $pcg; do :; done
kill -KILL VICTIMS
wait $pcg
"""


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with local_cluster(2) as cluster, Client(cluster) as client:
        yield client


def files(folder: Path) -> dict[Path, bytes]:
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def straight(out: Path, region: str, *flags: str) -> dict[Path, bytes]:
    command = [PCG, "bake", str(WORLD), "--region", region, "--out", str(out), *flags]
    subprocess.run(command, check=True)
    return files(out)


@pytest.mark.parametrize("victims", ["$worker", "$guard", "$pcg", "$worker $pcg"])
def test_a_kill_midway_changes_no_byte(client: Client, tmp_path: Path, victims: str) -> None:
    pcg = tmp_path / "pcg"
    pcg.write_text(KILLING_PCG.replace("VICTIMS", victims).replace("PCG", shlex.quote(PCG)))
    pcg.chmod(0o755)
    assert bake(client, WORLD, REGION, tmp_path / "dask", shards=4, pcg=str(pcg)).reused == 20
    assert (tmp_path / "killed").exists()
    assert files(tmp_path / "dask") == straight(tmp_path / "straight", REGION)


def test_a_failing_shard_raises_its_message(client: Client, tmp_path: Path) -> None:
    with pytest.raises(BakeError, match="absent.json"):
        bake(client, tmp_path / "absent.json", REGION, tmp_path, shards=2, retries=1, pcg=PCG)


def test_the_command_passes_other_flags_on(client: Client, tmp_path: Path) -> None:
    line = [str(WORLD), "--region=0,0,128,64", "--out", str(tmp_path / "dask"), "--shards", "2"]
    assert main([*line, "--format", "usda", "--scheduler", client.scheduler_info()["address"]]) == 0
    assert files(tmp_path / "dask") == straight(tmp_path / "whole", "0,0,128,64", "--format=usda")


def test_a_local_cluster_listens_on_loopback_alone(client: Client) -> None:
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {it.laddr.ip for it in sockets if it.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

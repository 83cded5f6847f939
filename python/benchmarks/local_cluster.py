"""Real Ray nodes on one machine, for the cluster's tests and its benchmark.

It works only under scripts/isolated, where nothing that Ray sends can leave the machine.
"""

from __future__ import annotations

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

# Ray would replace 127.0.0.1 with the machine's outward address.
HOST = "127.0.0.2"
ADDRESS = f"{HOST}:6379"
START_SECONDS = 180


class Node:
    """`ray start --block` and all that it starts."""

    def __init__(self, number: int, options: list[str], environment: dict[str, str]) -> None:
        self._log = Path.home() / f"node-{number}.log"
        ports = 20000 + 100 * number
        command = [
            str(Path(sys.executable).with_name("ray")),
            *("start", "--block", "--disable-usage-stats"),
            f"--node-ip-address={HOST}",
            f"--min-worker-port={ports}",
            f"--max-worker-port={ports + 99}",
            "--dashboard-agent-listen-port=0",
            "--object-store-memory=100000000",
            "--include-log-monitor=false",
            "--num-gpus=0",
            *options,
        ]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command,
                env={**os.environ, "PYTHONUNBUFFERED": "1", **environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_until_started(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while "Ray runtime started" not in self._log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"a Ray node did not start:\n{self._log.read_text()}")
            time.sleep(0.1)

    def processes(self) -> list[psutil.Process]:
        if self._process.poll() is not None:
            return []
        top = psutil.Process(self._process.pid)
        return [top, *top.children(recursive=True)]

    def kill(self) -> None:
        """As a power cut would. It goes by process id: `ray stop` would end anyone's Ray."""
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()


class LocalCluster:
    """A head that has no CPU for actors, and worker nodes with one each."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def start_head(self) -> Node:
        folder = f"--temp-dir={Path.home() / 'ray'}"
        extras = ["--include-dashboard=false", "--no-monitor"]
        return self._start(["--head", "--num-cpus=0", folder, *extras], {})

    def start_worker(self, **environment: str) -> Node:
        return self._start([f"--address={ADDRESS}", "--num-cpus=1"], environment)

    def _start(self, options: list[str], environment: dict[str, str]) -> Node:
        node = Node(len(self.nodes), options, environment)
        self.nodes.append(node)
        node.wait_until_started()
        return node


@contextlib.contextmanager
def local_cluster() -> Iterator[LocalCluster]:
    """Prepares this process, and all that it starts, to use Ray. Ends every node afterwards."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("this has a network; start Ray only under scripts/isolated")
    outside = dict(os.environ)
    cluster = LocalCluster()
    # Not under TMPDIR, which may be too long for the names of Ray's sockets.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # With this file the head doesn't ask the clouds' metadata servers where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(
            HOME=home,
            RAY_TMPDIR=home,
            RAY_USAGE_STATS_ENABLED="0",
            # Ray would still report that reports are off.
            RAY_USAGE_STATS_REPORT_URL="disabled:",
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(32),
        )
        try:
            yield cluster
        finally:
            for node in reversed(cluster.nodes):
                node.kill()
            os.environ.clear()
            os.environ.update(outside)

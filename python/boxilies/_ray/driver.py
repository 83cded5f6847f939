"""The Ray driver of a run, which train/cluster/cluster_games.cc starts and sends its orders to.

It is a process of its own because Ray ends a driver that loses its cluster, and can't be
interrupted while it connects. Neither may happen to a learner, or to the notebook that holds one.
"""

from __future__ import annotations

import logging
import os
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import NoReturn
from urllib.parse import urlsplit

# The first byte of a message to the run.
GAMES, NOTICE, BAD_INPUT, FAILURE = b"g", b"n", b"i", b"f"
LENGTH = struct.Struct("=Q")
FIRST_AND_COUNT = struct.Struct("=qq")
CONNECT_SECONDS = 20


class Run:
    """The other end of the socket that is this process's standard input.

    The run sends an order while the last is being played, and reads answers only once it has
    learned. So each direction has a thread, and the workers never wait for either.
    """

    def __init__(self) -> None:
        self._socket = socket.socket(fileno=0)
        self._stream = self._socket.makefile("rb")
        self._orders: SimpleQueue[bytes] = SimpleQueue()
        self._sender = ThreadPoolExecutor(1)
        threading.Thread(target=self._listen, daemon=True).start()

    def orders(self) -> Iterator[tuple[bytes, range]]:
        while True:
            message = self._orders.get()
            first, count = FIRST_AND_COUNT.unpack_from(message)
            yield message[FIRST_AND_COUNT.size :], range(first, first + count)

    def _listen(self) -> None:
        """However the run ends, this process follows, and Ray then removes its actors."""
        try:
            while len(head := self._stream.read(LENGTH.size)) == LENGTH.size:
                self._orders.put(self._stream.read(*LENGTH.unpack(head)))
        finally:
            os._exit(0)

    def send(self, kind: bytes, body: bytes) -> Future[None]:
        return self._sender.submit(self._socket.sendall, LENGTH.pack(1 + len(body)) + kind + body)

    def end(self, kind: bytes, cause: str) -> NoReturn:
        try:
            self.send(kind, os.fsencode(cause)).result()
        finally:
            os._exit(1)


def knock(address: str) -> None:
    """Ray retries a closed port for minutes, and takes some words as a call to start a cluster."""
    if address == "auto":
        return
    parts = urlsplit(f"//{address}")
    if not parts.hostname or parts.port is None or parts.netloc != address:
        raise ValueError("an address is HOST:PORT, or auto for the cluster that this machine is in")
    socket.create_connection((parts.hostname, parts.port)).close()


def connect(run: Run, address: str) -> None:
    def give_up(cause: object) -> NoReturn:
        run.end(BAD_INPUT, f"the Ray cluster at '{address}' can't be used: {cause}")

    deadline = threading.Timer(CONNECT_SECONDS, give_up, [f"no answer in {CONNECT_SECONDS} s"])
    deadline.start()
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError as error:
        run.end(
            BAD_INPUT,
            f"training on a cluster needs Ray ({error}); install it with: "
            f"{sys.executable} -m pip install ray",
        )
    try:
        knock(address)
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        give_up(error)
    deadline.cancel()


def main(address: str, version: str, batch: str) -> None:
    run = Run()
    connect(run, address)
    from boxilies._ray.pool import Pool, UnfitWorkerError

    try:
        pool = Pool(version, int(batch), lambda text: run.send(NOTICE, text.encode()))
        for order in run.orders():
            for answer in pool.play(*order):
                run.send(GAMES, answer)
    except UnfitWorkerError as error:
        run.end(BAD_INPUT, str(error))
    except Exception as error:
        run.end(FAILURE, f"self-play on Ray failed: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])

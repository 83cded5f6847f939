"""The Ray driver of a run, which train/cluster/cluster_games.cc starts and sends its orders to.

It is a process of its own because Ray ends a driver that loses its cluster, and can't be
interrupted while it connects. Neither may happen to a learner, or to the notebook that holds one.
"""

from __future__ import annotations

import logging
import os
import select
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn
from urllib.parse import urlsplit

# The first byte of a message to the run.
GAMES, NOTICE, BAD_INPUT, FAILURE = b"g", b"n", b"i", b"f"
LENGTH = struct.Struct("=Q")
FIRST_AND_COUNT = struct.Struct("=qq")
CONNECT_SECONDS = 20


class Run:
    """The other end of the socket that is this process's standard input."""

    def __init__(self) -> None:
        self._socket = socket.socket(fileno=0)
        self._stream = self._socket.makefile("rb")

    def orders(self) -> Iterator[tuple[bytes, range]]:
        while (message := self._receive()) is not None:
            first, count = FIRST_AND_COUNT.unpack_from(message)
            yield message[FIRST_AND_COUNT.size :], range(first, first + count)

    def _receive(self) -> bytes | None:
        head = self._stream.read(LENGTH.size)
        return self._stream.read(*LENGTH.unpack(head)) if len(head) == LENGTH.size else None

    def send(self, kind: bytes, body: bytes) -> None:
        self._socket.sendall(LENGTH.pack(1 + len(body)) + kind + body)

    def end(self, kind: bytes, cause: str) -> NoReturn:
        try:
            self.send(kind, os.fsencode(cause))
        finally:
            os._exit(1)

    def exit_when_closed(self) -> None:
        """However the run ends, this process follows, and Ray then removes its actors."""
        hang_up = select.poll()
        hang_up.register(self._socket, select.POLLRDHUP)
        hang_up.poll()
        os._exit(0)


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
    threading.Thread(target=run.exit_when_closed, daemon=True).start()
    orders = run.orders()
    # The run can't be interrupted until its order has been taken.
    order = next(orders, None)
    connect(run, address)
    from boxilies._ray_pool import Pool, UnfitWorkerError

    try:
        pool = Pool(version, int(batch), lambda text: run.send(NOTICE, text.encode()))
        while order is not None:
            for answer in pool.play(*order):
                run.send(GAMES, answer)
            order = next(orders, None)
    except UnfitWorkerError as error:
        run.end(BAD_INPUT, str(error))
    except Exception as error:
        run.end(FAILURE, f"self-play on Ray failed: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])

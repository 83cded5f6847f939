"""Self-play on Ray actors, one for each CPU of a cluster whose nodes may come and go."""

from __future__ import annotations

import socket
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import ray
import ray.cloudpickle
from ray.exceptions import RayError, RayTaskError

POLL_SECONDS = 0.25
PATIENCE_SECONDS = 10
MOST_ATTEMPTS = 8
# A worker is taken for hung after so many times as long as the slowest has needed for a game, and
# not before these seconds. Each further attempt at the same games gets twice the time.
SLOWEST_FACTOR = 10
LEAST_LIMIT_SECONDS = 20
FIRST_LIMIT_SECONDS = 300


class UnfitWorkerError(Exception):
    """A worker's package is missing, or is not the learner's."""


class Worker:
    """The actor. It travels as code, so that it can report on a node with any package or none."""

    def introduce(self) -> tuple[str, str]:
        """The node's name, and what it has installed."""
        try:
            import boxilies
        except ImportError as error:
            return socket.gethostname(), f"no working boxilies ({error})"
        return socket.gethostname(), f"boxilies {boxilies.__version__}"

    def play(self, order: bytes, first: int, count: int) -> bytes:
        from boxilies import _core

        if not hasattr(self, "core"):
            self.core = _core.ClusterWorker()
        return self.core.play(order, first, count)


class Pool:
    """Hands out ranges of games. A range is with one worker at a time and is answered once."""

    def __init__(self, version: str, batch: int, notify: Callable[[str], object]) -> None:
        ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
        # Ray would restart an actor only once a CPU is free, and hold its games back until then.
        self._worker_class: Any = ray.remote(num_cpus=1, max_restarts=0)(Worker)
        self._package = f"boxilies {version}"
        self._batch = batch
        self._notify = notify
        self._idle: list[Any] = []
        # By the answer that is awaited. A worker gets games only after it has introduced itself.
        self._joining: dict[Any, Any] = {}
        self._playing: dict[Any, tuple[Any, range, float]] = {}  # With the time when it began.
        self._slowest = 0.0
        self._next_census = 0.0

    def play(self, order: bytes, games: range) -> list[bytes]:
        """The answers that make up `games`, by the number of their first game."""
        shared_order = ray.put(order)
        unplayed = [games]
        answers: dict[int, bytes] = {}
        attempts: Counter[int] = Counter()
        waiting_since: float | None = time.monotonic()

        def take_back(worker: Any, part: range, cause: str) -> None:
            attempts[part.start] += 1
            if attempts[part.start] == MOST_ATTEMPTS:
                raise RuntimeError(
                    f"{MOST_ATTEMPTS} workers were lost over the same games: {cause}"
                )
            self._lose(worker, part)
            unplayed.append(part)

        while unplayed or self._playing:
            self._recruit(-(-len(games) // self._batch))
            self._hand_out(shared_order, unplayed)
            if self._playing:
                waiting_since = time.monotonic()
            elif waiting_since and time.monotonic() > waiting_since + PATIENCE_SECONDS:
                self._notify("waiting for a node with a free CPU to join the Ray cluster")
                waiting_since = None

            for answer in self._wait():
                if answer in self._joining:
                    self._admit(answer)
                    continue
                worker, part, began = self._playing.pop(answer)
                try:
                    answers[part.start] = ray.get(answer)
                    self._slowest = max(self._slowest, (time.monotonic() - began) / len(part))
                    self._idle.append(worker)
                except RayTaskError:
                    raise
                except RayError as error:
                    take_back(worker, part, str(error))
            for answer, (worker, part, began) in list(self._playing.items()):
                limit = self._limit(part) * 2 ** attempts[part.start]
                if time.monotonic() > began + limit:
                    del self._playing[answer]
                    take_back(worker, part, f"no answer in {limit:.0f} s")
        return [answers[first] for first in sorted(answers)]

    def _limit(self, part: range) -> float:
        if not self._slowest:
            return FIRST_LIMIT_SECONDS
        return max(LEAST_LIMIT_SECONDS, SLOWEST_FACTOR * self._slowest * len(part))

    def _recruit(self, most: int) -> None:
        if time.monotonic() < self._next_census:
            return
        self._next_census = time.monotonic() + 1
        # An actor that finds no CPU is what makes an autoscaler add a node.
        wanted = min(most, int(ray.cluster_resources().get("CPU", 0)) + 1)
        for _ in range(wanted - len(self._idle) - len(self._joining) - len(self._playing)):
            self._greet(self._worker_class.remote())

    def _greet(self, worker: Any) -> None:
        self._joining[worker.introduce.remote()] = worker

    def _admit(self, answer: Any) -> None:
        worker = self._joining.pop(answer)
        try:
            node, package = ray.get(answer)
        except RayTaskError:
            raise
        except RayError:
            ray.kill(worker)
            return
        if package != self._package:
            raise UnfitWorkerError(
                f"the Ray worker on {node} has {package}, and the learner has {self._package}; "
                "install the same version on every node"
            )
        self._idle.append(worker)

    def _hand_out(self, shared_order: Any, unplayed: list[range]) -> None:
        """Parts shrink as the work runs out, so that calls are few and all workers end together."""
        while self._idle and unplayed:
            games = unplayed.pop()
            workers = len(self._idle) + len(self._playing)
            # A worker at half the speed of the others still ends its part in time.
            size = max(1, -(-len(games) // self._batch) // (2 * workers - 1)) * self._batch
            part, rest = games[:size], games[size:]
            if rest:
                unplayed.append(rest)
            worker = self._idle.pop()
            answer = worker.play.remote(shared_order, part.start, len(part))
            self._playing[answer] = worker, part, time.monotonic()

    def _wait(self) -> list[Any]:
        awaited = [*self._joining, *self._playing]
        if not awaited:
            time.sleep(POLL_SECONDS)
            return []
        return list(ray.wait(awaited, timeout=POLL_SECONDS)[0])

    def _lose(self, worker: Any, part: range) -> None:
        ray.kill(worker)
        self._notify(f"a Ray worker was lost; its {len(part)} games go to another")
        # The idle ones may have been on the same node.
        while self._idle:
            self._greet(self._idle.pop())

"""What a `progress` callback gets, and what it may change."""

from __future__ import annotations

import json
import numbers
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

from boxilies import _core
from boxilies._arguments import to_text
from boxilies._training.guests import Given, Guests

Progress: TypeAlias = Callable[[dict[str, Any]], object]
# New metrics, any new opponents and their share, and what goes with their names.
Response: TypeAlias = tuple[dict[str, float], list[str] | None, float | None, dict[str, Given]]


class StopTraining(Exception):
    """Raised by a `progress` callback, it makes `train` save the run and return."""


class Listener:
    def __init__(self, progress: Progress, guests: Guests) -> None:
        self._progress, self._guests = progress, guests
        self._stop: StopTraining | None = None
        # Meanwhile a model is as its row describes it.
        self.holding: Callable[[], AbstractContextManager[None]] = nullcontext

    def respond(self, text: bytes) -> Response:
        written, row = json.loads(text), json.loads(text)
        returned = None
        with self.holding():
            try:
                returned = self._progress(row)
            except StopTraining as stop:
                self._stop = stop
        given = row | (returned if isinstance(returned, dict) else {})
        opponents, share = given.pop("opponents", None), given.pop("opponent_share", None)
        if not (share is None or (isinstance(share, numbers.Real) and 0 <= float(share) <= 1)):
            raise ValueError(f"opponent_share must be a number from 0 to 1, not {share!r}")
        names = None if opponents is None else self._guests.names(opponents)
        metrics = _numbers({key: value for key, value in given.items() if key not in written})
        return metrics, names, None if share is None else float(share), self._guests.take_new()

    def check_stop(self) -> None:
        """After the response, so that the last row keeps what was added to it."""
        if self._stop is not None:
            raise self._stop


def _numbers(added: dict[Any, Any]) -> dict[str, float]:
    metrics = {}
    for key, given in added.items():
        value = given.item() if getattr(given, "ndim", None) == 0 else given
        if isinstance(key, str) and isinstance(value, numbers.Real):
            if _core.is_standard_metric(key):
                raise ValueError(f"{key!r} is a metric of Boxilies' own; give yours another name")
            metrics[to_text("a metric's name", key)] = float(value)
    return metrics

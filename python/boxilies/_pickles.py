"""The version of pickles, and their migrations. A Game, a State and a Bot pickle as their files."""

from __future__ import annotations

from typing import Any, TypeAlias

from boxilies import _core

Attributes: TypeAlias = dict[str, Any]

VERSION = 2
_KEY = "format_version"  # Version 1 has none.


def stamped(attributes: Attributes) -> Attributes:
    return attributes | {_KEY: VERSION}


def _opened(pickled: Attributes) -> tuple[int, Attributes]:
    attributes = dict(pickled)
    version = attributes.pop(_KEY, 1)
    if version > VERSION:
        raise ValueError(
            f"this pickle has format version {version}, and Boxilies {_core.version} reads "
            f"only up to {VERSION}; a newer release may open it"
        )
    return version, attributes


def player_attributes(pickled: Attributes) -> Attributes:
    from boxilies._players import _read

    version, saved = _opened(pickled)
    if version > 1 or "player" not in saved:
        return saved
    # At first a player kept no weights, and every one had simulations.
    usual = saved["simulations"] == _core.default_simulations
    return {
        "_options": {} if usual else {"simulations": saved["simulations"]},
        "_source": _read(saved["player"], saved["bot"]),
        "_game": saved["game"],
    }


def vector_env_attributes(pickled: Attributes) -> Attributes:
    from boxilies._opponents import Opponents

    version, saved = _opened(pickled)
    if version > 1:
        return saved
    # At first there were fewer options, and one opponent.
    saved["_options"] = (*saved["_options"], 0, 0, 0)[:8]
    if "opponent" in saved:
        opponent = saved.pop("opponent")
        saved["_opponents"] = opponent and Opponents(opponent, saved["game"])
    return saved

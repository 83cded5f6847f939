"""The C++ trainer."""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from boxilies import _core
from boxilies._arguments import PathLike, Played, log_notice, to_integer, to_json, to_text
from boxilies._evaluators import is_module
from boxilies._players import Bot, Player, PlayerLike
from boxilies._training.callbacks import Listener, Progress, StopTraining
from boxilies._training.guests import Guests
from boxilies_command import find_torch

if TYPE_CHECKING:
    import torch

    from boxilies._models.loss import Loss
    from boxilies._models.trainer import ModelTrainer

Config: TypeAlias = "PathLike | Mapping[str, Any] | None"
# A function of the game, or FILE.py:NAME. It returns a module, or a dict with one as "model".
ModelMaker: TypeAlias = "str | Callable[[Played], Any]"


def train(
    config: Config = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    from_iteration: int | None = None,
    init: Bot | PathLike | None = None,
    ray_address: str | None = None,
    progress: Progress | None = None,
    model: torch.nn.Module | ModelMaker | None = None,
    optimizer: torch.optim.Optimizer | None = None,
    loss: Loss | None = None,
    scheduler: torch.optim.lr_scheduler.LRScheduler | None = None,
    opponents: PlayerLike | Sequence[PlayerLike] | None = None,
    teacher: PlayerLike | None = None,
    verbose: bool | None = None,
    **settings: Any,
) -> Path:
    """Runs what `boxilies train` runs, and returns the run's folder.

    `config` is a preset, a file or a dict, and `settings` override its keys: `game`, `seed`,
    `threads` and the others. `resume=True` goes on with a run, and `from_iteration` goes back to an
    earlier checkpoint. With `ray_address`, HOST:PORT or 'auto', that Ray cluster plays the games.

    `progress` is called with each row of the metrics. It may add numbers to it, and `opponents` and
    `opponent_share`. After Ctrl-C or an exception in it, such as StopTraining, the run is saved.

    `model` is trained in place of a built-in network, by `optimizer` or else AdamW, on
    `loss(outputs, batch)` or else default_loss. `scheduler` steps after each iteration. `verbose`
    shows the command's progress on standard error, by default for a model that has no `progress`.
    """
    source, given = _source_and_settings(
        config, settings | {"opponents": opponents, "teacher": teacher}
    )
    guests = Guests(model)
    if not (source or resume) or source == "any-board":
        _follow_teacher(given, wants_set=source is not None)
    _name_guests(given, guests)
    make = _trainers(model, given, optimizer=optimizer, scheduler=scheduler, loss=loss)
    run = _run_arguments(source, given, out, init, guests)
    if from_iteration is not None:
        from_iteration = to_integer("from_iteration", from_iteration, 0, 10**6)
    if verbose is None:
        verbose = model is not None and progress is None
    listener = None if progress is None else Listener(progress, guests)
    folders: list[bytes] = []

    def write(text: bytes) -> None:
        if verbose:
            print(os.fsdecode(text), end="", file=sys.stderr, flush=True)

    terminal = 2 if sys.stderr is sys.__stderr__ else -1
    ray = ray_address, os.fsencode(sys.executable)
    with ExitStack() as session, suppress(StopTraining):

        def trainer_for(games: Played, seed: int) -> ModelTrainer:
            trainer: ModelTrainer = make(games, seed)
            session.enter_context(trainer.training_session())
            if listener is not None:
                listener.holding = trainer.newest
            return trainer

        trainers = None if make is None else trainer_for
        arguments = run, resume, from_iteration, *ray, trainers, folders.append, listener
        _core.train(*arguments, log_notice, write, terminal)
    return Path(os.fsdecode(folders[0]))


def sweep(
    config: Config = None,
    *,
    out: PathLike,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = _core.default_seeds,
    init: Bot | PathLike | None = None,
    progress: Callable[[str], object] | None = None,
    model: ModelMaker | None = None,
    loss: Loss | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Runs what `boxilies sweep` runs, and returns its summary. `progress` gets its lines.

    `model` makes a module for each run, from its game. `vary` may have several as "model".
    """
    source, given = _source_and_settings(config, settings)
    guests = Guests()
    _name_guests(given, guests)
    makers = {}

    def trainers(maker: Any) -> Any:
        if is_module(maker):
            raise TypeError(
                "each run needs a new module, so give a function that makes one for a game"
            )
        return _trainers(maker, given | dict(vary or {}), loss=loss)

    def text_of(key: str, value: Any) -> str:
        if key == "model":
            text = value if isinstance(value, str) else getattr(value, "__name__", repr(value))
            makers[text] = trainers(value)
            return text
        named = {key: value} if value is not None else {}
        _name_guests(named, guests)
        return _setting_text(key, named.get(key))

    lists = []
    for key, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"vary[{key!r}] must be a list of values, not {values!r}")
        lists.append((key, [text_of(key, value) for value in values]))
    shared = None if model is None and makers else trainers(model)
    with ExitStack() as session:
        if shared or makers:
            torch = sys.modules["torch"]
            session.callback(torch.set_num_threads, torch.get_num_threads())
        summary = _core.sweep(
            _run_arguments(source, given, out, init, guests),
            lists,
            to_integer("seeds", seeds, 1, _core.max_sweep_runs),
            shared,
            makers,
            log_notice,
            lambda line: progress(os.fsdecode(line)) if progress else None,
        )
    return dict(json.loads(summary))


def _trainers(model: Any, settings: Mapping[str, Any], **parts: Any) -> Any:
    """None for a built-in network."""
    if model is not None:
        from boxilies._models.named import trainers

        return trainers(model, "learning_rate" in settings, **parts)
    for name, part in parts.items():
        if part is not None:
            raise ValueError(f"{'an' if name == 'optimizer' else 'a'} {name} needs its model")
    return None


def _follow_teacher(settings: dict[str, Any], wants_set: bool) -> None:
    """A run that says nothing of its games takes those of its teacher."""
    teacher = settings.get("teacher")
    if not isinstance(teacher, Player | Bot) or settings.keys() & {"game", *_core.games_keys}:
        return
    if isinstance(teacher.game, _core.Games) or not wants_set:
        settings["game"] = teacher.game


def _name_guests(settings: dict[str, Any], guests: Guests) -> None:
    if "opponents" in settings:
        settings["opponents"] = guests.names(settings["opponents"])
    if "teacher" in settings:
        settings["teacher"] = guests.name(settings["teacher"])


def _setting_text(key: str, value: Any) -> str:
    """As it would follow `--vary`."""
    if isinstance(value, Mapping | list | _core.Game | _core.Games):
        return to_json(value)
    return "auto" if value is None else to_text(f"vary[{key!r}]", str(value))


def _source_and_settings(
    config: Config, settings: Mapping[str, Any]
) -> tuple[PathLike | None, dict[str, Any]]:
    """The preset or file, and the keys that override it. A dict has only keys."""
    if isinstance(config, Mapping):
        unset = [key for key in ("opponents", "teacher") if settings.get(key) is None]
        settings = {**config, **{key: settings[key] for key in settings if key not in unset}}
        config = None
    return config, {key: value for key, value in settings.items() if value is not None}


def _run_arguments(
    source: PathLike | None,
    settings: Mapping[str, Any],
    out: PathLike | None,
    init: Bot | PathLike | None,
    guests: Guests,
) -> _core._Run:
    if find_torch():
        # It knows where its own libraries are.
        importlib.import_module("torch")
    initial = init._weights if isinstance(init, Bot) else _path(init)
    return _path(source), to_json(settings), _path(out), initial, guests.take_new()


def _path(path: PathLike | None) -> bytes | None:
    return None if path is None else os.fsencode(path)

"""Training with Tabula's own networks."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

from ._arguments import Path, Settings, optional_count, settings_json
from .game import AnyGame, native_game


def train(
    game: AnyGame,
    run: Path | None = None,
    *,
    minutes: float | None = None,
    iterations: int | None = None,
    start_from: Path | None = None,
    threads: int | None = None,
    settings: Settings | None = None,
    on_event: Callable[[dict[str, Any]], object] | None = None,
) -> dict[str, Any]:
    """Trains as `tabula train` does, and returns the last event. A run that exists goes on.

    `run` is a folder or an `s3://` address, and by default `runs/NAME`. `settings` maps paths such as
    `search.simulations` to values. `on_event` is called on this thread, and other threads run meanwhile. After Ctrl-C,
    or an exception in `on_event`, training leaves a checkpoint before the exception goes on.
    """
    if minutes is not None and iterations is not None:
        raise ValueError("give the budget in minutes or in iterations, and not in both")
    if on_event is not None and not callable(on_event):
        raise TypeError(f"on_event must be callable, and {on_event!r} is not")

    changes = dict(settings or {})
    arguments = {"minutes": minutes, "iterations": optional_count("iterations", iterations, 1), "from": start_from}
    for path, value in arguments.items():
        if value is not None and changes.setdefault(path, value) != value:
            raise ValueError(f"the setting {path} disagrees with the argument that sets it")

    def pass_on(event: str) -> None:
        if on_event is not None:
            on_event(json.loads(event))

    native = native_game(game)
    if run is None:
        run = os.path.join("runs", re.sub(r"[^\w-]+", "-", native.name).strip("-") or "python")
    last_event = native.train(run, settings_json(changes), optional_count("threads", threads, 1), pass_on)
    summary: dict[str, Any] = json.loads(last_event)
    return summary

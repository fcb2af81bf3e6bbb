"""What a run has stored."""

import itertools
import json
import math
from collections.abc import Iterator
from typing import Any

from . import _native
from ._arguments import Path, count
from .encoder import Batch, Encoder
from .game import AnyGame, native_game


class Run:
    """A run in a folder or a bucket, which may still be training.

    A game that is written in Python has to be given, unless only the status and the metrics are read.
    """

    def __init__(self, address: Path, *, game: AnyGame | None = None) -> None:
        self._run = _native.Run(address)
        self._game = self._run.game if game is None else game

    def status(self) -> dict[str, Any]:
        """The run's totals, such as `games`, `steps` and `seconds`. It is empty until a trainer has started."""
        return json.loads(self._run.status()) or {}

    def metrics(self) -> dict[str, list[float]]:
        """A column for each figure, which `pandas.DataFrame` takes. It has NaN where a figure was not measured."""
        rows = [_figures_of(point) for point in json.loads(self._run.points())]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [row.get(name, math.nan) for row in rows] for name in names}

    def games(self) -> Iterator[dict[str, Any]]:
        """The stored games, with the search's targets for each move."""
        game = native_game(self._game)
        game.check_run(self._run)
        for worker, sequence in self._run.shards():
            yield from json.loads(game.games_of_shard(self._run, worker, sequence))

    def batches(
        self, batch_size: int, *, encoder: str | None = None, seed: int = 0, most_samples: int = 2_000_000
    ) -> Iterator[Batch]:
        """Endless random batches of the newest stored samples, each under a random symmetry.

        Shards hold games and not tensors, so the encoder can be any of the game's, and not only the run's own.
        """
        chosen = Encoder(self._game, encoder)
        chosen._game.check_run(self._run)
        samples = chosen._game.samples_of_run(chosen.name, self._run, count("most_samples", most_samples, least=1))
        return (chosen._batch(samples.draw(batch_size, seed, number)) for number in itertools.count())


def _figures_of(point: dict[str, Any]) -> dict[str, float]:
    figures = {name: value for name, value in point.items() if isinstance(value, int | float)}
    for kind in ["loss", "held_out_loss"]:
        if losses := point[kind]:
            figures[kind] = sum(losses.values())
            figures |= {f"{kind}_{part}": value for part, value in losses.items()}
    for standing in point["strength"]:
        figures[f"{standing['measure']}_against_{standing['opponent']}"] = standing["value"]
    return figures

"""Self-play with a network that is written in Python."""

import itertools
import json
from typing import Any

from ._arguments import Settings, count, settings_within
from .encoder import Batch, Encoder
from .network import CheckedNetwork, Network

_SECTIONS = ["search", "selfplay", "evaluation", "window", "rules", "seed", "threads"]


class SelfPlay:
    """Actors and a replay buffer, for a learner of your own.

    Its settings start as the preset's. It reads `search`, `selfplay`, `window`, `rules`, `seed`, `threads` and
    `evaluation.batch_size`.
    """

    def __init__(self, encoder: Encoder, network: Network, *, settings: Settings | None = None) -> None:
        self._encoder = encoder
        self._actors = encoder._game.actors(
            encoder.name, CheckedNetwork(network, encoder), settings_within(_SECTIONS, settings)
        )
        self._samples = self._actors.samples()
        self._seed = int((settings or {}).get("seed", 0))
        self._batch_numbers = itertools.count()

    def play(self, games: int) -> dict[str, Any]:
        """Plays until at least this many games have ended, and adds them to the replay buffer.

        It returns its `games`, `samples`, `evaluations` and `seconds`. The network is called only within this method,
        and the games that are still in flight go on at the next call.
        """
        totals: dict[str, Any] = json.loads(self._actors.play(count("games", games, least=1)))
        self._samples = self._actors.samples()
        return totals

    def sample(self, batch_size: int) -> Batch:
        """Draws samples from the replay buffer, each under a random symmetry."""
        return self._encoder._batch(self._samples.draw(batch_size, self._seed, next(self._batch_numbers)))

"""A model or a network with a search."""

import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._arguments import Path, Settings, count, optional_count, settings_within
from .encoder import Encoder
from .game import AnyGame, native_game, position_text
from .network import CheckedNetwork, Network

_SECTIONS = ["play", "evaluation", "rules", "strength", "seed", "threads"]


class Agent:
    """Chooses moves and analyses positions. Make one with `load` or `of_network`.

    `simulations` is the total for each move. With 0 the agent plays its policy alone, and with `None` it follows the
    setting `play.simulations`.
    """

    def __init__(self, agent: _native.Agent, game: _native.Game | None) -> None:
        self._agent = agent
        self._game = game

    @classmethod
    def load(cls, model: Path, *, game: AnyGame | None = None, settings: Settings | None = None) -> "Agent":
        """The agent of a model file, of a run's newest model, or of a built-in game's name.

        Only a game that is written in Python has to be given.
        """
        native = None if game is None else native_game(game)
        return cls(_native.Game.load_agent(model, native, settings_within(_SECTIONS, settings)), native)

    @classmethod
    def of_network(cls, encoder: Encoder, network: Network, *, settings: Settings | None = None) -> "Agent":
        """An agent that searches with your own network, which reads the encoder's inputs."""
        game = encoder._game
        return cls(
            game.network_agent(encoder.name, CheckedNetwork(network, encoder), settings_within(_SECTIONS, settings)),
            game,
        )

    def analyze(self, position: str, simulations: int | None = None) -> dict[str, Any]:
        """The fields of `tabula analyze --json`: `best`, and `moves` with each one's prior, visits and value."""
        return self.analyze_many([position], simulations)[0]

    def analyze_many(self, positions: Iterable[str], simulations: int | None = None) -> list[dict[str, Any]]:
        """The same for many positions, which is much quicker than one at a time."""
        if isinstance(positions, str):
            raise TypeError("analyze_many takes a list of positions, and analyze takes one")
        texts = [position_text(self._game, position) for position in positions]
        answers: list[dict[str, Any]] = json.loads(
            self._agent.analyze(texts, optional_count("simulations", simulations))
        )
        return answers

    def best_move(self, position: str, simulations: int | None = None) -> str:
        """The move that it plays, in the game's notation."""
        return str(self.analyze(position, simulations)["best"])

    def match(self, opponent: "str | Agent", games: int = 100, simulations: int | None = None) -> dict[str, Any]:
        """Plays a bot, such as `random`, or another agent. It returns the fields of `tabula match --json`."""
        native = opponent._agent if isinstance(opponent, Agent) else opponent
        played = self._agent.play_match(native, count("games", games), optional_count("simulations", simulations))
        outcome: dict[str, Any] = json.loads(played)
        return outcome

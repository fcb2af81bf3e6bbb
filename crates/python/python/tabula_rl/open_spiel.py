"""The adapter for OpenSpiel's games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .game import CHANCE


class OpenSpielGame:
    """One of OpenSpiel's sequential games of perfect information, such as `breakthrough(rows=6,columns=6)`.

    The input is the mover's observation tensor as a flat row, and then a flag for each seat that says who moves.
    Returns are scaled to lie between -1 and 1.
    """

    def __init__(self, name: str) -> None:
        import pyspiel

        try:
            self._game = pyspiel.load_game(name)
        except pyspiel.SpielError as error:
            raise ValueError(f"OpenSpiel cannot load `{name}`: {str(error).splitlines()[0]}") from error

        kind = self._game.get_type()
        faults = {
            "is not played in turns": kind.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL,
            "has hidden information": kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION,
            "does not list its chance outcomes": kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC,
            "has no observation tensor": not kind.provides_observation_tensor,
        }
        for fault, is_so in faults.items():
            if is_so:
                raise ValueError(f"OpenSpiel's {name} {fault}")

        self.name: str = str(self._game)
        self.seats: int = self._game.num_players()
        self.move_count: int = self._game.num_distinct_actions()
        self.input_shape: tuple[int] = (self._game.observation_tensor_size() + self.seats,)
        self._largest_return: float = max(abs(self._game.min_utility()), abs(self._game.max_utility())) or 1.0
        self._mover_flags: list[list[float]] = np.eye(self.seats).tolist()

    def start(self) -> Any:
        return self._game.new_initial_state()

    def mover(self, state: Any) -> int | None:
        if state.is_terminal():
            return None
        player: int = state.current_player()
        return player if player >= 0 else CHANCE

    def legal_moves(self, state: Any) -> Sequence[int]:
        moves: list[int] = state.legal_actions()
        return moves

    def chance_outcomes(self, state: Any) -> Sequence[tuple[int, float]]:
        return [(outcome, probability) for outcome, probability in state.chance_outcomes() if probability > 0]

    def play(self, state: Any, move: int) -> Any:
        return state.child(move)

    def result(self, state: Any) -> Sequence[float]:
        return [value / self._largest_return for value in state.returns()]

    def encode(self, state: Any) -> NDArray[np.float32]:
        mover = state.current_player()
        return np.array(state.observation_tensor(mover) + self._mover_flags[mover], np.float32)

"""Games that are written in Python."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from numpy.typing import ArrayLike

from . import _native
from ._arguments import count

CHANCE = -1
"""What `Game.mover` returns when dice are rolled next."""

# Every use of a game first checks it over this many random games.
_BRIEF_CHECK = 2

State = TypeVar("State")


class Game(Protocol[State]):
    """A game in turns in which nothing is hidden. A state can be any object, and is never changed.

    A game with luck also has `chance_outcomes(state)`, which lists pairs of an outcome's number and its probability.
    `play` is then given one of those numbers.
    """

    @property
    def name(self) -> str:
        """Runs and models know their game by this. Give a game with other rules another name."""

    @property
    def seats(self) -> int:
        """The number of players, from 1 to 8."""

    @property
    def move_count(self) -> int:
        """Moves are numbered from 0 to one less than this."""

    @property
    def input_shape(self) -> Sequence[int]:
        """The shape of what `encode` returns."""

    def start(self) -> State:
        """The first state."""

    def mover(self, state: State, /) -> int | None:
        """The seat that moves next, or `CHANCE`, or `None` if the game is over."""

    def legal_moves(self, state: State, /) -> Sequence[int]:
        """The mover's moves, of which there is at least one."""

    def play(self, state: State, move: int, /) -> State:
        """The state after a move."""

    def result(self, state: State, /) -> Sequence[float]:
        """Each seat's result once the game is over, from -1 for a loss to 1 for a win."""

    def encode(self, state: State, /) -> ArrayLike:
        """The network's input, as the mover sees it. Its numbers are from -8 to 8, and are rounded to sixteenths."""


AnyGame = str | Game[Any]
"""The name of a built-in game or preset, or a game that is written in Python."""


def check_game(game: Game[Any], games: int = 100) -> None:
    """Plays random games, and raises a `ValueError` that names the first promise of `Game` which is broken."""
    _native.Game.in_python(game, count("games", games, least=1))


def native_game(game: AnyGame) -> _native.Game:
    return _native.Game.built_in(game) if isinstance(game, str) else _native.Game.in_python(game, _BRIEF_CHECK)


def position_text(game: _native.Game | None, position: str) -> str:
    """A position as the native part reads it."""
    if not isinstance(position, str):
        raise TypeError(f"a position is text, such as 'start', and not {position!r}")
    return position if game is None else game.position_prefix + position

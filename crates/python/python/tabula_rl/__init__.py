"""Tabula trains game-playing agents from nothing by self-play.

>>> import tabula_rl
>>> tabula_rl.Agent.load("connect-four").best_move("12121")
'1'

A wrong argument raises `ValueError`, and a file or a computation that fails raises `TabulaError`. An exception from
your own game, network or callback comes back as it is.
"""

from ._native import TabulaError
from .agent import Agent
from .encoder import Batch, EncodedPosition, Encoder, Input
from .game import CHANCE, Game, check_game
from .network import Network
from .open_spiel import OpenSpielGame
from .run import Run
from .self_play import SelfPlay
from .training import train

__all__ = [
    "CHANCE",
    "Agent",
    "Batch",
    "EncodedPosition",
    "Encoder",
    "Game",
    "Input",
    "Network",
    "OpenSpielGame",
    "Run",
    "SelfPlay",
    "TabulaError",
    "check_game",
    "train",
]

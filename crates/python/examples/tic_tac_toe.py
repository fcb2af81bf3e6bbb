"""Learns tic-tac-toe, which is written in Python, and checks every position against perfect play.

python tic_tac_toe.py [MINUTES]
"""

import sys
import tempfile
from functools import cache

import tabula_rl

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe:
    """A state is the nine cells row by row, each as X, O or a dot."""

    name = "tic-tac-toe"
    seats = 2
    move_count = 9
    input_shape = (9, 2)

    def start(self) -> str:
        return "........."

    def mover(self, board: str) -> int | None:
        if winner(board) or "." not in board:
            return None
        return board.count("X") - board.count("O")

    def legal_moves(self, board: str) -> list[int]:
        return [cell for cell, mark in enumerate(board) if mark == "."]

    def play(self, board: str, cell: int) -> str:
        own, _ = marks(board)
        return board[:cell] + own + board[cell + 1 :]

    def result(self, board: str) -> list[float]:
        return {"X": [1.0, -1.0], "O": [-1.0, 1.0], "": [0.0, 0.0]}[winner(board)]

    def encode(self, board: str) -> list[list[bool]]:
        own, other = marks(board)
        return [[mark == own, mark == other] for mark in board]


def marks(board: str) -> tuple[str, str]:
    """The mover's mark, and the other's."""
    return ("X", "O") if board.count("X") == board.count("O") else ("O", "X")


def winner(board: str) -> str:
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), "")


GAME = TicTacToe()


@cache
def perfect_value(board: str) -> float:
    """X's result if both sides play perfectly."""
    if GAME.mover(board) is None:
        return GAME.result(board)[0]
    best = max if GAME.mover(board) == 0 else min
    return best(perfect_value(GAME.play(board, cell)) for cell in GAME.legal_moves(board))


def all_positions() -> dict[str, str]:
    """Every board on which a side is to move, with moves that lead to it."""
    positions = {GAME.start(): "start"}
    waiting = [GAME.start()]
    while waiting:
        board = waiting.pop()
        for cell in GAME.legal_moves(board):
            after = GAME.play(board, cell)
            if after not in positions and GAME.mover(after) is not None:
                positions[after] = f"{positions[board]} {cell}"
                waiting.append(after)
    return positions


def mistakes(agent: tabula_rl.Agent, simulations: int) -> int:
    """The positions in which the agent's move is worse than the best one."""
    positions = all_positions()
    count = 0
    for board, answer in zip(positions, agent.analyze_many(positions.values(), simulations), strict=True):
        count += perfect_value(GAME.play(board, int(answer["best"]))) != perfect_value(board)
    return count


def main(minutes: float) -> None:
    tabula_rl.check_game(GAME)
    with tempfile.TemporaryDirectory() as run:
        tabula_rl.train(GAME, run, minutes=minutes, settings={"selfplay.opening_plies": 6})
        agent = tabula_rl.Agent.load(run, game=GAME)
    for simulations in [0, 32]:
        count = mistakes(agent, simulations)
        print(f"With {simulations} simulations: {count} mistakes in {len(all_positions())} positions")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)

"""Has python-chess referee games on the clock between `tabula uci` and another engine, or itself.

It ends with an error at an illegal move or line, a hang, or a loss on time. The last line of its output is JSON.
"""

import argparse
import contextlib
import faulthandler
import json
import random
import shlex
import time
from collections import Counter

import chess
import chess.engine

OPENING_PLIES = 4
HANG_SECONDS = 30


def play(engines: list[chess.engine.SimpleEngine], number: int, arguments: argparse.Namespace) -> tuple[str, float]:
    """How a game ended for the first engine, and the least time that its clock showed."""
    board, generator = chess.Board(), random.Random(number // 2)
    while board.ply() < OPENING_PLIES and not board.is_game_over():
        board.push(generator.choice(list(board.legal_moves)))
    ours, least = chess.COLORS[number % 2], arguments.seconds
    clocks = dict.fromkeys(chess.COLORS, arguments.seconds)
    while not board.is_game_over(claim_draw=number % 4 < 2) and board.ply() < arguments.plies:
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=arguments.increment,
            black_inc=arguments.increment,
        )
        faulthandler.dump_traceback_later(clocks[board.turn] + HANG_SECONDS, exit=True)
        mine, began = board.turn == ours, time.monotonic()
        result = engines[not mine].play(
            board, limit, game=number, info=chess.engine.INFO_ALL, ponder=mine and arguments.ponder
        )
        clocks[board.turn] -= time.monotonic() - began
        if result.move is None or not board.is_legal(result.move):
            raise SystemExit(f"game {number}: {result.move} is not legal in {board.fen()}")
        if mine and (result.info.get("pv", [None])[0] != result.move or "score" not in result.info):
            raise SystemExit(f"game {number}: {result.info} does not explain {result.move} in {board.fen()}")
        least = min(least, clocks[ours])
        if least < 0 and not arguments.any_time:
            raise SystemExit(f"game {number}: lost on time in {board.fen()}")
        clocks[board.turn] = max(clocks[board.turn], 0) + arguments.increment
        board.push(result.move)
    outcome = board.outcome()
    return "drawn" if outcome is None or outcome.winner is None else "won" if outcome.winner == ours else "lost", least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", help="a command, such as 'target/release/tabula uci runs/chess'")
    parser.add_argument("--opponent", help="another command [default: the same]")
    parser.add_argument("--elo", type=int, help="the opponent's UCI_Elo")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--increment", type=float, default=0.1)
    parser.add_argument("--plies", type=int, default=10_000, help="a longer game is drawn")
    parser.add_argument("--ponder", action="store_true")
    parser.add_argument("--any-time", action="store_true", help="play on after a flag has fallen")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        commands = [arguments.engine, arguments.opponent or arguments.engine]
        engines = [
            stack.enter_context(chess.engine.SimpleEngine.popen_uci(shlex.split(c), timeout=60)) for c in commands
        ]
        if arguments.elo:
            engines[1].configure({"UCI_LimitStrength": True, "UCI_Elo": arguments.elo})
        for engine in engines:
            engine.ping()
        results = []
        for number in range(arguments.games):
            results.append(play(engines, number, arguments))
            print(f"game {number + 1}: {results[-1][0]}, least clock {results[-1][1]:.2f} s", flush=True)
    ends = Counter(end for end, _ in results)
    print(json.dumps({"games": len(results), **ends, "least_clock": round(min(least for _, least in results), 3)}))


if __name__ == "__main__":
    main()

"""Learns OpenSpiel's Breakthrough, on a board of 8 by 8, and plays it against random moves.

python breakthrough.py [MINUTES]
"""

import sys
import tempfile

import tabula_rl


def main(minutes: float) -> None:
    game = tabula_rl.OpenSpielGame("breakthrough")
    with tempfile.TemporaryDirectory() as run:
        summary = tabula_rl.train(game, run, minutes=minutes)
        agent = tabula_rl.Agent.load(run, game=game)
    print(f"It has learnt from {summary['games']:,} games.")
    for simulations in [0, 32]:
        score = agent.match("random", games=400, simulations=simulations)["score"]
        print(f"With {simulations} simulations: {score:.1%} against random")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)

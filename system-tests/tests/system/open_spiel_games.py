"""Prints random games of OpenSpiel, each as a line of JSON with every turn's legal moves and the result."""

import json
import random
import sys

import pyspiel


def random_game(game: "pyspiel.Game", seed: int) -> dict[str, object]:
    """Every other game avoids passes, so that it fills the board."""
    choices = random.Random(seed)
    state = game.new_initial_state()
    turns = []
    while not state.is_terminal():
        names = {action: state.action_to_string(action).split()[-1].lower() for action in state.legal_actions()}
        stones = [action for action, name in names.items() if name != "pass"]
        avoids_pass = seed % 2 == 0 and len(stones) > 3
        action = choices.choice(stones if avoids_pass else list(names))
        turns.append({"mover": state.current_player(), "legal": sorted(names.values()), "played": names[action]})
        state.apply_action(action)
    return {"turns": turns, "returns": state.returns()}


def main() -> None:
    """The arguments are the game and the number of games."""
    game = pyspiel.load_game(sys.argv[1])
    for seed in range(int(sys.argv[2])):
        print(json.dumps(random_game(game, seed)))


if __name__ == "__main__":
    main()

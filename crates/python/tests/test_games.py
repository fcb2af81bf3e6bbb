import itertools
import random
from pathlib import Path

import pytest
import tabula_rl
from tic_tac_toe import GAME, TicTacToe, mistakes

BRIEF = {"games_per_iteration": 20, "search.simulations": 2, "training.batch_size": 16, "strength.final_games": 2}


def variant(**changes: object) -> TicTacToe:
    return type("Variant", (TicTacToe,), changes)()


class Counter:
    """Its `play` changes the state."""

    name = "counter"
    seats = 1
    move_count = 1
    input_shape = (1,)

    def start(self) -> list:
        return [0]

    def mover(self, state: list) -> int | None:
        return 0 if state[0] < 3 else None

    def legal_moves(self, state: list) -> list:
        return [0]

    def play(self, state: list, move: int) -> list:
        state[0] += 1
        return state

    def result(self, state: list) -> list:
        return [1]

    def encode(self, state: list) -> list:
        return state


def test_tic_tac_toe_is_learnt(tmp_path: Path) -> None:
    settings = {"selfplay.opening_plies": 6, "games_per_iteration": 8000}
    tabula_rl.train(GAME, tmp_path, iterations=1, settings=settings)
    ignorant = tabula_rl.Agent.of_network(
        tabula_rl.Encoder(GAME), lambda inputs: (inputs["state"][..., 0] * 0, inputs["state"][:, 0] * 0)
    )
    assert 5 * mistakes(tabula_rl.Agent.load(tmp_path, game=GAME), simulations=0) < mistakes(ignorant, simulations=0)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (variant(seats=9), "seats must be from 1 to 8"),
        (variant(input_shape=18), "input_shape is 18"),
        (variant(input_shape=(9,)), "has 18 numbers"),
        (variant(move_count=5), "move_count is 5"),
        (variant(mover=lambda self, board: 2), "not a seat"),
        (variant(mover=lambda self, board: 0), "is empty"),
        (variant(legal_moves=lambda self, board: [0, 0]), "0 twice"),
        (variant(legal_moves=lambda self, board: ["a1"]), "a list of move numbers"),
        (variant(result=lambda self, board: [5, 0]), "from -1 to 1"),
        (variant(encode=lambda self, board: [9] * 18), "from -8 to 8"),
        (variant(play=lambda self, board, cell: board), "within 10000 plies"),
        (variant(play=lambda self, board, cell: GAME.play(board, random.choice(GAME.legal_moves(board)))), "luck"),
        (Counter(), "changes the state"),
    ],
)
def test_check_names_the_broken_promise(game: object, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        tabula_rl.check_game(game)


@pytest.mark.parametrize("method", ["play", "encode", "result"])
@pytest.mark.parametrize("good_calls", [300, 1500, 4000])
def test_exception_in_the_middle_of_training_comes_back_and_loses_nothing(
    tmp_path: Path, method: str, good_calls: int
) -> None:
    calls = itertools.count()

    def failing(self: TicTacToe, *arguments: object) -> object:
        if next(calls) >= good_calls:
            raise LookupError("a fault of my own")
        return getattr(GAME, method)(*arguments)

    with pytest.raises(LookupError, match="my own"):
        tabula_rl.train(variant(**{method: failing}), tmp_path, minutes=60, settings=BRIEF)
    assert tabula_rl.train(GAME, tmp_path, iterations=1, settings=BRIEF)["event"] == "finished"
    assert not (tmp_path / "damaged").exists()


def test_run_knows_its_own_game(tmp_path: Path) -> None:
    tabula_rl.train(GAME, tmp_path, iterations=1, settings=BRIEF)
    assert len(list(tabula_rl.Run(tmp_path, game=GAME).games())) == 20
    assert tabula_rl.Agent.load(tmp_path, game=GAME).best_move("0 3, 1 4", simulations=50) == "2"

    other = variant(name="other")
    faults = [
        lambda: tabula_rl.train(other, tmp_path),
        lambda: tabula_rl.Agent.load(tmp_path, game=other),
        lambda: tabula_rl.Run(tmp_path, game=other).batches(1),
    ]
    for call in faults:
        with pytest.raises(ValueError, match="the model is of `tic-tac-toe`"):
            call()
    with pytest.raises(ValueError, match="pass that as `game`"):
        tabula_rl.Agent.load(tmp_path)


@pytest.mark.parametrize("name", ["breakthrough(rows=6,columns=6)", "pig(winscore=10,players=3)"])
def test_open_spiel_games_train(tmp_path: Path, name: str) -> None:
    pytest.importorskip("pyspiel")
    game = tabula_rl.OpenSpielGame(name)
    tabula_rl.check_game(game, games=10)
    assert tabula_rl.train(game, tmp_path, iterations=1, settings=BRIEF)["steps"] > 0


@pytest.mark.parametrize(
    ("name", "cause"), [("kuhn_poker", "hidden information"), ("goofspiel", "in turns"), ("none", "cannot load")]
)
def test_other_open_spiel_games_are_refused(name: str, cause: str) -> None:
    pytest.importorskip("pyspiel")
    with pytest.raises(ValueError, match=cause):
        tabula_rl.OpenSpielGame(name)

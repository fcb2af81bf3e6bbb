from pathlib import Path

import numpy as np
import pytest
import tabula_rl
from conftest import BRIEF

FIXTURES = Path(__file__).parents[3] / "fixtures/runs/format-1"


def test_metrics_are_columns_of_one_length(run: Path) -> None:
    metrics = tabula_rl.Run(run).metrics()
    assert len({len(column) for column in metrics.values()}) == 1
    assert metrics["games"][-1] == 300
    assert metrics["loss"][-1] == metrics["loss_policy"][-1] + metrics["loss_value"][-1]
    assert "elo_against_random" in metrics


def test_games_replay_and_have_their_targets(run: Path) -> None:
    games = list(tabula_rl.Run(run).games())
    assert len(games) == 300
    encoder = tabula_rl.Encoder("connect-four")
    for game in games[:20]:
        position = ""
        for ply in game["plies"]:
            if ply["policy"]:
                assert list(ply["policy"]) == list(encoder.encode(position or "start").moves)
                assert sum(ply["policy"].values()) == pytest.approx(1)
            position += ply["move"]
        assert game["result"][game["plies"][-1]["mover"]] in [0, 1]


def test_batches_put_the_policy_on_the_playable_cells(run: Path) -> None:
    batch, again = (next(tabula_rl.Run(run).batches(500, seed=3)) for _ in range(2))
    assert np.array_equal(batch.values, again.values)
    assert np.array_equal(batch.legal, batch.inputs["board"][..., 10].reshape(500, 42) == 1)
    assert np.allclose((batch.policy * batch.legal).sum(axis=1), 1)
    assert batch.value_mask.all() and np.allclose(batch.values[:, 0], -batch.values[:, 1], atol=0.5)


def test_sparse_inputs_are_padded_lists(run: Path) -> None:
    described = tabula_rl.Encoder("connect-four", "patterns").inputs[0]
    batch = next(tabula_rl.Run(run).batches(50, encoder="patterns"))
    active = batch.inputs[described.name]
    assert active.shape == (50, *described.shape)
    assert (active[:, 0] < described.features).all() and active.max() == described.features
    with pytest.raises(ValueError, match="several indices"):
        _ = batch.policy


def test_extra_targets_agree_with_each_other(tmp_path: Path) -> None:
    tabula_rl.train("othello", tmp_path, iterations=1, settings=BRIEF | {"games_per_iteration": 10})
    targets = next(tabula_rl.Run(tmp_path).batches(100)).extra_targets
    assert np.array_equal(np.sign(targets["ownership"].sum(axis=(1, 2))), np.sign(targets["score"][:, 0]))


@pytest.mark.parametrize("game", ["blob", "chess", "connect-four"])
def test_runs_of_the_first_release_open(game: str) -> None:
    run = tabula_rl.Run(FIXTURES / game)
    assert next(run.games())["plies"]
    assert len(next(run.batches(8)).values) == 8
    assert run.status()["games"] > 0


def test_inputs_and_indices_are_as_the_manual_says() -> None:
    four = tabula_rl.Encoder("connect-four").encode("4")
    assert four.inputs["board"][0, 3, :2].tolist() == [0, 1]
    assert (four.moves["1"], four.moves["4"]) == ([0], [7 + 3])

    chess = tabula_rl.Encoder("chess").encode("start moves e2e4")
    assert chess.inputs["board"][1, :, 0].all() and chess.inputs["board"][4, 4, 6] == 1
    assert chess.moves["e7e5"] == [64 * 12 + 28]
    castling = tabula_rl.Encoder("chess").encode("4k3/P7/8/8/8/8/8/4K2R w K - 0 1").moves
    assert (castling["e1g1"], castling["a7a8b"]) == ([64 * 4 + 7], [64 * 48 + 8])

    othello = tabula_rl.Encoder("othello").encode("start")
    assert othello.moves["f5"] == [8 * 4 + 5] and othello.inputs["board"][4, 5, 3] == 1

    go = tabula_rl.Encoder("go").encode("C2")
    assert go.inputs["board"][1, 2, [2, 3, 11, 12]].tolist() == [1, 0, 1, -1]
    assert (go.moves["B1"], go.moves["pass"]) == ([1], [81])
    assert tabula_rl.Encoder("go").encode("C2", symmetry=2).moves["B1"] == [7]

import os
import signal
import threading

import numpy as np
import pytest
import tabula_rl

ENCODER = tabula_rl.Encoder("connect-four")
SMALL = {"search.simulations": 4, "evaluation.batch_size": 16}


def uniform(inputs: dict) -> tuple:
    rows = len(inputs["board"])
    return np.zeros((rows, 42)), np.zeros(rows)


def test_logits_and_values_reach_the_search() -> None:
    def network(inputs: dict) -> tuple:
        # It likes the third column, and thinks that a side has lost if the other has a stone in the sixth.
        logits = np.tile(np.eye(7)[2], (len(inputs["board"]), 6))
        return logits, -inputs["board"][:, :, 5, 1].max(axis=1)

    agent = tabula_rl.Agent.of_network(ENCODER, network)
    assert agent.best_move("start", simulations=0) == "3"
    assert agent.best_move("start", simulations=30) == "6"
    assert agent.match(tabula_rl.Agent.of_network(ENCODER, uniform), games=4, simulations=2)["games"] == 4


@pytest.mark.parametrize(("game", "name"), [("blob", "stakes"), ("chess", "features"), ("go", "liberties-9")])
def test_self_play_fills_the_replay_buffer_and_then_rests(game: str, name: str) -> None:
    encoder = tabula_rl.Encoder(game, name)
    rows = []

    def network(inputs: dict) -> tuple:
        assert [array.shape[1:] for array in inputs.values()] == [described.shape for described in encoder.inputs]
        assert threading.current_thread() is threading.main_thread()
        rows.append(len(inputs[encoder.inputs[0].name]))
        return np.zeros((rows[-1], encoder.policy_size)), np.zeros((rows[-1], encoder.seats))

    self_play = tabula_rl.SelfPlay(encoder, network, settings=SMALL | {"selfplay.max_plies": 60})
    totals = [self_play.play(30) for _ in range(2)]
    assert min(played["games"] for played in totals) >= 30
    assert np.allclose(self_play.sample(20).move_policy.sum(axis=1), 1)
    assert sum(rows) == sum(played["evaluations"] for played in totals) and max(rows) == 16


@pytest.mark.parametrize(
    ("change", "kind", "cause"),
    [
        (lambda logits, values: 1 / 0, ZeroDivisionError, "division"),
        (lambda logits, values: None, TypeError, "logits and values"),
        (lambda logits, values: (logits[:, :7], values), ValueError, r"logits have the shape \(\d+, 7\)"),
        (lambda logits, values: (logits, logits), ValueError, "values have the shape"),
        (lambda logits, values: (logits, values + 2), ValueError, "from -1 to 1"),
        (lambda logits, values: (logits, values + np.nan), ValueError, "nan"),
        (lambda logits, values: (logits + np.nan, values), tabula_rl.TabulaError, "the logit NaN"),
    ],
)
def test_faulty_network_raises_an_exception(change: object, kind: type, cause: str) -> None:
    def network(inputs: dict) -> tuple:
        return change(*uniform(inputs))

    agent = tabula_rl.Agent.of_network(ENCODER, network)
    self_play = tabula_rl.SelfPlay(ENCODER, network, settings=SMALL)
    for call in [lambda: agent.analyze("4"), lambda: agent.match("random"), lambda: self_play.play(200)] * 2:
        with pytest.raises(kind, match=cause):
            call()


def test_ctrl_c_ends_self_play_which_can_then_go_on() -> None:
    calls = []

    def network(inputs: dict) -> tuple:
        calls.append(None)
        if len(calls) == 5:
            os.kill(os.getpid(), signal.SIGINT)
        return uniform(inputs)

    self_play = tabula_rl.SelfPlay(ENCODER, network, settings=SMALL)
    with pytest.raises(ValueError, match="no samples yet"):
        self_play.sample(1)
    with pytest.raises(KeyboardInterrupt):
        self_play.play(10**9)
    assert self_play.play(3)["games"] >= 3

import json
import os
import subprocess
from pathlib import Path

import pytest
import tabula_rl

BLOB = '{"players":4,"cards":3,"trump":"S","hand":["AS","7D"],"bids":[1,0,1,0],"plays":["KD","2D","9D","3C"]}'


@pytest.mark.skipif("TABULA_TEST_MINIMAL" not in os.environ, reason="there is no tabula to compare with")
@pytest.mark.parametrize(("game", "position"), [("connect-four", "4453"), ("chess", "start"), ("go", "E5 C3")])
def test_analysis_is_that_of_the_command(game: str, position: str) -> None:
    tabula = Path(os.environ["TABULA_TEST_MINIMAL"]) / "tabula"
    command = [tabula, "analyze", game, "--positions", "-", "--simulations", "50", "--json"]
    printed = subprocess.check_output(command, input=position, text=True)
    assert tabula_rl.Agent.load(game).analyze(position, simulations=50) == json.loads(printed)


def test_agent_of_a_run_loses_to_the_built_in_one(run: Path) -> None:
    assert tabula_rl.Agent.load(run).match(tabula_rl.Agent.load("connect-four"), 40, simulations=8)["score"] < 0.3


def test_agent_plays_with_hidden_cards() -> None:
    agent = tabula_rl.Agent.load("blob")
    assert agent.best_move(BLOB, simulations=0) in ["AS", "7D"]
    assert agent.match("random", games=10, simulations=0)["margin"] > 0


def test_faults_name_their_cause(tmp_path: Path) -> None:
    agent = tabula_rl.Agent.load("connect-four")
    (tmp_path / "notes.txt").write_text("no model")
    with pytest.raises(tabula_rl.TabulaError, match="notes.txt"):
        tabula_rl.Agent.load(tmp_path / "notes.txt")
    faults = {
        "no model file or run at nowhere": lambda: tabula_rl.Agent.load("nowhere"),
        "the game is over": lambda: agent.analyze("1212121"),
        "not a column": lambda: agent.analyze("49"),
        "simulations": lambda: agent.analyze("4", simulations=4_000_000_000),
        "another game": lambda: agent.match(tabula_rl.Agent.load("othello")),
        "would have no effect": lambda: tabula_rl.Agent.load("chess", settings={"search.simulations": 8}),
        "nobody": lambda: agent.match("nobody"),
    }
    for cause, call in faults.items():
        with pytest.raises(ValueError, match=cause):
            call()

import signal
import sys
from pathlib import Path

import pytest
import tabula_rl

sys.path.append(str(Path(__file__).parent.parent / "examples"))

BRIEF = {
    "games_per_iteration": 300,
    "network.width": 16,
    "search.simulations": 4,
    "training.batch_size": 64,
    "strength.final_games": 10,
}


@pytest.fixture(scope="session")
def run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A run of Connect Four that no test changes."""
    folder = tmp_path_factory.mktemp("run")
    tabula_rl.train("connect-four", folder, iterations=1, settings=BRIEF)
    return folder


@pytest.fixture(autouse=True)
def hear_ctrl_c() -> None:
    """A process that a shell starts in the background ignores Ctrl-C, unless it asks for it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)

import os
import signal
import threading
import time
from pathlib import Path

import pytest
import tabula_rl
from conftest import BRIEF


def test_events_come_in_order_on_the_calling_thread(tmp_path: Path) -> None:
    events = []

    def note(event: dict) -> None:
        events.append((event["event"], threading.current_thread()))

    summary = tabula_rl.train("connect-four", tmp_path, iterations=2, settings=BRIEF, on_event=note)
    assert [name for name, _ in events if name != "progress"] == ["started", "iteration", "iteration", "finished"]
    assert {thread for _, thread in events} == {threading.current_thread()}
    assert (summary["games"], summary["strength"]["random"]["games"]) == (600, 10)


def test_other_threads_run_and_ctrl_c_leaves_a_checkpoint(tmp_path: Path) -> None:
    def interrupt_once_it_learns() -> None:
        while not ((tmp_path / "status.json").exists() and tabula_rl.Run(tmp_path).status()["steps"]):
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_it_learns, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tabula_rl.train("connect-four", tmp_path, minutes=60, settings=BRIEF)
    interrupted = tabula_rl.Run(tmp_path).status()
    resumed = tabula_rl.train("connect-four", tmp_path, iterations=1)
    assert resumed["steps"] >= interrupted["steps"] > 0
    assert resumed["games"] > interrupted["games"]


def test_exception_in_the_callback_ends_training_and_comes_back(tmp_path: Path) -> None:
    with pytest.raises(ZeroDivisionError):
        tabula_rl.train("connect-four", tmp_path, minutes=60, settings=BRIEF, on_event=lambda _: 1 / 0)
    assert list((tmp_path / "checkpoints").iterdir())


def test_new_run_starts_from_another(run: Path, tmp_path: Path) -> None:
    events = []
    settings = BRIEF | {"network.width": 32}
    tabula_rl.train("connect-four", tmp_path, iterations=1, start_from=run, settings=settings, on_event=events.append)
    assert "grown from sparse:0x16 to sparse:0x32" in events[0]["text"]


def test_setting_with_no_effect_is_a_warning(tmp_path: Path) -> None:
    with pytest.warns(RuntimeWarning, match="gate.low has no effect"):
        tabula_rl.train("connect-four", tmp_path, iterations=1, settings=BRIEF | {"gate.low": 1})


@pytest.mark.parametrize(
    ("game", "arguments", "cause"),
    [
        ("connect4", {}, "connect-four"),
        ("chess", {"settings": {"search.simulation": 8}}, "search.simulation"),
        ("chess", {"minutes": -1}, "minutes"),
        ("chess", {"minutes": 1, "iterations": 1}, "not in both"),
        ("chess", {"threads": 0}, "threads is 0"),
        ("go", {}, "libtorch"),
    ],
)
def test_wrong_request_is_refused_before_the_run_is_made(
    tmp_path: Path, game: str, arguments: dict, cause: str
) -> None:
    with pytest.raises(ValueError, match=cause):
        tabula_rl.train(game, tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()

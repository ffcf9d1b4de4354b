import errno
import signal
from pathlib import Path

import pytest

from engine.opening import open_file
from engine.runner import Runner
from tests.engine.ui.sketch import Sketch

pytest.importorskip("imgui_bundle")

from engine.ui.player import Player
from engine.ui.unsaved import rescuing

WAYS_OUT = {
    "reset": lambda player: player.reset(),
    "preset": lambda player: player.apply_preset("large"),
    "parameter": lambda player: player.update(size=2),
    "action": lambda player: player.perform(lambda _: {"size": 2}),
    "switch": lambda player: player.switch(player.demos["life"]),
    "open": lambda player: player.open(Path("seven.marks")),
    "paste": lambda player: player.paste("OOO\n"),
}


@pytest.fixture
def player(gl, demos, tmp_path, monkeypatch):
    """With one unsaved mark."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    Path("seven.marks").write_text("7")
    player = Player({**demos, "sketch": Sketch}, Runner(Sketch, gl))
    player.runner.scene.mark()
    return player


def after(player, action, *arguments, **settings):
    """The scene, and whether there is a question."""
    action(*arguments, **settings)
    player.catch_up()
    return player.runner.scene, player.is_holding_back


@pytest.mark.parametrize("way", WAYS_OUT)
def test_each_way_out_waits_for_an_answer(player, way):
    edited = player.runner.scene
    assert after(player, WAYS_OUT[way], player) == (edited, True)
    assert after(player, player.stay) == (edited, False)
    assert (edited.params.size, edited.has_unsaved_edits) == (4, True)
    assert after(player, WAYS_OUT[way], player) == (edited, True)
    scene, is_asking = after(player, player.go_ahead)
    assert (scene is edited, scene.has_unsaved_edits, is_asking) == (False, False, False)


@pytest.mark.parametrize("name", ["kept.marks", "kept.npz"])
def test_saving_the_edits_carries_on(player, name):
    after(player, player.update, size=2)
    scene, is_asking = after(player, player.save, Path(name))
    assert (scene.params.size, scene.marks, is_asking) == (2, 0, False)
    scene, is_asking = after(player, player.open, Path(name))
    assert (scene.marks, is_asking) == (1, False)


@pytest.mark.parametrize(
    "name", ["a.png", "a.doc", "nowhere/a.marks", "nowhere/a.npz", "full.marks"]
)
def test_a_picture_or_a_failed_save_does_not(player, monkeypatch, name):
    def write(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    edited, _ = after(player, player.reset)
    monkeypatch.setattr(edited, "write", write)
    assert after(player, player.save, Path(name)) == (edited, True)
    assert player.notice.is_error == (name != "a.png")


def test_a_cancelled_request_does_not_come_back_with_a_later_save(player):
    edited, _ = after(player, player.reset)
    player.stay()
    assert after(player, player.save, Path("kept.marks")) == (edited, False)


def test_edits_outlast_a_discard_for_a_file_that_is_refused(player):
    edited, _ = after(player, player.open, Path("missing.marks"))
    assert after(player, player.go_ahead) == (edited, False)
    assert (edited.has_unsaved_edits, player.notice.is_error) == (True, True)


def test_an_edit_in_the_same_frame_as_the_request_counts(player):
    scene, _ = after(player, player.save, Path("kept.marks"))
    player.reset()
    assert after(player, scene.mark) == (scene, True)


def test_what_keeps_the_edits_asks_nothing(player, device):
    edited = player.runner.scene
    for settings in {"grain": 2}, {"size": 4}, {"size": 99}, {"steps_per_frame": 3}:
        assert after(player, player.update, **settings) == (edited, False)
    moved, is_asking = after(player, player.move_to, device)
    assert moved is not edited
    assert (moved.marks, moved.params.grain, moved.has_unsaved_edits) == (1, 2, True)
    assert not is_asking


def test_a_demo_without_a_file_of_its_own_keeps_edits_in_a_state(demos):
    suffixes = [demo.own_suffix() for demo in (Sketch, demos["life"], demos["wave"])]
    assert suffixes == [".marks", ".rle", ".npz"]


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: signal.default_int_handler(signal.SIGINT, None), KeyboardInterrupt),
        (lambda: signal.raise_signal(signal.SIGTERM), SystemExit),
    ],
)
def test_a_sudden_end_leaves_a_recovery_file_only_for_unsaved_edits(player, capsys, ending, error):
    for _ in range(2):
        with pytest.raises(error), rescuing(player):
            ending()
    (path,) = Path.cwd().rglob("*.npz")
    assert capsys.readouterr().err == f"shaderarium: your unsaved edits are in {path}\n"
    assert open_file(path, player.demos)[1].arrays["marks"] == 1
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_failed_rescue_is_told_and_does_not_hide_the_crash(player, capsys):
    Path("shaderarium").write_text("in the folder's way")
    with pytest.raises(ZeroDivisionError), rescuing(player):
        raise ZeroDivisionError
    assert "could not be kept" in capsys.readouterr().err

"""What a user does in the voxel world."""

from pathlib import Path

import numpy as np

from engine.formats.vox import load_vox
from tests.engine.ui.user import User


def scenario_building_with_voxels():
    user = User("voxels", grid=32, pixel_size=4)

    def blocks():
        return user.scene.state()["voxels"]

    first, home = blocks(), user.scene.params.position
    user.drag((420, 420))
    assert np.count_nonzero(first) - np.count_nonzero(blocks()) == 1
    assert user.scene.has_unsaved_edits
    user.do("key", "ctrl+z")
    assert np.array_equal(blocks(), first)
    assert not user.scene.has_unsaved_edits
    for key, is_edited in ("ctrl+shift+z", True), ("ctrl+z", False), ("ctrl+y", True):
        user.do("key", key)
        assert user.scene.has_unsaved_edits == is_edited

    for key in "t", "plus", "plus", "e":
        user.do("key", key)
    user.drag((420, 420))
    built = blocks()
    assert 3 < (built == user.scene.params.block).sum() <= 19
    user.drag((420, 420), (380, 430), (300, 430))
    assert np.array_equal(blocks(), built)
    assert user.scene.params.position != home

    user.do("key", "Home")
    distance = user.scene.orbit.distance
    for key in "Up", "w":
        user.do("keydown", key)
        user.do("keyup", key)
    assert user.scene.orbit.distance < distance
    assert user.scene.orbit.frame()[2].y < -0.37

    user.player.is_paused = False
    user.wait_for(lambda: user.scene.film.exposure.samples > 2)
    user.do("key", "2")
    assert user.player.is_holding_back
    assert np.array_equal(blocks(), built)


def scenario_saving_a_world_again_and_again():
    user = User("voxels", grid=32, pixel_size=4)
    path = Path("worlds/mine.vox")
    path.parent.mkdir()
    user.player.save(path)
    user.frames()
    count = np.count_nonzero(load_vox(path).voxels)
    for removed in 1, 2:
        user.drag((420, 420))
        for key in "ctrl+s", "Return", "Return", "r":
            user.do("key", key)
        assert not user.scene.has_unsaved_edits
        for blocks in load_vox(path).voxels, user.scene.state()["voxels"]:
            assert np.count_nonzero(blocks) == count - removed

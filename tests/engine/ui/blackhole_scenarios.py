from pathlib import Path

import numpy as np

from engine.formats.pictures import write_picture
from tests.engine.ui.user import User


def scenario_flying_around_the_black_hole():
    user = User("blackhole", size=(800, 500), supersample="off")
    home = user.scene.params
    user.drag((100, 300), (160, 320))
    assert user.scene.params.azimuth < home.azimuth
    assert user.scene.params.inclination < home.inclination
    user.drag((100, 300), (160, 300), button=3)
    assert user.scene.params.roll < 0
    for command in ("click", 4), ("keydown", "equal"):
        before = user.scene.params.distance
        user.do(*command)
        assert user.scene.params.distance < before
    user.do("keyup", "equal")
    user.do("key", "Home")
    assert user.scene.params == home

    user.do("key", "a")
    write_picture(Path("sky.png"), np.full((4, 8, 3), [0, 255, 0], np.uint8))
    user.player.open(Path("sky.png"))
    user.frames()
    red, green, _ = user.screenshot()[400, 60]
    assert red < 30 < 200 < green

from decimal import Decimal

import numpy as np
from imgui_bundle import imgui

from scenes.mandelbrot.places import PLACES
from tests.engine.ui.user import User

SIZE = 760, 420


def settle(user):
    user.wait_for(lambda: user.scene.readouts()["Samples"] == "1 of 1")
    return user.screenshot()[:330, :380].astype(int)  # clear of the panels


def scenario_exploring_the_mandelbrot_set():
    user = User("mandelbrot", size=SIZE, samples=1, zoom_speed=100)
    before = settle(user)
    user.drag((100, 300), (160, 300))
    assert np.median(abs(settle(user)[:, 60:] - before[:, :-60])) <= 1
    user.move(200, 300)
    user.do("click", "--repeat", 2, 4)
    assert float(user.scene.params.width) == round(3 / 1.5**2, 11)

    user.player.is_paused = False
    user.do("key", "m")
    user.wait_for(lambda: float(user.scene.params.width) < 0.2 and not user.scene.pilot.destination)
    found = user.scene.params
    user.do("key", "z")
    user.wait_for(lambda: not user.scene.pilot.destination)
    assert user.scene.params == found

    plain = settle(user)
    user.do("key", "j")
    assert abs(settle(user) - plain)[:100, :150].mean() > 10
    user.do("key", "Home")
    assert user.scene.params.width == "3"


def scenario_carrying_a_location_on_the_clipboard():
    user = User("mandelbrot", size=SIZE, samples=1, **PLACES["abyss"])
    settle(user)
    user.do("key", "ctrl+c")
    assert PLACES["abyss"]["center_re"] in imgui.get_clipboard_text()
    user.player.switch(user.player.demos["life"])
    user.frames()
    user.do("key", "ctrl+v")
    assert user.scene.params.center_im == PLACES["abyss"]["center_im"]
    assert Decimal(user.scene.params.width) == Decimal("1e-1000")

    user.drop("far.f3.toml", 'location.real = "-1.75"\nlocation.zoom = "42"')
    assert (user.scene.params.center_re, user.scene.params.width[:7]) == ("-1.75", "0.17233")
    user.do("key", "b")
    assert user.scene.params.center_im == PLACES["abyss"]["center_im"]

"""Colours, anti-aliasing, and what the window shows while it waits."""

from decimal import Decimal

import numpy as np
import pytest

from engine.scene import Pointer
from scenes.mandelbrot import methods
from scenes.mandelbrot.places import PLACES

SIZE = 96, 54
PLAIN = {"halo": 0, "outline": 0, "relief": 0, "samples": 1}


def light(runner, size=SIZE):
    return runner.draw(size).pixels(linear=True)


def shown(runner):
    """The window's picture, with no more work done on it."""
    target = runner.device.image(runner.scene.view.size, "rgba32f")
    runner.scene.preview(target)
    return target.read()[..., :3]


def refine(scene, effort=1 << 40):
    while not scene.refine(effort):  # it waits for the orbit
        pass
    while scene.refine(effort):
        pass


def launches_of(device, work):
    names = []
    device.on_launch = names.append
    try:
        work()
    finally:
        device.on_launch = None
    return set(names)


def outside(runner, size):
    """The smooth count and the distance in pixels, by NumPy, for points that soon escape."""
    rows, columns = np.indices(size[::-1])
    pixel = float(runner.params.width) / size[0]
    c = complex(float(runner.params.center_re), float(runner.params.center_im))
    c = c + (columns + 0.5 - size[0] / 2 + 1j * (size[1] / 2 - rows - 0.5)) * pixel
    z, slope, counts = 0 * c, 0 * c, np.zeros(c.shape)
    for _ in range(200):
        goes_on = abs(z) <= 256
        z, slope = np.where(goes_on, z * z + c, z), np.where(goes_on, 2 * z * slope + 1, slope)
        counts += goes_on
    assert (abs(z) > 256).all()
    smooth = counts - np.log2(np.log2(abs(z) ** 2))
    return smooth, abs(z) * np.log(abs(z)) / abs(slope) / pixel, z / slope


NEAR_THE_TIP = [{"center_re": "-2", "center_im": "0", "width": width} for width in ("0.05", "1e-9")]


@pytest.mark.parametrize("place", NEAR_THE_TIP)
def test_the_colour_is_a_cosine_of_the_smooth_count(look, place):
    runner = look(SIZE, **place, **PLAIN, palette="spectrum", density=3)
    smooth, _, _ = outside(runner, SIZE)
    red = 0.6 + 0.38 * np.cos(2 * np.pi * 0.3 * np.sqrt(smooth + 5))
    assert np.allclose(light(runner)[..., 0], ((red + 0.055) / 1.055) ** 2.4, atol=2e-3)


@pytest.mark.parametrize("place", NEAR_THE_TIP)
def test_outline_and_relief_follow_the_distance_estimate(look, place):
    runner = look(SIZE, **place, **PLAIN, palette="paper")
    plain, (_, distance, outwards) = light(runner), outside(runner, SIZE)
    runner.update({"outline": 1})
    assert np.allclose((light(runner) / plain)[..., 0], distance / (distance + 0.25), atol=3e-3)
    runner.update({"outline": 0, "relief": 1, "light_angle": 60})
    facing = np.cos(np.angle(outwards) - np.radians(60))
    assert np.allclose((light(runner) / plain)[..., 0], 1 + 0.6 * (facing - 0.4), atol=5e-3)


def test_nothing_shows_where_the_method_changes(look):
    switch, place = methods.FINEST_DIRECT_PIXEL * SIZE[0], {"center_re": "-0.1", "center_im": "0.9"}
    wider, narrower = (
        look(SIZE, **place, width=switch * Decimal(factor), samples=8)
        for factor in ("1.000001", "0.999999")
    )
    difference = abs(light(wider) - light(narrower))
    assert wider.scene.readouts()["Method"] != narrower.scene.readouts()["Method"]
    assert difference.mean() < 1e-3


def test_anti_aliasing_nears_a_finer_picture(look):
    # The outline is a pixel wide at any size, so it is left out.
    settings = {**PLACES["spirals"], **PLAIN}
    fine = light(look(**settings), (6 * SIZE[0], 6 * SIZE[1]))
    expected = fine.reshape(SIZE[1], 6, SIZE[0], 6, 3).mean((1, 3))
    errors = [abs(light(look(**settings | {"samples": n})) - expected).mean() for n in (1, 16)]
    assert errors[1] < errors[0] / 3


def test_colours_change_without_iterating(look, device):
    runner = look(SIZE, **PLACES["island"], samples=3)
    before = light(runner)
    changes = {"palette": "ember", "density": 2, "phase": 0.3, "relief": 1, "samples": 2}
    runner.update(changes)
    assert launches_of(device, lambda: light(runner)) == {"paint", "present", "tone_map"}
    assert abs(light(runner) - before).mean() > 0.05
    assert np.array_equal(light(runner), light(look(SIZE, **PLACES["island"] | changes)))


@pytest.mark.parametrize("place", [{}, PLACES["dragons"], PLACES["abyss"] | {"rotation": 30}])
def test_the_old_picture_stays_in_place_until_the_new_one_comes(look, place):
    runner = look(SIZE, **place, samples=2)
    before = light(runner)
    drag = Pointer((40, 20), SIZE, moved=(7, -4), held=frozenset({"left"}))
    runner.update(runner.scene.point(drag))
    assert np.allclose(shown(runner)[:-4, 7:], before[4:, :-7], atol=5e-3)
    assert shown(runner)[:, :7].max() < 0.01
    refine(runner.scene)
    settled = light(look(SIZE, **runner.params.settings()))
    assert np.median(abs(shown(runner) - settled)) < 2e-3


def test_a_sketch_replaces_only_what_is_blurrier(look):
    runner = look(SIZE, samples=1)
    light(runner)
    runner.update(runner.scene.zoom(0.5))
    carried = shown(runner)
    runner.scene.refine(1 << 40)
    sketched = shown(runner)
    assert np.array_equal(sketched[15:39, 26:70], carried[15:39, 26:70])
    assert carried[:10].max() < 0.01 < sketched[:10].mean()


def test_the_julia_set_is_that_of_the_point_under_the_pointer(look):
    size = 300, 200
    runner = look(size, julia=True, center_re="0", width="3")
    saved = light(runner, size)

    def area_inside(pixel):
        runner.scene.point(Pointer(pixel, size))
        inset = shown(runner)[4:74, 4:74]
        return np.sum(inset.max(-1) < 0.005) * (3.4 / 72) ** 2

    assert area_inside((150, 100)) == pytest.approx(np.pi, rel=0.06)  # c = 0: the unit disc
    assert area_inside((250, 100)) < 0.01  # c = 1: dust
    assert np.array_equal(saved, light(look(size, center_re="0", width="3"), size))

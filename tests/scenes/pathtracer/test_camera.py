"""The tilt-shift lens, and the controls that move it."""

import numpy as np
import pytest

from engine.errors import UserError
from engine.formats.models import shapes
from engine.formats.models.model import BLACK, WHITE, Camera, Material, Model, Sphere
from engine.scene import Pointer

GLOW = Material(BLACK, emission=WHITE)
AHEAD = Camera(
    BLACK, (0, 0, -1), distance=4, fov=np.degrees(2 * np.arctan(0.5))
)  # a unit high at 1
LENS = """
    LensRay ray = through_lens(pinhole_ray(a.xy), a.zw);
    x.xyz = ray.origin;
    y.xyz = ray.direction;
"""


def rays(probe, runner, pixel):
    """Origins and directions through the lens, in its own space and the user's units."""
    given = np.hstack([np.tile(pixel, (500, 1)), np.random.default_rng(0).random((500, 2))])
    found = probe(runner, LENS, given)
    return found[:, :3] / runner.scene.scale, found[:, 4:7]


def dot_at(*point):
    return Model(spheres=[Sphere(point, 0.004 * abs(point[2]), GLOW)], cameras=[AHEAD])


def spread(radiance):
    """The diameter in pixels of an even disc with the picture's second moment, and its centre."""
    weights = radiance.sum(axis=2)
    places = np.indices(weights.shape)[::-1].reshape(2, -1) + 0.5
    variance = np.trace(np.cov(places, aweights=weights.ravel(), ddof=0))
    return np.sqrt(8 * variance), np.average(places, axis=1, weights=weights.ravel())


@pytest.mark.parametrize(("tilt", "swing"), [(0, 0), (50, 0), (-35, 20), (0, -45)])
def test_all_of_a_pixels_rays_meet_on_the_plane_of_focus(stage, probe, tilt, swing):
    runner = stage(
        dot_at(0, 0, -4),
        (100, 100),
        aperture=0.5,
        tilt=tilt,
        swing=swing,
        focus_point=(0.3, 0.2, -4),
    )
    lean, turn = np.radians([tilt, swing])
    normal = np.array([-np.sin(turn) * np.cos(lean), -np.sin(lean), np.cos(turn) * np.cos(lean)])
    for pixel in (50, 50), (10, 30), (85, 95):
        pinhole = np.array([pixel[0] / 100 - 0.5, 0.5 - pixel[1] / 100, 1])
        meeting = pinhole * (normal @ (0.3, 0.2, 4)) / (normal @ pinhole)
        origins, directions = rays(probe, runner, pixel)
        assert np.linalg.norm(origins, axis=1).max() == pytest.approx(0.25, rel=0.01)
        np.testing.assert_allclose(
            origins + directions * meeting[2], np.tile(meeting, (500, 1)), atol=1e-4
        )


def test_rays_that_miss_the_plane_focus_at_infinity_and_beyond(stage, probe):
    runner = stage(dot_at(0, 0, -4), (100, 100), aperture=0.5, tilt=90, focus_point=(0, -1, -4))
    _, directions = rays(probe, runner, (50, 50))
    np.testing.assert_allclose(directions, np.tile([0, 0, 1], (500, 1)), atol=1e-6)
    origins, directions = rays(probe, runner, (50, 20))
    np.testing.assert_allclose(directions - (0, 0.3, 1), 0.3 * origins, atol=1e-6)


@pytest.mark.parametrize("depth", [2, 4, 12])
def test_untilted_blur_is_the_apertures_diameter_times_the_relative_defocus(photograph, depth):
    diameter, _ = spread(photograph(dot_at(0, 0, -depth), 1024, (48, 48), aperture=1.5, bounces=0))
    blur = 1.5 * abs(depth - 4) / depth * 48 / 4
    sharp = np.hypot(0.008 * 48, 2)  # the dot's own size, shared among four pixels
    assert diameter == pytest.approx(np.hypot(blur, sharp if depth == 4 else 1.2), rel=0.05)


def test_a_tilted_plane_holds_near_and_far_points_sharp(photograph):
    for height in -1, 1.5:
        model = dot_at(0, height, -4 - height)
        assert spread(photograph(model, 256, (48, 48), aperture=1.5, tilt=45, bounces=0))[0] < 2.1
        assert spread(photograph(model, 256, (48, 48), aperture=1.5, bounces=0))[0] > 4


def test_shift_slides_the_picture_and_keeps_verticals_parallel(photograph):
    tower = Model([shapes.panel(1, 9).moved(z=-4).mesh(GLOW)], cameras=[AHEAD])
    widths = photograph(tower, 16, (32, 32), shift=(0, 0.6))[..., 0].sum(axis=1)
    np.testing.assert_allclose(widths, 8, atol=1e-3)
    _, centre = spread(photograph(dot_at(0, 0, -4), 256, (32, 32), shift=(0.25, 0.125)))
    np.testing.assert_allclose(centre, (8, 20), atol=0.2)


@pytest.mark.parametrize("up", [(0, 1, 0), (1, 0, 0), (-0.6, -0.8, 0)])
@pytest.mark.parametrize("up_axis", ["y", "z"])
def test_a_files_camera_keeps_its_own_up(photograph, up, up_axis):
    right = np.cross((0, 0, -1), up)
    model = dot_at(*(np.array(up) + 0.5 * right + (0, 0, -4)))
    model.cameras = [Camera(BLACK, (0, 0, -1), up, fov=AHEAD.fov)]
    _, centre = spread(photograph(model, 256, (32, 32), up_axis=up_axis))
    np.testing.assert_allclose(centre, (20, 8), atol=0.2)


def press(runner, key):
    action = next(action for action in runner.demo.actions if action.key == key)
    runner.update(action.run(runner.scene))


@pytest.mark.parametrize(
    "settings",
    [{}, {"tilt": -40, "swing": 10, "shift": (0.1, 0), "roll": 20}, {"orthographic": True}],
)
def test_f_focuses_on_the_surface_under_the_pointer(stage, probe, settings):
    model = Model(spheres=[Sphere((0.5, 0.5, -5), 1, GLOW)], cameras=[AHEAD])
    runner = stage(model, (100, 100), **settings)
    runner.scene.pointer = Pointer((55.2, 42.7), (100, 100))
    press(runner, "F")
    point = np.array(runner.params.focus_point)
    assert np.linalg.norm(point - (0.5, 0.5, -5)) == pytest.approx(1, rel=1e-4)
    origins, directions = rays(probe, runner, (55.5, 42.5))
    assert origins.std(axis=0).max() > 0.01
    assert (origins - directions * point[2]).std(axis=0).max() < 1e-5

    runner.scene.pointer = Pointer((2, 97), (100, 100))
    with pytest.raises(UserError, match="Point at a surface"):
        press(runner, "F")


def test_dragging_orbits_zooms_and_pans(stage):
    runner = stage(dot_at(0, 0, -4), (100, 100))

    def drag(button, *moved, **more):
        runner.update(runner.scene.home())
        runner.update(
            runner.scene.point(Pointer((0, 0), (100, 100), moved, held=frozenset({button}), **more))
        )
        return np.array([runner.params.position, runner.params.look_at])

    np.testing.assert_allclose(drag("left", 50, 0), [(-4, 0, -4), (0, 0, -4)], atol=1e-9)
    np.testing.assert_allclose(drag("left", 0, 500), [(0, 4, -4), (0, 0, -4)], atol=0.01)
    np.testing.assert_allclose(drag("middle", 25, 50), [(-1, 2, 0), (-1, 2, -4)], atol=1e-9)
    assert drag("right", 0, -10)[0, 2] < 0 < drag("right", 0, 10)[0, 2]
    assert -4 < drag(None, 0, 0, wheel=500)[0, 2] < -3.99

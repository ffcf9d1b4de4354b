"""Light in curved space, and the demo as a whole."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.errors import UserError
from engine.formats.models.model import BLACK, WHITE, Light, Material
from engine.formats.models.world import KINDS, Body, World
from engine.formats.pictures import write_picture
from engine.opening import open_state
from engine.params import Cost
from engine.runner import Runner
from scenes.hyperbolic import Hyperbolic
from scenes.hyperbolic.library import BUILDERS
from scenes.pathtracer.reference import quarters

SIZE = 37, 22
GLASS = Material(WHITE, roughness=0, specular=1, transmission=1, is_solid=True)
WALL = Body("plane", Material(WHITE), (0, 0, -0.1))
SCENE = """
geometry = "hyperbolic"
environment = "overcast"
[camera]
position = [0.3, 0.6, 1.2]
look_at = [0, 0, -0.5]
fov = 60
aperture = 0.05
[materials]
lamp = { emission = [6, 5, 4] }
paper = { colour_map = "map.png" }
glass = { type = "dielectric", absorption = [2, 0.5, 0] }
gold = { type = "ggx", colour = [1, 0.7, 0.3] }
[[objects]]
shape = "sphere"
position = [0, 0, -0.5]
radius = 0.35
material = "paper"
[[objects]]
shape = "sphere"
position = [-0.7, 0.6, -0.4]
radius = 0.2
material = "lamp"
[[objects]]
shape = "sphere"
position = [-0.5, -0.1, 0.1]
radius = 0.25
material = "glass"
[[objects]]
shape = "box"
position = [0.7, -0.1, -0.3]
size = [0.4, 0.6, 0.3]
rotation = [10, 30, 0]
material = "paper"
[[objects]]
shape = "quad"
position = [0, -0.45, 0]
size = [4, 3]
rotation = [-90, 0, 0]
material = "gold"
[[lights]]
position = [0.5, 1, 0.5]
"""


def small(device, preset, **settings):
    runner = Runner(Hyperbolic, device, {"scene": preset} | settings, seed=3)
    runner.scene.resize(SIZE)
    return runner


def radiance_of(runner):
    return runner.scene.state()["radiance"]


@pytest.mark.parametrize("radius", [0.3, 2, 6])
def test_a_closed_room_that_emits_1_and_reflects_four_fifths_shows_5(photograph, radius):
    room = World([Body("sphere", Material((0.8, 0.8, 0.8), emission=WHITE), radius=radius)])
    radiance = photograph(room, 24, (48, 48), bounces=64, position=(0.2, 0, 0))
    assert radiance.mean() == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("hits", ["closed-form", "marched"])
def test_white_things_vanish_under_a_uniform_sky(photograph, hits):
    materials = (
        GLASS,
        Material(WHITE),
        Material(WHITE, metallic=1, roughness=0.4),
        Material(WHITE, specular=1),
        GLASS,
    )
    places = (0, 0, -0.7), (0, -0.8, 0), (1, 0, -1), (-0.7, 0, -0.5), (0, 0.6, -0.6)
    turns = BLACK, (-90, 0, 0), (0, -45, 0), (90, 0, 0), (20, 30, 0)
    world = World(
        [
            Body(*each, 0.2, (0.3, 0.3, 0.3))
            for each in zip(KINDS, materials, places, turns, strict=True)
        ]
    )
    radiance = photograph(world, 32, (48, 48), environment="white", bounces=64, hits=hits, fov=110)
    np.testing.assert_allclose(quarters(radiance), 1, atol=0.01)


@pytest.mark.parametrize("name", ["cubes", "dodecahedra"])
def test_a_honeycomb_in_balance_shows_nothing(photograph, name):
    """Whatever emits as much as it absorbs of a radiance of 1 leaves it at 1."""
    lattice, view = BUILDERS[name](0)
    half = Material((0.5, 0.5, 0.5), emission=(0.5, 0.5, 0.5))
    materials = Material(WHITE), Material(WHITE, metallic=1, roughness=0.3), half
    lattice = replace(lattice, materials=materials, haze=WHITE)
    np.testing.assert_allclose(
        quarters(photograph(lattice, 32, (48, 48), bounces=24, **view)), 1, atol=0.01
    )


@pytest.mark.parametrize("away", [0.7, 2, 5])
def test_light_falls_as_one_over_sinh_squared(photograph, away):
    position = (0, 0, away - 0.1)
    ball = World([WALL, Body("sphere", Material(BLACK, emission=WHITE), position, radius=0.5)])
    assert photograph(ball, 64, fov=1).mean() == pytest.approx(
        (np.sinh(0.5) / np.sinh(away)) ** 2, rel=2e-3
    )
    point = World([WALL], [Light("point", (np.pi,) * 3, position)])
    assert photograph(point, 1, fov=1).mean() == pytest.approx(np.sinh(away) ** -2, rel=1e-3)


@pytest.mark.parametrize("world", ["objects", "honeycomb"])
def test_light_only_bsdf_only_and_mis_agree(photograph, world):
    lamp = Body("sphere", Material(BLACK, emission=(5, 4, 3)), (1.3, 0.8, 0.2), radius=0.3)
    ball = Body("sphere", Material(metallic=1, roughness=0.5), (1, 0, -0.5), radius=0.3)
    floor = Body("horosphere", Material(), (0.8, -0.4, 0), (-90, 0, 0))
    scene, view = (
        World([lamp, ball, floor]),
        {"environment": "overcast", "position": (1, 0, 0.5), "angles": (0, -30, 0), "fov": 50},
    )
    if world == "honeycomb":
        scene, view = BUILDERS["dodecahedra"](0)
        scene, view = (
            replace(scene, radii=(0.2, 0.3, 0.4)),
            {**view, "position": (0.3, 0.1, -0.4), "visibility": 1},
        )
    mis, *others = (
        photograph(scene, 192, (32, 32), sampling=sampling, bounces=3, **view).mean()
        for sampling in ("mis", "light", "bsdf")
    )
    np.testing.assert_allclose(others, mis, rtol=0.01)


def test_the_sky_is_mapped_by_the_ideal_point(photograph, tmp_path):
    """So, looking back from along -z, the half that lies behind spans the angle of parallelism."""
    sky = np.zeros((8, 1024, 3), np.float32)
    sky[:, 256:768] = 1
    write_picture(tmp_path / "sky.exr", sky)
    speck = World([Body("sphere", Material(), (0, 9, 0), radius=1e-3)])
    view = {
        "environment": str(tmp_path / "sky.exr"),
        "position": (0, 0, -1),
        "angles": (180, 0, 0),
        "fov": 100,
    }
    dark = (1 - photograph(speck, 16, (64, 64), **view)[..., 0]).sum()
    angle = np.arctan(np.sqrt(dark / np.pi) / 32 * np.tan(np.radians(50)))
    assert angle == pytest.approx(2 * np.arctan(np.exp(-1)), rel=2e-3)


def test_as_the_curvature_vanishes_the_picture_becomes_the_flat_tracers(cli, device):
    write_picture(Path("map.png"), np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8))
    Path("curved.toml").write_text(SCENE)
    Path("flat.toml").write_text(SCENE.replace('"hyperbolic"', '"euclidean"'))

    def picture(*arguments, steps=192):
        options = (
            "--size",
            "32x32",
            "--steps",
            steps,
            "--set",
            "bounces=4",
            "--backend",
            device.backend,
        )
        assert cli("render", *arguments, *options, "--state-out", "a.npz")[0] == 0
        return np.load("a.npz")["radiance"].reshape(16, 2, 16, 2, 3).mean(axis=(1, 3))

    flat = picture("flat.toml")
    errors = [
        abs(picture("curved.toml", "--set", f"curvature={each}") / flat - 1).mean()
        for each in (-1, -0.1, -1e-6, 0)
    ]
    assert errors[0] > errors[1] > 2 * max(errors[2:])
    assert max(errors[2:]) < 1.2 * abs(picture("flat.toml", "--seed", 1) / flat - 1).mean()  # noise
    curved, plain = (
        picture(demo, "flat.toml", steps=1024) for demo in ("hyperbolic", "pathtracer")
    )
    np.testing.assert_allclose(quarters(curved), quarters(plain), rtol=0.005)


@pytest.mark.parametrize(
    ("demo", "old", "new", "cause"),
    [
        ("pathtracer", "", "", "open it with the hyperbolic demo"),
        (
            "hyperbolic",
            'shape = "quad"\nposition = [0, -0.45, 0]\nsize = [4, 3]',
            'file = "a.obj"',
            "object 5: a mesh cannot",
        ),
        ("hyperbolic", "[0, 0, -0.5]\nradius", "[0, 0, -50]\nradius", "an object is 50 away"),
        ("hyperbolic", "aperture = 0.05", "tilt = 5", "cannot tilt"),
        ("hyperbolic", "[[lights]]", '[[lights]]\ntype = "spot"', "only point lights"),
    ],
)
def test_what_curved_space_cannot_hold_is_refused_by_cause(cli, demo, old, new, cause):
    Path("a.toml").write_text(SCENE.replace(old, new))
    status, _, errors = cli("render", demo, "a.toml", "-o", "a.png")
    assert (status, cause in errors) == (2, True), errors


def test_a_users_picture_wraps_the_globe(stage, tmp_path):
    picture = np.zeros((64, 128, 3), np.uint8)
    picture[:32, :, 0], picture[:, 64:, 2] = 255, 255
    write_picture(tmp_path / "globe.png", picture)
    world = World([Body("sphere", Material(BLACK, emission=WHITE), (0, 0, -1), radius=0.5)])
    runner = stage(world, (4, 4), fov=30)
    runner.update({"globe": str(tmp_path / "globe.png")})
    runner.step(1)
    np.testing.assert_allclose(
        radiance_of(runner)[::3, ::3], [[(1, 0, 0), (1, 0, 1)], [(0, 0, 0), (0, 0, 1)]], atol=1e-5
    )


@pytest.mark.parametrize("preset", Hyperbolic.presets)
def test_grouping_previews_and_resuming_change_nothing(device, demos, tmp_path, preset):
    at_once, in_pieces = small(device, preset), small(device, preset)
    at_once.step(5)
    for steps in (1, 2):
        in_pieces.step(steps)
        in_pieces.draw(SIZE, is_preview=True)
    in_pieces.save_state(tmp_path / "state.npz")
    resumed = Runner(Hyperbolic, device, start=open_state(tmp_path / "state.npz", demos)[1])
    resumed.step(2)
    np.testing.assert_array_equal(radiance_of(resumed), radiance_of(at_once))
    assert resumed.draw(SIZE).pixels().std(axis=(0, 1)).min() > 10


@pytest.mark.parametrize("preset", Hyperbolic.presets)
def test_both_modes_and_back_ends_trace_the_same_paths(gl, device, preset):
    runners = (
        small(gl, preset, mode="single-kernel"),
        small(device, preset, mode="wavefront", sorting=True),
    )
    for runner in runners:
        runner.step(2)
    first, second = map(radiance_of, runners)
    # Geodesics part as e^distance, so in a honeycomb rounding redirects the many that go deep.
    alike = 0.8 if preset in ("cubes", "dodecahedra") else 0.93
    assert np.isclose(first, second, rtol=0.02, atol=1e-3).mean() > alike
    assert first.mean() == pytest.approx(second.mean(), rel=0.02)


def test_every_parameter_works_at_both_ends_or_is_refused(stage):
    runner = stage(
        World([WALL, Body("sphere", Material(), (0, 0, -0.05), radius=0.01)]),
        (12, 8),
        environment="white",
    )
    usual = runner.params
    for name, declared in usual.declared().items():
        for value in (
            (declared.limits or declared.choices) if declared.cost is not Cost.RESTART else ()
        ):
            runner.update(usual.settings())
            if name == "position":
                with pytest.raises(UserError, match="this curvature allows 12"):
                    runner.update({name: (value,) * 3})
                continue
            runner.update({name: (value,) * 3 if isinstance(declared.default, tuple) else value})
            runner.step(1)
            assert np.isfinite(runner.draw((12, 8), is_preview=True).pixels(linear=True)).all(), (
                name
            )


@pytest.mark.parametrize("preset", ["spheres", "solar-system", "cubes"])
def test_flight_is_steadied_and_a_still_picture_is_the_films(device, preset):
    size = 160, 90

    def flown(steadying):
        start = (
            {"position": (0.2, 0.1, -0.5), "angles": BLACK} if preset == "cubes" else {}
        )  # at a wall
        runner = small(device, preset, steadying=steadying, inset=False, bounces=3, **start)
        for _ in range(10):
            runner.update(runner.scene.fly(np.array([0.001, 0, -0.003]), np.array([0, 0.3, 0.2])))
            runner.update(runner.scene.tick(0.02) or {})
            runner.run(2, size)
            shown = runner.draw(size, is_preview=True).pixels().astype(float)
        return runner, shown

    (runner, steadied), (_, raw) = flown(True), flown(False)
    runner.run(62, size)
    truth = runner.draw(size).pixels()
    assert np.sqrt(((steadied - truth) ** 2).mean()) < 0.7 * np.sqrt(((raw - truth) ** 2).mean())
    assert abs(runner.draw(size, is_preview=True).pixels().astype(float) - truth).mean() < 1.5


def test_the_inset_shows_the_camera_and_the_objects_in_the_ball(stage):
    runner = stage(
        World([Body("sphere", Material((0, 1, 0)), (-1, 0, 0), radius=0.3)]),
        (400, 400),
        position=(2, 0, 0),
    )
    runner.step(1)
    assert not runner.draw((400, 400)).pixels().any()
    red, green, _ = np.moveaxis(runner.draw((400, 400), is_preview=True).pixels().astype(int), 2, 0)
    width = 113
    across = (np.arange(400) + 0.5 - width // 16 - width / 2) * 2.1 / width
    ball, camera = (across[(excess > 60).any(axis=0)] for excess in (green - red, red - green))
    np.testing.assert_allclose([ball.min(), ball.max()], np.tanh([-0.65, -0.35]), atol=0.025)
    assert camera.mean() == pytest.approx(np.tanh(1), abs=0.02)

import numpy as np
import pytest

from engine.errors import UserError
from engine.scene import Pointer
from scenes.mpm import Mpm, controls, layouts, materials
from scenes.mpm.matter import Material

PICTURE = 400, 300
SMALL = {"grid": 20, "particles": 1500}


def scattered(count, seed=0, speed=3):
    random = np.random.default_rng(seed)
    return {
        "position": random.uniform(0.3, 0.7, (count, 3)).astype(np.float32),
        "velocity": random.normal(0, speed, (count, 3)).astype(np.float32),
        "material": random.integers(0, 4, count),
    }


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name, array in first.items():
        assert np.array_equal(array, second[name]), name


def test_the_classic_preset_is_as_published(launch, device):
    scene = launch("mpm", **Mpm.preset("classic", device.is_software)).scene
    p, state = scene.params, scene.state()
    assert (p.grid, p.stiffness, p.gravity, p.steps_per_frame) == (64, 400, 9.8, 25)
    assert scene.time_step == (pytest.approx(8e-5), 1)
    assert state["position"].shape == (50_000, 3)
    assert not state["material"].any()


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
@pytest.mark.parametrize(("count", "grid"), [(1, 8), (1001, 37)])
def test_a_layout_has_the_count_asked_for_within_the_walls(layout, count, grid):
    position = layouts.fill(layout, count, grid, seed=1)["position"]
    assert position.shape == (count, 3)
    assert 3 - 1e-4 <= grid * position.min() <= grid * position.max() <= grid - 3 + 1e-4


def test_the_mixture_has_every_material_and_follows_the_seed():
    first, second = (layouts.fill("mixture", 500, 32, seed) for seed in (0, 1))
    assert set(first["material"]) == set(Material)
    assert not np.array_equal(first["position"], second["position"])


def test_a_state_keeps_its_order_and_its_values(launch):
    arrays = scattered(3001)
    runner = launch("mpm", arrays, gravity=0, dt=1e-12)
    assert all(np.array_equal(runner.scene.state()[name], arrays[name]) for name in arrays)
    runner.run(120)  # it is sorted several times, and has no time to move
    state = runner.scene.state()
    assert np.array_equal(state["position"], arrays["position"])
    assert np.array_equal(state["material"], arrays["material"])


@pytest.mark.parametrize("is_water", [True, False])
def test_neither_grouping_nor_saving_changes_a_run(launch, cli, device, is_water):
    arrays = scattered(900)
    arrays["velocity"] += [20, 0, 0]  # so that many stray from their tiles
    arrays["material"] *= not is_water
    whole, pieces = (launch("mpm", arrays, grid=24) for _ in "ab")
    whole.step(130)
    for count in 1, 1, 47, 2, 79:
        pieces.step(count)
    assert_same(whole.scene.state(), pieces.scene.state())

    np.savez("bare.npz", **arrays)
    render = "render", "mpm", "--backend", device.backend, "--state-out", "out.npz"
    assert cli(*render, "--state-in", "bare.npz", "--set", "grid=24", "--steps", 33)[0] == 0
    assert cli(*render, "--state-in", "out.npz", "--steps", 97)[0] == 0
    saved = np.load("out.npz")
    assert_same(whole.scene.state(), {name: saved[name] for name in whole.scene.state()})


def test_a_block_with_thousands_of_particles_steps_each_just_once(launch):
    arrays = scattered(9000) | {"velocity": np.tile([1.0, 0, 0], (9000, 1))}
    runner = launch("mpm", arrays, grid=12, gravity=0, dt=1e-4)
    runner.run(3)
    moved = runner.scene.state()["position"] - arrays["position"]
    assert moved == pytest.approx(arrays["velocity"] * 3e-4, abs=1e-6)


def test_an_edited_state_outgrows_the_scale_it_was_saved_with(launch):
    saved = launch("mpm", particles=500, grid=20).scene.state()
    edited = {"position": np.full((500, 3), 0.5), "velocity": np.full((500, 3), 30.0)}
    runner = launch("mpm", saved | edited, grid=20, gravity=0)
    runner.run(1)
    np.testing.assert_allclose(runner.scene.state()["velocity"], 30, rtol=1e-3)


def test_a_layout_brings_its_friction(launch):
    runner = launch("mpm", layout="sand-pile", **SMALL)
    assert runner.params.friction == 1
    runner.update({"layout": "dam-break"})
    assert runner.params.friction == 0


def test_changing_the_grid_keeps_the_users_particles(launch):
    arrays = scattered(2000)
    runner = launch("mpm", arrays)
    runner.update({"grid": 9})
    state = runner.scene.state()
    assert np.array_equal(state["position"], arrays["position"])
    assert state["crowd"][0] == 9


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": np.zeros((5, 2))}, r"shape \[particles, 3\]"),
        ({"position": np.zeros((0, 3))}, r"shape \[particles, 3\]"),
        ({"position": np.full((5, 3), 1.5)}, "'position' must hold finite values from 0 to 1"),
        ({"velocity": np.zeros((4, 3))}, r"'velocity' must have shape \[5, 3\]"),
        ({"velocity": np.full((5, 3), np.nan)}, "'velocity' must hold finite"),
        ({"material": np.full(5, 4)}, "from 0 to 3"),
        ({"material": np.full(5, 0.5)}, "whole numbers"),
        ({"volume": np.array(list("abcde"))}, "real numbers"),
    ],
)
def test_a_bad_state_is_refused_by_its_cause(launch, change, cause):
    with pytest.raises(UserError, match=cause):
        launch("mpm", scattered(5) | change)


@pytest.mark.parametrize("seed", range(30))
def test_no_setting_lets_sound_cross_more_than_two_fifths_of_a_cell(seed):
    random = np.random.default_rng(seed)
    stiffness, grid = random.uniform(50, 40_000), int(random.integers(8, 385))
    params = Mpm.Params(
        stiffness=stiffness, grid=grid, dt=random.choice([0, random.random() / 500])
    )
    step, parts = materials.time_step(params, [Material.WATER])
    assert stiffness**0.5 * step / parts * grid <= 0.4
    assert step == params.dt or parts == 1


@pytest.mark.parametrize("seed", range(8))
def test_sliders_at_their_ends_add_no_energy(launch, seed):
    """The fastest that anything can fall from the top of the box is 10 m/s."""
    random, declared = np.random.default_rng(seed), Mpm.Params.declared()
    ends = {
        name: random.choice(each.limits)
        for name, each in declared.items()
        if each.group == "Materials" or name in ("friction", "dt")
    }
    runner = launch("mpm", layout="mixture", particles=600, grid=14, gravity=50, **ends)
    runner.run(-(-350 // runner.scene.time_step[1]))
    state = runner.scene.state()
    assert all(np.isfinite(array).all() for array in state.values())
    assert (state["velocity"] ** 2).sum(axis=1).mean() < 2 * 50 * 0.3
    assert 0.1 < state["position"].min() < state["position"].max() < 0.9


def pixel_of(scene, point):
    seen = (np.array(point) - scene.params.position) @ np.array(scene.orbit.frame())
    return tuple(
        np.array(PICTURE) / 2 + seen[:2] * [1, -1] / seen[2] * PICTURE[1] / scene.film_height
    )


def test_stirring_drags_what_is_under_the_pointer_and_stops_with_it(launch):
    position = np.random.default_rng(0).normal(0, 0.01, (200, 3)) + 0.5
    position[100:, 1] -= 0.3
    runner = launch("mpm", {"position": position, "velocity": 0 * position}, gravity=0)
    scene, right = runner.scene, np.array(runner.scene.orbit.frame()[0])
    held = frozenset({"right"})
    assert scene.point(Pointer(pixel_of(scene, [0.5] * 3), PICTURE, (1, 0), held=held)) is None
    runner.run(25)
    velocity = scene.state()["velocity"]
    assert velocity[:100].mean(0) == pytest.approx(0.7 * np.array(scene.stirrer.velocity), abs=0.1)
    assert velocity[:100].mean(0) @ right > 0.5
    assert abs(velocity[100:]).max() < 1e-4
    scene.point(None)
    runner.run(10)
    assert scene.state()["velocity"].mean(0) == pytest.approx(velocity.mean(0), abs=1e-4)


def test_the_obstacle_goes_under_the_pointer(launch):
    scene = launch("mpm", **SMALL).scene
    with pytest.raises(UserError, match="Point at"):
        controls.place_obstacle(scene)
    scene.pointer = Pointer(pixel_of(scene, (0.3, 0.1, 0.7)), PICTURE)
    placed = controls.place_obstacle(scene)
    assert placed["obstacle"] == pytest.approx((0.3, 0.1, 0.7))
    assert placed["obstacle_radius"] > 0


@pytest.mark.parametrize(("key", "axis", "sign"), [("Right", 0, 1), ("Left", 0, -1), ("Up", 2, 1)])
def test_the_arrows_tilt_gravity_as_the_camera_sees_it(launch, key, axis, sign):
    runner = launch("mpm", position=(-1, 0.5, 2), look_at=(0.5, 0.5, 0.5), **SMALL)
    held = next(each for each in Mpm.held_keys if each.key == key)
    runner.update(held.run(runner.scene, 2.0))
    expected = sign * np.array(runner.scene.orbit.frame()[axis])
    assert np.array(controls.down(runner.params.tilt)) == pytest.approx(expected, abs=1e-9)
    runner.update(held.run(runner.scene, 100.0))
    assert controls.down(runner.params.tilt).y == pytest.approx(1)

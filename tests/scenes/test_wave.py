from itertools import pairwise

import numpy as np
import pytest

from engine.grid_scene import Stroke
from scenes.wave.reference import evolve


def at_rest(u, **more):
    return {"u": u, "u_prev": u, **more}


def heights(runner):
    return runner.scene.state()["u"]


def energy(runner):
    state = runner.scene.state()
    u, earlier = state["u"].astype(float), state["u_prev"].astype(float)
    strain = sum((np.diff(u, axis=axis) * np.diff(earlier, axis=axis)).sum() for axis in (0, 1))
    return ((u - earlier) ** 2).sum() + runner.params.speed**2 * strain


@pytest.mark.parametrize("has_medium", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (5, 6), (4, 8), (37, 130), (211, 253)])
def test_matches_numpy_at_any_size_and_step_count(launch, shape, has_medium):
    random = np.random.default_rng(0)
    depth = random.random(shape) * (random.random(shape) > 0.1) if has_medium else np.ones(shape)
    u, velocity = random.random((2, *shape), np.float32) * (depth > 0)
    expected = [u, u - velocity / 10]
    arrays = {"u": expected[0], "u_prev": expected[1]} | ({"depth": depth} if has_medium else {})
    runner = launch("wave", arrays, speed=0.6, damping=0.95)
    for steps in (1, 3, 16, 37):
        runner.step(steps)
        expected = evolve(*expected, depth, runner.params, steps)
        state = runner.scene.state()
        np.testing.assert_allclose([state["u"], state["u_prev"]], expected, atol=5e-5, rtol=0)


@pytest.mark.parametrize("boundary", ["reflect", "absorb"])
def test_flat_stays_flat(launch, boundary):
    runner = launch("wave", at_rest(np.full((50, 70), 0.37, np.float32)), boundary=boundary)
    runner.step(500)
    assert (heights(runner) == np.float32(0.37)).all()


def test_mean_height_is_constant_with_walls_shallows_and_sources(launch):
    random = np.random.default_rng(1)
    depth = random.uniform(0.2, 1, (60, 90))
    depth[10:50, 40] = 0
    source = np.zeros_like(depth)
    source[30, 20] = 1
    u = random.random(depth.shape, np.float32) * (depth > 0)
    runner = launch("wave", at_rest(u, depth=depth, source=source))
    runner.step(1000)
    assert heights(runner).mean() == pytest.approx(u.mean(), abs=1e-4)


def test_the_undamped_pond_keeps_its_level(launch):
    runner = launch("wave", grid=128, damping=1, rain=0)
    level = heights(runner).mean()
    runner.step(2000)
    assert heights(runner).mean() == pytest.approx(level, abs=1e-4)


def test_a_wavelength_of_20_has_the_grids_frequency(launch):
    omega = 0.062584
    mode = np.tile(np.cos(2 * np.pi * (np.arange(200) + 0.5) / 20), (8, 1))
    runner = launch("wave", {"u": mode, "u_prev": mode * np.cos(omega)}, speed=0.2, damping=1)
    runner.step(1030)  # near a zero of the cosine, where an error in frequency shows most
    np.testing.assert_allclose(heights(runner), mode * np.cos(1030 * omega), atol=1e-3)


def test_a_drop_goes_into_both_time_levels_and_adds_no_water(launch):
    runner = launch("wave", at_rest(np.zeros((80, 80))), brush=4)
    runner.scene.stroke(Stroke((40, 40), (40, 40), is_first=True))
    state = runner.scene.state()
    np.testing.assert_array_equal(state["u"], state["u_prev"])
    assert state["u"].min() < -1
    assert abs(state["u"].sum()) < 1e-3


def test_a_drag_leaves_one_even_furrow_however_it_is_cut_up(launch):
    furrows = []
    for stops in ([20, 180], [20, 23, 60, 61, 150, 180]):
        runner = launch("wave", at_rest(np.zeros((61, 200))), brush=4)
        for start, end in pairwise(stops):
            runner.scene.stroke(Stroke((start, 30.5), (end, 30.5)))
        furrows.append(heights(runner))
    np.testing.assert_allclose(*furrows, atol=1e-4)
    assert furrows[0][30, 40:160].max() < 0.99 * furrows[0].min() < -0.5


def test_absorbing_edges_let_a_drop_leave_and_reflecting_ones_keep_it(launch):
    kept = {}
    for boundary in ("reflect", "absorb"):
        runner = launch(
            "wave", at_rest(np.zeros((256, 256))), boundary=boundary, damping=1, brush=4
        )
        runner.scene.stroke(Stroke((128, 128), (128, 128), is_first=True))
        before = energy(runner)
        runner.step(430)  # the ring has just passed the corners
        kept[boundary] = energy(runner) / before
    assert kept["reflect"] == pytest.approx(1, abs=1e-3)
    assert kept["absorb"] < 0.002


def test_a_painted_wall_stops_waves_until_it_is_erased(launch):
    runner = launch("wave", at_rest(np.zeros((40, 120))), tool="wall", brush=2)
    wall = (60, -5), (60, 45)
    runner.scene.stroke(Stroke(*wall))
    runner.update({"tool": "drop"})
    runner.scene.stroke(Stroke((30, 20), (30, 20), is_first=True))
    runner.step(150)
    assert not heights(runner)[:, 58:].any()
    runner.scene.stroke(Stroke(*wall, shift=True))
    runner.step(60)
    assert abs(heights(runner)[:, 70:]).max() > 0.01


def test_a_line_of_sources_sends_the_set_wavelength_which_painted_shallows_halve(launch):
    def wavelength(row):
        return len(row) / np.argmax(abs(np.fft.rfft(row)))

    settings = {"wavelength": 30, "damping": 1, "strength": 0.5, "depth": 0.25, "brush": 64}
    runner = launch("wave", at_rest(np.zeros((8, 1200))), tool="source", **settings)
    runner.scene.stroke(Stroke((600, -9), (600, 19)))
    runner.update({"tool": "depth"})
    runner.scene.stroke(Stroke((0, 4), (440, 4)))
    runner.step(1100)
    deep, shallow = heights(runner)[4, 650:950], heights(runner)[4, 380:500]
    assert (wavelength(deep), wavelength(shallow)) == (30, 15)
    assert deep.std() * 2**0.5 == pytest.approx(0.5, rel=0.1)


def test_steering_turns_the_beam_upwards_by_that_angle(launch):
    source = np.zeros((256, 256))
    source[68:188, 20] = 1
    arrays = at_rest(np.zeros((256, 256)), source=source)
    runner = launch("wave", arrays, wavelength=12, steer=20, damping=1, boundary="absorb")
    runner.step(450)
    spectrum = abs(np.fft.rfft2(heights(runner)[:, 40:], s=(1024, 1024)))
    down, across = np.unravel_index(spectrum.argmax(), spectrum.shape)
    assert np.degrees(np.arctan2(1024 - down, across)) == pytest.approx(20, abs=1.5)


def test_rain_follows_the_seed(launch):
    def rained(seed):
        runner = launch("wave", at_rest(np.zeros((50, 50))), seed=seed, rain=200)
        runner.step(64)
        return heights(runner)

    np.testing.assert_array_equal(rained(1), rained(1))
    assert abs(rained(1) - rained(2)).max() > 0.1


@pytest.mark.parametrize("boundary", ["reflect", "absorb"])
@pytest.mark.parametrize("damping", [0.9, 1])
def test_the_top_speed_is_stable(launch, demos, boundary, damping):
    top_speed = demos["wave"].Params.declared()["speed"].limits[1]
    noise = np.random.default_rng(2).random((31, 33))
    runner = launch("wave", at_rest(noise), speed=top_speed, damping=damping, boundary=boundary)
    runner.step(4000)
    assert abs(heights(runner)).max() < 4


def test_caustics_brighten_under_a_crest_and_keep_the_total_light(launch):
    y, x = np.mgrid[:256, :256] - 127.5
    crest = 1.2 * np.exp(-(x**2 + y**2) / 400)
    lit, even = (
        launch("wave", at_rest(crest), caustics=caustics, foam=0, floor=400)
        .draw((256, 256))
        .pixels(linear=True)[..., 1]
        for caustics in (1, 0)
    )
    assert lit[124:132, 124:132].mean() > 1.8 * even[124:132, 124:132].mean()
    assert lit.mean() == pytest.approx(even.mean(), rel=0.01)

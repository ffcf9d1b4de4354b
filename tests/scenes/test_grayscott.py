from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engine.grid_scene import Stroke
from scenes.grayscott.reference import evolve


def noise(shape):
    random = np.random.default_rng(0)
    return {"u": random.uniform(0.3, 1, shape), "v": random.uniform(0, 0.4, shape)}


def planes(runner):
    state = runner.scene.state()
    return np.array([state["u"], state["v"]])


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (3, 5), (5, 6), (4, 8), (37, 130), (211, 253)])
def test_matches_numpy_at_any_size_and_step_count(launch, shape):
    runner = launch("grayscott", noise(shape))
    expected = planes(runner)
    for steps in (1, 3, 12, 37):
        runner.step(steps)
        expected = evolve(*expected, runner.params, steps)
        np.testing.assert_allclose(planes(runner), expected, atol=1e-5, rtol=0)


def test_the_uniform_state_is_where_the_mathematics_puts_it(launch):
    start = {"u": np.full((9, 9), 0.35), "v": np.full((9, 9), 0.27)}
    runner = launch("grayscott", start, feed=0.04, kill=0.055)
    runner.step(2000)
    u, v = planes(runner)
    np.testing.assert_allclose(u, 0.343875, atol=5e-6)
    np.testing.assert_allclose(v, 0.276263, atol=5e-6)


@pytest.mark.parametrize(("plane", "rate"), [(0, 0.2), (1, 0.1)])
def test_diffusion_scales_a_mode(launch, plane, rate):
    k = 2 * np.pi / 16
    mode = np.tile(np.sin(k * np.arange(48)), (5, 1))
    scale = 1 if plane == 0 else 1e-4  # so little v that nothing reacts
    start = np.zeros((2, *mode.shape))
    start[plane] = scale * (0.5 + 0.25 * mode)
    runner = launch("grayscott", {"u": start[0], "v": start[1]}, feed=0, kill=0)
    runner.step(25)
    factor = (1 - 4 * rate * np.sin(k / 2) ** 2) ** 25
    np.testing.assert_allclose(planes(runner)[plane] / scale, 0.5 + 0.25 * factor * mode, atol=1e-5)


def test_a_step_too_long_to_be_stable_is_taken_in_parts(launch):
    runner = launch("grayscott", noise((20, 30)), du=0.6, dv=0.3, dt=2)
    parts, before = runner.scene.substeps(), planes(runner)
    runner.step(10)
    expected = evolve(*before, replace(runner.params, dt=2 / parts), 10 * parts)
    assert parts > 1
    np.testing.assert_allclose(planes(runner), expected, atol=1e-5)


def test_no_corner_of_the_sliders_blows_up(launch, demos):
    declared = demos["grayscott"].Params.declared()
    names = ("feed", "kill", "du", "dv", "dt")
    for corner in product(*(declared[name].limits for name in names)):
        runner = launch("grayscott", noise((16, 16)), **dict(zip(names, corner, strict=True)))
        runner.step(60)
        u, v = planes(runner)
        assert 0 <= u.min() <= u.max() <= 1.0001, corner
        # All of v was once u, of which the feed supplies at most this much.
        assert v.min() >= 0, corner
        assert v.mean() <= 1.4 + 60 * runner.params.dt * runner.params.feed, corner


@pytest.mark.parametrize("preset", ["coral", "fingerprint", "spots", "stripes"])
def test_each_preset_grows_from_the_centre_into_a_pattern(launch, demos, preset):
    runner = launch("grayscott", grid=96, **demos["grayscott"].preset(preset))
    seeded = np.argwhere(planes(runner)[1])
    assert abs(seeded - 47.5).max() < 12
    runner.run(5000)
    v = planes(runner)[1]
    assert 0.15 < (v > 0.2).mean() < 0.7
    assert v.std() > 0.07


def test_the_brush_seeds_across_the_seam_and_erases(launch):
    runner = launch("grayscott", {"u": np.ones((40, 50)), "v": np.zeros((40, 50))}, brush=6)
    runner.scene.stroke(Stroke((45, 20), (55, 20)))
    assert np.flatnonzero(planes(runner)[1, 20]).tolist() == [*range(8), *range(42, 50)]
    runner.scene.stroke(Stroke((45, 20), (55, 20), shift=True))
    assert not planes(runner)[1].any()


def test_the_atlas_has_the_charts_feed_and_kill_at_each_cell(launch, demos):
    chart = demos["grayscott"].chart
    runner = launch("grayscott", noise((40, 40)), atlas=True)
    along = (np.arange(40) + 0.5) / 40
    kill = np.interp(along, (0, 1), chart.x_limits)[None, :]
    feed = np.interp(along, (0, 1), chart.y_limits[::-1])[:, None]
    parts = runner.scene.substeps()
    local = replace(runner.params, feed=feed, kill=kill, dt=1 / parts)
    expected = evolve(*planes(runner), local, 20 * parts)
    runner.step(20)
    np.testing.assert_allclose(planes(runner), expected, atol=1e-5)

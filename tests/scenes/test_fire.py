import numpy as np
import pytest

from engine.commands import bench
from engine.errors import UserError
from engine.opening import open_state
from engine.runner import Runner
from engine.scene import Pointer
from scenes.fire import Fire, cycle, reference

SIZE = 96, 96
STILL = {"drag": 0, "draught": 0, "turbulence": 0, "cooling": 0}
BARE_FLAME = {"scenery": False, "sparks": 0, "bloom": 0}


@pytest.fixture
def many(device):
    return 300_001 if device.is_software else (1 << 22) + 1


def cloud(count, seed=0):
    random = np.random.default_rng(seed)
    return {
        "position": random.uniform([-0.3, 0.1, -0.3], [0.3, 0.8, 0.3], (count, 3)),
        "temperature": random.uniform(0.5, 1, count),
    }


def after(runner, steps):
    runner.run(steps)
    return runner.scene.state()


def light(runner, size=SIZE):
    return runner.draw(size).pixels(linear=True).astype(float)


def gas_light(runner, size=SIZE):
    """Without the night sky, which is all that a corner shows."""
    picture = light(runner, size)
    return picture - picture[0, 0]


def assert_same(state, other):
    for name in state:
        np.testing.assert_array_equal(state[name], other[name], name)


def test_with_no_air_and_no_cooling_the_step_is_ballistic(launch):
    start = cloud(100) | {"velocity": np.random.default_rng(1).uniform(-1, 1, (100, 3))}
    n, dt = 50, 0.01
    end = after(launch("fire", start, buoyancy=3, dt=dt, **STILL), n)
    acceleration = np.outer(3 * start["temperature"], [0, 1, 0])
    expected = start["position"] + n * dt * start["velocity"]
    expected += acceleration * dt**2 * n * (n + 1) / 2
    np.testing.assert_allclose(end["position"], expected, atol=1e-5)


@pytest.mark.parametrize("source", Fire.presets)
def test_steps_match_numpy(launch, source):
    runner = launch("fire", seed=3, source=source, particles=1501, wind=-0.7, sparks=20)
    start = runner.scene.state()
    expected = reference.evolve(start, np.arange(1501), runner.params, 10, seed=3)
    end = after(runner, 10)
    assert (end["age"] < start["age"]).sum() > 100
    for name in reference.NAMES:
        np.testing.assert_allclose(end[name], expected[name], atol=5e-4, err_msg=name)


def test_a_particle_is_born_hot_at_the_base_rises_cools_and_is_born_again(launch):
    runner = launch("fire", particles=500, sparks=0, lifetime=1.2, dt=0.02)
    states = [after(runner, 1) for _ in range(120)]
    age, heat, place = (
        np.array([state[name] for state in states]) for name in ("age", "temperature", "position")
    )
    is_born = np.diff(age, axis=0, prepend=age[:1]) < 0
    assert set(is_born[1:61].sum(axis=0)) == {1}
    assert heat[is_born].min() > 0.85
    assert place[is_born][:, 1].max() < 0.15
    assert (np.diff(heat, axis=0)[~is_born[1:]] < 0).all()
    assert np.median(heat[:-1][is_born[1:]]) < 0.1
    assert np.median(place[:-1][is_born[1:]][:, 1]) > 0.8


def test_it_opens_already_burning_and_births_never_pulse(launch):
    runner = launch("fire", particles=8000, sparks=0)
    share = runner.params.dt / runner.params.lifetime
    states = [after(runner, steps) for steps in (0, *[7] * 40)]
    for state in states:
        assert (state["age"] < share).sum() == pytest.approx(8000 * share, rel=0.08)
    heights = [state["position"][:, 1].mean() for state in states]
    assert heights[0] == pytest.approx(np.mean(heights), rel=0.2)


def test_kindling_gives_what_steps_would_have(launch):
    kindled = launch("fire", particles=2000, sparks=0, lifetime=0.5)
    state = kindled.scene.state()
    earlier = state | {"clock": np.array(cycle.PERIOD - 0.5)}
    stepped = after(launch("fire", earlier, lifetime=0.5), 30)
    assert np.median(abs(stepped["position"] - state["position"])) < 2e-4


@pytest.mark.parametrize("hottest", [1, 2000])
def test_the_hot_particles_of_a_bare_file_rise_and_cool_then_join_the_fire(launch, hottest):
    start = cloud(1000)
    start["temperature"] *= hottest
    start["temperature"][:100] = 0
    runner = launch("fire", start, turbulence=0)
    assert runner.params.particles == 1000
    np.testing.assert_array_equal(after(runner, 0)["position"], np.float32(start["position"]))
    end = after(runner, 30)
    rise = (end["position"] - start["position"])[:, 1]
    assert rise[100:].min() > 0.05
    assert abs(rise[:100]).max() < 1e-6
    assert (end["temperature"][100:] < 0.6 * start["temperature"][100:]).all()
    ages = after(runner, 150)["age"]
    assert np.histogram(ages, 10, (0, 1))[0] == pytest.approx(100, abs=4)


def test_grouping_and_saving_change_nothing_and_a_seed_does(launch, demos, device, tmp_path):
    settings = {"particles": 3001, "wind": 0.5, "scenery": False}
    whole, parts = (launch("fire", seed=2**40 + 1, **settings) for _ in range(2))
    whole.step(90)
    for count in (1, 30, 9):
        parts.step(count)
    parts.save_state(tmp_path / "a.npz")
    resumed = Runner(Fire, device, start=open_state(tmp_path / "a.npz", demos)[1])
    assert_same(after(resumed, 50), whole.scene.state())
    np.testing.assert_array_equal(light(resumed), light(whole))
    other = after(launch("fire", seed=2, **settings), 90)
    assert abs(other["position"] - whole.scene.state()["position"]).mean() > 0.05


@pytest.mark.parametrize("temperature", [0, 0.335, 1, 1500])
@pytest.mark.parametrize(("count", "index"), [(1, 0), (1001, 0), (1001, 517), (70_001, 70_000)])
def test_every_particle_adds_to_the_picture(launch, count, index, temperature):
    start = {"position": np.tile([-0.5, 0.5, 0], (count, 1)), "temperature": np.ones(count)}
    start["position"][index, 0], start["temperature"][index] = 0.5, temperature
    picture = gas_light(launch("fire", start, bloom=0)).sum(axis=2)
    row, column = np.unravel_index(picture[:, 48:].argmax(), (96, 48))
    assert picture[:, 48:].max() > 0
    assert (row, column) == pytest.approx((48, 27), abs=3)


def test_the_camera_backs_off_to_show_a_whole_file(launch):
    corners = 40.0 * np.array(list(np.ndindex(2, 2, 2))) - 25
    alone = [
        gas_light(launch("fire", {"position": corners, "temperature": hot}, bloom=0)).sum()
        for hot in (np.zeros(8), *np.eye(8))
    ]
    assert min(alone[1:]) > 2 * alone[0]


def test_brightness_depends_on_neither_count_nor_size(launch, many):
    means = [
        gas_light(launch("fire", particles=count, fov=60, **BARE_FLAME), (side, side)).mean((0, 1))
        for count, side in [(65_536, 100), (65_536, 431), (3000, 100), (many, 100)]
    ]
    assert means[0].min() > 1e-3
    np.testing.assert_allclose(means[1:], [means[0]] * 3, rtol=0.03)


@pytest.mark.parametrize("along", [0.5, 1])
def test_a_particle_of_a_burning_fire_adds_to_the_picture_too(launch, many, along):
    state, index = dict(launch("fire", particles=many).scene.state()), int(along * (many - 1))
    state["temperature"][index], state["age"][index] = 1, 0.2
    state["position"][index] = 0, 0.5, 0
    before = light(launch("fire", state, bloom=0))
    state["position"][index, 0] = 0.75
    gained = (light(launch("fire", state, bloom=0)) - before)[..., 0]
    assert gained[40:56, 80:].max() > 700 / many


@pytest.mark.parametrize("count", [20_000, 65_536, 1_000_003])
def test_a_cell_of_the_lattice_joins_near_neighbours(count):
    ages, strides = cycle.first_ages(count, seed=5), cycle.cell_strides(count, tallness=0.4)
    for stride in strides:
        older = (ages[stride:] - ages[:-stride] + 0.5) % 1 - 0.5
        assert np.hypot(stride / count, 0.4 * older).max() < 1.5 * np.sqrt(0.4 / count)


def test_few_particles_draw_the_sheets_that_many_do_and_not_dots(launch):
    few, many = (
        gas_light(launch("fire", particles=count, **BARE_FLAME), (240, 240))[..., 0]
        for count in (20_000, 200_000)
    )
    assert abs(few - many).sum() < 0.15 * many.sum()


def test_cooling_gas_turns_from_yellow_white_to_red_and_then_to_smoke(launch):
    def colour(temperature):
        one = {"position": np.array([[0, 1.0, 0]]), "temperature": np.array([temperature])}
        return gas_light(launch("fire", one, bloom=0)).sum((0, 1))

    *flames, smoke = colours = np.array([colour(each) for each in (1, 0.8, 0.6, 0.45, 0.1)])
    greens = [green / red for red, green, _ in flames]
    assert (np.diff(colours[:, 0]) < 0).all()
    assert greens == sorted(greens, reverse=True)
    assert greens[0] > 0.5 > 0.15 > greens[-1]
    assert smoke[2] / smoke[0] > 0.2


def test_the_scenery_hides_what_is_behind_it_and_is_lit_by_the_flame(launch):
    def candle(place, temperature=1.0):
        one = {"position": np.array([place]), "temperature": np.array([temperature])}
        return light(launch("fire", one, source="candle", scenery=True, bloom=0))

    behind, also_behind, above = (candle([0, height, -0.5]) for height in (0.2, 0.1, 1.1))
    unlit = candle([0, 0.2, -0.5], temperature=0)
    np.testing.assert_array_equal(behind, also_behind)
    assert (above - behind).max() > 1
    assert behind[-5, :, 0].mean() > 5 * unlit[-5, :, 0].mean()


def test_the_ground_flickers_and_the_kept_scenery_follows_the_camera(launch):
    runner = launch("fire", particles=5000)
    ground = []
    for _ in range(8):
        runner.run(10)
        ground.append(light(runner)[-4:, :20, 0].mean())
    assert 0.03 < np.std(ground) / np.mean(ground) < 0.4
    runner.update({"position": (2, 1, 0)})
    runner.draw(SIZE, is_preview=True)
    fresh = launch("fire", particles=5000, position=(2, 1, 0))
    fresh.run(80)
    np.testing.assert_array_equal(light(runner), light(fresh))


def test_sparks_are_streaks(launch):
    start = {"position": np.tile([0, 0.5, 0], (64, 1)), "temperature": np.eye(64)[0]}
    start["velocity"] = np.tile([8, 0, 0], (64, 1))
    picture = gas_light(launch("fire", start, sparks=1, smoke=0, bloom=0), (200, 200))[..., 0]
    is_bright = picture > 0.2 * picture.max()
    assert is_bright.any(axis=0).sum() > 4 * is_bright.any(axis=1).sum()


def drift(runner):
    return after(runner, 40)["position"][:, 0].mean()


def test_space_toggles_a_wind_that_bends_the_flames(launch):
    runner, (action,) = launch("fire", particles=2000), Fire.actions
    assert (action.key, runner.params.wind) == ("Space", 0)
    assert abs(drift(runner)) < 0.1
    runner.update(action.run(runner.scene))
    assert drift(runner) > 0.2
    runner.update({"wind": -2})
    for expected in (0, -2):
        runner.update(action.run(runner.scene))
        assert runner.params.wind == expected


@pytest.mark.parametrize(
    ("pointer", "direction"),
    [
        (Pointer((48, 48), SIZE, moved=(2, 0)), 1),
        (Pointer((56, 48), SIZE, held=frozenset({"right"})), -1),
        (Pointer((48, 48), SIZE, moved=(2, 0), held=frozenset({"left"})), 0),
        (Pointer((48, 48), SIZE), 0),
    ],
)
def test_the_pointer_fans_and_blows_but_not_while_it_orbits(launch, pointer, direction):
    calm, blown = (launch("fire", particles=2000) for _ in range(2))
    for _ in range(10):
        blown.scene.point(pointer)
    assert np.sign(round(drift(blown) - drift(calm), 1)) == direction


def test_each_parameter_is_safe_at_both_ends(launch):
    for name, declared in Fire.Params.declared().items():
        for end in declared.limits or ():
            if (name, end) == ("particles", declared.limits[1]):
                continue
            value = (end,) * 3 if isinstance(declared.default, tuple) else end
            runner = launch("fire", **{"particles": 300, name: value})
            assert all(np.isfinite(each).all() for each in after(runner, 80).values()), name
            assert np.isfinite(light(runner, (16, 16))).all(), name


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": np.zeros((5, 2))}, "'position' must have shape"),
        ({"position": np.full((5, 3), np.nan)}, "'position' must hold finite"),
        ({"temperature": np.zeros(4)}, "'temperature' must have shape"),
        ({"temperature": np.full(5, -1)}, "'temperature' must hold finite"),
        ({"age": np.full(5, 3)}, "'age' must hold finite"),
    ],
)
def test_a_bad_state_is_refused_by_name(launch, change, cause):
    with pytest.raises(UserError, match=cause):
        launch("fire", cloud(5) | change)


def test_the_benchmark_times_the_fire_that_the_window_shows(launch):
    workload, count = Fire.workloads()[0], 20_000
    timed = launch("fire", workload.arrays(np.random.default_rng(0), count), **BARE_FLAME)
    shown = launch("fire", particles=count, **BARE_FLAME)
    for runner in (timed, shown):
        runner.run(workload.checked_steps + workload.lead_in)
    np.testing.assert_array_equal(light(timed), light(shown))


def test_the_benchmark_notices_one_step_too_many(device, monkeypatch):
    step = Fire.step
    monkeypatch.setattr(Fire, "step", lambda scene, count: step(scene, count + (not scene.steps)))
    with pytest.raises(SystemExit, match="wrong answer"):
        bench.measure(Fire, Fire.workloads()[1], device)

import numpy as np
import pytest

from scenes.mpm import materials, reference
from scenes.mpm.matter import Material, Matter


def blob(count=1500, centre=(0.5, 0.5, 0.5), radius=0.1, material=0, seed=0):
    random = np.random.default_rng(seed)
    way = random.normal(size=(count, 3))
    way *= np.cbrt(random.random((count, 1))) / np.linalg.norm(way, axis=1, keepdims=True)
    return {
        "position": (centre + radius * way).astype(np.float32),
        "velocity": np.zeros((count, 3), np.float32),
        "material": np.broadcast_to(material, count),
    }


def after(runner, steps):
    runner.run(steps)
    return {name: array.astype(float) for name, array in runner.scene.state().items()}


def masses(state):
    return np.array(materials.DENSITIES)[state["material"].astype(int)][:, None]


def angular_momentum(state, grid):
    """APIC keeps this sum, of which a part is each particle's own spin."""
    affine = state["affine"]
    spins = (affine - affine.mT)[:, [2, 0, 1], [1, 2, 0]] / (4 * grid**2)
    return (masses(state) * (np.cross(state["position"] - 0.5, state["velocity"]) + spins)).sum(0)


@pytest.mark.parametrize("grid", [17, 32])
@pytest.mark.parametrize("material", [*Material, "all"])
def test_steps_match_numpy(launch, material, grid):
    random = np.random.default_rng(grid)
    kinds = random.integers(0, 4, 1200) if material == "all" else material
    arrays = blob(1200, (0.2, 0.2, 0.8), 0.17, kinds)  # it reaches into three walls
    arrays["velocity"] = 2 * np.sin(15 * arrays["position"][:, [2, 0, 1]] + 9 * arrays["position"])
    arrays["affine"] = random.normal(0, 5, (1200, 3, 3))
    arrays["deformation"] = np.eye(3) + random.normal(0, 0.03, (1200, 3, 3))
    runner = launch("mpm", arrays, grid=grid, cohesion=0.02)
    state = after(runner, 12)
    expected = reference.evolve(Matter.of(arrays, grid), runner.params, 12)
    for name, tolerance in {
        "position": 1e-6, "velocity": 2e-4, "affine": 1e-2, "volume": 3e-5, "deformation": 3e-5
    }.items():  # fmt: skip
        if name in state:
            solid = state["material"] > 0 if name == "deformation" else slice(None)
            assert state[name][solid] == pytest.approx(
                getattr(expected, name)[solid], abs=tolerance
            )


def test_particles_that_stray_far_between_sorts_match_numpy(launch):
    arrays = blob(300, (0.25, 0.3, 0.7))
    arrays["velocity"] += [45, 30, -40]
    runner = launch("mpm", arrays, grid=40)
    expected = reference.evolve(Matter.of(arrays, 40), runner.params, 70)
    assert after(runner, 70)["position"] == pytest.approx(expected.position, abs=1e-4)


@pytest.mark.parametrize("count", [1, 300])
def test_free_fall(launch, count):
    arrays = blob(count, radius=0.04)
    state = after(launch("mpm", arrays, dt=8e-5, gravity=9.8), 1000)
    assert state["velocity"].mean(0) == pytest.approx([0, -0.784, 0], abs=2e-4)
    drop = arrays["position"] - state["position"]
    assert drop.mean(0) == pytest.approx([0, 0.031391, 0], abs=1e-5)


@pytest.mark.parametrize("material", Material)
def test_a_spinning_blob_keeps_its_momentum_and_its_spin(launch, material):
    arrays = blob(material=material)
    arrays["velocity"] = np.cross([3, 10, -2], arrays["position"] - 0.5) + np.array([0.2, 0, -0.1])
    runner = launch("mpm", arrays, gravity=0, grid=32)
    start, end = after(runner, 0), after(runner, 100)
    assert end["velocity"].mean(0) == pytest.approx(start["velocity"].mean(0), abs=1e-5)
    assert angular_momentum(end, 32) == pytest.approx(angular_momentum(start, 32), rel=1e-3)


@pytest.mark.parametrize("count", [1, 1031, 20_000])
def test_the_grid_gets_all_the_mass_and_momentum(launch, device, count):
    random = np.random.default_rng(count)
    arrays = {
        "position": random.random((count, 3)).round(1 if count == 1031 else 7),  # faces too
        "velocity": random.normal(1, 2, (count, 3)),
        "material": random.integers(0, 4, count),
    }
    runner = launch("mpm", arrays, grid=21)
    grid, found = runner.scene.solver._grid, []

    def look(kernel):
        if kernel == "update_nodes":
            found.append(grid["sums"].read(np.int32).reshape(-1, 4).sum(0) / grid["momentum_unit"])

    device.on_launch = look
    try:
        runner.step(1)
    finally:
        device.on_launch = None
    assert found[0][3] / 4 == pytest.approx(masses(arrays).sum(), rel=1e-5)
    assert found[0][:3] == pytest.approx((masses(arrays) * arrays["velocity"]).sum(0), rel=1e-4)
    assert not grid["sums"].read(np.int32).any()


def test_a_crowd_in_one_cell_overflows_nothing(launch):
    arrays = {
        "position": np.full((30_000, 3), 0.5),
        "velocity": np.tile([60, -5, 0.5], (30_000, 1)),
    }
    state = after(launch("mpm", arrays, gravity=0), 2)
    assert state["velocity"] == pytest.approx(arrays["velocity"], abs=0.1)


def test_a_tank_of_water_rings_at_the_speed_of_sound_about_the_pressure_of_its_depth(launch):
    """It is filled to where the walls hold it still, so that nothing flows sideways."""
    cells = 1.5 + (np.indices((13, 20, 13)).reshape(3, -1).T + 0.5) * [1, 0.5, 1]
    arrays = {"position": cells / 16, "velocity": np.zeros_like(cells)}
    runner = launch("mpm", arrays, grid=16, dt=1e-3, gravity=2)
    period = 4 * (9.5 / 16) / 400**0.5  # a quarter of a wave, from the floor's nodes to the top
    states = [after(runner, 5) for _ in range(round(2 * period / 5e-3))]
    pressures = 400 * (1 - np.array([state["volume"] for state in states]))
    clear = cells[:, 1] > 4
    slope = np.polyfit(cells[clear, 1] / 16, pressures.mean(0)[clear], 1)[0]
    assert slope == pytest.approx(-2, rel=0.05)
    lowest_at = 5e-3 * (11 + pressures.mean(1)[10:35].argmin())
    assert lowest_at == pytest.approx(period, rel=0.05)


def landed(launch, material, **settings):
    """A ball thrown at the floor: its height and width later, over those it had."""
    arrays = blob(700, (0.5, 0.3, 0.5), 0.16, material)
    arrays["velocity"] += [0, -1.5, 0]
    runner = launch("mpm", arrays, grid=24, friction=1, **settings)
    spread = after(runner, round(0.3 / runner.scene.time_step[0]))["position"].std(0)
    return (spread / arrays["position"].std(0))[1::-1]


def test_jelly_springs_back_snow_stays_squashed_and_sand_piles_by_its_friction(launch):
    assert landed(launch, Material.JELLY, jelly_stiffness=200) == pytest.approx([1, 1], abs=0.1)
    height, width = landed(launch, Material.SNOW, snow_stiffness=40)
    assert height < 0.9
    assert width < 1.2
    rough, smooth = (landed(launch, Material.SAND, sand_angle=each)[0] for each in (45, 10))
    assert 0.8 > rough > 1.5 * smooth


def test_jelly_turned_inside_out_pushes_back(launch):
    arrays = blob(1, material=Material.JELLY) | {"deformation": np.diag([1, 1.1, -0.5])[None]}
    state = after(launch("mpm", arrays), 1)
    assert np.linalg.det(state["deformation"][0]) > 0


def test_friction_slows_a_sliding_block_by_coulombs_law(launch):
    cells = np.indices((10, 4, 10)).reshape(3, -1).T
    arrays = {
        "position": ((cells + 0.5) / 2 + [5, 2.5, 9]) / 24,
        "velocity": np.tile([1.5, 0, 0], (len(cells), 1)),
        "material": np.full(len(cells), Material.JELLY),
    }
    runner = launch("mpm", arrays, grid=24, friction=0.3, dt=4e-4)
    early, late = after(runner, 200), after(runner, 400)
    slowing = (early["velocity"] - late["velocity"]).mean(0)
    assert slowing[0] == pytest.approx(0.3 * (9.8 * 0.16 - slowing[1]), rel=0.05)


@pytest.mark.parametrize(
    ("tilt", "way"),
    [((90, 0), (1, 0, 0)), ((0, -30), (0, -(0.75**0.5), -0.5)), ((180, 0), (0, 1, 0))],
)
def test_gravity_tilts(launch, tilt, way):
    state = after(launch("mpm", blob(50), tilt=tilt, gravity=5), 25)
    assert state["velocity"].mean(0) == pytest.approx(5 * 25 * 8e-5 * np.array(way), abs=2e-5)


def test_water_goes_around_the_obstacle_and_leaves_one_put_onto_it(launch):
    arrays = blob(800, (0.5, 0.55, 0.5), 0.14)
    arrays["velocity"] += [0, -2, 0]
    runner = launch("mpm", arrays, grid=32, obstacle=(0.5, 0.4, 0.5), obstacle_radius=0.15, dt=5e-4)

    def nearest(steps):
        return np.linalg.norm(after(runner, steps)["position"] - (0.5, 0.4, 0.5), axis=1).min()

    assert nearest(0) < 0.05
    assert min(nearest(150), nearest(50), nearest(50)) > 0.15 - 2 / 32

"""The leapfrog, the presets, and states."""

import numpy as np
import pytest

from engine.commands import bench
from engine.errors import UserError
from engine.opening import open_state
from engine.runner import Runner
from scenes.nbody import NBody, library, reference
from scenes.nbody.bodies import Population

SOLVERS = "direct", "tree"


def binary(length=1.0, mass=1.0, gravity=1.0):
    speed = np.sqrt(gravity * mass / (2 * length))
    return {
        "position": np.outer((1, -1), (length / 2, 0, 0)),
        "velocity": np.outer((1, -1), (0, speed, 0)),
        "mass": np.full(2, mass),
    }


def swarm(count):
    random = np.random.default_rng(0)
    position, velocity = random.standard_normal((2, count, 3), np.float32)
    mass = random.random(count, np.float32) / count
    return {"position": position, "velocity": 0.15 * velocity + 0.05, "mass": mass}


def totals(runner):
    return runner.scene.system.totals(runner.scene.shader)


@pytest.mark.parametrize("solver", SOLVERS)
def test_steps_match_numpy_and_keep_the_order(launch, solver):
    before = swarm(301)
    runner = launch("nbody", before, solver=solver, gravity=2, softening=0.1, dt=0.02)
    for name, array in before.items():
        np.testing.assert_array_equal(runner.scene.state()[name], array)
    runner.run(10)
    after, tolerance = runner.scene.state(), 1e-5 if solver == "direct" else 5e-4
    position, velocity = reference.evolve(before, runner.params, 10)
    np.testing.assert_allclose(after["position"], position, atol=tolerance)
    np.testing.assert_allclose(after["velocity"], velocity, atol=tolerance)


@pytest.mark.parametrize(("length", "mass", "gravity"), [(1, 1, 1), (1e11, 1e30, 6.674e-11)])
def test_the_binary_has_keplers_period(launch, length, mass, gravity):
    period = 4.442883 * np.sqrt(length**3 / (gravity * mass))
    before = binary(length, mass, gravity)
    runner = launch("nbody", before, gravity=gravity, softening=0, dt=period / 1000)
    for sign in -1, 1:
        runner.run(500)
        for name in "position", "velocity":
            miss = runner.scene.state()[name] - sign * before[name]
            assert abs(miss).max() < 2e-4 * abs(before[name]).max()


@pytest.mark.parametrize("solver", SOLVERS)
def test_momentum_is_kept_and_energy_is_bounded(launch, solver):
    before = swarm(400)
    runner = launch("nbody", before, solver=solver, gravity=1, softening=0.1, dt=0.05)
    first, mass = totals(runner), before["mass"].astype(float)
    np.testing.assert_allclose(first.momentum, mass @ before["velocity"], rtol=1e-5)
    assert first.kinetic == pytest.approx(mass @ (before["velocity"] ** 2).sum(axis=1) / 2, 1e-5)
    for _ in range(6):
        runner.scene.readouts()
        runner.run(20)
    runner.scene.readouts()
    energy, momentum = runner.scene.plots().values()
    assert len(energy) == 7
    assert energy[-1] == pytest.approx(totals(runner).energy / abs(first.energy) + 1, abs=1e-9)
    assert 0 < abs(energy).max() < 1e-3
    assert 0 < momentum.max() < 1e-6


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("count", "mass"), [(1, 5), (50, 0), (100, 1)])
def test_a_lone_or_massless_or_wholly_coincident_system_coasts(launch, solver, count, mass):
    position = np.ones((count, 3)) if mass else swarm(count)["position"]
    arrays = {"position": position, "velocity": np.ones((count, 3)), "mass": np.full(count, mass)}
    runner = launch("nbody", arrays, solver=solver, softening=0, dt=0.25)
    runner.run(4)
    np.testing.assert_allclose(runner.scene.state()["position"], position + 1, atol=1e-6)
    assert np.isfinite(totals(runner).energy)
    assert np.isfinite(runner.draw((64, 36)).pixels(linear=True)).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_absurd_settings_stay_finite(launch, solver):
    runner = launch("nbody", swarm(200), solver=solver, gravity=1e30, softening=0, dt=1e30)
    runner.run(5)
    assert all(np.isfinite(array).all() for array in runner.scene.state().values())


@pytest.mark.parametrize("solver", SOLVERS)
def test_runs_repeat_and_resume_exactly(launch, device, demos, tmp_path, solver):
    whole, pieces = (launch("nbody", bodies=1500, solver=solver, trail=5) for _ in range(2))
    whole.step(9)
    for count in 1, 3:
        pieces.step(count)
        pieces.scene.readouts()
    pieces.save_state(tmp_path / "state.npz")
    resumed = Runner(NBody, device, start=open_state(tmp_path / "state.npz", demos)[1])
    resumed.step(5)
    np.testing.assert_equal(dict(resumed.scene.state()), dict(whole.scene.state()))
    np.testing.assert_array_equal(*(each.draw((96, 54)).pixels() for each in (resumed, whole)))


def test_the_figure_eight_closes_and_its_bodies_follow_each_other(launch):
    runner = launch("nbody", system="figure-eight", dt=6.32591398 / 1200)
    before = runner.scene.state()["position"]
    for third in range(1, 7):
        runner.run(400)
        position = runner.scene.state()["position"]
        np.testing.assert_allclose(position, np.roll(before, third, axis=0), atol=2e-3)


@pytest.mark.parametrize("build", [library.plummer, library.galaxy])
@pytest.mark.parametrize("softening", [0.03, 0.2])
def test_each_population_starts_in_virial_balance_along_each_axis(build, softening):
    bodies = build(np.random.default_rng(0), 20_000, softening)
    for population in np.unique(bodies.population):
        members = np.flatnonzero(bodies.population == population)[:1500]
        pull = reference.field(bodies.position, bodies.mass, softening, members)[:, :3]
        virial = -(bodies.position[members] * pull).sum(axis=0)
        np.testing.assert_allclose((bodies.velocity[members] ** 2).sum(axis=0), virial, rtol=0.2)


@pytest.mark.parametrize(("system", "time"), [("plummer", 30), ("galaxy", 24)])
def test_presets_keep_their_shape_for_several_orbits(launch, device, system, time):
    """An orbit at the median radius takes about 12 in the sphere, and 9 in the disc."""
    # So few bodies as software can take would scatter each other, unless they were softer.
    size = {"bodies": 2500, "softening": 0.3} if device.is_software else {"bodies": 30_000}
    runner = launch("nbody", system=system, dt=0.06, **size)

    def radii():
        state = runner.scene.state()
        shining = state["position"][state["population"] != Population.HALO]
        distances = np.linalg.norm(shining - np.median(shining, axis=0), axis=1)
        return np.quantile(distances, (0.25, 0.5, 0.75))

    before = radii()
    for _ in range(4):
        runner.run(round(time / 4 / 0.06))
        np.testing.assert_allclose(radii(), before, rtol=0.15)


@pytest.mark.parametrize("system", library.RECIPES)
@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_presets_take_any_count(launch, system, count):
    runner = launch("nbody", system=system, bodies=count)
    runner.run(2)
    position = runner.scene.state()["position"]
    assert len(position) == (3 if system == "figure-eight" else count)
    assert np.isfinite(position).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mass": np.array([1, -1])}, "'mass' must hold finite values from 0"),
        ({"mass": np.ones(3)}, "'mass' must have shape"),
        ({"position": np.ones((2, 2))}, "'position' must have shape"),
        ({"velocity": np.full((2, 3), np.nan)}, "'velocity' must hold finite"),
        ({"trails": np.ones((1, 5, 4))}, "'trails' must have shape"),
    ],
)
def test_a_bad_state_is_refused(launch, change, cause):
    with pytest.raises(UserError, match=cause):
        launch("nbody", binary() | change)


def test_a_file_in_si_units_gets_its_gravity_and_a_step_that_suits_it(launch):
    runner = launch("nbody", binary(1.5e11, 2e30, 6.6743e-11))
    assert runner.params.gravity == 6.6743e-11
    assert "m, kg and s" in runner.start.warnings[0]
    runner.run(1000)
    gap = np.diff(runner.scene.state()["position"], axis=0)
    assert np.linalg.norm(gap) == pytest.approx(1.5e11, rel=1e-3)
    assert abs(gap[0, 1]) > 1e10


@pytest.mark.parametrize("eccentricity", [0, 0.9, 0.95])
def test_a_files_own_step_carries_a_binary_through_pericentre(launch, eccentricity):
    before = binary()
    before["velocity"] *= np.sqrt(1 - eccentricity)
    runner = launch("nbody", before)
    runner.run(round(4.442883 / (1 + eccentricity) ** 1.5 / runner.params.dt))
    np.testing.assert_allclose(runner.scene.state()["position"], before["position"], atol=5e-3)
    assert not runner.scene.doubts()


def test_a_step_too_long_for_a_close_pass_is_reported(cli):
    np.savez("in.npz", **binary() | {"velocity": 0.2 * binary()["velocity"]})
    command = "render", "in.npz", "--steps", 300, "--state-out", "out.npz"
    assert "energy changed" in cli(*command, "--set", "dt=0.007")[2]
    assert not cli(*command)[2]


def test_a_sun_keeps_a_hundred_planets_on_their_circles(launch):
    radius, angle = np.geomspace(0.4, 30, 100), 2.4 * np.arange(100)
    outward = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    arrays = {
        "position": np.vstack([(0, 0, 0), outward * radius[:, None]]),
        "velocity": np.vstack([(0, 0, 0), np.cross((0, 0, 1), outward) / radius[:, None] ** 0.5]),
        "mass": np.array([1, *[1e-9] * 100]),
    }
    runner = launch("nbody", arrays)
    runner.run(round(0.8 / runner.params.dt))  # half of the innermost orbit
    after = np.linalg.norm(runner.scene.state()["position"][1:], axis=1)
    np.testing.assert_allclose(after, radius, rtol=1e-3)


def test_a_system_far_from_the_origin_brings_a_warning(launch):
    arrays = binary()
    assert not launch("nbody", arrays).start.warnings
    arrays["position"] += 1e5
    assert "centre it" in launch("nbody", arrays).start.warnings[0]


@pytest.mark.parametrize("workload", NBody.workloads(), ids=lambda each: f"{each.name}{each.count}")
def test_the_benchmarks_check_fails_on_one_step_more_or_less(launch, workload):
    before = workload.arrays(np.random.default_rng(0), workload.count // bench.SOFTWARE_SHRINK**2)
    runner, verdicts = launch("nbody", before, **workload.settings), []
    for _ in range(3):
        verdicts.append(workload.is_right(runner.params, before, runner.scene.state(), 1))
        runner.run(1)
    assert verdicts == [False, True, False]

"""The two solvers, and the kernels that build the tree."""

import numpy as np
import pytest

from scenes.nbody import library, reference, solvers
from scenes.nbody.solvers import Direct, Tree

SOLVERS = "direct", "tree"


def cloud(count, seed=0):
    """Masses over three decades, and a tenth of them 0."""
    random = np.random.default_rng(seed)
    mass = 10 ** random.uniform(-3, 0, count) * (np.arange(count) % 10 != 9)
    position = random.standard_normal((count, 3))
    return position.astype(np.float32), mass.astype(np.float32)


@pytest.fixture
def start(launch):
    def start(position, mass, solver, softening=0.01, gravity=1, **settings):
        arrays = {"position": position, "velocity": np.zeros_like(position), "mass": mass}
        physics = {"solver": solver, "softening": softening, "gravity": gravity}
        return launch("nbody", arrays, **physics, **settings)

    return start


def pulls(runner):
    """The accelerations over G, and the potential energy."""
    system = runner.scene.system
    potential = system.totals(runner.scene.shader).potential
    rows = system.resources["pulls"].read(np.float32).reshape(-1, 4).astype(float)
    return rows[:, :3] * system.mass_unit / system.length_unit**2, potential


def errors(found, expected):
    return np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)


def assert_right(runner, position, mass):
    field = reference.field(position, mass, runner.params.softening)
    found, potential = pulls(runner)
    wrong = errors(found, field[:, :3])
    is_direct = runner.params.solver == "direct"
    assert wrong.max() < (1e-4 if is_direct else 0.1)
    assert np.quantile(wrong, 0.99) < 0.01
    energy = runner.params.gravity * mass.astype(float) @ field[:, 3] / 2
    assert potential == pytest.approx(energy, rel=1e-5 if is_direct else 1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("count", [2, 3, 32, 33, 257, 1025, 2999])
@pytest.mark.parametrize("softening", [0, 0.3])
def test_pulls_and_potential_match_numpy(start, solver, count, softening):
    position, mass = cloud(count)
    assert_right(start(position, mass, solver, softening), position, mass)


@pytest.mark.parametrize("tile", [(2, 128), (4, 128), (8, 128)])
def test_direct_sums_are_right_in_every_tile_and_over_several_launches(start, monkeypatch, tile):
    monkeypatch.setattr(solvers.Tile, "suiting", lambda *_: solvers.Tile(*tile))
    monkeypatch.setattr(solvers, "_MEETINGS_AT_ONCE", 4)
    position, mass = cloud(2100)
    assert_right(start(position, mass, "direct"), position, mass)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("length", "weight", "gravity"),
    [(1e11, 1e30, 6.674e-11), (3e19, 1e41, 6.674e-11), (1e-9, 1e-20, 1)],
)
def test_any_units_give_the_same_accuracy(start, solver, length, weight, gravity):
    position, mass = cloud(700)
    position, mass = position * np.float32(length), mass.astype(float) * weight
    assert_right(start(position, mass, solver, 0, gravity), position, mass)


@pytest.mark.parametrize("solver", SOLVERS)
def test_far_outliers_spoil_nothing(start, solver):
    position, mass = cloud(1500)
    position[:3] = (1e12, 0, 0), (-1e6, 1e9, 3), (2, 2, -1e4)
    assert_right(start(position, mass, solver, 0), position, mass)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("softening", [0, 0.05])
def test_coincident_bodies_do_not_pull_each_other(start, solver, softening):
    position, mass = cloud(900)
    position[:300], position[300:400] = position[0], position[400:500]
    found = pulls(start(position, mass, solver, softening))[0]
    assert (
        np.quantile(errors(found, reference.field(position, mass, softening)[:, :3]), 0.99) < 0.01
    )


def shapes(count):
    random = np.random.default_rng(1)
    even = np.full(count, 1 / count)
    for build in library.plummer, library.galaxy:
        bodies = build(random, count, 0.01)
        yield bodies.position, bodies.mass
    yield random.random((count, 3)), even
    for thickness in 0, 0.03:
        yield random.standard_normal((count, 3)) * (1, 1, thickness), even
    yield 300 + random.standard_normal((count, 3)) + 20 * random.integers(2, size=(count, 1)), even


def test_99_in_100_of_the_trees_forces_are_within_1_percent_of_direct_ones(start, device):
    for position, mass in shapes(6001 if device.is_software else 200_001):
        runner = start(position, mass, "direct")
        exact = pulls(runner)[0]
        runner.update({"solver": "tree"})
        wrong = errors(pulls(runner)[0], exact)
        assert 1e-5 < np.quantile(wrong, 0.99) < 0.01


def test_a_smaller_opening_angle_is_more_exact(start):
    position, mass = cloud(2000)
    exact = reference.field(position, mass, 0.01)[:, :3]
    wide, narrow = (
        np.median(errors(pulls(start(position, mass, "tree", opening=angle))[0], exact))
        for angle in (1, 0.5)
    )
    assert narrow < wide / 6  # with second moments, errors go at least as the angle cubed


def test_a_walk_past_llvmpipes_loop_limit_is_not_cut_short(start, monkeypatch):
    monkeypatch.setattr(solvers, "walkers_for", lambda count: 1)
    position, mass = cloud(5000)
    runner = start(position, mass, "tree", opening=0.3)
    sample = np.arange(0, 5000, 10)
    exact = reference.field(position, mass, 0.01, sample)[:, :3]
    assert errors(pulls(runner)[0][sample], exact).max() < 0.01


def test_the_tree_holds_each_body_once_and_its_nodes_have_the_right_moments(start):
    position, mass = cloud(777)
    mass += 1e-3
    runner = start(position, mass, "tree")
    pulls(runner)
    buffers = runner.scene.system.solver._buffers
    bodies = buffers["sorted_bodies"].read(np.float32).reshape(-1, 4).astype(float)
    given = runner.scene.system.resources["bodies"].read(np.float32).reshape(-1, 4)
    assert sorted(bodies.tolist()) == sorted(given.tolist())

    nodes = buffers["nodes"].read(np.float32).reshape(-1, 16)
    runs, waiting, leaves = nodes.view(np.int32)[:, 12:15], [(0, 0, 776)], []
    while waiting:
        node, first, last = waiting.pop()
        if first == last:
            leaves.append(first)
            continue
        assert runs[node, :2].tolist() == [first, last]
        split = runs[node, 2]
        waiting += [(split + 1, split + 1, last), (split, first, split)]
        x, m = bodies[first : last + 1, :3], bodies[first : last + 1, 3]
        np.testing.assert_allclose(nodes[node, :4], [*m @ x / m.sum(), m.sum()], 1e-5, 1e-8)
        second = 3 * np.cov(x.T, aweights=m, ddof=0)
        expected = [*second.diagonal(), second.trace() / 2, *second[[0, 1, 2], [1, 2, 0]]]
        np.testing.assert_allclose(nodes[node, 4:11], expected, atol=1e-4 * second.trace())
        # A plane parts the children, which is so only if the keys are right and in order.
        left, right = x[: split + 1 - first], x[split + 1 - first :]
        if np.ptp(np.frexp(abs(x).max(axis=1))[1]) == 0:
            assert ((left.max(0) <= right.min(0)) | (right.max(0) <= left.min(0))).any()
    assert leaves == list(range(777))

    parties = buffers["parties"].read(np.int32).reshape(-1, 2)[: buffers["tally"].read(np.int32)[0]]
    assert np.diff(parties).max() < 32
    assert [i for first, last in sorted(parties.tolist()) for i in range(first, last + 1)] == leaves


def test_the_count_chooses_the_solver_unless_it_is_set(start):
    for count, setting, kind in [
        (100, "auto", Direct),
        (100, "tree", Tree),
        (99_000, "auto", Tree),
        (99_000, "direct", Direct),
    ]:
        assert isinstance(start(*cloud(count), setting).scene.system.solver, kind)

"""Iteration counts, against plain iteration in big numbers and against known values."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from engine.errors import UserError
from scenes.mandelbrot import methods, orbit, sampler
from scenes.mandelbrot.places import PLACES
from scenes.mandelbrot.reference import compared, count_at

SIZE = 64, 36
SWITCH = float(methods.FINEST_DIRECT_PIXEL) * SIZE[0]
DENDRITE = {"center_re": "0", "center_im": "1"}
VALLEY = {"center_re": "-0.7453", "center_im": "0.1127"}


def check(runner, pixels=40):
    runner.run(1)
    counts, limit = runner.scene.state()["iterations"], runner.params.max_iterations
    given, true, is_wrong = compared(counts, runner.params, limit, pixels)
    assert not is_wrong.any(), (given[is_wrong], true[is_wrong])
    assert np.median(abs(given / true - 1)) < 0.01
    assert len(set(true)) > 2, "the place is too plain to show anything"
    return np.mean(given == true)


def method_of(runner):
    return runner.scene.readouts()["Method"].split()[0]


def test_the_whole_set_is_numpys(counts_of):
    counts = counts_of((301, 200), max_iterations=300)
    rows, columns = np.indices(counts.shape)
    c = -0.5 + (columns + 0.5 - 150.5 + 1j * (100 - rows - 0.5)) * 3 / 301
    c = c + np.reshape([0, 3e-7, -3e-7, 3e-7j, -3e-7j], (5, 1, 1))  # a few roundings of a float
    z, expected, is_sure = 0 * c, np.full(c.shape, -1), np.ones(counts.shape, bool)
    for n in range(1, 301):
        z = np.where(expected < 0, z * z + c, 0)
        expected[abs(z) > 256] = n
        # Orbits that have drifted apart can only agree by chance.
        is_sure &= (abs(z - z[0]) < 0.1 * (1 + abs(z[0]))).all(0)
    is_sure &= (expected == expected[0]).all(0)
    assert counts.dtype == np.int32
    assert is_sure.mean() > 0.98, "too few pixels are left to compare"
    assert np.array_equal(counts[is_sure], expected[0][is_sure])


@pytest.mark.parametrize(
    ("width", "limit", "method"),
    [
        (1.01 * SWITCH, 2000, "direct"),
        (0.99 * SWITCH, 2000, "perturbing"),
        (0.1, methods.MOST_DIRECT_ITERATIONS, "direct"),
        (0.1, methods.MOST_DIRECT_ITERATIONS + 1, "perturbing"),
    ],
)
def test_each_side_of_the_switch_of_method(look, width, limit, method):
    runner = look(**VALLEY, width=width, max_iterations=limit)
    check(runner, pixels=200)
    assert method_of(runner) == method


# Skips begin near 1e-7, and wide numbers near 1e-12. Floats end at 1e-38, and doubles at 1e-308.
@pytest.mark.parametrize("depth", [5, 7, 9, 11, 13, 36, 40, 47, 100, 300, 310, 330, 1000, 2500])
def test_depths(look, depth):
    assert check(look(**DENDRITE, width=f"1e-{depth}", max_iterations=10_000), 12) == 1


@pytest.mark.parametrize("name", ["spirals", "elephants", "island", "dragons"])
def test_the_built_in_places(look, name):
    check(look(**PLACES[name], max_iterations=20_000))


@pytest.mark.parametrize("place", [{**VALLEY, "width": "0.05"}, PLACES["elephants"]])
def test_rounding_changes_fewer_counts_than_a_thousandth_of_a_pixel_does(look, place):
    runner = look((128, 8), **place, max_iterations=1000)
    rows, columns = np.indices((8, 128))
    offsets = (columns - 63.5 + 1j * (3.5 - rows)).ravel().tolist()
    true, moved = (
        np.array([count_at(runner.params, 128, offset + by, 1000) for offset in offsets])
        for by in (0, 1e-3)
    )
    assert np.sum(runner.scene.state()["iterations"].ravel() != true) < np.sum(moved != true)


def test_a_minibrot_at_1e_100(look):
    runner = look(**PLACES["minibrot"], max_iterations=50_000)
    check(runner, pixels=16)
    assert 0.08 < np.mean(runner.scene.state()["iterations"] == -1) < 0.15


def test_an_orbit_that_passes_nearer_0_than_a_double_can_tell(look):
    runner = look(**PLACES["abyss"], max_iterations=200_000)
    runner.run(1)
    counts = runner.scene.state()["iterations"]
    for column, row in (3, 12), (58, 13):
        offset = complex(column + 0.5 - 32, 18 - row - 0.5)
        assert counts[row, column] == count_at(runner.params, 64, offset, 200_000)


@pytest.mark.parametrize("seed", range(6))
def test_random_descents_along_the_edge(look, seed):
    random = np.random.default_rng(seed)
    runner = look(max_iterations=4000)
    for _ in range(random.integers(4, 16)):
        counts = runner.scene.state()["iterations"]
        escaped = np.argwhere(counts >= np.quantile(counts[counts > 0], 0.9))
        row, column = escaped[np.argsort(counts[*escaped.T])[random.integers(20)]].tolist()
        view = runner.scene.view
        runner.update(view.moved(view.from_centre((column, row))).zoomed(7).settings())
    check(runner)


@pytest.mark.parametrize("width", ["3", "1e-6", "1e-400"])
@pytest.mark.parametrize(("re", "im"), [("-2", "0"), ("0", "1"), ("0", "0"), ("-1", "0")])
def test_points_that_never_escape(counts_of, re, im, width):
    assert counts_of((5, 3), center_re=re, center_im=im, width=width, max_iterations=5000)[1, 2] < 0


@pytest.mark.parametrize("width", ["1e-4", "1e-9", "1e-400"])
def test_the_neck_gives_pi(counts_of, width):
    """Radius 2 is passed at iterate 3143, and 256 three later."""
    z, c = 0, -0.75 + 0.001j
    sizes = [abs(z := z * z + c) for _ in range(3148)]
    assert np.argmax(np.array(sizes) > 2) + 1 == 3143
    counts = counts_of(
        (1, 1), center_re="-0.75", center_im="0.001", width=width, max_iterations=4000
    )
    assert counts[0, 0] == np.argmax(np.array(sizes) > 256) + 1


def test_millions_of_iterations_through_the_cusp(look):
    runner = look((3, 1), center_re="0.250000000004", width="1e-20", max_iterations=2_000_000)
    expected = count_at(runner.params, 3, 1, 2_000_000)
    assert expected == pytest.approx(np.pi / 2e-6, rel=1e-5)
    assert runner.scene.state()["iterations"][0, 2] == expected


def test_the_real_axis_stays_in_the_set(counts_of):
    counts = counts_of((33, 3), center_re="-1.9", width="1e-30", max_iterations=3000)
    assert (counts[1] == -1).all()
    assert (counts[[0, 2]] > 0).all()


@pytest.mark.parametrize("place", [{}, {**DENDRITE, "width": "1e-50"}])
def test_the_limit_is_the_last_iteration_that_counts(counts_of, place):
    full = counts_of(**place, max_iterations=1000)
    for limit in 1, int(np.median(full[full > 0])), int(full.max()) - 1:
        expected = np.where(full <= limit, full, -1)
        assert np.array_equal(counts_of(**place, max_iterations=limit), expected)


@pytest.mark.parametrize("place", [{}, PLACES["island"]])
def test_bands_and_small_launches_change_nothing(look, counts_of, monkeypatch, place):
    expected = counts_of((70, 50), **place)
    for name in "_DIRECT", "_PERTURBED":
        monkeypatch.setattr(sampler, name, replace(getattr(sampler, name), band_pixels=1500))
    scene = look((70, 50), **place).scene
    while not scene.refine(1):
        pass
    launches = sum(1 for _ in iter(lambda: scene.refine(1), 0))
    assert launches > 20
    assert np.array_equal(scene.state()["iterations"], expected)


def test_a_step_does_not_depend_on_what_was_looked_at_before(look, counts_of):
    runner = look(**PLACES["dragons"])
    runner.run(1)
    nearby = runner.scene.view.zoomed(1.5, about=(5, 5)).settings()
    runner.update(nearby)
    assert runner.scene.refine(1), "the window keeps the orbit"
    runner.run(1)
    assert np.array_equal(runner.scene.state()["iterations"], counts_of(**nearby))


def test_the_automatic_limit_keeps_a_deep_minibrots_edge(counts_of):
    inside = [np.mean(counts_of(**PLACES["minibrot"], max_iterations=n) < 0) for n in (0, 10**8)]
    assert inside[0] == pytest.approx(inside[1], rel=0.04)


@pytest.mark.parametrize("centre", ["-0.75", "-0.5", "0.25", "-1.401"])
def test_the_automatic_limit_grows_without_a_jump(look, centre):
    limits = []
    for width in 1.01 * SWITCH, 0.99 * SWITCH, SWITCH / 100:
        runner = look(center_re=centre, width=width)
        text = runner.run(1) or runner.scene.readouts()["Iterations"]
        limits.append(int(text.split()[-1].replace(",", "")))
    assert limits[0] < limits[1] < 1.02 * limits[0]
    assert limits[1] < limits[2] < 20 * limits[1]


def test_an_orbit_ends_at_its_period_or_when_it_is_caught(look):
    minibrot = look(**PLACES["minibrot"]).scene.view
    assert orbit.follow_centre(minibrot, 10**9).length == 2460
    inside = replace(minibrot, re=Decimal("-0.5"), im=Decimal("0.1"))
    assert orbit.follow_centre(inside, 10**9).length < 300


def test_too_long_an_orbit_is_refused_once(look, monkeypatch):
    monkeypatch.setattr(orbit, "LONGEST", 1000)
    scene = look(**PLACES["abyss"]).scene
    with pytest.raises(UserError, match="longer than the limit of 1,000"):
        any(scene.refine(1) for _ in range(10_000))
    assert not any(scene.refine(1) for _ in range(100))
    with pytest.raises(UserError, match="longer than the limit"):
        scene.state()

import numpy as np
import pytest

from engine.errors import UserError
from engine.formats.pictures import write_picture
from engine.opening import open_state
from engine.runner import Runner
from engine.scene import Pointer
from scenes.blackhole import BlackHole, kerr, reference

LUMINANCE = [0.2126, 0.7152, 0.0722]
SMOOTH = {"environment": "none", "swirl": False}


@pytest.fixture
def hole(launch):
    return lambda **settings: launch("blackhole", **{"environment": "none", **settings})


def light(runner, size=(96, 64), **settings):
    runner.update(settings)
    runner.scene.resize(size)
    return runner.scene.state()["radiance"].astype(float)


def sky_file(folder, picture):
    write_picture(folder / "sky.exr", np.asarray(picture, np.float32))
    return folder / "sky.exr"


@pytest.mark.parametrize(("spin", "inclination"), [(0, 80), (0.9, 85), (-0.5, 110)])
def test_each_pixel_shows_the_first_gas_that_its_ray_meets(hole, spin, inclination):
    runner = hole(spin=spin, inclination=inclination, supersample="off", **SMOOTH)
    shown = light(runner, (640, 480)) @ LUMINANCE
    rows, columns = np.mgrid[60:420:13, 140:500:13].reshape(2, -1)
    rays = reference.rays_through(rows, columns, shown.shape, runner.params.fov)
    traced = reference.trace(rays, runner.params)
    radii, expected = reference.smooth_disc(traced, runner.params)
    edges = np.array([kerr.innermost_stable_orbit(spin), runner.params.outer_radius])
    clear = np.array(  # of the edges, which are softened
        [all(abs(np.log(c.radius / edges)).min() > 0.13 for c in each) for each in traced.crossings]
    )
    np.testing.assert_allclose(shown[rows, columns][clear], expected[clear], rtol=5e-3)
    firsts = np.array([each[0].radius if each else 0 for each in traced.crossings])
    assert (clear & (radii > 0) & (radii != firsts)).any()  # a second image
    assert (clear & (radii == 0) & traced.captured).any()


def test_the_approaching_side_is_brighter_and_bluer(hole):
    runner = hole(spin=0, **SMOOTH)
    left, right = (half.sum((0, 1)) for half in np.hsplit(light(runner), 2))
    assert left[1] > 2 * right[1]
    assert left[2] / left[0] > 1.5 * right[2] / right[0]
    even = light(runner, doppler=False, supersample="off")
    np.testing.assert_allclose(even, even[:, ::-1], rtol=2e-3, atol=1e-4)


def test_each_effect_has_its_own_switch(hole):
    off = dict.fromkeys(["cooling", "doppler", "redshift", "blackbody", "lensing"], False)
    runner = hole(spin=0, inclination=0, distance=100, fov=np.degrees(2 * np.arctan(0.2)), **SMOOTH)

    def at_ten(**on):
        return light(runner, (42, 42), **off | on)[20:22, 31].mean(axis=0)

    r = 100 * np.hypot(10.5, 0.5) / 105
    assert at_ten() == pytest.approx(1)
    assert at_ten(cooling=True) == pytest.approx((r / 6) ** -3, rel=1e-3)
    assert at_ten(redshift=True) == pytest.approx((1 - 2 / r) ** 2, rel=1e-3)
    assert at_ten(doppler=True) == pytest.approx((1 - 1 / (r - 2)) ** 2, rel=1e-3)
    red, green, blue = at_ten(blackbody=True)
    assert red > green > blue


@pytest.mark.parametrize("delay", [False, True])
def test_eddies_orbit_at_keplers_rate(hole, probe, delay):
    runner = hole(spin=0.5, dt=10)
    body = "x.x = eddies(log(8.0), a.x, a.y, 0.02);"
    turns = np.arange(720) / 720
    before = probe(runner, body, np.column_stack([turns, np.full(720, 10 * delay)]))[:, 0]
    runner.run(0 if delay else 1)
    after = probe(runner, body, turns[:, None])[:, 0]
    lag = np.fft.irfft(np.fft.rfft(after) * np.fft.rfft(before).conj()).argmax() / 720
    assert 2 * np.pi * lag == pytest.approx(10 / (8**1.5 + 0.5), rel=0.1)


def test_the_disc_does_not_wind_up(hole):
    runner = hole(inclination=0, dt=100)
    roughness = []
    for steps in 0, 10_000:
        runner.run(steps)
        roughness.append(abs(np.diff(np.log(light(runner, (200, 200))[35:60, 70:130, 0]))).mean())
    assert roughness[1] == pytest.approx(roughness[0], rel=0.3)


def test_extra_rays_go_where_they_are_needed(hole):
    runner = hole(spin=0, fov=20, **SMOOTH)
    best, edges, plain = (light(runner, supersample=each) for each in ("all", "edges", "off"))
    ring = (edges != plain).any(axis=2)
    assert 0.02 < ring.mean() < 0.4
    np.testing.assert_array_equal(edges[ring], best[ring])
    missed = (plain[..., 0] == 0) & (best[..., 0] > 0.05)
    assert missed.sum() > 20
    assert ring[missed].all()


@pytest.mark.parametrize("inclination", [0, 90, 180])
def test_no_seam_at_the_poles_or_in_the_plane(hole, tmp_path, inclination):
    """An even sky stays even, but for the camera's blueshift, in the middle row and column too."""
    sky = sky_file(tmp_path, np.ones((37, 75, 3)))
    runner = hole(spin=0, distance=10, fov=150, disc=False, environment=sky, supersample="off")
    shown = light(runner, (65, 65), inclination=inclination)[..., 0]
    expected = np.where(runner.scene.state()["captured"], 0, (1 - 2 / 10) ** -2)
    np.testing.assert_allclose(shown, expected, rtol=0.01)


@pytest.mark.parametrize(("exact", "near"), [(0, 1e-3), (180, 180 - 1e-3), (90, 90 - 1e-5)])
def test_exact_angles_look_like_those_beside_them(hole, exact, near):
    runner = hole(spin=0.9, supersample="off", **SMOOTH)
    pictures = [light(runner, (65, 64), inclination=each) for each in (exact, near)]
    assert pictures[0].max() > 0.5
    assert np.quantile(abs(pictures[0] - pictures[1]), 0.99) < 1e-3


def test_a_sky_picture_is_upright_and_not_mirrored(hole, tmp_path):
    down, across = np.mgrid[0.5:64, 0.5:128] / [[[64]], [[128]]]
    sky = sky_file(tmp_path, np.dstack([across, down, np.full_like(down, 1e6)]))
    flat = {"lensing": False, "disc": False, "distance": 1000, "inclination": 90, "fov": 90}
    runner = hole(environment=sky, **flat)
    shown = light(runner, (64, 64))
    rays = reference.rays_through(*np.mgrid[:64, :64].reshape(2, -1), (64, 64), 90)
    x, y, z = rays.T.reshape(3, 64, 64)
    off_centre = np.hypot(x, y) > 0.1
    expected = np.dstack([0.5 + np.arctan2(x, -z) / (2 * np.pi), np.arccos(y) / np.pi, x * 0 + 1e6])
    np.testing.assert_allclose(shown[off_centre], expected[off_centre], rtol=0.01)


def test_a_fine_sky_is_averaged_where_the_lens_shrinks_it(hole, tmp_path):
    speckle = np.random.default_rng(0).integers(0, 2, (500, 1001, 1)).repeat(3, 2)
    runner = hole(environment=sky_file(tmp_path, speckle), disc=False, redshift=False, fov=90)
    shown = light(runner, (48, 48), supersample="off", inclination=90, azimuth=180)[..., 0]
    sky = shown[~runner.scene.state()["captured"]]
    assert sky.mean() == pytest.approx(0.5, abs=0.01)
    assert sky.std() < 0.1  # it is 0.33 with one bilinear sample


def test_a_bad_sky_is_refused_and_the_old_one_stays(hole, tmp_path):
    runner = hole(environment=sky_file(tmp_path, np.ones((1, 1, 3))))
    before = light(runner)
    (tmp_path / "bad.png").write_text("not a picture")
    for name, cause in ("bad.png", "bad.png"), ("gone.hdr", "no such file"):
        with pytest.raises(UserError, match=f"(?i){cause}"):
            runner.update({"environment": tmp_path / name})
    np.testing.assert_array_equal(light(runner), before)
    assert before[0, 0, 0] > 1


STARS = """
    vec3 direction = normalize(a.xyz), across = normalize(vec3(direction.z, 0.0, -direction.x));
    Footprint footprint = footprint_of(direction, a.w * across, b.x * cross(direction, across));
    x.x = dot(starlight(direction, footprint, 1.0), vec3(0.2126, 0.7152, 0.0722));
"""


def test_a_stars_light_depends_on_magnification_and_not_on_its_place_in_a_pixel(hole, probe):
    stars = probe(hole(), STARS, None)

    def patch(centre, pixel, reach):
        points = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T * pixel + centre
        rest = np.tile([1, *pixel], (len(points), 1))
        return points, stars(np.column_stack([points, rest]))[:, 0]

    points, values = patch(0, np.array([2e-3, 2e-3]), 60)
    brightest = points[values.argmax()]
    random = np.random.default_rng(0)
    fluxes = []
    for pixel in np.repeat([[1e-3, 1e-3], [2e-4, 1.2e-3], [1e-3, 4e-4]], 4, axis=0):
        points, values = patch(brightest, np.array([2e-4, 2e-4]), 8)
        values = patch(points[values.argmax()] + random.random(2) * pixel, pixel, 5)[1]
        fluxes.append((values - np.median(values)).sum() * pixel.prod())
    assert np.ptp(fluxes) < 0.05 * np.mean(fluxes)


def test_stars_too_fine_to_see_leave_as_much_light_in_the_haze(hole, probe):
    stars = probe(hole(), STARS, None)
    directions = np.random.default_rng(0).normal(size=(1 << 20, 3))
    sharp, hazy = (
        stars(np.column_stack([directions, np.full((len(directions), 2), pixel)]))[:, 0]
        for pixel in (1.2e-3, 1.0)
    )
    assert sharp.std() > 5 * sharp.mean()
    assert sharp.mean() == pytest.approx(hazy.mean(), rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_any_settings_give_finite_light(hole, seed):
    random, runner = np.random.default_rng(seed), hole(environment="stars")
    for _ in range(12):
        settings = {}
        for name, each in runner.params.declared().items():
            if each.glsl_type == "bool":
                settings[name] = bool(random.random() < 0.8) if name != "ruled_sky" else not seed
            elif each.glsl_type == "float":
                settings[name] = random.choice([*each.limits, each.default, each.default])
        shown = light(runner, (33, 17), **settings)
        assert np.isfinite(shown).all(), settings
        assert shown.min() >= 0, settings


def test_grouping_and_saving_change_nothing_and_a_seed_does(launch, demos, device, tmp_path):
    whole, parts, other = (launch("blackhole", seed=seed, dt=3) for seed in (1, 1, 2))
    whole.run(5), other.run(5), parts.run(2)
    parts.scene.resize((16, 16))
    parts.save_state(tmp_path / "a.npz")
    resumed = Runner(BlackHole, device, start=open_state(tmp_path / "a.npz", demos)[1])
    assert resumed.scene.picture_size(None) == (16, 16)
    resumed.run(3)
    np.testing.assert_array_equal(light(resumed), light(whole))
    assert not np.array_equal(light(other), light(whole))
    assert not np.array_equal(light(parts), light(whole))


def drag(runner, button, moved, shift=False):
    pointer = Pointer((50, 50), (180, 180), moved, held=frozenset({button}), shift=shift)
    runner.update(runner.scene.point(pointer))


def test_the_pointer_orbits_rolls_looks_around_and_zooms(hole):
    runner = hole(inclination=80, distance=40, fov=36)
    drag(runner, "left", (10, 5))
    assert (runner.params.azimuth, runner.params.inclination) == pytest.approx((-10, 75))
    drag(runner, "left", (-10, 5), shift=True)
    assert (runner.params.yaw, runner.params.pitch) == pytest.approx((2, 1))
    drag(runner, "right", (-90, 0))
    assert runner.params.roll == pytest.approx(90)
    drag(runner, "left", (10, 0))  # on its side, the camera now climbs
    assert (runner.params.azimuth, runner.params.inclination) == pytest.approx((-10, 65))
    runner.update(runner.scene.point(Pointer((0, 0), (9, 9), wheel=1000)))
    assert runner.params.distance == 2.1
    runner.restart()
    runner.update(runner.scene.home())
    assert (runner.params.distance, runner.params.roll, runner.params.azimuth) == (40, 0, 0)


def test_a_drag_goes_smoothly_over_a_pole(hole):
    runner = hole(inclination=0.005, azimuth=20, yaw=5, pitch=3, roll=30, supersample="off")
    before = light(runner)
    drag(runner, "left", (0, 0.01))
    assert runner.params.azimuth == pytest.approx(-160, abs=0.1)
    assert np.quantile(abs(light(runner) - before), 0.95) < 0.01 * before.max()


def test_the_command_takes_a_sky_as_its_file(cli, tmp_path):
    sky = sky_file(tmp_path, np.broadcast_to([0, 1, 0], (4, 8, 3)))
    options = "--size", "24x16", "--preset", "schwarzschild", "--state-out", "a.npz"
    assert cli("render", "blackhole", sky, *options)[0] == 0
    with np.load("a.npz") as state:
        assert state["captured"].shape == (16, 24)
        assert state["radiance"][0, 0, 0] == 0 < state["radiance"][0, 0, 1]
    assert cli("render", "blackhole", "gone.exr", "-o", "a.png")[0] == 2

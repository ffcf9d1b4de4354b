import numpy as np
import pytest

from scenes.blackhole import kerr, reference

TO_THE_END = """
    Path path = path_from_camera(a.xyz);
    while (path.fate == FLYING) reach_plane(path);
    x = vec4(path.fate == ESCAPED ? sky_direction(path) : vec3(0.0), path.fate == CAPTURED);
"""
TO_A_CROSSING = """
    Path path = path_from_camera(a.xyz);
    for (int i = 0; i <= int(a.w); i++) reach_plane(path);
    Ray ray = path.ray;
    float r = 1.0 / ray.place.w;
    x.xyz = vec3(r, atan(ray.place.x, ray.place.z) + ray.drag, time_to_camera(ray));
    y.xy = frequency_shifts(r, path.constants.L, path.energy);
"""
CAMERAS = [  # spin, distance, inclination
    (0, 3.01, 90), (0, 30, 80), (0.9, 40, 0), (0.9, 1000, 90), (0.999, 12, 70), (-0.9, 3.05, 160),
    (0.999, 2.1, 85),
]  # fmt: skip


@pytest.fixture
def hole(launch):
    return lambda **settings: launch("blackhole", environment="none", **settings)


def equatorial(impact, spin, distance):
    """The camera's directions for light of these L/E, which is positive with the spin."""
    tt, tp, pp, _, _ = reference.metric(distance, np.pi / 2, spin)
    lapse, impact = np.sqrt(tp**2 / pp - tt), np.asarray(impact, float)
    east = -impact * lapse / (np.sqrt(pp) * (1 + tp / pp * impact))
    return np.stack([east, 0 * east, -np.sqrt(1 - east**2)], axis=1)


def random_rays(distance, count=192):
    """Aimed near the hole, from however far."""
    rays = np.random.default_rng(1).normal(size=(count, 3)) * 8 - [0, 0, distance]
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


@pytest.mark.parametrize("distance", [7.5, 30, 1000])
@pytest.mark.parametrize(
    ("spin", "threshold"), [(0, 5.19615), (0, -5.19615), (0.9, 2.8444), (0.9, -6.8323)]
)
def test_capture_thresholds(hole, probe, spin, threshold, distance):
    rays = equatorial(threshold * np.array([1 - 1e-4, 1 + 1e-4]), spin, distance)
    ends = probe(hole(spin=spin, distance=distance, inclination=90), TO_THE_END, rays)
    assert list(ends[:, 3]) == [1, 0]


@pytest.mark.parametrize("roll", [0, 0.7, np.pi / 2])  # the last goes right over a pole
def test_deflections(hole, probe, roll):
    impacts, distance = np.array([6, 10, 20, 100]), 10_000
    sideways = np.array([np.cos(roll), np.sin(roll), 0])
    level = equatorial(-impacts, 0, distance)
    rays = level[:, :1] * sideways + level * [0, 0, 1]
    sky = probe(hole(spin=0, distance=distance, inclination=90), TO_THE_END, rays)[:, :3]
    # From infinity to the camera, a ray is straight to within 1e-6.
    bent = np.arctan2(-sky @ sideways, -sky[:, 2]) + np.arcsin(impacts / distance)
    np.testing.assert_allclose(bent, [1.719388, 0.590396, 0.236136, 0.041223], atol=5e-5)


@pytest.mark.parametrize(("distance", "degrees"), [(30, 9.6327), (1000, 0.29742), (4, 66.716)])
def test_the_shadow_is_a_circle_of_the_right_size(hole, distance, degrees):
    fov = np.degrees(2 * np.arctan(1.2 * np.tan(np.radians(degrees))))
    runner = hole(spin=0, distance=distance, fov=fov, disc=False, supersample="off")
    runner.scene.resize((160, 120))
    captured = runner.scene.state()["captured"]
    radius = np.hypot(*np.meshgrid(np.arange(160) - 79.5, np.arange(120) - 59.5)) / 50
    assert captured.dtype == bool
    assert captured[radius < 0.9998].all()
    assert not captured[radius > 1.0002].any()


def test_just_outside_the_photon_sphere_the_shadow_is_half_the_sky(hole, probe):
    dips = np.array([-1e-3, 0.0]) + np.arccos(np.sqrt(27 * (1 - 2 / 3.01)) / 3.01) + 5e-4
    rays = np.stack([np.cos(dips), 0 * dips, -np.sin(dips)], axis=1)
    assert list(probe(hole(spin=0, distance=3.01), TO_THE_END, rays)[:, 3]) == [0, 1]


def test_known_radii():
    assert kerr.innermost_stable_orbit(0.9) == pytest.approx(2.3209, abs=5e-5)
    assert [kerr.innermost_stable_orbit(spin) for spin in (0, 1, -1)] == pytest.approx([6, 1, 9])
    assert [kerr.innermost_light_orbit(spin) for spin in (0, 1, -1)] == pytest.approx([3, 1, 1])


def test_gas_at_six_seen_face_on_is_redshifted_by_root_two(hole, probe):
    body = "x.xy = frequency_shifts(6.0, 0.0, 1.0);"
    gravity, doppler = probe(hole(spin=0), body, [[0]])[0, :2]
    assert gravity * doppler == pytest.approx(0.70711, abs=1e-5)
    assert gravity == pytest.approx(np.sqrt(1 - 2 / 6), abs=1e-5)


@pytest.mark.parametrize(("spin", "distance", "inclination"), CAMERAS)
def test_rays_agree_with_hamiltons_equations(hole, probe, spin, distance, inclination):
    runner = hole(spin=spin, distance=distance, inclination=inclination, azimuth=25)
    rays = random_rays(distance)
    expected = reference.trace(rays, runner.params)
    ends = probe(runner, TO_THE_END, rays)
    np.testing.assert_array_equal(ends[:, 3], expected.captured)
    assert 5 < expected.captured.sum() < len(rays) - 5
    # A ray that circles the hole magnifies any error, as it magnifies the size of its pixel.
    misses = np.linalg.norm(ends[:, :3] - expected.sky, axis=1)[~expected.captured]
    assert np.median(misses) < 1e-5
    assert misses.max() < 5e-3

    met = [
        (ray, order, *crossing)
        for ray, crossings in enumerate(expected.crossings)
        for order, crossing in enumerate(crossings[:2])
        if kerr.innermost_stable_orbit(spin) < crossing.radius < 100
    ]
    which, order, radius, azimuth, time = np.transpose(met)
    which = which.astype(int)
    found = probe(runner, TO_A_CROSSING, np.column_stack([rays[which], order]))
    assert order.max() == 1
    np.testing.assert_allclose(found[:, 0], radius, rtol=5e-3)
    assert np.median(abs(found[:, 0] / radius - 1)) < 3e-5
    assert abs(np.angle(np.exp(1j * (found[:, 1] - azimuth)))).max() < 1e-2
    np.testing.assert_allclose(found[:, 2] + distance, time, atol=0.5)
    shifts = np.vectorize(reference.shift)(
        radius, expected.energy[which], expected.momentum[which], spin
    )
    np.testing.assert_allclose(found[:, 4] * found[:, 5], shifts, rtol=5e-3)


def test_without_lensing_rays_are_straight_and_the_hole_is_a_ball(hole, probe):
    rays = random_rays(4)
    runner = hole(spin=0, lensing=False, distance=4, inclination=90)
    ends = probe(runner, TO_THE_END, rays)
    hits = (4 * np.hypot(rays[:, 0], rays[:, 1]) < 2) & (rays[:, 2] < 0)
    np.testing.assert_array_equal(ends[:, 3], hits)
    np.testing.assert_allclose(ends[~hits, :3], rays[~hits], atol=5e-5)

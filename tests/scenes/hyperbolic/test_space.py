"""The geometry, in the real shader and in float64, against its invariants and known values."""

import numpy as np
import pytest

from engine.formats.models.geometry import rotations_of
from engine.formats.models.model import BLACK, WHITE, Material
from engine.formats.models.world import KINDS, Body, World
from scenes.hyperbolic import reference
from scenes.hyperbolic.honeycomb import SIGNATURE
from scenes.hyperbolic.isometry import Isometry, boosts, lifted, points_at, positions_of
from scenes.hyperbolic.library import BUILDERS

GREY = Material((0.5, 0.5, 0.5))
GLOW = Material(BLACK, emission=WHITE)
ANY_WORLD = World([Body("sphere", GREY)])


def minkowski(a, b):
    return (a * b * SIGNATURE).sum(axis=-1)


def directions(random, count=500):
    vectors = random.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def in_float32(values):
    return values.astype(np.float32).astype(float)


def rows_of(a, b, a_w=0.0, b_w=0.0):
    return np.column_stack([a, np.broadcast_to(a_w, len(a)), b, np.broadcast_to(b_w, len(a))])


def test_flow_and_transport_keep_the_invariants(stage, probe):
    random = np.random.default_rng(0)
    given = rows_of(
        points_at(random.uniform(-0.8, 0.8, (500, 3)), 1),
        directions(random),
        random.uniform(0.01, 2, 500),
    )
    start = "vec4 p = lifted(a.xyz), v = from_frame(p, b.xyz); x = p; y = v;"
    flow = "flow_by(x, y, vec2(cosh(a.w), sinh(a.w)));"
    runner = stage(ANY_WORLD)
    (p, v), (q, w) = (
        np.split(probe(runner, body, given), 2, axis=1) for body in (start, start + flow)
    )
    for point, tangent in (p, v), (q, w):
        products = [minkowski(point, point), minkowski(tangent, tangent), minkowski(point, tangent)]
        np.testing.assert_allclose(products, np.tile([[-1], [1], [0]], 500), atol=5e-4)
    np.testing.assert_allclose(
        v, (boosts(p[:, :3], 1)[..., :3] @ given[:, 4:7, None])[..., 0], atol=1e-5
    )
    t = given[:, 3:4]
    np.testing.assert_allclose(
        [q, w], [p * np.cosh(t) + v * np.sinh(t), p * np.sinh(t) + v * np.cosh(t)], atol=1e-4
    )

    ask = "y = transported(v, p, x); x = vec4(in_frame(p, v), distance_between(p, x));"
    answers = probe(runner, start + flow + ask, given)
    np.testing.assert_allclose(answers[:, :4], given[:, [4, 5, 6, 3]], atol=2e-4)
    np.testing.assert_allclose(
        answers[:, 4:], w, atol=2e-3
    )  # a geodesic transports its own tangent


@pytest.mark.parametrize(
    ("curvature", "away"), [(0, 5), (-1e-8, 5), (-0.01, 5), (-1, 0.1), (-1, 3), (-1, 9)]
)
def test_boosts_far_out_lose_only_what_the_points_rounding_does(stage, probe, curvature, away):
    random, k = np.random.default_rng(1), np.sqrt(-curvature)
    here = in_float32(points_at(away * directions(random), k))
    heading, along = directions(random), random.uniform(0, 2, 500)
    there = (boosts(here, k) @ lifted(points_at(heading * along[:, None], k), k)[..., None])[
        :, :3, 0
    ]
    body = """
        vec3 there = flowed(a.xyz, b.xyz, a.w);
        x.xyz = point_seen_from(a.xyz, there);
        y.xyz = direction_later(a.xyz, b.xyz, there);
    """
    found = probe(stage(ANY_WORLD, curvature=curvature), body, rows_of(here, heading, along))
    rounding = 2e-5 + 4e-6 * np.linalg.norm(here[0])  # the textbook's way loses its square
    np.testing.assert_allclose(found[:, :3], points_at(heading * along[:, None], k), atol=rounding)
    back = (boosts(-there, k) @ lifted(here, k)[..., None])[:, :3, 0]
    np.testing.assert_allclose(
        found[:, 4:7], -back / np.linalg.norm(back, axis=1, keepdims=True), atol=rounding
    )


@pytest.mark.parametrize(
    ("radius", "away", "degrees"),
    [
        (0.5, 1, 26.3216),
        (0.5, 4, 1.0941),
        *((r, 8, np.degrees(np.arcsin(np.sinh(r) / np.sinh(8)))) for r in (0.5, 7.5)),
    ],
)
@pytest.mark.parametrize("hits", ["closed-form", "marched"])
def test_a_sphere_has_its_true_outline(photograph, radius, away, degrees, hits):
    towards = -rotations_of((20, 50, 0))[:, 2]
    world = World([Body("sphere", GLOW, tuple(away * towards), radius=radius)])
    radiance = photograph(world, 32, (64, 64), angles=(50, 20, 0), fov=2.5 * degrees, hits=hits)[
        ..., 0
    ]
    expected = 32 * np.tan(np.radians(degrees)) / np.tan(np.radians(1.25 * degrees))
    assert np.sqrt(radiance.sum() / np.pi) == pytest.approx(expected, rel=5e-4)
    from_centre = np.hypot(*(np.indices((64, 64)) - 31.5))
    assert (radiance[from_centre < expected - 0.8] == 1).all()
    assert not radiance[from_centre > expected + 0.8].any()


def jumble(seed, kinds=KINDS, count=8):
    random = np.random.default_rng(seed)
    return World(
        [
            Body(
                kinds[number % len(kinds)],
                GREY,
                tuple(directions(random, 1)[0] * random.uniform(0.8, 2.5)),
                tuple(random.uniform(-180, 180, 3)),
                random.uniform(0.1, 0.5),
                tuple(random.uniform(0.3, 1.5, 3) * (1, 1, number % 2)),
            )
            for number in range(count)
        ]
    )


@pytest.mark.parametrize("kinds", [*((kind,) for kind in KINDS), KINDS], ids="+".join)
def test_hits_agree_with_float64_and_with_marching(stage, kinds):
    world = jumble(2, kinds, count=40 if kinds == ("sphere",) else 8)
    runner = stage(world, (96, 96), position=(0.1, -0.2, 0.1), angles=(30, 10, 20), fov=140)
    expected = reference.depths(world, runner.params, (96, 96))
    assert np.count_nonzero(expected) > 200
    assert np.isclose(runner.scene.depths(), expected, rtol=2e-4).mean() > 0.999
    runner.update({"hits": "marched"})
    assert np.isclose(runner.scene.depths(), expected, rtol=1e-3).mean() > 0.997


@pytest.mark.parametrize("kind", KINDS)
def test_a_distant_shape_is_hit_and_shaded_as_a_near_one_is(photograph, stage, kind):
    world = World([Body(kind, GREY, (0, 0, -8), (20, 60 * (kind == "tube"), 0), 0.5, (1, 1, 1))])
    runner = stage(world, (48, 48), fov=0.1)
    expected = reference.depths(world, runner.params, (48, 48))
    assert 0.05 < (expected > 0).mean() < 0.9
    # On the outline, a rounding of a fiftieth of a pixel decides between a hit and a miss.
    around = np.lib.stride_tricks.sliding_window_view(np.pad(expected > 0, 1, "edge"), (3, 3))
    is_clear = around.all(axis=(2, 3)) | ~around.any(axis=(2, 3))
    np.testing.assert_allclose(runner.scene.depths()[is_clear], expected[is_clear], atol=0.01)
    # All are convex, so with no acne every sample is the albedo or the sky.
    radiance = photograph(
        world, 4, (48, 48), fov=0.1, environment="white", sampling="bsdf", bounces=1
    )
    assert (radiance > 0.4999).mean() > 0.999  # one within rounding of a box's edge may go in
    assert np.median(radiance[expected > 0]) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("name", "inradius", "cells"), [("cubes", 0.530638, 6), ("dodecahedra", 0.808461, 12)]
)
def test_honeycombs_have_their_inradii_and_fold_as_whole_cells_would(stage, name, inradius, cells):
    lattice, view = BUILDERS[name](0)
    assert lattice.inradius == pytest.approx(inradius, abs=1e-6)
    assert len(np.unique(lattice.walls.round(6) + 0.0, axis=0)) == cells
    p, q, r = np.cos(np.pi / np.array(lattice.symbol))
    coxeter = np.eye(4) - np.diag([p, q, r], 1) - np.diag([p, q, r], -1)
    np.testing.assert_allclose(lattice.mirrors * SIGNATURE @ lattice.mirrors.T, coxeter, atol=1e-12)

    runner = stage(lattice, (48, 48), **view)
    expected = reference.depths(lattice, runner.params, (48, 48))
    is_near = (expected > 0) & (expected < 5)
    assert (expected[is_near] > 3 * inradius).mean() > 0.15
    assert np.isclose(runner.scene.depths(), expected, rtol=1e-3)[is_near].mean() > 0.995


@pytest.mark.parametrize("k", [1, 0.4, 0])
def test_a_step_is_the_product_of_its_matrices(k):
    random = np.random.default_rng(3)
    for _ in range(20):
        camera = Isometry.of_camera(random.normal(size=3), random.uniform(-90, 90, 3), k)
        step = random.normal(size=3)
        np.testing.assert_allclose(
            camera.stepped(step).matrix(),
            camera.matrix() @ boosts(points_at(step, k), k),
            atol=1e-9,
        )
        np.testing.assert_allclose(camera.inverse_matrix() @ camera.matrix(), np.eye(4), atol=1e-9)
    for angles in (10, 90, 20), (-170, -89.9999, 5), (120, 30, -150):
        camera = Isometry.of_camera(BLACK, angles, k)
        np.testing.assert_allclose(
            Isometry.of_camera(BLACK, camera.angles(), k).turn, camera.turn, atol=1e-9
        )


def fly(runner, step, turn=BLACK):
    runner.update(runner.scene.fly(np.array(step, float), np.array(turn, float)))


@pytest.mark.parametrize("curvature", [-1, -0.3, 0])
def test_a_closed_loop_turns_the_camera_by_its_area(stage, curvature):
    runner, k = stage(ANY_WORLD, curvature=curvature), np.sqrt(-curvature)
    for corner in (0, 0, -1), (-1.5, 0, 0), (0, 0, 0):  # anticlockwise from above, never steering
        target = runner.scene.camera_at(k).inverse_matrix() @ lifted(points_at(corner, k), k)
        for _ in range(50):
            fly(runner, positions_of(target[:3], k) / 50)
    area_times_curvature = 2 * np.arctan(
        np.tanh(k * 1 / 2) * np.tanh(k * 1.5 / 2)
    )  # of a right triangle
    np.testing.assert_allclose(runner.params.position, 0, atol=1e-10)
    np.testing.assert_allclose(
        np.radians(runner.params.angles), (-area_times_curvature, 0, 0), atol=1e-10
    )


def test_flight_stops_at_12_and_comes_back_without_drift(stage):
    runner = stage(jumble(4), (32, 32), angles=(25, 40, 10), position=(0.3, 0, 0))
    start, picture = runner.params, runner.scene.depths()
    for way in -1, 1:
        for _ in range(500):
            fly(runner, (0, 0, way * 11.5 / 500))
    np.testing.assert_allclose(
        [runner.params.position, runner.params.angles], [start.position, start.angles], atol=1e-6
    )
    assert np.isclose(runner.scene.depths(), picture, rtol=1e-4).mean() > 0.995
    for _ in range(40):
        fly(runner, (0.1, 0, -0.5))
    assert np.linalg.norm(runner.params.position) == pytest.approx(12)
    assert "Home" in runner.scene.readouts()["From the origin"]
    runner.update(runner.scene.home())
    assert runner.params.position == BLACK


def test_the_view_is_the_same_12_away_from_the_origin(stage):
    def ahead(away):
        bodies = [
            Body(
                kind, GREY, (0, 0, -away - 1), (10, 70 * (kind == "tube"), 0), 0.2, (0.5, 0.5, 0.1)
            )
            for kind in KINDS
        ]
        return stage(
            World(bodies), (48, 48), position=(0, 0, -away), angles=(10, 5, 0)
        ).scene.depths()

    assert np.isclose(ahead(12), ahead(0), rtol=1e-4).mean() > 0.995


@pytest.mark.parametrize("name", ["cubes", "dodecahedra"])
def test_a_honeycomb_has_no_end(stage, name):
    lattice = BUILDERS[name](0)[0]
    runner = stage(lattice, (32, 32), position=(0, 0, -0.3))
    picture = runner.scene.depths()
    for _ in range(
        200
    ):  # through as many walls, square on, and so into the same place in a new cell
        fly(runner, (0, 0, -4 * lattice.inradius))
        assert np.linalg.norm(runner.params.position) < 1.3
        if _ == 3:
            assert np.isclose(runner.scene.depths(), picture, rtol=1e-3)[picture < 4].mean() > 0.97
    expected = reference.depths(lattice, runner.params, (32, 32))
    assert (
        np.isclose(runner.scene.depths(), expected, rtol=1e-3)[
            (expected > 0) & (expected < 5)
        ].mean()
        > 0.99
    )

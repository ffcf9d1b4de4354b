"""Where rays go: the tree against brute force, and no cracks, leaks or acne."""

from dataclasses import replace

import numpy as np
import pytest

from engine.formats.models import shapes
from engine.formats.models.model import Camera, Light, Material, Mesh, Model, Sphere

GREY = Material((0.5, 0.5, 0.5))
SEARCH = """
    Ray ray = Ray(a, vec4(b.xyz, 1e30));
    Search search = completed(begin_search(ray, SCATTERED_RAY, Sampler(0u, 0u)));
    Hit blocker = completed(begin_search(ray, SHADOW_RAY, Sampler(0u, 0u))).hit;
    x = vec4(is_miss(search.hit) ? 0.0 : search.hit.distance, is_miss(blocker), search.cost, 0.0);
"""
PLACES = [(1, 0), (1e-9, 0), (1e9, 0), (1, 3e7), (1e-3, -6e5)]  # scale, and offset on each axis


def soup(corners):
    corners = np.asarray(corners, np.float32).reshape(-1, 3)
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3), GREY)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cast(probe, runner, origins, directions):
    """Each ray's distance or 0, whether a shadow ray got through, and the cost."""
    rays = np.zeros((len(directions), 8))
    rays[:, :3], rays[:, 4:7] = runner.scene.extent.to_shader(origins), directions
    found = probe(runner, SEARCH, rays)
    return found[:, 0] / runner.scene.scale, found[:, 1] > 0, found[:, 2]


def brute_force(model, origins, directions):
    """Möller and Trumbore's test, in float64, of every ray against every shape."""
    nearest = np.full(len(origins), np.inf)
    with np.errstate(all="ignore"):
        for a, b, c in (corners for mesh in model.meshes for corners in mesh.positions[mesh.faces]):
            ab, ac, offset = b - a.astype(float), c - a.astype(float), origins - a
            p, q = np.cross(directions, ac), np.cross(offset, ab)
            u, v, t = np.array([(offset * p).sum(1), (directions * q).sum(1), q @ ac]) / (p @ ab)
            is_hit = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & np.cross(ab, ac).any()
            nearest = np.where(is_hit, np.minimum(nearest, t), nearest)
        for sphere in model.spheres:
            offset = sphere.centre - origins
            middle = (offset * directions).sum(1)
            half = np.sqrt(sphere.radius**2 - (offset**2).sum(1) + middle**2)
            for t in middle - half, middle + half:
                nearest = np.where(t > 0, np.minimum(nearest, t), nearest)
    return np.where(np.isinf(nearest), 0, nearest)


def arrangement(kind, random):
    count = {"one": 1, "two": 2, "four": 4}.get(kind, 1500)
    corners = random.uniform(-1, 1, (count, 1, 3)) + random.normal(
        0, 0.1 if count > 4 else 1, (count, 3, 3)
    )
    if count == 1:
        corners = np.eye(3)[None]
    if kind == "flat":
        corners[..., 1] = 0.25
    if kind == "coincident":
        corners[:1000] = 8 * (corners[0] - corners[0].mean(axis=0))
    if kind == "nested":
        corners *= 0.99 ** np.arange(count)[:, None, None]
    if kind == "degenerate":
        corners[::2, 2] = corners[::2, 1]
        corners[::3] = corners[::3, :1]
    spheres = [
        Sphere(tuple(random.uniform(-1, 1, 3)), random.uniform(0.01, 0.2), GREY) for _ in range(60)
    ]
    return Model(
        [] if kind == "spheres" else [soup(corners)],
        spheres if kind in ("spheres", "mixed") else [],
    )


@pytest.mark.parametrize(
    "kind",
    [
        "one",
        "two",
        "four",
        "soup",
        "flat",
        "coincident",
        "nested",
        "degenerate",
        "spheres",
        "mixed",
    ],
)
def test_the_tree_finds_what_brute_force_does(stage, probe, kind):
    random = np.random.default_rng(1)
    model = arrangement(kind, random)
    origins = random.uniform(-1.5, 1.5, (2000, 3)).astype(np.float32).astype(float)
    directions = unit(random.normal(size=(2000, 3)) - origins)
    directions[:600] = np.tile([*np.eye(3), *-np.eye(3)], (100, 1))
    distances, is_clear, _ = cast(probe, stage(model), origins, directions)
    expected = brute_force(model, origins, directions)
    assert np.count_nonzero(expected) > 20
    np.testing.assert_allclose(distances, expected, rtol=1e-4, atol=2e-5)
    np.testing.assert_array_equal(is_clear, expected == 0)


def test_the_cost_grows_as_the_logarithm_of_the_triangles(stage, probe):
    directions = unit(np.random.default_rng(2).normal(size=(2000, 3)))
    costs = [
        cast(probe, stage(Model([shapes.ball(1, sides).mesh(GREY)])), -3 * directions, directions)[
            2
        ].mean()
        for sides in (24, 240)
    ]
    assert costs[0] < costs[1] < min(costs[0] + 8, 16)


@pytest.mark.parametrize(
    "model", [Model(), Model([soup(np.ones((5, 3, 3)))])], ids=["empty", "points"]
)
def test_a_model_with_nothing_to_hit_shows_the_sky(photograph, model):
    np.testing.assert_allclose(photograph(model, 2, environment="white"), 1, rtol=1e-6)


def placed(shape, scale, offset, material=GREY):
    return Mesh(shape.positions.astype(float) * scale + offset, shape.faces, material)


@pytest.mark.parametrize(("scale", "offset"), PLACES)
def test_no_ray_slips_through_an_edge_or_a_corner(stage, probe, scale, offset):
    random = np.random.default_rng(3)
    ball = shapes.ball(1, 40).scaled((1, 0.6, 1.7)).turned(31).turned(17, "x")
    mesh = placed(ball, scale, offset)
    a, b = mesh.positions[mesh.faces.T[:2]]
    targets = np.concatenate([a, *(a + (b - a) * random.random((len(a), 1)) for _ in range(20))])
    origins = random.uniform(-0.2, 0.2, targets.shape) * scale + offset
    distances, is_clear, _ = cast(probe, stage(Model([mesh])), origins, unit(targets - origins))
    assert distances.all()
    assert not is_clear.any()


@pytest.mark.parametrize(("scale", "offset"), PLACES)
def test_no_light_leaks_into_a_sealed_room(photograph, scale, offset):
    room = shapes.box(2, 2, 2).moved(y=-1).turned(25).turned(40, "z")
    sun = Light("directional", (1e6, 1e6, 1e6), direction=(0.6, -0.8, 0))
    camera = Camera((offset,) * 3, (0, 0, -1), fov=120)
    model = Model(
        [placed(room, scale, offset, Material((1, 1, 1)))], lights=[sun], cameras=[camera]
    )
    assert not photograph(model, 16, (48, 48), environment="white", bounces=8).any()


@pytest.mark.parametrize(("sides", "length"), [(256, 10), (64, 100)])
def test_no_light_leaks_into_a_pipe_of_slivers(photograph, sides, length):
    pipe = shapes.cylinder(0.1, length, sides).moved(y=-length / 2).turned(37, "x").turned(53)
    model = Model(
        [placed(pipe, 1, 0, Material((1, 1, 1)))], cameras=[Camera((0, 0, 0), (0, 0, -1), fov=120)]
    )
    assert not photograph(model, 16, (32, 32), environment="white", bounces=4).any()


@pytest.mark.parametrize(("scale", "offset"), PLACES)
@pytest.mark.parametrize("shape", ["box", "slivers", "sphere"])
def test_a_convex_shape_never_shadows_itself(photograph, shape, scale, offset):
    solid = shapes.box(2, 2, 2) if shape == "box" else shapes.cylinder(1, 2, 600)
    model = Model([placed(solid.moved(y=-1).turned(33).turned(50, "x"), scale, offset)])
    if shape == "sphere":
        model = Model(spheres=[Sphere((offset,) * 3, scale, GREY)])
    model.cameras = [Camera((offset, offset, offset + 50 * scale), (0, 0, -1), fov=1.4)]
    # Every ray that escapes brings exactly the albedo.
    radiance = photograph(model, 16, (32, 32), environment="white", sampling="bsdf", bounces=1)
    np.testing.assert_allclose(radiance, 0.5, rtol=1e-5)


def test_a_small_thing_on_a_vast_ground_keeps_its_shadow(photograph):
    ground = shapes.panel(2e5, 2e5).moved(3e4, -1.3e5).turned(-90, "x")
    roof = shapes.panel(1, 2).moved(0.5, -1).turned(-90, "x").moved(y=1e-3)
    sun = Light("directional", (np.pi,) * 3, direction=(-0.8, -0.6, 0))
    camera = Camera((0, 1, 0), (0, -1, 0), (0, 0, -1), orthographic_height=0.008)
    model = Model([ground.mesh(GREY), roof.mesh(GREY)], lights=[sun], cameras=[camera])
    row = photograph(model, 64, (24, 24), bounces=1).mean(axis=(0, 2))
    np.testing.assert_allclose(row, [0.3] * 8 + [0] * 4 + [0.3] * 12, atol=2e-3)


def test_the_camera_sees_through_a_hidden_back_but_light_does_not(photograph):
    wall = shapes.panel(8, 8).moved(y=-4)
    glowing = wall.mesh(Material((0, 0, 0), emission=(1, 1, 1)))
    veil = replace(GREY, hides_back=True)
    camera = Camera((0, 0, 2), (0, 0, -1))
    facing_away, facing_us = (wall.turned(turn).moved(z=1).mesh(veil) for turn in (180, 0))
    assert (photograph(Model([glowing, facing_away], cameras=[camera]), 1) == 1).all()
    assert not photograph(Model([glowing, facing_us], cameras=[camera]), 4).any()
    sun = Light("directional", (1, 1, 1))
    assert not photograph(
        Model([wall.mesh(GREY), facing_away], lights=[sun], cameras=[camera]), 4, bounces=1
    ).any()

"""Where rays go, asked of the real shader."""

import numpy as np
import pytest

from scenes.voxels.blocks import NUMBERS, STANDARD
from scenes.voxels.reference import first_blocks

GLASS, STONE = NUMBERS["glass"], NUMBERS["stone"]
MISS = 2.0**32
CAST = """
    Ray ray = Ray(a, vec4(b.xyz, 1e30));
    Hit hit = first_hit(ray, CAMERA_RAY);
    Search slow = completed(begin_search(ray, CAMERA_RAY, Sampler(0u, 0u)));
    Surface surface = surface_at(ray, hit);
    Ray back = ray_from(surface, normalize(surface.face * b.w + cross(surface.face, b.xyz)), 0.5);
    x = vec4(hit.distance, hit.shape, hit.cell.w, hit.before);
    y.xy = vec2(slow.hit.distance, slow.cost);
    if (!is_miss(hit)) y.z = first_hit(back, SHADOW_RAY).distance;
"""


@pytest.fixture
def cast(probe):
    compiled = {}

    def cast(runner, origins, directions, lift=1.0):
        """Gives distance, kind, face, the glass crossed, steps, and the length of a bounce."""
        shifted = np.asarray(origins, float) - runner.scene.site.room.low
        rows = np.column_stack(np.broadcast_arrays(*shifted.T, 0, *np.transpose(directions), lift))
        if runner not in compiled:
            compiled[runner] = probe(runner, CAST, None)
        found = compiled[runner](rows).T
        np.testing.assert_allclose(found[4], found[0], rtol=1e-6)  # the path tracer's own search
        return np.where(found[1] == MISS, np.inf, found[0]), *found[1:4], *found[5:7]

    return cast


def against_every_block(voxels, origins, directions):
    """The slab test. A ray along a face is in the block above it, as a point on the face is."""
    cells = np.argwhere(voxels)
    lows, pace = cells[None] - origins[:, None], directions[:, None]
    with np.errstate(all="ignore"):
        ends = np.sort([lows / pace, (lows + 1) / pace], axis=0)
    is_beside = (lows > 0) | (lows + 1 <= 0)
    entries = np.where(pace == 0, np.where(is_beside, np.inf, 0), ends[0]).max(axis=-1).clip(0)
    exits = np.where(pace == 0, np.inf, ends[1]).min(axis=-1)
    distances = np.where(entries < exits, entries, np.inf)
    kinds = voxels[tuple(cells[distances.argmin(axis=1)].T)]
    # Where a ray meets an edge, it may count as passing on either side.
    with np.errstate(invalid="ignore"):
        is_grazed = (abs(exits - entries) < 2e-4) & (exits > 0)
    nearest = distances.min(axis=1)
    return nearest, kinds, (is_grazed & (entries <= nearest[:, None] + 2e-4)).any(axis=1)


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype("f4").astype(float)


@pytest.mark.parametrize("seed", range(8))
def test_the_walk_equals_brute_force(world, cast, seed):
    random, count = np.random.default_rng(seed), 1536
    shape = random.integers(1, [7, 24, 90, 300][seed % 4], 3)
    voxels = np.zeros(shape, np.uint8)
    cells = random.integers(0, shape, (min(shape.prod() // 5 + 1, 300), 3))
    voxels[tuple(cells.T)] = random.integers(1, 10, len(cells))
    origins = np.round(random.uniform(-0.3, 1.3, (count, 3)) * shape * 1024) / 1024
    targets = cells[random.integers(0, len(cells), count)] + random.uniform(-0.3, 1.3, (count, 3))
    origins[::16] = np.round(targets[::16] * 1024) / 1024  # in a block, or beside one
    origins = np.where(random.random((count, 3)) < 0.2, origins.round(), origins)  # on planes
    directions = targets - origins + random.normal(0, 0.01, (count, 3))
    is_level = (random.random((count, 3)) < 0.25) & (np.arange(count)[:, None] % 3 != range(3))
    origins = np.where(is_level, np.round(targets * 4) / 4, origins)  # along planes and axes
    directions = unit(directions * ~is_level)

    distances, kinds, faces, *_ = cast(world(voxels), origins, directions)
    expected, expected_kinds, is_unsure = against_every_block(voxels, origins, directions)
    assert is_unsure.mean() < 0.02
    np.testing.assert_allclose(distances[~is_unsure], expected[~is_unsure], rtol=1e-5, atol=1e-5)
    is_hit = np.isfinite(expected) & ~is_unsure
    assert 0.2 < is_hit.mean() < 0.95
    np.testing.assert_array_equal(kinds[is_hit], expected_kinds[is_hit])

    # The benchmark's own brute force agrees, and so do the faces.
    again, _, axes = first_blocks(voxels, origins, directions)
    np.testing.assert_allclose(again[~is_unsure], expected[~is_unsure])
    is_face = is_hit & (expected > 0)
    rises = directions[np.arange(count), axes] > 0
    np.testing.assert_array_equal(faces[is_face], (axes + 3 * rises)[is_face])


def test_no_ray_slips_between_blocks_that_share_only_an_edge(world, cast):
    side, random = 41, np.random.default_rng(0)
    from_middle = abs(np.indices((side,) * 3) - side // 2).sum(axis=0)
    origins = side // 2 + random.integers(-8, 9, (8192, 3)) / 2
    corners = random.integers(0, side + 1, origins.shape) + [0, 0, 0.5] * random.integers(
        0, 2, (8192, 1)
    )
    is_apart = (corners != origins).any(axis=1)
    runner = world((from_middle == 19).astype(np.uint8))
    assert np.isfinite(
        cast(runner, origins[is_apart], unit((corners - origins)[is_apart]))[0]
    ).all()


def test_a_surface_far_from_the_origin_does_not_shadow_itself(world, cast):
    random, voxels = np.random.default_rng(0), np.ones((2048, 3, 9), np.uint8)
    targets = random.uniform((2040, 0, 0), (2048, 3, 9), (4096, 3))
    targets[::2] = targets[::2].round()
    origins = targets + unit(random.normal((1, 0, 0), size=targets.shape)) * 900
    found = cast(world(voxels), origins, unit(targets - origins), lift=1e-4)
    is_hit = np.isfinite(found[0]) & (found[0] > 0)
    assert is_hit.mean() > 0.7
    assert (found[5][is_hit] == 0.5).all()


def test_empty_space_takes_few_steps(world, cast):
    voxels = np.zeros((1024, 70, 40), np.uint8)
    voxels[1023] = voxels[:, 0] = STONE
    distances, *_, steps, _ = cast(world(voxels), [(0.5, 68.5, 20.5)], [(1.0, 0, 0)])
    assert distances[0] == 1022.5
    assert steps[0] < 8


def test_a_camera_in_a_block_sees_out_only_by_x_ray(world, cast):
    voxels = np.array([1, 1, 2, 0, 0, 3], np.uint8).reshape(6, 1, 1)
    rays = [(0.5, 0.5, 0.5), (-1, 0.5, 0.5)], [(1.0, 0, 0)]
    assert cast(world(voxels), *rays)[0].tolist() == [0, 1]
    assert cast(world(voxels, x_ray=True), *rays)[0].tolist() == [4.5, 1]


def test_touching_glass_is_one_body(world, cast):
    voxels = np.zeros((20, 1, 1), np.uint8)
    voxels[2:9], voxels[11:14], voxels[14], voxels[17:] = GLASS, GLASS, STONE, GLASS
    origins = [(x, 0.5, 0.5) for x in (-1, 2, 9, 11.5, 17)]
    distances, kinds, _, crossed, *_ = cast(world(voxels, STANDARD), origins, [(1.0, 0, 0)])
    assert distances.tolist() == [3, 7, 2, 2.5, 3]
    assert kinds.tolist() == [GLASS, GLASS, GLASS, STONE, GLASS]
    assert crossed.tolist() == [0, GLASS, 0, GLASS, GLASS]


def test_the_floor_is_under_the_blocks_and_under_glass(world, cast):
    voxels = np.array([[[GLASS]], [[STONE]]], np.uint8)
    origins = [(-30, 4, 0.5), (1.5, 4, 0.5), (0.5, 1, 0.5), (0.5, -1, 0.5)]
    distances, kinds, *_ = cast(world(voxels, floor=True), origins, [(0, -1.0, 0)])
    assert distances.tolist() == [4, 3, 1, np.inf]
    assert kinds[:3].tolist() == [0, STONE, 0]

"""The traced light against closed forms, and the sketch against the traced light."""

import numpy as np
import pytest

from engine.formats.vox.world import matte
from scenes.voxels import lamps
from scenes.voxels.blocks import NUMBERS, linear_colours

WHITE, GREY, LAMP, BRIGHT, GLASS, WATER, MIRROR, WALL, BLACK = range(1, 10)
PALETTE = matte(np.full((256, 3), 255, np.uint8))
PALETTE["colour"][[GREY, WALL]], PALETTE["colour"][BLACK] = 188, 0
PALETTE["emission"][[LAMP, BRIGHT, WALL]] = 5, 40, 1
PALETTE["roughness"][[GLASS, WATER, MIRROR]] = 0
PALETTE["transmission"][[GLASS, WATER]], PALETTE["ior"][WATER] = 1, 1.2
PALETTE["metallic"][MIRROR] = 1
ALBEDO = linear_colours(PALETTE)[GREY, 0]


def radiance(runner, steps):
    runner.run(steps)
    return runner.scene.state()["radiance"].astype(float)


def peering(position, look_at):
    return {"position": position, "look_at": look_at, "fov": 0.01}


@pytest.mark.parametrize("mode", ["single-kernel", "wavefront"])
def test_white_blocks_glass_and_mirrors_vanish_in_a_furnace(world, mode):
    voxels = np.random.default_rng(0).choice([0, 0, 0, WHITE, GLASS, WATER, MIRROR], (4, 4, 4))
    runner = world(voxels, PALETTE, (32, 32), bounces=200, fov=16, mode=mode)
    assert radiance(runner, 16).mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("sampling", "most_faces"), [("mis", 5000), ("bsdf", 5000), ("mis", 99)])
def test_a_glowing_room_sums_its_bounces(world, monkeypatch, sampling, most_faces):
    monkeypatch.setattr(lamps, "MOST_FACES", most_faces)
    voxels = np.pad(np.zeros((70, 4, 6), np.uint8), 1, constant_values=WALL)
    voxels[10:12, :3, 3:5] = WALL
    view = {"position": (3, 3, 4), "look_at": (20, 2, 5), "fov": 90}
    runner = world(
        voxels, PALETTE, (32, 32), environment="none", bounces=3, sampling=sampling, **view
    )
    assert (runner.scene.lamps.resources["lamp_count"] > 1) == (most_faces > 99)
    expected = ALBEDO * sum(ALBEDO**bounce for bounce in range(4))
    assert radiance(runner, 16).mean() == pytest.approx(expected, rel=0.005)


def irradiance_under(voxels, point):
    """On a level surface, from the faces of lone glowing blocks, by Lambert's formula."""
    total, square = 0.0, np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    for cell in np.argwhere(PALETTE["emission"][voxels]):
        for axis in np.flatnonzero((point < cell) | (point > cell + 1)):
            corners = cell + np.insert(square, axis, point[axis] > cell[axis], axis=1) - point
            corners /= np.linalg.norm(corners, axis=1, keepdims=True)
            normals = np.cross(corners, following := np.roll(corners, 1, axis=0))
            angles = np.arccos((corners * following).sum(axis=1))
            upward = (angles * normals[:, 1] / np.linalg.norm(normals, axis=1)).sum()
            total += PALETTE["emission"][voxels[tuple(cell)]] * abs(upward) / 2
    return total


@pytest.mark.parametrize("sampling", ["mis", "light"])
def test_lamps_give_lamberts_irradiance_before_and_after_edits(world, click, sampling):
    voxels, point = np.zeros((40, 12, 40), np.uint8), np.array([20.3, 1, 20.6])
    voxels[:, 0], voxels[21, 3, 20], voxels[12, 9, 26], voxels[17, 1, 18] = GREY, LAMP, BRIGHT, LAMP
    view = peering((20.3, 2, 22), tuple(point))
    runner = world(
        voxels, PALETTE, (32, 32), environment="none", bounces=1, sampling=sampling, **view
    )

    def check():
        expected = ALBEDO / np.pi * irradiance_under(runner.scene.state()["voxels"], point)
        assert radiance(runner, 256).mean() == pytest.approx(expected, rel=0.01)
        return expected

    first = check()
    click(runner, 21.5, 20.5, tool="remove")
    click(runner, 20.5, 19.5, tool="add", block=BRIGHT)
    assert abs(check() / first - 1) > 0.2
    runner.scene.undo()
    check()


@pytest.mark.parametrize(
    ("layers", "indices"),
    [([GLASS] * 5, [1, 1.5, 1]), ([GLASS, GLASS, WATER, WATER], [1, 1.5, 1.2, 1])],
)
def test_a_window_reflects_only_where_the_index_changes(world, layers, indices):
    voxels = np.tile(np.array([*layers, 0, BLACK], np.uint8), (9, 9, 1))
    runner = world(voxels, PALETTE, (64, 64), **peering((4.5, 4.5, -9), (4.5, 4.5, 0)))
    fresnel = (np.diff(indices) / np.add(indices[1:], indices[:-1])) ** 2
    odds = (fresnel / (1 - fresnel)).sum()  # which add up over a pile of plates (Stokes)
    assert radiance(runner, 32).mean() == pytest.approx(odds / (1 + odds), rel=0.02)


def test_haze_veils_blocks_and_not_the_sky(world):
    runner = world([[[BLACK]]], PALETTE, haze=5, **peering((0.5, 0.5, 101), (0.5, 0.5, 0)))
    assert radiance(runner, 1) == pytest.approx(1 - np.exp(-0.5), rel=1e-4)
    runner.update({"look_at": (0, 50, 0)})
    assert radiance(runner, 1) == pytest.approx(1, rel=1e-4)


def test_it_is_dark_inside_a_block(world):
    runner = world(np.ones((3, 3, 3), np.uint8), position=(1.5, 1.5, 1.5), look_at=(0, 0, 0))
    assert not runner.draw((16, 16)).pixels(linear=True).any()
    assert not radiance(runner, 2).any()


def test_the_sketch_has_shadows_occlusion_and_lamplight(world):
    voxels = np.zeros((40, 9, 40), np.uint8)
    voxels[:, 0], voxels[18:22, :8, 18:22], voxels[4, 3, 4] = GREY, GREY, BRIGHT
    runner = world(voxels, PALETTE, environment="day")

    def seen(x, z):
        runner.update(peering((x, 2, z + 0.01), (x, 1, z)))
        return runner.draw((16, 16)).pixels(linear=True).mean()

    sunny, shaded, cornered = seen(35, 35), seen(25, 15), seen(22.05, 19.5)
    assert sunny > 2 * shaded > 2.6 * cornered > 0
    assert seen(4.5, 4.5) > 2 * sunny


def test_the_sketch_looks_like_the_traced_light(launch):
    pictures = []
    for lighting, steps in ("quick", 16), ("traced", 64):
        runner = launch("voxels", grid=64, lighting=lighting, fov=22)
        runner.run(steps, (48, 32))
        is_land = runner.scene.depths() > 0
        pictures.append(runner.draw((48, 32)).pixels()[is_land].astype(float))
    assert abs(pictures[0] - pictures[1]).mean() < 10
    assert abs(pictures[0].mean() - pictures[1].mean()) < 4


def test_the_window_sketches_in_motion_and_then_fades_to_the_traced_light(world):
    runner = world([[[NUMBERS["brick"]]]], floor=True)
    scene = runner.scene

    def frame():
        scene.tick(0.1)
        runner.step(4)
        return runner.draw((16, 16), is_preview=True).pixels(linear=True)

    for turn in range(3):
        runner.update(scene.orbit.turned(turn + 1, 0).settings())
        sketch = frame()
        assert not scene.film.exposure.samples
    np.testing.assert_array_equal(frame(), sketch)
    for samples in range(4, 40, 4):
        shown, traced = frame(), scene.state()["radiance"]
        assert scene.film.exposure.samples == samples
        np.testing.assert_allclose(
            shown, sketch + min(samples / 32, 1) * (traced - sketch), atol=1e-5
        )


def test_a_tilted_lens_blurs_what_is_off_its_plane(world):
    voxels = np.where(np.indices((40, 1, 40)).sum(axis=0) % 2, WHITE, BLACK)
    view = {"position": (20, 14, 34), "look_at": (20, 1, 20), "fov": 20, "bounces": 1}
    runner = world(voxels, PALETTE, (48, 48), aperture=8, **view)

    def contrast_at_the_top(tilt):
        runner.update({"tilt": tilt})
        return radiance(runner, 16)[:8].std()

    assert contrast_at_the_top(47) > 2 * contrast_at_the_top(-30)

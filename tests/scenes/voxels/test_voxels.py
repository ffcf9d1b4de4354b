"""The generated world, states, files and editing."""

import json

import numpy as np
import pytest
from pyglm import glm

from engine.errors import UserError
from engine.opening import open_file
from engine.runner import Runner
from engine.scene import Pointer
from scenes.voxels import Voxels, landscape
from scenes.voxels.blocks import NUMBERS, STANDARD

BRICK, LANTERN, STONE = NUMBERS["brick"], NUMBERS["lantern"], NUMBERS["stone"]
SIZE = 16, 16


def blocks(runner):
    return runner.scene.state()["voxels"]


@pytest.fixture
def opened(device, demos):
    def opened(path):
        demo, start = open_file(path, demos)
        assert demo is Voxels
        return Runner(demo, device, start=start)

    return opened


def test_the_classic_world_has_its_hills_trees_islands_and_orb(launch):
    voxels = blocks(launch("voxels", **Voxels.presets["classic"]))
    assert (voxels.shape, voxels.dtype) == ((64, 64, 64), np.uint8)
    for name in ("grass", "dirt", "stone", "wood", "leaves", "water", "orb"):
        assert (voxels == NUMBERS[name]).sum() > 20, name
    assert voxels[:, 0].all()
    assert np.ptp((voxels == 0).argmax(axis=1)) > 10
    is_afloat = (voxels == STONE) & np.logical_or.accumulate(voxels == 0, axis=1)
    assert is_afloat.sum() > 300
    red, green, blue = STANDARD["colour"][NUMBERS["orb"]]
    assert blue > red > 2 * green


def test_the_seed_and_the_worlds_number_decide_the_world(launch):
    first, again, *others = (
        blocks(launch("voxels", seed=seed, grid=37, world=number))
        for seed, number in [(1, 0), (1, 0), (2, 0), (1, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert all((other != first).mean() > 0.02 for other in others)


def test_the_height_follows_the_grid():
    assert [landscape.shape_of(side)[1] for side in (16, 64, 256, 1024)] == [16, 64, 128, 256]


@pytest.mark.parametrize(
    ("shape", "dtype", "most"),
    [((1, 1, 1), "u1", 1), ((5, 3, 7), "u1", 0), ((9, 2, 13), "?", 1), ((2048, 1, 3), ">i8", 255)],
)
def test_a_bare_array_comes_back_the_same(cli, device, shape, dtype, most):
    voxels = np.asfortranarray(np.random.default_rng(0).integers(0, most + 1, shape).astype(dtype))
    np.savez("in.npz", voxels=voxels)
    options = "--steps", 0, "--size", "16x16", "--backend", device.backend
    assert cli("render", "in.npz", *options, "--state-out", "out.npz", "-o", "a.png")[0] == 0
    np.testing.assert_array_equal(np.load("out.npz")["voxels"], voxels.astype("u1"), strict=True)


def test_the_largest_world_fits_any_device(world, click):
    voxels = np.zeros((1024, 256, 1024), np.uint8)
    voxels[::93, 255, 1023] = STONE
    runner = world(voxels)
    click(runner, 1023.5, 1023.5, tool="paint", block=BRICK)
    voxels[1023, 255, 1023] = BRICK
    assert np.array_equal(blocks(runner), voxels)


CUBE = np.ones((2, 2, 2), np.uint8)
MURKY = STANDARD.copy()
MURKY["roughness"][7] = np.nan


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"voxels": CUBE[0]}, "[X, Y, Z]"),
        ({"voxels": CUBE[:0]}, "[X, Y, Z]"),
        ({"voxels": np.zeros((2049, 1, 1))}, "2,048 a side"),
        ({"voxels": CUBE * np.int16(256)}, "from 0 to 255"),
        ({"voxels": CUBE / 2}, "whole numbers"),
        ({"voxels": CUBE, "palette": np.zeros((256, 3))}, "256 records"),
        ({"voxels": CUBE, "palette": MURKY}, "roughness"),
        ({"voxels": CUBE, "corner": np.zeros(2)}, "corner"),
    ],
)
def test_a_bad_state_is_refused_by_cause(cli, arrays, cause):
    np.savez("bad.npz", **arrays)
    status, _, error = cli("render", "bad.npz", "-o", "a.png")
    assert status == 2
    assert cause in error


@pytest.mark.parametrize("lighting", ["traced", "quick"])
def test_an_edited_run_resumes_exactly(world, click, opened, tmp_path, lighting):
    voxels = np.random.default_rng(0).choice([0, 0, STONE, LANTERN], (9, 3, 9))
    runner = world(voxels, floor=True, grain=0.3, lighting=lighting)
    click(runner, -4.5, 2.5, tool="add", block=LANTERN, brush=3)
    click(runner, 4.5, 4.5, tool="remove")
    runner.run(2)
    runner.save_state(tmp_path / "half.npz")
    resumed = opened(tmp_path / "half.npz")
    runner.run(3)
    resumed.step(3)
    assert not resumed.start.warnings
    for name, array in runner.scene.state().items():
        np.testing.assert_array_equal(resumed.scene.state()[name], array, name)


def test_public_files_place_their_voxels_and_read_back(public_data, opened, tmp_path):
    facts = json.loads((public_data / "facts.json").read_text())["files"]
    for path in (public_data / "vox").glob("*.vox"):
        runner = opened(path)
        assert np.count_nonzero(blocks(runner)) == facts[f"vox/{path.name}"]["voxels_placed"]
        runner.save(tmp_path / "again.vox", SIZE)
        again = opened(tmp_path / "again.vox").scene.state()
        np.testing.assert_array_equal(again["voxels"], blocks(runner))
        np.testing.assert_array_equal(again["palette"][1:], runner.scene.state()["palette"][1:])


def test_a_generated_world_over_256_a_side_reads_back(launch, opened, tmp_path):
    runner = launch("voxels", grid=260)
    runner.save(tmp_path / "world.vox", SIZE)
    again = opened(tmp_path / "world.vox").scene.state()
    assert np.array_equal(again["voxels"], blocks(runner))
    np.testing.assert_array_equal(again["palette"], STANDARD)


def test_a_model_is_framed_whole_and_is_not_mirrored(world):
    voxels = np.zeros((40, 40, 40), np.uint8)
    red, blue = NUMBERS["poppy"], NUMBERS["deep_water"]
    voxels[20:30, 0, 20], voxels[20, :10, 20], voxels[20, 0, 20:30] = red, STONE, blue
    runner = world(voxels, size=(64, 64), lighting="plain")
    picture, is_block = runner.draw((64, 64)).pixels(linear=True), runner.scene.depths() > 0
    rows, columns = np.nonzero(is_block)
    assert 0 < min(*rows, *columns) <= max(*rows, *columns) < 63
    assert np.ptp(rows) > 32
    reds, blues = (
        np.nonzero(picture[..., a] > 3 * picture[..., b])[1] for a, b in [(0, 2), (2, 0)]
    )
    assert reds.mean() > blues.mean() + 10  # seen from the front, +x is to the right


def test_each_tool_changes_just_the_cells_of_its_brush(world, click):
    voxels = np.zeros((30, 20, 30), np.uint8)
    voxels[:, :8] = STONE
    runner, places = world(voxels), np.moveaxis(np.indices(voxels.shape), 0, -1)
    click(runner, 3.5, 4.5, tool="remove")
    voxels[3, 7, 4] = 0
    click(runner, 20.5, 9.5, tool="add", block=BRICK, brush=7)
    voxels[(np.linalg.norm(places - (20, 8, 9), axis=-1) <= 3.5) & (voxels == 0)] = BRICK
    click(runner, 9.5, 20.5, tool="paint", block=LANTERN, brush=4, round_brush=False)
    voxels[8:12, 6:8, 19:23] = LANTERN
    np.testing.assert_array_equal(blocks(runner), voxels)


@pytest.mark.parametrize("seed", range(2))
def test_edits_leave_the_bricks_as_a_fresh_start_would_and_undo_in_turn(world, click, launch, seed):
    random, voxels = np.random.default_rng(seed), np.zeros((190, 9, 30), np.uint8)
    voxels[:, :2], voxels[::40, :, ::11] = STONE, LANTERN
    runner = world(voxels, floor=True)
    scene, versions = runner.scene, [voxels]

    def derived(scene):
        return [scene.resources()[name].read(np.uint32) for name in ("bricks", "glowing_faces")]

    at_first = derived(scene)
    for tool in ("paint", "remove", "add", "remove", "add", "add"):
        x, z = random.uniform(0, (190, 30))
        click(
            runner, x, z, tool=tool, brush=random.integers(9, 30), block=LANTERN + len(versions) % 2
        )
        versions.append(blocks(runner))
    assert all(map(np.array_equal, derived(scene), derived(launch("voxels", scene.state()).scene)))
    for version in versions[-2::-1]:
        scene.undo()
        np.testing.assert_array_equal(blocks(runner), version)
    assert all(map(np.array_equal, derived(scene), at_first))
    for version in [*versions[1:], versions[-1]]:
        scene.redo()
        np.testing.assert_array_equal(blocks(runner), version)


def test_building_beside_a_model_grows_it_as_far_as_there_is_room(world, click):
    runner = world(CUBE, floor=True)
    click(runner, -2.5, 0.5, tool="add", block=BRICK)
    assert blocks(runner)[:, 0, 0].tolist() == [BRICK, 0, 0, 1, 1]
    assert runner.scene.state()["corner"].tolist() == [-3, 0, 0]
    with pytest.raises(UserError, match="beyond the room"):
        click(runner, -70, 0.5)


def test_edits_are_unsaved_until_saved_or_undone(world, click, device, tmp_path):
    runner = world(CUBE)

    def is_unsaved_after(action, *arguments, **settings):
        action(*arguments, **settings)
        return runner.scene.has_unsaved_edits

    assert not is_unsaved_after(click, runner, 0.5, 0.5, tool="paint", block=1)  # as it was
    assert not is_unsaved_after(click, runner, 9, 9, tool="remove")
    assert is_unsaved_after(click, runner, 0.5, 0.5)
    assert not is_unsaved_after(runner.scene.undo)
    assert is_unsaved_after(runner.scene.redo)
    assert not is_unsaved_after(runner.save, tmp_path / "a.vox", SIZE)
    assert is_unsaved_after(runner.scene.undo)
    assert is_unsaved_after(runner.move_to, device)
    assert not is_unsaved_after(runner.scene.redo)
    assert is_unsaved_after(runner.scene.undo)
    assert is_unsaved_after(click, runner, 1.5, 1.5)  # as many edits as were saved, but others


def test_a_click_edits_a_drag_orbits_and_a_right_click_picks(world):
    runner = world(np.full((5, 5, 5), STONE), pixel_size=1)
    scene, left = runner.scene, frozenset({"left"})

    def press(*moves):
        pointers = [Pointer((8, 8), SIZE, pressed=left, held=left)]
        pointers += [Pointer((8, 8), SIZE, move, held=left) for move in moves]
        for pointer in [*pointers, Pointer((8, 8), SIZE)]:
            runner.update(scene.point(pointer) or {})
        return np.count_nonzero(blocks(runner)), scene.orbit.position

    home = scene.orbit.position
    assert press((1, 1)) == (124, home)
    count, position = press((3, 0), (3, 0), (-6, 0))
    assert count == 124
    assert glm.distance(position, home) > 1
    assert scene.point(Pointer((8, 8), SIZE, pressed=frozenset({"right"}))) == {"block": STONE}


def test_the_brush_shows_in_the_window_only(world):
    runner, size = world(np.full((5, 5, 5), STONE), size=(64, 64)), (64, 64)
    plain = runner.draw(size).pixels()
    runner.scene.pointer = Pointer((25, 35), size)
    np.testing.assert_array_equal(runner.draw(size).pixels(), plain)
    rows, columns = np.nonzero((runner.draw(size, is_preview=True).pixels() != plain).any(axis=2))
    assert 35 in rows
    assert 25 in columns
    assert max(np.ptp(rows), np.ptp(columns)) < 14


def test_a_state_overrules_grid_and_world_and_keeps_its_camera(cli):
    common = "render", "voxels", "--steps", 0, "--state-out"
    assert cli(*common, "a.npz", "--set", "grid=32", "--set", "position=10,40,10")[0] == 0
    assert cli(*common, "b.npz", "a.npz", "--preset", "vast", "--set", "world=3")[0] == 0
    with np.load("a.npz") as first, np.load("b.npz") as second:
        assert all(np.array_equal(first[name], second[name]) for name in first)


def test_writing_a_world_traces_no_light(cli, demos, monkeypatch):
    monkeypatch.setattr(demos["voxels"], "step", lambda *_: pytest.fail("it took a step"))
    assert cli("render", "voxels", "--set", "grid=16", "-o", "a.vox")[0] == 0

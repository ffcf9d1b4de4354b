import json
import struct
import tracemalloc
import zlib
from itertools import permutations, product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine import progress
from engine.errors import UserError
from engine.formats.vox import load_vox, read_vox, write_vox
from engine.formats.vox.reader import MOST_BYTES
from engine.formats.vox.world import VoxelWorld, matte
from tests.engine.formats.vox_files import (
    chunk,
    dot,
    group,
    ints,
    layer,
    material,
    model,
    old_material,
    scene,
    shape,
    transform,
    vox,
)

FIELDS = ["emission", "roughness", "metallic", "transmission", "ior"]
TURNS = list(product(permutations(range(3)), product((0, 1), repeat=3)))


def cells(voxels):
    """Each filled cell's kind, by its place."""
    return {tuple(place): voxels[tuple(place)] for place in np.argwhere(voxels).tolist()}


def byte_and_matrix(columns, signs):
    byte = columns[0] + 4 * columns[1] + 16 * signs[0] + 32 * signs[1] + 64 * signs[2]
    return byte, np.diag((-1.0) ** np.array(signs)) @ np.eye(3)[list(columns)]


@pytest.fixture
def written(tmp_path):
    def written(voxels, palette=None):
        palette = matte(np.zeros((256, 3), np.uint8)) if palette is None else palette
        write_vox(tmp_path / "world.vox", VoxelWorld(voxels, palette))
        return (tmp_path / "world.vox").read_bytes()

    return written


@pytest.mark.parametrize("version", [150, 200])
def test_z_up_is_turned_to_y_up_and_not_mirrored(version):
    arms = model((2, 3, 4), (0, 0, 0, 9), (1, 0, 0, 1), (0, 2, 0, 2), (0, 0, 3, 3))
    world = read_vox(vox(arms, version=version))
    assert (world.voxels.shape, world.warnings) == ((2, 4, 3), ())
    assert cells(world.voxels) == {(0, 0, 2): 9, (1, 0, 2): 1, (0, 0, 0): 2, (0, 3, 2): 3}


def test_the_default_palette_has_the_formats_colours():
    colours = read_vox(vox(dot())).palette["colour"]
    known = {1: "ffffff", 2: "ffffcc", 7: "ffccff", 36: "ff0000", 37: "ccffff", 215: "000033"}
    known |= {216: "ee0000", 225: "110000", 226: "00ee00", 238: "0000bb", 255: "111111"}
    assert {kind: colours[kind].tobytes().hex() for kind in known} == known
    assert zlib.crc32(colours.tobytes()) == 0x09394FA7  # of the published table, as RGB


def test_the_first_colour_is_for_kind_1_whatever_the_order_of_the_swatches():
    colours = np.random.default_rng(0).integers(0, 256, (256, 4), np.uint8)
    swatches = chunk("IMAP", bytes(range(255, -1, -1)))
    world = read_vox(vox(dot(7), chunk("RGBA", colours.tobytes()), swatches))
    assert world.voxels.item() == 7
    assert_array_equal(world.palette["colour"][1:], colours[:255, :3])


LEFTOVERS = {"rough": 0.25, "ior": 0.3, "ri": 1.25, "metal": 0.5, "trans": 0.75, "alpha": 0.75}
LEFTOVERS |= {"emit": 0.5, "flux": 2, "d": 0.05}


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (material(5, **LEFTOVERS), (0, 1, 0, 0, 1.5)),
        (material(5, type="_diffuse", weight=1, **LEFTOVERS), (0, 1, 0, 0, 1.5)),
        (material(5, type="_metal", **LEFTOVERS), (0, 0.25, 0.5, 0, 1.25)),
        (material(5, type="_glass", **LEFTOVERS), (0, 0.25, 0, 0.75, 1.25)),
        (material(5, type="_blend", **LEFTOVERS), (0, 0.25, 0.5, 0.75, 1.25)),
        (material(5, type="_emit", **LEFTOVERS), (8, 1, 0, 0, 1.5)),
        (material(5, type="_media", **LEFTOVERS), (0, 0, 0, 0.5, 1)),
        (material(5, type="_metal", ior=0.25), (0, 0, 0, 0, 1.25)),
        (material(5, type="_metal", weight=0.5, plastic=0), (0, 0, 0.5, 0, 1.5)),
        (material(5, type="_metal", weight=0.5, plastic=1), (0, 0, 0, 0, 1.5)),
        (material(5, type="_glass", weight=0.5, ior=1), (0, 0, 0, 0.5, 2)),
        (material(5, type="_emit", weight=0.25, flux=1), (1, 1, 0, 0, 1.5)),
        (material(5, type="_glass", trans=7, rough=-1, ri=0), (0, 0, 0, 1, 1)),
        (old_material(5, 0, 1, 0b10, 0.5), (0, 1, 0, 0, 1.5)),
        (old_material(5, 1, 0.75, 0b111, 0, 0.5, 1), (0, 0.5, 0.75, 0, 1.5)),
        (old_material(5, 2, 1, 0b11010, 0.125, 0.25, 1), (0, 0.125, 0, 1, 1.25)),
        (old_material(5, 3, 0.5, 0b11100000, 0.5, 1), (8, 1, 0, 0, 1.5)),
        (material(261, type="_emit", emit=1), (0, 1, 0, 0, 1.5)),
    ],
    ids=lambda _: "",
)
def test_a_material_takes_only_the_sliders_of_its_type(stored, expected):
    palette = read_vox(vox(dot(5), stored)).palette
    assert palette[FIELDS][5].tolist() == expected
    assert set(np.delete(palette[FIELDS], 5).tolist()) == {(0, 1, 0, 0, 1.5)}


def test_clouds_get_a_warning_only_if_they_are_used():
    assert "cloud" in read_vox(vox(dot(5), material(5, type="_media"))).warnings[0]
    assert not read_vox(vox(dot(4), material(5, type="_media"))).warnings


@pytest.mark.parametrize("size", [(2, 4, 6), (3, 5, 7), (1, 4, 5)])
def test_nested_turns_put_each_voxel_where_its_centre_goes(size):
    rng = np.random.default_rng(sum(size))
    places = np.argwhere(np.ones(size))
    block = model(size, np.column_stack([places, 1 + np.arange(len(places))]))
    for turn in TURNS:
        inner, inner_matrix = byte_and_matrix(*turn)
        outer, outer_matrix = byte_and_matrix(*TURNS[rng.integers(48)])
        inner_move, outer_move = rng.integers(-5, 6, (2, 3))
        graph = [
            transform(0, 1) + group(1, 2, 4),
            transform(2, 3, {"t": "-20 20 -20"}) + shape(3, 1),  # marks the world's lowest corner
            transform(4, 5, {"r": outer, "t": " ".join(map(str, outer_move))}) + group(5, 6),
            transform(6, 7, {"r": inner, "t": " ".join(map(str, inner_move))}) + shape(7, 0),
        ]
        centres = places + 0.5 - np.floor(np.divide(size, 2))
        x, y, z = ((centres @ inner_matrix.T + inner_move) @ outer_matrix.T + outer_move).T
        expected = np.floor([x + 20, z + 20, 21 - y]).astype(int).T.tolist()
        expected = {tuple(place): kind for kind, place in enumerate(expected, 1)}
        assert cells(read_vox(vox(block, dot(255), *graph)).voxels) == expected | {(0, 0, 0): 255}


def test_a_turn_is_read_by_rows():
    """The description's own example, whose rows are y, -z and -x."""
    arms = model((4, 4, 4), (0, 0, 0, 1), (1, 0, 0, 2), (0, 2, 0, 3))
    voxels = read_vox(vox(arms, transform(0, 1, {"r": 0b1101001}), shape(1, 0))).voxels
    assert cells(voxels) == {(0, 3, 0): 1, (0, 2, 0): 2, (2, 3, 0): 3}


def test_instances_share_a_model_and_the_later_object_shows():
    pair = model((2, 1, 1), (0, 0, 0, 1), (1, 0, 0, 2))
    hole = model((2, 1, 1), (0, 0, 0, 3), (1, 0, 0, 0))
    world = read_vox(vox(pair, hole, scene((0, "0 0 0"), (0, "3 0 0"), (1, "3 0 0"))))
    assert world.voxels.ravel().tolist() == [1, 2, 0, 3, 2]


@pytest.mark.parametrize("hiding", [{"hidden": 1}, {"layer": 3}])
def test_what_is_inside_a_hidden_node_or_layer_is_left_out(hiding):
    graph = transform(0, 1) + group(1, 2, 4) + transform(2, 3, hidden=0) + shape(3, 0)
    graph += transform(4, 5, {"t": "5 0 0"}, **hiding) + group(5, 6) + transform(6, 3)
    world = read_vox(vox(dot(), graph, layer(0, hidden=0), layer(3, hidden=1)))
    assert world.voxels.shape == (1, 1, 1)
    assert "hidden" in world.warnings[0]


@pytest.mark.parametrize(
    "animation",
    [
        vox(chunk("PACK", ints(2)), model((2, 1, 1), (0, 0, 0, 1), (1, 0, 0, 2)), dot(3)),
        vox(
            dot(1), dot(3), dot(2), transform(0, 1), group(1, 2, 4), transform(2, 3), shape(3, 0),
            transform(4, 5, {"f": 9, "t": "7 0 0"}, {"f": 0, "t": "1 0 0"}),
            shape(5, (1, 10), (2, 2)),
        ),
    ],
    ids=["pack", "keyframes"],
)  # fmt: skip
def test_an_animation_shows_its_first_frame(animation):
    world = read_vox(animation)
    assert world.voxels.ravel().tolist() == [1, 2]
    assert "first frame" in world.warnings[0]


def test_models_without_a_graph_stand_in_a_row():
    world = read_vox(vox(model((3, 1, 5), (2, 0, 0, 1)), dot(2)))
    assert cells(world.voxels) == {(2, 0, 0): 1, (7, 0, 0): 2}
    assert "in a row" in world.warnings[0]


def test_what_other_programs_add_or_omit_does_no_harm():
    data = vox(chunk("ODD!", b"123", children=dot(2)), dot(1), chunk("rCAM", b"\xff" * 9))
    assert read_vox(data).voxels.item() == 1
    assert read_vox(data + b"trailing").voxels.item() == 1
    assert read_vox(data[:16] + ints(0) + data[20:]).voxels.item() == 1


def test_empty_boxes_give_way_and_a_stray_empty_model_takes_no_room():
    roomy = model((256, 256, 256), (0, 0, 0, 1))
    world = read_vox(vox(roomy, scene((0, "0 0 0"), (0, "1900 9 0"))))
    assert (cells(world.voxels), world.warnings) == ({(0, 0, 9): 1, (1900, 0, 0): 1}, ())
    stray = vox(dot(), model((40, 40, 40)), scene((0, "0 0 0"), (1, "500 0 0")))
    assert read_vox(stray).voxels.shape == (1, 1, 1)


def test_objects_too_far_apart_for_the_grid_are_moved_closer():
    objects = scene((0, "-900 900 0"), (1, "-898 900 0"), (2, "900 -900 800"))
    world = read_vox(vox(dot(1), dot(2), dot(3), objects))
    assert cells(world.voxels) == {(0, 0, 0): 1, (2, 0, 0): 2, (7, 5, 5): 3}
    assert "1,801 x 801 x 1,801" in world.warnings[0]


def doubling(levels):
    """A graph with 2 ** levels instances of model 0."""
    groups = [group(level, level + 1, level + 1) for level in range(levels)]
    return b"".join(groups) + shape(levels, 0)


WIDE = model((256, 256, 256), (0, 0, 0, 1), (255, 255, 255, 1))
SOLID = model((32, 32, 32), np.insert(np.argwhere(np.ones((32, 32, 32))), 3, 1, axis=1))
REFUSALS = {
    "the file is empty": b"",
    "not a MagicaVoxel file": b"\x89PNG" + bytes(99),
    "SLAB6": ints(2, 3, 4) + bytes(24 + 768),
    "no MAIN": b"VOX " + ints(150) + dot(),
    "cut off": vox(dot(), b"RGBA" + ints(2**31 - 1, 0)),
    "no models": vox(),
    "no XYZI": vox(dot(), chunk("SIZE", ints(1, 1, 1))),
    "no SIZE": vox(dot(), chunk("XYZI", ints(0))),
    "XYZI chunk holds less": vox(chunk("SIZE", ints(1, 1, 1)), chunk("XYZI", ints(2**31 - 1))),
    "RGBA chunk holds less": vox(dot(), chunk("RGBA", bytes(768))),
    "nGRP chunk holds less": vox(dot(), chunk("nGRP", ints(0, 0, -1))),
    "MATL chunk holds less": vox(dot(), chunk("MATL", ints(1, 2**31 - 1))),
    "100,000 x 1 x 1, and the format's limit": vox(model((100_000, 1, 1))),
    "outside their model, which is 2 x 3 x 4": vox(model((2, 3, 4), (1, 3, 1, 1))),
    "'nan' is no value for _rough": vox(dot(), material(1, type="_metal", rough="nan")),
    "'0,5' is no value for _emit": vox(dot(), material(1, type="_emit", emit="0,5")),
    "'5' is no value for _r": vox(dot(), transform(0, 1, {"r": 5}), shape(1, 0)),
    "'1 2' is no value for _t": vox(dot(), scene((0, "1 2"))),
    "'0 0 9999999999' is no value": vox(dot(), scene((0, "0 0 9999999999"))),
    "cycle": vox(dot(), transform(0, 1), group(1, 2), transform(2, 1)),
    "needs node 1": vox(dot(), transform(0, 1)),
    "needs model 1": vox(dot(), scene((1, "0 0 0"))),
    "needs model -1": vox(dot(), scene((-1, "0 0 0"))),
    "two nodes numbered 0": vox(dot(), shape(0, 0), shape(0, 0)),
    "deeper than the limit": vox(dot(), *(transform(node, node + 1) for node in range(2000))),
    "multiply past the limit of 262,144": vox(dot(), doubling(100)),
    "multiply to 1,073,741,824 voxels": vox(SOLID, doubling(15)),
    "all of its objects are hidden": vox(dot(), scene((0, "0 0 0")), layer(0, hidden=1)),
    "its scene is empty": vox(dot(), scene()),
    "2,049 x 1 x 1 cells": vox(dot(), scene((0, "0 0 0"), (0, "2048 0 0"))),
    "768 x 768 x 768 cells": vox(WIDE, scene(*((0, f"{n} {n} {n}") for n in (0, 256, 512)))),
    "apart from voxels": vox(dot(), chunk("nGRP", bytes(16 << 20))),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_by_cause_before_its_grid_is_made(cause):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=cause):
            read_vox(REFUSALS[cause])
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()


def test_models_have_a_limit(monkeypatch):
    monkeypatch.setattr("engine.formats.vox.reader.MOST_MODELS", 3)
    assert np.count_nonzero(read_vox(vox(dot() * 3)).voxels) == 3
    with pytest.raises(UserError, match="limit of 3 models"):
        read_vox(vox(dot() * 4))


def test_a_file_may_be_larger_than_a_text_file_but_has_a_limit(tmp_path):
    path = tmp_path / "padded.vox"
    with path.open("wb", buffering=0) as file:
        file.write(vox(dot()))
        file.truncate(257 << 20)
        assert load_vox(path).voxels.item() == 1
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(UserError, match="limit of 1,040 MiB"):
        load_vox(path)


SAMPLE = vox(
    model((2, 3, 1), (1, 2, 0, 1)), dot(2), transform(0, 1, {"r": 17}), group(1, 2, 4),
    transform(2, 3, {"t": "4 5 6"}), shape(3, 0), transform(4, 5), shape(5, (1, 0)),
    layer(0, name="a"), material(1, type="_emit", emit=0.5), old_material(2, 1, 1, 2, 0.5),
)  # fmt: skip


def test_every_truncation_is_called_cut_off():
    assert np.count_nonzero(read_vox(SAMPLE).voxels) == 2
    for length in range(1, len(SAMPLE)):
        with pytest.raises(UserError, match="cut off"):
            read_vox(SAMPLE[:length])


def test_a_wrong_byte_gives_a_sound_world_or_a_refusal():
    rng, refusals = np.random.default_rng(0), 0
    for place, _ in product(range(len(SAMPLE)), range(4)):
        data = bytearray(SAMPLE)
        data[place] = rng.choice([0, 1, 127, 255, rng.integers(256)])
        try:
            world = read_vox(bytes(data))
        except UserError:
            refusals += 1
        else:
            assert np.count_nonzero(world.voxels) <= 2
            assert np.isfinite(world.palette[FIELDS].tolist()).all()
    assert refusals > len(SAMPLE)


@pytest.mark.parametrize("size", [(1, 1, 1), (5, 4, 3), (256, 3, 257), (3, 600, 2), (2048, 1, 515)])
@pytest.mark.parametrize("density", [0, 0.5])
def test_a_written_world_reads_back_the_same(written, size, density):
    rng = np.random.default_rng(size)
    voxels = rng.integers(1, 256, size, np.uint8) * (rng.random(size) < density)
    world = read_vox(written(voxels))
    assert_array_equal(world.voxels, voxels, strict=True)
    assert not world.warnings


def test_empty_pieces_are_left_out_but_their_room_is_kept(written):
    voxels = np.zeros((600, 300, 7), np.uint8)
    voxels[300, 10, 2] = voxels[511, 256, 6] = 9
    data = written(voxels)
    sizes = [struct.unpack_from("<3i", part, 8) for part in data.split(b"SIZE")[1:]]
    assert sizes == [(256, 7, 256), (256, 7, 44)]
    assert_array_equal(read_vox(data).voxels, voxels, strict=True)


def test_any_palette_reads_back_the_same(written):
    rng = np.random.default_rng(0)
    palette = matte(rng.integers(0, 256, (256, 3), np.uint8))
    values = rng.random((5, 256))
    values[0], values[4] = 10 ** (6 * values[0] - 3), 1 + 2 * values[4]
    for bit, field in enumerate(FIELDS):  # so that every mixture of them is there
        palette[field] = np.where(np.arange(1, 257) >> bit & 1, values[bit], palette[field])
    assert_array_equal(read_vox(written(np.ones((1, 1, 1), np.uint8), palette)).palette, palette)


def test_reading_and_writing_report_their_progress(written):
    reports = set()
    with progress.listening(lambda *report: reports.add(report)):
        read_vox(written(np.ones((512, 1, 1), np.uint8)))
    assert {("Writing the voxels", 0.5), ("Placing the voxels", 0.5)} <= reports


def test_public_files_place_every_voxel_and_survive_saving(public_data, written):
    facts = json.loads((public_data / "facts.json").read_text())["files"]
    names = [name for name in facts if name.endswith(".vox")]
    assert names
    for name in names:
        world = load_vox(public_data / name)
        assert (np.count_nonzero(world.voxels), world.warnings) == (
            facts[name]["voxels_placed"],
            (),
        )
        saved = read_vox(written(world.voxels, world.palette))
        assert_array_equal(saved.voxels, world.voxels, strict=True)
        assert_array_equal(saved.palette, world.palette)

import json
import math
import struct
import sys

import DracoPy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import UserError
from tests.engine.formats.model_files import (
    SQUARE,
    TRIANGLE,
    Gltf,
    area_vectors,
    bounds,
    corners,
    read_saved,
    unit,
)

QUARTER_ABOUT_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
FACING_Z = [(0, 0, 1)] * 3


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path)


def test_a_node_scales_then_turns_then_moves_within_its_parent(gltf):
    child = gltf.add(
        "nodes", mesh=gltf.mesh(), scale=[2, 3, 1], rotation=QUARTER_ABOUT_Z, translation=[1, 0, 0]
    )
    gltf.add("nodes", children=[child], matrix=[0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1e9, 0, 0, 1])
    expected = [(1e9, 0, 1), (1e9, 2, 1), (1e9, 0, -2)]
    assert_allclose(corners(gltf.read())[0], expected, rtol=0, atol=1e-9)


def test_only_the_default_scene_is_read(gltf):
    mesh = gltf.mesh()
    for z in (1, 2):
        gltf.add("scenes", nodes=[gltf.add("nodes", mesh=mesh, translation=[0, 0, z])])
    assert bounds(gltf.read())[:, 2].tolist() == [1, 1]
    gltf.json["scene"] = 1
    assert bounds(gltf.read())[:, 2].tolist() == [2, 2]


def test_a_chain_of_nodes_may_be_very_deep(gltf):
    mesh, depth = gltf.mesh(), 20_000
    for index in range(depth):
        gltf.add("nodes", mesh=mesh, translation=[0, 0, 1], children=[index - 1] if index else [])
    gltf.add("scenes", nodes=[depth - 1])
    assert sorted(corners(gltf.read())[:, 0, 2]) == list(range(1, depth + 1))


def test_a_mirrored_copy_keeps_its_front_and_turns_its_bitangent(gltf):
    mesh = gltf.mesh(NORMAL=FACING_Z, TANGENT=[(1, 0, 0, 1)] * 3)
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, scale=[-1, 1, 1])
    model = gltf.read()
    assert_allclose(area_vectors(model), [(0, 0, 0.5)] * 2)
    assert_allclose(unit(model.meshes[0].normals), FACING_Z * 2)
    assert_allclose(model.meshes[0].tangents[::3], [(1, 0, 0, 1), (-1, 0, 0, -1)])


@pytest.mark.parametrize("scale", [(1, 5, 0.2), (1, -2, 3), (1, 1, 0), (1e-25, 2e-25, 1e-25)])
def test_normals_stay_square_to_a_stretched_or_flattened_face(gltf, scale):
    mesh = gltf.mesh(POSITION=np.eye(3), NORMAL=unit(np.ones((3, 3))))
    gltf.add("nodes", mesh=mesh, scale=scale, rotation=[0.1, 0.5, 0.5, 0.7])
    model = gltf.read()
    assert_allclose(unit(model.meshes[0].normals)[0], unit(area_vectors(model))[0], atol=1e-6)


def test_a_node_scaled_to_nothing_is_harmless(gltf):
    gltf.add("nodes", mesh=gltf.mesh(NORMAL=FACING_Z), scale=[0, 0, 0], rotation=[0, 0, 0, 0])
    (mesh,) = gltf.read().meshes
    assert not mesh.positions.any()
    assert np.isfinite(mesh.normals).all()


def test_instances_stand_within_their_node(gltf):
    count = 100_000
    attributes = {
        "TRANSLATION": gltf.accessor(np.arange(count)[:, None] * (0, 0, 1)),
        "ROTATION": gltf.accessor([(0, 0, 23170, 23170)] * count, "i2", normalized=True),
    }
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.add("nodes", mesh=gltf.mesh(), scale=[1, 2, 3], extensions=instancing)
    found = corners(gltf.read())
    assert len(found) == count
    assert_allclose(found[7], [(0, 0, 21), (0, 2, 21), (-1, 0, 21)], atol=1e-9)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_one_way(gltf, mode, order):
    model = gltf.show(order, POSITION=SQUARE, mode=mode).read()
    assert_allclose(area_vectors(model), [(0, 0, 0.5)] * 2)


def test_missing_normals_are_left_out_along_with_tangents(gltf):
    (mesh,) = gltf.show(TANGENT=[(1, 0, 0, 1)] * 3).read().meshes
    assert (mesh.normals, mesh.tangents, mesh.uvs, mesh.colours) == (None, None, (), None)


def test_unused_vertices_are_dropped(gltf):
    points = np.vstack([[(np.nan, 0, 0)], TRIANGLE])
    assert_array_equal(gltf.show([1, 2, 3], POSITION=points).read().meshes[0].positions, TRIANGLE)


def test_interleaved_quantised_attributes(gltf):
    rows = np.zeros(3, [("position", "i2", 4), ("normal", "i1", 4), ("colour", "u1", 4)])
    rows["position"][:, :3], rows["normal"], rows["colour"] = TRIANGLE * 300, -128, 51
    view = gltf.view(rows.tobytes(), byteStride=16)
    shape = np.zeros((3, 3))
    gltf.show(
        POSITION=gltf.accessor(shape, "i2", bufferView=view),
        NORMAL=gltf.accessor(shape, "i1", bufferView=view, byteOffset=8, normalized=True),
        COLOR_0=gltf.accessor(shape, "u1", bufferView=view, byteOffset=12, normalized=True),
    )
    (mesh,) = gltf.read().meshes
    assert_array_equal(mesh.positions, TRIANGLE * 300)
    assert_array_equal(mesh.normals, -np.ones((3, 3)))
    assert_allclose(mesh.colours, [(0.2, 0.2, 0.2, 1)] * 3)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(gltf, has_base):
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<3f", 7, 8, 9))},
    }
    base = {} if has_base else {"bufferView": None}
    model = gltf.show(POSITION=gltf.accessor(TRIANGLE, sparse=sparse, **base)).read()
    assert corners(model)[0].tolist() == [[0, 0, 0], [has_base, 0, 0], [7, 8, 9]]


def test_morph_weights_come_from_the_node_or_else_the_mesh(gltf):
    mesh = gltf.mesh(targets=[{"POSITION": gltf.accessor(FACING_Z)}])
    gltf.json["meshes"][mesh]["weights"] = [0.5]
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[2])
    assert corners(gltf.read())[:, 0, 2].tolist() == [0.5, 2]


def test_a_skin_follows_its_joints_and_not_its_node(gltf):
    joints = [gltf.add("nodes"), gltf.add("nodes", rotation=QUARTER_ABOUT_Z, translation=[0, 0, 4])]
    unbind = np.array([np.eye(4)] * 2)
    unbind[1, 3, 0] = 1  # stored by columns
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(unbind))
    mesh = gltf.mesh(
        NORMAL=[(1, 0, 0)] * 3,
        JOINTS_0=gltf.accessor([(0, 1, 99, 99)] * 3, "u1"),
        WEIGHTS_0=[(1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0)],
    )
    gltf.add("nodes", mesh=mesh, skin=skin, translation=[100, 0, 0])
    (mesh,) = gltf.read().meshes
    assert_allclose(mesh.positions, [(0, 0, 0), (0, 2, 4), (-0.5, 1, 2)], atol=1e-9)
    assert_allclose(unit(mesh.normals)[:2], [(1, 0, 0), (0, 1, 0)], atol=1e-6)


def test_cameras_and_lights(gltf):
    pose = {"translation": [1, 2, 3], "rotation": [0.5, 0.5, 0.5, 0.5], "scale": [2, 2, 2]}
    gltf.add("nodes", camera=gltf.add("cameras", perspective={"yfov": math.pi / 3}), **pose)
    gltf.add("nodes", camera=gltf.add("cameras", orthographic={"xmag": 1, "ymag": 3}))
    gltf.add("nodes", camera=gltf.add("cameras", perspective={"yfov": 0}))
    spot = {"type": "spot", "color": [1, 0.5, 0], "intensity": 8, "range": 5}
    spot["spot"] = {"innerConeAngle": math.pi / 6}
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    gltf.add("nodes", extensions={"KHR_lights_punctual": {"light": 0}}, **pose)
    model = gltf.show().read()
    (lens, flat), (light,) = model.cameras, model.lights
    assert_allclose([lens.position, lens.direction, lens.up], [(1, 2, 3), (-1, 0, 0), (0, 0, 1)])
    assert (lens.fov, flat.orthographic_height) == pytest.approx((60, 6))
    assert model.warnings == ["camera 2: it has no valid field of view"]
    assert (light.kind, light.intensity, light.reach) == ("spot", (8, 4, 0), 5)
    assert (light.position, light.direction) == (lens.position, lens.direction)
    assert light.cone == pytest.approx((30, 45))


def test_values_that_are_not_finite_are_cleaned(gltf):
    bad = np.array([(np.nan,) * 4, (np.inf,) * 4, (0,) * 4])
    gltf.show(NORMAL=bad[:, :3], TANGENT=bad, TEXCOORD_0=bad[:, :2], COLOR_0=bad)
    (mesh,) = gltf.read().meshes
    assert_allclose(mesh.normals, FACING_Z)
    assert mesh.tangents is None
    assert not mesh.uvs[0].any()
    assert mesh.colours[:, 0].tolist() == [1, 1, 0]


def test_text_files_with_a_bom_and_an_outside_buffer(gltf, tmp_path):
    gltf.show()
    (tmp_path / "Dätä 1.bin").write_bytes(gltf.blob)
    outside = {**gltf.json, "buffers": [{"byteLength": 36.0, "uri": "D%C3%A4tä%201.BIN"}]}
    for document in (gltf.embedded(), outside):
        text = "\ufeff" + json.dumps(document, indent="\t").replace("\n", "\r\n")
        assert_array_equal(corners(read_saved(tmp_path / "Ünï.GLTF", text))[0], TRIANGLE)


def test_draco_attributes_are_found_by_their_ids(gltf):
    colours = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255)], "u1")
    data = DracoPy.encode(TRIANGLE, np.array([(0, 1, 2)]), colors=colours, preserve_order=True)
    ids = {part["attribute_type"]: part["unique_id"] for part in DracoPy.decode(data).attributes}
    draco = {"bufferView": gltf.view(data), "attributes": {"POSITION": ids[0], "COLOR_0": ids[2]}}
    gltf.show(
        gltf.accessor([0, 1, 2], "u2", bufferView=None),
        POSITION=gltf.accessor(TRIANGLE, bufferView=None),
        COLOR_0=gltf.accessor(colours, "u1", bufferView=None, normalized=True),
        extensions={"KHR_draco_mesh_compression": draco},
    )
    (mesh,) = gltf.read().meshes
    assert_allclose(mesh.positions, TRIANGLE)
    assert_array_equal(mesh.colours[:, :3], np.eye(3))
    gltf.json["bufferViews"][0]["byteLength"] = 20
    with pytest.raises(UserError, match="Draco data is cut off"):
        gltf.read()


def packed_view(gltf, extension, data, count, stride, **fields):
    index = gltf.view(data)
    view = gltf.json["bufferViews"][index]
    packed = {**view, "count": count, "byteStride": stride, "mode": "ATTRIBUTES", **fields}
    view |= {"buffer": 1, "byteOffset": 0, "byteLength": count * stride}
    view["extensions"] = {extension: packed}
    gltf.json["extensionsRequired"] = [extension]
    gltf.json["buffers"] = [{"byteLength": len(gltf.blob)}, {"byteLength": 1000}]
    return index


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt_with_its_filters(gltf, extension, mode):
    meshoptimizer = pytest.importorskip("meshoptimizer")

    def attribute(stored, kind, shown_as, width, **fields):
        stride = stored[0].nbytes
        data = meshoptimizer.encode_vertex_buffer(stored, len(stored), stride)
        view = packed_view(gltf, extension, data, len(stored), stride, filter=kind)
        gltf.json["bufferViews"][view]["byteStride"] = stride
        return gltf.accessor(np.zeros((len(stored), width)), shown_as, bufferView=view, **fields)

    indices = np.array([0, 1, 2, 0, 2, 3], "u4")
    encode = meshoptimizer.encode_index_sequence
    data = (meshoptimizer.encode_index_buffer if mode == "TRIANGLES" else encode)(indices, 6, 4)
    index_view = packed_view(gltf, extension, data, 6, 2, mode=mode)
    octahedral = np.array([(0, 127, 127, 0)] * 4, "i1")
    ycocg = np.array([(30, 10, -5, 0b111111)] * 4, "i1")  # six bits
    mesh = gltf.mesh(
        gltf.accessor(indices, "u2", bufferView=index_view),
        POSITION=attribute(SQUARE.astype("i4") * 3 | 1 << 24, "EXPONENTIAL", "f4", 3),
        NORMAL=attribute(octahedral, "OCTAHEDRAL", "i1", 3, normalized=True),
        COLOR_0=attribute(ycocg, "COLOR", "u1", 4, normalized=True),
    )
    half_turn = np.array([(0, 0, 0, 0x7FFC | 2)], "i2")  # z is the largest part
    turn = {"ROTATION": attribute(half_turn, "QUATERNION", "i2", 4, normalized=True)}
    gltf.add("nodes", mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": turn}})
    model = gltf.read()
    assert_allclose(model.meshes[0].positions, SQUARE * -6)
    assert_allclose(area_vectors(model), [(0, 0, 18)] * 2)
    assert_allclose(model.meshes[0].normals, [(0, -1, 0)] * 4)
    assert_allclose(model.meshes[0].colours[0], np.array([45, 25, 25, 63]) / 63, atol=0.5 / 255)
    gltf.json["bufferViews"][index_view]["extensions"][extension]["count"] = 3 << 40
    with pytest.raises(UserError, match="do not fit its data"):
        gltf.read()


def test_without_meshoptimizer_the_fallback_is_used_or_the_extra_is_named(gltf, monkeypatch):
    monkeypatch.setitem(sys.modules, "meshoptimizer", None)
    view = gltf.show().json["bufferViews"][0]
    packed = {**view, "count": 3, "byteStride": 12, "mode": "ATTRIBUTES"}
    view["extensions"] = {"EXT_meshopt_compression": packed}
    assert_array_equal(corners(gltf.read())[0], TRIANGLE)
    gltf.json["extensionsRequired"] = ["EXT_meshopt_compression"]
    with pytest.raises(UserError, match="`meshopt` extra"):
        gltf.read()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["KHR_texture_basisu"]}, "not supported: KHR_texture_basisu"),
        ({"asset": {"version": "1.0"}, "nodes": {}}, "only glTF 2"),
        ({"nodes": {"mesh": 0}}, r"Expected `array`, got `object` - at `\$.nodes`"),
        ({"nodes": [{"mesh": -1}]}, r"nodes\[0\].mesh"),
        ({"nodes": []}, "no triangles"),
        ({"nodes": [{"mesh": 1}]}, "mesh index 1 is out of range"),
        ({"nodes": [{"children": [5]}]}, "node index 5 is out of range"),
        ({"scenes": [{"nodes": [5]}]}, "node index 5 is out of range"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "cycle"),
        ({"nodes": [{"children": [1]}, {"children": [2]}, {"children": [1]}]}, "cycle"),
        ({"nodes": [{"children": [2]}, {"children": [2]}, {"mesh": 0}]}, "more than one parent"),
        ({"nodes": [{"mesh": 0, "scale": [1e300, 1, 1]}]}, "not finite"),
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}]}, "lines"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 400}]}, "buffer 0 is cut off"),
        ({"buffers": [{"byteLength": 36, "uri": "gone.bin"}]}, "gone.bin: there is no such file"),
        ({"buffers": [{"byteLength": 36, "uri": "."}]}, "not a regular file"),
    ],
)
def test_a_faulty_document_is_refused_by_cause(gltf, change, cause):
    gltf.show().json.update(change)
    with pytest.raises(UserError, match=cause):
        gltf.read()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda g: g.show([0, 1, 3]), "vertex index is out of range"),
        (lambda g: g.show(g.accessor([0, 1, 2])), "not whole numbers"),
        (lambda g: g.show(POSITION=TRIANGLE * np.nan), "not finite"),
        (lambda g: g.show(POSITION=TRIANGLE[:, :2]), "cannot be of type VEC2"),
        (lambda g: g.show(NORMAL=SQUARE), "4 elements, where 3 are needed"),
        (lambda g: g.show(POSITION=g.accessor(TRIANGLE, count=30_000_000)), "past the end"),
        (lambda g: g.show(POSITION=g.accessor(TRIANGLE, count=1 << 40)), "the limit is"),
        (
            lambda g: g.show(POSITION=g.accessor(TRIANGLE, count=30_000_000, bufferView=None)),
            "has no buffer view",
        ),
    ],
)
def test_faulty_data_is_refused_by_cause(gltf, build, cause):
    with pytest.raises(UserError, match=cause):
        build(gltf).read()


def test_too_many_instances_are_refused_before_they_are_made(gltf):
    attributes = {"TRANSLATION": gltf.accessor(np.zeros((10_000, 3)))}
    mesh = gltf.mesh([0, 1, 2] * 10_000)
    gltf.add("nodes", mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    with pytest.raises(UserError, match="100,000,000 triangles"):
        gltf.read()


def test_a_cut_off_file_is_refused_at_every_length(gltf, tmp_path):
    whole = gltf.show().glb()
    for data in (whole, json.dumps(gltf.embedded()).encode()):
        for length in range(4, len(data), 7):
            with pytest.raises(UserError, match="cut off"):
                read_saved(tmp_path / "cut.glb", data[:length])

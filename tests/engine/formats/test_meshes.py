import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import UserError
from tests.engine.formats.model_files import TRIANGLE, area, corners, read_saved, save_picture

ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
XYZ = "property float x\nproperty float y\nproperty float z\n"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
OUTLINE = "property list uchar int vertex_indices\n"
DART = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]
TEXT_STL = """solid vertex of a part
  facet normal 0 0 0
    outer loop
      vertex 0 0 0
      vertex 1.0E+00 0 0
      vertex 0 1 0
    endloop
  endfacet
endsolid
"""


def ply(header, rows, encoding="ascii"):
    """Each row is its `struct` codes, then its values."""
    order = ENCODINGS[encoding]
    body = b"".join(
        struct.pack(order + codes, *values) if order else f"{' '.join(map(str, values))}\n".encode()
        for codes, *values in rows
    )
    return f"ply\nformat {encoding} 1.0\n{header}end_header\n".encode() + body


def dart(faces, encoding="ascii"):
    header = f"element vertex 4\n{XYZ}element face {len(faces)}\n{OUTLINE}{RGB}"
    rows = [(f"B{len(face)}i3B", len(face), *face, 255, 128 * n, 0) for n, face in enumerate(faces)]
    return ply(header, [("3f", *point) for point in DART] + rows, encoding)


def binary_stl(title=b"solid, though binary", colour=0):
    return struct.pack("<80sI12fH", title, 1, 0, 0, 0, *TRIANGLE.ravel(), colour)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("step", [1, -1])
def test_ply_mixes_triangles_with_concave_quads_in_their_own_colours(tmp_path, encoding, step):
    faces = [(0, 1, 3), (0, 1, 2, 3)][::step]
    model = read_saved(tmp_path / "a.ply", dart(faces, encoding))
    (mesh,) = model.meshes
    assert (len(mesh.faces), area(model), mesh.material.colour) == (3, 6, (1, 1, 1))
    expected = [[(1, 0, 0, 1)] * 3, [(1, 0.21586, 0, 1)] * 3]
    assert_allclose(mesh.colours[mesh.faces[[0, -1]]], expected, atol=1e-5)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_vertex_attributes(tmp_path, encoding):
    more = "".join(f"property double {name}\n" for name in ("nx", "ny", "nz", "s", "t"))
    header = f"comment é\nelement vertex 3\n{XYZ}{RGB}{more}element face 1\n{OUTLINE}"
    rows = [("3f3B5d", *point, 0, 255, 0, 0, 0, 1, 0.5, 0.25) for point in TRIANGLE.tolist()]
    data = ply(header, [*rows, ("B3i", 3, 0, 1, 2)], encoding)
    if encoding == "ascii":
        data = b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n\r\n").replace(b" ", b"\t")
    (mesh,) = read_saved(tmp_path / "a.PLY", data).meshes
    assert_array_equal(mesh.positions, TRIANGLE)
    found = [part[0].tolist() for part in (mesh.colours, mesh.normals, mesh.uvs[0])]
    assert found == [[0, 1, 0, 1], [0, 0, 1], [0.5, 0.75]]


def test_a_ply_scan_with_several_textures(tmp_path):
    save_picture(tmp_path / "Scan 1.png", [[(1, 2, 3)]])
    header = (
        "comment TextureFile gone.png\ncomment TextureFile Scan 1.png\n"
        f"element vertex 4\n{XYZ}element face 2\n{OUTLINE}"
        "property list uchar float texcoord\nproperty int texnumber\n"
    )
    faces = [("", 3, 0, 1, 3, 6, 0, 0, 1, 0, n, 1, n) for n in (0, 1)]
    model = read_saved(tmp_path / "a.ply", ply(header, [("", *p) for p in DART] + faces))
    bare, mapped = model.meshes
    assert bare.material.colour_map is None
    assert mapped.material.colour_map.texels.tolist() == [[[1, 2, 3, 255]]]
    assert mapped.uvs[0][mapped.faces[0]].tolist() == [[0, 1], [1, 1], [1, 0]]
    assert model.warnings == ["texture gone.png: there is no such file"]


@pytest.mark.parametrize(
    "data",
    [
        binary_stl(),
        binary_stl() + b"padding",
        TEXT_STL,
        "\ufeff" + TEXT_STL.upper().replace("\n", "\r\n\r\n").replace(" ", "\t"),
    ],
)
def test_stl(tmp_path, data):
    model = read_saved(tmp_path / "a.stl", data)
    assert_array_equal(corners(model), [TRIANGLE])
    assert (model.up_axis, model.meshes[0].colours) == ("z", None)


@pytest.mark.parametrize(
    ("title", "packed", "colour"),
    [
        (b"", 0x8000 | 31, (0, 0, 1, 1)),
        (b"COLOR=\0\xff\0\xff", 31, (1, 0, 0, 1)),
        (b"COLOR=\0\xff\0\xff", 0x8000, (0, 1, 0, 1)),
    ],
)
def test_stl_colours(tmp_path, title, packed, colour):
    (mesh,) = read_saved(tmp_path / "a.stl", binary_stl(title, packed)).meshes
    assert_allclose(mesh.colours, [colour] * 3)


@pytest.mark.parametrize(
    ("suffix", "data", "cause"),
    [
        (".ply", ply(f"element vertex 1\n{XYZ}", [("", 0, 0, 0)]), "no triangles"),
        (".ply", dart([(0, 1, 4)]), "index is out of range"),
        (".ply", dart([(0, 1, -1)]), "index is out of range"),
        (".ply", dart([(0, 1, 2)]).replace(b"4 0 0", b"inf 0 0"), "not finite"),
        (".ply", dart([(0, 1, 2)])[:-6], "cut off"),
        (".ply", dart([(0, 1, 2)], "binary_big_endian")[:-1], "cut off"),
        (".ply", dart([(0, 1, 2)])[:50], "cut off"),
        (".ply", dart([(0, 1, 2)]).replace(b"face 1", b"face 99999999999999"), "cut off"),
        (".ply", dart([(0, 1, 2)]).replace(b"float y", b"real y"), "property real y"),
        (".ply", TEXT_STL, "not a PLY file"),
        (".stl", binary_stl()[:-1], "cut off"),
        (".stl", binary_stl()[:80] + b"\xff\xff\xff\0", "cut off"),
        (".stl", binary_stl()[:80] + bytes(4), "no triangles"),
        (".stl", binary_stl()[:96] + np.full(9, np.nan, "<f4").tobytes() + bytes(2), "not finite"),
        (".stl", TEXT_STL[:-12], "cut off"),
        (".stl", TEXT_STL.replace("vertex 0 1 0", ""), "three vertices"),
        (".stl", dart([]), "not an STL file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_faults_are_refused_by_cause(tmp_path, suffix, data, cause):
    with pytest.raises(UserError, match=cause):
        read_saved(tmp_path / f"a{suffix}", data)

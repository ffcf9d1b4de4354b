import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import UserError
from engine.formats.models import obj_lines
from engine.formats.models.materials import CLAY
from tests.engine.formats.model_files import (
    SQUARE,
    area,
    area_vectors,
    corners,
    read_saved,
    save_picture,
    unit,
)

POINTS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
ROOF = "v 0 0 0\nv 0 0 1\nv 1 -1 0\nv -1 -1 0\nvt 0 0\nvt 1 1\n"


@pytest.fixture
def obj(tmp_path):
    return lambda text: read_saved(tmp_path / "model.obj", text)


@pytest.fixture
def painted(tmp_path, obj):
    def painted(lines):
        (tmp_path / "a.mtl").write_text("newmtl paint\n" + lines.replace("; ", "\n"))
        return obj(f"mtllib a.mtl\n{POINTS}usemtl paint\nf 1 2 3").meshes[0].material

    return painted


@pytest.mark.parametrize(
    "text",
    [
        f"{POINTS}f 1 2 3 4",
        f"{POINTS}f -4 -3 -2 -1\nv 9 9 9",
        f"f 1 2 3 4\n{POINTS}",
        f"{POINTS}f 1// 2/ 3/0/0 4//\n",
        f"{POINTS}f 1 2 \\\n 3 4 # the lid",
        f"# from C:\\models\\\n{POINTS}vp 1 2\nl 1 2\ng f\nf 1 2\nf 1 2 3 4",
        f"\ufeff{POINTS}f 1 2 3 4\n".replace("\n", " \r\n\r\n  ").replace(" ", "\t"),
        f"{POINTS}f 1 2 3 4".replace("\n", "\r"),
        "v 0 0 0 1\nv +1. 0e0 -0\nv 1 1 0 # é\nv .0 1 0\nf 1 2 3 4",
    ],
)
def test_ways_to_write_a_square(obj, text):
    model = obj(text)
    assert_array_equal(corners(model), SQUARE[[(0, 1, 2), (0, 2, 3)]])
    (mesh,) = model.meshes
    assert (mesh.normals, mesh.uvs, mesh.colours, mesh.material) == (None, (), None, CLAY)


def test_indices_and_materials_carry_across_chunks(obj, tmp_path, monkeypatch):
    monkeypatch.setattr(obj_lines, "_CHUNK_CHARACTERS", 50)
    (tmp_path / "a.mtl").write_text("newmtl m0\nKd 0\nnewmtl m1\nKd 1")
    piece = "usemtl m{1}\nv 0 0 {0}\nv 1 0 {0}\nvt {0} 0\nv 0 1 {0}\nf -3/-1 -2/-1 -1/-1\n"
    model = obj("mtllib a.mtl\n" + "".join(piece.format(z, z % 2) for z in range(40)))
    assert [len(mesh.faces) for mesh in model.meshes] == [20, 20]
    for mesh in model.meshes:
        assert_array_equal(mesh.uvs[0][:, 0], mesh.positions[:, 2])
        assert (mesh.positions[:, 2] % 2 == mesh.material.colour[0]).all()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(
    ("outline", "size"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
    ],
)
def test_concave_polygons_from_any_first_corner(obj, outline, size, axis, direction):
    points = np.roll([(0, x, y) for x, y in outline], axis, axis=1)
    numbers = np.arange(1, len(points) + 1)[::direction]
    text = "".join("v {} {} {}\n".format(*point) for point in points)
    text += "".join(f"f {' '.join(map(str, np.roll(numbers, n)))}\n" for n in numbers)
    model = obj(text)
    assert len(corners(model)) == len(points) * (len(points) - 2)
    assert area(model) == size * len(points)
    assert (area_vectors(model)[:, axis] * direction >= 0).all()


def test_each_corner_keeps_its_own_uv_and_normal(obj):
    tables = "vt 0 0.25\nvt 1 1 0\nvn 0 0 1\nvn 0 1 0\n"
    (mesh,) = obj(f"{POINTS}{tables}f 1/1/1 2/2/1 3/2/2\nf 1/2/2 3//2 4").meshes
    assert mesh.uvs[0][mesh.faces][..., 1].tolist() == [[0.75, 0, 0], [0, 1, 1]]
    assert mesh.normals[mesh.faces][..., 2].tolist() == [[1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("first", "second", "is_smooth"), [(1, 1, True), (1, 2, False), (1, "off", False)]
)
def test_smoothing_groups_reach_across_uv_seams(obj, first, second, is_smooth):
    model = obj(f"{ROOF}s {first}\nf 1/1 2/1 3/1\ns {second}\nf 1/2 4/2 2/2")
    (mesh,) = model.meshes
    expected = [(0, 1, 0)] * 2 if is_smooth else unit(area_vectors(model))
    assert_allclose(unit(mesh.normals[mesh.faces[:, 0]]), expected, atol=1e-6)


@pytest.mark.parametrize("colour", ["1 0.5019608 0", "255 128 0"])
def test_vertex_colours_are_srgb(obj, colour):
    (mesh,) = obj(f"v 0 0 0 {colour}\nv 1 0 0 {colour}\nv 0 1 0\nf 1 2 3").meshes
    assert_allclose(mesh.colours[[0, 2]], [(1, 0.21586, 0, 1), (1, 1, 1, 1)], atol=1e-5)
    assert mesh.material.colour == (1, 1, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POINTS, "no triangles"),
        ("<html>Not found</html>", "is it a Wavefront OBJ"),
        (f"{POINTS}f 1 2 5", "vertex index is out of range"),
        (f"{POINTS}f 0 1 2", "vertex index is out of range"),
        (f"{POINTS}f -5 1 2", "vertex index is out of range"),
        (f"{POINTS}f 1 2 {'9' * 30}", "vertex index is out of range"),
        (f"{POINTS}vn 0 0 1\nf 1//1 2//1 3//2", "normal index is out of range"),
        (f"{POINTS}f 1 2 3\nf 1 2", "cut off"),
        (f"{POINTS}f 1 2 3\nv 1 2", "cut off"),
        (f"{POINTS}f 1 2 x", "'x' in place of a whole number"),
        ("v 0,5 0 0", "'0,5' in place of a number"),
        (f"v nan 0 0\n{POINTS}f 1 2 3", "not finite"),
    ],
)
def test_faults_are_refused_by_cause(obj, text, cause):
    with pytest.raises(UserError, match=cause):
        obj(text)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Kd .1 .2 .3 # blue; Ks 0 0 0; illum 2", {"colour": (0.1, 0.2, 0.3), "specular": 0}),
        ("Kd 2 -1 0; Ks 1 1 1; illum 1", {"colour": (1, 0, 0), "specular": 0}),
        ("Ke 17 12 4", {"emission": (17, 12, 4)}),
        (
            "Ns 30; Kd .8 .8 .8; Ks .5 .5 .5; Ni 1.45; d 1; illum 2",  # as from Blender
            {"specular": 1, "specular_colour": (1, 1, 1), "roughness": 0.5, "ior": 1.45},
        ),
        (
            "illum 4; Kd .5 .5 .5; Tf 1 1 1; Ni 1",  # as from Maya
            {"colour": (0.5, 0.5, 0.5), "transmission": 0, "alpha_mode": "opaque"},
        ),
        ("Kd 1 1 1; Tr 1; illum 2; Ns 0", {"alpha": 1}),  # as from MeshLab
        ("d .25; Tr .9; Ni 1.45; illum 9", {"alpha": 0.25, "alpha_mode": "blend"}),
        ("Tr .25", {"alpha": 0.75}),
        (
            "Kd .01; Ks .95; Ns 1000; illum 5",
            {"colour": (0.95, 0.95, 0.95), "metallic": 1, "roughness": 0},
        ),
        (
            "Tf .9 1 .9; Ni 2.5; d .1; illum 7",
            {"colour": (0.9, 1, 0.9), "transmission": 1, "is_solid": True, "ior": 2.5, "alpha": 1},
        ),
        ("Pr .3; Pm 1", {"roughness": 0.3, "metallic": 1, "specular": 1}),
    ],
)
def test_materials(painted, lines, expected):
    material = painted(lines)
    assert {name: getattr(material, name) for name in expected} == expected


@pytest.mark.parametrize(
    "name",
    [
        "Maps/Old oak.png",
        r".\maps\OLD OAK.PNG",
        r"C:\Users\Zoë\Maps\Old oak.png",
        '"maps/old oak.png"',
    ],
)
def test_a_map_is_found_as_another_system_named_it(painted, tmp_path, name):
    save_picture(tmp_path / "Maps" / "Old oak.png", [[(1, 2, 3)]])
    material = painted(f"Kd 0 0 0; map_Kd -s 2 3 1 -o .5 .25 -clamp on {name}")
    texture = material.colour_map
    assert (material.colour, texture.texels.tolist()) == ((1, 1, 1), [[[1, 2, 3, 255]]])
    assert texture.wrap == ("clamp", "clamp")
    u, v = 0.1, 0.2  # as the file has them, with v running up
    assert_allclose(np.array(texture.transform) @ (u, 1 - v, 1), (2 * u + 0.5, 1 - (3 * v + 0.25)))


def test_separate_maps_are_packed_into_channels(painted, tmp_path):
    save_picture(tmp_path / "colour.png", [[(1, 2, 3)]])
    save_picture(tmp_path / "grey.png", [[(50,), (60,)]])
    save_picture(tmp_path / "normal.png", [[(128, 128, 255)]])
    material = painted(
        "map_Kd colour.png; map_d grey.png; map_Ke colour.png; map_Pr grey.png; "
        "map_Pm colour.png; map_Bump -bm 0.5 normal.png"
    )
    assert material.colour_map.texels.tolist() == [[[1, 2, 3, 50], [1, 2, 3, 60]]]
    assert material.metallic_roughness_map.texels[0, :, 1:3].tolist() == [[50, 1], [60, 1]]
    assert (material.alpha_mode, material.roughness, material.metallic) == ("blend", 1, 1)
    assert (material.emission, material.emission_map.texels[0, 0, 2]) == ((1, 1, 1), 3)
    assert (material.normal_map.texels[0, 0, 2], material.normal_scale) == (255, 0.5)
    assert painted("bump grey.png").normal_map is None


def test_names_with_spaces_and_several_libraries(obj, tmp_path):
    (tmp_path / "my first.mtl").write_text("newmtl Material #1\nKd 1 0 0")
    (tmp_path / "b.mtl").write_text("NEWMTL Material #2\r\n\tKD 0 1 0\r\nmap_Kd gone.png")
    faces = "".join(f"usemtl Material #{number}\nf 1 2 3\n" for number in (1, 2, 3))
    model = obj(f"mtllib my first.mtl B.MTL\n{POINTS}{faces}")
    assert [mesh.material.colour for mesh in model.meshes] == [(1, 0, 0), (0, 1, 0), CLAY.colour]
    assert model.warnings == [
        "material Material #3: no library defines it",
        "texture gone.png: there is no such file",
    ]


def test_a_missing_library_is_named(obj):
    model = obj(f"mtllib gone.mtl\nusemtl a\n{POINTS}f 1 2 3")
    assert model.warnings == ["material library gone.mtl: there is no such file"]

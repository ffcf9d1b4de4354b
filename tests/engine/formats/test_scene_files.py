import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import UserError
from engine.formats.models import scene_builder
from engine.formats.models.scene_file import read_scene_file
from tests.engine.formats.model_files import (
    Gltf,
    area,
    area_vectors,
    bounds,
    corners,
    read_saved,
    save_picture,
)

BALL = '\n[[objects]]\nshape = "sphere"\n'
LAMP = """
version = 1
geometry = "euclidean"
environment = "none"
[camera]
position = [0, 0, 0]
look_at = [0, 0, -1]
fov = 60
[materials.lamp]
emission = [1, 1, 1]
[[objects]]
shape = "sphere"
position = [0, 0, -2]
radius = 0.5
material = "lamp"
"""


@pytest.fixture
def scene(tmp_path):
    return lambda text: read_saved(tmp_path / "scene.toml", text.replace("; ", "\n"))


@pytest.mark.parametrize("text", [LAMP, "\ufeff" + LAMP.replace("\n", "\r\n")])
def test_a_lone_lamp(scene, text):
    model = scene(text)
    (camera,), (sphere,) = model.cameras, model.spheres
    assert (camera.direction, camera.distance, camera.fov) == ((0, 0, -1), 1, 60)
    assert (sphere.centre, sphere.radius, model.environment) == ((0, 0, -2), 0.5, "none")
    assert (sphere.material.emission, sphere.material.colour) == ((1, 1, 1), (0, 0, 0))


def test_a_hyperbolic_scene_is_understood_but_not_built(scene, tmp_path):
    with pytest.raises(UserError, match="hyperbolic space"):
        scene(LAMP.replace("euclidean", "hyperbolic"))
    assert read_scene_file(tmp_path / "scene.toml").objects[0].radius == 0.5


def test_a_tilt_shift_camera_that_looks_straight_down(scene):
    lens = "aperture = 0.1; blades = 6; focus_point = [1, 0, 0]; tilt = 20; swing = -5"
    (camera,) = scene(f"[camera]; position = [0, 5, 0]; {lens}; shift = [0, 0.2]{BALL}").cameras
    assert (camera.direction, camera.up, camera.distance) == ((0, -1, 0), (0, 0, -1), 5)
    assert (camera.aperture, camera.blades, camera.focus_point) == (0.1, 6, (1, 0, 0))
    assert (camera.tilt, camera.swing, camera.shift) == (20, -5, (0, 0.2))


def test_environments(scene, tmp_path):
    sky = save_picture(tmp_path / "skies" / "noon.png", [[(1, 2, 3)]])
    settings = "environment_rotation = 90; environment_strength = 2; exposure = -1"
    model = scene(f'environment = "skies/noon.png"; {settings}{BALL}')
    assert (model.environment, model.environment_rotation) == (str(sky.resolve()), 90)
    assert (model.environment_strength, model.exposure) == (2, -1)
    assert scene(f'environment = "Studio"{BALL}').environment == "studio"
    assert scene(f'environment = "skies/none"{BALL}').environment is None
    lost = scene(f'environment = "gone.hdr"{BALL}')
    assert lost.environment is None
    assert lost.warnings == ["environment gone.hdr: there is no such file"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("color = 0.5", {"colour": (0.5, 0.5, 0.5), "specular": 0, "metallic": 0}),
        ('colour = "#FF0000"; alpha = 0.5', {"colour": (1, 0, 0), "alpha_mode": "blend"}),
        ("emission = 2; emission_strength = 3; colour = 1", {"emission": (6, 6, 6)}),
        ('type = "mirror"', {"metallic": 1, "roughness": 0}),
        ('type = "ggx"; roughness = 0.2', {"metallic": 1, "roughness": 0.2}),
        ('type = "metallic-roughness"; metallic = 0.5', {"metallic": 0.5, "specular": 1}),
        (
            'type = "dielectric"; ior = 1.33; absorption = [1, 2, 3]',
            {"transmission": 1, "is_solid": True, "ior": 1.33, "absorption": (1, 2, 3)},
        ),
        ('type = "dielectric"; thin = true', {"is_solid": False}),
    ],
)
def test_materials(scene, lines, expected):
    model = scene(f'[materials.a]; {lines}{BALL}material = "a"')
    assert {name: getattr(model.spheres[0].material, name) for name in expected} == expected
    assert not model.warnings


def test_maps_and_factors_out_of_range(scene, tmp_path):
    save_picture(tmp_path / "leaf.png", [[(1, 2, 3, 4)]])
    maps = 'color_map = "leaf.png"; normal_map = "gone.png"; map_scale = [2, 3]; alpha = 7'
    model = scene(f'[materials.a]; {maps}{BALL}material = "a"')
    material = model.spheres[0].material
    assert (material.colour, material.alpha, material.alpha_mode) == ((1, 1, 1), 1, "blend")
    assert material.colour_map.transform == ((2, 0, 0), (0, 3, 0))
    assert model.warnings == [
        "texture gone.png: there is no such file",
        "material 'a': alpha is kept between 0 and 1",
    ]


def test_a_box_faces_outwards_and_turns_about_x_first(scene):
    place = "size = [1, 2, 3]; rotation = [90, 90, 0]; position = [10, 0, 0]"
    model = scene(f'[[objects]]; shape = "box"; {place}')
    assert_array_equal(bounds(model), [(9, -1.5, -0.5), (11, 1.5, 0.5)])
    assert area(model) == 22
    assert (np.sum(area_vectors(model) * (corners(model)[:, 0] - (10, 0, 0)), axis=1) > 0).all()


def test_a_quad_shows_its_map_upright_and_turns_into_a_floor(scene):
    (mesh,) = scene('[[objects]]; shape = "quad"; size = [4, 2]').meshes
    assert mesh.positions[~mesh.uvs[0].any(axis=1)].tolist() == [[-2, 1, 0]]
    floor = scene('[[objects]]; shape = "quad"; size = 2; rotation = [-90, 0, 0]')
    assert_array_equal(area_vectors(floor), [(0, 2, 0)] * 2)


def test_a_file_is_read_once_and_brings_its_lights(scene, tmp_path, monkeypatch):
    gltf = Gltf(tmp_path).show()
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "range": 3}]}}
    gltf.add("nodes", translation=[0, 0, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    (tmp_path / "lamp.glb").write_bytes(gltf.glb())
    reads, read_model = [], scene_builder.read_model
    monkeypatch.setattr(scene_builder, "read_model", lambda p: reads.append(p) or read_model(p))
    model = scene(
        '[materials.red]; colour = [1, 0, 0]; [[objects]]; file = "lamp.glb"; '
        '[[objects]]; file = "./lamp.glb"; scale = 2; position = [5, 0, 0]; material = "red"'
    )
    assert len(reads) == 1
    assert [mesh.material.colour for mesh in model.meshes] == [(1, 1, 1), (1, 0, 0)]
    assert_array_equal(bounds(model), [(0, 0, 0), (7, 2, 0)])
    moved = model.lights[1]
    assert_allclose([*moved.position, moved.intensity[0], moved.reach], [5, 0, 2, 4, 6])


def test_an_stl_is_turned_upright(scene, tmp_path):
    facet = "facet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 3\nendloop\nendfacet"
    (tmp_path / "a.stl").write_text(f"solid\n{facet}\nendsolid")
    model = scene('[[objects]]; file = "a.stl"')
    assert (corners(model)[0, 2].tolist(), model.up_axis) == ([0, 3, -2], "y")


def test_lights(scene):
    spot = 'type = "spot"; position = [0, 0, 2]; look_at = [0, 0, 0]; angle = 30; intensity = 5'
    spot, sun = scene(f'[[lights]]; {spot}; [[lights]]; type = "directional"{BALL}').lights
    assert (spot.direction, spot.cone, spot.intensity) == ((0, 0, -1), (0, 30), (5, 5, 5))
    assert (sun.kind, sun.direction) == ("directional", (0, -1, 0))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2; novelty = 1", "version 2"),
        ("version = 1", r"no \[\[objects\]\]"),
        ("version = ", "not valid TOML"),
        ('enviroment = "none"', "unknown key 'enviroment'; did you mean 'environment'"),
        ('geometry = "euclidian"', "did you mean 'euclidean'"),
        ("objects = 3", "objects: expected 'array'"),
        ("camera = 3", "camera: it must be a table"),
        ("[camera]; fov = 30", "camera: it needs 'position'"),
        ("[camera]; position = [0, 0, 1]; fov = 180", "camera: fov: expected"),
        (f"[camera]; position = [0, 0, 0]{BALL}", "'look_at' must differ"),
        (f"[camera]; position = [0, 1, 0]; up = [0, 1, 0]{BALL}", "line of sight"),
        ("[materials.a]; ruffness = 1", "material 'a': unknown key .* 'roughness'"),
        ('[materials.a]; type = "miror"', "did you mean 'mirror'"),
        ("[materials.a]; ior = 2", "'ior' does not apply to the type 'lambertian'.*dielectric"),
        (f'[materials.a]; colour = "red"{BALL}material = "a"', "'red' is not a colour"),
        (f"{BALL}{BALL}radios = 1", "object 2: unknown key 'radios'; did you mean 'radius'"),
        ("[materials.a]; colour = [1, 1]", "colour: expected 'array' of length >= 3"),
        (f"{BALL}radius = 0", "radius: expected"),
        (f"{BALL}position = [nan, 0, 0]", r"position\[0\]: expected"),
        (f'[materials.gold]{BALL}material = "glod"', "did you mean 'gold'"),
        (f'{BALL}file = "a.obj"', "either a 'shape' or a 'file'"),
        ('[[objects]]; shape = "box"; size = [1, 2]', "one number or 3"),
        ('[[objects]]; file = "gone.obj"', "gone.obj: there is no such file"),
        ('[[objects]]; file = "scene.toml"', "cannot hold another scene"),
        (f'[[lights]]; type = "spot"; direction = [0, 0, 0]{BALL}', "light 1: it points nowhere"),
    ],
)
def test_faults_are_refused_by_cause(scene, text, cause):
    with pytest.raises(UserError, match=cause):
        scene(text)


def test_too_many_copies_are_refused_before_they_are_made(scene, tmp_path):
    (tmp_path / "a.glb").write_bytes(Gltf(tmp_path).show([0, 1, 2] * 100_000).glb())
    with pytest.raises(UserError, match="the limit is"):
        scene('[[objects]]; file = "a.glb"; ' * 201)

"""What light does, against answers that follow from the physics, and against Mitsuba."""

from dataclasses import replace

import numpy as np
import pytest

from engine.formats.models import shapes
from engine.formats.models.model import (
    BLACK,
    WHITE,
    Camera,
    Light,
    Material,
    Mesh,
    Model,
    Sphere,
    Texture,
)
from engine.formats.pictures import read_light, srgb_to_linear, write_picture
from scenes.pathtracer import reference
from scenes.pathtracer.library import SCENES

GLASS = Material(WHITE, roughness=0, specular=1, transmission=1, is_solid=True)
FRONT = Camera((0, 0, 3), (0, 0, -1), distance=3, orthographic_height=2)
HEAD_ON = replace(FRONT, orthographic_height=0.01)


def card(material, z=0, **attributes):
    """It just fills the view of FRONT."""
    corners = np.array([(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)], float)
    uvs = (np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float),)
    return Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]), material, **({"uvs": uvs} | attributes))


def picture(*rows, **options):
    return Texture(np.array(rows, np.uint8), **options)


@pytest.mark.parametrize("shape", ["box", "sphere"])
@pytest.mark.parametrize("sampling", ["mis", "bsdf"])
def test_a_closed_room_that_emits_1_and_reflects_four_fifths_shows_5(photograph, shape, sampling):
    wall = Material((0.8, 0.8, 0.8), emission=WHITE)
    model = (
        Model([shapes.box(2, 2, 2).moved(y=-1).mesh(wall)])
        if shape == "box"
        else Model(spheres=[Sphere(BLACK, 1, wall)])
    )
    model.cameras = [Camera((0.1, 0.2, 0), (0, 0, -1), fov=90)]
    assert photograph(model, 24, (48, 48), bounces=64, sampling=sampling).mean() == pytest.approx(
        5, rel=0.01
    )
    for bounces, expected in (0, 1), (1, 1.8), (2, 2.44):
        radiance = photograph(model, 64, bounces=bounces, sampling=sampling)
        assert radiance.mean() == pytest.approx(expected, rel=0.004)


@pytest.mark.parametrize(
    "material",
    [
        Material(WHITE),
        Material(WHITE, metallic=1, roughness=0),
        *(Material(WHITE, metallic=1, roughness=roughness) for roughness in (0.1, 0.5, 1)),
        *(Material(WHITE, specular=1, roughness=roughness) for roughness in (0, 0.4, 1)),
        Material(WHITE, specular=1, metallic=0.5, roughness=0.6),
        *(replace(GLASS, roughness=roughness) for roughness in (0, 0.3, 0.8)),
        replace(GLASS, roughness=0.5, ior=2.4),
        replace(GLASS, roughness=0.5, ior=1),
        *(replace(GLASS, roughness=roughness, is_solid=False) for roughness in (0, 0.6)),
        Material(WHITE, alpha=0.5, alpha_mode="blend"),
    ],
    ids=lambda material: str(
        [material.metallic, material.roughness, material.specular, material.transmission]
    ),
)
def test_a_white_object_vanishes_under_a_uniform_sky(photograph, material):
    # The far speck gives every case the same shader, which saves compiling.
    speck = Sphere((0, 0, 9), 1e-3, replace(GLASS, alpha_mode="blend"))
    model = Model(spheres=[Sphere(BLACK, 1, material), speck], cameras=[FRONT])
    radiance = photograph(model, 48, (48, 48), environment="white", bounces=256)
    assert radiance.mean() == pytest.approx(1, abs=0.008)
    np.testing.assert_allclose(radiance.reshape(4, 12, 4, 12, 3).mean(axis=(1, 3)), 1, atol=0.04)


@pytest.mark.parametrize("sampling", ["mis", "light", "bsdf"])
@pytest.mark.parametrize(
    "finish",
    [
        {},
        {"metallic": 1, "roughness": 0},
        {"metallic": 1, "roughness": 0.6},
        {"specular": 1, "roughness": 0.3},
    ],
)
def test_it_vanishes_too_when_its_shading_normals_lean(photograph, finish, sampling):
    material = Material(WHITE, **finish, normal_map=picture([(200, 100, 220, 255)]))
    ball = shapes.ball(0.95, 6).mesh(material)
    ball = replace(ball, uvs=(ball.positions[:, :2],))
    radiance = photograph(
        Model([ball], cameras=[FRONT]), 256, (24, 24), environment="white", sampling=sampling
    )
    assert radiance.mean() == pytest.approx(1, abs=0.008)
    assert radiance.reshape(4, 6, 4, 6, 3).mean(axis=(1, 3)).min() > 0.9


@pytest.mark.parametrize(
    ("glass", "passed"), [({"is_solid": False}, 0.96), ({}, 0.96**2), ({"roughness": 0.5}, 0)]
)
def test_a_light_of_no_size_shines_through_clear_glass(photograph, glass, passed):
    material = replace(GLASS, **glass)
    pane = (
        shapes.box(2, 2, 0.1).moved(y=-1, z=5).mesh(material)
        if material.is_solid
        else card(material, z=5)
    )
    model = Model(
        [card(Material(WHITE)), pane],
        lights=[Light("directional", (np.pi,) * 3)],
        cameras=[HEAD_ON],
    )
    assert photograph(model, 1, (1, 1), bounces=1).mean() == pytest.approx(passed, rel=1e-3)


def test_light_only_bsdf_only_and_mis_agree_and_mis_is_the_least_noisy(photograph):
    ground = shapes.panel(6, 6).moved(y=-3).turned(-90, "x")
    lamp = shapes.panel(1, 1).turned(60, "x").moved(-1, 1.8, -1)
    model = Model(
        [
            ground.mesh(Material(specular=1, roughness=0.5)),
            lamp.mesh(Material(BLACK, emission=(6, 5, 4))),
        ],
        [
            Sphere((0, 0.5, 0), 0.5, Material(metallic=1, roughness=0.45)),
            Sphere((-1, 0.4, 0.5), 0.4, replace(GLASS, roughness=0.7)),
            Sphere((1.5, 1.8, 0), 0.4, Material(BLACK, emission=(4, 6, 9))),
        ],
        [Light("point", WHITE, (0, 2, 2))],
        [Camera((0, 2, 4), (0, -0.447, -0.894), fov=25)],
    )
    means, noises = {}, {}
    for sampling in ("mis", "light", "bsdf"):
        first, second = (
            photograph(
                model,
                128,
                (32, 32),
                seed=seed,
                environment="overcast",
                sampling=sampling,
                bounces=4,
            )
            for seed in (1, 2)
        )
        means[sampling], noises[sampling] = (
            reference.quarters(first + second),
            (first - second).std(),
        )
    np.testing.assert_allclose(means["light"], means["mis"], rtol=0.015)
    np.testing.assert_allclose(means["bsdf"], means["mis"], rtol=0.015)
    assert min(noises, key=noises.get) == "mis"


@pytest.mark.parametrize("roulette_after", [1, 3, 6])
def test_the_box_is_as_mitsuba_sees_it(photograph, roulette_after):
    radiance = photograph(
        reference.box_room().model, 96, (64, 64), bounces=5, roulette_after=roulette_after
    )
    np.testing.assert_allclose(reference.quarters(radiance), reference.MITSUBA["box"], rtol=0.01)


def test_the_public_box_matches_its_reference_picture(cli, public_data, device):
    folder = public_data / "reference"
    options = "--size", "64x64", "--steps", 1024, "--set", "bounces=5", "--backend", device.backend
    assert cli("render", folder / "box.glb", *options, "--state-out", "box.npz")[0] == 0
    ours, theirs = np.load("box.npz")["radiance"], np.load(folder / "box.npy")
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.002)
    ours, theirs = (each.reshape(8, 8, 8, 8, 3).mean(axis=(1, 3, 4)) for each in (ours, theirs))
    np.testing.assert_allclose(ours, theirs, rtol=0.015)


@pytest.mark.parametrize("compaction", [False, True])
@pytest.mark.parametrize("sorting", [False, True])
def test_the_wavefront_traces_the_same_paths(photograph, compaction, sorting):
    model = SCENES["cornell"](0.1, 0)
    whole = photograph(model, 3, (37, 23), environment="day")
    staged = photograph(
        model,
        3,
        (37, 23),
        environment="day",
        mode="wavefront",
        compaction=compaction,
        sorting=sorting,
    )
    # Rounding differs between kernels, and now and then sends a path another way.
    assert np.isclose(staged, whole, rtol=0.01, atol=1e-4).mean() > 0.98
    assert whole.mean() > 0.05


def test_glass_reflects_by_fresnel_and_absorbs_by_beer(photograph):
    absorption = np.array([0, 0.5, 3])
    slab = shapes.box(2, 2, 0.4).moved(y=-1).mesh(replace(GLASS, absorption=tuple(absorption)))
    model = Model([slab, card(Material(BLACK, emission=WHITE), z=-1)], cameras=[HEAD_ON])
    once = np.exp(-0.4 * absorption)
    expected = 0.96**2 * once / (1 - 0.04**2 * once**2)
    np.testing.assert_allclose(photograph(model, 256).mean(axis=(0, 1)), expected, rtol=0.003)


def test_glass_bends_by_snell(photograph):
    slab = shapes.box(9, 9, 1).moved(y=-4.5).turned(45).mesh(GLASS)
    lamp = shapes.panel(4, 4).moved(2, -2, -9).mesh(Material(BLACK, emission=WHITE))
    row = photograph(Model([slab, lamp], cameras=[FRONT]), 64, (40, 40), bounces=2).mean(
        axis=(0, 2)
    )
    inside = np.arcsin(np.sin(np.pi / 4) / 1.5)
    sideways = np.sin(np.pi / 4 - inside) / np.cos(inside)
    assert (row / row[-1]).sum() / 20 == pytest.approx(1 - sideways, abs=0.005)


@pytest.mark.parametrize(
    ("light", "irradiance"),
    [
        (Light("point", (8, 8, 8), (0, 0, 2)), 2),
        (Light("point", (25, 25, 25), (3, 0, 4)), 0.8),
        (Light("point", (8, 8, 8), (0, 0, 2), reach=4), 2 * (1 - 0.5**4)),
        (Light("directional", (3, 3, 3), direction=(0.6, 0, -0.8)), 2.4),
        (Light("spot", (8, 8, 8), (0, 0, 2), (0.6, 0, -0.8), (40, 50)), 2),
        (Light("spot", (8, 8, 8), (0, 0, 2), (0.6, 0, -0.8), (0, 60)), 2 * 0.6**2),
        (Light("spot", (8, 8, 8), (0, 0, 2), (0.6, 0, -0.8), (0, 30)), 0),
    ],
)
def test_punctual_lights_fall_off_as_gltf_says(photograph, light, irradiance):
    model = Model([card(Material(WHITE))], lights=[light], cameras=[HEAD_ON])
    assert photograph(model, 1).mean() == pytest.approx(irradiance / np.pi, rel=1e-3)


def test_a_glowing_sphere_lights_as_the_sine_squared_of_its_size(photograph):
    lamp = Sphere((0, 3, 4), 1, Material(BLACK, emission=(10, 10, 10)))
    model = Model([card(Material(WHITE))], [lamp], cameras=[HEAD_ON])
    assert photograph(model, 16).mean() == pytest.approx(10 * 0.2**2 * 0.8, rel=2e-3)


def test_a_one_sided_lamp_is_dark_from_behind(photograph):
    lamp = Material(BLACK, emission=WHITE, emits_both_ways=False)
    behind = Camera((0, 0, -3), (0, 0, 1), fov=10)
    assert photograph(Model([card(lamp)], cameras=[FRONT]), 1).mean() == pytest.approx(1)
    assert not photograph(Model([card(lamp)], cameras=[behind]), 1).any()


def test_no_nan_or_infinity_reaches_the_average(photograph):
    blinding = Material(WHITE, emission=(3e38, 3e38, 3e38))
    room = shapes.box(8, 8, 8).moved(y=-4).mesh(blinding)
    assert np.isfinite(photograph(Model([room], cameras=[FRONT]), 4)).all()


def test_the_sky_lies_as_documented_and_turns(photograph, tmp_path):
    sky = np.zeros((32, 64, 3), np.float32)
    sky[:16, :, 1] = 1
    sky[:, 24:40, 2] = 2  # the middle faces -z
    sky[:, 40:56, 0] = 3  # and +x is to its right
    write_picture(tmp_path / "sky.exr", sky)

    def seen(direction, **settings):
        model = Model(cameras=[Camera(BLACK, direction, fov=5)])
        return photograph(model, 1, environment=str(tmp_path / "sky.exr"), **settings).mean(
            axis=(0, 1)
        )

    np.testing.assert_allclose(seen((0, 0.6, -0.8)), (0, 1, 2))
    np.testing.assert_allclose(seen((0.8, -0.6, 0), sky_strength=2), (6, 0, 0))
    np.testing.assert_allclose(seen((0, -0.6, -0.8), sky_rotation=90), (3, 0, 0))
    np.testing.assert_allclose(seen((0, 0.8, 0.6), up_axis="z"), (0, 1, 2))


@pytest.mark.parametrize("name", ["rooitou_park_1k.hdr", "studio.exr"])
def test_a_real_sky_lights_a_floor_as_its_pixels_sum(photograph, public_data, name):
    sky = read_light(public_data / "env" / name)
    weights = np.maximum(np.sin(2 * np.pi * (np.arange(len(sky)) + 0.5) / len(sky)), 0)
    expected = np.average(sky.mean(axis=1, dtype=float), axis=0, weights=weights)
    floor = shapes.panel(2, 2).moved(y=-1).turned(-90, "x").mesh(Material(WHITE))
    model = Model([floor], cameras=[Camera((0, 1, 0), (0, -1, 0), (0, 0, -1))])
    radiance = photograph(model, 256, (32, 32), environment=str(public_data / "env" / name))
    np.testing.assert_allclose(radiance.mean(axis=(0, 1)), expected, rtol=0.01)


QUARTERS = [(255, 0, 0, 255), (0, 128, 0, 255)], [(0, 0, 64, 255), (200, 200, 200, 255)]


@pytest.mark.parametrize("slot", ["colour_map", "emission_map"])
def test_colour_maps_are_srgb_and_upright(photograph, slot):
    texture = picture(*QUARTERS, is_smooth=False)
    material = (
        Material(WHITE, colour_map=texture)
        if slot == "colour_map"
        else Material(BLACK, emission=WHITE, emission_map=texture)
    )
    radiance = photograph(
        Model([card(material)], cameras=[FRONT]), 4, (2, 2), environment="white", sampling="bsdf"
    )
    np.testing.assert_allclose(radiance, srgb_to_linear(texture.texels[..., :3] / 255), atol=1e-4)


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [("repeat", [0, 1, 0, 1, 0, 1]), ("clamp", [0, 0, 0, 1, 1, 1]), ("mirror", [1, 0, 0, 1, 1, 0])],
)
def test_maps_wrap_on_their_own_set_of_uvs_and_filter_in_linear_light(photograph, wrap, expected):
    texture = picture(
        [(0, 0, 0, 255), (255, 255, 255, 255)],
        uv_set=1,
        transform=((3, 0, -1), (0, 1, 0)),
        wrap=(wrap, wrap),
    )

    def row(texture, width):
        mesh = card(Material(WHITE, colour_map=texture, is_unlit=True))
        mesh = replace(mesh, uvs=(np.zeros((4, 2)), *mesh.uvs))
        return photograph(Model([mesh], cameras=[FRONT]), 64, (width, width)).mean(axis=(0, 2))

    np.testing.assert_allclose(row(replace(texture, is_smooth=False), 6), expected, atol=1e-4)
    blended = np.convolve(
        np.pad(expected, 1, {"repeat": "wrap"}.get(wrap, "edge")), [1 / 8, 3 / 4, 1 / 8], "valid"
    )
    np.testing.assert_allclose(row(texture, 6), blended, atol=2e-3)


def test_vertex_colours_blend_and_multiply(photograph):
    colours = np.array([(0, 1, 1, 1), (1, 1, 1, 1), (1, 0, 1, 1), (0, 0, 1, 1)], float)
    mesh = card(Material((1, 1, 0.5), is_unlit=True), colours=colours)
    radiance = photograph(Model([mesh], cameras=[FRONT]), 64, (4, 4))
    rows, columns = (np.indices((4, 4)) + 0.5) / 4
    np.testing.assert_allclose(radiance, np.dstack([columns, rows, 0.5 + 0 * rows]), atol=2e-3)


@pytest.mark.parametrize(
    ("mode", "covered"), [("opaque", [1, 1]), ("mask", [0, 1]), ("blend", [0.2, 0.8])]
)
def test_alpha_lets_both_sight_and_light_through(photograph, mode, covered):
    holes = picture([(0, 0, 0, 51), (0, 0, 0, 204)], is_smooth=False)
    veil = card(Material(BLACK, alpha_mode=mode, colour_map=holes), z=1)
    model = Model(
        [veil, card(Material(WHITE))], lights=[Light("directional", (np.pi,) * 3)], cameras=[FRONT]
    )
    radiance = photograph(model, 256, (8, 8), bounces=1).reshape(8, 2, 12).mean(axis=(0, 2))
    np.testing.assert_allclose(radiance, (1 - np.array(covered)) ** 2, atol=0.01)


@pytest.mark.parametrize("tangents", [None, (1, 0, 0, 1), (0, 1, 0, -1)])
def test_a_normal_map_is_linear_with_red_right_and_green_up(stage, tangents):
    lean = np.array([51, -102, 204]) / 255
    texture = picture([(*np.rint(127.5 * (lean + 1)), 255)])
    attributes = {
        "normals": np.tile([0.0, 0, 2], (4, 1)),
        "tangents": tangents and np.tile(tangents, (4, 1)),
    }
    runner = stage(Model([card(Material(normal_map=texture), **attributes)], cameras=[HEAD_ON]))
    expected = lean[[1, 0, 2]] if tangents == (0, 1, 0, -1) else lean
    np.testing.assert_allclose(
        runner.scene.layers()["normal"][8, 8], expected / np.linalg.norm(lean), atol=5e-3
    )


@pytest.mark.parametrize("mirrored", [1, -1])
def test_missing_tangents_are_made_smooth(stage, mirrored):
    around = np.linspace(-1.2, 1.2, 5).repeat(2)
    outward = np.stack([np.sin(around), 0 * around, np.cos(around)], axis=1)
    heights = np.tile([-2, 2], 5)
    faces = np.concatenate([np.add([(0, 2, 3), (0, 3, 1)], 2 * column) for column in range(4)])
    material = Material(normal_map=picture([(190, 170, 230, 255)]))
    uvs = (np.stack([mirrored * around, -heights], axis=1),)
    bare = Mesh(outward + heights[:, None] * (0, 1, 0), faces, material, outward, uvs=uvs)
    exact = replace(
        bare,
        tangents=mirrored
        * np.stack([np.cos(around), 0 * around, -np.sin(around), 1 + 0 * around], axis=1),
    )
    made, given = (
        stage(Model([each], cameras=[FRONT])).scene.layers()["normal"] for each in (bare, exact)
    )
    np.testing.assert_allclose(made[:, 4:12], given[:, 4:12], atol=2e-3)


def test_the_metallic_roughness_map_is_linear_green_and_blue(photograph):
    mapped = Material(metallic=1, specular=1, metallic_roughness_map=picture([(9, 102, 204, 255)]))
    plain = Material(metallic=0.8, roughness=0.4, specular=1)
    light = Light("point", WHITE, (0.3, 0, 1))
    first, second = (
        photograph(Model([card(each)], lights=[light], cameras=[FRONT]), 1)
        for each in (mapped, plain)
    )
    np.testing.assert_allclose(first, second, rtol=1e-3)
    assert first.max() > 5 * np.median(first)

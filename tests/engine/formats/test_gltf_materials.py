import base64
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.formats.models import materials
from tests.engine.formats.model_files import Gltf, save_picture


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path)


def coloured_by(texture, **fields):
    return {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture, **fields}}}


def test_the_default_material_is_rough_white_metal(gltf):
    material = gltf.show().read().meshes[0].material
    assert (material.colour, material.metallic, material.roughness) == ((1, 1, 1), 1, 1)
    assert (material.specular, material.emits_both_ways) == (1, False)


def test_factors_and_their_extensions(gltf):
    volume = {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]}
    material = gltf.read_material(
        pbrMetallicRoughness={"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0},
        emissiveFactor=[1, 0.5, 0],
        alphaMode="MASK",
        alphaCutoff=0.25,
        doubleSided=True,
        extensions={
            "KHR_materials_emissive_strength": {"emissiveStrength": 10},
            "KHR_materials_transmission": {"transmissionFactor": 0.75},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0]},
            "KHR_materials_volume": volume,
            "KHR_materials_sheen": {},
        },
    )
    assert (material.colour, material.alpha, material.metallic) == ((0.1, 0.2, 0.3), 0.4, 0)
    assert (material.alpha_mode, material.alpha_cutoff) == ("mask", 0.25)
    assert (material.emission, material.emits_both_ways) == ((10, 5, 0), True)
    assert (material.transmission, material.ior, material.is_solid) == (0.75, 1.33, True)
    assert (material.specular, material.specular_colour) == (0.5, (2, 1, 0))
    assert_allclose(material.absorption[:2], [0, math.log(2) / 2])
    assert 5 < material.absorption[2] < math.inf


def test_factors_are_kept_in_range(gltf):
    pbr = {"baseColorFactor": [2, -1, 0.5, 9], "roughnessFactor": -3, "metallicFactor": 7}
    material = gltf.read_material(pbrMetallicRoughness=pbr, emissiveFactor=[-1, 1e300, 0])
    assert (material.colour, material.alpha) == ((1, 0, 0.5), 1)
    assert (material.roughness, material.metallic) == (0, 1)
    assert np.isfinite(np.float32(material.emission)).all()
    assert min(material.emission) == 0


def test_an_unlit_material_has_only_its_colour(gltf):
    material = gltf.read_material(emissiveFactor=[1, 1, 1], extensions={"KHR_materials_unlit": {}})
    assert (material.is_unlit, material.emission) == (True, (0, 0, 0))


def test_glossiness_becomes_roughness(gltf):
    glossy = {"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0.04, 0.4, 1]}
    glossy["glossinessFactor"] = 0.25
    extensions = {"KHR_materials_pbrSpecularGlossiness": glossy}
    plain = gltf.read_material(extensions=extensions)
    assert (plain.colour, plain.metallic, plain.roughness) == ((1, 0, 0), 0, 0.75)
    assert_allclose(plain.specular_colour, (1, 10, 25))
    glossy["specularGlossinessTexture"] = {"index": gltf.texture()}
    mapped = gltf.read_material(extensions=extensions)
    assert mapped.specular_colour_map.texels.tolist() == [[[10, 20, 30, 40]]]
    assert mapped.roughness * mapped.metallic_roughness_map.texels[0, 0, 1] == 255 - 40 * 0.25


def test_each_map_finds_its_slot(gltf):
    uses = [{"index": gltf.texture([[(level,) * 3]])} for level in range(7)]
    material = gltf.read_material(
        pbrMetallicRoughness={"baseColorTexture": uses[0], "metallicRoughnessTexture": uses[1]},
        normalTexture={**uses[2], "scale": 0.5},
        emissiveTexture=uses[3],
        extensions={
            "KHR_materials_transmission": {"transmissionTexture": uses[4]},
            "KHR_materials_specular": {"specularTexture": uses[5], "specularColorTexture": uses[6]},
        },
    )
    slots = "colour metallic_roughness normal emission transmission specular specular_colour"
    levels = [getattr(material, f"{slot}_map").texels[0, 0, 0] for slot in slots.split()]
    assert (levels, material.normal_scale) == (list(range(7)), 0.5)


def test_samplers_and_texture_transforms(gltf):
    sampler = gltf.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    # The extension's own example, which shows the lower left quarter of the picture.
    moved = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.5], "texCoord": 1}
    fields = coloured_by(gltf.texture(sampler=sampler), extensions={"KHR_texture_transform": moved})
    texture = gltf.read_material(**fields).colour_map
    assert (texture.wrap, texture.is_smooth, texture.uv_set) == (("clamp", "mirror"), False, 1)
    assert_allclose(np.array(texture.transform) @ (1, 1, 1), (0.5, 0.5))
    assert_allclose(np.array(texture.transform) @ (1, 0, 1), (0, 0.5), atol=1e-12)


def test_later_uv_sets_move_into_the_two_slots(gltf):
    texture = gltf.texture()
    material = gltf.add(
        "materials",
        **coloured_by(texture, texCoord=3),
        normalTexture={"index": texture, "texCoord": 0},
        emissiveTexture={"index": texture, "texCoord": 2},
    )
    sets = {f"TEXCOORD_{number}": np.full((3, 2), number) for number in range(4)}
    model = gltf.show(material=material, **sets).read()
    (mesh,) = model.meshes
    assert mesh.uvs[mesh.material.colour_map.uv_set][0, 0] == 3
    assert mesh.uvs[mesh.material.normal_map.uv_set][0, 0] == 0
    assert mesh.material.emission_map is None
    assert "only two sets of UVs" in model.warnings[0]


def test_a_picture_is_decoded_once_and_only_if_it_is_used(gltf, monkeypatch):
    decoded, read_texels = [], materials.read_texels
    monkeypatch.setattr(materials, "read_texels", lambda d: decoded.append(d) or read_texels(d))
    first, twin = gltf.texture(), gltf.add("textures", source=0)
    gltf.add("materials", **coloured_by(gltf.texture([[(1, 2, 3)]])))
    used = gltf.add("materials", **coloured_by(first), normalTexture={"index": twin})
    one, other = gltf.show(material=used).show(material=used).read().meshes
    assert one.material is other.material
    assert one.material.colour_map.texels is one.material.normal_map.texels
    assert len(decoded) == 1


def test_webp_in_a_data_uri(gltf, tmp_path):
    path = save_picture(tmp_path / "a.webp", [[(9, 8, 7)]], compression="lossless:70")
    uri = f"data:image/webp;base64,{base64.b64encode(path.read_bytes()).decode()}"
    webp = {"EXT_texture_webp": {"source": gltf.add("images", uri=uri)}}
    material = gltf.read_material(**coloured_by(gltf.add("textures", extensions=webp)))
    assert material.colour_map.texels.tolist() == [[[9, 8, 7, 255]]]


@pytest.mark.parametrize(
    ("image", "warning"),
    [
        ({"uri": "no%20such.png"}, "texture no such.png: there is no such file"),
        ({"uri": "model.glb"}, "texture model.glb: it is not a picture"),
        ({"bufferView": 0, "name": "bark"}, "texture bark: it is not a picture"),
    ],
)
def test_an_unreadable_texture_is_named_and_the_model_opens(gltf, image, warning):
    texture = gltf.add("textures", source=gltf.add("images", **image))
    model = gltf.show(material=gltf.add("materials", **coloured_by(texture))).read()
    assert model.meshes[0].material.colour_map is None
    assert [text[: len(warning)] for text in model.warnings] == [warning]

"""Turns glTF's materials, with their extensions and textures, into the renderer's."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array
from engine.formats.models.gltf import schema
from engine.formats.models.gltf.container import Container, is_embedded
from engine.formats.models.gltf.schema import pick
from engine.formats.models.materials import (
    MAX_IOR,
    Picture,
    clamp,
    clamped,
    decode_pictures,
    texels_for,
)
from engine.formats.models.model import Material, Texture, Vector, Wrap

_WRAPS: dict[int | None, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_ALPHA_MODES: dict[str, Literal["opaque", "mask", "blend"]] = {
    "OPAQUE": "opaque",
    "MASK": "mask",
    "BLEND": "blend",
}
_HEAD_ON_REFLECTANCE = 0.04  # at an index of refraction of 1.5
_DARKEST = 1e-6  # keeps the logarithm of a black attenuation colour finite
_MAX_UV_FACTOR = 1e9


class Surface(NamedTuple):
    material: Material
    uv_sets: tuple[int, ...]  # the file's set for each of a mesh's two slots


def read_surfaces(
    container: Container, used: Iterable[int | None], warnings: list[str]
) -> dict[int | None, Surface]:
    """The materials with these indices. None stands for the specification's default."""
    document = container.document
    sources = {
        index: schema.Material() if index is None else pick(document.materials, index, "material")
        for index in used
    }
    maps = {index: _maps(source) for index, source in sources.items()}
    images = {use: _image(document, use) for uses in maps.values() for use in uses.values()}
    pictures = {image: _picture(container, image) for image in images.values()}
    decoded = decode_pictures(pictures, warnings)
    roughness_maps: dict[tuple[int, float], Array] = {}
    surfaces = {}
    for index, source in sources.items():
        uses = {slot: use for slot, use in maps[index].items() if images[use] in decoded}
        uv_sets = tuple(dict.fromkeys(map(_uv_set, uses.values())))[:2]
        if max(uv_sets, default=0) < 2:
            uv_sets = (0, 1)
        textures: dict[str, Any] = {}
        for slot, use in uses.items():
            if _uv_set(use) in uv_sets:
                texels = texels_for(slot, decoded[images[use]])
                textures[slot] = _texture(document, use, texels, uv_sets.index(_uv_set(use)))
            else:
                name = pictures[images[use]].name
                warnings.append(f"texture {name}: a material can use only two sets of UVs")
        material = replace(_factors(source), **textures)
        if index is None:  # bare geometry, whose winding nobody has had reason to check
            material = replace(material, hides_back=False)
        if glossy := source.extensions.glossy:
            material = _from_glossiness(material, glossy, roughness_maps)
        surfaces[index] = Surface(clamped(material), uv_sets)
    return surfaces


def _factors(source: schema.Material) -> Material:
    pbr, more = source.pbr_metallic_roughness, source.extensions
    base = more.glossy.diffuse_factor if more.glossy else pbr.base_color_factor
    plain = Material(
        colour=base[:3],
        alpha=base[3],
        alpha_mode=_ALPHA_MODES[source.alpha_mode],
        alpha_cutoff=source.alpha_cutoff,
        emits_both_ways=source.double_sided,
        hides_back=not source.double_sided and more.volume.thickness_factor <= 0,
    )
    if more.unlit is not None:
        return replace(plain, is_unlit=True)
    is_solid = more.volume.thickness_factor > 0
    return replace(
        plain,
        metallic=pbr.metallic_factor,
        roughness=pbr.roughness_factor,
        specular=more.specular.specular_factor,
        specular_colour=more.specular.specular_color_factor,
        ior=more.ior.ior or MAX_IOR,  # 0 stands for infinity
        transmission=more.transmission.transmission_factor,
        is_solid=is_solid,
        absorption=_absorption(more.volume) if is_solid else plain.absorption,
        emission=_times(source.emissive_factor, more.glow.emissive_strength),
        normal_scale=source.normal_texture.scale if source.normal_texture else 1.0,
    )


def _times(colour: Vector, factor: float) -> Vector:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


def _absorption(volume: schema.Volume) -> Vector:
    red, green, blue = (math.log(1 / clamp(c, _DARKEST, 1.0)) for c in volume.attenuation_color)
    distance = volume.attenuation_distance
    return _times((red, green, blue), 1 / distance if distance > 0 else 0.0)


def _from_glossiness(
    material: Material, glossy: schema.SpecularGlossiness, baked: dict[tuple[int, float], Array]
) -> Material:
    glossiness = clamp(glossy.glossiness_factor, 0.0, 1.0)
    material = replace(
        material,
        metallic=0.0,
        roughness=1 - glossiness,
        specular=1.0,
        specular_colour=_times(glossy.specular_factor, 1 / _HEAD_ON_REFLECTANCE),
        ior=1.5,
    )
    if not (texture := material.specular_colour_map):
        return material
    key = id(texture.texels), glossiness
    if key not in baked:
        roughness = np.rint(255 - glossiness * np.arange(256)).astype(np.uint8)
        baked[key] = np.full_like(texture.texels, 255)
        baked[key][..., 1] = roughness[texture.texels[..., 3]]
    roughness_map = replace(texture, texels=baked[key])
    return replace(material, roughness=1.0, metallic_roughness_map=roughness_map)


def _maps(source: schema.Material) -> dict[str, schema.Map]:
    """The maps that have an effect, by their names in `Material`, the most telling first."""
    pbr, more = source.pbr_metallic_roughness, source.extensions
    maps = {"colour_map": more.glossy.diffuse_texture if more.glossy else pbr.base_color_texture}
    if more.unlit is None:
        maps["normal_map"] = source.normal_texture
        maps["emission_map"] = source.emissive_texture
        if more.glossy:
            maps["specular_colour_map"] = more.glossy.specular_glossiness_texture
        else:
            maps["metallic_roughness_map"] = pbr.metallic_roughness_texture
            maps["specular_map"] = more.specular.specular_texture
            maps["specular_colour_map"] = more.specular.specular_color_texture
        maps["transmission_map"] = more.transmission.transmission_texture
    return {slot: use for slot, use in maps.items() if use}


def _uv_set(use: schema.Map) -> int:
    override = use.extensions.transform.tex_coord
    return use.tex_coord if override is None else override


def _image(document: schema.Document, use: schema.Map) -> int | None:
    texture = pick(document.textures, use.index, "texture")
    webp = texture.extensions.webp.source
    return texture.source if webp is None else webp


def _picture(container: Container, index: int | None) -> Picture:
    image = schema.Image() if index is None else pick(container.document.images, index, "image")

    def find() -> Path | bytes:
        if image.uri is not None:
            return container.resolve(image.uri)
        if image.buffer_view is not None:
            return bytes(container.view(image.buffer_view))
        raise UserError("it has no picture in a supported format")

    if image.uri and not is_embedded(image.uri):
        return Picture(unquote(image.uri), find)
    return Picture(image.name or ("without an image" if index is None else f"image {index}"), find)


def _texture(document: schema.Document, use: schema.Map, texels: Array, uv_set: int) -> Texture:
    index = document.textures[use.index].sampler
    sampler = schema.Sampler() if index is None else pick(document.samplers, index, "sampler")
    moved = use.extensions.transform
    angle, scale_u, scale_v, offset_u, offset_v = (
        clamp(value, -_MAX_UV_FACTOR, _MAX_UV_FACTOR)
        for value in (moved.rotation, *moved.scale, *moved.offset)
    )
    cos, sin = math.cos(angle), math.sin(angle)  # anticlockwise in the picture, where v runs down
    return Texture(
        texels,
        uv_set,
        ((cos * scale_u, sin * scale_v, offset_u), (-sin * scale_u, cos * scale_v, offset_v)),
        (_WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")),
        is_smooth=sampler.mag_filter != _NEAREST,
    )

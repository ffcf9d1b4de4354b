"""The materials of a TOML scene, which are the same in any geometry."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models.geometry import vector
from engine.formats.models.materials import (
    RANGES,
    clamped,
    decode_pictures,
    picture_file,
    texels_for,
)
from engine.formats.models.model import BLACK, WHITE, Material, Texture, Vector
from engine.formats.models.scene_file import Colour, MaterialTable, SceneFile
from engine.formats.pictures import srgb_to_linear

_TYPES = {
    "lambertian": Material(),
    "mirror": Material(colour=WHITE, metallic=1.0, roughness=0.0),
    "ggx": Material(colour=(0.9, 0.9, 0.9), metallic=1.0, roughness=0.3),
    "metallic-roughness": Material(roughness=0.5, specular=1.0),
    "dielectric": Material(colour=WHITE, roughness=0.0, specular=1.0, transmission=1.0),
}
_FACTORS = ("roughness", "metallic", "specular", "ior", "alpha", "alpha_cutoff", "normal_scale")
_MAPS = ("colour_map", "emission_map", "metallic_roughness_map", "normal_map")


def linear_colour(colour: Colour, strength: float = 1.0) -> Vector:
    if not isinstance(colour, str):
        return vector(np.broadcast_to(colour, 3) * strength)
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise UserError(f'{colour!r} is not a colour; write [red, green, blue] or "#rrggbb"')
    return vector(srgb_to_linear(np.array(list(bytes.fromhex(colour[1:]))) / 255) * strength)


def build_materials(scene: SceneFile, folder: Path, warnings: list[str]) -> dict[str, Material]:
    """The materials that the scene's objects use."""
    used = {thing.material for thing in scene.objects}
    tables = {name: table for name, table in scene.materials.items() if name in used}
    pictures = {
        (name, slot): picture_file(folder, file)
        for name, table in tables.items()
        for slot in _MAPS
        if (file := getattr(table, slot)) is not None
    }
    decoded = decode_pictures(pictures, warnings)
    materials = {}
    for name, table in tables.items():
        u, v = np.broadcast_to(table.map_scale, 2).tolist()
        maps = {
            slot: Texture(texels_for(slot, texels), transform=((u, 0.0, 0.0), (0.0, v, 0.0)))
            for slot in _MAPS
            if (texels := decoded.get((name, slot)))
        }
        with about(f"material {name!r}"):
            asked = _material(table, maps)
        materials[name] = clamped(asked)
        for key, (low, high) in RANGES.items():
            if getattr(asked, key) != getattr(materials[name], key):
                warnings.append(f"material {name!r}: {key} is kept between {low:g} and {high:g}")
    return materials


def _material(table: MaterialTable, maps: dict[str, Texture]) -> Material:
    values: dict[str, Any] = dict(maps)
    # A map stands alone, unless its factor is given too.
    if "colour_map" in maps:
        values["colour"] = WHITE
    if "metallic_roughness_map" in maps:
        values["roughness"] = 1.0
        if table.type == "metallic-roughness":
            values["metallic"] = 1.0
    values |= {key: value for key in _FACTORS if (value := getattr(table, key)) is not None}
    if table.emission is not None or "emission_map" in maps:
        glow = WHITE if table.emission is None else table.emission
        values["emission"] = linear_colour(glow, table.emission_strength)
        if table.type == "lambertian":
            values.setdefault("colour", BLACK)
    if table.colour is not None:
        values["colour"] = linear_colour(table.colour)
    if table.type == "dielectric":
        values |= {"is_solid": not table.thin, "absorption": linear_colour(table.absorption)}
    has_holes = "colour_map" in maps and maps["colour_map"].texels[..., 3].min() < 255
    if table.alpha_cutoff is not None:
        values["alpha_mode"] = "mask"
    elif has_holes or values.get("alpha", 1) < 1:
        values["alpha_mode"] = "blend"
    return replace(_TYPES[table.type], **values)

"""The generated world's palette, and the materials that any palette stands for."""

import colorsys
from typing import Any

import numpy as np

from engine.device import Array
from engine.formats.models.model import Material
from engine.formats.pictures import srgb_to_linear
from engine.formats.vox.world import KINDS, matte

_WATER = {"roughness": 0.12, "ior": 1.33}  # opaque, since sunlight through water is all caustics
_KINDS: dict[str, tuple[int, dict[str, Any]]] = {
    "grass": (0x5E9238, {}),
    "dirt": (0x7A573A, {}),
    "stone": (0x807B75, {}),
    "slate": (0x6E6B6A, {}),
    "sand": (0xCDB885, {}),
    "snow": (0xE2E6EC, {}),
    "wood": (0x5C4029, {}),
    "planks": (0xB0834E, {}),
    "brick": (0xA84E38, {}),
    "plaster": (0xDDD5C4, {}),
    "glass": (0xE4F4F6, {"roughness": 0, "transmission": 1}),
    "gold": (0xFFD788, {"roughness": 0.25, "metallic": 1}),
    "mirror": (0xF0F0F0, {"roughness": 0, "metallic": 1}),
    "lantern": (0xFFB860, {"emission": 30}),
    "orb": (0x7420FF, {"emission": 2.2}),
    "orb_vein": (0x9438FF, {"emission": 14}),
    "orb_crust": (0x6018E0, {"emission": 0.7}),
    "shallows": (0x4FA5A0, _WATER),
    "water": (0x2A7F98, _WATER),
    "deep_water": (0x1C5F88, _WATER),
    "meadow": (0x7BA03F, {}),
    "moss": (0x4B8236, {}),
    "leaves": (0x3B7530, {}),
    "pale_leaves": (0x62922F, {}),
    "gold_leaves": (0xCF9B2C, {}),
    "red_leaves": (0xBC5528, {}),
    "blossom": (0xE6A2B6, {}),
    "needles": (0x29573A, {}),
    "poppy": (0xD2402F, {}),
    "buttercup": (0xEBCB3C, {}),
    "daisy": (0xE8E6DC, {}),
}
NUMBERS = {name: number for number, name in enumerate(_KINDS, 1)}
DEFINES = {f"KIND_{name.upper()}": number for name, number in NUMBERS.items()}

_FLOOR = Material(colour=(0.3, 0.3, 0.3))
_HUES = 18
_SHADES = [(light, full) for full in (0.8, 0.4) for light in (0.5, 0.65, 0.8, 0.35, 0.22, 0.12)]


def _standard_palette() -> Array:
    """The named kinds, then paints in rings of hues, then greys."""
    named = [list(code.to_bytes(3)) for code, _ in _KINDS.values()]
    paints = [colorsys.hls_to_rgb(hue / _HUES, *shade) for shade in _SHADES for hue in range(_HUES)]
    greys = np.linspace([16] * 3, [240] * 3, KINDS - 1 - len(named) - len(paints))
    colours = np.vstack([[0, 0, 0], named, 255 * np.array(paints), greys])
    palette = matte(colours.round().astype(np.uint8))
    for name, (_, finish) in _KINDS.items():
        for field, value in finish.items():
            palette[field][NUMBERS[name]] = value
    return palette


STANDARD = _standard_palette()


def linear_colours(palette: Array) -> Array:
    return srgb_to_linear(palette["colour"] / 255)


def radiances(palette: Array) -> Array:
    return np.asarray(linear_colours(palette) * palette["emission"][:, None])


def materials_of(palette: Array) -> list[Material]:
    """One for each kind. Kind 0 is no block, so its place goes to the floor."""
    rows = zip(
        palette[["roughness", "metallic", "transmission", "ior"]].tolist(),
        linear_colours(palette).tolist(),
        radiances(palette).tolist(),
        strict=True,
    )
    materials = [
        Material(
            colour=tuple(colour),
            emission=tuple(radiance),
            emits_both_ways=False,
            roughness=roughness,
            metallic=metallic,
            specular=float(roughness < 1 or transmission > 0),
            transmission=transmission,
            ior=ior,
            is_solid=True,
        )
        for (roughness, metallic, transmission, ior), colour, radiance in rows
    ]
    return [_FLOOR, *materials[1:]]


def describe(palette: Array, kind: int) -> str:
    entry = palette[kind]
    if kind <= len(_KINDS) and entry == STANDARD[kind]:
        return list(_KINDS)[kind - 1].replace("_", " ")
    words = {"emission": "glowing", "metallic": "metal", "transmission": "glass"}
    finishes = [word for field, word in words.items() if entry[field]]
    return " ".join([f"#{entry['colour'].tobytes().hex()}", *finishes])

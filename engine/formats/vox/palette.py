"""Colours and materials, between MagicaVoxel's terms and a `PALETTE`'s."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from engine.formats.vox.chunks import Attributes, Chunk, unreadable
from engine.formats.vox.world import KINDS, matte

_PLAIN = matte(np.zeros((KINDS, 3), np.uint8))[0]
_SURFACE_FIELDS = ("roughness", "metallic", "transmission", "ior")
# An emitter has no finish in MagicaVoxel, so this key of our own names the type that it would have.
_SURFACE_KEY = "_surface"

# The format does not say what a step of the power slider is worth.
_GAIN_PER_FLUX = 4
_MOST_FLUX = 4
_MOST_EMIT = 1e6  # the editor stops at 1, but a palette of ours may be brighter

_OLD_TYPES = {1: "_metal", 2: "_glass", 3: "_emit"}
_OLD_KEYS = {"_plastic": 1, "_rough": 1, "_spec": 1, "_ior": 1, "_att": 1, "_flux": _MOST_FLUX}


def default_colours() -> NDArray[np.uint8]:
    """The web-safe cube without black, then red, green, blue and grey in the steps between."""
    cube = list(product(range(0xFF, -1, -0x33), repeat=3))[:-1]
    steps = [level for level in range(0xFF, 0, -0x11) if level % 0x33]
    hues = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
    ramps = [np.multiply(hue, level) for hue in hues for level in steps]
    return np.array([(0, 0, 0), *cube, *ramps], np.uint8)


def read_colours(chunk: Chunk) -> NDArray[np.uint8]:
    """The file's first colour is for kind 1."""
    colours = np.frombuffer(chunk.take(4 * KINDS), np.uint8).reshape(KINDS, 4)
    return np.roll(colours[:, :3], 1, axis=0)


def packed_colours(palette: NDArray[np.void]) -> bytes:
    opaque = np.insert(palette["colour"], 3, 255, axis=1)
    return np.roll(opaque, -1, axis=0).tobytes()


def read_old_material(chunk: Chunk) -> Attributes:
    """What follows a MATT chunk's number, as a MATL chunk would put it."""
    kind, weight, present = chunk.unpack("<ifI")
    material = {"_type": _OLD_TYPES.get(kind, "_diffuse"), "_weight": str(weight)}
    for bit, (key, scale) in enumerate(_OLD_KEYS.items()):
        if present >> bit & 1:
            material[key] = str(scale * chunk.unpack("<f")[0])
    return material


def palette_of(colours: NDArray[np.uint8], materials: Mapping[int, Attributes]) -> NDArray[np.void]:
    palette = matte(colours)
    for kind, material in materials.items():
        for field, value in _properties(material).items():
            palette[field][kind] = value
    return palette


def is_cloud(material: Attributes) -> bool:
    return material.get("_type") == "_media"


def _properties(material: Attributes) -> dict[str, float]:
    """The editor keeps the sliders of every type that was tried, so the type picks among them."""

    def slider(*keys: str, default: float = 0, low: float = 0, high: float = 1) -> float:
        """By the first of its names that is there. The editor leaves out a slider at 0."""
        key = next((key for key in keys if key in material), None)
        return default if key is None else min(max(_number(material, key), low), high)

    if is_cloud(material):
        return {"roughness": 0, "transmission": 0.5, "ior": 1}
    properties = {}
    surface = material.get("_type")
    if surface == "_emit":
        gain = _GAIN_PER_FLUX ** slider("_flux", high=_MOST_FLUX)
        properties["emission"] = gain * slider("_emit", "_weight", high=_MOST_EMIT)
        surface = material.get(_SURFACE_KEY)
    if surface in ("_metal", "_plastic", "_glass", "_blend"):
        properties["roughness"] = slider("_rough")
        older_ior = 1 + slider("_ior", default=0.5, high=3)
        properties["ior"] = slider("_ri", default=older_ior, low=1, high=4)
    if surface == "_metal" and not slider("_plastic"):
        properties["metallic"] = slider("_metal", "_weight")
    elif surface == "_glass":
        properties["transmission"] = slider("_trans", "_alpha", "_weight")
    elif surface == "_blend":
        properties |= {"metallic": slider("_metal"), "transmission": slider("_trans", "_alpha")}
    return properties


def _number(material: Attributes, key: str) -> float:
    try:
        number = float(material[key])
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise unreadable(material, key)
    return number


def material_of(entry: np.void) -> Attributes:
    """A palette's entry as a MATL chunk puts it. Plain paint needs none."""
    material, sliders = {}, {}
    if any(entry[field] != _PLAIN[field] for field in _SURFACE_FIELDS):
        see_through = "_blend" if entry["metallic"] else "_glass"
        material["_type"] = see_through if entry["transmission"] else "_metal"
        sliders = {
            "_rough": entry["roughness"],
            "_metal": entry["metallic"],
            "_trans": entry["transmission"],
            "_alpha": entry["transmission"],
            "_ri": entry["ior"],
            "_ior": entry["ior"] - 1,
        }
    if emission := entry["emission"]:
        flux = sum(emission > _GAIN_PER_FLUX**step for step in range(_MOST_FLUX))
        sliders |= {"_emit": emission / _GAIN_PER_FLUX**flux, "_flux": flux}
        material = {"_type": "_emit"} | ({_SURFACE_KEY: material["_type"]} if material else {})
    return material | {
        key: np.format_float_positional(np.float32(value), trim="-")
        for key, value in sliders.items()
    }

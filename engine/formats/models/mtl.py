"""Reads MTL material libraries, and gives their Phong materials a physical meaning."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.formats.files import decode
from engine.formats.models.geometry import Array
from engine.formats.models.materials import (
    CLAY,
    Picture,
    clamp,
    clamped,
    decode_pictures,
    warning_about,
)
from engine.formats.models.model import BLACK, WHITE, Material, Texture, Vector
from engine.formats.models.obj_lines import joined_lines
from engine.formats.models.references import locate, read_file
from engine.formats.pictures import Texels

Entry = dict[str, str]  # one material's lines, by keyword in lower case

_MAPS = ("map_kd", "map_ke", "map_d", "map_pr", "map_pm", "norm", "map_bump", "bump")
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(s|o|t|mm|bm|boost|texres)((?: +{_NUMBER}){{1,3}})"
    r"|(clamp|blendu|blendv|cc|imfchan|type|colorspace) +(\S+)) +",
    re.IGNORECASE,
)
_PLAIN_KS = 0.5  # what exporters write for an ordinary surface
_MAX_NUMBER = 1e9


class _Map(NamedTuple):
    file: str
    options: dict[str, str]


def read_materials(
    model: Path, libraries: list[str], used: list[str], warnings: list[str]
) -> dict[str, Material]:
    """The materials with the names in `used`, as far as the libraries define them."""
    known: dict[str, tuple[Path, Entry]] = {}
    earlier = len(warnings)
    for line in dict.fromkeys(libraries):
        for name in _library_names(line):
            with warning_about(f"material library {name}", warnings):
                path = locate(model.parent, name)
                for key, entry in _entries(decode(read_file(path))):
                    known.setdefault(key, (path.parent, entry))
    is_complete = len(warnings) == earlier
    folded = {key.casefold(): value for key, value in known.items()}
    chosen = {}
    for name in used:
        if found := known.get(name) or folded.get(_uncommented(name).casefold()):
            chosen[name] = found
        elif libraries and is_complete:
            warnings.append(f"material {name}: no library defines it")

    maps = {
        name: {key: _parse_map(entry[key]) for key in _MAPS if entry.get(key)}
        for name, (_, entry) in chosen.items()
    }
    pictures = {
        (name, key): _picture((chosen[name][0], model.parent), use.file)
        for name, uses in maps.items()
        for key, use in uses.items()
    }
    decoded = decode_pictures(pictures, warnings)
    packer = _Packer()
    materials = {}
    for name, (_, entry) in chosen.items():
        loaded = {
            key: (use, decoded[name, key])
            for key, use in maps[name].items()
            if (name, key) in decoded
        }
        materials[name] = clamped(_with_maps(_factors(entry), entry, loaded, packer))
    return materials


def _library_names(line: str) -> list[str]:
    """A line may name several libraries, or one with spaces in its name."""
    line = _uncommented(line).replace('"', "")
    return re.split(r"(?<=\.mtl) +", line, flags=re.IGNORECASE)


def _uncommented(text: str) -> str:
    return re.split(r" #(?: |$)", text)[0].strip()  # "Material #25" is a name


def _entries(text: str) -> Iterator[tuple[str, Entry]]:
    entry: Entry = {}
    for line in joined_lines(text).split("\n"):
        keyword, _, value = line.strip().partition(" ")
        if keyword.lower() == "newmtl":
            entry = {}
            yield _uncommented(value), entry
        else:
            entry[keyword.lower()] = _uncommented(value)


def _numbers(text: str) -> list[float]:
    words = text.partition("#")[0].lower().split()
    found = (float(word) for word in words if re.fullmatch(_NUMBER, word))
    return [clamp(number, -_MAX_NUMBER, _MAX_NUMBER) for number in found]


def _number(entry: Entry, key: str, default: float) -> float:
    return next(iter(_numbers(entry.get(key, ""))), default)


def _colour(entry: Entry, key: str, default: Vector) -> Vector:
    match _numbers(entry.get(key, "")):
        case [red, green, blue, *_]:
            return red, green, blue
        case [grey] if not entry[key].lower().startswith("spectral"):
            return grey, grey, grey
    return default


def _factors(entry: Entry) -> Material:
    diffuse, shine = _colour(entry, "kd", CLAY.colour), _colour(entry, "ks", BLACK)
    illum, ior = _number(entry, "illum", 2), _number(entry, "ni", 1)
    # Exporters disagree on Tr, and those that write a lone `Tr 1` mean opaque.
    alpha = _number(entry, "d", 1 - _number(entry, "tr", 0) or 1)
    matte = Material(
        colour=diffuse,
        emission=_colour(entry, "ke", BLACK),
        emits_both_ways=False,
        alpha=alpha,
        alpha_mode="blend" if alpha < 1 else "opaque",
    )
    # GGX's alpha is sqrt(2 / (Ns + 2)) for a Phong lobe of like width (Walter et al., 2007).
    roughness = math.sqrt(math.sqrt(2 / (max(_number(entry, "ns", 30), 0) + 2)))
    glossy = replace(
        matte, specular=1.0, roughness=_number(entry, "pr", roughness), ior=ior if ior > 1 else 1.5
    )
    if illum in (6, 7) or (illum == 4 and alpha < 1 and ior > 1):  # Maya's 4 is any surface
        tint = _colour(entry, "tf", WHITE)
        return replace(
            glossy,
            colour=tint if any(tint) else WHITE,
            roughness=_number(entry, "pr", 0),
            transmission=1.0,
            is_solid=True,
            alpha=1.0,
            alpha_mode="opaque",
        )
    if entry.keys() & {"pr", "pm", "map_pr", "map_pm"}:
        return replace(glossy, metallic=_number(entry, "pm", 0))
    if illum < 2 or max(shine) <= 0:
        return matte
    if illum in (3, 5, 8) and max(shine) > max(diffuse):
        is_mirror = _number(entry, "ns", 1000) >= 1000
        return replace(
            glossy, colour=shine, metallic=1.0, roughness=0.0 if is_mirror else glossy.roughness
        )
    red, green, blue = (min(part, 1) / _PLAIN_KS for part in shine)
    return replace(glossy, specular_colour=(red, green, blue))


def _parse_map(text: str) -> _Map:
    options, at = {}, 0
    while option := _OPTION.match(text, at):
        options[(option[1] or option[3]).lower()] = option[2] or option[4]
        at = option.end()
    return _Map(text[at:].strip('"'), options)


def _picture(folders: tuple[Path, Path], name: str) -> Picture:
    """Exporters name a picture from the library's folder, or from the model's."""

    def find() -> Path:
        try:
            return locate(folders[0], name)
        except UserError:
            return locate(folders[1], name)

    return Picture(name, find)


def _texture(use: _Map, texels: Array) -> Texture:
    scale_u, scale_v, *_ = *_numbers(use.options.get("s", "")), 1.0, 1.0
    offset_u, offset_v, *_ = *_numbers(use.options.get("o", "")), 0.0, 0.0
    is_clamped = use.options.get("clamp", "").lower() == "on"
    return Texture(
        texels,
        transform=((scale_u, 0.0, offset_u), (0.0, scale_v, 1 - scale_v - offset_v)),  # v runs down
        wrap=("clamp", "clamp") if is_clamped else ("repeat", "repeat"),
    )


class _Packer:
    """Gathers channels of several pictures into one, once for each combination."""

    def __init__(self) -> None:
        self._packed: dict[tuple[tuple[int, int, int], ...], Array] = {}

    def pack(self, sources: dict[int, tuple[Array, int]]) -> Array:
        """`sources` gives a picture and its channel, for each channel that is not to be full."""
        key = tuple((to, id(texels), channel) for to, (texels, channel) in sources.items())
        if key not in self._packed:
            height, width, _ = max((texels.shape for texels, _ in sources.values()), key=math.prod)
            packed = self._packed[key] = np.full((height, width, 4), 255, np.uint8)
            for to, (texels, channel) in sources.items():
                rows = np.arange(height) * texels.shape[0] // height
                columns = np.arange(width) * texels.shape[1] // width
                packed[..., to] = texels[..., channel][rows][:, columns]
        return self._packed[key]


def _with_maps(
    material: Material, entry: Entry, maps: dict[str, tuple[_Map, Texels]], packer: _Packer
) -> Material:
    """Exporters leave out a mapped factor, or write 0 for it, so both count as 1."""
    if "map_kd" in maps:
        use, texels = maps["map_kd"]
        colour = material.colour if any(_colour(entry, "kd", BLACK)) else WHITE
        material = replace(material, colour=colour, colour_map=_texture(use, texels.as_colour))
    elif "map_kd" in entry and not any(material.colour):
        material = replace(material, colour=CLAY.colour)

    if "map_d" in maps:
        use, texels = maps["map_d"]
        sources = {3: (texels.as_data, 3 if texels.as_data[..., 3].min() < 255 else 0)}
        base = material.colour_map
        if base:
            sources |= {channel: (base.texels, channel) for channel in range(3)}
        is_ready = base and base.texels is texels.as_data and sources[3][1] == 3
        packed = texels.as_data if is_ready else packer.pack(sources)
        cut_out = replace(base, texels=packed) if base else _texture(use, packed)
        material = replace(
            material, colour_map=cut_out, alpha=material.alpha or 1.0, alpha_mode="blend"
        )

    if "map_ke" in maps:
        use, texels = maps["map_ke"]
        emission = material.emission if any(material.emission) else WHITE
        glow = _texture(use, texels.as_colour)
        material = replace(material, emission=emission, emission_map=glow)

    if finish := {to: maps[key] for to, key in ((1, "map_pr"), (2, "map_pm")) if key in maps}:
        packed = packer.pack({to: (texels.as_data, 0) for to, (_, texels) in finish.items()})
        material = replace(
            material,
            roughness=(_number(entry, "pr", 0) or 1.0) if 1 in finish else material.roughness,
            metallic=(material.metallic or 1.0) if 2 in finish else material.metallic,
            metallic_roughness_map=_texture(next(iter(finish.values()))[0], packed),
        )

    for key in ("norm", "map_bump", "bump"):
        if key in maps and (key == "norm" or _holds_normals(maps[key][1].as_data)):
            use, texels = maps[key]
            scale = _number(use.options, "bm", 1)
            return replace(material, normal_map=_texture(use, texels.as_data), normal_scale=scale)
    return material


def _holds_normals(texels: Array) -> bool:
    """Exporters also call a normal map a bump map. It is blue, where heights are grey."""
    red, green, blue = texels[::4, ::4, :3].mean(axis=(0, 1))
    return bool(blue > 1.3 * max(red, green))

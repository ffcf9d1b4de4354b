"""Maps for the sun and the planets, from noise that is seamless on the sphere."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from engine.device import Array
from engine.formats.models.model import Texture
from engine.tracing.skies import sphere_noise

_SIZE = 256, 512
_LATITUDE = np.linspace(1, -1, _SIZE[0])[:, None]


def _painted(values: Array, stops: Mapping[float, int]) -> Array:
    """Through colours written as 0xrrggbb."""
    channels = [[code >> shift & 255 for code in stops.values()] for shift in (16, 8, 0)]
    return np.stack([np.interp(values, list(stops), channel) for channel in channels], axis=-1)


def _iced(colours: Array, cover: Array) -> Array:
    return np.asarray(colours + (245 - colours) * cover.clip(0, 1)[..., None])


def _texture(colours: Array, alpha: Array | float = 1.0) -> Texture:
    texels = np.dstack([colours, np.broadcast_to(255 * alpha, colours.shape[:2])])
    return Texture(texels.round().astype(np.uint8), wrap=("repeat", "clamp"))


def _noise(seed: int, coarsest: float = 2.0) -> Array:
    return sphere_noise(_SIZE, seed, coarsest)


@cache
def earth() -> Texture:
    stops = {
        -1.5: 0x0A2A6B,
        0.2: 0x1663B0,
        0.38: 0x35A6C4,
        0.42: 0xD8C98A,
        0.55: 0x4C9440,
        1.2: 0x2C6A2E,
        1.9: 0x8C7350,
    }
    colours = _iced(_painted(_noise(3), stops), 30 * (abs(_LATITUDE) + 0.04 * _noise(4) - 0.82))
    return _texture(_iced(colours, 0.8 * (_noise(5, 5) - 0.7)))


@cache
def rocky(seed: int, dark: int, light: int, ice: float = 2.0) -> Texture:
    colours = _painted(_noise(seed, 3), {-1.6: dark, 1.2: light})
    return _texture(_iced(colours, 30 * (abs(_LATITUDE) + 0.02 * _noise(seed, 3) - ice)))


@cache
def banded(seed: int, dark: int, middle: int, light: int) -> Texture:
    height = _LATITUDE + 0.018 * _noise(seed, 6)
    bands = np.sin(17 * height + seed) + 0.6 * np.sin(41 * height) + 0.3 * np.sin(90 * height)
    return _texture(_painted(bands, {-1.5: dark, 0: middle, 1.2: light}))


@cache
def sun() -> Texture:
    return _texture(
        _painted(_noise(1, 14), {-1.6: 0x340E02, -0.7: 0x62300A, 0: 0xD8B080, 1: 0xFFFBEA})
    )


@cache
def rings() -> Texture:
    away = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 512)] * 2))
    grooves = np.sin(70 * away) + np.sin(31 * away)
    is_solid = ((away > 0.6) & (away < 0.83)) | ((away > 0.86) & (away < 0.98))
    return _texture(_painted(grooves, {-2: 0xA8926C, 2: 0xF0E2C0}), is_solid)

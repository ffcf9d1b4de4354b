"""Colour spaces of three curves and a matrix, and the ICC profiles (ICC.1) that describe them."""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Curve = Callable[[NDArray[Any]], NDArray[Any]]  # from a sample, 0 to 1, to its light

_D65, _ACES_WHITE = (0.3127, 0.3290), (0.32168, 0.33767)
GAMUTS = {  # x and y of red, green, blue and white
    "rec709": (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *_D65),
    "p3d65": (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65),
    "adobergb": (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65),
    "rec2020": (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    "ap1": (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, *_ACES_WHITE),
    "ap0": (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *_ACES_WHITE),
}

_D50 = np.array([0.9642, 1.0, 0.8249])  # the white of every profile's XYZ
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_REC709_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_PROFILE_ROUNDING = 2e-3  # by which the many profiles of sRGB differ
_TABLE_LENGTH = 4096
_HEADER_BYTES = 128


def srgb_to_linear(coded: NDArray[Any]) -> NDArray[Any]:
    curve = ((np.abs(coded) + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(coded <= 0.04045, coded / 12.92, curve))


def linear_to_srgb(light: NDArray[Any]) -> NDArray[Any]:
    curve = 1.055 * np.abs(light) ** (1 / 2.4) - 0.055
    return np.asarray(np.where(light <= 0.0031308, light * 12.92, curve))


def colorants(chromaticities: Sequence[float]) -> NDArray[np.float64]:
    """From linear RGB to XYZ, with the white moved to D50 by Bradford's method."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    primaries, white = xyz[:, :3], xyz[:, 3] / y[3]
    gains = np.diag((_BRADFORD @ _D50) / (_BRADFORD @ white))
    scaled = primaries * np.linalg.solve(primaries, white)
    return np.asarray(np.linalg.solve(_BRADFORD, gains @ _BRADFORD @ scaled), np.float64)


class Space(NamedTuple):
    curves: Sequence[Curve] = (srgb_to_linear,) * 3
    to_xyz: NDArray[np.float64] = colorants(GAMUTS["rec709"])
    is_understood: bool = True  # if not, sRGB stands in for it

    @property
    def to_rec709(self) -> NDArray[np.float64]:
        matrix = np.asarray(np.linalg.solve(Space().to_xyz, self.to_xyz), np.float64)
        return np.eye(3) if abs(matrix - np.eye(3)).max() < _PROFILE_ROUNDING else matrix

    @property
    def luminance(self) -> NDArray[np.float64]:
        """The weights of red, green and blue."""
        return np.asarray(_REC709_LUMINANCE @ self.to_rec709)

    def light_at(self, coded: NDArray[Any]) -> NDArray[np.float32]:
        """[3, len(coded)]"""
        return np.array([curve(coded) for curve in self.curves], np.float32)


def colours_of(profile: bytes) -> int:
    """How many channels a profile is for; 0 if they are neither grey nor RGB."""
    return {b"GRAY": 1, b"RGB ": 3}.get(profile[16:20], 0)


@lru_cache(maxsize=8)
def space_of(profile: bytes) -> Space:
    if not profile:
        return Space()
    try:
        with np.errstate(all="raise", under="ignore"):
            space = _parse(profile)
            light = space.light_at(np.linspace(0, 1, 256))
            is_sound = (np.diff(light) >= 0).all() and np.linalg.cond(space.to_xyz) < 1e3
    except (KeyError, ValueError, IndexError, struct.error, FloatingPointError):
        is_sound = False
    return space if is_sound else Space(is_understood=False)


def _parse(profile: bytes) -> Space:
    (count,) = struct.unpack_from(">I", profile, _HEADER_BYTES)
    table = memoryview(profile)[_HEADER_BYTES + 4 :][: 12 * count]
    tags = {
        name: memoryview(profile)[start : start + length]
        for name, start, length in struct.iter_unpack(">4sII", table)
    }
    if colours_of(profile) == 1:
        return Space((_parse_curve(tags[b"kTRC"]),) * 3)
    curves = [_parse_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC")]
    columns = [np.frombuffer(tags[name], ">i4", 3, 8) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
    return Space(curves, np.transpose(columns) / 65536)


def _parse_curve(tag: memoryview) -> Curve:
    if bytes(tag[:4]) == b"curv":
        points = np.frombuffer(tag, ">u2", struct.unpack_from(">I", tag, 8)[0], 12)
        if len(points) > 1:
            return lambda coded: np.interp(coded, np.linspace(0, 1, len(points)), points / 65535)
        return power_curve(points[0] / 256 if len(points) else 1.0)
    (kind,) = struct.unpack_from(">H", tag, 8)
    given = np.frombuffer(tag, ">i4", (1, 3, 4, 5, 7)[kind], 12) / 65536
    gamma, a, b, c, d, e, f = given.tolist() + [1, 1, 0, 0, 0, 0, 0][len(given) :]
    if kind == 2:  # its fourth number lifts the whole curve
        c, e = 0, c
    return lambda x: np.where(x >= d, np.maximum(a * x + b, 0) ** gamma + e, c * x + f)


def power_curve(gamma: float) -> Curve:
    return lambda coded: coded**gamma


def profile_of(space: Space, colours: int) -> bytes:
    """A display profile of version 2, which every reader knows."""

    def xyz(vector: NDArray[Any]) -> bytes:
        return b"XYZ \0\0\0\0" + bytes(np.rint(65536 * vector).astype(">i4").data)

    def curve(function: Curve) -> bytes:
        coded = np.linspace(0, 1, _TABLE_LENGTH)
        light = function(coded).clip(0, 1)
        gamma = -np.log2(max(float(function(np.array(0.5))), 1e-9))
        # A table of 16 bits would flatten the darkest part of a power.
        is_power = np.allclose(light, coded**gamma, atol=1e-6)
        points = np.rint([256 * gamma] if is_power else 65535 * light).astype(">u2")
        return struct.pack(">4s4xI", b"curv", len(points)) + points.tobytes()

    title = b"As the source picture\0"
    tags = {
        b"desc": struct.pack(">4s4xI", b"desc", len(title)) + title + bytes(78),
        b"cprt": b"text\0\0\0\0No copyright\0",
        b"wtpt": xyz(_D50),
    }
    if colours == 1:
        tags[b"kTRC"] = curve(space.curves[1])
    else:
        for letter, function, column in zip("rgb", space.curves, space.to_xyz.T, strict=True):
            tags |= {f"{letter}TRC".encode(): curve(function), f"{letter}XYZ".encode(): xyz(column)}
    table, body, start = struct.pack(">I", len(tags)), b"", _HEADER_BYTES + 4 + 12 * len(tags)
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(tag))
        body += tag + bytes(-len(tag) % 4)
    kinds = b"mntr" + (b"GRAY" if colours == 1 else b"RGB ") + b"XYZ "
    header = struct.pack(
        ">I4xI12s12x4s28x12s48x", start + len(body), 0x02100000, kinds, b"acsp", xyz(_D50)[8:]
    )
    return header + table + body

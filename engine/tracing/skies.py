"""The built-in skies, as equirectangular maps of linear radiance.

Row 0 is straight up (+y). The middle column faces -z, and columns run on towards +x. A bearing
is in degrees from +z, where a camera usually stands, towards +x, which is on its right.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_HEIGHT, _WIDTH = 512, 1024
_FLOOR_ALBEDO = 0.5
_BACKDROP = 0.5  # the studio's radiance, level with the eye and below
_BACKDROP_TOP = 21.0  # degrees


def _elevations() -> Array:
    """Of each row, in degrees."""
    return 90 - (np.arange(_HEIGHT, dtype=np.float32) + 0.5) * (180 / _HEIGHT)


def _bearings() -> Array:
    """Of each column."""
    return -(np.arange(_WIDTH, dtype=np.float32) + 0.5) * (360 / _WIDTH)


def _cosines(bearing: float, elevation: float) -> Array:
    """Of the angle from each texel to one direction."""
    rows, columns = np.radians(_elevations()), np.radians(_bearings() - bearing)
    height = np.radians(np.float32(elevation))
    level = np.outer(np.cos(rows) * np.cos(height), np.cos(columns))
    return np.asarray(level + (np.sin(rows) * np.sin(height))[:, None])


def _ramp(values: Array, start: float, end: float) -> Array:
    """Smoothly from 0 at `start` to 1 at `end`, which may be the lower."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def _white_floor(sky: Array) -> Array:
    """The radiance of a level, white, Lambertian floor under a map."""
    weights = np.maximum(np.sin(2 * np.radians(_elevations())), 0)
    return np.asarray(np.tensordot(weights / weights.sum(), sky, 1).mean(axis=0))


def _gradient(stops: Mapping[float, ArrayLike]) -> Array:
    """A sky that passes through a colour at each of some rising elevations."""
    channels = np.log(np.array(list(stops.values()))).T
    rows = np.exp([np.interp(_elevations(), list(stops), channel) for channel in channels]).T
    return np.repeat(rows.astype(np.float32)[:, None], _WIDTH, axis=1)


def _add_light(sky: Array, brightness: Array, colour: ArrayLike) -> None:
    for channel, strength in enumerate(np.asarray(colour, np.float32)):
        sky[..., channel] += strength * brightness


def _add_sun(sky: Array, cosines: Array, width: float, floor_radiance: ArrayLike) -> None:
    """A disc `width` degrees across, which alone gives a white floor `floor_radiance`."""
    rim, core = np.cos(np.radians([width / 2 + 0.2, width / 2 - 0.2])).tolist()
    disc = _ramp(cosines, rim, core)
    _add_light(sky, disc, np.divide(floor_radiance, _white_floor(disc)))


def _add_ground(sky: Array, albedo: ArrayLike) -> Array:
    """Land below the horizon, lit by the sky and fading into its haze."""
    land = (_white_floor(sky) * albedo).astype(np.float32)
    lower = sky[_HEIGHT // 2 :]
    nearness = _ramp(_elevations()[_HEIGHT // 2 :], 0, -7)[:, None, None]
    lower *= 1 - nearness
    lower += np.tile(land, (_WIDTH, 1)) * nearness
    return sky


def _soft_box(bearing: float, elevation: float, width: float, height: float) -> Array:
    """A panel that faces the subject, brightest in its middle. Its size is at unit distance."""
    above = slice(int(np.sum(_elevations() > _BACKDROP_TOP)))
    depth = np.maximum(_cosines(bearing, elevation)[above], 1e-3)  # keeps the far side dark
    across = _cosines(bearing + 90, 0)[above] / (depth * (width / 2))
    up = _cosines(bearing, elevation + 90)[above] / (depth * (height / 2))
    edges = _ramp(abs(across), 1, 0.8) * _ramp(abs(up), 1, 0.8)
    panel = np.zeros((_HEIGHT, _WIDTH), np.float32)
    panel[above] = edges / (1 + 0.45 * (across**2 + up**2))
    return panel


def studio() -> Array:
    """Soft boxes over a backdrop just as bright as a mid-grey floor, so that no seam shows."""
    lights = (
        1.25 * _soft_box(-32, 43, 0.85, 0.68)  # key
        + 0.24 * _soft_box(72, 37, 0.9, 0.5)  # fill
        + 1.1 * _soft_box(152, 40, 0.26, 0.62)  # rims
        + 0.6 * _soft_box(-118, 40, 0.26, 0.62)
        + 0.22 * _soft_box(195, 78, 0.9, 0.45)  # top
    )
    # A dim ceiling gives reflections something to stand out against.
    room = _BACKDROP * (1 - 0.82 * _ramp(_elevations(), _BACKDROP_TOP, 42))[:, None]
    shortfall = _BACKDROP / _FLOOR_ALBEDO - _white_floor(room)
    grey = room + lights * (shortfall / _white_floor(lights))
    return np.stack([grey] * 3, axis=-1)


def day() -> Array:
    return _daylight(sun_width=2.6)


def hazy() -> Array:
    """Its wide sun gives soft shadows, and caustics with little noise."""
    return _daylight(sun_width=18)


def _daylight(sun_width: float) -> Array:
    sky = _gradient(
        {0: (0.56, 0.66, 0.76), 8: (0.33, 0.5, 0.74), 28: (0.15, 0.29, 0.6), 90: (0.08, 0.17, 0.42)}
    )
    to_sun = _cosines(-42, 40)
    _add_light(sky, 0.012 / (1.016 - to_sun), (1.0, 0.92, 0.75))
    _add_sun(sky, to_sun, sun_width, (0.76, 0.66, 0.47))
    return _add_ground(sky, (0.2, 0.2, 0.14))


def sunset() -> Array:
    sky = _gradient(
        {0: (0.5, 0.36, 0.42), 7: (0.8, 0.48, 0.46), 24: (0.34, 0.34, 0.54), 90: (0.12, 0.18, 0.4)}
    )
    to_sun = _cosines(-68, 9)
    lowness = np.exp(-abs(_elevations()) / 14)[:, None]
    _add_light(sky, np.exp(2.6 * (to_sun - 1)) * lowness, (3.6, 1.2, 0.12))
    _add_light(sky, 0.02 / (1.008 - to_sun), (1.0, 0.6, 0.22))
    _add_sun(sky, to_sun, 2.6, (0.5, 0.23, 0.07))
    return _add_ground(sky, (0.11, 0.14, 0.11))


def overcast() -> Array:
    """Three times as bright overhead as at the horizon, and brighter where the sun is hidden."""
    grey = (1 + 2 * np.maximum(_cosines(0, 90), 0)) / 3 + 0.7 * np.exp(5 * (_cosines(-42, 50) - 1))
    sky = np.zeros((_HEIGHT, _WIDTH, 3), np.float32)
    _add_light(sky, grey, (0.88, 0.91, 0.96))
    return _add_ground(sky, (0.19, 0.19, 0.16))


def sphere_noise(
    shape: tuple[int, int], seed: int, coarsest: float, flattening: float = 1
) -> Array:
    """Seamless clouds of unit variance: plane waves, from `coarsest` radians a radius up."""
    random, count = np.random.default_rng(seed), 72
    fineness = np.geomspace(1, 16, count)
    waves = random.normal(size=(count, 3))
    waves *= (coarsest * fineness / np.linalg.norm(waves, axis=1))[:, None]
    waves[:, 1] *= flattening
    down = (np.arange(shape[0])[:, None] + 0.5) * np.pi / shape[0]
    around = (np.arange(shape[1]) + 0.5) * 2 * np.pi / shape[1]
    directions = np.dstack(
        np.broadcast_arrays(
            np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)
        )
    )
    phases = directions.astype(np.float32) @ waves.T.astype(np.float32) + random.uniform(
        0, 7, count
    ).astype(np.float32)
    weights = fineness**-0.8
    return np.asarray(
        np.sin(phases) @ (weights / np.sqrt((weights**2).sum() / 2)).astype(np.float32)
    )


def aloft() -> Array:
    """An afternoon high in the air, with wisps of cloud overhead and no land below."""
    sky = _gradient(
        {
            -90: (0.08, 0.15, 0.3),
            -35: (0.09, 0.2, 0.44),
            -10: (0.18, 0.35, 0.64),
            0: (0.4, 0.55, 0.76),
            5: (0.24, 0.43, 0.76),
            16: (0.15, 0.32, 0.7),
            90: (0.3, 0.42, 0.66),
        }
    )
    # Finer from top to bottom than around, as a level layer looks from afar.
    clouds = sphere_noise((_HEIGHT // 2, _WIDTH // 4), 5, 6, flattening=4)
    for axis in 0, 1, 1:  # doubled smoothly, which is far quicker than finer noise
        clouds = clouds.repeat(2, axis)
        clouds = (clouds + np.roll(clouds, 1, axis)) / 2
    cover = 0.75 * _ramp(clouds, 0.2, 2.4) * _ramp(abs(_elevations()), 0, 7)[:, None]
    cover *= _ramp(_elevations(), -40, 5)[:, None]
    sky *= 1 - cover[..., None]
    _add_light(sky, cover, (0.86, 0.8, 0.76))
    to_sun = _cosines(-38, 31)
    _add_light(sky, 0.012 / (1.016 - to_sun), (1.0, 0.85, 0.6))
    _add_sun(sky, to_sun, 2.6, (0.66, 0.52, 0.3))
    return sky


def stars() -> Array:
    """A night with a milky way. It is finer than the other skies, to keep stars small."""
    random, count, fineness = np.random.default_rng(0), 30_000, 3
    clouds = sphere_noise((_HEIGHT // 2, _WIDTH // 2), 2, 9).repeat(2, axis=0).repeat(2, axis=1)
    band = np.exp(-((_cosines(55, 35) + 0.03 * clouds) ** 2) / 0.03)
    sky = _gradient({0: (0.006, 0.008, 0.018)})
    _add_light(sky, band * np.exp(0.5 * clouds), (0.024, 0.022, 0.036))
    sky = sky.repeat(fineness, axis=0).repeat(fineness, axis=1)

    rows = (np.arccos(random.uniform(-1, 1, count)) / np.pi * len(sky)).astype(int)
    columns = random.integers(0, sky.shape[1], count)
    is_kept = random.random(count) < 0.35 + band[rows // fineness, columns // fineness]
    brightness = 0.05 * random.uniform(0.004, 1, count) ** -0.9 * is_kept
    warmth = random.normal(0, 0.22, (count, 1))
    np.add.at(sky, (rows, columns), brightness[:, None] * np.exp(warmth * (1, 0, -1)))
    return sky


def white() -> Array:
    return np.ones((4, 8, 3), np.float32)


SKIES: Mapping[str, Callable[[], Array]] = {
    sky.__name__: sky for sky in (studio, day, hazy, aloft, sunset, overcast, stars, white)
}

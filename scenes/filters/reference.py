"""The classic stages in plain NumPy, which the tests and the benchmarks check against."""

from itertools import product
from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from engine.scene import Arrays, Workload

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_WINDOW = 240  # larger than a work group's part, so that every window has seams


def _correlated(picture: Array, weights: Any, axis: int) -> Array:
    length, radius = picture.shape[axis], len(weights) // 2
    shifted = (np.arange(length) + offset for offset in range(-radius, radius + 1))
    terms = (picture.take(indices, axis, mode="clip") for indices in shifted)
    return np.asarray(sum(weight * term for weight, term in zip(weights, terms, strict=True)))


def composite(image: Array, params: Any, number: int, places: Array) -> Array:
    """Sharpen, edges and vignette. `places` are distances from the centre, 1 at the corners."""
    colour, alpha = image[..., :3].astype(float), image[..., 3:].astype(float)
    radius = int(4 * params.sigma + 0.5)
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / params.sigma) ** 2)
    blurred = np.dstack([colour * alpha, alpha])
    for axis in (0, 1):
        blurred = _correlated(blurred, bell / bell.sum(), axis)
    sharp = colour + params.amount * (colour - blurred[..., :3] / blurred[..., 3:])

    light = blurred[..., :3] @ _LUMINANCE
    slopes = [_correlated(_correlated(light, (-1, 0, 1), a), (1, 2, 1), 1 - a) for a in (0, 1)]
    step = np.hypot(*slopes) * np.sqrt(2 * np.pi * params.sigma**2 + 4) / 8
    ramp = np.clip((step / (2 * np.sqrt(abs(light) + 0.01)) / params.edge_level - 1) / 2, 0, 1)
    beat = 1 - params.pulse * np.sin(np.pi * number / params.pulse_period) ** 2
    laplacian = sum(_correlated(light, (1, -2, 1), axis) for axis in (0, 1))
    aside = (params.sigma**2 + 0.5) * laplacian / np.maximum(np.hypot(*slopes) / 8, 1e-30)
    line = np.maximum(1 - (aside / params.edge_width) ** 2, 0) ** 2
    cover = (params.edge_opacity * beat * line * ramp**2 * (3 - 2 * ramp))[..., None]
    lined = (1 - cover) * (1 - params.dimming) * sharp + cover * np.array(params.edge_colour)

    falloff = (1 + (2 ** (params.vignette / 2) - 1) * places**2) ** -2
    return np.dstack([lined * falloff[..., None], alpha])


def distances_from_centre(height: int, width: int) -> Array:
    rows, columns = (np.arange(side) + 0.5 - side / 2 for side in (height, width))
    return np.asarray(2 * np.hypot(rows[:, None], columns) / np.hypot(height, width))


def _noise(random: np.random.Generator, side: int) -> Arrays:
    return {"image": 1 - random.random((side, side, 4), np.float32)}


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    """At the corners, the middles of the edges and the centre."""
    side, halo = len(before["image"]), int(4 * params.sigma) + 2
    places = distances_from_centre(side, side)
    starts = {0, max(side - _WINDOW, 0) // 2, max(side - _WINDOW, 0)}
    for corner in product(starts, starts):
        wide = tuple(slice(max(start - halo, 0), start + _WINDOW + halo) for start in corner)
        kept = tuple(slice(min(start, halo), min(start, halo) + _WINDOW) for start in corner)
        expected = composite(before["image"][wide], params, steps - 1, places[wide])
        if not np.allclose(after["image"][wide][kept], expected[kept], rtol=0, atol=2e-4):
            return False
    return True


# The pulse makes every step's picture a new one, and the fused pass keeps no blur between them.
_CLASSIC: Settings = {
    "stages": "sharpen,edges,vignette",
    "sigma": 2.0,
    "edge_level": 0.02,
    "pulse": 0.5,
}
WORKLOADS = [
    Workload(
        "blur, edges, composite", 4096, _CLASSIC, _noise, _is_right, "CuPy", 4.8e9, checked_steps=20
    )
]

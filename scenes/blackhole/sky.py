"""The sky's picture on the GPU, as shaders/blackhole/backdrop.glsl reads it."""

from pathlib import Path
from typing import Any

import numpy as np

from engine import progress
from engine.device import Array, Device
from engine.shader import Shader
from engine.tracing.environment import read_sky

SKIES = "stars", "none"
_PAINTED_ROWS, _PAINTED_ROWS_ON_SOFTWARE = 2048, 1024
_BRIGHTEST = 60_000  # that a half float holds


def sky_resources(
    device: Device, shader: Shader, name: str, is_ruled: bool, seed: int
) -> dict[str, Any]:
    scale = 1.0
    if name == "none":
        picture = device.image((1, 1), "rgba16f")
    elif name == "stars":
        rows = _PAINTED_ROWS_ON_SOFTWARE if device.is_software else _PAINTED_ROWS
        picture = device.image((2 * rows, rows), "rgba16f", repeat=True)
        offset = tuple(np.random.default_rng(seed).uniform(0, 16, 3))
        shader.paint_sky(picture.size, painted=picture, is_ruled=is_ruled, cloud_offset=offset)
    else:
        texels, scale = progress.in_background(
            "Preparing the sky", lambda: _as_half_floats(read_sky(Path(name)))
        )
        picture = device.image_of(texels, "rgba16f", repeat=True)

    width, height = picture.size
    halves = device.image((width // 2 + 2, height), "rgba16f")
    count = min(width, height).bit_length() - 1
    resources = {"backdrop": picture, "halves": halves, "half_count": count}
    for level in range(1, count + 1):
        threads = (width >> level) + 2, height >> level
        shader.halve_sky(threads, painted=halves, painted_level=level, **resources)
    return resources | {"backdrop_scale": scale}


def _as_half_floats(light: Array) -> tuple[Array, float]:
    """Texels with no stars, and what they must be multiplied by."""
    scale = max(float(light.max()) / _BRIGHTEST, 1.0)
    texels = np.zeros((*light.shape[:2], 4), np.float16)
    np.divide(light, scale, out=texels[..., :3], casting="same_kind")
    return texels, scale

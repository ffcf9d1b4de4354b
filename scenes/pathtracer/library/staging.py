"""What the built-in scenes share: cameras, lamps, glass and the fineness of curves."""

import math

import numpy as np

from engine.formats.models.model import BLACK, WHITE, Camera, Material, Vector


def camera_on(target: Vector, bearing: float, elevation: float, distance: float) -> Camera:
    """Looking at `target`, from so many degrees round from +z towards +x, and so many up."""
    across, up = math.radians(bearing), math.radians(elevation)
    x, y, z = math.sin(across) * math.cos(up), math.sin(up), math.cos(across) * math.cos(up)
    position = (target[0] + distance * x, target[1] + distance * y, target[2] + distance * z)
    return Camera(position, (-x, -y, -z), distance=distance)


def lamp(radiance: Vector) -> Material:
    return Material(BLACK, emission=radiance, emits_both_ways=False)


def solid_glass(tint: Vector = WHITE, depth: float = 1.0, roughness: float = 0.0) -> Material:
    """White light takes on `tint` by passing through `depth` of it."""
    red, green, blue = (np.log(np.reciprocal(tint)) / depth).tolist()
    return Material(
        WHITE,
        roughness=roughness,
        specular=1.0,
        transmission=1.0,
        is_solid=True,
        absorption=(red, green, blue),
    )


def divisions(usual: int, detail: float, fewest: int = 3) -> int:
    """How many steps to take along each way of a surface, so that triangles follow `detail`."""
    return max(round(usual * math.sqrt(detail)), fewest)

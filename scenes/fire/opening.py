"""From a state file's arrays to the shader's buffers, and to a view that shows them all."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.device import Array
from engine.formats.state import shaped
from engine.scene import Arrays
from scenes.fire import cycle
from scenes.fire.params import FireParams

_FAR = -1e9, 1e9


def packed(arrays: Arrays, count: int, seed: int) -> dict[str, Array]:
    """The shader's buffers. Particles of no age live a whole life, then join the cycle in turn."""
    waiting = cycle.first_ages(count, seed) - 2
    position = shaped(arrays, "position", (count, 3), _FAR)
    temperature = shaped(arrays, "temperature", (count,), (0, 1e6))
    velocity = shaped(arrays, "velocity", (count, 3), _FAR, 0.0)
    age = shaped(arrays, "age", (count,), (-2, 1), waiting)
    return {
        "places": np.column_stack([position, temperature]).astype(np.float32),
        "motions": np.column_stack([velocity, age]).astype(np.float32),
        "coolings": shaped(arrays, "cooling", (count,), (0, 1e3), 1.0).astype(np.float32),
    }


def backed_off(view: Mapping[str, Any], arrays: Arrays, count: int) -> tuple[float, ...]:
    """The camera's position, at twice the distance as often as it takes to see all the points."""
    points = shaped(arrays, "position", (count, 3), _FAR)
    position, target = np.array(view["position"]), np.array(view["look_at"])
    distance = math.dist(position, target)
    outwards = (position - target) / distance
    nearer = (points - target) @ outwards
    aside = np.linalg.norm(np.cross(points - target, outwards), axis=1)
    needed = (nearer + aside / math.tan(math.radians(FireParams.fov) / 2) + 0.1).max()
    doublings = math.ceil(math.log2(max(needed / distance, 1)))
    return tuple((position + outwards * distance * (2**doublings - 1)).tolist())

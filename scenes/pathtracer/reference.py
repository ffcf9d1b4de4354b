"""The benchmark's two rooms, and what Mitsuba 3 sees in them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.device import Array
from engine.formats.models import shapes
from engine.formats.models.model import BLACK, Camera, Material, Mesh, Model
from engine.scene import Arrays, Workload
from scenes.pathtracer.opening import Subject

_WHITE = Material((0.75, 0.73, 0.7))
_LAMP = Material(BLACK, emission=(18, 14, 7), emits_both_ways=False)
_TOLERANCE = 0.015


def _flat(shape: shapes.Shape, material: Material = _WHITE) -> Mesh:
    return replace(shape.mesh(material), normals=None)


def _room(*contents: Mesh) -> Subject:
    back = shapes.panel(2, 2).moved(y=-1, z=-1)
    lamp = shapes.panel(0.46, 0.38).moved(y=-0.19, z=-0.999).turned(90, "x")
    meshes = [
        _flat(back + back.turned(90, "x") + back.turned(-90, "x")),
        _flat(back.turned(90), Material((0.6, 0.06, 0.05))),
        _flat(back.turned(-90), Material((0.12, 0.42, 0.1))),
        _flat(lamp, _LAMP),
    ]
    camera = Camera((0, 0, 3.9), (0, 0, -1), fov=39)
    return Subject(Model([*meshes, *contents], cameras=[camera], environment="none"))


def box_room() -> Subject:
    short = shapes.box(0.6, 0.6, 0.6).turned(np.degrees(-0.3)).moved(0.33, -0.999, 0.38)
    tall = shapes.box(0.6, 1.2, 0.6).turned(np.degrees(0.32)).moved(-0.33, -0.999, -0.28)
    return _room(_flat(short + tall))


def ball_room(rings: int = 810) -> Subject:
    down, around = np.linspace(np.pi, 0, rings + 1)[:, None], np.linspace(2 * np.pi, 0, rings + 1)
    radius = 0.45 + 0.05 * np.sin(24 * down) * np.sin(24 * around)
    level, height = radius * np.sin(down), radius * np.cos(down) - 0.3
    return _room(
        _flat(shapes.sheet(np.dstack([level * np.cos(around), height, level * np.sin(around)])))
    )


# Mean radiance in each quarter of the picture, from Mitsuba 3.9.1 at 16.8 million samples.
MITSUBA = {
    "box": [
        [[0.35932, 0.22876, 0.10974], [0.30937, 0.25962, 0.11252]],
        [[0.09802, 0.04376, 0.01928], [0.05963, 0.0627, 0.019]],
    ],
    "ball": [
        [[0.35284, 0.22517, 0.10841], [0.30325, 0.25199, 0.11]],
        [[0.10443, 0.0411, 0.01802], [0.06256, 0.06389, 0.01946]],
    ],
}


def quarters(radiance: Array) -> Array:
    side = len(radiance) // 2
    return np.asarray(radiance.reshape(2, side, 2, side, 3).mean(axis=(1, 3), dtype=np.float64))


def _is_as_mitsuba(name: str, params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    is_near = np.allclose(quarters(after["radiance"]), MITSUBA[name], rtol=_TOLERANCE, atol=0)
    return is_near and int(after["samples"]) == steps


def _workload(name: str, room: Callable[[], Subject], peer_rate: float) -> Workload:
    is_right = partial(_is_as_mitsuba, name)
    return Workload(name, 1024, {"bounces": 5}, lambda *_: {}, is_right, "Mitsuba", peer_rate, room)


WORKLOADS = [_workload("box", box_room, 2.7e8), _workload("ball", ball_room, 1.0e8)]

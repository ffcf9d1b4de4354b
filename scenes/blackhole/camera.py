"""Where the camera hovers, which way it faces, and how the pointer moves it."""

import math
from typing import Any

from pyglm import glm

from engine.camera import TURN_PER_HEIGHT, ZOOM_PER_NOTCH, as_uniform, pinhole
from engine.device import Size
from engine.params import Settings
from engine.scene import Pointer
from scenes.blackhole.params import DISTANCES, BlackHoleParams

NAMES = "distance", "inclination", "azimuth", "fov", "yaw", "pitch", "roll"
_EAST, _NORTH, _UP = glm.dvec3(1, 0, 0), glm.dvec3(0, 1, 0), glm.dvec3(0, 0, 1)


def uniforms(p: BlackHoleParams, picture: Size) -> dict[str, Any]:
    """The station's axes are given in the sky's frame, and the eye's in the station's."""
    station = _turn(p.azimuth, _NORTH) * _turn(p.inclination - 90, _EAST)
    eye = _turn(-p.yaw, _NORTH) * _turn(p.pitch, _EAST) * _turn(-p.roll, _UP)
    facing_down = glm.dmat3(1, 0, 0, 0, 1, 0, 0, 0, -1)
    return {
        "station": as_uniform(glm.mat3_cast(station)),
        **pinhole(glm.mat3_cast(eye) * facing_down, p.fov, picture),
    }


def _turn(degrees: float, axis: glm.dvec3) -> Any:
    return glm.dquat(axis * math.radians(degrees))


def zoomed(p: BlackHoleParams, factor: float) -> Settings:
    return {"distance": min(max(p.distance / factor, DISTANCES[0]), DISTANCES[1])}


def steered(p: BlackHoleParams, pointer: Pointer) -> Settings:
    settings = dict(zoomed(p, ZOOM_PER_NOTCH**pointer.wheel)) if pointer.wheel else {}
    if pointer.moved == (0, 0):
        return settings
    # Complex numbers turn the drag by the roll, so that the picture follows the pointer.
    drag = complex(*pointer.moved) / pointer.picture[1]
    drag *= complex(math.cos(math.radians(p.roll)), math.sin(math.radians(p.roll)))
    if pointer.drags("middle") or (pointer.drags("left") and pointer.shift):
        pitch = min(max(p.pitch + drag.imag * p.fov, -90), 90)
        settings |= {"yaw": _wrapped(p.yaw - drag.real * p.fov), "pitch": pitch}
    elif pointer.drags("left"):
        settings |= _orbited(p, drag * math.degrees(TURN_PER_HEIGHT))
    elif pointer.drags("right"):
        turn = math.degrees(TURN_PER_HEIGHT) * pointer.moved[0] / pointer.picture[1]
        settings["roll"] = _wrapped(p.roll - turn)
    return settings


def _orbited(p: BlackHoleParams, degrees: complex) -> Settings:
    inclination, azimuth = _wrapped(p.inclination - degrees.imag), p.azimuth - degrees.real
    if inclination >= 0:
        return {"inclination": inclination, "azimuth": _wrapped(azimuth)}
    # Over a pole: the same camera, as described from the other side.
    return {
        "inclination": -inclination,
        "azimuth": _wrapped(azimuth + 180),
        "roll": _wrapped(p.roll + 180),
        "yaw": -p.yaw,
        "pitch": -p.pitch,
    }


def _wrapped(degrees: float) -> float:
    return 180 - (180 - degrees) % 360

"""What the pointer and the keys do to the camera. Each gives the settings to change."""

import math
from typing import TYPE_CHECKING

from pyglm import glm

from engine.camera import Orbit
from engine.errors import UserError
from engine.params import Settings
from engine.scene import Action, HeldKey, Pointer

if TYPE_CHECKING:
    from scenes.pathtracer import PathTracer

_TURN_PER_HEIGHT = math.pi  # of the picture, dragged
_ZOOM_PER_HEIGHT = 12.0
_ZOOM_PER_NOTCH = 1.12
_ZOOM_PER_SECOND = 2.5
_RISE_PER_SECOND = 0.5  # heights of the view
_DISTANCES = 1e-5, 1e3  # in radii of the model
_FIRST_APERTURE = 0.03  # of the distance


def _placed(orbit: Orbit) -> Settings:
    return {"position": tuple(orbit.position), "look_at": tuple(orbit.target)}


def _zoomed(scene: "PathTracer", orbit: Orbit, factor: float) -> Orbit:
    nearest, farthest = _DISTANCES[0] * scene.core.radius, _DISTANCES[1] * scene.extent.radius
    now = orbit.distance
    return orbit.at_distance(min(max(now / factor, min(nearest, now)), max(farthest, now)))


def navigate(scene: "PathTracer", pointer: Pointer) -> Settings | None:
    orbit = before = scene.orbit
    right, down = (pixels / pointer.picture[1] for pixels in pointer.moved)
    if right or down:
        if pointer.drags("middle") or (pointer.drags("left") and pointer.shift):
            height = orbit.distance * scene.lens().film_height
            orbit = orbit.moved(orbit.frame() * glm.dvec3(-right, down, 0) * height)
        elif pointer.drags("left"):
            orbit = orbit.turned(-right * _TURN_PER_HEIGHT, down * _TURN_PER_HEIGHT)
        elif pointer.drags("right"):
            orbit = _zoomed(scene, orbit, _ZOOM_PER_HEIGHT**-down)
    if pointer.wheel:
        orbit = _zoomed(scene, orbit, _ZOOM_PER_NOTCH**pointer.wheel)
    return None if orbit is before else _placed(orbit)


def _zoom(scene: "PathTracer", seconds: float) -> Settings:
    return _placed(_zoomed(scene, scene.orbit, _ZOOM_PER_SECOND**seconds))


def _rise(scene: "PathTracer", seconds: float) -> Settings:
    orbit = scene.orbit
    height = orbit.distance * scene.lens().film_height
    return _placed(orbit.moved(orbit.up * height * _RISE_PER_SECOND * seconds))


def _focus(scene: "PathTracer") -> Settings:
    """A pinhole has nothing to focus, so this opens it."""
    point = scene.surface_under(scene.pointer.pixel) if scene.pointer else None
    if point is None:
        raise UserError("Point at a surface, then press F to focus on it")
    first_aperture = float(f"{_FIRST_APERTURE * glm.distance(point, scene.orbit.position):.2g}")
    return {"focus_point": tuple(point), "aperture": scene.params.aperture or first_aperture}


ACTIONS = (
    Action("F", "Focus on the surface under the pointer", _focus),
    Action(
        "V", "Show the plane of focus", lambda scene: {"show_focus": not scene.params.show_focus}
    ),
    Action("D", "Denoise", lambda scene: {"denoise": not scene.params.denoise}),
)
HELD_KEYS = (
    HeldKey("Z", "Zoom in", _zoom),
    HeldKey("X", "Zoom out", lambda scene, seconds: _zoom(scene, -seconds)),
    HeldKey("W", "Move up", _rise),
    HeldKey("S", "Move down", lambda scene, seconds: _rise(scene, -seconds)),
)
HELP = {"Drag": "Orbit", "Right drag or wheel": "Zoom", "Middle or Shift + drag": "Pan"}

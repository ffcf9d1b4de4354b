"""What the pointer and the keys do to the camera. Each gives the settings to change."""

from typing import TYPE_CHECKING

from engine.camera import ORBIT_HELP, ZOOM_PER_SECOND
from engine.params import Settings
from engine.scene import HeldKey, Pointer

if TYPE_CHECKING:
    from scenes.pathtracer import PathTracer

_ZOOM_PER_HEIGHT = 12.0  # of the picture, dragged
_RISE_PER_SECOND = 0.5  # heights of the view
_DISTANCES = 1e-5, 1e3  # in radii of the model


def _distances(scene: "PathTracer") -> tuple[float, float]:
    return _DISTANCES[0] * scene.core.radius, _DISTANCES[1] * scene.extent.radius


def navigate(scene: "PathTracer", pointer: Pointer) -> Settings | None:
    before, down = scene.orbit, pointer.moved[1] / pointer.picture[1]
    orbit = before.steered(pointer, scene.lens().film_height, _distances(scene))
    if down and pointer.drags("right"):
        orbit = orbit.zoomed(_ZOOM_PER_HEIGHT**-down, _distances(scene))
    return None if orbit is before else orbit.settings()


def _zoom(scene: "PathTracer", seconds: float) -> Settings:
    return scene.orbit.zoomed(ZOOM_PER_SECOND**seconds, _distances(scene)).settings()


def _rise(scene: "PathTracer", seconds: float) -> Settings:
    orbit = scene.orbit
    height = orbit.distance * scene.lens().film_height
    return orbit.moved(orbit.up * height * _RISE_PER_SECOND * seconds).settings()


HELD_KEYS = (
    HeldKey("Z", "Zoom in", _zoom),
    HeldKey("X", "Zoom out", lambda scene, seconds: _zoom(scene, -seconds)),
    HeldKey("W", "Move up", _rise),
    HeldKey("S", "Move down", lambda scene, seconds: _rise(scene, -seconds)),
)
HELP = {**ORBIT_HELP, "Right drag or wheel": "Zoom"}

"""What the pointer and the keys do: stir, tilt gravity and place the obstacle."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pyglm import glm

from engine.errors import UserError
from engine.params import Settings
from engine.scene import Action, HeldKey, Pointer
from scenes.mpm.layouts import WALL_CELLS

if TYPE_CHECKING:
    from scenes.mpm import Mpm

_STIRRER_RADIUS = 0.09
_STIRRER_GRIP = 600.0  # a second
_FASTEST_STIR = 5.0  # m/s
_TILT_PER_SECOND = 45.0  # degrees
_OBSTACLE_RADIUS = 0.12


@dataclass(frozen=True)
class Stirrer:
    """A rod along the pointer's ray, which drags what is near it."""

    origin: glm.dvec3 = field(default_factory=glm.dvec3)
    axis: glm.dvec3 = field(default_factory=glm.dvec3)
    velocity: glm.dvec3 | None = None

    def uniforms(self, dt: float) -> dict[str, Any]:
        grip = -math.expm1(-_STIRRER_GRIP * dt)
        return {
            "stirrer": (*self.origin, _STIRRER_RADIUS),
            "stirrer_axis": tuple(self.axis),
            "stirrer_pull": (0.0,) * 4 if self.velocity is None else (*self.velocity, grip),
        }


def stirrer_at(scene: "Mpm", pointer: Pointer | None) -> Stirrer:
    if pointer is None or pointer.shift or not pointer.drags("right"):
        return Stirrer()
    way, moved = scene.sweep(pointer)
    # It keeps up with the pointer in the demo's own time, which is slower than the clock's.
    frame_time = scene.time_step[0] * scene.params.steps_per_frame
    velocity = moved / max(frame_time, glm.length(moved) / _FASTEST_STIR)
    return Stirrer(scene.orbit.position, way, velocity)


def down(tilt: tuple[float, ...]) -> glm.dvec3:
    """The direction of gravity."""
    angle = math.hypot(*tilt)
    sideways = math.sin(math.radians(angle)) / angle if angle else 0.0
    return glm.dvec3(tilt[0] * sideways, -math.cos(math.radians(angle)), tilt[1] * sideways)


def _tilting(right: float, away: float) -> Any:
    """As seen from the camera, wherever that is."""

    def tilt(scene: "Mpm", seconds: float) -> Settings:
        across = scene.orbit.frame()[0]
        lean = glm.dvec2(across.x, across.z) * right + glm.dvec2(across.z, -across.x) * away
        tilted = glm.dvec2(*scene.params.tilt) + lean * _TILT_PER_SECOND * seconds
        return {"tilt": tuple(glm.clamp(tilted * 180 / max(glm.length(tilted), 180), -180, 180))}

    return tilt


def place_obstacle(scene: "Mpm") -> Settings:
    """At its present height, under the pointer or as near as the box allows."""
    if scene.pointer is None:
        raise UserError("Point at the floor, then press O to put the obstacle there")
    eye, height = scene.orbit.position, scene.params.obstacle[1]
    ray = scene.ray_through(scene.pointer.pixel, scene.pointer.picture)
    is_towards = (height - eye.y) * ray.y > 0
    point = eye + ray * ((height - eye.y) / ray.y if is_towards else scene.orbit.distance)
    wall = WALL_CELLS / scene.params.grid
    x, _, z = glm.clamp(point, wall, 1 - wall)
    radius = scene.params.obstacle_radius or _OBSTACLE_RADIUS
    return {"obstacle": (x, height, z), "obstacle_radius": radius}


HELP = {"Right drag": "Stir", "Shift + right drag": "Move the obstacle"}
ACTIONS = (
    Action("O", "Put the obstacle under the pointer", place_obstacle),
    Action("X", "Take the obstacle away", lambda _: {"obstacle_radius": 0.0}),
    Action("G", "Level gravity", lambda _: {"tilt": (0.0, 0.0)}),
)
HELD_KEYS = (
    HeldKey("Left", "Tilt gravity left", _tilting(-1, 0)),
    HeldKey("Right", "Tilt gravity right", _tilting(1, 0)),
    HeldKey("Up", "Tilt gravity away", _tilting(0, 1)),
    HeldKey("Down", "Tilt gravity nearer", _tilting(0, -1)),
)

"""The uniforms of lib/lens.glsl. Its space has +x to the right, +y up and +z ahead."""

import math
from dataclasses import dataclass
from typing import Any

from pyglm import glm

from engine.camera import film_height_for
from engine.device import Size
from engine.scene import Point


@dataclass(frozen=True)
class Lens:
    fov: float  # vertical, in degrees, as are `tilt` and `swing`
    focus_point: glm.dvec3
    aperture: float = 0.0  # its diameter
    blades: int = 0
    tilt: float = 0.0
    swing: float = 0.0
    shift: tuple[float, ...] = (0.0, 0.0)  # in picture heights
    orthographic_distance: float = 0.0  # if not 0, rays are parallel, and frame what is that far

    @property
    def film_height(self) -> float:
        return film_height_for(self.fov)

    def focal_normal(self) -> glm.dvec3:
        tilt, swing = math.radians(self.tilt), math.radians(self.swing)
        level = math.cos(tilt)
        return glm.dvec3(-math.sin(swing) * level, -math.sin(tilt), math.cos(swing) * level)

    def film_window(self, picture: Size) -> tuple[float, float, float, float]:
        step = self.film_height / picture[1]
        left = self.shift[0] * self.film_height - step * picture[0] / 2
        return left, (self.shift[1] + 0.5) * self.film_height, step, -step

    def point_at(self, pixel: Point, depth: float, picture: Size) -> glm.dvec3:
        left, top, across, down = self.film_window(picture)
        spread = self.orthographic_distance or depth
        return glm.dvec3(
            (left + pixel[0] * across) * spread, (top + pixel[1] * down) * spread, depth
        )

    def uniforms(self, picture: Size) -> dict[str, Any]:
        normal = self.focal_normal()
        return {
            "film_window": self.film_window(picture),
            "orthographic_scale": self.orthographic_distance,
            "aperture_radius": self.aperture / 2,
            "aperture_blades": self.blades,
            "focal_plane": (*normal, glm.dot(normal, self.focus_point)),
        }

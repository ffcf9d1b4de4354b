"""Cameras: how the picture maps to a demo's own space."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pyglm import glm

from engine.device import Size
from engine.params import Settings
from engine.scene import HeldKey, Pointer

ORBIT_HELP = {"Drag": "Orbit", "Middle or Shift + drag": "Pan"}
ZOOM_PER_SECOND = 2.5  # of a held key
ZOOM_PER_NOTCH = 1.12
TURN_PER_HEIGHT = math.pi  # of the picture, dragged
_PLANE_ZOOM_PER_NOTCH = 1.25
_MAX_PIXELS_PER_CELL = 128
_STEEPEST = math.radians(89.9)  # short of the pole, where an orbit would flip over

ZOOM_KEYS: Sequence[HeldKey] = (  # for a scene with `zoom(factor)`
    HeldKey("+", "Zoom in", lambda scene, seconds: scene.zoom(ZOOM_PER_SECOND**seconds)),
    HeldKey("-", "Zoom out", lambda scene, seconds: scene.zoom(ZOOM_PER_SECOND**-seconds)),
)


def as_uniform(matrix: glm.dmat2 | glm.dmat3) -> tuple[float, ...]:
    return sum(matrix.to_tuple(), ())


def film_height_for(fov: float) -> float:
    """At a distance of 1. `fov` is vertical, and in degrees."""
    return 2 * math.tan(math.radians(fov) / 2)


def coarsened(window: Size, pixel_size: int) -> Size:
    """The smallest picture that fills a window when each pixel is shown this large."""
    return -(-window[0] // pixel_size), -(-window[1] // pixel_size)


def pinhole(frame: glm.dmat3, fov: float, picture: Size) -> dict[str, Any]:
    """The uniforms of `ray_through` in lib/view.glsl."""
    return {
        "eye_frame": as_uniform(frame),
        "view_centre": (picture[0] / 2, picture[1] / 2),
        "focal_length": picture[1] / film_height_for(fov),
    }


@dataclass
class PlaneView:
    """Pan and zoom over a grid. Points are in cells, and pixels count from the top left.

    At home the view is centred on the grid and fills the picture with it, unless `subject` gives
    the size of something at the centre to show whole.
    """

    grid: Size
    subject: tuple[float, float] | None = None
    centre: glm.dvec2 = field(init=False)
    zoom: float = field(init=False)

    def __post_init__(self) -> None:
        self.home()

    def home(self) -> None:
        self.centre = glm.dvec2(self.grid) / 2
        self.zoom = 1.0

    def scale(self, picture: Size) -> float:
        """Cells per pixel."""
        if self.subject:
            return max(self.subject[0] / picture[0], self.subject[1] / picture[1]) / self.zoom
        return min(self.grid[0] / picture[0], self.grid[1] / picture[1]) / self.zoom

    def point_at(self, pixel: tuple[float, float], picture: Size) -> tuple[float, float]:
        point = self.centre + (glm.dvec2(pixel) - glm.dvec2(picture) / 2) * self.scale(picture)
        return point.x, point.y

    def pan(self, pixels: tuple[float, float], picture: Size) -> None:
        self._move(-glm.dvec2(pixels) * self.scale(picture))

    def zoom_about(self, pixel: tuple[float, float], factor: float, picture: Size) -> None:
        """Zoom while the point under `pixel` stays there."""
        before = glm.dvec2(self.point_at(pixel, picture))
        scale = self.scale(picture)
        widest = 2 * max(self.grid[0] / picture[0], self.grid[1] / picture[1])
        closest = 1 / _MAX_PIXELS_PER_CELL
        self.zoom *= scale / min(max(scale / factor, min(closest, scale)), max(widest, scale))
        self._move(before - glm.dvec2(self.point_at(pixel, picture)))

    def follow_wheel(self, pointer: Pointer) -> None:
        if pointer.wheel:
            self.zoom_about(pointer.pixel, _PLANE_ZOOM_PER_NOTCH**pointer.wheel, pointer.picture)

    def _move(self, cells: glm.dvec2) -> None:
        # Far enough to centre a seam of a torus, never so far that the grid is lost.
        grid = glm.dvec2(self.grid)
        self.centre = glm.clamp(self.centre + cells, -grid / 2, grid * 1.5)

    def mapping(self, picture: Size) -> tuple[float, float, float]:
        """The `view` uniform of lib/picture.glsl: the top left point, and cells per pixel."""
        return *self.point_at((0, 0), picture), self.scale(picture)


@dataclass(frozen=True)
class Orbit:
    """A camera in space that turns about the point it looks at."""

    position: glm.dvec3
    target: glm.dvec3
    up: glm.dvec3  # of the world
    roll: float = 0.0  # radians, clockwise as seen from behind

    @property
    def distance(self) -> float:
        return glm.distance(self.position, self.target)

    def frame(self) -> glm.dmat3:
        """Its columns point right, up and forward."""
        forward = glm.normalize(self.target - self.position)
        level = glm.cross(forward, self.up)
        right = glm.normalize(level) if glm.length(level) > 1e-9 else glm.dvec3(1, 0, 0)
        right = glm.rotate(right, self.roll, forward)
        return glm.dmat3(*right, *glm.cross(right, forward), *forward)

    def turned(self, around: float, upwards: float) -> Self:
        """The camera goes anticlockwise as seen from above, and climbs, by these radians."""
        offset = self.position - self.target
        height = math.asin(min(max(glm.dot(offset, self.up) / self.distance, -1), 1))
        climb = min(max(height + upwards, -_STEEPEST), _STEEPEST) - height
        offset = glm.rotate(offset, -climb, glm.dvec3(replace(self, roll=0.0).frame()[0]))
        return replace(self, position=self.target + glm.rotate(offset, around, self.up))

    def at_distance(self, distance: float) -> Self:
        return replace(self, position=self.target - self.frame()[2] * distance)

    def moved(self, by: glm.dvec3) -> Self:
        return replace(self, position=self.position + by, target=self.target + by)

    def zoomed(self, factor: float, distances: tuple[float, float]) -> Self:
        """Nearer by a factor. It goes no further outside `distances` than it already is."""
        now, (nearest, farthest) = self.distance, distances
        return self.at_distance(min(max(now / factor, min(nearest, now)), max(farthest, now)))

    def steered(self, pointer: Pointer, film_height: float, distances: tuple[float, float]) -> Self:
        """After the drags of `ORBIT_HELP` and the wheel; this very object if there were none."""
        orbit = self
        right, down = (pixels / pointer.picture[1] for pixels in pointer.moved)
        if right or down:
            if pointer.drags("middle") or (pointer.drags("left") and pointer.shift):
                slide = glm.dvec3(-right, down, 0) * self.distance * film_height
                orbit = self.moved(self.frame() * slide)
            elif pointer.drags("left"):
                orbit = self.turned(-right * TURN_PER_HEIGHT, down * TURN_PER_HEIGHT)
        return orbit.zoomed(ZOOM_PER_NOTCH**pointer.wheel, distances) if pointer.wheel else orbit

    def settings(self) -> Settings:
        return {"position": tuple(self.position), "look_at": tuple(self.target)}

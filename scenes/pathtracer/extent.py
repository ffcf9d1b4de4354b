"""Where a model lies, which part of it is the subject, and how to bring it into float32."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.device import Array
from engine.errors import UserError
from engine.formats.models.model import Mesh, Model

FARTHEST = 1e14

_SAMPLED_POINTS = 20_000
_GROUND_WIDTH = 8  # times all that stands on it
_GROUND_RELIEF = 0.02  # of its width
_STRAY_DISTANCE = 10  # times the spread of the rest


@dataclass(frozen=True)
class Extent:
    bounds: Array  # [2, 3]
    points: Array  # a sample of those that shapes use

    @classmethod
    def around(cls, parts: list[Array]) -> "Extent":
        points = np.concatenate(parts or [np.zeros((1, 3))], dtype=np.float64)
        return cls(_bounds_of(points), points[:: len(points) // _SAMPLED_POINTS + 1].copy())

    @cached_property
    def middle(self) -> Array:
        return np.asarray(self.bounds.mean(axis=0))

    @cached_property
    def radius(self) -> float:
        return math.dist(*self.bounds) / 2 or 1.0

    @cached_property
    def scale(self) -> float:
        """A power of two, which rounds nothing."""
        return 2.0 ** -math.ceil(math.log2(self.radius))

    @cached_property
    def origin(self) -> Array:
        """Amid the detail, even on a vast ground. A round number, often zero, rounds least."""
        median = np.median(self.points, axis=0)
        spread = float(np.median(abs(self.points - median).max(axis=1))) or self.radius
        step = 2.0 ** math.ceil(math.log2(4 * spread))
        return np.asarray(np.round(median / step) * step)

    def to_shader(self, points: Array) -> Array:
        return np.asarray((points - self.origin) * self.scale)


@dataclass(frozen=True)
class Survey:
    whole: Extent
    core: Extent  # without a vast ground, or specks far from the rest
    has_ground: bool

    @classmethod
    def of(cls, model: Model) -> "Survey":
        parts = [_used_positions(mesh) for mesh in model.meshes if len(mesh.faces)]
        parts += [np.add(each.centre, [[-each.radius], [each.radius]]) for each in model.spheres]
        whole = Extent.around(parts)
        if abs(whole.bounds).max() > FARTHEST:
            raise UserError(f"it reaches past the limit of {FARTHEST:g} units from the origin")
        if len(parts) < 2:
            return cls(whole, whole, False)
        boxes = np.array([_bounds_of(part) for part in parts])
        is_ground = _grounds(boxes, "xyz".index(model.up_axis), len(model.spheres))
        kept = np.flatnonzero(~is_ground)
        kept = kept[~_strays(boxes[kept])]
        core = whole if len(kept) == len(parts) else Extent.around([parts[each] for each in kept])
        return cls(whole, core, bool(is_ground.any()))


def _bounds_of(points: Array) -> Array:
    return np.array([[column.min(), column.max()] for column in points.T]).T


def _used_positions(mesh: Mesh) -> Array:
    is_used = np.zeros(len(mesh.positions), bool)
    is_used[mesh.faces] = True
    return mesh.positions if is_used.all() else mesh.positions[is_used]


def _grounds(boxes: Array, up: int, spheres: int) -> Array:
    """The widest part, if it dwarfs the others and is flat or a sphere."""
    sizes = boxes[:, 1] - boxes[:, 0]
    is_widest = np.arange(len(boxes)) == sizes.max(axis=1).argmax()
    (size,), rest = sizes[is_widest], np.ptp(boxes[~is_widest].reshape(-1, 3), axis=0).max()
    is_level = size[up] < _GROUND_RELIEF * size.max() or is_widest[len(boxes) - spheres :].any()
    return np.asarray(is_widest & (is_level and size.max() > _GROUND_WIDTH * rest > 0))


def _strays(boxes: Array) -> Array:
    """Parts count by their area, roughly, so that only small ones can be strays."""
    centres, sizes = boxes.mean(axis=1), np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1)
    weights = sizes**2 if sizes.any() else None
    middle = np.quantile(centres, 0.5, axis=0, weights=weights, method="inverted_cdf")
    reaches = np.linalg.norm(centres - middle, axis=1) + sizes / 2
    spread = np.quantile(reaches, 0.95, weights=weights, method="inverted_cdf")
    return np.asarray(reaches > _STRAY_DISTANCE * spread)

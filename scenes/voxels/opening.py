"""Checks a world that comes from a file, finds it room to grow, and frames it."""

import math
from dataclasses import dataclass, replace

import numpy as np
from pyglm import glm

from engine.device import Array
from engine.errors import UserError
from engine.formats.state import shaped
from engine.formats.vox.world import KINDS, LONGEST_SIDE, MOST_CELLS, PALETTE, VoxelWorld, fits
from engine.params import Settings
from engine.scene import Arrays, Start
from scenes.voxels import landscape
from scenes.voxels.blocks import STANDARD
from scenes.voxels.grid import Box

_MARGINS = 64, 32, 16, 8, 4, 0  # to build in, beside a model and over it: the widest that fits
_FINISH_LIMITS = {
    "emission": (0, 1e9),
    "roughness": (0, 1),
    "metallic": (0, 1),
    "transmission": (0, 1),
    "ior": (1, 4),
}
_FOV = 30.0
_FROM = glm.normalize(glm.dvec3(0.5, 0.5, 1))
_FILLED = 0.96  # of a square picture


@dataclass(frozen=True)
class Site:
    """Where a world lies, in the coordinates of the camera, and what it is made of."""

    bounds: Box  # of its `voxels`
    room: Box
    palette: Array


def start_of(world: VoxelWorld) -> Start:
    return Start(arrays={"voxels": world.voxels, "palette": world.palette}, warnings=world.warnings)


def complete(start: Start, side: int, chosen: Settings) -> Start:
    whole = Box.at((0, 0, 0), landscape.shape_of(side))
    site = _site_of(start.arrays) if start.arrays else Site(whole, whole, STANDARD)
    if site.room == whole and (not start.arrays or "room" in start.arrays):
        suggested = dict(landscape.view_of(side))
    else:
        suggested = {**_framing(start.arrays["voxels"], site.bounds), "floor": True}
    if "look_at" in chosen:
        suggested["focus_point"] = chosen["look_at"]
    return replace(start, content=site, suggested={**suggested, "environment": "aloft"})


def _site_of(arrays: Arrays) -> Site:
    voxels = arrays["voxels"]
    if voxels.ndim != 3 or not voxels.size:
        raise UserError(f"'voxels' must have shape [X, Y, Z], not {list(voxels.shape)}")
    if not fits(voxels.shape):
        raise UserError(
            f"'voxels' has shape {list(voxels.shape)}, and the limits are {LONGEST_SIDE:,} a side "
            f"and {MOST_CELLS:,} cells"
        )
    if voxels.dtype != np.uint8:
        shaped(arrays, "voxels", voxels.shape, (0, KINDS - 1))
        if voxels.dtype.kind == "f" and (voxels % 1).any():
            raise UserError("'voxels' must hold whole numbers")
    limits = -2 * LONGEST_SIDE, 2 * LONGEST_SIDE
    bounds = Box.at(shaped(arrays, "corner", (3,), limits, default=0), voxels.shape)
    low, high = shaped(arrays, "room", (2, 3), limits, default=0)
    room = Box.at(low, high - low)
    # A user may have put other voxels into a saved state.
    if room | bounds != room or room.low.y != bounds.low.y or not fits(room.size):
        rooms = (
            Box(bounds.grown(margin, 0, margin).low, bounds.high + margin) for margin in _MARGINS
        )
        room = next(room for room in rooms if fits(room.size))
    if min(room.low) < limits[0] or max(room.high) > limits[1]:
        raise UserError(f"'corner' leaves it no room within {limits[1]:,} cells of the origin")
    return Site(bounds, room, _checked_palette(arrays.get("palette", STANDARD)))


def _checked_palette(palette: Array) -> Array:
    if palette.dtype != PALETTE or palette.shape != (KINDS,):
        raise UserError(f"'palette' must be {KINDS} records of {PALETTE}")
    for field, limits in _FINISH_LIMITS.items():
        shaped({field: palette[field]}, field, (KINDS,), limits)
    return palette


def _framing(voxels: Array, bounds: Box) -> Settings:
    """From the front right and above, as near as shows the box about all the blocks."""
    plan, side = voxels.max(axis=1), voxels.max(axis=2)
    used = [np.flatnonzero(each) for each in (plan.max(axis=1), side.max(axis=0), plan.max(axis=0))]
    if plan.any():
        low = [each[0] for each in used]
        bounds = Box.at(low, [np.ptp(each) + 1 for each in used]).moved(bounds.low)
    middle = glm.dvec3(bounds.low + bounds.high) / 2
    frame = np.array(glm.dmat3(glm.lookAt(_FROM, glm.dvec3(0), glm.dvec3(0, 1, 0))))
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * bounds.size @ frame.T
    slope = _FILLED * math.tan(math.radians(_FOV) / 2)
    distance = float((abs(corners[:, :2]) / slope + corners[:, 2:]).max())
    position, target = tuple(middle + distance * _FROM), tuple(middle)
    return {"position": position, "look_at": target, "focus_point": target, "fov": _FOV}

"""Where rays end, by brute force in float64, and the benchmarks that are checked against that."""

from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from engine.scene import Arrays, Frames, Workload
from scenes.voxels.blocks import linear_colours

_FACE_SHADES = np.array([0.4, 0.9, 0.6])  # of the plain lighting


def first_blocks(voxels: Array, origins: Array, directions: Array) -> tuple[Array, Array, Array]:
    """Each ray's distance, or infinity; the kind that it meets; and the axis of that face.

    A ray is cut at every plane of the grid, and the middle of each piece is looked up.
    """
    axes = np.repeat(np.arange(3), np.add(voxels.shape, 1))
    planes = np.concatenate([np.arange(side + 1) for side in voxels.shape])
    with np.errstate(all="ignore"):
        cuts = (planes - origins[:, axes]) / directions[:, axes]
    cuts = np.where(np.isfinite(cuts), np.maximum(cuts, 0), 0)
    cuts, axes = np.pad(cuts, ((0, 0), (1, 0))), np.pad(axes, (1, 0))
    order = cuts.argsort(axis=1)
    cuts = np.take_along_axis(cuts, order, axis=1)
    middles = (cuts[:, 1:] + cuts[:, :-1])[..., None] / 2
    cells = np.floor(origins[:, None] + middles * directions[:, None]).astype(int)
    is_piece = ((cells >= 0) & (cells < voxels.shape)).all(axis=-1) & (np.diff(cuts) > 0)
    kinds = voxels[tuple(np.moveaxis(cells * is_piece[..., None], -1, 0))] * is_piece
    first = np.arange(len(cuts)), (kinds != 0).argmax(axis=1)
    return np.where(kinds[first], cuts[first], np.inf), kinds[first], axes[order[first]]


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    height, width = after["depth"].shape
    chosen = (slice(None, None, max(height // 24, 1)),) * 2
    rows, columns = (np.mgrid[:height, :width] + 0.5)[:, *chosen].reshape(2, -1, 1)
    ahead = np.subtract(params.look_at, params.position)
    right = np.cross(ahead, (0, 1, 0))
    ahead, right = ahead / np.linalg.norm(ahead), right / np.linalg.norm(right)
    pitch = 2 * np.tan(np.radians(params.fov) / 2) / height
    rays = ahead + pitch * (columns - width / 2) * right
    rays += pitch * (height / 2 - rows) * np.cross(right, ahead)
    origins = np.broadcast_to(params.position, rays.shape)
    depths, kinds, axes = first_blocks(after["voxels"], origins, rays)

    agrees = np.isclose(after["depth"][chosen].ravel(), np.where(kinds, depths, 0), rtol=1e-4)
    radiance = after["radiance"][chosen].reshape(-1, 3)
    if params.lighting == "plain":
        colours = linear_colours(after["palette"])[kinds] * _FACE_SHADES[axes, None]
        agrees &= np.isclose(radiance, colours, rtol=1e-4).all(axis=1) | (kinds == 0)
    is_lit = np.isfinite(radiance).all() and radiance.mean() > 0.01
    return bool(agrees.mean() > 0.995 and is_lit and after["samples"] == steps)


def _swaying(scene: Any) -> Settings:
    """To and fro, so that the view stays the one that was checked."""
    home = scene.start.suggested["position"]
    aside = tuple(scene.orbit.turned(0.002, 0).position)
    return {"position": aside if scene.params.position == home else home}


def _workload(name: str, steps: int, **settings: Any) -> Workload:
    return Workload(
        name,
        1920,
        {"grid": 1024, **settings},
        lambda *_: {},
        _is_right,
        frames=Frames(16 / 9, steps, (lambda _: {}) if steps else _swaying),
        checked_steps=1,
        on_software={"grid": 64},
    )


WORKLOADS = [
    _workload("vast, first rays", 0, lighting="plain", grain=0),
    _workload("vast, in motion", 0, lighting="quick"),
    _workload("vast, 4 paths a pixel", 4),
]

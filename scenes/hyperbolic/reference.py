"""Where the camera's rays end, by the textbook's formulas in float64 at curvature -1.

With p' = p cosh t + v sinh t, each shape is a level of <p', m> for some m, or of two such.
"""

from functools import partial
from typing import Any

import numpy as np

from engine.device import Array
from engine.formats.models.geometry import rotations_of
from engine.formats.models.world import Body, World
from engine.params import Settings
from engine.scene import Arrays, Frames, Workload
from scenes.hyperbolic.honeycomb import SIGNATURE, Lattice
from scenes.hyperbolic.isometry import Isometry, points_at
from scenes.hyperbolic.library import BUILDERS

_HORIZON = 5.0  # beyond it, a pixel covers many cells and float32 may pick another


def _first(*candidates: Array) -> Array:
    return np.asarray(np.min([np.where(each > 1e-9, each, np.inf) for each in candidates], axis=0))


def _solved(rising: Array, falling: Array, level: Array | float) -> tuple[Array, Array]:
    """Both t with (rising e^t + falling e^-t) / 2 = level."""
    root = np.sqrt(level**2 - rising * falling)
    return np.log((level - root) / rising), np.log((level + root) / rising)


def _crossings(at: Array, pace: Array, level: float) -> tuple[Array, Array]:
    """Of at cosh t + pace sinh t = level."""
    return _solved(at + pace, at - pace, level)


def _tube_crossings(at: Array, pace: Array, radius: float) -> tuple[Array, Array]:
    """The sum of the squares of two such is a level of e^2t and e^-2t."""
    rising, falling = at + pace, at - pace
    level = 2 * np.sinh(radius) ** 2 - (rising * falling).sum(axis=-1)
    first, second = _solved((rising**2).sum(axis=-1), (falling**2).sum(axis=-1), level)
    return first / 2, second / 2


def distances_to(body: Body, p: Array, v: Array) -> Array:
    inverse = Isometry(
        points_at(body.position, 1.0), rotations_of(body.rotation), 1.0
    ).inverse_matrix()
    at, pace = p @ inverse.T, v @ inverse.T
    if body.kind == "tube":
        return _first(*_tube_crossings(at[:, :2], pace[:, :2], body.radius))
    if body.kind == "box":
        limits = np.tanh(np.divide(body.size, 2))
        faces = np.c_[np.r_[np.eye(3), -np.eye(3)], -np.r_[limits, limits]]
        along = np.arctanh(-(at @ faces.T) / (pace @ faces.T)).T[..., None]
        is_on_box = ((at + pace * np.tanh(along)) @ faces.T).max(axis=-1) < 1e-9 * at[:, 3]
        return _first(*np.where(is_on_box, along[..., 0], np.inf))
    levels = {
        "sphere": ((0, 0, 0, 1), np.cosh(body.radius)),
        "plane": ((0, 0, 1, 0), 0),
        "horosphere": ((0, 0, 1, 1), 1),
    }
    weights, level = levels[body.kind]
    return _first(*_crossings(at @ weights, pace @ weights, level))


def _through_honeycomb(lattice: Lattice, p: Array, v: Array) -> Array:
    """A whole cell at a time, against each of its beams and joints."""
    beam, joint, _ = lattice.radii
    planes = np.swapaxes(lattice.symmetries @ lattice.beam_planes.T, 1, 2) * SIGNATURE
    corners = -lattice.symmetries @ lattice.corner * SIGNATURE
    found, gone = np.full(len(p), np.inf), np.zeros(len(p))
    for _ in range(16):
        at, pace = (np.einsum("nc,pkc->npk", each, planes) for each in (p, v))
        beams = _tube_crossings(at, pace, beam)[0]
        balls = _crossings(p @ corners.T, v @ corners.T, np.cosh(joint))[0]
        hit = _first(np.hstack([beams, balls])).min(axis=1)
        descents = -v @ (lattice.walls * SIGNATURE).T
        exits = np.where(descents > 0, p @ (lattice.walls * SIGNATURE).T / descents, np.inf)
        along, wall = (
            np.arctanh(exits.min(axis=1, keepdims=True)),
            lattice.walls[exits.argmin(axis=1)],
        )
        found = np.minimum(found, np.where(hit <= along[:, 0], gone + hit, np.inf))
        p, v = p * np.cosh(along) + v * np.sinh(along), p * np.sinh(along) + v * np.cosh(along)
        v = v - 2 * (v * wall * SIGNATURE).sum(axis=1, keepdims=True) * wall
        gone += along[:, 0]
    return found


def depths(world: World | Lattice, params: Any, shape: tuple[int, ...], every: int = 1) -> Array:
    """As a state's `depth`, for every so many pixels along each side."""
    rows, columns = np.mgrid[: shape[0] : every, : shape[1] : every] + 0.5
    pitch = 2 * np.tan(np.radians(params.fov) / 2) / shape[0]
    rays = np.stack(
        [(columns - shape[1] / 2) * pitch, (shape[0] / 2 - rows) * pitch, -1 + 0 * rows], -1
    )
    lengths = np.linalg.norm(rays, axis=-1, keepdims=True)
    camera = Isometry.of_camera(params.position, params.angles, 1.0).matrix()
    v = (rays / lengths).reshape(-1, 3) @ camera[:, :3].T
    p = np.broadcast_to(camera[:, 3], v.shape)
    with np.errstate(all="ignore"):
        if isinstance(world, Lattice):
            found = _through_honeycomb(world, p, v)
        else:
            found = _first(*(distances_to(body, p, v) for body in world.bodies))
    return np.asarray(np.where(np.isinf(found), 0, found).reshape(rows.shape) / lengths[..., 0])


def _is_right(scene: str, params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    every = max(len(after["depth"]) // 45, 1)
    world, found = BUILDERS[scene](0)[0], after["depth"][::every, ::every]
    expected = depths(world, params, after["depth"].shape, every)
    agrees = np.isclose(found, expected, rtol=1e-3)
    if isinstance(world, World):  # what has holes may be seen through
        solid = World([body for body in world.bodies if body.material.alpha_mode == "opaque"])
        agrees |= np.isclose(found, depths(solid, params, after["depth"].shape, every), rtol=1e-3)
    else:  # where the reference gave up, it has no answer
        expected[expected == 0] = np.inf
    is_lit = np.isfinite(after["radiance"]).all() and after["radiance"].mean() > 0.01
    return bool(agrees[expected < _HORIZON].mean() > 0.99 and is_lit and after["samples"] == steps)


def _circling(scene: Any) -> Settings:
    settings: Settings = scene.fly(np.array([1e-3, 0, 0]), np.array([0, 0.09, 0]))
    return settings


def _workload(scene: str) -> Workload:
    settings: Settings = {"scene": scene, "bounces": 6, "roulette_after": 7}
    frames = Frames(aspect=16 / 9, steps=6, before_each=_circling)
    return Workload(scene, 1280, settings, lambda *_: {}, partial(_is_right, scene), frames=frames)


WORKLOADS = [_workload(scene) for scene in BUILDERS]

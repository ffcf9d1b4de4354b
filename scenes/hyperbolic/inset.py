"""Beads for hyperbolic/inset.glsl: a centre and radius in the Poincaré ball, and a colour.

The ball keeps spheres round, so those are one bead each. Other shapes are outlined in small ones.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.device import Array
from engine.formats.models.geometry import rotations_of
from engine.formats.models.model import Material
from engine.formats.models.world import Body
from engine.formats.pictures import srgb_to_linear
from scenes.hyperbolic.isometry import Isometry, in_poincare_ball, lifted, points_at, positions_of

LEAST_K = 0.25  # flat space has no such ball, so the inset stops shrinking things here

_VIEW = rotations_of((58, 0, 0))  # from above and behind
_MOST_BEADS = 4096


def _beads(centres: Array, radii: ArrayLike, colours: ArrayLike) -> Array:
    beads = np.zeros((len(centres), 8), np.float32)
    beads[:, :3], beads[:, 3], beads[:, 4:7] = centres @ _VIEW.T, radii, colours
    return beads


def balls(points: Array, radii: ArrayLike, colours: ArrayLike, k: float) -> Array:
    positions = positions_of(points, k)
    away = np.linalg.norm(positions, axis=1)
    near, far = (np.tanh(k * (away + side * np.asarray(radii)) / 2) for side in (-1, 1))
    return _beads(
        positions * ((near + far) / 2 / np.maximum(away, 1e-12))[:, None], (far - near) / 2, colours
    )


def threaded(ends: Array, count: int, radius: float, colour: ArrayLike) -> Array:
    """Along geodesics [N, 2, 4] at curvature -1."""
    share = np.linspace(0, 1, count)[:, None, None]
    along = (ends[:, 0] * (1 - share) + ends[:, 1] * share).reshape(-1, 4)
    norms = np.sqrt(along[:, 3] ** 2 - (along[:, :3] ** 2).sum(axis=1))
    return balls(along[:, :3] / norms[:, None], radius, colour, 1.0)


def _colour_of(material: Material) -> Array:
    is_lamp = max(material.emission) > 0
    colour = (
        np.divide(material.emission, max(material.emission))
        if is_lamp
        else np.array(material.colour)
    )
    if texture := material.emission_map if is_lamp else material.colour_map:
        height, width = texture.texels.shape[:2]
        few = texture.texels[:: height // 8 + 1, :: width // 8 + 1, :3]
        colour = colour * srgb_to_linear(few / 255).mean(axis=(0, 1))
    return colour


def _outline(body: Body, k: float) -> tuple[Array, float]:
    """Points in its own coordinates, and their beads' radius."""
    if body.kind == "tube":
        return points_at(np.linspace(-6, 6, 160)[:, None] / k * (0, 0, 1), k), body.radius
    if body.kind == "box":
        return np.zeros((1, 3)), max(body.size) / 2
    turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1)
    rings = np.concatenate([points_at(circle * away / k, k) for away in (1, 2, 6)])
    if body.kind == "horosphere":
        rings[:, 2] = -k * (rings**2).sum(axis=1) / 2
    return rings, 0.0


def beads_of(bodies: Sequence[Body], placements: Isometry) -> Array:
    k, colours = placements.k, np.array([_colour_of(body.material) for body in bodies])
    is_sphere = np.array([body.kind == "sphere" for body in bodies])
    radii = np.array([body.radius for body in bodies])
    parts = [balls(placements.point[is_sphere], radii[is_sphere], colours[is_sphere], k)]
    for number in np.flatnonzero(~is_sphere)[: _MOST_BEADS // 64]:
        points, radius = _outline(bodies[number], k)
        placed = (
            lifted(points, k)
            @ Isometry(placements.point[number], placements.turn[number], k).matrix().T
        )
        parts.append(balls(placed[:, :3], radius, colours[number] * (1 if radius else 0.4), k))
    return np.concatenate(parts)[:_MOST_BEADS]


def marker(camera: Isometry) -> Array:
    """A dot, and a pointer the way that it faces. The ball keeps a boost's frame unturned."""
    lengths = np.linspace(0.15, 0, 12)
    centres = in_poincare_ball(camera.point, camera.k) - lengths[:, None] * camera.turn[:, 2]
    return _beads(centres, np.append(0.026 - 0.13 * lengths[:-1], 0.045), (2.5, 0.12, 0.2))

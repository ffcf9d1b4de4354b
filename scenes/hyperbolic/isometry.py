"""Motions of the space of lib/curved.glsl, in float64. Matrices act on columns (X, w)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.device import Array
from engine.formats.models.geometry import rotations_of


def stretched(lengths: ArrayLike, k: float) -> Array:
    return np.sinh(k * np.asarray(lengths)) / k if k else np.asarray(lengths, float)


def _rescaled(vectors: ArrayLike, k: float, function: np.ufunc) -> Array:
    bent = k * np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(
        np.divide(function(bent), bent, out=np.ones_like(bent), where=bent > 0) * vectors
    )


def points_at(positions: ArrayLike, k: float) -> Array:
    """From a direction times a distance to the coordinates X."""
    return _rescaled(positions, k, np.sinh)


def positions_of(points: ArrayLike, k: float) -> Array:
    return _rescaled(points, k, np.arcsinh)


def w_of(points: Array, k: float) -> Array:
    return np.asarray(np.sqrt(1 + k * k * (points * points).sum(axis=-1, keepdims=True)))


def lifted(points: Array, k: float) -> Array:
    return np.concatenate([points, w_of(points, k)], axis=-1)


def in_poincare_ball(points: Array, k: float) -> Array:
    return np.asarray(k * points / (1 + w_of(points, k)))


def boosts(points: Array, k: float) -> Array:
    """Each slides the origin straight to a point."""
    matrices = np.empty((*points.shape[:-1], 4, 4))
    matrices[..., 3] = lifted(points, k)
    matrices[..., 3, :3] = k * k * points
    bulge = k * k * points / (1 + matrices[..., 3, 3:])
    matrices[..., :3, :3] = np.eye(3) + points[..., :, None] * bulge[..., None, :]
    return matrices


@dataclass(frozen=True)
class Isometry:
    """A turn about the origin and then a boost, or an array of them.

    Kept as those two parts, it stays an isometry whatever the rounding, as a matrix would not.
    """

    point: Array
    turn: Array
    k: float

    @classmethod
    def of_camera(cls, position: ArrayLike, angles: ArrayLike, k: float) -> Self:
        """`angles` are heading, pitch and roll: left, up and clockwise, in degrees."""
        heading, pitch, roll = np.asarray(angles)
        aim, twist = rotations_of([(pitch, heading, 0), (0, 0, -roll)])
        return cls(points_at(position, k), aim @ twist, k)

    def angles(self) -> tuple[float, float, float]:
        x, y, z = -self.turn[:, 2]
        heading, pitch = (
            math.degrees(math.atan2(-x, -z)),
            math.degrees(math.atan2(y, math.hypot(x, z))),
        )
        # Straight up, any heading will do, since the roll makes up for it.
        twist = rotations_of((pitch, heading, 0)).T @ self.turn
        return heading, pitch, math.degrees(math.atan2(twist[0, 1], twist[0, 0]))

    @classmethod
    def from_matrix(cls, matrix: Array, k: float) -> Self:
        """For one that moves the origin no more than a few units."""
        return cls(matrix[:3, 3], (boosts(-matrix[:3, 3], k) @ matrix)[:3, :3], k)

    def matrix(self) -> Array:
        matrix = boosts(self.point, self.k)
        matrix[..., :3] = matrix[..., :3] @ self.turn
        return matrix

    def inverse_matrix(self) -> Array:
        matrix = boosts(-self.point, self.k)
        matrix[..., :3, :] = np.swapaxes(self.turn, -1, -2) @ matrix[..., :3, :]
        return matrix

    def stepped(self, step: ArrayLike) -> "Isometry":
        """Gone along a geodesic, by a direction in its own frame times a distance, without turning.

        Two boosts make a boost and a turn. In the Poincaré ball, that turn is the quaternion
        (1 + a.b, b x a), which unlike a product of matrices stays exact far out (Ungar 2005).
        """
        k, ahead = self.k, points_at(self.turn @ np.asarray(step, float), self.k)
        a, b = in_poincare_ball(self.point, k), in_poincare_ball(ahead, k)
        real, skew = 1 + a @ b, np.outer(a, b) - np.outer(b, a)
        gyration = np.eye(3) + 2 * (real * skew + skew @ skew) / (real**2 + (skew**2).sum() / 2)
        return Isometry((boosts(self.point, k) @ lifted(ahead, k))[:3], gyration @ self.turn, k)

    def turned(self, degrees: ArrayLike) -> "Isometry":
        """About its own x, y and z axes."""
        return Isometry(self.point, self.turn @ rotations_of(degrees), self.k)

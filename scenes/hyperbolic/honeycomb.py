"""A regular honeycomb {p, q, r}: r cells about each edge, each with q p-gons at a corner."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.device import Array, Device
from engine.formats.models.model import Material, Vector
from engine.glsl import Defines
from engine.tracing.materials import MaterialTable
from scenes.hyperbolic import inset
from scenes.hyperbolic.isometry import Isometry
from scenes.hyperbolic.params import Params

SIGNATURE = np.array([1, 1, 1, -1])  # a @ (SIGNATURE * b) is the Minkowski product


def mirror_matrix(plane: Array) -> Array:
    return np.asarray(np.eye(4) - 2 * np.outer(plane, SIGNATURE * plane))


@dataclass(frozen=True)
class Lattice:
    symbol: tuple[int, int, int]
    radii: tuple[float, float, float]  # of the beams, the joints and the lamps
    materials: tuple[Material, Material, Material]  # likewise
    haze: Vector  # its radiance

    @cached_property
    def inradius(self) -> float:
        p, q, r = (math.pi / count for count in self.symbol)
        return math.acosh(
            math.sin(p) * math.cos(r) / math.sqrt(math.sin(p) ** 2 - math.cos(q) ** 2)
        )

    @cached_property
    def mirrors(self) -> Array:
        """Rows are the inward normals of the tetrahedron, which lies towards -z.

        Coxeter's: neighbours in the list meet at pi / p, pi / q and pi / r, and the rest squarely.
        """
        p, q, _ = (math.pi / count for count in self.symbol)
        lean = math.cos(q) / math.sin(p)
        return np.array(
            [
                (1, 0, 0, 0),
                (-math.cos(p), math.sin(p), 0, 0),
                (0, -lean, -math.sqrt(1 - lean**2), 0),
                (0, 0, math.cosh(self.inradius), -math.sinh(self.inradius)),
            ]
        )

    @cached_property
    def corner(self) -> Array:
        """It lies on every mirror but the first."""
        point = np.linalg.solve(self.mirrors * SIGNATURE, [1, 0, 0, 0])
        return np.asarray(point / math.sqrt(-point @ (SIGNATURE * point)))

    @cached_property
    def beam_planes(self) -> Array:
        """The last two mirrors meet in the beam's axis. So do these, squarely."""
        through_centre, wall = self.mirrors[2:]
        other = wall - (wall @ (SIGNATURE * through_centre)) * through_centre
        return np.array([through_centre, other / math.sqrt(other @ (SIGNATURE * other))])

    @cached_property
    def symmetries(self) -> Array:
        """Of one cell: 48 for a cube, and 120 for a dodecahedron."""
        found = [np.eye(4)]
        known = {found[0].round(6).tobytes()}
        for matrix in found:
            for product in (matrix @ mirror_matrix(plane) for plane in self.mirrors[:3]):
                if (key := (product.round(6) + 0.0).tobytes()) not in known:
                    known.add(key)
                    found.append(product)
        return np.array(found)

    @cached_property
    def walls(self) -> Array:
        return np.asarray(self.symmetries @ self.mirrors[3])

    def fold(self, camera: Isometry) -> tuple[Isometry, Array]:
        """The camera in the middle cell, unmirrored, and the symmetry that brings it there."""
        placement, matrix = camera.matrix(), np.eye(4)
        point = placement[:, 3]
        while (heights := self.walls @ (SIGNATURE * (matrix @ point))).min() < -1e-9 * point[3]:
            matrix = (
                mirror_matrix(self.mirrors[0])
                @ mirror_matrix(self.walls[heights.argmin()])
                @ matrix
            )
        return Isometry.from_matrix(matrix @ placement, 1.0), matrix

    def edges(self) -> Array:
        """The two ends of each of the cell's edges."""
        ends = (
            self.symmetries
            @ np.array([self.corner, mirror_matrix(self.mirrors[0]) @ self.corner]).T
        )
        _, firsts = np.unique(ends.sum(axis=2).round(6) + 0.0, axis=0, return_index=True)
        return np.asarray(np.swapaxes(ends[firsts], 1, 2))


class Honeycomb:
    """It answers as `Objects` does."""

    is_moving = False
    lamp_radiance = 1.0

    def __init__(self, device: Device, lattice: Lattice) -> None:
        self.lattice = lattice
        self.unfolding = np.eye(4)  # undoes the foldings since the window last took it
        table = MaterialTable(lattice.materials, scale=1.0)
        beam, joint, lamp = lattice.radii
        self._resources = {
            **table.upload(device),
            "mirrors": tuple(lattice.mirrors.ravel().tolist()),
            "beam_planes": (*lattice.beam_planes.ravel().tolist(), *[0.0] * 8),
            "corner": tuple(lattice.corner.tolist()),
            "radii": (math.sinh(beam), math.cosh(joint), math.cosh(lamp)),
        }
        self.defines: Defines = {
            **table.defines,
            "IS_HONEYCOMB": True,
            "HAS_HAZE": True,
            "WALKERS": 64,
        }

    def confined(self, before: Isometry, after: Isometry) -> Isometry:
        folded, folding = self.lattice.fold(after)
        self.unfolding = self.unfolding @ (SIGNATURE[:, None] * folding.T * SIGNATURE)
        return folded

    def seen_by(self, camera: Isometry, params: Params) -> Mapping[str, Any]:
        folded, _ = self.lattice.fold(camera)
        return (
            self._resources
            | placing(folded)
            | {"haze": (*self.lattice.haze, 1 / params.visibility)}
        )

    def motions(self, k: float, time: float, earlier: float) -> Array:
        return np.empty((0, 4, 4))

    def beads(self, k: float, time: float) -> Array:
        """The middle cell, and fainter, those across its walls."""
        lattice = self.lattice
        beam = lattice.materials[0].colour
        edges = lattice.edges()
        _, firsts = np.unique(lattice.walls.round(6) + 0.0, axis=0, return_index=True)
        beyond = np.concatenate([edges @ mirror_matrix(wall).T for wall in lattice.walls[firsts]])
        return np.concatenate(
            [
                inset.threaded(edges, 32, lattice.radii[0] / 2, beam),
                inset.threaded(
                    beyond, 1200 // len(beyond), lattice.radii[0] / 2, np.multiply(beam, 0.25)
                ),
            ]
        )


def placing(camera: Isometry) -> dict[str, Any]:
    return {
        "camera_point": tuple(camera.point.tolist()),
        "camera_frame": tuple(camera.turn.T.ravel().tolist()),
    }

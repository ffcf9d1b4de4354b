"""A world of objects, which is placed afresh around the camera whenever that moves."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.device import Array, Device
from engine.errors import UserError
from engine.formats.models.geometry import rotations_of
from engine.formats.models.world import KINDS, Body, World
from engine.glsl import Defines
from engine.tracing.alias import ALIAS_SLOT, alias_tables
from engine.tracing.materials import MaterialTable
from scenes.hyperbolic import inset
from scenes.hyperbolic.isometry import Isometry, lifted, points_at, positions_of, stretched, w_of
from scenes.hyperbolic.params import Params

FARTHEST_FLIGHT = 12.0
FARTHEST_OBJECT = 16.0  # float32 overflows at about this plus the flight
LARGEST_RADIUS = 12.0

_NO_SHAPE, _IS_TILED = 0xFFFFFFFF, 1 << 31
_BODY = np.dtype(
    [
        ("centre", np.float32, 4),
        ("axes", np.float32, (3, 4)),
        ("at_camera", np.float32, 4),
        ("size", np.float32, 4),
        ("radius", np.float32),
        ("kind", np.uint32),
        ("material", np.uint32),
        ("lamp_chance", np.float32),
    ]
)
_LAMP = np.dtype(
    [
        ("point", np.float32, 4),
        ("intensity", np.float32, 4),
        *ALIAS_SLOT,
        ("body", np.uint32),
        ("chance", np.float32),
    ]
)


class Objects:
    def __init__(self, device: Device, world: World) -> None:
        bodies = sorted(world.bodies, key=lambda body: body.kind != "sphere")
        self.world = replace(world, bodies=bodies)
        self._spheres = sum(body.kind == "sphere" for body in bodies)
        self._kinds = np.array([KINDS.index(body.kind) for body in bodies])
        self._positions = np.array([body.position for body in bodies], float)
        self._turns = rotations_of([body.rotation for body in bodies])
        self._rates = np.array([(body.orbit, body.spin) for body in bodies], float)
        self._radii = np.array([_radius_of(body) for body in bodies])
        self._sides = np.array([body.size for body in bodies], float)
        self._lights = [light for light in world.lights if max(light.intensity) > 0]
        self._light_positions = np.reshape([light.position for light in self._lights], (-1, 3))
        self.is_moving = bool(self._rates.any())

        table = MaterialTable([body.material for body in bodies], scale=1.0)
        self._records = np.zeros(len(bodies), _BODY)
        self._records["kind"], self._records["radius"] = self._kinds, self._radii
        self._records["material"] = [
            table.numbers[body.material] | _IS_TILED * body.is_tiled for body in bodies
        ]
        self._bounds = np.zeros((self._spheres // 32 * 32 + 32, 2, 4), np.float32)
        self._bounds[:, 1, 0] = -1  # no ray meets the padding
        self._list_lamps()
        self._buffers = {
            "bodies": device.buffer_of(self._records),
            "bounds": device.buffer_of(self._bounds),
            "lamps": device.buffer_of(self._lamps),
        }
        self._fixed = {
            **table.upload(device),
            "sphere_count": self._spheres,
            "body_count": len(bodies),
            "lamp_count": len(self._lamps),
        }
        self.defines: Defines = {
            **table.defines,
            "IS_HONEYCOMB": False,
            "WALKERS": 512,  # so large a group holds NVIDIA's GL to 128 registers a thread
            "HAS_PUNCTUALS": bool(self._lights),
            "KINDS": sum(1 << kind for kind in set(self._kinds.tolist())),
        }

    def _list_lamps(self) -> None:
        """Each is weighed by its intensity, with some left over for the dim ones nearby."""
        glows = np.array([np.mean(body.material.emission) for body in self.world.bodies])
        glowing = np.flatnonzero(glows * (self._kinds == KINDS.index("sphere")))
        intensities = np.reshape([light.intensity for light in self._lights], (-1, 3))
        weights = np.append(
            math.pi * glows[glowing] * self._radii[glowing] ** 2, intensities.mean(axis=1)
        )
        self.lamp_radiance = float(weights.sum()) / (4 * math.pi)  # as at a distance of about 1
        self._lamps = np.zeros(len(weights), _LAMP)
        if len(weights):
            chances = 0.75 * weights / weights.sum() + 0.25 / len(weights)
            (self._lamps["own_share"],), (self._lamps["other"],) = alias_tables(chances[None])
            self._lamps["chance"] = chances
            self._lamps["body"] = [*glowing, *[_NO_SHAPE] * len(intensities)]
            self._lamps["intensity"][len(glowing) :, :3] = intensities
            self._records["lamp_chance"][glowing] = chances[: len(glowing)]

    def check(self, k: float, position: Array) -> None:
        farthest = np.linalg.norm(np.vstack([self._positions, self._light_positions]), axis=1).max()
        for what, length, limit in (
            ("the camera is", np.linalg.norm(position), FARTHEST_FLIGHT + 1e-6),
            ("an object is", farthest, FARTHEST_OBJECT),
            ("an object's surface from its centre is", self._radii.max(), LARGEST_RADIUS),
        ):
            if k * length > limit:
                raise UserError(f"{what} {length:.4g} away; this curvature allows {limit / k:.4g}")

    def confined(self, before: Isometry, after: Isometry) -> Isometry:
        """Flight stops at the limit. A flatter scene that starts beyond it may stay there."""
        start, end = (
            float(np.linalg.norm(positions_of(each.point, each.k))) for each in (before, after)
        )
        if end <= max(FARTHEST_FLIGHT, start):
            return after
        position = positions_of(after.point, after.k) * max(FARTHEST_FLIGHT, start) / end
        is_first_touch = start < FARTHEST_FLIGHT - 1e-9
        return (
            Isometry(points_at(position, after.k), after.turn, after.k)
            if is_first_touch
            else before
        )

    def _placements(self, k: float, time: float) -> Isometry:
        positions, turns = self._positions, self._turns
        if self.is_moving:
            orbit, spin = rotations_of(self._rates.T[..., None] * time * np.array([0, 1, 0]))
            positions = (orbit @ positions[..., None])[..., 0]
            turns = turns @ spin
        return Isometry(points_at(positions, k), turns, k)

    def seen_by(self, camera: Isometry, params: Params) -> Mapping[str, Any]:
        """The shader's resources. Float64 does the cancelling, so what is near stays exact."""
        k, records = camera.k, self._records
        placements, to_camera = self._placements(k, params.time), camera.inverse_matrix()
        matrices = to_camera @ placements.matrix()
        cameras = (placements.inverse_matrix() @ lifted(camera.point, k))[:, :3]
        is_horosphere = (self._kinds == KINDS.index("horosphere"))[:, None]
        records["centre"] = np.where(
            is_horosphere, k * matrices[..., 3] - matrices[..., 2], matrices[..., 3]
        )
        records["axes"] = -np.swapaxes(matrices, 1, 2)[:, :3]
        records["at_camera"][:, :3] = cameras
        records["at_camera"][:, 3] = cameras[:, 2] + k * _excess(cameras, k)
        half_sides = stretched(self._sides / 2, k)
        records["size"][:, :3] = half_sides / np.sqrt(1 + (k * half_sides) ** 2)
        records["size"][:, 3] = stretched(self._radii, k)

        bounds, centres = self._bounds[: self._spheres], matrices[: self._spheres, :3, 3]
        bounds[:, 0, :3], bounds[:, 0, 3] = centres, _excess(centres, k)
        bounds[:, 1, 0] = 1.001 * records["size"][: self._spheres, 3] ** 2

        if self._lights:
            self._lamps["point"][-len(self._lights) :] = (
                lifted(points_at(self._light_positions, k), k) @ to_camera.T
            )
            self._buffers["lamps"].write(self._lamps)
        self._buffers["bodies"].write(records)
        self._buffers["bounds"].write(self._bounds)
        return self._fixed | self._buffers

    def motions(self, k: float, time: float, earlier: float) -> Array:
        """Each takes a body from where it is to where it was. There are none if none has moved."""
        if time == earlier or not self.is_moving:
            return np.empty((0, 4, 4))
        return self._placements(k, earlier).matrix() @ self._placements(k, time).inverse_matrix()

    def beads(self, k: float, time: float) -> Array:
        return inset.beads_of(self.world.bodies, self._placements(k, time))


def _radius_of(body: Body) -> float:
    """For what has none, a length by which its rounding can be judged."""
    if body.kind == "box":
        return max(body.size) / 2
    return body.radius if body.kind in ("sphere", "tube") else 1.0


def _excess(points: Array, k: float) -> Array:
    return np.asarray((points * points).sum(axis=-1) / (1 + w_of(points, k)[..., 0]))

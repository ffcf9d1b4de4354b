"""The matter as volumes of density, and the sunlight that comes through it."""

import math
from typing import Any

import numpy as np

from engine.device import Array, Device, Image
from engine.shader import Shader
from scenes.mpm.matter import Material
from scenes.mpm.solver import Solver

_SIDES = 8, 256  # in voxels
_MOST_VOXELS_A_PARTICLE = 100  # or a small, dense body would cost as much as a full box
_SLICES_ACROSS = 16  # as in mpm/look/volume.glsl
_PHOTONS_PER_VOXEL = 3  # along a side
_NEIGHBOURS = 32
_MOST_SAMPLED = 20_000
_MOST_PROBES = 200


def measure_spacing(position: Array) -> float:
    """The side of the cube that each particle fills, judged by how near its neighbours are."""
    count, random = len(position), np.random.default_rng(0)
    if count <= _NEIGHBOURS:
        return 1.0
    sample = position[random.choice(count, min(count, _MOST_SAMPLED), replace=False)]
    squares = sum((axis[:_MOST_PROBES, None] - axis) ** 2 for axis in sample.T.astype(np.float32))
    nearest = np.partition(squares, _NEIGHBOURS, axis=1)[:, : _NEIGHBOURS + 1]
    # The ball out to the n-th neighbour holds n. Using every n evens out the shells of a lattice.
    volumes = 4 / 3 * math.pi * (nearest**1.5).sum(axis=1) / sum(range(_NEIGHBOURS + 1))
    # Below the median, since those at a surface must reach further.
    return float(np.cbrt(np.quantile(volumes, 0.3) * len(sample) / count))


class Volumes:
    def __init__(self, device: Device, solver: Solver, room: float, spacing: float) -> None:
        materials = solver.materials
        affordable = max(_MOST_VOXELS_A_PARTICLE * solver.count, 64**3)
        most = int(np.cbrt(min(affordable, device.max_buffer_bytes / (4 * len(materials)))))
        self._side = side = max(min(round(room / spacing), most, _SIDES[1]) // 2 * 2, _SIDES[0])
        self._caustics_side = _PHOTONS_PER_VOXEL * side

        def volume(voxels: int) -> Image:
            rows = -(-voxels // _SLICES_ACROSS)
            return device.image((_SLICES_ACROSS * voxels, rows * voxels), "rgba16f")

        self._deposits = {
            "deposits": device.buffer(4 * len(materials) * side**3),
            "deposit_planes": tuple(
                materials.index(each) if each in materials else -1 for each in Material
            ),
            "particle_volume": (spacing * side / room) ** 3,
        }
        self._narrow, self._field = volume(side), volume(side)
        self._broad, self._shadows = volume(side // 2), volume(side // 2)
        self._photons = device.buffer(12 * self._caustics_side**2)
        self._landed, self._caustics = (
            device.image((self._caustics_side,) * 2, "rgba16f") for _ in range(2)
        )

    def build(self, shader: Shader, particles: dict[str, Any], **studio: Any) -> dict[str, Any]:
        """Gives the resources of mpm/look/volume.glsl and sunlight.glsl, and `studio` too."""
        resources = {
            **studio,
            "voxels": self._side,
            "broad": self._broad,
            "field": self._field,
            "shadows": self._shadows,
            "caustics": self._caustics,
            "caustics_side": self._caustics_side,
        }
        self._shape(shader, {**resources, **particles, **self._deposits})
        self._light(shader, {**resources, "photons": self._photons})
        return resources

    def _shape(self, shader: Shader, shared: dict[str, Any]) -> None:
        def run(kernel: str, source: Image, result: Image, **more: Any) -> None:
            threads = (result.size[0] // _SLICES_ACROSS,) * 3
            getattr(shader, kernel)(threads, volume_in=source, volume_out=result, **shared | more)

        # The passes go to and fro, through volumes whose own contents come later.
        field, narrow, broad, spare = self._field, self._narrow, self._broad, self._shadows
        shader.deposit((shared["particle_count"],), **shared)
        shader.collect_deposits((self._side,) * 3, volume_out=field, **shared)
        run("halve_density", field, broad)
        run("blur_density", broad, spare, blur_axis=(1, 0, 0))
        run("blur_density", spare, broad, blur_axis=(0, 1, 0))
        run("blur_density", broad, spare, blur_axis=(0, 0, 1))
        run("smooth_broad", spare, broad, broad=spare)
        run("narrow_density", field, narrow)
        run("shape_field", narrow, field)

    def _light(self, shader: Shader, shared: dict[str, Any]) -> None:
        patch = self._caustics.size
        shader.cast_shadows((self._side // 2,) * 2, shadows_out=self._shadows, **shared)
        shader.shoot_photons(patch, **shared)
        shader.collect_photons(patch, caustics_out=self._landed, **shared)
        shader.soften_caustics(patch, landed=self._landed, caustics_out=self._caustics, **shared)

"""Lists a model's lamps for pathtracer/lamps.glsl, each with a chance that follows its power."""

import math
from typing import Any

import numpy as np

from engine.device import Array, Device
from engine.formats.models.model import Light, Material, Mesh
from engine.formats.pictures import srgb_to_linear
from engine.tracing.alias import ALIAS_SLOT, alias_tables
from scenes.pathtracer.extent import Extent, Survey
from scenes.pathtracer.geometry import Geometry

_IS_PUNCTUAL = 1 << 31
_LAMP = np.dtype([*ALIAS_SLOT, ("subject", np.uint32)])
_PUNCTUAL = np.dtype(
    [
        *((name, np.float32, 4) for name in ("position", "direction", "intensity")),
        *((name, np.float32) for name in ("cone_scale", "cone_offset", "inverse_reach", "chance")),
    ]
)
_EVEN_SHARE = 0.25
_PROBES = 4  # along each edge of a triangle, to see how much of its map glows


class Lamps:
    """A shape that is left out still glows; paths find it by scattering alone."""

    def __init__(self, geometry: Geometry, survey: Survey) -> None:
        extent, core = survey.whole, survey.core
        radiances = np.zeros(len(geometry.shapes))
        for mesh, numbers in geometry.meshes():
            if radiance := _radiance_of(mesh.material):
                radiances[numbers] = radiance * _glowing_share(mesh)
        radiances[geometry.triangles :] = [
            _radiance_of(each.material) for each in geometry.model.spheres
        ]
        shape_powers = math.pi * radiances * geometry.areas
        self._shapes = np.flatnonzero(shape_powers)

        lights = [light for light in geometry.model.lights if max(light.intensity) > 0]
        self.punctuals = np.zeros(len(lights), _PUNCTUAL)
        for light, record in zip(lights, self.punctuals, strict=True):
            _fill_punctual(record, light, extent)
        light_powers = np.array([_power_of(each, core) * extent.scale**2 for each in lights])
        shape_powers = shape_powers[self._shapes]
        total = float(shape_powers.sum() + light_powers.sum())
        self.radiance = total / (2 * math.pi * core.radius * extent.scale) ** 2

        # Power says little of what is near the camera, so every light has a share of its own too.
        even = np.append(shape_powers / (shape_powers.sum() or 1), np.ones(len(lights)))
        by_power = np.append(shape_powers, light_powers) / (total or 1)
        self._chances = (1 - _EVEN_SHARE) * by_power + _EVEN_SHARE * even / (even.sum() or 1)
        geometry.shapes[self._shapes, 2, 3] = self._chances[: len(self._shapes)]
        self.punctuals["chance"] = self._chances[len(self._shapes) :]

    def upload(self, device: Device, order: Array) -> dict[str, Any]:
        """`order` is the number of the shape at each place in the tree."""
        lamps = np.zeros(len(self._chances), _LAMP)
        if len(lamps):
            places = np.zeros(order.max(initial=0) + 1, np.uint32)
            places[order] = np.arange(len(order))
            punctuals = _IS_PUNCTUAL + np.arange(len(self.punctuals))
            lamps["subject"] = np.append(places[self._shapes], punctuals)
            (lamps["own_share"],), (lamps["other"],) = alias_tables(self._chances[None])
        return {
            "lamps": device.buffer_of(lamps),
            "punctuals": device.buffer_of(self.punctuals),
            "lamp_count": len(lamps),
        }


def _radiance_of(material: Material) -> float:
    return 0.0 if material.is_unlit else sum(material.emission) / 3


def _glowing_share(mesh: Mesh) -> Array | float:
    """Of each triangle. A rough figure costs only noise, so every map is taken to repeat."""
    texture = mesh.material.emission_map
    if texture is None or texture.uv_set >= len(mesh.uvs):
        return 1.0
    transform = np.array(texture.transform)
    corners = (mesh.uvs[texture.uv_set] @ transform[:, :2].T + transform[:, 2])[mesh.faces]
    height, width = texture.texels.shape[:2]
    light_of = srgb_to_linear(np.arange(256) / 255)
    probes = [(i, j, _PROBES - 1 - i - j) for i in range(_PROBES) for j in range(_PROBES - i)]
    share = np.zeros(len(corners))
    for probe in probes:
        u, v = np.einsum("k,nkc->cn", (np.array(probe) + 1 / 3) / _PROBES, corners) % 1
        texels = texture.texels[(v * height).astype(int) % height, (u * width).astype(int) % width]
        share += light_of[texels[:, :3]].mean(axis=1)
    return share / len(probes)


def _fill_punctual(record: Any, light: Light, extent: Extent) -> None:
    is_placed = light.kind != "directional"
    record["position"] = *extent.to_shader(np.array(light.position)), is_placed
    record["direction"][:3] = light.direction
    record["intensity"][:3] = np.array(light.intensity) * (extent.scale**2 if is_placed else 1)
    record["inverse_reach"] = 1 / (light.reach * extent.scale) if light.reach else 0
    record["cone_offset"] = 1
    if light.kind == "spot":
        inner, outer = np.cos(np.radians(light.cone))
        record["cone_scale"] = 1 / max(inner - outer, 1e-3)
        record["cone_offset"] = -outer * record["cone_scale"]


def _power_of(light: Light, extent: Extent) -> float:
    """What may reach the model, which from afar is only what its outline catches."""
    outline = math.pi * extent.radius**2
    spread = outline
    if light.kind != "directional":
        cone = math.radians(max(light.cone[1], 0.1)) if light.kind == "spot" else math.pi
        away = math.dist(light.position, extent.middle)
        is_outside = away > extent.radius
        spread = min(
            2 * math.pi * (1 - math.cos(cone)), outline / away**2 if is_outside else math.inf
        )
    return sum(light.intensity) / 3 * spread

"""How brightly each body shines. See shaders/nbody/light.glsl."""

from typing import Any

import numpy as np

from engine.device import Array, Device
from engine.shader import Shader
from scenes.nbody.bodies import Bodies, Population

# Each population's whole flux, in squares of the system's size.
_FLUXES = {
    Population.STAR: 1.5,
    Population.BULGE: 0.5,
    Population.DISC: 1.1,
    Population.YOUNG: 1.35,
    Population.HALO: 0.25,
}


def _shares(bodies: Bodies) -> Array:
    """Heavier bodies are brighter, but only so much that a planet still shows beside its sun."""
    mean = bodies.mass.mean()
    weights = np.clip(np.cbrt(bodies.mass / mean), 0.3, 30) if mean else np.ones(len(bodies))
    sums = np.bincount(bodies.population, weights, len(Population))
    fluxes = np.array([_FLUXES[population] for population in Population])
    return np.asarray(weights * fluxes[bodies.population] / sums[bodies.population])


class Light:
    def __init__(self, device: Device, bodies: Bodies, size: float) -> None:
        """`size` is in the GPU's units."""
        young = int(np.count_nonzero(bodies.population == Population.YOUNG))
        self._slots = 1 << min(max((8 * young).bit_length(), 14), 23) if young else 0
        traits = np.column_stack([bodies.population, _shares(bodies)]).astype(np.float32)
        self._resources = {
            "traits": device.buffer_of(traits),
            "spacing": min(0.47 * len(bodies) ** -0.35, 0.03),
            "crowds": device.scratch(4 * max(self._slots, 1)),
            "crowd_slots": self._slots,
            "crowd_cell": size * 1.5 * max(young, 1) ** -0.25,
        }

    def shine(self, shader: Shader, given: dict[str, Any]) -> dict[str, Any]:
        """Splats every body. Gives the resources that it used, for the trails."""
        resources = given | self._resources
        if self._slots:
            shader.clear_crowds((self._slots,), **resources)
            shader.count_crowds((given["count"],), **resources)
        shader.shine((given["count"],), **resources)
        return resources

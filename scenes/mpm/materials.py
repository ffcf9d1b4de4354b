"""The materials' constants, and the time step that they allow."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from scenes.mpm.matter import Material

if TYPE_CHECKING:
    from scenes.mpm.params import Params

DENSITIES = 1.0, 1.05, 0.4, 1.8  # by material, as is the next
_POISSON_RATIOS = 0.0, 0.3, 0.2, 0.3
VOLUME_LIMITS = 0.1, 4.0
JELLY_LIMITS = 0.3, 2.0
SNOW_LIMITS = 1 - 0.025, 1 + 0.0075
MOST_HARDENING = 8.0
# How much stiffer than at rest each can become: jelly as it stretches, and snow as it is packed.
_STIFFENING = 1.0, 6.0, MOST_HARDENING, 1.0

# Cells that sound may cross in a step: by default, and at most.
_USUAL_COURANT = 0.3
_LARGEST_COURANT = 0.4
# The matter itself moves too, so however soft it is, steps are no longer than for this sound.
_SLOWEST_SOUND = 20.0
_LONGEST_USUAL_STEP = 64 * 8e-5  # on a grid of one cell


def lame_parameters(params: "Params", material: Material) -> tuple[float, float]:
    """mu and lambda."""
    if material is Material.WATER:
        return 0.0, params.stiffness
    young, ratio = getattr(params, f"{material.name.lower()}_stiffness"), _POISSON_RATIOS[material]
    return young / (2 * (1 + ratio)), young * ratio / ((1 + ratio) * (1 - 2 * ratio))


def sand_friction(params: "Params") -> float:
    sine = math.sin(math.radians(params.sand_angle))
    return math.sqrt(2 / 3) * 2 * sine / (3 - sine)


def _speed_of_sound(params: "Params", material: Material) -> float:
    mu, lambda_ = lame_parameters(params, material)
    return math.sqrt(_STIFFENING[material] * (lambda_ + 2 * mu) / DENSITIES[material])


def time_step(params: "Params", present: Iterable[Material]) -> tuple[float, int]:
    """The time in a step, and the parts that it must be taken in."""
    sound = max(_SLOWEST_SOUND, *(_speed_of_sound(params, material) for material in present))
    step = params.dt or min(_LONGEST_USUAL_STEP, _USUAL_COURANT / sound) / params.grid
    return step, math.ceil(round(step * sound * params.grid / _LARGEST_COURANT, 9)) or 1


def uniforms(params: "Params") -> dict[str, Any]:
    """Those of mpm/materials.glsl."""
    shear, bulk = zip(*(lame_parameters(params, material) for material in Material), strict=True)
    return {
        "densities": DENSITIES,
        "shear_moduli": shear,
        "bulk_moduli": bulk,
        "volume_limits": VOLUME_LIMITS,
        "jelly_limits": JELLY_LIMITS,
        "snow_limits": SNOW_LIMITS,
        "most_hardening": MOST_HARDENING,
        "sand_friction": sand_friction(params),
    }

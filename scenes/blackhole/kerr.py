"""Radii of the Kerr metric, in units of its mass (Bardeen, Press and Teukolsky 1972)."""

import math


def horizon(spin: float) -> float:
    return 1 + math.sqrt(1 - spin**2)


def innermost_light_orbit(spin: float) -> float:
    return 2 * (1 + math.cos(2 / 3 * math.acos(-abs(spin))))


def innermost_stable_orbit(spin: float) -> float:
    """A negative spin is against the orbit."""
    z1 = 1 + math.cbrt(1 - spin**2) * (math.cbrt(1 + spin) + math.cbrt(1 - spin))
    z2 = math.sqrt(3 * spin**2 + z1**2)
    return 3 + z2 - math.copysign(math.sqrt(max(3 - z1, 0) * (3 + z1 + 2 * z2)), spin)

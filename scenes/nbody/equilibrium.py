"""Speeds that hold spheres and discs in equilibrium under the softened force, with G = 1.

The formulas are in Binney and Tremaine's Galactic Dynamics.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from engine.device import Array

RADII = np.geomspace(4e-3, 400, 360)  # on which spherical profiles are tabulated
_EDGES = np.sqrt(RADII[1] / RADII[0]) ** -1 * np.append(RADII, RADII[-1] * RADII[1] / RADII[0])


def _midpoints(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def _radii(shells: Array, quantiles: Array) -> Array:
    """Within which these shares of the mass lie."""
    return np.asarray(np.interp(quantiles, np.append(0, np.cumsum(shells)) / shells.sum(), _EDGES))


def directions(random: np.random.Generator, count: int) -> Array:
    vectors = random.standard_normal((count, 3))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def depth_of_shells(masses: Array, softening: float) -> Array:
    """Minus the potential at RADII, of shells at RADII."""
    r, shell = RADII[:, None], RADII
    return np.asarray(
        2 / (np.hypot(r + shell, softening) + np.hypot(r - shell, softening)) @ masses
    )


@dataclass(frozen=True)
class Sphere:
    """Plummer's density, tapered beyond `reach`."""

    mass: float
    radius: float
    reach: float

    def density(self) -> Array:
        """At RADII, and in proportion only."""
        return (1 + (RADII / self.radius) ** 2) ** -2.5 / (1 + (RADII / self.reach) ** 4) ** 2

    def shells(self) -> Array:
        masses = self.density() * RADII**3
        return np.asarray(self.mass * masses / masses.sum())

    def sample(self, random: np.random.Generator, count: int, depth: Array) -> tuple[Array, Array]:
        """Positions, and velocities by Eddington's formula, in a well of this depth at RADII."""
        radius = _radii(self.shells(), random.random(count))

        # f(E) ∝ ∫ (d²density/dΨ²) / √(E - Ψ) dΨ, where Ψ is the depth and E = Ψ - v²/2.
        slope = np.diff(self.density()) / np.minimum(np.diff(depth), -1e-14 * depth[0])
        middles = (depth[1:] + depth[:-1]) / 2
        bend = np.diff(slope) / np.minimum(np.diff(middles), -1e-14 * depth[0])
        roots = np.sqrt(np.maximum(middles[:, None] - middles, 0))
        occupancy = np.maximum(np.diff(roots, axis=1) @ bend, 0)

        # A table of each shell's speeds, as fractions of its escape speed, laid end to end.
        fractions = _midpoints(256)
        energy = depth[:, None] * (1 - fractions**2)
        odds = np.interp(energy, middles[::-1], occupancy[::-1]) * fractions**2 + 1e-200
        below = np.cumsum(odds / odds.sum(axis=1, keepdims=True))
        shell = np.searchsorted(_EDGES[1:-1], radius)
        entry = np.searchsorted(below, shell + random.random(count)) % len(fractions)
        speed = (entry + random.random(count)) / len(fractions)
        speed *= np.sqrt(2 * np.interp(radius, RADII, depth))
        return (
            radius[:, None] * directions(random, count),
            speed[:, None] * directions(random, count),
        )


@dataclass(frozen=True)
class Disc:
    """In the xz-plane, with density ∝ exp(-R/radius)·sech²(y/height), less a central hole."""

    mass: float
    radius: float
    height: float
    toomre_q: float  # of all the discs together, were they as warm as this one
    hole: float = 0.0

    def _profile(self, radius: Array) -> Array:
        hollow = radius**2 / (radius**2 + self.hole**2)
        return np.asarray(np.exp(-radius / self.radius - (radius / 5.5) ** 6) * hollow)

    def shells(self) -> Array:
        """Its mass at RADII."""
        masses = self._profile(RADII) * RADII**2
        return np.asarray(self.mass * masses / masses.sum())

    def surface_density(self, radius: Array) -> Array:
        total = 2 * np.pi * (self._profile(RADII) * RADII) @ np.diff(_EDGES)
        return np.asarray(self.mass * self._profile(radius) / total)

    def heights(self, quantiles: Array) -> Array:
        return np.asarray(self.height * np.arctanh(0.9999 * (2 * quantiles - 1)))

    def depth(self, radius: Array, height: Array, softening: float) -> Array:
        """Minus the potential. A ring's is its mass over an arithmetic-geometric mean (Gauss)."""
        rings = 7 * _midpoints(96) ** 2
        masses = self.surface_density(rings) * rings**1.5
        layers = self.heights(_midpoints(8))[:, None]
        blur = np.maximum(softening, 0.3 * np.gradient(rings))  # or single rings would be felt
        above = (height[..., None, None] - layers) ** 2 + blur**2
        far, near = (np.sqrt((radius[..., None, None] + s * rings) ** 2 + above) for s in (1, -1))
        for _ in range(3):
            far, near = (far + near) / 2, np.sqrt(far * near)
        return np.asarray((2 / (far + near)).mean(axis=-2) @ masses * self.mass / masses.sum())

    def sample(self, random: np.random.Generator, count: int, well: "Well") -> tuple[Array, Array]:
        """Radius, height and angle; and the velocities along those, by Jeans's equations."""
        grid = np.geomspace(0.02, 8, 32)

        def log_slope(values: Array) -> Array:
            return np.asarray(np.gradient(np.log(values + 1e-100), np.log(grid)))

        # These are squared speeds, as are `radial` and `lag`.
        circular, vertical = well.virials(grid[:, None], self.heights(0.5 + _midpoints(4) / 2))
        flattening = np.clip(0.5 + log_slope(circular) / 4, 0.25, 1)  # κ²/4Ω²
        epicyclic = 4 * flattening * circular / grid**2
        surface = sum(disc.surface_density(grid) for disc in well.discs)
        radial = np.minimum((3.36 * self.toomre_q * surface) ** 2 / epicyclic, 0.2 * circular)
        lag = radial * (flattening - 1 - log_slope(self._profile(grid) * radial))

        radius = _radii(self.shells(), random.random(count))
        place = radius, self.heights(random.random(count)), random.uniform(0, 2 * np.pi, count)
        spreads = [np.interp(radius, grid, v) for v in (radial, vertical, radial * flattening)]
        velocity = np.sqrt(spreads) * random.standard_normal((3, count))
        velocity[2] += np.sqrt(np.interp(radius, grid, np.maximum(circular - lag, 0)))
        return np.array(place), velocity


@dataclass(frozen=True)
class Well:
    """The potential of a galaxy."""

    spheres: Collection[Sphere]
    discs: Collection[Disc]
    softening: float

    def round_depth(self, parts: Iterable[Sphere | Disc]) -> Array:
        """At RADII, as a mean over all directions."""
        return depth_of_shells(np.sum([part.shells() for part in parts], axis=0), self.softening)

    def virials(self, radius: Array, height: Array) -> tuple[Array, Array]:
        """R·∂Φ/∂R and y·∂Φ/∂y, as means over the last axis."""
        of_spheres = self.round_depth(self.spheres)

        def depth(wider: float, higher: float) -> Array:
            r, y = radius * wider, height * higher
            of_discs = sum(disc.depth(r, y, self.softening) for disc in self.discs)
            return np.asarray(np.interp(np.hypot(r, y), RADII, of_spheres) + of_discs)

        def virial(wider: float, higher: float) -> Array:
            fall = (depth(1 / wider, 1 / higher) - depth(wider, higher)).mean(axis=-1)
            return np.asarray(np.maximum(fall / (2 * np.log(wider * higher)), 1e-20))

        return virial(1.05, 1), virial(1, 1.2)

    def anisotropy(self, position: Array) -> Array:
        """Factors for a sphere's velocities. The discs would flatten it, were they isotropic."""
        grid, sines = np.geomspace(0.05, 30, 16), _midpoints(6)
        across, up = self.virials(np.outer(grid, np.sqrt(1 - sines**2)), np.outer(grid, sines))
        share = np.interp(np.linalg.norm(position, axis=1), grid, up / (across + up))
        return np.asarray(np.sqrt(1.5 * np.column_stack([1 - share, 2 * share, 1 - share])))

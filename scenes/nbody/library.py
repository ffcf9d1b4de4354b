"""The systems that the presets start from. Each is built with G = 1."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from pyglm import glm

from engine.device import Array
from engine.params import Settings
from scenes.nbody.bodies import Bodies, Population
from scenes.nbody.equilibrium import Disc, Sphere, Well, depth_of_shells
from scenes.nbody.survey import rounded

Random = np.random.Generator

SPHERES = {
    Population.BULGE: Sphere(mass=0.3, radius=0.3, reach=2.5),
    Population.HALO: Sphere(mass=7.0, radius=4.0, reach=12.0),
}
DISCS = {
    Population.DISC: Disc(mass=0.8, radius=1.1, height=0.1, toomre_q=1.25),
    Population.YOUNG: Disc(mass=0.2, radius=1.9, height=0.04, toomre_q=0.5, hole=0.9),
}
_SHARES = {Population.BULGE: 0.08, Population.HALO: 0.28, Population.YOUNG: 0.32}  # of the count
_RIPPLING = {Population.DISC: 0.45, Population.YOUNG: 1.0}
# Each ripple's arms, its relative change in density, and the cotangent of its pitch.
_RIPPLES = (2, 0.5, 2.8), (3, 0.2, 2.0), (5, 0.2, 2.4), (8, 0.25, 1.4), (13, 0.25, 0.9)


def _alike(position: Array, velocity: Array, mass: float, population: Population) -> Bodies:
    count = len(position)
    masses = np.full(count, mass / max(count, 1))
    return Bodies(position, velocity, masses, np.full(count, population, np.uint8))


def _at_rest(bodies: Bodies) -> Bodies:
    drift = bodies.mass @ bodies.velocity / max(bodies.mass.sum(), 1e-30)
    return replace(bodies, velocity=bodies.velocity - drift)


def plummer(random: Random, count: int, softening: float) -> Bodies:
    sphere = Sphere(mass=1.0, radius=1.0, reach=60.0)
    depth = depth_of_shells(sphere.shells(), softening)
    return _at_rest(_alike(*sphere.sample(random, count, depth), sphere.mass, Population.STAR))


def galaxy(random: Random, count: int, softening: float) -> Bodies:
    counts = {population: int(share * count) for population, share in _SHARES.items()}
    counts[Population.DISC] = count - sum(counts.values())
    well = Well(SPHERES.values(), DISCS.values(), softening)
    parts = []
    for population, disc in DISCS.items():
        (radius, height, angle), (out, up, along) = disc.sample(random, counts[population], well)
        # Trailing ripples, which move no mass in or out, are seeds for two arms and their spurs.
        for arms, strength, winding in _RIPPLES:
            phase = arms * (angle + winding * np.log(radius + 0.3))
            angle -= _RIPPLING[population] * strength / arms * np.sin(phase)
        cos, sin = np.cos(angle), np.sin(angle)
        position = np.column_stack([radius * cos, height, -radius * sin])
        velocity = np.column_stack([out * cos - along * sin, up, -out * sin - along * cos])
        parts.append(_alike(position, velocity, disc.mass, population))
    depth = well.round_depth([*well.spheres, *well.discs])
    for population, sphere in SPHERES.items():
        position, velocity = sphere.sample(random, counts[population], depth)
        velocity *= well.anisotropy(position)
        parts.append(_alike(position, velocity, sphere.mass, population))
    return _at_rest(Bodies.joined(*parts))


def collision(random: Random, count: int, softening: float) -> Bodies:
    """Two galaxies that turn the way that they orbit, which draws the longest tails."""
    apart, closest = 16.0, 4.0  # now, and on the parabola that two points would follow
    mass = 2 * sum(part.mass for parts in (SPHERES, DISCS) for part in parts.values())
    across = np.sqrt(2 * mass * closest) / apart
    approach = np.array([-np.sqrt(2 * mass / apart - across**2), 0, -across]) * 0.9
    parts = []
    for side, share, tilt in ((1, count - count // 2, 0.25), (-1, count // 2, -0.7)):
        one = galaxy(random, share, softening)
        turn = np.array(glm.rotate(tilt, glm.vec3(1, 0, 0.4 * side)))[:3, :3]
        position = one.position @ turn + (side * apart / 2, 0, 0)
        parts.append(
            replace(one, position=position, velocity=one.velocity @ turn + side * approach / 2)
        )
    return _at_rest(Bodies.joined(*parts))


def figure_eight(random: Random, count: int, softening: float) -> Bodies:
    """Moore's orbit, with Simó's initial values. Its period is 6.3259."""
    position = np.outer((1, -1, 0), (0.97000436, -0.24308753, 0))
    velocity = np.outer((-0.5, -0.5, 1), (-0.93240737, -0.86473146, 0))
    return _alike(position, velocity, 3.0, Population.STAR)


@dataclass(frozen=True)
class Recipe:
    build: Callable[[Random, int, float], Bodies]
    eye: tuple[float, float, float]
    softening: float  # for 262,144 bodies; fewer need more
    dt: float
    showcase_steps: int
    trail: int = 0
    size: float = 0.0  # to draw it by, if its bodies' median distance would mislead

    def physics(self, count: int, gravity: float) -> Settings:
        softening = self.softening * (262_144 / max(count, 1000)) ** 0.25
        dt = rounded(self.dt / (gravity or 1) ** 0.5)
        return {"gravity": 1.0, "softening": round(softening, 3), "dt": dt, "trail": self.trail}


RECIPES: Mapping[str, Recipe] = {
    "galaxy": Recipe(galaxy, (0, 10.8, 8.2), 0.03, 0.02, 400),
    "collision": Recipe(collision, (0, 27, 17), 0.04, 0.04, 600, size=3.4),
    "plummer": Recipe(plummer, (0, 2, 7), 0.015, 0.02, 50),
    "figure-eight": Recipe(figure_eight, (0, 0, 2.6), 0.0, 0.004, 1700, trail=700),
}

"""The built-in scenes. Each is made from a seed, with the settings that show it best."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from engine.formats.models.model import BLACK, WHITE, Material, Texture, Vector
from engine.formats.models.world import Body, World
from engine.params import Settings
from scenes.hyperbolic import planets
from scenes.hyperbolic.honeycomb import Lattice
from scenes.hyperbolic.isometry import boosts, lifted, points_at, positions_of

Built = tuple[World | Lattice, Settings]

_PAINTS = (0.8, 0.1, 0.07), (0.9, 0.5, 0.04), (0.05, 0.42, 0.45), (0.08, 0.2, 0.7), (0.3, 0.58, 0.1)
_GOLD = Material((1.0, 0.72, 0.3), metallic=1.0, roughness=0.3)
_MIRROR = Material((0.92, 0.93, 0.95), metallic=1.0, roughness=0.0)
_GLASS = Material(WHITE, roughness=0.0, specular=1.0, transmission=1.0, is_solid=True)
_RADIUS = 0.13


def _plastic(colour: Vector, roughness: float = 0.15) -> Material:
    return Material(colour, specular=1.0, roughness=roughness)


def _on_floor(bearing: float, away: float, height: float) -> Vector:
    """The position so high above the point of the plane y = 0 that is so far out."""
    foot = points_at([away * math.sin(bearing), 0, -away * math.cos(bearing)], 1.0)
    x, y, z = positions_of(
        (boosts(foot, 1.0) @ lifted(points_at([0, height, 0], 1.0), 1.0))[:3], 1.0
    ).tolist()
    return x, y, z


def spheres(seed: int) -> Built:
    """Thirty of one size, so that the far ones show how fast things shrink."""
    random = np.random.default_rng(seed)
    materials = [
        *map(_plastic, _PAINTS),
        *map(Material, _PAINTS[:3]),
        _GOLD,
        _MIRROR,
        _GLASS,
        replace(_GOLD, colour=(0.95, 0.55, 0.4), roughness=0.18),
        replace(_GLASS, absorption=(4.0, 0.8, 1.6)),
        replace(_GLASS, colour=(1.0, 0.45, 0.1)),
    ]
    chosen = [_MIRROR, _GLASS, materials[0], _GOLD, materials[3], materials[12]]
    chosen += [materials[number % len(materials)] for number in random.permutation(23)]
    rings = (0.46, 6, 0.5), (0.92, 10, 0.3), (1.45, 13, 0.1)
    spots = [
        (turn + 2 * math.pi * each / count, away)
        for away, count, turn in rings
        for each in range(count)
    ]
    bodies = [
        Body(
            "sphere",
            replace(_plastic(WHITE, 0.3), colour_map=planets.earth()),
            (0, _RADIUS, 0),
            radius=_RADIUS,
        )
    ]
    bodies += [
        Body("sphere", material, _on_floor(*spot, _RADIUS + 1e-3), radius=_RADIUS)
        for material, spot in zip(chosen, spots, strict=True)
    ]
    bodies.append(Body("plane", Material((0.4, 0.39, 0.37)), rotation=(-90, 0, 0), is_tiled=True))
    return World(bodies, environment="hazy"), {
        "position": (0, 0.62, 0.42),
        "angles": (0, -58, 0),
        "fov": 74,
    }


def _planet(texture: Texture, away: float, bearing: float, radius: float, tilt: float = 15) -> Body:
    """Gravity falls as 1 / sinh^2, which makes Kepler's law rate^2 sinh^3 cosh = constant."""
    position = away * math.sin(math.radians(bearing)), 0, away * math.cos(math.radians(bearing))
    orbit = 5 / math.sqrt(math.sinh(away) ** 3 * math.cosh(away))
    return Body(
        "sphere",
        Material(WHITE, colour_map=texture),
        position,
        (0, 0, tilt),
        radius,
        orbit=orbit,
        spin=14,
    )


def solar_system(seed: int) -> Built:
    saturn = _planet(planets.banded(2, 0xB99A66, 0xDCC493, 0xF2E6C4), 1.0, -118, 0.15, tilt=0)
    ring = Material(WHITE, colour_map=planets.rings(), alpha_mode="mask")
    bodies = [
        _planet(planets.earth(), 0.6, 72, 0.1, tilt=23),
        Body(
            "sphere",
            Material(BLACK, emission=(70, 76, 88), emission_map=planets.sun()),
            radius=0.13,
            spin=3,
        ),
        _planet(planets.rocky(6, 0x5A524C, 0xB5ACA0), 0.3, -20, 0.025),
        _planet(planets.banded(7, 0xC89A55, 0xE6C88A, 0xF6E8C2), 0.44, -68, 0.055),
        _planet(planets.rocky(8, 0x6E3420, 0xD9824A, ice=0.85), 0.8, 165, 0.08),
        _planet(planets.banded(9, 0x96582F, 0xD5AC80, 0xF4EADA), 1.25, 128, 0.26, tilt=3),
        saturn,
        replace(
            saturn, kind="box", material=ring, rotation=(-52, 35, 0), size=(0.66, 0.66, 0), spin=0
        ),
        _planet(planets.banded(10, 0x86C6D2, 0x9FD9E0, 0xBDEBEE), 1.7, -152, 0.2, tilt=80),
        _planet(planets.banded(11, 0x2746B4, 0x3C66D6, 0x6C94EC), 2.0, 172, 0.2),
    ]
    return World(bodies, environment="stars"), {
        "position": (0, 0.5, 0.7),
        "angles": (0, -37, 0),
        "fov": 58,
    }


def _lamp(radiance: Vector) -> Material:
    return Material(BLACK, emission=radiance)


def cubes(seed: int) -> Built:
    """Five meet at each edge."""
    materials = (
        _plastic((0.7, 0.66, 0.58), 0.3),
        _plastic((0.7, 0.04, 0.02)),
        _lamp((7.5, 6.6, 5.4)),
    )
    view: Settings = {
        "position": (0.1, 0.07, 0.3),
        "angles": (-7, 5, 0),
        "fov": 85,
        "visibility": 1.6,
    }
    return Lattice((4, 3, 5), (0.045, 0.19, 0.24), materials, haze=(0.0, 0.018, 0.04)), view


def dodecahedra(seed: int) -> Built:
    """Four meet at each edge, so all their angles are square."""
    materials = replace(_GOLD, roughness=0.4), _plastic((0.02, 0.36, 0.42)), _lamp((5.0, 4.6, 4.2))
    view: Settings = {
        "position": (0.12, 0.08, 0.4),
        "angles": (-6, 4, 0),
        "fov": 80,
        "visibility": 2,
    }
    return Lattice((5, 3, 4), (0.05, 0.15, 0.3), materials, haze=(0.008, 0.006, 0.035)), view


BUILDERS: Mapping[str, Callable[[int], Built]] = {
    "spheres": spheres,
    "solar-system": solar_system,
    "cubes": cubes,
    "dodecahedra": dodecahedra,
}

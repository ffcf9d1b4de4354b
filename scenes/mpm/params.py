"""The MPM demo's parameters."""

from engine.params import Cost, pace, param
from engine.particles.scene import MOST_PARTICLES
from scenes.mpm.layouts import LAYOUTS
from scenes.mpm.look import LookParams


class Params(LookParams):
    steps_per_frame: float = pace(40, software_default=6)

    gravity: float = param(9.8, "Its strength", group="Forces", limits=(0, 50), unit="m/s²")
    tilt: tuple[float, ...] = param(
        (0.0, 0.0), "Degrees that gravity leans from straight down, towards x and towards z",
        group="Forces", limits=(-180, 180),
    )  # fmt: skip
    friction: float = param(
        0.0, "Coulomb's coefficient, at the walls and the obstacle",
        group="Forces", limits=(0, 2), automatic=True,
    )  # fmt: skip
    obstacle_radius: float = param(
        0.0, "Of a solid ball; 0 is none", group="Forces", limits=(0, 0.3), unit="m"
    )
    obstacle: tuple[float, ...] = param(
        (0.65, 0.1, 0.5), "Where the ball's centre is", group="Forces", limits=(0, 1)
    )

    stiffness: float = param(
        400.0, "Water's bulk modulus, E", group="Materials", limits=(50, 40_000), logarithmic=True
    )
    cohesion: float = param(
        0.005, "How far water swells before it comes apart. At 1 it holds together like syrup",
        group="Materials", limits=(0, 1), logarithmic=True,
    )  # fmt: skip
    jelly_stiffness: float = param(
        60.0, "Young's modulus", group="Materials", limits=(5, 10_000), logarithmic=True
    )
    snow_stiffness: float = param(
        120.0, "Young's modulus, before it is packed",
        group="Materials", limits=(5, 10_000), logarithmic=True,
    )  # fmt: skip
    snow_hardening: float = param(
        10.0, "How fast packed snow stiffens and loose snow softens",
        group="Materials", limits=(0, 30),
    )  # fmt: skip
    sand_stiffness: float = param(
        1000.0, "Young's modulus", group="Materials", limits=(50, 40_000), logarithmic=True
    )
    sand_angle: float = param(
        35.0, "Its angle of friction, which sets how steeply it piles",
        group="Materials", limits=(0, 50), unit="°",
    )  # fmt: skip

    layout: str = param(
        "dam-break", "What is in the box at the start",
        group="World", choices=tuple(LAYOUTS), cost=Cost.RESTART,
    )  # fmt: skip
    particles: int = param(
        200_000, "How many. Two or more to each cell that they fill is best",
        group="World", limits=(1, MOST_PARTICLES), logarithmic=True, cost=Cost.RESTART,
        software_default=6000, resets=(),
    )  # fmt: skip
    grid: int = param(
        96, "Cells along each side of the box, which is 1 m",
        group="World", limits=(8, 384), unit="cells", logarithmic=True, cost=Cost.RESTART,
        software_default=32, resets=(),
    )  # fmt: skip
    dt: float = param(
        0.0, "Time in each step. At 0 it follows the grid and the stiffness. One too long to be "
        "stable is taken in several parts",
        group="World", limits=(0, 0.002), unit="s", logarithmic=True,
    )  # fmt: skip

"""The fire's parameters. The automatic ones have the campfire's values; see sources.py."""

from engine.params import Cost, param
from engine.particles.scene import MOST_PARTICLES, ParticleParams
from scenes.fire.sources import SOURCES


class FireParams(ParticleParams):
    source: str = param(
        "campfire", "What burns", group="Fire", choices=tuple(SOURCES), cost=Cost.RESTART
    )
    particles: int = param(
        65_536, "More make the flames sharper, and no brighter",
        group="Fire", limits=(1, MOST_PARTICLES), logarithmic=True, cost=Cost.RESTART, resets=(),
    )  # fmt: skip
    wind: float = param(
        0.0, "Mean speed of a gusty wind along x; 0 is calm", group="Fire", limits=(-5, 5)
    )
    sparks: int = param(
        200, "How many of the particles are sparks, up to one in 64",
        group="Fire", limits=(0, 4096), automatic=True,
    )  # fmt: skip
    smoke: float = param(
        1.0, "Thickness of the smoke", group="Fire", limits=(0, 10), automatic=True
    )
    scenery: bool = param(
        True, "Show what the fire stands in, and the ground", group="Fire", automatic=True
    )

    buoyancy: float = param(
        8.0, "Upward acceleration of white-hot gas", group="Flow", limits=(0, 30), automatic=True
    )
    draught: float = param(
        5.0, "Pull of hot gas towards the axis, which narrows the flame",
        group="Flow", limits=(0, 100), automatic=True,
    )  # fmt: skip
    drag: float = param(
        2.5, "Rate at which gas takes on the air's velocity",
        group="Flow", limits=(0, 20), unit="/s", automatic=True,
    )  # fmt: skip
    turbulence: float = param(
        0.19, "Speed of the eddies", group="Flow", limits=(0, 1.5), automatic=True
    )
    cooling: float = param(
        2.05, "Rate at which gas cools; more makes shorter flames",
        group="Flow", limits=(0, 10), unit="/s", automatic=True,
    )  # fmt: skip
    lifetime: float = param(
        1.3, "From one birth to the next. Sparks last twice as long",
        group="Flow", limits=(0.2, 6), unit="s", automatic=True,
    )  # fmt: skip
    dt: float = param(
        1 / 60, "Time in each step; less is slow motion",
        group="Playback", limits=(1e-4, 0.05), unit="s", logarithmic=True,
    )  # fmt: skip

"""The N-body demo's parameters."""

from engine.params import Cost, param
from engine.particles.scene import ParticleParams
from scenes.nbody.bodies import MOST_BODIES


class Params(ParticleParams):
    system: str = param(
        "galaxy", "What to start from", group="World", cost=Cost.RESTART,
        choices=("galaxy", "collision", "plummer", "figure-eight"),
    )  # fmt: skip
    bodies: int = param(
        262_144, "How many. The figure-eight always has three, and a file its own number",
        group="World", limits=(1, MOST_BODIES), logarithmic=True, cost=Cost.RESTART,
        software_default=8192, resets=(),
    )  # fmt: skip

    gravity: float = param(
        1.0, "The constant G, in your units", group="Physics", limits=(0, 1e30), automatic=True
    )
    softening: float = param(
        0.03, "The length below which a body's pull stops growing",
        group="Physics", limits=(0, 1e30), automatic=True,
    )  # fmt: skip
    dt: float = param(
        0.02, "Time in each step", group="Physics", limits=(1e-30, 1e30), automatic=True
    )
    solver: str = param(
        "auto", "Direct sums every pair. The tree is approximate, and faster for many bodies",
        group="Physics", choices=("auto", "direct", "tree"),
    )  # fmt: skip
    opening: float = param(
        0.6, "The tree's opening angle: smaller is more exact, and slower",
        group="Physics", limits=(0.3, 1),
    )  # fmt: skip

    colour: str = param(
        "population", "What a body's colour shows", group="Look", choices=("population", "speed")
    )
    trail: int = param(
        0, "The length of the bodies' trails",
        group="Look", limits=(0, 1_000_000), unit="steps", automatic=True,
    )  # fmt: skip
    dust: float = param(1.0, "How much light a galaxy's dust stops", group="Look", limits=(0, 4))
    halo: float = param(
        1.0, "How brightly a galaxy's halo is shown", group="Look", limits=(0, 30), logarithmic=True
    )

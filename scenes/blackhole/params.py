"""The black hole's parameters. Lengths and times are in units of its mass, M."""

from functools import partial

from engine.glowing import GlowingParams, bloom_share
from engine.params import param
from engine.tracing.params import picture_path
from scenes.blackhole.sky import SKIES

DISTANCES = 2.1, 10_000.0  # from outside the ergosphere of any spin


class BlackHoleParams(GlowingParams):
    spin: float = param(
        0.6, "Angular momentum, of which 1 is the most possible. Below 0, it is against the disc's",
        group="Black hole", limits=(-0.999, 0.999),
    )  # fmt: skip
    lensing: bool = param(True, "Bend the rays; without it, they go straight", group="Black hole")
    redshift: bool = param(
        True, "Light that climbs out reddens and dims, and light that falls in does the opposite",
        group="Black hole",
    )  # fmt: skip

    disc: bool = param(True, "Show a thin disc of glowing gas", group="Disc")
    outer_radius: float = param(
        20.0, "Where the disc ends. It begins at the innermost stable orbit",
        group="Disc", limits=(10, 100), unit="M", logarithmic=True,
    )  # fmt: skip
    temperature: float = param(
        4400.0, "Of the gas at a radius of 6 M. It sets the colour, and not the brightness",
        group="Disc", limits=(1500, 50_000), unit="K", logarithmic=True,
    )  # fmt: skip
    cooling: bool = param(True, "Temperature falls with radius to the power 3/4", group="Disc")
    blackbody: bool = param(True, "Colour by temperature; without it, all is white", group="Disc")
    doppler: bool = param(True, "Gas that approaches is bluer and brighter", group="Disc")
    swirl: bool = param(True, "Eddies that orbit with the gas, and a frayed rim", group="Disc")
    delay: bool = param(True, "Show each eddy where it was when its light left", group="Disc")

    environment: str = param(
        "stars", "The sky: a built-in one, or a picture in latitude and longitude",
        group="Sky", canonical=partial(picture_path, names=SKIES), examples=SKIES,
    )  # fmt: skip
    ruled_sky: bool = param(
        False, "Replace the stars with four colours, and a line every 10°", group="Sky"
    )
    sky_strength: float = param(
        1.0, "Multiplies the sky's light", group="Sky", limits=(0.001, 1000), logarithmic=True
    )

    distance: float = param(
        40.0, "The camera's radius", group="Camera", limits=DISTANCES, unit="M", logarithmic=True
    )
    inclination: float = param(
        83.0, "The camera's angle from the axis", group="Camera", limits=(0, 180), unit="°"
    )
    azimuth: float = param(
        0.0, "Its angle about the axis", group="Camera", limits=(-360, 360), unit="°"
    )
    fov: float = param(
        34.0, "Vertical field of view",
        group="Camera", limits=(0.05, 170), unit="°", logarithmic=True,
    )  # fmt: skip
    yaw: float = param(
        0.0, "Looks to the right of the hole", group="Camera", limits=(-180, 180), unit="°"
    )
    pitch: float = param(0.0, "Looks above it", group="Camera", limits=(-90, 90), unit="°")
    roll: float = param(
        0.0, "Turns the camera clockwise", group="Camera", limits=(-180, 180), unit="°"
    )

    bloom: float = bloom_share(0.08)
    supersample: str = param(
        "edges", "Where a pixel takes 64 rays",
        group="Picture", choices=("edges", "all", "off"),
    )  # fmt: skip
    dt: float = param(0.2, "Time in each step", group="Playback", limits=(0, 100), unit="M")

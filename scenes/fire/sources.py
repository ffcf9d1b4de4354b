"""What burns: the shape of each source's burner, its light, and the defaults that suit it."""

from typing import NamedTuple

from engine.params import Settings


class Burner(NamedTuple):
    """Round jets on a bed, like the seeds of a sunflower. The fields are uniforms."""

    jets: float
    bed_radius: float
    bed_height: float
    jet_radius: float
    jet_wall: float  # the share of the radius, from the rim inwards, that gas comes from
    jet_flare: float  # outward speed for each unit of radius; below 0, the jet tapers
    jet_speed: float
    raggedness: float  # how unevenly fuel comes


class Light(NamedTuple):
    """The fields are uniforms."""

    luminosity: float
    soot_time: float
    blue_share: float
    lamp_ring: tuple[float, float]
    lamp_power: float


class Source(NamedTuple):
    burner: Burner
    light: Light
    sheet: float  # a glow's radius, times the root of the count, at which glows merge
    suggested: Settings


SOURCES = {
    "campfire": Source(
        Burner(7.0, 0.25, 0.07, 0.085, 0.0, -2.2, 0.4, 1.0),
        Light(3.2, 0.17, 0.012, (0.11, 0.42), 6.0),
        sheet=0.9,
        suggested={"position": (0.0, 0.95, 2.35), "look_at": (0.0, 0.5, 0.0)},
    ),
    "candle": Source(
        Burner(1.0, 0.0, 0.61, 0.022, 0.6, 38.0, 0.3, 0.04),
        Light(1.6, 0.24, 0.05, (0.04, 0.92), 4.0),
        sheet=0.7,
        suggested={
            "position": (0.0, 1.15, 2.5), "look_at": (0.0, 0.68, 0.0),
            "buoyancy": 7.0, "draught": 60.0, "drag": 6.0, "turbulence": 0.008, "cooling": 1.5,
            "lifetime": 1.1, "sparks": 0, "smoke": 0.15,
        },
    ),
    "torch": Source(
        Burner(4.0, 0.055, 1.05, 0.075, 0.0, 0.5, 0.5, 0.9),
        Light(2.0, 0.1, 0.04, (0.07, 1.42), 8.0),
        sheet=0.7,
        suggested={
            "position": (0.0, 1.5, 2.1), "look_at": (0.0, 1.3, 0.0),
            "cooling": 2.3, "draught": 14.0, "sparks": 40, "lifetime": 1.1,
        },
    ),
}  # fmt: skip

"""What burns: the shape of each source's burner, its light, and the defaults that suit it."""

from typing import NamedTuple

from engine.params import Settings


class Burner(NamedTuple):
    """Round jets on a bed, like the seeds of a sunflower. The fields are uniforms."""

    jets: float
    bed_radius: float
    bed_height: float
    jet_radius: float
    jet_nesting: float  # at 1 the earlier jets are narrower, so that they fit inside the later
    jet_flare: float  # outward speed for each unit of radius; below 0, the jet tapers
    jet_speed: float
    raggedness: float  # how unevenly fuel comes
    wind_share: float  # how much of the wind and the pointer's breath reaches it


class Light(NamedTuple):
    """The fields are uniforms."""

    luminosity: float  # of the whole flame
    white_heat: float  # the colour of a temperature of 1, in kelvin
    soot_time: float  # seconds until fresh gas has turned from blue to yellow
    blue_share: float  # the brightness of that blue
    softness: float  # the least radius of a glow
    lamp_ring: tuple[float, float]  # the radius and height at which the scenery's lamps stand
    lamp_power: float


class Source(NamedTuple):
    burner: Burner
    light: Light
    tallness: float  # of the sheet of gas, if all the jets' were unrolled side by side
    suggested: Settings


SOURCES = {
    "campfire": Source(
        Burner(
            jets=7.0, bed_radius=0.27, bed_height=0.01, jet_radius=0.09, jet_nesting=0.0,
            jet_flare=-2.0, jet_speed=0.45, raggedness=1.0, wind_share=1.0,
        ),
        Light(
            luminosity=4.0, white_heat=3900.0, soot_time=0.19, blue_share=0.008, softness=0.0003,
            lamp_ring=(0.11, 0.44), lamp_power=7.0,
        ),
        tallness=0.4,
        suggested={"position": (0.0, 1.0, 2.55), "look_at": (0.0, 0.57, 0.0)},
    ),
    "candle": Source(
        Burner(
            jets=5.0, bed_radius=0.0, bed_height=0.625, jet_radius=0.026, jet_nesting=0.55,
            jet_flare=24.0, jet_speed=0.25, raggedness=0.05, wind_share=0.2,
        ),
        Light(
            luminosity=2.6, white_heat=4800.0, soot_time=0.46, blue_share=0.02, softness=0.003,
            lamp_ring=(0.04, 0.95), lamp_power=11.0,
        ),
        tallness=0.7,
        suggested={
            "position": (0.0, 1.1, 2.15), "look_at": (0.0, 0.62, 0.0),
            "buoyancy": 5.5, "draught": 42.0, "drag": 6.0, "turbulence": 0.01, "cooling": 1.15,
            "lifetime": 1.3, "sparks": 0, "smoke": 0.1,
        },
    ),
    "torch": Source(
        Burner(
            jets=3.0, bed_radius=0.04, bed_height=1.04, jet_radius=0.095, jet_nesting=0.0,
            jet_flare=1.2, jet_speed=0.4, raggedness=1.0, wind_share=1.0,
        ),
        Light(
            luminosity=2.0, white_heat=3900.0, soot_time=0.2, blue_share=0.012, softness=0.0003,
            lamp_ring=(0.07, 1.45), lamp_power=22.0,
        ),
        tallness=0.7,
        suggested={
            "position": (0.0, 1.65, 2.05), "look_at": (0.0, 1.46, 0.0),
            "cooling": 2.2, "draught": 9.0, "sparks": 60, "lifetime": 1.1,
        },
    ),
}  # fmt: skip

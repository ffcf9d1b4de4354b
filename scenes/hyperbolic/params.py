"""The hyperbolic demo's own parameters."""

from typing import Any

from engine.params import Cost, Value, param
from engine.tracing.params import TracerParams, picture_path

SCENES = "spheres", "solar-system", "cubes", "dodecahedra"


def _automatic(default: Value, help: str, group: str, **options: Any) -> Any:
    return param(default, help, group=group, cost=Cost.CLEAR, automatic=True, **options)


class Params(TracerParams):
    curvature: float = _automatic(
        -1.0, "0 is flat space. A honeycomb fits only at -1", "Space", limits=(-1, 0)
    )
    visibility: float = _automatic(
        3.0, "How far light gets through a honeycomb's haze, on average", "Space",
        limits=(0.5, 100), logarithmic=True,
    )  # fmt: skip
    orbits: bool = param(
        True,
        "Planets move while the window plays. Stop them, and the picture converges",
        group="Space",
    )
    time: float = _automatic(
        0.0, "How far the planets have got", "Space", limits=(0, 1e9), unit="s"
    )
    inset: bool = param(True, "Show the Poincaré ball, in the window only", group="Space")

    speed: float = param(
        0.6, "Units flown in a second", group="Flight", limits=(0.02, 10), logarithmic=True
    )
    fov: float = _automatic(70.0, "Vertical field of view", "Flight", limits=(0.01, 175), unit="°")
    steadying: bool = param(
        True, "In flight, blend in the window's last few pictures", group="Flight"
    )

    position: tuple[float, ...] = _automatic(
        (0.0, 0.0, 0.0),
        "A direction times the distance from the origin",
        "Camera",
        limits=(-1e4, 1e4),
    )
    angles: tuple[float, ...] = _automatic(
        (0.0, 0.0, 0.0), "Heading, pitch and roll from facing -z: left, up and clockwise", "Camera",
        limits=(-360, 360), unit="°",
    )  # fmt: skip
    aperture: float = _automatic(
        0.0, "The lens's diameter. 0 is a pinhole", "Camera", limits=(0, 1)
    )
    blades: int = _automatic(
        0, "Sides of the aperture; under 3, it is round", "Camera", limits=(0, 64)
    )
    focus: float = _automatic(
        1.0, "The distance in focus", "Camera", limits=(1e-3, 1e4), logarithmic=True
    )

    scene: str = param(
        "spheres", "The built-in scene to show when there is no file",
        group="Scene", choices=SCENES, cost=Cost.RESTART,
    )  # fmt: skip
    globe: str = param(
        "none", "A picture to wrap around the scene's first sphere",
        group="Scene", cost=Cost.CLEAR, canonical=picture_path, examples=("none",), automatic=True,
    )  # fmt: skip
    hits: str = param(
        "closed-form", "Solve for where rays meet objects, or march there by signed distances",
        group="Method", choices=("closed-form", "marched"), cost=Cost.CLEAR,
    )  # fmt: skip

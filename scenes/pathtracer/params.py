"""The path tracer's own parameters: what it shows, and its camera."""

from typing import Any

from engine.params import Cost, Value, param
from engine.tracing.params import TracerParams
from scenes.pathtracer.library import SCENES

_ANYWHERE = -1e18, 1e18


def _of_camera(default: Value, help: str, group: str = "Lens", **options: Any) -> Any:
    return param(default, help, group=group, cost=Cost.CLEAR, automatic=True, **options)


class Params(TracerParams):
    aperture: float = _of_camera(
        0.0, "The lens's diameter, in the scene's units. 0 is a pinhole", limits=(0, 1e18)
    )
    tilt: float = _of_camera(
        0.0, "Leans the plane of focus back. Lean it forward to make a miniature",
        limits=(-90, 90), unit="°",
    )  # fmt: skip
    swing: float = _of_camera(
        0.0, "Turns the right of the plane of focus away", limits=(-90, 90), unit="°"
    )
    focus_point: tuple[float, ...] = _of_camera(
        (0.0, 0.0, 0.0), "A point that the plane of focus passes through", limits=_ANYWHERE
    )
    shift: tuple[float, ...] = _of_camera(
        (0.0, 0.0), "Slides the view right and up without turning it, in picture heights",
        limits=(-4, 4),
    )  # fmt: skip
    blades: int = _of_camera(0, "Sides of the aperture; under 3, it is round", limits=(0, 64))
    show_focus: bool = param(False, "Mark the plane of focus, in the window only", group="Lens")

    fov: float = _of_camera(40.0, "Vertical field of view", "Camera", limits=(0.01, 175), unit="°")
    position: tuple[float, ...] = _of_camera(
        (0.0, 0.0, 1.0), "Where the camera is", "Camera", limits=_ANYWHERE
    )
    look_at: tuple[float, ...] = _of_camera(
        (0.0, 0.0, 0.0), "The point that it faces and orbits", "Camera", limits=_ANYWHERE
    )
    roll: float = _of_camera(0.0, "Turns it clockwise", "Camera", limits=(-180, 180), unit="°")
    orthographic: bool = _of_camera(
        False, "Parallel rays, which frame the same area at look_at", "Camera"
    )
    camera: int = param(
        1, "Which of a file's cameras to start from. 0 frames the whole model",
        group="Camera", limits=(0, 9999), cost=Cost.RESTART, automatic=True,
        resets=("Camera", "Lens"),
    )  # fmt: skip

    floor: bool = param(
        False, "A grey floor under the model, which fades into the studio's backdrop",
        group="Light", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip

    hide_backs: bool = param(
        True, "See through the backs of glTF's single-sided materials",
        group="Scene", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    scene: str = param(
        "town", "The built-in scene to show when there is no file",
        group="Scene", choices=tuple(SCENES), cost=Cost.RESTART,
    )  # fmt: skip
    detail: float = param(
        1.0, "Scales the built-in scenes' triangles: at 1 the town has a million",
        group="Scene", limits=(0.02, 4), logarithmic=True, cost=Cost.RESTART, software_default=0.1,
        resets=(),
    )  # fmt: skip
    up_axis: str = param(
        "y", "The axis that the sky, the floor and the camera take as up",
        group="Scene", choices=("y", "z"), cost=Cost.RESTART, automatic=True, resets=("Camera",),
    )  # fmt: skip

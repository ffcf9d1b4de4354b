"""The path tracer's own parameters: what it shows, and its camera."""

from engine.params import Cost, param
from engine.tracing.flat import FlatParams
from scenes.pathtracer.library import SCENES


class Params(FlatParams):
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

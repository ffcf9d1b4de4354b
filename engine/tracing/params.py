"""The parameters that every tracer has."""

import os
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from typing import Any

from engine.errors import unknown
from engine.params import Cost, SceneParams, Value, pace, param
from engine.scene import TONE_CURVES
from engine.tracing import environment


def picture_path(text: str, names: tuple[str, ...] = ("none",)) -> str:
    """One of the built-in names, or an absolute path."""
    if text.lower() in names:
        return text.lower()
    if not Path(text).suffix:
        raise unknown("picture", text, names)
    return os.path.abspath(os.path.expanduser(text))


class TracerParams(SceneParams):
    steps_per_frame: float = pace(32, software_default=1)

    environment: str = param(
        "studio",
        "The sky: a built-in one, or a picture in latitude and longitude, such as an HDR or EXR",
        group="Light",
        cost=Cost.CLEAR,
        canonical=partial(picture_path, names=environment.NAMES),
        examples=environment.NAMES,
        automatic=True,
    )
    sky_rotation: float = param(
        0.0, "Turns the sky about the up axis",
        group="Light", limits=(-360, 360), unit="°", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    sky_strength: float = param(
        1.0, "Multiplies the sky's light",
        group="Light", limits=(0, 1e20), cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip

    exposure: float = param(
        0.0, "Each stop doubles the light shown. EXR files and states are without it",
        group="Picture", limits=(-64, 64), unit="stops", automatic=True,
    )  # fmt: skip
    tone_map: str = param(
        "aces", "How bright light is fitted to the screen; srgb simply clips it",
        group="Picture", choices=TONE_CURVES,
    )  # fmt: skip
    denoise: bool = param(False, "Clean the picture with Open Image Denoise", group="Picture")
    view: str = param(
        "light", "The light, a guide of the denoiser's, or a heat map of a first ray's cost",
        group="Picture", choices=("light", "albedos", "normals", "cost"),
    )  # fmt: skip
    pixel_size: int = param(
        1, "The window's pixels along the side of each one that is traced",
        group="Picture", limits=(1, 8), software_default=5,
    )  # fmt: skip

    bounces: int = param(
        12, "The most times that light scatters; 0 shows only what glows",
        group="Method", limits=(0, 1024), logarithmic=True, cost=Cost.CLEAR,
    )  # fmt: skip
    roulette_after: int = param(
        3, "The bounce from which dim paths may be ended early, without bias",
        group="Method", limits=(1, 1025), logarithmic=True, cost=Cost.CLEAR,
    )  # fmt: skip
    sampling: str = param(
        "mis", "Find light by aiming at it, by scattering, or by both. All converge alike",
        group="Method", choices=("mis", "light", "bsdf"), cost=Cost.CLEAR,
    )  # fmt: skip
    mode: str = param(
        "single-kernel", "Whole paths in one kernel, or a kernel for each stage of each bounce",
        group="Method", choices=("single-kernel", "wavefront"), software_default="wavefront",
    )  # fmt: skip
    compaction: bool = param(
        True, "Wavefront: drop finished paths after each bounce", group="Method"
    )
    sorting: bool = param(False, "Wavefront: sort paths by material before shading", group="Method")


def on_software(name: str, default: Value | None) -> Any:
    """Declare one of these again, with a demo's own default for software GL, or with none."""
    declared = replace(TracerParams.declared()[name], software_default=default)
    return field(default=declared.default, metadata={"param": declared})

"""Renders the manual's pictures. Run it on a GPU, where the defaults are not shrunk."""

import sys
from pathlib import Path

import numpy as np

import scenes
from engine.backends import open_headless
from engine.device import Array, Size
from engine.formats.pictures import write_picture
from engine.runner import Runner
from engine.scene import find_demos

FOLDER = Path(__file__).parent.parent / "docs" / "pictures"
QUALITY = 80
ALL, BUT_THE_FIRST = slice(None), slice(1, None)
STRIPS = {  # a height, and which presets
    "wave": (270, BUT_THE_FIRST),
    "grayscott": (270, ALL),
    "pathtracer": (405, BUT_THE_FIRST),
    "hyperbolic": (300, BUT_THE_FIRST),
    "mpm": (300, slice(1, 5)),
    "nbody": (360, BUT_THE_FIRST),
    "fire": (480, ALL),
    "blackhole": (300, slice(3, None)),
    "voxels": (405, BUT_THE_FIRST),
    "mandelbrot": (360, slice(3, None)),
    "filters": (240, slice(3, None)),
}
DEMOS = find_demos(scenes)


def render(name: str, preset: str, size: Size) -> Array:
    runner = Runner(DEMOS[name], open_headless("gl"), DEMOS[name].preset(preset))
    runner.run(runner.scene.showcase_steps, size)
    return runner.draw(size).pixels()


def main() -> None:
    """For the demos named as arguments, or else for all."""
    for name in sys.argv[1:] or DEMOS:
        presets = list(DEMOS[name].presets)
        write_picture(FOLDER / f"{name}.jpg", render(name, presets[0], (960, 540)), QUALITY)
        if name in STRIPS:
            height, shown = STRIPS[name]
            size = 1440 // len(presets[shown]), height
            strip = np.hstack([render(name, preset, size) for preset in presets[shown]])
            write_picture(FOLDER / f"{name}-presets.jpg", strip, QUALITY)


if __name__ == "__main__":
    main()

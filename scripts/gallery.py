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
STRIP_HEIGHTS = {"wave": 270, "grayscott": 270, "pathtracer": 405, "hyperbolic": 300}
DEMOS = find_demos(scenes)


def render(name: str, preset: str, size: Size) -> Array:
    runner = Runner(DEMOS[name], open_headless("gl"), DEMOS[name].preset(preset))
    runner.run(runner.scene.showcase_steps, size)
    return runner.draw(size).pixels()


def main() -> None:
    """For the demos named as arguments, or else for all."""
    for name in sys.argv[1:] or DEMOS:
        first, *others = DEMOS[name].presets
        write_picture(FOLDER / f"{name}.jpg", render(name, first, (960, 540)), QUALITY)
        if name in STRIP_HEIGHTS:
            presets = [first, *others] if name == "grayscott" else others
            size = 1440 // len(presets), STRIP_HEIGHTS[name]
            strip = np.hstack([render(name, preset, size) for preset in presets])
            write_picture(FOLDER / f"{name}-presets.jpg", strip, QUALITY)


if __name__ == "__main__":
    main()

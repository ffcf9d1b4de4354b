"""What is in the box at the start: bodies of one material each, filled evenly with particles."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.device import Array
from engine.scene import Arrays
from scenes.mpm.matter import Material

WALL_CELLS = 3
Vector = tuple[float, float, float]

_FILLED = {"box": 1.0, "column": math.pi / 4, "ball": math.pi / 6}  # of the box around each
# Steps of the inverse powers of this root of x⁴ = x + 1 fill a cube evenly (Roberts 2018).
_EVEN_STEPS = 1.2207440846057596 ** -np.arange(1.0, 4.0)


@dataclass(frozen=True)
class Body:
    """Lengths are shares of the room between the walls."""

    material: Material
    shape: Literal["box", "column", "ball"]
    centre: Vector
    size: Vector
    velocity: Vector = (0, 0, 0)
    turn: Vector = (0, 0, 0)  # radians about x, then y, then z

    @property
    def volume(self) -> float:
        return _FILLED[self.shape] * math.prod(self.size)

    def points(self, count: int, random: np.random.Generator) -> Array:
        # Cut from a box, since bending one into shape would leave ribs and a hollow axis.
        drawn = round(count / _FILLED[self.shape])
        inside = 2 * ((random.random(3)[:, None] + _EVEN_STEPS[:, None] * np.arange(drawn)) % 1) - 1
        if self.shape != "box" and count:
            squares = (inside[:: 2 if self.shape == "column" else 1] ** 2).sum(axis=0)
            inside = inside[:, np.sort(np.argpartition(squares, count - 1)[:count])]
        points = inside * np.array(self.size)[:, None] / 2
        if self.material in (Material.SNOW, Material.SAND):
            # Or they would come apart in rows.
            points += random.uniform(-0.6, 0.6, points.shape) * np.cbrt(self.volume / max(count, 1))
        for axis, angle in enumerate(self.turn):
            if angle:
                plane, cosine, sine = [axis - 2, axis - 1], math.cos(angle), math.sin(angle)
                points[plane] = [[cosine, -sine], [sine, cosine]] @ points[plane]
        return np.asarray((points.T + self.centre).clip(0, 1))


WATER, JELLY, SNOW, SAND = Material
LAYOUTS = {
    "dam-break": [
        Body(WATER, "box", (0.19, 0.3, 0.21), (0.38, 0.6, 0.42)),
        Body(WATER, "box", (0.84, 0.21, 0.83), (0.32, 0.42, 0.34)),
    ],
    "water-cube": [Body(WATER, "box", (0.5, 0.5, 0.5), (0.44, 0.44, 0.44))],
    "jelly-drop": [
        Body(JELLY, "box", (0.38, 0.24, 0.5), (0.26, 0.26, 0.26), turn=(0.2, 0.5, 0.25)),
        Body(JELLY, "ball", (0.68, 0.42, 0.56), (0.26, 0.26, 0.26)),
        Body(JELLY, "column", (0.46, 0.7, 0.46), (0.24, 0.18, 0.24), turn=(0.5, 0, -0.4)),
    ],
    "snowball": [
        Body(SNOW, "ball", (0.2, 0.45, 0.5), (0.28, 0.28, 0.28), (3.0, 0.3, 0.1)),
        Body(SNOW, "ball", (0.8, 0.38, 0.54), (0.24, 0.24, 0.24), (-3.5, 1.0, -0.1)),
    ],
    "sand-pile": [Body(SAND, "column", (0.5, 0.21, 0.5), (0.38, 0.42, 0.38))],
    "mixture": [
        Body(WATER, "box", (0.5, 0.045, 0.5), (1.0, 0.09, 1.0)),
        Body(JELLY, "box", (0.26, 0.36, 0.62), (0.2, 0.2, 0.2), turn=(0.4, 0.5, 0.3)),
        Body(SNOW, "ball", (0.5, 0.55, 0.3), (0.25, 0.25, 0.25)),
        Body(SAND, "column", (0.73, 0.4, 0.62), (0.2, 0.4, 0.2)),
    ],
}


def fill(layout: str, count: int, grid: int, seed: int) -> Arrays:
    bodies, random = LAYOUTS[layout], np.random.default_rng(seed)
    shares = np.cumsum([0, *(body.volume for body in bodies)])
    counts = np.diff(np.rint(count * shares / shares[-1])).astype(int)
    points = [body.points(each, random) for body, each in zip(bodies, counts, strict=True)]
    wall = WALL_CELLS / grid
    return {
        "position": (wall + (1 - 2 * wall) * np.concatenate(points)).astype(np.float32),
        "velocity": np.repeat(np.array([body.velocity for body in bodies], "f4"), counts, axis=0),
        "material": np.repeat(np.array([body.material for body in bodies], np.uint8), counts),
    }

"""A still life in glass, in front of stripes that show how it bends the light."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from engine.formats.models.model import WHITE, Material, Mesh, Model, Sphere
from engine.formats.models.shapes import Shape, circle, lathe, loft, merge, panel, sheet, smoothed
from scenes.pathtracer.library.staging import camera_on, divisions, lamp, solid_glass

_GAP = 0.002  # under each piece, so that its foot does not coincide with the table

# Each profile is (radius, height): out along the foot, up the outside and down the inside.
# fmt: off
_GOBLET = [
    (0, 0.02), (0.2, 0.02), (0.3, 0), (0.39, 0), (0.39, 0.035), (0.2, 0.055), (0.05, 0.1),
    (0.03, 0.3), (0.035, 0.44), (0.11, 0.52), (0.035, 0.6), (0.03, 0.72), (0.08, 0.82),
    (0.4, 0.95), (0.52, 1.28), (0.44, 1.66), (0.385, 1.82), (0.38, 1.84), (0.36, 1.84),
    (0.363, 1.82), (0.418, 1.66), (0.495, 1.28), (0.38, 0.98), (0.12, 0.89), (0, 0.89),
]
_DECANTER = [
    (0, 0), (0.3, 0), (0.45, 0), (0.72, 0.2), (0.8, 0.6), (0.55, 1.0), (0.2, 1.25), (0.13, 1.6),
    (0.15, 1.85), (0.28, 1.96), (0.27, 2.01), (0.11, 1.92), (0.085, 1.6), (0.15, 1.23),
    (0.5, 0.96), (0.73, 0.6), (0.66, 0.27), (0.4, 0.14), (0, 0.14),
]
_STOPPER = [
    (0, 1.72), (0.07, 1.72), (0.085, 1.9), (0.11, 2.0), (0.05, 2.05), (0.17, 2.14), (0.19, 2.26),
    (0.08, 2.4), (0, 2.47),
]
_BOWL = [
    (0, 0), (0.15, 0), (0.26, 0), (0.48, 0.12), (0.6, 0.36), (0.59, 0.42), (0.53, 0.4),
    (0.42, 0.19), (0.2, 0.1), (0, 0.1),
]
_FLAME = [(0, 0), (0.2, 0), (0.27, 0), (0.27, 0.06), (0.44, 0.5), (0.36, 1.0), (0.14, 1.6), (0, 2)]
# fmt: on


def _blown(
    profile: ArrayLike, detail: float, ribs: int = 0, depth: float = 0.0, twist: float = 0.0
) -> Shape:
    """A turned solid, with ribs that wind by `twist` radians for each unit of height."""
    curve = smoothed(profile, 2 + (detail > 0.3) + (detail > 2))
    if not ribs:
        return lathe(curve, divisions(96, detail, 24))
    if twist:  # winding ribs need rings between those that the outline needs
        curve = smoothed(curve, 1)
    radii, heights = curve.T[:, :, None]
    around = circle(ribs * divisions(max(12, 120 // ribs), detail, 6))
    bearings = np.arctan2(around[:, 0], around[:, 2])
    swell = 1 + depth * np.cos(ribs * (bearings - twist * heights))
    return loft((radii * swell)[..., None] * around + heights[..., None] * np.array([0, 1, 0]))


def _backdrop() -> Mesh:
    """A pale table, and a striped wall behind it."""
    table = sheet([[(-14, 0, z), (14, 0, z)] for z in (9, -3.2)]).painted((0.46, 0.45, 0.43))
    places = np.arange(-14, 14, 0.25)[:, None] * (1, 0, 0) + (0, -0.1, -3.1)
    colours = np.resize([(0.08, 0.18, 0.26), (0.82, 0.81, 0.76)], places.shape)
    return merge([table, panel(0.25, 7).copies(places, colours=colours)]).mesh(Material(WHITE))


def _window() -> Mesh:
    """High and behind, so that the caustics fall towards the viewer."""
    panes = panel(1.0, 1.0).copies([(x, y, -7.5) for x in (-0.56, 0.56) for y in (-1.06, 0.06)])
    return panes.turned(42, "x").turned(68).mesh(lamp((58.0, 54.0, 47.0)))


def build(detail: float, seed: int) -> Model:
    clear = solid_glass((0.9, 0.97, 0.96))
    pieces = [
        (
            _blown(_DECANTER, detail, 14, 0.025, 0.8),
            -0.3,
            -0.55,
            solid_glass((0.3, 0.8, 0.75), 0.3),
        ),
        (_blown(_STOPPER, detail), -0.3, -0.55, clear),
        (_blown(_GOBLET, detail), 0.85, 0.35, clear),
        (_blown(_FLAME, detail, 3, 0.3, 2.2), -1.55, 0.15, solid_glass((0.95, 0.5, 0.08), 0.5)),
        (_blown(_BOWL, detail, 12, 0.035), 1.95, -0.3, solid_glass((0.9, 0.12, 0.2), 0.25)),
    ]
    marbles = [
        (-0.45, 0.85, 0.26, clear),
        (0.12, 1.25, 0.12, solid_glass((0.1, 0.3, 0.95), 0.3)),
        (1.65, 0.85, 0.14, solid_glass((0.95, 0.6, 0.1), 0.3)),
    ]
    camera = camera_on((0.15, 1.0, 0.2), 0, 15, 8.2)
    return Model(
        meshes=[
            _backdrop(),
            _window(),
            *(shape.moved(x, _GAP, z).mesh(material) for shape, x, z, material in pieces),
        ],
        spheres=[Sphere((x, size + _GAP, z), size, material) for x, z, size, material in marbles],
        cameras=[replace(camera, fov=24.0, aperture=0.14)],
        environment="studio",
        environment_strength=0.24,
        exposure=0.0,
    )

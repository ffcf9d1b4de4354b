"""A wide Cornell box that holds every kind of shape and material."""

from dataclasses import replace

import numpy as np

from engine.device import Array
from engine.formats.models.model import WHITE, Material, Mesh, Model, Sphere, Texture
from engine.formats.models.shapes import Shape, box, cylinder, panel, rounded_box, tube
from scenes.pathtracer.library.staging import camera_on, divisions, lamp, solid_glass

_WIDTH, _HEIGHT, _DEPTH = 3.6, 2.0, 2.4
_GAP = 0.001  # under whatever stands on something, so that no two faces coincide

_PLASTER = Material((0.74, 0.73, 0.71))
_MIRROR = Material((0.93, 0.94, 0.95), metallic=1.0, roughness=0.0)
_GOLD = Material((1.0, 0.72, 0.3), metallic=1.0, roughness=0.27)


def _room() -> list[Mesh]:
    side = panel(_DEPTH, _HEIGHT).moved(z=-_WIDTH / 2)
    floor = panel(_WIDTH, _DEPTH).moved(y=-_DEPTH / 2).turned(-90, "x")
    ceiling = floor.turned(180, "x").moved(y=_HEIGHT)
    back = panel(_WIDTH, _HEIGHT).moved(z=-_DEPTH / 2)
    light = ceiling.scaled((0.36, 1, 0.3)).moved(y=-0.01, z=0.15)
    return [
        (floor + ceiling + back).mesh(_PLASTER),
        side.turned(90).mesh(Material((0.62, 0.06, 0.045))),
        side.turned(-90).mesh(Material((0.09, 0.42, 0.14))),
        light.mesh(lamp((10.0, 9.5, 8.8))),
    ]


def _trefoil(detail: float) -> Shape:
    """A knot that stands on two of its lobes."""
    t = np.linspace(0, 2 * np.pi, divisions(300, detail, 60), endpoint=False)
    x, y = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t)
    knot = tube(np.stack([x, -y, 1.15 * np.sin(3 * t)], -1), 0.56, divisions(36, detail, 10))
    return knot.moved(y=-knot.positions[:, 1].min()).scaled(0.125)


def _texture(red: Array, green: Array, blue: Array) -> Texture:
    channels = np.stack([red, green, blue, np.ones_like(red)], axis=-1)
    return Texture((255 * channels).round().astype(np.uint8), wrap=("repeat", "clamp"))


def _enamel() -> Material:
    """Quilted lozenges of glossy blue and ivory, with brass in the seams."""
    v, u = (np.mgrid[:256, :512] + 0.5) / np.array([256, 512])[:, None, None]
    rising, falling = np.sin(np.pi * (12 * u + 5 * v)), np.sin(np.pi * (12 * u - 5 * v))
    from_seam = np.minimum(abs(rising), abs(falling))
    is_enamel = np.clip((from_seam - 0.1) / 0.08, 0, 1)
    lozenges = np.where((rising * falling > 0)[..., None], (0.06, 0.27, 0.68), (0.93, 0.91, 0.85))
    brass = np.array([0.95, 0.8, 0.5])
    colour = brass + (lozenges - brass) * is_enamel[..., None]
    down, right = np.gradient(2.5 * np.tanh(2.5 * abs(rising * falling)))
    normal = np.stack([-right, down, np.ones_like(u)])
    normal /= np.linalg.norm(normal, axis=0)
    return Material(
        WHITE,
        metallic=1.0,
        specular=1.0,
        colour_map=_texture(*np.moveaxis(colour, -1, 0)),
        metallic_roughness_map=_texture(0 * u, 0.42 - 0.27 * is_enamel, 1 - is_enamel),
        normal_map=_texture(*(normal + 1) / 2),
    )


def build(detail: float, seed: int) -> Model:
    tall_box = box(0.62, 1.2, 0.62).turned(20).moved(-1.0, _GAP, -0.55)
    low_box = box(0.66, 0.52, 0.66).turned(-20).moved(1.08, _GAP, -0.4)
    plinth = cylinder(0.36, 0.5, divisions(96, detail, 32)).moved(0.03, _GAP, -0.35)
    knot = _trefoil(detail).turned(-12).moved(0.03, 0.5 + 2 * _GAP, -0.35)
    frosted = rounded_box(0.4, 0.4, 0.4, 0.035, divisions(5, detail)).turned(32)
    return Model(
        meshes=[
            *_room(),
            (tall_box + low_box + plinth).mesh(_PLASTER),
            knot.mesh(_GOLD),
            frosted.moved(-1.12, _GAP, 0.45).mesh(solid_glass((0.3, 0.72, 0.9), 0.4, 0.25)),
        ],
        spheres=[
            Sphere((1.08, 0.84 + 2 * _GAP, -0.4), 0.32, _MIRROR),
            Sphere((-0.4, 0.27 + _GAP, 0.4), 0.27, solid_glass()),
            Sphere((0.66, 0.25 + _GAP, 0.45), 0.25, _enamel()),
        ],
        cameras=[replace(camera_on((0.0, 0.96, 0.0), 0, 0, 4.85), fov=29.0)],
        environment="none",
        exposure=0.0,
    )

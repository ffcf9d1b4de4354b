"""How the matter is drawn: as surfaces that rays are marched to, or as glowing particles."""

from typing import TYPE_CHECKING, Any

from pyglm import glm

from engine.device import Image
from engine.formats.state import shaped
from engine.params import Settings, param
from engine.particles.scene import ParticleParams
from engine.scene import Arrays
from scenes.mpm.layouts import WALL_CELLS
from scenes.mpm.volumes import Volumes, measure_spacing

if TYPE_CHECKING:
    from scenes.mpm import Mpm

FRAMING: Settings = {"position": (1.22, 1.05, 2.05), "look_at": (0.5, 0.27, 0.5)}
SUN = glm.normalize(glm.dvec3(-0.55, 0.8, 0.2))
_WIDEST_SPACING = 1.5  # cells: particles further apart are separate drops, not one body
_PIXELS_PER_EDGE_THREAD = 8


class LookParams(ParticleParams):
    view: str = param(
        "surface", "Shaded surfaces, or each particle as a glow that brightens with its speed",
        group="Look", choices=("surface", "particles"),
    )  # fmt: skip
    refraction: float = param(
        1.333, "The refractive index of water and jelly", group="Look", limits=(1, 2.5)
    )
    absorption: float = param(
        1.0, "How strongly water and jelly colour the light. At 0 they are as clear as glass",
        group="Look", limits=(0, 10),
    )  # fmt: skip
    antialias: bool = param(True, "Four more rays for each pixel on an edge", group="Look")


class Look:
    def __init__(self, arrays: Arrays) -> None:
        """The spacing is measured at the start and saved, since a splash no longer shows it."""
        is_saved = "spacing" in arrays
        self.spacing = (
            float(shaped(arrays, "spacing", (), (0, 1)))
            if is_saved
            else measure_spacing(arrays["position"])
        )
        self._volumes: Volumes | None = None
        self._film: dict[str, Any] = {}

    def draw(self, scene: "Mpm", target: Image) -> None:
        grid = scene.params.grid
        studio = {
            **scene.view(target.size),
            "wall": WALL_CELLS / grid,
            "sun": tuple(SUN),
            "spacing": min(self.spacing, _WIDEST_SPACING / grid),
        }
        if scene.params.view == "surface":
            self._draw_surface(scene, target, studio)
        else:
            self._draw_glows(scene, target, studio)

    def _draw_glows(self, scene: "Mpm", target: Image, studio: dict[str, Any]) -> None:
        shader, splatter, solver = scene.shader, scene.splatter, scene.solver
        sums = splatter.begin(target.size, solver.count)
        shader.splat_glows((solver.count,), **solver.particles(), **sums, **studio)
        shader.compose_glows(target.size, picture=target, **splatter.develop(), **studio)

    def _draw_surface(self, scene: "Mpm", target: Image, studio: dict[str, Any]) -> None:
        shader, splatter, solver = scene.shader, scene.splatter, scene.solver
        device, size, pixels = scene.device, target.size, target.size[0] * target.size[1]
        if self._volumes is None:
            self._volumes = Volumes(device, scene.params.grid, studio["spacing"], solver.materials)
        if not self._film or self._film["traced"].size != size:
            self._film = {
                "traced": device.image(size, "rgba32f"),
                "edges": device.scratch(4 * (1 + pixels)),
            }
        shared = self._volumes.build(shader, solver.particles(), **studio) | self._film
        shader.trace_pixels(size, **shared)
        if scene.params.antialias:
            shader.find_edges(size, **shared)
            shader.trace_edges((-(-pixels // _PIXELS_PER_EDGE_THREAD),), **shared)
        # Spray is never a crowd: most of the particles are under a surface.
        shader.splat_spray((solver.count,), **solver.particles(), **splatter.begin(size, 0), **shared)
        shader.compose_surface(size, picture=target, **splatter.develop(), **shared)

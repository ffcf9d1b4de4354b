"""How the particles are drawn."""

from typing import TYPE_CHECKING

from engine.device import Image
from engine.params import Settings
from engine.particles.scene import ParticleParams

if TYPE_CHECKING:
    from scenes.mpm import Mpm

FRAMING: Settings = {"position": (1.3, 0.9, 1.9), "look_at": (0.5, 0.3, 0.5)}


class LookParams(ParticleParams):
    pass


class Look:
    def draw(self, scene: "Mpm", target: Image) -> None:
        count = scene.solver.count
        scene.shader.splat_particles(
            (count,),
            **scene.solver.particles(),
            **scene.view(target.size),
            **scene.splatter.begin(target.size, count),
        )
        scene.shader.compose(target.size, picture=target, **scene.splatter.develop())

"""The fire demo."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pyglm import glm

from engine.device import Array, Image
from engine.formats.state import particle_count, shaped
from engine.glsl import Defines
from engine.params import Settings
from engine.particles.scene import MOST_PARTICLES, ParticleScene
from engine.scene import Action, Arrays, Pointer, Start, Workload
from scenes.fire import cycle, reference
from scenes.fire.params import FireParams
from scenes.fire.scenery import Survey
from scenes.fire.sources import SOURCES

BREEZE = 1.2
_FAR = -1e6, 1e6
_SPARK_BEADS = 32
_GLOWS_WANTED = 200_000  # fewer particles than this are each drawn as a row of beads
_RADII = 0.0009, 0.02
_BREATH_SPEED = 3.0
_FASTEST_SWEEP = 6.0


class Fire(ParticleScene):
    """Flames, sparks and smoke, woven from up to eight million particles of burning gas."""

    name = "fire"
    title = "Fire"
    Params = FireParams
    params: FireParams
    presets: ClassVar[Mapping[str, Settings]] = {name: {"source": name} for name in SOURCES}
    groups = ("Fire", "Flow")
    actions = (Action("Space", "Wind on or off", lambda scene: scene.toggle_wind(), True),)
    pointer_help: ClassVar[Mapping[str, str]] = {
        "Move": "Fan the flames",
        "Right button": "Blow on them",
    }
    state_names = frozenset({"position", "temperature"})
    plain: ClassVar[Settings] = {"scenery": False, "sparks": 0}

    @classmethod
    def framing(cls, start: Start, params: Any) -> Settings:
        suggested = dict(SOURCES[params.source].suggested)
        if start.arrays:
            suggested["particles"] = count = particle_count(start.arrays, MOST_PARTICLES)
            if "age" not in start.arrays:
                points = shaped(start.arrays, "position", (count, 3), _FAR)
                suggested["position"] = _backed_off(suggested, points)
        return suggested

    def setup(self, arrays: Arrays) -> None:
        self.source = SOURCES[self.params.source]
        self.count = len(arrays["position"]) if arrays else self.params.particles
        self.clock = float(shaped(arrays, "clock", (), (0, cycle.PERIOD), 0.0))
        self._survey, self._lamps = Survey(self.device), self.device.buffer(16)
        self._is_hurried = False
        self._last_wind = BREEZE
        self._sweep = glm.dvec3()
        self.point(None)
        if arrays:
            packed = _packed(arrays, self.count, self.seed)
            self._buffers = {name: self.device.buffer_of(each) for name, each in packed.items()}
        else:
            sizes = {"places": 16, "motions": 16, "coolings": 4}
            self._buffers = {
                name: self.device.scratch(size * self.count) for name, size in sizes.items()
            }
            self.shader.kindle((self.count,), **self._resources())

    def defines(self) -> Defines:
        return {"SETTING": list(SOURCES).index(self.params.source)}

    def _resources(self) -> dict[str, Any]:
        return {
            **self._buffers,
            **self.source.burner._asdict(),
            **self._breath,
            "count": self.count,
            "spark_count": cycle.spark_count(self.params, self.count),
            "seed": self.seed & 0xFFFFFFFF,
        }

    def step(self, count: int) -> None:
        resources, ageing = self._resources(), cycle.ageing(self.params)
        for number in range(self.steps, self.steps + count):
            self.clock = (self.clock + self.params.dt) % cycle.PERIOD
            self.shader.advance(
                (self.count,),
                step_number=number & 0xFFFFFFFF,
                clock=self.clock,
                ageing=ageing,
                **resources,
            )

    def preview(self, target: Image) -> None:
        self._is_hurried = True
        try:
            self.draw(target)
        finally:
            self._is_hurried = False

    def shine(self, target: Image) -> None:
        shader, size, light = self.shader, target.size, self.source.light
        view = self.view(size)
        subject = view | {"lamp_ring": light.lamp_ring, "has_scenery": self.params.scenery}
        self._survey.refine(shader, size, subject, self._is_hurried)
        shared = self._resources() | light._asdict() | view | self._survey.images
        shared |= {"lamps": self._lamps, "clock": self.clock}
        shader.light_lamps((1,), **shared)

        beads = min(max(_GLOWS_WANTED // self.count, 1), 4)
        radius = min(max(self.source.sheet / math.sqrt(self.count), _RADII[0]), _RADII[1])
        sums = self.splatter.begin(size, self.count // 6)
        shader.scatter((self.count,), gas_radius=radius, beads=beads, **shared, **sums)
        if sparks := shared["spark_count"]:
            shader.streak((_SPARK_BEADS, sparks), **shared, **sums | {"splat_is_crowded": False})
        shader.compose(size, picture=target, **shared, **self.splatter.develop())

    def toggle_wind(self) -> Settings:
        self._last_wind = self.params.wind or self._last_wind
        return {"wind": 0.0 if self.params.wind else self._last_wind}

    def point(self, pointer: Pointer | None) -> Settings | None:
        """The pointer drags the air along with it, and its right button blows."""
        way, speed = glm.dvec3(0, 0, 1), 0.0
        self._sweep *= 0.8 if pointer else 0
        if pointer:
            ray = self.ray_through(pointer.pixel, pointer.picture)
            way, speed = glm.normalize(ray), _BREATH_SPEED * ("right" in pointer.held)
            if pointer.held <= {"right"}:  # the other buttons move the camera
                (x, y), (right, down) = pointer.pixel, pointer.moved
                moved = ray - self.ray_through((x - right, y - down), pointer.picture)
                self._sweep += 0.4 * 60 * self.orbit.distance * moved
                self._sweep /= max(glm.length(self._sweep) / _FASTEST_SWEEP, 1)
        self._breath = {
            "breath_from": self.params.position if pointer else (0.0, 0.0, 0.0),
            "breath_way": tuple(way),
            "breath_sweep": tuple(self._sweep),
            "breath_speed": speed,
        }
        return super().point(pointer)

    def readouts(self) -> Mapping[str, str]:
        return {"Particles": f"{self.count:,}", "Step": f"{self.steps:,}"}

    def state(self) -> Arrays:
        places, motions, coolings = (
            buffer.read(np.float32).reshape(self.count, -1) for buffer in self._buffers.values()
        )
        return {
            "position": places[:, :3],
            "temperature": places[:, 3],
            "velocity": motions[:, :3],
            "age": motions[:, 3],
            "cooling": coolings[:, 0],
            "clock": np.array(self.clock),
        }

    @property
    def work_per_step(self) -> int:
        return self.count

    @property
    def showcase_steps(self) -> int:
        return 60

    @classmethod
    def workloads(cls) -> Sequence[Workload]:
        return reference.WORKLOADS


def _packed(arrays: Arrays, count: int, seed: int) -> dict[str, Array]:
    """The shader's buffers. Particles of no age live a whole life, then join the cycle in turn."""
    waiting = cycle.slots(np.arange(count), seed)[1] - 2
    position = shaped(arrays, "position", (count, 3), _FAR)
    temperature = shaped(arrays, "temperature", (count,), (0, 1e6))
    velocity = shaped(arrays, "velocity", (count, 3), _FAR, 0.0)
    age = shaped(arrays, "age", (count,), (-2, 1), waiting)
    return {
        "places": np.column_stack([position, temperature]).astype(np.float32),
        "motions": np.column_stack([velocity, age]).astype(np.float32),
        "coolings": shaped(arrays, "cooling", (count,), (0, 1e3), 1.0).astype(np.float32),
    }


def _backed_off(view: Mapping[str, Any], points: Array) -> tuple[float, ...]:
    """The camera's position, at twice the distance as often as it takes to see all the points."""
    position, target = np.array(view["position"]), np.array(view["look_at"])
    distance = math.dist(position, target)
    outwards = (position - target) / distance
    nearer = (points - target) @ outwards
    aside = np.linalg.norm(np.cross(points - target, outwards), axis=1)
    needed = (nearer + aside / math.tan(math.radians(FireParams.fov) / 2) + 0.1).max()
    doublings = math.ceil(math.log2(max(needed / distance, 1)))
    return tuple((position + outwards * distance * (2**doublings - 1)).tolist())

"""The least demo that can be edited."""

from types import MappingProxyType

import numpy as np

from engine.params import Cost, SceneParams, param
from engine.scene import Scene, Start


class Sketch(Scene):
    """Counts clicks."""

    name, title = "sketch", "Sketch"
    presets = MappingProxyType({"large": {"size": 9}})
    state_names = frozenset({"marks"})
    suffixes = (".marks",)
    escape_saves_and_quits = True
    work_per_step = showcase_steps = 1

    class Params(SceneParams):
        size: int = param(4, "Restarts", group="Paper", limits=(1, 9), cost=Cost.RESTART)
        grain: int = param(4, "Recompiles", group="Paper", limits=(1, 9), cost=Cost.RECOMPILE)

    def setup(self, arrays):
        self.marks = int(arrays.get("marks", 0))

    def step(self, count):
        pass

    def draw(self, target):
        target.write(np.full((*target.size[::-1], 4), 0.2, np.float32))

    def state(self):
        return {"marks": np.array(self.marks)}

    def mark(self):
        self.marks += 1
        self.has_unsaved_edits = True

    def point(self, pointer):
        if pointer and pointer.pressed:
            self.mark()

    @classmethod
    def parse(cls, data):
        return Start(arrays={"marks": int(data)})

    @classmethod
    def output_suffixes(cls):
        return [*super().output_suffixes(), ".marks"]

    def write(self, path):
        path.write_text(str(self.marks))

"""Gets a run its model: from a file, from the file that a state names, or from the library."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from engine import progress
from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models import read_model
from engine.formats.models.model import Model
from engine.params import Settings
from engine.scene import Arrays, Start
from scenes.pathtracer import staging
from scenes.pathtracer.geometry import Extent
from scenes.pathtracer.library import SCENES
from scenes.pathtracer.params import Params

_KEEP_A_FILE = frozenset({"camera", "up_axis", "detail"})


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    path: Path | None = None

    @cached_property
    def extent(self) -> Extent:
        return Extent.of(self.model)

    @cached_property
    def checksum(self) -> int:
        """Of the shapes, the lights and the plain colours, to tell if a file has been edited."""
        model = self.model
        checksum = zlib.crc32(repr([(each.centre, each.radius) for each in model.spheres]).encode())
        checksum = zlib.crc32(
            np.array([(*each.position, *each.intensity) for each in model.lights]), checksum
        )
        for mesh in model.meshes:
            colours = *mesh.material.colour, *mesh.material.emission, mesh.material.roughness
            for numbers in mesh.positions, mesh.faces, colours:
                checksum = zlib.crc32(np.ascontiguousarray(numbers, np.float32), checksum)
        return checksum

    def identity(self) -> Arrays:
        """What a state records, in place of the model itself."""
        if self.path is None:
            return {}
        return {"model": np.array(str(self.path)), "checksum": np.array(self.checksum, np.uint32)}

    def is_as_in(self, state: Arrays) -> bool:
        return all(
            np.array_equal(state.get(name), value) for name, value in self.identity().items()
        )  # type: ignore[arg-type]


def complete(start: Start, params: Params, chosen: Settings, seed: int) -> Start:
    def load() -> Start:
        subject = _subject_of(start, params, seed)
        warnings = list(subject.model.warnings)
        if "radiance" in start.arrays and not subject.is_as_in(start.arrays):
            warnings.append(f"{subject.path} has changed, so new samples will replace the picture")
        return replace(
            start,
            content=subject,
            suggested=staging.suggest(subject.model, subject.extent, chosen),
            survives=_KEEP_A_FILE if subject.path else frozenset(),
            warnings=warnings,
        )

    return progress.in_background(f"Opening {start.name or f'the {params.scene} scene'}", load)


def _subject_of(start: Start, params: Params, seed: int) -> Subject:
    if isinstance(start.content, Subject):
        return start.content
    if isinstance(start.content, Path):
        return Subject(read_model(start.content), start.content)
    if "model" not in start.arrays:
        return Subject(SCENES[params.scene](params.detail, seed))
    path = Path(str(start.arrays["model"]))
    with about(f"its model, {path}"):
        if not path.is_file():
            raise UserError("there is no such file")
        return Subject(read_model(path), path)

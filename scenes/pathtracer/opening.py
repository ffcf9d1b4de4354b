"""Gets a run its model: from a file, from the file that a state names, or from the library."""

import zlib
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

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
        """Of all that light meets, to tell whether the file has been edited."""
        return _checksum([*self.model.meshes, *self.model.spheres, *self.model.lights], {})

    def identity(self) -> Arrays:
        """What a state records, in place of the model itself."""
        if self.path is None:
            return {}
        return {"model": np.array(str(self.path)), "checksum": np.array(self.checksum, np.uint32)}

    def is_as_in(self, state: Arrays) -> bool:
        return self.path is None or np.array_equal(state.get("checksum", -1), self.checksum)


def _checksum(thing: Any, known: dict[int, int]) -> int:
    """`known` holds those of arrays, which are often shared."""
    if isinstance(thing, np.ndarray):
        if id(thing) not in known:
            known[id(thing)] = zlib.crc32(np.ascontiguousarray(thing).data)
        return known[id(thing)]
    if is_dataclass(thing):
        thing = list(vars(thing).values())
    if isinstance(thing, list | tuple):
        thing = [_checksum(part, known) for part in thing]
    return zlib.crc32(str(thing).encode())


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

"""Gets a run its model: from a file, from the file that a state names, or from the library."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from engine import progress
from engine.formats.models import read_model
from engine.formats.models.model import Model
from engine.params import Settings
from engine.scene import Start
from engine.tracing.provenance import file_of
from scenes.pathtracer import staging
from scenes.pathtracer.extent import Survey
from scenes.pathtracer.library import SCENES
from scenes.pathtracer.params import Params

_KEEP_A_FILE = frozenset({"camera", "up_axis", "detail"})


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    path: Path | None = None

    @cached_property
    def survey(self) -> Survey:
        return Survey.of(self.model)


def complete(start: Start, params: Params, chosen: Settings, seed: int) -> Start:
    def load() -> Start:
        subject = _subject_of(start, params, seed)
        return replace(
            start,
            content=subject,
            suggested=staging.suggest(subject.model, subject.survey, chosen),
            survives=_KEEP_A_FILE if subject.path else frozenset(),
            warnings=subject.model.warnings,
        )

    return progress.in_background(f"Opening {start.name or f'the {params.scene} scene'}", load)


def _subject_of(start: Start, params: Params, seed: int) -> Subject:
    if isinstance(start.content, Subject):
        return start.content
    if path := file_of(start):
        return Subject(read_model(path), path)
    return Subject(SCENES[params.scene](params.detail, seed))

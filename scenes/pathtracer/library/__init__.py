"""The built-in scenes. Each is made from a level of detail, where 1 is usual, and a seed."""

from collections.abc import Callable, Mapping

from engine.formats.models.model import Model
from scenes.pathtracer.library import cornell, glass, town

SCENES: Mapping[str, Callable[[float, int], Model]] = {
    "cornell": cornell.build,
    "glass": glass.build,
    "town": town.build,
}

"""The built-in scenes. Each is made from a level of detail, where 1 is usual, and a seed."""

from collections.abc import Callable, Mapping

from engine.formats.models.model import Model
from scenes.pathtracer.library.cornell import cornell
from scenes.pathtracer.library.glass import glass

SCENES: Mapping[str, Callable[[float, int], Model]] = {
    "cornell": cornell,
    "glass": glass,
}

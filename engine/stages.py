"""A chain of stages that the user switches and reorders, held in one parameter as text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from engine.errors import UserError, unknown


@dataclass(frozen=True)
class Stages:
    """The text names stages in order. Those that are off are left out, or have a minus sign.

    In the panel, a stage unfolds to the group of parameters that has its name.
    """

    purposes: Mapping[str, str]  # by name, in the usual order
    parameter: str
    viewer: str  # the parameter that shows a stage alone, when set to its name

    def parse(self, text: str) -> dict[str, bool]:
        """Whether each is on, in order. One that is left out takes its usual place."""
        words = [word for word in re.split(r"""[\s,;+>\[\]'"]+""", text.lower()) if word.strip("-")]
        order: list[str] = []
        for word in [] if words in (["none"], ["off"]) else words:
            name = word.removeprefix("-")
            if name not in self.purposes:
                raise unknown("stage", name, [*self.purposes, "none"])
            if name in order:
                raise UserError(f"{self.parameter} names {name!r} twice")
            order.append(name)
        place = 0
        for name in self.purposes:
            if name not in order:
                order.insert(place, name)
            place = max(place, order.index(name) + 1)
        return {name: name in words for name in order}

    def spell(self, switches: Mapping[str, bool]) -> str:
        """Stages that are off are named only if some would otherwise lose their places."""
        short = ",".join(name for name, is_on in switches.items() if is_on) or "none"
        if list(self.parse(short)) == list(switches):
            return short
        return ",".join(name if is_on else f"-{name}" for name, is_on in switches.items())

    def canonical(self, text: str) -> str:
        return self.spell(self.parse(text))

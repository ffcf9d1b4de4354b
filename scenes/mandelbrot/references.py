"""Has reference orbits worked out on another thread, and keeps the latest on the GPU."""

from dataclasses import dataclass

from engine import progress
from engine.device import Array, Device
from scenes.mandelbrot.methods import Reference
from scenes.mandelbrot.orbit import Orbit, follow_centre, is_near
from scenes.mandelbrot.skips import tables
from scenes.mandelbrot.view import View

_PATIENCE_SECONDS = 0.004

Worked = tuple[Orbit, dict[str, Array]]


def _work_out(view: View, most: int) -> Worked:
    orbit = follow_centre(view, most)
    return orbit, tables(orbit.points)


@dataclass
class _Order:
    view: View
    most: int
    errand: progress.Errand[Worked]


class References:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._latest: Reference | None = None
        self._made_for: tuple[View, int] | None = None
        self._order: _Order | None = None

    @property
    def is_busy(self) -> bool:
        return self._order is not None

    def cancel(self) -> None:
        self._order = None

    def exact(self, view: View, most: int) -> Reference:
        """The view's own, so that its picture does not depend on what was looked at before."""
        if self._made_for != (view, most):
            self.cancel()
            worked = progress.in_background("Reference orbit", lambda: _work_out(view, most))
            self._keep(worked, view, most)
        assert self._latest
        return self._latest

    def at_hand(self, view: View, most: int, destination: View | None) -> Reference | None:
        """Any that will do. Failing that it orders one, for where the view is going if it can."""
        if self._latest and self._latest.orbit.serves(view, most):
            return self._latest
        order = self._order
        if not (order and order.most >= most and is_near(order.view, view)):
            wanted = view
            if destination and destination.width < view.width and is_near(destination, view):
                wanted = destination
            errand = progress.Errand(lambda: _work_out(wanted, most))
            self._order = order = _Order(wanted, most, errand)
        if order.errand.is_done(_PATIENCE_SECONDS):
            self._order = None
            self._keep(order.errand.result(), order.view, order.most)
            return self.at_hand(view, most, destination)
        return None

    def _keep(self, worked: Worked, view: View, most: int) -> None:
        orbit, arrays = worked
        buffers = {name: self._device.buffer_of(array) for name, array in arrays.items()}
        self._latest, self._made_for = Reference(orbit, buffers), (view, most)

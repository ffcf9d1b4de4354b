"""Has reference orbits worked out on another thread, and keeps the latest on the GPU."""

from dataclasses import dataclass, replace

from engine import progress
from engine.device import Array, Device
from scenes.mandelbrot.methods import Reference, longest_orbit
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
        self._refused: tuple[View, int] | None = None  # so that it is not tried in every frame
        self._order: _Order | None = None

    @property
    def is_busy(self) -> bool:
        return self._order is not None

    def cancel(self) -> None:
        self._order = None

    def exact(self, view: View, max_iterations: int) -> Reference:
        """The view's own, so that its picture does not depend on what was looked at before."""
        most = longest_orbit(view, max_iterations)
        if self._made_for != (view, most):
            self.cancel()
            worked = progress.in_background("Reference orbit", lambda: _work_out(view, most))
            self._keep(worked, view, most)
        assert self._latest
        return self._latest

    def at_hand(
        self, view: View, max_iterations: int, destination: View | None
    ) -> Reference | None:
        """Any that will do. Failing that it orders one, for where the view is going if it can."""
        most = longest_orbit(view, max_iterations)
        if self._latest and self._latest.orbit.serves(view, most):
            return self._latest
        if self._refused == (view, most):
            return None
        order = self._order
        if not (order and order.most >= most and is_near(order.view, view)):
            wanted, longest = view, most
            if destination and destination.width < view.width and is_near(destination, view):
                wanted = replace(destination, axes=view.axes, size=view.size)
                longest = longest_orbit(wanted, max_iterations)
            errand = progress.Errand(lambda: _work_out(wanted, longest))
            self._order = order = _Order(wanted, longest, errand)
        if not order.errand.is_done(_PATIENCE_SECONDS):
            return None
        self._order, self._refused = None, (view, most)  # unless the next line goes well
        latest = self._keep(order.errand.result(), order.view, order.most)
        return latest if latest.orbit.serves(view, most) else None

    def _keep(self, worked: Worked, view: View, most: int) -> Reference:
        orbit, arrays = worked
        buffers = {name: self._device.buffer_of(array) for name, array in arrays.items()}
        self._latest, self._made_for = Reference(orbit, buffers), (view, most)
        self._refused = None
        return self._latest

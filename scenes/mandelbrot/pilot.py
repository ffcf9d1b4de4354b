"""Moves the view by itself: from the whole set to a place, or to a minibrot that it has found."""

import math
from collections import deque
from dataclasses import replace
from decimal import Decimal

from engine.params import Settings
from engine.progress import Errand
from engine.scene import Point
from scenes.mandelbrot.minibrot import Minibrot, nearest_minibrot
from scenes.mandelbrot.params import MandelbrotParams
from scenes.mandelbrot.view import View, log2

_REMEMBERED = 100  # places
_EAGERNESS = 3.0  # a second; near the end, what is left shrinks at this rate
_CLOSE_ENOUGH = 2e-3  # of the width
_MOST_OCTAVES_AHEAD = 1.5  # of the last picture that could be made out
_LEAST_PERIODS = 50  # under a limit of fewer, a minibrot is a blot


class Pilot:
    """It lets go as soon as the user moves the view. Asked again on the way, it arrives at once."""

    def __init__(self) -> None:
        self.destination: View | None = None
        self.clear_width: Decimal | None = None  # of the last picture that could be made out
        self.history: deque[Settings] = deque(maxlen=_REMEMBERED)  # places left, the latest last
        self._steered_to: View | None = None
        self._search: Errand[Minibrot] | None = None

    @property
    def is_searching(self) -> bool:
        return self._search is not None and not self._search.is_done()

    def remember(self, params: MandelbrotParams) -> None:
        """Note where the view is, or is flying to, before it jumps away."""
        place = {**params.place(), **(self.destination.settings() if self.destination else {})}
        if place in self.history:
            self.history.remove(place)
        self.history.append(place)

    def back(self, params: MandelbrotParams) -> Settings:
        """Goes round the history, so that it loses nothing either."""
        self.remember(params)
        self.history.rotate()
        return self.history[-1]

    def notice(self, view: View) -> None:
        self._search = None
        if not self._steered_to or view.settings() != self._steered_to.settings():
            self.destination = None

    def dive(self, params: MandelbrotParams, view: View) -> Settings:
        if self.destination:
            return self._steer(self.destination)
        self.remember(params)
        self.destination, self.clear_width = view, None
        return self._steer(View.of(MandelbrotParams(), view.size))

    def seek_minibrot(self, view: View, pixel: Point) -> Settings | None:
        """Asked again while it searches, it gives up."""
        if self.destination:
            return self._steer(self.destination)
        self._search = None if self._search else Errand(lambda: nearest_minibrot(view, pixel))
        return None

    def fly(self, view: View, seconds: float, params: MandelbrotParams) -> Settings | None:
        if (search := self._search) and search.is_done():
            self._search = None
            found = search.result()
            self.remember(params)
            self.destination, self._steered_to = found.view, view
            is_too_low = params.max_iterations < _LEAST_PERIODS * found.period
            return {"max_iterations": 0} if is_too_low else None
        clear_width = self.clear_width or view.width
        if not self.destination or abs(log2(view.width / clear_width)) > _MOST_OCTAVES_AHEAD:
            return None
        return self._steer(flown(view, self.destination, seconds, params.zoom_speed))

    def _steer(self, view: View) -> Settings:
        self._steered_to = view
        if view is self.destination:
            self.destination = None
        return view.settings()


def flown(view: View, destination: View, seconds: float, speed: float) -> View:
    """A moment later. It backs out until the destination is in sight, then closes in on it.

    `speed` is in powers of ten a second.
    """
    distance = view.distance_to(destination.re, destination.im)
    is_in_sight = 2 * distance < view.width
    octaves = log2(view.width / max(destination.width, 0 if is_in_sight else 2 * distance))
    if abs(octaves) < _CLOSE_ENOUGH and distance / view.width < _CLOSE_ENOUGH:
        return destination
    left = math.exp(-_EAGERNESS * seconds)
    most = speed * math.log2(10) * seconds
    closer = view.zoomed(2 ** min(max(octaves * (1 - left), -most), most))
    if distance > view.width:
        return closer
    share = Decimal(left) * min(closer.width / view.width, Decimal(1))
    from_destination = replace(closer, re=destination.re, im=destination.im)
    return from_destination.moved_by(
        share * (view.re - destination.re), share * (view.im - destination.im)
    )

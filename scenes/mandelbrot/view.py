"""Which part of the plane a picture shows. Only its centre needs many digits."""

import math
from dataclasses import dataclass, replace
from decimal import MAX_PREC, Context, Decimal
from typing import Self

from pyglm import glm

from engine.device import Size
from engine.params import Settings
from engine.scene import Point, Pointer
from scenes.mandelbrot.params import FARTHEST, WIDTHS, MandelbrotParams

_EXACT = Context(prec=MAX_PREC)
_BRIEF = Context(prec=12)  # for widths
_DIGITS_BELOW_A_PIXEL = 5  # that a move keeps
_ZOOM_PER_NOTCH = 1.5
_MOST_NOTCHES = 20  # in one frame


def log2(number: Decimal) -> float:
    if not number:
        return -math.inf
    return math.log2(number.scaleb(-number.adjusted())) + number.adjusted() * math.log2(10)


def rounded(number: Decimal, place: int) -> Decimal:
    """To a multiple of 10^place, with no trailing zeros."""
    return _EXACT.normalize(_EXACT.quantize(number, Decimal(1).scaleb(place)))


def _turn(degrees: float) -> glm.dmat2:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return glm.dmat2(cos, sin, -sin, cos)


@dataclass(frozen=True)
class View:
    re: Decimal
    im: Decimal
    width: Decimal
    size: Size
    axes: glm.dmat2  # from steps right and down the picture to steps in the plane. It keeps areas

    @classmethod
    def of(cls, params: MandelbrotParams, size: Size) -> Self:
        along, factor = _turn(params.stretch_angle), 2**params.stretch
        stretch = along * glm.dmat2(factor, 0, 0, 1 / factor) * glm.transpose(along)
        flip, same = glm.dmat2(1, 0, 0, -1), glm.dmat2(1)
        axes = (flip if params.mirror else same) * _turn(params.rotation)
        axes = axes * (stretch if params.stretch else same) * flip
        re, im, width = map(Decimal, (params.center_re, params.center_im, params.width))
        return cls(re, im, width, size, axes)

    def settings(self) -> Settings:
        return {"center_re": str(self.re), "center_im": str(self.im), "width": str(self.width)}

    @property
    def pixel(self) -> Decimal:
        return self.width / self.size[0]

    @property
    def radius(self) -> Decimal:
        """From the centre to the farthest corner."""
        corners = (glm.dvec2(self.size[0], side * self.size[1]) / 2 for side in (1, -1))
        return self.pixel * Decimal(max(glm.length(self.axes * corner) for corner in corners))

    def distance_to(self, re: Decimal, im: Decimal) -> Decimal:
        return ((re - self.re) ** 2 + (im - self.im) ** 2).sqrt()

    def from_centre(self, pixel: Point) -> glm.dvec2:
        return glm.dvec2(pixel) - glm.dvec2(self.size) / 2

    def moved_by(self, re: Decimal, im: Decimal) -> Self:
        """A coordinate that does not move keeps all its digits."""

        def moved(start: Decimal, by: Decimal) -> Decimal:
            place = self.pixel.adjusted() - _DIGITS_BELOW_A_PIXEL
            end = _EXACT.add(rounded(start, place), rounded(by, place)) if by else start
            return min(max(end, -FARTHEST), FARTHEST)

        return replace(self, re=moved(self.re, re), im=moved(self.im, im))

    def moved(self, pixels: glm.dvec2) -> Self:
        re, im = self.axes * pixels
        return self.moved_by(self.pixel * Decimal(re), self.pixel * Decimal(im))

    def with_width(self, width: Decimal) -> Self:
        return replace(self, width=_BRIEF.plus(min(max(width, WIDTHS[0]), WIDTHS[1])))

    def zoomed(self, factor: float, about: Point | None = None) -> Self:
        """The point under the pixel `about` stays there."""
        closer = self.with_width(self.width / Decimal(factor))
        if about is None:
            return closer
        return closer.moved(self.from_centre(about) * float(self.width / closer.width - 1))

    def steered(self, pointer: Pointer) -> Self:
        """After a drag and the wheel; this very object if there were none."""
        view = self
        if any(pointer.moved) and (pointer.drags("left") or pointer.drags("middle")):
            view = view.moved(-glm.dvec2(pointer.moved))
        notches = min(max(pointer.wheel, -_MOST_NOTCHES), _MOST_NOTCHES)
        return view.zoomed(_ZOOM_PER_NOTCH**notches, pointer.pixel) if notches else view

    def to_pixels_of(self, other: "View") -> glm.dmat3:
        """For views of much the same place and scale."""
        apart = (float(d / other.pixel) for d in (self.re - other.re, self.im - other.im))
        back = glm.inverse(other.axes)
        linear = back * self.axes * glm.dmat2(float(self.pixel / other.pixel))
        corner = back * glm.dvec2(*apart) + linear * self.from_centre((0, 0))
        (a, b), (c, d) = linear.to_tuple()
        x, y = corner - other.from_centre((0, 0))
        return glm.dmat3(a, b, 0, c, d, 0, x, y, 1)

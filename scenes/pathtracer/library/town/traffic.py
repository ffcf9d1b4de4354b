"""Whatever moves. Each faces +x, and its main colour is left bare."""

import numpy as np

from engine.formats.models.shapes import (
    Shape,
    ball,
    box,
    cylinder,
    lathe,
    loft,
    merge,
    panel,
    polygon,
    prism,
    rounded_box,
)
from scenes.pathtracer.library.town import palette as paint


def _body(finish: int, length: float, height: float, width: float) -> Shape:
    if finish < 2:
        return box(length, height, width)
    return rounded_box(length, height, width, min(0.3, height / 2.2), 2)


def _wheels(finish: int, axles: list[float], radius: float, track: float) -> Shape:
    axle = cylinder(radius, track, 4 + 3 * finish).painted(paint.BLACK)
    if finish == 2:
        axle += cylinder(radius / 2, track + 0.06, 6).moved(y=-0.03).painted(paint.WHITE)
    return axle.moved(y=-track / 2).turned(90, "x").copies([(x, radius, 0) for x in axles])


def _glazing(count: int, length: float, height: float, width: float) -> Shape:
    """A band of windows round a body of this length and width."""
    pitch = (length - 0.6) / count
    places = [((index - (count - 1) / 2) * pitch, 0, width / 2 + 0.02) for index in range(count)]
    side = panel(pitch - 0.2, height).copies(places)
    end = panel(width - 0.5, height).moved(z=length / 2 + 0.02).turned(90)
    return (side + end).around(2).painted(paint.PANE)


def car(finish: int) -> Shape:
    cabin = prism([(-1.45, 1), (0.95, 1), (0.45, 1.6), (-1.15, 1.6)], 1.5).painted(paint.PANE)
    parts = [_body(finish, 3.8, 0.8, 1.8).moved(y=0.28), cabin]
    if finish:
        roof = box(1.7, 0.12, 1.56).moved(-0.35, 1.58) + box(0.16, 0.6, 1.54).moved(-0.35, 1)
        parts += [roof, _wheels(finish, [-1.15, 1.15], 0.38, 1.9)]
    if finish == 2:
        parts.append(
            ball(0.17, 6).copies([(1.83, 0.75, z) for z in (-0.55, 0.55)], colours=paint.WHITE)
        )
    return merge(parts)


def lorry(finish: int) -> Shape:
    cab = _body(finish, 1.8, 1.9, 2.1) + _glazing(1, 1.8, 0.65, 2.1).moved(y=0.95)
    load = box(3.8, 2.2, 2.2).moved(-0.95, 0.75).painted(paint.WHITE)
    band = box(3.84, 0.6, 2.24).moved(-0.95, 1.5)
    return merge([cab.moved(1.95, 0.4), load, band, _wheels(finish, [-1.8, 1.8], 0.45, 2.25)])


def bus(finish: int) -> Shape:
    decks = _glazing(6, 7.6, 0.75, 2.3).copies([(0, 1.3, 0), (0, 2.75, 0)])
    trim = box(7.64, 0.16, 2.34).moved(y=2.3) + box(6.8, 0.1, 1.6).moved(y=3.85)
    body = _body(finish, 7.6, 3.5, 2.3).moved(y=0.4)
    return merge([body, decks, trim.painted(paint.CREAM), _wheels(finish, [-2.3, 2.4], 0.5, 2.4)])


def locomotive(finish: int) -> Shape:
    sides = 6 + 4 * finish
    boiler = cylinder(1.0, 5, sides) + cylinder(1.04, 0.15, sides).copies(
        [(0, y, 0) for y in (1.2, 2.6, 4)], colours=paint.YELLOW
    )
    boiler += cylinder(1.06, 0.9, sides).moved(y=4.6).painted(paint.BLACK)
    funnel = lathe([(0.3, 0), (0.32, 0.8), (0.55, 1.3), (0, 1.2)], sides).moved(3.2, 3)
    cab = box(2.4, 2.6, 2.5) + _glazing(2, 2.4, 0.8, 2.5).moved(y=1.4)
    return merge(
        [
            boiler.turned(-90, "z").moved(-1.6, 2.15),
            cab.moved(-2.7, 1.1),
            (funnel + box(2.9, 0.25, 2.8).moved(-2.7, 3.68)).painted(paint.BLACK),
            ball(0.55, sides).moved(0.9, 3.15).painted(paint.YELLOW),
            box(8.4, 0.35, 2.6).moved(y=0.85).painted(paint.RED),
            _wheels(finish, [-2.2, -0.6, 1.0, 2.6], 0.72, 2.7),
        ]
    )


def carriage(finish: int) -> Shape:
    upper = box(8.04, 1.2, 2.54).painted(paint.CREAM) + _glazing(6, 8.04, 0.8, 2.54).moved(y=0.2)
    roof = prism([(-1.4, 0), (1.4, 0), (0.8, 0.45), (-0.8, 0.45)], 8.3).turned(90)
    wheels = _wheels(finish, [-3, -1.9, 1.9, 3], 0.45, 2.2)
    return merge([box(8, 1.3, 2.5).moved(y=0.7), upper.moved(y=1.95), roof.moved(y=3.1), wheels])


def _hull(length: float, beam: float, height: float) -> Shape:
    side = [(-0.5, 0.36), (-0.25, 0.5), (0.1, 0.5), (0.34, 0.32)]
    outline = [*side, (0.5, 0), *((x, -z) for x, z in reversed(side))]
    rim = np.insert(np.array(outline) * (length, beam), 1, height, axis=1)
    planks = loft([rim * (0.82, -0.4, 0.7), rim * (0.98, 0.75, 0.98)])
    rail = loft([rim * (0.98, 0.75, 0.98), rim, rim, rim * (0.93, 1, 0.86)]).painted(paint.WHITE)
    return merge([planks, rail, polygon(rim * (0.97, 0.85, 0.97)).painted(paint.TIMBER)])


def dinghy() -> Shape:
    cover = prism([(-0.6, 0), (0.6, 0), (0, 0.4)], 2.4).turned(90).moved(-0.3, 0.6)
    return _hull(4.4, 1.8, 0.65) + cover


def yacht() -> Shape:
    mainsail = polygon([(0.3, 1.6, 0), (0.3, 8, 0), (-2.9, 1.6, 0.7)])
    jib = polygon([(3.1, 1, 0), (0.5, 7, 0), (0.6, 1.3, 0.6)])
    cabin = box(2, 0.7, 1.3).moved(-0.4, 0.6)
    mast = box(0.14, 8.2, 0.14).moved(0.4).painted(paint.TIMBER)
    return merge([_hull(6.6, 2.4, 0.85), (mainsail + cabin).painted(paint.WHITE), jib, mast])


def steamer(finish: int) -> Shape:
    saloon = box(7, 1.7, 3) + _glazing(6, 7, 0.7, 3).moved(y=0.7) + box(7.8, 0.14, 3.6).moved(y=1.7)
    bridge = box(2, 1.5, 2.2) + _glazing(2, 2, 0.65, 2.2).moved(y=0.65)
    sides = 6 + 3 * finish
    funnel = cylinder(0.62, 2, sides).painted(paint.YELLOW)
    funnel += cylinder(0.66, 0.5, sides).moved(y=1.8).painted(paint.BLACK)
    decks = saloon.moved(-0.8, 1.1) + bridge.moved(1.3, 2.9) + funnel.moved(-1.6, 2.9)
    return merge(
        [_hull(13, 4.6, 1.35), decks.painted(paint.WHITE), box(2.4, 0.15, 2.6).moved(1.3, 4.4)]
    )


def person(finish: int) -> Shape:
    """A peg doll, a little larger than life so that it shows."""
    sides = 2 + 2 * max(finish, 1)
    coat = lathe([(0.3, 0.65), (0.3, 1.3), (0, 1.55)], sides)
    legs = lathe([(0.14, 0), (0.25, 0.7)], sides).painted(paint.SLATE)
    return merge([coat, legs, ball(0.22, sides).moved(y=1.68).painted(paint.SKIN)])


def sheep() -> Shape:
    legs = box(0.14, 0.5, 0.5).copies([(-0.4, 0, 0), (0.4, 0, 0)])
    fleece = ball(0.5, 6).scaled((1.6, 1, 1.1)).moved(y=0.8).painted(paint.WHITE)
    return fleece + (legs + box(0.45, 0.32, 0.3).moved(0.85, 0.8)).painted(paint.BLACK)

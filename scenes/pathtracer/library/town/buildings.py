"""Houses and landmarks. Each stands on the origin and faces +z."""

from functools import cache

import numpy as np

from engine.device import Array
from engine.formats.models.shapes import (
    Shape,
    ball,
    box,
    circle,
    cylinder,
    lathe,
    merge,
    panel,
    polygon,
    prism,
    tube,
)
from scenes.pathtracer.library.town import palette as paint
from scenes.pathtracer.library.town.site import Site

STOREY = 2.7
HOUSE_DEPTH = 7.2
_EAVES = 0.4


def _row(count: int, length: float) -> Array:
    """Places along x, at the middles of equal parts of `length`."""
    return np.outer((np.arange(count) + 0.5) / count - 0.5, (length, 0, 0))


def _both_sides(shape: Shape, apart: float) -> Shape:
    return shape.moved(z=apart / 2).around(2)


@cache
def _window(finish: int) -> Shape:
    if finish < 2:
        pane = panel(0.85, 1.25).moved(y=0.12, z=0.06).painted(paint.PANE)
        return (panel(1.1, 1.5).moved(z=0.03) + pane).painted(paint.WHITE)
    panes = panel(0.39, 0.58).copies([(x, y, 0.08) for x in (-0.23, 0.23) for y in (0.14, 0.79)])
    frame = box(1.1, 1.5, 0.12) + box(1.3, 0.12, 0.4).moved(y=-0.06)
    return (frame + panes.painted(paint.PANE)).painted(paint.WHITE)


@cache
def _flower_box() -> Shape:
    blooms = ball(0.22, 4).copies(_row(3, 1.1)).moved(y=0.2, z=0.3)
    return box(1.2, 0.3, 0.34).moved(y=-0.2, z=0.3).painted(paint.HEDGE) + blooms


@cache
def _door() -> Shape:
    step = box(1.6, 0.35, 0.8).painted(paint.STONE)
    return step + box(1.4, 2.4, 0.14).painted(paint.WHITE) + panel(1.05, 2.2).moved(z=0.09)


def _awning(width: float, reach: float) -> Shape:
    """Striped, with every other stripe left bare. It slopes down from the origin."""
    count = 2 * round(width / 1.1) + 1
    cloth = panel(width / count, reach).moved(y=-reach).turned(-65, "x")
    stripe = cloth + panel(width / count, 0.25).moved(y=-0.423 * reach - 0.25, z=0.906 * reach)
    places = _row(count, width)
    return stripe.copies(places[::2]) + stripe.copies(places[1::2]).painted(paint.WHITE)


def _gabled(site: Site, span: float, length: float, height: float, rise: float) -> Shape:
    """Bare walls under a roof whose ridge runs along z."""
    half = span / 2
    walls = prism(
        [(-half, -1), (half, -1), (half, height), (0, height + rise), (-half, height)], length
    )
    run, width = float(np.hypot(half, rise)) + _EAVES, length + _EAVES
    colour = site.pick(paint.ROOFS)
    slope = box(run, 0.2, width).moved(x=run / 2, y=-0.05).painted(colour)
    if site.finish == 2:
        x, z = np.meshgrid(
            _row(round(run / 0.65), run)[:, 0], _row(round(width / 0.55), width)[:, 0]
        )
        tile = _tile().scaled((run / x.shape[1], 1, width / x.shape[0]))
        places = np.stack([x + run / 2, 0 * x + 0.14, z], axis=-1)
        slope += tile.copies(places, colours=colour * site.random.uniform(0.78, 1.15, (x.size, 1)))
    roof = slope.turned(-np.degrees(np.arctan2(rise, half)), "z").around(2)
    ridge = box(0.42, 0.36, width + 0.06).painted(0.7 * colour)
    return walls + (roof + ridge).moved(y=height + rise)


@cache
def _tile() -> Shape:
    """A ridged tile of unit size, whose lower end (+x) laps over the next."""
    top = [(-0.5, 0.04, 0), (0.5, 0.18, 0)]
    left, right = (0.5, 0.03, 0.5), (0.5, 0.03, -0.5)
    return (
        polygon([top[0], left, top[1]])
        + polygon([top[0], top[1], right])
        + polygon([left, right, top[1]])
    )


def _windows(site: Site, width: float, floors: range, dressing: Shape | None = None) -> Shape:
    window = _window(site.finish) if dressing is None else _window(site.finish) + dressing
    columns = _row(int(width / 2.1), width - 0.4)
    return window.copies([columns + np.array([0, 0.95 + STOREY * floor, 0]) for floor in floors])


def _ground_floor(site: Site, width: float, is_shop: bool) -> Shape:
    door = _door().moved(x=1.3 - width / 2)
    if not is_shop:
        return door + _windows(site, width - 2, range(1)).moved(x=1)
    display = panel(width - 3, 1.6).moved(1, 0.7, 0.1).painted(paint.PANE)
    front = box(width - 2.6, 2.5, 0.16).moved(x=1)
    return merge([door, display, front, _awning(width - 0.6, 1.5).moved(y=3.1)])


def house(site: Site, width: float, storeys: int, is_shop: bool) -> Shape:
    """Its walls are left bare."""
    height, rise = storeys * STOREY + 0.5, site.random.uniform(2.7, 3.7)
    shows_gable = width < 7 and site.random.random() < 0.7
    if shows_gable:
        parts = [_gabled(site, width, HOUSE_DEPTH, height, rise)]
    else:
        parts = [_gabled(site, HOUSE_DEPTH, width, height, rise).turned(90)]
    if site.finish == 0:
        return parts[0]

    chimney = box(0.8, rise + 0.6, 0.8).painted(paint.BRICK)
    dressing = None
    if site.finish == 2:
        cap = box(1.0, 0.16, 1.0).painted(paint.STONE) + cylinder(0.2, 0.6, 6).painted(paint.EARTH)
        chimney += cap.moved(y=rise + 0.55)
        dressing = _flower_box() if site.random.random() < 0.4 else None
        band = box(width + 0.12, 0.16, HOUSE_DEPTH + 0.12).moved(y=STOREY + 0.3)
        parts.append(band.painted(paint.WHITE))
    parts.append(chimney.moved(width * site.pick([-0.25, 0.25]).item(), height, -1.2))

    front = [_ground_floor(site, width, is_shop)]
    if storeys > 1:
        front.append(_windows(site, width, range(1, storeys), dressing))
    attic = _window(site.finish).scaled(0.8).moved(y=height + 0.3)
    if shows_gable:
        parts.append(_both_sides(attic, HOUSE_DEPTH))
    elif site.finish == 2:
        dormer = _gabled(site, 1.4, 2.2, 1.3, 0.6).moved(y=height + 0.6, z=-1.1) + attic.moved(
            y=0.5
        )
        parts.append(_both_sides(dormer.copies(_row(int(width / 3.2), width)), HOUSE_DEPTH - 1.2))
    parts += [
        merge(front).painted(site.pick(paint.GLOSS)).moved(z=HOUSE_DEPTH / 2),
        _windows(site, width, range(storeys)).moved(z=HOUSE_DEPTH / 2).turned(180),
        _both_sides(_windows(site, HOUSE_DEPTH - 1.5, range(storeys)), width).turned(90),
    ]
    return merge(parts)


def _lancet(width: float, height: float) -> Shape:
    """A pointed opening in a pale surround."""
    outline = np.array([(-1, 0), (1, 0), (1, 0.7), (0.65, 0.88), (0, 1), (-0.65, 0.88), (-1, 0.7)])
    opening = polygon(np.insert(outline * (width / 2, height), 2, 0.12, axis=1))
    surround = prism(outline * (width / 2 + 0.25, height + 0.5), 0.2).moved(y=-0.2)
    return surround.painted(paint.WHITE) + opening


def _spire(width: float, height: float) -> Shape:
    profile = np.array([(0, 0), (0.75, 0), (0.42, 0.16), (0, 1)]) * (width, height)
    return lathe(profile, 4).faceted().painted(paint.COPPER)


def _clock() -> Shape:
    rim = cylinder(1.75, 0.15, 16).painted(paint.BLUE) + cylinder(1.45, 0.2, 16).painted(
        paint.WHITE
    )
    hands = panel(0.2, 1.25).turned(-60, "z") + panel(0.24, 0.9).turned(55, "z").moved(z=0.02)
    hours = panel(0.12, 0.25).moved(y=1.1, z=-0.02).around(12, "z")
    return rim.turned(90, "x") + (hands + hours).moved(z=0.25).painted(paint.BLACK)


def church(site: Site) -> Shape:
    """The tower is at the origin, and the nave runs off along -x."""
    glazing = _lancet(1.3, 4.2).painted(paint.PANE).copies(_row(4, 16)).moved(y=2.4)
    buttresses = box(0.8, 6, 1.4).copies(_row(5, 20)).painted(paint.STONE)
    nave = _gabled(site, 9, 18, 8, 5).turned(90) + _both_sides(glazing + buttresses, 9)
    belfry = _lancet(0.9, 2.8).copies(_row(2, 3.8)).moved(y=17.8).painted(paint.BLACK)
    face = [belfry, _clock().moved(y=14.2), _lancet(1, 3).moved(y=7).painted(paint.PANE)]
    face.append(_lancet(2.2, 3.8).moved(y=0.3).painted(paint.RED))
    ledges = box(6.6, 0.4, 6.6).copies([(0, y, 0) for y in (5.6, 11.4, 16.7, 21.7)])
    pinnacle = box(0.9, 1.2, 0.9) + _spire(1.1, 2.4).moved(y=1.2)
    return merge(
        [
            nave.moved(x=-11.5),
            box(6, 22, 6),
            merge(face).moved(z=3).around(4),
            ledges.painted(paint.WHITE),
            pinnacle.moved(2.7, 22, 2.7).around(4),
            _spire(5.2, 10).moved(y=22),
            ball(0.45, 8).moved(y=32).painted(paint.YELLOW),
        ]
    ).painted(paint.CREAM)


def stall() -> Shape:
    """For the market. Its stripes are left bare."""
    posts = box(0.12, 2.1, 0.12).moved(1.1, 0, 1.1).around(4) + box(2.4, 0.9, 1.8)
    return posts.painted(paint.TIMBER) + _awning(3.0, 1.5).moved(y=2.7).around(2)


def fountain(sides: int) -> Shape:
    basin = lathe([(3, 0), (3, 0.8), (3, 0.8), (2.6, 0.8), (2.6, 0.8), (2.6, 0)], sides)
    tiers = [
        (0.7, 0),
        (0.3, 1.6),
        (1.4, 2.1),
        (0.25, 2),
        (0.2, 3),
        (0.7, 3.3),
        (0.2, 3.3),
        (0, 4.2),
    ]
    pool = cylinder(2.7, 0.6, sides).painted(paint.POOL)
    return pool + (basin + lathe(tiers, sides)).painted(paint.WHITE)


def windmill(sides: int) -> Shape:
    tower = lathe([(3.4, -2), (2.1, 10)], 8).faceted().painted(paint.WHITE)
    cap = lathe([(0, 10), (2.5, 10), (2.2, 11.6), (1.2, 12.8), (0, 13.2)], sides)
    gallery = cylinder(4.1, 0.3, 8).moved(y=3).painted(paint.TIMBER)
    slats = box(1.8, 0.42, 0.08).copies([(0.95, y, 0) for y in np.arange(2, 8, 0.6)])
    sail = box(0.3, 8, 0.3).painted(paint.BARK) + slats.painted(paint.WHITE)
    sails = sail.turned(32, "z").around(4, "z").moved(y=11, z=3.1)
    shaft = box(0.6, 0.6, 3).moved(y=10.7, z=2)
    return merge([tower, gallery, sails, (cap + shaft).painted(paint.RED)])


def big_wheel(sides: int) -> Shape:
    radius, hub, cabins = 9.0, 11.8, 12
    rim = tube(radius * circle(2 * cabins)[:, [0, 2, 1]], 0.16, 4)
    wheel = rim + rim.scaled(0.6) + box(0.16, radius, 0.16).around(cabins, "z")
    leg = box(0.45, hub + 0.9, 0.45).moved(y=-hub - 0.9)
    legs = (leg.turned(22, "z") + leg.turned(-22, "z")).painted(paint.RED)
    axle = cylinder(0.7, 3.6, sides).moved(y=-1.8).turned(90, "x").painted(paint.YELLOW)
    tub = lathe([(0, -2.1), (0.7, -2.1), (0.95, -1.2), (0, -1.3)], sides)
    cabin = tub + lathe([(1.05, -0.5), (0, 0.1)], sides) + box(0.12, 1.4, 0.12).moved(y=-1.4)
    angles = np.arange(cabins) * 2 * np.pi / cabins
    pivots = radius * np.stack([np.sin(angles), np.cos(angles), 0 * angles], axis=-1)
    ride = [
        _both_sides(wheel.painted(paint.WHITE), 2.2),
        _both_sides(legs, 3.1),
        axle,
        cabin.copies(pivots, colours=np.resize(paint.BUNTING, pivots.shape)),
    ]
    return merge(ride).moved(y=hub)


def _striped(profile: list[tuple[float, float]], stripes: int) -> Shape:
    """A faceted `lathe` in gores, of which every other one is left bare."""
    shape = lathe(profile, stripes).faceted()
    x, _, z = shape.positions[shape.faces].mean(axis=1).T
    is_white = np.round(np.arctan2(x, z) * stripes / (2 * np.pi)) % 2 == 0
    return merge([shape.with_faces(is_white).painted(paint.WHITE), shape.with_faces(~is_white)])


def big_top() -> Shape:
    canvas = _striped([(5, 0), (5, 2.6), (5.4, 2.5), (2, 4.4), (0, 7)], 20).painted(paint.RED)
    flag = polygon([(0, 8, 0), (1.6, 8.4, 0), (0, 8.8, 0)]) + box(0.12, 8.8, 0.12)
    return canvas + flag.painted(paint.YELLOW)


def parasol() -> Shape:
    table = cylinder(0.55, 0.75, 6) + box(0.08, 2.4, 0.08)
    return table.painted(paint.WHITE) + _striped([(1.35, 2.1), (0, 2.7)], 8)


def street_lamp() -> Shape:
    post = lathe([(0.16, 0), (0.07, 1), (0.06, 3.8)], 4).painted(paint.GREEN / 2)
    return post + ball(0.28, 6).moved(y=3.9).painted(paint.WHITE)

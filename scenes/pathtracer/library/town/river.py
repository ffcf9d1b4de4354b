"""The river, its boats, and the bridges and the railway that cross it."""

import numpy as np

from engine.formats.models.shapes import Shape, ball, box, merge, prism, sheet
from scenes.pathtracer.library.town import palette as paint
from scenes.pathtracer.library.town import traffic
from scenes.pathtracer.library.town.site import (
    BRIDGE_LEVEL,
    BRIDGES,
    GLOSSY,
    RAILWAY,
    RIVER,
    ROAD,
    TOWN,
    WATER_LEVEL,
    WET,
    Site,
    grid,
    right_across,
    spaced,
)

_MIDSTREAM = RIVER.centre[1]
_TRACK_LEVEL = 8.0
_VIADUCT_SPAN = 10.0


def _arch(site: Site, span: float, spring: float, top: float, depth: float) -> Shape:
    """One bay, from the middle of a pier to the middle of the next. Its walls are left bare."""
    half, inner, foot = span / 2, span / 2 - 0.8, WATER_LEVEL - 1
    angles = np.linspace(0, np.pi / 2, 3 + 2 * site.finish)
    curve = np.stack([inner * np.cos(angles), spring + (top - 0.9 - spring) * np.sin(angles)], -1)
    haunch = prism([(half, top), (0, top), *curve[::-1], (half, spring)], depth)
    parts = [haunch, box(half - inner, spring - foot, depth + 0.4).moved((half + inner) / 2, foot)]
    if site.finish == 2:
        stones = box(0.75, 0.55, depth + 0.16).copies(
            np.insert(curve[:-1], 2, 0, axis=1), np.degrees(angles[:-1]), axis="z"
        )
        parts.append(stones.moved(0.2, -0.1).painted(paint.CREAM))
    return merge(parts).around(2)


def _water(site: Site) -> None:
    step = site.step / 4
    x, z = np.meshgrid(right_across(step), spaced(RIVER.south + 1, RIVER.north - 1, step))
    ripples = np.sin(1.1 * x + 2 * np.sin(0.6 * z)) * np.sin(1.3 * z + 1.5 * np.sin(0.37 * x))
    water = sheet(np.stack([x, WATER_LEVEL + 0.05 * ripples, z], axis=-1))
    site.lay(water.painted(paint.WATER), WET)


def _quays(site: Site) -> None:
    x = right_across(site.step)
    section = [(0.5, WATER_LEVEL - 1), (0.3, 0.3), (0.3, 0.3), (-0.6, 0.3), (-0.6, 0.3), (-0.6, -1)]
    wall = sheet(
        [np.stack([x, 0 * x + y, 0 * x + z + RIVER.north - _MIDSTREAM], -1) for z, y in section]
    )
    site.lay(wall.around(2).moved(z=_MIDSTREAM).painted(paint.STONE))


def _bridges(site: Site) -> None:
    length = RIVER.south - RIVER.north + 1.4
    bays = _arch(site, length / 3, WATER_LEVEL + 0.2, 0.5, ROAD + 2.6)
    arches = bays.copies([(x * length / 3, 0, 0) for x in (-1, 0, 1)])
    rail = box(length, 0.2, 0.45).moved(y=1.3)
    rail += box(0.3, 0.9, 0.3).copies(
        [(x, 0.45, 0) for x in spaced(0.2 - length / 2, length / 2 - 0.2, site.step / 4)]
    )
    rails = rail.moved(z=ROAD / 2 + 1.05).around(2).painted(paint.WHITE)
    half = length / 2
    deck = prism(
        [(-half - 2.5, -0.1), (half + 2.5, -0.1), (half, BRIDGE_LEVEL), (-half, BRIDGE_LEVEL)],
        ROAD - 0.1,
    )
    bridge = merge([arches.painted(paint.STONE), rails, deck.painted(paint.TARMAC)]).turned(90)
    site.lay(bridge.copies([(x, 0, _MIDSTREAM) for x in BRIDGES]))


def _boats(site: Site) -> None:
    def launch(boat: Shape, x: list[float], z: list[float], angles: list[float]) -> None:
        colours = site.pick(paint.BUNTING[:3], len(x))
        site.place(boat, x, z, angles, colours=colours, lift=WATER_LEVEL, material=GLOSSY)

    launch(traffic.steamer(site.finish), [-12, 72], [27, 26], [4, 185])
    launch(traffic.yacht(), [29, 43, -30, -66, -92], [25, 31, 31, 26, 30], [15, 170, -20, 10, 190])
    x, z = grid(spaced(TOWN.west, TOWN.east, 6), [RIVER.north + 1.9, RIVER.south - 1.9])
    is_clear = abs(x[:, None] - BRIDGES).min(axis=1) > 7
    is_moored = is_clear & (site.random.random(len(x)) < 0.25 * (1 + site.finish))
    swing = site.random.uniform(-10, 10, is_moored.sum())
    launch(traffic.dinghy(), x[is_moored].tolist(), z[is_moored].tolist(), swing.tolist())


def _tunnel() -> Shape:
    """A mouth that faces +z, with a knoll behind it to meet the hill."""
    angles = np.linspace(0, np.pi, 9)
    arch = np.stack([2.2 * np.cos(angles), 3 + 2.2 * np.sin(angles)], axis=-1)
    mouth = prism([(2.2, -0.2), *arch, (-2.2, -0.2)], 5.1).painted(paint.BLACK)
    wall = box(9, 12, 5).moved(y=-5.5).painted(paint.BRICK)
    coping = box(9.6, 0.6, 5.6).moved(y=6.4).painted(paint.CREAM)
    knoll = ball(1, 20).scaled((15, 13, 19)).moved(y=-4, z=-16.5).painted(paint.LAWN)
    return merge([mouth, wall, coping, knoll])


def _railway(site: Site) -> None:
    """A viaduct, which runs from one hillside to another."""
    x, middle = RAILWAY.centre
    width, length = RAILWAY.east - RAILWAY.west, RAILWAY.south - RAILWAY.north
    bay = _arch(site, _VIADUCT_SPAN, 2.8, _TRACK_LEVEL - 0.3, width - 1).painted(paint.BRICK)
    piers = np.arange(RAILWAY.north + _VIADUCT_SPAN / 2, RAILWAY.south, _VIADUCT_SPAN)
    deck = [
        box(width - 0.5, 0.4, length).moved(y=-0.4).painted(paint.BALLAST),
        box(0.45, 1, length).moved(width / 2 - 0.3, -0.5).around(2).painted(paint.CREAM),
        box(0.16, 0.3, length).moved(x=0.95).around(2).painted(paint.PAVING),
        _tunnel().moved(z=3 - length / 2).around(2),
    ]
    if site.finish:
        places = [(0, -0.05, z) for z in spaced(-length / 2, length / 2, site.step / 3.5)]
        deck.append(box(2.9, 0.18, 0.4).copies(places).painted(paint.BARK))
    site.lay(bay.turned(90).copies([(x, 0, z) for z in piers]))
    site.lay(merge(deck).moved(x, _TRACK_LEVEL, middle))

    head = 36.0
    engine = traffic.locomotive(site.finish).painted(paint.GREEN)
    coaches = traffic.carriage(site.finish).copies([(-8.7 * n, 0, 0) for n in range(1, 6)])
    train = engine + coaches.painted(paint.RED)
    site.place(train, x, head, -90, lift=_TRACK_LEVEL + 0.3, material=GLOSSY, follows_bend=False)

    age = np.linspace(0, 1, 8 + 8 * site.finish)[:, None]
    drift = site.random.normal(0, 0.15 + 0.6 * age, (len(age), 3))
    trail = np.hstack([-2 * age, 4.8 + 4 * np.sqrt(age), 3.2 - 12 * age**1.3]) + drift
    steam = ball(1, 6 + 3 * site.finish).copies(trail, sizes=0.45 + np.sin(2.5 * age))
    site.lay(steam.moved(x, _TRACK_LEVEL, head).painted(paint.WHITE))


def build_river(site: Site) -> None:
    for build in _water, _quays, _bridges, _boats, _railway:
        build(site)

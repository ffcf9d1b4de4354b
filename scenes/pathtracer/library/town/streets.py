"""The streets, the blocks between them, and the life in both."""

from itertools import pairwise, product

import numpy as np

from engine.device import Array
from engine.formats.models.shapes import Shape, box, circle, cylinder, panel
from scenes.pathtracer.library.town import buildings, traffic
from scenes.pathtracer.library.town import palette as paint
from scenes.pathtracer.library.town.site import (
    AVENUES,
    BRIDGE_LEVEL,
    BRIDGES,
    GLOSSY,
    KERB,
    MATT,
    NORTH_STREETS,
    RIVER,
    ROAD,
    SOUTH_STREETS,
    TOWN,
    WET,
    Plot,
    Site,
    grid,
    spaced,
    surface,
)

_PAVEMENT = 1.8
_TARMAC_LEVEL = 0.04
_STREETS = NORTH_STREETS + SOUTH_STREETS
_WIDTHS = (5.0, 6.0, 7.5)  # of houses
_SQUARE, _FAIR, _PARK = (-9, -10), (33, 63), (33, -41)  # a point in the block of each


def _blocks() -> list[Plot]:
    return [
        Plot(west, east, north, south).grown(-ROAD / 2)
        for north, south in (*pairwise(NORTH_STREETS), *pairwise(SOUTH_STREETS))
        for west, east in pairwise(AVENUES)
    ]


def _pave(site: Site, plot: Plot, level: float, colour: Array) -> None:
    """A slab that stands on the level ground."""
    x = spaced(plot.west, plot.east, site.step)
    piece = box(x[1] - x[0], level + 0.2, plot.south - plot.north).moved(y=-0.2, z=plot.centre[1])
    site.lay(piece.copies(np.outer(x[1:] + x[:-1], (0.5, 0, 0))).painted(colour))


def _flagstones(site: Site, plot: Plot, level: float, colour: Array) -> None:
    """Stones of slightly different shades, over a slab at `level`."""
    if site.finish < 2:
        return
    x, z = spaced(plot.west, plot.east, 0.9), spaced(plot.north, plot.south, 0.9)
    stone = surface(np.array([0.04, x[1] - x[0] - 0.04]), np.array([0.04, z[1] - z[0] - 0.04]))
    x, z = grid(x[:-1], z[:-1])
    colours = colour * site.random.uniform(0.85, 1.15, (len(x), 1))
    site.lay(stone.copies(np.stack([x, 0 * x + level + 0.02, z], -1), colours=colours))


def _crowd(site: Site, plot: Plot, count: float) -> None:
    x, z = site.scatter(plot, site.share(count))
    sizes, clothes = site.random.uniform(0.8, 1.1, len(x)), site.pick(paint.GLOSS, len(x))
    site.place(traffic.person(site.finish), x, z, sizes=sizes, colours=clothes, lift=KERB)


def _clear_of(values: Array, roads: tuple[float, ...], margin: float) -> Array:
    return np.asarray(values[abs(values[:, None] - roads).min(axis=1) > margin])


def _roads(site: Site) -> None:
    for bank in TOWN._replace(south=RIVER.north), TOWN._replace(north=RIVER.south):
        _pave(site, bank, _TARMAC_LEVEL / 2, paint.PAVING)
    ring = Plot(AVENUES[0], AVENUES[-1], _STREETS[0], _STREETS[-1]).grown(ROAD / 2)
    for bank in ring._replace(south=RIVER.north - 0.1), ring._replace(north=RIVER.south + 0.1):
        _pave(site, bank, _TARMAC_LEVEL, paint.TARMAC)
    if site.finish == 0:
        return

    def mark(shape: Shape, x: Array, z: Array) -> None:
        site.lay(
            shape.copies(np.stack([x, 0 * x + _TARMAC_LEVEL + 0.02, z], -1), colours=paint.WHITE)
        )

    dash = panel(1.6, 0.2).moved(y=-0.1).turned(-90, "x")
    mark(dash, *grid(_clear_of(np.arange(AVENUES[0], AVENUES[-1], 3.2), AVENUES, 7), _STREETS))
    z = _clear_of(np.arange(_STREETS[0], _STREETS[-1], 3.2), _STREETS, 7)
    mark(dash.turned(90), *grid(AVENUES, z[abs(z - RIVER.centre[1]) > 16]))
    zebra = dash.scaled((1.2, 1, 2.4)).copies([(4.3, 0, z) for z in np.linspace(-2.3, 2.3, 6)])
    mark(zebra.around(4), *grid(AVENUES[1:-1], NORTH_STREETS[1:-1]))
    mark(zebra.around(2), *grid(AVENUES[1:-1], (NORTH_STREETS[-1], SOUTH_STREETS[0])))


def _vehicles(site: Site) -> None:
    """In both lanes of every road, keeping to the left."""
    z = _clear_of(np.arange(_STREETS[0], _STREETS[-1], 8.0), _STREETS, 7)
    on_streets = grid(_clear_of(np.arange(AVENUES[0], AVENUES[-1], 8.4), AVENUES, 6), _STREETS)
    on_avenues = grid(AVENUES, z[abs(z - RIVER.centre[1]) > 19])
    on_bridges = grid(BRIDGES, RIVER.centre[1] + np.array([-8.2, 0, 8.2]))
    roads = [
        (on_streets, 0, _TARMAC_LEVEL),
        (on_avenues, 90, _TARMAC_LEVEL),
        (on_bridges, 90, BRIDGE_LEVEL),
    ]
    fleet = [
        traffic.car(site.finish),
        traffic.lorry(site.finish),
        traffic.bus(site.finish).painted(paint.RED),
    ]
    # A space that draws a number above the last limit stays empty.
    limits = np.cumsum([0.42, 0.05, 0.04]) * (0.3, 0.7, 1.0)[site.finish]
    for ((x, z), heading, level), about_turn in product(roads, (0, 180)):
        drawn = np.searchsorted(limits, site.random.random(len(x)))
        for kind, vehicle in enumerate(fleet):
            chosen = drawn == kind
            site.place(
                vehicle.moved(z=-ROAD / 4),
                x[chosen],
                z[chosen],
                heading + about_turn,
                colours=site.pick(paint.GLOSS, chosen.sum()),
                lift=level,
                material=GLOSSY,
                follows_bend=heading == 0,
            )


def _promenades(site: Site) -> None:
    """Between the river and the street on each bank, with gaps for the bridges."""
    banks = (NORTH_STREETS[-1] + ROAD / 2, RIVER.north), (RIVER.south, SOUTH_STREETS[0] - ROAD / 2)
    for west, east in pairwise((TOWN.west - ROAD / 2, *BRIDGES)):
        for north, south in banks:
            walk = Plot(west + ROAD / 2, east - ROAD / 2, north, south).grown(-0.03)
            _pave(site, walk, KERB, paint.COBBLES)
            _flagstones(site, walk, KERB, paint.COBBLES)
            _crowd(site, walk.grown(-0.8), 0.7 * (east - west))
            x = spaced(walk.west + 3, walk.east - 3, 6.5)
            site.tree_spots.append(grid(x[::2], walk.centre[1]))
            if site.finish:
                colours = site.pick(paint.BUNTING, len(x[1::2]))
                site.place(buildings.parasol(), x[1::2], walk.centre[1], colours=colours, lift=KERB)


def _square(site: Site, plot: Plot) -> None:
    _flagstones(site, plot, KERB, paint.COBBLES)
    x, z = plot.centre
    site.place(buildings.church(site), x + 9, plot.north + 5.5)
    site.place(buildings.fountain(8 + 8 * site.finish), x + 9, z + 6, lift=KERB)
    stalls = grid(x + np.array([-13.5, -9, -4.5, 0]), z + np.array([2.5, 8.5]))
    site.place(
        buildings.stall(),
        *stalls,
        colours=np.resize(paint.BUNTING[:3], (8, 3)),
        lift=KERB,
    )
    # The crowd keeps out of the fountain.
    _crowd(site, plot._replace(north=z - 1, east=x + 5.5), 75)
    _crowd(site, plot._replace(north=z - 1, west=x + 12.5), 15)


def _fair(site: Site, plot: Plot) -> None:
    _pave(site, plot, KERB + 0.05, paint.LAWN)
    x, z = plot.centre
    site.place(buildings.big_wheel(4 + 3 * site.finish), x - 6, z - 4, 12)
    site.place(buildings.big_top(), x + 10, z - 3)
    site.place(cylinder(6, KERB + 0.1, 20), x + 10, z - 3, colours=paint.CREAM)
    stalls = grid(x + np.array([-12, -7, -2, 3]), z + 6)
    site.place(buildings.stall(), *stalls, colours=site.pick(paint.GLOSS, 4), lift=KERB)
    site.tree_spots.append(grid([plot.west + 1, plot.east - 1], [plot.north + 1, plot.south - 1]))
    _crowd(site, plot, 90)


def _park(site: Site, plot: Plot) -> None:
    """A pond, in a ring of path and a ring of trees."""
    _pave(site, plot, KERB + 0.05, paint.LAWN)
    oval, sides = (1.6, 1, 1), 12 + 10 * site.finish
    path, pond = cylinder(6, KERB + 0.1, sides), cylinder(4.4, KERB + 0.15, sides)
    site.place(path.scaled(oval), *plot.centre, colours=paint.CREAM, material=MATT)
    site.place(pond.scaled(oval), *plot.centre, colours=paint.WATER, material=WET)
    x, _, z = (circle(13) * (14.5, 0, 8.8)).T
    site.tree_spots.append((x + plot.centre[0], z + plot.centre[1]))


class _Estate:
    """Houses, gathered by design so that each design is modelled only once."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.lots: dict[tuple[float, int, bool, int], list[tuple[float, float, float]]] = {}

    def add_row(self, west: float, east: float, z: float, angle: float, density: float) -> None:
        """Tall terraces where `density` is 1, and detached cottages where it is 0."""
        random = self.site.random
        gap = 0.15 if density > 0.3 else 2.2
        rows = random.choice(_WIDTHS, (40, 7))
        ends = np.cumsum(rows + gap, axis=1) - gap
        fits = np.where(ends <= east - west, ends, 0)
        best, last = np.unravel_index(fits.argmax(), fits.shape)
        stretch = (east - west) / fits.max()
        for width, end in zip(rows[best, : last + 1], ends[best], strict=False):
            storeys = int(1.2 + 1.7 * density + random.uniform(0, 1.3))
            design = (width, storeys, storeys > 2, int(random.integers(2 + 2 * self.site.finish)))
            lot = (west + (end - width / 2) * stretch, z + random.uniform(-0.25, 0.25), angle)
            self.lots.setdefault(design, []).append(lot)

    def build(self) -> None:
        for (width, storeys, is_shop, _), lots in self.lots.items():
            x, z, angles = np.transpose(lots)
            house = buildings.house(self.site, width, storeys, is_shop)
            # Slightly different sizes keep neighbouring roofs out of one plane.
            sizes = self.site.random.uniform(0.97, 1.0, len(x))
            walls = self.site.pick(paint.WALLS, len(x))
            self.site.place(house, x, z, angles, sizes=sizes, colours=walls)


def _homes(site: Site, estate: _Estate, plot: Plot) -> None:
    """Two rows, back to back across their gardens."""
    x, z = plot.centre
    density = (
        0.0 if z > RIVER.south else float(np.clip(1.25 - np.hypot(0.5 * (x - 25), z) / 70, 0, 1))
    )
    setback = buildings.HOUSE_DEPTH / 2 + 0.3
    estate.add_row(plot.west, plot.east, plot.south - setback, 0, density)
    estate.add_row(plot.west, plot.east, plot.north + setback, 180, 0.7 * density)
    _pave(site, plot, KERB + 0.05, paint.LAWN)
    trees = spaced(plot.west + 2, plot.east - 2, 10)
    site.tree_spots.append((trees, z + site.random.uniform(-1, 1, len(trees))))


def build_streets(site: Site) -> None:
    _roads(site)
    _vehicles(site)
    _promenades(site)
    estate = _Estate(site)
    for block in _blocks():
        _pave(site, block, KERB, paint.PAVING)
        plot = block.grown(-_PAVEMENT)
        if not plot.distance(*np.array(_SQUARE)):
            _square(site, plot)
        elif not plot.distance(*np.array(_FAIR)):
            _fair(site, plot)
        elif not plot.distance(*np.array(_PARK)):
            _park(site, plot)
        else:
            _homes(site, estate, plot)
        walk = block.grown(-0.5)
        _crowd(site, walk._replace(north=walk.south - 1), 10)
        _crowd(site, walk._replace(west=walk.east - 1), 7)
        if site.finish:
            lamps = grid(spaced(walk.west, walk.east, 12), [walk.north, walk.south])
            site.place(buildings.street_lamp(), *lamps, lift=KERB)
    estate.build()

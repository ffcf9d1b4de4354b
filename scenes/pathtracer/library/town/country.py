"""The land round the town: hills, fields, farms and trees."""

import numpy as np

from engine.device import Array
from engine.formats.models.shapes import Shape, ball, lathe, merge, sheet
from scenes.pathtracer.library.town import buildings, traffic
from scenes.pathtracer.library.town import palette as paint
from scenes.pathtracer.library.town.site import (
    EDGE,
    MATT,
    RAILWAY,
    RIVER,
    TOWN,
    Plot,
    Site,
    grid,
    ground_height,
    right_across,
    spaced,
    surface,
)

_FIELDS = (
    Plot(-80, -53, -14, 9),
    Plot(-116, -84, -12, 9),
    Plot(-80, -53, -78, -50),
    Plot(-84, -53, 48, 74),
    Plot(-80, -53, -112, -82),
    Plot(-30, 10, -130, -100),
    Plot(110, 146, -30, 8),
    Plot(110, 150, 48, 80),
    Plot(-24, 20, 92, 122),
    Plot(26, 70, 92, 126),
)
_PASTURE = Plot(-104, -54, -46, -17)
_WINDMILL = (-90, -24)
_FARMS = ((-62, -24), (-64, -42), (-96, 52), (60, -104), (116, -44))


def _land(site: Site) -> None:
    spread = right_across(site.step)
    north = np.append(spread[spread < RIVER.north - 1], RIVER.north)
    south = np.append(RIVER.south, spread[spread > RIVER.south + 1])
    land = surface(spread, north, -0.05) + surface(spread, south, -0.05)
    x, _, z = land.positions.T
    dryness = 0.5 + 0.5 * np.sin(x / 17 + 2 * np.sin(z / 23)) * np.sin(z / 13 + np.sin(x / 31))
    site.lay(land.painted(paint.LAWN + np.outer(dryness, paint.MEADOW - paint.LAWN)))


def _field(site: Site, plot: Plot, crop: Array) -> None:
    """Ridges of a crop, with earth between them and a hedge all round."""
    rows = spaced(plot.west + 1, plot.east - 1, (3.5, 1.3, 0.9)[site.finish])
    x, z = np.meshgrid(rows, spaced(plot.south - 1, plot.north + 1, site.step))
    is_ridge = np.indices(x.shape)[1] % 2
    heights = ground_height(x, z) + site.step / 20 + 0.6 * is_ridge
    furrow = 0.5 * (crop + paint.EARTH)
    colours = furrow + np.outer(is_ridge, crop - furrow)
    site.lay(sheet(np.stack([x, heights, z], axis=-1)).painted(colours).faceted())
    if site.finish == 0:
        return
    step = site.step / 2.6
    x, z = np.hstack(
        [
            grid(spaced(plot.west, plot.east, step), [plot.north, plot.south]),
            grid([plot.west, plot.east], spaced(plot.north, plot.south, step)[1:-1]),
        ]
    )
    bush = ball(1, 2 + 2 * site.finish).scaled((0.75 * step, 1.1, 0.75 * step))
    angles, sizes = site.random.uniform((0, 0.8), (90, 1.2), (len(x), 2)).T
    site.place(
        bush,
        x,
        z,
        angles,
        sizes=sizes,
        colours=np.outer(sizes, paint.HEDGE),
        lift=0.4,
        material=MATT,
    )


def build_country(site: Site) -> None:
    _land(site)
    for plot, crop in zip(_FIELDS, np.resize(paint.CROPS, (len(_FIELDS), 3)), strict=True):
        _field(site, plot, crop)
    site.place(buildings.windmill(6 + 3 * site.finish), *_WINDMILL, 25)
    farm = buildings.house(site, 9.0, 1, is_shop=False)
    x, z = np.transpose(_FARMS)
    site.place(farm, x, z, 90 * np.arange(len(x)), colours=paint.WHITE, lift=0.3)
    x, z = site.scatter(_PASTURE._replace(east=-70), site.share(50))
    site.place(traffic.sheep(), x, z, site.random.uniform(0, 360, len(x)), material=MATT)


def _spiral(count: int) -> Array:
    """Directions spread evenly from the top of a sphere to a little below its middle."""
    y = np.linspace(1, -0.55, count)
    bearings, girth = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - y * y)
    return np.stack([girth * np.sin(bearings), y, girth * np.cos(bearings)], axis=-1)


def _trunk() -> Shape:
    return lathe([(0.34, -0.5), (0.2, 3)], 4).painted(paint.BARK)


def _broadleaf(site: Site, triangles: float) -> Shape:
    """A crown, covered in as many tufts as can be afforded."""
    tuft = ball(1, 5)
    count = int(triangles / len(tuft.faces)) - 2
    if count < 5:
        crown = ball(2.3, max(int(np.sqrt(triangles)), 4))
    else:
        places = _spiral(count) * site.random.uniform(1.4, 1.8, (count, 1))
        sizes = site.random.uniform(0.8, 1.2, count) * (20 / count) ** 0.35
        crown = ball(1.7, 6) + tuft.copies(places, site.random.uniform(0, 360, count), sizes)
    return _trunk() + crown.moved(y=4)


def _conifer(triangles: float) -> Shape:
    tiers = int(np.clip(np.sqrt(triangles / 12), 2, 9))
    profile = []
    for height in np.arange(tiers) / tiers:
        radius, y = 2.1 * (1 - height), 1.2 + 7 * height
        profile += [(0.5 * radius, y + 0.3), (radius, y)]
    return _trunk() + lathe([*profile, (0, 8.6)], 2 * tiers + 1).faceted()


def _woods(site: Site, count: int) -> tuple[Array, Array]:
    """Places on open ground, in clumps, and more of them near the town."""
    x, z = site.scatter(Plot(-EDGE, EDGE, -EDGE, EDGE), 20_000 + 30 * count)
    is_open = np.ones(len(x), bool)
    yards = [Plot(x, x, z, z).grown(5) for x, z in _FARMS]
    for plot in TOWN, RIVER, RAILWAY.grown(1), _PASTURE, *_FIELDS, *yards:
        is_open &= plot.distance(x, z) > 2.5
    x, z = x[is_open], z[is_open]
    clumps = 1.3 + np.sin(x / 19 + np.sin(z / 27)) * np.sin(z / 21 + 2)
    reach = 120 + 1.5 * np.sqrt(count)
    odds = clumps**2 / (1 + (np.hypot(x + 20, z + 30) / reach) ** 10)
    chosen = site.random.choice(len(x), count, replace=False, p=odds / odds.sum())
    return x[chosen], z[chosen]


def plant_trees(site: Site, triangles: int) -> None:
    """The town's trees, and then woods, until the site holds at least `triangles`."""

    def plant(tree: Shape, x: Array, z: Array, colours: Array, size: float) -> None:
        angles, sizes, shades = site.random.uniform(
            (0, 0.75, 0.8), (360, 1.25, 1.15), (len(x), 3)
        ).T
        leaves = site.pick(colours, len(x)) * shades[:, None]
        site.place(tree, x, z, angles, sizes=size * sizes, colours=leaves, material=MATT)

    each = 380 * site.detail**0.9
    x, z = np.hstack(site.tree_spots)
    plant(_broadleaf(site, 3 * each), x, z, np.vstack([paint.LEAVES, paint.BLOSSOM]), 0.9)

    kinds = [(_broadleaf(site, each), paint.LEAVES), (_broadleaf(site, each), paint.LEAVES)]
    kinds.append((_conifer(each), paint.NEEDLES))
    one_of_each = len(merge(tree for tree, _ in kinds).faces)
    count = max((triangles - site.triangles) // one_of_each + 1, 30)
    x, z = _woods(site, count * len(kinds))
    # Conifers take the high ground.
    by_height = np.argsort(ground_height(x, z) + site.random.normal(0, 5, len(x)))
    for (tree, colours), chosen in zip(kinds, np.split(by_height, len(kinds)), strict=True):
        plant(tree, x[chosen], z[chosen], colours, 1.25)

import numpy as np
import pytest

from engine.errors import UserError
from scenes.mpm import layouts, look
from scenes.mpm.matter import Material
from scenes.mpm.volumes import measure_spacing

WATER, JELLY, SNOW, SAND = Material
GRID = 24
WALL, ROOM = 3 / GRID, 1 - 6 / GRID
SUN = np.array(look.SUN)
LOSSES = {WATER: np.array([11.0, 3.2, 1.2]), JELLY: np.array([1.0, 17.0, 15.0])}  # in a metre
SIZE = 64, 48
FROM_THE_FRONT = {"position": (0.5, 0.5, 2.5), "look_at": (0.5, 0.5, 0.5), "fov": 25}


def block(material, low, high, across=24):
    """A lattice between two corners, which are in shares of the room."""
    ends = zip(np.rint(np.multiply(low, across)), np.rint(np.multiply(high, across)), strict=True)
    points = np.stack(np.meshgrid(*(np.arange(*each) for each in ends)), -1).reshape(-1, 3)
    return WALL + ROOM * (points + 0.5) / across, material


def state_of(*bodies):
    position = np.concatenate([points for points, _ in bodies]).astype(np.float32)
    material = np.concatenate([np.full(len(points), each) for points, each in bodies])
    return {"position": position, "velocity": 0 * position, "material": material}


NOTHING = np.array([[0.78, 0.22, 0.22]]), WATER  # one drop, out of the way


@pytest.fixture
def show(launch):
    def show(*bodies, size=SIZE, spacing=None, **settings):
        arrays = state_of(*bodies) | ({"spacing": np.array(spacing)} if spacing else {})
        return light_of(launch("mpm", arrays, grid=GRID, bloom=0, **settings), size)

    return show


def light_of(runner, size=SIZE):
    return runner.draw(size).pixels(linear=True).astype(float)


def middle(picture):
    row, column = picture.shape[0] // 2, picture.shape[1] // 2
    return picture[row - 2 : row + 2, column - 2 : column + 2].mean((0, 1))


def rays(scene, size):
    pixels = np.ndindex(size[1], size[0])
    ways = np.array([scene.ray_through((x + 0.5, y + 0.5), size) for y, x in pixels])
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def refracted_cosine(cosine, index):
    return np.sqrt(1 - (1 - cosine**2) / index**2)


def fresnel(cosine, index):
    far = refracted_cosine(cosine, index)
    across, along = (cosine - index * far) / (cosine + index * far), index * cosine - far
    return (across**2 + (along / (index * cosine + far)) ** 2) / 2


def facing_the_sun():
    return {"position": tuple(0.5 - 0.4 * SUN), "look_at": (0.5, 0.5, 0.5), "fov": 1}


@pytest.mark.parametrize(
    ("material", "share", "across", "size"),
    [
        (WATER, 1 / 3, 24, SIZE),
        (WATER, 1 / 3, 48, SIZE),
        (WATER, 1 / 3, 24, (200, 150)),
        (WATER, 1 / 2, 36, SIZE),
        (JELLY, 1 / 3, 36, SIZE),
    ],
)
def test_a_slab_absorbs_by_its_thickness_at_any_count_and_size(show, material, share, across, size):
    slab = block(material, (0, 0.5 - share / 2, 0), (1, 0.5 + share / 2, 1), across)
    clear, tinted = (
        middle(show(slab, size=size, absorption=each, **facing_the_sun())) for each in (0, 0.3)
    )
    path = np.log(clear / tinted) / (0.3 * LOSSES[material])
    thickness = path * refracted_cosine(SUN[1], 1.333)
    # Half the particles' spacing at each face is all that they tell of where it is.
    assert thickness == pytest.approx([share * ROOM] * 3, abs=ROOM / across)


@pytest.mark.parametrize("index", [1.0, 1.333, 2.0])
def test_each_face_of_a_slab_reflects_fresnels_share(show, index):
    slab = block(WATER, (0, 1 / 3, 0), (1, 2 / 3, 1))
    # With one particle to each voxel the faces are exactly flat, and the sun stays in the middle.
    glass = {"spacing": ROOM / 24, "absorption": 0, "refraction": index}
    through = middle(show(slab, **glass, **facing_the_sun()))
    expected = (1 - fresnel(SUN[1], index)) ** 2 * middle(show(NOTHING, **facing_the_sun()))
    assert through == pytest.approx(expected, rel=0.005)


def test_still_water_mirrors_the_sun(show):
    pool, on_top = block(WATER, (0, 0, 0), (1, 0.5, 1)), np.full(3, 0.5)
    camera = {"position": tuple(on_top - SUN * [1, -1, 1]), "look_at": tuple(on_top), "fov": 1}
    expected = fresnel(SUN[1], 1.333) * middle(show(NOTHING, **facing_the_sun()))
    red = middle(show(pool, absorption=10, **camera))[0]  # the depths send back only blue and green
    assert red == pytest.approx(expected[0], rel=0.02)


@pytest.mark.parametrize("index", [1.0, 1.333, 1.6])
def test_the_floor_is_displaced_by_snells_law(launch, index):
    depth, size = ROOM / 3, (96, 72)
    camera = {"position": (0.9, 1.3, 1.2), "look_at": (0.52, WALL + depth, 0.6), "fov": 12}
    pool = state_of(block(WATER, (0, 0, 0), (1, 1 / 3, 1), 36))
    runner = launch("mpm", pool, grid=GRID, bloom=0, absorption=0, refraction=index, **camera)
    seen, ways = light_of(runner, size)[..., 1].ravel(), rays(runner.scene, size)
    on_top = camera["position"] + ways * (WALL + depth - 1.3) / ways[:, 1:2]

    def likeness(guess):
        sideways = ways[:, ::2] / guess / refracted_cosine(ways[:, 1:2], guess)
        tiles = np.floor((on_top[:, ::2] + depth * sideways - WALL) / ROOM * 10)
        return np.corrcoef(seen, tiles.sum(axis=1) % 2 == 0)[0, 1]

    best = max(np.arange(0.9, 2, 0.01), key=likeness)
    assert best == pytest.approx(index, abs=0.03)
    assert likeness(best) > 0.7


def test_a_mixed_up_pool_has_no_lumps(launch):
    """Its particles lie at random. Each pixel's glint shows how the surface is tilted there."""
    position = WALL + ROOM * np.random.default_rng(0).random((32_000, 3)) * [1, 0.5, 1]
    camera = {"position": tuple(0.5 - 30 * SUN * [1, -1, 1]), "look_at": (0.5, 0.5, 0.5), "fov": 1}
    runner = launch("mpm", state_of((position, WATER)), grid=GRID, bloom=0, absorption=10, **camera)
    glints = light_of(runner)[8:-8, 16:-16, 0] / fresnel(SUN[1], 1.333)
    # The glare around the sun is this bright at 15 degrees, which a tilt of 7.5 turns a ray by.
    assert np.mean(glints > 1.12 * 4 * np.exp(-30 * (1 - np.cos(np.radians(15))))) > 0.8


def test_a_sheet_one_particle_thick_is_kept_whole(show):
    sheet = block(WATER, (0, 0.5, 0), (1, 0.5 + 1 / 24, 1))
    camera = {"position": (0.5, 2, 0.51), "look_at": (0.5, 0.5, 0.5), "fov": 15}
    clear, tinted = (show(sheet, spacing=ROOM / 24, absorption=each, **camera) for each in (0, 5))
    assert (tinted[..., 0] < 0.7 * clear[..., 0]).all()


def hue(picture):
    colour = middle(picture)
    return colour / colour.sum()


def layer(material, place):
    """Across the view from the front. 0 is the nearer, and 1 the further."""
    return block(material, (0.2, 0.2, 0.65 - 0.55 * place), (0.8, 0.8, 0.9 - 0.55 * place))


@pytest.mark.parametrize("front", [SNOW, SAND])
def test_snow_and_sand_hide_what_is_behind_them(show, front):
    alone = hue(show(layer(front, 0), **FROM_THE_FRONT))
    for back in set(Material) - {front}:
        both = show(layer(front, 0), layer(back, 1), **FROM_THE_FRONT)
        assert hue(both) == pytest.approx(alone, abs=0.01)
        assert abs(hue(show(layer(back, 1), **FROM_THE_FRONT)) - alone).max() > 0.1


@pytest.mark.parametrize(("front", "strongest"), [(WATER, 2), (JELLY, 0)])
def test_water_and_jelly_tint_the_snow_behind_them(show, front, strongest):
    alone, both = (
        show(layer(front, 0), *behind, **FROM_THE_FRONT) for behind in ([], [layer(SNOW, 1)])
    )
    assert (middle(both) - middle(alone)).argmax() == strongest
    assert (middle(both) - middle(alone)).max() > 0.1
    assert hue(both)[strongest] > 0.5


@pytest.mark.parametrize("view", ["surface", "particles"])
def test_the_obstacle_hides_only_what_is_behind_it(show, view):
    ball = {"obstacle": (0.5, 0.5, 0.5), "obstacle_radius": 0.09, "view": view, **FROM_THE_FRONT}
    bare = hue(show(NOTHING, **ball))
    assert hue(show(layer(SNOW, 1), **ball)) == pytest.approx(bare, abs=0.05)
    assert hue(show(layer(SNOW, 0), **ball)) == pytest.approx([1 / 3] * 3, abs=0.08)
    assert bare[0] > 0.6


def test_spray_shows_unless_it_is_behind_something(show):
    screen = layer(SAND, 0)
    plain = show(screen, NOTHING, **FROM_THE_FRONT)
    before, behind = (
        show(screen, NOTHING, (np.array([[0.5, 0.5, z]]), SNOW), **FROM_THE_FRONT)
        for z in (0.874, 0.3)
    )
    assert (before - plain)[22:26, 30:34, 2].max() > 0.03
    assert abs(behind - plain)[22:26, 30:34].max() < 0.002


@pytest.mark.parametrize("material", Material)
def test_a_shadow_falls_away_from_the_sun(show, material):
    body, centre = block(material, (0.3, 0.4, 0.3), (0.7, 0.8, 0.7)), WALL + ROOM * 0.6
    spot = np.array([0.5, centre, 0.5]) - SUN * (centre - WALL) / SUN[1]
    camera = {"position": tuple(spot + np.array([0.6, 0.5, 0])), "look_at": tuple(spot), "fov": 10}
    shaded, lit = (show(each, refraction=1, **camera)[20:28, 28:36] for each in (body, NOTHING))
    assert 0.1 < (shaded.mean((0, 1)) / lit.mean((0, 1))).min() < 0.35


def test_antialiasing_brings_edges_nearer_to_a_finer_picture(show):
    bodies = [block(SNOW, (0.3, 0.3, 0.3), (0.7, 0.7, 0.7))]
    camera = {"position": (0.8, 0.7, 1.4), "look_at": (0.5, 0.5, 0.5), "fov": 30}
    finer = show(*bodies, size=(256, 192), **camera).reshape(48, 4, 64, 4, 3).mean((1, 3))
    rough, smooth = (abs(show(*bodies, antialias=each, **camera) - finer) for each in (False, True))
    is_jagged = rough > 0.1
    assert is_jagged.sum() > 50
    assert smooth[is_jagged].mean() < 0.6 * rough[is_jagged].mean()


@pytest.mark.parametrize("view", ["surface", "particles"])
def test_each_of_a_few_particles_adds_to_the_picture(show, view):
    places = [(x, y, 0.5) for x in (0.3, 0.7) for y in (0.45, 0.7)]
    specks = [(np.array([place]), each) for place, each in zip(places, Material, strict=True)]
    settings = {"view": view, "size": (128, 96), **FROM_THE_FRONT, "fov": 18}
    whole, unseen = show(*specks, **settings), (np.array([[0.5, 0.85, 0.85]]), WATER)
    for index, (x, y, _) in enumerate(places):
        without = show(*specks[:index], unseen, *specks[index + 1 :], **settings)
        added = abs(whole - without).sum(axis=2)
        row, column = np.unravel_index(added.argmax(), added.shape)
        pixels_per_metre = 96 / (2 * 2 * np.tan(np.radians(9)))
        assert added.max() > 0.05
        assert column + 0.5 == pytest.approx(64 + (x - 0.5) * pixels_per_metre, abs=1.5)
        assert row + 0.5 == pytest.approx(48 - (y - 0.5) * pixels_per_metre, abs=1.5)


def test_a_drop_keeps_its_brightness_as_it_crosses_a_voxel(show):
    camera = {"position": (0.5, 0.5, 4.0), "look_at": (0.5, 0.5, 0.5), "fov": 2.5}
    plain = show(NOTHING, NOTHING, **camera)
    drops = [(np.full((1, 3), place), WATER) for place in np.linspace(0.47, 0.53, 5)]
    added = [(show(drop, NOTHING, **camera) - plain)[..., 2].sum() for drop in drops]
    assert min(added) > 0.9 * max(added) > 1


def test_glows_are_as_bright_at_any_count_and_size(show):
    def mean_light(across, size):
        settings = {"view": "particles", "size": size, **FROM_THE_FRONT}
        cube = block(WATER, (0.25,) * 3, (0.75,) * 3, across)
        return (show(cube, **settings) - show(NOTHING, **settings))[..., 2].mean()

    first = mean_light(24, SIZE)
    assert mean_light(72, SIZE) == pytest.approx(first, rel=0.1)
    assert mean_light(8, SIZE) == pytest.approx(first, rel=0.35)  # most of these are at a face
    assert mean_light(24, (256, 192)) == pytest.approx(first, rel=0.01)


def test_faster_particles_glow_brighter_and_paler(launch):
    arrays = state_of(layer(WATER, 0))
    still, fast = (
        light_of(launch("mpm", arrays | {"velocity": arrays["velocity"] + speed},
                        grid=GRID, view="particles", **FROM_THE_FRONT))
        for speed in (0, 3)
    )  # fmt: skip
    assert (middle(fast) > 2 * middle(still)).all()
    assert hue(fast)[2] < hue(still)[2] - 0.2


@pytest.mark.parametrize("view", ["surface", "particles"])
def test_drawing_repeats_and_never_changes_the_run(launch, view):
    drawn, undrawn = (
        launch("mpm", layout="mixture", particles=1500, grid=20, view=view, antialias=True)
        for _ in "ab"
    )
    for _ in range(3):
        drawn.step(4)
        light_of(drawn, (40, 30))
    undrawn.step(12)
    for name, array in undrawn.scene.state().items():
        assert np.array_equal(drawn.scene.state()[name], array), name
    picture = light_of(undrawn)
    assert np.array_equal(light_of(drawn), picture)
    assert np.array_equal(light_of(drawn), picture)


@pytest.mark.parametrize("view", ["surface", "particles"])
def test_particles_that_coincide_can_be_seen(show, view):
    heap, plain = (
        show(each, view=view, **FROM_THE_FRONT)
        for each in ((np.full((500, 3), 0.5), SNOW), NOTHING)
    )
    assert (heap - plain)[22:26, 30:34].max() > 0.03


def test_a_saved_splash_keeps_its_spacing(launch):
    arrays = state_of(layer(WATER, 0))
    saved = launch("mpm", arrays, grid=GRID).scene.state()
    spread = saved | {"position": 0.5 + 1.3 * (saved["position"] - 0.5)}
    assert launch("mpm", spread, grid=GRID).scene.state()["spacing"] == saved["spacing"]
    with pytest.raises(UserError, match="'spacing' must hold finite"):
        launch("mpm", arrays | {"spacing": np.array(-1.0)})


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
@pytest.mark.parametrize("count", [6000, 200_000])
def test_the_spacing_is_found_from_the_positions(layout, count):
    volume = sum(body.volume for body in layouts.LAYOUTS[layout]) * ROOM**3
    position = layouts.fill(layout, count, GRID, seed=0)["position"]
    assert measure_spacing(position) == pytest.approx(np.cbrt(volume / count), rel=0.07)


@pytest.mark.parametrize("view", ["surface", "particles"])
def test_the_light_is_finite_from_anywhere(launch, view):
    arrays = state_of(
        block(WATER, (0, 0, 0), (1, 0.3, 1)),
        block(SAND, (0.5, 0.3, 0.5), (1, 0.7, 1)),
        (np.array([[0.0, 0, 0], [1, 1, 1]]), SNOW),
        (np.full((3000, 3), 0.6), JELLY),
    )
    runner = launch("mpm", arrays, grid=GRID, view=view, obstacle_radius=0.1, fov=100)
    in_ball, on_floor = runner.params.obstacle, (0.5, WALL, 0.5)
    for position in (
        *(in_ball, on_floor, (0.3, 0.2, 0.3), (0.7, 0.5, 0.7), (0.6, 0.6, 0.6), (WALL,) * 3),
        *((0.5, -1, 0.5), (0.5, 3, 0.5), (0.5, 0.5, 2000), (3e9, 1e9, 2e9)),
    ):
        runner.update({"position": position, "look_at": (0.5, 0.5, 0.5)})
        light = light_of(runner, (33, 25))
        assert np.isfinite(light).all(), position
        assert light.min() >= 0, position
        assert light.max() > 0, position

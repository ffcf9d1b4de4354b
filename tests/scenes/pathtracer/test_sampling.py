"""Each sampler in the real shader, against the density that the shader claims for it."""

import numpy as np
import pytest

from engine.formats.models import shapes
from engine.formats.models.model import Light, Material, Model, Sphere
from engine.formats.pictures import write_picture
from engine.tracing.alias import alias_tables

DRAWS = 200_000
BINS = 12, 24  # of equal area: along z, and around it
LIMIT = 4.5  # standard deviations, which one of these hundred tests passes by chance in 3,000 runs


def chi_square_score(counts, expected):
    """In standard deviations, by Wilson and Hilferty's cube root. Sparse bins are pooled."""
    is_full = expected >= 10
    assert counts[~is_full].sum() <= expected[~is_full].sum() + 5 * np.sqrt(
        expected[~is_full].sum() + 1
    )
    statistic = ((counts - expected)[is_full] ** 2 / expected[is_full]).mean()
    variance = 2 / (9 * is_full.sum())
    return (np.cbrt(statistic) - 1 + variance) / np.sqrt(variance)


def sphere_grid(fineness):
    """Directions through the middle of equal patches, `fineness` to the side of a bin."""
    rows, columns = (count * fineness for count in BINS)
    z, turn = np.meshgrid(
        (np.arange(rows) + 0.5) / rows * 2 - 1, (np.arange(columns) + 0.5) / columns, indexing="ij"
    )
    level = np.sqrt(1 - z * z)
    return np.stack(
        [level * np.cos(2 * np.pi * turn), level * np.sin(2 * np.pi * turn), z], -1
    ).reshape(-1, 3)


def direction_score(directions, densities):
    """`directions` are the draws that succeeded, and `densities` are on a `sphere_grid`."""
    turns = np.arctan2(directions[:, 1], directions[:, 0]) / (2 * np.pi) % 1
    counts = np.histogram2d(directions[:, 2].clip(-1, 1), turns, BINS, [(-1, 1), (0, 1)])[0]
    fineness = round(np.sqrt(len(densities) / np.prod(BINS)))
    means = densities.reshape(BINS[0], fineness, BINS[1], fineness).mean(axis=(1, 3))
    return chi_square_score(counts, means * 4 * np.pi / np.prod(BINS) * DRAWS)


def uniforms(count):
    return np.random.default_rng(5).random((DRAWS, count), np.float32)


def test_the_chi_square_test_notices_a_density_that_is_a_little_wrong():
    directions = np.random.default_rng(0).normal(size=(DRAWS, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    heights = sphere_grid(2)[:, 2]
    assert direction_score(directions, (1 + 0 * heights) / (4 * np.pi)) < LIMIT
    assert direction_score(directions, (1 + 0.06 * heights) / (4 * np.pi)) > LIMIT


MATERIALS = {
    "lambertian": Material(),
    "ggx": Material(metallic=1, roughness=0.55),
    "very rough ggx": Material(metallic=1, roughness=1),
    "plastic": Material((0.6, 0.2, 0.1), specular=1, roughness=0.5),
    "half metal": Material((0.2, 0.5, 0.9), specular=1, metallic=0.5, roughness=0.7),
    "rough glass": Material(specular=1, transmission=1, is_solid=True, roughness=0.7),
    "rough sheet": Material(specular=1, transmission=1, roughness=0.6),
    "everything": Material(
        specular=0.7, metallic=0.3, transmission=0.6, is_solid=True, roughness=0.8
    ),
}
BSDF = """
    Finish finish = finish_of(Paint(uint(b.x), vec4(0.0), vec4(1.0)), b.y > 0.0);
    Bsdf bsdf = bsdf_of(finish, vec3(sqrt(1.0 - b.y * b.y) * vec2(0.8, 0.6), abs(b.y)));
    Scattering drawn = scatter(bsdf, a.z, a.xy);
    Response given = respond(bsdf, a.xyz);
    x = b.z > 0.0 ? vec4(drawn.direction, drawn.density) : vec4(given.density);
    y = vec4(b.z > 0.0 ? drawn.weight : given.value, 0.0);
"""


def test_each_material_scatters_as_its_density_and_value_say(stage, probe):
    spheres = [Sphere((3.0 * i, 0, 0), 1, each) for i, each in enumerate(MATERIALS.values())]
    run = probe(stage(Model(spheres=spheres)), BSDF, None)
    grid = sphere_grid(24)
    for number, name in enumerate(MATERIALS):
        for cosine in (
            (0.9, 0.25, -0.8) if MATERIALS[name].is_solid else (0.9, 0.25)
        ):  # below 0 is inside
            drawn = run(np.hstack([uniforms(4), np.tile([number, cosine, 1], (DRAWS, 1))]))
            given = run(np.hstack([grid, np.tile([0, number, cosine, 0], (len(grid), 1))]))
            assert direction_score(drawn[drawn[:, 3] > 0, :3], given[:, 0]) < LIMIT, (name, cosine)
            albedo = 4 * np.pi * given[:, 4:7].mean(axis=0)
            np.testing.assert_allclose(drawn[:, 4:7].mean(axis=0), albedo, rtol=0.01, err_msg=name)


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (96, 48), (1500, 700)])
def test_the_sky_is_drawn_as_its_density_says(stage, probe, tmp_path, size):
    rows, columns = np.indices(size[::-1]) / np.array(size[::-1])[:, None, None]
    sky = np.exp(3 * np.sin(9 * columns) * np.cos(7 * rows)) * (columns < 0.8)
    write_picture(tmp_path / "sky.exr", np.dstack([sky] * 3).astype(np.float32))
    runner = stage(Model(), environment=str(tmp_path / "sky.exr"), sky_rotation=50)
    body = """
        x = vec4(sample_sky(a.xy).direction, sample_sky(a.xy).density);
        y.x = sky_towards(a.xyz).density;
    """
    run = probe(runner, body, None)
    drawn = run(uniforms(2))
    assert direction_score(drawn[:, :3], run(sphere_grid(32))[:, 4]) < LIMIT
    assert (
        np.isclose(run(drawn[:, :3])[:, 4], drawn[:, 3], rtol=0.01).mean() > 0.995
    )  # but for cells' edges


@pytest.mark.parametrize("inside", [False, True])
def test_lamps_are_drawn_as_their_density_says(stage, probe, inside):
    dim, bright = (Material(emission=(level,) * 3) for level in (1, 5))
    panel = shapes.panel(3, 2).moved(y=-0.7, z=-1.5).turned(20)
    model = Model(
        [panel.mesh(dim)], [Sphere((0.3, 0.4, 1.5), 0.8, bright), Sphere((2, -1, 0.5), 1, dim)]
    )
    if inside:
        model = Model(spheres=[Sphere((0.3, 0.2, 0.4), 1, dim)])
    runner = stage(model)
    point = ", ".join(map(str, runner.scene.extent.to_shader(np.zeros(3))))
    body = f"""
        Surface surface;
        surface.place = Place(vec3({point}), 0.0);
        Lamplight light = sample_lamps(surface, a.xy, a.zw);
        x = vec4(light.direction, light.density);
        Ray ray = Ray(vec4(surface.place.point, 0.0), vec4(a.xyz, 1e30));
        Hit hit = completed(begin_search(ray, SCATTERED_RAY, Sampler(0u, 0u))).hit;
        y.x = is_miss(hit) ? 0.0 : lamp_density(ray, hit);
    """
    run = probe(runner, body, None)
    drawn = run(uniforms(4))
    assert direction_score(drawn[drawn[:, 3] > 0, :3], run(sphere_grid(32))[:, 4]) < LIMIT


def test_punctual_lights_are_drawn_with_the_chances_that_they_report(stage, probe):
    lights = [Light("point", (level,) * 3, (x, 0, 0)) for x, level in ((1, 1), (-1, 3))]
    runner = stage(Model(spheres=[Sphere((0, 0, 0), 2, Material())], lights=lights))
    body = """
        Surface surface;
        surface.place = Place(vec3(0.0), 0.0);
        Lamplight light = sample_lamps(surface, a.xy, a.zw);
        x = vec4(light.direction, light.density);
    """
    drawn = probe(runner, body, uniforms(4))
    is_first, chance = drawn[:, 0] > 0, 0.75 / 4 + 0.25 / 2  # mostly by power, and partly evenly
    np.testing.assert_allclose(drawn[:, 3], np.where(is_first, chance, 1 - chance))
    assert is_first.mean() == pytest.approx(chance, abs=0.004)


@pytest.mark.parametrize("blades", [0, 3, 6, 7])
def test_the_aperture_is_filled_evenly(stage, probe, blades):
    points = probe(stage(Model(), blades=blades), "x.xy = in_aperture(a.xy);", uniforms(2))[:, :2]
    x, y = np.meshgrid(*[(np.arange(1024) + 0.5) / 512 - 1] * 2, indexing="ij")
    is_inside = x * x + y * y < 1
    for side in range(blades):
        angle = (2 * side + 1) * np.pi / blades
        is_inside &= x * np.sin(angle) + y * np.cos(angle) < np.cos(np.pi / blades)
    expected = is_inside.reshape(16, 64, 16, 64).sum(axis=(1, 3)) / is_inside.sum() * DRAWS
    assert chi_square_score(np.histogram2d(*points.T, 16, [(-1, 1)] * 2)[0], expected) < LIMIT


def test_sobol_points_are_stratified_in_every_pair_and_independent_between_pairs(stage, probe):
    run = probe(
        stage(Model()), "x.xy = sobol_pair(Sampler(uint(a.x), uint(a.y)), uint(a.z));", None
    )
    pairs = [
        run(np.array([(first + i, seed, dimension) for i in range(4096)]))[:, :2]
        for first, seed, dimension in [(0, 1, 0), (0, 1, 1), (0, 2, 0), (8192, 1, 4099)]
    ]
    for points in pairs:
        for bits in range(13):
            boxes = np.histogram2d(*points.T, (1 << bits, 4096 >> bits), [(0, 1)] * 2)[0]
            assert (boxes == 1).all()
    correlations = np.corrcoef(np.hstack(pairs).T) - np.eye(8)
    assert abs(correlations).max() < 0.06

    # Over pixels, any one sample is uniform, which is what makes the picture unbiased.
    points = run(np.array([(3, seed, 2) for seed in range(50_000)]))[:, :2]
    assert (
        chi_square_score(
            np.histogram2d(*points.T, 16, [(0, 1)] * 2)[0], np.full((16, 16), 50_000 / 256)
        )
        < LIMIT
    )


@pytest.mark.parametrize("seed", range(12))
def test_alias_tables_give_each_entry_its_weight(seed):
    random = np.random.default_rng(seed)
    count = [1, 2, 7, 1000][seed % 4]
    weights = random.random((40, count)) ** random.integers(0, 40, (40, 1)) * (
        random.random((40, count)) < 0.8
    )
    weights[0], weights[1], weights[2] = 0.1, random.integers(0, 3, count), 0
    weights[weights.sum(axis=1) == 0] = 1
    for row, own, other in zip(weights, *alias_tables(weights), strict=True):
        assert 0 <= own.min() <= own.max() <= 1
        np.testing.assert_allclose(
            (own + np.bincount(other, 1 - own, count)) / count, row / row.sum(), atol=1e-10
        )

import numpy as np
import pytest

from engine.bloom import Bloom
from engine.particles.splatter import CROWD, Splatter

SHADER = """
    #include "lib/glows.glsl"
    #include "lib/splat.glsl"
    layout(std430) readonly buffer Given { vec4 given[]; };
    layout(rgba32f) writeonly uniform image2D picture;
    uniform uint count;
    uniform vec4 flux;
    #pragma kernel scatter(64)
    void scatter() {
        uint id = gl_GlobalInvocationID.x;
        if (id < count) splat(given[id].xyz, given[id].w, flux, id);
    }
    #pragma kernel scatter_together(64)
    void scatter_together() {
        uint id = gl_GlobalInvocationID.x;
        vec4 glow = given[min(id, count - 1u)];
        splat_together(glow.xyz, glow.w, id < count ? flux : vec4(0.0), id, splat_is_crowded);
    }
    #pragma kernel compose(8, 8)
    void compose() {
        ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
        if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
        imageStore(picture, pixel, glows_at(vec2(pixel) + 0.5));
    }
"""


@pytest.fixture
def photograph_glows(device, shader_from):
    """Rows are x, y, depth and radius. At a depth of 1, the picture is 1 high."""
    shader, splatter = shader_from(SHADER), Splatter(device)

    def photograph(rows, size=(256, 256), flux=(1, 2, 3, 4), is_crowded=False, kernel="scatter"):
        rows, picture = np.asarray(rows, np.float32), device.image(size, "rgba32f")
        getattr(shader, kernel)(
            (len(rows),),
            given=device.buffer_of(rows),
            count=len(rows),
            flux=tuple(each / len(rows) for each in flux),
            eye=(0.0, 0.0, 0.0),
            eye_frame=tuple(np.eye(3).flat),
            view_centre=(size[0] / 2, size[1] / 2),
            focal_length=float(size[1]),
            **splatter.begin(size, CROWD + is_crowded),
        )
        shader.compose(size, picture=picture, **splatter.develop())
        return picture.read().astype(float)

    return photograph


def moments(plane):
    """The centre, and the deviation along each axis, in pixels."""
    places = np.indices(plane.shape)[::-1] + 0.5
    centre = (places * plane).sum((1, 2)) / plane.sum()
    return centre, np.sqrt(
        ((places - centre[:, None, None]) ** 2 * plane).sum((1, 2)) / plane.sum()
    )


@pytest.mark.parametrize("sigma", [1.5, 3, 5.5, 12, 20])
def test_a_glow_has_its_place_its_size_and_all_its_light(photograph_glows, sigma):
    variances = []
    for x, y in np.random.default_rng(0).uniform(-0.25, 0.25, (30, 2)):
        picture = photograph_glows([[x, y, 2, 2 * sigma / 256]])
        centre, deviation = moments(picture[..., 0])
        assert centre == pytest.approx([128 + 128 * x, 128 - 128 * y], abs=0.05)
        assert picture.mean((0, 1)) == pytest.approx(np.array([1, 2, 3, 4]) / 4, rel=2e-3)
        variances.append(deviation**2)
    # The size wavers with the place within a texel, and is right on average.
    assert np.sqrt(np.mean(variances)) == pytest.approx(sigma, rel=0.03)


@pytest.mark.parametrize("is_crowded", [False, True])
@pytest.mark.parametrize(("count", "side"), [(1, 64), (300, 97), (20_000, 400)])
def test_brightness_depends_on_neither_count_nor_size(photograph_glows, count, side, is_crowded):
    rows = np.random.default_rng(0).uniform([-0.2, -0.2, 1, 0], [0.2, 0.2, 1, 0.02], (count, 4))
    picture = photograph_glows(rows, (2 * side, side), is_crowded=is_crowded)
    assert 2 * picture.mean((0, 1)) == pytest.approx([1, 2, 3, 4], rel=1e-3)


def test_a_crowd_gives_the_same_picture_on_average(photograph_glows):
    rows = np.tile([0.013, -0.021, 1, 0.03], (50_000, 1))
    exact, crowd = (photograph_glows(rows, (64, 64), is_crowded=each) for each in (False, True))
    assert np.abs(crowd - exact).max() < 0.02 * exact.max()


@pytest.mark.parametrize("sigma", [0, 1, 3.5])
def test_an_even_lattice_has_no_grain_unless_it_is_drawn_as_a_crowd(photograph_glows, sigma):
    x, y = (np.indices((128, 128)).reshape(2, -1) + 0.3) / 128 - 0.5
    rows = np.column_stack([x, y, np.ones_like(x), np.full_like(x, sigma / 64)])
    smooth, grainy = (
        photograph_glows(rows, (64, 64), is_crowded=each)[24:40, 24:40, 0] for each in (False, True)
    )
    assert smooth == pytest.approx(1, rel=1e-3)
    assert grainy.std() > 2e-3


@pytest.mark.parametrize("is_crowded", [False, True])
@pytest.mark.parametrize("flux", [(1, 2, 3, 4), (1e3, 0, 1e-3, 50)])
def test_threads_draw_together_what_they_draw_alone(photograph_glows, flux, is_crowded):
    rows = np.random.default_rng(0).uniform([-1, -1, -0.5, 0], [1, 1, 2, 0.05], (5001, 4))
    rows[::50, 0], rows[7::50, 2] = np.nan, 0
    alone, together, again = (
        photograph_glows(rows, (131, 77), flux, is_crowded, kernel)
        for kernel in ("scatter", "scatter_together", "scatter_together")
    )
    assert alone.any()
    np.testing.assert_allclose(together, alone, rtol=1e-4, atol=1e-7, equal_nan=False)
    np.testing.assert_array_equal(together, again)


@pytest.mark.parametrize("flux", [1e-11, 1e3])
def test_the_faint_are_not_lost_and_the_bright_do_not_overflow(photograph_glows, flux):
    rows = np.tile([0, 0, 1, 0], (5000, 1))
    picture = photograph_glows(rows, (512, 512), flux=(flux,) * 4)
    assert picture.mean() == pytest.approx(flux, rel=0.15 if flux < 1 else 1e-5)


def test_a_glow_reaches_in_from_outside_but_not_from_behind(photograph_glows):
    assert photograph_glows([[0.52, 0, 1, 0.03]])[128, -1, 0] > 50
    unseen = [[0, 0, -1, 0.03], [0, 0, 0, 0], [1e30, 0, 1, 0], [np.nan, 0, 1, 0]]
    assert not photograph_glows(unseen).any()


def test_a_picture_too_large_for_a_buffer_is_drawn_more_softly(
    photograph_glows, device, monkeypatch
):
    monkeypatch.setattr(device, "max_buffer_bytes", 1 << 20)
    picture = photograph_glows([[0.1, 0.07, 2, 0.03]])
    assert moments(picture[..., 0])[0] == pytest.approx([128 + 12.8, 128 - 8.96], abs=0.05)
    assert picture[..., 0].mean() == pytest.approx(0.25, rel=2e-3)


def bloomed(device, side, amount=0.5):
    light = np.zeros((side, side, 4), np.float32)
    middle = slice(side * 15 // 32, side * 17 // 32)
    light[middle, middle] = 1
    picture = device.image_of(light, "rgba32f")
    Bloom(device).spread(picture, amount)
    return picture.read()[..., 0].astype(float)


def test_bloom_keeps_the_light_and_looks_alike_at_any_size(device):
    small, large = bloomed(device, 192), bloomed(device, 640)
    assert [small.mean(), large.mean()] == pytest.approx([1 / 256] * 2, rel=5e-3)
    small, large = (
        each.reshape(32, len(each) // 32, 32, -1).mean((1, 3)) for each in (small, large)
    )
    assert 1e-3 < large[16, 20] < large[16, 18] < large[16, 16] < 0.9
    assert small[16, 16:21] == pytest.approx(large[16, 16:21], rel=0.15)


@pytest.mark.parametrize("size", [(1, 1), (300, 7), (5, 333)])
def test_bloom_leaves_an_even_picture_even(device, size):
    picture = device.image_of(np.full((*size[::-1], 4), 2.0), "rgba32f")
    Bloom(device).spread(picture, 1.0)
    assert picture.read() == pytest.approx(2.0, rel=1e-5)

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from engine.errors import UserError
from engine.opening import open_state
from engine.runner import Runner
from scenes.filters import Filters, matrix, reference, tiles
from scenes.filters.params import STAGES

LUMINANCE = (0.2126, 0.7152, 0.0722)
SHAPES = [(1, 1), (1, 37), (37, 1), (2, 3), (131, 229)]
EVERYTHING = ",".join(STAGES.purposes)


def gaussian(image, sigma, truncate=4):
    sigmas = sigma, sigma, 0
    return ndimage.gaussian_filter(image.astype(float), sigmas, mode="nearest", truncate=truncate)


def sobel(image):
    return [ndimage.sobel(image[..., :3] @ LUMINANCE, axis, mode="nearest") for axis in (1, 0)]


@pytest.mark.parametrize("shape", SHAPES)
def test_blur_is_scipys_at_any_sigma(filtered, noise, shape):
    image = noise(*shape)
    image[: shape[0] // 2, : shape[1] // 3, :3] = 0  # noise alone would blur to a flat grey
    for sigma in (0, 0.1, 0.4, 1, 2, 2.12, 2.13, 3, 3.49):
        assert_allclose(
            filtered(image, output="blur", sigma=sigma), gaussian(image, sigma), 0, 2e-6
        )
    for sigma in (3.5, 6.9, 7, 25, 200, 1000 if min(shape) == 1 else 90):
        blurred = filtered(image, output="blur", sigma=sigma)
        assert_allclose(blurred, gaussian(image, sigma, truncate=6), 0, 2e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sigma", [0, 2, 3])
def test_edges_are_scipys_sobel_of_the_blurs_luminance(filtered, noise, shape, sigma):
    image = noise(*shape)
    x, y = sobel(gaussian(image, sigma))
    edges = filtered(image, output="edges", sigma=sigma)
    assert_allclose(edges, np.dstack([*[np.hypot(x, y)] * 3, image[..., 3]]), 0, 5e-6)
    turns = np.arctan2(y, x)[..., None] - 2 * np.pi * np.arange(3) / 3
    expected = np.hypot(x, y)[..., None] * (1 + np.cos(turns)) / 2
    assert_allclose(filtered(image, output="direction", sigma=sigma)[..., :3], expected, 0, 5e-6)


@pytest.mark.parametrize("sigma", [1.5, 3])
def test_the_unsharp_mask_and_the_composite_follow_their_formulas(launch, filtered, noise, sigma):
    image = noise(70, 130)
    expected = image + 1.5 * (image - gaussian(image, sigma))
    assert_allclose(filtered(image, stages="sharpen", sigma=sigma, amount=1.5), expected, 0, 3e-6)

    image = noise(70, 130, is_opaque=False)
    settings = {"edge_level": 0.01, "dimming": 0.3, "pulse": 1, "pulse_period": 7, "sigma": sigma}
    runner = launch("filters", {"image": image}, stages="sharpen,edges,vignette", **settings)
    runner.run(3)
    expected = reference.composite(
        image, runner.params, 2, reference.distances_from_centre(70, 130)
    )
    assert_allclose(runner.scene.state()["image"], expected, 0, 2e-4)


def test_the_vignette_takes_its_stops_from_the_corners(filtered):
    light = filtered(np.ones((401, 601, 4)), output="vignette", vignette=2)[..., 0]
    assert_allclose(light[[200, 0, 400], [300, 0, 600]], [1, 0.25, 0.25], 0.005)


@pytest.mark.parametrize("text", ["1 2 3; 4 5 6; -7 8 0", "1 -1", "1; 2; 3; 4", "1 0; 0 3", "0"])
@pytest.mark.parametrize("shape", [(1, 1), (9, 14)])
def test_a_kernel_is_scipys_correlation(filtered, noise, text, shape):
    image, weights = noise(*shape), matrix.parse(text)
    expected = ndimage.correlate(image[..., :3].astype(float), weights[..., None], mode="nearest")
    for normalise, scale in (False, 1), (True, weights.sum() or 1):
        result = filtered(image, output="kernel", kernel=text, normalise=normalise)
        assert_allclose(result, np.dstack([expected / scale, image[..., 3]]), 0, 1e-5)


def test_emboss_lights_the_side_that_faces_the_lamp(filtered, noise):
    image = noise(12, 15)
    slope = ndimage.correlate1d(image.astype(float), [-1, 0, 1], 1, mode="nearest")
    slope = ndimage.correlate1d(slope, [1, 2, 1], 0, mode="nearest") / 8
    embossed = filtered(image, output="emboss", relief=3, light_angle=180)
    assert_allclose(embossed, image + 3 * slope, 0, 2e-6)


def test_motion_spreads_a_point_evenly_along_its_line(filtered):
    image = np.zeros((61, 61, 4))
    image[..., 3] = image[30, 30] = 1
    streak = filtered(image, output="motion", length=40, angle=30)[..., 0]
    rows, columns = np.indices(streak.shape) - 30
    along = columns * np.cos(np.pi / 6) - rows * np.sin(np.pi / 6)
    across = columns * np.sin(np.pi / 6) + rows * np.cos(np.pi / 6)
    moments = [(streak * each).sum() for each in (1, along, along**2, across**2)]
    assert_allclose(moments, [1, 0, 40**2 / 12 + 1 / 6, 1 / 6], 0, 0.02)


def test_bloom_adds_three_gaussians_of_the_light_above_its_level(filtered, noise):
    image = noise(100, 120)
    peak = image[..., :3].max(axis=2, keepdims=True)
    bright = image[..., :3] * np.maximum(1 - 0.7 / peak, 0)
    glow = sum(gaussian(bright, sigma) for sigma in (9, 3, 1)) / 3
    result = filtered(image, output="bloom", bloom=2, bloom_level=0.7, bloom_size=9)
    assert_allclose(result[..., :3], image[..., :3] + 2 * glow, 0, 2e-5)


@pytest.mark.parametrize("sigma", [2, 3, 40])
def test_a_shape_of_one_colour_gets_no_fringe_from_what_is_clear(filtered, sigma):
    image = np.zeros((40, 50, 4), np.float32) + np.float32([0, 9, 0, 0])
    image[10:25, 12:30] = 0.5, 0.1, 0.2, 1
    for stage in ("blur", "sharpen", "motion", "emboss", "kernel"):
        result = filtered(image, output=stage, sigma=sigma)
        seen = result[result[..., 3] > 1e-6]
        assert_allclose(seen[:, :3], np.broadcast_to([0.5, 0.1, 0.2], (len(seen), 3)), 1e-5)
        assert (len(seen) > 15 * 18) == (stage in ("blur", "motion"))


@pytest.mark.parametrize(
    "order", ["vignette,sharpen", "blur,sharpen", "edges,blur", "kernel,motion", "bloom,emboss"]
)
def test_stages_run_in_the_order_given(filtered, noise, order):
    image, (first, second) = noise(30, 40, is_opaque=False), order.split(",")
    expected = filtered(filtered(image, stages=first), stages=second)
    assert_allclose(filtered(image, stages=order), expected, 0, 1e-5)


def test_only_stages_that_changed_run_again(launch, noise, launches):
    runner = launch("filters", {"image": noise(20, 30)}, stages="emboss,sharpen,vignette", sigma=3)

    def after(**settings):
        launches.clear()
        runner.update(settings)
        runner.step(1)
        return launches

    assert after() == ["decode", "correlate", "gaussian", "gaussian", "combine"]
    assert after() == after(divider=0.9) == after(bloom=3) == []
    assert after(amount=2) == ["combine"]
    assert after(sigma=2) == ["fused"]
    assert after(relief=1) == ["correlate", "fused"]
    assert after(stages="emboss,sharpen,vignette,motion") == ["correlate"]
    assert after(output="blur", sigma=5) == ["gaussian"] * 4
    assert after(sigma=900) == ["gaussian"] * 4


def test_each_step_of_the_benchmark_filters_the_source_anew(launch, noise, launches):
    runner = launch("filters", {"image": noise(8, 8)}, **Filters.workloads()[0].settings)
    runner.step(200)
    assert launches == ["decode"] + ["fused"] * 200


@pytest.mark.parametrize(
    "settings",
    [
        {"stages": EVERYTHING, "length": 9, "angle": 60, "sigma": 1, "edge_width": 9},
        {"output": "edges", "sigma": 5},
        {"stages": "none"},
    ],
)
def test_tiles_give_the_picture_that_one_piece_does(filtered, noise, device, monkeypatch, settings):
    image = noise(150, 211, is_opaque=False)
    whole = filtered(image, **settings, bloom_size=1)
    monkeypatch.setattr(device, "max_image_side", 144)
    monkeypatch.setattr(device, "max_buffer_bytes", 20_000)
    assert_allclose(filtered(image, **settings, bloom_size=1), whole, 0, 1e-4)


def test_tiles_are_bounded_and_a_halo_too_wide_is_refused(launch, noise, device, monkeypatch):
    for size, halo in ((12_000, 9000), 30), ((16_000, 16_000), 3000), ((65_536, 9), 4500):
        cut = tiles.tiles_for(size, halo, device)
        assert sum(tile.inner[2] * tile.inner[3] for tile in cut) == size[0] * size[1]
        assert max(tile.size[0] * tile.size[1] for tile in cut) <= 8192**2
    monkeypatch.setattr(device, "max_image_side", 128)
    runner = launch("filters", {"image": noise(3, 300)}, output="blur")
    with pytest.raises(UserError, match="lower sigma"):
        runner.update({"sigma": 50})
    assert runner.params.sigma == 2


def test_wild_floats_poison_nothing(filtered, noise):
    image = noise(40, 90)
    clean = filtered(image, stages="sharpen,edges")
    image[5, 5], image[9, 9, :3], image[7, 3, :3] = np.nan, np.inf, -np.inf
    result = filtered(image, stages="sharpen,edges")
    assert_array_equal(result[:, 20:], clean[:, 20:])
    assert abs(result).max() < 3
    image[20, 20, :3], image[21, 20, :3] = 3e38, -3e38
    for settings in {"stages": EVERYTHING, "amount": 10}, {"output": "direction", "sigma": 0}:
        assert np.isfinite(filtered(image, **settings)).all()


def test_a_state_resumes_from_its_source_unless_its_image_was_edited(
    launch, noise, device, demos, tmp_path
):
    image, path = noise(20, 30, is_opaque=False), tmp_path / "a.npz"
    first, straight = (launch("filters", {"image": image}, pulse=1, pulse_period=9) for _ in "ab")
    assert_array_equal(first.scene.state()["image"], image, strict=True)
    first.run(2)
    first.save_state(path)
    straight.step(5)
    resumed = Runner(Filters, device, start=open_state(path, demos)[1])
    assert_array_equal(resumed.scene.state()["image"], first.scene.state()["image"])
    resumed.run(3)
    assert_array_equal(resumed.scene.state()["image"], straight.scene.state()["image"])

    np.savez(path, **{**np.load(path), "image": image[::-1]})
    edited = Runner(Filters, device, {"output": "source"}, start=open_state(path, demos)[1])
    assert_array_equal(edited.scene.state()["image"], image[::-1])


@pytest.mark.parametrize(
    "text",
    [
        "1 2 1; 2 4 2; -1 0 1",
        "1,2,1,2,4,2,-1,0,1",
        "1 2 1 2 4 2 \u22121 0 1",
        "1,2,1 2,4,2 -1,0,1",
        "\ufeff1\t2\t1\r\n2\t4\t2\r\n-1\t0\t1\r\n\r\n",
        "1;2;1\n2;4;2\n-1;0;1",
        "1; 2; 1\n2; 4; 2\n-1; 0; 1",
        "1 2 1;\n2 4 2; -1 0 1",
        "2 4 2; 4 8 4; -2 0 2 / 2",
        "'[1 2 1; 2 4 2; -1 0 1]'",
        "[1 2 1;\n 2 4 2;\n -1 0 1];",
        "[[1. 2. 1.] [2. 4. 2.] [-1. 0. 1.]]",
        "k = np.array([[1, 2, 1],  # top\n [2, 4, 2], [-1, 0, 1]], dtype=np.float32)",
        "float k[3][3] = {{1.0f, 2.0f, 1.0f}, {2.f, 4, 2}, {-1e0, 0, +1},};",
        "1/2 \u00d7 [2 4 2; 4 8 4; -2 0 2]",
        "[[2, 4, 2], [4, 8, 4], [-2, 0, 2]] / 2",
        "(1/2) * np.array([[2, 4, 2], [4, 8, 4], [-2, 0, 2]])",
        "3x3: 2/2, 2, 1, 2, 8 / 2, 2, -1, 0, 1",
        r"\begin{bmatrix} 1 & 2 & 1 \\ 2 & 4 & 2 \\ -1 & 0 & 1 \end{bmatrix}",
    ],
)
def test_a_kernel_is_read_as_people_write_it(text):
    assert matrix.canonical(text) == "1 2 1; 2 4 2; -1 0 1"


@pytest.mark.parametrize("text", ["9x1: 1 2 3 4 5 6 7 8 9", "1; 2; 3", "1/3 -1e-7", "5"])
def test_a_kernels_spelling_reads_back(text):
    assert_allclose(matrix.parse(matrix.canonical(text)), matrix.parse(text), 1e-8, strict=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs rows"),
        ("1 2 3; 4 5", "2 in row 2"),
        ("0,25 0,5 0,25", "one number or two"),
        ("0,1;0,2\n0,3;0,4", "one number or two"),
        ("0,5;0,5", "one number or two"),
        ("10% 80% 10%", "not a number"),
        ("[1 2 1]'", "not a number"),
        ("1 nan 1", "not a number"),
        ("[[1, 2],  # top [3, 4]]", "brackets"),
        ("1,,2", "not a number"),
        ("1 1/0 1", "not finite"),
        ("1e20", "within"),
        ("print(1)", "not a number"),
        ("2x2: 1 2 3", "said to be 2x2"),
        ("1 " * 33**2, "limit is 31"),
    ],
)
def test_a_doubtful_kernel_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        matrix.parse(text)


def test_stages_that_are_off_keep_their_places():
    assert STAGES.canonical(" Edges > blur ") == "edges,blur"
    assert STAGES.canonical("") == STAGES.canonical("None") == "none"
    switches = STAGES.parse("vignette,blur") | {"vignette": False}
    assert list(STAGES.parse(STAGES.spell(switches)).items()) == list(switches.items())
    for text, cause in ("blurr", "did you mean 'blur'"), ("blur,-blur", "twice"):
        with pytest.raises(UserError, match=cause):
            STAGES.parse(text)

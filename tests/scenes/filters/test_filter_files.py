import os
from pathlib import Path

import numpy as np
import OpenImageIO
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from engine.formats.pictures import colour, linear_to_srgb, read_picture, srgb_to_linear
from scenes.filters import source
from tests.engine.formats.model_files import public_files, save_picture

# A vignette too faint to see takes every sample through the GPU and back.
THROUGH_THE_GPU = {"stages": "vignette", "vignette": 1e-9}
P3_TO_REC709 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]


def samples_of(name):
    return read_picture(Path(name)).samples


def codes(dtype, channels, shape=(19, 23)):
    top = np.iinfo(dtype).max
    samples = np.random.default_rng(0).integers(0, top, (*shape, channels), dtype, endpoint=True)
    samples[0, :, -1], samples[1, :2] = 0, [[0], [top]]
    return samples


def save_with_profile(name, samples, profile):
    picture = OpenImageIO.ImageBuf(samples)
    data = np.array(list(profile), np.uint8)
    picture.specmod().attribute("ICCProfile", f"uint8[{len(data)}]", data)
    assert picture.write(name)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_integers_come_back_bit_for_bit(render, dtype, channels):
    samples = codes(dtype, channels, (128, 131))
    save_picture(Path("a.png"), samples, dtype)
    render("a.png", "-o", "b.tif", stages="none")
    render("b.tif", "-o", "c.png", **THROUGH_THE_GPU)
    for name in ("b.tif", "c.png"):
        assert_array_equal(samples_of(name), samples, strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_floats_come_back_bit_for_bit(render, dtype):
    limits = np.finfo(dtype)
    wild = [-2, limits.max, limits.smallest_subnormal, 0], [np.nan, np.inf, -0.0, 0.3]
    samples = np.array([wild], dtype)
    assert OpenImageIO.ImageBuf(samples).write("a.exr")
    assert "NaNs" in render("a.exr", "-o", "b.exr", stages="none")
    assert samples_of("b.exr").tobytes() == samples.tobytes()
    render("a.exr", "-o", "b.tif", stages="none")
    render("b.tif", "-o", "c.exr", output="source")
    assert_array_equal(samples_of("c.exr"), samples.astype("f4"), strict=True)
    render("a.exr", "-o", "d.exr")
    assert samples_of("d.exr").dtype == dtype
    assert np.isfinite(samples_of("d.exr")).all()


def test_webp_and_hdr_lose_nothing_that_shows(render):
    samples = codes("u1", 4)[1:] | np.uint8([0, 0, 0, 1])
    save_picture(Path("a.png"), samples)
    render("a.png", "-o", "b.webp", stages="none")
    assert_array_equal(samples_of("b.webp"), samples)
    save_picture(Path("a.hdr"), samples[..., :3] ** 3.0, "f4")
    render("a.hdr", "-o", "b.hdr", stages="none")
    assert_array_equal(samples_of("b.hdr"), samples_of("a.hdr"))


def test_light_below_zero_is_black_in_an_hdr_file(render):
    save_picture(Path("a.exr"), [[[1, 0.5, -0.02]]], "f4")
    render("a.exr", "-o", "b.hdr", stages="none")
    assert_allclose(samples_of("b.hdr"), [[[1, 0.5, 0]]], 0, 0.01)


def test_a_file_that_holds_more_than_is_read_is_never_overwritten(render):
    original = save_picture(Path("a.exr"), np.ones((2, 2, 5)), "f4").read_bytes()
    assert "not all of it" in render("a.exr", "-o", "a.exr", "--overwrite-input", status=2)
    assert Path("a.exr").read_bytes() == original


def test_alpha_is_multiplied_in_or_flattened_as_the_format_needs(render):
    save_picture(Path("a.png"), np.tile([200, 100, 0, 51], (8, 8, 1)))
    light = srgb_to_linear(np.array([200, 100, 0]) / 255)
    for name in ("b.exr", "b.jpg", "b.hdr"):
        render("a.png", "-o", name, "--state-out", "b.npz", stages="none")
    render("b.exr", "-o", "c.png", stages="none")
    assert_allclose(np.load("b.npz")["image"][0, 0], [*light, 0.2], 1e-6)
    assert_allclose(samples_of("b.exr")[0, 0], [*light / 5, 0.2], 1e-6)
    assert_allclose(samples_of("b.hdr")[0, 0], light / 5, 0, 1e-3)
    assert_allclose(samples_of("b.jpg")[0, 0], 255 * linear_to_srgb(light / 5 + 0.8), 0, 2)
    assert_array_equal(samples_of("c.png"), 257 * samples_of("a.png").astype("u2"), strict=True)

    save_picture(Path("d.tif"), [[[40, 20, 0, 51]]], **{"oiio:UnassociatedAlpha": 0})
    for name, pixel in ("e.png", [200, 100, 0, 51]), ("e.tif", [40, 20, 0, 51]):
        render("d.tif", "-o", name, **THROUGH_THE_GPU)
        assert samples_of(name).tolist() == [[pixel]]


def test_a_wide_gamut_keeps_its_colours(render):
    profile = colour.profile_of(colour.Space(to_xyz=colour.colorants(colour.GAMUTS["p3d65"])), 3)
    samples = codes("u1", 3)
    save_with_profile("a.png", samples, profile)
    for name in ("b.png", "b.tif", "b.webp", "b.jpg", "b.exr"):
        render("a.png", "-o", name, "--state-out", "b.npz", **THROUGH_THE_GPU)
    render("b.npz", "-o", "c.png")
    for name in ("b.png", "b.tif", "b.webp", "c.png"):
        assert_array_equal(samples_of(name), samples, strict=True)
    assert {read_picture(path).profile for path in Path().glob("*.[ptwj]*")} == {profile}
    expected = srgb_to_linear(samples / 255) @ np.transpose(P3_TO_REC709)
    assert_allclose(samples_of("b.exr"), expected, 0, 3e-4)
    render("a.png", "-o", "lines.exr", stages="edges", dimming=1, edge_colour="0,1,0")
    red, green, blue = abs(samples_of("lines.exr")).max(axis=(0, 1))
    assert max(red, blue) < 1e-5 * green


def test_an_exrs_primaries_are_kept_or_converted(render):
    picture = OpenImageIO.ImageBuf(np.full((1, 1, 3), [0.5, 0.2, 0.1], "f4"))
    picture.specmod().attribute("chromaticities", "float[8]", colour.GAMUTS["p3d65"])
    picture.write("a.exr")
    render("a.exr", "--state-out", "a.npz", stages="none")
    for name in ("b.exr", "b.png"):
        render("a.npz", "-o", name)
    assert_allclose(
        read_picture(Path("b.exr")).tags["chromaticities"], colour.GAMUTS["p3d65"], 1e-6
    )
    light = srgb_to_linear(samples_of("b.png")[0, 0] / 65535)
    assert_allclose(light, np.dot(P3_TO_REC709, [0.5, 0.2, 0.1]), 0, 2e-4)


def test_a_grey_picture_with_a_gamma_keeps_it_even_when_it_gains_colour(render):
    samples = codes("u2", 1)
    gamma = {"oiio:ColorSpace": "g18_rec709_scene"}
    save_picture(Path("a.png"), samples, "u2", **gamma)
    for name in ("b.png", "b.tif"):
        render("a.png", "-o", name, stages="edges", edge_opacity=0)
        assert_array_equal(samples_of(name), samples.repeat(3, 2))
        render(name, "--steps", 0, "--state-out", "b.npz")
        assert_allclose(np.load("b.npz")["image"][..., :1], (samples / 65535) ** 1.8, 0, 3e-4)
    assert b"gAMA" in Path("b.png").read_bytes()


@pytest.mark.parametrize("name", ["b.jpg", "b.png", "b.tif"])
def test_a_photograph_is_turned_once_and_keeps_only_harmless_tags(render, name):
    tags = {"Orientation": 6, "XResolution": 300.0, "YResolution": 150.0, "ResolutionUnit": "in"}
    tags["PixelAspectRatio"] = 2.0
    private = {"GPS:Altitude": 12.5, "Model": "Secret", "Artist": "Secret"}
    save_picture(Path("a.jpg"), codes("u1", 3), Copyright="Mine", **tags, **private)
    assert OpenImageIO.ImageBuf("a.jpg").spec().getattribute("GPS:Altitude")
    render("a.jpg", "-o", name)
    spec = OpenImageIO.ImageInput.open(name).spec()
    assert (spec.width, spec.height, spec.get_int_attribute("Orientation", 1)) == (19, 23, 1)
    assert spec.getattribute("Copyright") == "Mine"
    resolution = [spec.getattribute(f"{axis}Resolution") for axis in "XY"]
    assert resolution == pytest.approx([150, 300], 1e-3)
    assert not any(each.name.startswith("GPS") for each in spec.extra_attribs)
    assert b"Secret" not in Path(name).read_bytes()


def test_a_notice_that_is_not_utf_8_does_not_stop_a_save(render):
    path = save_picture(Path("a.jpg"), codes("u1", 3), Copyright="@ Mine")
    path.write_bytes(path.read_bytes().replace(b"@ Mine", "© Mine".encode("latin-1")))
    render("a.jpg", "-o", "b.tif", "--state-out", "b.npz")
    render("b.npz", "-o", "c.png")
    for name in ("b.tif", "c.png"):
        assert read_picture(Path(name)).tags["Copyright"].endswith(" Mine")


def test_the_input_is_not_overwritten_unasked(render):
    original = save_picture(Path("a.png"), codes("u1", 3)).read_bytes()
    os.symlink("a.png", "soft.png")
    os.symlink("a.png", "soft.npz")
    os.symlink(".", "here")
    os.link("a.png", "hard.png")
    for name in ("a.png", Path("a.png").absolute(), "soft.png", "hard.png", "here/a.png"):
        assert "--overwrite-input" in render("a.png", "-o", name, status=2)
    render("soft.png", "-o", "a.png", status=2)
    render("a.png", "--state-out", "soft.npz", status=2)
    assert Path("a.png").read_bytes() == original
    render("a.png", "-o", "a.png", "--overwrite-input")
    assert Path("a.png").read_bytes() != original


def test_size_is_the_test_cards_and_settings_without_effect_are_named(render):
    assert render("--size", "64x48", "-o", "card.png") == ""
    assert samples_of("card.png").shape == (48, 64, 3)
    notes = render("card.png", "--size", "32x32", "-o", "a.png", kernel="1 1")
    assert "--size has no effect" in notes
    assert "kernel stage is off" in notes
    assert samples_of("a.png").shape == (48, 64, 3)


def test_what_cannot_be_done_is_refused(render, monkeypatch):
    save_picture(Path("wide.png"), np.zeros((1, 17_000, 1)))
    assert "at most 16,383" in render("wide.png", "-o", "a.webp", status=2)
    Path("text.jpg").write_text("not a picture")
    assert "text.jpg: " in render("text.jpg", "-o", "a.png", status=2)
    for image, cause in (np.zeros(5), "shape"), (np.zeros((2, 2, 4), "u1"), "floats"):
        np.savez("bad.npz", image=image)
        assert cause in render("bad.npz", "-o", "a.png", status=2)
    monkeypatch.setattr(source, "MAX_PIXELS", 16_000)
    assert "16,000 pixels" in render("wide.png", "-o", "a.png", status=2)
    assert sorted(os.listdir()) == ["bad.npz", "text.jpg", "wide.png"]


def test_public_pictures_come_back_unchanged_and_blur_as_in_scipy(render, public_data):
    for path, facts in public_files(public_data, "images/"):
        render(path, "-o", "a.png", **THROUGH_THE_GPU)
        assert_array_equal(samples_of("a.png"), samples_of(path), strict=True)
        render(path, "--steps", 0, "--state-out", "a.npz")
        render(path, "--state-out", "b.npz", output="blur")
        before, after = (np.load(name)["image"] for name in ("a.npz", "b.npz"))
        assert before.shape == (*facts["size_after_exif"][::-1], 4)
        for image in before, after:
            image[..., :3] *= image[..., 3:]
        assert abs(after - ndimage.gaussian_filter(before, (2, 2, 0), mode="nearest")).max() < 2e-6
    adobe = colour.space_of(read_picture(public_data / "images/rocket.jpg").profile)
    assert_allclose(adobe.luminance, [0.2973, 0.6274, 0.0753], 0, 2e-4)
    assert_allclose(adobe.light_at(np.array([0.5])), 0.5 ** (563 / 256), 1e-6)

import struct
import zlib

import numpy as np
import OpenImageIO
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import UserError
from engine.formats.pictures import (
    Picture,
    colour,
    png,
    read_light,
    read_picture,
    read_texels,
    store,
    write_picture,
)
from tests.engine.formats.model_files import public_files, save_picture

MID_GREY = 0.2158605  # sRGB's 128
NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".tga", ".bmp", ".webp"])
def test_textures_keep_straight_alpha(tmp_path, suffix):
    pixels = [[[200, 100, 50, 10], [1, 2, 3, 255]]]
    options = {"compression": "lossless:70"} if suffix == ".webp" else {}
    path = save_picture(tmp_path / f"ünï{suffix}", pixels, **options)
    for source in (path, path.read_bytes()):
        texels = read_texels(source)
        assert texels.as_colour.tolist() == pixels
        assert texels.as_colour is texels.as_data


@pytest.mark.parametrize(
    ("pixel", "dtype", "texel", "light"),
    [
        ((128,), "u1", [128, 128, 128, 255], MID_GREY),
        ((128, 51), "u1", [128, 128, 128, 51], MID_GREY / 5),
        ((128 * 257,), "u2", [128, 128, 128, 255], MID_GREY),
        ((128 * 257,) * 3, "u2", [128, 128, 128, 255], MID_GREY),
    ],
)
def test_grey_alpha_and_sixteen_bits(tmp_path, pixel, dtype, texel, light):
    path = save_picture(tmp_path / "a.png", [[pixel]], dtype)
    assert read_texels(path).as_colour.tolist() == [[texel]]
    assert_allclose(read_light(path), np.full((1, 1, 3), light, np.float32), 1e-6, strict=True)


def test_a_float_texture_is_coded_only_as_a_colour(tmp_path):
    premultiplied = [[(MID_GREY / 2, 9, np.nan, 0.5)]]
    path = save_picture(tmp_path / "a.exr", premultiplied, "f4", **{"oiio:UnassociatedAlpha": 0})
    texels = read_texels(path)
    assert texels.as_colour.tolist() == [[[128, 255, 0, 128]]]
    assert texels.as_data.tolist() == [[[55, 255, 0, 128]]]


def test_light_is_finite_and_not_negative(tmp_path):
    path = save_picture(tmp_path / "a.exr", [[(np.nan, -1, np.inf), (-np.inf, 0.5, 70)]], "f4")
    assert read_light(path).tolist() == [[[0, 0, 70], [0, 0.5, 70]]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_light_is_turned_upright_but_a_texture_is_not(tmp_path, orientation):
    path = save_picture(tmp_path / "a.tif", NOISE[:2, :3] / 255, "f4", Orientation=orientation)
    upright = OpenImageIO.ImageBufAlgo.reorient(OpenImageIO.ImageBuf(str(path)))
    assert_array_equal(read_light(path), upright.get_pixels())
    assert_array_equal(read_texels(path).as_data[..., :3], NOISE[:2, :3])


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".exr", ".hdr", ".webp", ".tga", ".bmp"])
def test_a_cut_off_picture_is_refused(tmp_path, suffix):
    path = save_picture(tmp_path / f"a{suffix}", NOISE)
    data = path.read_bytes()
    for length in (0, 10, len(data) // 2):
        path.write_bytes(data[:length])
        with pytest.raises(UserError, match="damaged"):
            read_light(path)
        assert not OpenImageIO.geterror()  # or it would be printed at exit


def test_an_absurd_size_is_refused_from_the_header(tmp_path):
    data = save_picture(tmp_path / "a.png", [[(0,)]]).read_bytes()
    header = data[12:16] + struct.pack(">II", 30_000, 30_000) + data[24:29]
    with pytest.raises(UserError, match="30,000 by 30,000"):
        read_texels(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_only_exr_holds_layers(tmp_path):
    rgb, albedo, normal, depths = np.random.default_rng(0).random((4, 2, 5, 3), np.float32)
    layers = {"albedo": albedo, "normal": normal, "depth": depths[..., 0]}
    write_picture(tmp_path / "a.exr", rgb, layers=layers)
    picture = OpenImageIO.ImageBuf(str(tmp_path / "a.exr"))
    names = ["R", "G", "B", "albedo.R", "albedo.G", "albedo.B"]
    names += ["normal.X", "normal.Y", "normal.Z", "depth.Z"]
    stored = picture.spec().channelnames
    assert (list(stored[:3]), set(stored)) == (names[:3], set(names))
    in_order = picture.get_pixels()[..., [stored.index(name) for name in names]]
    assert_array_equal(in_order, np.dstack([rgb, *layers.values()]))
    assert_array_equal(read_light(tmp_path / "a.exr"), rgb)
    write_picture(tmp_path / "a.png", NOISE.astype(np.uint8), layers=layers)
    assert OpenImageIO.ImageBuf(str(tmp_path / "a.png")).nchannels == 3


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_pngs_bands_join_into_one_stream(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(png, "_BAND_BYTES", 1000)
    samples = (256 * NOISE + NOISE[::-1]).astype(dtype)
    store(tmp_path / "a.png", Picture(samples), 95)
    assert_array_equal(
        OpenImageIO.ImageBuf(str(tmp_path / "a.png")).get_pixels(samples.dtype.name), samples
    )


def test_a_profiles_parametric_curve_is_read_and_a_damaged_one_is_not_trusted():
    profile = bytearray(colour.profile_of(colour.Space(), 1))
    start, coded = profile.index(b"curv"), np.linspace(0, 1, 99)
    numbers = np.array([2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045])
    profile[start : start + 32] = struct.pack(
        ">4s4xH2x5i", b"para", 3, *map(round, 65536 * numbers)
    )
    space = colour.space_of(bytes(profile))
    assert space.is_understood
    assert_allclose(space.light_at(coded)[0], colour.srgb_to_linear(coded), 0, 2e-5)
    for length in (20, 140, start + 16):
        assert not colour.space_of(bytes(profile[:length])).is_understood


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (b"cICP", bytes([12, 13, 0, 1])),
        (b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)),
    ],
)
def test_a_png_can_name_display_p3_without_a_profile(tmp_path, name, data):
    write_picture(tmp_path / "a.png", NOISE.astype(np.uint8))
    plain = (tmp_path / "a.png").read_bytes()
    chunk = struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    (tmp_path / "a.png").write_bytes(plain[:33] + chunk + plain[46:])  # in place of sRGB's
    space = colour.space_of(read_picture(tmp_path / "a.png").profile)
    assert_allclose(space.luminance, [0.2290, 0.6917, 0.0793], 0, 2e-4)


def test_public_environments(public_data):
    for path, facts in public_files(public_data, "env/"):
        light = read_light(path)
        height, width, _ = light.shape
        luminance = light @ (0.2126, 0.7152, 0.0722)
        assert [width, height] == facts["size"]
        assert list(divmod(luminance.argmax(), width))[::-1] == facts["brightest_pixel_xy"]
        assert luminance.max() == pytest.approx(facts["max_luminance"], 0.01)  # RGBE's rounding
        weights = np.sin((np.arange(height) + 0.5) * np.pi / height)
        mean = np.average(light.mean(axis=1), axis=0, weights=weights)
        assert_allclose(mean, facts["mean_rgb_over_sphere"], 0.01)
        assert light.min() >= 0


def test_public_pictures(public_data):
    for path, facts in public_files(public_data, "images/"):
        assert read_light(path).shape == (*facts["size_after_exif"][::-1], 3)
        assert read_texels(path).as_colour.shape == (*facts["stored_size"][::-1], 4)
    red, green, blue = read_light(public_data / "images/pil_sample_cmyk.jpg").mean(axis=(0, 1))
    assert red > 10 * max(green, blue)
    assert read_texels(public_data / "images/tbbn3p08.png").as_colour[0, 0, 3] == 0

"""Layouts of channels, and marks, that OpenImageIO does not interpret."""

import struct
import zlib

import numpy as np
import OpenImageIO
import pytest
import tifffile

from engine.errors import UserError
from engine.formats.pictures import colour, read_picture
from tests.engine.formats.model_files import save_picture

COMBINED = "v.Combined.R v.Combined.G v.Combined.B v.Combined.A"


@pytest.fixture
def tiff(tmp_path):
    def tiff(pixel, dtype="u1", **layout):
        samples = np.tile(np.array(pixel, dtype), (4, 4, 1)).squeeze()
        tifffile.imwrite(tmp_path / "a.tif", samples, **layout)
        return read_picture(tmp_path / "a.tif").samples[0, 0].tolist()

    return tiff


def test_tiffs_of_ink(tiff):
    assert tiff([55], photometric="miniswhite") == [200]
    assert tiff([535], "u2", photometric="miniswhite") == [65000]
    inks = [0, 51, 255, 51]
    opaque = tiff(inks, photometric="separated")
    assert opaque == [204, 163, 0]
    layout = {"photometric": "separated", "planarconfig": "contig"}
    assert tiff([*inks, 7], **layout, extrasamples=["unassalpha"]) == [*opaque, 7]
    with pytest.raises(UserError, match="inks"):
        tiff([*inks, 7], **layout, extrasamples=["unspecified"])


@pytest.mark.parametrize(
    ("extras", "expected"),
    [(["unspecified"], [68]), (["unspecified"] * 2, [68]), (["unassalpha"], [68, 0])],
)
def test_only_alpha_is_taken_for_alpha(tiff, extras, expected):
    layout = {"photometric": "minisblack", "planarconfig": "contig", "extrasamples": extras}
    assert tiff([68] + [0] * len(extras), **layout) == expected


@pytest.mark.parametrize("dtype", ["i2", "i4", "u4"])
def test_integers_that_are_no_light_are_refused(tiff, dtype):
    with pytest.raises(UserError, match="signed or 32-bit"):
        tiff([1000], dtype)


@pytest.mark.parametrize(
    ("names", "picture"),
    [
        ("Y Z", "Y"),
        ("A Y Z", "Y A"),
        ("X Y Z", "X Y Z"),
        ("R G B Z", "R G B"),
        (f"v.AO.R v.AO.G v.AO.B {COMBINED}", COMBINED),
    ],
)
def test_an_exrs_channels_go_by_name(tmp_path, names, picture):
    names = names.split()
    file = OpenImageIO.ImageBuf(np.arange(len(names), dtype="f4").reshape(1, 1, -1))
    file.specmod().channelnames = names
    assert file.write(str(tmp_path / "a.exr"))
    read = read_picture(tmp_path / "a.exr")
    assert [names[int(value)] for value in read.samples[0, 0]] == picture.split()
    assert bool(read.notes) == (len(picture.split()) < len(names))


def test_a_cameras_adobe_rgb_is_known_without_a_profile(tmp_path):
    def table(tag, kind, count, value):
        return struct.pack("<HHHI4sI", 1, tag, kind, count, value, 0)

    exif_table = struct.pack("<HHHIIHHIII", 2, 0xA001, 3, 1, 0xFFFF, 0xA005, 4, 1, 56, 0)
    exif = b"Exif\0\0II*\0\x08\0\0\0" + table(0x8769, 4, 1, struct.pack("<I", 26))
    exif += exif_table + table(1, 2, 4, b"R03\0")
    path = save_picture(tmp_path / "a.jpg", np.zeros((8, 8, 3)))
    data = path.read_bytes()
    path.write_bytes(
        data[:2]
        + struct.pack(">HH", 0xFFE1, len(exif) + 2)
        + exif
        + data[data.index(b"\xff\xdb") :]
    )
    space = colour.space_of(read_picture(path).profile)
    assert space.luminance == pytest.approx([0.2973, 0.6274, 0.0753], abs=2e-4)


def test_an_animated_png_gets_a_note(tmp_path):
    path = save_picture(tmp_path / "a.png", np.zeros((2, 2, 3)))
    data, chunk = path.read_bytes(), b"acTL" + struct.pack(">II", 1, 0)
    chunk = struct.pack(">I", 8) + chunk + struct.pack(">I", zlib.crc32(chunk))
    path.write_bytes(data[:33] + chunk + data[33:])
    assert "first of its pages or frames" in read_picture(path).notes[0]

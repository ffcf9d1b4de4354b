from decimal import Decimal

import pytest

from engine.errors import UserError
from engine.formats.locations import Location, is_location, read_location

RE, IM = "-1.76861049301467707450317565327022652023967790", "0.00126661350386871770206641"
PLACE = Location(Decimal(RE), Decimal(IM), Decimal("2e-400"), 5000)
KFR = f"Re: {RE}\r\nIm: {IM}\r\nZoom: 2.0E400\r\nIterations: 5000\r\nImagPointsUp: 1\r\n"
F3 = f"""program = "fraktaler-3"
location.real = "{RE}"
location.imag = "{IM}"
location.zoom = "2e400"
bailout.iterations = 5000
"""


@pytest.mark.parametrize(
    "text",
    [
        KFR,
        "\N{BYTE ORDER MARK}" + KFR,
        KFR.replace("\r\n", "\n").lower(),
        KFR.replace("\r\n", "\r").replace(": ", " :\t"),
        KFR.replace("-1", "\N{MINUS SIGN}1"),
        KFR.replace("7450", "74\r\n  50"),
        KFR.replace("7450", "74\n\n5 0").replace("967790", "96\n77\N{NO-BREAK SPACE}\n90"),
        KFR.replace(":", " =").replace("400", "400\n2014").replace("5000", "5000\n-----"),
        f"Look at this one:\n\n{KFR}\nColors: 255,255,255,0,0,0,\nPower: 2\nRatio: 360.000000\n",
        F3,
        F3.replace(f'"{RE}"', f'"""\\\n{RE[:20]}\\\n{RE[20:]}\\\n"""'),
        F3.replace(f'"{RE}"', RE),
        F3.replace("bailout.", "[bailout]\n")
        .replace("location.", "")
        .replace("real", "[location]\nreal"),
        F3 + "[[formula]]\npower = 2\nabs_x = false\n",
        F3 + '[[formula]]\nopcodes = "sqr add"\n',
    ],
)
def test_spellings_of_one_place(text):
    assert is_location(text.lstrip("\N{BYTE ORDER MARK}"))
    assert read_location(text.encode()) == PLACE


def test_what_fraktaler_3_leaves_out_is_its_default():
    assert read_location(b'program = "fraktaler-3"') == Location(0, 0, 4)


def test_angles_and_stretches():
    turned = "transform.rotate = 200.0\ntransform.stretch_amount = 150\ntransform.stretch_angle = 9"
    location = read_location((F3 + turned).encode())
    assert (location.rotation, location.stretch, location.stretch_angle) == (-160, 1.5, 9)
    assert read_location(f"{KFR}Rotate: 0.5".encode()).rotation == pytest.approx(28.64789)


def test_what_cannot_be_shown_is_a_warning():
    assert "Ratio" in read_location(f"{KFR}Ratio: 200".encode()).warnings[0]
    assert (
        "exponential" in read_location(f"{F3}transform.exponential_map=true".encode()).warnings[0]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a location"),
        ("x = 3, y = 3\nbo$2bo$3o!", "not a location"),
        (KFR.replace("Zoom", "Boom"), "no line 'Zoom:'"),
        (KFR.replace("2.0E400", "0"), "Zoom cannot be"),
        (KFR.replace("2.0E400", "1e99999999"), "Zoom cannot be"),
        (KFR.replace("-1.", "-1,"), "Re must be a number"),
        (KFR.replace("5000", "1e999999999"), "Iterations must be a whole number"),
        (KFR + "RotateAngle: 1e999", "angle"),
        (KFR.replace("7450", "74\n50 (more below)\n"), "may or may not be more of Re"),
        (F3.replace(".real", ".re"), "unknown key of the location 're'"),
        (KFR + KFR, "more than one"),
        (KFR + "FractalType: 1", "another fractal"),
        (KFR + "Power: 3", "another fractal"),
        (F3 + "[[formula]]\nabs_x = true", "another fractal"),
        (F3 + '[[formula]]\nopcodes = "store sqr mul add"', "another fractal"),
        (F3 + 'transform.reflect = "no"', "true or false"),
        (F3 + "transform = 3", "must be a table"),
        (F3 + "oops", "not valid TOML"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(UserError, match=message):
        read_location(text.encode())

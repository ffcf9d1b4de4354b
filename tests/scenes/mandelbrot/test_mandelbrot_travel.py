"""Panning, zooming, flying, finding minibrots, and opening locations."""

import threading
import time
from decimal import Decimal, localcontext

import numpy as np
import pytest

from engine.errors import UserError
from engine.opening import open_file
from engine.runner import Runner
from engine.scene import Pointer
from scenes.mandelbrot import Mandelbrot
from scenes.mandelbrot.minibrot import nearest_minibrot
from scenes.mandelbrot.pilot import flown
from scenes.mandelbrot.places import PLACES

SIZE = 64, 36
KFR = "Re: -0.0886\r\nIm: 0.6545\r\nZoom: 2.0E3\r\nIterations: 900\r\n"
F3 = 'location.real = "-0.0886"\nlocation.imag = "0.6545"\nlocation.zoom = "2e3"\n'
SAME = {"center_re": "-0.0886", "center_im": "0.6545", "max_iterations": 900}


def point_under(params, x, y):
    with localcontext(prec=1100):
        pixel = Decimal(params.width) / SIZE[0]
        re, im = Decimal(params.center_re), Decimal(params.center_im)
        return re + (x - SIZE[0] // 2) * pixel, im - (y - SIZE[1] // 2) * pixel


def press(runner, key):
    action = next(action for action in runner.demo.actions if action.key == key)
    runner.update(action.run(runner.scene) or {})


def fly(runner):
    """Gives each view on the way, with pictures that keep up."""
    views = [runner.scene.view]
    while runner.scene.pilot.is_searching:
        time.sleep(0.001)
    while True:
        runner.scene.pilot.clear_width = runner.scene.view.width
        runner.update(runner.scene.tick(1 / 30) or {})
        views += [runner.scene.view] * (runner.scene.view != views[-1])
        if not runner.scene.pilot.destination:
            return views


def alike(counts, expected):
    return np.mean(counts == expected) > 0.85


def test_the_wheel_keeps_the_point_under_the_pointer_down_to_1e_1000(look):
    runner = look()
    while (width := Decimal(runner.params.width)) > Decimal("1e-1000"):
        before = point_under(runner.params, 11, 29)
        runner.update(runner.scene.point(Pointer((11, 29), SIZE, wheel=9)))
        for was, now in zip(before, point_under(runner.params, 11, 29), strict=True):
            assert abs(now - was) < width * Decimal("1e-7")
    assert len(runner.params.center_re) < 1020


def test_zooming_out_and_in_by_keys_keeps_every_digit(look):
    runner = look(**PLACES["abyss"])
    for factor in 1e-200, 1e200:
        runner.update(runner.scene.zoom(factor))
    assert runner.params.center_im == PLACES["abyss"]["center_im"]
    assert Decimal(runner.params.width) == pytest.approx(Decimal("1e-1000"), abs=0)


def test_a_dive_goes_smoothly_from_the_whole_set_to_where_it_was_asked_for(look):
    runner = look(**PLACES["dragons"], zoom_speed=6)
    asked = runner.params
    press(runner, "Z")
    views = fly(runner)
    assert (views[0].width, runner.params) == (3, asked)
    decades = -np.diff([float(view.width.log10()) for view in views])
    assert 0 < decades.min() < decades.max() < 6 / 30 + 1e-6
    assert np.median(decades) == pytest.approx(6 / 30)
    assert all(view.distance_to(views[-1].re, views[-1].im) < view.radius for view in views)


def test_a_flight_backs_out_to_reach_a_distant_place(look):
    view, destination = (look(**PLACES[name]).scene.view for name in ("island", "elephants"))
    for _ in range(2000):
        view, before = flown(view, destination, 1 / 30, 3), view
        assert before.distance_to(view.re, view.im) < before.width / 2
    assert view == destination


def test_a_flight_waits_for_its_pictures_and_gives_way_to_the_user(look):
    runner = look(**PLACES["dragons"])
    press(runner, "Z")
    runner.scene.pilot.clear_width = Decimal(30)
    assert runner.scene.tick(0.1) is None
    runner.update(runner.scene.zoom(10))
    assert runner.scene.pilot.destination is None


def test_no_key_loses_a_place(look):
    runner = look(**PLACES["dragons"], rotation=10)
    place = runner.scene.view
    for leave in (
        lambda: (press(runner, "Z"), runner.update(runner.scene.zoom(2))),
        lambda: [runner.update(runner.scene.home()) for _ in range(2)],
        lambda: (press(runner, "M"), fly(runner)),
        lambda: (runner.apply_preset("island"), runner.scene.resize(SIZE)),
    ):
        leave()
        assert runner.scene.view != place
        press(runner, "B")
        assert runner.scene.view == place


def test_going_back_goes_round_every_place_left(look):
    runner = look(width="0.5")
    for name in "island", "elephants":
        runner.apply_preset(name)
    widths = [press(runner, "B") or runner.params.width for _ in range(3)]
    assert widths == ["1.6e-14", "0.5", "0.0000055"]


def test_the_orientation_can_change_during_a_flight(look):
    runner = look(center_re="0", center_im="1", width="1e-6", stretch=10)
    press(runner, "Z")
    runner.update({"stretch": 0})
    while runner.scene.pilot.destination:
        runner.update(runner.scene.tick(0.25) or {})
        while not runner.scene.refine(1 << 30):
            pass
    assert runner.params.width == "0.000001"


def test_the_largest_minibrot_is_found_on_the_needle(look):
    found = nearest_minibrot(look().scene.view, (5, 18))
    assert found.period == 3
    # Its nucleus is the real root of c^3 + 2 c^2 + c + 1, and it is 0.019 times the whole.
    assert float(found.view.re) == pytest.approx(-1.7548777 - 0.7 * 0.019036, abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["classic", "spirals", "island"])
def test_the_key_flies_to_a_copy_of_the_whole_set(look, name, seed):
    runner = look(**PLACES[name] | {"max_iterations": 100}, zoom_speed=100)
    runner.scene.point(Pointer(tuple(np.random.default_rng(seed).uniform(0, SIZE)), SIZE))
    press(runner, "M")
    fly(runner)
    counts = runner.scene.state()["iterations"]
    # The set's area is 1.507, and the view is 4 high.
    assert np.mean(counts == -1) == pytest.approx(1.507 / (4 * 4 * 64 / 36), rel=0.3)
    assert (counts[[0, -1]] == -1).mean() < 0.1


def test_an_empty_place_has_no_minibrot(look):
    with pytest.raises(UserError, match="found no minibrot"):
        nearest_minibrot(look(center_re="2", width="0.001").scene.view, (1, 1))


def test_leaving_stops_the_work_on_an_orbit(look):
    before = set(threading.enumerate())
    runner = look(center_re="0.25", width="1e-500", max_iterations=10**9)
    assert runner.scene.refine(1) == 0
    (worker,) = (each for each in set(threading.enumerate()) - before if each.daemon)
    del runner
    worker.join(20)
    assert not worker.is_alive()


@pytest.fixture
def opened(device, demos, tmp_path):
    def opened(name, text, size=SIZE, **settings):
        (tmp_path / name).write_bytes(text.encode())
        demo, start = open_file(tmp_path / name, demos)
        runner = Runner(demo, device, settings, start=start)
        runner.scene.resize(size)
        return runner

    return opened


@pytest.mark.parametrize("size", [(64, 36), (30, 50)])
@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.kfr", KFR, -1),
        ("A.KFR", KFR + "ImagPointsUp: 1\r\n", 1),
        ("a.f3.toml", F3 + "bailout.iterations = 900", 1),
        ("a.f3 (1).toml", F3 + "bailout.iterations = 900\ntransform.reflect = true", -1),
    ],
)
def test_a_location_is_4_over_its_zoom_high(opened, counts_of, name, text, rows, size):
    expected = counts_of(size, **SAME, width=0.002 * size[0] / size[1])[::rows]
    assert alike(opened(name, text, size).scene.state()["iterations"], expected)


def test_a_turned_location(opened, counts_of):
    upright = counts_of((40, 40), **SAME, width=0.002)
    f3 = opened("a.f3.toml", F3 + "bailout.iterations = 900\ntransform.rotate = 90.0", (40, 40))
    assert alike(f3.scene.state()["iterations"], np.rot90(upright, -1))
    kfr = opened("a.kfr", KFR + "RotateAngle: 90\r\n", (40, 40))
    assert alike(kfr.scene.state()["iterations"], np.rot90(upright[::-1]))


def test_a_stretched_location(opened, counts_of):
    tall = counts_of((144, 16), **SAME, width=0.002 * 3)
    stretched = f"StretchAmount: {np.log2(3)}\r\nImagPointsUp: 1\r\n"
    counts = opened("a.kfr", KFR + stretched, (16, 16)).scene.state()["iterations"]
    assert alike(counts, tall[:, 4::9])


@pytest.mark.parametrize(("width", "size"), [("1e-10000", (16, 9)), ("1000", (9, 16))])
def test_places_at_the_limits_open_again(look, opened, width, size):
    text = look(size, width=width).scene.export()
    assert Decimal(opened("a.kfr", text, size).params.width) == Decimal(width)


def test_the_users_width_outranks_a_files(opened):
    assert opened("a.kfr", KFR, width="0.002").params.width == "0.002"


def test_home_is_where_a_file_opened(opened):
    runner = opened("a.kfr", KFR)
    start = runner.params
    runner.update(runner.scene.view.zoomed(50, (3, 4)).settings())
    runner.update(runner.scene.home())
    assert runner.params == start


@pytest.mark.parametrize("name", PLACES)
def test_copied_text_gives_the_same_place(look, device, name):
    turned = {"rotation": 25.5, "stretch": 0.5, "stretch_angle": -40.0, "mirror": name < "e"}
    original = look(**PLACES[name] | turned | {"max_iterations": len(name) % 2 * 777})
    text = original.scene.export()
    assert Mandelbrot.claims_text(text)
    pasted = Runner(Mandelbrot, device, start=Mandelbrot.parse(text.encode()))
    pasted.scene.resize(SIZE)
    assert pasted.scene.view == original.scene.view
    assert pasted.params.max_iterations == original.params.max_iterations


def test_a_state_file_gives_the_same_picture_again(cli):
    first = "render", "mandelbrot", "--preset", "island", "--size", "48x20"
    assert cli(*first, "--state-out", "a.npz", "-o", "a.kfr")[0] == 0
    assert cli("render", "mandelbrot", "--state-in", "a.npz", "--state-out", "b.npz")[0] == 0
    assert cli("render", "mandelbrot", "a.kfr", "--size", "48x20", "--state-out", "c.npz")[0] == 0
    a, b, c = (np.load(f"{name}.npz")["iterations"] for name in "abc")
    assert np.array_equal(a, b)
    assert np.array_equal(a, c)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("width=0", "width must be from 1e-10000 to 1000"),
        ("width=1e-99999999999", "width must be from"),
        ("center_re=0,25", "center_re must be a number"),
        ("center_im=nan", "center_im must be a number"),
        ("center_im=1e9", "center_im must be from"),
        ("center_re=0." + "3" * 200_000, "longer than the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_location_is_refused_briefly(cli, setting, message):
    status, _, error = cli("render", "mandelbrot", "--set", setting, "-o", "a.png")
    assert (status, message in error, len(error) < 200) == (2, True, True)

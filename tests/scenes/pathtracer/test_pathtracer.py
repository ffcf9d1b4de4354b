"""The demo as a whole: opening files, accumulating, saving and resuming."""

import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import OpenImageIO
import pytest

from engine.errors import UserError
from engine.formats.models import shapes
from engine.formats.models.model import BLACK, Camera, Light, Material, Model, Sphere
from engine.formats.pictures import write_picture
from engine.opening import open_file, open_state
from engine.params import Cost
from engine.runner import Runner
from engine.scene import Start
from engine.tracing import tracer
from scenes.pathtracer import PathTracer, reference
from scenes.pathtracer.opening import Subject

SIZE = 37, 22
REPLACED = "so new samples will replace its picture\n"
SCENE = """
environment = "day"
[camera]
position = [0, 0, 4]
[materials.red]
colour = [0.8, 0.1, 0.1]
[[objects]]
shape = "sphere"
material = "red"
[[objects]]
shape = "box"
position = [0, -1.5, 0]
size = [4, 1, 4]
"""


def small(device, preset="cornell", **settings):
    runner = Runner(PathTracer, device, {"scene": preset, "detail": 0.02} | settings, seed=3)
    runner.scene.resize(SIZE)
    return runner


def radiance_of(runner):
    return runner.scene.state()["radiance"]


@pytest.mark.parametrize("preset", PathTracer.presets)
def test_grouping_saving_and_resuming_change_nothing(device, demos, tmp_path, preset):
    at_once, in_pieces = small(device, preset), small(device, preset)
    at_once.step(7)
    for steps in (1, 3):
        in_pieces.step(steps)
        in_pieces.draw(SIZE)
    in_pieces.save_state(tmp_path / "state.npz")
    resumed = Runner(PathTracer, device, start=open_state(tmp_path / "state.npz", demos)[1])
    assert resumed.scene.picture_size((800, 600)) == SIZE
    resumed.step(3)
    np.testing.assert_array_equal(radiance_of(resumed), radiance_of(at_once))
    assert resumed.draw(SIZE).pixels().std(axis=(0, 1)).min() > 10


@pytest.mark.parametrize("mode", ["single-kernel", "wavefront"])
def test_cutting_the_picture_into_dispatches_changes_nothing(device, monkeypatch, mode):
    whole = small(device, mode=mode)
    whole.step(3)
    for limit in (
        "_THREADS",
        "_WAVEFRONT_PATHS",
        "_LEAST_PIXELS_PER_DISPATCH",
        "_BOUNCES_PER_DISPATCH",
    ):
        monkeypatch.setattr(tracer, limit, 64 if limit == "_THREADS" else 300)
    # On software too, threads then take several samples and pixels each, as they do on a GPU.
    monkeypatch.setattr(tracer, "_SOFTWARE_SAMPLES", 2)
    monkeypatch.setattr(tracer, "_SOFTWARE_PIXELS", 300)
    pieces = small(device, mode=mode)
    pieces.step(3)
    np.testing.assert_array_equal(radiance_of(pieces), radiance_of(whole))


@pytest.mark.parametrize("preset", PathTracer.presets)
def test_both_back_ends_trace_the_same_paths(gl, cuda, preset):
    runners = small(gl, preset), small(cuda, preset)
    for runner in runners:
        runner.step(2)
    assert np.isclose(*map(radiance_of, runners), rtol=0.02, atol=1e-3).mean() > 0.95


def test_moving_to_another_back_end_keeps_the_samples_and_the_camera(gl, device):
    runner = small(gl)
    runner.update({"position": (0.2, 1, 4)})
    runner.step(3)
    before = radiance_of(runner)
    runner.move_to(device)
    np.testing.assert_array_equal(radiance_of(runner), before)
    assert (runner.scene.state()["samples"], runner.params.position) == (3, (0.2, 1, 4))
    assert runner.scene.picture_size((80, 60)) != SIZE


def test_every_parameter_works_at_both_ends_and_clears_only_if_it_changes_the_light(stage):
    runner = stage(reference.box_room().model, (12, 8), environment="day")
    usual = runner.params
    for name, declared in usual.declared().items():
        values = [not declared.default] if declared.glsl_type == "bool" else declared.limits
        for value in (
            (values or declared.choices or declared.examples)
            if declared.cost is not Cost.RESTART
            else ()
        ):
            runner.update(usual.settings())
            runner.step(1)
            before = runner.scene.state()
            value = (
                (value,) * len(declared.default) if isinstance(declared.default, tuple) else value
            )
            if value == getattr(usual, name) or name == "denoise":
                continue
            runner.update({name: value})
            after = runner.scene.state()
            assert after["samples"] == (before["samples"] if declared.cost is Cost.LIVE else 0), (
                name
            )
            assert declared.cost is Cost.LIVE or not after["radiance"].any()
            runner.step(1)
            assert np.isfinite(runner.draw((12, 8), is_preview=True).pixels(linear=True)).all(), (
                name
            )


@pytest.mark.parametrize(
    "change",
    [
        {"environment": "nowhere.hdr"},
        {"environment": "dya"},
        {"look_at": (0, 1, 4), "position": (0, 1, 4)},
        {"camera": 2},
    ],
)
def test_a_refused_change_loses_no_samples(device, change):
    runner, twin = small(device), small(device)
    runner.step(2)
    with pytest.raises(UserError):
        runner.update(change)
    runner.step(1)
    twin.step(3)
    np.testing.assert_array_equal(radiance_of(runner), radiance_of(twin))


def test_a_new_scene_brings_its_own_camera_and_a_restart_keeps_the_users(device):
    runner = small(device, "town", bounces=3)
    assert runner.params.tilt < 0 < runner.params.aperture
    runner.update({"fov": 50})
    runner.restart()
    runner.update({"detail": 0.03})
    assert runner.params.fov == 50
    runner.update({"environment": "sunset"})
    runner.update({"camera": 0})
    assert (runner.params.fov, runner.params.tilt, runner.params.environment) == (30, 0, "sunset")
    runner.update({"detail": 0.02})
    runner.apply_preset("cornell")
    assert runner.params == small(device, bounces=3).params
    assert small(device, "town", aperture=0).params.aperture == 0


@pytest.mark.parametrize(
    "size", [(1, 1, 1), (9, 1, 2), (1, 30, 1), (5, 0, 5), (0, 2, 3), (1e-6, 2e-6, 1e-6)]
)
@pytest.mark.parametrize("up_axis", ["y", "z"])
def test_a_bare_model_is_framed_whole_and_large(stage, size, up_axis):
    box = shapes.box(*size).moved(3 * size[0]).mesh(Material())
    is_covered = stage(Model([box], up_axis=up_axis), (64, 64)).scene.depths() > 0
    rows, columns = np.nonzero(is_covered)
    assert min(rows.min(), columns.min(), 63 - rows.max(), 63 - columns.max()) >= 3
    assert max(np.ptp(rows), np.ptp(columns)) > 48


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_one_sided_card_is_framed_from_its_front(stage, turn):
    card = shapes.panel(1, 1).turned(turn).mesh(Material(hides_back=True))
    assert (stage(Model([card])).scene.depths() > 0).mean() > 0.4


def test_a_model_is_lit_by_the_studio_unless_it_lights_itself(device):
    def opened(model, **settings):
        return Runner(PathTracer, device, settings, start=Start(content=Subject(model)))

    ball = Sphere(BLACK, 1, Material())
    bare = opened(Model(spheres=[ball]))
    assert (bare.params.environment, bare.params.floor, bare.params.exposure) == ("studio", True, 0)
    assert not opened(Model(spheres=[ball]), environment="white").params.floor

    for intensity in 1e-3, 5e4:
        lit = opened(Model(spheres=[ball], lights=[Light("point", (intensity,) * 3, (2, 3, 4))]))
        assert (lit.params.environment, lit.params.floor) == ("none", False)
        lit.run(4, (16, 16))
        assert 150 < lit.draw((16, 16)).pixels().max() < 250


def test_lamps_and_lights_that_cannot_light_a_model_leave_the_studio_on(device):
    def opened(**parts):
        return Runner(PathTracer, device, start=Start(content=Subject(Model(**parts))))

    body, headlamp = (
        Sphere(BLACK, 1, Material()),
        Sphere((0, 0, 1), 0.2, Material(emission=(10, 10, 10))),
    )
    assert opened(spheres=[body, headlamp]).params.environment == "studio"
    averted = opened(spheres=[body], lights=[Light("spot", (9, 9, 9), (0, 0, 3), (0, 0, 1))])
    assert (averted.params.environment, len(averted.start.warnings)) == ("studio", 1)
    room = shapes.box(1, 1, 1)
    cell = opened(meshes=[replace(room, faces=room.faces[:, ::-1]).mesh(Material(hides_back=True))])
    assert not cell.params.hide_backs


@pytest.mark.parametrize(
    "extra",
    [
        shapes.panel(999, 999).moved(y=-499).turned(-90, "x"),
        shapes.box(0.01, 0.01, 0.01).moved(300),
    ],
)
def test_a_vast_ground_or_a_stray_speck_is_left_out_of_the_framing(stage, extra):
    ball = shapes.ball(1, 12).moved(y=1).mesh(Material())
    alone, beside = (
        stage(Model(meshes)).params for meshes in ([ball], [ball, extra.mesh(Material())])
    )
    assert beside.position == pytest.approx(alone.position)


def test_a_state_of_another_scene_gives_up_its_camera(device, demos, tmp_path):
    small(device, "cornell").save_state(tmp_path / "a.npz")
    switched = Runner(
        PathTracer, device, {"scene": "glass"}, start=open_state(tmp_path / "a.npz", demos)[1]
    )
    assert switched.params == small(device, "glass").params


def test_software_gl_says_so_when_it_cuts_a_path_short(stage, device):
    if not device.is_software:
        pytest.skip("only llvmpipe limits its loops")
    stack = shapes.panel(2, 2).moved(y=-1).copies(np.zeros((30_000, 3))).mesh(Material())
    runner = stage(Model([stack]), (4, 4), environment="white")
    with pytest.raises(UserError, match="set mode=wavefront"):
        runner.step(1)


def test_every_public_model_opens_with_its_triangles_and_bounds_and_can_be_seen(
    device, demos, public_data
):
    facts = json.loads((public_data / "facts.json").read_text())["files"]
    models = {name: fact for name, fact in facts.items() if fact.get("triangles")}
    assert len(models) > 30
    for name, fact in models.items():
        demo, start = open_file(public_data / name, demos)
        runner = Runner(demo, device, {"floor": False}, start=start)
        runner.scene.resize((48, 48))
        state = runner.scene.state()
        bounds = np.array(fact.get("bounds_with_skin_applied", fact["bounds"]))
        assert state["triangles"] == fact["triangles"], name
        np.testing.assert_allclose(
            state["bounds"], bounds, atol=1e-5 * abs(bounds).max(), err_msg=name
        )
        runner.step(4)
        shown = runner.draw((48, 48)).pixels()[runner.scene.depths() > 0]
        assert 20 < np.quantile(shown.max(axis=1), 0.8) < 253, name


def test_an_exr_has_albedo_normal_and_depth_and_no_exposure(cli, device):
    Path("a scene.toml").write_text(SCENE)
    options = "--size", "33x33", "--steps", 4, "--backend", device.backend, "--set", "exposure=3"
    assert cli("render", "a scene.toml", *options, "-o", "a.exr", "--state-out", "a.npz")[0] == 0
    picture = OpenImageIO.ImageBuf("a.exr")
    channels = dict(
        zip(picture.spec().channelnames, np.moveaxis(picture.get_pixels(), 2, 0), strict=True)
    )
    np.testing.assert_array_equal(
        np.dstack([channels[name] for name in "RGB"]), np.load("a.npz")["radiance"]
    )
    centre = {name: channel[16, 16] for name, channel in channels.items()}
    assert [centre[f"albedo.{name}"] for name in "RGB"] == pytest.approx([0.8, 0.1, 0.1])
    assert [centre[f"normal.{name}"] for name in "XYZ"] == pytest.approx([0, 0, 1], abs=0.02)
    assert (centre["depth.Z"], channels["depth.Z"][0, 0]) == pytest.approx((3, 0))


def test_a_state_finds_its_model_and_never_mixes_two_pictures(cli):
    Path("a.toml").write_text(SCENE.replace('"day"', '"sky.exr"'))
    write_picture(Path("sky.exr"), np.ones((2, 4, 3), np.float32))
    cli("render", "a.toml", "--size", "20x10", "--steps", 3, "--state-out", "a.npz")

    def resumed(*options):
        status, _, errors = cli("render", "a.npz", "--steps", 2, "--state-out", "b.npz", *options)
        return errors if status else (int(np.load("b.npz")["samples"]), errors)

    assert resumed() == resumed("--set", "exposure=2") == (5, "")
    assert np.load("b.npz")["radiance"].shape == (10, 20, 3)
    assert resumed("--size", "9x9") == (2, "")
    assert "another size needs new samples" in resumed("--size", "9x9", "--steps", 0)
    for change in ("--set", "fov=20"), ("--seed", 1):
        assert resumed(*change) == (2, f"shaderarium: a.npz: the settings have changed, {REPLACED}")
    edited = 2, f"shaderarium: a.npz: its model or one of its pictures has changed, {REPLACED}"
    write_picture(Path("sky.exr"), np.full((2, 4, 3), 2, np.float32))
    assert resumed() == edited
    write_picture(Path("sky.exr"), np.ones((2, 4, 3), np.float32))
    Path("a.toml").write_text(Path("a.toml").read_text().replace("0.8", "0.3"))
    assert resumed() == edited
    Path("a.toml").unlink()
    assert "a.toml: there is no such file" in resumed()


def test_a_missing_texture_is_named_and_a_bad_model_is_refused(cli):
    Path("a.toml").write_text(SCENE.replace("colour = [0.8, 0.1, 0.1]", 'colour_map = "oak.png"'))
    status, _, errors = cli("render", "a.toml", "--size", "8x8", "--steps", 1, "-o", "a.png")
    assert (status, "oak.png" in errors) == (0, True)
    Path("bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    status, _, errors = cli("render", "bad.obj", "-o", "b.png")
    assert (status, errors.startswith("shaderarium: bad.obj: "), Path("b.png").exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("curve", "light", "shown"),
    [("aces", 0.18, 0.26690), ("aces", 1, 0.80380), ("reinhard", 3, 0.75), ("srgb", 0.5, 0.5)],
)
def test_tone_curves_and_exposure(stage, curve, light, shown):
    runner = stage(Model(), environment="white", sky_strength=light / 4, exposure=2, tone_map=curve)
    runner.step(1)
    assert (
        runner.draw((16, 16)).pixels() == round(255 * (1.055 * shown ** (1 / 2.4) - 0.055))
    ).all()


def test_the_plane_of_focus_shows_where_it_cuts_the_scene_and_only_in_the_window(stage):
    floor = shapes.panel(20, 20).moved(y=-10).turned(-90, "x").mesh(Material())
    camera = Camera((0, 3, 4), (0, -0.6, -0.8), distance=5)
    runner = stage(Model([floor], cameras=[camera]), (41, 41), show_focus=True)
    runner.step(1)
    assert not runner.draw((41, 41)).pixels().any()
    red, _, blue = runner.draw((41, 41), is_preview=True).pixels().mean(axis=1).T
    assert abs(np.flatnonzero(red > 200).mean() - 20) < 1
    assert blue[:17].min() > 0 == blue[24:].max()


def test_the_heat_map_is_hottest_on_the_dense_mesh(stage):
    runner = stage(reference.ball_room(100).model, (32, 32), view="cost")
    heat = runner.draw((32, 32)).pixels(linear=True).sum(axis=2)
    assert heat[17:23, 13:19].mean() > 1.5 * heat[6:10, 8:12].mean()


def test_denoising_brings_the_picture_nearer_the_truth_and_leaves_the_state(stage):
    pytest.importorskip("pyoidn")
    size = 64, 64
    truth, noisy = (stage(reference.box_room().model, size, seed, bounces=3) for seed in (0, 1))
    truth.step(256)
    noisy.step(2)
    raw = radiance_of(noisy)

    def error(**options):
        shown = noisy.draw(size, **options).pixels().astype(float)
        return (shown - truth.draw(size).pixels()).std()

    before = error()
    noisy.update({"denoise": True})
    assert error(is_preview=True) == before  # the window does not wait
    deadline = time.monotonic() + 60
    while error(is_preview=True) == before:
        assert time.monotonic() < deadline
    assert max(error(is_preview=True), error()) < before / 2
    np.testing.assert_array_equal(radiance_of(noisy), raw)
    noisy.update({"fov": 20})
    assert noisy.scene.film.exposure.denoised_samples is None


def test_denoising_without_the_extra_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(tracer.denoise, "find_spec", lambda name: None)
    status, _, errors = cli(
        "render", "pathtracer", "--preset", "cornell", "--set", "denoise=true", "-o", "a.png"
    )
    assert (status, ".[denoise]" in errors) == (2, True)

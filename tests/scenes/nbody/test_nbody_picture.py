"""The light of the bodies, their trails, and the camera."""

import numpy as np
import pytest

from engine.shader import Shader

SKY = 0.0016, 0.002, 0.0036
FACE_ON = {"position": (0, 0, 4), "look_at": (0, 0, 0), "bloom": 0}


def light(runner, size=(160, 90)):
    """Above that of the empty sky."""
    pixels = runner.draw(size).pixels(linear=True).astype(float)
    return pixels - SKY


def at_rest(position, **more):
    count = len(position)
    return {"position": position, "velocity": np.zeros((count, 3)), "mass": np.ones(count), **more}


@pytest.mark.parametrize("system", ["galaxy", "plummer"])
def test_brightness_depends_on_neither_count_nor_size(launch, system):
    few, many = (launch("nbody", system=system, bodies=count) for count in (8192, 150_000))
    mean = light(many, (320, 180)).mean()
    assert light(many, (800, 450)).mean() == pytest.approx(mean, rel=0.02)
    assert light(few, (320, 180)).mean() == pytest.approx(mean, rel=0.1)


@pytest.mark.parametrize("population", range(5))
def test_every_body_adds_light_where_it_is(launch, population):
    columns, rows = np.meshgrid(np.arange(9) - 4, np.arange(5) - 2)
    grid = 0.5 * np.column_stack([columns.ravel(), rows.ravel(), np.zeros(45)])
    extras = {"population": np.full(45, population), "scales": np.array([0.3, 1])}

    def picture(position):
        return light(launch("nbody", at_rest(position, **extras), **FACE_ON), (96, 54)).sum(axis=2)

    whole, pixels_in_a_unit = picture(grid), 54 / (8 * np.tan(np.radians(20)))
    for body in 0, 13, 31, 44:
        moved = grid.copy()
        moved[body, 2] = 100  # behind the camera
        lost = whole - picture(moved)
        row, column = np.unravel_index(lost.argmax(), lost.shape)
        expected = (47.5, 26.5) + grid[body, :2] * (1, -1) * pixels_in_a_unit
        assert lost.sum() > 0.1 * whole.sum() / 45
        assert abs((column, row) - expected).max() < 3


@pytest.mark.parametrize(("scale", "centre"), [(1, 0), (1e11, 3e12), (1e-6, 0)])
@pytest.mark.parametrize("count", [3, 2000])
def test_the_camera_frames_a_bare_file(launch, scale, centre, count):
    position = np.random.default_rng(0).standard_normal((count, 3)) * scale + centre
    position[3:4] = 1e6 * scale
    picture = light(launch("nbody", at_rest(position), bloom=0)).sum(axis=2)
    rows, columns = np.nonzero(picture > 0.05)
    assert max(np.ptp(rows), np.ptp(columns)) > 90 / 4
    assert picture[5:-5, 5:-5].sum() > 0.98 * picture.sum()


def test_colour_by_speed_goes_from_blue_to_red(launch):
    arrays = at_rest(np.outer((-1, 0, 1), (1, 0, 0))) | {"velocity": np.outer((1, 3, 9), (0, 1, 0))}
    picture = light(launch("nbody", arrays, colour="speed", **FACE_ON))
    slow, fast = picture[:, :60].sum(axis=(0, 1)), picture[:, 100:].sum(axis=(0, 1))
    assert slow[2] > 2 * slow[0]
    assert fast[0] > 2 * fast[2]


def test_a_trail_lies_along_the_path_and_fades(launch):
    arrays = at_rest(np.outer((1, -1), (0, 1, 0))) | {"velocity": np.outer((1, 1), (1, 0, 0))}
    pictures = []
    for trail in 0, 100:
        runner = launch("nbody", arrays, gravity=0, dt=0.01, trail=trail, **FACE_ON)
        runner.run(150)
        pictures.append(light(runner).sum(axis=2))
    added = pictures[1] - pictures[0]  # a unit is 30.9 pixels
    assert added[11:17].sum() + added[73:79].sum() > 0.99 * added.sum()
    along = added.sum(axis=0)
    assert along[93:129].sum() > 0.99 * along.sum()
    assert along[120] > along[112] > along[104] > 0


def test_crowding_is_high_in_a_clump_and_near_1_in_an_even_sheet(launch, device, tmp_path):
    position = np.random.default_rng(0).uniform(-2, 2, (20_000, 3)) * (1, 0, 1)
    position[:600] *= 0.02
    runner = launch("nbody", at_rest(position, population=np.full(20_000, 3)))
    runner.draw((16, 16))
    path = tmp_path / "probe.comp"
    path.write_text("""
        #include "nbody/crowding.glsl"
        layout(std430) buffer Found { float found[]; };
        #pragma kernel probe(32)
        void probe() {
            found[gl_GlobalInvocationID.x] = crowding_at(bodies[gl_GlobalInvocationID.x].xyz);
        }
    """)
    found, given = device.buffer(4 * 20_000), runner.scene._light._resources
    crowds = {name: given[name] for name in given if name.startswith("crowd")}
    Shader(device, path).probe(
        (20_000,), found=found, **crowds, bodies=runner.scene.system.resources["bodies"]
    )
    crowding = found.read(np.float32)
    assert np.median(crowding[:600]) > 3
    assert np.median(crowding[600:]) == pytest.approx(1, abs=0.25)


def test_dust_dims_and_reddens(launch):
    clear, dusty = (
        light(launch("nbody", bodies=8192, dust=dust)).sum(axis=(0, 1)) for dust in (0, 4)
    )
    red, green, blue = dusty / clear
    assert 0.95 > red > green > blue

import numpy as np
import pytest

from engine.tracing.skies import SKIES

LUMINANCE = (0.2126, 0.7152, 0.0722)


def from_zenith(sky):
    return (np.arange(len(sky)) + 0.5) * np.pi / len(sky)


def grey_floor(sky):
    """The radiance of a level floor of albedo 0.5."""
    angle = from_zenith(sky)
    solid_angle = np.sin(angle) * (np.pi / len(sky)) * (2 * np.pi / sky.shape[1])
    irradiance = np.einsum("r,rck->k", np.maximum(np.cos(angle), 0) * solid_angle, sky)
    return 0.5 * irradiance / np.pi


def brightest_direction(sky):
    brightness = sky @ LUMINANCE
    rows, columns = np.nonzero(brightness > 0.95 * brightness.max())
    down = from_zenith(sky)[rows].mean()
    around = ((columns.mean() + 0.5) / sky.shape[1] - 0.5) * 2 * np.pi
    return np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)


@pytest.mark.parametrize("name", SKIES)
def test_a_sky_is_a_map_of_positive_radiance(name):
    sky = SKIES[name]()
    assert sky.dtype == np.float32
    assert sky.shape == (len(sky), 2 * len(sky), 3)
    assert np.isfinite(sky).all()
    assert sky.min() > 0


@pytest.mark.parametrize("name", ["studio", "day", "sunset", "overcast"])
def test_a_grey_floor_is_well_exposed(name):
    assert 0.3 <= grey_floor(SKIES[name]()) @ LUMINANCE <= 0.501


def test_white_is_one_everywhere():
    assert (SKIES["white"]() == 1).all()


def test_the_studio_backdrop_is_as_bright_as_its_floor():
    sky = SKIES["studio"]()
    backdrop = sky[from_zenith(sky) > np.radians(70)]
    assert abs(backdrop / grey_floor(sky) - 1).max() < 1e-3


def test_the_studio_key_light_is_above_in_front_and_to_the_left():
    x, y, z = brightest_direction(SKIES["studio"]())
    assert x < -0.2
    assert y > 0.5
    assert z > 0.5


def test_the_sun_is_40_degrees_up_and_a_few_degrees_wide():
    sky = SKIES["day"]()
    assert np.degrees(np.arcsin(brightest_direction(sky)[1])) == pytest.approx(40, abs=0.3)
    rows = (sky[..., 0] > sky.max() / 2).any(axis=1).sum()
    assert 2 <= rows * 180 / len(sky) <= 3

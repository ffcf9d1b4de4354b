import numpy as np
import pytest

from scenes.fire import reference

POINTS = np.random.default_rng(0).integers(-(1 << 15), 1 << 15, (4096, 3)) / 1024
SHADER = """
    #include "lib/noise.glsl"
    layout(std430) buffer Rows { vec4 rows[]; };
    #pragma kernel run(64)
    void run() {
        uint row = 5u * gl_GlobalInvocationID.x;
        vec3 point = rows[row].xyz;
        Noise noise = vector_noise(point);
        rows[row] = vec4(noise.value, 0.0);
        rows[row + 1u] = vec4(noise.along_x, 0.0);
        rows[row + 2u] = vec4(noise.along_y, 0.0);
        rows[row + 3u] = vec4(noise.along_z, 0.0);
        rows[row + 4u] = vec4(curl_noise(point), 0.0);
    }
"""
VALUE, DERIVATIVES, CURL = 0, slice(1, 4), 4


@pytest.fixture
def evaluate(device, shader_from):
    def evaluate(points):
        rows = np.zeros((len(points), 5, 4), np.float32)
        rows[:, 0, :3] = points
        buffer = device.buffer_of(rows)
        shader_from(SHADER).run((len(points),), rows=buffer)
        return buffer.read(np.float32).reshape(rows.shape)[..., :3].astype(float)

    return evaluate


def differences(evaluate, row, step=1 / 1024):
    """Central differences, as [point, axis, component]."""
    changes = [evaluate(POINTS + each) - evaluate(POINTS - each) for each in step * np.eye(3)]
    return np.stack(changes, axis=1)[:, :, row] / (2 * step)


def test_noise_matches_numpy_and_repeats_every_256(evaluate):
    found, (values, derivatives) = evaluate(POINTS), reference.vector_noise(POINTS)
    np.testing.assert_allclose(found[:, VALUE], values, atol=1e-5)
    np.testing.assert_allclose(found[:, DERIVATIVES], derivatives, atol=2e-5)
    np.testing.assert_allclose(found[:, CURL], reference.curl_noise(POINTS), atol=3e-5)
    np.testing.assert_array_equal(evaluate(POINTS + np.array([256, -512, 256])), found)


def test_the_fields_are_unrelated_and_have_the_derivatives_that_they_report(evaluate):
    found = evaluate(POINTS)
    assert abs(np.corrcoef(found[:, VALUE].T) - np.eye(3)).max() < 0.06
    np.testing.assert_allclose(differences(evaluate, VALUE), found[:, DERIVATIVES], atol=3e-3)


def test_curl_noise_has_no_divergence(evaluate):
    stretching = np.einsum("pii->pi", differences(evaluate, CURL))
    assert stretching.std() > 1
    assert abs(stretching.sum(axis=1)).mean() < 1e-3

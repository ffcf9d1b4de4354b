import numpy as np
import pytest

# Kelvin, x, y and luminance against 6500 K: Planck's law summed over the CIE 1931 2° observer in
# steps of 1 nm. The row for 2856 K is the CIE's illuminant A.
LOCUS = np.array(
    [
        (800, 0.6813, 0.3179, 2.633e-12),
        (1000, 0.6528, 0.3445, 8.745e-10),
        (1500, 0.5857, 0.3931, 2.519e-06),
        (2000, 0.5267, 0.4133, 0.0001509),
        (2856, 0.4475, 0.4074, 0.006428),
        (4000, 0.3804, 0.3767, 0.08228),
        (6500, 0.3135, 0.3236, 1),
        (10000, 0.2806, 0.2883, 4.316),
        (20000, 0.2565, 0.2576, 20.36),
        (40000, 0.2472, 0.2447, 59.71),
    ]
)
XYZ_FROM_RGB = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


@pytest.fixture
def light_of(device, shader_from):
    def light_of(function, kelvins):
        shader = shader_from(f"""
            #include "lib/blackbody.glsl"
            layout(std430) buffer Rows {{ vec4 rows[]; }};
            #pragma kernel run(1)
            void run() {{
                uint row = gl_GlobalInvocationID.x;
                rows[row] = vec4({function}(rows[row].x), 0.0);
            }}
        """)
        rows = device.buffer_of(np.repeat(np.float32(kelvins), 4))
        shader.run((len(kelvins),), rows=rows)
        return rows.read(np.float32).reshape(-1, 4)[:, :3].astype(float)

    return light_of


def test_a_black_body_follows_the_planckian_locus(light_of):
    xyz = light_of("blackbody_unclipped", LOCUS[:, 0]) @ XYZ_FROM_RGB.T
    np.testing.assert_allclose(xyz[:, :2] / xyz.sum(1, keepdims=True), LOCUS[:, 1:3], atol=4e-4)
    np.testing.assert_allclose(xyz[:, 1], LOCUS[:, 3], rtol=3e-3)


def test_its_colour_is_in_gamut_at_any_temperature_and_grows_bluer(light_of):
    colours = light_of("blackbody", [-5, 0, *np.geomspace(100, 1e5, 60), 1e30])
    colours /= (colours @ XYZ_FROM_RGB[1])[:, None]
    assert colours.min() >= 0
    assert np.diff(colours[:-1, 0]).max() < 1e-5
    assert np.diff(colours[:-1, 2]).min() >= 0

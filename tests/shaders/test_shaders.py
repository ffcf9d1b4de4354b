import shutil
import subprocess

import numpy as np
import pytest

from engine import glsl
from engine.backends.gl import full_text
from engine.commands.check import ENGINE_SHADERS, variants_of


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslangValidator")
@pytest.mark.parametrize("has_subgroups", [False, True])
def test_glslang_accepts_every_kernel(demos, tmp_path, has_subgroups):
    sources = [glsl.load(path, {}) for path in ENGINE_SHADERS]
    sources += [source for demo in demos.values() for source in variants_of(demo, has_subgroups)]
    assert {source.lines[-1].path for source in sources} == set(glsl.SHADERS.rglob("*.comp"))
    for number, source in enumerate(sources):
        for entry in source.kernels:
            path = tmp_path / f"{number}-{entry}.comp"
            path.write_text(full_text(source, entry, has_subgroups))
    result = subprocess.run(
        ["glslangValidator", *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_each_shared_include_compiles_alone(shader_from, device, tmp_path):
    # The stencil is the exception: it is built on the rule of the shader that includes it.
    for path in set((glsl.SHADERS / "lib").glob("*.glsl")) - {glsl.SHADERS / "lib/stencil.glsl"}:
        user = tmp_path / f"{path.stem}.comp"
        user.write_text(f'#include "lib/{path.name}"\n#pragma kernel run(1)\nvoid run() {{}}')
        assert device.compile(glsl.load(user, {"PACK_CELLS": 4}), "run")


def test_random_numbers_are_pcg_uniform_and_uncorrelated(shader_from, device):
    shader = shader_from("""
        #include "lib/random.glsl"
        layout(rgba32f) writeonly uniform image2D drawn;
        #pragma kernel draw(16, 16)
        void draw() {
            uint state = random_state(5u, ivec2(gl_GlobalInvocationID.xy));
            vec4 numbers;
            for (int i = 0; i < 4; i++) numbers[i] = random_float(state);
            imageStore(drawn, ivec2(gl_GlobalInvocationID.xy), numbers);
        }
    """)
    drawn = device.image((256, 256), "rgba32f")
    shader.draw(drawn.size, drawn=drawn)
    numbers = drawn.read()

    def pcg(value):
        state = (value * 747796405 + 2891336453) % 2**32
        word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737 % 2**32
        return (word >> 22) ^ word

    assert numbers[9, 7, 0] == (pcg(pcg(7 + pcg(9 + pcg(5)))) >> 8) / 2**24
    counts = np.histogram(numbers, 256, (0, 1))[0]
    assert 170 < ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 340  # chi-square, 255 ± 23
    for axis in range(3):
        assert abs(np.corrcoef(numbers.ravel(), np.roll(numbers, 1, axis).ravel())[0, 1]) < 0.008


def test_wrap_is_the_true_modulus(shader_from, device):
    shader = shader_from("""
        #define PACK_CELLS 4
        #include "lib/grid.glsl"
        layout(std430) buffer Pairs { ivec2 pairs[]; };
        #pragma kernel reduce(64)
        void reduce() {
            uint i = gl_GlobalInvocationID.x;
            pairs[i].x = wrap(pairs[i].x, pairs[i].y);
        }
    """)
    random = np.random.default_rng(0)
    period = np.rint(2 ** random.uniform(0, 16, 1 << 16)).astype(np.int32)
    index = random.integers(-(10**6), 10**6, period.size) // period * period  # where rounding bites
    index += random.integers(-1, 2, period.size)
    pairs = device.buffer(8 * period.size)
    pairs.write(np.stack([index, period], axis=1).astype(np.int32))
    shader.reduce(period.shape, pairs=pairs)
    np.testing.assert_array_equal(pairs.read(np.int32)[::2], index % period)


def test_a_resource_that_the_shader_does_not_declare_is_an_error(shader_from):
    with pytest.raises(TypeError, match="does not declare gain"):
        shader_from("#pragma kernel run(1)\nvoid run() {}").run((1,), gain=1)

import numpy as np
import pytest

from engine.shader import Shader
from scenes.mpm import materials, reference
from scenes.mpm.matter import Material

COUNT = 512
PROBE = """
    #include "mpm.comp"
    layout(std430) buffer Stresses { vec4 stresses[]; };
    #pragma kernel probe(64)
    void probe() {
        uint index = gl_GlobalInvocationID.x;
        mat3 strain = strain_of(index);
        float volume = places[index].w;
        mat3 stress = solid_stress(material_of(tags[index]), strain, volume);
        store_strain(index, strain);
        places[index].w = volume;
        for (int i = 0; i < 3; i++) stresses[3u * index + uint(i)] = vec4(stress[i], 0.0);
    }
"""


@pytest.fixture
def respond(launch, device, tmp_path):
    """The shader's stress, and the deformation and volume that are left, with the parameters."""
    (tmp_path / "probe.comp").write_text(PROBE)

    def respond(material, deformation):
        arrays = {
            "position": np.full((COUNT, 3), 0.5),
            "velocity": np.zeros((COUNT, 3)),
            "material": np.full(COUNT, material),
            "deformation": deformation,
        }
        scene, stresses = launch("mpm", arrays, grid=8).scene, device.buffer(48 * COUNT)
        Shader(device, tmp_path / "probe.comp", scene.defines(), scene.params).probe(
            (COUNT,),
            stresses=stresses,
            **scene.solver.particles(),
            **materials.uniforms(scene.params),
        )
        state, stress = scene.state(), stresses.read(np.float32).reshape(-1, 3, 4)[..., :3]
        return stress, state["deformation"], state["volume"], scene.params

    return respond


def rotations(seed):
    turns = np.linalg.qr(np.random.default_rng(seed).normal(size=(COUNT, 3, 3))).Q
    return turns * np.linalg.det(turns)[:, None, None]


SOLIDS = list(Material)[1:]


@pytest.mark.parametrize("material", SOLIDS)
@pytest.mark.parametrize("spread", [0, 0.003, 0.2])
def test_stress_and_yielding_match_numpy_however_the_solid_is_turned(respond, material, spread):
    stretches = np.exp(np.random.default_rng(0).normal(0, spread, (COUNT, 1, 3)))
    stretches[::4, :, 1] = stretches[::4, :, 0]  # where the principal axes are not unique
    deformation = rotations(1) * stretches @ rotations(2)
    stress, kept, volume, params = respond(material, deformation)
    expected_volume = np.ones(COUNT)
    expected = reference.stresses(np.full(COUNT, material), expected_volume, deformation, params)
    stiffness = getattr(params, f"{material.name.lower()}_stiffness")
    assert stress == pytest.approx(expected, abs=5e-5 * stiffness)
    assert kept == pytest.approx(deformation, abs=5e-6)
    assert volume == pytest.approx(expected_volume, abs=1e-5)


@pytest.mark.parametrize("material", SOLIDS)
def test_a_small_squeeze_follows_hookes_law(respond, material):
    strain = -1e-3 * np.array([[1.0, 0.3, 0], [0.3, 0.8, -0.1], [0, -0.1, 1.2]])
    stress, *_, params = respond(material, np.tile(np.eye(3) + strain, (COUNT, 1, 1)))
    mu, lambda_ = materials.lame_parameters(params, material)
    assert stress[0] == pytest.approx(
        2 * mu * strain + lambda_ * np.trace(strain) * np.eye(3), rel=0.01, abs=1e-3
    )

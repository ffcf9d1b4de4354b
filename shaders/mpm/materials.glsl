// How each material answers deformation. scenes/mpm/materials.py gives the constants.
//
// The solids are isotropic, so all happens along the principal axes of F F^T: the three stretches
// there are brought back to what the material can bear, and give the three stresses.
#include "mpm/particles.glsl"

const int JACOBI_TURNS = 12;

uniform vec4 densities; // this and the next two are by material
uniform vec4 shear_moduli; // Lame's mu
uniform vec4 bulk_moduli; // Lame's lambda
uniform vec2 volume_limits; // far outside real use, they keep a crushed particle finite
uniform vec2 jelly_limits; // of the stretches, as is the next
uniform vec2 snow_limits;
uniform float most_hardening;
uniform float sand_friction; // Drucker and Prager's alpha

// `volume` is J, the volume over that at rest. Stretched past its cohesion, water comes apart.
float water_stress(inout float volume) {
    volume = clamp(volume, volume_limits.x, 1.0 + param_cohesion);
    return param_stiffness * (volume - 1.0);
}

// The singular values of F and its left singular vectors. The least is negative if F is inside out.
// Jacobi's method: each turn of the first two axes rids F F^T of the entry between them.
vec3 principal_stretches(mat3 strain, out mat3 axes) {
    mat3 square = strain * transpose(strain);
    vec3 diagonal = vec3(square[0].x, square[1].y, square[2].z);
    vec3 across = vec3(square[1].z, square[2].x, square[0].y); // each is between the other two axes
    vec3 first = vec3(1.0, 0.0, 0.0), second = vec3(0.0, 1.0, 0.0), third = vec3(0.0, 0.0, 1.0);
    for (int turn = 0; turn < JACOBI_TURNS; turn++) {
        float gap = diagonal.y - diagonal.x, twice = 2.0 * across.z;
        float root = abs(gap) + sqrt(gap * gap + twice * twice) + 1e-20;
        float tangent = (gap < 0.0 ? -twice : twice) / root, shift = tangent * across.z;
        float c = inversesqrt(1.0 + tangent * tangent), s = tangent * c;
        // The axes also move round by one, for the next turn.
        diagonal = vec3(diagonal.y + shift, diagonal.z, diagonal.x - shift);
        across = vec3(c * across.y - s * across.x, 0.0, s * across.y + c * across.x);
        vec3 turned = c * first - s * second;
        first = s * first + c * second;
        second = third;
        third = turned;
    }
    axes = mat3(first, second, third);
    vec3 stretches = sqrt(max(diagonal, 1e-6));
    if (determinant(strain) >= 0.0) return stretches;
    if (stretches.x < min(stretches.y, stretches.z)) return stretches * vec3(-1.0, 1.0, 1.0);
    return stretches * (stretches.y < stretches.z ? vec3(1.0, -1.0, 1.0) : vec3(1.0, 1.0, -1.0));
}

// Stomakhin et al. 2012.
vec3 fixed_corotated(vec3 stretches, float mu, float lambda) {
    float volume = stretches.x * stretches.y * stretches.z;
    return 2.0 * mu * (stretches - 1.0) * stretches + lambda * volume * (volume - 1.0);
}

// Snow keeps what is past its limits, and hardens as it is packed (Stomakhin et al. 2013).
// `volume` is the part of J that it has kept.
vec3 snow_stress(inout vec3 stretches, inout float volume) {
    vec3 borne = clamp(stretches, snow_limits.x, snow_limits.y), kept = stretches / borne;
    volume = clamp(volume * kept.x * kept.y * kept.z, volume_limits.x, volume_limits.y);
    stretches = borne;
    float hardness = min(exp(param_snow_hardening * (1.0 - volume)), most_hardening);
    return hardness * fixed_corotated(borne, shear_moduli[SNOW], bulk_moduli[SNOW]);
}

// Sand bears shear only in proportion to its pressure (Klar et al. 2016). `volume` is how far it
// has been pulled apart, which it must close up again before it pushes (Tampubolon et al. 2017).
vec3 sand_stress(inout vec3 stretches, inout float volume) {
    float mu = shear_moduli[SAND], lambda = bulk_moduli[SAND];
    vec3 strain = log(max(stretches, volume_limits.x)) + log(volume) / 3.0;
    float swelling = strain.x + strain.y + strain.z;
    volume = clamp(exp(swelling), 1.0, volume_limits.y);
    swelling = min(swelling, 0.0);
    vec3 shear = strain - (strain.x + strain.y + strain.z) / 3.0;
    float bearable = -swelling * sand_friction * (3.0 * lambda + 2.0 * mu) / (2.0 * mu);
    strain = shear * min(bearable / max(length(shear), 1e-20), 1.0) + swelling / 3.0;
    stretches = exp(strain);
    return 2.0 * mu * strain + lambda * swelling;
}

mat3 along_axes(mat3 axes, vec3 values) {
    return mat3(axes[0] * values.x, axes[1] * values.y, axes[2] * values.z) * transpose(axes);
}

// The Kirchhoff stress, once F has lost what the material cannot bear.
mat3 solid_stress(uint material, inout mat3 strain, inout float volume) {
    mat3 axes;
    vec3 trial = principal_stretches(strain, axes), stretches = trial, stress;
    if (material == SAND) {
        stress = sand_stress(stretches, volume);
    } else if (material == SNOW) {
        stress = snow_stress(stretches, volume);
    } else {
        stretches = clamp(stretches, jelly_limits.x, jelly_limits.y);
        stress = fixed_corotated(stretches, shear_moduli[JELLY], bulk_moduli[JELLY]);
    }
    // As a change, so that rounding cannot wear away a solid that has not yielded.
    if (stretches != trial) strain += along_axes(axes, stretches / trial - 1.0) * strain;
    return along_axes(axes, stress);
}

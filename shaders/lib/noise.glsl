// Procedural patterns on the plane and in space, with features about 1 across.
#include "lib/random.glsl"

float lattice_value(ivec2 corner) {
    uint state = random_state(0u, corner);
    return random_float(state);
}

// Smooth, in [0, 1].
float value_noise(vec2 point) {
    ivec2 corner = ivec2(floor(point));
    vec2 t = smoothstep(0.0, 1.0, fract(point));
    return mix(mix(lattice_value(corner), lattice_value(corner + ivec2(1, 0)), t.x),
               mix(lattice_value(corner + ivec2(0, 1)), lattice_value(corner + 1), t.x), t.y);
}

// Three unrelated fields in [-1, 1], and their derivatives along each axis.
struct Noise {
    vec3 value;
    vec3 along_x;
    vec3 along_y;
    vec3 along_z;
};

vec3 lattice_vector(uint key) {
    uint bits = pcg_hash(key);
    // Ten bits each, set into a float from 2 to 4, which is quicker than converting them.
    uvec3 fractions = uvec3(bits << 13, bits << 3, bits >> 7) & 0x7fe000u;
    return uintBitsToFloat(fractions | 0x40000000u) - 3.0;
}

// Value noise with a quintic blend, so that the derivatives are smooth too. It repeats every 256
// along each axis, which lets a clock that scrolls it wrap round and keep its precision.
Noise vector_noise(vec3 point) {
    uvec3 corner = uvec3(ivec3(floor(point))), strides = uvec3(1u, 1u << 8, 1u << 16);
    uvec3 low = (corner & 255u) * strides, high = ((corner + 1u) & 255u) * strides;
    vec3 f = fract(point);
    vec3 t = f * f * f * (f * (6.0 * f - 15.0) + 10.0);
    vec3 slope = 30.0 * f * f * (f - 1.0) * (f - 1.0);

    // The four edges of the cell that run along x: where each starts, and how it changes.
    vec3 a = lattice_vector(low.x + low.y + low.z), b = lattice_vector(low.x + high.y + low.z);
    vec3 c = lattice_vector(low.x + low.y + high.z), d = lattice_vector(low.x + high.y + high.z);
    vec3 da = lattice_vector(high.x + low.y + low.z) - a;
    vec3 db = lattice_vector(high.x + high.y + low.z) - b;
    vec3 dc = lattice_vector(high.x + low.y + high.z) - c;
    vec3 dd = lattice_vector(high.x + high.y + high.z) - d;
    a += t.x * da;
    b += t.x * db;
    c += t.x * dc;
    d += t.x * dd;
    vec3 front = mix(a, b, t.y), back = mix(c, d, t.y);
    return Noise(mix(front, back, t.z), slope.x * mix(mix(da, db, t.y), mix(dc, dd, t.y), t.z),
                 slope.y * mix(b - a, d - c, t.z), slope.z * (back - front));
}

// A flow of about unit speed with no divergence (Bridson, Hourihan and Nordenstam 2007).
vec3 curl_noise(vec3 point) {
    Noise potential = vector_noise(point);
    return vec3(potential.along_y.z - potential.along_z.y,
                potential.along_z.x - potential.along_x.z,
                potential.along_x.y - potential.along_y.x);
}

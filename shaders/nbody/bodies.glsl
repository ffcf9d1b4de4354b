// What every part shares. Lengths and masses are in the units of scenes/nbody/system.py, which
// keep 1/r³ within a float's range.

uniform int count;
uniform float softening_squared; // never quite 0, so that a body at no distance pulls with 0

layout(std430) buffer Bodies { vec4 bodies[]; }; // position and mass
layout(std430) buffer Velocities { vec4 velocities[]; };
// Each body's acceleration over G, then its share of Σ m/r. The shares count each pair once.
layout(std430) buffer Pulls { vec4 pulls[]; };

// 1 / √(r² + softening²)
float nearness(vec3 r) {
    return inversesqrt(fma(r.x, r.x, fma(r.y, r.y, fma(r.z, r.z, softening_squared))));
}

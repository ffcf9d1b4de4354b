// How crowded the young stars are, against their surroundings: their density on a fine grid over
// that on a coarse one. Each star is shared among eight corners, which are hashed into one table.
#include "lib/random.glsl"
#include "nbody/bodies.glsl"

// As in scenes/nbody/bodies.py.
const int STAR = 0;
const int BULGE = 1;
const int DISC = 2;
const int YOUNG = 3;
const int HALO = 4;

const float COARSER = 4.0;
const float WHOLE_STAR = 256.0;

uniform float crowd_cell; // the fine grid's
uniform uint crowd_slots; // a power of two

layout(std430) readonly buffer Traits { vec2 traits[]; }; // population, and share of the light
layout(std430) buffer Crowds { uint crowds[]; };

// The slot of one corner of the cell around a point, and the point's share in it.
uint corner_slot(vec3 position, int grid, int corner, out float share) {
    vec3 at = clamp(position / (crowd_cell * (grid == 0 ? 1.0 : COARSER)), -1e9, 1e9) + 0.5;
    ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1, cell = ivec3(floor(at)) + offset;
    vec3 shares = mix(1.0 - fract(at), fract(at), vec3(offset));
    share = shares.x * shares.y * shares.z;
    return random_state(uint(2 * cell.y + grid), cell.xz) & (crowd_slots - 1u);
}

#pragma kernel clear_crowds(256)
void clear_crowds() {
    crowds[gl_GlobalInvocationID.x] = 0u;
}

#pragma kernel count_crowds(256)
void count_crowds() {
    int body = int(gl_GlobalInvocationID.x);
    if (body >= count || int(traits[body].x) != YOUNG) return;
    for (int i = 0; i < 16; i++) {
        float share;
        uint slot = corner_slot(bodies[body].xyz, i / 8, i % 8, share);
        atomicAdd(crowds[slot], uint(share * WHOLE_STAR + 0.5));
    }
}

// About 1 in an even sheet. A few stars' worth is added, or a lone star would be its own crowd.
float crowding_at(vec3 position) {
    vec2 stars = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        float share;
        uint slot = corner_slot(position, i / 8, i % 8, share);
        stars[i / 8] += share * float(crowds[slot]) / WHOLE_STAR;
    }
    return stars.x / (stars.y / (COARSER * COARSER) + 0.4);
}

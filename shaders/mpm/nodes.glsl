// The grid's update: momentum becomes velocity, which gravity, the pointer and solid things change.
#include "mpm/grid.glsl"

const float EVICTION_RATE = 200.0; // a second: how fast an obstacle clears what it was put onto
const float EVICTION_SPEED = 2.0;

// Momentum and mass in fixed point, so that their sums are the same in any order.
layout(std430) buffer NodeSums { ivec4 node_sums[]; };

uniform vec3 gravity_kick; // g dt
uniform vec4 stirrer; // a point on its axis, and its radius
uniform vec3 stirrer_axis;
uniform vec4 stirrer_pull; // its velocity, and how much of it a step imparts

// Coulomb's law: sliding slows in proportion to the speed that the surface took away.
vec3 after_friction(vec3 sliding, float stopped) {
    return sliding * max(1.0 - param_friction * stopped / max(length(sliding), 1e-20), 0.0);
}

vec3 within_walls(vec3 velocity, ivec3 cell) {
    vec3 inward = vec3(lessThan(cell, ivec3(WALL_CELLS))) * min(velocity, 0.0) +
                  vec3(greaterThan(cell, ivec3(param_grid - WALL_CELLS))) * max(velocity, 0.0);
    return after_friction(velocity - inward, length(inward));
}

vec3 around_obstacle(vec3 velocity, vec3 position) {
    vec3 outward = position - param_obstacle;
    float depth = param_obstacle_radius - length(outward);
    if (depth <= 0.0) return velocity;
    vec3 normal = normalize(outward + vec3(0.0, 1e-9, 0.0));
    float least = clamp((depth - 1.5 / float(param_grid)) * EVICTION_RATE, 0.0, EVICTION_SPEED);
    float leaving = dot(velocity, normal);
    if (leaving >= least) return velocity;
    return after_friction(velocity - leaving * normal, least - leaving) + least * normal;
}

vec3 stirred(vec3 velocity, vec3 position) {
    float from_axis = length(cross(position - stirrer.xyz, stirrer_axis)) / stirrer.w;
    float grip = stirrer_pull.w * (1.0 - smoothstep(0.5, 1.0, from_axis));
    return velocity + (stirrer_pull.xyz - velocity) * grip;
}

vec3 node_velocity(ivec4 sum, ivec3 cell) {
    vec3 position = vec3(cell) / float(param_grid);
    // With no mass, a particle's weight was rounded away, and what it reads here hardly counts.
    float per_mass = sum.w == 0 ? 0.0 : float(MASS_PER_MOMENTUM) / float(uint(sum.w));
    vec3 velocity = stirred(vec3(sum.xyz) * per_mass + gravity_kick, position);
    velocity = within_walls(around_obstacle(velocity, position), cell);
    return clamp(velocity, -float(TOP_SPEED), float(TOP_SPEED));
}

#pragma kernel update_nodes(256)
void update_nodes() {
    int nodes = int(blocks_in_use[0]) * BLOCK_NODES, threads = int(gl_NumWorkGroups.x) * 256;
    for (int i = int(gl_GlobalInvocationID.x); i < nodes; i += threads) {
        int block = int(blocks_in_use[1 + i / BLOCK_NODES]);
        int index = block * BLOCK_NODES + i % BLOCK_NODES;
        ivec3 cell = block_corner(block) + (ivec3(i, i >> 2, i >> 4) & 3) - GRID_MARGIN;
        ivec4 sum = node_sums[index];
        velocities[index] = vec4(node_velocity(sum, cell), 0.0);
        if (sum != ivec4(0)) node_sums[index] = ivec4(0);
    }
}

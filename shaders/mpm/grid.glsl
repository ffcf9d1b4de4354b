// The grid, stored in blocks of 4x4x4 nodes. Only the blocks near particles are ever visited.

// Node i is at (i - GRID_MARGIN) dx, so that a particle anywhere in the cube has all its 27 nodes.
const int GRID_MARGIN = 2;
const int BLOCK_NODES = 64;

uniform int blocks_per_side;
uniform uint epoch; // counts the sorts

layout(std430) buffer Velocities { vec4 velocities[]; };
layout(std430) buffer Listed { uint listed[]; }; // the last epoch that each block was in use
layout(std430) buffer BlocksInUse { uint blocks_in_use[]; }; // their count, then themselves

// The lowest of the 3x3x3 nodes around a particle, and where the particle is from it, in cells.
struct Footprint {
    ivec3 corner;
    vec3 offset;
};

Footprint footprint_at(vec3 position) {
    float cells = float(param_grid);
    ivec3 below = ivec3(floor(fma(position, vec3(cells), vec3(-0.5))));
    ivec3 corner = clamp(below, -1, param_grid - 1);
    return Footprint(corner + GRID_MARGIN, fma(position, vec3(cells), -vec3(corner)));
}

// A node's index is the sum of the three parts that this gives.
ivec3 index_parts(ivec3 node) {
    ivec3 strides = ivec3(1, blocks_per_side, blocks_per_side * blocks_per_side) * BLOCK_NODES;
    return (node >> 2) * strides + (node & 3) * ivec3(1, 4, 16);
}

int node_index(ivec3 node) {
    ivec3 parts = index_parts(node);
    return parts.x + parts.y + parts.z;
}

ivec3 block_corner(int block) {
    int side = blocks_per_side;
    return 4 * ivec3(block % side, block / side % side, block / (side * side));
}

// Lists it, until the next sort.
void use_block(int block) {
    if (listed[block] == epoch) return;
    if (atomicExchange(listed[block], epoch) == epoch) return;
    uint place = atomicAdd(blocks_in_use[0], 1u);
    blocks_in_use[place + 1u] = uint(block);
}

// Sorts the particles by cell, and cuts them into chunks that each lie in one bin of cells.
//
// A bin's tile is the nodes that its particles reach, with a cell to spare on every side, so the
// chunks serve for many steps. A particle that strays further is still right, only slower.
#include "mpm/grid.glsl"
#include "mpm/particles.glsl"

const ivec3 BIN = ivec3(BIN_X, BIN_Y, BIN_Z); // in cells
const int BIN_CELLS = BIN_X * BIN_Y * BIN_Z;
const ivec3 TILE_BLOCKS = BIN / 4 + 1;
const int TILE_BLOCK_COUNT = (BIN_X / 4 + 1) * (BIN_Y / 4 + 1) * (BIN_Z / 4 + 1);
const uint CHUNK = uint(CHUNK_SIZE); // a bin with twice this many particles is shared out

layout(std430) buffer Keys { uint keys[]; };
layout(std430) readonly buffer Order { uint order[]; };
layout(std430) buffer SortedPlaces { vec4 sorted_places[]; };
layout(std430) buffer SortedTags { uint sorted_tags[]; };
layout(std430) buffer SortedStrains { float sorted_strains[]; };
// The first holds their count. Each of the rest is a first particle, an end, and the tile's corner.
layout(std430) buffer Chunks { uvec4 chunks[]; };

// The n-th place in a box, with x running fastest.
ivec3 nth_in(ivec3 box, int n) {
    return ivec3(n % box.x, n / box.x % box.y, n / (box.x * box.y));
}

int number_in(ivec3 box, ivec3 place) {
    return place.x + box.x * (place.y + box.y * place.z);
}

#pragma kernel key_particles(256)
void key_particles() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particle_count) return;
    ivec3 cell = footprint_at(places[index].xyz).corner - 1;
    int bin = number_in(param_grid / BIN + 1, cell / BIN);
    keys[index] = uint(bin * BIN_CELLS + number_in(BIN, cell % BIN));
    if (index == 0u) {
        chunks[0] = uvec4(0u);
        blocks_in_use[0] = 0u;
    }
}

uint bin_of(uint index) {
    return keys[index] / uint(BIN_CELLS);
}

// Where the chunk that starts at `first` ends: with its bin, or else at a multiple of CHUNK.
uint chunk_end(uint first) {
    uint low = first, high = min(((first + CHUNK - 1u) / CHUNK + 1u) * CHUNK, particle_count);
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (bin_of(middle) == bin_of(first)) low = middle;
        else high = middle;
    }
    return high;
}

#pragma kernel bin_particles(256)
void bin_particles() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particle_count) return;
    uint source = order[index], bin = bin_of(index);
    sorted_places[index] = places[source];
    sorted_tags[index] = tags[source];
#if HAS_SOLIDS
    for (uint plane = 0u; plane < 9u * particle_count; plane += particle_count) {
        sorted_strains[plane + index] = strains[plane + source];
    }
#endif
    bool opens_bin = index == 0u || bin_of(index - 1u) != bin;
    if (!opens_bin && (index % CHUNK != 0u || bin_of(index - CHUNK) != bin)) return;
    ivec3 corner = BIN * nth_in(param_grid / BIN + 1, int(bin));
    uint place = atomicAdd(chunks[0].x, 1u);
    chunks[place + 1u] = uvec4(index, chunk_end(index), corner.x | corner.y << 16, corner.z);
    for (int i = 0; i < TILE_BLOCK_COUNT; i++) {
        use_block(node_index(corner + 4 * nth_in(TILE_BLOCKS, i)) / BLOCK_NODES);
    }
}

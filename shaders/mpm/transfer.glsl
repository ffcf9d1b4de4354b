// The particles' half of a step. One step's gather and the next one's scatter are one pass, so v
// and C stay in registers between them. A work group sums a chunk's momentum in shared memory.
#include "lib/random.glsl"
#include "mpm/binning.glsl"
#include "mpm/materials.glsl"

const int TILE_WORDS = 4 * TILE_BLOCK_COUNT * BLOCK_NODES;
const float ALMOST_ONE = 1.0 - 1.0 / 16777216.0; // the most that random_float gives

layout(std430) buffer Sums { int sums[]; }; // node_sums, a word at a time
shared int tile[TILE_WORDS];

uniform float dt;
uniform float momentum_unit; // the integer for a momentum of 1
uniform bool gathers; // if not, v and C were stored
uniform bool scatters; // if not, they are to be

// Column i has the weights of the i-th nodes along x, y and z.
mat3 spline_weights(vec3 offset) {
    vec3 low = 1.5 - offset, middle = offset - 1.0, high = offset - 0.5;
    return mat3(0.5 * low * low, 0.75 - middle * middle, 0.5 * high * high);
}

// The weights are a product, so the sums go a row, then a plane at a time.
void gather(Footprint footprint, out vec3 velocity, out mat3 affine) {
    mat3 weights = spline_weights(footprint.offset), levers;
    ivec3 parts[3];
    for (int i = 0; i < 3; i++) {
        levers[i] = weights[i] * (float(i) - footprint.offset);
        parts[i] = index_parts(footprint.corner + i);
    }
    velocity = vec3(0.0);
    affine = mat3(0.0);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        vec3 plane = vec3(0.0), plane_x = vec3(0.0), plane_y = vec3(0.0);
        for (int j = 0; j < 3; j++) {
            vec3 row = vec3(0.0), row_x = vec3(0.0);
            for (int i = 0; i < 3; i++) {
                vec3 node = velocities[parts[i].x + parts[j].y + parts[k].z].xyz;
                row += weights[i].x * node;
                row_x += levers[i].x * node;
            }
            plane += weights[j].y * row;
            plane_x += weights[j].y * row_x;
            plane_y += levers[j].y * row;
        }
        velocity += weights[k].z * plane;
        affine[0] += weights[k].z * plane_x;
        affine[1] += weights[k].z * plane_y;
        affine[2] += levers[k].z * plane;
    }
    affine *= 4.0 * float(param_grid);
}

// What a particle gives its nodes, before weighting: momentum and mass at its lowest node, and how
// they change from one node to the next along each axis.
struct Gift {
    vec4 at_corner;
    vec4 slopes[3];
    mat3 weights;
    float dither; // rounds down after adding this, so that no share is lost on average
};

ivec4 share_of(Gift gift, ivec3 node) {
    vec4 amount = fma(gift.slopes[2], vec4(node.z), gift.at_corner);
    amount = fma(gift.slopes[0], vec4(node.x), fma(gift.slopes[1], vec4(node.y), amount));
    vec3 weights = mix(gift.weights[0], gift.weights[1], equal(node, ivec3(1)));
    weights = mix(weights, gift.weights[2], equal(node, ivec3(2)));
    // Alternate nodes take opposite dithers, or all 27 would err the same way.
    float dither = ((node.x ^ node.y ^ node.z) & 1) == 0 ? gift.dither : ALMOST_ONE - gift.dither;
    return ivec4(floor(fma(amount, vec4(weights.x * (weights.y * weights.z)), vec4(dither))));
}

int tile_word(ivec3 node) {
    return 4 * number_in(BIN + 4, node);
}

vec4 rotated(vec4 channels, int by) {
    vec4 once = (by & 1) == 0 ? channels : channels.yzwx;
    return (by & 2) == 0 ? once : once.zwxy;
}

void scatter(uint tag, vec3 position, float mass, vec3 velocity, mat3 affine, ivec3 tile_corner) {
    Footprint footprint = footprint_at(position);
    uvec3 bits = floatBitsToUint(position);
    mat3 slopes = affine * (momentum_unit / float(param_grid));
    vec3 momentum = velocity * (mass * momentum_unit) - slopes * footprint.offset;

    // Neighbouring threads have the same nodes, so each starts on a different one of the channels.
    int turn = int(gl_LocalInvocationIndex);
    ivec4 channels = (ivec4(0, 1, 2, 3) + turn) & 3;
    Gift gift;
    gift.at_corner = rotated(vec4(momentum, mass * momentum_unit * float(MASS_PER_MOMENTUM)), turn);
    for (int axis = 0; axis < 3; axis++) gift.slopes[axis] = rotated(vec4(slopes[axis], 0.0), turn);
    gift.weights = spline_weights(footprint.offset);
    uint state = pcg_hash(tag) + bits.x + 747796405u * (bits.y + 747796405u * bits.z);
    gift.dither = random_float(state);

    ivec3 in_tile = footprint.corner - tile_corner;
    bool is_stray = any(greaterThanEqual(uvec3(in_tile), uvec3(BIN + 2)));
    if (!is_stray) {
        ivec4 words = tile_word(in_tile) + channels;
#pragma unroll
        for (int i = 0; i < 27; i++) {
            ivec3 node = nth_in(ivec3(3), i);
            ivec4 share = share_of(gift, node);
            for (int c = 0; c < 4; c++) atomicAdd(tile[words[c] + tile_word(node)], share[c]);
        }
    }
    // A loop, not a branch: it stays rolled up, and software GL runs every branch.
    for (int i = is_stray ? 0 : 27; i < 27; i++) {
        ivec3 node = nth_in(ivec3(3), i);
        ivec4 share = share_of(gift, node);
        int index = node_index(footprint.corner + node);
        use_block(index / BLOCK_NODES);
        for (int c = 0; c < 4; c++) atomicAdd(sums[4 * index + channels[c]], share[c]);
    }
}

void advance(uint index, ivec3 tile_corner) {
    vec3 position = places[index].xyz, velocity;
    float volume = places[index].w;
    uint tag = tags[index], material = HAS_SOLIDS != 0 ? material_of(tag) : WATER;
    mat3 affine, strain = mat3(1.0);
    if (material != WATER) strain = strain_of(index);

    if (gathers) {
        gather(footprint_at(position), velocity, affine);
        position = clamp(position + dt * velocity, 0.0, 1.0);
        if (material == WATER) volume *= 1.0 + dt * (affine[0][0] + affine[1][1] + affine[2][2]);
        else strain += dt * affine * strain;
    } else {
        velocity = velocity_of(id_of(tag));
        affine = affine_of(id_of(tag));
    }

    if (scatters) {
        mat3 stress;
        if (material == WATER) stress = mat3(water_stress(volume));
        else stress = solid_stress(material, strain, volume);
        float mass = dot(densities, channel_of(material)), cells = float(param_grid);
        affine = mass * affine - (4.0 * dt * cells * cells) * stress;
        scatter(tag, position, mass, velocity, affine, tile_corner);
    } else {
        store_motion(id_of(tag), velocity, affine);
    }
    places[index] = vec4(position, volume);
    if (material != WATER) store_strain(index, strain);
}

// Adds the tile to the grid, and empties it. A thread takes the same word of each block.
void flush_tile(ivec3 corner) {
    for (int word = int(gl_LocalInvocationIndex); word < 4 * BLOCK_NODES; word += TRANSFER_GROUP) {
        int own = tile_word(nth_in(ivec3(4), word >> 2)) + (word & 3);
        int first = 4 * node_index(corner) + word;
#pragma unroll
        for (int i = 0; i < TILE_BLOCK_COUNT; i++) {
            ivec3 block = 4 * nth_in(TILE_BLOCKS, i);
            int sum = tile[own + tile_word(block)];
            if (sum != 0) atomicAdd(sums[first + 4 * node_index(block)], sum);
            tile[own + tile_word(block)] = 0;
        }
    }
}

#pragma kernel transfer(TRANSFER_GROUP)
void transfer() {
    uint thread = gl_LocalInvocationIndex, chunk_count = chunks[0].x;
    if (gl_WorkGroupID.x >= chunk_count) return;
    for (int word = int(thread); word < TILE_WORDS; word += TRANSFER_GROUP) tile[word] = 0;
    for (uint number = gl_WorkGroupID.x; number < chunk_count; number += gl_NumWorkGroups.x) {
        uvec4 chunk = chunks[number + 1u];
        ivec3 corner = ivec3(chunk.z & 0xFFFFu, chunk.z >> 16, chunk.w);
        barrier();
        for (uint index = chunk.x + thread; index < chunk.y; index += uint(TRANSFER_GROUP)) {
            advance(index, corner);
        }
        barrier();
        if (scatters) flush_tile(corner);
    }
}

// Generates the world. Each column has two layers, the land and perhaps a floating island, and
// each layer has at most one tree over it. Trees and knolls are the same size in every world; a
// larger one has more of them, and room for rivers and mountains too.
//
// The kinds of block, such as KIND_GRASS, come from scenes/voxels/blocks.py.
#include "lib/noise.glsl"
#include "voxels/brush.glsl"
#include "voxels/grid.glsl"

struct Layer {
    float bottom;
    float top; // under the bottom, where there is no island
    uint cover; // the kind of its top block
    uint leaves; // the kind of its tree's, or 0
    float tree_foot;
    float tree_height;
    float from_trunk;
};

layout(std430) buffer Layers { Layer layers[]; };
layout(std430) readonly buffer Islands { vec4 islands[]; }; // the middle of its top, and its radius

uniform int island_count;
uniform vec4 orb; // its centre and radius
uniform uint world_seed;
uniform float grandeur; // from 0 in the smallest worlds to 1 in the largest

const int TREE_SPACING = 7;

Layer bare_layer(float bottom, float top) {
    return Layer(bottom, top, 0u, 0u, 0.0, 0.0, 0.0);
}

float water_level() {
    return floor(float(room.y) * mix(0.14, 0.08, grandeur));
}

float snow_line() {
    return float(room.y) * mix(0.8, 0.47, sqrt(grandeur));
}

int layer_index(ivec2 column, int layer) {
    return 2 * (column.x * room.z + column.y) + layer;
}

// Each `field` is unrelated to the others.
Noise noise_at(vec2 point, uint field) {
    uint state = pcg_hash(world_seed) + field * 0x9E3779B9u;
    float across = random_float(state);
    float depth = random_float(state);
    return vector_noise(vec3(mat2(0.8, 0.6, -0.6, 0.8) * point + 99.0 * across, 255.0 * depth));
}

// Finer octaves fade where the coarser ones are steep, which looks like erosion (Quilez 2008).
float hills_at(vec2 point, uint field, int octaves) {
    float sum = 0.0, weight = 1.0;
    vec2 slope = vec2(0.0);
    for (int i = 0; i < octaves; i++) {
        Noise noise = noise_at(point, field + uint(i));
        slope += vec2(noise.along_x.x, noise.along_y.x);
        sum += weight * noise.value.x / (1.0 + 0.15 * dot(slope, slope));
        weight *= 0.5;
        point = mat2(1.6, 1.2, -1.2, 1.6) * point;
    }
    return sum;
}

// From 0 to about 1, with sharp crests.
float ridges_at(vec2 point) {
    float sum = 0.0, weight = 0.55;
    for (uint i = 0u; i < 6u; i++) {
        float crest = 1.0 - abs(noise_at(point, 40u + i).value.x);
        sum += weight * crest * crest;
        weight *= mix(0.3, 0.52, crest);
        point = mat2(1.7, 1.2, -1.2, 1.7) * point;
    }
    return sum;
}

// The camera starts over the corner where x and z are greatest. A river winds from there to the
// far corner, between hills that grow into mountains.
float land_height(vec2 point) {
    vec2 share = point / vec2(room.xz);
    float far = 1.0 - (share.x + share.y) / 2.0, height = float(room.y);
    float winding = hills_at(share * mix(2.2, 5.0, grandeur), 0u, 3);
    float from_river = abs(share.x - share.y + 0.1 * sin(13.0 * far) + 0.13 * winding);
    float lake = 0.07 * smoothstep(0.0, 1.0, 1.0 - abs(far - 0.33) / 0.15);
    float bank = (from_river - lake) * float(room.x) - mix(4.0, 9.0, grandeur);

    float knolls = hills_at(point / mix(19.0, 42.0, grandeur), 10u, 3);
    float downs = hills_at(point / 150.0, 20u, 2);
    float land = height * mix(0.11, 0.07, grandeur) + mix(5.0, 9.0, grandeur) * knolls
                 + 24.0 * grandeur * downs;
    float range = smoothstep(0.3, 0.85, far + 0.35 * from_river + 0.1 * downs);
    float ridges = ridges_at(point / mix(60.0, 210.0, grandeur));
    land += height * mix(0.1, 0.62, sqrt(grandeur)) * range * ridges;
    float valley = smoothstep(0.0, 1.0, (bank + 4.0) / mix(24.0, 110.0, grandeur));
    float bed = clamp(0.3 * bank, -6.0, 1.5);
    return water_level() + mix(bed, land, max(valley, smoothstep(0.55, 0.8, far) * grandeur));
}

Layer island_over(vec2 point) {
    Layer layer = bare_layer(1.0, 0.0);
    for (int i = 0; i < island_count; i++) {
        vec4 island = islands[i];
        float inward = 1.0 - distance(point, island.xz) / island.w;
        if (inward < -0.4) continue;
        inward += 0.28 * hills_at(point / (0.6 * island.w), 50u, 3);
        if (inward <= 0.0) continue;
        float crags = 1.0 + 0.4 * hills_at(point / (1.5 + 0.12 * island.w), 60u, 2);
        layer.bottom = island.y - 1.0 - island.w * crags * (0.3 * sqrt(inward) + 0.75 * inward);
        float dome = 0.14 + 0.1 * hills_at(point / 17.0, 70u, 2);
        layer.top = island.y + island.w * sqrt(inward) * dome;
    }
    return layer;
}

#pragma kernel raise_land(16, 16)
void raise_land() {
    ivec2 column = ivec2(gl_GlobalInvocationID.yx);
    if (any(greaterThanEqual(column, room.xz))) return;
    vec2 point = vec2(column) + 0.5;
    layers[layer_index(column, 0)] = bare_layer(0.0, max(land_height(point), 1.0));
    layers[layer_index(column, 1)] = island_over(point);
}

float top_at(ivec2 column, int layer) {
    return layers[layer_index(clamp(column, ivec2(0), room.xz - 1), layer)].top;
}

float steepness_at(ivec2 column, int layer) {
    ivec2 x = ivec2(1, 0), z = ivec2(0, 1);
    vec2 rise = vec2(top_at(column + x, layer) - top_at(column - x, layer),
                     top_at(column + z, layer) - top_at(column - z, layer));
    return length(rise) / 2.0;
}

uint cover_at(ivec2 column, int layer) {
    uint state = random_state(world_seed, column);
    float top = top_at(column, layer), steepness = steepness_at(column, layer);
    float patches = hills_at(vec2(column) / 31.0, 80u, 3) + 0.5 * (random_float(state) - 0.5);
    if (layer == 0) {
        float altitude = top / snow_line() + 0.07 * patches;
        if (top < water_level() + 1.2 + 0.6 * patches) return uint(KIND_SAND);
        if (altitude > 0.85 + 0.12 * steepness) return uint(KIND_SNOW);
        if (altitude + 0.3 * steepness > 1.0 || steepness > 1.7) return uint(KIND_STONE);
    }
    return uint(patches > 0.3 ? KIND_MEADOW : patches < -0.3 ? KIND_MOSS : KIND_GRASS);
}

// Each square of TREE_SPACING may have a tree, and a column belongs to the one that is nearest.
void plant(inout Layer own, ivec2 column, int layer) {
    own.from_trunk = 1e9;
    for (int i = 0; i < 9; i++) {
        ivec2 square = column / TREE_SPACING + ivec2(i % 3, i / 3) - 1;
        uint state = random_state(world_seed + 1u + uint(layer), square);
        ivec2 trunk = square * TREE_SPACING + ivec2(state % 5u, state / 5u % 5u);
        float from_trunk = distance(vec2(trunk), vec2(column)), foot = floor(top_at(trunk, layer));
        vec3 woods = noise_at(vec2(trunk) / mix(20.0, 60.0, grandeur), 90u).value;
        float altitude = layer == 0 ? foot / snow_line() : 0.0;
        float forest = smoothstep(0.0, 0.5, woods.x + 0.3 * altitude);
        float chance = mix(0.3, 0.03, grandeur) + 0.7 * forest;
        bool can_grow = is_within(trunk.xyy, ivec3(3), room.xzz - 3) && foot > water_level() + 1.0
                        && altitude < 0.72 && steepness_at(trunk, layer) < 1.1;
        if (random_float(state) > chance || !can_grow || from_trunk >= own.from_trunk) continue;

        float hue = woods.z + 0.9 * (random_float(state) - 0.5);
        int leaves = hue > 0.75 ? KIND_BLOSSOM : hue < -0.85 ? KIND_RED_LEAVES
                     : hue < -0.6 ? KIND_GOLD_LEAVES : hue < 0.1 ? KIND_LEAVES : KIND_PALE_LEAVES;
        bool is_pine = random_float(state) < 2.4 * altitude - 0.55 + 0.5 * woods.y;
        own.leaves = uint(is_pine ? KIND_NEEDLES : leaves);
        own.tree_foot = foot;
        float growth = mix(3.0, 6.0, grandeur) * random_float(state);
        own.tree_height = floor((is_pine ? 10.0 : 7.0) + growth);
        own.from_trunk = from_trunk;
    }
}

#pragma kernel clothe_land(16, 16)
void clothe_land() {
    ivec2 column = ivec2(gl_GlobalInvocationID.yx);
    if (any(greaterThanEqual(column, room.xz))) return;
    for (int layer = 0; layer < 2; layer++) {
        Layer own = layers[layer_index(column, layer)];
        own.cover = cover_at(column, layer);
        plant(own, column, layer);
        layers[layer_index(column, layer)] = own;
    }
}

// `luck` is the cell's own random number.
uint tree_block(Layer layer, float y, float luck) {
    float up = y - layer.tree_foot, height = layer.tree_height;
    if (layer.leaves == 0u || up < 0.0 || up > height) return 0u;
    if (layer.from_trunk == 0.0 && up < height - 2.0) return uint(KIND_WOOD);
    if (layer.leaves == uint(KIND_NEEDLES)) {
        float radius = 0.27 * (height - up) + 0.8 * mod(height - up + 1.0, 2.0) - 0.2;
        return up >= 2.0 && layer.from_trunk <= max(radius, 0.0) ? layer.leaves : 0u;
    }
    float from_heart = length(vec2(layer.from_trunk, 1.15 * (up - 0.7 * height)));
    return from_heart < 0.36 * height + luck - 0.5 ? layer.leaves : 0u;
}

uint ground_block(Layer layer, float y, float luck) {
    float depth = floor(layer.top) - 1.0 - y;
    if (depth < 0.0 || y < floor(layer.bottom)) return 0u;
    bool is_stony = layer.cover == uint(KIND_STONE);
    if (depth == 0.0 && !is_stony) return layer.cover;
    if (depth < 2.5 + luck && !is_stony) {
        bool is_soil = layer.cover != uint(KIND_SAND) && layer.cover != uint(KIND_SNOW);
        bool is_overgrown = depth == 1.0 && luck < 0.6 * grandeur;
        return is_soil && !is_overgrown ? uint(KIND_DIRT) : layer.cover;
    }
    return uint(sin(0.45 * y + 0.2 * layer.top) + 1.5 * luck > 1.3 ? KIND_SLATE : KIND_STONE);
}

uint orb_block(vec3 point) {
    vec3 bent = point + 0.3 * sin(4.0 * point.yzx + float(world_seed % 64u));
    float swirl = sin(5.0 * bent.y + 2.0 * bent.x);
    return uint(swirl > 0.8 ? KIND_ORB_VEIN : swirl > -0.6 ? KIND_ORB : KIND_ORB_CRUST);
}

uint generated_block(ivec3 cell) {
    if (!is_within(cell, ivec3(0), room)) return 0u;
    vec3 in_orb = (vec3(cell) + 0.5 - orb.xyz) / orb.w;
    if (length(in_orb) < 1.0) return orb_block(in_orb);
    uint state = random_state(world_seed + uint(cell.y), cell.xz);
    float y = float(cell.y), luck = random_float(state);
    Layer land = layers[layer_index(cell.xz, 0)], island = layers[layer_index(cell.xz, 1)];
    uint kind = max(ground_block(land, y, luck), ground_block(island, y, luck));
    if (kind == 0u) kind = max(tree_block(land, y, luck), tree_block(island, y, luck));
    if (kind == 0u && y < water_level()) {
        float depth = water_level() - land.top;
        kind = uint(depth < 1.0 ? KIND_SHALLOWS : depth < 3.5 ? KIND_WATER : KIND_DEEP_WATER);
    }
    if (kind == uint(KIND_MEADOW) && luck > 0.965) kind = uint(KIND_POPPY) + state % 3u;
    return kind;
}

#pragma kernel fill_cells(32, 2, 2)
void fill_cells() {
    if (is_idle()) return;
    for (int row = 0; row < 16; row++) {
        uint word = 0u;
        for (int z = 0; z < 4; z++) {
            word |= generated_block(own_row(row) + ivec3(0, 0, z)) << (8 * z);
        }
        imageStore(cells, texel_at(own_row(row)), uvec4(word));
    }
}

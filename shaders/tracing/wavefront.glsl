// Traces paths a bounce at a time, with a kernel for each stage and the paths in memory between
// them: Laine, Karras and Aila, "Megakernels considered harmful" (2013).
//
// A stage works through a queue of paths. `compact` drops the dead ones from it, so that no thread
// idles, and the `sort` kernels order it by material, so that neighbouring threads shade alike.
#include "tracing/accumulate.glsl"
#include "tracing/integrator.glsl"

#define SORTING_KEYS 64

struct StoredPath {
    Ray ray;
    vec4 throughput; // and the density
    vec4 light;
    int bounces;
    uint medium;
    uint seed;
    uint is_alive;
};

struct StoredShadow {
    Ray ray;
    vec4 light; // w is 1 if it is punctual
};

layout(std430) buffer Paths { StoredPath paths[]; };
layout(std430) buffer Hits { Hit hits[]; };
layout(std430) buffer Shadows { StoredShadow shadows[]; };
// Each starts with its length. `next_queue` ends with the sort's counts, from `counts_at`.
layout(std430) buffer Queue { uint queue[]; };
layout(std430) buffer NextQueue { uint next_queue[]; };

uniform uint counts_at;

const uint NO_PATH = 0xFFFFFFFFu;

Path load_path(uint index) {
    StoredPath kept = paths[index];
    Sampler numbers = Sampler(samples.x, kept.seed);
    return Path(
        kept.ray, kept.light.rgb, kept.throughput.rgb, kept.throughput.w, kept.bounces, kept.medium,
        numbers, true
    );
}

void store_path(uint index, Path path) {
    paths[index] = StoredPath(
        path.ray, vec4(path.throughput, path.density), vec4(path.light, 0.0),
        path.bounces, path.medium, path.numbers.seed, uint(path.is_alive)
    );
}

uint queued_path() {
    return gl_GlobalInvocationID.x < queue[0] ? queue[gl_GlobalInvocationID.x + 1u] : NO_PATH;
}

uint living_path() {
    uint index = queued_path();
    return index != NO_PATH && paths[index].is_alive != 0u ? index : NO_PATH;
}

#pragma kernel generate(256)
void generate() {
    uint index = gl_GlobalInvocationID.x;
    if (index == 0u) queue[0] = pixels.y;
    if (index >= pixels.y) return;
    store_path(index, begin_path(pixel_numbered(index), samples.x));
    queue[index + 1u] = index;
}

#pragma kernel intersect(WALKERS)
void intersect() {
    uint index = living_path();
    if (index == NO_PATH) return;
    Path path = load_path(index);
    hits[index] = completed(search_ahead(path)).hit;
}

#pragma kernel scatter_paths(WALKERS)
void scatter_paths() {
    uint index = living_path();
    if (index == NO_PATH) return;
    Path path = load_path(index);
    Shadow shadow = shade(path, hits[index]);
    store_path(index, path);
    shadows[index] = StoredShadow(shadow.ray, vec4(shadow.light, shadow.is_punctual));
}

#pragma kernel trace_shadows(WALKERS)
void trace_shadows() {
    uint index = queued_path();
    if (index == NO_PATH) return;
    Shadow shadow =
        Shadow(shadows[index].ray, shadows[index].light.rgb, shadows[index].light.w > 0.0);
    if (!is_pending(shadow)) return;
    shadows[index].light = vec4(0.0);
    vec3 passed = light_passed(completed(search_along(load_path(index), shadow)));
    if (largest(passed) > 0.0) paths[index].light += vec4(shadow.light * passed, 0.0);
}

#pragma kernel develop(256)
void develop() {
    uint index = gl_GlobalInvocationID.x;
    if (index < pixels.y) record(pixel_numbered(index), samples.x, paths[index].light.rgb);
}

#pragma kernel empty_queue(SORTING_KEYS)
void empty_queue() {
    next_queue[0] = 0u;
    next_queue[counts_at + gl_LocalInvocationIndex] = 0u;
}

shared uint group_counts[SORTING_KEYS];

// Adds one to the counter `first + key` for each thread that `takes_part`, and gives the value
// before. A work group adds its own up first, or a million atomics would queue for one word.
uint take_ticket(uint first, uint key, bool takes_part) {
    uint lane = gl_LocalInvocationIndex;
    if (lane < uint(SORTING_KEYS)) group_counts[lane] = 0u;
    barrier();
    uint rank = takes_part ? atomicAdd(group_counts[key], 1u) : 0u;
    barrier();
    if (lane < uint(SORTING_KEYS) && group_counts[lane] > 0u) {
        group_counts[lane] = atomicAdd(next_queue[first + lane], group_counts[lane]);
    }
    barrier();
    return group_counts[key] + rank;
}

#pragma kernel compact(256)
void compact() {
    uint index = living_path();
    uint position = take_ticket(0u, 0u, index != NO_PATH);
    if (index != NO_PATH) next_queue[position + 1u] = index;
}

// Dead paths go last, and misses just before them.
uint sorting_key_of(uint index) {
    if (index == NO_PATH || paths[index].is_alive == 0u) return uint(SORTING_KEYS - 1);
    if (is_miss(hits[index])) return uint(SORTING_KEYS - 2);
    return materials[material_at(hits[index])].sorting_key;
}

#pragma kernel sort_count(256)
void sort_count() {
    uint index = queued_path();
    take_ticket(counts_at, sorting_key_of(index), index != NO_PATH);
}

#pragma kernel sort_offsets(1)
void sort_offsets() {
    for (uint key = 0u; key < uint(SORTING_KEYS); key++) {
        uint count = next_queue[counts_at + key];
        next_queue[counts_at + key] = next_queue[0];
        next_queue[0] += count;
    }
}

#pragma kernel sort_place(256)
void sort_place() {
    uint index = queued_path();
    uint position = take_ticket(counts_at, sorting_key_of(index), index != NO_PATH);
    if (index != NO_PATH) next_queue[position + 1u] = index;
}

// Adds to the splatter's sums, in SPLAT_UNITs. An amount of 0 touches no memory.
#include "lib/splat_format.glsl"

layout(std430) buffer SplatSums { uint splat_sums[]; };

// The carries wait until the end, so that the four additions are in flight at once.
void splat_add_words(ivec4 words, vec4 amounts) {
    uvec4 high = uvec4(0u), before = uvec4(0u);
    if (any(greaterThanEqual(amounts, vec4(SPLAT_HIGH_WORD)))) { // rare, and conversions are slow
        high = uvec4(amounts / SPLAT_HIGH_WORD);
        amounts -= vec4(high) * SPLAT_HIGH_WORD;
    }
    uvec4 low = uvec4(amounts);
    for (int i = 0; i < 4; i++) {
        if (low[i] != 0u) before[i] = atomicAdd(splat_sums[words[i]], low[i]);
    }
    high += uvec4(greaterThan(before, ~low));
    if (high == uvec4(0u)) return;
    for (int i = 0; i < 4; i++) {
        if (high[i] != 0u) atomicAdd(splat_sums[words[i] + 4 * SPLAT_RUN], high[i]);
    }
}

#if HAS_SUBGROUPS

// Among four neighbouring lanes, component i of lane j changes places with component j of lane i.
vec4 splat_transposed(vec4 row) {
    bool is_odd = (gl_SubgroupInvocationID & 1u) != 0u;
    bool is_late = (gl_SubgroupInvocationID & 2u) != 0u;
    float first = subgroupShuffleXor(is_odd ? row.x : row.y, 1u);
    float second = subgroupShuffleXor(is_odd ? row.z : row.w, 1u);
    vec4 pairs = is_odd ? vec4(first, row.y, second, row.w) : vec4(row.x, first, row.z, second);
    first = subgroupShuffleXor(is_late ? pairs.x : pairs.z, 2u);
    second = subgroupShuffleXor(is_late ? pairs.y : pairs.w, 2u);
    return is_late ? vec4(first, second, pairs.z, pairs.w) : vec4(pairs.x, pairs.y, first, second);
}

#endif

// Threads that work together must all reach each shuffle, so they take a branch if any needs it.
bool splat_any(bool is_needed, bool is_together) {
#if HAS_SUBGROUPS
    if (is_together) return subgroupAny(is_needed);
#endif
    return is_needed;
}

// Together, four lanes add the four channels of one texel, which memory takes as one request.
void splat_add(int slot, vec4 amounts, bool is_together) {
#if HAS_SUBGROUPS
    if (is_together) {
        uint channel = gl_SubgroupInvocationID & 3u, lead = gl_SubgroupInvocationID - channel;
        ivec4 slots;
        for (int i = 0; i < 4; i++) slots[i] = subgroupShuffle(slot, lead + uint(i));
        splat_add_words(4 * slots + int(channel), splat_transposed(amounts));
        return;
    }
#endif
    splat_add_words(4 * slot + ivec4(0, 1, 2, 3), amounts);
}

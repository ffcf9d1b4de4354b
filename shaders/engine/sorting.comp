// An exclusive prefix sum, and on it a radix sort that takes eight bits a pass, lowest first.
//
// Each pass tallies the digits in each tile of keys. Scanned digit by digit, and within a digit
// tile by tile, the tallies say where each tile's keys with each digit begin in the output.

#define GROUP 256
const uint THREADS = uint(GROUP);
const uint SCAN_RUN = 16u; // values to a thread
const uint SORT_ROUNDS = 8u; // keys to a thread
const uint MASK_WORDS = THREADS / 32u;

uniform uint count;
uniform uint shift;
uniform bool is_numbered;

layout(std430) buffer Values { uint values[]; };
layout(std430) buffer Totals { uint totals[]; };
layout(std430) readonly buffer Keys { uint keys[]; };
layout(std430) readonly buffer Order { uint order[]; };
layout(std430) buffer PlacedKeys { uint placed_keys[]; };
layout(std430) buffer PlacedOrder { uint placed_order[]; };

shared uint per_thread[GROUP];
shared uint holders[GROUP * MASK_WORDS]; // for each digit, a bit for each thread that holds it

// The sum of `value` over this thread and those before it (Hillis and Steele 1986).
uint sum_so_far(uint value) {
    uint thread = gl_LocalInvocationIndex;
    for (uint reach = 1u; reach < THREADS; reach *= 2u) {
        per_thread[thread] = value;
        barrier();
        if (thread >= reach) value += per_thread[thread - reach];
        barrier();
    }
    return value;
}

// Not for the last tile, which may be short, and whose total nothing needs.
#pragma kernel sum_tiles(GROUP)
void sum_tiles() {
    uint first = gl_WorkGroupID.x * THREADS * SCAN_RUN + gl_LocalInvocationIndex, sum = 0u;
    for (uint i = 0u; i < SCAN_RUN; i++) sum += values[first + i * THREADS];
    sum = sum_so_far(sum);
    if (gl_LocalInvocationIndex == THREADS - 1u) totals[gl_WorkGroupID.x] = sum;
}

shared uint before_tile;

#pragma kernel scan_tiles(GROUP)
void scan_tiles() {
    uint thread = gl_LocalInvocationIndex, first = gl_GlobalInvocationID.x * SCAN_RUN;
    if (thread == 0u) before_tile = 0u;
    barrier();
    uint earlier = 0u;
    for (uint tile = thread; tile < gl_WorkGroupID.x; tile += THREADS) earlier += totals[tile];
    if (earlier != 0u) atomicAdd(before_tile, earlier);

    uint run[SCAN_RUN], own = 0u;
    for (uint i = 0u; i < SCAN_RUN; i++) {
        run[i] = own;
        if (first + i < count) own += values[first + i];
    }
    uint before = sum_so_far(own) - own;
    before += before_tile;
    for (uint i = 0u; i < SCAN_RUN; i++) {
        if (first + i < count) values[first + i] = before + run[i];
    }
}

uint key_index(uint turn) {
    return (gl_WorkGroupID.x * SORT_ROUNDS + turn) * THREADS + gl_LocalInvocationIndex;
}

// There are as many digits as threads, so each thread also looks after one digit.
uint tally_index() {
    return gl_LocalInvocationIndex * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

#pragma kernel tally_digits(GROUP)
void tally_digits() {
    per_thread[gl_LocalInvocationIndex] = 0u;
    barrier();
    for (uint turn = 0u; turn < SORT_ROUNDS; turn++) {
        uint index = key_index(turn);
        if (index < count) atomicAdd(per_thread[(keys[index] >> shift) & 255u], 1u);
    }
    barrier();
    values[tally_index()] = per_thread[gl_LocalInvocationIndex];
}

// A key goes after those of earlier threads with the same digit, which keeps the sort stable.
#pragma kernel place_keys(GROUP)
void place_keys() {
    uint thread = gl_LocalInvocationIndex, own_word = thread / 32u, own_bit = 1u << (thread % 32u);
    per_thread[thread] = values[tally_index()];
    for (uint word = 0u; word < MASK_WORDS; word++) holders[word * THREADS + thread] = 0u;
    barrier();
    for (uint turn = 0u; turn < SORT_ROUNDS; turn++) {
        uint index = key_index(turn), key = 0u, source = index;
        if (index < count) {
            key = keys[index];
            if (is_numbered) source = order[index];
            atomicOr(holders[own_word * THREADS + ((key >> shift) & 255u)], own_bit);
        }
        barrier();
        if (index < count) {
            uint digit = (key >> shift) & 255u, place = per_thread[digit];
            for (uint word = 0u; word <= own_word; word++) {
                uint earlier = word == own_word ? own_bit - 1u : ~0u;
                place += uint(bitCount(holders[word * THREADS + digit] & earlier));
            }
            placed_keys[place] = key;
            placed_order[place] = source;
        }
        barrier();
        for (uint word = 0u; word < MASK_WORDS; word++) {
            per_thread[thread] += uint(bitCount(holders[word * THREADS + thread]));
            holders[word * THREADS + thread] = 0u;
        }
        barrier();
    }
}

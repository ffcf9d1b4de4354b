// Builds a binary tree over boxes, a level at a time, by the surface area heuristic: a branch is
// split at the plane that minimises area(left) count(left) + area(right) count(right), among up to
// 32 planes along each axis (Wald, "On fast construction of SAH-based BVHs", 2007).
//
// Items never move; each knows the branch that holds it. A fourth axis, the item's number, parts
// items whose centres coincide. Only minima, maxima and counts are gathered, so order is no matter.
#include "engine/branch.glsl"

const uint MAX_BINS = 32u;
const uint SETTLED = 0xFFFFFFFFu;
const int BY_NUMBER = 3;
const float NO_SPLIT = 1e38;

// These hold the greatest `sortable` of x and of -x, so that all zeros is empty.
struct Bin {
    uint extremes[6];
    uint count;
    float cost_from_here;
};

struct Split {
    uint centres[8];
    float cost;
    int axis;
    uint first_right_bin;
    uint left_count;
};

// A branch's split and bins start at its `first`, where those of no other open branch lie.
layout(std430) buffer Splits { Split splits[]; };
layout(std430) buffer Bins { Bin bins[]; };
layout(std430) buffer Places { uvec2 places[]; }; // an item's branch, and its bin on each axis

uniform uint item_count;
uniform int axis;

uint sortable(float x) {
    uint bits = floatBitsToUint(x);
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

float from_sortable(uint key) {
    return uintBitsToFloat(key >= 0x80000000u ? key & 0x7FFFFFFFu : ~key);
}

// Looking first spares most of the atomics, which crowd onto a few words near the root.
#define RAISE(memory, x) if (memory < sortable(x)) atomicMax(memory, sortable(x))

vec4 centre_of(uint item) {
    return vec4(boxes[item].low.xyz + boxes[item].high.xyz, uintBitsToFloat(0x3F800000u + item));
}

bool is_unsettled(uint item) {
    return item < item_count && places[item].x != SETTLED;
}

bool tries_axis(Branch branch) {
    return axis == BY_NUMBER ? splits[branch.first].cost == NO_SPLIT : branch.count > 2u;
}

#pragma kernel begin_level(512)
void begin_level() {
    if (gl_GlobalInvocationID.x >= level.y) return;
    uint first = branches[level.x + gl_GlobalInvocationID.x].first;
    for (int i = 0; i < 8; i++) splits[first].centres[i] = 0u;
    splits[first].cost = NO_SPLIT;
}

#pragma kernel span_centres(512)
void span_centres() {
    uint item = gl_GlobalInvocationID.x;
    if (!is_unsettled(item)) return;
    uint first = branches[places[item].x].first;
    vec4 centre = centre_of(item);
    for (int i = 0; i < 4; i++) {
        RAISE(splits[first].centres[i], -centre[i]);
        RAISE(splits[first].centres[i + 4], centre[i]);
    }
    places[item].y = 0u;
}

#pragma kernel fill_bins(512)
void fill_bins() {
    uint item = gl_GlobalInvocationID.x;
    if (!is_unsettled(item)) return;
    Branch branch = branches[places[item].x];
    if (!tries_axis(branch)) return;
    float low = -from_sortable(splits[branch.first].centres[axis]);
    float high = from_sortable(splits[branch.first].centres[axis + 4]);
    uint count = min(branch.count, MAX_BINS);
    float along = (centre_of(item)[axis] - low) / max(high - low, 1e-30);
    uint bin = min(uint(max(along, 0.0) * float(count)), count - 1u);
    places[item].y |= bin << (8 * axis);

    Box box = boxes[item];
    for (int i = 0; i < 3; i++) {
        RAISE(bins[branch.first + bin].extremes[i], -box.low[i]);
        RAISE(bins[branch.first + bin].extremes[i + 3], box.high[i]);
    }
    atomicAdd(bins[branch.first + bin].count, 1u);
}

void include_bin(uint bin, inout Box box, inout uint count) {
    if (bins[bin].count == 0u) return;
    count += bins[bin].count;
    for (int i = 0; i < 3; i++) {
        box.low[i] = min(box.low[i], -from_sortable(bins[bin].extremes[i]));
        box.high[i] = max(box.high[i], from_sortable(bins[bin].extremes[i + 3]));
    }
}

// Keeps the best split so far, and leaves the bins empty.
#pragma kernel weigh_bins(512)
void weigh_bins() {
    if (gl_GlobalInvocationID.x >= level.y) return;
    Branch branch = branches[level.x + gl_GlobalInvocationID.x];
    // A single item's `first` is its own too, but it has no split.
    if (branch.count < 2u || !tries_axis(branch)) return;
    uint first = branch.first, bin_count = min(branch.count, MAX_BINS);

    Box right = empty_box(), left = empty_box();
    uint right_count = 0u, left_count = 0u;
    for (uint bin = bin_count - 1u; bin > 0u; bin--) {
        include_bin(first + bin, right, right_count);
        bins[first + bin].cost_from_here = area_of(right) * float(right_count);
    }
    for (uint bin = 0u; bin < bin_count; bin++) {
        float cost = area_of(left) * float(left_count) + bins[first + bin].cost_from_here;
        // Boxes that coincide cost the same however they are split, so lean towards halves.
        float imbalance = 2.0 * float(left_count) / float(branch.count) - 1.0;
        cost += (0.01 * cost + 1e-30) * imbalance * imbalance;
        if (left_count > 0u && left_count < branch.count && cost < splits[first].cost) {
            splits[first].cost = cost;
            splits[first].axis = axis;
            splits[first].first_right_bin = bin;
            splits[first].left_count = left_count;
        }
        include_bin(first + bin, left, left_count);
        for (int i = 0; i < 6; i++) bins[first + bin].extremes[i] = 0u;
        bins[first + bin].count = 0u;
    }
}

#pragma kernel split_branches(512)
void split_branches() {
    if (gl_GlobalInvocationID.x >= level.y) return;
    uint index = level.x + gl_GlobalInvocationID.x;
    Branch branch = branches[index];
    if (branch.count < 2u) return;
    uint left = atomicAdd(totals[0], 2u);
    uint left_count = splits[branch.first].left_count;
    branches[index].contents = left;
    branches[left] = Branch(branch.first, left_count, 0u, 0u);
    branches[left + 1u] = Branch(branch.first + left_count, branch.count - left_count, 0u, 0u);
}

#pragma kernel descend(512)
void descend() {
    uint item = gl_GlobalInvocationID.x;
    if (!is_unsettled(item)) return;
    Branch branch = branches[places[item].x];
    uint bin = (places[item].y >> (8 * splits[branch.first].axis)) & 255u;
    uint child = branch.contents + uint(bin >= splits[branch.first].first_right_bin);
    bool is_alone = branches[child].count == 1u;
    if (is_alone) branches[child].contents = item;
    places[item].x = is_alone ? SETTLED : child;
}

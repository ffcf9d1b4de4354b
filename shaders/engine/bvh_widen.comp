// Folds a binary tree into the eight-wide one of least surface area cost, by the dynamic programme
// of Ylitie, Karras and Laine (2017). With A a branch's area, the cost of giving it n slots is
//
//     C(1) = A ITEM_COST count for a leaf, or A + D(8) for a node
//     C(n) = min(C(1), D(n)),  where D(n) = min over k of C_left(k) + C_right(n - k)
#include "engine/branch.glsl"
#include "lib/bvh_node.glsl"

const float ITEM_COST = 0.6; // of testing an item, against visiting a node
const uint EMPTY = 0xFFFFFFFFu;

struct Costs {
    float with_slots[8];
};

layout(std430) buffer Bounds { Box bounds[]; };
layout(std430) buffer BranchCosts { Costs costs[]; };
layout(std430) buffer Roots { uint roots[]; }; // the branch that each node stands for
layout(std430) buffer Order { uint order[]; };
layout(std430) buffer LevelNodes { Node level_nodes[]; };

// Runs on each level of the binary tree, from the leaves up.
#pragma kernel price_branches(512)
void price_branches() {
    if (gl_GlobalInvocationID.x >= level.y) return;
    uint index = level.x + gl_GlobalInvocationID.x;
    Branch branch = branches[index];
    uint left = branch.contents, right = left + 1u;
    if (branch.count == 1u) {
        Box item = boxes[branch.contents];
        bounds[index] = item;
        for (int n = 1; n < 8; n++) costs[index].with_slots[n] = ITEM_COST * area_of(item);
        return;
    }
    Box box =
        Box(min(bounds[left].low, bounds[right].low), max(bounds[left].high, bounds[right].high));
    bounds[index] = box;

    float whole = ITEM_COST * area_of(box) * float(branch.count);
    uint shares = 0u;
    for (int n = 8; n > 1; n--) {
        float divided = 1e38;
        int share = 1;
        for (int k = 1; k < n; k++) {
            float cost = costs[left].with_slots[k] + costs[right].with_slots[n - k];
            share = cost < divided ? k : share;
            divided = min(divided, cost);
        }
        if (n == 8 && branch.count > LEAF_ITEMS) whole = area_of(box) + divided;
        if (n == 8 || divided <= whole) shares |= uint(share) << (3 * n);
        if (n < 8) costs[index].with_slots[n] = min(divided, whole);
    }
    costs[index].with_slots[1] = whole;
    branches[index].shares = shares;
}

// The branches that fill a node's slots, and how many there are.
int gather_children(uint root, out uint children[8]) {
    uint slots[8];
    children[0] = root;
    slots[0] = 8u;
    int count = 1, next = 0;
    while (next < count) {
        Branch branch = branches[children[next]];
        uint share = (branch.shares >> (3u * slots[next])) & 7u;
        if (share == 0u) {
            next++;
            continue;
        }
        children[next] = branch.contents;
        children[count] = branch.contents + 1u;
        slots[count] = slots[next] - share;
        slots[next] = share;
        count++;
    }
    return count;
}

// Again and again, seats the child that lies farthest towards the corner of a free slot.
void seat_children(uint root, out uint seated[8]) {
    uint children[8];
    int count = gather_children(root, children);
    vec3 offsets[8];
    for (int child = 0; child < count; child++) {
        Box box = bounds[children[child]];
        offsets[child] = (box.low + box.high - bounds[root].low - bounds[root].high).xyz;
    }
    for (int slot = 0; slot < 8; slot++) seated[slot] = EMPTY;
    for (int left = count; left > 0; left--) {
        float farthest = -1e38;
        ivec2 best = ivec2(0);
        for (int pair = 0; pair < 8 * left; pair++) {
            int child = pair / 8, slot = pair % 8;
            float along = dot(offsets[child], vec3((ivec3(slot) >> ivec3(0, 1, 2)) & 1) - 0.5);
            if (seated[slot] == EMPTY && along > farthest) {
                farthest = along;
                best = ivec2(child, slot);
            }
        }
        seated[best.y] = children[best.x];
        children[best.x] = children[left - 1];
        offsets[best.x] = offsets[left - 1];
    }
}

uint item_of(uint leaf, uint number) {
    Branch branch = branches[leaf];
    uint rank = branch.first + number;
    while (branch.count > 1u) {
        Branch right = branches[branch.contents + 1u];
        if (rank >= right.first) branch = right;
        else branch = branches[branch.contents];
    }
    return branch.contents;
}

// Runs on each level of the wide tree, from the root down.
#pragma kernel write_nodes(512)
void write_nodes() {
    if (gl_GlobalInvocationID.x >= level.y) return;
    uint root = roots[level.x + gl_GlobalInvocationID.x];
    uint seated[8];
    seat_children(root, seated);

    // Boxes grow by a margin, in steps, that covers the rounding in a ray's tests. A flat node
    // needs one too, so no step is far shorter than the others.
    const float MARGIN = 1.0 / 64.0;
    vec3 size = bounds[root].high.xyz - bounds[root].low.xyz;
    vec3 least_steps = max(size / 254.0, max(max(size.x, size.y), max(size.z, 1e-12)) / 16384.0);
    vec3 origin = bounds[root].low.xyz - least_steps / 4.0;
    uvec3 halves = (floatBitsToUint(least_steps) >> 16) + 1u;
    vec3 steps = uintBitsToFloat(halves << 16);

    Node node;
    node.origin = vec4(origin, uintBitsToFloat((halves.x << 16) | halves.y));
    node.items = 0u;
    for (int axis = 0; axis < 3; axis++) node.planes[axis] = uvec4(0u);
    uint children = 0u;
    for (int slot = 0; slot < 8; slot++) {
        if (seated[slot] == EMPTY) continue;
        Box box = bounds[seated[slot]];
        uvec3 low = uvec3(clamp(floor((box.low.xyz - origin) / steps - MARGIN), 0.0, 255.0));
        uvec3 high = uvec3(clamp(ceil((box.high.xyz - origin) / steps + MARGIN), 0.0, 255.0));
        for (int axis = 0; axis < 3; axis++) {
            uvec2 pair = uvec2(low[axis], high[axis]) << (8 * (slot % 4));
            node.planes[axis] |= slot < 4 ? uvec4(pair.x, 0u, pair.y, 0u)
                                          : uvec4(0u, pair.x, 0u, pair.y);
        }
        uint count = branches[seated[slot]].count;
        if (count > LEAF_ITEMS) children |= 1u << slot;
        else node.items |= (0x010101u >> (8u * (LEAF_ITEMS - count))) << slot;
    }
    node.step_z = (halves.z << 16) | children;
    node.first_child = atomicAdd(totals[0], uint(bitCount(children)));
    node.first_item = atomicAdd(totals[1], uint(bitCount(node.items)));
    level_nodes[gl_GlobalInvocationID.x] = node;

    uint child = node.first_child, item = node.first_item;
    for (uint due = children; due != 0u; due &= due - 1u) {
        roots[child] = seated[findLSB(due)];
        child++;
    }
    for (uint due = node.items; due != 0u; due &= due - 1u) {
        order[item] = item_of(seated[findLSB(due) % 8], uint(findLSB(due) / 8));
        item++;
    }
}

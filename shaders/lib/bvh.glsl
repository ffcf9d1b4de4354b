// Walks a ray through a tree from engine/tracing/bvh.py, nearer boxes first. It knows nothing of
// the items, and a walk can be put down and taken up again:
//
//     Walk walk = begin_walk(origin, direction);
//     while (!is_over(walk)) {
//         if (has_item(walk)) test(next_item(walk));
//         else visit_node(walk, nearest_so_far);
//     }
//
// STACK_DEPTH is at least the tree's depth, and a work group has WALKERS threads.
#include "lib/bvh_node.glsl"

#ifndef STACK_DEPTH
#define STACK_DEPTH 16
#endif
#define WALKERS 64

layout(std430) readonly buffer Nodes { Node nodes[]; };

shared uvec2 postponed[STACK_DEPTH * WALKERS];

struct Walk {
    vec3 origin;
    vec3 slowness; // 1 / direction
    uvec2 siblings; // their first node; then a byte of those still to visit, under a byte of all
    uint first_item;
    uint items_present;
    uint items_due;
    uint top; // of this thread's stack
};

Walk begin_walk(vec3 origin, vec3 direction) {
    // A ray along an axis would otherwise meet 0 times infinity.
    vec3 nonzero = mix(direction, vec3(1e-20), lessThan(abs(direction), vec3(1e-20)));
    return Walk(origin, 1.0 / nonzero, uvec2(0u, 0x101u), 0u, 0u, 0u, gl_LocalInvocationIndex);
}

void abandon(inout Walk walk) {
    walk.siblings.y = 0u;
    walk.items_due = 0u;
    walk.top = 0u;
}

bool has_item(Walk walk) {
    return walk.items_due != 0u;
}

bool is_over(Walk walk) {
    return ((walk.siblings.y & 255u) | walk.items_due | (walk.top / uint(WALKERS))) == 0u;
}

uint next_item(inout Walk walk) {
    uint lower = walk.items_due - 1u;
    uint rank = uint(bitCount(walk.items_present & lower & ~walk.items_due));
    walk.items_due &= lower;
    return walk.first_item + rank;
}

uint preferring(uint slots, uint wanted) {
    return (slots & wanted) != 0u ? slots & wanted : slots;
}

uint next_node(inout Walk walk) {
    if ((walk.siblings.y & 255u) == 0u) {
        walk.top -= uint(WALKERS);
        walk.siblings = postponed[walk.top];
    }
    uint slot = preferring(walk.siblings.y & 255u, walk.slowness.z < 0.0 ? 0xF0u : 0x0Fu);
    slot = preferring(slot, walk.slowness.y < 0.0 ? 0xCCu : 0x33u);
    slot = preferring(slot, walk.slowness.x < 0.0 ? 0xAAu : 0x55u);
    walk.siblings.y ^= slot;
    if ((walk.siblings.y & 255u) != 0u) {
        postponed[walk.top] = walk.siblings;
        walk.top += uint(WALKERS);
    }
    return walk.siblings.x + uint(bitCount((walk.siblings.y >> 8) & (slot - 1u)));
}

vec4 bytes_of(uint word) {
    return vec4((uvec4(word) >> uvec4(0u, 8u, 16u, 24u)) & 255u);
}

void visit_node(inout Walk walk, float reach) {
    uint index = next_node(walk);
    Node node = nodes[index];

    // The ray meets plane q at start + q * pace. The slack outweighs the rounding of `start`.
    vec3 pace = steps_of(node) * walk.slowness;
    vec3 start = (node.origin.xyz - walk.origin) * walk.slowness;
    vec3 early = start - abs(start) * 5e-7;
    vec3 late = start + abs(start) * 5e-7;

    uint met = 0u;
    for (int four = 0; four < 2; four++) {
        vec4 enters = vec4(0.0), leaves = vec4(reach);
        for (int axis = 0; axis < 3; axis++) {
            uint low = node.planes[axis][four], high = node.planes[axis][four + 2];
            bool is_backwards = walk.slowness[axis] < 0.0;
            enters = max(enters, bytes_of(is_backwards ? high : low) * pace[axis] + early[axis]);
            leaves = min(leaves, bytes_of(is_backwards ? low : high) * pace[axis] + late[axis]);
        }
        for (int i = 0; i < 4; i++) {
            if (enters[i] <= leaves[i]) met |= 1u << (4 * four + i);
        }
    }

    uint children = node.step_z & 255u;
    walk.siblings = uvec2(node.first_child, (children << 8) | (children & met));
    walk.first_item = node.first_item;
    walk.items_present = node.items;
    walk.items_due = node.items & (met * 0x010101u);
}

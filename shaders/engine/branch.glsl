// The binary tree that bvh_split.comp grows and bvh_widen.comp folds.

struct Box {
    vec4 low;
    vec4 high;
};

struct Branch {
    uint first; // how many items lie to its left
    uint count;
    uint contents; // its left child, which the right one follows; or its only item
    uint shares; // for each number of slots n, at bit 3 n: how many go left, or 0 to stay whole
};

layout(std430) readonly buffer Boxes { Box boxes[]; };
layout(std430) buffer Branches { Branch branches[]; };
layout(std430) buffer Totals { uint totals[]; };

uniform uvec2 level; // where the level in hand starts, and its length

Box empty_box() {
    return Box(vec4(1e30), vec4(-1e30));
}

float area_of(Box box) {
    vec3 size = max(box.high.xyz - box.low.xyz, 0.0);
    return dot(size, size.yzx);
}

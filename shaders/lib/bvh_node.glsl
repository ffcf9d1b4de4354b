// A node of the eight-wide bounding volume hierarchy, in 80 bytes. It follows Ylitie, Karras and
// Laine, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs" (2017).
//
// Each of the eight slots is empty, another node, or a leaf of up to three items. Bits 0, 1 and 2
// of a slot's number say that it lies towards +x, +y and +z, so a ray can order them unsorted.
// A slot's box is six bytes, counted in steps from the node's origin.

const uint LEAF_ITEMS = 3u;

struct Node {
    vec4 origin; // w holds the steps along x and y, each as the top half of a float
    uint step_z; // likewise in the top half; the low byte marks the slots that are nodes
    uint first_child;
    uint first_item;
    uint items; // bit 8 k + slot is set if that slot has an item k. Items lie in the order of these
    uvec4 planes[3]; // for each axis: the low planes of slots 0-3 and 4-7, then the high ones
};

vec3 steps_of(Node node) {
    uint pair = floatBitsToUint(node.origin.w);
    return uintBitsToFloat(uvec3(pair, pair << 16, node.step_z) & 0xFFFF0000u);
}

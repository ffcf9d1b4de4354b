// How the world is stored. A cell holds a byte, which is its kind of block, or 0 if it is empty.
// Rays seldom read those: each brick of 4 x 4 x 4 cells has a summary that tells them enough.

// Four cells along z to a texel, in the order of an array [X, Y, Z]. A buffer may be too small.
layout(r32ui) uniform uimage2D cells;
const int ROW_BITS = 13;

// x and y have a bit for each cell that is filled. z and w have a byte for each octant of
// directions: how many cells past this brick an empty box reaches that has it in its rear corner.
layout(std430) buffer Bricks { uvec4 bricks[]; };
const int FLATNESS = 4; // such a box is this many times as wide as it is high, as suits land

uniform ivec3 brick_counts;
uniform ivec3 bounds_low; // in cells. All is empty outside these
uniform ivec3 bounds_high;

int brick_index(ivec3 brick) {
    return (brick.x * brick_counts.y + brick.y) * brick_counts.z + brick.z;
}

ivec2 texel_at(ivec3 cell) {
    int word = (cell.x * 4 * brick_counts.y + cell.y) * brick_counts.z + (cell.z >> 2);
    return ivec2(word & ((1 << ROW_BITS) - 1), word >> ROW_BITS);
}

bool is_within(ivec3 at, ivec3 low, ivec3 high) {
    return all(greaterThanEqual(at, low)) && all(lessThan(at, high));
}

uint kind_at(ivec3 cell) {
    if (!is_within(cell, bounds_low, bounds_high)) return 0u;
    return imageLoad(cells, texel_at(cell)).x >> (8 * (cell.z & 3)) & 255u;
}

// The half of a brick's bits that has a cell's, and which of them it is.
uint half_with(uvec4 brick, ivec3 cell) {
    return (cell.y & 2) == 0 ? brick.x : brick.y;
}

int bit_of(ivec3 cell) {
    return (cell.z & 3) | (cell.x & 3) << 2 | (cell.y & 1) << 4;
}

// Faces are numbered by their normals: +x, +y, +z, -x, -y, -z.
ivec3 normal_of(int face) {
    return ivec3(equal(ivec3(face), ivec3(0, 1, 2))) - ivec3(equal(ivec3(face), ivec3(3, 4, 5)));
}

// The kernels that change the world have a thread for each brick of a box.
uniform ivec3 box_low;
uniform ivec3 box_high;

ivec3 own_brick() {
    return box_low + ivec3(gl_GlobalInvocationID.zyx);
}

bool is_idle() {
    return !is_within(own_brick(), box_low, box_high);
}

// The first cell of one of the 16 texels of the thread's brick.
ivec3 own_row(int row) {
    return 4 * own_brick() + ivec3(row & 3, row >> 2, 0);
}

// Brings what is derived from the cells up to date, within a box of bricks, and copies cells for
// undoing.
#include "voxels/grid.glsl"
#include "voxels/lamps.glsl"

// The empty boxes are found an axis at a time, as a distance transform is. x holds the widths, in
// bricks, that each brick's column allows up and down, and y those of its slice's four quadrants.
layout(std430) buffer Partial { uvec2 partial_widths[]; };
layout(std430) buffer Words { uint words[]; };
layout(std430) buffer Found { uvec2 found[]; }; // a count, and then the codes of glowing faces

uniform int widest;
uniform uint most_found;

#pragma kernel mark_filled(32, 2, 2)
void mark_filled() {
    if (is_idle()) return;
    uvec2 filled = uvec2(0u);
    for (int row = 0; row < 16; row++) {
        uint word = imageLoad(cells, texel_at(own_row(row))).x, bits = 0u;
        for (int z = 0; z < 4; z++) bits |= uint((word >> (8 * z) & 255u) != 0u) << z;
        filled |= uvec2(row < 8, row >= 8) * (bits << bit_of(own_row(row)));
    }
    bricks[brick_index(own_brick())] = uvec4(filled, 0u, 0u);
}

// What the axes before this one allow. They are taken in the order y, x, z.
uvec4 widths_before(ivec3 way, int index) {
    if (way.y != 0) return uvec4((bricks[index].x | bricks[index].y) == 0u ? widest : 0);
    uint widths = way.x != 0 ? partial_widths[index].x * 0x10001u : partial_widths[index].y;
    return uvec4(widths) >> uvec4(0, 8, 16, 24) & 255u;
}

// A box of some width is empty if each brick along this side of it allows that width.
uvec4 widths_along(ivec3 way) {
    uvec4 widths = uvec4(widest);
    uint reach = 0u, stride = uint(way.y != 0 ? FLATNESS : 1);
    for (ivec3 brick = own_brick(); is_within(brick, ivec3(0), brick_counts); brick += way) {
        widths = min(widths, max(widths_before(way, brick_index(brick)), reach));
        reach += stride;
        if (all(lessThanEqual(widths, uvec4(reach)))) break;
    }
    return widths;
}

uint in_one_word(uvec4 bytes) {
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

#pragma kernel measure_y(32, 2, 2)
void measure_y() {
    if (is_idle()) return;
    uvec4 up = widths_along(ivec3(0, 1, 0)), down = widths_along(ivec3(0, -1, 0));
    partial_widths[brick_index(own_brick())].x = up.x | down.y << 8;
}

#pragma kernel measure_x(32, 2, 2)
void measure_x() {
    if (is_idle()) return;
    uvec4 right = widths_along(ivec3(1, 0, 0)), left = widths_along(ivec3(-1, 0, 0));
    partial_widths[brick_index(own_brick())].y = in_one_word(uvec4(right.xy, left.zw));
}

#pragma kernel measure_z(32, 2, 2)
void measure_z() {
    if (is_idle()) return;
    uvec4 front = widths_along(ivec3(0, 0, 1)), back = widths_along(ivec3(0, 0, -1));
    bricks[brick_index(own_brick())].z = in_one_word(4u * max(front, 1u) - 4u);
    bricks[brick_index(own_brick())].w = in_one_word(4u * max(back, 1u) - 4u);
}

// A face is open if a ray can come to it, through the air or through glass of another kind.
#pragma kernel find_glowing(32, 2, 2)
void find_glowing() {
    if (is_idle()) return;
    uvec4 brick = bricks[brick_index(own_brick())];
    int count = (brick.x | brick.y) != 0u && found[0].x <= most_found ? 64 : 0;
    for (int i = 0; i < count; i++) {
        ivec3 cell = own_row(i >> 2) + ivec3(0, 0, i & 3);
        uint kind = kind_at(cell);
        for (int face = glow_of(kind) > 0.0 ? 0 : 6; face < 6; face++) {
            uint beside = kind_at(cell + normal_of(face));
            if (beside == kind || is_opaque(beside)) continue;
            uint place = atomicAdd(found[0].x, 1u);
            if (place < most_found) found[place + 1u] = code_of(cell, face, kind);
        }
    }
}

// Exchanges the box's cells with `words`, so that doing it again puts them back.
uniform bool only_reads;

#pragma kernel exchange(8, 4, 2)
void exchange() {
    if (is_idle()) return;
    ivec3 size = box_high - box_low, at = own_brick() - box_low;
    int first = 16 * ((at.x * size.y + at.y) * size.z + at.z);
    for (int row = 0; row < 16; row++) {
        uint word = imageLoad(cells, texel_at(own_row(row))).x;
        if (!only_reads) imageStore(cells, texel_at(own_row(row)), uvec4(words[first + row]));
        words[first + row] = word;
    }
}

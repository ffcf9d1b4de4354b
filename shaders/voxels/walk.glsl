// Walks a ray through the grid. It is the DDA of Amanatides and Woo (1987), except that a step
// leaves not just a cell, but the largest box about it that is known to be empty.
//
//     Walk walk = begin_walk(origin, direction);
//     while (is_inside(walk) && leap(walk)) {}
//
// The cell is kept in integers, and a step crosses one face, however the distances round. So no
// ray slips between two blocks that share an edge, and none needs an epsilon.
#include "voxels/grid.glsl"

const int NO_AXIS = 3;

// Each axis along which the ray falls is mirrored, so that it only ever rises. That takes the
// point p to -p and the cell c to -c - 1, which is c ^ -1, and leaves bricks aligned.
struct Walk {
    ivec3 mirror; // -1 or 0
    vec3 origin;
    vec3 direction;
    vec3 slowness; // 1 / direction
    ivec3 end; // of the bounds
    ivec3 cell;
    float distance; // at which it came into the cell
    int axis; // and across which; NO_AXIS if it began there
};

// A ray that begins on a face is in the cell that it is heading into.
Walk begin_walk(vec3 origin, vec3 direction) {
    bvec3 falls = lessThan(direction, vec3(0.0));
    Walk walk;
    walk.mirror = -ivec3(falls);
    walk.origin = mix(origin, -origin, falls);
    walk.direction = abs(direction);
    walk.slowness = 1.0 / max(walk.direction, 1e-30); // finite, or 0 times it would be NaN
    ivec3 low = bounds_low ^ walk.mirror, high = (bounds_high - 1) ^ walk.mirror;
    ivec3 first = min(low, high);
    walk.end = max(low, high) + 1;

    vec3 entries = (vec3(first) - walk.origin) * walk.slowness;
    float entry = max(entries.x, max(entries.y, entries.z));
    walk.distance = max(entry, 0.0);
    walk.axis = entry <= 0.0 ? NO_AXIS : entry == entries.x ? 0 : entry == entries.y ? 1 : 2;
    vec3 point = clamp(walk.origin + walk.distance * walk.direction, vec3(first), vec3(walk.end));
    walk.cell = ivec3(floor(point));
    if (entry > 1e20) walk.cell = walk.end; // it runs beside the bounds
    return walk;
}

bool is_inside(Walk walk) {
    return all(lessThan(walk.cell, walk.end));
}

ivec3 cell_of(Walk walk) {
    return walk.cell ^ walk.mirror;
}

// Through which it came into its cell.
int face_of(Walk walk) {
    int mirror = walk.axis == 0 ? walk.mirror.x : walk.axis == 1 ? walk.mirror.y : walk.mirror.z;
    return mirror == 0 ? walk.axis + 3 : walk.axis;
}

// Into the first cell outside the box that reaches from its own to `last`.
void leave_box(inout Walk walk, ivec3 last) {
    vec3 exits = (vec3(last) + 1.0 - walk.origin) * walk.slowness;
    walk.distance = min(exits.x, min(exits.y, exits.z));
    ivec3 reached = ivec3(floor(walk.origin + walk.distance * walk.direction));
    walk.cell = clamp(reached, walk.cell, last);
    walk.axis = walk.distance == exits.x ? 0 : walk.distance == exits.y ? 1 : 2;
    if (walk.axis == 0) walk.cell.x = last.x + 1;
    if (walk.axis == 1) walk.cell.y = last.y + 1;
    if (walk.axis == 2) walk.cell.z = last.z + 1;
}

// Crosses empty space. False, and it stays, if its cell is filled.
bool leap(inout Walk walk) {
    const uint EIGHT_CELLS = 0x00330033u; // 2 x 2 x 2
    ivec3 cell = cell_of(walk);
    uvec4 brick = bricks[brick_index(cell >> 2)];
    uint filled = half_with(brick, cell);
    int bit = bit_of(cell);
    if ((filled >> bit & 1u) != 0u) return false;

    // To the end of the cell, of the eight about it, or of the brick; and then perhaps further.
    int rest = (brick.x | brick.y) == 0u ? 3 : int((filled >> (bit & 10) & EIGHT_CELLS) == 0u);
    uint reaches = walk.mirror.z == 0 ? brick.z : brick.w;
    uint reach = reaches >> ((walk.mirror.y & 8) | (walk.mirror.x & 16)) & 255u;
    leave_box(walk, (walk.cell | rest) + ivec3(reach, reach / uint(FLATNESS) & ~3u, reach));
    return true;
}

// Most pixels settle at once, and a few take very long. So each pass does a little for every
// pixel that is left, and lists those that need more, which keeps the next pass's threads busy.
// It follows the method, which provides `settles`.
#include "outcome.glsl"

layout(std430) readonly buffer Listed { uint listed[]; };
layout(std430) buffer Unsettled { uint unsettled[]; };
// The lengths of the last pass's list, of this one's and of the next one's, in rotation.
layout(std430) buffer Tallies { uint tallies[]; };

// The layer of the pixels' centres.
layout(r32ui) readonly uniform uimage2D central_counts;
layout(r32ui) readonly uniform uimage2D central_details;

uniform int turn;    // which of the tallies is this pass's
uniform ivec2 share; // this launch's rows or listed pixels: the first, and one past the last
uniform int budget;  // for each pixel, in the method's own unit

const float SMOOTH_DEPTH = 1.5; // further from the set, one sample of a pixel is as good as many

void work_on(ivec2 pixel, bool is_first_pass) {
    if (settles(pixel, is_first_pass, budget)) return;
    unsettled[atomicAdd(tallies[turn], 1u)] = uint(pixel.x) | uint(pixel.y) << 16;
}

void clear_next_tally() {
    if (gl_GlobalInvocationID.xy == uvec2(0u)) tallies[(turn + 1) % 3] = 0u;
}

bool finds_pixel(out ivec2 pixel) {
    clear_next_tally();
    pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, share.x);
    return pixel.x < imageSize(counts).x && pixel.y < share.y;
}

#pragma kernel begin(8, 16)
void begin() {
    ivec2 pixel;
    if (finds_pixel(pixel)) work_on(pixel, true);
}

bool is_well_inside(ivec2 pixel) {
    ivec2 last = imageSize(counts) - 1;
    for (int near = 0; near < 9; near++) {
        ivec2 other = clamp(pixel + ivec2(near % 3, near / 3) - 1, ivec2(0), last);
        if (int(imageLoad(central_counts, other).x) != INSIDE) return false;
    }
    return true;
}

// For a layer of anti-aliasing, which takes the centre's outcome wherever the picture is smooth.
#pragma kernel begin_near_edges(8, 16)
void begin_near_edges() {
    ivec2 pixel;
    if (!finds_pixel(pixel)) return;
    uvec4 count = imageLoad(central_counts, pixel), word = imageLoad(central_details, pixel);
    Outcome central = unpacked(count.x, word.x);
    if (central.count == INSIDE ? is_well_inside(pixel) : central.depth > SMOOTH_DEPTH) {
        imageStore(counts, pixel, count);
        imageStore(details, pixel, word);
    } else {
        work_on(pixel, true);
    }
}

#pragma kernel resume(128)
void resume() {
    clear_next_tally();
    int item = share.x + int(gl_GlobalInvocationID.x);
    if (item >= share.y) return;
    uint code = listed[item];
    work_on(ivec2(code & 0xffffu, code >> 16), false);
}

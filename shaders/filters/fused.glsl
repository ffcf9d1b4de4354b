// A narrow blur and the classic stages, in one read and one write of the picture.
//
// A work group streams down a strip, BAND rows at a time. Each thread keeps the latest pixels of
// one column in registers, and blurs down it. The band then goes through shared memory, where the
// threads regroup to blur along its rows, and back to the columns for Sobel and the rest.
#include "filters/classic.glsl"

uniform mat3 taps; // the Gaussian's weights from its centre outwards, as far as FUSED_RADIUS

const int BAND = 8;
const int KEPT = 2 * FUSED_RADIUS; // rows that one band hands to the next
const int RUN = (FUSED_COLUMNS - KEPT) * BAND / FUSED_COLUMNS; // pixels of a row, to a thread
const int PITCH = FUSED_COLUMNS + 1; // odd, so that the rows of a column are in different banks

shared vec4 band[BAND * PITCH];
shared float band_luminance[BAND * PITCH];

float tap(int offset) {
    return taps[abs(offset) / 3][abs(offset) % 3];
}

// Every thread must call it.
void blur_band_along_rows(int thread) {
    int first = thread % BAND * PITCH + thread / BAND * RUN;
    vec4 sums[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) sums[i] = vec4(0.0);
    barrier();
#pragma unroll
    for (int j = 0; j < RUN + KEPT; j++) {
        vec4 pixel = band[first + j];
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            if (j >= i && j <= i + KEPT) sums[i] += tap(j - i - FUSED_RADIUS) * pixel;
        }
    }
    barrier();
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        band[first + FUSED_RADIUS + i] = sums[i];
        band_luminance[first + FUSED_RADIUS + i] = luminance(sums[i].rgb);
    }
    barrier();
}

uniform int strip_rows; // 2 short of whole bands, since Sobel needs a row above and a row below

#pragma kernel fused(FUSED_COLUMNS)
void fused() {
    const int margin = FUSED_RADIUS + 1;
    ivec2 size = imageSize(target);
    int thread = int(gl_LocalInvocationID.x);
    int x = int(gl_WorkGroupID.x) * (FUSED_COLUMNS - 2 * margin) - margin + thread;
    int top = first_row + int(gl_WorkGroupID.y) * strip_rows;
    int bottom = min(top + strip_rows, size.y);
    bool is_stored = thread >= margin && thread < FUSED_COLUMNS - margin && x < size.x;
    // At the picture's edge it is the blurred pixel that repeats.
    int west = is_stored && x > 0 ? -1 : 0, east = is_stored && x < size.x - 1 ? 1 : 0;

    vec4 column[KEPT + BAND];
#pragma unroll
    for (int i = 0; i < KEPT; i++) column[i] = pixel_of(source, ivec2(x, top - margin + i));

    vec3 above = vec3(0.0), here = vec3(0.0);
    vec4 blurred = vec4(0.0);
    // The band's blur starts at row y + 1, and so lets rows from y be finished.
    for (int y = top - 2; y < bottom; y += BAND) {
#pragma unroll
        for (int i = 0; i < BAND; i++) {
            column[KEPT + i] = pixel_of(source, ivec2(x, y + margin + i));
        }
#pragma unroll
        for (int i = 0; i < BAND; i++) {
            vec4 sum = vec4(0.0);
#pragma unroll
            for (int j = 0; j <= KEPT; j++) sum += tap(j - FUSED_RADIUS) * column[i + j];
            band[i * PITCH + thread] = sum;
        }
        blur_band_along_rows(thread);
#pragma unroll
        for (int i = 0; i < BAND; i++) {
            int slot = i * PITCH + thread;
            ivec2 at = ivec2(x, y + i);
            vec3 below = sobel_row(band_luminance[slot + west], band_luminance[slot],
                                   band_luminance[slot + east]);
            if (at.y == 0) above = here;
            vec3 change = derivatives(above, here, at.y < size.y - 1 ? below : here);
            if (is_stored && at.y >= top && at.y < bottom) {
                vec4 pixel = column[FUSED_RADIUS - 1 + i];
                imageStore(target, at, classic(pixel, blurred, change, at));
            }
            above = here;
            here = below;
            blurred = band[slot];
        }
#pragma unroll
        for (int i = 0; i < KEPT; i++) column[i] = column[i + BAND];
    }
}

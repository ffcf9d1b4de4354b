// Traces whole paths in one kernel. Threads run in step, in groups of 32, yet paths and searches
// differ widely in length. So no thread waits for the others' to end: once most have finished their
// searches, those shade and set out again, on their next bounce, sample or pixel.
#include "lib/votes.glsl"
#include "tracing/accumulate.glsl"
#include "tracing/integrator.glsl"

layout(std430) buffer Taken { uint pixels_taken[]; }; // it counts on from one dispatch to the next
uniform uint taken_before;
uniform uint pixels_dealt; // to the threads of the same numbers, before any are taken

const int MANY_ENDINGS = 8; // in 32

uint take_pixel() {
    return pixels_dealt + atomicAdd(pixels_taken[0], 1u) - taken_before;
}

// Records a finished path and begins the thread's next. False if there is none.
bool renew(inout Path path, inout uint number) {
    uint next_sample = path.numbers.index + 1u;
    record(pixel_numbered(number), path.numbers.index, path.light);
    if (next_sample == samples.x + samples.y) {
        next_sample = samples.x;
        number = take_pixel();
    }
    path = begin_path(pixel_numbered(number), next_sample);
    return number < pixels.y;
}

#pragma kernel trace(WALKERS)
void trace() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= pixels_dealt) number = take_pixel();
    Path path = begin_path(pixel_numbered(number), samples.x);
    Search search = search_ahead(path);
    vec3 owed = vec3(0.0); // by the shadow ray, while that is what is searched
    bool is_shadow = false;
    bool has_work = number < pixels.y;

    for (int working = lanes_where(has_work); working > 0; working = lanes_where(has_work)) {
        bool is_searching = has_work && !is_done(search);
        do {
            if (is_searching) advance(search);
            if (is_shadow && is_done(search)) {
                path.light += owed * light_passed(search);
                if (path.is_alive) search = search_ahead(path);
                is_shadow = false;
            }
            is_searching = has_work && !is_done(search);
        } while (32 * lanes_where(is_searching) > STRAGGLERS * working);

        // Ending a path costs far less than a bounce. If many end, they catch up with the rest.
        bool is_ready = has_work && !is_searching;
        bool is_ending = is_ready && (!path.is_alive || is_miss(search.hit));
        if (lanes_where(is_ending) >= MANY_ENDINGS ? is_ending : is_ready) {
            Shadow shadow = no_shadow(path);
            if (path.is_alive) shadow = shade(path, search.hit);
            is_shadow = is_pending(shadow);
            owed = shadow.light;
            if (!is_shadow && !path.is_alive) has_work = renew(path, number);
            if (!is_shadow) shadow.ray = path.ray;
            search = search_along(path, shadow);
        }
    }
}

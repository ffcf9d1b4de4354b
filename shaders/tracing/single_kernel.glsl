// Traces whole paths in one kernel. Paths and searches differ widely in length, so no thread waits
// for its neighbours' to end: it starts its next sample, or takes the next pixel from a counter.
#include "lib/votes.glsl"
#include "tracing/accumulate.glsl"
#include "tracing/integrator.glsl"

layout(std430) buffer Taken { uint pixels_taken[]; }; // beyond each thread's first

// Records a finished path and begins the thread's next. False if there is none.
bool renew(inout Path path, inout uint number) {
    uint next_sample = path.numbers.index + 1u;
    record(pixel_numbered(number), path.numbers.index, path.light);
    if (next_sample == samples.x + samples.y) {
        next_sample = samples.x;
        number = gl_NumWorkGroups.x * uint(WALKERS) + atomicAdd(pixels_taken[0], 1u);
    }
    path = begin_path(pixel_numbered(number), next_sample);
    return number < pixels.y;
}

#pragma kernel trace(WALKERS)
#if STYLE == 0
void trace() {
    uint number = gl_GlobalInvocationID.x;
    Path path = begin_path(pixel_numbered(number), samples.x);
    bool has_work = number < pixels.y;
    while (lanes_where(has_work) > 0) {
        if (has_work) {
            Hit hit = completed(search_for(path, path.ray, false)).hit;
            Shadow shadow = shade(path, hit);
            if (is_pending(shadow) && is_miss(completed(search_for(path, shadow.ray, true)).hit)) {
                path.light += shadow.light;
            }
            if (!path.is_alive) has_work = renew(path, number);
        }
    }
}
#else
void trace() {
    uint number = gl_GlobalInvocationID.x;
    Path path = begin_path(pixel_numbered(number), samples.x);
    Search search = search_for(path, path.ray, false);
    vec3 owed = vec3(0.0); // by the shadow ray being searched
    bool has_work = number < pixels.y;
    bool is_shadow = false;
    int working = lanes_where(has_work);
    while (working > 0) {
        bool is_searching = has_work && !is_done(search);
        do {
            if (is_searching) {
                advance(search);
#if STYLE == 1
                if (is_done(search) && is_shadow) {
                    if (is_miss(search.hit)) path.light += owed;
                    is_shadow = false;
                    if (path.is_alive) search = search_for(path, path.ray, false);
                }
#endif
                is_searching = !is_done(search);
            }
        } while (32 * lanes_where(is_searching) > PATIENCE * working);

        if (has_work && !is_searching) {
            Shadow shadow = Shadow(path.ray, vec3(0.0));
#if STYLE == 2
            if (is_shadow) {
                if (is_miss(search.hit)) path.light += owed;
            } else
#endif
            if (path.is_alive) shadow = shade(path, search.hit);
            is_shadow = is_pending(shadow);
            owed = shadow.light;
            if (!is_shadow && !path.is_alive) has_work = renew(path, number);
            if (!is_shadow) shadow.ray = path.ray;
            search = search_for(path, shadow.ray, is_shadow);
        }
        working = lanes_where(has_work);
    }
}
#endif

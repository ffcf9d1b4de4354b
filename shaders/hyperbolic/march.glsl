// Sphere tracing (Hart 1996): a ray may safely advance by its distance from the surface. It needs
// only points, tangents, the flow and a signed distance, so it serves any shape that has one.
#include "hyperbolic/bodies.glsl"

uniform int most_steps;

const float TOUCHING = 2e-5;
const float LEAST_RETREAT = 2e-3; // so that leaving a surface does not take dozens of steps

// The first crossing beyond `from`, or 0. Each point is flowed to from the start, so none drifts.
float march(uint body, vec3 point, vec3 tangent, float from, float reach) {
    float along = from, last_along = from, last_gap = 0.0;
    for (int count = 0; count < most_steps && along < reach; count++) {
        vec3 reached = flowed(point, tangent, along);
        float gap = gauge(body, reached).w;
        if (gap * last_gap < 0.0) return mix(last_along, along, last_gap / (last_gap - gap));
        // Far out, rounding can hold a ray short of a quad, which has no inside to overshoot into.
        bool is_nearing = abs(gap) < abs(last_gap);
        if (is_nearing && abs(gap) < TOUCHING + 1e-7 * length(reached)) return along + abs(gap);
        last_along = along;
        last_gap = gap;
        along += is_nearing ? abs(gap) : max(abs(gap), LEAST_RETREAT);
    }
    return 0.0;
}

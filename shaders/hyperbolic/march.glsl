// Sphere tracing (Hart 1996): a ray may safely advance by its distance from the surface. It needs
// only points, tangents, the flow and a signed distance, so it serves any shape that has one.
#include "hyperbolic/bodies.glsl"

uniform int most_steps;

const float TOUCHING = 2e-5;
const float LEAST_RETREAT = 2e-3; // so that leaving a surface does not take dozens of steps

// The first crossing beyond `from`, or 0. Each point is flowed to from the start, so nothing drifts.
float march(uint body, vec3 point, vec3 tangent, float from, float reach) {
    float along = from, last_gap = 0.0;
    for (int count = 0; count < most_steps && along < reach; count++) {
        float gap = abs(gauge(body, flowed(point, tangent, along)).w);
        bool is_nearing = gap < last_gap;
        if (is_nearing && gap < TOUCHING) return along + gap;
        along += is_nearing ? gap : max(gap, LEAST_RETREAT);
        last_gap = gap;
    }
    return 0.0;
}

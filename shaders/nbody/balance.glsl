// The tree's forces are not exactly equal and opposite, and what is left over would slowly push the
// whole system away. So it is taken off again, from each body in proportion to its own pull.
#include "lib/sums.glsl"
#include "nbody/bodies.glsl"

// Each work group's part of Σ m·a, and of Σ m·strength(a).
layout(std430) buffer Imbalances { vec4 imbalances[]; };

uniform int weighers; // the work groups of each kernel, up to SUM_GROUP

// Not the length, whose square might overflow.
float strength(vec3 pull) {
    return dot(abs(pull), vec3(1.0));
}

#pragma kernel weigh_pulls(SUM_GROUP)
void weigh_pulls() {
    vec4 sum = vec4(0.0);
    for (int body = int(gl_GlobalInvocationID.x); body < count; body += weighers * SUM_GROUP) {
        sum += bodies[body].w * vec4(pulls[body].xyz, strength(pulls[body].xyz));
    }
    sum = sum_over_group(sum);
    if (gl_LocalInvocationIndex == 0u) imbalances[gl_WorkGroupID.x] = sum;
}

#pragma kernel balance_pulls(SUM_GROUP)
void balance_pulls() {
    int thread = int(gl_LocalInvocationIndex);
    vec4 sum = sum_over_group(thread < weighers ? imbalances[thread] : vec4(0.0));
    vec3 excess = sum.w > 0.0 ? sum.xyz / sum.w : vec3(0.0);
    for (int body = int(gl_GlobalInvocationID.x); body < count; body += weighers * SUM_GROUP) {
        pulls[body] -= vec4(excess * strength(pulls[body].xyz), 0.0);
    }
}

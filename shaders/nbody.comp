// Bodies under their own gravity:  a = Σ G·m·r / (r² + softening²)^1.5
//
// A step is a leapfrog, which leaves velocities at the positions' time:
//
//     v += a·dt/2,   x += v·dt,   a from the new x,   v += a·dt/2
//
// direct.glsl and walk.glsl are the two ways to find a.
#include "lib/sums.glsl"
#include "nbody/balance.glsl"
#include "nbody/direct.glsl"
#include "nbody/walk.glsl"
#include "nbody/trails.glsl"

uniform float half_kick; // G·dt/2 and dt, in the units of the buffers
uniform float drift;
uniform vec2 bounds; // on positions and velocities, short of where their squares would overflow

layout(std430) buffer Totals { vec4 totals[]; };

vec3 kicked(uint body) {
    return clamp(velocities[body].xyz + half_kick * pulls[body].xyz, -bounds.y, bounds.y);
}

#pragma kernel kick_and_drift(256)
void kick_and_drift() {
    uint body = gl_GlobalInvocationID.x;
    if (body >= uint(count)) return;
    vec3 velocity = kicked(body);
    vec4 was = bodies[body];
    velocities[body] = vec4(velocity, 0.0);
    bodies[body] = vec4(clamp(was.xyz + drift * velocity, -bounds.x, bounds.x), was.w);
}

#pragma kernel kick(256)
void kick() {
    uint body = gl_GlobalInvocationID.x;
    if (body < uint(count)) velocities[body] = vec4(kicked(body), 0.0);
}

// Each work group's part of Σ m·v and Σ m·|v|, and of the kinetic energy and Σ m·m'/r.
#pragma kernel add_up(SUM_GROUP)
void add_up() {
    vec4 momentum = vec4(0.0), energy = vec4(0.0);
    int stride = int(gl_NumWorkGroups.x) * SUM_GROUP;
    for (int body = int(gl_GlobalInvocationID.x); body < count; body += stride) {
        vec3 v = velocities[body].xyz;
        momentum += bodies[body].w * vec4(v, length(v));
        energy += bodies[body].w * vec4(0.5 * dot(v, v), pulls[body].w, 0.0, 0.0);
    }
    momentum = sum_over_group(momentum);
    energy = sum_over_group(energy);
    if (gl_LocalInvocationIndex != 0u) return;
    totals[2u * gl_WorkGroupID.x] = momentum;
    totals[2u * gl_WorkGroupID.x + 1u] = energy;
}

// Trails. A ring keeps past positions of some of the bodies, in space, so that any camera can draw
// them. A trail is the Catmull-Rom spline through those, and fades with age.
#include "nbody/light.glsl"

const int STAMPS = 1 << 24; // step numbers wrap here, to stay exact as floats
const float MOST_DABS = 48.0; // along one piece of a trail

uniform ivec2 ring; // the bodies that have trails, and the marks that are kept of each
uniform int newest; // slot
uniform int marked; // how many slots are in use
uniform int stamp; // of the present step

layout(std430) buffer Marks { vec4 marks[]; }; // position and stamp

int body_with_trail(int trail) {
    return trail * (count / ring.x) + min(trail, count % ring.x);
}

#pragma kernel mark(64)
void mark() {
    int trail = int(gl_GlobalInvocationID.x);
    if (trail >= ring.x) return;
    marks[newest * ring.x + trail] = vec4(bodies[body_with_trail(trail)].xyz, float(stamp));
}

// A position and its age in steps. Number 0 is the body itself, and the rest are ever older.
vec4 past(int trail, int number) {
    if (number <= 0) return vec4(bodies[body_with_trail(trail)].xyz, 0.0);
    vec4 kept = marks[(newest + ring.y + 1 - min(number, marked)) % ring.y * ring.x + trail];
    return vec4(kept.xyz, float((stamp - int(kept.w)) & (STAMPS - 1)));
}

#pragma kernel shine_trails(64, 1)
void shine_trails() {
    int index = int(gl_GlobalInvocationID.x), trail = index % ring.x, piece = index / ring.x;
    if (piece >= marked) return;
    vec4 a = past(trail, piece - 1), b = past(trail, piece);
    vec4 c = past(trail, piece + 1), d = past(trail, piece + 2);
    float steps = c.w - b.w, longest = float(param_trail);
    if (steps <= 0.0 || b.w >= longest) return;
    vec3 chord = c.xyz - b.xyz;
    vec3 leaving = (c.xyz - a.xyz) * (steps / (c.w - a.w)) - chord;
    vec3 arriving = (d.xyz - b.xyz) * (steps / (d.w - b.w)) - chord;

    int body = body_with_trail(trail);
    float radius = size * (count > FEW ? 0.0015 : 0.004);
    float dabs = clamp(ceil(length(chord) / (1.5 * radius)), 1.0, MOST_DABS);
    vec3 light = colour_of(body) * flux_of(body) * (float(count) / float(ring.x));
    light *= 0.6 * steps / (longest * dabs);
    for (float dab = 0.5; dab < dabs; dab++) {
        float t = dab / dabs, fade = max(1.0 - mix(b.w, c.w, t) / longest, 0.0);
        vec3 position = b.xyz + t * (chord + (1.0 - t) * mix(leaving, -arriving, t));
        splat(position, radius, vec4(light * fade * fade, 0.0), uint(64 * index) + uint(dab));
    }
}

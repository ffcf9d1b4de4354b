// The shapes: how far each is from a point, and in closed form, where a geodesic meets it.
//
// Along a geodesic, any level function f of lib/curved.glsl goes as a sum of cosh and sinh, so a
// hit is the root of a quadratic in tanh(k t / 2), or in tanh(k t) for shapes made of planes.
#include "hyperbolic/rays.glsl"

const uint SPHERE = 0u;
const uint PLANE = 1u; // z = 0
const uint HOROSPHERE = 2u; // touches that plane from below
const uint TUBE = 3u; // about the z axis
const uint BOX = 4u;

// KINDS has a bit for each kind in the scene, so that no code is compiled for the others.
const int SHEETS = 1 << PLANE | 1 << HOROSPHERE;

// As seen from the camera. Its own coordinates x, y and z are level functions of three planes.
struct Body {
    vec4 centre; // for a horosphere, its ideal point
    vec4 axes[3];
    vec4 at_camera; // x, y and z there, and a horosphere's level
    vec4 size; // a box's tanh(k side / 2) / k; then the `stretched` radius
    float radius;
    uint kind;
    uint material;
    float lamp_chance;
};

layout(std430) readonly buffer Bodies { Body bodies[]; };

// A body's own coordinates at a point, and their gradients there.
struct Chart {
    vec3 at;
    mat3 gradients;
};

vec4 coordinate_at(uint body, int axis, vec3 point) {
    return level_at(point, bodies[body].axes[axis], -k * k, bodies[body].at_camera[axis]);
}

Chart chart_at(uint body, vec3 point) {
    vec4 x = coordinate_at(body, 0, point);
    vec4 y = coordinate_at(body, 1, point);
    vec4 z = coordinate_at(body, 2, point);
    return Chart(vec3(x.w, y.w, z.w), mat3(x.xyz, y.xyz, z.xyz));
}

// Of a plane or a horosphere. Either one's gradient has unit length on its surface.
vec4 sheet_level(uint body, vec3 point) {
    if ((KINDS >> HOROSPHERE & 1) == 0 || bodies[body].kind == PLANE) {
        return coordinate_at(body, 2, point);
    }
    return level_at(point, bodies[body].centre, 0.0, bodies[body].at_camera.w);
}

bool is_of_kind(uint body, uint kind) {
    return (KINDS >> kind & 1) != 0 && (KINDS == 1 << kind || bodies[body].kind == kind);
}

// Of one that is not a sphere.
bool is_sheet(uint body) {
    return KINDS >> TUBE == 0 || is_of_kind(body, PLANE) || is_of_kind(body, HOROSPHERE);
}

// `stretched` distances beyond the nearer face of each pair.
vec3 beyond_faces(vec3 at, vec3 size) {
    return (abs(at) - size * w_of(at)) * inversesqrt(max(1.0 - k * k * size * size, 1e-12));
}

vec3 nearest_face(vec3 at, vec3 size) {
    vec3 beyond = beyond_faces(at, size);
    vec3 axis = beyond.z >= max(beyond.x, beyond.y)
                    ? vec3(0, 0, 1)
                    : (beyond.y >= beyond.x ? vec3(0, 1, 0) : vec3(1, 0, 0));
    return dot(axis, at) < 0.0 ? -axis : axis;
}

vec4 gauge_tube_or_box(uint body, vec3 point) {
    Chart chart = chart_at(body, point);
    if (is_of_kind(body, TUBE)) {
        return vec4(
            chart.gradients * vec3(chart.at.xy, 0.0),
            unstretched(length(chart.at.xy)) - bodies[body].radius
        );
    }
    vec3 size = bodies[body].size.xyz, face = nearest_face(chart.at, size);
    vec3 outward = face - dot(abs(face), size) * k * k * chart.at / w_of(chart.at);
    return vec4(chart.gradients * outward, unstretched(largest(beyond_faces(chart.at, size))));
}

// The outward direction, of any length, and the signed distance; for a box, a bound on it.
vec4 gauge(uint body, vec3 point) {
    if (is_of_kind(body, SPHERE)) {
        vec3 centre = seen_from(point, bodies[body].centre, 1.0);
        return vec4(-centre, unstretched(length(centre)) - bodies[body].radius);
    }
    if (is_sheet(body)) {
        vec4 level = sheet_level(body, point);
        // A horosphere's level is (e^(k d) - 1) / k, and its gradient's length is e^(k d).
        float bend = bodies[body].kind == PLANE ? 1.0 : 0.5 + 0.5 / max(length(level.xyz), 1e-12);
        return vec4(level.xyz, unstretched(level.w * bend));
    }
    return gauge_tube_or_box(body, point);
}

// Below, each pair is the next two distances at which a ray crosses, in order. 0 is no crossing.

// From 2 tanh(k t / 2) / k. Past 15 or so, float32 cannot tell it from the ideal point.
float distance_from_half_tangent(float x) {
    float left = 1.0 - 0.25 * k * k * x * x;
    return x > 0.0 && left > 1e-6 ? unstretched(x / left) : 0.0;
}

// From tanh(k t) / k.
float distance_from_tangent(float x) {
    float left = 1.0 - k * k * x * x;
    return x > 0.0 && left > 1e-6 ? unstretched(x * inversesqrt(left)) : 0.0;
}

// The roots of a x^2 + 2 b x + c, with no cancellation, given b^2 - a c. One may be infinite.
vec2 roots_of(float a, float b, float c, float discriminant) {
    float q = -b - (b < 0.0 ? -sqrt(discriminant) : sqrt(discriminant));
    vec2 roots = vec2(c / q, q / a);
    return vec2(min(roots.x, roots.y), max(roots.x, roots.y));
}

// Spheres, planes and horospheres. `steepness` is the gradient's length on the surface, and `w`
// that of the level function's vector.
vec2 meet_level(vec4 level, float w, float steepness, vec3 direction) {
    float slope = dot(level.xyz, direction);
    vec3 aside = level.xyz - slope * direction;
    float discriminant = steepness * steepness - dot(aside, aside);
    if (discriminant <= 0.0 || (level.w > 0.0 && slope > 0.0)) return vec2(0.0);
    vec2 roots = roots_of(w - 0.5 * k * k * level.w, slope, 2.0 * level.w, discriminant);
    if (roots.x <= 0.0) roots = vec2(roots.y, 0.0);
    return vec2(distance_from_half_tangent(roots.x), distance_from_half_tangent(roots.y));
}

vec2 meet_sphere(uint body, vec3 origin, vec3 direction) {
    vec3 centre = seen_from(origin, bodies[body].centre, 1.0);
    float radius = bodies[body].size.w, w = w_of(centre);
    float level = (dot(centre, centre) - radius * radius) / (w + w_of(vec3(radius, 0.0, 0.0)));
    return meet_level(vec4(-centre, level), w, radius, direction);
}

vec2 meet_tube(vec2 at, vec2 pace, float radius) {
    float a = dot(pace, pace) + k * k * radius * radius, c = dot(at, at) - radius * radius;
    float twist = at.x * pace.y - at.y * pace.x;
    float discriminant = radius * radius * (dot(pace, pace) - k * k * c) - twist * twist;
    return discriminant > 0.0 ? roots_of(a, dot(at, pace), c, discriminant) : vec2(0.0);
}

// Divided by w, the ray is straight and the box is Euclid's.
vec2 meet_box(vec3 at, vec3 pace, vec3 size) {
    float w = w_of(at), w_pace = k * k * dot(at, pace) / w;
    vec2 span = vec2(-1e30, 1e30);
    for (int face = 0; face < 6; face++) {
        float side = face < 3 ? 1.0 : -1.0;
        float beyond = side * at[face % 3] - size[face % 3] * w;
        float slope = side * pace[face % 3] - size[face % 3] * w_pace;
        if (slope < 0.0) span.x = max(span.x, -beyond / slope);
        else span.y = min(span.y, -beyond / max(slope, 1e-30));
    }
    return span.x <= span.y ? span : vec2(0.0);
}

vec2 meet_tube_or_box(uint body, vec3 origin, vec3 direction) {
    // tanh loses a far hit twice as fast, so start from nearer by.
    float skipped = max(gauge_tube_or_box(body, origin).w - 1.0, 0.0);
    vec3 start = flowed(origin, direction, skipped);
    Chart chart = chart_at(body, start);
    vec3 pace = (skipped > 0.0 ? direction_later(origin, direction, start) : direction)
                * chart.gradients;
    vec4 size = bodies[body].size;
    vec2 roots = is_of_kind(body, TUBE) ? meet_tube(chart.at.xy, pace.xy, size.w)
                                        : meet_box(chart.at, pace, size.xyz);
    if (roots.x <= 0.0 || roots.x == roots.y) roots = vec2(roots.y, 0.0); // a quad's faces are one
    vec2 along = vec2(distance_from_tangent(roots.x), distance_from_tangent(roots.y));
    return along + skipped * sign(along);
}

vec2 meet_other(uint body, vec3 origin, vec3 direction) {
    if (is_sheet(body)) {
        vec4 level = sheet_level(body, origin);
        return meet_level(
            level, k * k * level.w + (bodies[body].kind == PLANE ? 0.0 : k), 1.0, direction
        );
    }
    return meet_tube_or_box(body, origin, direction);
}
